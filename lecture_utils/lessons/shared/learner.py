"""Run the learner's code in an explorer, and compare its path with the reference path."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...core.arguments import Function
from ...core.cards import format_value
from ...drawing import trail
from ...drawing.style import PURPLE, RED, add_legend
from ...exercises.execution import GuardedRunner, UserCodeError, is_blank
from .explorers import compute_iterates
from .panels import clip_for_log_axis
from .readouts import Readout

LEARNER_STYLE: dict[str, Any] = {"linestyle": "--", "marker": "s", "zorder": 3.6}
# Loose enough for a gradient that is estimated by differences, and far finer than a pixel.
TOLERANCE: dict[str, Any] = {"rtol": 1e-5, "atol": 1e-8}
PIXEL_TOLERANCE: dict[str, Any] = {"rtol": 1e-3, "atol": 1e-3}  # About one pixel of a panel.
# Above this magnitude, equivalent formulas may overflow at different iterations.
MAX_COMPARED_MAGNITUDE = 1e50


def require_function(name: str, function: Any) -> None:
    if not (function is None or is_blank(function) or callable(function)):
        raise TypeError(f"{name} must be the function itself, with no brackets after it")


def require_array(name: str, result: Any) -> np.ndarray:
    if result is None:
        raise UserCodeError(f"Your {name} returned nothing. Is its `return` missing?")
    return np.array(result, dtype=float)


def wrap_learner_function(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a learner's gradient or rule: pass it a copy of x, and check the result's shape."""

    def call(x: Any, *arguments: Any) -> Any:
        result = require_array(name, function(np.array(x)[()], *arguments))
        if result.shape != np.shape(x):
            raise UserCodeError(
                f"Your {name} returned shape {result.shape} for a point of shape {np.shape(x)}."
            )
        return result[()]

    return call


class LearnerCode:
    """The learner's `descend` or gradient, or both, with a timeout."""

    def __init__(self, descend: Any = None, grad: Any = None) -> None:
        functions = {"descend": descend, "grad": grad}
        for name, function in functions.items():
            require_function(name, function)
        self.blank_name = next((name for name in functions if is_blank(functions[name])), "")
        self.is_provided = not self.blank_name and (descend is not None or grad is not None)
        self.descend, self.grad, self.run_guarded = descend, grad, GuardedRunner()

    def add_legend(self, ax: Axes, location: str = "upper right") -> None:
        """Add a legend for the two paths, if the learner has provided code."""
        if self.is_provided:
            add_legend(
                ax, {"ours": {"color": RED}, "yours": {"color": PURPLE, **LEARNER_STYLE}}, location
            )

    def compute_path(self, grad: Function, reference: np.ndarray, step: float, *data: Any) -> Any:
        """The learner's path from `reference[0]`, or None. Their gradient also receives `data`."""
        if not self.is_provided:
            return None
        if self.grad:
            copies = [np.copy(array) for array in data]
            grad = wrap_learner_function("grad", lambda x: self.grad(x, *copies))
        descend, start, n = (
            self.descend or compute_iterates,
            reference[0].copy(),
            len(reference) - 1,
        )
        points = require_array("descend", self.run_guarded(lambda: descend(grad, start, step, n)))
        if (
            points.ndim != reference.ndim
            or points.shape[1:] != reference.shape[1:]
            or not len(points)
        ):
            raise UserCodeError(
                f"Expected points of shape {reference.shape}, but got {points.shape}."
            )
        return points

    def make_readout(
        self, grad: Function, reference: Any, learner_path: Any, step: float, default: str
    ) -> str:
        """A readout about the learner's code, or `default` if they passed none."""
        if self.blank_name:
            template = "Your {name} is still blank, so this is our path."
            return Readout(template, name=self.blank_name, yours="blank")
        if learner_path is None:
            return default
        return compare_paths(grad, reference, learner_path, step)


def draw_learner_path(ax: Axes, points: Any, last_index: int, **style: Any) -> None:
    """Draw the learner's points, or (iteration, loss) pairs, up to `last_index` inclusive."""
    trail(ax, points[: last_index + 1], PURPLE, 0.9, **LEARNER_STYLE | style)


def draw_learner_curve(ax: Axes, values: np.ndarray, last_index: int, **style: Any) -> None:
    """Draw the learner's losses, with about 15 markers so that the line stays visible."""
    points = np.column_stack([np.arange(len(values)), clip_for_log_axis(ax, values)])
    draw_learner_path(ax, points, last_index, markevery=max(1, len(values) // 15), **style)


def compare_paths(
    grad: Function, reference: np.ndarray, learner_path: np.ndarray, step: float
) -> Readout:
    """Check each update from the learner's previous point, as chaotic runs amplify rounding."""
    expected, paths_coincide = reference[0], True
    for k, (reference_point, actual) in enumerate(zip(reference, learner_path)):
        if not np.abs(expected).max() < MAX_COMPARED_MAGNITUDE:
            break
        if not np.allclose(actual, expected, **TOLERANCE):
            if actual.ndim > 1:  # For a matrix, report the row with the largest error.
                row = np.abs(actual - expected).sum(axis=1).argmax()
                actual, expected = actual[row], expected[row]
            return describe_mismatch(k, actual, expected)
        paths_coincide &= np.allclose(actual, reference_point, **PIXEL_TOLERANCE)
        expected = actual - step * grad(actual)
    if len(learner_path) != len(reference):
        template = "Your path has {actual:count point}, and ours has {expected}."
        return Readout(template, actual=len(learner_path), expected=len(reference), yours="length")
    if paths_coincide:
        return Readout("Your path matches ours at every iteration.", yours="matches")
    template = "Each of your updates is right. The paths part because tiny differences grow here."
    return Readout(template, yours="drifts")


def describe_mismatch(k: int, actual: Any, expected: Any) -> Readout:
    # Use the fewest digits that show the difference. 17 distinguish any two floats.
    digits = next(n for n in range(3, 18) if format_value(actual, n) != format_value(expected, n))
    return Readout(
        "Your path leaves ours at iteration {step}: {actual} in place of {expected}.",
        step=k,
        actual=format_value(actual, digits),
        expected=format_value(expected, digits),
        yours="differs",
    )
