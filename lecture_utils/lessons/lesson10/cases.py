"""The inputs of lesson 10's code exercises."""

import numpy as np

from ...exercises.kinds import MAX_CASE_SIZE, Arguments
from ...exercises.sampling import draw_array, draw_choice, draw_integer, draw_positive, draw_scale
from ..shared.cases import Formula, draw_descent, draw_table

# A bound on trace / smallest eigenvalue, and so on κ. Then 500 iterations converge with 1 / trace.
MAX_TRACE_RATIO = 25
# The power of ten that multiplies the data, for each size. Few cases must reach both extremes.
UNIT_EXPONENTS = (0, 1, -1, 2, -2, 3, -4, 5, -8, 6)


def add_ones(x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), x])


def draw_settings(rng: np.random.Generator, size: int, X: np.ndarray) -> tuple[float, int]:
    """A stable step size for the MSE on X, which may be 0, and a number of iterations."""
    L = 2 / len(X) * np.linalg.norm(X, 2) ** 2
    if size == MAX_CASE_SIZE and rng.random() < 0.3:  # A long run that stops before convergence.
        return draw_positive(rng, 0.001 / L, 0.005 / L), draw_integer(rng, 101, 300)
    n_steps = draw_integer(rng, 0, size + 1) * draw_choice(rng, [1, 1, 1, 1 + size // 2])
    return draw_positive(rng, 0.02 / L, 1.8 / L) * (rng.random() > 0.04), n_steps


def draw_label_scale(rng: np.random.Generator, X: np.ndarray, y: np.ndarray) -> float:
    """A factor for y, which may be 0. It is 1 if it would magnify the rounding error in Xᵀy = 0."""
    return draw_scale(rng, 9) * (rng.random() > 0.04) if abs(X.T @ y).max() > 1e-9 else 1


def draw_training(rng: np.random.Generator, size: int) -> Arguments:
    """(X, y, step, n_steps). Some tables have their rows repeated."""
    X, y = draw_table(rng, size)
    if rng.random() < 0.15:
        X, y = np.tile(X, (5 * size, 1)), np.tile(y, 5 * size)
    return X, y * draw_label_scale(rng, X, y), *draw_settings(rng, size, X)


def draw_column_labels(rng: np.random.Generator, size: int) -> Arguments:
    X, y, step, n_steps = draw_training(rng, size)
    return X, draw_choice(rng, [y, y[:, None], y[:, None]]), step, n_steps


def draw_scaled_descent(rng: np.random.Generator, size: int) -> Arguments:
    """A descent. In some draws, the gradient is tiny or huge."""
    grad, x0, step, n_steps = draw_descent(rng, size)
    if rng.random() < 0.2:
        factor, unscaled = draw_choice(rng, [1e-9, 1e6]), grad
        grad = Formula(f"{factor:g} times {unscaled.formula}", lambda x: factor * unscaled(x))
        step /= factor
    return grad, x0, step, n_steps


def draw_missing_values(rng: np.random.Generator, size: int) -> Arguments:
    """NaN in X, in y, in both or in neither. At least one row is complete."""
    X, y = draw_table(rng, size, min_rows=2)
    table = np.column_stack([X, y])
    rates = [*[draw_choice(rng, [0, 0.2, 0.3])] * X.shape[1], draw_choice(rng, [0, 0.3, 0.5])]
    is_missing = rng.random(table.shape) < rates
    is_missing[:, 0] &= rng.random() < 0.2  # The column of ones is rarely the one with a gap.
    is_missing[rng.integers(len(y))] = False
    table[is_missing] = np.nan
    is_complete = ~is_missing.any(axis=1)
    table[:, -1] *= draw_label_scale(rng, X[is_complete], y[is_complete])
    settings = draw_settings(rng, size, X[is_complete])
    return table[:, :-1].copy(), table[:, -1].copy(), *settings


def has_similar_magnitudes(values: np.ndarray) -> bool:
    """Whether no entry is near 0, where an iteration's small error is large in relative terms."""
    return abs(values).min() > 0.1 * abs(values).max(initial=0.1)


def draw_line(rng: np.random.Generator, size: int) -> Arguments:
    """(x, y), with x between −3 and 3 and a standard deviation of at least 1."""
    while True:
        m = draw_integer(rng, 2, 2 * size + 1)
        x = rng.uniform(*draw_choice(rng, [(-3, 3), (-1, 3), (-3, 1)]), m).round(rng.integers(2))
        y = draw_array(rng, m) + rng.integers(-3, 4) * x + rng.integers(-5, 6)
        if x.std() >= 1 and has_similar_magnitudes(np.polyfit(x, y, 1)):
            return x, y


def get_unit(size: int) -> float:
    return 10 ** UNIT_EXPONENTS[size - 1]


def draw_features(rng: np.random.Generator, size: int) -> np.ndarray:
    """A column that is added to every feature makes them correlated: strongly for sizes 7 and 9."""
    if size not in (7, 9):
        d = draw_integer(rng, 1, (size + 2) // 3)
        m = draw_integer(rng, d + 1, d + 2 * size)
        return rng.integers(-2, 3, (m, d)) + rng.integers(-1, 3, (m, 1)) * rng.integers(2)
    while True:
        features = 1.5 * (rng.integers(-1, 2, (2 * size, 3)) + rng.integers(-2, 3, (2 * size, 1)))
        gram_matrix = features.T @ features
        if np.linalg.eigvalsh(gram_matrix)[-1] > 2.2 * gram_matrix.diagonal().max():
            return features


def draw_scaled_table(rng: np.random.Generator, size: int) -> Arguments:
    """(X, y), where X is a well-conditioned table multiplied by a number of either sign."""
    while True:
        X = add_ones(draw_features(rng, size))
        y, eigenvalues = draw_array(rng, len(X)), np.linalg.eigvalsh(X.T @ X)
        # The symptoms are defined along the eigenvectors, which only simple eigenvalues fix.
        is_simple = all(eigenvalues[:-1] < 0.9 * eigenvalues[1:])
        if size % 4 == 0:  # Repeated rows leave the Hessian and the minimiser as they are.
            X, y = np.tile(X, (100, 1)), np.tile(y, 100)
        is_well_conditioned = eigenvalues.sum() < MAX_TRACE_RATIO * eigenvalues[0]
        if is_simple and is_well_conditioned and has_similar_magnitudes(np.linalg.lstsq(X, y)[0]):
            return X * draw_choice(rng, [1, 3, -2]) * get_unit(size), y


def draw_line_in_any_units(rng: np.random.Generator, size: int) -> Arguments:
    """(x, y), where x has any unit, and may lie thousands of standard deviations from 0."""
    while True:
        x, y = draw_line(rng, size)
        x = (x + draw_choice(rng, [0, 0, 10, -50, 2000])) * get_unit(size)
        coefficient, intercept = np.polyfit(x, y, 1)
        standardised_fit = np.array([y.mean(), coefficient * x.std()])
        is_cancelled = abs(intercept) < 0.1 * abs(y.mean())
        if has_similar_magnitudes(standardised_fit) and not is_cancelled:
            return x, y
