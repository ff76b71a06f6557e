"""Explorers of lesson 13 on the running example: its paths, and the passes through it."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
    arrows,
    contours,
    curve,
    dots,
    frame,
    label,
    panels,
    styled,
)
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, RED
from ..shared.explorers import make_range
from ..shared.readouts import Readout, format_pair
from .diagram import draw_edges, draw_forward, figures, graph_panel, symbol, write
from .engine_exercises import backward_pass, pass_back
from .nodes import Node, build, example

PATHS = {"x₁ → v → f": (0, 3, 4), "x₁ → u → f": (0, 2, 4), "x₁ → u → v → f": (0, 2, 3, 4)}


def objective(x: Any) -> Any:
    return x[0] * x[1] * (x[0] * x[1] + x[0])


def factor(value: float) -> str:
    return f"({figures(value)})" if value < 0 else figures(value)


def input_panel(ax: Axes) -> Handle:
    """The plane of the two inputs. Halves keep the arithmetic easy to follow."""
    frame(ax, "The inputs", "x₁", "x₂", ((-5.3, 5.3), (-5.3, 5.3)), equal=True)
    contours(ax, objective, [-2, -0.5, 1, 6, 20, 54, 120, 250, 500])
    return Handle(ax, "inputs", (3, 2), snap=lambda x: np.clip(np.round(2 * x) / 2, -3, 3))


@styled()
def graph_paths() -> Explorer:
    """The three paths from x₁ to f, and what each adds to the derivative."""
    figure, (left, right) = panels(1, 2.1, height=4.3)
    graph_panel(right, "Multiply along a path, and add the paths")

    def draw(point: np.ndarray, path: str) -> str:
        nodes = build(example(*point))
        edges = {name: list(pairwise(nodes[i] for i in PATHS[name])) for name in PATHS}
        factors = {name: [dict(b.edges)[a] for a, b in edges[name]] for name in PATHS}
        products = [math.prod(factors[name]) for name in PATHS]
        draw_forward(right, nodes, len(nodes))
        draw_edges(right, edges[path], GOLD, 1.7)
        return Readout(
            "This path: {along} = {product}.   All three: ∂f/∂x₁ = {terms} = {total}.",
            along=" × ".join(map(factor, factors[path])),
            product=figures(math.prod(factors[path])),
            terms=" + ".join(map(factor, products)),
            total=figures(sum(products)),
            products=products,
        )

    return Explorer(
        figure,
        draw,
        "A graph of five boxes leads from x₁ and x₂ through u and v to f. Each edge carries its "
        "local derivative, and one of the three paths from x₁ to f is marked.",
        point=input_panel(left),
        path=Choice("path", PATHS, "x₁ → u → v → f"),
    )


@styled()
def dual_tangent() -> Explorer:
    """One pass of forward mode, beside the slice of f whose derivative it finds."""
    figure, (left, right) = panels(2.3, 1, height=4.4)
    graph_panel(left, "Each node has a value and a tangent")
    frame(right, "f along the seed", "t", "f(x + t · seed)", ((-1, 1), (0, 150)))
    nodes = build(example())
    x1, x2, *computed = nodes

    def draw(first: float, second: float) -> str:
        tangent = {x1: first, x2: second}
        for node in computed:
            tangent[node] = sum(local * tangent[operand] for operand, local in node.edges)
        draw_forward(left, nodes, len(nodes))
        for node in nodes:
            write(left, node, 1, "tangent", tangent[node], GREEN)
        output = nodes[-1]
        curve(right, lambda t: objective((x1.value + t * first, x2.value + t * second)))
        curve(right, lambda t: output.value + t * tangent[output], GREEN, linestyle="--")
        dots(right, (0, output.value), BLACK, 1.3)
        return Readout(
            "With the seed ({first:g}, {second:g}), the tangent of f is {text}: the slope of the "
            "dashed line.",
            first=first,
            second=second,
            text=figures(tangent[output]),
            tangent=tangent[output],
        )

    return Explorer(
        figure,
        draw,
        "Each box of the graph holds a value and a tangent. Beside it, a straight line whose slope "
        "is the tangent of f touches the curve of f along the seed.",
        first=Slider("tangent of x₁", make_range(-1, 1, 0.1), 1),
        second=Slider("tangent of x₂", make_range(-1, 1, 0.1), 0),
    )


class Moment(NamedTuple):
    """How many nodes have values, the adjoints so far, the edges just used, and what happened."""

    known: int
    adjoint: dict[Node, float]
    edges: list[tuple[Node, Node]]
    words: str


def moments(nodes: list[Node], turns: str = "fvu", overwrite: bool = False) -> Iterator[Moment]:
    """Both passes, an operation at a time. `turns` is the order of the backward pass."""
    yield Moment(2, {}, [], "Only the inputs have values so far.")
    for known, node in enumerate(nodes[2:], 3):
        words = f"Forward: {symbol(node)} = {figures(node.value)}. Its edges get local derivatives."
        yield Moment(known, {}, [(operand, node) for operand, _ in node.edges], words)
    adjoint = dict.fromkeys(nodes, 0.0) | {nodes[-1]: 1.0}
    yield Moment(len(nodes), adjoint, [], "The adjoint of f is 1. All the others start at 0.")
    named = {node.name: node for node in nodes}
    for node in map(named.__getitem__, turns):
        for operand, local in node.edges:
            old, share = adjoint[operand], adjoint[node] * local
            adjoint = adjoint | {operand: share if overwrite else old + share}
            outcome = (
                f"It replaces {figures(old)}"
                if overwrite
                else f"Now {symbol(operand)} has {figures(old)} + {factor(share)} = "
                f"{figures(old + share)}"
            )
            words = (
                f"Backward: {symbol(node)} gives {symbol(operand)} the share "
                f"{factor(adjoint[node])} × {factor(local)} = {figures(share)}. {outcome}."
            )
            yield Moment(len(nodes), adjoint, [(node, operand)], words)


def draw_moment(plane: Axes, ax: Axes, nodes: list[Node], history: list[Moment], step: int) -> str:
    """One moment of the passes, or after the last one the gradient that they found."""
    known, adjoint, edges, words = history[min(step, len(history) - 1)]
    finished = step == len(history)
    edges = [] if finished else edges
    draw_forward(ax, nodes, known, without=edges[0][::-1] if adjoint and edges else None)
    draw_edges(ax, edges, RED if adjoint else BLUE, 1.7)
    for node, number in adjoint.items():
        write(ax, node, 1, "adjoint", number, RED)
    if not finished:
        return Readout("{words}", words=words, adjoints=list(adjoint.values()))
    point = [leaf.value for leaf in nodes[:2]]
    correct = backward_pass(nodes[::-1], pass_back)
    for node in nodes:
        if adjoint[node] != correct[node]:  # halves are multiplied and added with no rounding
            write(ax, node, 2.3, "true:", correct[node], BLACK)
    found, true = (np.array([each[leaf] for leaf in nodes[:2]]) for each in (adjoint, correct))
    scale = 2.2 / (max(np.hypot(*found), np.hypot(*true)) or 1)  # the longer arrow fits the panel
    right = np.allclose(found, true)
    if not right:
        arrows(plane, point, scale * true, BLACK, 0.7)
    arrows(plane, point, scale * found, RED)
    verdict = "That is the gradient." if right else "But the gradient is {black}, in black."
    return Readout(
        "The inputs' adjoints are {red}, in red. " + verdict,
        red=format_pair(found, figures),
        black=format_pair(true, figures),
        found=found,
        right=right,
    )


LAST_STEP = len(list(moments(build(example()))))


@styled()
def two_passes() -> Explorer:
    """Values go forward and adjoints go backward, an operation at a time."""
    figure, (left, right) = panels(1, 2.1, height=4.3)
    graph_panel(right, "Values go forward, and adjoints go backward")

    def draw(point: np.ndarray, steps: int) -> str:
        nodes = build(example(*point))
        return draw_moment(left, right, nodes, list(moments(nodes)), steps)

    return Explorer(
        figure,
        draw,
        "After both passes, each box of the graph holds a value and an adjoint. The adjoints of "
        "the two inputs form an arrow that crosses the contours of f at a right angle.",
        point=input_panel(left),
        steps=Steps(LAST_STEP, label="operations"),
    )


@styled()
def broken_passes() -> Explorer:
    """The backward pass with one of its two usual bugs."""
    figure, (left, right) = panels(1, 2.1, height=4.3)
    graph_panel(right, "A bug at a fork loses some paths")
    bugs = {"overwrite": ("fvu", True), "u before v": ("fuv", False), "none": ("fvu", False)}

    def draw(point: np.ndarray, bug: str, steps: int) -> str:
        nodes = build(example(*point))
        label(right, (8.65, 3.65), "bug:", BLACK, 0.86)
        label(right, (8.65, 3.15), bug, BLACK, 0.86, bold=True)
        return draw_moment(left, right, nodes, list(moments(nodes, *bugs[bug])), steps)

    return Explorer(
        figure,
        draw,
        "A backward pass that overwrites adjoints ends with wrong numbers at u and both inputs. "
        "The right number stands under each. Its arrow is much shorter than the true gradient.",
        point=input_panel(left),
        bug=Choice("bug", bugs),
        steps=Steps(LAST_STEP, label="operations"),
    )
