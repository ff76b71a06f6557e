"""Exercises of lesson 02."""

import numpy as np
from numpy.linalg import norm

from ...exercises.kinds import Arguments, Mistake, MultipleChoice, Number, code
from ...exercises.sampling import draw_integer, draw_nonzero_array, draw_scale
from ..shared.cases import draw_array_or_zeros, draw_vector_pair, make_array
from ..shared.mistakes import make_small_input_symptom, make_variants


def draw_direction(rng: np.random.Generator, n: int) -> np.ndarray:
    """A vector that is not 0, of any scale."""
    return draw_nonzero_array(rng, n) * draw_scale(rng, 18)


def draw_coefficients_and_direction(rng: np.random.Generator, size: int) -> Arguments:
    c, v = draw_vector_pair(rng, size)
    return c, v * draw_scale(rng, 15)


def draw_coefficients(rng: np.random.Generator, size: int) -> Arguments:
    """Any c, including 0 and nonzero vectors whose sum, maximum or minimum is 0."""
    n, kind = draw_integer(rng, 1, size), rng.random()
    if kind < 0.15:
        return (np.zeros(n),)
    if kind < 0.3:
        entries = rng.integers(1, 4, n) * rng.choice([-1.0, 1.0], n)
        return (np.append(entries, 0 - entries.sum()),)
    if kind < 0.45:
        entries = rng.integers(1, 4, n) * rng.choice([-1.0, 1.0])
        return (rng.permutation(np.append(entries, 0)),)
    if kind < 0.52:
        return (draw_nonzero_array(rng, n) * 1e-18,)
    return (draw_direction(rng, n),)


def draw_projection(rng: np.random.Generator, size: int) -> Arguments:
    n = draw_integer(rng, 1, size + 1)
    # For n = 1 or a parallel v the result is 0, and a large v would magnify its rounding error.
    return draw_direction(rng, n), draw_array_or_zeros(rng, n) * min(draw_scale(rng, 9), 100)


def normalise(v: np.ndarray) -> np.ndarray:
    return v / norm(v)


MultipleChoice(
    name="lowest_point",
    answer="c",
    hints=["Try x = (−1, −1).", "Now try (−1000, −1000)."],
    why="From any point, a move along −c reaches a smaller value: f is unbounded below.",
    mistakes=[
        Mistake("misconception", "f is 5 there, but coordinates may be negative.", "a"),
        Mistake("no_minimum", "f is −20 there. What is it twice as far out?", "b"),
    ],
)


@code(
    cases=lambda rng: [(make_array(3, 4), make_array(0, 2))],
    generate=draw_coefficients_and_direction,
    hints=["First normalise v, with `np.linalg.norm`.", "A move u changes f by c · u."],
    why="The start and the constant b cancel in f(x + u) − f(x), which leaves c · u.",
    mistakes=[
        Mistake("not_normalised", "You moved by the whole of v. Normalise it first.", np.dot),
        Mistake("sign", "A rise should come out positive: new value minus old.", -1),
        Mistake(
            "wrong_norm",
            "You divided by the squared norm of v.",
            lambda c, v: c @ v / (v @ v),
        ),
        Mistake(
            "cosine_only",
            "That is the cosine of the angle. A steeper f should change by more.",
            lambda c, v: c @ v / norm(v) / norm(c),
        ),
        make_small_input_symptom(1, "v"),
    ],
)
def change_along(c: np.ndarray, v: np.ndarray) -> float:
    u = v / np.linalg.norm(v)
    return c @ u


Number(
    name="steepest_rate",
    answer=float(norm([3, 4])),
    hints=["You may move diagonally, but only one unit in all.", "Try u = (−0.6, −0.8)."],
    why="A unit move opposite to c = (3, 4) decreases f by the norm of c.",
    mistakes=[
        Mistake("misconception", "That is the best along an axis. A diagonal move does better.", 4),
        Mistake("not_normalised", "The move (−1, −1) does that, but its norm is above 1.", 7),
        Mistake("not_normalised", "The move −c does that, but its norm is above 1.", 25),
        Mistake("sign", "That is the change in f. Give the size of the decrease.", -5),
    ],
)


@code(
    cases=lambda rng: [(make_array(3, 4),)],
    generate=draw_coefficients,
    hints=["Reverse c, and divide by its norm.", "Test for a norm of 0 before you divide."],
    why="cos θ is −1 opposite to c. When c = 0, no direction changes f, so we do not move.",
    mistakes=[
        make_small_input_symptom(0, "c"),
        Mistake(
            "zero_division",
            "When c is zero you get NaN, which is 0 divided by 0. Test for that case first.",
            lambda c: -normalise(c),
        ),
        *make_variants("sign", "That is the direction of steepest ascent.", -1, normalise),
        Mistake("not_normalised", "The direction is right, but its norm is not 1.", np.negative),
        *make_variants(
            "number_not_direction",
            "That is one number. A direction has an entry for each coordinate.",
            norm,
            lambda c: -norm(c),
        ),
        Mistake(
            "zero_test",
            "You return zeros when the entries of c add up to 0, though they are not all 0.",
            lambda c: -normalise(c) if c.sum() else 0 * c,
        ),
        Mistake(
            "wrong_norm",
            "It points the right way, but its norm is not 1.",
            when=lambda u, c: u.any() and c.any() and np.allclose(normalise(u), -normalise(c)),
        ),
    ],
)
def steepest_direction(c: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(c)
    return -c / length if length > 0 else np.zeros(len(c))


@code(
    cases=lambda rng: [(make_array(3, 4),), (make_array(0, -2),), (make_array(5, 0),)],
    generate=lambda rng, size: (draw_direction(rng, 2),),
    measure=lambda u, c: (np.round(normalise(c) @ u / (norm(u) or 1), 7), norm(u)),
    measured="[cosine of the angle with c, norm]",
    hints=["You need c₁u₁ + c₂u₂ = 0.", "Swap the entries of c, and negate one. Then scale."],
    why="c · (−c₂, c₁) = 0, so this is c turned by a right angle. Its opposite is just as good.",
    mistakes=[
        make_small_input_symptom(0, "c"),
        *make_variants(
            "zero_division",
            "You get NaN when an entry of c is 0. Find a way that divides by neither entry.",
            lambda c: normalise(make_array(1, -c[0] / c[1])),
            lambda c: normalise(make_array(-c[1] / c[0], 1)),
        ),
        Mistake(
            "not_normalised",
            "f does not change along it, but its norm is not 1.",
            when=lambda measured, c: measured[0] == 0,
        ),
        Mistake(
            "not_perpendicular",
            "f changes along it. The two products in c · u have to cancel.",
            when=lambda measured, c: abs(measured[0]) > 0,
        ),
    ],
)
def level_direction(c: np.ndarray) -> np.ndarray:
    return np.array([-c[1], c[0]]) / np.linalg.norm(c)


MultipleChoice(
    name="random_luck",
    answer="c",
    hints=[
        "A random unit vector shares its squared norm equally among n coordinates.",
        "So its part along c is typically 1/√n. The luckiest of 100 gets two or three times that.",
    ],
    why="In many dimensions most directions are nearly orthogonal to c, and hardly change f.",
    mistakes=[
        Mistake("misconception", "True in the plane. Here 9,999 axes are orthogonal to c.", "a"),
        Mistake("misconception", "Half the directions do go down, but by how much?", "b"),
    ],
)


@code(
    cases=lambda rng: [(make_array(3, 4), make_array(0, 5))],
    generate=draw_projection,
    hints=[
        "Two vectors are orthogonal when their dot product is 0. Apply that to c and v − t·c.",
        "Multiplied out, that is c · v − t (c · c) = 0. Solve that for t.",
    ],
    why="c · (v − t·c) = 0 gives t = (c · v) / (c · c). The projection t·c causes all the change "
    "in f, and the orthogonal part causes none.",
    mistakes=[
        Mistake(
            "not_normalised",
            "This would be right if c had norm 1. Test it: c · result should be 0.",
            lambda c, v: v - (c @ v) * c,
        ),
        Mistake(
            "wrong_norm",
            "You divide by the norm of c once, but c appears twice in that term.",
            lambda c, v: v - (c @ v) * c / norm(c),
        ),
        Mistake(
            "other_part",
            "That is the projection onto c. Return what remains of v.",
            lambda c, v: (c @ v) * c / (c @ c),
        ),
        Mistake(
            "sign",
            "You doubled the part along c instead of removing it.",
            lambda c, v: v + (c @ v) * c / (c @ c),
        ),
        *make_variants(
            "small_input",
            "You add a small number to c · c. That is not needed, since c is not 0, and it "
            "spoils the result when c is small.",
            *(lambda c, v, eps=10.0**-k: v - (c @ v) / (c @ c + eps) * c for k in range(6, 17)),
        ),
    ],
)
def level_part(c: np.ndarray, v: np.ndarray) -> np.ndarray:
    return v - (c @ v) / (c @ c) * c
