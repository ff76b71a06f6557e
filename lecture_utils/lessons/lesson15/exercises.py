"""Exercises of lesson 15. The predictions are checked without PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...exercises.kinds import Mistake, MultipleChoice, code
from ...support.pytorch import F, nn, torch
from ..shared.cases import make_array
from . import cases, drivers
from .drivers import NO_GRADIENT, NO_UPDATE, Answer, add_optimizer

type Loss = Callable[[Any, Any], Any]  # Of the model's outputs and the labels.

TINY_TABLE = make_array((1, 0), (1, 1), (1, 2)), make_array(2, 3, 6)
TINY_CLASSES = make_array((-1,), (0,), (1,), (2,)), np.array([0, 0, 1, 1])
ACCUMULATES = (
    "Each of your updates uses the sum of all the gradients so far. `backward` adds to `.grad`, "
    "so clear it in every iteration."
)
SUMMED = "Your loss is the sum over the examples. It should be their mean."


def imitate_loop(loss: Loss, clears: bool = True) -> Answer:
    """The loop of the clinic on another loss, or without `zero_grad`."""

    def train(model: Any, optimizer: Any, X: Any, y: Any, n_steps: int) -> None:
        for _ in range(n_steps):
            if clears:
                optimizer.zero_grad()
            loss(model(X), y).backward()
            optimizer.step()

    return train


def imitate_leaf_loop(loss: Loss, clears: bool = True) -> Answer:
    """The same, for the model X @ a."""
    return lambda a, *rest: imitate_loop(loss, clears)(lambda X: X @ a, *rest)


def mse(predictions: Any, y: Any) -> Any:
    return F.mse_loss(predictions.ravel(), y)


def summed_squares(predictions: Any, y: Any) -> Any:
    return len(y) * mse(predictions, y)


def mean_absolute(predictions: Any, y: Any) -> Any:
    return F.l1_loss(predictions, y)


def cross_entropy(Z: Any, y: Any) -> Any:
    return F.cross_entropy(Z, y)


@code(
    cases=cases.list_examples(make_array(1, 1), *TINY_TABLE, 0.05, 3),
    generate=cases.draw_leaf_run,
    drive=drivers.train_leaf,
    floats_only=True,
    measured="(the final a)",
    hints=[
        "In each iteration: compute the loss, clear `a.grad`, call `backward`, and update.",
        "The update is `a -= step * a.grad`, inside `with torch.no_grad():`. Do not write "
        "`a = a - ...`, which makes a new tensor with no `.grad`.",
    ],
    why="It is the loop of lesson 05, with `backward` in place of the formula for the gradient.",
    mistakes=[
        Mistake("never_cleared", ACCUMULATES, add_optimizer(imitate_leaf_loop(mse, clears=False))),
        Mistake("sum_not_mean", SUMMED, add_optimizer(imitate_leaf_loop(summed_squares))),
        Mistake(
            "sign",
            "Your update goes uphill.",
            add_optimizer(imitate_leaf_loop(lambda p, y: -mse(p, y))),
        ),
        drivers.REBOUND_LEAF,
        drivers.RECORDED_UPDATE,
        NO_GRADIENT,
        NO_UPDATE,
    ],
)
def torch_descent(a: Any, X: Any, y: Any, step: float, n_steps: int) -> None:
    for _ in range(n_steps):
        loss = ((X @ a - y) ** 2).mean()
        a.grad = None
        loss.backward()
        with torch.no_grad():
            a -= step * a.grad


MultipleChoice(
    name="order_of_lines",
    answer="b",
    hints=["Which line writes `.grad`, and which line reads it?"],
    why="`backward` writes the gradient and `step` reads it. If it is cleared between the two, "
    "`step` finds nothing, and the parameters never move.",
    mistakes=[
        Mistake("misconception", "The forward pass neither reads nor writes `.grad`.", "a"),
        Mistake(
            "misconception",
            "By then the gradient has been used, and `.grad` is empty for the next iteration.",
            "c",
        ),
    ],
)

MultipleChoice(
    name="without_zero_grad",
    answer="c",
    hints=["`.grad` is now the sum of all the gradients so far. Is that zero at the minimiser?"],
    why="The sum of the old gradients carries the run past the minimiser, and it never fades. "
    "This is momentum with β = 1: a ball with no friction.",
    mistakes=[
        Mistake(
            "misconception",
            "It does arrive sooner. But when it arrives, is the sum of the gradients zero?",
            "a",
        ),
        Mistake(
            "misconception",
            "Beyond the minimiser the new gradients have the opposite sign, and the sum shrinks.",
            "b",
        ),
    ],
)

MultipleChoice(
    name="gradient_shape",
    answer="b",
    hints=["The update subtracts a multiple of `.grad` from the weights. What is their shape?"],
    why="A gradient has the shape of its parameter, and `nn.Linear` has a row for each output.",
    mistakes=[
        Mistake("misconception", "That was its shape in lesson 14. What is a row here?", "a"),
        Mistake(
            "misconception",
            "That is the shape of the layer's outputs. The loss is a mean over the examples, so "
            "the weights' gradient has no axis for them.",
            "c",
        ),
    ],
)


def imitate_network(change: Callable[[list[Any]], list[Any]]) -> Answer:
    return lambda *sizes: nn.Sequential(*change([*torch_network(*sizes)]))


@code(
    cases=cases.list_examples(2, 3, 2, make_array((1, -2))),
    generate=cases.draw_network,
    drive=drivers.evaluate_network,
    floats_only=True,
    measured="(scores for X, with weights that we chose)",
    hints=[
        "There are three `nn.Linear` layers. The middle one has `n_hidden` inputs and outputs.",
        "Put `nn.ReLU()` between each layer and the next, and nothing after the last.",
    ],
    why="The last layer gives scores, which may be negative. The loss applies the softmax.",
    mistakes=[
        Mistake(
            "no_activation",
            "With no ReLU between them, your layers make only one linear model.",
            imitate_network(lambda layers: layers[::2]),
        ),
        Mistake(
            "one_hidden_layer",
            "That network has one hidden layer. Two hidden layers take three `nn.Linear`.",
            imitate_network(lambda layers: layers[:2] + layers[4:]),
        ),
        Mistake(
            "relu_on_scores",
            "You apply ReLU to the scores too, so none of them can be negative.",
            imitate_network(lambda layers: [*layers, nn.ReLU()]),
        ),
        Mistake(
            "softmax_in_model",
            "Your network returns probabilities. The loss expects scores.",
            imitate_network(lambda layers: [*layers, nn.Softmax(dim=1)]),
        ),
        drivers.NOT_A_MODULE,
        drivers.NOT_REGISTERED,
    ],
)
def torch_network(n_in: int, n_hidden: int, n_out: int) -> Any:
    return nn.Sequential(
        nn.Linear(n_in, n_hidden),
        nn.ReLU(),
        nn.Linear(n_hidden, n_hidden),
        nn.ReLU(),
        nn.Linear(n_hidden, n_out),
    )


def imitate_epoch(
    loss: Loss = cross_entropy, clears: bool = True, advances: str = "after each update"
) -> Answer:
    def epoch(model: Any, loader: Any, optimizer: Any, scheduler: Any) -> None:
        for X, y in loader:
            if advances == "before each update":
                optimizer.zero_grad()
                optimizer.step()  # moves nothing, but keeps the scheduler from giving a warning
                scheduler.step()
            imitate_loop(loss, clears)(model, optimizer, X, y, 1)
            if advances == "after each update":
                scheduler.step()
        if advances == "after the epoch":
            scheduler.step()

    return epoch


def softmax_twice(Z: Any, y: Any) -> Any:
    return F.cross_entropy(Z.softmax(dim=1), y)


TWICE = "Your loss takes the softmax of a softmax. `F.cross_entropy` has its own, and wants scores."


@code(
    cases=cases.list_examples(*TINY_CLASSES, 0.5, 2, 0),
    generate=cases.add_momentum(cases.draw_epochs),
    drive=drivers.train_two_epochs,
    floats_only=True,
    measured="(parameters after two epochs)",
    hints=[
        "Begin with `for X_batch, y_batch in loader:`, and compute the loss on that mini-batch.",
        "Then come `zero_grad`, `backward`, the optimiser's `step` and the scheduler's `step`.",
    ],
    why="The scheduler moves on after the update, so the first update uses the first step size.",
    mistakes=[
        Mistake("never_cleared", ACCUMULATES, imitate_epoch(clears=False)),
        Mistake("softmax_twice", TWICE, imitate_epoch(softmax_twice)),
        Mistake("no_schedule", "Your step size never changes.", imitate_epoch(advances="never")),
        Mistake(
            "schedule_too_early",
            "Your schedule moves on before the update, so its first value is never used.",
            imitate_epoch(advances="before each update"),
        ),
        Mistake(
            "schedule_per_epoch",
            "Your step size changes once in an epoch. This schedule counts iterations.",
            imitate_epoch(advances="after the epoch"),
        ),
        NO_GRADIENT,
        NO_UPDATE,
    ],
)
def torch_epoch(model: Any, loader: Any, optimizer: Any, scheduler: Any) -> None:
    for X_batch, y_batch in loader:
        loss = F.cross_entropy(model(X_batch), y_batch)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        scheduler.step()


@code(
    cases=cases.list_examples(make_array(1, 1), *TINY_TABLE, 0.05, 3, 0),
    generate=cases.add_momentum(cases.draw_leaf_run),
    drive=drivers.train_leaf_with_optimizer,
    floats_only=True,
    measured="(the final a)",
    hints=["You have seen this swing in the explorer.", "How many times does each line run?"],
    why="`zero_grad` does not switch anything on. It empties `.grad` once, so it must be inside "
    "the loop.",
    mistakes=[
        Mistake("never_cleared", ACCUMULATES, imitate_leaf_loop(mse, clears=False)),
        Mistake("sum_not_mean", SUMMED, imitate_leaf_loop(summed_squares)),
        NO_GRADIENT,
        NO_UPDATE,
    ],
)
def restless(a: Any, optimizer: Any, X: Any, y: Any, n_steps: int) -> None:
    for _ in range(n_steps):
        loss = F.mse_loss(X @ a, y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


@code(
    cases=cases.list_examples(make_array(1, 1), *TINY_TABLE, 0.05, 3, 0),
    generate=cases.add_momentum(cases.draw_run_with_kink),
    drive=drivers.train_leaf_with_optimizer,
    floats_only=True,
    measured="(the final a)",
    hints=[
        "Print `a.grad` after `backward`. Then print `loss.grad_fn`.",
        "Compute the loss with tensors all the way: no `detach`, and `torch.abs` for `np.abs`.",
    ],
    why="numpy records no graph. A tensor made from its result is a new leaf, and the backward "
    "pass ends there.",
    mistakes=[
        Mistake("never_cleared", ACCUMULATES, imitate_leaf_loop(mean_absolute, clears=False)),
        Mistake(
            "wrong_loss", "Your loss is the MSE. This one has no squares.", imitate_leaf_loop(mse)
        ),
        drivers.THROUGH_NUMPY,
        NO_GRADIENT,
        NO_UPDATE,
    ],
)
def motionless(a: Any, optimizer: Any, X: Any, y: Any, n_steps: int) -> None:
    for _ in range(n_steps):
        loss = torch.abs(X @ a - y).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


@code(
    cases=cases.list_examples(TINY_TABLE[0][:, 1:], TINY_TABLE[1], 0.05, 3, 0),
    generate=cases.add_momentum(cases.draw_linear_run),
    drive=drivers.train_model,
    floats_only=True,
    measured="(weights and bias)",
    hints=[
        "Print the shapes of `model(X)`, of `y`, and of their difference.",
        "`.squeeze(1)` turns a column of shape (m, 1) into a vector of shape (m,).",
    ],
    why="`nn.Linear` returns a column. A column minus a vector is an m × m table, which compares "
    "every prediction with every label.",
    mistakes=[
        Mistake(
            "broadcast",
            "Your loss compares every prediction with every label. Print the shapes of the two.",
            imitate_loop(lambda predictions, y: ((predictions - y) ** 2).mean()),
        ),
        Mistake("never_cleared", ACCUMULATES, imitate_loop(mse, clears=False)),
        Mistake("sum_not_mean", SUMMED, imitate_loop(summed_squares)),
        NO_GRADIENT,
        NO_UPDATE,
    ],
)
def horizontal(model: Any, optimizer: Any, X: Any, y: Any, n_steps: int) -> None:
    for _ in range(n_steps):
        loss = ((model(X).squeeze(1) - y) ** 2).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()


@code(
    cases=cases.list_examples(*TINY_CLASSES, 0.5, 3, 0),
    generate=cases.add_momentum(cases.draw_classifier_run),
    drive=drivers.train_model,
    floats_only=True,
    measured="(weights and biases)",
    hints=["What did lesson 14's `cross_entropy` take as its first argument?"],
    why="`F.cross_entropy` applies the softmax itself. Given probabilities, it treats them as "
    "scores between 0 and 1, which are too close together to give a low loss.",
    mistakes=[
        Mistake("softmax_twice", TWICE, imitate_loop(softmax_twice)),
        Mistake("never_cleared", ACCUMULATES, imitate_loop(cross_entropy, clears=False)),
        NO_GRADIENT,
        NO_UPDATE,
    ],
)
def stalled(model: Any, optimizer: Any, X: Any, y: Any, n_steps: int) -> None:
    for _ in range(n_steps):
        loss = F.cross_entropy(model(X), y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
