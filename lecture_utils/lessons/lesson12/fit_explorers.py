"""Explorers of lesson 12 that fit the penguins, and judge each fit on a validation set."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...drawing import Choice, Explorer, Slider, Steps, dots, frame, line, panels, polyline, styled
from ...drawing.style import BLACK, BLUE, GOLD, GREEN, GREY, RED, add_legend
from ..shared.readouts import Readout
from .data import ORDER, TRAIN, VALID, Regression, bill_depths, column, masses, powers

FLIPPERS = np.linspace(170, 233, 127)
SETS: dict[str, dict[str, Any]] = {
    "training": {"color": BLUE, "linestyle": "--"},
    "validation": {"color": GOLD, "linestyle": "-"},
}
ERRORS = "training error {errors[0]:.2f} mm, validation error {errors[1]:,.2f} mm."
TOP = 3.5  # mm: well above the error of a constant prediction


def birds(rows: np.ndarray) -> np.ndarray:
    return np.column_stack([column("flipper_length_mm"), column("bill_depth_mm")])[rows]


def bird_panel(ax: Axes, title: str) -> None:
    frame(ax, title, "flipper length in mm", "bill depth in mm", ((170, 233), (10, 25)))


def fit_panels(title: str, xlabel: str, span: tuple[float, float], log: str = "") -> Any:
    """The training and validation birds, beside a panel for the errors on each."""
    figure, (left, right) = panels(1.15, 1)
    bird_panel(left, title)
    dots(left, birds(VALID), GOLD, 0.8, marker="^", alpha=0.7)
    dots(left, birds(TRAIN), BLUE, 1.2)
    marks = {name: SETS[name] | {"linestyle": "", "marker": m} for name, m in zip(SETS, "o^")}
    add_legend(left, marks, "upper center")
    frame(right, "The error on each set", xlabel, "RMSE in mm", (span, (0, TOP)), log)
    add_legend(right, SETS, "lower left")
    return figure, left, right


def fitted_curve(problem: Regression, a: np.ndarray) -> np.ndarray:
    return np.column_stack([FLIPPERS, problem.predict(a, powers(FLIPPERS, len(a)))])


def error_curves(ax: Axes, across: Any, errors: Any) -> None:
    for values, style in zip(np.transpose(errors), SETS.values()):
        line(ax, across, values, style["color"], linestyle=style["linestyle"])


def mark_errors(ax: Axes, at: float, errors: Any) -> None:
    """A dot on each curve, or an arrowhead at the panel's top for an error above it."""
    top = ax.get_ylim()[1]
    line(ax, (at, at), (0, top), GREY, 0.5)
    for error, style in zip(errors, SETS.values()):
        marker = "^" if error > top else "o"
        dots(ax, (at, min(error, top)), style["color"], 1.6, marker=marker, clip_on=False)


@styled()
def polynomial_degree() -> Explorer:
    """Fit polynomials of higher and higher degree to twenty penguins."""
    figure, left, right = fit_panels("A polynomial through 20 birds", "degree", (-0.3, 8.3))
    problems = [bill_depths(degree) for degree in range(9)]
    errors = [problem.errors(problem.least_squares()) for problem in problems]
    error_curves(right, range(9), errors)

    def draw(degree: int) -> str:
        polyline(left, fitted_curve(problems[degree], problems[degree].least_squares()), RED)
        mark_errors(right, degree, errors[degree])
        return Readout("Degree {degree}: " + ERRORS, degree=degree, errors=errors[degree])

    return Explorer(
        figure,
        draw,
        "A polynomial of degree 8 passes near 20 training birds, and leaves the picture at both "
        "ends. As the degree grows, the training error falls, and the validation error turns up.",
        degree=Slider("degree", range(9), 8),
    )


SIZES = [15, 20, 30, 45, 60, 90, 120]


def resampled(degree: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Ten fitted curves as one broken line, and the median errors of forty fits."""
    rng, curves, errors = np.random.RandomState(0), [], []
    for _ in range(40):
        rows = rng.permutation(ORDER[:180])
        problem = bill_depths(degree, rows[:size])
        a = problem.least_squares()
        curves.append(np.vstack([fitted_curve(problem, a), (np.nan, np.nan)]))
        errors.append(problem.errors(a, rows[SIZES[-1] :]))
    return np.vstack(curves[:10]), np.median(errors, axis=0)


@styled()
def learning_curve() -> Explorer:
    """The same model on many training sets, and its errors against their size."""
    figure, (left, right) = panels(1.15, 1)
    bird_panel(left, "Ten of the 40 fits")
    dots(left, birds(ORDER[:180]), GREY, 0.7, alpha=0.6)
    frame(right, "The learning curve", "training examples m", "RMSE in mm", ((10, 125), (0, TOP)))
    add_legend(right, SETS | {"validation, degree 1": {"color": GREY, "linestyle": ":"}})
    fits = {degree: {m: resampled(degree, m) for m in SIZES} for degree in (1, 4, 8)}
    line(right, SIZES, [errors[1] for _, errors in fits[1].values()], GREY, linestyle=":")

    def draw(degree: int, size: int) -> str:
        curves, errors = fits[degree][size]
        polyline(left, curves, RED, 0.5, alpha=0.8, zorder=4)
        error_curves(right, SIZES, [each for _, each in fits[degree].values()])
        mark_errors(right, size, errors)
        return Readout("The median of 40 fits: " + ERRORS, errors=errors)

    return Explorer(
        figure,
        draw,
        "Ten polynomials of degree 8, each fitted to 30 birds, disagree widely. Beside them, the "
        "gap between validation error and training error closes as the training set grows.",
        degree=Slider("degree", fits, 8),
        size=Slider("examples m", SIZES, 30),
    )


def half_decades(first: int, last: int) -> list[float]:
    """1, 3, 10, 30 and so on, from one power of ten to another."""
    return [float(f"{digit}e{power}") for power in range(first, last + 1) for digit in (1, 3)][:-1]


@styled()
def ridge_fit() -> Explorer:
    """The polynomial of degree 8 under an L2 penalty."""
    figure, left, right = fit_panels("Degree 8, with a penalty", "penalty ρ", (7e-7, 150), "x")
    problem, penalties = bill_depths(8), half_decades(-6, 2)
    error_curves(right, penalties, [problem.errors(problem.ridge(each)) for each in penalties])
    mu, L = np.linalg.eigvalsh(problem.normal_equations()[0])[[0, -1]]

    def draw(penalty: float) -> str:
        a = problem.ridge(penalty)
        polyline(left, fitted_curve(problem, a), RED)
        mark_errors(right, penalty, errors := problem.errors(a))
        return Readout(
            "‖a‖ = {norm:number}, κ = {kappa:.2g}, " + ERRORS,
            norm=np.linalg.norm(a),
            kappa=(L + penalty) / (mu + penalty),
            errors=errors,
        )

    return Explorer(
        figure,
        draw,
        "With a small penalty, the polynomial of degree 8 bends much less. The validation error is "
        "high for the smallest penalties, falls to a minimum, and rises again for large ones.",
        penalty=Slider("penalty ρ", penalties, 0.003, "{:g}"),
    )


@styled()
def stopping_time() -> Explorer:
    """The polynomial of degree 8 as gradient descent builds it, with no penalty."""
    figure, left, right = fit_panels("Degree 8, stopped early", "iteration", (0.7, 1.5e8), "x")
    problem, counts = bill_depths(8), [int(count) for count in half_decades(0, 8)]
    H, minimiser = problem.normal_equations()[0], problem.least_squares()
    contraction = np.eye(8) - H / np.linalg.eigvalsh(H)[-1]  # what one iteration does to the error
    path = {k: minimiser - np.linalg.matrix_power(contraction, k) @ minimiser for k in counts}
    error_curves(right, counts, [problem.errors(a) for a in path.values()])

    def draw(steps: int) -> str:
        polyline(left, fitted_curve(problem, path[steps]), RED)
        mark_errors(right, steps, errors := problem.errors(path[steps]))
        return Readout("After {steps:count iteration}: " + ERRORS, steps=steps, errors=errors)

    return Explorer(
        figure,
        draw,
        "The polynomial after 3,000 iterations of gradient descent. The training error falls all "
        "the time, while the validation error falls at first and then rises steeply.",
        steps=Steps(counts, 3000),
    )


PENALTIES = [0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3]


@cache
def coefficient_paths() -> dict[str, np.ndarray]:
    """The coefficients for the masses by each method, with a row for each penalty."""
    problem, a = masses(), np.zeros((len(PENALTIES), 15))
    H, b = problem.normal_equations()
    step = 1 / np.linalg.eigvalsh(H)[-1]
    thresholds = step * np.array(PENALTIES)[:, None]
    for _ in range(3000):  # enough for eight digits at the smallest penalty
        z = a - step * (a @ H - b)
        a = z - z.clip(-thresholds, thresholds)
    return {"lasso": a, "ridge": np.array([problem.ridge(each) for each in PENALTIES])}


@styled()
def lasso_path() -> Explorer:
    """Fifteen coefficients against the penalty, for the lasso and for ridge regression."""
    figure, (left, right) = panels(1.15, 1)
    span, problem, paths = (0.009, 3.3), masses(), coefficient_paths()
    frame(left, "The regularisation path", "penalty ρ", "coefficient", (span, (-0.4, 1)), "x")
    frame(right, "The error on each set", "penalty ρ", "RMSE in kg", (span, (0, 1)), "x")
    kinds = {
        "flipper length": (RED, "-"),
        "bill length": (GREEN, "--"),
        "bill depth": (BLACK, "-."),
        "noise": (GREY, "-"),
    }
    add_legend(
        left, {name: {"color": c, "linestyle": dashes} for name, (c, dashes) in kinds.items()}
    )
    add_legend(right, SETS, "lower right")
    errors = {name: [problem.errors(a) for a in path] for name, path in paths.items()}

    def draw(method: str, penalty: float) -> str:
        path, now = paths[method], PENALTIES.index(penalty)
        noise = np.vstack([path[:, 3:], np.full(12, np.nan)]).T  # a NaN lifts the pen
        line(left, np.tile([*PENALTIES, np.nan], 12), noise.ravel(), GREY, 0.45)
        for values, (colour, dashes) in zip(path.T[:3], kinds.values()):
            line(left, PENALTIES, values, colour, linestyle=dashes)
        line(left, (penalty, penalty), left.get_ylim(), GREY, 0.5)
        dots(left, [(penalty, value) for value in path[now] if value], BLACK, 0.9)
        error_curves(right, PENALTIES, errors[method])
        mark_errors(right, penalty, errors[method][now])
        return Readout(
            "Not zero: {real} of the 3 measurements, and {noise} of the 12 noise features. "
            "Validation error {errors[1]:.3f} kg.",
            real=np.count_nonzero(path[now, :3]),
            noise=np.count_nonzero(path[now, 3:]),
            errors=errors[method][now],
        )

    return Explorer(
        figure,
        draw,
        "As the lasso's penalty grows, the coefficients reach zero one after another, and that of "
        "flipper length is the last. The validation error is lowest at a moderate penalty.",
        method=Choice("method", paths),
        penalty=Slider("penalty ρ", PENALTIES, 0.05, "{:g}"),
    )
