"""Generated inputs for the exercises of lesson 05."""

import numpy as np

from ...exercises.kinds import Arguments
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_number,
    draw_positive,
    draw_scale,
)
from ..shared.cases import (
    draw_array_or_zeros,
    draw_offset_array,
    draw_scaled_regression,
    draw_table,
)

MAX_CONDITION_NUMBER = 30  # Of X. An explicit inverse of XᵀX then keeps 12 digits.


def draw_example(rng: np.random.Generator, size: int) -> Arguments:
    """(a, row, label)."""
    a, X, y = draw_scaled_regression(rng, size)
    return a, X[0], float(y[0])


def draw_full_rank_table(rng: np.random.Generator, size: int) -> Arguments:
    """(X, y), for which the normal equations have one solution. It is 0 only if y is."""
    while True:
        X, y = draw_table(rng, size + 1, min_rows=2)
        is_tall = len(X) >= X.shape[1]
        if is_tall and np.linalg.cond(X) < MAX_CONDITION_NUMBER and abs(X.T @ y).max() > 0.1:
            X[:, 1:] *= draw_choice(rng, [1, 1, 1, 1, 10, 0.1, 1e-3])
            return X, y * draw_scale(rng, 9) if rng.random() < 0.93 else np.zeros(len(y))


def draw_column(rng: np.random.Generator, row_count: int) -> np.ndarray:
    """A feature in any units. It may be constant, or far from 0 as a year is."""
    if rng.random() < 0.2:
        return np.full(row_count, draw_choice(rng, [0, 1, 0.1, -0.7, 98765.4, draw_number(rng)]))
    if rng.random() < 0.08:
        return draw_offset_array(rng, row_count)
    offset = draw_choice(rng, [0, 0, 0, 200, -2000])
    column = draw_array(rng, row_count)
    return (column.round() + offset if offset else column) * draw_scale(rng, 15)


def draw_features(rng: np.random.Generator, size: int) -> Arguments:
    row_count, column_count = draw_integer(rng, 1, size + 2), draw_integer(rng, 1, size // 3 + 2)
    return (np.column_stack([draw_column(rng, row_count) for _ in range(column_count)]),)


def draw_standardised_model(rng: np.random.Generator, size: int) -> Arguments:
    """(w, means, spreads)."""
    d = draw_integer(rng, 1, size // 2 + 1)
    units = np.array([draw_scale(rng, 12) for _ in range(d)])
    spreads = np.array([draw_positive(rng, 0.2, 9) for _ in range(d)])
    return draw_array_or_zeros(rng, d + 1), draw_array_or_zeros(rng, d) * units, spreads * units
