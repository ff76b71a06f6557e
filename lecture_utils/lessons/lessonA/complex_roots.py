"""The primer's exercises on complex roots."""

import numpy as np

from ...exercises.kinds import Arguments, Mistake, MultipleChoice, Number, code
from ...exercises.sampling import (
    draw_integer,
    draw_number,
    draw_scale,
)


def draw_equation(rng: np.random.Generator, size: int) -> Arguments:
    """(b, c), with real, complex or repeated roots."""
    if rng.random() < 0.15:
        root = draw_integer(rng, -6, 6) / 2
        return 0 - 2 * root, root**2
    scale = draw_scale(rng, 9)
    return draw_number(rng) * scale, draw_number(rng) * scale**2


Number(
    name="modulus_of_square",
    answer=25,
    hints=["Find the modulus of 3 − 4i first.", "In a product, the moduli multiply."],
    why="3 − 4i has modulus √(9 + 16) = 5, so its square, −7 − 24i, has modulus 5 · 5.",
    mistakes=[
        Mistake("not_squared", "That is the modulus before squaring.", 5),
        Mistake("real_part", "That is the real part. A modulus is a distance.", -7),
        Mistake("misconception", "The moduli multiply. It is the angles that add.", 10),
    ],
)


@code(
    cases=lambda rng: [(-5.0, 6.0)],
    generate=draw_equation,
    hints=["Compute both roots, with a complex square root.", "Apply `abs` to each, then `max`."],
    why="A complex square root covers all three cases, and `abs` is the modulus of any number.",
    mistakes=[
        Mistake(
            "real_root",
            "You get nan when the discriminant is negative. Make it complex before the root.",
            lambda b, c: (abs(b) + np.sqrt(b**2 - 4 * c)) / 2,
        ),
        Mistake(
            "one_root",
            "You use only the root with the plus sign. The other can have the larger modulus.",
            lambda b, c: abs(-b + np.sqrt(complex(b**2 - 4 * c))) / 2,
        ),
        Mistake(
            "complex_only",
            "That holds when the roots are not real. Real roots can have different moduli.",
            lambda b, c: np.sqrt(abs(c)),
        ),
    ],
)
def larger_modulus(b: float, c: float) -> float:
    root = np.sqrt(complex(b**2 - 4 * c))
    return max(abs(-b + root), abs(-b - root)) / 2


Number(
    name="recurrence_constant",
    answer=3,
    hints=["The characteristic equation is r² − 3r + 2 = 0.", "Solve C₁ + C₂ = 1, C₁ + 2C₂ = 4."],
    why="The roots are 1 and 2, and the start gives C₁ = −2 and C₂ = 3: 1, 4, 10, 22 and so on.",
    mistakes=[
        Mistake("other_root", "That is the constant of the smaller root.", -2),
        Mistake("misconception", "That is the larger root itself. Find its constant.", 2),
    ],
)

MultipleChoice(
    name="recurrence_fate",
    answer="c",
    hints=["The characteristic equation is r² − r + 2 = 0.", "Find its discriminant, and √c."],
    why="The discriminant is −7, so the roots are not real and the sequence oscillates. Their "
    "modulus is √2, which is above 1, so it grows.",
    mistakes=[
        Mistake("misconception", "It does oscillate. Is the roots' modulus below 1?", "a"),
        Mistake("sign", "Move every term to the left, and find the discriminant's sign.", "b"),
    ],
)
