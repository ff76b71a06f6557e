"""Exercises of lesson 04."""

import operator
from collections.abc import Callable
from itertools import product, starmap
from typing import Any

import numpy as np
from numpy.linalg import eigvalsh, norm

from ...core.arguments import Function
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ...landscapes import bowl
from ..shared.cases import COUPLED_GRADIENT, Formula, make_array
from ..shared.mistakes import PATH_MISTAKES, make_variants
from .cases import (
    draw_backtracking,
    draw_gradient_and_tolerance,
    draw_hessian,
    draw_line_search,
    draw_run,
)

BOWL = Formula("x ↦ ½(x₁² + 10x₂²)", bowl.f)
BOWL_GRADIENT = Formula("x ↦ (x₁, 10x₂)", bowl.grad)


def descend_by_coordinate(
    grad: Function, x0: np.ndarray, step: float, n_steps: int
) -> list[np.ndarray]:
    path = [x0]
    for _ in range(n_steps):
        x = path[-1].astype(float)
        for i in range(len(x)):
            x[i] -= step * grad(x)[i]
        path.append(x)
    return path


def make_scaled_descent(factor: float) -> Callable[..., Any]:
    return lambda grad, x0, step, n: descend(grad, x0, factor * step, n)


@code(
    cases=lambda rng: [
        (COUPLED_GRADIENT, make_array(1, 2), 0.1, 2),
        (COUPLED_GRADIENT, np.array([1, 2]), 0.1, 2),
    ],
    generate=draw_run,
    hints=[
        "Keep a list that starts as `[x0]`, and add one point for each iteration.",
        "Each new point comes from the last one, and from the gradient at the last one.",
        "`x = x - ...` makes a new array. `x -= ...` overwrites the one already in your list.",
    ],
    why="Each iteration builds a new array from the last, so the earlier iterates and `x0` stay as "
    "they were.",
    mistakes=[
        Mistake("sign", "You are climbing. The gradient points uphill.", make_scaled_descent(-1)),
        Mistake(
            "factor_two", "Your moves are half as long as `step` asks.", make_scaled_descent(0.5)
        ),
        Mistake(
            "factor_two", "Your moves are twice as long as `step` asks.", make_scaled_descent(2)
        ),
        *PATH_MISTAKES,
        Mistake(
            "stale_point",
            "The first move is right, and every later one repeats it. "
            "Where do you take the gradient?",
            lambda grad, x0, step, n: [x0 - k * step * grad(x0) for k in range(n + 1)],
        ),
        Mistake(
            "stale_point",
            "Every iteration begins at `x0` again.",
            lambda grad, x0, step, n: [x0, *[x0 - step * grad(x0)] * n],
        ),
        Mistake(
            "sequential_update",
            "The first coordinate is right, but the second saw the first one's new value. Take the "
            "whole gradient before you change anything.",
            descend_by_coordinate,
        ),
        Mistake(
            "off_by_one",
            "You make one iteration too few.",
            lambda g, x, s, n: descend(g, x, s, n - 1),
        ),
        Mistake(
            "off_by_one",
            "You make one iteration too many.",
            lambda g, x, s, n: descend(g, x, s, n + 1),
        ),
    ],
)
def descend(grad: Function, x0: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    path = [np.array(x0, dtype=float)]
    for _ in range(n_steps):
        x = path[-1]
        path.append(x - step * grad(x))
    return np.array(path)


Number(
    name="breaking_point",
    answer=2 / 10,
    hints=["One iteration turns x₂ into x₂ − α·10x₂.", "When is the factor 1 − 10α below −1?"],
    why="Each iteration multiplies x₂ by 1 − 10α, which passes −1 at α = 0.2.",
    mistakes=[
        Mistake("factor_two", "There x₂ lands exactly on 0. A little more still converges.", 0.1),
        Mistake("step_too_large", "That is the limit for x₁. Check x₂, which fails sooner.", 2),
        Mistake("step_too_large", "That takes x₁ straight to 0. What does it do to x₂?", 1),
    ],
)


@code(
    cases=lambda rng: [(make_array((3, 1), (1, 3)),)],
    generate=draw_hessian,
    hints=["`np.linalg.eigvalsh(A)` lists the eigenvalues.", "The largest of them fails first."],
    why="Along an eigenvector the error is multiplied by 1 − αλ, and the largest λ "
    "reaches −1 first.",
    mistakes=[
        Mistake("factor_two", "That is safe, but a factor between −1 and 0 converges too.", 0.5),
        Mistake(
            "step_too_large", "You used the smallest eigenvalue.", lambda A: 2 / eigvalsh(A)[0]
        ),
        Mistake(
            "entries_not_eigenvalues",
            "The diagonal of A holds the curvatures along the coordinate axes. A slanted direction "
            "can have a larger curvature than any of them.",
            lambda A: 2 / A.max(),
        ),
        Mistake(
            "best_not_limit",
            "That is the best step size, not the limit.",
            lambda A: 2 / eigvalsh(A)[[0, -1]].sum(),
        ),
    ],
)
def step_limit(A: np.ndarray) -> float:
    L = np.linalg.eigvalsh(A).max()
    return 2 / L


MultipleChoice(
    name="ten_times_steeper",
    answer="c",
    hints=["What happens to the limit 2/L?", "With that step size, how fast does x₁ shrink?"],
    why="L is ten times larger, so the step size must be about ten times smaller. The curvature "
    "along x₁ is unchanged, so x₁ shrinks about ten times more slowly.",
    mistakes=[
        Mistake("misconception", "Is your old step size still below the limit 2/L?", "a"),
        Mistake("ill_conditioned", "One α must serve both directions, and only one changed.", "b"),
    ],
)

MultipleChoice(
    name="closer_start",
    answer="a",
    hints=["Work out the two factors 1 − αλ.", "One of them is exactly 0."],
    why="At α = 0.1 the factor for x₂ is 0, so the far start arrives at once. The near one "
    "is multiplied by 0.9 each time. Direction can matter more than distance.",
    mistakes=[
        Mistake("misconception", "Its error is smaller, but lies along the slow direction.", "b"),
        Mistake("misconception", "The two errors lie along axes with different factors.", "c"),
    ],
)

MultipleChoice(
    name="blown_up_loop",
    answer="c",
    hints=["Floats overflow to inf, and inf − inf is NaN.", "Try `np.nan > 1` in a cell."],
    why="NaN is not greater than `tol`, so the loop ends exactly as it would on success.",
    mistakes=[
        Mistake("misconception", "On paper, yes. But what does a float become beyond 10³⁰⁸?", "a"),
        Mistake("misconception", "numpy at most warns about overflow, and carries on.", "b"),
    ],
)


def make_stopping_rule(
    should_continue: Callable[..., Any],
    has_diverged: Callable[..., Any] = lambda g: ~np.isfinite(g),
) -> Callable[..., str]:
    """`stopping_rule` with another test of the norm, or another test for divergence."""

    def get_status(g: np.ndarray, tol: float) -> str:
        if np.any(has_diverged(g)):
            return "diverged"
        return "continue" if should_continue(g, tol) else "converged"

    return get_status


@code(
    generate=draw_gradient_and_tolerance,
    measure=lambda status, g, tol: {"continue": 0, "converged": 1, "diverged": 2}[status],
    hints=["`np.isfinite` is false for both NaN and inf.", "Test for that first, then the norm."],
    why="The rule says converged only when the norm really is at most `tol`, and NaN cannot pass "
    "that test.",
    mistakes=[
        *make_variants(
            "nan_as_success",
            "A NaN got through as success: it is not above `tol`, but neither is it below.",
            make_stopping_rule(lambda g, tol: norm(g) > tol, lambda g: False),
            make_stopping_rule(lambda g, tol: norm(g) > tol, np.isinf),
        ),
        Mistake(
            "boundary",
            "Nearly: a norm of exactly `tol` is small enough too.",
            make_stopping_rule(lambda g, tol: norm(g) >= tol),
        ),
        *make_variants(
            "wrong_norm",
            "You measure the gradient by something other than its norm, `np.linalg.norm(g)`.",
            make_stopping_rule(lambda g, tol: g @ g > tol),
            make_stopping_rule(lambda g, tol: max(abs(g)) > tol),
            make_stopping_rule(lambda g, tol: sum(abs(g)) > tol),
        ),
        Mistake(
            "overflow",
            "Every entry here is finite, but their squares overflow, so the computed norm is "
            "infinite. Test the entries, not the norm.",
            make_stopping_rule(lambda g, tol: norm(g) > tol, lambda g: ~np.isfinite(norm(g))),
        ),
        Mistake(
            "missed_blow_up",
            "This gradient has an entry that is NaN or infinite, and one such entry is enough.",
            when=lambda status, g, tol: not np.isfinite(g).all(),
        ),
    ],
)
def stopping_rule(g: np.ndarray, tol: float) -> str:
    if not np.isfinite(g).all():
        return "diverged"
    return "converged" if np.linalg.norm(g) <= tol else "continue"


Number(
    name="flat_but_far",
    answer=1e-3 / 2e-6,
    hints=["The derivative is 2·10⁻⁶·x.", "Set that equal to ε and solve for x."],
    why="The derivative 2·10⁻⁶·x is at most 10⁻³ all the way out to x = 500.",
    mistakes=[
        Mistake("misconception", "ε bounds the derivative, not the distance.", 1e-3),
        Mistake("factor_two", "The derivative of x² is 2x. Did you use the 2?", 1000),
        Mistake("misconception", "That is where f equals ε. The rule looks at f′.", 1000**0.5),
    ],
)


def make_backtracking(
    c: float = 0.5,
    power: int = 2,
    max_halvings: int = 2000,
    is_enough: Callable[[float, float], bool] = operator.ge,
    accepts_nan: bool = False,
) -> Callable[..., float]:
    """`backtracking` that halves until is_enough(decrease, c × step × ‖g‖^power)."""

    def find_step(f: Function, grad: Function, x: np.ndarray, step: float) -> float:
        g = grad(x)
        for _ in range(max_halvings):
            decrease = f(x) - f(x - step * g)
            required = c * step * norm(g) ** power
            if is_enough(decrease, required) or (accepts_nan and np.isnan(decrease)):
                break
            step = step / 2
        return step

    return find_step


def make_backtracking_variants(**options: Any) -> list[Callable[..., float]]:
    """A mistake by itself, and together with the commonest one, which is to accept NaN."""
    return [make_backtracking(**options), make_backtracking(**options, accepts_nan=True)]


@code(
    cases=lambda rng: [(BOWL, BOWL_GRADIENT, make_array(1, 1), 1.6)],
    generate=draw_backtracking,
    hints=[
        "Take `g = grad(x)` once. The predicted decrease is `step * (g @ g)`.",
        "Halve while the test fails. Write it as `while not (good)`, so that NaN fails too.",
    ],
    why="A small enough step size always passes, so the loop ends. Asking `not (good)` treats a "
    "NaN from outside f's domain as a failure, and halves again.",
    mistakes=[
        Mistake(
            "nan_as_success",
            "This move leaves f's domain, f is NaN there, and your test accepted the NaN.",
            make_backtracking(accepts_nan=True),
        ),
        *make_variants(
            "wrong_norm",
            "The predicted decrease is the step size times the squared norm of the gradient.",
            *make_backtracking_variants(power=1),
        ),
        *make_variants(
            "any_decrease",
            "You accept any decrease, however small. Ask for half of the predicted decrease.",
            *make_backtracking_variants(c=0),
            *make_backtracking_variants(c=0, is_enough=operator.gt),
        ),
        *make_variants(
            "boundary",
            "Nearly: a decrease of exactly half the predicted one meets the condition too.",
            *make_backtracking_variants(is_enough=operator.gt),
        ),
        *make_variants(
            "halved_once",
            "One halving may not be enough. Keep going until the test passes.",
            *make_backtracking_variants(max_halvings=1),
        ),
        Mistake(
            "step_too_large",
            "At your step size, f falls by less than half of the predicted decrease.",
            when=lambda s, f, grad, x, step: make_backtracking(max_halvings=1)(f, grad, x, s) < s,
        ),
        Mistake(
            "step_too_small",
            "A larger step size in the list passes the test.",
            when=lambda s, *case: s < backtracking(*case),
        ),
    ],
)
def backtracking(f: Function, grad: Function, x: np.ndarray, step: float) -> float:
    g = grad(x)
    while not f(x - step * g) <= f(x) - step / 2 * (g @ g):
        step = step / 2
    return step


MultipleChoice(
    name="reuse_the_step",
    answer="c",
    hints=["What is L for this quadratic?", "Compare 0.99 with 2/L."],
    why="0.99 was right at one point, where the error in x₂ happened to be nearly 0. As a fixed "
    "step size it multiplies that error by −98 each time.",
    mistakes=[
        Mistake("step_too_large", "It was the best at one point only. Compare it with 2/L.", "a"),
        Mistake("step_too_large", "Zig-zags shrink only while α < 2/L. What is L here?", "b"),
    ],
)


def make_capped_search(high: float) -> Callable[..., float]:
    return lambda grad, x: min(high, line_search(grad, x))


def make_reversed_search(
    raises_low: bool, compare: Callable[[float, float], bool]
) -> Callable[..., float]:
    """Bisection that keeps the wrong half. `raises_low` is whether doubling moves `low` too."""

    def find_step(grad: Function, x: np.ndarray) -> float:
        g, low, high = grad(x), 0.0, 1.0
        while grad(x - high * g) @ g > 0:
            low, high = high * raises_low, 2 * high
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if compare(grad(x - middle * g) @ g, 0) else (low, middle)
        return low

    return find_step


@code(
    cases=lambda rng: [(BOWL_GRADIENT, make_array(1, 1))],
    generate=draw_line_search,
    within=1e-5,  # Six significant digits.
    hints=[
        "With `g = grad(x)`, f is still falling at step size s while `grad(x - s * g) @ g > 0`.",
        "Start with low = 0 and high = 1. Double `high` while f is still falling there.",
        "Then 50 times: if f is still falling at the middle, raise `low` to it; else lower `high`.",
    ],
    why="The derivative φ′ is negative at `low` and not at `high`, so the minimiser is always "
    "between them, and each round halves the interval.",
    mistakes=[
        *make_variants(
            "no_bracket",
            "The best step size lies beyond your bracket. Widen it until φ′ changes sign.",
            *map(make_capped_search, (1, 2, 10, 100, 1000)),
        ),
        *make_variants(
            "sign",
            "Your search runs to one end of its bracket. Which half holds the minimiser?",
            *starmap(make_reversed_search, product([False, True], [operator.lt, operator.le])),
        ),
        Mistake(
            "too_coarse",
            "Close, but not right to six significant digits. A small step size needs more "
            "decimal places than a large one.",
            when=lambda s, grad, x: abs(s - line_search(grad, x)) < 0.05 * s + 1e-3,
        ),
        Mistake(
            "step_too_small",
            "f is still falling at your step size.",
            when=lambda s, grad, x: 0 <= s < line_search(grad, x),
        ),
        Mistake(
            "step_too_large",
            "f is already rising at your step size.",
            when=lambda s, grad, x: s > line_search(grad, x),
        ),
    ],
)
def line_search(grad: Function, x: np.ndarray) -> float:
    g = grad(x)
    low, high = 0.0, 1.0
    while grad(x - high * g) @ g > 0:
        low, high = high, 2 * high
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if grad(x - middle * g) @ g > 0 else (low, middle)
    return (low + high) / 2
