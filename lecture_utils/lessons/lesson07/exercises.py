"""Exercises of lesson 07."""

from typing import Any

import numpy as np

from ...exercises.kinds import Arguments, Mistake, Misuse, MultipleChoice, Number, code
from ...exercises.sampling import draw_choice, draw_integer, draw_positive, draw_scale
from ..shared.cases import (
    draw_array_or_zeros,
    draw_iteration_count,
    draw_scaled_regression,
    make_array,
)
from ..shared.mistakes import HALF_LOSS_NUDGE, MEAN_TWICE_NUDGE, SUM_NUDGE

READ_TWICE = Mistake(
    "read_twice", "You go through the chunks again, and they can be read only once."
)
UNWEIGHTED = "Each piece gets the same weight, so a row in a small piece counts for too much."

Number(
    name="ten_times_the_rows",
    answer=1,
    hints=[
        "How many rows does one iteration of SGD read?",
        "Does it matter how many it does not read?",
    ],
    why="An iteration of SGD reads one row, however many there are. "
    "It is an epoch that takes ten times as long.",
    mistakes=[
        Mistake(
            "misconception",
            "That is true of an epoch, or of batch descent. This is one iteration of SGD.",
            10,
        ),
        Mistake("misconception", "Nothing here grows like m². How many rows does it read?", 100),
    ],
)

MultipleChoice(
    name="closed_form_enemy",
    answer="b",
    hints=["Both tables hold the same number of entries, md.", "Compare md² + d³ for the two."],
    why="Most of the work is md × d: the number of entries, times the number of features.",
    mistakes=[
        Mistake(
            "misconception", "Rows enter only to the first power, as they do for descent.", "a"
        ),
        Mistake("misconception", "They would tie if the cost were md. How large is XᵀX?", "c"),
    ],
)


def draw_forecast(rng: np.random.Generator, size: int) -> Arguments:
    """Two tables, tall or wide, that may share m or d. The largest have millions of features."""
    m, new_m = (round(draw_positive(rng, 1, 10 ** (1 + 0.8 * size))) for _ in range(2))
    d, new_d = (round(draw_positive(rng, 1, 10 ** (0.5 + 0.7 * size))) for _ in range(2))
    seconds = draw_choice(rng, [draw_positive(rng, 1e-4, 1e3), draw_integer(rng, 1, 60)])
    return seconds, m, d, *draw_choice(rng, [(m, new_d), (new_m, d), *[(new_m, new_d)] * 4])


@code(
    cases=lambda rng: [(2.0, 10, 1, 20, 2), (1.0, 1000, 10, 10**8, 10**6)],
    generate=draw_forecast,
    hints=[
        "Count the work for each size.",
        "Multiply `seconds` by the new work over the old. Powers are `**` in Python.",
    ],
    why="One measurement fixes the machine's speed, and the count of operations does the rest.",
    mistakes=[
        Mistake(
            "missing_term",
            "Solving the equations costs d³ too.",
            lambda s, m, d, M, D: s * M * D**2 / (m * d**2),
        ),
        Mistake(
            "missing_term", "Forming XᵀX costs md² too.", lambda s, m, d, M, D: s * (D / d) ** 3
        ),
        Mistake(
            "wrong_power",
            "That is how an iteration of batch descent grows.",
            lambda s, m, d, M, D: s * M * D / (m * d),
        ),
        Mistake(
            "wrong_way",
            "Your ratio is upside down.",
            lambda s, m, d, M, D: predict_time(s, M, D, m, d),
        ),
        Mistake(
            "overflow",
            "Right until a count passes 9 × 10¹⁸, where numpy's integers overflow. Python's own "
            "integers do not, and nor do floats.",
            lambda s, *sizes: predict_time(s, *np.array(sizes)),
        ),
    ],
)
def predict_time(seconds: float, m: int, d: int, new_m: int, new_d: int) -> float:
    return seconds * (new_m * new_d**2 + new_d**3) / (m * d**2 + d**3)


MultipleChoice(
    name="python_epoch",
    answer="c",
    hints=["Each numpy call costs about a microsecond, however small.", "Count the calls in each."],
    why="The arithmetic is the same, but the loop pays Python's overhead for every row.",
    mistakes=[
        Mistake("misconception", "One iteration of SGD is cheaper. An epoch is m of them.", "a"),
        Mistake(
            "misconception",
            "The arithmetic is the same. Is arithmetic where Python's time goes?",
            "b",
        ),
    ],
)


def draw_shards(rng: np.random.Generator, size: int) -> Arguments:
    shard_count = draw_integer(rng, 1, (size + 5) // 2)
    gradients = draw_array_or_zeros(rng, shard_count, draw_integer(rng, 1, (size + 3) // 2))
    sizes = rng.integers(1, draw_choice(rng, [3, 10, 30 * size]), shard_count)
    return gradients * min(1, draw_scale(rng, 9)), sizes


@code(
    cases=lambda rng: [(make_array((4, 0), (0, 8)), np.array([3, 1]))],
    generate=draw_shards,
    hints=[
        "A shard's mean times its size is its sum.",
        "Add the sums, and divide by all the rows.",
    ],
    why="Weighting by size gives every row the same weight, wherever it happens to be stored.",
    mistakes=[
        Mistake("unweighted", UNWEIGHTED, lambda g, sizes: g.mean(axis=0)),
        Mistake("sum_not_mean", SUM_NUDGE, lambda g, sizes: sizes @ g),
        Mistake(
            "sum_not_mean",
            "You add the means, so more shards give a larger gradient.",
            lambda g, _: g.sum(axis=0),
        ),
        Mistake(
            "wrong_count",
            "Divide by the number of rows, not of shards.",
            lambda g, s: s @ g / len(s),
        ),
        Mistake("extra_mean", MEAN_TWICE_NUDGE, lambda g, sizes: sizes @ g / sizes.sum() ** 2),
    ],
)
def combine_shards(gradients: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return sizes @ gradients / sizes.sum()


Number(
    name="break_even",
    answer=2 * 15,
    hints=["Alone it takes T. Shared, it takes T/2 + 15.", "Set the two equal."],
    why="Sharing saves T/2 and costs 15 ms, so the two are equal when T is 30 ms.",
    mistakes=[
        Mistake(
            "misconception",
            "At 15 ms alone, two workers take 7.5 + 15. They still have half to do.",
            15,
        ),
        Mistake(
            "factor_two",
            "That is half the overhead. It is the arithmetic that two workers halve.",
            7.5,
        ),
    ],
)


class Chunks:
    """A table in chunks. It can be read only once, and each chunk's X is NaN after the next."""

    def __init__(self, X: np.ndarray, y: np.ndarray, split_indexes: list[int]) -> None:
        self.chunks = zip(np.split(X, split_indexes), np.split(y, split_indexes))
        self.view = self.buffer = np.empty(0)
        self.is_exhausted = False

    def __iter__(self) -> Chunks:
        if self.is_exhausted:
            raise Misuse("every chunk has been read already", READ_TWICE)
        return self

    def __next__(self) -> tuple[np.ndarray, np.ndarray]:
        self.view[:] = self.buffer  # A write to a chunk reaches the table, as it would in a slice.
        if (chunk := next(self.chunks, None)) is None:
            self.is_exhausted = True
            raise StopIteration
        self.buffer.fill(np.nan)
        self.view, self.buffer = chunk[0], chunk[0].copy()
        return self.buffer, chunk[1]


def stream_table(
    function: Any, a: np.ndarray, X: np.ndarray, y: np.ndarray, split_indexes: list[int]
) -> Any:
    return function(a, Chunks(X, y, split_indexes))


def draw_stream(rng: np.random.Generator, size: int) -> Arguments:
    """A regression, and the rows at which a new chunk starts. No chunk is empty."""
    a, X, y = draw_scaled_regression(rng, size)
    if chunk_count := draw_iteration_count(rng, size, 0):
        rows = rng.integers(len(y), size=chunk_count)
        return a, X[rows], y[rows], list(range(1, chunk_count))
    split_probability = draw_choice(rng, [0.15, 0.3, 0.5, 0.9])
    split_indexes = [index for index in range(1, len(y)) if rng.random() < split_probability]
    return a, X, y, split_indexes


def list_chunk_gradients(a: np.ndarray, chunks: Any) -> list[np.ndarray]:
    return [2 / len(y) * X.T @ (X @ a - y) for X, y in chunks]


def divide_twice(a: np.ndarray, chunks: Any) -> np.ndarray:
    sums, sizes = zip(*((2 * X.T @ (X @ a - y), len(y)) for X, y in chunks))
    return np.sum(sums, axis=0) / sum(sizes) ** 2


@code(
    cases=lambda rng: [
        (make_array(1, 1), make_array((1, 0), (1, 1), (1, 2)), make_array(2, 3, 6), [2])
    ],
    generate=draw_stream,
    drive=stream_table,
    hints=[
        "You do not know m until the end, so keep a running sum and a running count.",
        "Each chunk adds `X.T @ (X @ a - y)` to the sum. Scale once, after the loop.",
    ],
    why="Only one chunk, a sum and a count are ever in memory, so the table may be any size.",
    mistakes=[
        Mistake(
            "unweighted",
            UNWEIGHTED,
            lambda a, chunks: np.mean(list_chunk_gradients(a, chunks), axis=0),
        ),
        Mistake(
            "sum_not_mean",
            SUM_NUDGE,
            lambda a, chunks: sum(2 * X.T @ (X @ a - y) for X, y in chunks),
        ),
        Mistake(
            "sum_not_mean",
            "You add up the chunks' means.",
            lambda *case: sum(list_chunk_gradients(*case)),
        ),
        Mistake(
            "last_chunk_only",
            "Each chunk overwrites the one before.",
            lambda *c: list_chunk_gradients(*c)[-1],
        ),
        Mistake("factor_two", HALF_LOSS_NUDGE, 0.5),
        Mistake("sign", "That points downhill. Our residual is prediction minus label.", -1),
        Mistake(
            "kept_chunks",
            "Right for one chunk, and NaN for more. Each chunk is gone once you ask for the next, "
            "so take what you need from it first.",
            lambda a, chunks: streamed_gradient(a, list(chunks)),
        ),
        Mistake("extra_mean", MEAN_TWICE_NUDGE, divide_twice),
    ],
)
def streamed_gradient(a: np.ndarray, chunks: Any) -> np.ndarray:
    total, m = np.zeros(len(a)), 0
    for X, y in chunks:
        total += X.T @ (X @ a - y)
        m += len(y)
    return 2 / m * total
