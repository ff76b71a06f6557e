"""Everything else that a user waits for: imports, frames, checks and the public functions."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

import lecture_utils as course
from lecture_utils import explore
from lecture_utils.drawing import Handle
from lecture_utils.exercises.kinds import EXERCISES, Code
from tests.helpers.explorers import EXPLORER_NAMES, send_moves
from tests.helpers.lessons import can_check

from .rivals import redrawn


def ms(job: Callable[[], Any], tries: int = 3) -> float:
    times = []
    for _ in range(tries):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return 1000 * min(times)


def start_up() -> None:
    for code in "import lecture_utils", "import lecture_utils; lecture_utils.explore.step_size()":
        taken = ms(partial(subprocess.run, [sys.executable, "-c", code], check=True))
        print(f"{taken:7.0f} ms  python -c {code!r}")


def sweep(control: Any, rng: np.random.Generator) -> list[Any]:
    """Twelve positions, none of them repeated where that can be helped, so that caches miss."""
    if isinstance(control, Handle):
        box = control.describe()["box"]
        return rng.uniform(box[:2], box[2:], (12, 2)).tolist()
    return np.linspace(0, len(control.values) - 1, 12).round().tolist()


def frames() -> None:
    print(
        f"\n{'explorer, ms':<20}{'to open':>8}{'frame':>7}{'worst':>7}{'interact':>10}{'ratio':>7}"
    )
    rng = np.random.default_rng(0)
    for name in EXPLORER_NAMES:
        make = getattr(explore, name)
        opening, explorer, costs = ms(make, 1), make(), []
        gc.collect()
        for key, control in explorer.controls.items():
            home = control.get_position()
            costs.append(
                [ms(partial(send_moves, explorer, **{key: p}), 1) for p in sweep(control, rng)]
            )
            send_moves(explorer, **{key: home})
        typical, rival = np.median(costs, axis=1).max(), ms(partial(redrawn, make), 2)
        print(
            f"{name:<20}{opening:8.0f}{typical:7.1f}{np.max(costs):7.1f}"
            f"{rival:10.0f}{rival / typical:7.0f}"
        )
    table = explore.own_table()
    print(f"{'own_table, a refit':<20}{ms(table.refit):8.0f}")


def memory() -> None:
    def grown(job: Callable[[int], Any], count: int) -> float:
        for i in range(count // 5):
            job(i)
        gc.collect()
        before = psutil.Process().memory_info().rss
        for i in range(count):
            job(i)
        gc.collect()
        return (psutil.Process().memory_info().rss - before) / 1e6

    kept, explorer = [], explore.step_size()
    growth = grown(lambda i: send_moves(explorer, step=i % 125), 3600)
    print(f"\n{growth:7.1f} MB more after 3,600 frames")
    print(
        f"{grown(lambda i: kept.append(explore.step_size()), 100):7.1f} MB more after 100 openings"
    )


def checks() -> None:
    def wrong(exercise: Any) -> Any:
        return (lambda *case: 0.123) if isinstance(exercise, Code) else 0.123

    costs = {
        name: max(ms(partial(course.check, name, answer)) for answer in (e.answer, wrong(e)))
        for name, e in EXERCISES.items()
        if can_check(name)
    }
    slowest = max(costs, key=costs.__getitem__)
    print(f"\ncheck: median {np.median([*costs.values()]):.1f} ms, slowest {costs[slowest]:.1f} ms")


def overhead() -> None:
    print("\nµs a step in gradient_descent, beyond its calls to f and grad")
    rules = {
        "fixed": None,
        "momentum": course.momentum(),
        "Adam": course.adam(),
        "backtracking": None,
    }
    for start in 1.0, np.ones(2), np.ones(100):
        curvature = np.geomspace(1e-5, 1, np.size(start)).reshape(np.shape(start))[()]
        for name, rule in rules.items():
            spent = 0.0

            def timed(function: Callable[[Any], Any], x: Any) -> Any:
                nonlocal spent
                spent -= time.perf_counter()
                result = function(x)
                spent += time.perf_counter()
                return result

            f = partial(timed, lambda x, c=curvature: np.sum(c * x**4) / 4)
            grad = partial(timed, lambda x, c=curvature: c * x**3)
            step, began = None if name == "backtracking" else 1e-4, time.perf_counter()
            run = course.gradient_descent(f, start, grad, step, 0, 5000, rule)
            extra = 1e6 * (time.perf_counter() - began - spent) / run.steps
            print(f"  n = {np.size(start)}, {name} {extra:.1f}", end="")
        print()


def functions() -> None:
    print(f"\n{'function, ms':<24}{'small':>8}{'large':>8}")
    rng, rows = np.random.default_rng(1), {}
    with TemporaryDirectory() as folder:
        for n, m, d in (2, 300, 3), (1000, 200_000, 20):
            c, x = rng.uniform(1, 30, n), rng.normal(size=n)
            f, grad = (lambda x, c=c: c @ x**2 / 2), (lambda x, c=c: c * x)
            X = (rng.normal(size=(m, d)) + rng.normal(size=(m, 1))) * rng.uniform(1, 1000, d)
            y = (X / X.std(axis=0)) @ rng.normal(size=d) + 3 * rng.normal(size=m)
            np.savetxt(file := Path(folder, "table.csv"), X, "%.6g", ",")
            jobs = {
                "gradient_descent": partial(course.gradient_descent, f, x, grad),
                "check_gradient": partial(course.check_gradient, f, grad, x),
                "exact_line_search": partial(course.exact_line_search, f, grad, x),
                "diagnose": partial(course.diagnose, f, x, grad, 0.5),
                "fit_linear": partial(course.fit_linear, X, y),
                'fit_linear, "exact"': partial(course.fit_linear, X, y, "exact"),
                "fit_logistic": partial(course.fit_logistic, X, y > 0),
                "read_table": partial(course.read_table, file),
            }
            for name, job in jobs.items():
                rows[name] = rows.get(name, f"{name:<24}") + f"{ms(job, 2):8.1f}"
    print(*rows.values(), "small: n = 2 or 300 × 3; large: n = 1,000 or 200,000 × 20", sep="\n")


if __name__ == "__main__":
    for part in start_up, frames, memory, checks, overhead, functions:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
