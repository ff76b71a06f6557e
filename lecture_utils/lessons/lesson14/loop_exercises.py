"""Exercises of lesson 14 on the training loop, and on judging its result."""

# The solutions are shown to learners, so their variables have no annotations.
# mypy: disable-error-code="var-annotated"

from functools import partial
from typing import Any

import numpy as np

from ... import rules
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from . import cases


def train_without_clearing(
    batch_loss: Any, params: Any, batches: Any, rule: Any, schedule: Any
) -> Any:
    memories = [{} for _ in params]
    for k, rows in enumerate(batches):
        batch_loss(params, rows).backward()
        for p, memory in zip(params, memories):
            p.data = rule(p.data, p.grad, schedule(k), memory)
    return params


def update_once(batch_loss: Any, params: Any, batches: Any, step: float) -> Any:
    return sgd_loop(lambda p, _: sum(batch_loss(p, rows) for rows in batches), params, [None], step)


ACCUMULATES = (
    "Each of your updates uses the sum of all the gradients so far. `backward` adds to `.grad`, so "
    "clear it in every iteration."
)
UNMOVED = Mistake(
    "unmoved",
    "The parameters have not changed. Does `backward` come after the clearing and before "
    "the update? Does the update set `p.data`?",
    when=lambda result, loss, params, *_: np.array_equal(result, np.concatenate(params, axis=None)),
)


@code(
    generate=cases.draw_sgd_run,
    drive=cases.run_sgd,
    measured="params, flattened",
    blank="my_sgd",
    hints=[
        "For each `rows` in `batches`, do the four stages in order.",
        "Clear with `p.grad = None`, and update with `p.data -= step * p.grad`, for every `p`.",
    ],
    why="Each iteration builds a new graph, uses it once, and leaves only the new parameters.",
    mistakes=[
        Mistake(
            "not_cleared",
            ACCUMULATES,
            lambda loss, params, batches, step: train_without_clearing(
                loss, params, batches, rules.plain_update, lambda k: step
            ),
        ),
        Mistake("sign", "You are climbing.", lambda *given: sgd_loop(*given[:3], -given[3])),
        Mistake(
            "one_update",
            "You update once, after the loop. Update after each mini-batch.",
            update_once,
        ),
        UNMOVED,
    ],
)
def sgd_loop(batch_loss: Any, params: list[Any], batches: Any, step: float) -> Any:
    for rows in batches:
        loss = batch_loss(params, rows)
        for p in params:
            p.grad = None
        loss.backward()
        for p in params:
            p.data -= step * p.grad
    return params


MultipleChoice(
    name="dead_unit",
    answer="b",
    hints=["What is the gradient of a unit's weights, if its z is negative for every example?"],
    why="Its output is 0, and so is ReLU's derivative. No gradient reaches its weights or bias.",
    mistakes=[
        Mistake("misconception", "What is the derivative of ReLU at a negative z?", "a"),
        Mistake("misconception", "A weight moves only if a gradient reaches it. Does one?", "c"),
    ],
)


def replace_rule(change: Any) -> Any:
    """The right loop, but with `change(rule)` for its rule."""
    return lambda loss, params, batches, rule, schedule: training_loop(
        loss, params, batches, change(rule), schedule
    )


def replace_counter(change: Any) -> Any:
    """The right loop, but with `change(k)` given to its schedule."""
    return lambda *given: training_loop(*given[:4], lambda k: given[4](change(k)))


def share_memory(rule: rules.Rule) -> rules.Rule:
    return partial(lambda shared, x, g, step, memory: rule(x, g, step, shared), {})


@code(
    generate=cases.draw_training_run,
    drive=cases.run_training,
    measured="params, flattened",
    blank="my_train",
    hints=[
        "Before the loop, make one memory for each tensor: `[{} for p in params]`.",
        "`enumerate(batches)` counts k. Set `p.data = rule(p.data, p.grad, schedule(k), memory)`.",
    ],
    why="Each tensor keeps its own memory for the whole run, and all share one learning rate.",
    mistakes=[
        Mistake("not_cleared", ACCUMULATES, train_without_clearing),
        Mistake(
            "shared_memory",
            "All your tensors share one memory, so their averages are mixed up. Note that "
            "`[{}] * n` holds the same dict n times.",
            replace_rule(share_memory),
        ),
        Mistake(
            "no_memory",
            "The rule gets an empty memory at every iteration. Make the memories before the loop.",
            replace_rule(lambda rule: lambda x, g, step, memory: rule(x, g, step, {})),
        ),
        Mistake(
            "frozen_schedule",
            "Every iteration uses the first learning rate. Count the iterations.",
            replace_counter(lambda k: 0),
        ),
        Mistake("off_by_one", "The first iteration has k = 0.", replace_counter(lambda k: k + 1)),
        UNMOVED,
    ],
)
def training_loop(batch_loss: Any, params: Any, batches: Any, rule: Any, schedule: Any) -> Any:
    memories = [{} for p in params]
    for k, rows in enumerate(batches):
        loss = batch_loss(params, rows)
        for p in params:
            p.grad = None
        loss.backward()
        for p, memory in zip(params, memories):
            p.data = rule(p.data, p.grad, schedule(k), memory)
    return params


Number(
    name="accuracy_error_bar",
    answer=0.007,
    hints=["Put q = 0.98 and m = 400 into the formula. Give a share, or a percentage in quotes."],
    why="0.98 × 0.02 / 400 = 0.000049, whose root is 0.007. That is about 3 pictures in 400.",
    mistakes=[
        Mistake("no_root", "That is the variance. Take its root.", 0.000049),
        Mistake("misconception", "That is for one example. Divide the variance by m.", 0.14),
        Mistake("percent", "That is in percentage points. Divide it by 100.", 0.7),
    ],
)
