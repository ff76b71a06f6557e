"""The style of every figure: colours, fonts, panels and axes."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE = "#0072b2"  # The function, and data.
RED = "#d55e00"  # A descent's path, direction and current fit.
GREEN = "#009e73"  # A model of the function, or a bound on it.
PURPLE = "#cc79a7"  # Results of the learner's code.
GOLD = "#e69f00"
BLACK = "#222222"  # Text, and the exact solution.
GREY = "#8a8f98"
PALE_BLUE = "#a9c9de"  # Contours.
SERIES_STYLES = [
    (RED, "-"),
    (BLUE, "--"),
    (GREEN, "-."),
    (PURPLE, ":"),
    (BLACK, (0, (6, 1, 1, 1, 1, 1))),
]

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# rcParams is global, and the kernel handles widget messages on one thread and cells on another.
STYLE_LOCK = threading.RLock()
is_projector_mode = os.environ.get("LECTURE_PROJECTOR") == "1"


def projector(on: bool = True) -> None:
    """Draw every figure from now on with larger fonts and thicker lines."""
    global is_projector_mode
    is_projector_mode = on


@contextmanager
def styled() -> Iterator[None]:
    """Apply the course's style within one block or function, so other plots are unaffected."""
    font_size, line_width = (17, 3.4) if is_projector_mode else (14, 2.4)
    settings: Any = {
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "svg.fonttype": "none",  # SVG text is much faster to produce than glyph outlines.
        "font.size": font_size,
        "axes.titlesize": font_size + 0.5,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "figure.titlesize": font_size + 0.5,
        "figure.titleweight": "bold",
        "xtick.labelsize": font_size - 2,
        "ytick.labelsize": font_size - 2,
        "legend.fontsize": font_size - 1.5,
        "legend.edgecolor": "none",
        "legend.framealpha": 0.9,
        "legend.labelspacing": 0.3,
        "lines.linewidth": line_width,
        "lines.markersize": 3 * line_width,
        "lines.solid_capstyle": "round",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.facecolor": "white",
        "figure.facecolor": "white",
        "figure.constrained_layout.w_pad": 0.14,
        "figure.constrained_layout.h_pad": 0.08,
        "text.parse_math": False,  # "cost in $" must stay literal text, and mathtext is slow.
    } | dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], BLACK)
    with STYLE_LOCK, mpl.rc_context(settings), np.errstate(all="ignore"):
        yield


def panels(*widths: float, height: float = 5) -> tuple[Figure, list[Axes]]:
    """A row of panels with these relative widths; one panel if none are given."""
    figure = Figure(figsize=(12.5, height), dpi=72, layout="constrained")
    axes = figure.subplots(1, len(widths) or 1, width_ratios=widths or None, squeeze=False)
    return figure, list(axes[0])


def format_log_tick(value: float, position: float = 0) -> str:
    """A logarithmic axis's tick label: in decimals from 0.01 to 100, and otherwise as 10ⁿ."""
    exponent = round(np.log10(value))
    is_decimal = abs(exponent) <= 2 or not np.isclose(value, 10.0**exponent, atol=0)
    return f"{value:g}" if is_decimal else "10" + str(exponent).translate(SUPERSCRIPTS)


def frame(
    ax: Axes,
    title: str,
    xlabel: str,
    ylabel: str,
    window: Sequence[Sequence[float]] | None = None,
    log: str = "",
    equal: bool = False,
) -> None:
    """Title and label a panel. `window` fixes its limits; `log` is "x", "y" or "xy"."""
    ax.set(title=title, xlabel=xlabel, ylabel=ylabel)
    for name, axis in ("x", ax.xaxis), ("y", ax.yaxis):
        if name in log:
            ax.set(**{f"{name}scale": "log"})
            axis.set_major_locator(LogLocator(numticks=7))
            axis.set_major_formatter(format_log_tick)
            axis.set_minor_locator(NullLocator())
        else:
            axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    if window is not None:
        ax.set(xlim=window[0], ylim=window[1])
    if equal:
        ax.set_aspect("equal")


def add_legend(ax: Axes, entries: dict[str, dict[str, Any]], location: str = "upper right") -> None:
    """A legend for marks that are drawn later. `entries` maps labels to Line2D properties."""
    handles = [mpl.lines.Line2D([], [], **style) for style in entries.values()]
    legend: Any = ax.legend
    legend(handles, entries, loc=location)
