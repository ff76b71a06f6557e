"""Cook's distance: how far one row moves a fit.

At the minimiser, lesson 05's votes cancel. Without one row they no longer do, and the minimiser
moves against that row's vote. A row's influence is the size of this move: the
square root of Cook's distance, which is the typical change of a prediction in standard errors.
"""

import numpy as np

MIN_SPARE_ROWS = 3  # Rows beyond the number of parameters. Fewer cannot estimate the noise.
MIN_NOISE = 1e-4  # Relative to the labels' spread, so that rounding in an exact fit is not noise.
MAX_LEVERAGE = 1 - 1e-10  # The only row of a category has leverage 1 and residual 0.


def get_threshold(row_count: int, feature_count: int) -> float:
    """Return 1, the usual threshold, or 2 in a table so small that ordinary rows often exceed 1."""
    return 1 if row_count - feature_count > 10 else 2


def standardise_design(X: np.ndarray) -> np.ndarray:
    """Return a column of ones, then the standardised columns of X that are not constant."""
    X = X[:, np.ptp(X, axis=0) > 1e-14 * np.abs(X).max(axis=0)]
    return np.column_stack([np.ones(len(X)), (X - X.mean(axis=0)) / X.std(axis=0)])


def compute_linear_influence(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return each row's influence on the least-squares fit of y, or zeros if the rows are too few.

    The noise is estimated without the row, since a wrong label would inflate it and so hide.
    """
    from scipy.linalg import orth  # Imported here, so that other lessons do not load SciPy.

    basis, y = orth(standardise_design(X), rcond=1e-10), y - y.mean()
    m, p = basis.shape
    if m - p < MIN_SPARE_ROWS or not y.any():
        return np.zeros(m)
    residuals = basis @ (y @ basis) - y
    leverage = np.minimum(np.sum(basis**2, axis=1), MAX_LEVERAGE)
    variance = (residuals @ residuals - residuals**2 / (1 - leverage)) / (m - p - 1)
    variance = np.maximum(variance, MIN_NOISE**2 * y.var())
    return np.abs(residuals) / (1 - leverage) * np.sqrt(leverage / (p * variance))


def compute_logistic_influence(
    X: np.ndarray, y: np.ndarray, probability: np.ndarray, penalty: float
) -> np.ndarray:
    """Return each row's influence on a logistic fit of the 0/1 labels y, to one Newton step."""
    Z, variance = standardise_design(X), np.maximum(probability * (1 - probability), 1e-300)
    ridge = np.sqrt(len(y) * penalty) * np.eye(Z.shape[1])[1:]
    # The summed loss has the Hessian AᵀA, and a row's vote is its residual times its row of Z.
    A = np.vstack([np.sqrt(variance)[:, None] * Z, ridge])
    _, singular_values, directions = np.linalg.svd(A, full_matrices=False)
    is_kept = singular_values > 1e-10 * singular_values[0]
    length = np.linalg.norm(Z @ (directions[is_kept].T / singular_values[is_kept]), axis=1)
    leverage = np.minimum(variance * length**2, MAX_LEVERAGE)
    return np.abs(probability - y) * length / (1 - leverage) / np.sqrt(is_kept.sum())
