"""Test inputs and input generators that the exercises of several lessons share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ...core.cards import format_value
from ...exercises.kinds import MAX_CASE_SIZE, Arguments, Mistake, Misuse
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_nonzero_array,
    draw_positive,
    draw_scale,
)

NOT_CALLED = Mistake("not_called", "You use a function as if it were a number. Call it.")


def make_array(*values: Any) -> np.ndarray:
    return np.array(values, dtype=float)


@dataclass(frozen=True)
class Formula:
    """A function for a case, with the formula that a verdict prints for it."""

    formula: str
    function: Callable[[Any], Any]

    def __call__(self, x: Any) -> Any:
        return self.function(np.asarray(x)[()])

    def raise_misuse(self, *_: Any) -> NoReturn:
        raise Misuse(f"the function {self.formula} was used as if it were a number", NOT_CALLED)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __abs__ = raise_misuse


COUPLED_GRADIENT = Formula("x ↦ (2x₁ + x₂, x₁ + 4x₂)", lambda x: make_array((2, 1), (1, 4)) @ x)


def scale_formula(f: Formula, factor: float) -> Formula:
    return f if factor == 1 else Formula(f"{factor:g} times {f.formula}", lambda x: factor * f(x))


def draw_array_or_zeros(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """As `draw_array`, but every entry is 0 in a tenth of the draws."""
    return np.zeros(shape) if rng.random() < 0.1 else draw_array(rng, *shape)


def draw_offset_array(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Integers near a million. Their differences are exact, but `isclose` treats them as 0."""
    return 1e6 + rng.integers(-3, 4, shape)


def draw_table(
    rng: np.random.Generator, size: int, min_rows: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """X with its column of ones, and y. X may be tall, square or wide."""
    m, d = draw_integer(rng, min_rows, 2 * size), draw_integer(rng, 1, (size + 1) // 2)
    return np.column_stack([np.ones(m), draw_array(rng, m, d)]), draw_array(rng, m)


def draw_regression(rng: np.random.Generator, size: int) -> Arguments:
    """Coefficients a, with a table X and labels y."""
    X, y = draw_table(rng, size)
    return draw_array(rng, X.shape[1]), X, y


def draw_scaled_regression(rng: np.random.Generator, size: int) -> Arguments:
    """(a, X, y) in any units, with a = 0, y = 0, an exact fit, or small errors on large labels."""
    a, X, y = draw_regression(rng, size)
    kind, scale = rng.random(), draw_scale(rng, 9)
    if kind < 0.08:
        return a.round() + 0.0, X, X @ a.round()
    if kind < 0.16:
        a, X = a.round() + 1e6 * (np.arange(len(a)) == 0), X.round() + 0.0
        return a, X, X @ a + rng.integers(1, 4, len(y))
    if kind < 0.3:
        a, y = draw_choice(rng, [(np.zeros_like(a), y), (a, np.zeros_like(y))])
    return a * min(scale, 1), X, y * scale


def draw_positive_definite(rng: np.random.Generator, n: int) -> np.ndarray:
    """A symmetric n × n matrix of small integers, with every eigenvalue at least 1."""
    B = rng.integers(-2, 3, (n, n)) * (rng.random((n, n)) < min(0.8, 3 / n))
    return B @ B.T + np.diag(rng.integers(1, 4, n)).astype(float)


def draw_objective(rng: np.random.Generator, n: int) -> tuple[Formula, Formula, float]:
    """A strongly convex f of n variables, quadratic or not, its gradient, and a bound on its L."""
    A, b, c = draw_positive_definite(rng, n), draw_array(rng, n), draw_integer(rng, 0, 1)
    constants = f", with A = {format_value(A)} and b = {format_value(b)}"
    f = Formula(
        f"x ↦ ½xᵀAx − bᵀx{' − ½ Σ cos xᵢ' * c}{constants}",
        lambda x: x @ A @ x / 2 - b @ x - c * np.cos(x).sum() / 2,
    )
    grad = Formula(
        f"x ↦ Ax − b{' + ½ sin x' * c}{constants}", lambda x: A @ x - b + c * np.sin(x) / 2
    )
    return f, grad, np.linalg.eigvalsh(A)[-1] + c / 2


def draw_iteration_count(rng: np.random.Generator, size: int, count: int) -> int:
    """`count`, or 150 to 200 in half of the largest cases, which exposes a limit on iterations."""
    return draw_integer(rng, 150, 200) if size == MAX_CASE_SIZE and rng.random() < 0.5 else count


def draw_descent(rng: np.random.Generator, size: int, min_steps: int = 0) -> Arguments:
    """(grad, x0, step, n_steps) of a stable run, in which rounding errors do not grow.

    Some runs start at the minimiser. Others are so far from 0 that `allclose` ignores an update.
    """
    n, kind = draw_integer(rng, 1, (size + 1) // 2), rng.random()
    x0 = draw_nonzero_array(rng, n)
    if kind < 0.25:
        A = draw_positive_definite(rng, n)
        centre = x0.copy() if kind < 0.1 else rng.choice([-1, 1], n) * draw_choice(rng, [1e4, 1e5])
        x0 = x0 if kind < 0.1 else centre + x0.round()
        formula = f"x ↦ A(x − c), with A = {format_value(A)} and c = {format_value(centre, 7)}"
        grad, L = Formula(formula, lambda x: A @ (x - centre)), np.linalg.eigvalsh(A)[-1]
    else:
        _, grad, L = draw_objective(rng, n)
    step, n_steps = draw_positive(rng, 0.05 / L, 1.8 / L), draw_integer(rng, min_steps, 2 * size)
    return grad, x0, step, draw_iteration_count(rng, size, n_steps)


def draw_vector_pair(rng: np.random.Generator, size: int) -> Arguments:
    """Two vectors of one length. The second is not 0, and either may be of any scale."""
    n = draw_integer(rng, 1, size)
    u, v = draw_array_or_zeros(rng, n), draw_nonzero_array(rng, n)
    is_orthogonal = abs(u @ v) < 1e-9  # A large scale would magnify the rounding error in that 0.
    scale = 1 if is_orthogonal else draw_scale(rng, 12)
    return u * scale, v / draw_choice(rng, [1, scale])
