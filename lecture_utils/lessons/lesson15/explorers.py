"""Explorers of lesson 15. They imitate PyTorch with numpy, so that they work without it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np
from matplotlib.axes import Axes

from ...drawing import (
    Choice,
    Explorer,
    Slider,
    Steps,
    arrows,
    dots,
    frame,
    label,
    line,
    panels,
    styled,
    trail,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GOLD, GREY, RED, add_legend
from ...losses import mse, mse_gradient
from ..shared.flippers import draw_parameter_panel, load_flippers, make_mse_landscape
from ..shared.readouts import Readout, format_number, format_pair

LINES = {  # each line's code, and what it does
    "forward": ("loss = mse(a, X, y)", "the forward pass computes the loss"),
    "zero_grad": ("optimizer.zero_grad()", "zero_grad empties a.grad"),
    "backward": ("loss.backward()", "backward adds the gradient to a.grad"),
    "step": ("optimizer.step()", "step subtracts α times a.grad from a"),
}
WRITES = {"forward": "loss", "zero_grad": "a.grad", "backward": "a.grad", "step": "a"}
ITERATIONS = 60  # a whole swing without zero_grad, at the smallest step size


@dataclass(frozen=True)
class State:
    """The loop's variables just after one line."""

    line: str
    a: np.ndarray
    loss: float = np.nan
    grad: np.ndarray | None = None


def states(left_out: str, step: float) -> Iterator[State]:
    """Lesson 05's descent from zero, one line at a time, for ever."""
    X, y = load_flippers()
    now = State("", np.zeros(2))
    for name in cycle(LINES):
        now = replace(now, line=name)
        match name if name != left_out else None:
            case "forward":
                now = replace(now, loss=mse(now.a, X, y))
            case "zero_grad":
                now = replace(now, grad=None)
            case "backward":
                gradient = mse_gradient(now.a, X, y)
                now = replace(now, grad=gradient if now.grad is None else now.grad + gradient)
            case "step" if now.grad is not None:
                now = replace(now, a=now.a - step * now.grad)
        yield now


def band(ax: Axes, row: float, colour: str) -> None:
    fill_polygon(
        ax, [(0, row - 0.45), (1, row - 0.45), (1, row + 0.45), (0, row + 0.45)], colour, 0.25
    )


@styled()
def loop_lines() -> Explorer:
    """Run a PyTorch loop line by line, with any one line left out."""
    figure, (left, right) = panels(1, 1.5, height=4.4)
    frame(left, "The loop, and its variables", "", "", ((0, 1), (8.6, -0.6)))
    left.set_axis_off()
    rows = {name: row for row, name in enumerate(LINES, 1)} | {"a": 6, "loss": 7, "a.grad": 8}
    loop = [f"for k in range(1, {ITERATIONS + 1}):", *(f"    {code}" for code, _ in LINES.values())]
    for row, text in enumerate([*loop, "", "a", "loss", "a.grad"]):
        left.text(0.02, row, text, family="monospace", va="center")
    line(left, (0, 1), (5, 5), GREY, 0.4)
    plane = make_mse_landscape(*load_flippers(), ((-1.2, 9.6), (-2.5, 3.5)))
    draw_parameter_panel(right, "The iterates, and the next move", plane)

    def draw(left_out: str, step: float, lines: int) -> str:
        history = list(islice(states(left_out, step), lines))
        now, skipped = history[-1], history[-1].line == left_out
        idle = now.line == "step" and now.grad is None
        band(left, rows[now.line], GOLD)
        if not (skipped or idle):
            band(left, rows[WRITES[now.line]], BLUE)
        if left_out in LINES:
            line(left, (0.1, 0.85), [rows[left_out]] * 2, BLACK, 0.8)
        grad = "None" if now.grad is None else format_pair(now.grad)
        for name, text in (
            ("a", format_pair(now.a)),
            ("loss", format_number(now.loss)),
            ("a.grad", grad),
        ):
            label(left, (0.62, rows[name]), text)
        trail(right, np.array([(0, 0), *(state.a for state in history if state.line == "step")]))
        if now.line == "backward" and now.grad is not None:
            arrows(right, now.a, -step * now.grad, BLACK, 0.9)
        did = "step finds no gradient, and does nothing" if idle else LINES[now.line][1]
        return Readout(
            "In iteration {k}, {did}. The distance to the star is {distance:number}.",
            distance=np.linalg.norm(now.a - plane.minima),
            k=(lines - 1) // len(LINES) + 1,
            did=f"{left_out} is left out" if skipped else did,
            state=now,
        )

    counts = [*range(1, 16), *range(16, len(LINES) * ITERATIONS + 1, len(LINES))]
    return Explorer(
        figure,
        draw,
        "A PyTorch loop of four lines, stopped at its first backward pass, above the values of a, "
        "the loss and a.grad. Beside it, an arrow shows the next move on the contours of the MSE.",
        left_out=Choice("leave out", ["nothing", "zero_grad", "backward", "step"]),
        step=Slider("step size α", [0.01, 0.02, 0.05, 0.1, 0.2], 0.1, "{:g}"),
        lines=Steps(counts, 3, "lines run"),
    )


def loss_and_derivative(score: np.ndarray, classes: int, twice: bool) -> tuple[np.ndarray, ...]:
    """Cross-entropy, and its derivative, when the label has this score and the others have 0."""
    others = classes - 1
    if not twice:
        wrong = others * np.exp(-score)
        return np.log1p(wrong), -wrong / (1 + wrong)
    p = 1 / (1 + others * np.exp(-score))
    loss, derivative = loss_and_derivative(p - (1 - p) / others, classes, twice=False)
    return loss, derivative * p * (1 - p) * classes / others


@styled()
def double_softmax() -> Explorer:
    """The loss of one example against its label's score, with one softmax and with two."""
    figure, (left, right) = panels(1, 1, height=4.6)
    frame(left, "The loss", "score of the correct class", "cross-entropy", ((-6, 10), (-0.3, 9)))
    window = (-6, 10), (-1.05, 0.05)
    frame(right, "Its derivative", "score of the correct class", "derivative", window)
    styles = {False: (BLUE, "-"), True: (RED, "--")}
    add_legend(left, {"one softmax": {"color": BLUE}, "two softmaxes": {"color": RED, "ls": "--"}})
    scores = np.linspace(-6, 10, 100)

    def draw(score: float, classes: int) -> str:
        found = {twice: loss_and_derivative(np.array(score), classes, twice) for twice in styles}
        for twice, (colour, dashes) in styles.items():
            curves = loss_and_derivative(scores, classes, twice)
            for ax, values, here in zip((left, right), curves, found[twice]):
                line(ax, scores, values, colour, linestyle=dashes)
                dots(ax, (score, here), colour, 1.4)
        return Readout(
            "One softmax: loss {once[0]:amount}, derivative {once[1]:amount}. "
            "Two: loss {twice[0]:amount}, derivative {twice[1]:amount}.",
            once=found[False],
            twice=found[True],
        )

    return Explorer(
        figure,
        draw,
        "With one softmax, the loss falls from a large value to zero as the correct class's score "
        "grows. With two, it stays in a narrow band, and its derivative is near zero at both ends.",
        score=Slider("score of the correct class", np.arange(-6, 10.1, 0.5), 2, "{:g}"),
        classes=Slider("classes", [2, 3, 5, 10], 10, "{}"),
    )
