"""The inputs, drivers and measures of lesson 06's code exercises."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...exercises.kinds import Arguments
from ...exercises.sampling import draw_array, draw_choice, draw_integer, draw_positive, draw_scale
from ..shared.cases import draw_iteration_count, draw_regression, draw_scaled_regression

# With this many rows and two full batches, a fair shuffle looks unshuffled under once in 10⁹.
MIN_SHUFFLED_ROWS = 40
# Relative standard error. Two right estimates then differ by 15% at six standard deviations.
MAX_SAMPLING_ERROR = 0.018


def draw_problem(rng: np.random.Generator, size: int) -> Arguments:
    """(a, X, y). In some draws, a fits about half of the rows exactly."""
    if rng.random() >= 0.2:
        return draw_scaled_regression(rng, size)
    a, X, y = draw_regression(rng, size)
    a, X = a.round(), X.round()
    return a, X, np.where(rng.random(len(y)) < 0.5, X @ a, y)


def draw_row(rng: np.random.Generator, size: int) -> Arguments:
    a, X, y = draw_problem(rng, size)
    return a, X, y, draw_integer(rng, 0, len(y) - 1)


def draw_stable_step(rng: np.random.Generator, X: np.ndarray, factor: float = 1) -> float:
    """`factor` times a step size at which no row's update amplifies rounding errors."""
    limit = factor / np.sum(X**2, axis=1).max()
    return draw_positive(rng, 0.02 * limit, 0.9 * limit)


def draw_epoch(rng: np.random.Generator, size: int) -> Arguments:
    """`order` is a permutation or a sample with replacement, as an array or a list."""
    a, X, y = draw_problem(rng, size)
    sample = rng.integers(
        len(y), size=draw_iteration_count(rng, size, draw_integer(rng, 1, 2 * size))
    )
    order = draw_choice(rng, [rng.permutation(len(y)), sample])
    is_list = rng.random() < 0.4
    return a, X, y, order.tolist() if is_list else order, draw_stable_step(rng, X)


def draw_schedule(rng: np.random.Generator, size: int) -> Arguments:
    a, X, y = draw_problem(rng, size)
    epochs = 0 if rng.random() < 0.05 else draw_integer(rng, 1, 2 + size // 3)
    epochs = max(epochs, math.ceil(draw_iteration_count(rng, size, 0) / len(y)))
    t1 = draw_choice(rng, [draw_integer(rng, 1, 50), draw_positive(rng, 0.1, 1000)])
    return a, X, y, epochs, draw_stable_step(rng, X, t1), t1


def draw_batching(rng: np.random.Generator, size: int) -> Arguments:
    """Column 1 of X numbers the rows. Half of the tables are long enough to show a shuffle."""
    m = draw_integer(rng, 1, 2 * size) + draw_choice(rng, [0, MIN_SHUFFLED_ROWS])
    features = draw_array(rng, m, draw_integer(rng, 0, size // 3))
    X = np.column_stack([np.ones(m), np.arange(m), features])
    divisors = [n for n in range(1, m + 1) if m % n == 0]
    small_size, any_size = draw_integer(rng, 2, m // 2), draw_integer(rng, 1, 2 * m)
    batch_size = draw_choice(rng, [small_size, small_size, any_size, draw_choice(rng, divisors)])
    return X, draw_array(rng, m), batch_size, rng.spawn(1)[0]


def run_two_epochs(
    function: Callable[..., Any], X: np.ndarray, y: np.ndarray, size: int, rng: np.random.Generator
) -> Any:
    """The batches of two calls with one generator, as a training loop makes them."""
    epochs: list[Any] = []
    for _ in range(2):
        batches = function(X, y, size, rng)
        if batches is None or batches is Ellipsis:
            return batches
        if isinstance(batches, Iterator):
            batches = list(islice(batches, 2 * len(y)))
        # Batches may be views of X, which a second call could shuffle in place.
        epochs.append(batches if epochs else deepcopy(batches))
    return epochs


class BatchSummary(NamedTuple):
    """What every right way of batching has in common."""

    has_right_sizes: bool
    row_count: int
    distinct_row_count: int
    has_right_labels: bool
    is_shuffled: bool
    is_reshuffled: bool


def get_row_indexes(batches: Any, X: np.ndarray) -> list[list[int]]:
    """The index in X of each batch's rows. A row that is not in X raises KeyError."""
    indexes = {tuple(row): index for index, row in enumerate(X.tolist())}
    return [[indexes[tuple(row)] for row in np.asarray(rows).tolist()] for rows, _ in batches]


def summarise_batches(
    epochs: Any, X: np.ndarray, y: np.ndarray, size: int, rng: np.random.Generator
) -> BatchSummary:
    first, second = (get_row_indexes(batches, X) for batches in epochs)
    sizes, indexes = [*map(len, first)], [index for batch in first for index in batch]
    run_count = sum(len(set(batch) - {index + 1 for index in batch}) for batch in first)
    can_show_shuffle = len(y) >= MIN_SHUFFLED_ROWS and 2 <= size <= len(y) / 2
    return BatchSummary(
        all(n == size for n in sizes[:-1]) and all(0 < n <= size for n in sizes[-1:]),
        len(indexes),
        len(set(indexes)),
        all(np.array_equal(y[batch], labels) for batch, (_, labels) in zip(first, epochs[0])),
        # Unshuffled, a batch is one run of consecutive rows. A rotation adds one run.
        not can_show_shuffle or run_count > len(first) + 1,
        not can_show_shuffle or sorted(map(sorted, first)) != sorted(map(sorted, second)),
    )


def describe_batches(epochs: Any, *arguments: Any) -> str:
    summary = summarise_batches(epochs, *arguments)
    sizes = [len(rows) for rows, _ in epochs[0]]
    facts = [
        f"batch sizes {sizes}" if len(sizes) <= 8 else f"{len(sizes)} batches",
        f"{summary.distinct_row_count} different rows out of {summary.row_count}",
        "the right labels" if summary.has_right_labels else "some wrong labels",
        *["not shuffled"] * (not summary.is_shuffled),
        *["the same batches in the next epoch"] * (not summary.is_reshuffled),
    ]
    return "; ".join(facts)


def get_sampling_error(gradients: np.ndarray, size: int) -> float:
    """The relative standard error of `batch_noise` with 500 batches, from the rows' moments."""
    errors = gradients - gradients.mean(axis=0)
    covariance = errors.T @ errors / len(errors)
    variance = np.var(np.sum(errors**2, axis=1)) + 2 * (size - 1) * np.sum(covariance**2)
    return np.sqrt(variance / size / 500) / (2 * np.trace(covariance))


def draw_noise(rng: np.random.Generator, size: int) -> Arguments:
    """(gradients, size, rng) for which 500 batches give an accurate estimate."""
    while True:
        m, n = draw_integer(rng, 2, 3 * size), draw_integer(rng, 1, 2 + size)
        gradients = (draw_array(rng, m, n) + rng.integers(-9, 10, n)) * draw_scale(rng, 9)
        batch_size = round(draw_positive(rng, 1, 6 * size))
        has_noise = np.ptp(gradients, axis=0).any()
        if has_noise and get_sampling_error(gradients, batch_size) <= MAX_SAMPLING_ERROR:
            return gradients, batch_size, rng.spawn(1)[0]
