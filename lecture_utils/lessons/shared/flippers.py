"""The penguins' mass against their flipper length: the regression of lessons 05 to 07."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...datasets import penguins
from ...drawing import contours, frame, line, star
from ...drawing.style import RED
from ...landscapes import Landscape, Window, quadratic

PARAMETER_WINDOW = ((1.6, 6.4), (-1.3, 2.3))


@cache
def load_flippers() -> tuple[np.ndarray, np.ndarray]:
    """The lesson's X and y: ones and centimetres of flipper beyond 20, and mass in kilograms."""
    table = penguins().dropna(subset=["flipper_length_mm", "body_mass_g"])
    x = (table["flipper_length_mm"].to_numpy() - 200) / 10
    return np.column_stack([np.ones(len(x)), x]), table["body_mass_g"].to_numpy() / 1000


def make_mse_landscape(
    X: np.ndarray, y: np.ndarray, window: Window = PARAMETER_WINDOW
) -> Landscape:
    """The MSE up to a constant, as a quadratic that is vectorised over a grid of parameters."""
    return quadratic(2 * X.T @ X / len(y), 2 * X.T @ y / len(y), window)


def draw_data_panel(ax: Axes, title: str) -> None:
    frame(ax, title, "flipper length beyond 20 cm", "mass in kg", ((-3.4, 3.6), (1, 7.5)))


def draw_parameter_panel(ax: Axes, title: str, landscape: Landscape | None = None) -> None:
    frame(
        ax,
        title,
        "intercept a₀",
        "coefficient a₁",
        landscape.window if landscape else PARAMETER_WINDOW,
        equal=True,
    )
    if landscape:
        contours(ax, landscape.f)
        star(ax, landscape.minima)


def draw_fitted_line(
    ax: Axes, a: Any, colour: str = RED, weight: float = 1.2, **style: Any
) -> None:
    x_limits = np.array(ax.get_xlim())
    line(ax, x_limits, a[0] + a[1] * x_limits, colour, weight, **style)
