"""Explorers of lesson 14 that follow one parameter, to show what a rule does to its moves."""

from functools import cache
from typing import Any

import numpy as np

from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
    arrows,
    curve,
    dots,
    frame,
    panels,
    star,
    styled,
)
from ...drawing.style import BLACK, GREY, RED, add_legend
from ...rules import adagrad, adam, rmsprop
from ..shared.digit_network import clip
from ..shared.explorers import compute_iterates, round_to_hundredths
from ..shared.panels import draw_loss_curve
from ..shared.readouts import Readout
from ..shared.rule_styles import RULE_STYLES, make_legend_entries

COUNTS = np.arange(1, 301)
GRADIENTS = {
    "constant": np.full(len(COUNTS), 5.0),
    "falls": np.where(COUNTS <= 100, 5, 0.5),
    "alternates": np.where(COUNTS % 2, 5.0, -5.0),
}


@cache
def move_lengths(pattern: str, beta: float) -> dict[str, np.ndarray]:
    """How far each rule moves at each iteration, at a step size of 1, if fed these gradients."""

    def lengths(rule: Any) -> np.ndarray:
        memory: dict[str, Any] = {}
        return np.abs([rule(0.0, g, 1, memory) for g in GRADIENTS[pattern]])

    rules = {"AdaGrad": adagrad(), "RMSProp": rmsprop(beta), "Adam": adam(beta2=beta)}
    return {name: lengths(rule) for name, rule in rules.items()}


@styled()
def adaptive_moves() -> Explorer:
    """Feed one parameter a list of gradients, and compare the moves of three adaptive rules."""
    figure, (left, right) = panels(1, 1.5, height=4.6)
    frame(left, "The gradients", "iteration k", "g", ((-5, 305), (-6, 6)))
    frame(right, "The moves", "iteration k", "length of move ÷ α", ((-5, 305), (4e-3, 110)), "y")
    left.axhline(0, color=GREY, linewidth=1)
    add_legend(right, make_legend_entries(["RMSProp", "Adam", "AdaGrad"]))

    def draw(pattern: str, beta: float, steps: int) -> str:
        dots(left, np.column_stack([COUNTS, GRADIENTS[pattern]])[:steps], BLACK, 0.6)
        now = {}
        for name, lengths in move_lengths(pattern, beta).items():
            (colour, dashes), now[name] = RULE_STYLES[name], lengths[steps - 1]
            draw_loss_curve(right, lengths, steps - 1, colour, COUNTS, linestyle=dashes)
        return Readout(
            "At iteration {steps}, AdaGrad moves by {AdaGrad:.2g} α, RMSProp by {RMSProp:.2g} α, "
            "and Adam by {Adam:.2g} α.",
            steps=steps,
            **now,
        )

    return Explorer(
        figure,
        draw,
        "Under a constant gradient, AdaGrad's moves keep shrinking. RMSProp's begin too long and "
        "settle at the learning rate. Adam's equal the learning rate from the start.",
        pattern=Choice("gradient", GRADIENTS),
        beta=Slider("β₂", [0.9, 0.95, 0.99, 0.999], 0.99, "{:g}"),
        steps=Steps([1, 2, 3, 4, *range(5, 301, 5)]),
    )


def chain_loss(w: Any) -> Any:
    return (w**6 - 1) ** 2 / 2


def chain_gradient(w: Any) -> Any:
    return 6 * w**5 * (w**6 - 1)


@styled()
def clipped_descent() -> Explorer:
    """Descend a loss that has a cliff beside its minimiser, with and without clipping."""
    figure, (left, right) = panels(1.3, 1, height=4.6)
    frame(left, "f(w) = ½(w⁶ − 1)², with α = 0.02", "w", "f(w)", ((-0.6, 1.3), (-0.4, 7.8)))
    frame(right, "The value of f", "iteration", "f(w)", ((0, 31), (1e-8, 100)), "y")
    curve(left, chain_loss)
    star(left, (1, 0))

    def draw(start: float, limit: float, steps: int) -> str:
        path = compute_iterates(lambda w: clip([chain_gradient(w)], limit)[0], start, 0.02, 30)
        points = np.column_stack([path, chain_loss(path)])[: steps + 1]
        arrows(left, points[:-1], np.diff(points, axis=0), weight=0.7)
        dots(left, points[-1], RED, 1.4)
        draw_loss_curve(right, chain_loss(path), steps)
        return Readout(
            "The first gradient is {gradient:amount}, and the first move is {move:amount}. At "
            "iteration {steps}, w = {w:number}.",
            gradient=chain_gradient(start),
            move=path[1] - path[0],
            steps=steps,
            w=path[steps],
        )

    return Explorer(
        figure,
        draw,
        "A curve with a long plateau, a minimum and then a cliff. From the cliff, one long move "
        "jumps over the minimum and lands on the plateau, where the loss stops falling.",
        start=Handle(left, "start", 1.25, on=chain_loss, snap=round_to_hundredths),
        limit=Slider("clip at r", [0.2, 0.5, 1, 2, 5, 10, 20, 30, 50, np.inf], np.inf, "{:g}"),
        steps=Steps(30),
    )
