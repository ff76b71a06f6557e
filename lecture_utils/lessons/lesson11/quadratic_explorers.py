"""Explorers of lesson 11's second half: preconditioning and conjugate gradients."""

from bisect import bisect_left
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    frame,
    line,
    panels,
    polyline,
    segments,
    star,
    styled,
    trail,
)
from ...drawing.style import BLACK, GREEN, GREY, PALE_BLUE, SERIES_STYLES
from ...landscapes import Window, bowl
from ...rules import momentum
from ..shared.explorers import compute_iterates, make_range, round_to_hundredths
from ..shared.readouts import Readout

HESSIAN = np.diag([1.0, 10.0])  # of the running example
ANGLES = np.append(np.linspace(0, 2 * np.pi, 49), np.nan)  # the NaN lifts the pen
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
SIX_DIGITS = 1e-6


def plane(ax: Axes, title: str, letter: str, window: Window) -> None:
    frame(ax, title, f"{letter}₁", f"{letter}₂", window, equal=True)
    star(ax, (0, 0))


def ellipses(ax: Axes, A: np.ndarray) -> None:
    """Contours of ½ xᵀAx, at the same values of f for every A."""
    eigenvalues, eigenvectors = np.linalg.eigh(A)
    unit = CIRCLE / np.sqrt(eigenvalues) @ eigenvectors.T
    polyline(ax, np.multiply.outer(1.5 * np.arange(1, 8), unit), PALE_BLUE, 0.55, zorder=1.5)


def tuned_descent(A: np.ndarray, start: np.ndarray) -> np.ndarray:
    """On a quadratic of two variables, where L + μ is the trace."""
    return compute_iterates(lambda x: A @ x, start, 2 / np.trace(A), 25)


def off_centre(tip: np.ndarray) -> np.ndarray:
    """To tenths, so that it is easy to stay on an axis, and away from 0, where S is singular."""
    tip = np.round(tip, 1)
    return tip if np.hypot(*tip) >= 0.5 else np.array([0.5, 0])


@styled()
def preconditioner() -> Explorer:
    """Stretch the variables along one direction, until the contours are circles."""
    turns = {"along the axes": np.eye(2), "slanted": np.array([[1, -1], [1, 1]]) / np.sqrt(2)}
    figure, (left, right) = panels(1, 1)
    plane(left, "In x = Sz (dashed: plain descent)", "x", bowl.window)
    plane(right, "In the new variables z", "z", bowl.window)

    def draw(tip: np.ndarray, valley: str) -> str:
        A, start = turns[valley] @ HESSIAN @ turns[valley].T, turns[valley] @ (-4, 1.5)
        length = np.hypot(*tip)
        S = np.eye(2) + (length - 1) * np.outer(tip, tip) / length**2
        hessian = S.T @ A @ S
        path = tuned_descent(hessian, np.linalg.solve(S, start))
        for ax, matrix, change in (left, A, S), (right, hessian, np.eye(2)):
            ellipses(ax, matrix)
            polyline(ax, CIRCLE @ change.T, GREEN, 1.1)
            trail(ax, path @ change.T)
        polyline(left, tuned_descent(A, start), GREY, 0.5, linestyle="--")
        kappa = np.linalg.cond(hessian)
        return Readout(
            "S has rows {S[0]:pair} and {S[1]:pair}. κ is {kappa:.2f}, so each iteration "
            "scales the error in z by {rate:.2f}.",
            S=S,
            kappa=kappa,
            rate=(kappa - 1) / (kappa + 1),
        )

    return Explorer(
        figure,
        draw,
        "Long contours in the old variables are almost circles in the new ones. There gradient "
        "descent goes nearly straight to the minimiser, while plain descent zig-zags.",
        tip=Handle(left, "tip of the ellipse", (2.4, 0), snap=off_centre),
        valley=Choice("valley", turns),
    )


def line_minimiser(x: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return x - (direction @ HESSIAN @ x) / (direction @ HESSIAN @ direction) * direction


@styled()
def conjugate_directions() -> Explorer:
    """Mix the first direction into the second, until two line searches are enough."""
    figure, (left, right) = panels(1.6, 1)
    plane(left, "Two exact line searches on ½(x₁² + 10x₂²)", "x", ((-5, 5), (-2.5, 2.5)))
    plane(right, "The same, made round", "z", ((-3, 3), (-3, 3)))
    to_round = np.array([10**-0.5, 1])
    ellipses(left, HESSIAN)
    ellipses(right, 10 * np.eye(2))

    def draw(start: np.ndarray, beta: float) -> str:
        if not start.all():
            for ax, scale in (left, 1), (right, to_round):
                trail(ax, np.array([start, (0, 0)]) * scale)
            template = "From a point on an axis, no second search is needed. Drag the start off it."
            return Readout(template, distance=0, angle=None)
        first = -bowl.grad(start)
        middle = line_minimiser(start, first)
        second = -bowl.grad(middle) + beta * first
        path = np.array([start, middle, line_minimiser(middle, second)])
        far = 30 * second / np.hypot(*second)
        for ax, scale in (left, 1), (right, to_round):
            segments(ax, middle * scale, (middle + far) * scale, GREY, 0.6, linestyle=":")
            trail(ax, path * scale)
        (a, b), (c, d) = first * to_round, second * to_round
        return Readout(
            "The second search ends {distance:amount} from the minimiser. "
            "In the right panel, the path turns by {angle:.0f}°.",
            distance=round(np.hypot(*path[-1]), 12),
            angle=np.degrees(np.arctan2(abs(a * d - b * c), a * c + b * d)),
        )

    return Explorer(
        figure,
        draw,
        "Two line searches on an ill-conditioned quadratic just miss the minimiser. Where the "
        "contours are made round, the two moves are not quite perpendicular.",
        start=Handle(left, "start", (-4.5, 1), snap=round_to_hundredths),
        beta=Slider("β", [*make_range(0, 0.3, 0.002), *make_range(0.32, 2.1, 0.02)], 0.1, "{:.3f}"),
    )


# The race is run along the eigenvectors, where A is diagonal: turning the axes changes no run.
# Each runner gives some iteration counts, and the share of the distance that is left after each.
Progress = tuple[np.ndarray, np.ndarray]


def share_left(x: np.ndarray) -> Any:
    return np.linalg.norm(x, axis=-1) / np.sqrt(x.shape[-1])  # every run starts at (1, …, 1)


def descent_progress(eigenvalues: np.ndarray) -> Progress:
    factors = abs(1 - 2 * eigenvalues / (eigenvalues[0] + eigenvalues[-1]))
    enough = range(int(8 * eigenvalues[-1]))  # lesson 04: about 7κ iterations
    last = bisect_left(enough, True, key=lambda k: share_left(factors**k) <= SIX_DIGITS)
    counts = np.unique(np.geomspace(1, last, 30).round())
    return counts, share_left(factors ** counts[:, None])


def momentum_progress(eigenvalues: np.ndarray) -> Progress:
    root, x = np.sqrt(eigenvalues[-1]), np.ones_like(eigenvalues)
    rule, shares, memory = momentum(((root - 1) / (root + 1)) ** 2), [1.0], dict[str, Any]()
    while shares[-1] > SIX_DIGITS:
        x = rule(x, eigenvalues * x, 4 / (root + 1) ** 2, memory)
        shares.append(share_left(x))
    return np.arange(1, len(shares)), np.array(shares[1:])


def conjugate_progress(eigenvalues: np.ndarray) -> Progress:
    g, d, shares = eigenvalues, -eigenvalues, [1.0]
    while shares[-1] > SIX_DIGITS:
        new = g + (g @ g) / (d @ (eigenvalues * d)) * eigenvalues * d
        g, d = new, -new + (new @ new) / (g @ g) * d
        shares.append(share_left(g / eigenvalues))
    return np.arange(1, len(shares)), np.array(shares[1:])


@cache
def race_results(n: int, kappa: int) -> dict[str, Progress]:
    eigenvalues = np.linspace(1, kappa, n)
    return {
        "descent": descent_progress(eigenvalues),
        "momentum": momentum_progress(eigenvalues),
        "conjugate gradients": conjugate_progress(eigenvalues),
        "Newton": (np.array([1, 1]), np.array([1.0, 0.0])),
    }


@styled()
def work_race() -> Explorer:
    """Four methods on a quadratic of n variables, against iterations and against arithmetic."""
    sizes, kappas = [10, 30, 100, 300, 1000, 3000], [10, 30, 100, 300, 1000]
    results = {(n, kappa): race_results(n, kappa) for n in sizes for kappa in kappas}
    styles = dict(
        zip(results[10, 10], [SERIES_STYLES[0], (BLACK, ":"), SERIES_STYLES[2], SERIES_STYLES[1]])
    )
    figure, (left, right) = panels(1, 1)
    window = (0.7, 1e4), (SIX_DIGITS, 3000)
    frame(left, "Against iterations", "iterations", "error ÷ error at the start", window, "xy")
    frame(right, "Against work", "work, in gradients", "", window, "xy")
    handles = [line(left, [], [], c, linestyle=s, label=name) for name, (c, s) in styles.items()]
    left.legend(handles=handles, loc="upper center", ncols=2, columnspacing=0.8, handlelength=1.6)

    def draw(n: int, kappa: int) -> str:
        work = {}
        for name, (counts, shares) in results[n, kappa].items():
            # A gradient is 2n² operations, and solving a linear system is ⅔n³.
            cost = 1 + n / 3 if name == "Newton" else 1
            colour, dashes = styles[name]
            for ax, across in (left, counts), (right, cost * counts):
                line(ax, across, np.maximum(shares, SIX_DIGITS / 10), colour, linestyle=dashes)
            work[name] = round(cost * counts[-1])
        return Readout(
            "Work for six digits: {listed}.",
            listed=", ".join(f"{name} {amount:,}" for name, amount in work.items()),
            work=work,
        )

    return Explorer(
        figure,
        draw,
        "Counted in iterations, Newton's method is first by far. Counted in work, with 1,000 "
        "variables, conjugate gradients and momentum both finish before it.",
        n=Slider("variables n", sizes, 1000, "{:,}"),
        kappa=Slider("κ", kappas, 100, "{:,}"),
    )
