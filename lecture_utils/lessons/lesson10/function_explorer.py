"""Lesson 10's explorer for a function that the reader writes."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...core.arguments import as_point
from ...core.cards import format_value
from ...core.runs import Run
from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
    frame,
    line,
    panels,
    polyline,
    styled,
    trail,
)
from ...drawing.marks import choose_levels, make_grid, trace_contours
from ...drawing.style import GREY, PALE_BLUE
from ...exercises.execution import GuardedRunner, UserCodeError
from ..shared.panels import draw_loss_curve
from ..shared.readouts import Readout
from .function_scales import (
    STEPS,
    choose_step_size,
    choose_value_range,
    choose_window,
    is_inside,
    list_step_sizes,
    measure_scales,
    run_descent,
)
from .readers_function import ReadersFunction

DRAWING_SECONDS = 0.7  # A slow f is drawn from fewer points, to stay within this time.


def four_wells(x: float, y: float) -> float:
    return ((x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2) / 20


def parse_window(window: Any, dimension: int) -> np.ndarray:
    """A row (low, high) for each variable."""
    ranges = as_point(window, "window")
    if ranges.shape not in [(2,), (2, 2)] or (np.diff(ranges) <= 0).any():
        raise ValueError("window must be (low, high), or ((low, high), (low, high))")
    return np.resize(ranges, (dimension, 2))


def choose_start(start: Any, window: np.ndarray | None, dimension: int) -> Any:
    """The default is off centre, because a symmetric f is stationary at the centre."""
    if start is None and window is None:
        start = (0.5, -0.8)[:dimension]
    elif start is None and window is not None:
        start = window[:, 0] + np.ptp(window, axis=1) * (0.55, 0.42)[:dimension]
    if window is not None and not is_inside(np.ravel(start), window):
        raise ValueError(
            f"start, {format_value(start)}, is outside the window: change one or the other"
        )
    return np.squeeze(start)[()]


def describe_ending(run: Run, noise: float) -> tuple[str, str]:
    """How the run ends, as a code and a sentence. A change in f under `noise` does not count."""
    changes = np.diff(run.values[-5:])
    if run.reason == "not_finite":
        return "not_finite", f"Move {run.steps + 1} leaves f's domain, or overflows."
    if run.status == "diverged":
        return "diverged", "The run diverges."
    is_flat = run.steps < STEPS and run.reason != "stalled"
    if is_flat and run.steps:
        return "flat", f"The gradient is near zero by iteration {run.steps}."
    if is_flat:
        return "flat_start", "The gradient is near zero at the start, so drag it elsewhere."
    if run.steps == STEPS and (changes < 0).all():
        return "falling", "f is still falling at the end."
    if (np.abs(changes) <= noise).all():
        return "level", "f has stopped falling."
    return "unsettled", "The run does not settle."


def sample_function(ax: Axes, f: ReadersFunction) -> np.ndarray:
    """The values of f across the panel, computed one point at a time."""
    start_time = time.perf_counter()
    for point in make_grid(ax, 3).reshape(2, -1).T:
        f(point if f.dimension == 2 else point[0])
    max_points = max(64, int(DRAWING_SECONDS * 9 / (time.perf_counter() - start_time)))
    if f.dimension == 1:
        return np.array([f(x) for x in np.linspace(*ax.get_xlim(), min(400, max_points))])
    return np.apply_along_axis(f, 0, make_grid(ax, min(70, math.isqrt(max_points))))


def draw_function(ax: Axes, values: np.ndarray, value_limits: tuple[float, float]) -> None:
    if values.ndim == 1:
        ax.set_ylim(value_limits)
        line(ax, np.linspace(*ax.get_xlim(), len(values)), values)
    elif np.isfinite(values).any():
        points = make_grid(ax, len(values))
        polyline(ax, trace_contours(points, values, choose_levels(values, 14)), PALE_BLUE, 0.55)
        ax.contourf(*points, np.isnan(values), [0.5, 1.5], colors=[GREY], alpha=0.3)


def format_point(x: Any, window: np.ndarray) -> str:
    """To about a thousandth of the window, so that no rounding noise is shown."""
    decimals = 2 - math.floor(math.log10(np.ptp(window, axis=1).min()))
    spec = "z.10g" if is_inside(x, window) else "z.3g"
    text = ", ".join(format(round(entry, max(2, decimals)), spec) for entry in np.ravel(x).tolist())
    return (f"({text})" if np.ndim(x) else text).replace("-", "−")


@styled()
def own_function(
    f: Callable[..., Any] = four_wells, start: Any = None, window: Any = None
) -> Explorer:
    """Descend on f(x), f(x, y) or f(point). `window` is (low, high), or a pair of those."""
    if not callable(f):
        raise TypeError(f"f must be a Python function, such as lambda x: x**2, not {f!r:.40}")
    start = None if start is None else as_point(start, "start")
    function, guard = ReadersFunction(f, start), GuardedRunner()
    is_curve = function.dimension == 1
    ranges = None if window is None else parse_window(window, function.dimension)
    start, scales = choose_start(start, ranges, function.dimension), None
    with suppress(UserCodeError):  # If f fails or times out, `draw` reports it.
        scales = GuardedRunner()(lambda: measure_scales(function, start))
        if ranges is None:
            ranges = GuardedRunner()(lambda: choose_window(function, start, scales))
    if ranges is None:
        ranges = choose_window(function, start, None)

    figure, (left, right) = panels(1.15, 1)
    curve_labels = f"x{function.axis_hint}", "f(x)"
    labels = curve_labels if is_curve else ("first variable", "second variable")
    frame(left, "Your function", *labels, np.resize(ranges, (2, 2)).tolist())
    try:
        values = guard(lambda: sample_function(left, function))
    except UserCodeError as error:
        values, function.last_error = np.full((2,) * function.dimension, np.nan), str(error)
    low, high = choose_value_range(values, scales, is_cropped=window is None)
    margin = 0.1 * (high - low) or max(1, abs(low))
    value_limits = low - margin, high + margin
    draw_function(left, values, value_limits)
    frame(right, "The value of f", "iteration", "f", ((0, STEPS + 1), value_limits))

    width = np.ptp(ranges[0])
    tol = 1e-4 * min(1, 10 * margin / width, scales.gradient_norm if scales else 1)
    search, step = "fixed", width**2 / (500 * margin)  # Suits a parabola that fills the panel.
    if scales:
        with suppress(UserCodeError):
            chosen = GuardedRunner()(lambda: choose_step_size(function, start, scales, ranges, tol))
            search, step = ("fixed", chosen) if chosen else ("backtracked", step)

    def draw(start: Any, search: str, step: float, steps: int) -> str:
        if np.isnan(values).all():
            cause = function.last_error + function.no_value_hint
            raise UserCodeError(f"f has no value anywhere in this window. {cause}")
        if math.isnan(guard(lambda: function(start))):
            return Readout(
                "f has no value at {point}, so drag the start elsewhere. {cause}",
                point=format_point(start, ranges),
                cause=function.last_error.splitlines()[0],
                ending="no_value",
            )
        step_size = step if search == "fixed" else None
        run = guard(lambda: run_descent(function, start, step_size, tol))
        k = min(steps, run.steps)
        path = np.column_stack([run.path, run.values]) if is_curve else run.path
        trail(left, path[: k + 1])
        draw_loss_curve(right, run.values, k)
        ending, sentence = describe_ending(run, noise=1e-9 * margin)
        visible = is_inside(run.path[k], ranges)
        point = format_point(run.path[k], ranges) + ", off the picture" * (not visible)
        negligible = 1e-6 * min(margin, abs(run.values[0]))  # Its digits would be rounding noise.
        return Readout(
            f"Iteration {{k}}: f ≈ {{f:z.3g}} at {point}. {sentence}",
            k=k,
            f=run.values[k] * (abs(run.values[k]) > negligible),
            x=run.path[k],
            ending=ending,
            visible=visible,
        )

    def interpolate_curve(x: float) -> float:
        return float(np.interp(x, np.linspace(*left.get_xlim(), values.size), values.ravel()))

    return Explorer(
        figure,
        draw,
        "The reader's own function, with the path of a descent on it, beside its value "
        "at each iteration.",
        start=Handle(left, "start", start, on=interpolate_curve if is_curve else None),
        search=Choice("step size", ["fixed", "backtracked"], search),
        step=Slider("fixed α", list_step_sizes(step), step, "{:.2g}"),
        steps=Steps(STEPS),
    )
