"""An explorer's controls. Each holds its state in Python, and explorer.js renders it."""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .marks import dots
from .style import BLACK


class Slider:
    """One of a list of values, starting at the one nearest to `value`."""

    kind = "slider"

    def __init__(
        self, label: str, values: Iterable[Any], value: Any, template: str = "{:.3g}"
    ) -> None:
        self.label, self.template, self.values = label, template, list(values)
        self.set(value)

    @property
    def value(self) -> Any:
        return self.values[self.index]

    def set(self, value: Any) -> None:
        if not isinstance(value, Real) or np.isnan(number := float(value)):
            raise ValueError(f"{self.label} must be a number, not {value!r}")
        # The equality test handles an infinite value, for which the difference is NaN.
        distances = [0 if option == number else abs(option - number) for option in self.values]
        self.index = int(np.argmin(distances))

    def format_option(self, value: Any) -> str:
        return self.template.format(value).replace("-", "−").replace("inf", "never")

    def describe(self) -> dict[str, Any]:
        texts = [self.format_option(value) for value in self.values]
        return {"kind": self.kind, "label": self.label, "texts": texts}

    def get_position(self) -> Any:
        return self.index

    def set_position(self, position: Any) -> None:
        self.index = min(max(int(position), 0), len(self.values) - 1)


class Steps(Slider):
    """A slider for the number of iterations, with previous, next and play buttons."""

    kind = "steps"

    def __init__(
        self, counts: int | Iterable[int], value: int | None = None, label: str = "iterations"
    ):
        values = list(range(counts + 1) if isinstance(counts, int) else counts)
        super().__init__(label, values, values[-1] if value is None else value, "{:,}")


class Choice(Slider):
    """One of a few names, as a row of buttons."""

    kind = "choice"

    def __init__(self, label: str, names: Iterable[str], value: str | None = None) -> None:
        names = list(names)
        super().__init__(label, names, value or names[0])

    def format_option(self, value: Any) -> str:
        return str(value)

    def set(self, value: Any) -> None:
        if value not in self.values:
            raise ValueError(f"{self.label} must be one of {self.values}, not {value!r}")
        self.index = self.values.index(value)


class Handle:
    """A draggable point. With `on`, its value is a number x, and it is drawn at (x, on(x))."""

    def __init__(
        self,
        ax: Axes,
        label: str,
        value: Any,
        on: Callable[[Any], Any] | None = None,
        snap: Callable[[Any], Any] | None = None,
    ) -> None:
        self.ax, self.label, self.on, self.snap = ax, label, on, snap
        self.set(value)

    def set(self, value: Any) -> None:
        point = np.array((value, 0) if self.on else value, dtype=float)
        if point.shape != (2,) or not np.isfinite(point).all():
            expected = "a finite number" if self.on else "two finite numbers"
            raise ValueError(f"{self.label} must be {expected}, not {value!r}")
        point = self.clip_to_axes(point)
        self.value: Any = point[0] if self.on else point
        if self.snap:
            self.value = self.snap(self.value)

    def clip_to_axes(self, point: Any) -> np.ndarray:
        low, high = np.sort([self.ax.get_xlim(), self.ax.get_ylim()]).T
        return np.clip(np.nan_to_num(np.array(point, dtype=float)), low, high)

    def get_point(self) -> np.ndarray:
        return self.clip_to_axes((self.value, self.on(self.value)) if self.on else self.value)

    def draw(self) -> None:
        ring_style = {"markerfacecolor": "none", "markeredgewidth": 2.2, "clip_on": False}
        dots(self.ax, self.get_point(), BLACK, 2.4, zorder=5, **ring_style)

    def describe(self) -> dict[str, Any]:
        box = [float(edge) for edge in self.ax.get_position().extents]
        return {"kind": "handle", "label": self.label, "box": box}

    def get_position(self) -> Any:
        """The position in figure coordinates: fractions of its size, from the bottom left."""
        return (self.ax.transData - self.ax.figure.transFigure).transform(self.get_point()).tolist()

    def set_position(self, position: Any) -> None:
        point = (self.ax.figure.transFigure - self.ax.transData).transform(position)
        self.set(point[0] if self.on else point)
