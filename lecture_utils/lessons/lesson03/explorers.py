"""Explorers of lesson 03."""

import math
from typing import Any

import numpy as np

from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    arrows,
    contours,
    dots,
    frame,
    label,
    line,
    panels,
    polyline,
    segments,
    star,
    styled,
)
from ...drawing.marks import fill_polygon, join_polylines
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, PALE_BLUE, RED, add_legend
from ...landscapes import quadratic
from ..shared.explorers import make_range
from ..shared.panels import project_to_2d
from ..shared.readouts import Readout

A = np.array([[2.0, 1.0], [1.0, 2.0]])
SQUARE = ((-3, 3), (-3, 3))
LEVELS = np.arange(1.0, 30, 2)  # evenly spaced, so that closer contours mean a steeper f


def degrees_between(u: np.ndarray, v: np.ndarray) -> float:
    return np.degrees(np.arccos(min(1, u @ v / np.hypot(*u) / np.hypot(*v))))


def unit_at_whole_degrees(point: np.ndarray) -> np.ndarray:
    angle = np.radians(np.round(np.degrees(np.arctan2(point[1], point[0]))))
    return np.array([np.cos(angle), np.sin(angle)])


@styled()
def zoom() -> Explorer:
    """Zoom in on a curve until it is its own tangent."""
    figure, (left, right) = panels(1, 1)

    def derivative(x: Any, order: int = 0) -> Any:
        """Of f(x) = sin 2x + x/2."""
        return 2**order * np.sin(2 * x + order * np.pi / 2) + [x / 2, 0.5, 0, 0][order]

    frame(left, "f(x) = sin 2x + x/2", "x", "f(x)", ((-3.2, 3.2), (-3.3, 3.3)))
    wide = np.linspace(-3.2, 3.2, 200)
    line(left, wide, derivative(wide))
    frame(right, "The box, magnified: almost straight", "", "", ((-1, 1), (-2, 2)))
    right.set_xticks([-1, 0, 1], ["x − h", "x", "x + h"])
    right.set_yticks([-2, 0, 2], ["f(x) − 2h", "f(x)", "f(x) + 2h"])
    add_legend(
        right,
        {"f": {"color": BLUE}, "approximation": {"color": GREEN, "linestyle": "--"}},
        "upper left",
    )
    orders = ["1 (tangent)", "2", "3"]

    def draw(x: float, h: float, order: str) -> str:
        across = np.linspace(-1, 1, 81)
        terms = range(orders.index(order) + 2)
        model = sum(derivative(x, k) * (h * across) ** k / math.factorial(k) for k in terms)
        truth, centre = derivative(x + h * across), derivative(x)
        line(
            left,
            x + h * np.array([-1, 1, 1, -1, -1]),
            centre + 2 * h * np.array([-1, -1, 1, 1, -1]),
            GREY,
            0.5,
        )
        line(left, x + h * across, model, GREEN, linestyle="--")
        line(right, across, (truth - centre) / h, BLUE, 1.3)
        line(right, across, (model - centre) / h, GREEN, linestyle="--")
        return Readout(
            "Within h = {h:.3g} of x = {x:number}, the largest error of order {order} "
            "is {error:small}.",
            h=h,
            x=x,
            order=order[0],
            error=np.abs(truth - model).max(),
        )

    return Explorer(
        figure,
        draw,
        "A wavy curve with a box around one point, and the box magnified. In the box, the curve "
        "stays close to its dashed tangent, and leaves it only towards the edges.",
        x=Handle(left, "the point x", 0.5, on=derivative),
        h=Slider("half-width h", 2.0 ** -make_range(0, 8, 0.25), 0.25),
        order=Choice("order", orders),
    )


@styled()
def tangent_plane() -> Explorer:
    """Drag a point over a quadratic, with its gradient and its tangent plane."""
    landscape = quadratic(A, window=SQUARE)
    figure, (left, right) = panels(1, 1.3)
    frame(left, "∇f is orthogonal to the contour", "x₁", "x₂", SQUARE, equal=True)
    contours(left, landscape.f, LEVELS)
    star(left, (0, 0))
    frame(right, "The tangent plane touches the graph", "", "", ((-4.3, 4.3), (-1.2, 5.6)))
    star(right, (0, 0))
    right.set_axis_off()
    # The surface is drawn as its own contours, lifted to their heights, and ribs between them.
    curvatures, directions = np.linalg.eigh(A)
    turn, radii = np.linspace(0, 2 * np.pi, 73), np.linspace(0, 5.4, 10)
    ring = directions / np.sqrt(curvatures) @ [np.cos(turn), np.sin(turn)]
    mesh = ring[:, None, :] * radii[:, None]
    page = project_to_2d(mesh, landscape.f(mesh))
    for strands, weight in (page, 0.55), (page[:, ::6].swapaxes(0, 1), 0.3):
        polyline(right, join_polylines(*strands.swapaxes(0, 1)), PALE_BLUE, weight)

    def draw(x: np.ndarray) -> str:
        g, height = landscape.grad(x), landscape.f(x)
        contours(left, landscape.f, [height], 50, colour=BLUE, weight=0.9)
        arrows(left, x, g / 4, BLACK)
        arrows(left, x, -g / 4, RED)
        polyline(right, project_to_2d(np.sqrt(2 * height) * ring, height), BLUE, 0.9)
        moves = 0.9 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
        corners = project_to_2d((x + moves).T, height + moves @ g)
        fill_polygon(right, corners, GREEN, 0.3)
        polyline(right, corners, GREEN, 0.6)
        here = project_to_2d(x, height)
        arrows(right, here, project_to_2d(x - g / 6, height - g @ g / 6) - here)
        dots(right, here, BLACK, 1.3, zorder=5)
        if not x.any():
            template = "At the minimiser the gradient is zero, and the tangent plane is horizontal."
            return Readout(template, x=x, gradient=g)
        return Readout(
            "At {x:pair} the gradient (black) is {gradient:pair}. "
            "−∇f (orange) aims {angle:.0f}° away from the minimiser.",
            x=x,
            gradient=g,
            angle=degrees_between(g, x),
        )

    def on_surface(x: np.ndarray) -> np.ndarray:
        return np.round(20 * x * min(1, np.sqrt(14 / (landscape.f(x) + 1e-9)))) / 20

    return Explorer(
        figure,
        draw,
        "Elliptical contours with the gradient at one point, at a right angle to its contour. "
        "Beside them, the graph in three dimensions with the tangent plane at that point.",
        x=Handle(left, "the point x", (1.9, 0), snap=on_surface),
    )


@styled()
def eigenvectors() -> Explorer:
    """Turn x until the matrix only stretches it."""
    figure, (left, right) = panels(1, 1.4)
    frame(left, "x (blue) and Ax (black)", "x₁", "x₂", ((-3.2, 3.2), (-3.2, 3.2)), equal=True)
    contours(left, quadratic(A).f, LEVELS)
    frame(
        right,
        "The curvature along x",
        "direction of x, in degrees",
        "curvature",
        ((0, 360), (0, 3.6)),
    )
    right.set_xticks(range(0, 361, 45))
    turn = np.linspace(0, 2 * np.pi, 181)
    circle = np.array([np.cos(turn), np.sin(turn)])
    polyline(left, circle.T, GREY, 0.5)
    line(right, np.degrees(turn), 2 * quadratic(A).f(circle))

    def draw(x: np.ndarray) -> str:
        arrows(left, (0, 0), A @ x, BLACK)
        arrows(left, (0, 0), x, BLUE, 1.5)
        dots(right, (round(np.degrees(np.arctan2(x[1], x[0]))) % 360, x @ A @ x), BLUE, 1.7)
        angle = degrees_between(x, A @ x)
        if angle < 0.1:  # one degree off an eigenvector, the angle is already 0.7 or more
            return Readout(
                "Parallel: Ax = {eigenvalue:.0f}x, and the curvature this way is {eigenvalue:.0f}.",
                eigenvalue=x @ A @ x,
            )
        template = "x = {x:pair} and Ax = {image:pair} point {angle:.1f}° apart."
        return Readout(template, x=x, image=A @ x, angle=angle)

    return Explorer(
        figure,
        draw,
        "A unit arrow x and the arrow Ax, three times as long, both along the short axis of "
        "elliptical contours. Beside them, the curvature against the direction of x is a wave "
        "between 1 and 3, and this x is at a peak.",
        x=Handle(left, "the tip of x", (1, 1), snap=unit_at_whole_degrees),
    )


@styled()
def reshape() -> Explorer:
    """Change the entries of A, from positive definite to indefinite."""
    figure, (left, middle, right) = panels(1.1, 1, 1.1, height=4.4)
    frame(middle, "The graph", "", "", ((-4.3, 4.3), (-3.6, 4.8)))
    middle.set_axis_off()
    frame(left, "Contours and axes", "x₁", "x₂", SQUARE, equal=True)
    frame(
        right,
        "A parabola on each axis",
        "distance along the axis",
        "f",
        ((-3, 3), (-8, 14)),
    )
    right.axhline(0, color=GREY, linewidth=1)
    styles = [(GREEN, "--"), (GOLD, "-")]
    add_legend(
        right,
        {f"λ{i}": {"color": c, "linestyle": s} for i, (c, s) in zip("₁₂", styles)},
        "upper center",
    )
    along = np.linspace(-5, 5, 61)
    grid = np.array(np.meshgrid(*[np.linspace(-3, 3, 11)] * 2))

    def draw(a11: float, a12: float, a22: float) -> str:
        matrix = np.array([[a11, a12], [a12, a22]])
        f = quadratic(matrix).f
        contours(left, f, LEVELS, 50)
        contours(left, f, -LEVELS, 50, colour=RED, weight=0.6, linestyle=":")
        page = project_to_2d(grid, 0.7 * f(grid))
        for strands in page, page.swapaxes(0, 1):
            polyline(middle, join_polylines(*strands), PALE_BLUE, 0.45)
        dots(middle, (0, 0), BLACK, 1.2, zorder=5)
        curvatures, directions = np.linalg.eigh(matrix)
        for curvature, v, (colour, dashes) in zip(curvatures, directions.T, styles):
            polyline(left, np.outer((-5, 5), v), colour, linestyle=dashes)
            points = np.outer(v, 0.6 * along)
            polyline(middle, project_to_2d(points, 0.7 * f(points)), colour, linestyle=dashes)
            line(right, along, curvature * along**2 / 2, colour, linestyle=dashes)
        low, high = curvatures.round(9)  # so that a zero is not hidden by rounding noise
        shapes = {
            (1, 1): "positive definite, with "
            + ("circular contours" if low == high else "one minimiser"),
            (0, 1): "positive semidefinite, with a whole line of minimisers",
            (-1, 1): "indefinite, with a saddle point and no minimiser",
            (-1, 0): "negative semidefinite, with no minimiser",
            (-1, -1): "negative definite, with no minimiser",
            (0, 0): "f is zero everywhere",
        }
        signs = int(np.sign(low)), int(np.sign(high))
        template = "λ₁ = {low:amount} and λ₂ = {high:amount}: " + shapes[signs] + "."
        return Readout(template, low=low, high=high, signs=signs)

    entries = make_range(-3, 3, 0.1)
    return Explorer(
        figure,
        draw,
        "The contours of an indefinite quadratic around its saddle point, with two perpendicular "
        "axes, and its graph. Along one axis f is a parabola that opens upwards, and along "
        "the other downwards.",
        a11=Slider("A₁₁", entries, 2, "{:.1f}"),
        a12=Slider("A₁₂ = A₂₁", make_range(-4, 4, 0.1), -1, "{:.1f}"),
        a22=Slider("A₂₂", entries, -1, "{:.1f}"),
    )


@styled()
def difference_error() -> Explorer:
    """Shrink h until a finite difference gets worse."""
    widths = 10.0 ** -make_range(0, 16, 0.25)
    # math.exp rounds alike on every processor, which numpy's vectorised exp does not promise.
    ahead, behind = (np.array([math.exp(1 + side * h) for h in widths]) for side in (1, -1))
    errors = {
        "forward": (np.abs((ahead - math.e) / widths - math.e), RED, "-"),
        "central": (np.abs((ahead - behind) / (2 * widths) - math.e), BLUE, "--"),
    }
    figure, (ax,) = panels()
    frame(
        ax,
        "As h shrinks, the error in the derivative of eˣ at 1 falls, then rises",
        "h, shrinking to the right (both scales are logarithmic)",
        "error",
        ((2, 5e-17), (1e-13, 30)),
        log="xy",
    )
    add_legend(
        ax, {name: {"color": c, "linestyle": s} for name, (_, c, s) in errors.items()}, "lower left"
    )
    label(ax, (1e-4, 0.3), "truncation error falls")
    label(ax, (1e-11, 0.3), "rounding error grows")

    def draw(h: float) -> str:
        reached = widths >= h
        segments(ax, (h, 1e-13), (h, 30), GREY)
        for error, colour, dashes in errors.values():
            line(ax, widths[reached], error[reached], colour, linestyle=dashes)
            dots(ax, (h, error[reached][-1]), colour, 1.5)
        forward, central = (error[reached][-1] for error, _, _ in errors.values())
        return Readout(
            "h = {h:.1e}: the forward difference has error {forward:.1e}, the central one "
            "{central:.1e}.",
            h=h,
            forward=forward,
            central=central,
        )

    return Explorer(
        figure,
        draw,
        "The errors of forward and central differences on logarithmic axes. As h shrinks, both "
        "fall along straight lines, the central one twice as steeply. Then rounding error makes "
        "both rise again, in jagged lines.",
        h=Slider("h", widths, 1e-14, "{:.1e}"),
    )
