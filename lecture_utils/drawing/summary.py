"""A figure's text and geometry, independent of fonts, for detecting a stale stored image."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import FixedLocator

from .marks import Arrows, Label, join_polylines

Entry = tuple[str, list[float]]  # Text is compared exactly, and numbers with a tolerance.


def measure_geometry(ax: Axes, points: Any) -> list[float]:
    """A line's bounds and moments in axes coordinates, independent of its vertex spacing."""
    points = np.clip((ax.transData - ax.transAxes).transform(np.reshape(points, (-1, 2))), 0, 1)
    if np.isnan(points).any(axis=1).all():
        return []
    (x, y), lengths = (points[1:] + points[:-1]).T / 2, np.hypot(*np.diff(points, axis=0).T)
    moments = np.nansum([lengths, lengths * x, lengths * y, lengths * x * y], axis=1)
    return np.round([*np.nanmin(points, 0), *np.nanmax(points, 0), *moments], 4).tolist()


def summarise_axes(ax: Axes) -> Entry:
    texts = [*ax.texts, *(legend.texts if (legend := ax.get_legend()) else [])]
    for axis in ax.xaxis, ax.yaxis:  # Automatic ticks are determined by the limits.
        texts += axis.get_ticklabels() if isinstance(axis.major.locator, FixedLocator) else []
    labels = [ax.get_title("left"), ax.get_xlabel(), ax.get_ylabel()]
    labels += [text.get_text() for text in texts]
    return " | ".join(labels), ax.transScale.transform(ax.viewLim.get_points()).ravel().tolist()


def summarise_marks(ax: Axes) -> Iterator[Entry]:
    for mark in ax.get_children():
        if isinstance(mark, Line2D):
            points = (
                join_polylines(mark.tails, mark.tips)
                if isinstance(mark, Arrows)
                else mark.get_xydata()
            )
            style = f"{to_hex(mark.get_color())} {mark.get_linestyle()} {mark.get_marker()}"
            sizes = [mark.get_linewidth(), mark.get_markersize()]
            yield style, sizes + measure_geometry(ax, points)
        elif isinstance(mark, Polygon):
            yield to_hex(mark.get_facecolor()), measure_geometry(ax, mark.get_xy())
        elif isinstance(mark, ContourSet):  # Bounds only: a band's polygons come in any order.
            for band in mark.get_paths():
                yield "band", measure_geometry(ax, band.vertices)[:4]
        elif isinstance(mark, Label):
            yield mark.text, measure_geometry(ax, mark.at)


@np.errstate(all="ignore")
def summarise_figure(figure: Figure) -> list[Entry]:
    entries = [entry for ax in figure.axes for entry in (summarise_axes(ax), *summarise_marks(ax))]
    return [(figure.get_suptitle(), figure.get_size_inches().tolist()), *entries]
