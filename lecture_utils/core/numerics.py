"""Norms, and numerical estimates of derivatives, rounding error and eigenvalues."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .arguments import Function, Point

EPSILON = float(np.finfo(float).eps)  # The largest relative gap between neighbouring floats.


def norm(v: Point) -> float:
    """The Euclidean norm of a number or an array."""
    if isinstance(v, float):
        return abs(float(v))
    squared = float(np.vdot(v, v))
    if 1e-300 < squared < 1e300:
        return math.sqrt(squared)
    return float(np.hypot.reduce(np.abs(v), axis=None))  # Slower, but cannot underflow or overflow.


def iterate_unit_vectors(x: Point) -> Iterator[Point]:
    """The unit vector along each coordinate of x."""
    for i in range(np.size(x)):
        u = np.zeros(np.shape(x))
        u.flat[i] = 1
        yield u[()]


def choose_spacing(value: float, coordinate: float) -> float:
    """The h that balances rounding error, of order 1/h, against truncation error, of order h²."""
    scale = max(1.0, abs(coordinate))
    h = (EPSILON * max(1.0, abs(value), scale * scale)) ** (1 / 3)
    return min(max(h, 1e-8 * scale), 1e-3 * scale)


def list_spacings(x: Point, u: Point) -> np.ndarray:
    """Distances along u, each 4 times the last, from x's last digit to 1,000 times max(x, 1)."""
    scale = float(np.vdot(np.abs(x), np.abs(u))) or 1.0
    smallest = max(4 * EPSILON * scale, 1e-150)
    return smallest * 4.0 ** np.arange(math.log(1e3 * max(1.0, scale) / smallest, 4))


def measure_rounding_error(f: Function, x: Point, u: Point) -> float:
    """The noise in f's values near x. Cancellation can make it far more than one last digit."""
    value = f(x)

    def measure_change(*moves: Point) -> Any:
        return np.nan_to_num([abs(f(x + move) - value) for move in moves], posinf=0).max()

    # The noise is at least the change that x's own last digits cause.
    floor = max(EPSILON * abs(value), measure_change(*(k * EPSILON * x for k in (-7, -3, 2, 5))))
    # Bisect for the first change along u. It is a jump if rounding causes it, and tends to zero if
    # f is constant near x and then varies continuously.
    low, high = 0.0, next((h for h in list_spacings(x, u) if measure_change(h * u, -h * u)), 0.0)
    for _ in range(40):
        if (jump := measure_change(high * u, -high * u)) <= 4 * floor:
            break
        middle = (low + high) / 2
        low, high = (low, middle) if measure_change(middle * u, -middle * u) else (middle, high)
    return float(max(floor, jump))


def measure_derivative(f: Function, x: Point, u: Point) -> tuple[float, float, float]:
    """The derivative along u, a bound on its error, and the h that gave them.

    A larger h has less rounding error, so h grows until the estimates' error intervals disagree.
    """
    noise, low, high = measure_rounding_error(f, x, u), -math.inf, math.inf
    precision = np.clip(noise / (abs(f(x)) or math.inf), EPSILON, 1e-7)  # f may be a float32.
    estimates = []
    for h in list_spacings(x, u):
        forward, backward = f(x + h * u), f(x - h * u)
        derivative = (forward - backward) / (2 * h)
        error = 2 * (noise + precision * (abs(forward) + abs(backward))) / h
        if not (math.isfinite(derivative) and low - error <= derivative <= high + error):
            break
        low, high = max(low, derivative - error), min(high, derivative + error)
        estimates.append((derivative, error, h))
    # The last estimate that agrees may already have truncation error, so it is left out.
    return min(estimates[:-1], key=lambda estimate: estimate[1], default=(math.nan, math.inf, 1e-6))


def estimate_spectral_radius(multiply: Function, size: int, iteration_count: int = 8) -> float:
    """A lower bound on a symmetric matrix's largest |eigenvalue|, by the Lanczos method.

    `multiply(v)` is the matrix times v. The result is NaN if a product is not finite.
    """
    basis, products = np.random.default_rng(0).normal(size=(size, 1)), []
    for k in range(min(size, iteration_count)):
        basis = np.linalg.qr(basis).Q
        products.append(multiply(basis[:, k]))
        if not np.isfinite(products[-1]).all():
            return math.nan
        basis = np.column_stack([basis, products[-1]])
    return float(np.abs(np.linalg.eigvalsh(np.array(products) @ basis[:, :-1])).max())
