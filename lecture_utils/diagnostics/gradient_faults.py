"""Faults in the user's formula for the gradient."""

import math
from collections.abc import Iterable

import numpy as np

from ..core.arguments import Point
from ..core.cards import format_value
from ..core.numerics import norm
from .gradient_check import GradientCheck, check_gradient, perturb
from .problem import Problem
from .result import Diagnosis


def diagnose_gradient(problem: Problem) -> Diagnosis | None:
    """Check grad at perturbed points: on the path, f may have a kink or the error may vanish."""
    f, x0, grad, args = (problem.arguments[name] for name in ("f", "x0", "grad", "args"))
    if grad is None:
        return None
    run, initial_gradient = problem.run, problem.grad(problem.x0)
    lowest = np.ravel(run.path[np.argmin(run.values[run.path_steps])])
    lowest = np.where(np.abs(lowest) < 1e-6, 0, lowest)  # So that it too is moved off a kink at 0.
    points = [x for x in map(perturb, [problem.x0, lowest]) if math.isfinite(problem.f(x))]
    for check in (check_gradient(f, grad, problem.reshape(x), args) for x in points):
        if check.reason == "changes":
            return Diagnosis("changing_gradient", check.message)
        if check.reason in ("sign", "factor"):
            return describe_factor(check.factor, map(len, problem.arrays))
        # An error under 0.1% cannot explain a run that diverges or is slow.
        is_small = norm(check.given - check.measured) < 1e-3 * norm(check.measured)
        could_explain_run = not is_small or run.reason in ("stalled", "wrong_gradient")
        differs = check.reason in ("differs", "differs_nearby")
        if differs and could_explain_run and differs_over_interval(problem, check):
            return describe_difference(check, initial_gradient)
    if run.reason == "wrong_gradient":
        observed = f"At {problem.format_point(run.x)}, grad is near zero but f changes."
        return Diagnosis("wrong_gradient", observed)
    if np.ndim(x0) and np.asarray(x0).dtype.kind in "iu":
        try:
            accepts_integers = np.allclose(np.ravel(grad(np.array(x0), *args)), initial_gradient)
        except TypeError, ValueError:
            accepts_integers = False
        if not accepts_integers:
            observed = "grad works for x0 in floats, but not for x0 in integers."
            return Diagnosis("integer_dtype", f"{observed} Make x0, and copies of it, floats.")
    return None


def differs_over_interval(problem: Problem, check: GradientCheck) -> bool:
    """Whether the integral of grad also differs from the change in f, over 2% of a coordinate.

    Rounding can make f a staircase, as in log(1 − p) with p near 1. Its local slope is then wrong,
    but its change over many stairs is not.
    """
    x, differences = np.ravel(check.x), np.abs(check.given - check.measured) * ~check.agrees
    index = int(np.argmax(differences))
    move = -0.02 * x * (np.arange(x.size) == index)
    nodes, weights = np.polynomial.legendre.leggauss(5)
    slopes = [problem.grad(x + (node + 1) / 2 * move)[index] for node in nodes]
    chord_slope = (problem.f(x + move) - problem.f(x)) / move[index]
    return bool(abs(weights @ slopes / 2 - chord_slope) > 0.1 * differences[index])


def describe_factor(factor: float, row_counts: Iterable[int]) -> Diagnosis:
    if factor < 0:
        observed = "grad points downhill, and descent moves against it, so every iteration climbs."
        is_negation = math.isclose(factor, -1, rel_tol=1e-4)
        advice = "Flip its sign." if is_negation else f"Divide it by {factor:.4g}."
        return Diagnosis("sign", f"{observed} {advice}")
    observed = f"grad is {factor:.4g} times the gradient of f, in every entry and at each point."
    multiple = max(factor, 1 / factor)
    if math.isclose(multiple, 2, rel_tol=1e-4):
        advice = "Halving the loss is a common convention, but do it in both or in neither."
        return Diagnosis("factor_two", f"{observed} {advice}")
    if any(math.isclose(multiple, count, rel_tol=1e-5) for count in row_counts):
        advice = f"f's data have {multiple:.0f} rows: take their mean in both or in neither."
        return Diagnosis("sum_not_mean", f"{observed} {advice}")
    return Diagnosis("wrong_factor", f"{observed} Divide it by that.")


def describe_difference(check: GradientCheck, initial_gradient: Point) -> Diagnosis:
    point = format_value(check.x, 3)
    if check.given.any() and np.array_equal(check.given, initial_gradient):
        observed = f"grad returns the same value at {point} as at x0, but f's gradient differs."
        return Diagnosis("stale_point", f"{observed} Compute it from its argument.")
    if check.given.any() and np.array_equal(check.given, np.trunc(check.measured)):
        return Diagnosis("integer_dtype", "grad truncates to integers. Use an array of floats.")
    index = int(np.argmax(np.abs(check.given - check.measured) * ~check.agrees))
    name, given, measured = check.format_row(index)
    observed = f"At {point}, grad gives {given} where f's values give {measured}"
    return Diagnosis("wrong_gradient", observed + f", in {name}" * (np.ndim(check.x) > 0) + ".")
