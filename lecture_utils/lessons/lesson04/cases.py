"""Generated inputs for the exercises of lesson 04."""

import numpy as np

from ...core.arguments import Function
from ...core.cards import format_value
from ...exercises.kinds import Arguments
from ...exercises.sampling import (
    draw_choice,
    draw_integer,
    draw_nonzero_array,
    draw_positive,
    draw_scale,
)
from ..shared.cases import (
    Formula,
    draw_descent,
    draw_objective,
    draw_positive_definite,
    make_array,
    scale_formula,
)

INTEGER_NORMS = [((1,), 1), ((0, 1), 1), ((3, 4), 5), ((2, 1, 2), 3), ((1, 1, 1, 1), 2)]
LOG_BARRIER = (
    Formula("x ↦ Σ (xᵢ − log xᵢ)", lambda x: np.sum(x - np.log(x))),
    Formula("x ↦ 1 − 1/x", lambda x: 1 - 1 / x),
)
NONCONVEX = (
    Formula("x ↦ Σ (½xᵢ² + sin 3xᵢ)", lambda x: np.sum(x**2 / 2 + np.sin(3 * x))),
    Formula("x ↦ x + 3 cos 3x", lambda x: x + 3 * np.cos(3 * x)),
)
# Applied to every entry, each is the gradient of a convex function.
INCREASING_FUNCTIONS: list[tuple[str, Function]] = [
    ("uᵢ", lambda u: u),
    ("(uᵢ + uᵢ³)", lambda u: u + u**3),
    ("arctan uᵢ", np.arctan),
]
# Above 8,192 floats are more than 1e-12 apart, and a bisection down to that width never ends.
MAX_EXACT_STEP = 8000


def make_diagonal_quadratic(curvatures: np.ndarray) -> tuple[Formula, Formula]:
    """f and its gradient."""
    constants = f", with λ = {format_value(curvatures, 7)}"
    f = Formula(f"x ↦ ½ Σ λᵢxᵢ²{constants}", lambda x: curvatures @ x**2 / 2)
    return f, Formula(f"x ↦ the vector of λᵢxᵢ{constants}", lambda x: curvatures * x)


def add_constant(f: Formula, constant: float) -> Formula:
    return Formula(f"{constant:g} plus {f.formula}", lambda x: constant + f(x))


def draw_run(rng: np.random.Generator, size: int) -> Arguments:
    """(grad, x0, step, n_steps), with the runs of the step size explorer that diverge or arrive."""
    grad, x0, step, n_steps = draw_descent(rng, size)
    if rng.random() < 0.3:
        _, grad = make_diagonal_quadratic(2.0 ** rng.integers(0, 3, len(x0)))
        x0 = x0 * draw_choice(rng, [0, 1, 1, 1]) + 0.0
        step, n_steps = draw_choice(rng, [0.25, 0.5, 1.0, 3.0]), draw_integer(rng, 1, 6 * size)
    scale = draw_choice(rng, [1] * 8 + [2.0**-40, 2.0**30])
    grad, step = scale_formula(grad, scale), step / scale
    return grad, x0.astype(int) if rng.random() < 0.15 else x0, step, n_steps


def draw_hessian(rng: np.random.Generator, size: int) -> Arguments:
    n = draw_integer(rng, 1, size // 2 + 1)
    A = draw_positive_definite(rng, n)
    return ((np.diag(np.diag(A)) if rng.random() < 0.2 else A) * draw_scale(rng, 12),)


def draw_gradient_and_tolerance(rng: np.random.Generator, size: int) -> Arguments:
    """A norm that is above, below or exactly at the tolerance, or entries that have overflowed."""
    n, kind = draw_integer(rng, 1, min(size + 1, 8)), rng.random()
    if kind < 0.15:
        entries, length = draw_choice(rng, INTEGER_NORMS)
        scale = draw_choice(rng, [0.125, 0.5, 1.0, 4.0])
        return scale * make_array(*entries) * rng.choice(
            [-1, 1], len(entries)
        ) + 0.0, scale * length
    if kind < 0.2:
        return np.zeros(n), draw_positive(rng, 1e-9, 1)
    if kind < 0.25:  # Above the tolerance by less than `isclose` resolves.
        tol = draw_integer(rng, 2, 9) * 1e5
        return make_array(tol + 1), tol
    g = draw_nonzero_array(rng, n) * draw_scale(rng, 12)
    ratio = draw_choice(rng, [0.01, 0.6, 0.9, 0.99, 1.01, 1.1, 1.5, 100])
    tol = float(f"{ratio * np.linalg.norm(g):.3g}")  # Rounding moves it by at most 0.5%.
    if kind < 0.5:
        indexes = rng.integers(n, size=draw_integer(rng, 1, 2))
        g[indexes] = rng.choice([np.nan, np.nan, np.inf, -np.inf], len(indexes))
    elif kind < 0.6:  # A diverging run passes through finite entries whose squares overflow.
        g[rng.integers(n)] = draw_choice(rng, [1e200, -1e200, 1e50])
    return g, tol


@np.errstate(all="ignore")  # A trial point may be outside the domain of f.
def has_near_tie(f: Formula, grad: Formula, x: np.ndarray, step: float) -> bool:
    """Whether rounding could decide the Armijo condition at a step size that is tried."""
    g = grad(x)
    while True:
        margin = f(x) - f(x - step * g) - step / 2 * (g @ g)
        if abs(margin) <= 1e-9 * (abs(f(x)) + step * (g @ g)):
            return True
        if margin > 0:
            return False
        step /= 2


def draw_backtracking(rng: np.random.Generator, size: int) -> Arguments:
    """(f, grad, x, step), for an f of any scale.

    The gradient is not 0: a strict inequality would loop forever there, and go undiagnosed.
    """
    n, kind = draw_integer(rng, 1, (size + 1) // 2), rng.random()
    if kind < 0.15:  # At the step size 1 / curvature, the two sides are exactly equal.
        curvature = draw_choice(rng, [0.5, 1, 2, 4])
        x, step = make_array(draw_choice(rng, [-3, -1, 0.5, 2])), 2.0 ** draw_integer(rng, 0, 3)
        return *make_diagonal_quadratic(make_array(curvature)), x, step / curvature
    while True:
        x, step = draw_nonzero_array(rng, n), draw_positive(rng, 0.02, 30)
        if kind < 0.35:  # A long move leaves the domain.
            (f, grad), x, step = LOG_BARRIER, abs(x) + 0.5, draw_positive(rng, 2, 100)
        elif kind < 0.5:
            f, grad = NONCONVEX
        elif kind < 0.7:  # Up to 40 halvings, or a tiny gradient.
            scale = draw_choice(rng, [1e-6, 1, 1, 1e4, 1e9])
            f, grad = make_diagonal_quadratic(scale * rng.integers(1, 11, n))
        else:
            f, grad, _ = draw_objective(rng, n)
        if rng.random() < 0.15:
            f = add_constant(f, 1e6)
        if not has_near_tie(f, grad, x, step):
            scale = draw_choice(rng, [1] * 6 + [2.0**-40])
            return scale_formula(f, scale), scale_formula(grad, scale), x, step / scale


def draw_line_search(rng: np.random.Generator, size: int) -> Arguments:
    """(grad, x) for a convex f, where the gradient is not 0."""
    n = draw_integer(rng, 1, (size + 1) // 2)
    if rng.random() < 0.15:  # The minimiser is an end or the middle of a bracket.
        curvatures = np.full(n, 2.0 ** draw_integer(rng, -3, 2))
        x = draw_nonzero_array(rng, n) * draw_choice(rng, [1, 1, 1e-12, 1e9])
        return make_diagonal_quadratic(curvatures)[1], x
    text, function = draw_choice(rng, INCREASING_FUNCTIONS)
    centre, offset = rng.integers(-2, 3, n), draw_nonzero_array(rng, n).clip(-3, 3)
    # No step size exceeds the largest offsetᵢ / gᵢ, which is at most 2.5 / min(weights).
    scale = draw_choice(rng, [2.5 / MAX_EXACT_STEP, 0.001, 0.02, 0.1, 1, 1, 30, 1000])
    weights = scale * rng.integers(1, 6, n)
    constants = f"u = x − {format_value(centre)} and w = {format_value(weights)}"
    formula = f"x ↦ the vector of wᵢ {text}, with {constants}"
    return Formula(formula, lambda x: weights * function(x - centre)), centre + offset
