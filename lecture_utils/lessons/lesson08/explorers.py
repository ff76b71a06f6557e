"""Explorers of lesson 08."""

from functools import lru_cache, partial
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...datasets import penguins
from ...drawing import (
    Explorer,
    Handle,
    Slider,
    Steps,
    arrows,
    curve,
    dots,
    frame,
    label,
    line,
    panels,
    styled,
)
from ...drawing.style import BLACK, GREY, PURPLE, RED, add_legend
from ...losses import logistic_gradient, logistic_loss, sigmoid
from ..shared.explorers import compute_iterates, make_range
from ..shared.learner import LearnerCode, draw_learner_curve
from ..shared.panels import CLASS_STYLES, draw_loss_curve, draw_score_line
from ..shared.readouts import Readout


def birds(positive: str, features: list[str], without: str = "") -> tuple[np.ndarray, np.ndarray]:
    """The raw features, and 1 for each bird of the positive species."""
    table = penguins().dropna(subset=features)
    table = table[table["species"] != without]
    return table[features].to_numpy(), (table["species"] == positive).to_numpy(dtype=float)


def standardised(features: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [np.ones(len(features)), (features - features.mean(0)) / features.std(0)]
    )


def class_key(ax: Axes, names: list[str], where: str) -> None:
    styles = [{"color": c, "marker": m, "linestyle": ""} for c, m in CLASS_STYLES]
    add_legend(ax, dict(zip(names, styles)), where)


@styled()
def sigmoid_by_hand() -> Explorer:
    """Slide and sharpen a sigmoid, and see each bird's loss."""
    features, y = birds("Chinstrap", ["bill_length_mm"], without="Gentoo")
    bill = features[:, 0]
    figure, (left, right) = panels(1.5, 1)
    frame(
        left,
        "The probability of Chinstrap",
        "bill length in mm",
        "probability",
        ((31, 59), (-0.12, 1.12)),
    )
    jitter = np.random.default_rng(0).uniform(-0.05, 0.05, len(y))
    for k, (colour, marker) in enumerate(CLASS_STYLES):
        dots(
            left, np.column_stack([bill, y + jitter])[y == k], colour, 0.9, marker=marker, alpha=0.7
        )
    class_key(left, ["Adelie: 0", "Chinstrap: 1"], "center right")
    frame(
        right,
        "Each bird's loss",
        "margin",
        "log loss",
        ((-8, 8), (-0.4, 8.4)),
    )
    curve(right, lambda score: np.logaddexp(0, -score), GREY, 0.5)
    right.axvline(0, color=GREY, linewidth=1, linestyle=":")
    label(right, (-4.1, 0.1), "misclassified", GREY, size=0.85)

    def draw(middle: float, slope: float) -> str:
        curve(left, lambda x: sigmoid(slope * (x - middle)), RED)
        margins = (2 * y - 1) * slope * (bill - middle)
        losses = np.logaddexp(0, -margins)
        for k, (colour, marker) in enumerate(CLASS_STYLES):
            dots(
                right,
                np.column_stack([margins, losses])[y == k],
                colour,
                1.1,
                marker=marker,
                alpha=0.7,
            )
        sides = "with {wrong} of {birds} birds misclassified"
        return Readout(
            "a = {a:pair}: mean loss {loss:.3f}, "
            + (sides if slope else "as every bird gets a half. There are no sides")
            + ".",
            a=(-slope * middle, slope),
            loss=losses.mean(),
            wrong=np.sum(margins < 0) if slope else None,
            birds=len(y),
        )

    return Explorer(
        figure,
        draw,
        "Adelie penguins at probability 0 and Chinstraps at 1, against bill length, with a sigmoid "
        "that rises too early. Beside it, each bird's loss: large where the margin is negative.",
        middle=Handle(left, "where the probability is a half", 40, on=lambda x: 0.5),
        slope=Slider("coefficient a₁", make_range(0, 5, 0.05), 0.5, "{:.2f}"),
    )


@styled()
def boundary(descend: Any = None, grad: Any = None) -> Explorer:
    """The boundary moves as descent runs. `grad` takes (a, X, y)."""
    features, y = birds("Chinstrap", ["bill_length_mm", "flipper_length_mm"], without="Gentoo")
    X, learner = standardised(features), LearnerCode(descend, grad)
    norms = np.linalg.norm(X, axis=1)
    figure, (left, right) = panels(1, 1)
    frame(
        left,
        "Size: per-example gradient",
        "bill length, standardised",
        "flipper, standardised",
        ((-3.4, 3.8), (-3.1, 3.1)),
        equal=True,
    )
    class_key(left, ["Adelie", "Chinstrap"], "upper left")
    frame(right, "The loss", "iteration", "mean log loss", ((0, 101), (0, 1.3)))
    learner.add_legend(right)

    loss, gradient = partial(logistic_loss, X=X, y=y), partial(logistic_gradient, X=X, y=y)

    @lru_cache(32)
    def run(step: float) -> tuple[Any, ...]:
        path = compute_iterates(gradient, (0, -1, 1.5), step, 100)
        return path, [loss(a) for a in path], learner.compute_path(gradient, path, step, X, y)

    def draw(step: float, steps: int) -> str:
        path, losses, theirs = run(step)
        residuals = np.abs(sigmoid(X @ path[steps]) - y)
        # A few sizes draw far faster than 219.
        sizes = np.round(5 * np.sqrt(np.minimum(1, residuals * norms / 2.5)))
        for (k, (colour, marker)), size in product(enumerate(CLASS_STYLES), range(6)):
            if (chosen := (y == k) & (sizes == size)).any():
                dots(left, X[chosen, 1:], colour, 0.45 + 0.3 * size, marker=marker, alpha=0.7)
        draw_score_line(left, a := path[steps], 0)
        draw_loss_curve(right, losses, steps)
        if theirs is None:
            middle = np.array([0.5, 0]) - (a[0] + 0.5 * a[1]) * a[1:] / (a[1:] @ a[1:])
            arrows(left, middle, 0.6 * a[1:] / np.hypot(*a[1:]))
        else:
            draw_score_line(left, theirs[: steps + 1][-1], 0, PURPLE, linestyle="--")
            draw_learner_curve(right, np.array([loss(a) for a in theirs]), steps)
        readout = Readout(
            "Iteration {steps}: loss {loss:.3f}, with {wrong:count bird} misclassified "
            "and {large} with a residual over 0.1 in size.",
            steps=steps,
            loss=losses[steps],
            wrong=np.sum(residuals > 0.5),
            large=np.sum(residuals > 0.1),
        )
        return learner.make_readout(gradient, path, theirs, step, readout)

    return Explorer(
        figure,
        draw,
        "Two species in the plane of bill and flipper length, divided by a straight boundary. The "
        "few birds near it or beyond it have large gradients, and are drawn large. The rest are "
        "specks.",
        step=Slider("step size α", [0.1, 0.2, 0.5, 1, 3, 5, 10, 20], 3),
        steps=Steps(100, 40),
    )


@styled()
def separable() -> Explorer:
    """On separable classes the coefficients grow for ever, until there is a penalty."""
    features, y = birds("Gentoo", ["bill_depth_mm", "flipper_length_mm"])
    X, penalties = standardised(features), [0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1]
    shrinkage = np.outer(penalties, [0, 1, 1])
    points = [np.zeros(shrinkage.shape)]
    for _ in range(3000):  # one row of parameters for each penalty, all descending at once
        A = points[-1]
        points.append(A - 2 * (((1 + np.tanh(A @ X.T / 2)) / 2 - y) @ X / len(y) + shrinkage * A))
    counts = np.unique(np.geomspace(1, 3000, 70).round().astype(int))
    paths = np.array(points)[counts]
    figure, (left, right) = panels(1.3, 1)
    frame(
        left,
        "Dashed: probability 0.1 and 0.9",
        "bill depth, standardised",
        "flipper, standardised",
        ((-2.5, 3.7), (-2.5, 2.5)),
    )
    for k, (colour, marker) in enumerate(CLASS_STYLES):
        dots(left, X[y == k, 1:], colour, 0.8, marker=marker, alpha=0.7)
    class_key(left, ["the others", "Gentoo"], "lower right")
    frame(
        right,
        "The size of the coefficients",
        "iteration",
        "norm of (a₁, a₂)",
        ((1, 3500), (0, 12)),
        log="x",
    )
    line(right, counts, np.hypot(*paths[:, 0, 1:].T), BLACK, 0.5, linestyle=":")
    styles = {"no penalty": {"color": BLACK, "linestyle": ":"}, "your penalty": {"color": RED}}
    add_legend(right, styles, "upper left")

    def draw(penalty: float, steps: int) -> str:
        path, now = paths[:, penalties.index(penalty)], int(np.searchsorted(counts, steps))
        a, sizes = path[now], np.hypot(*path[:, 1:].T)
        draw_score_line(left, a, 0)
        for score in -np.log(9), np.log(9):
            draw_score_line(left, a, score, weight=0.6, linestyle="--")
        draw_loss_curve(right, sizes, now, x=counts)
        # What is still to come, to the readout's two decimals. At the end, the last piece tells.
        growth = sizes[-1] - sizes[min(now, len(sizes) - 2)]
        return Readout(
            "Iteration {steps:,}: {wrong} misclassified. The norm is {length:.2f}, and {trend}.",
            steps=steps,
            wrong=np.sum((X @ a > 0) != y),
            length=sizes[now],
            trend="settled" if growth < 0.005 else "still growing",
        )

    return Explorer(
        figure,
        draw,
        "Gentoo penguins and the others, divided by a line. Beside them, the norm of the "
        "coefficients: it keeps growing with no penalty, and settles with one.",
        penalty=Slider("penalty ρ", penalties, 0.01, "{:g}"),
        steps=Steps(counts.tolist()),
    )
