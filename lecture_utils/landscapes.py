"""Named functions to descend, each with its gradient. Every f also takes a whole grid of points."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .core.arguments import Function, as_point

Window = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True)
class Landscape:
    """A function, its gradient, the ranges worth drawing, and its lowest points."""

    formula: str
    f: Function = field(repr=False)
    grad: Function = field(repr=False)
    window: Window = field(repr=False)
    minima: tuple[Any, ...] = field(default=(), repr=False)


def quadratic(A: Any, b: Any = None, window: Window = ((-5, 5), (-3.5, 3.5))) -> Landscape:
    """f(x) = ½ xᵀAx − bᵀx, for any square A."""
    A = as_point(A, "A")
    if A.ndim != 2 or A.shape[0] != A.shape[1]:
        raise ValueError(f"A must be a square matrix, but has shape {A.shape}")
    b = np.zeros(len(A)) if b is None else as_point(b, "b")
    if b.shape != (len(A),):
        raise ValueError(f"b must have shape ({len(A)},) to match A, but has shape {b.shape}")
    S = (A + A.T) / 2
    minima = (np.linalg.solve(S, b),) if np.linalg.eigvalsh(S)[0] > 1e-12 * np.abs(S).max() else ()

    def f(x: Any) -> Any:
        points = np.transpose(x)
        return ((points @ S / 2 - b) * points).sum(axis=-1).T

    return Landscape("½ xᵀAx − bᵀx", f, lambda x: S @ x - b, window, minima)


def stretched_bowl(kappa: float) -> Landscape:
    """A bowl whose curvature is 1 along x₁ and kappa along x₂."""
    return Landscape(
        f"½(x₁² + {kappa:g}x₂²)",
        lambda x: (x[0] ** 2 + kappa * x[1] ** 2) / 2,
        lambda x: np.array([x[0], kappa * x[1]]),
        ((-5, 5), (-3.5, 3.5)),
        ((0, 0),),
    )


bowl = stretched_bowl(10)

two_basins = Landscape(
    "x⁴ − 3x² + x",
    lambda x: x**4 - 3 * x**2 + x,
    lambda x: 4 * x**3 - 6 * x + 1,
    ((-2.2, 2.2), (-4.5, 8.5)),
    (np.roots([4, 0, -6, 1]).real.min(),),
)

terrain = Landscape(
    "a plateau with two hollows",
    lambda x: 3 - 1.2 * np.exp(-2 * (x + 3) ** 2) - 2.5 * np.exp(-(x**2)),
    lambda x: 4.8 * (x + 3) * np.exp(-2 * (x + 3) ** 2) + 5 * x * np.exp(-(x**2)),
    ((-5, 5), (0, 3.8)),
    (0.0,),
)

banana = Landscape(
    "(1 − x₁)² + 5(x₂ − x₁²)²",
    lambda x: (1 - x[0]) ** 2 + 5 * (x[1] - x[0] ** 2) ** 2,
    lambda x: np.array(
        [2 * (x[0] - 1) - 20 * x[0] * (x[1] - x[0] ** 2), 10 * (x[1] - x[0] ** 2)],
    ),
    ((-2.5, 2.5), (-1.2, 2.3)),
    ((1, 1),),
)

saddle = Landscape(
    "½x₁² + ¼(x₂² − 1)²",
    lambda x: x[0] ** 2 / 2 + (x[1] ** 2 - 1) ** 2 / 4,
    lambda x: np.array([x[0], x[1] ** 3 - x[1]]),
    ((-2.5, 2.5), (-1.75, 1.75)),
    ((0, 1), (0, -1)),
)

valleys = Landscape(
    "rolling hills",
    lambda x: (x[0] ** 2 + x[1] ** 2) / 10 + np.sin(x[0]) * np.cos(x[1] - 0.4) + 1,
    lambda x: np.array(
        [
            x[0] / 5 + np.cos(x[0]) * np.cos(x[1] - 0.4),
            x[1] / 5 - np.sin(x[0]) * np.sin(x[1] - 0.4),
        ]
    ),
    ((-5, 5), (-3.5, 3.5)),
    ((-1.3059, 0.3313),),
)
