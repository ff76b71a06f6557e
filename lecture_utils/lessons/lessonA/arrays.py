"""The primer's exercises on numpy's arrays."""

import numpy as np

from ...exercises.code_verdicts import FAILS_ON_INTEGERS
from ...exercises.kinds import Arguments, Mistake, MultipleChoice, Number, code
from ...exercises.sampling import (
    draw_array,
    draw_integer,
    draw_number,
    draw_scale,
)
from ..shared.cases import draw_array_or_zeros, draw_offset_array, make_array
from ..shared.mistakes import make_small_input_symptom, make_variants


def draw_matrix(rng: np.random.Generator, size: int) -> np.ndarray:
    """Tall, wide or square. On a square one, a wrong axis raises no error."""
    m, n = (draw_integer(rng, 1, size // 2 + 2) for _ in range(2))
    return draw_array(rng, m, n) * draw_scale(rng, 2)


def draw_uncentred(rng: np.random.Generator, size: int) -> Arguments:
    """A table of any scale, which may be all zeros or vary little around a large mean."""
    shape = draw_matrix(rng, size).shape
    if rng.random() < 0.1:
        return (draw_offset_array(rng, *shape),)
    return (draw_array_or_zeros(rng, *shape) * draw_scale(rng, 9),)


def draw_nonzero_row_sums(rng: np.random.Generator, size: int) -> Arguments:
    while True:
        X = draw_matrix(rng, size)
        if (abs(X.sum(axis=1)) > 0.01 * abs(X).max()).all():
            return (X * draw_scale(rng, 13),)


def draw_entry_update(rng: np.random.Generator, size: int) -> Arguments:
    """(x, i, h). In a third of the draws, x is an array of integers."""
    x, scale = draw_array_or_zeros(rng, draw_integer(rng, 1, min(size + 1, 8))), draw_scale(rng, 9)
    x = x.astype(int) if rng.random() < 1 / 3 else x * scale
    return x, draw_integer(rng, 0, len(x) - 1), draw_number(rng) * scale * draw_scale(rng, 3)


MultipleChoice(
    name="which_axis",
    answer="b",
    hints=["X has shape (100, 4).", "Axis 0 is the first number of the shape, and it disappears."],
    why="The mean runs down each column, so shape (100, 4) becomes (4,).",
    mistakes=[
        Mistake("wrong_axis", "That is `axis=1`. The axis that you name disappears.", "a"),
        Mistake("no_axis", "That is `X.mean()`, with no axis named.", "c"),
    ],
)

Number(
    name="column_minus_vector",
    answer=25,
    hints=[
        "Rule 1 turns (5,) into (1, 5).",
        "Now apply rule 2 to (1, 5) and (5, 1), on each axis.",
    ],
    why="Both arrays are repeated to shape (5, 5), so every prediction meets every true value.",
    mistakes=[
        Mistake("broadcast", "That is what you wanted. But line the shapes up on the right.", 5),
        Mistake("misconception", "The arrays are not joined. Each is repeated.", 10),
    ],
)


@code(
    cases=lambda rng: [(make_array((1, 3), (7, 9)),)],
    generate=draw_uncentred,
    hints=["You need one mean for each column.", "A vector is repeated downwards, row after row."],
    why="The means have one entry for each column, so broadcasting subtracts them from every row.",
    mistakes=[
        Mistake("no_axis", "You subtract one mean, of the whole table.", lambda X: X - X.mean()),
        *make_variants(
            "wrong_axis",
            "Those are the means of the rows. The axis that you name is the one that disappears.",
            lambda X: X - X.mean(axis=1),
            lambda X: X - X.mean(axis=1)[:, None],
        ),
        Mistake("sum_not_mean", "You subtract each column's sum.", lambda X: X - X.sum(axis=0)),
    ],
)
def centre_columns(X: np.ndarray) -> np.ndarray:
    return X - X.mean(axis=0)


@code(
    cases=lambda rng: [(make_array((1, 3), (7, 9)),)],
    generate=draw_nonzero_row_sums,
    hints=["Sum along axis 1.", "The sums must be repeated sideways, so make them a column."],
    why="A column of sums is repeated along each row, so each entry meets its own row's sum.",
    mistakes=[
        Mistake(
            "broadcast",
            "The sums are right, but numpy treats a vector as a row. Make them a column.",
            lambda X: X / X.sum(axis=1),
        ),
        Mistake("wrong_axis", "Your columns add up to 1, not your rows.", lambda X: X / X.sum(0)),
        Mistake("no_axis", "You divide by the sum of the whole table.", lambda X: X / X.sum()),
        make_small_input_symptom(0, "X"),
    ],
)
def row_shares(X: np.ndarray) -> np.ndarray:
    return X / X.sum(axis=1)[:, None]


Number(
    name="shared_entries",
    answer=26,
    hints=["b is a view of the last two entries of a.", "Only one line changes b in place."],
    why="`b += 10` changes shared entries, so a is (1, 12, 13). The last line leaves a alone.",
    mistakes=[
        Mistake("aliasing", "That would be so if the slice were a copy. It is a view.", 6),
        Mistake("misconception", "The last line builds a new array, and leaves a alone.", 226),
        Mistake("off_by_one", "The slice leaves out the first entry of a.", 36),
    ],
)


@code(
    cases=lambda rng: [(make_array(1, 2, 3), 1, 0.5)],
    generate=draw_entry_update,
    within=1e-9,  # The other entries must not lose digits, as they would in float32.
    hints=["First make a copy that holds floats.", "Change one entry of the copy, and return it."],
    why="The copy protects the caller's array, and its dtype keeps the fractional part of h.",
    mistakes=[
        Mistake("every_entry", "You add h to every entry.", lambda x, i, h: x + h),
        Mistake("one_entry", "That is one entry. Return the vector.", lambda x, i, h: x[i] + h),
        FAILS_ON_INTEGERS,
    ],
)
def add_to_entry(x: np.ndarray, i: int, h: float) -> np.ndarray:
    result = np.array(x, dtype=float)
    result[i] += h
    return result
