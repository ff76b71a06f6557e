"""Known mistakes, and their messages, that the exercises of several lessons share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...exercises.kinds import Mistake
from .explorers import compute_iterates

HALF_LOSS_NUDGE = (
    "Yours is exactly half of ours. Many books put a ½ in the loss, and that is a fine convention; "
    "this course does not, so the 2 from the square stays."
)
HALF_STEPS_NUDGE = HALF_LOSS_NUDGE.replace("Yours is", "Your moves are")
SUM_NUDGE = "That is a sum over the rows, where a mean is wanted. A sum grows with the table."
MEAN_TWICE_NUDGE = "Yours is ours divided by m, the number of rows. A mean divides by m only once."
BROADCAST_NUDGE = (
    "That is what comes out when a column of shape (m, 1) meets a vector of shape (m,): numpy "
    "makes an m × m table of every prediction against every label. Keep both as plain vectors."
)
ONE_STEP_NUDGE = (
    "That is what one iteration gives. Each iteration must start where the last one ended, and "
    "the `return` must wait until the loop is over."
)

WRONG_GRADIENT = Mistake(
    "wrong_gradient",
    "This is not the gradient that was asked for. Work out the first entry that differs by hand.",
)


def make_variants(fault: str, nudge: str, *implementations: Any) -> list[Mistake]:
    """A Mistake for each faulty implementation, all with the same fault code and message."""
    return [Mistake(fault, nudge, like) for like in implementations]


def make_not_finite_symptom(advice: str) -> Mistake:
    """A non-finite result does not identify its cause, so `advice` says only where to look."""
    nudge = f"Your result has NaN or inf in it. {advice}"
    return Mistake("not_finite", nudge, when=lambda result, *_: not np.isfinite(result).all())


def make_descent(record: Callable[[list[np.ndarray]], Any]) -> Callable[..., Any]:
    """A descent with correct updates that returns `record(path)` instead of the path."""
    return lambda *case: record(list(compute_iterates(*case)))


PATH_MISTAKES = [
    *make_variants(
        "aliasing",
        "Some earlier points have become equal to the last. A list holds an array itself, and not "
        "a copy, so a later update can overwrite it.",
        make_descent(lambda path: path[-1:] * len(path)),
        make_descent(lambda path: path[-1:] * len(path[1:])),
        make_descent(lambda path: path[:1] + path[-1:] * len(path[1:])),
        make_descent(lambda path: path[-1:] + path[1:]),
    ),
    Mistake("off_by_one", "The start counts as a point visited.", make_descent(lambda p: p[1:])),
    Mistake(
        "off_by_one",
        "The last point is missing: n iterations visit n + 1 points.",
        make_descent(lambda path: path[:-1]),
    ),
    Mistake(
        "last_point_only", "That is the end. Return every point.", make_descent(lambda p: p[-1])
    ),
    Mistake(
        "one_step_only", ONE_STEP_NUDGE, make_descent(lambda path: path[:2] if path[1:] else None)
    ),
]


def make_small_input_symptom(index: int, name: str) -> Mistake:
    """The answer fails only where argument `index` is small, as one with an epsilon does."""
    nudge = (
        f"It is right except when {name} is very small, and small is not the same as 0. If you "
        "add a small number to a denominator, or compare with one, leave it out."
    )
    # 0.02 is below the magnitude of ordinary draws, so only scaled-down inputs count as small.
    return Mistake("small_input", nudge, when=lambda _, *case: 0 < np.abs(case[index]).max() < 0.02)
