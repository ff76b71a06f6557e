"""Faults in f that no step size could cure: no value at x0, or no gradient anywhere."""

import math
from typing import Any

import numpy as np

from ..core.arguments import Function, Point, Step, as_point
from ..core.cards import format_value
from ..core.numerics import norm
from ..core.objective import FormError, wrap_objective
from ..descent import gradient_descent
from ..gradients import EstimatedGradient
from .data import find_arrays
from .gradient_check import perturb
from .problem import Problem, list_starts
from .result import Diagnosis


def diagnose_start(f: Function, x0: Any, grad: Any, step: Step, args: Any) -> Diagnosis | None:
    """Why f or its gradient is not finite at x0, or None if both are."""
    x0, exceptions = as_point(x0, "x0"), []

    def list_errors(x: Point) -> set[str] | None:
        """numpy's floating-point errors at x, or None if f and its gradient are finite there."""
        errors: set[str] = set()
        try:
            with np.errstate(all="call", under="ignore", call=lambda kind, _: errors.add(kind)):
                value, gradient = wrap_objective(f, grad, x, args)
                total = value(x) + norm((gradient or EstimatedGradient(value))(x))
        except FormError:
            raise
        except ValueError as error:  # A domain error, or a bug if it is raised everywhere.
            exceptions.append(error)
            return {"invalid value"}
        return None if math.isfinite(total) else errors

    if (errors := list_errors(x0)) is None:
        return None
    starts = list_starts(x0)
    observed = "f or its gradient is not finite at x0, so no step size can help."
    start = next((x for x in starts if list_errors(x) is None), None)
    if len(exceptions) > len(starts):
        raise exceptions[0]
    if start is None:
        observed += f" The same holds at {len(starts)} other starts."
        arrays = find_arrays(f=f, grad=grad, args=args)
        names = sorted({name for name, array in arrays if np.isnan(array).any()})
        # A NaN that comes from the data propagates without a floating-point error.
        if names and set() in map(list_errors, starts):
            advice = f"There is a NaN in {' and '.join(names)}: drop those rows, or fill them in."
            return Diagnosis("missing_value", f"{observed} {advice}")
        return Diagnosis("unexplained", f"{observed} Print f's intermediate values at x0.")
    observed += f" Both are finite at {format_value(start)}."
    # A pole is isolated, whereas a value that rounds to zero does so all around x0.
    if "divide by zero" in errors & (list_errors(perturb(x0)) or set()):
        observed += " At x0 and near it, f takes the log of zero or divides by it."
        advice = "If that is a sigmoid rounded to 0 or 1, work from the scores with np.logaddexp."
        return Diagnosis("log_zero", f"{observed} {advice}")
    observed += " So x0 is outside the domain in which they can be computed."
    if gradient_descent(f, start, grad, step, args=args).status != "converged":
        return Diagnosis("bad_start", observed)
    observed += f" From x0={format_value(start)} the run converges."
    return Diagnosis("bad_start", observed, cure={"x0": start})


def diagnose_constant(problem: Problem) -> Diagnosis | None:
    """Whether f is locally constant at every point tried, and changes only by jumps."""
    f, x0 = problem.f, problem.x0
    offsets = np.random.default_rng(0).normal(size=(20, x0.size)) * np.maximum(np.abs(x0), 1)
    points = [x for x in (perturb(x0), *(x0 + 2 * offsets)) if math.isfinite(f(x))]
    if not points or any(f(x + 1e-7 * (perturb(x) - x)) != f(x) for x in points):
        return None
    low, high = min(points, key=f), max(points, key=f)
    if f(low) == f(high):
        observed = f"f is {format_value(f(low))} at all {len(points)} points tried around x0."
        return Diagnosis("unexplained", f"{observed} Does it depend on its argument?")
    min_jump = 1e-5 * max(abs(f(low)), abs(f(high)))  # Rounding to float32 makes smaller jumps.
    for _ in range(60):  # Bisect to adjacent floats, where a continuous f has equal values.
        middle = (low + high) / 2
        low, high = (low, middle) if 2 * f(middle) > f(low) + f(high) else (middle, high)
    if not f(high) - f(low) > min_jump:
        return None
    jump = f"from {format_value(f(low))} to {format_value(f(high))} at {problem.format_point(low)}"
    observed = f"f is constant around all {len(points)} points tried, and jumps, such as {jump}."
    advice = "So its gradient is zero wherever it exists. Minimise a smooth surrogate loss instead."
    return Diagnosis("piecewise_constant", f"{observed} {advice}")
