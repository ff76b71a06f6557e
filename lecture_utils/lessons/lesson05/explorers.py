"""Explorers of lesson 05."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...datasets import penguins
from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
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
    trail,
)
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, PURPLE, RED, add_legend
from ...landscapes import quadratic
from ...losses import mse
from ..shared.explorers import compute_iterates, make_range
from ..shared.flippers import (
    draw_data_panel,
    draw_fitted_line,
    draw_parameter_panel,
    load_flippers,
    make_mse_landscape,
)
from ..shared.learner import LearnerCode, draw_learner_curve, draw_learner_path
from ..shared.panels import draw_loss_curve
from ..shared.readouts import Readout


@styled()
def fit_by_hand() -> Explorer:
    """Every point of parameter space is a line through the data."""
    X, y = load_flippers()
    landscape = make_mse_landscape(X, y)
    figure, (left, right) = panels(1, 1)
    draw_parameter_panel(left, "Each point here is a line", landscape)
    draw_data_panel(right, "That line, and its residuals")
    points = np.column_stack([X[:, 1], y])
    dots(right, points, size=0.7, alpha=0.6)

    def draw(a: np.ndarray) -> str:
        segments(right, points, np.column_stack([X[:, 1], X @ a]), GOLD, 0.3, alpha=0.45)
        draw_fitted_line(right, a, zorder=4)
        return Readout(
            "a = {a:pair} has an MSE of {loss:.3f}. The best possible is {best:.3f}.",
            a=a,
            loss=mse(a, X, y),
            best=mse(landscape.minima[0], X, y),
        )

    return Explorer(
        figure,
        draw,
        "Elliptical contours of the MSE over the two parameters, with one point marked. Beside "
        "them, that point's line passes poorly through the penguins, with a stick for each "
        "residual.",
        a=Handle(left, "the parameters a", (3.4, -0.2)),
    )


def letter(ax: Axes, at: Any, name: str) -> None:
    """A bird's letter, kept inside the panel wherever the bird or its vote goes."""
    label(ax, np.clip(at, *ax.viewLim.padded(-0.15).get_points()), name, bold=True)


@styled()
def votes() -> Explorer:
    """Each penguin's vote on the parameters, and the move that is their mean."""
    X, y = load_flippers()
    chosen = [np.flatnonzero(np.isclose(X[:, 1], x))[0] for x in (-2.2, -1.4, -0.5, 0.5, 1.3, 2.0)]
    X, y, names, step = X[chosen], y[chosen], "ABCDEF", 0.2
    figure, (plane, data) = panels(1, 1)
    draw_data_panel(data, "Six penguins pull on the line")
    draw_parameter_panel(plane, "Votes × 2α, and their mean (thick)")

    def draw(a: np.ndarray, last: np.ndarray, steps: int) -> str:
        rows, labels = np.vstack([X[:-1], (1, last[0])]), np.append(y[:-1], last[1])
        landscape = make_mse_landscape(rows, labels)
        path = compute_iterates(landscape.grad, a, step, steps)
        now = path[-1]
        residuals = rows @ now - labels
        moves = -2 * step * residuals[:, None] * rows
        contours(plane, landscape.f, size=40, weight=0.35)
        star(plane, landscape.minima)
        polyline(plane, path, RED, 0.5, marker=".")
        for side, colour in (residuals < 0, BLUE), (residuals >= 0, GOLD):
            on_line = np.column_stack([rows[side, 1], rows[side] @ now])
            arrows(
                data,
                on_line,
                np.outer(np.clip(residuals[side], -0.14, 0.14) - residuals[side], (0, 1)),
                colour,
                0.9,
            )
            dots(data, np.column_stack([rows[side, 1], labels[side]]), colour, 1.5)
            arrows(plane, now, moves[side], colour, 0.9)
        for name, move, x, mass in zip(names, moves, rows[:, 1], labels):
            letter(data, (x + (0.42 if x < 3 else -0.42), mass), name)
            if (length := np.hypot(*move)) > 0.1:
                letter(plane, now + move * (1 + 0.17 / length), name)
        draw_fitted_line(data, now)
        draw_fitted_line(data, now + moves.mean(axis=0), RED, 0.6, linestyle="--")
        arrows(plane, now, moves.mean(axis=0), RED, 2)
        if np.hypot(*(now - landscape.minima[0])) < 0.005:  # the same line, to two decimals
            template = "At a = {a:pair} the birds still pull, but the votes cancel: "
            return Readout(template + "this is the best line.", a=now, best=True)
        return Readout(
            "Pulling the line up: {up}. The mean arrow moves a by {move:amounts}, "
            "to the dashed line.",
            up=", ".join(n for n, residual in zip(names, residuals) if residual < 0) or "nobody",
            move=moves.mean(axis=0),
            best=False,
        )

    return Explorer(
        figure,
        draw,
        "Six penguins, A to F, pull a line up or down with arrows as long as their residuals. In "
        "parameter space each pull is an arrow from the current point, and their mean, "
        "drawn thick, points downhill on the MSE.",
        a=Handle(plane, "the parameters a", (3.9, -0.55)),
        last=Handle(data, "penguin F", (X[-1, 1], y[-1])),
        steps=Steps(20, 0),
    )


@styled()
def two_spaces(descend: Any = None, grad: Any = None) -> Explorer:
    """One descent, as a path and as a moving line. `grad` takes (a, X, y)."""
    X, y = load_flippers()
    landscape = make_mse_landscape(X, y)
    figure, (left, right) = panels(1, 1)
    draw_parameter_panel(left, "The parameters descend the MSE", landscape)
    draw_data_panel(right, "The line approaches the best fit")
    dots(right, np.column_stack([X[:, 1], y]), size=0.7, alpha=0.5)
    learner = LearnerCode(descend, grad)
    learner.add_legend(right, "upper left")
    limit = 2 / np.linalg.eigvalsh(2 * X.T @ X / len(y)).max()

    def draw(start: np.ndarray, step: float, steps: int) -> str:
        path = compute_iterates(landscape.grad, start, step, 30)
        trail(left, path[: steps + 1])
        first, last = (np.column_stack([np.full(steps, x), path[:steps] @ (1, x)]) for x in (-4, 4))
        segments(right, first, last, RED, 0.4, alpha=0.4)
        draw_fitted_line(right, path[steps], zorder=4)
        theirs = learner.compute_path(landscape.grad, path, step, X, y)
        if theirs is not None:
            draw_learner_path(left, theirs, steps)
            draw_fitted_line(right, theirs[: steps + 1][-1], PURPLE, linestyle="--", zorder=4.5)
        distances = np.hypot(*(path - landscape.minima[0]).T)
        arrival = int(np.argmax(distances < 1e-3)) if distances[-1] < 1e-3 else None
        ending = " Within 0.001 of the star from iteration {arrival}."
        if arrival is None:
            ending = " It converges, but needs over 30 iterations." if step < limit else ""
        if diverges := bool(distances[-1] > distances[-2] + 1e-9):  # by more than rounding
            arrival, ending = None, " It diverges: α is past the limit."
        readout = Readout(
            "Iteration {steps}: a = {a:pair}, MSE {loss:.3g}." + ending,
            steps=steps,
            a=path[steps],
            loss=mse(path[steps], X, y),
            arrival=arrival,
            diverges=diverges,
        )
        return learner.make_readout(landscape.grad, path, theirs, step, readout)

    return Explorer(
        figure,
        draw,
        "A path descends the contours of the MSE. Beside it, each point of the path is a faint "
        "line over the penguins, and the lines close in on the best fit.",
        start=Handle(left, "start", (2, -1)),
        step=Slider("step size α", make_range(0.01, 0.55, 0.01), 0.1, "{:.2f}"),
        steps=Steps(30, 12),
    )


@styled()
def centring(descend: Any = None, grad: Any = None) -> Explorer:
    """Shift and rescale the feature, and see the contours change. `grad` takes (a, X, y)."""
    X, y = load_flippers()
    z = (X[:, 1] - X[:, 1].mean()) / X[:, 1].std()
    figure, (left, right) = panels(1.1, 1)
    frame(
        left,
        "The same data, other contours",
        "a₀ minus its best value",
        "a₁ minus its best value",
        ((-3, 3), (-2.1, 2.1)),
        equal=True,
    )
    star(left, (0, 0))
    frame(
        right,
        "At the best fixed step size",
        "iteration",
        "distance from the best a",
        ((-2, 61), (1e-6, 1e1)),
        log="y",
    )
    offset = np.array([-2.6, 0.7])  # of the start from the minimiser
    line(right, (0, 1), (np.hypot(*offset), 1e-6), GREEN, linestyle="--")
    label(right, (19, 1e-5), "← best case: 1 iteration", GREEN)
    learner = LearnerCode(descend, grad)
    learner.add_legend(right)

    def draw(mean: float, spread: float, steps: int) -> str:
        rows = np.column_stack([np.ones(len(z)), mean + spread * z])
        landscape = make_mse_landscape(rows, y)
        best, hessian = landscape.minima[0], 2 * rows.T @ rows / len(y)
        low, high = np.linalg.eigvalsh(hessian)
        step, rate = 2 / (low + high), (high - low) / (high + low)
        path = compute_iterates(landscape.grad, best + offset, step, 60)
        excess = quadratic(hessian).f
        contours(left, excess, size=70)
        trail(left, path[: steps + 1] - best)
        draw_loss_curve(right, np.hypot(*(path - best).T), steps)
        theirs = learner.compute_path(landscape.grad, path, step, rows, y)
        if theirs is not None:
            draw_learner_path(left, theirs - best, steps)
            draw_learner_curve(right, np.hypot(*(theirs - best).T), steps)
        readout = Readout(
            "κ = {kappa:,.1f}. A million times closer takes {needed:count iteration}.",
            kappa=high / low,
            needed=1 if rate < 1e-6 else int(np.ceil(np.log(1e-6) / np.log(rate))),
        )
        return learner.make_readout(landscape.grad, path, theirs, step, readout)

    return Explorer(
        figure,
        draw,
        "With a feature whose mean is 2, the MSE has narrow, slanted contours and the path "
        "zig-zags. Beside it, the distance to the minimiser falls slowly. With a standardised "
        "feature it falls to zero in one iteration.",
        mean=Slider("mean", [*make_range(0, 4, 0.1), 5, 7, 10, 20, 50, 100, 200.9], 2, "{:.1f}"),
        spread=Slider(
            "standard deviation", [*make_range(0.2, 3, 0.1), 4, 5, 7, 10, 14.04], 1, "{:.1f}"
        ),
        steps=Steps(60),
    )


@styled()
def bill_depth() -> Explorer:
    """Mass against bill depth in the lesson's training set, fitted together and by species."""
    train = penguins().dropna(subset="body_mass_g").sample(frac=1, random_state=0)[:250]
    figure, (ax,) = panels()
    title = "Deeper bills: lighter birds overall, but heavier within each species"
    frame(ax, title, "bill depth in mm", "mass in g", ((12.8, 22), (2500, 6500)))
    points = {"all": train[["bill_depth_mm", "body_mass_g"]].to_numpy()}
    species = {"Adelie": (BLUE, "o"), "Chinstrap": (GOLD, "^"), "Gentoo": (GREEN, "s")}
    styles: dict[str, dict[str, Any]] = {"all": {"color": BLACK, "linestyle": "--"}}
    for name, (colour, marker) in species.items():
        points[name] = points["all"][train["species"] == name]
        styles[name] = {"color": colour, "marker": marker}
        dots(ax, points[name], colour, 0.8, alpha=0.5, marker=marker)
    add_legend(ax, styles)

    def draw(lines: str) -> str:
        coefficients = {}
        for name in points if lines == "by species too" else ["all"]:
            depth, mass = points[name].T
            fit, ends = np.polyfit(depth, mass, 1), [depth.min(), depth.max()]
            style = dict(styles[name])
            line(ax, ends, np.polyval(fit, ends), style.pop("color"), 1.4, zorder=4, **style)
            coefficients[name] = fit[0]
        fields = ", ".join(f"{name} {{coefficients[{name}]:.0f}}" for name in coefficients)
        return Readout(f"Coefficient in g per mm: {fields}.", coefficients=coefficients)

    return Explorer(
        figure,
        draw,
        "Mass against bill depth for three species of penguin. The line fitted to all the birds "
        "falls, because Gentoos are heavy and have shallow bills. Each species' own line rises.",
        lines=Choice("fit", ["all together", "by species too"], "by species too"),
    )
