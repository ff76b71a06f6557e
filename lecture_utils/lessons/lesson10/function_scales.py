"""The window and the step size that make a descent visible, whatever the units of x and f."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.numerics import norm
from ...core.runs import Run
from ...descent import gradient_descent
from ...gradients import EstimatedGradient

STEPS = 60
STEP_SIZES_PER_DECADE = 10


@dataclass(frozen=True)
class Scales:
    """A descent's start value and gradient norm, how far it moves, and how much f decreases."""

    value: float
    gradient_norm: float
    distance: float
    decrease: float

    @property
    def value_range(self) -> tuple[float, float]:
        """The values to show: the descent's own, with room for a deeper basin and for a rise."""
        return self.value - 5 * self.decrease, self.value + 2 * self.decrease


def is_inside(points: Any, window: np.ndarray) -> bool:
    """`window` has a row (low, high) for each variable."""
    return bool(np.all((window[:, 0] <= points) & (points <= window[:, 1])))


def run_descent(f: Any, start: Any, step: float | None, tol: float) -> Run:
    """With plain central differences. Wider ones would find a slope in a step function."""
    return gradient_descent(f, start, EstimatedGradient(f), step, tol, STEPS)


def measure_scales(f: Any, start: Any) -> Scales | None:
    """From a run with backtracking, or None if that does not lower f."""
    previous = [start]

    def has_settled(k: int, x: Any) -> bool:
        """A test on the moves, since any tolerance on the gradient would depend on f's units."""
        previous.append(x)
        return norm(x - previous[-2]) < 1e-6 * norm(x - start)

    run = gradient_descent(f, start, tol=0, max_steps=200, watch=has_settled)
    distances = np.array([norm(x - start) for x in run.path])
    decreases, end = run.values[0] - run.values, run.steps
    if decreases[end] <= 1e-12 * abs(run.values[0]):  # No more than rounding.
        return None
    rises_again = not f(run.x + (run.x - start) / 2) <= run.values[-1]  # Or its domain ends.
    if not rises_again or run.values[-1] < -1e100:
        # Without a minimiser, show most of the decrease, or the part that is near the start.
        is_far = distances > max(1, norm(start))
        end = int(np.argmax(is_far | (decreases >= 0.9 * decreases[end])))
    return Scales(run.values[0], norm(EstimatedGradient(f)(start)), distances[end], decreases[end])


def choose_window(f: Any, start: Any, scales: Scales | None) -> np.ndarray:
    """A box around the start, cropped to where f is within `scales.value_range`."""
    centre = np.ravel(start)
    if scales is None:
        return centre[:, None] + max(5, norm(start)) * np.array([-1, 1])
    offsets = scales.distance * np.linspace(-4, 4, 81 if centre.size == 1 else 25)
    points = centre + np.stack(np.meshgrid(*[offsets] * centre.size), -1).reshape(-1, centre.size)
    values = np.array([f(point.squeeze()) for point in points])
    low, high = scales.value_range
    shown = points[(low <= values) & (values <= high)]
    margin = offsets[1] - offsets[0]
    return np.column_stack([shown.min(axis=0) - margin, shown.max(axis=0) + margin])


def choose_value_range(values: np.ndarray, scales: Scales | None, is_cropped: bool) -> Any:
    """The limits of the axis of f. The highest tenth of `values` could flatten all the rest."""
    if np.isnan(values).all():
        return 0, 1
    if scales and is_cropped:
        return np.clip(np.nanquantile(values, [0, 1]), *scales.value_range)
    low, high = np.nanquantile(values, [0, 0.9])
    return low, max(high, scales.value if scales else high)


def list_step_sizes(centre: float) -> np.ndarray:
    """Three decades on each side of `centre`, on a grid that holds the powers of ten."""
    middle, count = math.floor(STEP_SIZES_PER_DECADE * math.log10(centre)), STEP_SIZES_PER_DECADE
    return 10 ** (np.arange(middle - 3 * count, middle + 3 * count + 1) / count)


def choose_step_size(
    f: Any, start: Any, scales: Scales, window: np.ndarray, tol: float
) -> float | None:
    """The largest whose run stays in the window and never overshoots, if it gets far enough."""
    largest = scales.distance / 3 / scales.gradient_norm  # So that several moves can be seen.
    for step in list_step_sizes(largest / 1000)[::-2]:
        run = run_descent(f, start, step, tol)
        moves = np.diff(run.path.reshape(run.steps + 1, -1), axis=0)
        reverses = (np.sum(moves[1:] * moves[:-1], axis=1) < 0).any()
        rises = run.status == "diverged" or (np.diff(run.values) > 1e-9 * scales.decrease).any()
        if is_inside(run.path, window) and not reverses and not rises:
            return step if scales.value - run.values[-1] > scales.decrease / 3 else None
    return None
