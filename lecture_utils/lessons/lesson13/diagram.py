"""The running example's graph on a panel: its boxes stand still, and its numbers move."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from ...drawing import arrows, frame, label, polyline
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GREY
from .nodes import Node, build, example

FORMULAS = {"x1": "x₁", "x2": "x₂", "u": "u = x₁x₂", "v": "v = u + x₁", "f": "f = uv"}
CENTRES = {"x1": (0, 3.4), "x2": (0, 0), "u": (4.2, 0), "v": (6.3, 3.4), "f": (8.4, 0)}
HALF = np.array([1.2, 0.82])  # of a box
CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
LINE = np.array([0, 0.5])  # from one line of text to the one above


def figures(value: float) -> str:
    """Four significant digits, and no more than it takes."""
    return f"{round(value, 9) + 0:.4g}".replace("-", "−")


def symbol(node: Node) -> str:
    return FORMULAS[node.name].split()[0]


def box(ax: Axes, centre: np.ndarray, half: np.ndarray, colour: str) -> None:
    fill_polygon(ax, centre + half * CORNERS, colour, 0.08)
    polyline(ax, centre + half * CORNERS, colour, 0.45)


def ends(operand: Node, node: Node) -> tuple[np.ndarray, np.ndarray]:
    """Where an edge leaves one box, and where it meets the other."""
    start, end = np.array(CENTRES[operand.name]), np.array(CENTRES[node.name])
    inside = (end - start) / np.max(np.abs(end - start) / (HALF + 0.1))
    return start + inside, end - inside


def graph_panel(ax: Axes, title: str) -> None:
    frame(ax, title, "", "", ((-1.3, 9.7), (-1.4, 4.3)))
    ax.set_axis_off()
    for node in build(example()):
        centre = np.array(CENTRES[node.name])
        box(ax, centre, HALF, BLUE)
        label(ax, centre + LINE, FORMULAS[node.name], bold=True)


def write(ax: Axes, node: Node, row: float, what: str, value: float, colour: str) -> None:
    """A line of text for a node. Row 0 is under its formula, and row 2 is below its box."""
    label(ax, CENTRES[node.name] - row * LINE, f"{what} {figures(value)}", colour, 0.86)


def draw_edges(ax: Axes, edges: Iterable[tuple[Node, Node]], colour: str, weight: float) -> None:
    """An arrow from the first node of each pair to the second."""
    if pairs := [ends(*edge) for edge in edges]:
        tails, tips = np.swapaxes(pairs, 0, 1)
        arrows(ax, tails, tips - tails, colour, weight)


def draw_forward(
    ax: Axes, nodes: list[Node], known: int, without: tuple[Node, Node] | None = None
) -> None:
    """The edges, with the values and local derivatives of the first `known` nodes."""
    edges = [(operand, node) for node in nodes for operand, _ in node.edges]
    draw_edges(ax, [edge for edge in edges if edge != without], GREY, 0.6)
    for node in nodes[:known]:
        write(ax, node, 0, "value", node.value, BLUE)
        for operand, local in node.edges:
            start, end = ends(operand, node)
            beside = (0, 0.36) if start[1] == end[1] else (0.8, 0.08)
            label(ax, (start + end) / 2 + beside, f"× {figures(local)}", BLACK, 0.86)
