"""Changes of variables x = Tw that could cure a badly scaled problem."""

from collections.abc import Iterator

import numpy as np

from ..core.cards import format_value
from .landscape import compute_condition_number
from .problem import Problem, round_as_printed


def equilibrate(H: np.ndarray) -> np.ndarray:
    """The diagonal T that gives every variable a curvature of about 1."""
    return np.diag(round_as_printed(np.abs(np.diag(H)) ** -0.5))


def standardise(X: np.ndarray) -> np.ndarray:
    """The T for which X @ T has standardised columns. Centring needs a constant column."""
    is_constant, T = np.ptp(X, axis=0) == 0, np.eye(X.shape[1])
    if is_constant.any():
        intercept = is_constant.argmax()
        T[intercept] -= ~is_constant * X.mean(axis=0) / X[0, intercept]
    return T / np.sqrt(np.mean((X @ T) ** 2, axis=0))


def list_transforms(problem: Problem, H: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Advice and its T, given the positive definite Hessian H at the minimiser."""
    design_matrices = [
        X
        for array in problem.arrays
        if array.ndim <= 2 and array.size > len(H)
        for ones in [np.ones(len(array))]
        for X in map(np.column_stack, ([array], [ones, array], [array, ones]))
        if X.shape[1] == len(H)
    ]
    max_kappa = compute_condition_number(H) / 10
    # If the variables are not these columns' coefficients, equilibration does far better.
    max_standardised_kappa = min(max_kappa, 2 * compute_condition_number(H, equilibrate(H)))
    candidates = map(standardise, design_matrices)
    T = min(candidates, key=lambda T: compute_condition_number(H, T), default=None)
    if T is not None and compute_condition_number(H, T) < max_standardised_kappa:
        yield "Standardise the features,", T
    for T in equilibrate(H), equilibrate(problem.hessian(problem.x0)):
        if compute_condition_number(H, T) < max_kappa:
            substitution = f"x = {format_value(problem.reshape(np.diag(T)))} * w"
            yield f"Rescale the variables: put {substitution}, descend on w,", T
