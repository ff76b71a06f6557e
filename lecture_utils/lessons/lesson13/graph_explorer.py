"""The graph of an expression that the reader writes, as the array engine records it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from ...autodiff import Computed, Tensor, adjoints, backward_order, scatter_shares, unbroadcast
from ...core.cards import format_value
from ...core.tensor_guards import require_one_number
from ...drawing import Explorer, Steps, arrows, frame, label, panels, polyline, segments, styled
from ...drawing.marks import measure_text
from ...drawing.style import BLACK, BLUE, GREY, RED
from ...exercises.execution import GuardedRunner, UserCodeError
from ..shared.readouts import Readout
from .diagram import CORNERS, box, figures
from .layout import BOX, WIDTH, Link, lay_out

MOST_BOXES = 48  # beyond this the picture is several screens high
LONGEST_NAME = 16  # letters: more would not fit in a box
HALF = np.array([BOX / 2 - 0.08, 0.37])  # of a box, in inches
LINE = np.array([0, 0.225])  # from one line of text to the one above
GAP = 0.36  # between rows, at least
SLANT = 0.25  # the least slope of an edge: flatter ones are hard to tell apart
WORDS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "**": "power"}
WORDS |= {"@": "matmul", "neg": "negate", "T": "transpose"}


@dataclass(eq=False)
class Box:
    """A tensor, or one use of a constant."""

    name: str
    data: np.ndarray
    tensor: Tensor | None = None
    operands: list[Box] = field(default_factory=list)


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def record(f: Callable[..., Any], inputs: dict[str, Any]) -> tuple[Tensor, dict[Tensor, str]]:
    """Run f on a leaf for each input. Returns its output, and each leaf's name."""
    if not callable(f):
        raise TypeError("give the function itself, as in own_graph(lambda x: x * x, x=3)")
    try:
        inspect.signature(f).bind(**inputs)
    except (TypeError, ValueError) as error:
        advice = "give each input of f by name, as in own_graph(lambda x, y: x * y, x=3, y=2)"
        raise TypeError(f"{advice}: {error}") from None
    leaves = {name: Tensor(value) for name, value in inputs.items()}
    try:
        output = GuardedRunner()(lambda: f(**leaves))
    except UserCodeError as error:
        raise ValueError(f"f gave no result. {error}") from None
    require_one_number(output)
    return output, {leaf: cut(name, LONGEST_NAME) for name, leaf in leaves.items()}


def boxes_of(output: Tensor, names: dict[Tensor, str]) -> list[Box]:
    """The output's box first. The search ends as soon as there are too many."""

    def new(operand: Any) -> Box:
        if not isinstance(operand, Tensor):
            return Box("constant", operand)
        if isinstance(operand, Computed):
            return Box(WORDS.get(operand.name, operand.name), operand.data, operand)
        return Box(names.get(operand, "other leaf"), operand.data, operand)

    boxes = {id(output): new(output)}
    found = list(boxes.values())
    for user in found:  # the list grows as it is read
        for operand, _ in getattr(user.tensor, "operands", ()):
            if id(operand) not in boxes:
                boxes[id(operand)] = new(operand)
                found.append(boxes[id(operand)])
            user.operands.append(boxes[id(operand)])
        if len(found) > MOST_BOXES:
            raise ValueError(
                f"this graph has more than {MOST_BOXES} nodes, which is too many to draw. "
                "Draw a part of it, or use arrays in place of a loop"
            )
    if not any(each.tensor in names for each in found):
        raise ValueError("no graph leads from f's inputs to its result: did .data cut it?")
    return found


def contents(what: str, array: np.ndarray) -> str:
    return f"{what} shape {array.shape}" if np.ndim(array) else f"{what} {figures(float(array))}"


def origin(tensor: Tensor, adjoint: dict[Tensor, np.ndarray]) -> Readout:
    """The shares that make up a tensor's adjoint."""
    products = [
        vjp(g) for user, g in adjoint.items() for operand, vjp in user.edges if operand is tensor
    ]
    shares = [
        scatter_shares([p], tensor.shape) if isinstance(p, tuple) else unbroadcast(p, tensor.shape)
        for p in products
    ]
    if not shares:
        return Readout("The backward pass starts at the output, whose adjoint is 1.", shares=[])
    terms = [adjoint[tensor], *shares] if len(shares) > 1 else shares
    total, *parts = (format_value(term, 4).replace("-", "−") for term in terms)
    text = " = ".join(filter(None, [total, " + ".join(parts).replace("+ −", "− ")]))
    return Readout(
        "The marked node gets {count:count share}. Its adjoint is {text}",
        count=len(shares),
        text=cut(text, 58),  # to stay on one line
        shares=shares,
    )


def fitted(ax: Axes, at: Any, text: str, colour: str, bold: bool = False) -> None:
    """A line of text, made smaller if it would not fit in a box."""
    width = measure_text(text, mpl.rcParams["font.size"], bold)[1] / 72
    label(ax, at, text, colour, min(0.85, 1.85 * HALF[0] / width), bold)


def row_heights(links: list[Link]) -> np.ndarray:
    gaps: dict[int, float] = {}
    for link in links:
        gaps[link.row] = max(gaps.get(link.row, GAP), SLANT * abs(link.upper - link.lower))
    return np.cumsum([0, *(gap + 2 * HALF[1] for gap in gaps.values())])


def draw_links(ax: Axes, links: list[Link], heights: np.ndarray, colour: str) -> None:
    for passing in True, False:
        if chosen := [link for link in links if (link.user is None) == passing]:
            tops = np.array([(each.upper, heights[each.row + 1] - HALF[1]) for each in chosen])
            ends = np.array([(each.lower, heights[each.row] + HALF[1]) for each in chosen])
            if passing:
                lanes = np.vstack([ends, ends - (0, 2 * HALF[1])])
                segments(ax, np.vstack([tops, ends]), lanes, colour, 0.6)
            else:
                arrows(ax, tops, ends - tops, colour, 0.6)


def softplus_of_product(x: Tensor, y: Tensor) -> Tensor:
    u = x * y
    return (1 + u.exp()).log() - u


@styled()
def own_graph(f: Callable[..., Any] | None = None, /, **inputs: Any) -> Explorer:
    """The graph of f at these inputs, given by name, and the backward pass through it."""
    if f is None:
        f, inputs = softplus_of_product, {"x": 0.5, "y": 2} | inputs
    output, names = record(f, inputs)
    boxes = boxes_of(output, names)
    places, links = lay_out({each: each.operands for each in boxes}, boxes[0])
    heights = row_heights(links)
    centres = {each: np.array([x, heights[row]]) for each, (row, x) in places.items()}
    top = heights[-1] + 0.45
    figure, (ax,) = panels(height=top + 0.95)
    box_of, adjoint = {each.tensor: each for each in boxes}, adjoints(output)
    unused = next(
        (f" ({name} is not used)" for leaf, name in names.items() if leaf not in box_of), ""
    )
    title = f"The graph of your expression, from the top down{unused}"
    frame(ax, title, "", "", ((0, WIDTH), (-0.45, top)))
    ax.set_axis_off()
    draw_links(ax, links, heights, GREY)
    for each, centre in centres.items():
        box(ax, centre, HALF, GREY if each.tensor is None else BLUE)
        fitted(ax, centre + LINE, each.name, BLACK, bold=True)
        fitted(ax, centre, contents("value", each.data), BLUE)
    order = backward_order(output)
    readouts = {tensor: origin(tensor, adjoint) for tensor in order}

    def draw(steps: int) -> str:
        for tensor in order[:steps]:
            fitted(ax, centres[box_of[tensor]] - LINE, contents("adjoint", adjoint[tensor]), RED)
        tensor = order[steps - 1]
        polyline(ax, centres[box_of[tensor]] + HALF * CORNERS, RED)
        draw_links(ax, [link for link in links if link.operand is box_of[tensor]], heights, RED)
        return readouts[tensor]

    return Explorer(
        figure,
        draw,
        f"A computational graph of {len(boxes)} boxes, with the output at the bottom. Each "
        "box shows an input, a constant or an operation, with its value or shape, and its adjoint.",
        steps=Steps(range(1, len(order) + 1), label="finished adjoints"),
    )
