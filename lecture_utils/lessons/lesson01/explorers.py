"""Explorers of lesson 01."""

from dataclasses import replace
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
    label,
    line,
    panels,
    styled,
    trail,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, RED
from ...landscapes import terrain, two_basins
from ..shared.explorers import compute_iterates, make_range
from ..shared.learner import LearnerCode, draw_learner_curve, draw_learner_path
from ..shared.panels import (
    GLOBAL_MINIMISER,
    LOCAL_MAXIMISER,
    LOCAL_MINIMISER,
    draw_graph_panel,
    draw_loss_curve,
)
from ..shared.readouts import Readout

# Tall enough for a point that is dragged to either end of the curve.
WINDOW = (-2.2, 2.2), (-4.5, 11.5)


@styled()
def fog() -> Explorer:
    """Find a minimiser when all you know is the derivative at your position."""
    figure, (ax,) = panels()
    frame(ax, "The sign of the derivative says which way is down", "x", "f(x)", WINDOW)
    (left, right), (bottom, top) = WINDOW

    def draw(x: float, weather: str) -> str:
        height, slope = two_basins.f(x), two_basins.grad(x)
        if weather == "clear":
            curve(ax, two_basins.f)
        else:
            fill_polygon(
                ax, [(left, bottom), (right, bottom), (right, top), (left, top)], GREY, 0.16
            )
        offsets = np.array([-0.16, 0.16])
        line(ax, x + offsets, height + slope * offsets, GREEN, 1.8)
        direction = int(-np.sign(slope)) if abs(slope) >= 0.25 else 0  # a hand can hit this band
        if direction:
            arrows(ax, (x, height), (direction * (0.2 + min(abs(slope), 10) / 25), 0))
        advice = {-1: "positive, so go left", 0: "zero, or nearly", 1: "negative, so go right"}
        return Readout(
            "At x = {x:number} the derivative is {slope:number}: " + advice[direction] + ".",
            x=x,
            slope=slope,
            direction=direction,
        )

    return Explorer(
        figure,
        draw,
        "A grey panel with one point and a short piece of its tangent, rising to the right. An "
        "arrow points left, downhill. The rest of the curve is hidden.",
        x=Handle(ax, "your position", 1.8, on=two_basins.f),
        weather=Choice("weather", ["fog", "clear"]),
    )


@styled()
def basins(descend: Any = None, grad: Any = None) -> Explorer:
    """Descend a curve with two basins, from any start."""
    figure, (left, right) = panels(1.5, 1)
    draw_graph_panel(
        left, replace(two_basins, window=WINDOW), "A run can miss the global minimiser (star)"
    )
    frame(right, "The loss curve", "iteration", "f(x)", ((0, 41), WINDOW[1]))
    learner = LearnerCode(descend, grad)
    learner.add_legend(right)

    def draw(start: float, step: float, steps: int) -> str:
        path = compute_iterates(two_basins.grad, start, step, 40)
        trail(left, np.column_stack([path, two_basins.f(path)])[: steps + 1])
        draw_loss_curve(right, two_basins.f(path), steps)
        theirs = learner.compute_path(two_basins.grad, path, step)
        if theirs is not None:
            draw_learner_path(left, np.column_stack([theirs, two_basins.f(theirs)]), steps)
            draw_learner_curve(right, two_basins.f(theirs), steps)
        x = path[steps]
        if abs(x) <= 3:  # at any step size that can throw x further out, it never comes back
            readout = Readout(
                "The derivative at the start is {slope:number}. "
                "At iteration {steps}, x = {x:number}, {side} of the local maximiser.",
                slope=two_basins.grad(start),
                steps=steps,
                x=x,
                side="left" if x < LOCAL_MAXIMISER else "right",
                diverges=False,
            )
        else:
            template = "Each move is longer than the last: the run diverges."
            readout = Readout(template, diverges=True)
        return learner.make_readout(two_basins.grad, path, theirs, step, readout)

    return Explorer(
        figure,
        draw,
        "A curve with a deep basin on the left and a shallow one on the right. From x = 2 the "
        "moves shorten, and the iterates converge to the local minimiser in the shallow one.",
        start=Handle(left, "start", 2.0, on=two_basins.f),
        step=Slider("step size α", make_range(0.005, 0.2, 0.005), 0.01, "{:.3f}"),
        steps=Steps(40),
    )


@styled()
def basin_map() -> Explorer:
    """Mark every start by where its run ends, and follow one of them."""
    figure, (ax,) = panels()
    frame(ax, "The start and α decide how a run ends", "start", "", ((-2.6, 2.6), (-13, 14)))
    curve(ax, two_basins.f, GREY, 0.5)
    endings = {
        "global minimiser": BLUE,
        "local minimiser": GOLD,
        "oscillates": GREEN,
        "diverges": BLACK,
    }
    levels = -5.8 - 2.05 * np.arange(4)
    ax.set_yticks(levels, endings)
    starts = np.linspace(-2.6, 2.6, 521)

    def draw(start: float, step: float, steps: int) -> str:
        x = np.append(starts, start)
        for _ in range(300):  # all the runs at once, with x - step * f′(x) multiplied out
            x = x * (1 + 6 * step - 4 * step * x * x) - step
        # Past 2 / f″ a minimum repels, and a run that is near it is only passing through.
        near = [
            (abs(x - end) < 0.02) & (step * (12 * end**2 - 6) < 2)
            for end in (GLOBAL_MINIMISER, LOCAL_MINIMISER)
        ]
        kinds = np.select([*near, abs(x) < 10], [0, 1, 2], 3)
        for k, (colour, level) in enumerate(zip(endings.values(), levels)):
            # Each start is a short stroke, so that even a lone one shows.
            across = np.where(
                kinds[:-1, None] == k, starts[:, None] + (-0.005, 0.005), np.nan
            ).ravel()
            line(ax, across, two_basins.f(across), colour, 1.5, solid_capstyle="butt")
            line(ax, across, 0 * across + level, colour, 3.5, solid_capstyle="butt")
        path = compute_iterates(two_basins.grad, start, step, steps)
        trail(ax, np.column_stack([path, two_basins.f(path)]))
        return Readout(
            "From {start:number}: {ending}. Of all starts: "
            "{deep:share} global, {shallow:share} local, {unsettled:share} do not converge.",
            start=start,
            ending=list(endings)[kinds[-1]],
            deep=np.mean(kinds[:-1] == 0),
            shallow=np.mean(kinds[:-1] == 1),
            unsettled=np.mean(kinds[:-1] > 1),
        )

    return Explorer(
        figure,
        draw,
        "The two-basin curve, coloured by where a run from each start ends. Bands high on each "
        "side end in the opposite basin. One run jumps from the far left over the deep basin.",
        start=Handle(ax, "start", -2.35, on=two_basins.f),
        step=Slider("step size α", make_range(0.02, 0.2, 0.002), 0.076, "{:.3f}"),
        steps=Steps(20),
    )


@styled()
def plateau() -> Explorer:
    """Cross a plateau, where the derivative is almost zero."""
    figure, (ax,) = panels()
    draw_graph_panel(ax, terrain, "On a plateau the iterates hardly move")
    for text, at in (
        ("local minimum", (-3, 1.5)),
        ("global minimum", (0, 0.2)),
        ("plateau", (3.6, 3.35)),
    ):
        label(ax, at, text)

    def draw(start: float, steps: int) -> str:
        path = compute_iterates(terrain.grad, start, 0.1, 200)[: steps + 1]
        trail(ax, np.column_stack([path, terrain.f(path)]), markevery=1)
        x = path[-1]
        arrived = bool(abs(x) < 0.02)  # under the star
        return Readout(
            "After {steps:count iteration}, x = {x:number}: a move of {move:amount} in all."
            + " It has reached the global minimiser." * arrived,
            steps=steps,
            x=x,
            move=abs(x - start),
            arrived=arrived,
        )

    return Explorer(
        figure,
        draw,
        "A curve with a shallow local minimum, a deep global minimum and a plateau on the right. "
        "A run that starts on the plateau has hardly moved after 200 iterations.",
        start=Handle(ax, "start", 2.8, on=terrain.f),
        steps=Steps(range(0, 201, 2)),
    )


@styled()
def chord() -> Explorer:
    """Hunt for a chord that passes under the graph."""
    functions: dict[str, Any] = {
        "x⁴ − 3x² + x": two_basins.f,
        "x²": np.square,
        "eˣ": np.exp,
        "4√(1 + x²) − 6": lambda x: 4 * np.sqrt(1 + x**2) - 6,
        "5 log(1 + x²)": lambda x: 5 * np.log1p(x**2),
    }
    figure, (ax,) = panels()
    frame(
        ax, "Convex means: no chord passes under the graph", "x", "f(x)", ((-2.1, 2.1), (-4.5, 9))
    )
    shape = Choice("f(x)", functions)

    def height(x: Any) -> Any:
        return functions[shape.value](x)

    def draw(p: float, q: float, f: str) -> str:
        curve(ax, height)
        x, straight = np.linspace(p, q, 101), np.linspace(height(p), height(q), 101)
        fill_polygon(
            ax,
            np.column_stack([[*x, *x[::-1]], [*np.maximum(height(x), straight), *straight[::-1]]]),
            RED,
            0.4,
        )
        line(ax, [p, q], straight[[0, -1]], GREEN)
        for name, end in ("p", p), ("q", q):
            label(ax, (end, height(end) + 1.1), name, GREEN)
        gap = height(x) - straight
        if gap.max() < 1e-9:
            return Readout(
                "This chord stays on or above the graph. "
                "One chord cannot prove convexity: try others.",
                gap=0,
            )
        dots(ax, (x[gap.argmax()], height(x[gap.argmax()])), RED, 1.3)
        template = "The graph rises {gap:.2g} above this chord, so {f} is not convex."
        return Readout(template, gap=gap.max(), f=f)

    return Explorer(
        figure,
        draw,
        "A chord joins two points of the two-basin curve. The hill between them rises above the "
        "chord and is shaded, which shows that the curve is not convex.",
        p=Handle(ax, "the end p", -1.6, on=height),
        q=Handle(ax, "the end q", 1.5, on=height),
        f=shape,
    )
