"""Exercises of lesson 11."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import eigvalsh, solve

from ...core.arguments import Function
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ...losses import sigmoid
from ..shared.cases import Formula, make_array
from ..shared.mistakes import MEAN_TWICE_NUDGE, SUM_NUDGE, make_not_finite_symptom, make_variants
from . import cases


@code(
    cases=lambda rng: [(make_array(3, 0), make_array((2, 1), (1, 2)))],
    generate=cases.draw_newton_system,
    hints=[
        "The step v solves the linear system Hv = −g.",
        "`np.linalg.solve(A, b)` solves Av = b.",
    ],
    why="The model's gradient is g + Hv, and the Newton step makes it zero.",
    mistakes=[
        Mistake(
            "sign", "Yours is the Newton step reversed. Which side of Hv = −g has a minus?", -1
        ),
        Mistake(
            "not_inverted",
            "You multiply by H. A large curvature must make the move shorter, not longer.",
            lambda g, H: -H @ g,
        ),
        Mistake(
            "diagonal_only",
            "You use only the diagonal of H. Its other entries matter too: solve the whole system.",
            lambda g, H: -g / np.diag(H),
        ),
        Mistake(
            "entrywise",
            "`/` divides entry by entry, which is not the same as solving a linear system.",
            lambda g, H: -g / H,
        ),
    ],
)
def newton_step(g: np.ndarray, H: np.ndarray) -> np.ndarray:
    return np.linalg.solve(H, -g)


Number(
    name="newton_on_a_quadratic",
    answer=1,
    hints=["What is the quadratic model of a function that is already quadratic?"],
    why="A quadratic is its own quadratic model, so the model's minimiser is the true one.",
    mistakes=[
        Mistake("misconception", "That is 7κ, for gradient descent. Does κ matter here?", 7000),
        Mistake("misconception", "That is κ. Write out the Newton step: does κ remain?", 1000),
        Mistake("misconception", "The Newton step changes all the coordinates at once.", 2),
    ],
)

Number(
    name="digits_double",
    answer=4,
    hints=["The square of 10⁻¹ is 10⁻². What is the square of that?"],
    why="The errors are 10⁻², 10⁻⁴, 10⁻⁸ and 10⁻¹⁶: the exponent doubles each time.",
    mistakes=[
        Mistake("misconception", "That would be one new digit at each iteration.", 15),
        Mistake("misconception", "That would be one digit for each iteration.", 16),
        Mistake("misconception", "Squaring doubles the exponent. It does not add two to it.", 8),
        Mistake("off_by_one", "Count the squarings, and not the start.", 5),
    ],
)


def imitate_weights(weight: Function) -> Callable[..., np.ndarray]:
    """`logistic_hessian` with another weight for each example, given its probability."""
    return lambda a, X: X.T * weight(sigmoid(X @ a)) @ X / len(X)


@code(
    cases=lambda rng: [(make_array(0, 1), make_array((1, 0), (1, 1), (1, -2)))],
    generate=cases.draw_logistic_model,
    hints=[
        "Compute the probabilities `p` from the scores `X @ a`, then the weights `p * (1 - p)`.",
        "`weights[:, None] * X` multiplies row i of X by weight i. Put `X.T @` in front of it.",
    ],
    why="Entry (j, l) of XᵀWX is the sum over the rows of weight × entry j × entry l.",
    mistakes=[
        Mistake("sum_not_mean", SUM_NUDGE, lambda a, X: len(X) * logistic_hessian(a, X)),
        Mistake("extra_mean", MEAN_TWICE_NUDGE, lambda a, X: logistic_hessian(a, X) / len(X)),
        Mistake(
            "no_weights",
            "Every example has the weight 1 in yours. Its weight depends on its probability.",
            imitate_weights(np.ones_like),
        ),
        Mistake(
            "wrong_weights",
            "Your weight is the sigmoid itself. It should be the sigmoid's derivative.",
            imitate_weights(lambda p: p),
        ),
        Mistake(
            "weights_twice",
            "Each weight is squared in yours. Put the weights on only one of the two copies of X.",
            imitate_weights(lambda p: (p * (1 - p)) ** 2),
        ),
    ],
)
def logistic_hessian(a: np.ndarray, X: np.ndarray) -> np.ndarray:
    p = 1 / (1 + np.exp(-(X @ a)))
    weights = p * (1 - p)
    return X.T @ (weights[:, None] * X) / len(X)


MultipleChoice(
    name="newton_standardised",
    answer="b",
    hints=["Does a change of units change which line is best for the quadratic model?"],
    why="The quadratic model is the same function of the scores in any units, so its minimiser "
    "gives the same predictions, and the same loss.",
    mistakes=[
        Mistake("misconception", "That is so for gradient descent. Did κ slow Newton down?", "a"),
        Mistake("misconception", "Standardising loses no information about the penguins.", "c"),
    ],
)

Number(
    name="hessian_memory",
    answer=8000,
    hints=["The Hessian has n × n entries.", "Multiply by 8 bytes, and divide by 10⁹."],
    why="10¹² entries of 8 bytes are 8,000 GB. The gradient needs only 0.008 GB.",
    mistakes=[
        Mistake("misconception", "That is the gradient. The Hessian is a square matrix.", 0.008),
        Mistake("units", "That counts the entries. Each one takes 8 bytes.", 1000),
        Mistake("factor_two", "Symmetry could save half, but numpy stores every entry.", 4000),
    ],
)

MultipleChoice(
    name="newton_from_afar",
    answer="c",
    hints=["At x = 2, f′ is about 0.9 and f″ is about 0.09.", "Where does x − f′/f″ land?"],
    why="The curvature at 2 is small, so the Newton step is long. It lands at −8, where the "
    "curvature is smaller still.",
    mistakes=[
        Mistake("misconception", "The digits double near the minimiser. Is 2 near enough?", "a"),
        Mistake("misconception", "A small curvature makes the Newton step long, not short.", "b"),
    ],
)


def imitate_damping(
    max_halvings: int = 60, fraction: float = 1, nan_passes: bool = False
) -> Callable[..., Any]:
    """`damped_newton` with a limit on the halvings, and with `fraction` times c in its test."""

    def imitation(f: Function, grad: Function, hess: Function, x: np.ndarray, c: float) -> Any:
        move = solve(hess(x), -grad(x))
        for _ in range(max_halvings):
            change = f(x + move) - f(x)
            if change <= fraction * c * (grad(x) @ move) or (nan_passes and np.isnan(change)):
                break
            move = move / 2
        return x + move

    return imitation


def list_damping_forms(**options: Any) -> list[Callable[..., Any]]:
    """The mistake by itself, and together with the commonest one."""
    return [imitate_damping(**options), imitate_damping(**options, nan_passes=True)]


@code(
    cases=lambda rng: [(*cases.HYPERBOLA.sum_over(np.eye(1)), make_array(x), 0.1) for x in (2, 0)],
    generate=cases.draw_damped_problem,
    hints=[
        "Compute the gradient `g` and the Newton step `v` once, before the loop.",
        "Start from `step = 1`, and halve it `while not` the Armijo condition holds.",
    ],
    why="gᵀv is negative, so a short enough move passes. Writing `not (good)` also rejects a NaN.",
    mistakes=[
        Mistake(
            "no_search", "You always take the full Newton step.", imitate_damping(max_halvings=0)
        ),
        *make_variants(
            "halved_once",
            "One halving may not be enough. Keep going until the condition holds.",
            *list_damping_forms(max_halvings=1),
        ),
        *make_variants(
            "any_decrease",
            "You accept any decrease of f. Ask for the fraction c of the predicted decrease.",
            *list_damping_forms(fraction=0),
        ),
        *make_variants(
            "sign",
            "Your test lets f rise. The number gᵀv is already negative, so add it.",
            *list_damping_forms(fraction=-1),
        ),
        Mistake(
            "nan_as_success",
            "This move leaves f's domain, f is NaN there, and your test let the NaN through.",
            imitate_damping(nan_passes=True),
        ),
        Mistake(
            "move_not_point",
            "That is the move. Return the point that it leads to.",
            lambda f, grad, hess, x, c: damped_newton(f, grad, hess, x, c) - x,
        ),
    ],
)
def damped_newton(f: Function, grad: Function, hess: Function, x: np.ndarray, c: float) -> Any:
    g = grad(x)
    v = np.linalg.solve(hess(x), -g)
    step = 1.0
    while not f(x + step * v) <= f(x) + c * step * (g @ v):
        step = step / 2
    return x + step * v


MultipleChoice(
    name="newton_near_a_saddle",
    answer="b",
    hints=["The Newton step goes to the point where the model's gradient is zero."],
    why="Newton's method solves ∇f = 0, and a saddle point solves that as well as a minimiser.",
    mistakes=[
        Mistake("misconception", "Gradient descent does. What is the curvature along x₂?", "a"),
        Mistake("misconception", "The Hessian is not near singular, so the moves are short.", "c"),
    ],
)


def compute_shift(H: np.ndarray, floor: float) -> float:
    return floor - eigvalsh(H)[0]


@code(
    cases=lambda rng: [(make_array((1, 2), (2, 1)), 0.5)],
    generate=cases.draw_hessian_and_floor,
    hints=[
        "`np.linalg.eigvalsh(H)` gives the eigenvalues, and `np.eye(len(H))` is I.",
        "τ is the amount by which the smallest eigenvalue is below `floor`, or 0 if it is not.",
    ],
    why="Adding τI adds τ to every eigenvalue. A Hessian that needs no shift gets none, so the "
    "convergence near a minimiser stays quadratic.",
    mistakes=[
        Mistake(
            "negative_shift",
            "This Hessian needs no shift, and you lowered its eigenvalues. τ is never negative.",
            lambda H, floor: H + compute_shift(H, floor) * np.eye(len(H)),
        ),
        *make_variants(
            "floor_ignored",
            "You shift only when an eigenvalue is not positive. Compare the smallest with `floor`.",
            lambda H, floor: shifted_hessian(H, floor) if eigvalsh(H)[0] <= 0 else H,
            lambda H, floor: shifted_hessian(H, floor) if eigvalsh(H)[0] < 0 else H,
        ),
        Mistake(
            "every_entry",
            "You add τ to every entry. Only the diagonal should change.",
            lambda H, floor: H + max(0, compute_shift(H, floor)),
        ),
        Mistake(
            "entries_not_eigenvalues",
            "You look at the diagonal. It can be positive while an eigenvalue is negative.",
            lambda H, floor: H + max(0, floor - H.diagonal().min()) * np.eye(len(H)),
        ),
    ],
)
def shifted_hessian(H: np.ndarray, floor: float) -> np.ndarray:
    smallest = np.linalg.eigvalsh(H).min()
    return H + max(0, floor - smallest) * np.eye(len(H))


def imitate_scaling(power: float) -> Callable[[np.ndarray], float]:
    return lambda A: np.linalg.cond(A * np.outer(np.diag(A), np.diag(A)) ** power)


@code(
    cases=lambda rng: [(make_array((4, -1), (-1, 1)),)],
    generate=cases.draw_badly_scaled_matrix,
    hints=[
        "`np.diag(A)` is the diagonal of a matrix. `np.diag(vector)` makes a diagonal matrix.",
        "Form `S @ A @ S`. `np.linalg.eigvalsh` lists its eigenvalues, from the smallest up.",
    ],
    why="SAS has ones on its diagonal. What is left of κ comes from the other entries.",
    mistakes=[
        Mistake("unscaled", "That is the condition number of A itself.", imitate_scaling(0)),
        Mistake(
            "no_root",
            "S stands on both sides of A, so it needs a square root.",
            imitate_scaling(-1),
        ),
        Mistake(
            "one_sided",
            "You scale only one side of A. That matrix is not symmetric, so `np.linalg.cond` does "
            "not give the ratio of its eigenvalues. Put S on both sides.",
            lambda A: np.linalg.cond(A / np.diag(A)[:, None]),
        ),
        Mistake(
            "not_inverted", "Your S makes large curvatures larger. Divide.", imitate_scaling(0.5)
        ),
        Mistake(
            "upside_down",
            "κ is the largest eigenvalue over the smallest, so it is at least 1.",
            lambda A: 1 / jacobi_kappa(A),
        ),
    ],
)
def jacobi_kappa(A: np.ndarray) -> float:
    S = np.diag(1 / np.sqrt(np.diag(A)))
    eigenvalues = np.linalg.eigvalsh(S @ A @ S)
    return eigenvalues[-1] / eigenvalues[0]


def imitate_beta(beta: Callable[[float], float]) -> Callable[..., np.ndarray]:
    """`conjugate_gradients` with another β, given the right ratio of squared norms."""

    def imitation(A: np.ndarray, b: np.ndarray, x: np.ndarray, n_steps: int) -> np.ndarray:
        g, d = A @ x - b, b - A @ x
        for _ in range(n_steps):
            x = x + (g @ g) / (d @ A @ d) * d
            old, g = g, A @ x - b
            d = -g + beta((g @ g) / (old @ old)) * d
        return x

    return imitation


@code(
    cases=lambda rng: [(make_array((1, 0), (0, 3)), make_array(1, -3), make_array(4, 0), 2)],
    generate=cases.draw_conjugate_run,
    hints=[
        "Before the loop, set `g = A @ x0 - b` and `d = -g`.",
        "β needs the old gradient and the new one, so give the new one its own name at first.",
    ],
    why="One product `A @ d` serves for both the step size and the new gradient.",
    mistakes=[
        Mistake(
            "steepest_descent",
            "Those are the iterates for β = 0: gradient descent with exact line search.",
            imitate_beta(lambda ratio: 0),
        ),
        Mistake(
            "stale_gradient",
            "Those are the iterates for β = 1. Is the old gradient overwritten before β uses it?",
            imitate_beta(lambda ratio: 1),
        ),
        Mistake(
            "upside_down",
            "Your β is upside down: the new gradient is on top.",
            imitate_beta(np.reciprocal),
        ),
        Mistake(
            "wrong_norm", "β is a ratio of squared norms, not of norms.", imitate_beta(np.sqrt)
        ),
        Mistake(
            "sign", "You subtract β times the old direction. Add it.", imitate_beta(np.negative)
        ),
        make_not_finite_symptom("Look at what you divide by."),
    ],
)
def conjugate_gradients(A: np.ndarray, b: np.ndarray, x0: np.ndarray, n_steps: int) -> np.ndarray:
    x, g = x0, A @ x0 - b
    d = -g
    for _ in range(n_steps):
        Ad = A @ d
        step = (g @ g) / (d @ Ad)
        x, new_g = x + step * d, g + step * Ad
        d = -new_g + (new_g @ new_g) / (g @ g) * d
        g = new_g
    return x


@code(
    cases=lambda rng: [(Formula("x ↦ x³", lambda x: x**3), 3.0, 1.0)],
    generate=cases.draw_secant,
    hints=["Estimate f″ as the change in the derivative, divided by the change in x."],
    why="It is Newton's step, with the slope of a secant of f′ in the place of f″.",
    mistakes=[
        Mistake(
            "sign",
            "Your move is reversed. Subtract in the same order above and below the line.",
            lambda derivative, before, x: 2 * x - secant_step(derivative, before, x),
        ),
        Mistake(
            "not_inverted",
            "You multiply the derivative by the estimated curvature. Newton's method divides.",
            lambda df, before, x: x - df(x) * (df(x) - df(before)) / (x - before),
        ),
        Mistake(
            "move_not_point",
            "That is the move. Return the point that it leads to.",
            lambda derivative, before, x: secant_step(derivative, before, x) - x,
        ),
    ],
)
def secant_step(derivative: Function, before: float, x: float) -> float:
    curvature = (derivative(x) - derivative(before)) / (x - before)
    return x - derivative(x) / curvature


def imitate_bfgs(product: Callable[..., Any], last: float = 1) -> Callable[..., np.ndarray]:
    """`bfgs_update` with product(V, P) for VPVᵀ, and a multiple of its last term."""
    return lambda P, s, y: (
        product(np.eye(len(s)) - np.outer(s, y) / (s @ y), P) + last * np.outer(s, s) / (s @ y)
    )


@code(
    cases=lambda rng: [(np.eye(2), make_array(1, 0), make_array(2, 1))],
    generate=cases.draw_bfgs_pair,
    hints=[
        "The matrix syᵀ is `np.outer(s, y)`. For plain vectors, `s @ y.T` is only a number.",
        "Build V first. Then the result is one line.",
    ],
    why="Vᵀy = 0, so the new P sends y to s: that is the secant equation.",
    mistakes=[
        Mistake(
            "transposed",
            "You have VᵀPV. Check which side has the transpose, and the order of s and y in V.",
            imitate_bfgs(lambda V, P: V.T @ P @ V),
        ),
        Mistake(
            "no_transpose", "The second V needs a transpose.", imitate_bfgs(lambda V, P: V @ P @ V)
        ),
        Mistake(
            "entrywise",
            "`*` multiplies entry by entry. A product of matrices is `@`.",
            imitate_bfgs(lambda V, P: V * P * V.T),
        ),
        Mistake(
            "missing_term",
            "The last term of the formula is missing.",
            imitate_bfgs(lambda V, P: V @ P @ V.T, last=0),
        ),
    ],
)
def bfgs_update(P: np.ndarray, s: np.ndarray, y: np.ndarray) -> np.ndarray:
    V = np.eye(len(s)) - np.outer(s, y) / (s @ y)
    return V @ P @ V.T + np.outer(s, s) / (s @ y)
