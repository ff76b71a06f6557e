"""Generated inputs for the exercises of lesson 03."""

import numpy as np

from ...core.cards import format_value
from ...exercises.kinds import Arguments
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_nonzero_array,
    draw_scale,
)
from ..shared.cases import Formula, draw_array_or_zeros, scale_formula

FUNCTIONS = [  # Only on the quadratic is a finite difference independent of h.
    ("(c · x)² − x · x", lambda c, x: (c @ x) ** 2 - x @ x),
    ("Σ cᵢxᵢ³ + x₁ Σ xᵢ", lambda c, x: c @ x**3 + x[0] * x.sum()),
    ("(x · x)² + c · x", lambda c, x: (x @ x) ** 2 + c @ x),
    ("sin(c · x)", lambda c, x: np.sin(c @ x)),
]
DIFFERENCE_STEPS = [0.01, 0.1, 0.25, 0.5, 1.0, 2.0]
# A difference of values of f that is smaller than this fraction of them is left out, since its
# rounding error would depend on the order of the operations.
MIN_RELATIVE_DIFFERENCE = 1e-5


def draw_quadratic(rng: np.random.Generator, size: int) -> Arguments:
    """(x, A, b), for any square A."""
    n = draw_integer(rng, 1, size // 2 + 1)
    scale = draw_choice(rng, [1, 1, 1, 1, 1, 100, 1e-3, 1e-9])
    unit = draw_choice(rng, [1, 1, 1, 1, 2.0**-40, 2.0**30]) if scale == 1 else 1
    x, A, b = (draw_array_or_zeros(rng, *shape) for shape in [(n,), (n, n), (n,)])
    return x * unit, A * scale / unit, b * scale


def draw_symmetric_quadratic(rng: np.random.Generator, size: int) -> Arguments:
    x, A, b = draw_quadratic(rng, size)
    return x, np.triu(A) + np.triu(A, 1).T, b


def draw_function_and_point(rng: np.random.Generator, size: int) -> tuple[Formula, np.ndarray]:
    n = draw_integer(rng, 1, size // 2 + 1)
    (text, function), c = draw_choice(rng, FUNCTIONS), rng.integers(-2, 3, n)
    f = Formula(f"x ↦ {text}, with c = {format_value(c)}", lambda x: function(c, x))
    return f, draw_array(rng, n).clip(-2, 2)


def is_well_conditioned(difference: float, value: float) -> bool:
    return abs(difference) > MIN_RELATIVE_DIFFERENCE * (1 + abs(value))


def draw_gradient_estimate(rng: np.random.Generator, size: int) -> Arguments:
    """(f, x, h). In a fifth of the draws, x is an array of integers."""
    while True:
        f, x = draw_function_and_point(rng, size)
        x = x.astype(int) if rng.random() < 0.2 else x
        h = draw_choice(rng, [0.001, *DIFFERENCE_STEPS])
        if any(is_well_conditioned(f(x + e) - f(x - e), f(x)) for e in h * np.eye(len(x))):
            return scale_formula(f, draw_scale(rng, 9)), x, h


def draw_curvature_estimate(rng: np.random.Generator, size: int) -> Arguments:
    """(f, x, v, h)."""
    while True:
        f, x = draw_function_and_point(rng, size)
        v = draw_nonzero_array(rng, len(x)) * draw_scale(rng, 12)
        h = draw_choice(rng, DIFFERENCE_STEPS)
        move = h * v / np.linalg.norm(v)
        if is_well_conditioned(f(x + move) - 2 * f(x) + f(x - move), f(x)):
            return scale_formula(f, draw_scale(rng, 9)), x, v, h
