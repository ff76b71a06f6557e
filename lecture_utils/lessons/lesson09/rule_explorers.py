"""Explorers of lesson 09's first half: update rules."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ... import rules
from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    Steps,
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
from ...drawing.marks import make_grid
from ...drawing.style import BLACK, GOLD, GREEN, GREY, RED, add_legend
from ...exercises.execution import GuardedRunner, is_blank
from ...landscapes import banana, bowl, quadratic, saddle, stretched_bowl
from ..shared.explorers import compute_iterates, make_range, round_to_hundredths
from ..shared.learner import require_function, wrap_learner_function
from ..shared.panels import draw_contour_panel, draw_loss_curve
from ..shared.readouts import Readout, format_small
from ..shared.rule_styles import RULE_STYLES, make_legend_entries

EIGHTH_TURN = np.array([[1, -1], [1, 1]]) / np.sqrt(2)


@styled()
def heavy_ball() -> Explorer:
    """Add momentum to the zig-zag on the ill-conditioned quadratic."""
    figure, (left, right) = panels(1.15, 1)
    draw_contour_panel(left, bowl, "The path on ½(x₁² + 10x₂²)")
    frame(right, "The value of f", "iteration", "f(x)", ((0, 61), (1e-18, 1e6)), log="y")
    add_legend(
        right,
        {
            "with momentum": {"color": RED},
            "plain, α = 2/(L + μ)": {"color": GREY, "linestyle": "--"},
        },
        "upper right",
    )
    dots(right, (30, 1e-12), BLACK, 1.8, marker="+", markeredgewidth=2)
    label(right, (23, 4e-13), "goal", BLACK)

    def draw(start: np.ndarray, step: float, beta: float, steps: int) -> str:
        path = compute_iterates(bowl.grad, start, step, 60, rules.momentum(beta))
        plain, values = bowl.f(compute_iterates(bowl.grad, start, 2 / 11, 60).T), bowl.f(path.T)
        trail(left, path[: steps + 1])
        line(right, range(61), np.maximum(plain, 1e-300), GREY, linestyle="--")
        draw_loss_curve(right, values, steps)
        diverges = bool(10 * step > 2 * (1 + beta) + 1e-9 and start[1])
        return Readout(
            "Iteration {steps}: f is {value:small}. For plain descent it is {plain:small}."
            + " This setting diverges." * diverges,
            steps=steps,
            value=values[steps],
            plain=plain[steps],
            diverges=diverges,
        )

    return Explorer(
        figure,
        draw,
        "With momentum the path swings across the ill-conditioned quadratic, and settles at the "
        "minimiser. Beside it, f falls much faster than for the best plain descent.",
        start=Handle(left, "start", (-4.5, 2.5), snap=round_to_hundredths),
        step=Slider("step size α", make_range(0.005, 0.4, 0.005), 0.1, "{:.3f}"),
        beta=Slider("momentum β", make_range(0, 0.98, 0.01), 0.5, "{:.2f}"),
        steps=Steps(60, 30),
    )


def spectral_radius(step: Any, beta: Any, curvature: float) -> Any:
    """The larger modulus of the two roots of r² − (1 + β − αλ)r + β."""
    middle = (1 + beta - step * curvature) / 2
    gap = np.sqrt(middle**2 - beta + 0j)
    return np.maximum(abs(middle + gap), abs(middle - gap))


@styled()
def momentum_plane() -> Explorer:
    """Every pair (α, β), shaded by how fast it converges."""
    figure, (left, right) = panels(1, 1)
    frame(left, "Darker is faster", "step size α", "momentum β", ((0, 0.42), (0, 0.99)))
    step, beta = make_grid(left, 300)
    rates = np.maximum(spectral_radius(step, beta, 1), spectral_radius(step, beta, 10))
    left.contourf(step, beta, rates, np.linspace(0.5, 1, 11), cmap="Blues_r", alpha=0.8, vmax=1.1)
    line(left, [0.2, 0.4], [0, 1], RED, 0.8)
    root = np.linspace(
        (10**0.5 - 1) / (10**0.5 + 1), 1, 40
    )  # of the β at which both errors oscillate
    for edge in (1 - root) ** 2, (1 + root) ** 2 / 10:
        line(left, edge, root**2, BLACK, 0.5, linestyle="--")
    label(left, (0.35, 0.25), "diverges", RED)
    label(left, (0.2, 0.88), "complex roots", BLACK)
    frame(right, "The error along each eigenvector", "iteration", "error", ((0, 41), (-1.6, 1.6)))
    right.axhline(0, color=GREY, linewidth=1)
    add_legend(right, {"λ = 1": {"color": GREEN, "linestyle": "--"}, "λ = 10": {"color": GOLD}})

    def draw(setting: np.ndarray, steps: int) -> str:
        step, beta = setting
        path = compute_iterates(bowl.grad, (1, 1), step, 40, rules.momentum(beta))
        draw_loss_curve(right, path[:, 1], steps, GOLD, weight=0.7)
        draw_loss_curve(right, path[:, 0], steps, GREEN, linestyle="--")
        rate = max(spectral_radius(step, beta, 1), spectral_radius(step, beta, 10))
        rate = round(rate, 9)  # so that the edge itself is not left to rounding
        needed = int(np.ceil(np.log(1e-6) / np.log(rate))) if rate < 1 else None
        return Readout(
            "α = {step:.3f}, β = {beta:.2f}: the rate is {rate:.4f}, so "
            + ("six digits cost about {needed:,} iterations." if needed else "it never converges."),
            step=step,
            beta=beta,
            rate=rate,
            needed=needed,
        )

    def rounded(point: np.ndarray) -> np.ndarray:
        return np.array([max(0.002, round(point[0], 3)), round(point[1], 2)])

    return Explorer(
        figure,
        draw,
        "The plane of step size and momentum, shaded by speed of convergence, with a slanted edge "
        "beyond which descent diverges. Beside it, both errors oscillate towards zero.",
        setting=Handle(left, "step size and momentum", (0.06, 0.8), snap=rounded),
        steps=Steps(40),
    )


def standing(values: np.ndarray, now: int) -> float | str:
    """A rule's f at this iteration, or the reason that it has none worth showing."""
    far = values > 1e6  # no start in the panel has an f above 1,000
    if far[: now + 1].any() and not (values[now:] <= 1e6).any():
        return "diverged"
    return "NaN" if np.isnan(values[now]) else values[now]


ADAPTIVE: dict[str, rules.Rule] = {
    "AdaGrad": rules.adagrad(),
    "RMSProp": rules.rmsprop(),
    "Adam": rules.adam(),
    "AdamW": rules.adamw(weight_decay=0.1),  # as in lesson 14
}
RULES = {
    "plain": rules.plain_update,
    "momentum": rules.momentum(),
    "Nesterov": rules.nesterov(),
} | ADAPTIVE
FIRST_TAUGHT = ("plain", "momentum", "Nesterov", "Adam")
CROWD = 5  # with this many paths, the reader gets buttons to see one alone


def line_up(entrants: Sequence[str], rule: Any) -> dict[str, rules.Rule]:
    """The rules that run, by name."""
    require_function("rule", rule)
    names = [entrants] if isinstance(entrants, str) else list(entrants)
    if not names or any(name not in RULES for name in names):
        raise ValueError(f"entrants must be names from {list(RULES)}, not {entrants!r}")
    own = {} if rule is None or is_blank(rule) else {"yours": wrap_learner_function("rule", rule)}
    return {name: RULES[name] for name in names} | own


@styled()
def race(rule: Any = None, entrants: Sequence[str] = FIRST_TAUGHT) -> Explorer:
    """The named update rules on a landscape of your choice. Pass your own `rule` to enter it."""
    running = line_up(entrants, rule)
    landscapes = {
        "banana": banana,
        "valley": stretched_bowl(50),
        "slanted": quadratic(EIGHTH_TURN @ np.diag([1, 50]) @ EIGHTH_TURN.T),
        "saddle": saddle,
    }
    figure, (left, right) = panels(1, 1)
    frame(left, "The race", "x₁", "x₂", ((-2.5, 2.5), (-1.9, 2.1)), equal=True)
    frame(right, "The value of f", "iteration", "f(x)", ((0, 121), (1e-9, 1e3)), log="y")
    add_legend(right, make_legend_entries(running), "lower left")
    guard = GuardedRunner()

    @lru_cache(8)
    def paths(place: str, start: tuple[float, ...], step: float, reach: float) -> dict[str, Any]:
        def run(name: str) -> np.ndarray:
            size = reach if name in ADAPTIVE else step
            return compute_iterates(landscapes[place].grad, start, size, 120, running[name])

        return {
            name: guard(lambda: run("yours")) if name == "yours" else run(name) for name in running
        }

    def draw(
        start: np.ndarray, place: str, step: float, reach: float, steps: int, shown: str = "all"
    ) -> str:
        if place == "slanted":  # the start turns with the function, so that only the axes differ
            segments(left, start, start := EIGHTH_TURN @ start, GREY, linestyle=":")
        # A coarser grid breaks the banana's lowest contour in two, like a second minimum.
        contours(left, landscapes[place].f, size=84)
        star(left, landscapes[place].minima)
        standings = {}
        for name, path in paths(place, tuple(start), step, reach).items():
            colour, dashes = RULE_STYLES[name]
            values = np.maximum(landscapes[place].f(path.T), 1e-300)
            weight, chosen = 1.5 if name == "yours" else 0.7, shown in ("all", name)
            if chosen:
                polyline(left, path[: steps + 1], colour, weight, linestyle=dashes)
                dots(left, path[steps], colour, 1.4)
            style = {"linestyle": dashes, "alpha": 1 if chosen else 0.25}
            line(right, range(steps + 1), values[: steps + 1], colour, weight, **style)
            standings[name] = standing(values, steps)
        return Readout(
            "f: {listed}." + " Your rule is still blank." * is_blank(rule),
            listed=", ".join(
                f"{name} {s if isinstance(s, str) else format_small(s)}"
                for name, s in standings.items()
            ),
            standings=standings,
        )

    only_adam = running.keys() & ADAPTIVE.keys() == {"Adam"}
    focus = {"shown": Choice("path", ["all", *running])} if len(running) >= CROWD else {}
    return Explorer(
        figure,
        draw,
        f"Paths along a curved valley, beside their losses, for the rules {', '.join(running)}."
        + " Plain descent is far behind the two kinds of momentum." * (entrants is FIRST_TAUGHT),
        start=Handle(left, "start", (-1.2, 1.3)),
        place=Choice("function", landscapes),
        **focus,
        step=Slider("α", np.geomspace(0.001, 0.1, 21), 0.01, "{:.2g}"),
        reach=Slider(
            "Adam's α" if only_adam else "adaptive α", np.geomspace(0.001, 1, 31), 0.1, "{:.2g}"
        ),
        steps=Steps(range(0, 121, 2)),
    )
