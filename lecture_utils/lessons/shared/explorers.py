"""Helpers for explorers: a fixed-length descent, slider ranges and snapping."""

from typing import Any

import numpy as np

from ...core.arguments import Function
from ...rules import Rule


def compute_iterates(
    grad: Function, start: Any, step: float, n: int, rule: Rule | None = None
) -> Any:
    """The start and exactly n iterates. There is no stopping test, so cycles and NaN appear."""
    path = [np.array(start, dtype=float)[()]]
    memory: dict[str, Any] = {}
    for _ in range(n):
        x = path[-1]
        path.append(rule(x, grad(x), step, memory) if rule else x - step * grad(x))
    return np.array(path)


def make_range(first: float, last: float, spacing: float) -> np.ndarray:
    """Slider values from first to last, both included."""
    # Rounding removes accumulated error, and adding 0.0 turns -0.0 into 0.0.
    return np.round(np.arange(first, last + spacing / 2, spacing), 10) + 0.0


def round_to_hundredths(point: np.ndarray) -> np.ndarray:
    """Snap to a grid finer than a pixel, so that a point can be dragged exactly onto an axis."""
    return np.round(point, 2)
