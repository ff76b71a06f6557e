"""The marks of lesson 14: digits as small pictures, and a bar for each class."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from ...drawing import label
from ...drawing.marks import fill_polygon
from ...drawing.style import BLUE, GREY
from ..shared.panels import UNIT_SQUARE

TILE = np.array([10, 13])  # in pixels: a digit, a margin, and room below it for a caption


def picture_panel(ax: Axes, title: str, width: int, height: int) -> None:
    """A panel that counts in pixels from its top left corner."""
    ax.set(title=title, xlim=(0, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()


def picture(ax: Axes, ink: np.ndarray) -> None:
    """Pixels from 0 for paper to 1 for ink. Where there is a NaN, the page shows."""
    extent = (0, ink.shape[1], ink.shape[0], 0)
    image = AxesImage(ax, cmap="Greys", interpolation="none", extent=extent)
    image.set(data=ink, clim=(-0.2, 1), in_layout=False)  # so the paper is light grey
    ax.add_image(image)


def corner(ax: Axes, place: int) -> np.ndarray:
    """The top left corner of a digit on the sheet."""
    row, column = divmod(place, int(ax.get_xlim()[1]) // TILE[0])
    return TILE * (column, row) + 1


def sheet(ax: Axes, X: np.ndarray, captions: Any) -> None:
    """The rows of X as digits, from left to right and then down."""
    ink = np.full((int(ax.get_ylim()[0]), int(ax.get_xlim()[1])), np.nan)
    for place, (pixels, caption) in enumerate(zip(X, captions)):
        x, y = corner(ax, place)
        ink[y : y + 8, x : x + 8] = pixels.reshape(8, 8)
        label(ax, (x + 4, y + 10), str(caption))
    picture(ax, ink)


def bar(ax: Axes, place: int, height: float, is_label: bool) -> None:
    fill_polygon(
        ax, UNIT_SQUARE * (0.6, height) + (place - 0.3, 0), BLUE if is_label else GREY, 0.8
    )
