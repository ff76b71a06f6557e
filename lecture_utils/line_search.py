"""Lesson 04's two line searches."""

import math
from typing import Any

import numpy as np

from .core.arguments import Function, Point, as_point
from .core.numerics import EPSILON, measure_derivative, measure_rounding_error, norm
from .core.objective import wrap_objective


class Backtracking:
    """Halve the step size until f falls by half of what its tangent predicts.

    Each search starts from twice the last step size. The first move is short, and no move is
    longer than max(‖x‖, 1) / 2, so that the run stays in the basin where it starts.
    """

    def __init__(self, f: Function, grad: Function) -> None:
        self.f = f
        self.grad = grad
        self.step = 0.0
        self.noise = 0.0

    def __call__(self, x: Point, g: Point) -> float:
        """The step size to take from x, or 0 if none lowers f."""
        first_step = (min(norm(x), 1) or 1) / 10 / norm(g)
        max_step = min(max(norm(x), 1) / 2 / norm(g), 1e300)
        self.step = self.search(x, g, min(2 * self.step or first_step, max_step))
        if not self.step:  # Measure the rounding error in f, and search once more.
            self.noise = measure_rounding_error(self.f, x, g / norm(g))
            self.step = self.search(x, g, max_step)
        return self.step

    def search(self, x: Point, g: Point, step: float) -> float:
        value = self.f(x)
        length = norm(g)
        noise = 8 * max(self.noise, EPSILON * abs(value))
        was_halved = False
        while step and not (was_halved and np.all(x - step * g == x)):
            predicted = step * length * length
            decrease = value - self.f(x - step * g)
            if predicted > noise and decrease >= predicted / 2:
                return step
            if predicted <= 4 * noise and decrease >= -noise:
                # Rounding hides so small a decrease, so test the directional derivative instead.
                # If a longer step failed, a correct gradient must have shrunk along this one.
                slope_ratio = np.vdot(self.grad(x - step * g), g / length) / length
                if 0 <= slope_ratio <= (0.9 if was_halved else math.inf):
                    return step
            step /= 2
            was_halved = True
        return 0.0


@np.errstate(all="ignore")
def exact_line_search(f: Function, grad: Function, x: Any) -> float:
    """The step size that reaches a minimum of f along the ray x - step * grad(x)."""
    x = as_point(x, "x")
    f, grad = wrap_objective(f, grad, x)
    value, g = f(x), grad(x)
    if not math.isfinite(value + norm(g)):
        raise ValueError("f and grad must be finite at x")
    if norm(g) == 0:
        return 0.0
    u = g / norm(g)
    derivative, error, _ = measure_derivative(f, x, u)
    if derivative < -10 * error and norm(g) > 1000 * error:
        raise ValueError("f rises along -grad(x), so grad is wrong: run check_gradient")
    max_value = value + 8 * measure_rounding_error(f, x, u)

    def is_decreasing(step: float) -> bool:
        return bool(f(x - step * g) <= max_value and np.vdot(grad(x - step * g), u) > 0)

    low, high = 0.0, 1.0
    while is_decreasing(high):
        low, high = high, 2 * high
        if high * norm(g) > 1e100:
            raise ValueError("f falls for ever along this ray, so no step is best")
    while high - low > 1e-13 * high and high > 1e-300:
        middle = (low + high) / 2
        low, high = (middle, high) if is_decreasing(middle) else (low, middle)
    return low
