"""Panels and marks that the explorers of several lessons share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...drawing import contours, curve, dots, frame, line, polyline, star
from ...drawing.style import BLUE, GOLD, GREY, RED
from ...landscapes import Landscape

CLASS_STYLES = [(BLUE, "o"), (GOLD, "^")]
UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


def draw_score_line(ax: Axes, a: np.ndarray, score: float, colour: str = RED, **style: Any) -> None:
    """Draw the line a₀ + a₁x₁ + a₂x₂ = score."""
    if (length := np.hypot(a[1], a[2])) > 0:
        nearest_point = (score - a[0]) * a[1:] / length**2
        direction = np.array([-a[2], a[1]]) / length
        polyline(ax, (nearest_point + np.outer([-9, 9], direction)), colour, zorder=4, **style)


# The stationary points of `landscapes.two_basins`.
GLOBAL_MINIMISER, LOCAL_MAXIMISER, LOCAL_MINIMISER = np.sort(np.roots([4, 0, -6, 1]).real)


def draw_graph_panel(ax: Axes, landscape: Landscape, title: str) -> None:
    frame(ax, title, "x", "f(x)", landscape.window)
    curve(ax, landscape.f)
    star(ax, [(x, landscape.f(x)) for x in landscape.minima])


def project_to_2d(x: Any, height: Any) -> np.ndarray:
    """The parallel projection of (x₁, x₂, height), viewed from the front and slightly above."""
    x1, x2 = x
    return np.stack([0.9 * x1 + 0.42 * x2, 0.3 * x2 - 0.13 * x1 + 0.22 * height], axis=-1)


def draw_contour_panel(ax: Axes, landscape: Landscape, title: str) -> None:
    frame(ax, title, "x₁", "x₂", landscape.window, equal=True)
    contours(ax, landscape.f)
    star(ax, landscape.minima)


def clip_for_log_axis(ax: Axes, values: Any) -> Any:
    """On a logarithmic axis, replace values of 0 or less by one far below the lower limit."""
    return np.maximum(values, 1e-300) if ax.get_yscale() == "log" else values


def draw_loss_curve(
    ax: Axes, values: Any, last_index: int, colour: str = RED, x: Any = None, **style: Any
) -> None:
    """Draw the losses up to `last_index` inclusive, over a faint line of all of them."""
    x = np.arange(len(values)) if x is None else x
    values = clip_for_log_axis(ax, values)
    if last_index + 1 < len(values):
        line(ax, x, values, GREY, 0.4, alpha=0.5)
    line(ax, x[: last_index + 1], values[: last_index + 1], colour, **style)
    dots(ax, (x[last_index], values[last_index]), colour, 1.3)
