"""Comparing a formula for the gradient with finite differences of f."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arguments import Function, Point, as_point
from ..core.cards import Card, Result, Tone, format_count, format_value
from ..core.numerics import EPSILON, choose_spacing, iterate_unit_vectors, measure_derivative, norm
from ..core.objective import wrap_objective
from ..gradients import central_difference

TOLERANCE = 1e-6  # Lets a numerical gradient, or a constant typed to 7 digits, agree.
MAX_HIDDEN_ERROR = 1e-3  # About the gradient of a weak penalty, the term most often left out.
MESSAGES = {
    "agrees": "Checked in {n}.",
    "edge": "f is not finite on both sides of this x, so check further inside its domain.",
    "rounding": "No difference shows, but rounding could hide an error as large as {error:.1g}. "
    "Check again with the data or f scaled to a size near 1.",
    "changes": "grad gives different answers for the same x. Does it add to an array that is "
    "never reset, or draw random rows?",
    "not_finite": "grad is not finite in x[{first}].",
    "sign": "It has the correct magnitude and the wrong sign: it points downhill.",
    "factor": "Every entry is {factor:.4g} times what f shows: look for a lost or extra factor.",
    "differs": "It differs in {count} of {n}, first in x[{first}].",
    "differs_nearby": "It agrees at this x, but not at {x}, nearby. "
    "There it differs in {count} of {n}, first in x[{first}].",
}


@dataclass(frozen=True, repr=False, eq=False)
class GradientCheck(Result):
    """A formula's gradient beside the measured one, at x. Truthy when they agree."""

    x: Point
    given: np.ndarray
    measured: np.ndarray
    error: np.ndarray  # The largest difference that counts as agreement.
    reason: str = "agrees"
    factor: float = 1.0  # The ratio of given to measured, if it is the same everywhere.

    @property
    def agrees(self) -> np.ndarray:
        is_close = np.abs(self.given - self.measured) <= self.error
        return is_close & (self.reason not in ("rounding", "changes"))

    def __bool__(self) -> bool:
        return self.reason == "agrees"

    @property
    def message(self) -> str:
        failed = ~np.isfinite(self.given) if self.reason == "not_finite" else ~self.agrees
        return MESSAGES[self.reason].format(
            n=format_count(len(self.given), "coordinate"),
            count=failed.sum(),
            first=failed.argmax(),
            factor=self.factor,
            error=self.error.max(),
            x=format_value(self.x, 3),
        )

    def format_row(self, index: int) -> tuple[str, str, str]:
        """A coordinate and its two values, with enough digits to show a real difference."""
        given, measured = self.given[index], self.measured[index]
        digits = 13 if math.isclose(given, measured, rel_tol=1e-5) else 6
        return f"x[{index}]", format_value(given, digits), format_value(measured, digits)

    def card(self) -> Card:
        if self:
            return Card("good", "The gradient agrees with f.", self.message)
        rows = [self.format_row(index) for index in np.flatnonzero(~self.agrees)[:6].tolist()]
        has_table = rows and self.reason not in ("rounding", "not_finite")
        table = [("coordinate", "grad says", "f says"), *rows] if has_table else []
        tone: Tone = "unsure" if self.reason == "rounding" else "bad"
        return Card(tone, "The gradient is not confirmed.", self.message, table)


@np.errstate(all="ignore")
def check_gradient(f: Function, grad: Function, x: Any, args: Any = ()) -> GradientCheck:
    """Compare grad with central differences of f, at x and at a point nearby.

    At a special point, such as all zeros, many wrong formulas give the correct value.
    """
    x, args = as_point(x, "x"), args if isinstance(args, tuple) else (args,)
    if grad is None:
        raise TypeError("grad must be a function, not None")
    value, gradient = wrap_objective(f, grad, x, args)
    if not math.isfinite(value(x)):
        raise ValueError(f"f(x) is {value(x)}: choose an x where f is finite")
    given = np.ravel(gradient(x))
    if not np.isfinite(given).all():
        return GradientCheck(x, given, given * math.nan, 0 * given, "not_finite")
    is_float32 = np.asarray(grad(x.copy(), *args)).dtype == np.float32
    epsilon = float(np.finfo(np.float32 if is_float32 else float).eps)
    at_x, nearby = (compare_gradients(value, gradient, point, epsilon) for point in (x, perturb(x)))
    # Where the gradient vanishes, only its rounding is left, so take its scale from nearby.
    scale = 1e-4 * np.nan_to_num(abs(nearby.measured), posinf=0)
    at_x = replace(at_x, error=at_x.error + compute_tolerance(scale))
    if not np.isfinite(at_x.measured).all():
        return replace(at_x, reason="edge")
    if norm(given - at_x.given) > 1e-6 * (norm(given) + norm(scale)):
        return replace(at_x, reason="changes")
    checks = [at_x, nearby] if np.isfinite(nearby.measured + nearby.error).all() else [at_x]
    if failed := [check for check in checks if not check.agrees.all()]:
        if (factor := find_common_factor(checks)) == 1:
            return replace(failed[0], reason="differs" if failed[0] is at_x else "differs_nearby")
        reason = "sign" if math.isclose(factor, -1, rel_tol=1e-4) else "factor"
        return replace(failed[0], reason=reason, factor=factor)
    hidden_error = np.min([check.error for check in checks], axis=0)
    max_norm = max(norm(check.measured) for check in checks)
    if hidden_error.max() > MAX_HIDDEN_ERROR * min(1, max_norm) + TOLERANCE:
        return replace(at_x, error=hidden_error, reason="rounding")
    return at_x


def compute_tolerance(derivative: Any) -> Any:
    """Both relative and absolute: a millionth of a large derivative could be a whole term."""
    return TOLERANCE * np.minimum(np.abs(derivative), 1)


def perturb(x: Point) -> Point:
    """A pseudorandom point, within a tenth of each coordinate's size (or of 1, for a zero)."""
    rng = np.random.default_rng(0)
    fractions = rng.uniform(0.03, 0.1, np.shape(x)) * rng.choice([1, -1], np.shape(x))
    return (x + fractions * np.where(x == 0, 1, x))[()]


def compare_gradients(f: Function, grad: Function, x: Point, epsilon: float) -> GradientCheck:
    """Compare grad with f at one point. `epsilon` is the machine epsilon of grad's dtype."""

    def extrapolate(point: Point) -> float:
        """A function whose central differences are the Richardson extrapolations of those of f."""
        return (8 * f(point) - f(x + 2 * (point - x))) / 6

    given, value, rows = np.ravel(grad(x)), f(x), []
    for u, coordinate, derivative in zip(iterate_unit_vectors(x), np.ravel(x), given):
        h = choose_spacing(value, coordinate)
        estimate, rounding = central_difference(f, x, u, h), EPSILON * abs(value) / h
        is_accurate = abs(estimate - derivative) + rounding < compute_tolerance(estimate)
        if is_accurate or not math.isfinite(value):
            rows.append((estimate, 0.0))
        else:
            rows.append(measure_derivative(extrapolate, x, u)[:2])
    measured, error = np.transpose(rows)
    # Cancellation inside grad shows as a response to the last digits of x.
    noise = np.ptp([given, *(np.ravel(grad(x + k * EPSILON * x)) for k in (-7, 5))], axis=0)
    error = 4 * (error + np.nan_to_num(noise) + 8 * epsilon * np.abs(measured))
    return GradientCheck(x, given, measured, error + compute_tolerance(measured))


def find_common_factor(checks: list[GradientCheck]) -> float:
    """The ratio of given to measured, if it is the same in every entry at both points, or 1."""
    best = max(checks, key=lambda c: norm(c.measured) / (norm(c.error) + 1e-300))
    index = np.argmax(np.abs(best.measured))
    factor = float(best.given[index] / best.measured[index])
    is_precise = len(checks) > 1 and abs(best.measured[index]) > 1e3 * best.error[index]
    is_common = all(
        np.allclose(check.given / factor, check.measured, rtol=1e-4, atol=check.error)
        for check in checks
    )
    return factor if is_precise and is_common and abs(factor - 1) > 1e-3 else 1.0
