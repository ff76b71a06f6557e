"""Exercises of lesson 00."""

import numpy as np

from ...exercises.kinds import Mistake, Number, code
from ..shared.cases import draw_vector_pair, make_array

Number(
    name="warm_up_slope",
    answer=6 * 2 - 4,
    hints=["Differentiate first, then put in x = 2.", "The derivative of xⁿ is n·xⁿ⁻¹."],
    why="f′(x) = 6x − 4. Near x = 2, f rises about 8 times as fast as x does.",
    mistakes=[
        Mistake("misconception", "That is the value f(2). The question asks for f′(2).", 4),
        Mistake("misconception", "That is the derivative of 3x² alone. Differentiate −4x too.", 12),
        Mistake("factor_two", "Differentiating x² brings its exponent down as a factor.", 2),
    ],
)


@code(
    cases=lambda rng: [
        (make_array(1, 2, 3), make_array(4, -5, 6)),
        (np.arange(500.0), np.ones(500)),
    ],
    generate=draw_vector_pair,
    blank="my_dot",
    hints=["Multiply matching entries, then add up the products.", "`u * v` gives the products."],
    why="`u @ v` multiplies matching entries and adds the products. We use it on every page.",
    mistakes=[
        Mistake("not_summed", "Those are the products. A dot product is one number.", np.multiply),
        Mistake(
            "summed_first",
            "You added up each vector and then multiplied. Multiply first, and then add.",
            lambda u, v: u.sum() * v.sum(),
        ),
    ],
)
def warm_up_dot(u: np.ndarray, v: np.ndarray) -> float:
    return u @ v
