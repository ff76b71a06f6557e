"""Explorers of lesson 06."""

from typing import Any

import numpy as np

from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
    arrows,
    dots,
    frame,
    label,
    line,
    panels,
    polyline,
    styled,
)
from ...drawing.style import BLACK, BLUE, GREEN, GREY, PURPLE, RED, add_legend
from ...landscapes import two_basins
from ..shared.flippers import draw_parameter_panel, load_flippers, make_mse_landscape
from ..shared.panels import LOCAL_MAXIMISER, draw_graph_panel
from ..shared.readouts import Readout, format_small

START = (2.0, -1.0)
GOAL = 5e-4  # an excess loss that no fixed step size reaches in noise_floor


def batches(size: int, count: int) -> np.ndarray:
    """For random batches of penguins, the means of x, x², y and xy: all that a gradient needs."""
    X, y = load_flippers()
    columns = np.array([X[:, 1], X[:, 1] ** 2, y, X[:, 1] * y])
    if size == len(y):
        return np.tile(columns.mean(axis=1), (count, 1))
    return columns[:, np.random.default_rng(1).integers(len(y), size=(count, size))].mean(axis=2).T


def gradients(a0: Any, a1: Any, x: Any, xx: Any, y: Any, xy: Any) -> tuple[Any, Any]:
    return 2 * (a0 + a1 * x - y), 2 * (a0 * x + a1 * xx - xy)


def noisy_path(means: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """One iteration for each batch, in plain floats, which for two numbers beat numpy."""
    path = [START]
    for batch, step in zip(means.tolist(), steps.tolist()):
        a0, a1 = path[-1]
        g0, g1 = gradients(a0, a1, *batch)
        path.append((a0 - step * g0, a1 - step * g1))
    return np.array(path)


def smoothed_excess(path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Counts spaced evenly on a log axis, and the mean excess loss since the count before."""
    landscape = make_mse_landscape(*load_flippers())
    excess = np.maximum(
        landscape.f(path[1:].T) - landscape.f(landscape.minima[0]), 1e-14
    )  # rounding
    counts = np.unique(np.geomspace(1, len(excess), 45).round().astype(int))
    firsts = np.append(0, counts[:-1])
    return counts, np.add.reduceat(excess, firsts) / (counts - firsts)


def read_off(counts: np.ndarray, excess: np.ndarray, count: int) -> float:
    """The value at `count` of the curve as it is drawn, in straight pieces on log axes."""
    return np.exp(np.interp(np.log(count), np.log(counts), np.log(excess)))


@styled()
def gradient_cloud() -> Explorer:
    """Many mini-batch moves from one point, around the move of batch descent."""
    X, y = load_flippers()
    landscape, sizes, step = make_mse_landscape(X, y), [1, 2, 4, 8, 16, 32, 64, 128], 0.16
    means = np.array([batches(size, 200) for size in sizes])
    figure, (left, right) = panels(1.15, 1)
    draw_parameter_panel(left, "200 mini-batch moves", landscape)
    frame(
        right,
        "Larger batches, less noise",
        "batch size B",
        "standard deviation",
        ((0.8, 160), (0.03, 30)),
        log="xy",
    )

    add_legend(
        left,
        {
            "all examples": {"color": RED},
            "one mini-batch": {"color": GREEN, "marker": "o", "linestyle": ""},
            "uphill": {"color": PURPLE, "marker": "X", "linestyle": ""},
        },
        "lower right",
    )

    def draw(a: np.ndarray, size: int) -> str:
        estimates, g = np.stack(gradients(*a, *means.T)).T, landscape.grad(a)
        noise = np.sqrt(((estimates - g) ** 2).sum(axis=2).mean(axis=1))
        chosen = sizes.index(size)
        ends, uphill = a - step * estimates[chosen], estimates[chosen] @ g < 0
        dots(left, ends[~uphill], GREEN, 0.7, alpha=0.6)
        dots(left, ends[uphill], PURPLE, 1.2, marker="X")
        arrows(left, a, -step * g, RED, 1.5)
        line(right, sizes, noise, GREEN)
        dots(right, (size, noise[chosen]), GREEN, 1.6)
        return Readout(
            "The true gradient has norm {norm:amount}, the noise a standard deviation of "
            "{noise:.2f}. Uphill batches: {uphill} of 200.",
            norm=np.hypot(*g),
            noise=noise[chosen],
            uphill=uphill.sum(),
        )

    return Explorer(
        figure,
        draw,
        "A wide cloud of points, each the end of a move on four examples, is centred on the tip of "
        "the arrow of batch descent. Beside it, the standard deviation falls as the batch grows.",
        a=Handle(left, "the parameters a", (2.8, -0.4)),
        size=Slider("batch size B", sizes, 4),
    )


@styled()
def three_paths() -> Explorer:
    """Batch, mini-batch and stochastic descent, for equal iterations or for equal rows read."""
    X, y = load_flippers()
    most = 30_000
    kinds = {"batch": (len(y), BLUE, "--"), "16 rows": (16, GREEN, "-."), "1 row": (1, RED, "-")}
    paths = {
        name: noisy_path(batches(size, n), np.full(n, 0.05))
        for name, (size, _, _) in kinds.items()
        for n in [max(300, most // size)]
    }
    curves = {name: smoothed_excess(path) for name, path in paths.items()}
    figure, (left, by_iterations, by_rows) = panels(1.25, 1, 1)
    draw_parameter_panel(left, "Three paths", make_mse_landscape(X, y, ((1.7, 5.1), (-1.4, 1.6))))
    frame(
        by_iterations,
        "By iterations",
        "iterations",
        "excess loss",
        ((1, 300), (1e-6, 20)),
        log="xy",
    )
    frame(by_rows, "By rows read", "rows read", "", ((1, most), (1e-6, 20)), log="xy")
    add_legend(
        by_iterations,
        {n: {"color": c, "linestyle": s} for n, (_, c, s) in kinds.items()},
        "lower left",
    )

    def draw(equal: str, share: int) -> str:
        ax, budget = (by_iterations, 300) if equal == "iterations" else (by_rows, most)
        budget = round(budget ** (share / 100))
        line(ax, [budget, budget], [1e-6, 20], GREY, 0.6)
        reached = {}
        for name, (size, colour, dashes) in reversed(kinds.items()):
            taken = budget if equal == "iterations" else budget // size
            counts, excess = curves[name]
            line(by_iterations, counts, excess, colour, linestyle=dashes)
            line(by_rows, counts * size, excess, colour, linestyle=dashes)
            polyline(left, paths[name][: min(taken, 300) + 1], colour, 0.45 if size == 1 else 0.9)
            dots(left, paths[name][taken], colour, 1.4, markeredgecolor="white", markeredgewidth=1)
            reached[name] = read_off(counts, excess, taken) if taken else None
        spent = "{budget:count iteration}" if equal == "iterations" else "{budget:count row} read"
        return Readout(
            "Smoothed excess loss at " + spent + ".  {listed}.",
            budget=budget,
            listed=",  ".join(
                f"{name}: {'no move yet' if value is None else format_small(value)}"
                for name, value in reached.items()
            ),
            excess=reached,
        )

    return Explorer(
        figure,
        draw,
        "A smooth, a wobbly and a jagged path to the same minimum. Counted in iterations, batch "
        "descent leads. Counted in rows read, SGD leads at first, and then stays at its floor.",
        equal=Choice("give each the same", ["iterations", "rows read"]),
        share=Steps(range(0, 101, 2), 72, label="budget, % of axis"),
    )


@styled()
def noise_floor() -> Explorer:
    """A fixed step size stops at a noise floor, and a decaying one goes below it."""
    X, y = load_flippers()
    means, t = batches(1, 3000), np.arange(3000)
    figure, (left, right) = panels(1, 1)
    draw_parameter_panel(
        left, "The last 200 iterates", make_mse_landscape(X, y, ((3.6, 4.7), (0.1, 0.9)))
    )
    frame(
        right,
        "The excess loss, smoothed",
        "iterations",
        "excess loss",
        ((1, 3000), (1e-5, 20)),
        log="xy",
    )

    line(right, (1, 3000), (GOAL, GOAL), GREEN, 0.6, linestyle="--")
    label(right, (2.5, 1e-3), "the goal", GREEN)

    def draw(first: float, t1: float, steps: int) -> str:
        sizes = first / (1 + t / t1)
        path = noisy_path(means, sizes)
        counts, excess = smoothed_excess(path)
        polyline(left, path[max(0, steps - 200) : steps + 1], RED, 0.4)
        dots(left, path[steps], RED, 1.3)
        line(right, counts, excess, GREY, 0.4)
        now, past = read_off(counts, excess, steps), counts < steps
        line(right, [*counts[past], steps], [*excess[past], now], RED)
        return Readout(
            "At iteration {steps:,} the step size is {size:.2g}, "
            "and the excess loss about {excess:small}." + " Goal reached." * bool(now < GOAL),
            steps=steps,
            size=sizes[steps - 1],
            excess=now,
        )

    half_lives = [1, 3, 10, 30, 100, 300, 1000, 3000, np.inf]
    return Explorer(
        figure,
        draw,
        "With a fixed step size the path is a tangle around the minimum. Beside it, the excess "
        "loss falls quickly and then levels off at a floor.",
        first=Slider("first step size", np.geomspace(0.0001, 0.1, 31), 0.05, "{:.2g}"),
        t1=Slider("decay t₁", half_lives, np.inf, "{:g}"),
        steps=Steps(range(50, 3001, 50)),
    )


@styled()
def escape() -> Explorer:
    """Noise carries runs out of the basin of a local minimum."""
    sizes, rng = [1, 2, 4, 8, 16, 64], np.random.default_rng(0)
    # Half the terms tilt f by +7x and half by −7x, so a batch's tilt is a mean of coin tosses.
    noises = np.stack(
        [7 * (2 * rng.binomial(size, 0.5, (400, 60)) / size - 1) for size in sizes], 1
    )
    positions = [np.full(noises.shape[1:], 1.13)]
    for noise in noises:
        positions.append(positions[-1] - 0.03 * (two_basins.grad(positions[-1]) + noise))
    runs = np.array(positions)
    figure, (left, right) = panels(1, 1)
    draw_graph_panel(left, two_basins, "60 runs from a local minimum")
    frame(right, "Three of them", "iteration", "x", ((0, 400), (-2, 2)))
    line(right, [0, 400], [LOCAL_MAXIMISER, LOCAL_MAXIMISER], BLACK, 0.5, linestyle=":")
    label(right, (85, LOCAL_MAXIMISER - 0.3), "local maximum")
    label(left, (1.13, -1.9), "↑")
    label(left, (1.13, -2.8), "the start")

    def draw(size: int, steps: int) -> str:
        history = runs[: steps + 1, sizes.index(size)]
        dots(left, np.column_stack([history[-1], two_basins.f(history[-1])]), RED, 1.3, alpha=0.5)
        for run, colour in zip(history.T, (RED, BLUE, GREEN)):
            line(right, np.arange(len(run)), run, colour, 0.45)
        return Readout(
            "After {steps:count iteration} with batches of {size}, "
            "the basin of the global minimum holds {escaped} of the 60 runs.",
            steps=steps,
            size=size,
            escaped=np.sum(history[-1] < LOCAL_MAXIMISER),
        )

    return Explorer(
        figure,
        draw,
        "Sixty noisy runs began at a local minimum, and most are now near the global one. Beside "
        "them, three runs move about near the start and then cross the local maximum.",
        size=Slider("batch size B", sizes, 1),
        steps=Steps(range(0, 401, 4)),
    )
