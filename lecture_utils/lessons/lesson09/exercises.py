"""Exercises of lesson 09."""

from typing import Any

import numpy as np

from ... import rules
from ...core.arguments import Function
from ...exercises.kinds import Arguments, Mistake, MultipleChoice, Number, code
from ...exercises.sampling import draw_array, draw_choice, draw_integer
from ..shared.cases import make_array
from ..shared.mistakes import WRONG_GRADIENT, make_not_finite_symptom, make_variants
from ..shared.rule_exercises import NO_MEMORY_NUDGE, Memory, draw_run, run_rule, scale_step


def use_old_velocity(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
    old = memory.get("v", 0)
    memory["v"] = 0.9 * old + g
    return x - step * old


Number(
    name="terminal_speed",
    answer=1 / (1 - 0.9),
    hints=["v settles where v = 0.9v + g.", "Solve that for v."],
    why="v settles at g/(1 − β), so with a constant gradient momentum multiplies the move "
    "by 1/(1 − β).",
    mistakes=[
        Mistake("misconception", "That is the second move. The sum keeps growing.", 1.9),
        Mistake("off_by_one", "That counts the old gradients only. Add the newest.", 9),
    ],
)


@code(
    generate=draw_run,
    drive=run_rule,
    blank="my_momentum",
    measured="path",
    hints=[
        '`memory.get("v", 0)` is the old v, or 0 at the first iteration.',
        "Update v, store it, and move against the new v.",
    ],
    why="v is a fading sum of gradients. "
    "Entries that keep their sign add up, and those that change sign cancel.",
    mistakes=[
        Mistake("no_memory", NO_MEMORY_NUDGE, rules.momentum(0)),
        Mistake("sign", "You are climbing.", scale_step(rules.momentum(), -1)),
        Mistake(
            "averaged",
            "You multiply g by 1 − β. Some books do, and it only rescales α, but here v is a sum.",
            scale_step(rules.momentum(), 0.1),
        ),
        *make_variants(
            "old_velocity",
            "Your move leaves out the newest gradient, so the first iteration goes nowhere.",
            use_old_velocity,
            scale_step(use_old_velocity, 0.9),
        ),
    ],
)
def momentum_rule(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
    memory["v"] = 0.9 * memory.get("v", 0) + g
    return x - step * memory["v"]


Number(
    name="square_root_saving",
    answer=10_000**0.5,
    within=0.005,  # The question asks for the nearest whole number.
    hints=[
        "Plain descent needs iterations in proportion to κ.",
        "Momentum needs them in proportion to √κ.",
    ],
    why="κ divided by √κ is √κ. The larger the condition number, the more momentum saves.",
    mistakes=[
        Mistake(
            "misconception", "That is 1/(1 − β) for β = 0.9. The best β here is nearer to 1.", 10
        ),
        Mistake(
            "misconception",
            "That would make the count independent of κ. It grows as its root.",
            10_000,
        ),
    ],
)


@code(
    generate=draw_run,
    drive=run_rule,
    blank="my_nesterov",
    measured="path",
    hints=["v is updated exactly as before.", "Only the move differs: it uses g and the new v."],
    why="The move counts the newest gradient once more, so a change in the gradient acts "
    "one iteration sooner.",
    mistakes=[
        Mistake(
            "no_look_ahead",
            "That is the heavy ball. The move is g plus β times the new v, after its update.",
            rules.momentum(),
        ),
        Mistake("no_memory", NO_MEMORY_NUDGE, scale_step(rules.momentum(0), 1.9)),
        Mistake("sign", "You are climbing.", scale_step(rules.nesterov(), -1)),
    ],
)
def nesterov_rule(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
    memory["v"] = 0.9 * memory.get("v", 0) + g
    return x - step * (g + 0.9 * memory["v"])


Number(
    name="adam_first_move",
    answer=0.1,
    hints=["After the correction, the two averages are g and g².", "So the move is α·g/|g|."],
    why="The gradient's size cancels, and each coordinate moves by α. In Adam, α is a distance.",
    mistakes=[
        Mistake(
            "misconception", "That is plain descent. Adam divides by the gradient's own size.", 50
        ),
        Mistake(
            "no_bias_correction", "That is the move without the two corrections.", 0.01 / 0.001**0.5
        ),
        Mistake("sign", "That is the change in the coordinate. Give the distance.", -0.1),
    ],
)


def imitate_adam(
    v_correction: Function = lambda k: 1 - 0.9**k,
    s_correction: Function = lambda k: 1 - 0.999**k,
    divisor: Function = lambda s: np.sqrt(s) + 1e-8,
) -> Any:
    """Adam with other corrections at iteration k, or another divisor."""

    def variant(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
        adam_rule(x, g, step, memory)
        k, v, s = memory["k"], memory["v"], memory["s"]
        return x - step * v / v_correction(k) / divisor(s / s_correction(k))

    return variant


def add_epsilon_before_correction(
    x: np.ndarray, g: np.ndarray, step: float, memory: Memory
) -> np.ndarray:
    epsilon = 1e-8 / np.sqrt(1 - 0.999 ** (memory.get("k", 0) + 1))
    return imitate_adam(divisor=lambda s: np.sqrt(s) + epsilon)(x, g, step, memory)


@code(
    generate=draw_run,
    drive=run_rule,
    blank="my_adam",
    measured="path",
    hints=[
        "Keep three things in `memory`: the count k, the mean v and the mean square s.",
        "The first iteration has k = 1. Store v and s uncorrected, and correct them for the move.",
    ],
    why="Both averages start at 0, so after k iterations their weights add up to only 1 − β₁ᵏ and "
    "1 − β₂ᵏ. Dividing by those makes them true averages.",
    mistakes=[
        Mistake(
            "no_bias_correction",
            "Both averages start at 0, and are too small at first.",
            imitate_adam(lambda k: 1, lambda k: 1),
        ),
        Mistake(
            "no_bias_correction",
            "s needs its correction too.",
            imitate_adam(s_correction=lambda k: 1),
        ),
        Mistake(
            "no_bias_correction",
            "v needs its correction too.",
            imitate_adam(v_correction=lambda k: 1),
        ),
        *make_variants(
            "misplaced_epsilon",
            "Right until a gradient is tiny or zero. Look at where the formula has its 10⁻⁸.",
            imitate_adam(divisor=np.sqrt),
            imitate_adam(divisor=lambda s: np.sqrt(s + 1e-8)),
            add_epsilon_before_correction,
        ),
        Mistake("sign", "You are climbing.", scale_step(imitate_adam(), -1)),
        Mistake(
            "no_memory", NO_MEMORY_NUDGE, lambda x, g, step, memory: x - step * g / (abs(g) + 1e-8)
        ),
        Mistake("no_root", "Divide by the root of s.", imitate_adam(divisor=lambda s: s + 1e-8)),
        Mistake(
            "stuck_count",
            "Your corrections use k = 1 at every iteration. It has to grow.",
            imitate_adam(lambda k: 0.1, lambda k: 0.001),
        ),
        make_not_finite_symptom("Print the parts of the first move, which has k = 1."),
        Mistake(
            "later_steps",
            "The first move is right, and a later one is not. Print `memory` after each.",
            when=lambda path, grad, x0, step, n: np.allclose(
                path[1], adam_rule(x0, grad(x0), step, {})
            ),
        ),
    ],
)
def adam_rule(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
    k = memory["k"] = memory.get("k", 0) + 1
    v = memory["v"] = 0.9 * memory.get("v", 0) + 0.1 * g
    s = memory["s"] = 0.999 * memory.get("s", 0) + 0.001 * g**2
    return x - step * (v / (1 - 0.9**k)) / (np.sqrt(s / (1 - 0.999**k)) + 1e-8)


MultipleChoice(
    name="near_the_ridge",
    answer="b",
    hints=[
        "Near the saddle point, the Hessian's eigenvalue along x₂ is −1.",
        "What is the factor 1 − αλ then?",
    ],
    why="A negative eigenvalue makes the factor 1 − αλ larger than 1. So x₂ grows from any value "
    "but 0, and from a tiny one it takes a long time.",
    mistakes=[
        Mistake(
            "misconception",
            "That needs x₂ to be exactly 0. What does an iteration do to a tiny x₂?",
            "a",
        ),
        Mistake(
            "misconception",
            "x₂ must first become a million times larger, by a modest factor at each iteration.",
            "c",
        ),
    ],
)


def draw_map(rng: np.random.Generator, size: int) -> Arguments:
    """Distinct points P in the plane, and a symmetric D in which some pairs may fit exactly."""
    n = draw_integer(rng, 2, size + 2)
    while True:
        P = draw_array(rng, n, 2)
        distances = np.linalg.norm(P[:, None] - P, axis=2)
        D = np.where(rng.random((n, n)) < 0.15, distances, rng.integers(1, 13, (n, n)) / 2)
        D = np.triu(D, 1) + np.triu(D, 1).T
        # Many answers add 1e-8 to each distance. Near a distance or an entry of 0, that would show.
        if (distances + np.eye(n)).min() >= 0.1:
            is_checkable = (abs(stress_gradient(P, D)) > 0.01) | (np.ptp(P, axis=0) == 0)
            if is_checkable.all():
                scale = draw_choice(rng, [1, 1, 1, 1, 1000, 1e9])
                return scale * P, scale * D


@code(
    cases=lambda rng: [(make_array((0, 0), (3, 4)), make_array((0, 2), (2, 0)))],
    generate=draw_map,
    within=1e-4,  # Allows 1e-8 to be added to each distance, to avoid 0 / 0.
    hints=[
        "Loops are fine: for each i, add up one term for every other j.",
        "The term is (distance − D[i, j]) times the unit vector from j to i.",
        "Leave out j = i, whose distance is 0.",
    ],
    why="Each pair is a spring, which acts along the line between its cities in proportion "
    "to its stretch.",
    mistakes=[
        make_not_finite_symptom("Mind that a city is at distance 0 from itself."),
        Mistake("sign", "That is the springs' force. The gradient points the other way.", -1),
        Mistake("factor_two", "Each pair counts once, and the ½ cancels the square's 2.", 2),
        Mistake("factor_two", "The square's 2 cancels the ½.", 0.5),
        Mistake(
            "not_normalised",
            "The gradient of a distance is a unit vector.",
            lambda P, D: [(np.hypot(*(p - P).T) - row) @ (p - P) for p, row in zip(P, D)],
        ),
    ],
    otherwise=WRONG_GRADIENT,
)
def stress_gradient(P: np.ndarray, D: np.ndarray) -> np.ndarray:
    offsets = P[:, None] - P[None, :]  # offsets[i, j] is P[i] - P[j]
    distances = np.linalg.norm(offsets, axis=2)
    stretch = (distances - D) / (distances + np.eye(len(P)))  # the eye avoids 0 / 0
    return (stretch[:, :, None] * offsets).sum(axis=1)


MultipleChoice(
    name="zero_start",
    answer="c",
    hints=[
        "With all weights 0, what is each hidden unit's output?",
        "Look at what multiplies each gradient.",
    ],
    why="The derivative for aⱼ has the factor hⱼ, and the gradient for wⱼ has the factor aⱼ. Both "
    "factors are 0 at the start, so neither parameter ever moves.",
    mistakes=[
        Mistake(
            "misconception", "That holds for a convex loss. Work out the gradient at zero.", "a"
        ),
        Mistake(
            "misconception",
            "To be slow it would have to move. What is the gradient of the weights?",
            "b",
        ),
    ],
)
