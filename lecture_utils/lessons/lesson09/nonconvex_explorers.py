"""Explorers of lesson 09's second half: problems that are not convex."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ...datasets.nonconvex import EARTH_RADIUS, city_distances, get_unit_vectors, island
from ...drawing import (
    Choice,
    Explorer,
    Slider,
    Steps,
    contours,
    dots,
    frame,
    label,
    line,
    panels,
    segments,
    styled,
)
from ...drawing.style import BLACK, GREY, PURPLE, RED
from ...rules import adam
from ..shared.explorers import compute_iterates
from ..shared.learner import LearnerCode, draw_learner_curve
from ..shared.panels import CLASS_STYLES, draw_loss_curve, draw_score_line
from ..shared.readouts import Readout
from .models import network_gradient, network_loss, network_scores, stress, stress_gradient

NAME_SHIFTS = {
    "London": (-0.38, -0.16),
    "Berlin": (0, -0.29),
    "Oslo": (-0.12, 0),
    "Stockholm": (0.2, -0.27),
    "Amsterdam": (-0.05, 0.05),
}


def from_above(places: np.ndarray) -> np.ndarray:
    """Points of the globe as seen from over their middle, with north up."""
    up = places.mean(axis=0)
    east = np.cross((0, 0, 1), up)
    axes = np.array([east, np.cross(up, east)])
    return EARTH_RADIUS * places @ axes.T / np.linalg.norm(axes, axis=1)


def aligned(path: np.ndarray, like: np.ndarray, atlas: np.ndarray) -> np.ndarray:
    """The path, turned and flipped as would best lay the map `like` on the atlas."""
    U, _, V = np.linalg.svd((like - like.mean(axis=0)).T @ atlas)
    return (path - like.mean(axis=0)) @ U @ V


@styled()
def untangle(grad: Any = None) -> Explorer:
    """A map untangles from a random start, or fails to. `grad` takes (P, D)."""
    names, D = city_distances()
    atlas = from_above(get_unit_vectors())
    gradient, learner = partial(stress_gradient, D=D), LearnerCode(grad=grad)
    figure, (left, right) = panels(1.5, 1)
    frame(
        left,
        "Dots: our map. Crosses: the truth",
        "thousands of km",
        "",
        ((-2.5, 2.2), (-1.5, 1.6)),
        equal=True,
    )
    dots(left, atlas, GREY, 1.7, marker="+", markeredgewidth=1.5)
    frame(right, "The stress", "iteration", "stress", ((0, 403), (1e-4, 300)), log="y")
    learner.add_legend(right)

    @lru_cache(8)
    def run(seed: int) -> tuple[Any, ...]:
        path = compute_iterates(
            gradient, np.random.default_rng(seed).normal(size=(len(D), 2)), 0.05, 400
        )
        return path, stress(path, D), learner.compute_path(gradient, path, 0.05, D)

    line(right, range(401), run(0)[1], GREY, 0.6, linestyle="--")
    label(right, (250, 8e-4), "a good start", GREY)

    def draw(seed: int, steps: int) -> str:
        path, values, theirs = run(seed)
        P = aligned(path[steps], path[-1], atlas)
        segments(left, P, atlas, GREY, 0.3)
        dots(left, P, RED)
        for name, place in zip(names, P):
            label(left, place + (0, 0.13) + NAME_SHIFTS.get(name, 0), name, size=0.85)
        draw_loss_curve(right, values, steps)
        if theirs is not None:
            dots(left, aligned(theirs[steps], path[-1], atlas), PURPLE, marker="s")
            draw_learner_curve(right, stress(theirs, D), steps)
        error = 1000 * np.sqrt(2 * values[steps] / (len(D) * (len(D) - 1) / 2))
        # No flat map of a globe is perfect, but a good one is out by a few km and a fold by 100s.
        state = "right" if error < 20 else "folded" if steps == 400 else ""
        readout = Readout(
            "Iteration {steps}: a typical distance is wrong by {error:,.0f} km."
            + " The map is {state}." * bool(state),
            steps=steps,
            error=error,
            state=state,
        )
        return learner.make_readout(gradient, path, theirs, 0.05, readout)

    return Explorer(
        figure,
        draw,
        "Sixteen European capitals placed from their distances alone. The map is folded: several "
        "are far from the crosses that mark their true positions, and the stress has levelled off "
        "far above that of a good start.",
        seed=Slider("random start", range(30), 17),
        steps=Steps([*range(60), *range(60, 401, 5)]),
    )


@styled()
def network() -> Explorer:
    """A few straight cuts add up to a closed boundary."""
    X, y = island()
    f, gradient = partial(network_loss, X=X, y=y), partial(network_gradient, X=X, y=y)
    paths = {
        str(units): compute_iterates(
            gradient, np.random.default_rng(0).normal(size=1 + 4 * units), 0.05, 300, adam()
        )
        for units in (1, 2, 3, 6)
    }
    counts = np.arange(0, 301, 3)
    values = {units: [f(theta) for theta in path[counts]] for units, path in paths.items()}
    figure, (left, right) = panels(1, 1.2)
    frame(left, "The boundary", "x₁", "x₂", ((-2.8, 2.8), (-2.8, 2.8)), equal=True)
    for k, (colour, marker) in enumerate(CLASS_STYLES):
        dots(left, X[y == k, 1:], colour, 0.9, marker=marker)
    frame(right, "The loss", "iteration", "mean log loss", ((0, 303), (1e-3, 3)), log="y")

    def draw(units: str, steps: int) -> str:
        theta = paths[units][steps]

        def scores(points: np.ndarray) -> np.ndarray:
            return network_scores(theta, np.stack([np.ones_like(points[0]), *points], axis=-1))

        for unit in theta[1:].reshape(-1, 4):
            draw_score_line(left, unit[1:], 0, BLACK, weight=0.4, linestyle="--")
        contours(left, scores, [0], 70, colour=RED, weight=1.3, zorder=4)
        draw_loss_curve(right, values[units], steps // 3, x=counts)
        return Readout(
            "Iteration {steps}: {right} of the {points} examples are classified correctly. "
            "Each dashed line is one hidden unit.",
            steps=steps,
            right=np.sum((network_scores(theta, X) > 0) == y),
            points=len(y),
        )

    return Explorer(
        figure,
        draw,
        "An island of one class inside a ring of the other. Three dashed lines, one for each "
        "hidden unit, combine into a rounded triangle that encloses the island.",
        units=Choice("hidden units", paths, "3"),
        steps=Steps(counts.tolist()),
    )
