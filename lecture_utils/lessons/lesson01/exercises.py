"""Exercises of lesson 01."""

from collections.abc import Callable
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from ...core.arguments import Function
from ...exercises.kinds import Mistake, MultipleChoice, code
from ..shared.cases import Formula
from ..shared.mistakes import ONE_STEP_NUDGE, make_variants
from .cases import draw_chords, draw_climb, draw_restarts, draw_single_step, draw_walk, resolve_tie

PARABOLA = Formula("x ↦ 2x", lambda x: 2 * x)
UPHILL = "You are moving uphill. Where the derivative is positive, which way is down?"

MultipleChoice(
    name="which_way",
    answer="b",
    hints=["Sketch a line of slope −3.", "Does that line rise or fall as x grows?"],
    why="A negative derivative means that f decreases as x grows. So move against its sign.",
    mistakes=[
        Mistake("sign", "That follows the sign of the derivative, and f increases that way.", "a"),
        Mistake("misconception", "The value of f does not say which way is down.", "c"),
    ],
)


@code(
    cases=lambda rng: [(PARABOLA, 3.0, 0.1)],
    generate=draw_single_step,
    hints=[
        "`slope` is a function: `slope(x)` is f′(x).",
        "The move is `step` times that, backwards.",
    ],
    why="The minus sign turns you downhill, and a smaller derivative gives a shorter move.",
    mistakes=[
        Mistake("sign", UPHILL, lambda slope, x, step: x + step * slope(x)),
        *make_variants(
            "move_not_point",
            "That says how far to move. Return the next iterate, where the move lands.",
            lambda slope, x, step: -step * slope(x),
            lambda slope, x, step: step * slope(x),
        ),
        *make_variants(
            "fixed_length",
            "The direction is right, but the size of your move ignores the size of the derivative.",
            lambda slope, x, step: x - step * np.sign(slope(x)),
            lambda slope, x, step: x - step if slope(x) > 0 else x + step,
            lambda slope, x, step: x + step if slope(x) < 0 else x - step,
        ),
        Mistake("no_step", "The step size plays no part in your move.", lambda s, x, _: x - s(x)),
    ],
)
def downhill_step(slope: Function, x: float, step: float) -> float:
    return x - step * slope(x)


def make_walk(
    should_continue: Callable[[float, float], bool], sign: int = -1, extra_steps: int = 0
) -> Callable[..., float]:
    """`walk` with another loop condition, direction or iteration limit."""

    def run_walk(slope: Function, x: float, step: float, tol: float, max_steps: int) -> float:
        for _ in range(max_steps + extra_steps):
            if not should_continue(slope(x), tol):
                break
            x = x + sign * step * slope(x)
        return x

    return run_walk


def walk_testing_late(slope: Function, x: float, step: float, tol: float, max_steps: int) -> float:
    for _ in range(max_steps):
        has_converged, x = abs(slope(x)) <= tol, x - step * slope(x)
        if has_converged:
            break
    return x


@code(
    cases=lambda rng: [(PARABOLA, 4.0, 0.25, 2.0, 10)],
    generate=draw_walk,
    hints=[
        "A `for` loop over `range(max_steps)` limits the number of iterations.",
        "Inside it, test before you move, and `break` if the derivative is small enough.",
        "A derivative of −8 is not small. Compare its absolute value with `tol`.",
    ],
    why="The tolerance ends a run that converges, and `max_steps` ends every other kind.",
    mistakes=[
        *make_variants(
            "sign",
            UPHILL,
            make_walk(lambda s, tol: abs(s) > tol, sign=1),
            make_walk(lambda s, tol: not abs(s) <= tol, sign=1),  # These differ after an overflow.
        ),
        Mistake(
            "signed_slope",
            "You stop at any negative derivative, however large. Test its absolute value.",
            make_walk(lambda s, tol: s > tol),
        ),
        Mistake(
            "boundary",
            "Nearly: stop also when the size of the derivative is exactly `tol`.",
            make_walk(lambda s, tol: abs(s) >= tol),
        ),
        Mistake(
            "no_tolerance",
            "You go on although the derivative is within the tolerance.",
            make_walk(lambda *_: True),
        ),
        Mistake(
            "off_by_one",
            "You make one iteration more than `max_steps` allows.",
            make_walk(lambda s, tol: abs(s) > tol, extra_steps=1),
        ),
        *make_variants(
            "no_cap",
            "You make more than `max_steps` iterations. A run that oscillates would never end.",
            lambda slope, x, step, tol, n: walk(slope, x, step, tol, 100_000),
            lambda slope, x, step, tol, n: walk(slope, x, step, tol, 100_000 if n else 0),
        ),
        Mistake(
            "off_by_one",
            "You move once more after the tolerance is met. Test first, then move.",
            walk_testing_late,
        ),
        Mistake(
            "off_by_one",
            "You move before the first test, even when the start is within the tolerance.",
            lambda slope, x, step, tol, n: (
                walk(slope, x - step * slope(x), step, tol, n - 1) if n else x
            ),
        ),
        Mistake(
            "off_by_one",
            "You stop one iteration before `max_steps` is used up.",
            make_walk(lambda s, tol: abs(s) > tol, extra_steps=-1),
        ),
        *make_variants(
            "one_step_only",
            ONE_STEP_NUDGE,
            lambda slope, x, step, tol, n: walk(slope, x, step, tol, 1),
            lambda slope, x, step, tol, n: walk(slope, x, step, tol, min(n, 1)),
            lambda slope, x, step, tol, n: x - step * slope(x),
            lambda slope, x, step, tol, n: x - step * slope(x) if abs(slope(x)) > tol else None,
        ),
        Mistake(
            "stale_point",
            "Every iteration uses the derivative at the start. Evaluate it again after each move.",
            lambda slope, x, *rest: walk(lambda _: slope(x), x, *rest),
        ),
    ],
)
def walk(slope: Function, x: float, step: float, tol: float, max_steps: int) -> float:
    for _ in range(max_steps):
        if abs(slope(x)) <= tol:
            break
        x = x - step * slope(x)
    return x


@code(
    generate=draw_climb,
    hints=[
        "To maximise g, descend on −g.",
        "The derivative of −g is `-slope(x)`. Put that in the update rule.",
    ],
    why="Descending on −g subtracts −g′, which adds g′. So gradient ascent has a plus sign.",
    mistakes=[
        Mistake(
            "sign",
            "This still goes down. Which function has its minimum where g has its maximum?",
            lambda slope, x, step, n: walk(slope, x, step, 0, n),
        ),
        Mistake(
            "stale_point",
            "Every iteration uses the derivative at the start.",
            lambda slope, x, step, n: x + n * step * slope(x),
        ),
        Mistake("one_step_only", ONE_STEP_NUDGE, lambda slope, x, step, n: x + step * slope(x)),
        Mistake(
            "off_by_one",
            "You make one iteration too few.",
            lambda g, x, s, n: climb(g, x, s, n - 1),
        ),
        Mistake(
            "off_by_one",
            "You make one iteration too many.",
            lambda g, x, s, n: climb(g, x, s, n + 1),
        ),
        Mistake(
            "unsigned_slope",
            "You always move to the right. Where g′ is negative, uphill is to the left.",
            lambda slope, *rest: climb(lambda x: abs(slope(x)), *rest),
        ),
    ],
)
def climb(slope: Function, x: float, step: float, n_steps: int) -> float:
    for _ in range(n_steps):
        x = x + step * slope(x)
    return x


MultipleChoice(
    name="long_step",
    answer="b",
    hints=[
        "Work out one iteration: f′(2) = 21.",
        "Is 2 − 0.1 × 21 left or right of the local maximiser?",
    ],
    why="f′(2) = 21, so the first iterate is −0.1. That is beyond the local maximiser, in the "
    "other basin.",
    mistakes=[
        Mistake("misconception", "A long move can leave a basin. Work out one iteration.", "a"),
        Mistake("misconception", "It would with an even larger step size. What is x₁?", "c"),
    ],
)


@code(
    generate=draw_restarts,
    measure=resolve_tie,
    hints=[
        "Collect `finish(start)` for every start.",
        "`min(points, key=f)` picks by the value of f.",
    ],
    why="Runs may end at different local minimisers. Comparing their values picks the best.",
    mistakes=[
        Mistake(
            "value_not_point",
            "That is the value of f at the best end point. Return the point itself.",
            lambda f, finish, starts: min(f(finish(s)) for s in starts),
        ),
        Mistake(
            "smallest_x",
            "You chose the end furthest to the left. The best end has the smallest f.",
            lambda f, finish, starts: min(finish(s) for s in starts),
        ),
        Mistake(
            "judged_start",
            "You chose the lowest start. A high start can lead to the deepest basin.",
            lambda f, finish, starts: finish(min(starts, key=f)),
        ),
        Mistake(
            "start_not_end",
            "You found the winning run, but returned its start.",
            lambda f, finish, starts: min(starts, key=lambda s: f(finish(s))),
        ),
        Mistake("sign", "You chose the highest end.", lambda f, go, s: max(map(go, s), key=f)),
        Mistake(
            "best_so_far",
            "Right when some end is low, and `None` when all are high. Start the best at `np.inf`.",
            lambda f, finish, starts: min(
                (x for x in map(finish, starts) if f(x) < 0), key=f, default=None
            ),
        ),
    ],
)
def best_of_starts(f: Function, finish: Function, starts: list[float]) -> float:
    ends = [finish(start) for start in starts]
    return min(ends, key=f)


MultipleChoice(
    name="convex_promise",
    answer="c",
    hints=["Test each claim on eˣ, which is convex.", "Then on a constant function, also convex."],
    why="A convex function lies above its tangents, and at a stationary point the tangent is "
    "horizontal. So no point has a smaller value.",
    mistakes=[
        Mistake("no_minimum", "eˣ is convex, and keeps decreasing to the left for ever.", "a"),
        Mistake(
            "misconception", "A constant function is convex, and every point minimises it.", "b"
        ),
        Mistake(
            "step_too_large", "On x², a step size of 2 sends x to −3x, further out each time.", "d"
        ),
    ],
)


def compute_gaps(f: Function, pairs: Any) -> list[float]:
    return [f((p + q) / 2) - (f(p) + f(q)) / 2 for p, q in pairs]


def compute_all_gaps(f: Function, points: list[float]) -> list[float]:
    return compute_gaps(f, combinations(points, 2))


@code(
    generate=draw_chords,
    hints=[
        "For one pair, the graph's value halfway is `f((p + q) / 2)`. What is the chord's?",
        "Use two nested loops, and keep the largest difference, starting from 0.",
    ],
    why="One positive gap proves that f is not convex. A gap of 0 proves nothing about the points "
    "that you did not try.",
    mistakes=[
        Mistake(
            "sign",
            "You measure how far the chord is above the graph, which convexity allows.",
            lambda *case: max(0, -min(compute_all_gaps(*case))),
        ),
        Mistake(
            "sign",
            "You also count a chord that is above the graph, which convexity allows.",
            lambda *case: max(np.abs(compute_all_gaps(*case))),
        ),
        Mistake(
            "negative_gap",
            "The graph never rises above a chord here, and the docstring asks for 0 then.",
            lambda *case: max(compute_all_gaps(*case)),
        ),
        *make_variants(
            "neighbours_only",
            "You try only points that are next to each other in the list. Try every pair.",
            lambda f, points: max(compute_gaps(f, pairwise(points))),
            lambda f, points: max(0, *compute_gaps(f, pairwise(points))),
        ),
        Mistake(
            "first_gap",
            "That is the first positive gap. A later pair may have a larger one.",
            lambda *case: next((gap for gap in compute_all_gaps(*case) if gap > 0), 0),
        ),
    ],
)
def chord_gap(f: Function, points: list[float]) -> float:
    gaps = [f((p + q) / 2) - (f(p) + f(q)) / 2 for p in points for q in points]
    return max(gaps)  # pairs with p = q contribute the 0
