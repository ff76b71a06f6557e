"""Explorers of lesson 04."""

from typing import Any

import numpy as np

from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
    contours,
    curve,
    dots,
    frame,
    line,
    panels,
    segments,
    star,
    styled,
    trail,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, PURPLE, RED, add_legend
from ...landscapes import bowl, quadratic, stretched_bowl
from ..shared.explorers import compute_iterates, make_range, round_to_hundredths
from ..shared.learner import LearnerCode, draw_learner_curve, draw_learner_path
from ..shared.panels import draw_contour_panel, draw_loss_curve
from ..shared.readouts import Readout


@styled()
def bargain() -> Explorer:
    """Split the decrease that the tangent predicts into the actual decrease and the remainder."""
    figure, (ax,) = panels()
    frame(
        ax,
        "On f = x², predicted decrease = actual decrease + remainder",
        "x",
        "f(x)",
        ((-3.5, 3.5), (-5, 12.5)),
    )
    curve(ax, np.square)
    entries: dict[str, dict[str, Any]] = {
        "f": {"color": BLUE},
        "tangent": {"color": GREEN, "linestyle": "--"},
        "actual decrease": {"color": BLACK},
        "remainder": {"color": GOLD, "linewidth": 5},
    }
    add_legend(ax, entries, "lower left")

    def draw(x: float, step: float) -> str:
        landing, predicted = x - step * 2 * x, step * (2 * x) ** 2
        curve(ax, lambda z: x**2 + 2 * x * (z - x), GREEN, linestyle="--")
        segments(ax, (x, x**2), (landing, x**2), GREY, 0.4, linestyle=":")
        segments(ax, (landing, x**2 - predicted), (landing, landing**2), GOLD, 2)
        segments(ax, (landing, x**2), (landing, landing**2), BLACK, 1)
        dots(ax, (landing, x**2 - predicted), GREEN, 1.5, marker="s")
        trail(ax, [(x, x**2), (landing, landing**2)])
        fall = x**2 - landing**2
        outcomes = {1: "falls by {size:amount}", 0: "does not change", -1: "RISES by {size:amount}"}
        return Readout(
            "The predicted decrease is {predicted:amount}. "
            "In fact f " + outcomes[int(np.sign(fall))] + ".",
            predicted=predicted,
            fall=fall,
            size=abs(fall),
        )

    return Explorer(
        figure,
        draw,
        "A parabola and its tangent at x = 2. One move lowers f, but by less than the tangent "
        "predicts. A vertical bar splits the predicted decrease into the actual decrease and the "
        "remainder.",
        x=Handle(ax, "the point x", 2.0, on=np.square, snap=round_to_hundredths),
        step=Slider("step size α", make_range(0.01, 1.2, 0.01), 0.4, "{:.2f}"),
    )


BEHAVIOURS = {
    "at rest": "It starts at the minimiser, and stays there.",
    "monotone": "It never overshoots.",
    "damped": "It zig-zags, and converges.",
    "cycles": "It zig-zags for ever.",
    "diverges": "It diverges.",
}


def behaviour(start: np.ndarray, step: float, kappa: float) -> str:
    """What a fixed step size does on ½(x₁² + κx₂²). Only an axis with some error takes part."""
    if not start.any():
        return "at rest"
    curvature = kappa if start[1] else 1
    factor = round(1 - step * curvature, 9)
    if factor <= -1:
        return "diverges" if factor < -1 else "cycles"
    return "damped" if factor < 0 else "monotone"


@styled()
def step_size(descend: Any = None, grad: Any = None) -> Explorer:
    """Descent on the ill-conditioned quadratic, with your own `descend` or `grad` beside ours."""
    figure, (left, right) = panels(1.15, 1)
    draw_contour_panel(left, bowl, "The path on ½(x₁² + 10x₂²)")
    frame(right, "The loss curve", "iteration", "f(x)", ((0, 61), (1e-10, 1e4)), log="y")
    learner = LearnerCode(descend, grad)
    learner.add_legend(right)

    def draw(start: np.ndarray, step: float, steps: int) -> str:
        path = compute_iterates(bowl.grad, start, step, 60)
        values = bowl.f(path.T)
        trail(left, path[: steps + 1])
        draw_loss_curve(right, values, steps)
        theirs = learner.compute_path(bowl.grad, path, step)
        if theirs is not None:
            draw_learner_path(left, theirs, steps)
            draw_learner_curve(right, bowl.f(theirs.T), steps)
        kind = behaviour(start, step, 10)
        readout = Readout(
            "α = {step:.3f}: after {steps:count iteration} f is {value:small}. " + BEHAVIOURS[kind],
            step=step,
            steps=steps,
            value=values[steps],
            behaviour=kind,
        )
        return learner.make_readout(bowl.grad, path, theirs, step, readout)

    return Explorer(
        figure,
        draw,
        "Long, narrow contours of a quadratic. The path zig-zags in x₂ while it moves slowly along "
        "x₁ to the minimiser. Beside it, f falls along a straight line on a logarithmic axis.",
        start=Handle(left, "start", (-4.5, 2.5), snap=round_to_hundredths),
        step=Slider("step size α", make_range(0.002, 0.25, 0.002), 0.19, "{:.3f}"),
        steps=Steps(60),
    )


@styled()
def stretch(descend: Any = None) -> Explorer:
    """Change the condition number, and follow the error along each eigenvector."""
    figure, (left, right) = panels(1.15, 1)
    frame(left, "The path on ½(x₁² + κx₂²)", "x₁", "x₂", bowl.window, equal=True)
    star(left, (0, 0))
    frame(
        right,
        "The error along each axis",
        "iteration",
        "size of the error",
        ((0, 61), (1e-4, 1e2)),
        log="y",
    )
    learner = LearnerCode(descend)
    learner.add_legend(left)
    entries = {
        "x₁, eigenvalue 1": {"color": GREEN, "linestyle": "--"},
        "x₂, eigenvalue κ": {"color": GOLD},
    }
    markers = {"your x₁": "s", "your x₂": "D"}
    if learner.is_provided:
        entries |= {name: {"color": PURPLE, "marker": m} for name, m in markers.items()}
    add_legend(right, entries)

    def draw(start: np.ndarray, kappa: float, reach: float, steps: int) -> str:
        landscape, step = stretched_bowl(kappa), reach / kappa
        turn = np.append(np.linspace(0, 2 * np.pi, 61), np.nan)
        radii = 1.1 * np.arange(1, 9)[:, None] * kappa**0.25
        ellipses = (radii * np.cos(turn)).ravel(), (radii * np.sin(turn) / kappa**0.5).ravel()
        line(left, *ellipses, BLUE, 0.55, alpha=0.35)
        path = compute_iterates(landscape.grad, start, step, 60)
        trail(left, path[: steps + 1])
        draw_loss_curve(right, abs(path[:, 0]), steps, GREEN, linestyle="--")
        draw_loss_curve(right, abs(path[:, 1]), steps, GOLD)
        theirs = learner.compute_path(landscape.grad, path, step)
        if theirs is not None:
            draw_learner_path(left, theirs, steps)
            for errors, marker in zip(abs(theirs.T), markers.values()):
                draw_learner_curve(right, errors, steps, marker=marker)
        kind = behaviour(start, step, kappa)
        readout = Readout(
            "α = {step:.3g} multiplies x₁ by {factors[0]:.4g} and x₂ by {factors[1]:.4g} "
            "each time. " + BEHAVIOURS[kind],
            step=step,
            factors=(1 - step, 1 - reach),
            behaviour=kind,
        )
        return learner.make_readout(landscape.grad, path, theirs, step, readout)

    return Explorer(
        figure,
        draw,
        "A path on an ill-conditioned quadratic, beside the size of its error along each axis. The "
        "error in x₂ vanishes quickly. The error in x₁, whose eigenvalue is small, shrinks slowly.",
        start=Handle(left, "start", (-4.5, 2.5), snap=round_to_hundredths),
        kappa=Slider("κ", [1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100], 10),
        reach=Slider("α × κ", make_range(0.02, 2.2, 0.02), 1.5, "{:.2f}"),
        steps=Steps(60),
    )


@styled()
def tolerance() -> Explorer:
    """How far from the minimiser a tolerance lets a run stop, for three values of μ."""
    curvatures = {"μ = 1": 1.0, "μ = 0.1": 0.1, "μ = 0.03": 0.03}
    landscapes = {name: quadratic(np.diag([mu, 2])) for name, mu in curvatures.items()}
    runs = {
        name: compute_iterates(landscape.grad, (-4.5, 2.5), 0.4, 600)
        for name, landscape in landscapes.items()
    }
    figure, (left, right) = panels(1.15, 1)
    frame(left, "Shaded: gradient norm at most ε", "x₁", "x₂", bowl.window, equal=True)
    star(left, (0, 0))
    frame(
        right,
        "It stops on reaching ε",
        "iteration",
        "gradient norm",
        ((0, 600), (5e-5, 10)),
        log="y",
    )
    right.set_xscale("symlog", linthresh=10)  # so that short runs and long ones can both be seen
    right.set_xticks([0, 10, 100, 600], ["0", "10", "100", "600"])
    add_legend(right, {"the run": {"color": RED}, "ε": {"color": GREEN, "linestyle": "--"}})
    turn = np.linspace(0, 2 * np.pi, 81)

    def draw(tol: float, floor: str, steps: int) -> str:
        path, eigenvalues = runs[floor], np.array([curvatures[floor], 2])
        norms = np.hypot(*(path * eigenvalues).T)
        stop = int(np.argmax(norms <= tol))
        shown = round(stop * steps / 100)
        contours(left, landscapes[floor].f, size=40)
        fill_polygon(
            left, tol * np.column_stack([np.cos(turn), np.sin(turn)]) / eigenvalues, GREEN, 0.35
        )
        trail(left, path[: shown + 1])
        line(right, (0, 600), (tol, tol), GREEN, linestyle="--")
        draw_loss_curve(right, norms, shown)
        return Readout(
            "It stops after {stop:count iteration}, {distance:.2g} from the minimiser. "
            "The bound ε/μ is {bound:.2g}.",
            stop=stop,
            distance=np.hypot(*path[stop]),
            bound=tol / curvatures[floor],
        )

    return Explorer(
        figure,
        draw,
        "A path on a quadratic with a small μ stops as it enters the long, thin region where the "
        "gradient is small, far from the minimiser.",
        tol=Slider("tolerance ε", 10.0 ** -make_range(0, 4, 0.1), 0.25, "{:.2g}"),
        floor=Choice("smallest eigenvalue", curvatures, "μ = 0.1"),
        steps=Steps(range(0, 101, 4), label="% of the run"),
    )


@styled()
def line_slice() -> Explorer:
    """Follow f along the descent ray, with the step sizes that the Armijo condition accepts."""
    figure, (left, right) = panels(1.15, 1)
    draw_contour_panel(left, bowl, "The ray from x along −∇f")
    frame(
        right, "f along that ray", "step size α", "f, as a fraction of f(x)", ((0, 1.05), (0, 1.6))
    )
    add_legend(
        right, {"f / f(x)": {"color": BLUE}, "Armijo bound": {"color": GREEN, "linestyle": "--"}}
    )
    sizes, spacing = np.linspace(0, 1.05, 211), 0.003

    def draw(x: np.ndarray, step: float) -> str:
        g, before = bowl.grad(x), bowl.f(x)
        if before == 0:
            trail(left, [x])
            template = "This is the minimiser: the gradient is zero, and there is no ray to search."
            return Readout(template, before=0)
        landing, best = x - step * g, g @ g / (g @ bowl.grad(g))  # exact, as f is quadratic
        segments(left, x, x - 100 * g / np.hypot(*g), GREY, 0.6, linestyle=":")
        contours(left, bowl.f, [bowl.f(landing)], 70, colour=BLACK, weight=0.6)
        trail(left, [x, landing])
        line(right, sizes, bowl.f(x[:, None] - np.outer(g, sizes)) / before)
        line(
            right, sizes[[0, -1]], 1 - sizes[[0, -1]] * (g @ g) / 2 / before, GREEN, linestyle="--"
        )
        # On a quadratic, c = ½ accepts exactly the step sizes up to the best one.
        fill_polygon(right, [(0, 0), (best, 0), (best, 1.6), (0, 1.6)], GREEN, 0.15)
        after = bowl.f(landing)
        dots(right, (step, after / before), RED, 1.6)
        exact = bool(abs(step - best) <= spacing / 2)
        outcome = "{share:share} of the predicted decrease." if after < before else "no decrease."
        return Readout(
            "f goes from {before:.4g} to {after:.4g}: "
            + outcome
            + " This α minimises f on the ray." * exact,
            before=before,
            after=after,
            share=(before - after) / (step * (g @ g)),
            exact=exact,
        )

    return Explorer(
        figure,
        draw,
        "A ray leaves a point along the negative gradient. Beside it, f along the ray is a "
        "parabola. The step sizes where it is under the Armijo bound are shaded. The chosen one "
        "lowers f, but lies beyond them.",
        x=Handle(left, "the point x", (-4.5, 0.6), snap=round_to_hundredths),
        step=Slider("step size α", make_range(spacing, 1.05, spacing), 0.24, "{:.3f}"),
    )
