"""When a run has converged or diverged, and whether f's values confirm a small gradient."""

import math
from typing import Any

import numpy as np

from .arguments import Function, Point
from .numerics import (
    EPSILON,
    choose_spacing,
    iterate_unit_vectors,
    measure_derivative,
    measure_rounding_error,
    norm,
)

LOWEST_VALUE = -1e200  # Below this, f or its square is about to overflow.
MESSAGES = {
    "flat": "x is nearly stationary: the gradient's norm is at most {tol:g}.",
    "not_finite": "f or its gradient overflowed, or x left f's domain. Try a smaller step size.",
    "unbounded": "f fell below -1e200, and was still falling.",
    "growing": "f keeps growing. Try a smaller step size, and check the gradient's sign.",
    "out_of_steps": "The iterations ran out while the gradient's norm was still {residual:.2g}.",
    "cycle": "x jumps between the same two points, where the gradient's norm is {residual:.2g}.",
    "stuck": "The step size is too small to change x. The gradient's norm is {residual:.2g}.",
    "stalled": "No step size lowers f any more, though the gradient's norm is {residual:.2g}. "
    "A wrong gradient, a kink, the domain's edge or rounding can do that: run diagnose.",
    "wrong_gradient": "grad is near zero here, yet f's values change. Run check_gradient.",
    "poor_estimate": "The estimated gradient is small, but rounding or high curvature hides "
    "whether the true one is. Pass grad, or a larger tol.",
    "edge": "The stopping test is met, but on the edge of f's domain, where f's values "
    "can neither confirm grad nor refute it.",
    "watch": "The watch function ended the run.",
}
PROXIMAL_MESSAGES = MESSAGES | {
    "flat": "x is nearly stationary for f together with the constraint or penalty: "
    "a subgradient has norm at most {tol:g}.",
    "not_finite": "f, its gradient or prox gave inf or NaN. "
    "Try a smaller step size, and check that f is defined at and around the points of prox.",
    "out_of_steps": "The iterations ran out before x was shown to be stationary.",
    "cycle": "x jumps between the same two points.",
    "stuck": "x no longer changes, but the step size or tol is too small to show it stationary.",
    "wrong_gradient": "grad disagrees with f's values. It must be the gradient of f, "
    "and neither may include the penalty. Run check_gradient.",
    "poor_estimate": "Rounding or high curvature hides f's gradient here. Leave the penalty "
    "out of f, and pass grad or a larger tol.",
}


def detect_divergence(value: float, x_norm: float, g_norm: float) -> str | None:
    """The reason code if an iterate cannot be used, and otherwise None."""
    if value < LOWEST_VALUE:
        return "unbounded"
    return None if math.isfinite(value + x_norm + g_norm) else "not_finite"


class StoppingTest:
    """A run converges when its residual, here the gradient's norm, is at most tol.

    A rule that minimises more than f supplies a subclass as its attribute `stopping_test`.
    """

    messages = MESSAGES
    is_f_the_objective = True  # If not, a correct run may raise f.

    def measure_start(self, g: Point) -> float:
        return norm(g)

    def measure_residual(self, x: Point, g: Point, step: float, memory: dict[str, Any]) -> float:
        return norm(g)

    def project(self, x: Point) -> Point:
        """The nearest feasible point."""
        return x

    def confirm(self, f: Function, grad: Function, x: Point, tol: float, is_estimate: bool) -> str:
        """The reason code of a run that met tol: "flat" if f's values are stationary at x too."""
        max_slope = 2 * tol  # The gradient of half the loss is accepted as a convention.
        if is_estimate:  # Rounding can make an estimated gradient small.
            measurements = [measure_derivative(f, x, u) for u in iterate_unit_vectors(x)]
            derivatives, errors, _ = np.transpose(measurements)
            return "flat" if norm(derivatives) + norm(errors) <= max_slope else "poor_estimate"

        u = np.random.default_rng(0).uniform(0.5, 1.5, np.shape(x))[()]
        u, value = u / norm(u), f(x)
        h = choose_spacing(value, 0)
        forward, backward = f(x + h * u), f(x - h * u)
        if forward != value and abs(forward - backward) + EPSILON * abs(value) < 2 * h * max_slope:
            return "flat"
        derivative, error, _ = measure_derivative(f, x, u)
        if math.isnan(derivative):
            return self.confirm_on_boundary(f, x, u, max_slope)
        return "wrong_gradient" if abs(derivative) > max_slope + 10 * error else "flat"

    def confirm_on_boundary(self, f: Function, x: Point, u: Point, max_slope: float) -> str:
        """f is undefined on one side of x, so use one-sided differences into its domain."""
        h = 1e-3 * max(1.0, norm(x))
        ends = [self.project(x + h * u), self.project(x - h * u)]
        # A far shorter move may be only the rounding error of the projection.
        moves = [end - x for end in ends if norm(end - x) > 1e-5 * h and math.isfinite(f(end))]
        ratio = max(
            (measure_slope_ratio(f, x, move, max_slope) for move in moves), default=math.nan
        )
        # The ratio is ¼ for x**1.5 and 1 for a nonzero derivative. Values between are undecided.
        return "flat" if ratio < 0.4 else "wrong_gradient" if ratio > 0.9 else "edge"


def measure_slope_ratio(f: Function, x: Point, move: Point, max_slope: float) -> float:
    """The slope of the shortest measurable chord from x, over that of one 16 times as long."""
    noise, slopes = measure_rounding_error(f, x, move / norm(move)), []
    for fraction in 16.0 ** -np.arange(7):
        change, length = f(x + fraction * move) - f(x), fraction * norm(move)
        if abs(change) <= max_slope * length + 10 * noise:
            break
        slopes.append(change / length)
    return abs(slopes[-1] / slopes[-2]) if len(slopes) > 1 else 0.0


class ProximalStoppingTest(StoppingTest):
    """For f + h, where h has the proximal operator `prox`. The residual is a subgradient's norm."""

    messages = PROXIMAL_MESSAGES
    is_f_the_objective = False

    def __init__(self, prox: Any) -> None:
        self.prox = prox

    def measure_start(self, g: Point) -> float:
        return math.inf  # x0 may be infeasible, which only a call of prox can show.

    def measure_residual(self, x: Point, g: Point, step: float, memory: dict[str, Any]) -> float:
        """At x = prox(z), (z − x) / step is a subgradient of h. Adding g gives one of f + h.

        The gradient mapping would not do: in a bounded set, a large step makes it small anywhere.
        """
        if step == 0:
            return math.inf
        rounding = EPSILON * norm(x) / step  # A smaller subgradient is lost in x's last digits.
        return norm(g + (memory["z"] - x) / step) + rounding

    def project(self, x: Point) -> Point:
        return self.prox(x, 1e-20)  # At this step size a penalty has no effect.

    def confirm(self, f: Function, grad: Function, x: Point, tol: float, is_estimate: bool) -> str:
        """f minus its linear part is stationary at x only if grad(x) is f's gradient there."""
        g = grad(x)
        return super().confirm(lambda p: f(p) - float(np.vdot(g, p - x)), grad, x, tol, is_estimate)
