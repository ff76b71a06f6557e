"""Lesson 13's exercises on vector-Jacobian products, and on the array engine."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...autodiff import Tensor
from ...core.cards import format_value
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.mistakes import SUM_NUDGE, make_variants
from .array_cases import (
    differentiate_loss,
    draw_broadcast,
    draw_index,
    draw_logistic_problem,
    draw_product,
    draw_tanh_operand,
)


@code(
    generate=draw_tanh_operand,
    hints=["Each entry is a scalar rule: its adjoint, times its local derivative. Use `*`."],
    why="The Jacobian is diagonal, so we multiply by its diagonal and never build it.",
    mistakes=[
        Mistake(
            "no_chain_rule",
            "That is the local derivative alone. The adjoint g must be used too.",
            lambda g, x: 1 - np.tanh(x) ** 2,
        ),
        Mistake(
            "operand_for_value",
            "You square x itself. The derivative of tanh squares tanh x.",
            lambda g, x: g * (1 - x**2),
        ),
        *make_variants(
            "dot_product",
            "A dot product adds all the shares into one number. Each entry of x needs its own.",
            lambda g, x: g @ (1 - np.tanh(x) ** 2),
            lambda g, x: np.dot(g, 1 - np.tanh(x) ** 2),
        ),
    ],
)
def tanh_vjp(g: np.ndarray, x: np.ndarray) -> np.ndarray:
    return g * (1 - np.tanh(x) ** 2)


NO_TRANSPOSE = (
    "A transpose is missing. With square matrices the shapes still fit, so there is no error, "
    "and only the numbers are wrong."
)
WRONG_SIDE = "The two factors are right, but in the wrong order. Check the shapes of a 2 × 3 case."
OWN_FACTOR = "As for numbers, the adjoint of one factor uses the value of the other factor."
TRANSPOSED = "That is the transpose of the answer. An adjoint has the shape of its own array."


@code(
    generate=draw_product,
    hints=["The result must have A's shape, m × n. G is m × p, and B is n × p."],
    why="Entry (i, k) of A touches row i of C, through row k of B. Its adjoint is the dot product "
    "of row i of G with row k of B.",
    mistakes=[
        Mistake("missing_transpose", NO_TRANSPOSE, lambda G, A, B: G @ B),
        Mistake("wrong_side", WRONG_SIDE, lambda G, A, B: B.T @ G),
        Mistake("own_factor", OWN_FACTOR, lambda G, A, B: G @ A.T),
        Mistake("transposed", TRANSPOSED, lambda G, A, B: B @ G.T),
    ],
)
def left_vjp(G: np.ndarray, A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return G @ B.T


@code(
    generate=draw_product,
    hints=[
        "Entry (k, j) of B appears in every entry of column j of C. What multiplies it there?",
        "The result must have B's shape, n × p. A is m × n, and G is m × p.",
    ],
    why="Entry (k, j) of B touches column j of C, through column k of A. Its adjoint is the dot "
    "product of column k of A with column j of G.",
    mistakes=[
        Mistake("missing_transpose", NO_TRANSPOSE, lambda G, A, B: A @ G),
        Mistake("wrong_side", WRONG_SIDE, lambda G, A, B: G @ A.T),
        Mistake("own_factor", OWN_FACTOR, lambda G, A, B: B.T @ G),
        Mistake("transposed", TRANSPOSED, lambda G, A, B: G.T @ A),
    ],
)
def right_vjp(G: np.ndarray, A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return A.T @ G


MultipleChoice(
    name="repeated_entry",
    answer="c",
    hints=["Raise b₁ by a little. Which entries of Z change, and what does each do to f?"],
    why="Each entry of b is used in both rows, so it is a fork. Its two shares are added.",
    mistakes=[
        Mistake("misconception", "That is the first row alone. Is b used in the second too?", "a"),
        Mistake("misconception", "That is the mean of the rows. What happens at a fork?", "b"),
        Mistake(
            "misconception", "An adjoint has the shape of its own array, and b has 3 entries.", "d"
        ),
    ],
)


def make_reduction(
    reduce: Callable[..., Any], lead: int = 0, keepdims: bool = True
) -> Callable[..., Any]:
    """The solution with another reduction, with extra axes taken from `lead`, or losing axes."""

    def imitation(g: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        while g.ndim > len(shape):
            g = reduce(g, axis=lead)
        ones = tuple(axis for axis, size in enumerate(shape) if size == 1)
        return reduce(g, axis=ones, keepdims=keepdims)

    return imitation


@code(
    generate=draw_broadcast,
    hints=[
        "First: `while g.ndim > len(shape)`, sum over axis 0.",
        "Then loop with `for axis, size in enumerate(shape)`. `keepdims=True` makes a sum leave "
        "an axis of size 1 in place.",
    ],
    why="Each copy of an entry is one use of it, and the shares of all the uses are added.",
    mistakes=[
        Mistake(
            "not_undone",
            "You return g as it is. It has an entry for each copy, and not for each original.",
            lambda g, shape: g,
        ),
        Mistake(
            "mean_not_sum",
            "You take the mean over the copies. An entry that is used more often has more effect.",
            make_reduction(np.mean),
        ),
        Mistake(
            "wrong_axis",
            "You remove the extra axes on the right. Broadcasting adds them on the left.",
            make_reduction(np.sum, lead=-1),
        ),
        *make_variants(
            "wrong_axis",
            "You always sum over the same axis. Which axes were repeated depends on `shape`.",
            lambda g, shape: g.sum(axis=0),
            lambda g, shape: g.sum(axis=1),
        ),
        Mistake(
            "not_undone",
            "You remove the extra axes, but an axis of size 1 was repeated too.",
            lambda g, shape: g.sum(axis=tuple(range(g.ndim - len(shape)))),
        ),
        Mistake(
            "axis_lost",
            "An axis of size 1 has gone, so the result does not have the given shape.",
            make_reduction(np.sum, keepdims=False),
        ),
    ],
)
def undo_broadcast(g: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    while g.ndim > len(shape):
        g = g.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1:
            g = g.sum(axis=axis, keepdims=True)
    return g


def assign_shares(g: np.ndarray, index: list[int], n: int) -> np.ndarray:
    adjoint = np.zeros(n)
    adjoint[index] = g
    return adjoint


@code(
    generate=draw_index,
    hints=["Start from `np.zeros(n)`, and loop over `zip(index, g)`."],
    why="An entry that is taken twice is a fork. One that is never taken has the adjoint 0.",
    mistakes=[
        Mistake(
            "overwritten",
            "An entry that was taken twice keeps only its last share. With a list as the index, "
            "even `+=` does this in numpy. A loop with one entry at a time does not.",
            assign_shares,
        ),
        Mistake(
            "no_chain_rule",
            "You count how often each entry was taken. Each use must bring its own entry of g.",
            lambda g, index, n: index_vjp(np.ones_like(g), index, n),
        ),
    ],
)
def index_vjp(g: np.ndarray, index: list[int], n: int) -> np.ndarray:
    adjoint = np.zeros(n)
    for i, share in zip(index, g):
        adjoint[i] += share
    return adjoint


@code(
    generate=draw_logistic_problem,
    drive=differentiate_loss,
    measure=lambda result, *_: np.append(result["loss"], result["gradient"]),
    words=lambda result, *_: ", ".join(
        f"{name} {format_value(result[name], 7)}" for name in result
    ),
    hints=[
        "`scores = X @ a` is a tensor. Write `scores.exp()` in place of `np.exp(scores)`.",
        "Methods can follow brackets: `(1 + z).log()`. End with `.mean()`.",
    ],
    why="You wrote only the loss. The engine found the gradient that lesson 08 had to derive.",
    mistakes=[
        Mistake("sum_not_mean", SUM_NUDGE, lambda a, X, y: len(y) * tensor_log_loss(a, X, y)),
        *make_variants(
            "graph_cut",
            "Your loss is right, but the gradient misses a term. Whatever is computed from `.data` "
            "is a constant to the engine.",
            lambda a, X, y: (np.logaddexp(0, X @ a.data) - y * (X @ a)).mean(),
            lambda a, X, y: Tensor(tensor_log_loss(a, X, y).data),
        ),
        Mistake(
            "sign",
            "The label times the score must be subtracted.",
            lambda a, X, y: tensor_log_loss(a, X, -y),
        ),
    ],
)
def tensor_log_loss(a: Any, X: Any, y: np.ndarray) -> Tensor:
    scores = X @ a
    return ((1 + scores.exp()).log() - y * scores).mean()


Number(
    name="backward_twice",
    answer=12,
    hints=["One call gives 6. Does `.backward()` replace what is in `.grad`, or add to it?"],
    why="Each call adds the gradient, 6, to what `.grad` already holds.",
    mistakes=[
        Mistake("misconception", "That is the derivative. Does the second call replace it?", 6),
        Mistake("misconception", "That is the second derivative. The same pass runs twice.", 2),
    ],
)

MultipleChoice(
    name="two_kinks",
    answer="a",
    hints=["The engine never sees that f(x) = x. What does each `relu` pass back at 0?"],
    why="Each `relu` is at its kink, where its rule passes back 0. The engine differentiates the "
    "operations, and does not know that their kinks cancel.",
    mistakes=[
        Mistake("misconception", "That is the true derivative. Follow the engine's rules.", "b"),
        Mistake("misconception", "The rule for `relu` gives a number at its kink too.", "c"),
    ],
)
