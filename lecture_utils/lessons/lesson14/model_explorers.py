"""Explorers of lesson 14's model before it is trained: its input, its output and its layers."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from ...autodiff import Tensor, adjoints
from ...drawing import Choice, Explorer, Slider, frame, label, line, panels, polyline, styled
from ...drawing.style import BLACK, BLUE, GREY, RED
from ..shared.digit_network import BATCH_SIZE, cross_entropy, split
from ..shared.explorers import make_range
from ..shared.panels import UNIT_SQUARE
from ..shared.readouts import Readout, format_number
from .marks import TILE, bar, corner, picture, picture_panel, sheet


@styled()
def digit_pixels() -> Explorer:
    """Some training digits, and the 64 numbers that one of them is."""
    figure, (left, right) = panels(1.75, 1)
    (X, y), _, _ = split()
    picture_panel(left, "21 examples, with their labels", *TILE * (7, 3))
    picture_panel(right, "One example's pixels", 8, 8)
    sheet(left, X[:21], y)

    def draw(example: int) -> str:
        ink = X[example].reshape(8, 8)
        polyline(left, corner(left, example) - 0.4 + 8.8 * UNIT_SQUARE, RED)
        picture(right, ink)
        for (row, column), share in np.ndenumerate(ink):
            colour = "white" if share > 0.5 else BLACK
            label(right, (column + 0.5, row + 0.5), f"{16 * share:.0f}", colour, 0.9)
        return Readout(
            "Example {example} has the label {digit}. Of its 64 pixels, {blank} have no ink.",
            example=example,
            digit=y[example],
            blank=np.sum(ink == 0),
        )

    return Explorer(
        figure,
        draw,
        "Twenty-one blurred handwritten digits with their labels. One is enlarged to a grid of "
        "8 by 8 numbers, which run from 0 on the paper to 16 in the middle of a stroke.",
        example=Slider("example", range(21), 0),
    )


def bars(ax: Axes, heights: np.ndarray, right_class: int) -> None:
    """A bar for each class, with its number. The label's class is blue, and its number bold."""
    gap = 0.045 * np.ptp(ax.get_ylim())
    for j, height in enumerate(heights):
        bar(ax, j, height, j == right_class)
        at = j, height + np.copysign(gap, height)
        label(ax, at, format_number(height), bold=j == right_class)


@styled()
def softmax_bars() -> Explorer:
    """Three scores, their probabilities, and the gradient of the cross-entropy."""
    figure, row = panels(1, 1, 1, height=4.4)
    titles = ["Scores z", "Probabilities p", "Gradient ∂ℓ/∂z"]
    for ax, title, span in zip(row, titles, [(-7.2, 7.2), (0, 1.1), (-1.2, 1.2)]):
        frame(ax, title, "class", "", ((-0.6, 2.6), span))
        ax.set_xticks(range(3))
        ax.axhline(0, color=BLACK, linewidth=1)

    def draw(z0: float, z1: float, z2: float, shift: float, y: str) -> str:
        Z = Tensor(np.add([[z0, z1, z2]], shift))
        loss, exponentials = cross_entropy(Z, np.array([int(y)])), np.exp(Z.data[0])
        loss.backward()
        p = exponentials / exponentials.sum()
        for ax, heights in zip(row, (Z.data[0], p, Z.grad[0])):
            bars(ax, heights, int(y))
        return Readout(
            "The label's probability is {p:.3g}, so the loss is {loss:.3f}.",
            p=p[int(y)],
            loss=float(loss.data),
            gradient=Z.grad[0],
        )

    return Explorer(
        figure,
        draw,
        "Bars for three classes. The largest score has the largest probability. The gradient is "
        "negative for the label's class, and positive for the other two.",
        z0=Slider("z₀", make_range(-4, 4, 0.5), 2, "{:.1f}"),
        z1=Slider("z₁", make_range(-4, 4, 0.5), 1, "{:.1f}"),
        z2=Slider("z₂", make_range(-4, 4, 0.5), -1, "{:.1f}"),
        shift=Slider("add to all", make_range(-2, 2, 0.5), 0, "{:.1f}"),
        y=Choice("label", "012", "1"),
    )


DEPTH, WIDTH = 20, 100
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "ReLU": Tensor.relu,
    "tanh": Tensor.tanh,
    "sigmoid": lambda Z: ((Z / 2).tanh() + 1) / 2,
}


@cache
def unit_weights() -> list[np.ndarray]:
    """A deep network's weights, each of variance 1/n in a layer of n inputs."""
    rng, sizes = np.random.default_rng(0), [64, *[WIDTH] * (DEPTH - 1), 10]
    return [rng.normal(0, n**-0.5, (n, width)) for n, width in pairwise(sizes)]


@cache
def typical_sizes(activation: str, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The root mean square of each layer's Z, and of its adjoint, for one mini-batch."""
    (X, y), _, _ = split()
    first, *later = (np.sqrt(scale) * W for W in unit_weights())
    layers = [Tensor(X[:BATCH_SIZE] @ first)]
    for W in later:
        layers.append(ACTIVATIONS[activation](layers[-1]) @ W)
    adjoint = adjoints(cross_entropy(layers[-1], y[:BATCH_SIZE]))
    forward, backward = np.sqrt([[np.mean(Z.data**2), np.mean(adjoint[Z] ** 2)] for Z in layers]).T
    return forward, backward


@styled()
def layer_scales() -> Explorer:
    """The sizes of the values and of their adjoints in twenty layers, at the start of training."""
    figure, (left, right) = panels(1, 1, height=4.6)
    layers, span = np.arange(1, DEPTH + 1), (0, DEPTH + 1)
    frame(left, "Forward →", "layer", "typical size of Z", (span, (1e-11, 1e9)), "y")
    frame(right, "← Backward", "layer", "typical size of Z's adjoint", (span, (1e-20, 1e8)), "y")

    def draw(activation: str, scale: float) -> str:
        forward, backward = typical_sizes(activation, scale)
        for ax, sizes, begins, colour in (left, forward, 0, BLUE), (right, backward, -1, RED):
            line(ax, span, [sizes[begins]] * 2, GREY, 0.5, linestyle=":")
            line(ax, layers, sizes, colour, marker="o")
        return Readout(
            "From end to end, the values are multiplied by {forward:.3g}, and the adjoints by "
            "{backward:.3g}.",
            forward=forward[-1] / forward[0],
            backward=backward[0] / backward[-1],
        )

    return Explorer(
        figure,
        draw,
        "With small initial weights, the values shrink from each layer to the next, and their "
        "adjoints shrink on the way back. On a logarithmic axis both are nearly straight lines.",
        activation=Choice("activation", ACTIVATIONS),
        scale=Slider("c", [0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 4, 6, 8, 12, 16], 0.5, "{:g}"),
    )
