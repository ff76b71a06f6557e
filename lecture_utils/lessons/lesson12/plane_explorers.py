"""Explorers of lesson 12 in a plane: penalties and constraints on the ill-conditioned quadratic."""

from collections.abc import Callable
from dataclasses import dataclass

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
    line,
    panels,
    polyline,
    segments,
    star,
    styled,
    trail,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, PALE_BLUE, RED, add_legend
from ...landscapes import bowl
from ...rules import proximal
from ..shared.explorers import compute_iterates, make_range, round_to_hundredths
from ..shared.readouts import Readout

ANGLES = np.linspace(0, 2 * np.pi, 61)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
TURNED = np.array([[5.5, 4.5], [4.5, 5.5]])  # the running example's Hessian, turned by 45°
ELLIPSE = np.vstack([CIRCLE @ np.linalg.inv(np.linalg.cholesky(TURNED)), (np.nan, np.nan)])
SUM_AND_DIFFERENCE = np.array([[1, 1], [1, -1]])  # turns the ℓ₁ ball into a box


@styled()
def ridge_and_descent() -> Explorer:
    """The minimisers for all penalties, beside the iterates of descent with no penalty."""
    figure, (left, right) = panels(1.15, 1)
    minimiser, curvatures, step = np.array([4, 2]), np.array([1, 10]), 0.02
    frame(left, "Two paths from zero", "a₁", "a₂", ((-0.4, 4.6), (-0.5, 3)), equal=True)
    contours(left, lambda a: bowl.f((a.T - minimiser).T))
    star(left, minimiser)
    path = compute_iterates(lambda a: bowl.grad(a - minimiser), (0, 0), step, 200)
    all_penalties = np.geomspace(1e-3, 1e4, 100)[:, None]
    polyline(left, path, RED, 0.75)
    polyline(left, minimiser * curvatures / (curvatures + all_penalties), GREEN, linestyle="--")
    window = (0.03, 30), (0, 1.05)
    frame(right, "What is kept of each direction", "eigenvalue λ", "share kept", window, "x")
    add_legend(
        right, {"descent": {"color": RED}, "ridge": {"color": GREEN, "ls": "--"}}, "upper left"
    )
    small, eigenvalues = window[0][0], np.geomspace(*window[0], 80)

    def draw(steps: int, penalty: float) -> str:
        shares = curvatures / (curvatures + penalty)
        dots(left, path[steps], RED, 1.8)
        dots(left, shares * minimiser, GREEN, 1.6, marker="s")
        line(right, eigenvalues, 1 - (1 - step * eigenvalues) ** steps, RED)
        line(right, eigenvalues, eigenvalues / (eigenvalues + penalty), GREEN, linestyle="--")
        dots(right, np.column_stack([curvatures, path[steps] / minimiser]), RED, 1.4)
        dots(right, np.column_stack([curvatures, shares]), GREEN, 1.3, marker="s")
        return Readout(
            "Where λ = {small}, descent keeps {kept[0]:.1%} and ridge keeps {kept[1]:.1%}.",
            small=small,
            kept=(1 - (1 - step * small) ** steps, small / (small + penalty)),
        )

    return Explorer(
        figure,
        draw,
        "The path of gradient descent and the path of ridge minimisers both rise along the steep "
        "direction first, then turn to the minimiser. Both keep more of a larger eigenvalue.",
        steps=Steps([1, 2, 5, 10, 25, 50, 100, 200], 10),
        penalty=Slider("penalty ρ", [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50], 1, "{:g}"),
    )


@dataclass(frozen=True)
class Shape:
    """A convex set round the origin: its outline at radius 1, and `project(z, radius)`."""

    outline: np.ndarray
    project: Callable[[np.ndarray, float], np.ndarray]

    def path(self, centre: np.ndarray, radius: float, step: float, n: int) -> np.ndarray:
        """Projected descent from the left, on the turned quadratic whose minimiser is `centre`."""
        rule = proximal(lambda z, step: self.project(z, radius))
        return compute_iterates(lambda x: TURNED @ (x - centre), (-radius, 0), step, n, rule)

    def minimiser(self, centre: np.ndarray, radius: float) -> np.ndarray:
        # Each iteration multiplies the error by at most 9/11, so this is right to six decimals.
        return self.path(centre, radius, 2 / 11, 80)[-1].round(6)

    def draw(self, ax: Axes, radius: float) -> None:
        fill_polygon(ax, radius * self.outline, GREEN, 0.18)
        polyline(ax, radius * self.outline, GREEN, 0.7)


BOX = Shape(np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)]), lambda z, r: z.clip(-r, r))
BALL = Shape(CIRCLE, lambda z, r: z * (r / max(r, np.hypot(*z))))
DIAMOND = Shape(
    BOX.outline @ SUM_AND_DIFFERENCE / 2,
    lambda z, r: SUM_AND_DIFFERENCE @ (SUM_AND_DIFFERENCE @ z).clip(-r, r) / 2,
)


def ellipses(ax: Axes, centre: np.ndarray, through: np.ndarray) -> None:
    """The contours of the turned quadratic, and more boldly the one through a point."""
    polyline(
        ax, centre + np.multiply.outer([1, 2.5, 4, 6, 8], ELLIPSE), PALE_BLUE, 0.55, zorder=1.5
    )
    offset = through - centre
    polyline(ax, centre + np.sqrt(offset @ TURNED @ offset) * ELLIPSE, BLUE, 0.7)


@styled()
def projected_path() -> Explorer:
    """Drag the unconstrained minimiser out of the feasible set."""
    figure, (left, right) = panels(1.15, 1)
    frame(left, "Move, then project", "x₁", "x₂", ((-1.6, 3.4), (-1.9, 1.9)), equal=True)
    frame(right, "Which norm falls to zero?", "iteration", "norm", ((0, 41), (1e-4, 3e3)), "y")
    entries = {"gradient": {"color": BLUE, "ls": "--"}, "gradient mapping": {"color": RED}}
    add_legend(right, entries)
    shapes, step = {"box": BOX, "ball": BALL}, 0.1

    def draw(centre: np.ndarray, shape: str, steps: int) -> str:
        path, best = shapes[shape].path(centre, 1, step, 41), shapes[shape].minimiser(centre, 1)
        gradients = (path[:-1] - centre) @ TURNED
        norms = np.linalg.norm([gradients, np.diff(path, axis=0) / step], axis=2)
        shapes[shape].draw(left, 1)
        ellipses(left, centre, best)
        star(left, best)
        trail(left, path[: steps + 1])
        arrows(left, path[steps], -step * gradients[steps], BLACK, 0.7)
        segments(left, path[steps] - step * gradients[steps], path[steps + 1], BLACK, linestyle=":")
        for values, colour, dashes in zip(np.maximum(norms, 1e-9), (BLUE, RED), ("--", "-")):
            line(right, range(41), values, colour, linestyle=dashes, zorder=2 + (colour == BLUE))
            dots(right, (steps, values[steps]), colour, 1.4)
        return Readout(
            "At {x:pair}, the gradient's norm is {gradient:small}, "
            "and the gradient mapping's is {mapping:small}.",
            x=path[steps],
            gradient=norms[0, steps],
            mapping=norms[1, steps],
        )

    return Explorer(
        figure,
        draw,
        "Projected descent reaches the side of a box, and slides along it to the point where a "
        "contour touches it. The gradient's norm stays large, but the gradient mapping's vanishes.",
        centre=Handle(left, "unconstrained minimiser", (3, -1), snap=round_to_hundredths),
        shape=Choice("feasible set", shapes),
        steps=Steps(40, 10),
    )


@styled()
def norm_balls() -> Explorer:
    """Where the contours first touch the ℓ₁ ball, and where they first touch the ℓ₂ ball."""
    figure, (left, right) = panels(1, 1)
    for ax, title in (left, "The ℓ₁ ball has corners"), (right, "The ℓ₂ ball is round"):
        frame(ax, title, "a₁", "a₂", ((-3.2, 3.8), (-2.4, 2.8)), equal=True)
        segments(ax, [(-4, 0), (0, -4)], [(4, 0), (0, 4)], GREY, 0.35)

    def draw(centre: np.ndarray, radius: float) -> str:
        points = [shape.minimiser(centre, radius) for shape in (DIAMOND, BALL)]
        for ax, shape, point in zip((left, right), (DIAMOND, BALL), points):
            shape.draw(ax, radius)
            ellipses(ax, centre, point)
            star(ax, point)
        dots(right, centre, BLACK, 0.8)
        return Readout(
            "The minimiser is {l1:amounts} in the ℓ₁ ball, and {l2:amounts} in the ℓ₂ ball.",
            l1=points[0],
            l2=points[1],
        )

    return Explorer(
        figure,
        draw,
        "A contour of the loss touches the diamond-shaped ℓ₁ ball at a corner, where a₂ is zero. "
        "Beside it, a contour touches the round ℓ₂ ball at a point with no zero coordinate.",
        centre=Handle(left, "unconstrained minimiser", (2.9, -1), snap=round_to_hundredths),
        radius=Slider("radius r", make_range(0.2, 2.2, 0.1), 1, "{:.1f}"),
    )


@styled()
def subgradients() -> Explorer:
    """Turn a line through a point on the graph of |a|."""
    figure, (ax,) = panels(height=4.4)
    frame(ax, "Which lines are never above the graph?", "a", "|a|", ((-3, 3), (-1.2, 3)))
    line(ax, (-3, 0, 3), (3, 0, 3))
    verdicts = {
        True: "is never above the graph, so {slope:.1f} is a subgradient.",
        False: "is above the graph somewhere, so {slope:.1f} is not a subgradient.",
    }

    def draw(a: float, slope: float) -> str:
        def height(w: np.ndarray) -> np.ndarray:
            return abs(a) + slope * (w - a)

        w = np.linspace(-3, 3, 61)  # every tenth, so that it includes a and the kink
        above = np.column_stack([w, np.maximum(height(w), abs(w))])
        fill_polygon(ax, [*above, (3, 3), (0, 0), (-3, 3)], GOLD, 0.5)
        curve(ax, height, GREEN, linestyle="--")
        below = bool(slope == np.sign(a) if a else abs(slope) <= 1)
        return Readout("The line at a = {a:.1f} " + verdicts[below], a=a, slope=slope, below=below)

    return Explorer(
        figure,
        draw,
        "The V-shaped graph of the absolute value. A dashed line of slope 0.4 passes through its "
        "kink, and stays below the graph on both sides.",
        a=Handle(ax, "a", 0, on=abs, snap=lambda a: min(max(round(2 * a) / 2, -2), 2)),
        slope=Slider("slope s", make_range(-1.5, 1.5, 0.1), 0.4, "{:.1f}"),
    )
