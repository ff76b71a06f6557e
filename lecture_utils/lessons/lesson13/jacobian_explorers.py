"""Explorers of lesson 13 with many inputs and outputs: the two modes' costs, and a broadcast."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...autodiff import unbroadcast
from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    arrows,
    dots,
    frame,
    label,
    line,
    panels,
    polyline,
    segments,
    styled,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, RED, add_legend
from ..shared.panels import UNIT_SQUARE
from ..shared.readouts import Readout
from .nodes import Node, build

SIZES = [1, 2, 4, 8, 16, 32, 64, 128]


def powers_of_norm(n: int, m: int) -> list[Node]:
    """The graph of s, s², ..., sᵐ, where s = ‖x‖². It begins with n inputs and ends with those."""
    lines = [f"x{i} = {1 / n}" for i in range(n)] + ["s0 = x0 * x0"]
    for i in range(1, n):
        lines += [f"q{i} = x{i} * x{i}", f"s{i} = s{i - 1} + q{i}"]
    s = f"s{n - 1}"
    return build(lines + [f"p{j} = {f'p{j - 1}' if j > 1 else s} * {s}" for j in range(1, m)])


def sweep(seeded: list[Node], edges: list[tuple[Node, Node, float]]) -> tuple[dict[Node, Any], int]:
    """One pass from each seeded node along edges (from, to, local derivative), all side by side.

    Returns what reached each node in each pass, and the multiplications and additions made.
    """
    carried, count = dict(zip(seeded, np.eye(len(seeded)))), 0
    nothing = np.zeros(len(seeded))
    for source, target, local in edges:
        shares = local * carried.get(source, nothing)
        carried[target] = carried.get(target, nothing) + shares
        count += shares.size + carried[target].size
    return carried, count


def both_modes(n: int, m: int) -> tuple[int, list[tuple[np.ndarray, int]]]:
    """The operations in f, then the Jacobian and its count of operations by each mode."""
    nodes = powers_of_norm(n, m)
    inputs, outputs, own = nodes[:n], nodes[-m:], len(nodes) - n
    edges = [(operand, node, local) for node in nodes for operand, local in node.edges]
    tangent, forward = sweep(inputs, edges)
    adjoint, reverse = sweep(outputs, [(b, a, local) for a, b, local in edges[::-1]])
    return own, [
        (np.array([tangent[node] for node in outputs]), own + forward),
        (np.array([adjoint[node] for node in inputs]).T, own + reverse),
    ]


@cache
def operations(n: int, m: int) -> tuple[int, ...]:
    """For f alone, for forward mode and for reverse mode."""
    own, modes = both_modes(n, m)
    return own, *(count for _, count in modes)


def draw_jacobian(ax: Axes, size: np.ndarray) -> None:
    """A grid of size[0] columns and size[1] rows, with its first column and first row marked."""
    entry = 1 / np.maximum(size, 8)  # so that a few entries do not fill the panel
    corner = (1 - size * entry) / 2
    for count, along in zip(size, np.eye(2)):
        starts = corner + np.outer(np.arange(count + 1), along * entry)
        segments(ax, starts, starts + along[::-1] * size * entry, GREY, min(0.4, 5 / count))
    for colour, cells, style in (RED, (size[0], 1), "-"), (GREEN, (1, size[1]), "--"):
        outline = corner + UNIT_SQUARE * cells * entry
        fill_polygon(ax, outline, colour, 0.25)
        polyline(ax, outline, colour, linestyle=style)


@styled()
def mode_cost() -> Explorer:
    """The operations that each mode makes for all the derivatives of m outputs in n inputs."""
    figure, (left, right) = panels(1.25, 1, height=4.6)
    window = (0.8, 160), (1, 10_000)
    frame(left, "The cost of all the derivatives", "inputs n", "cost ÷ cost of f", window, "xy")
    forward: dict[str, Any] = {"marker": "s", "linestyle": "--"}
    modes = {
        "forward mode": {"color": GREEN, **forward},
        "reverse mode": {"color": RED, "marker": "o"},
    }
    add_legend(left, modes, "upper left")
    frame(right, "The Jacobian", "a column for each input", "a row for each output")
    right.set(xlim=(-0.02, 1.02), ylim=(1.02, -0.02), xticks=[], yticks=[])
    right.spines[:].set_visible(False)
    counts = np.array([[operations(n, m) for n in SIZES] for m in SIZES])

    def draw(inputs: int, outputs: int) -> str:
        row, column = counts[SIZES.index(outputs)], SIZES.index(inputs)
        ratios = row[:, 1:] / row[:, :1]
        line(left, SIZES, ratios[:, 0], GREEN, **forward)
        line(left, SIZES, ratios[:, 1], RED, marker="o")
        line(left, (inputs, inputs), (1, ratios[column].max()), GREY, 0.4)
        dots(left, (inputs, ratios[column, 0]), GREEN, 2, marker="s")
        dots(left, (inputs, ratios[column, 1]), RED, 1.8)
        draw_jacobian(right, np.array([inputs, outputs]))
        return Readout(
            "Operations. For f: {own}.   Forward mode, {n:count column}: {forward:,}.   "
            "Reverse mode, {m:count row}: {reverse:,}.",
            **dict(zip(("own", "forward", "reverse"), row[column].tolist())),
            n=inputs,
            m=outputs,
        )

    return Explorer(
        figure,
        draw,
        "As the inputs grow in number, the cost of forward mode rises steadily, and that of "
        "reverse mode stays level. A pass of forward mode fills one column of the Jacobian, "
        "and a backward pass fills one row.",
        inputs=Slider("inputs n", SIZES, 16, "{}"),
        outputs=Slider("outputs m", SIZES, 4, "{}"),
    )


def draw_table(ax: Axes, left: float, array: Any, marked: Any, colour: str, title: str) -> None:
    """An array of at most 2 × 3 entries, in the middle of the space for one."""
    rows, columns = np.atleast_2d(array).shape
    corner = np.array([left + (3 - columns) / 2, rows / 2])
    for (i, j), entry in np.ndenumerate(np.atleast_2d(array)):
        on, at = np.atleast_2d(marked)[i, j], corner + (j, -i)
        fill_polygon(
            ax, at + 0.03 + 0.94 * UNIT_SQUARE, GOLD if on else colour, 0.55 if on else 0.12
        )
        label(ax, at + 0.5, f"{entry:g}", BLACK, 1.2, bold=bool(on))
    label(ax, (left + 1.5, 2.35), title, colour)


@styled()
def broadcast_adjoint() -> Explorer:
    """The copies of one entry of b, and the sum of their adjoints."""
    figure, (ax,) = panels(height=3.7)
    title = "Copied on the way forward, so summed on the way back"
    frame(ax, title, "", "", ((-0.1, 15.1), (-0.7, 2.8)), equal=True)
    ax.set_axis_off()
    shapes = {"(3,)": (3,), "(2, 1)": (2, 1), "a number": (), "(2, 3)": (2, 3)}
    g, lefts = np.arange(1, 7).reshape(2, 3), (0, 4, 8, 12)
    for left, word, colour in (lefts[0], "copy", BLUE), (lefts[2], "sum", RED):
        arrows(ax, (left + 3.15, 1), (0.7, 0), colour)
        label(ax, (left + 3.5, 1.35), word, colour, 0.9)
    label(ax, (3.5, -0.4), "forward pass", BLUE, bold=True)
    label(ax, (11.5, -0.4), "backward pass", RED, bold=True)
    first = np.array([lefts[1] + 0.8, 1.78])  # in the first copy, clear of its number

    def nearest_copy(point: np.ndarray) -> np.ndarray:
        return first + np.clip(np.floor(point) - np.floor(first), (0, -1), (2, 0))

    def draw(shape: str, entry: np.ndarray) -> str:
        b = 10 * np.arange(1, np.prod(shapes[shape], dtype=int) + 1).reshape(shapes[shape])
        copies, adjoint = np.broadcast_to(b, g.shape), unbroadcast(g, b.shape)
        column, row = np.abs(entry - first).round().astype(int)
        chosen = copies[row, column]
        draw_table(ax, lefts[0], b, b == chosen, BLUE, "b")
        draw_table(ax, lefts[1], copies, copies == chosen, BLUE, "b, as it is added")
        draw_table(ax, lefts[2], g, copies == chosen, RED, "adjoint of Z")
        draw_table(ax, lefts[3], adjoint, b == chosen, RED, "adjoint of b")
        shares = g[copies == chosen]
        return Readout(
            "b's entry {chosen} is used in {uses:count place}, so its adjoint is {sum}{total}.",
            chosen=chosen,
            uses=len(shares),
            sum=" + ".join(map(str, shares)) + " = " if len(shares) > 1 else "",
            total=np.asarray(adjoint)[b == chosen].item(),
        )

    return Explorer(
        figure,
        draw,
        "A vector of three entries is copied into two rows. One entry and its two copies are "
        "marked, and the adjoints in those two places are added to give the adjoint of the entry.",
        shape=Choice("shape of b", shapes),
        entry=Handle(ax, "entry", first + (1, 0), snap=nearest_copy),
    )
