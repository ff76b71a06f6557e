"""Generated inputs for the exercises of lesson 11."""

from dataclasses import dataclass

import numpy as np

from ...core.arguments import Function
from ...core.cards import format_value
from ...exercises.kinds import Arguments
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_nonzero_array,
    draw_positive,
    draw_scale,
)
from ..shared.cases import Formula, draw_positive_definite, draw_regression

MAX_CONDITION = 1e3  # Equivalent formulas then agree to far more than the six compared digits.


def draw_dimension(rng: np.random.Generator, size: int) -> int:
    return draw_integer(rng, 1, min(1 + size, 7))


def draw_symmetric(rng: np.random.Generator, n: int) -> np.ndarray:
    upper = np.triu(draw_array(rng, n, n))
    return upper + np.triu(upper, 1).T


def draw_newton_system(rng: np.random.Generator, size: int) -> Arguments:
    """A gradient and an invertible Hessian, which may have negative eigenvalues."""
    n, draw_matrix = (
        draw_dimension(rng, size),
        draw_choice(rng, [draw_positive_definite, draw_symmetric]),
    )
    while not np.linalg.cond(H := draw_matrix(rng, n)) < MAX_CONDITION:
        pass
    return draw_array(rng, n) * draw_scale(rng, 9), H * draw_scale(rng, 9)


def draw_logistic_model(rng: np.random.Generator, size: int) -> Arguments:
    a, X, _ = draw_regression(rng, size)
    scale = draw_scale(rng, 4)
    max_score = 20 if scale <= 1 else 4  # A large X magnifies the rounding error in 1 − p.
    return a / max(1, 2 * abs(X @ a).max() // max_score) / scale, X * scale


@dataclass(frozen=True)
class ConvexTerm:
    """A strictly convex function of one variable u, and its first two derivatives."""

    text: str
    value: Function
    derivative: Function
    curvature: Function

    def sum_over(self, B: np.ndarray, scale: float = 1) -> tuple[Formula, Formula, Formula]:
        """f, its gradient and its Hessian, where f sums this term over the entries of u = Bx."""
        u = "x" if np.array_equal(B, np.eye(len(B))) else f"Bx and B = {format_value(B)}"
        text = f"{scale:g} times the " * (scale != 1) + f"sum of {self.text}, with u = {u}"
        return (
            Formula(f"x ↦ {text}", lambda x: scale * self.value(B @ x).sum()),
            Formula("its gradient", lambda x: scale * (B.T @ self.derivative(B @ x))),
            Formula("its Hessian", lambda x: scale * (B.T * self.curvature(B @ x) @ B)),
        )


HYPERBOLA = ConvexTerm(
    "√(1 + uᵢ²)",
    lambda u: np.hypot(1, u),
    lambda u: u / np.hypot(1, u),
    lambda u: np.hypot(1, u) ** -3,
)
BARRIER = ConvexTerm("uᵢ − log uᵢ", lambda u: u - np.log(u), lambda u: 1 - 1 / u, lambda u: u**-2)
EXPONENTIAL = ConvexTerm(
    "exp(−uᵢ) + 2uᵢ − 50",
    lambda u: np.exp(-u) + 2 * u - 50,
    lambda u: 2 - np.exp(-u),
    lambda u: np.exp(-u),
)
PARABOLA = ConvexTerm("uᵢ² − 9", lambda u: u**2 - 9, lambda u: 2 * u, lambda u: np.full(len(u), 2))


def draw_damped_problem(rng: np.random.Generator, size: int) -> Arguments:
    """The Newton step may pass at once, need many halvings, or leave the domain of f."""
    n, term = (
        draw_integer(rng, 1, (size + 2) // 3),
        draw_choice(rng, [HYPERBOLA, HYPERBOLA, BARRIER, EXPONENTIAL, PARABOLA]),
    )
    B, x = np.eye(n), draw_array(rng, n)
    if term is HYPERBOLA and rng.random() < 0.5:
        x *= draw_choice(rng, [0.5, 30, 1000])
    else:
        B += np.eye(n, k=1) / 2
    if term is BARRIER:
        x = abs(x) + 0.25
    # c is never ½, where the full step on a quadratic meets the condition with equality.
    c = draw_choice(rng, [1e-4, 0.1, 0.25, 0.4, 0.45, 0.8])
    return *term.sum_over(B, draw_scale(rng, 9)), x, c


def draw_hessian_and_floor(rng: np.random.Generator, size: int) -> Arguments:
    """The smallest eigenvalue is negative, zero, between 0 and `floor`, or above `floor`."""
    n, scale = draw_dimension(rng, size), draw_scale(rng, 9)
    v = draw_array(rng, n)
    H = draw_choice(rng, [draw_symmetric(rng, n), draw_positive_definite(rng, n), np.outer(v, v)])
    return H * scale, draw_positive(rng, 0.05, 10) * scale


def draw_badly_scaled_matrix(rng: np.random.Generator, size: int) -> Arguments:
    n = draw_dimension(rng, size + 1)
    units = np.array([draw_scale(rng, 1) * draw_integer(rng, 1, 3) for _ in range(n)])
    return (draw_positive_definite(rng, n) * np.outer(units, units) * draw_scale(rng, 9),)


def draw_conjugate_run(rng: np.random.Generator, size: int) -> Arguments:
    """The gradient is not zero before the last iteration: g, Ag, A²g, … are independent."""
    n, scale = draw_dimension(rng, size + 1), draw_scale(rng, 8)
    n_steps = draw_integer(rng, 1, min(n, 4)) if rng.random() < 0.9 else 0
    while True:
        A, b, x0 = draw_positive_definite(rng, n), draw_array(rng, n), draw_array(rng, n)
        B = A / np.linalg.norm(A, 2)
        vectors = [np.linalg.matrix_power(B, k) @ (A @ x0 - b) for k in range(max(1, n_steps))]
        if np.linalg.svdvals(vectors).min() > 1 / MAX_CONDITION:
            if not b.any() or rng.random() < 0.3:  # Scaling x0 would magnify the error in x = 0.
                return A * scale, b * scale, x0, n_steps
            return A, b * scale, x0 * scale, n_steps


SECANT_SHAPES: dict[str, Function] = {"x³": lambda x: x**3, "eˣ": np.exp, "sin x": np.sin}


def draw_secant(rng: np.random.Generator, size: int) -> Arguments:
    """Two points, in either order and near or far apart, at which the derivative differs."""
    c, scale = draw_integer(rng, 1, size), draw_scale(rng, 9)
    text, shape = draw_choice(rng, list(SECANT_SHAPES.items()))
    factor = draw_choice(rng, [1, 1, -1]) * scale
    text = f"{text} − {c}" if factor == 1 else f"{factor:g}·({text} − {c})"
    while True:
        x, gap = draw_array(rng, 2).tolist()
        before = x + gap * draw_choice(rng, [1, 1, 0.01])
        if abs(shape(x) - shape(before)) > 1 / MAX_CONDITION:
            return Formula(f"x ↦ {text}", lambda x: factor * (shape(x) - c)), before, x


def draw_bfgs_pair(rng: np.random.Generator, size: int) -> Arguments:
    """P is positive definite, and sᵀy > 0."""
    n, scale = draw_dimension(rng, size), draw_scale(rng, 6)
    s = draw_nonzero_array(rng, n) * scale
    P = draw_choice(
        rng, [np.eye(n), draw_positive_definite(rng, n), draw_positive_definite(rng, n)]
    )
    return P, s, draw_positive_definite(rng, n) @ s
