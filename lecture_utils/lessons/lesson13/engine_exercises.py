# A solution is shown as it stands, so its inner function has no annotations.
# mypy: allow-untyped-defs
"""The five stages of the learner's own engine."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...exercises.kinds import Mistake, code
from ..shared.mistakes import make_variants
from .array_cases import draw_binary_operation, draw_unary_operation
from .graph_cases import (
    Graph,
    describe_order,
    describe_turn,
    draw_graph,
    draw_turn,
    measure_adjoints,
    measure_order,
    measure_turn,
    run_backward_pass,
    run_ordering,
    run_turn,
)
from .nodes import Node, example

Adjoints = dict[Node, float]
PassBack = Callable[[Node, Adjoints], Adjoints]


def replace_derivatives(operation: str, wrong: Callable[..., Any]) -> Callable[..., Any]:
    """The right rules, with other local derivatives for one operation."""

    def rule(name: str, *operands: float) -> Any:
        right = (binary_rule if len(operands) == 2 else unary_rule)(name, *operands)
        return np.append(right[0], wrong(*operands)) if name == operation else right

    return rule


@code(
    generate=draw_binary_operation,
    hints=[
        'Begin with `if symbol == "+": return a + b, 1, 1`, and treat the others in the same way.',
        "To differentiate a / b with respect to b, write it as a times b to the power −1.",
    ],
    why="Each rule knows one operation, and nothing about the rest of the graph.",
    mistakes=[
        Mistake(
            "swapped",
            "In a product, the derivative with respect to one factor is the other factor.",
            replace_derivatives("*", lambda a, b: (a, b)),
        ),
        Mistake(
            "sign", "When b grows, a − b falls.", replace_derivatives("-", lambda a, b: (1, 1))
        ),
        Mistake(
            "sign",
            "The quotient's derivative with respect to b has the wrong sign.",
            replace_derivatives("/", lambda a, b: (1 / b, a / b**2)),
        ),
        Mistake(
            "no_square",
            "The derivative of 1 / b has b² below the line, and yours has b.",
            replace_derivatives("/", lambda a, b: (1 / b, -a / b)),
        ),
        Mistake(
            "value_missing",
            "Your two derivatives are right. Return the value too, in front of them.",
            lambda symbol, a, b: binary_rule(symbol, a, b)[1:],
        ),
    ],
)
def binary_rule(symbol: str, a: float, b: float) -> tuple[float, float, float]:
    if symbol == "+":
        return a + b, 1, 1
    if symbol == "-":
        return a - b, 1, -1
    if symbol == "*":
        return a * b, b, a
    return a / b, 1 / b, -a / b**2


@code(
    generate=draw_unary_operation,
    hints=["Lesson 09 showed that the derivative of tanh a is 1 − (tanh a)²."],
    why="For exp and tanh, the derivative can be computed from the value, which we already have.",
    mistakes=[
        Mistake(
            "operand_for_value",
            "For tanh you square a itself. The formula squares tanh a.",
            replace_derivatives("tanh", lambda a: 1 - a**2),
        ),
        Mistake(
            "no_square",
            "Your derivative of tanh is 1 − tanh a. A square is missing.",
            replace_derivatives("tanh", lambda a: 1 - np.tanh(a)),
        ),
        Mistake(
            "value_for_operand",
            "For log you divide by the value, log a. The derivative divides by a itself.",
            replace_derivatives("log", lambda a: 1 / np.log(a)),
        ),
    ],
)
def unary_rule(name: str, a: float) -> tuple[float, float]:
    if name == "exp":
        return np.exp(a), np.exp(a)
    if name == "log":
        return np.log(a), 1 / a
    return np.tanh(a), 1 - np.tanh(a) ** 2


def make_pass_back(update: Callable[[float, float, float], float]) -> PassBack:
    """An operand's new adjoint is update(its old one, the node's, the local derivative)."""

    def imitation(node: Node, adjoint: Adjoints) -> Adjoints:
        for operand, local in node.edges:
            adjoint[operand] = update(adjoint[operand], adjoint[node], local)
        return adjoint

    return imitation


def pass_back_recursively(node: Node, adjoint: Adjoints) -> Adjoints:
    for operand, local in node.edges:
        adjoint[operand] += adjoint[node] * local
        pass_back_recursively(operand, adjoint)
    return adjoint


@code(
    generate=draw_turn,
    drive=run_turn,
    measure=measure_turn,
    words=describe_turn,
    hints=[
        "Loop with `for operand, local in node.edges:`.",
        "An operand's share is `adjoint[node]` times the local derivative. It may already have "
        "shares from other nodes.",
    ],
    why="The `+=` is the sum at a fork. It also handles a * a, which has two edges to one operand.",
    mistakes=[
        Mistake(
            "overwritten",
            "The new share replaces what the operand already had. At a fork, shares must be added.",
            make_pass_back(lambda old, own, local: own * local),
        ),
        Mistake(
            "no_chain_rule",
            "You add the local derivative alone. That is right only if the node's adjoint is 1.",
            make_pass_back(lambda old, own, local: old + local),
        ),
        Mistake(
            "no_local_derivative",
            "You pass the node's adjoint on unchanged. That is right only for a sum.",
            make_pass_back(lambda old, own, local: old + own),
        ),
        Mistake(
            "recursive",
            "You also give each operand its turn. A fork then passes on an unfinished adjoint, and "
            "does so again at its own turn. Stage 5 calls this function for each node.",
            pass_back_recursively,
        ),
        Mistake(
            "copied",
            "Your numbers are right, but they are in a copy. Change the given dictionary itself.",
            lambda node, adjoint: pass_back(node, dict(adjoint)),
        ),
    ],
)
def pass_back(node: Node, adjoint: Adjoints) -> Adjoints:
    for operand, local in node.edges:
        adjoint[operand] += adjoint[node] * local
    return adjoint


def list_by_path(node: Node, side: int = 1) -> list[Node]:
    """Plain recursion. With side −1 it takes the right operand first."""
    return [node, *(n for operand, _ in node.edges[::side] for n in list_by_path(operand, side))]


def list_in_preorder(output: Node, side: int) -> list[Node]:
    return list(dict.fromkeys(list_by_path(output, side)))


def list_breadth_first(output: Node, side: int) -> list[Node]:
    order = [output]
    for node in order:
        order += [n for n in dict(node.edges[::side]) if n not in order]
    return order


@code(
    cases=lambda rng: [(Graph(example()),)],
    generate=lambda rng, size: (draw_graph(rng, size),),
    drive=run_ordering,
    measure=measure_order,
    words=describe_order,
    hints=[
        "Write a function `visit(node)` inside yours. It can use your list, and can call itself.",
        "`visit` does nothing for a node that it has seen. Otherwise it visits each operand, and "
        "only then appends the node.",
        "Call `visit(output)`. The list then has the output last, so reverse it.",
    ],
    why="A node is appended only after all its operands. So in the reversed list it comes before "
    "them. Any other order with this property is right too.",
    otherwise=Mistake(
        "wrong_order", "The list must have each node once, and after every node that uses it."
    ),
    mistakes=[
        Mistake(
            "not_reversed",
            "That is an order for the forward pass: operands come first. Reverse it.",
            lambda output: backward_order(output)[::-1],
        ),
        Mistake(
            "once_for_each_path",
            "A node is listed once for each path from it to the output, as plain recursion does. "
            "Remember which nodes you have seen.",
            list_by_path,
        ),
        *make_variants(
            "listed_on_arrival",
            "You follow one operand as deep as it goes, and list each node when you first meet it. "
            "A fork is then listed before a user that you meet later.",
            *(partial(list_in_preorder, side=side) for side in (1, -1)),
        ),
        *make_variants(
            "breadth_first",
            "You list the nodes by their shortest distance from the output. A fork with a short "
            "path and a long one then comes too early.",
            *(partial(list_breadth_first, side=side) for side in (1, -1)),
        ),
        Mistake(
            "no_leaves",
            "The leaves are missing. They pass nothing on, but they need adjoints too.",
            lambda output: [node for node in backward_order(output) if node.edges],
        ),
    ],
)
def backward_order(output: Node) -> list[Node]:
    order, seen = [], set()

    def visit(node):
        if node not in seen:
            seen.add(node)
            for operand, _ in node.edges:
                visit(operand)
            order.append(node)

    visit(output)
    return order[::-1]


def make_backward_pass(
    start: Callable[[Node, bool], float], turns: int | None = None
) -> Callable[..., Any]:
    """A backward pass in which a node starts at start(node, whether it is the output)."""

    def imitation(order: list[Node], pass_back: PassBack) -> Adjoints:
        adjoint = {node: float(start(node, node is order[0])) for node in order}
        for node in order[:turns]:
            pass_back(node, adjoint)
        return adjoint

    return imitation


@code(
    cases=lambda rng: [(Graph(example()),)],
    generate=lambda rng, size: (draw_graph(rng, size),),
    drive=partial(run_backward_pass, pass_back),
    measure=measure_adjoints,
    words=lambda table, graph: table.formula,
    hints=[
        "`{node: 0.0 for node in order}` makes the dictionary. One entry must not be 0.",
        "The output is `order[0]`. Call `pass_back(node, adjoint)` for each node in turn.",
    ],
    why="The derivative of the output with respect to itself is 1. Every other adjoint is a sum of "
    "shares, so it starts at 0.",
    mistakes=[
        Mistake(
            "output_at_zero",
            "Every adjoint is 0. What is the derivative of the output with respect to itself?",
            make_backward_pass(lambda node, is_output: 0),
        ),
        Mistake(
            "all_at_one",
            "Every adjoint starts at 1. Only the output's should: the others collect a sum.",
            make_backward_pass(lambda node, is_output: 1),
        ),
        Mistake(
            "value_for_adjoint",
            "The output's adjoint starts at its value. An adjoint is a derivative.",
            make_backward_pass(lambda node, is_output: node.value * is_output),
        ),
        Mistake(
            "one_turn_only",
            "Only the output's operands get a share. That happens if the output has its turn last, "
            "or if no other node has one. The list is already in the backward order.",
            make_backward_pass(lambda node, is_output: is_output, turns=1),
        ),
    ],
)
def backward_pass(order: list[Node], pass_back: PassBack) -> Adjoints:
    adjoint = dict.fromkeys(order, 0.0)
    adjoint[order[0]] = 1.0
    for node in order:
        pass_back(node, adjoint)
    return adjoint
