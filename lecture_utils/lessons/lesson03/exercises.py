"""Exercises of lesson 03."""

import numpy as np

from ...core.arguments import Function
from ...exercises.code_verdicts import FAILS_ON_INTEGERS
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.cases import Formula, make_array
from ..shared.mistakes import WRONG_GRADIENT, make_variants
from .cases import (
    draw_curvature_estimate,
    draw_gradient_estimate,
    draw_quadratic,
    draw_symmetric_quadratic,
)

ENTRYWISE = "That is what `*` gives: it multiplies entry by entry. A matrix product is `@`."

Number(
    name="halve_the_move",
    answer=0.02 / 2**2,
    within=0.1,  # One significant digit.
    hints=["Try it on f(x) = x² at 0, whose tangent is the x axis.", "There the error is h²."],
    why="The error is about ½f″(x)h², so half the move leaves a quarter of the error.",
    mistakes=[
        Mistake(
            "misconception", "The tangent matches the term in h, so the error falls faster.", 0.01
        ),
        Mistake("misconception", "That would be h³. The tangent leaves out an h² term.", 0.0025),
    ],
)

Number(
    name="partial_by_hand",
    answer=3**2 + 6 * 2,
    hints=["Treat x₁ as the constant 3.", "Then f is 9x₂ + 3x₂², a function of one variable."],
    why="With x₁ held constant, ∂f/∂x₂ = x₁² + 6x₂.",
    mistakes=[
        Mistake(
            "misconception",
            "That is ∂f/∂x₁, or the derivative of 3x₂² alone. Differentiate both terms by x₂.",
            12,
        ),
        Mistake("misconception", "That is from x₁²x₂ alone. 3x₂² changes with x₂ too.", 9),
        Mistake("misconception", "That is the value of f, not a derivative.", 30),
    ],
)


@code(
    cases=lambda rng: [(make_array(1, 2), make_array((2, 1), (1, 4)), make_array(1, -1))],
    generate=draw_symmetric_quadratic,
    hints=["`A @ x` is a vector.", "xᵀAx is the dot product of x with that vector."],
    why="`x @ A @ x` is the double sum of Aᵢⱼxᵢxⱼ, and `b @ x` the single one.",
    mistakes=[
        Mistake("factor_two", "The ½ is missing.", lambda x, A, b: x @ A @ x - b @ x),
        Mistake(
            "factor_two",
            "The ½ belongs to the first term only.",
            lambda x, A, b: (x @ A - b) @ x / 2,
        ),
        Mistake(
            "sign", "Look at the sign of the linear term.", lambda x, A, b: x @ A @ x / 2 + b @ x
        ),
        Mistake("broadcast", ENTRYWISE, lambda x, A, b: x * A * x / 2 - b * x),
    ],
)
def quadratic_value(x: np.ndarray, A: np.ndarray, b: np.ndarray) -> float:
    return 0.5 * x @ A @ x - b @ x


@code(
    cases=lambda rng: [(make_array(1, 2), make_array((2, 1), (1, 4)), make_array(1, -1))],
    generate=draw_symmetric_quadratic,
    hints=["Entry k is row k of A times x, minus bₖ.", "All the rows at once are `A @ x`."],
    why="In one dimension ½ax² − bx has derivative ax − b. A symmetric matrix gives the same form.",
    mistakes=[
        Mistake(
            "factor_two", "The ½ cancels the 2 from the square.", lambda x, A, b: 2 * A @ x - b
        ),
        Mistake(
            "factor_two", "xₖ appears twice, which cancels the ½.", lambda x, A, b: A @ x / 2 - b
        ),
        Mistake("sign", "Look at the sign of the linear term.", lambda x, A, b: A @ x + b),
        Mistake("sign", "That points downhill. The gradient points up.", -1),
        Mistake("wrong_gradient", "The linear term has a gradient too.", lambda x, A, b: A @ x),
        Mistake("broadcast", ENTRYWISE, lambda x, A, b: A * x - b),
    ],
    otherwise=WRONG_GRADIENT,
)
def quadratic_gradient(x: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    return A @ x - b


@code(
    cases=lambda rng: [(make_array(1, 2), make_array((2, 3), (-1, 4)), make_array(1, -1))],
    generate=draw_quadratic,
    hints=[
        "Go back to the line of the derivation that has two sums.",
        "One runs along row k of A and the other down column k. `A.T` turns columns into rows.",
    ],
    why="f sees only Aᵢⱼ + Aⱼᵢ, so A and its symmetric part ½(A + Aᵀ) give the same function.",
    mistakes=[
        Mistake("assumed_symmetry", "That uses the rows of A only.", lambda x, A, b: A @ x - b),
        Mistake("assumed_symmetry", "That uses the columns of A only.", lambda x, A, b: x @ A - b),
        Mistake(
            "factor_two",
            "Both sums are there, but the ½ is not.",
            lambda x, A, b: (A + A.T) @ x - b,
        ),
        Mistake("sign", "Look at the sign of b.", lambda x, A, b: (A + A.T) @ x / 2 + b),
    ],
    otherwise=WRONG_GRADIENT,
)
def lopsided_gradient(x: np.ndarray, A: np.ndarray, b: np.ndarray) -> np.ndarray:
    return 0.5 * (A + A.T) @ x - b


MultipleChoice(
    name="bowl_or_saddle",
    answer="c",
    hints=["Work out xᵀAx at (1, 1).", "Now at (1, −1)."],
    why="f curves up along (1, 1) and down along (1, −1). The eigenvalues are 3 and −1.",
    mistakes=[
        Mistake("misconception", "Positive entries are not enough. Try x = (1, −1).", "a"),
        Mistake("misconception", "That needs a nonzero x with Ax = 0. This A has none.", "b"),
    ],
)

MultipleChoice(
    name="smallest_h",
    answer="b",
    hints=["A float carries about 16 digits.", "What does Python make of `1 + 1e-16 == 1`?"],
    why="A large h is inaccurate because the graph curves, and a tiny h because of rounding.",
    mistakes=[
        Mistake(
            "misconception", "Over so long a move the graph curves away from its tangent.", "a"
        ),
        Mistake(
            "misconception",
            "That would be so with exact numbers, but a computer cannot tell 1 + 10⁻¹⁶ from 1.",
            "c",
        ),
    ],
)


@code(
    cases=lambda rng: [
        (Formula("x ↦ x₁³ + x₁x₂", lambda x: x[0] ** 3 + x[0] * x[1]), make_array(1, 2), 0.5)
    ],
    generate=draw_gradient_estimate,
    hints=[
        "The rows of `np.eye(len(x))` are the unit vectors along the axes.",
        "For each such e, compare f at `x + h * e` and at `x - h * e`. How far apart are they?",
    ],
    why="`x + h * e` builds a new array, so x is not changed. The two points are 2h apart.",
    mistakes=[
        Mistake("factor_two", "How far apart are the two points that you compare?", 2),
        Mistake("sign", "That is the value behind minus the value ahead.", -1),
        Mistake(
            "forward_difference",
            "That is the forward difference. Look the same distance both ways.",
            lambda f, x, h: [(f(x + h * e) - f(x)) / h for e in np.eye(len(x))],
        ),
        Mistake(
            "precedence",
            "Yours is h² times ours. Note that `/ 2 * h` divides by 2 and then multiplies by h.",
            lambda f, x, h: central_differences(f, x, h) * h * h,
        ),
        *make_variants(
            "all_at_once",
            "You move every coordinate together. A partial derivative moves one.",
            lambda f, x, h: (f(x + h) - f(x - h)) / (2 * h),
            lambda f, x, h: [(f(x + h) - f(x - h)) / (2 * h)] * len(x),
        ),
        FAILS_ON_INTEGERS,
    ],
    otherwise=WRONG_GRADIENT,
)
def central_differences(f: Function, x: np.ndarray, h: float) -> np.ndarray:
    return np.array([(f(x + h * e) - f(x - h * e)) / (2 * h) for e in np.eye(len(x))])


MultipleChoice(
    name="find_the_impostor",
    answer="b",
    hints=["Run `check_gradient` on each of the three.", "Use the point [0.5, 2]."],
    why="Its second entry has x₂ where the chain rule gives x₁. Where x₁ = x₂ the two are equal, "
    "so agreement at one point can hide a mistake.",
    mistakes=[
        Mistake("misconception", "That one agrees with f. Test all three.", "a"),
        Mistake(
            "misconception", "It looks unusual, but that does not make it wrong. Test it.", "c"
        ),
    ],
)


@code(
    cases=lambda rng: [
        (Formula("x ↦ x₁⁴", lambda x: x[0] ** 4), make_array(1), make_array(2), 0.5)
    ],
    generate=draw_curvature_estimate,
    hints=[
        "With u the unit vector along v, write Taylor's formula for f(x + hu) and f(x − hu).",
        "Add the two. The terms in h cancel, and 2f(x) + h² × curvature is left.",
    ],
    why="The sum f(x + hu) + f(x − hu) keeps only even powers of h. On a quadratic the result is "
    "uᵀAu exactly, which lies between the smallest and largest eigenvalues.",
    mistakes=[
        Mistake(
            "not_normalised",
            "The curvature should not depend on the norm of v. Normalise v first.",
            lambda f, x, v, h: (f(x + h * v) - 2 * f(x) + f(x - h * v)) / h**2,
        ),
        Mistake("factor_two", "Each of the two expansions brings ½h² × curvature.", 0.5),
        Mistake("factor_two", "The two halves of h² × curvature add up to one whole.", 2),
        Mistake(
            "wrong_power",
            "Your result shrinks with h. Which power of h multiplies the curvature?",
            lambda f, x, v, h: curvature_along(f, x, v, h) * h,
        ),
        Mistake(
            "wrong_distance",
            "Your points are h times the norm of v away from x, so a long v gives a poor estimate. "
            "Normalise v before you move.",
            lambda f, x, v, h: curvature_along(f, x, v, h * np.linalg.norm(v)),
        ),
    ],
)
def curvature_along(f: Function, x: np.ndarray, v: np.ndarray, h: float) -> float:
    u = v / np.linalg.norm(v)
    return (f(x + h * u) - 2 * f(x) + f(x - h * u)) / h**2
