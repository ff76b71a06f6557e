"""Static charts of a lesson's results. A chart's title should state its conclusion."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np

from ..landscapes import Landscape
from .marks import contours, dots, line, star, trail
from .stills import Still
from .style import BLACK, SERIES_STYLES, frame, panels, styled

MARKERS = "o^sDv"
MAX_MARKED_POINTS = 12  # Markers on a longer series would hide its dash pattern.


@styled()
def curves(
    title: str, series: Mapping[str, Any], xlabel: str, ylabel: str, x: Any = None, log: str = ""
) -> Still:
    """Named sequences against x, or against their index. `log` is "x", "y" or "xy"."""
    figure, (ax,) = panels(height=4.4)
    for (name, y), (colour, dashes), marker in zip(
        series.items(), cycle(SERIES_STYLES), cycle(MARKERS)
    ):
        x_values = np.arange(len(y)) if x is None else x
        y = np.where(np.greater(y, 0), y, np.nan) if "y" in log else y
        marker = marker if len(y) <= MAX_MARKED_POINTS else ""
        line(ax, x_values, y, colour, linestyle=dashes, label=name, marker=marker)
    if not np.isfinite(ax.dataLim.intervaly).all():
        raise ValueError(f"series has nothing to draw{' on a log axis' * ('y' in log)}")
    frame(ax, title, xlabel, ylabel, log=log)
    ax.autoscale_view()
    if "y" in log:
        # Round outwards to powers of ten, so that every curve has a tick above and below it.
        # An excess of 0.01 decades adds no decade: it fits in the margin of a factor of 1.1.
        low, high = np.log10(ax.dataLim.intervaly)
        ax.set_ylim(10 ** np.floor(low + 0.01) / 1.1, 1.1 * 10 ** np.ceil(high - 0.01))
    ax.grid(alpha=0.25)
    # Given no labels, matplotlib omits a line whose name starts with an underscore.
    ax.legend(ax.lines, list(map(str, series)), loc="upper left", bbox_to_anchor=(1, 1))
    return Still(
        figure, f"Line chart of {ylabel} against {xlabel}: {'; '.join(map(str, series))}. {title}."
    )


@styled()
def paths(title: str, landscape: Landscape, series: Mapping[str, Any]) -> Still:
    """Named paths on a landscape's contours, side by side."""
    figure, axes = panels(*[1] * len(series), height=5.2 if len(series) < 3 else 3.7)
    figure.suptitle(title)
    for ax, (name, path), (colour, _) in zip(axes, series.items(), cycle(SERIES_STYLES)):
        frame(ax, "", "x₁", "x₂", landscape.window, equal=True)
        ax.set_title(name, fontweight="normal")
        contours(ax, landscape.f)
        star(ax, landscape.minima)
        trail(ax, path, colour)
    return Still(
        figure, f"Paths on contours of {landscape.formula}: {'; '.join(map(str, series))}. {title}."
    )


@styled()
def scatter(title: str, x: Any, y: Any, xlabel: str, ylabel: str, fit: Any = None) -> Still:
    """Points, and the predictions `fit` at the same x as a line through them."""
    figure, (ax,) = panels(height=4.6)
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    dots(ax, np.column_stack([x, y]), alpha=0.55)
    if fit is not None:
        line(ax, np.sort(x), np.asarray(fit)[np.argsort(x)], BLACK, zorder=4)
    frame(ax, title, xlabel, ylabel)
    ax.autoscale_view()
    line_description = "" if fit is None else ", with a line"
    return Still(figure, f"Scatter plot of {ylabel} against {xlabel}{line_description}. {title}.")
