"""Explorers of lesson 11's first half: Newton's method, and how it fails."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes

from ...core.arguments import Function
from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
    curve,
    dots,
    frame,
    label,
    line,
    panels,
    segments,
    styled,
    trail,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, RED, add_legend
from ...landscapes import Landscape, saddle
from ..shared.explorers import compute_iterates, make_range, round_to_hundredths
from ..shared.panels import draw_contour_panel, draw_graph_panel, draw_loss_curve
from ..shared.readouts import Readout

FLOOR = 1e-13  # smaller errors are mostly rounding, so they are drawn here, below the panel
MODEL = {"f": {"color": BLUE}, "quadratic model": {"color": GREEN, "linestyle": "--"}}


@dataclass(frozen=True)
class Curve:
    """A function of one variable with one minimiser, and its second derivative."""

    landscape: Landscape
    second: Function

    def newton_step(self, x: float) -> float:
        return float(-self.landscape.grad(x) / self.second(x))

    def armijo_step_size(self, x: float) -> float:
        f, move, step = self.landscape.f, self.newton_step(x), 1.0
        while f(x + step * move) > f(x) + 1e-4 * step * self.landscape.grad(x) * move:
            step /= 2
        return step

    def path(self, start: float, n: int, damped: bool = False) -> np.ndarray:
        points = [start]
        for _ in range(n):
            x = points[-1]
            points.append(x + (self.armijo_step_size(x) if damped else 1) * self.newton_step(x))
        return np.array(points)

    def errors(self, path: np.ndarray) -> np.ndarray:
        return np.maximum(abs(path - self.landscape.minima[0]), FLOOR)

    def draw_last_move(self, ax: Axes, path: np.ndarray) -> None:
        """The path, and the parabola that chose its last move."""
        f, x, target = self.landscape.f, path[-2], path[-2] + self.newton_step(path[-2])

        def model(z: np.ndarray | float) -> np.ndarray:
            return f(x) + self.landscape.grad(x) * (z - x) + self.second(x) * (z - x) ** 2 / 2

        curve(ax, model, GREEN, linestyle="--")
        segments(ax, (target, model(target)), (target, f(target)), GREY, 0.7, linestyle=":")
        dots(ax, (target, model(target)), GREEN, 1.5, marker="s")
        trail(ax, np.column_stack([path, f(path)]))


EXPONENTIAL = Curve(
    Landscape(
        "eˣ − 2x",
        lambda x: np.exp(x) - 2 * x,
        lambda x: np.exp(x) - 2,
        ((-0.7, 2.8), (-1, 11.5)),
        (np.log(2),),
    ),
    np.exp,
)
HYPERBOLA = Curve(
    Landscape(
        "√(1 + x²)",
        lambda x: np.hypot(1, x),
        lambda x: x / np.hypot(1, x),
        ((-4, 4), (-0.5, 4.5)),
        (0.0,),
    ),
    lambda x: np.hypot(1, x) ** -3,
)


def error_curve(ax: Axes, errors: np.ndarray, now: int) -> None:
    """The whole run, with a large dot at the iteration that the other panel shows."""
    line(ax, range(len(errors)), errors, RED, 0.75, marker=".")
    dots(ax, (now, errors[now]), RED, 1.7)


@styled()
def newton_parabola() -> Explorer:
    """Drag a point, and jump to the minimiser of its parabola."""
    figure, (left, right) = panels(1.15, 1)
    draw_graph_panel(left, EXPONENTIAL.landscape, "Jump to the parabola's minimiser")
    add_legend(left, MODEL, "center left")
    frame(right, "The error at each iteration", "iteration", "error", ((0, 7.2), (1e-12, 10)), "y")
    entries = {"Newton": {"color": RED}, "descent, α = 0.1": {"color": GREY, "linestyle": "--"}}
    add_legend(right, entries, "lower left")

    def draw(start: float, steps: int) -> str:
        path = EXPONENTIAL.path(start, 7)
        errors = EXPONENTIAL.errors(path)
        EXPONENTIAL.draw_last_move(left, path[: steps + 1])
        descent = EXPONENTIAL.errors(compute_iterates(EXPONENTIAL.landscape.grad, start, 0.1, 7))
        line(right, range(8), descent, GREY, linestyle="--")
        error_curve(right, errors, steps)
        return Readout(
            "Iteration {steps} moves from {before:.4f} to {after:.4f}. "
            "The error was {was:small}, and is now {error:small}.",
            steps=steps,
            before=path[steps - 1],
            after=path[steps],
            was=errors[steps - 1],
            error=errors[steps],
        )

    return Explorer(
        figure,
        draw,
        "A parabola touches the graph of eˣ − 2x, and the next iterate is at its minimiser. Beside "
        "it, the error of Newton's method falls ever faster, far below that of gradient descent.",
        start=Handle(left, "start", 2.5, on=EXPONENTIAL.landscape.f, snap=round_to_hundredths),
        steps=Steps(range(1, 8), 1),
    )


@styled()
def newton_overshoot() -> Explorer:
    """Newton's method on a convex function that is almost straight far from its minimiser."""
    figure, (left, right) = panels(1.15, 1)
    draw_graph_panel(left, HYPERBOLA.landscape, "Newton's method on √(1 + x²)")
    add_legend(left, MODEL, "upper center")
    frame(right, "The error at each iteration", "iteration", "error", ((0, 5.2), (1e-9, 1e6)), "y")
    outcomes = {-1: "The run converges.", 0: "The run cycles for ever.", 1: "The run diverges."}

    def draw(start: float, method: str, steps: int) -> str:
        damped = method == "damped"
        path = HYPERBOLA.path(start, 5, damped)
        HYPERBOLA.draw_last_move(left, path[: steps + 1])
        error_curve(right, HYPERBOLA.errors(path), steps)
        growth = -1 if damped else int(np.sign(abs(start) - 1))  # the pure iteration is x ← −x³
        return Readout(
            "Iteration {steps} moves from {before:number} to {after:number}, with α = {step:g}. "
            + outcomes[growth],
            steps=steps,
            before=path[steps - 1],
            after=path[steps],
            step=HYPERBOLA.armijo_step_size(path[steps - 1]) if damped else 1,
            growth=growth,
        )

    return Explorer(
        figure,
        draw,
        "On √(1 + x²), a wide parabola has its minimiser far on the other side, where f is higher. "
        "Beside it, the error grows at each iteration.",
        start=Handle(left, "start", 1.1, on=HYPERBOLA.landscape.f, snap=round_to_hundredths),
        method=Choice("method", ["pure", "damped"]),
        steps=Steps(range(1, 6), 2),
    )


def shifted_eigenvalues(x: np.ndarray, shift: float) -> np.ndarray:
    """Those of H + τI on `saddle`, whose Hessian is diagonal. Rounded, so that zero is exact."""
    return np.round([1 + shift, 3 * x[1] ** 2 - 1 + shift], 12)


def shifted_path(start: np.ndarray, shift: float, n: int) -> np.ndarray:
    """The start and n iterates, or fewer if the matrix is singular at one of them."""
    path = [start]
    while len(path) <= n and (eigenvalues := shifted_eigenvalues(path[-1], shift)).all():
        path.append(path[-1] - saddle.grad(path[-1]) / eigenvalues)
    return np.array(path)


def arrival(path: np.ndarray) -> tuple[str, int] | None:
    """The stationary point at which the path ends, if any, and the first iteration near it."""
    for name, point in ("saddle point", (0, 0)), ("upper star", (0, 1)), ("lower star", (0, -1)):
        near = np.hypot(*(path - point).T) < 0.01  # about a pixel
        if near[-1]:
            return name, int(near.argmax())
    return None


@styled()
def newton_saddle() -> Explorer:
    """Newton's method near a saddle point, with a shift of the Hessian's eigenvalues."""
    figure, (left, right) = panels(1.15, 1)
    draw_contour_panel(
        left,
        replace(saddle, window=((-2.8, 2.8), (-2.1, 2.1))),
        "Shaded: the Hessian is indefinite",
    )
    edge = 3**-0.5
    fill_polygon(left, [(-3, -edge), (3, -edge), (3, edge), (-3, edge)], GOLD, 0.15)
    dots(left, (0, 0), BLACK, 2.2, marker="x", markeredgewidth=2)
    frame(right, "f at each iteration", "iteration", "f(x)", ((0, 20.5), (-0.1, 3)))
    line(right, (0, 21), (0.25, 0.25), GREY, 0.6, linestyle="--")
    label(right, (14.5, 0.45), "f at the saddle point")

    def draw(start: np.ndarray, shift: float, steps: int) -> str:
        path = shifted_path(start, shift, steps)
        trail(left, path)
        values = saddle.f(path.T)
        draw_loss_curve(right, values, len(path) - 1)
        singular, arrived = len(path) <= steps, arrival(path)
        rise = np.diff(values).max(initial=0)
        ending = "At the {arrived[0]} by iteration {arrived[1]}" if arrived else "Now at {x:pair}"
        return Readout(
            "At the start, H + τI has eigenvalues {eigenvalues:amounts}. "
            + ("A singular matrix stops the run" if singular else ending)
            + ("; f rose by {rise:amount}." if rise > FLOOR else "; f never rose."),
            eigenvalues=shifted_eigenvalues(start, shift),
            x=path[-1],
            arrived=arrived,
            singular=singular,
            rise=rise,
        )

    return Explorer(
        figure,
        draw,
        "Contours with two minimisers and a saddle point between them. Newton's method goes "
        "straight to the saddle point, and f stays at 0.25 although the minimum is 0.",
        start=Handle(left, "start", (2, 0.3), snap=round_to_hundredths),
        shift=Slider("shift τ", make_range(0, 3, 0.1), 0, "{:.1f}"),
        steps=Steps(20),
    )
