"""Measurements of f near a point: its curvature, and the minimiser that Newton's method finds.

Every point here is a flat vector.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.arguments import Function
from ..core.numerics import estimate_spectral_radius, iterate_unit_vectors, norm


def measure_units(f: Function, x: np.ndarray) -> np.ndarray:
    """For each variable, the largest move of 1, 0.1, ... that changes f by under 100 times f.

    Differences over a fixed fraction of these are accurate even if the variables are unscaled.
    """
    value, sizes, unit_vectors = f(x), 0.1 ** np.arange(10), iterate_unit_vectors(x)

    def is_moderate(move: np.ndarray) -> bool:
        return abs(f(x + move) - value) + abs(f(x - move) - value) <= 100 * max(abs(value), 1)

    return np.array([next((h for h in sizes if is_moderate(h * u)), 1.0) for u in unit_vectors])


def estimate_hessian(grad: Function, x: np.ndarray, units: Any = 1, h: float = 1e-4) -> np.ndarray:
    """By central differences of the gradient. An entry that cannot be measured is left at 0."""
    moves = np.diag(h * np.maximum(np.abs(x), units))
    H = np.array([(grad(x + move) - grad(x - move)) / (2 * move.max()) for move in moves])
    return np.nan_to_num((H + H.T) / 2, posinf=0, neginf=0)


def estimate_max_curvature(grad: Function, x: np.ndarray) -> float:
    """The Hessian's spectral radius, from Hessian-vector products alone."""
    h = 1e-4 * max(norm(x), 1)
    return estimate_spectral_radius(
        lambda v: (grad(x + h * v) - grad(x - h * v)) / (2 * h), x.size, iteration_count=25
    )


def compute_condition_number(H: np.ndarray, T: np.ndarray | None = None) -> float:
    """The condition number of H, or of TᵀHT. Infinite unless that is positive definite."""
    H = H if T is None else T.T @ H @ T
    eigenvalues = np.linalg.eigvalsh(H) if np.isfinite(H).all() else [0]
    return eigenvalues[-1] / eigenvalues[0] if eigenvalues[0] > 0 else math.inf


def decreases_indefinitely(f: Function, x: np.ndarray, move: np.ndarray) -> bool:
    """Whether f decreases beyond 16 times `move` and never rises, unlike near a minimiser."""
    values = [f(x)]
    for k in range(45):
        if math.isnan(value := f(x + 2.0**k * move)):
            break
        decrease = values[0] - min(values)
        if value > min(values) + 1e-4 * decrease:
            return False
        values.append(value)
        if value == -math.inf or (k >= 8 and values[-2] - value <= 1e-6 * decrease):  # Asymptote.
            break
    return len(values) > 5 and min(values[5:]) < values[4]


def run_newton(
    f: Function, grad: Function, hessian: Callable[[np.ndarray], np.ndarray], x: np.ndarray
) -> tuple[np.ndarray, bool]:
    """The lowest point that Newton's method reaches from x, and whether f has no minimum there."""
    for _ in range(100):
        H, g, value = hessian(x), grad(x), f(x)
        # Equilibrate H, and take its eigenvalues' absolute values, so that the move is downhill.
        scales = np.sqrt(np.abs(np.diag(H))) + 1e-6 * np.sqrt(np.abs(H).max()) + 1e-50
        eigenvalues, directions = np.linalg.eigh(H / scales / scales[:, None])
        move = -directions @ (g / scales @ directions / (np.abs(eigenvalues) + 1e-13)) / scales
        if not 1e-12 * norm(x) < norm(move) < math.inf:
            break
        move *= min(1, max(1, norm(x)) / 2 / norm(move))  # As backtracking does, to stay local.
        if decreases_indefinitely(f, x, move):
            return x + 16 * move, True
        fraction = next((t for t in 0.5 ** np.arange(30) if f(x + t * move) < value), 0)
        x = x + fraction * move
        if fraction * norm(move) <= 1e-9 * max(norm(x), 1e-3):
            break
    return x, False
