"""`read_table`: its time and memory beside pandas, and how well it tells summaries from data."""

import subprocess
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lecture_utils import health_visits, penguins
from lecture_utils.tables.reader import parse_table

MEASURE = """
import resource, sys, time
import openpyxl, pandas as pd
from lecture_utils import read_table
path, start_time = sys.argv[1], time.process_time()
{call}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time() - start_time, peak * (1 if sys.platform == "darwin" else 1024))
"""
REPEATS = 2
TRIALS = 210
LABELS = {"sum": "Total", "mean": "Mean", "median": "Median", "std": "SD", "max": "Max"}
LABELS |= {"min": "Min", "count": "Count"}


def generate_numbers(row_count: int, column_count: int) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(size=(row_count, column_count)).round(6)
    return pd.DataFrame(values).add_prefix("x")


def write_files(directory: Path) -> Iterator[tuple[str, Path, str]]:
    """Yield each file's description and path, and the pandas call that reads it.

    Long files repeat one block of rows. That keeps this process small, which matters because a
    child's peak memory starts at its parent's.
    """
    path, block = directory / "table.csv", generate_numbers(20_000, 10)

    def write_csv(table: pd.DataFrame, copies: int, ids: bool = False, **style: str) -> None:
        header, *lines = table.to_csv(index=False, **style).splitlines()
        with path.open("w") as file:
            file.write(header + ";id" * ids + "\n")
            for copy in range(copies):
                file.writelines(f"{x}{f';P{copy}-{i}' * ids}\n" for i, x in enumerate(lines))

    write_csv(block, 30)
    yield "600,000 rows of 10 numbers", path, "pd.read_csv(path)"
    messy = block.mask(block > 2.3).assign(kind=np.where(block["x0"] > 0, "high", "low"))
    write_csv(messy, 30, ids=True, sep=";", decimal=",")
    yield (
        "The same with decimal commas, missing values, a category and unique IDs",
        path,
        "pd.read_csv(path, sep=';', decimal=',')",
    )
    write_csv(generate_numbers(100, 3000), 10)
    yield "1,000 rows of 3,000 numbers", path, "pd.read_csv(path)"
    block.to_excel(directory / "table.xlsx", index=False)
    yield "xlsx, 20,000 rows of 10 numbers", directory / "table.xlsx", "pd.read_excel(path)"


def measure_call(call: str, path: Path) -> str:
    """The processor time of one call, and the peak memory of a fresh process."""
    command = [sys.executable, "-c", MEASURE.format(call=call), str(path)]
    runs = [subprocess.check_output(command).split() for _ in range(REPEATS)]
    seconds, peak = np.array(runs, dtype=float).min(axis=0)
    return f"{seconds:.2f} s, {peak / 1e6:.0f} MB"


def generate_table(rng: np.random.Generator) -> pd.DataFrame:
    """Named rows of measurements, counts, ratings, prices, counters and running totals."""
    n = rng.choice([6, 10, 20, 50, 200, 1000])
    kinds = [
        rng.normal(50, 10, n).round(rng.integers(4)),
        rng.lognormal(3, 1.5, n).round(rng.integers(3)),
        rng.poisson(rng.choice([0.3, 3, 30]), n),
        rng.integers(1, 6, n),
        rng.integers(1, 20, n) * 50,
        np.arange(n) * rng.choice([0.5, 1, 10]),
        np.cumsum(rng.integers(9, size=n)),
    ]
    chosen = rng.permutation(len(kinds))[: rng.integers(2, 7)]
    return pd.DataFrame({"name": [f"r{i}" for i in range(n)]} | {f"x{j}": kinds[j] for j in chosen})


def generate_houses(rng: np.random.Generator) -> pd.DataFrame:
    """Return 3 to 12 rows of round, repeated and correlated numbers, sometimes with a rating."""
    size = rng.choice(rng.integers(8, 31, 5) * 100, rng.integers(3, 13))
    noise = rng.integers(-2, 3, len(size))
    table = pd.DataFrame(
        {"size": size, "rooms": size // 500, "price": (size // 70 + noise) * 10_000}
    )
    if rng.random() < 0.5:
        table.insert(0, "rating", rng.choice(["Poor", "Average", "Good"], len(size)))
    return table.drop(columns="rooms") if rng.random() < 0.5 else table


def sample_table(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    table = table.select_dtypes("number").dropna()
    table = table.sample(min(table.shape[1], rng.integers(2, 7)), axis=1, random_state=rng)
    return table.sample(min(len(table), rng.choice([8, 30, 100, 1000])), random_state=rng)


def insert_summary(table: pd.DataFrame, statistic: str, label: str, index: int) -> pd.DataFrame:
    row = table.iloc[:, 1:].agg([statistic]).round(3).assign(name=label)
    return pd.concat([table[:index], row, table[index:]])[table.columns]


def get_outcome(table: pd.DataFrame) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            read = parse_table(table.to_csv(index=False).encode(), "table.csv")
    except ValueError:
        return "refused"
    return "read whole" if len(read) == len(table) else "a row left out"


def generate_trials() -> Iterator[tuple[str, pd.DataFrame]]:
    from sklearn import datasets

    loaders = "iris", "wine", "diabetes", "linnerud", "breast_cancer", "digits"
    real = [getattr(datasets, f"load_{name}")(as_frame=True).frame for name in loaders]
    real += [penguins(), health_visits()]
    rng = np.random.default_rng(0)
    for trial in range(TRIALS):
        table, statistic = generate_table(rng), list(LABELS)[trial % len(LABELS)]
        yield "Random, with no summary", table
        yield from (("Small, round and correlated", generate_houses(rng)) for _ in range(10))
        yield "Samples of 8 real tables", sample_table(real[trial % len(real)], rng)
        name, row = rng.choice(["Total", "Max"]), f"r{rng.integers(len(table))}"
        yield "Random, with a row named Total or Max", table.replace(row, name)
        index = int(rng.choice([0, len(table) // 2, len(table)]))
        yield "A summary with its label", insert_summary(table, statistic, LABELS[statistic], index)
        yield "A last sum with an unknown label", insert_summary(table, "sum", "Kopā", len(table))


def main() -> None:
    print("| File | `read_table` | pandas |\n|---|---|---|")
    with TemporaryDirectory() as directory:
        for description, path, baseline in write_files(Path(directory)):
            ours, theirs = measure_call("read_table(path)", path), measure_call(baseline, path)
            print(f"| {description}, {path.stat().st_size / 1e6:.0f} MB | {ours} | {theirs} |")
    outcomes = "read whole", "a row left out", "refused"
    counts = Counter((kind, get_outcome(table)) for kind, table in generate_trials())
    print("\n| Tables |", " | ".join(map(str.capitalize, outcomes)), "|\n|---|---|---|---|")
    for kind in dict.fromkeys(kind for kind, _ in counts):
        print("|", kind, "|", " | ".join(str(counts[kind, outcome]) for outcome in outcomes), "|")


if __name__ == "__main__":
    main()
