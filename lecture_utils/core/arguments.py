"""Numbers and settings from the user, validated once before an algorithm uses them."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

Function = Callable[[Any], Any]
Point = Any  # A float in one dimension, and otherwise an array of floats.
Step = float | Callable[[int], float] | None  # A step size, a schedule, or None for backtracking.


def as_point(x: Any, name: str) -> Point:
    """A finite copy of x in floating point."""
    try:
        if x is None or np.asarray(x).dtype.kind in "cSU":
            raise TypeError
        point = np.array(x, dtype=float)
    except TypeError, ValueError:
        raise TypeError(
            f"{name} must be a real number or one array of them, not {x!r:.60}. If it has several "
            "parts, such as weights and an intercept, join them with np.hstack"
        ) from None
    if point.size == 0:
        raise ValueError(f"{name} is empty")
    if not np.isfinite(point).all():
        raise ValueError(f"{name} must be finite, but holds {point[~np.isfinite(point)][0]}")
    return point[()]


def require_positive(number: Any, name: str, or_zero: bool = False) -> float:
    """The number as a float. Raises an error that names it unless it is finite and positive."""
    if isinstance(number, bool) or not isinstance(number, (float, Real)):
        raise TypeError(f"{name} must be a number, not {number!r:.60}")
    value = float(number)
    if not (0 < value < math.inf or (or_zero and value == 0)):
        raise ValueError(f"{name} must be finite and {'zero or ' * or_zero}positive, not {number}")
    return value


def require_integer(number: Any, name: str, or_zero: bool = False) -> int:
    if require_positive(number, name, or_zero) % 1:
        raise ValueError(f"{name} must be a whole number, not {number}")
    return int(number)


def require_choice(value: Any, name: str, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def get_step_size(step: Any, k: int) -> float:
    """The step size of iteration k, from a number or a schedule."""
    return require_positive(step(k), f"step({k})", or_zero=True) if callable(step) else float(step)


def require_settings(step: Step, tol: float, max_steps: int) -> None:
    if step is not None and not callable(step):
        require_positive(step, "step")
    require_positive(tol, "tol", or_zero=True)
    require_integer(max_steps, "max_steps", or_zero=True)
