"""Exercises of lesson 14 on what turns a gradient into a move: rules, schedules and clipping."""

from typing import Any

import numpy as np

from ... import rules
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.cases import make_array
from ..shared.mistakes import make_not_finite_symptom, make_variants
from ..shared.rule_exercises import NO_MEMORY_NUDGE, Memory, scale_step
from . import cases


def compute_divisor(s: np.ndarray) -> np.ndarray:
    return np.sqrt(s) + 1e-8


def make_rule(
    keep: float, add: float, divisor: Any = compute_divisor, square: Any = np.square
) -> rules.Rule:
    """The rule that sets s to keep · s + add · g², and divides the gradient by `divisor(s)`."""

    def rule(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
        memory["s"] = keep * memory.get("s", 0) + add * square(g)
        return x - step * g / divisor(memory["s"])

    return rule


def list_common_mistakes(keep: float, add: float) -> list[Mistake]:
    """The mistakes that AdaGrad and RMSProp have in common."""
    return [
        Mistake("no_memory", NO_MEMORY_NUDGE, make_rule(0, add)),
        Mistake(
            "no_root",
            "You divide by s. Divide by its square root.",
            make_rule(keep, add, lambda s: s + 1e-8),
        ),
        *make_variants(
            "one_for_all",
            "Your s is one number for all the coordinates. Each needs its own, so take no sum.",
            make_rule(keep, add, lambda s: compute_divisor(s.sum())),
            make_rule(keep, add, square=lambda g: g @ g),
        ),
        Mistake("sign", "You are climbing.", scale_step(make_rule(keep, add), -1)),
        Mistake(
            "not_finite",
            "The 10⁻⁸ is missing. Without it, a coordinate whose gradients are all 0 gives 0/0.",
            make_rule(keep, add, np.sqrt),
        ),
        Mistake(
            "epsilon_under_root",
            "Your 10⁻⁸ is under the root, where it acts like 10⁻⁴ and slows every parameter with "
            "a small gradient. Some libraries do that, but our formula adds it after the root.",
            make_rule(keep, add, lambda s: np.sqrt(s + 1e-8)),
        ),
    ]


Number(
    name="adagrad_hundredth_move",
    answer=0.05,
    hints=["After 100 iterations, s is the sum of 100 equal squares."],
    why="s = 100 × 3² = 900, so the move has the length 0.5 × 3/30 = α/√100.",
    mistakes=[
        Mistake("misconception", "That is the first move. The sum s has grown since then.", 0.5),
        Mistake("misconception", "That is plain descent. AdaGrad divides by √s.", 1.5),
        Mistake("no_root", "That divides by s, and not by its root.", 1.5 / 900),
        Mistake("misconception", "s grows like k, but we divide by its root.", 0.005),
    ],
)


@code(
    generate=cases.draw_rule_run,
    drive=cases.follow_rule,
    blank="my_adagrad",
    measured="path",
    hints=[
        '`memory.get("s", 0)` is the old s, or 0 at the first iteration.',
        "Add `g**2` to it and store it. Then divide g by `np.sqrt` of it, plus `1e-8`.",
    ],
    why="Each coordinate has its own sum, and so its own effective learning rate.",
    mistakes=list_common_mistakes(1, 1),
)
def adagrad_rule(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
    memory["s"] = memory.get("s", 0) + g**2
    return x - step * g / (np.sqrt(memory["s"]) + 1e-8)


Number(
    name="rmsprop_first_move",
    answer=5,
    hints=["s starts at 0, so after one iteration it is 0.01 g²."],
    why="s = 0.01 × 3² = 0.09, so the move has the length 0.5 × 3/0.3. That is ten times α.",
    mistakes=[
        Mistake("misconception", "That is Adam's first move. RMSProp has no bias correction.", 0.5),
        Mistake("misconception", "That is plain descent. RMSProp divides by √s.", 1.5),
        Mistake("no_root", "Take the root of the factor 0.01 too.", 50),
    ],
)


@code(
    generate=cases.draw_rule_run,
    drive=cases.follow_rule,
    blank="my_rmsprop",
    measured="path",
    hints=["Only the line for s differs from AdaGrad.", "Keep 0.99 of s, and add 0.01 of `g**2`."],
    why="An average does not grow with the number of terms, so the moves need not shrink.",
    mistakes=[
        Mistake("never_forgets", "That is AdaGrad. Old squares must fade.", make_rule(1, 1)),
        Mistake(
            "swapped",
            "β₂ is the share of the old s that stays. You give it to the new square.",
            rules.rmsprop(0.01),
        ),
        *list_common_mistakes(0.99, 0.01),
    ],
)
def rmsprop_rule(x: np.ndarray, g: np.ndarray, step: float, memory: Memory) -> np.ndarray:
    memory["s"] = 0.99 * memory.get("s", 0) + 0.01 * g**2
    return x - step * g / (np.sqrt(memory["s"]) + 1e-8)


MultipleChoice(
    name="penalty_under_adam",
    answer="c",
    hints=["The whole gradient is ρw. How does Adam's first move depend on the gradient's size?"],
    why="Adam divides the gradient ρw by its own size, so ρ cancels. The move is about α.",
    mistakes=[
        Mistake("misconception", "That is true of plain descent. What does Adam divide by?", "a"),
        Mistake("misconception", "Adam takes the root of a square, so it divides by ρ|w|.", "b"),
    ],
)


@code(
    generate=cases.draw_adamw_run,
    drive=cases.follow_adamw,
    blank="my_adamw",
    measured="path",
    hints=["Shrink x. Then call `adam_rule` once, with the shrunken x and the same g."],
    why="The decay never enters g, so Adam's division by √ŝ cannot touch it.",
    mistakes=[
        Mistake(
            "penalty_in_gradient",
            "You add the decay to the gradient. That is Adam with an L2 penalty.",
            lambda x, g, step, memory, decay, adam: adam(x, g + decay * x, step, memory),
        ),
        Mistake(
            "point_for_move",
            "You count x twice. `adam_rule` returns the next point, and not only the move.",
            lambda x, *others: x + adamw_rule(x, *others),
        ),
        Mistake(
            "no_step_size",
            "The learning rate multiplies the decay too.",
            lambda x, g, step, memory, decay, adam: adam((1 - decay) * x, g, step, memory),
        ),
        Mistake(
            "shrinks_the_move",
            "You shrink after Adam's move, and so shrink the move too. Shrink only the old x.",
            lambda x, g, step, memory, decay, adam: (1 - step * decay) * adam(x, g, step, memory),
        ),
    ],
)
def adamw_rule(
    x: np.ndarray, g: np.ndarray, step: float, memory: Memory, decay: float, adam_rule: Any
) -> np.ndarray:
    return adam_rule((1 - step * decay) * x, g, step, memory)


def replace_decay(decay: Any) -> Any:
    """A schedule with the right warm-up, and then `decay(k, warmup, total)` times the peak."""
    return lambda k, peak, w, n: peak * ((k + 1) / w if k < w else decay(k, w, n))


@code(
    generate=cases.draw_schedule,
    drive=cases.list_rates,
    measured="rates for k = 0, 1, …",
    hints=[
        "Use an `if` for the two parts. The warm-up is the iterations with `k < warmup`.",
        "After it, `(k - warmup) / (total - warmup)` runs from 0 towards 1. Multiply it by π.",
    ],
    why="The two parts meet at the peak, and the cosine would reach 0 at k = total.",
    mistakes=[
        Mistake(
            "starts_at_zero",
            "Your first learning rate is 0, which wastes an iteration. The warm-up uses k + 1.",
            lambda k, peak, w, n: peak * k / w if k < w else warmup_cosine(k, peak, w, n),
        ),
        Mistake(
            "cosine_starts_early",
            "Your cosine begins at iteration 0. It should begin where the warm-up ends.",
            replace_decay(lambda k, w, n: warmup_cosine(k, 1, 0, n)),
        ),
        Mistake(
            "cosine_ends_late",
            "Your cosine does not get to the end. It has only `total - warmup` iterations.",
            replace_decay(lambda k, w, n: warmup_cosine(k - w, 1, 0, n)),
        ),
        Mistake(
            "not_halved",
            "After the warm-up your rate jumps to twice the peak. 1 + cos begins at 2.",
            replace_decay(lambda k, w, n: warmup_cosine(k, 2, w, n)),
        ),
    ],
)
def warmup_cosine(k: int, peak: float, warmup: int, total: int) -> float:
    if k < warmup:
        return peak * (k + 1) / warmup
    return peak * (1 + np.cos(np.pi * (k - warmup) / (total - warmup))) / 2


def clip_by_norm(grads: list[np.ndarray], limit: float, norm: float) -> list[np.ndarray]:
    return [g / max(1, norm / limit) for g in grads]


@code(
    cases=lambda rng: [([make_array(3, 4), make_array(12)], limit) for limit in (2.6, 13)],
    generate=cases.draw_gradients,
    measure=cases.measure_gradients,
    measured="entries",
    blank="my_clip",
    hints=[
        "The squared norm is the sum, over all the arrays, of `np.sum(g**2)`.",
        "If the norm is above the limit, multiply every array by `limit / norm`.",
    ],
    why="Every entry is multiplied by the same number, so the gradient keeps its direction.",
    mistakes=[
        Mistake(
            "each_entry",
            "You clip each entry by itself, which changes the gradient's direction.",
            lambda grads, limit: [np.clip(g, -limit, limit) for g in grads],
        ),
        Mistake(
            "each_array",
            "You clip each array by its own norm. Use one norm for all of them together.",
            lambda grads, limit: [clip_gradients([g], limit)[0] for g in grads],
        ),
        Mistake(
            "sum_of_norms",
            "You add the arrays' norms. Add their squares, and take one root at the end.",
            lambda grads, limit: clip_by_norm(
                grads, limit, np.sum([np.linalg.norm(g) for g in grads])
            ),
        ),
        Mistake(
            "no_root",
            "You use the squared norm. Take its root.",
            lambda grads, limit: clip_by_norm(grads, limit, sum(np.sum(g**2) for g in grads)),
        ),
        Mistake(
            "always_scales",
            "You also stretch a gradient whose norm is below the limit. It should stay as it is.",
            lambda grads, limit: [
                g * limit / np.linalg.norm(np.concatenate(grads, axis=None)) for g in grads
            ],
        ),
        make_not_finite_symptom("What do you divide by when every entry is 0?"),
    ],
)
def clip_gradients(grads: list[np.ndarray], limit: float) -> list[np.ndarray]:
    norm = np.sqrt(sum(np.sum(g**2) for g in grads))
    return [g / max(1, norm / limit) for g in grads]
