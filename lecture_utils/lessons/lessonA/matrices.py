"""The primer's exercises on vectors and matrices."""

import numpy as np

from ...exercises.kinds import Arguments, Mistake, Number, code
from ...exercises.sampling import (
    draw_array,
    draw_integer,
    draw_scale,
)
from ..shared.cases import draw_array_or_zeros, draw_offset_array, make_array
from ..shared.mistakes import make_variants


def draw_two_points(rng: np.random.Generator, size: int) -> Arguments:
    n, scale = draw_integer(rng, 1, size), draw_scale(rng, 9)
    if rng.random() < 0.1:
        return tuple(draw_offset_array(rng, 2, n))
    u, v = draw_array_or_zeros(rng, n) * scale, draw_array_or_zeros(rng, n) * scale
    return u, u.copy() if rng.random() < 0.1 else v


def draw_rows_and_weights(rng: np.random.Generator, size: int) -> Arguments:
    m, n = (draw_integer(rng, 1, size // 2 + 2) for _ in range(2))
    scale = draw_scale(rng, 12)
    X = draw_array_or_zeros(rng, m, n) / scale
    if rng.random() < 0.15:
        X[-1] = X[0]
    return X, draw_array_or_zeros(rng, m) * scale


def draw_line_points(rng: np.random.Generator, size: int) -> Arguments:
    """(x, y). The two entries of x are far enough apart to determine the line well."""
    while np.ptp(x := draw_array(rng, 2)) < 0.25:
        pass
    y = draw_offset_array(rng, 2) if rng.random() < 0.1 else draw_array_or_zeros(rng, 2)
    # A small x would magnify the rounding error in a slope of 0, or in a difference of large y.
    is_scalable = np.ptp(y) > 0.1 * abs(y).max()
    return x * draw_scale(rng, 9 if is_scalable else 0), y * draw_scale(rng, 9)


@code(
    cases=lambda rng: [(make_array(4, 6), make_array(1, 2))],
    generate=draw_two_points,
    hints=["The arrow from v to u is u − v.", "Square its entries, add them, and take the root."],
    why="This is Pythagoras' theorem for the arrow u − v. `np.linalg.norm(u - v)` does the same.",
    mistakes=[
        Mistake("no_root", "That is the squared distance.", lambda u, v: (u - v) @ (u - v)),
        Mistake(
            "wrong_norm",
            "You add the distances along the axes. The straight line is shorter.",
            lambda u, v: np.abs(u - v).sum(),
        ),
        *make_variants(
            "norms_first",
            "That is the difference of two norms. Subtract the vectors first.",
            lambda u, v: np.linalg.norm(u) - np.linalg.norm(v),
            lambda u, v: abs(np.linalg.norm(u) - np.linalg.norm(v)),
        ),
    ],
)
def distance_between(u: np.ndarray, v: np.ndarray) -> float:
    return np.sqrt(np.sum((u - v) ** 2))


Number(
    name="product_entry",
    answer=9,
    hints=["Take the first row of A and the second column of B.", "They are (1, 2) and (5, 2)."],
    why="The dot product of the row (1, 2) with the column (5, 2) is 5 + 4.",
    mistakes=[
        Mistake("elementwise", "That is the entry of `A * B`. Take a row times a column.", 10),
        Mistake("wrong_order", "That is the entry of BA. The order matters.", 20),
        Mistake("transposed", "That is in the second row and the first column.", 4),
    ],
)


@code(
    cases=lambda rng: [(make_array((1, 2), (3, 4)), make_array(1, 10))],
    generate=draw_rows_and_weights,
    hints=["A matrix times a vector combines the columns.", "Make the rows into columns first."],
    why="The rows of X are the columns of its transpose, and a product combines columns.",
    mistakes=[
        Mistake("transposed", "That combines the columns of X, not its rows.", lambda X, w: X @ w),
        *make_variants(
            "not_summed",
            "You have multiplied the rows, but not yet added them together.",
            lambda X, w: w[:, None] * X,
            lambda X, w: X.T * w,
        ),
    ],
)
def combine_rows(X: np.ndarray, w: np.ndarray) -> np.ndarray:
    return X.T @ w


Number(
    name="singular_entry",
    answer=6,
    hints=["Write the determinant in terms of s.", "Solve 2s − 3 · 4 = 0."],
    why="The determinant is 2s − 12. When it is 0, the second column is 1.5 times the first.",
    mistakes=[
        Mistake("sign", "The determinant subtracts its second product.", -6),
        Mistake("misconception", "It is the determinant that must be zero, not an entry.", 0),
    ],
)


@code(
    cases=lambda rng: [(make_array(1, 3), make_array(5, 9))],
    generate=draw_line_points,
    hints=[
        "The first equation is 1 · a₀ + x[0] · a₁ = y[0].",
        "So the matrix has a column of ones, and then the column x.",
    ],
    why="Each row (1, x) times (a₀, a₁) is the line's value at one point. Lesson 05 uses the same "
    "matrix, with a row for each of many points.",
    mistakes=[
        Mistake("wrong_order", "Return a₀ first, and then a₁.", lambda x, y: np.polyfit(x, y, 1)),
        Mistake(
            "transposed",
            "Your matrix is transposed. Each point should give a row.",
            lambda x, y: np.linalg.solve([np.ones(2), x], y),
        ),
    ],
)
def line_through(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    A = np.column_stack([np.ones(2), x])
    return np.linalg.solve(A, y)
