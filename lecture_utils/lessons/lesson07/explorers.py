"""Explorers of lesson 07."""

from collections.abc import Mapping

import numpy as np

from ...core.arguments import require_positive
from ...drawing import Explorer, Handle, Slider, arrows, dots, frame, label, line, panels, styled
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, PURPLE, RED, add_legend
from ...losses import mse_gradient
from ..shared.flippers import draw_data_panel, draw_fitted_line, load_flippers
from ..shared.readouts import Readout

# Seconds for one unit of each kind of work. Round figures, for when none have been measured.
ROUND_COSTS = {"batch": 1e-9, "sgd": 3e-9, "gram": 2e-11, "solve": 2e-11}


def duration(seconds: float) -> str:
    units = [("days", 86_400), ("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3), ("µs", 1e-6)]
    name, size = next((unit for unit in units if seconds >= unit[1]), units[-1])
    return f"{float(f'{seconds / size:.2g}'):,g} {name}"


@styled()
def which_method(costs: Mapping[str, float] = ROUND_COSTS) -> Explorer:
    """The map of the quickest method, from the seconds that one unit of each kind of work takes."""
    if missing := ROUND_COSTS.keys() - costs.keys():
        raise ValueError(f"costs has no entry {min(missing)!r}; it needs {list(ROUND_COSTS)}")
    cost = {name: require_positive(costs[name], f"costs[{name!r}]") for name in ROUND_COSTS}
    methods = {"closed form": GREY, "batch": BLUE, "SGD": RED}
    figure, (left, right) = panels(1.5, 1)
    frame(
        left,
        "The quickest method, by the model",
        "rows m",
        "features d",
        ((1e2, 1e9), (1, 1e5)),
        log="xy",
    )
    left.text(130, 8e4, "more features\nthan rows", color=GREY, va="top")
    frame(
        right,
        "Times for the chosen table",
        "seconds (log scale)",
        "",
        ((1e-7, 1e8), (2.6, -0.6)),
        log="x",
    )
    right.set_yticks(range(3), methods)
    heights = np.geomspace(1, 1e5, 120)
    rows = np.geomspace(1e2, 1e9, 240)

    def times(m: np.ndarray, d: np.ndarray, excess: float, kappa: float) -> np.ndarray:
        log_ratio = np.log(10 / excess)  # the excess loss starts at ten times the minimum
        exact = cost["gram"] * m * d**2 + cost["solve"] * d**3 + cost["batch"] * m * d
        batch = cost["batch"] * m * d * max(1, kappa / 4 * log_ratio)
        sgd = cost["sgd"] * d * np.maximum(m, kappa * d * log_ratio + d / excess)
        return np.array(np.broadcast_arrays(exact, batch, sgd))

    def draw(table: np.ndarray, excess: float, kappa: float) -> str:
        winners = times(rows, heights[:, None], excess, kappa).argmin(axis=0)
        for k, (name, colour) in enumerate(methods.items()):
            # At each d a method wins on one run of m, so its region is the band between two edges.
            wins = (winners == k) & (rows >= heights[:, None])
            at = wins.any(axis=1)
            if at.sum() > 1:
                first, last = (
                    rows[wins[at].argmax(axis=1)],
                    rows[::-1][wins[at, ::-1].argmax(axis=1)],
                )
                edge = np.column_stack([[*first, *last[::-1]], [*heights[at], *heights[at][::-1]]])
                fill_polygon(left, edge, colour, 0.35)
                middle = np.log(last / first).cumsum().searchsorted(np.log(last / first).sum() / 2)
                if wins.mean() > 0.02:
                    label(
                        left, (np.sqrt(first * last)[middle], heights[at][middle]), name, bold=True
                    )
        label(left, (3e6, 1.6), f"δ = {excess:g}, κ = {kappa:,}")
        m, d = table
        seconds = times(m, d, excess, kappa)
        for k, colour in enumerate(methods.values()):
            line(right, [1e-7, seconds[k]], [k, k], colour, 9, solid_capstyle="butt")
            label(right, (1e-4, k - 0.32), duration(seconds[k]), bold=True)
        listed = ", ".join(f"{name} {duration(s)}" for name, s in zip(methods, seconds))
        return Readout(
            "{m:,.0f} × {d:,.0f}: {listed}. "
            + (
                "Closed form ÷ SGD = {ratio:,g}."
                if m >= d + 1
                else "Too few rows for a unique fit."
            ),
            m=m,
            d=d,
            listed=listed,
            ratio=float(f"{seconds[0] / seconds[2]:.2g}"),
            seconds=dict(zip(methods, seconds)),
        )

    return Explorer(
        figure,
        draw,
        "A map over rows and features, divided into regions where the closed form, batch descent "
        "or SGD is quickest. Beside it, three bars give their times for one chosen table.",
        table=Handle(
            left,
            "the table's size",
            (1e6, 1e3),
            snap=lambda p: np.array([float(f"{v:.2g}") for v in p]).round(),
        ),
        excess=Slider("accuracy δ", [10.0**-k for k in range(1, 9)], 1e-2, "{:.0e}"),
        kappa=Slider("κ", [1, 3, 10, 30, 100, 300, 1000], 10, "{:,}"),
    )


@styled()
def shards() -> Explorer:
    """Cut the penguins into three shards, and combine their moves rightly and wrongly."""
    X, y = load_flippers()
    a, styles = np.array([4.5, 0.15]), [(BLUE, "o"), (GOLD, "s"), (GREEN, "^")]
    figure, (left, right) = panels(1, 1)
    draw_data_panel(left, "Drag the cuts between shards")
    draw_fitted_line(left, a, GREY, 0.8)
    frame(
        right,
        "Each shard's move, for α = ½",
        "change in a₀",
        "change in a₁",
        ((-2.1, 1.3), (-0.3, 2.3)),
        equal=True,
    )
    add_legend(
        right,
        {
            "correct combination": {"color": RED},
            "plain average": {"color": PURPLE},
            "whole table": {"color": BLACK, "marker": "*", "linestyle": "", "markersize": 14},
        },
        "upper left",
    )
    truth = -mse_gradient(a, X, y) / 2
    dots(right, truth, BLACK, 2.3, marker="*")

    def draw(first: float, second: float) -> str:
        shard = np.digitize(X[:, 1], sorted([first, second]))
        sizes, moves = [], []
        for k, (colour, marker) in enumerate(styles):
            if (mine := shard == k).any():
                sizes.append(int(mine.sum()))
                moves.append(-mse_gradient(a, X[mine], y[mine]) / 2)
                dots(left, np.column_stack([X[mine, 1], y[mine]]), colour, 0.75, marker=marker)
                arrows(right, (0, 0), moves[-1], colour, 0.7)
                dots(right, moves[-1], colour, 1.4, marker=marker)
        for cut in first, second:
            line(left, [cut, cut], [1, 7.5], BLACK, 0.5, linestyle=":")
        weighted, plain = np.average(moves, axis=0, weights=sizes), np.mean(moves, axis=0)
        arrows(right, (0, 0), plain, PURPLE, 1.3)
        arrows(right, (0, 0), weighted, RED, 1.5)
        gap = np.hypot(*(weighted - plain))
        # Whole millimetres of flipper allow no three equal shards, so the goal is to come close.
        agreement = "exact" if gap < 1e-9 else "near" if gap < 0.015 else "none"
        remarks = {"exact": " They agree.", "near": " They nearly agree.", "none": ""}
        return Readout(
            "Shards of {sizes} rows. Correct: {weighted:pair}. Plain average: {plain:pair}."
            + remarks[agreement],
            sizes=", ".join(map(str, sizes)),
            weighted=weighted,
            plain=plain,
            agreement=agreement,
        )

    return Explorer(
        figure,
        draw,
        "The penguins cut into one large and two small shards, with an arrow for each shard's "
        "move. The size-weighted average lands on the whole table's move, and the plain average "
        "misses.",
        first=Handle(left, "one cut", 1.2, on=lambda x: 1.7),
        second=Handle(left, "the other cut", 2.2, on=lambda x: 1.7),
    )
