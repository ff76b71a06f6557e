"""Drawing primitives (marks). Each adds as few artists as possible, to keep frames fast."""

from functools import lru_cache
from typing import Any

import contourpy
import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.textpath import text_to_path

from ..core.arguments import Function
from .style import BLACK, BLUE, PALE_BLUE, RED

# Coordinates are clipped to this multiple of the axis limits, so that renderers do not overflow.
CLIP_FACTOR = 1e9
MAX_ARROW_COMPONENT = 1e6  # Likewise for arrows, whose heads are computed in pixels.
MAX_TRAIL_MARKERS = 60  # Later iterates overlap, and each marker adds to the frame's size.


def line(ax: Axes, x: Any, y: Any, colour: str = BLUE, weight: float = 1, **style: Any) -> Line2D:
    """A line whose width is `weight` times the style's line width."""
    has_fixed_limits = not ax.get_autoscaley_on()
    # An autoscaled axis has no limits yet, so only overflow is prevented.
    bound = CLIP_FACTOR * np.abs(ax.viewLim.extents).max() if has_fixed_limits else 1e300
    x, y = (np.clip(np.atleast_1d(np.asarray(v, dtype=float)), -bound, bound) for v in (x, y))
    mark = Line2D(x, y, color=colour, linewidth=weight * mpl.rcParams["lines.linewidth"], **style)
    # add_line also updates the data limits, which only autoscaled axes need.
    (ax.add_artist if has_fixed_limits else ax.add_line)(mark)
    return mark


def polyline(ax: Axes, points: Any, colour: str = BLUE, weight: float = 1, **style: Any) -> Line2D:
    """A line through `points`, of shape (n, 2)."""
    x, y = np.reshape(points, (-1, 2)).T
    return line(ax, x, y, colour, weight, **style)


def dots(ax: Axes, points: Any, colour: str = BLUE, size: float = 1, **style: Any) -> Line2D:
    style = {"marker": "o", "markeredgewidth": 0, "zorder": 3, **style}
    size *= mpl.rcParams["lines.markersize"]
    return polyline(ax, points, colour, linestyle="none", markersize=size, **style)


def star(ax: Axes, points: Any) -> None:
    """The marker for a minimiser or other exact solution."""
    dots(ax, points, BLACK, 3, marker="*", zorder=2.5)


def trail(ax: Axes, points: Any, colour: str = RED, weight: float = 0.75, **style: Any) -> None:
    """A descent's path, with markers on the first iterates and a larger one on the last."""
    size = weight * mpl.rcParams["lines.markersize"]
    marked = slice(MAX_TRAIL_MARKERS)
    style = {"marker": "o", "markevery": marked, "markeredgewidth": 0, "zorder": 3} | style
    polyline(ax, points, colour, weight, markersize=size, **style)
    dots(ax, points[-1], colour, 1.25, zorder=4)


def join_polylines(*vertices: np.ndarray) -> np.ndarray:
    """Join polylines with NaN separators. `vertices[k]` holds the k-th vertex of each."""
    separated = np.broadcast_arrays(*vertices, np.full(2, np.nan))
    return np.stack(separated, axis=-2).reshape(-1, 2)


def segments(
    ax: Axes, starts: Any, ends: Any, colour: str, weight: float = 0.5, **style: Any
) -> None:
    polyline(ax, join_polylines(np.asarray(starts), np.asarray(ends)), colour, weight, **style)


class Arrows(Line2D):
    """Arrows whose heads keep their shape in pixels, whatever the scales of the axes."""

    tails: np.ndarray
    tips: np.ndarray

    def draw(self, renderer: Any) -> None:
        to_pixels = self.get_transform()
        tails, tips = to_pixels.transform(self.tails), to_pixels.transform(self.tips)
        length = np.hypot(*(tails - tips).T)[:, None] + 1e-9  # Avoids 0/0 for a zero vector.
        max_head_length = renderer.points_to_pixels(5 + 2.5 * self.get_linewidth())
        back = (tails - tips) / length * np.minimum(max_head_length, length / 2)
        side = 0.45 * back[:, ::-1] * (1, -1)
        outline = np.vstack(
            [
                join_polylines(tails, tips),
                join_polylines(tips + back + side, tips, tips + back - side),
            ]
        )
        self.set_data(*to_pixels.inverted().transform(outline).T)
        super().draw(renderer)


def arrows(ax: Axes, tails: Any, moves: Any, colour: str = RED, weight: float = 1.2) -> None:
    mark = Arrows([], [], color=colour, linewidth=weight * mpl.rcParams["lines.linewidth"])
    moves = np.clip(moves, -MAX_ARROW_COMPONENT, MAX_ARROW_COMPONENT)
    tails, moves = np.broadcast_arrays(np.atleast_2d(tails), moves)
    mark.tails, mark.tips = tails, tails + moves
    mark.set(zorder=3.5, in_layout=False)
    ax.add_artist(mark)


def fill_polygon(ax: Axes, corners: Any, colour: str, alpha: float = 0.2) -> None:
    ax.add_artist(Polygon(corners, facecolor=colour, alpha=alpha, linewidth=0, zorder=1))


@lru_cache(256)
def measure_text(text: str, size: float, bold: bool) -> tuple[FontProperties, float]:
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    return font, text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


class Label(Artist):
    """One centred line of text. matplotlib's own Text takes a millisecond to lay out each time."""

    def __init__(self, at: Any, text: str, colour: str, size: float, bold: bool) -> None:
        super().__init__()
        self.at, self.text, self.colour, self.size, self.bold = at, text, colour, size, bold
        self.set(zorder=6, in_layout=False)

    def draw(self, renderer: Any) -> None:
        font, width = measure_text(self.text, self.size, self.bold)
        x, y = self.get_transform().transform(self.at)
        if self.axes and self.axes.bbox.contains(x, y):
            context, scale = renderer.new_gc(), renderer.points_to_pixels(1)
            context.set_foreground(self.colour)
            baseline = renderer.get_canvas_width_height()[1] - y + 0.35 * self.size * scale
            renderer.draw_text(context, x - width * scale / 2, baseline, self.text, font, 0)


def label(
    ax: Axes, at: Any, text: str, colour: str = BLACK, size: float = 1, bold: bool = False
) -> None:
    ax.add_artist(Label(at, text, colour, size * mpl.rcParams["font.size"], bold))


def curve(ax: Axes, f: Function, colour: str = BLUE, weight: float = 1, **style: Any) -> None:
    """The graph of f across the panel."""
    x = np.linspace(*ax.get_xlim(), 300)
    line(ax, x, f(x), colour, weight, **style)


def make_grid(ax: Axes, size: int) -> np.ndarray:
    """A grid that covers the axis limits, with shape (2, size, size)."""
    x, y = np.linspace(*ax.get_xlim(), size), np.linspace(*ax.get_ylim(), size)
    return np.array(np.meshgrid(x, y))


def trace_contours(points: np.ndarray, values: np.ndarray, levels: Any) -> np.ndarray:
    """The contours of `values` on the grid `points`, as one polyline with NaN separators."""
    generator = contourpy.contour_generator(
        points[0], points[1], np.ma.masked_invalid(values), line_type="ChunkCombinedNan"
    )
    lines: list[Any] = [generator.lines(level)[0][0] for level in levels]
    separator = np.full((1, 2), np.nan)
    separated = (np.vstack([contour, separator]) for contour in lines if contour is not None)
    return np.vstack([separator, *separated])


def choose_levels(values: np.ndarray, count: int = 11) -> np.ndarray:
    """Levels that put a quadratic's contours about equally far apart."""
    return np.nanquantile(values, np.linspace(0.07, 0.97, count) ** 2)


def contours(ax: Axes, f: Function, levels: Any = None, size: int = 160, **style: Any) -> None:
    """Level sets of f. In an explorer's `draw`, use a `size` near 50 for speed."""
    points = make_grid(ax, size)
    values = f(points)
    style = {"colour": PALE_BLUE, "weight": 0.55, "zorder": 1.5, **style}
    levels = choose_levels(values) if levels is None else levels
    polyline(ax, trace_contours(points, values, levels), **style)
