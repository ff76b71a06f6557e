"""A function as the reader wrote it: its number of variables, and its value where it has one."""

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ...exercises.execution import GuardedRunner, UserCodeError, describe_error

PROBES = 0.7, 3.3, -2.1  # Several, because f may raise outside its domain.
MAX_VALUE = 1e150  # Axis arithmetic overflows on larger values.


def require_scalar(value: Any) -> float:
    if value is None or value is Ellipsis:
        raise TypeError("f returned no number. Is its `return` missing?")
    if np.size(value) != 1:
        raise ValueError(f"f must return one number, but returned {value!r:.60}")
    return math.nan if np.iscomplexobj(value) else float(np.asarray(value).item())


def find_accepted_sizes(f: Callable[[Any], Any]) -> set[int]:
    """Holds 1 if f maps a number to a number, and 2 if it maps a pair to a number."""
    sizes, guard = set(), GuardedRunner()
    for probe in PROBES:
        for point in probe, np.array([probe, probe + 0.1]):
            with suppress(UserCodeError):
                guard(partial(lambda point: require_scalar(f(point)), point))
                sizes.add(np.size(point))
    return sizes


def count_required_parameters(f: Callable[..., Any]) -> int:
    try:
        parameters = inspect.signature(f).parameters.values()
    except ValueError:  # A built-in without a signature, such as math.log.
        return 1
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)


class ReadersFunction:
    """f(x), f(x, y) or f(point) as a function of one point, with NaN wherever it has no value.

    `last_error` says why a value was last missing. The hints say how to change `dimension`.
    """

    def __init__(self, f: Callable[..., Any], start: Any) -> None:
        self.last_error, self.axis_hint, self.no_value_hint = "f is NaN or infinite", "", ""
        parameter_count = count_required_parameters(f)
        self.f = (lambda point: f(*point)) if parameter_count > 1 else f
        if parameter_count > 1:
            self.dimension = parameter_count
        elif start is not None:
            self.dimension = np.size(start)
        else:
            sizes = find_accepted_sizes(f)
            self.dimension = min(sizes, default=1)
            if sizes == {1, 2}:
                self.axis_hint = " (for two variables, pass start=[1, 2])"
            elif not sizes:
                self.no_value_hint = "\nf must accept a number or a pair: no more can be drawn."
        if self.dimension > 2:
            raise ValueError(
                f"f takes {self.dimension} variables, and only one or two can be drawn. "
                "For more, use gradient_descent."
            )
        if start is not None and np.size(start) != self.dimension:
            raise ValueError(f"start must have {self.dimension} coordinates, to match f")

    def __call__(self, point: Any) -> float:
        try:
            value = require_scalar(self.f(point if self.dimension == 2 else float(point)))
        except Exception as error:
            self.last_error = describe_error(error)
            return math.nan
        return value if abs(value) < MAX_VALUE else math.nan
