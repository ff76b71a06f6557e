"""Explorers of lesson 02."""

import numpy as np

from ...drawing import (
    Explorer,
    Handle,
    Slider,
    arrows,
    dots,
    frame,
    label,
    line,
    panels,
    polyline,
    segments,
    styled,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GREEN, GREY, PALE_BLUE, RED, add_legend
from ..shared.panels import project_to_2d
from ..shared.readouts import Readout


def level_sets(c: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two far ends of each line c · x = level."""
    nearest, along = np.outer(levels, c) / (c @ c), 20 * np.array([-c[1], c[0]]) / np.hypot(*c)
    return nearest - along, nearest + along


@styled()
def tilted_plane() -> Explorer:
    """Drag c, and see the plane c · x tilt and its level sets crowd."""
    figure, (left, right) = panels(1, 1)
    frame(
        left, "The contours of c · x cross c at 90°", "x₁", "x₂", ((-6.5, 6.5), (-5, 5)), equal=True
    )
    frame(right, "Its graph is a tilted plane", "", "", ((-4.5, 4.5), (-4, 4)))
    right.set_axis_off()
    corners = 3 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    polyline(right, project_to_2d(corners.T, 0), GREY, 0.5, linestyle="--")
    for tip, name in ((3, -7.5), "x₁ →"), ((4, 0), "x₂ ↗"):
        label(right, project_to_2d(tip, 0), name, GREY)

    def draw(c: np.ndarray) -> str:
        surface = project_to_2d(corners.T, corners @ c / 2.6)
        fill_polygon(right, surface, BLUE)
        polyline(right, surface, BLUE, 0.6)
        segments(right, project_to_2d(corners.T, 0), surface, GREY, 0.4, linestyle=":")
        length = np.hypot(*c)
        if length == 0:
            template = "c = (0, 0): f is the same everywhere, so there is no uphill or downhill."
            return Readout(template, length=0)
        levels = 10.0 * np.arange(-7, 8)
        segments(left, *level_sets(c, levels), PALE_BLUE, 0.7)
        for level in levels[5:10]:
            spot = level * c / length**2 + 2.6 * np.array([-c[1], c[0]]) / length
            label(left, spot, f"{level:.0f}".replace("-", "−"), BLUE, 0.9)
        arrows(left, (0, 0), c, BLACK)
        label(left, c / 2 + 0.5 * np.array([c[1], -c[0]]) / length, "c")
        arrows(right, (0, 0), project_to_2d(2.5 * c / length, 2.5 * length / 2.6), BLACK)
        return Readout(
            "c = {c:pair} has norm {length:number}. "
            "Along c, the value rises by 10 over a distance of {spacing:number}.",
            c=c,
            length=length,
            spacing=10 / length,
        )

    return Explorer(
        figure,
        draw,
        "Parallel, evenly spaced contours, marked with their values, which the arrow c crosses "
        "uphill. Beside them, the same function as a tilted plane.",
        c=Handle(left, "the tip of c", (3, 4), snap=lambda c: np.round(c, 1)),
    )


@styled()
def turn_direction() -> Explorer:
    """Turn a unit vector, beside the directional derivative along it."""
    c = np.array([3.0, 4.0])
    heading = np.arctan2(c[1], c[0])
    figure, (left, right) = panels(1, 1.5)
    frame(left, "Turn the unit vector u", "x₁", "x₂", ((-1.6, 1.6), (-1.6, 1.6)), equal=True)
    segments(left, *level_sets(c, np.arange(-12, 13, 2.0)), PALE_BLUE, 0.6)
    turn = np.linspace(0, 2 * np.pi, 181)
    line(left, np.cos(turn), np.sin(turn), GREY, 0.6)
    arrows(left, (0, 0), 0.28 * c, BLACK, 0.8)
    label(left, 0.28 * c + (-0.15, 0.22), "direction of c")
    frame(
        right,
        "The change in f is a cosine",
        "angle θ from c to u, in degrees anticlockwise",
        "c · u",
        ((0, 360), (-6, 6)),
    )
    right.set_xticks(range(0, 361, 90))
    right.set_yticks([0])
    right.axhline(0, color=GREY, linewidth=1)
    line(right, np.degrees(turn), 5 * np.cos(turn))

    # u stops at whole degrees from c, except that the nearest stop to each axis lies on it.
    angles = heading + np.radians(np.arange(360))
    stops = np.column_stack([np.cos(angles), np.sin(angles)])
    for axis in (1, 0), (0, 1), (-1, 0), (0, -1):
        stops[np.argmax(stops @ axis)] = axis
    notes = {0: " Steepest ascent.", 180: " Steepest descent."}
    notes[90] = notes[270] = " Orthogonal to c."

    def draw(u: np.ndarray) -> str:
        theta = round(np.degrees(np.arctan2(u[1], u[0]) - heading)) % 360
        arrows(left, (0, 0), u)
        label(left, 1.3 * u, "u", RED)
        line(right, [theta, theta], [0, c @ u], RED, 0.8)
        dots(right, (theta, c @ u), RED, 1.6)
        return Readout(
            "u = {u:pair} is {theta}° anticlockwise from c, and changes f by {change:z.3f}."
            + notes.get(theta, ""),
            u=u,
            theta=theta,
            change=c @ u,
        )

    return Explorer(
        figure,
        draw,
        "A unit arrow on a circle over the contours of f. Beside it, the change in f against "
        "the arrow's angle from c is a cosine wave, lowest at 180 degrees.",
        u=Handle(left, "the tip of u", (-1, 0), snap=lambda u: stops[np.argmax(stops @ u)]),
    )


@styled()
def random_directions() -> Explorer:
    """Guess directions at random, in more and more dimensions."""
    dimensions = [2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000]
    rng = np.random.default_rng(0)
    # Only a direction's cosine with −c matters: one Gaussian entry over the length of all n.
    along = rng.normal(size=(len(dimensions), 1000))
    rest = rng.chisquare(np.subtract(dimensions, 1)[:, None], along.shape)
    cosines = along / np.sqrt(along**2 + rest)
    figure, (left, right) = panels(1, 1.15)
    frame(
        left,
        "The guesses (green), and the best",
        "fraction of the steepest decrease",
        "",
        ((-1.15, 1.15), (-0.1, 1.2)),
        equal=True,
    )
    left.set_yticks([])
    left.spines["left"].set_visible(False)
    arrows(left, (0, 0), (1, 0), BLACK)
    label(left, (1.05, 0.13), "−c")
    frame(
        right,
        "The best guess gets worse as n grows",
        "dimension n (logarithmic scale)",
        "fraction of the steepest decrease",
        ((1.7, 12_000), (min(0, cosines[:, 0].min()) - 0.1, 1.1)),
        log="x",
    )
    line(right, [1, 2e4], [1, 1], BLACK, 0.7, linestyle=":")
    add_legend(
        right,
        {
            "steepest descent": {"color": BLACK, "linestyle": ":"},
            "best guess": {"color": RED},
        },
        "center right",
    )

    def draw(n: int, guesses: int) -> str:
        tried = cosines[dimensions.index(n), :guesses]
        tips = np.column_stack([tried, np.sqrt(1 - tried**2)])
        segments(left, np.zeros(2), tips[:200], GREEN, 0.2, alpha=0.5)
        arrows(left, (0, 0), tips[tried.argmax()])
        reached = dimensions.index(n) + 1
        line(right, dimensions[:reached], cosines[:reached, :guesses].max(axis=1), RED)
        dots(right, (n, tried.max()), RED, 1.6)
        outcome = "gets {best:share} of the steepest decrease" if tried.max() > 0 else "goes uphill"
        template = "In {n:,} dimensions, the best of {guesses:,} " + outcome + "."
        return Readout(template, n=n, guesses=guesses, best=tried.max())

    return Explorer(
        figure,
        draw,
        "In 1,000 dimensions, 100 random directions are all nearly at right angles to the steepest "
        "one. Beside them, the best guess's fraction of the steepest decrease falls from 1 in two "
        "dimensions to about a tenth in 1,000.",
        n=Slider("dimension n", dimensions, 1000, "{:,}"),
        guesses=Slider("guesses", [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000], 100, "{:,}"),
    )
