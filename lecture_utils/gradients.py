"""Gradients from values of f alone, by the central differences of lesson 03."""

import math

import numpy as np

from .core.arguments import Function, Point
from .core.numerics import choose_spacing, iterate_unit_vectors, measure_derivative, norm


def central_difference(f: Function, x: Point, u: Point, h: float) -> float:
    """The derivative of f along u. Near the edge of f's domain, h shrinks until it fits."""
    for _ in range(12):  # 64¹² is 5e21, which takes h below the last digit of x.
        derivative = (f(x + h * u) - f(x - h * u)) / (2 * h)
        if math.isfinite(derivative):
            break
        h /= 64
    return derivative


class EstimatedGradient:
    """The gradient as a function of x, from two values of f for each coordinate.

    Rounding can dominate a small gradient. So when the norm first falls below `refine_below`, each
    coordinate's h is chosen by measuring the error, and is kept from then on.
    """

    def __init__(self, f: Function, refine_below: float = 0.0) -> None:
        self.f = f
        self.refine_below = refine_below
        self.refined_spacings: list[float] = []

    def __call__(self, x: Point) -> Point:
        value = self.f(x)
        spacings = self.refined_spacings or [choose_spacing(value, x_i) for x_i in np.ravel(x)]
        directions = zip(iterate_unit_vectors(x), spacings)
        g = np.array([central_difference(self.f, x, u, h) for u, h in directions])
        if not self.refined_spacings and norm(g) < self.refine_below:
            measurements = (measure_derivative(self.f, x, u) for u in iterate_unit_vectors(x))
            self.refined_spacings = [h for _, _, h in measurements]
            return self(x)
        return g.reshape(np.shape(x))[()]
