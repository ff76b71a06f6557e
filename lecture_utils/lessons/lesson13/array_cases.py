"""Random inputs for lesson 13's rules on numbers and arrays."""

from typing import Any

import numpy as np

from ...autodiff import Tensor, adjoints
from ...core.cards import format_value
from ...exercises.kinds import Arguments
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_number,
    draw_positive,
    draw_scale,
)
from ..shared.cases import Formula

MAX_SCORE = 10  # The question promises small scores, so a formula with 1 - sigmoid is accurate.


def draw_operand(rng: np.random.Generator, max_exponent: int) -> float:
    """A Python int or float, as a `Dual` or a `Node` may hold."""
    number = float(f"{draw_number(rng) * draw_scale(rng, max_exponent):.3g}")
    return int(number) if number.is_integer() and rng.random() < 0.5 else number


def draw_dual_factors(rng: np.random.Generator, size: int) -> Arguments:
    return tuple((draw_operand(rng, 8), draw_operand(rng, 8)) for _ in range(2))


def draw_exponent(rng: np.random.Generator, size: int) -> float:
    """It may be 0, or as large as ±300, where the square of its exponential is still finite."""
    if size > 5 and rng.random() < 0.3:
        return draw_choice(rng, [1.0, 1.0, -1.0]) * draw_integer(rng, 30, 300)
    return round(draw_operand(rng, 0) * draw_integer(rng, 1, size), 2) * (rng.random() > 0.1)


def draw_dual_exponent(rng: np.random.Generator, size: int) -> Arguments:
    return ((draw_exponent(rng, size), draw_operand(rng, 9)),)


def draw_forward_pass(rng: np.random.Generator, size: int) -> Arguments:
    gradient = draw_array(rng, n := draw_integer(rng, 1, size)) * draw_scale(rng, 9)
    entries = ", ".join(map(format_value, gradient))
    return Formula(f"seed ↦ seed · ({entries})", lambda seed: seed @ gradient), n


def draw_binary_operation(rng: np.random.Generator, size: int) -> Arguments:
    symbol, a, b = draw_choice(rng, "+-*//"), draw_operand(rng, 8), draw_operand(rng, 8)
    a, b = {2: (a, 0), 3: (0, b), 4: (a, a), 6: (a, 0), 7: (0, b)}.get(size, (a, b))
    return symbol, a, b or (-4 if symbol == "/" else b)


def draw_unary_operation(rng: np.random.Generator, size: int) -> Arguments:
    name = draw_choice(rng, ["exp", "log", "tanh"])
    if name == "log":
        low, high = draw_choice(rng, [(1e-15, 1e-8), (1e-8, 1e12), (0.1, 10)])
        is_integer = rng.random() < 0.25
        return name, draw_integer(rng, 1, 4) if is_integer else draw_positive(rng, low, high)
    return name, draw_exponent(rng, size)


def draw_shape(rng: np.random.Generator, size: int) -> tuple[int, ...]:
    """From 0 to 4 axes, whose lengths are often equal, or 1."""
    ndim = min(draw_choice(rng, [0, 1, 1, 2, 2, 2, 3, 3, 3, 4]), size)
    return tuple(draw_integer(rng, 1, 2 if ndim == 4 else 3) for _ in range(ndim))


def draw_tanh_operand(rng: np.random.Generator, size: int) -> Arguments:
    shape, dtype = draw_shape(rng, size), int if rng.random() < 0.15 else float
    scale = min(draw_scale(rng, 9), 100)  # A large g magnifies the rounding error in 1 − tanh².
    g, x = draw_array(rng, *shape) * scale, draw_array(rng, *shape)
    return np.asarray(g), np.asarray(x * draw_choice(rng, [1, 1, 1, 0.01, 10]), dtype)


def draw_product(rng: np.random.Generator, size: int) -> Arguments:
    """G, A and B. With square matrices, a missing transpose raises no error."""
    m, n, p = (draw_integer(rng, 1, 2 + size // 3) for _ in range(3))
    m, n, p = draw_choice(rng, [(m, n, p), (m, n, p), (n, n, n), (m, n, n), (n, n, p)])
    dtype = int if rng.random() < 0.15 else float  # The worked example's factors are integers.
    A, B = draw_array(rng, m, n).astype(dtype), draw_array(rng, n, p).astype(dtype)
    return draw_array(rng, m, p) * draw_scale(rng, 9), A, B


def draw_broadcast(rng: np.random.Generator, size: int) -> Arguments:
    """g, and a shape that broadcasts to that of g."""
    full_shape = draw_shape(rng, size + 1)
    added_count = draw_choice(rng, [0, *range(len(full_shape) + 1)])
    shape = tuple(1 if rng.random() < 0.4 else n for n in full_shape[added_count:])
    return np.asarray(draw_array(rng, *full_shape) * draw_scale(rng, 9)), shape


def draw_index(rng: np.random.Generator, size: int) -> Arguments:
    """An index that may be longer or shorter than x, repeat entries, and count from the end."""
    n, count = draw_integer(rng, 1, min(size + 1, 8)), draw_integer(rng, 1, min(size + 1, 8))
    index = rng.integers(draw_choice(rng, [0, 0, 0, -n]), n, count).tolist()
    return draw_array(rng, count) * draw_scale(rng, 9), index, n


def draw_logistic_problem(rng: np.random.Generator, size: int) -> Arguments:
    m, n = draw_integer(rng, 1, min(size + 1, 8)), draw_integer(rng, 1, (size + 2) // 3)
    a, X = draw_array(rng, n), draw_array(rng, m, n)
    while abs(X @ a).max() > MAX_SCORE:
        a /= 2
    return a, X, rng.integers(2, size=m).astype(float)


def differentiate_loss(function: Any, a: np.ndarray, X: np.ndarray, y: np.ndarray) -> Any:
    """Call the loss on a leaf, as `grad` does."""
    leaf = Tensor(a)
    loss = function(leaf, X, y)
    a[...] = leaf.data  # Lets the checker see a mutation.
    if not isinstance(loss, Tensor) or loss.data.size != 1:
        return loss
    return {"loss": loss.data.item(), "gradient": adjoints(loss).get(leaf, np.zeros_like(a))}
