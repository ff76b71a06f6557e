"""Exercises of lesson 06."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm

from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.cases import make_array
from ..shared.mistakes import HALF_LOSS_NUDGE, HALF_STEPS_NUDGE, ONE_STEP_NUDGE, WRONG_GRADIENT
from . import cases

TINY = make_array(1, 1), make_array((1, 0), (1, 2)), make_array(2, 6)
UPHILL = "You move uphill. Our residual is prediction minus label, and we go against the gradient."


@code(
    generate=cases.draw_row,
    hints=[
        "Row i is `X[i]`, and its residual is one number.",
        "Differentiate that residual's square.",
    ],
    why="The mean of these over all examples is the full gradient, so a random one is unbiased.",
    mistakes=[
        Mistake("factor_two", HALF_LOSS_NUDGE, 0.5),
        Mistake("sign", "That points downhill. Our residual is prediction minus label.", -1),
        Mistake("sign", "That is lesson 05's vote. The gradient is −2 times the vote.", -0.5),
        Mistake(
            "extra_mean",
            "You divide by m. One example's gradient estimates the whole mean, so it has no 1/m.",
            lambda a, X, y, i: row_gradient(a, X, y, i) / len(y),
        ),
        Mistake(
            "off_by_one",
            "That is the gradient of row i − 1. In the code, rows are numbered from 0.",
            lambda a, X, y, i: row_gradient(a, X, y, i - 1),
        ),
    ],
    otherwise=WRONG_GRADIENT,
)
def row_gradient(a: np.ndarray, X: np.ndarray, y: np.ndarray, i: int) -> np.ndarray:
    return 2 * (X[i] @ a - y[i]) * X[i]


Number(
    name="rows_missed",
    answer=1 / math.e,
    within=0.01,  # The question asks for two decimal places.
    hints=["One draw misses a given row with probability 1 − 1/m.", "Raise that to the power m."],
    why="A row is missed by all m draws with probability (1 − 1/m)ᵐ, which tends to 1/e.",
    mistakes=[
        Mistake("misconception", "That would need every draw to be new. Draws can repeat.", 0),
        Mistake("misconception", "That is the fraction that does get drawn.", 1 - 1 / math.e),
        Mistake("wrong_type", "Right in per cent. Give it as a fraction of 1.", 100 / math.e),
    ],
)


@code(
    cases=lambda rng: [(*TINY, [1, 0], 0.1)],
    generate=cases.draw_epoch,
    hints=[
        "Loop over `order`, and update `a` once for each row.",
        "Each row must see the newest `a`.",
    ],
    why="Each row updates the parameters before the next is read: an epoch is m iterations.",
    mistakes=[
        Mistake("sign", UPHILL, lambda a, X, y, order, step: sgd_epoch(a, X, y, order, -step)),
        Mistake(
            "factor_two",
            HALF_STEPS_NUDGE,
            lambda a, X, y, o, s: sgd_epoch(a, X, y, o, s / 2),
        ),
        Mistake(
            "stale_point",
            "Every gradient is taken at the starting parameters. Each needs the newest ones.",
            lambda a, X, y, order, step: a - step * 2 * X[order].T @ (X @ a - y)[order],
        ),
        Mistake(
            "order_ignored",
            "You take the rows as they lie in the table, not as `order` lists them.",
            lambda a, X, y, order, step: sgd_epoch(a, X, y, list(range(len(y))), step),
        ),
        Mistake(
            "extra_mean",
            "Your moves are m times too short. One row's gradient has no 1/m.",
            lambda a, X, y, order, step: sgd_epoch(a, X, y, order, step / len(y)),
        ),
        Mistake(
            "one_step_only",
            ONE_STEP_NUDGE,
            lambda a, X, y, order, step: sgd_epoch(a, X, y, order[:1], step),
        ),
    ],
)
def sgd_epoch(
    a: np.ndarray, X: np.ndarray, y: np.ndarray, order: list[int], step: float
) -> np.ndarray:
    for i in order:
        a = a - step * 2 * (X[i] @ a - y[i]) * X[i]
    return a


MultipleChoice(
    name="at_the_minimum",
    answer="b",
    hints=[
        "At the best line, is each penguin's residual zero?",
        "The per-example gradients add up to zero. Is each of them zero?",
    ],
    why="Only the mean of the per-example gradients is zero there. "
    "Each single one moves the iterate away, and the true gradient then brings it back.",
    mistakes=[
        Mistake(
            "misconception",
            "The mean of the per-example gradients is zero there, but SGD uses only one of them.",
            "a",
        ),
        Mistake(
            "misconception",
            "The further away it is, the larger the true gradient that brings it back.",
            "c",
        ),
    ],
)


def imitate_schedule(count: Callable[[int, int, int], int]) -> Callable[..., np.ndarray]:
    """`decaying_sgd` with its t taken as count(epoch, row, m)."""

    def variant(a: Any, X: Any, y: Any, epochs: int, t0: float, t1: float) -> np.ndarray:
        for epoch, i in np.ndindex(epochs, len(y)):
            a = a - t0 / (count(epoch, i, len(y)) + t1) * row_gradient(a, X, y, i)
        return a

    return variant


@code(
    cases=lambda rng: [(*TINY, 2, 1, 10)],
    generate=cases.draw_schedule,
    hints=[
        "Use two loops: epochs outside, rows inside.",
        "Keep one counter t that neither loop resets.",
    ],
    why="t counts every iteration since the start, so the step size falls from epoch to epoch.",
    mistakes=[
        Mistake(
            "schedule_restart",
            "Your step size jumps back up at each epoch, so the run would never settle.",
            imitate_schedule(lambda epoch, i, m: i),
        ),
        Mistake(
            "counts_epochs",
            "Your t counts epochs. It should count iterations.",
            imitate_schedule(lambda e, i, m: e),
        ),
        Mistake(
            "off_by_one",
            "Your t starts at 1. It should start at 0.",
            imitate_schedule(lambda e, i, m: e * m + i + 1),
        ),
        Mistake("no_decay", "Your step size never changes.", imitate_schedule(lambda *_: 0)),
        Mistake(
            "factor_two",
            HALF_STEPS_NUDGE,
            lambda a, X, y, n, t0, t1: decaying_sgd(a, X, y, n, t0 / 2, t1),
        ),
    ],
)
def decaying_sgd(
    a: np.ndarray, X: np.ndarray, y: np.ndarray, epochs: int, t0: float, t1: float
) -> np.ndarray:
    t = 0
    for _ in range(epochs):
        for i in range(len(y)):
            a = a - t0 / (t + t1) * 2 * (X[i] @ a - y[i]) * X[i]
            t += 1
    return a


Number(
    name="halve_the_noise",
    answer=10 * 2**2,
    hints=[
        "The mean of B independent draws has 1/B of the variance of one.",
        "The standard deviation is the square root of the variance.",
    ],
    why="The standard deviation falls as 1/√B, so halving it takes four times the examples.",
    mistakes=[
        Mistake(
            "misconception",
            "That halves the variance. The standard deviation is its square root.",
            20,
        ),
        Mistake("misconception", "A smaller batch averages less, so it is noisier.", 5),
    ],
)


def observe(symptom: Callable[[cases.BatchSummary, int, int], bool]) -> Callable[..., bool]:
    """A `when` for `minibatches` that tests symptom(summary, m, size)."""
    return lambda numbers, X, y, size, rng: symptom(cases.BatchSummary(*numbers), len(y), size)


@code(
    generate=cases.draw_batching,
    drive=cases.run_two_epochs,
    measure=cases.summarise_batches,
    words=cases.describe_batches,
    hints=[
        "Shuffle the row numbers, not the rows: `order = rng.permutation(len(y))`.",
        "`range(0, len(y), size)` gives where each batch starts, and a slice may run past the end.",
    ],
    why="One permutation indexes both X and y, so labels stay with their rows, and slicing keeps "
    "the short last batch.",
    mistakes=[
        Mistake(
            "bad_shuffle",
            "Some rows come more than once. To use each exactly once, shuffle the row numbers with "
            "`rng.permutation`. `random.shuffle` is not safe on a 2-D array.",
            when=observe(lambda batches, m, size: batches.distinct_row_count < batches.row_count),
        ),
        Mistake(
            "bad_shuffle",
            "Rows have been parted from their labels. X and y need the same order.",
            when=observe(lambda batches, m, size: not batches.has_right_labels),
        ),
        Mistake(
            "dropped_batch",
            "Only full batches come back. The rows that are left over make one short batch.",
            when=observe(
                lambda batches, m, size: (
                    batches.has_right_sizes and batches.row_count == m - m % size < m
                )
            ),
        ),
        Mistake(
            "not_shuffled",
            "Each batch holds rows that were near each other in the table. Shuffle before you cut.",
            when=observe(
                lambda batches, m, size: batches.row_count == m and not batches.is_shuffled
            ),
        ),
        Mistake(
            "same_shuffle",
            "A second call gives the same batches. Each epoch needs a new order, so draw it from "
            "`rng`, and set no seed of your own.",
            when=observe(
                lambda batches, m, size: batches.is_shuffled and not batches.is_reshuffled
            ),
        ),
        Mistake(
            "batch_size",
            "Every batch but the last must have `size` rows, and the last from 1 to `size`.",
            when=observe(lambda batches, m, size: not batches.has_right_sizes),
        ),
    ],
)
def minibatches(X: np.ndarray, y: np.ndarray, size: int, rng: np.random.Generator) -> list[Any]:
    order = rng.permutation(len(y))
    chunks = [order[first : first + size] for first in range(0, len(y), size)]
    return [(X[rows], y[rows]) for rows in chunks]


MultipleChoice(
    name="small_table",
    answer="a",
    hints=[
        "How much noise is left after 5,000 iterations?",
        "And how many digits do 50 exact iterations give?",
    ],
    why="SGD's excess loss falls only like a power of 1/t, and batch descent's by a constant "
    "factor at every iteration. With so few examples, exact iterations are cheap.",
    mistakes=[
        Mistake(
            "misconception",
            "It leads after one epoch. But noise slows it, and there are 49 to go.",
            "b",
        ),
        Mistake(
            "misconception",
            "They read the same rows, but their errors fall by different laws.",
            "c",
        ),
    ],
)


def imitate_noise(value: Callable[..., float]) -> Callable[..., float]:
    """An imitation that returns value(the exact noise, the rows, the size), with no draws."""
    return lambda rows, size, rng: value(math.sqrt(rows.var(axis=0).sum() / size), rows, size)


def estimate_mean_distance(rows: np.ndarray, size: int, rng: np.random.Generator) -> float:
    means = rng.choice(rows, (2000, size)).mean(axis=1)
    return norm(means - rows.mean(axis=0), axis=1).mean()


@code(
    cases=lambda rng: [
        # The mean distance differs from the root mean square.
        (make_array((1, 2), (1, 2), (4, 6), (-2, -2)), 1, rng.spawn(1)[0]),
        # All the noise lies along the mean gradient.
        (make_array((20, 0), (26, 0), (14, 0), (20, 0)), 3, rng.spawn(1)[0]),
    ],
    generate=cases.draw_noise,
    case_count=15,  # An answer's loop over 500 batches takes about 15 ms.
    within=0.15,  # Both results are random estimates.
    hints=[
        "`rng.integers(len(gradients), size=size)` draws one batch's row numbers.",
        "A batch's noise is its mean minus the mean of all the rows. Average its squared norm.",
    ],
    why="Independent draws add their variances, so the mean of B rows has 1/B of one "
    "row's variance.",
    mistakes=[
        Mistake(
            "no_root",
            "That is the variance. Take its square root.",
            imitate_noise(lambda n, *_: n * n),
        ),
        Mistake(
            "single_row",
            "That is the noise of one row. Average each batch first.",
            imitate_noise(lambda n, rows, size: n * size**0.5),
        ),
        Mistake(
            "not_centred",
            "That is the batch gradient's norm. Noise is its distance from the true gradient.",
            imitate_noise(lambda n, rows, size: math.hypot(n, *rows.mean(axis=0))),
        ),
        Mistake(
            "sum_not_mean",
            "A batch's gradient is the mean of its rows, not their sum.",
            imitate_noise(
                lambda n, rows, size: math.hypot(size * n, *(size - 1) * rows.mean(axis=0))
            ),
        ),
        Mistake(
            "no_replacement",
            "That is the noise of batches in which no row can come twice. Draw with replacement.",
            imitate_noise(
                lambda n, rows, size: n * math.sqrt(max(len(rows) - size, 0) / (len(rows) - 1))
            ),
        ),
        Mistake(
            "wrong_norm",
            "That is the noise of one entry. A squared distance adds up the squares of them all.",
            imitate_noise(lambda n, rows, size: n / math.sqrt(rows.shape[1])),
        ),
        Mistake(
            "wrong_norm",
            "That is the mean distance. Average the squared distances, and take the root last.",
            estimate_mean_distance,
        ),
    ],
)
def batch_noise(gradients: np.ndarray, size: int, rng: np.random.Generator) -> float:
    batches = rng.integers(len(gradients), size=(500, size))
    errors = gradients[batches].mean(axis=1) - gradients.mean(axis=0)
    return np.sqrt(np.mean(np.sum(errors**2, axis=1)))
