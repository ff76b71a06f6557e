"""The clinic of lesson 10: broken descents to repair."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.arguments import Function
from ...exercises.kinds import Mistake, MultipleChoice, code
from ..shared.cases import COUPLED_GRADIENT, make_array
from ..shared.mistakes import (
    BROADCAST_NUDGE,
    HALF_STEPS_NUDGE,
    PATH_MISTAKES,
    SUM_NUDGE,
    make_not_finite_symptom,
    make_variants,
)
from . import cases
from .cases import add_ones

X4, Y4 = make_array((1, 0), (1, 1), (1, 2), (1, 3)), make_array(1, 3, 5, 7)
CONVERGED_CASE_COUNT = 20  # For the answers that iterate to convergence, which takes milliseconds.


def run_descent(X: np.ndarray, y: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    """Correct descent on the MSE from zero. Most imitations call it with one argument changed."""
    a = np.zeros(X.shape[1])
    for _ in range(n_steps):
        a = a - step * 2 / len(y) * X.T @ (X @ a - np.ravel(y))
    return a


def fit_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.polyfit(x, y, 1)[::-1]


def get_eigenvectors(X: np.ndarray) -> np.ndarray:
    """The Hessian's eigenvectors, as columns, from the smallest eigenvalue up."""
    return np.linalg.eigh(X.T @ X).eigenvectors


def is_oscillating(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> bool:
    *others, steepest = abs((a - np.linalg.lstsq(X, y)[0]) @ get_eigenvectors(X))
    return steepest > 1000 * max(others)  # Far more than a wrong formula gives by chance.


def is_unfinished(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> bool:
    """Whether a lies between 0 and the minimiser, and lags most along the first eigenvector."""
    fractions = (a @ get_eigenvectors(X)) / (np.linalg.lstsq(X, y)[0] @ get_eigenvectors(X))
    # The margins are the finest and the coarsest tolerance of the exercises that use this test.
    return 0 < fractions[0] < (1 - 1e-4) * min(fractions[1:]) and max(fractions) < 1 + 1e-3


def is_scaled_down(a: np.ndarray, x: np.ndarray, y: np.ndarray) -> bool:
    first, second = a / fit_line(x, y)
    return 0 < first < 1 and np.isclose(first, second, atol=0)


UNFINISHED = "Your result is only part of the way from zero to the best fit."
HALVED = Mistake(
    "factor_two",
    HALF_STEPS_NUDGE,
    lambda X, y, s, n: run_descent(X, y, s / 2, n),
)
SUMMED = Mistake("sum_not_mean", SUM_NUDGE, lambda X, y, s, n: run_descent(X, y, s * len(y), n))
SLOPE_FIRST = Mistake(
    "wrong_order",
    "The line is right, but the intercept comes first.",
    lambda x, y: fit_line(x, y)[::-1],
)
DIVIDED_TWICE = Mistake(
    "extra_mean",
    "Your moves are m times too short. A mean divides by m only once.",
    lambda X, y, s, n: run_descent(X, y, s / len(y), n),
)
CLIMBS = Mistake("sign", "It climbs.", lambda X, y, s, n: run_descent(X, y, -s, n))


@code(
    generate=cases.draw_training,
    blank="my_climber",
    hints=[
        "If a smaller step size does not help, check the gradient.",
        "What is a residual, in this course?",
    ],
    why="Label minus prediction gives minus the gradient, so subtracting it goes uphill.",
    mistakes=[CLIMBS, HALVED, SUMMED, DIVIDED_TWICE],
)
def clinic_climber(X: np.ndarray, y: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    a = np.zeros(X.shape[1])
    for _ in range(n_steps):
        a = a - step * 2 / len(y) * X.T @ (X @ a - y)
    return a


@code(
    generate=cases.draw_training,
    blank="my_more_data",
    hints=[
        "Repeating the rows does not change the best line. Should it change the gradient?",
        "Look for m.",
    ],
    why="A sum grows with the table, and L with it. The mean keeps one step size good for any m.",
    mistakes=[SUMMED, HALVED, CLIMBS, DIVIDED_TWICE],
)
def clinic_more_data(X: np.ndarray, y: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    a = np.zeros(X.shape[1])
    for _ in range(n_steps):
        a = a - step * 2 * X.T @ (X @ a - y) / len(y)
    return a


@code(
    generate=cases.draw_column_labels,
    blank="my_flat_line",
    hints=[
        "Print the shape of `residuals`.",
        "`np.ravel` turns a column into a vector, and leaves a vector alone.",
    ],
    why="A column against a vector compares every prediction with every label, and the best answer "
    "to that is the mean label.",
    mistakes=[
        Mistake(
            "broadcast",
            BROADCAST_NUDGE,
            lambda X, y, s, n: run_descent(X, np.mean(y) + 0 * y if y.ndim == 2 else y, s, n),
        ),
        HALVED,
        SUMMED,
    ],
)
def clinic_flat_line(X: np.ndarray, y: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    a = np.zeros(X.shape[1])
    for _ in range(n_steps):
        residuals = X @ a - np.ravel(y)
        a = a - step * 2 * np.mean(residuals * X.T, axis=1)
    return a


def update_sequentially(grad: Function, x0: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    x = x0.copy()
    for _, i in np.ndindex(n_steps, len(x)):
        x[i] = x[i] - step * grad(x)[i]
    return x


STALE = Mistake(
    "stale_point", "Every move repeats the first.", lambda g, x0, s, n: x0 - n * s * g(x0)
)
SEQUENTIAL = Mistake(
    "sequential_update",
    "The second coordinate sees the first one's new value.",
    lambda grad, x0, *rest: update_sequentially(grad, 1.0 * x0, *rest),
)


@code(
    generate=cases.draw_scaled_descent,
    blank="my_runaway",
    hints=[
        "The distance doubles when the iterations double. So how does the gradient change?",
        "Where is it taken?",
    ],
    why="The gradient changes from point to point, so each iteration must compute it again.",
    mistakes=[STALE, SEQUENTIAL],
)
def clinic_runaway(grad: Function, x0: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    x = np.array(x0, dtype=float)
    for _ in range(n_steps):
        x = x - step * grad(x)
    return x


@code(
    cases=lambda rng: [(COUPLED_GRADIENT, np.array([1, 2]), 0.1, 1)],
    generate=cases.draw_scaled_descent,
    blank="my_frozen",
    hints=[
        "Print `x.dtype`. Then, once it moves, work out its first iteration by hand.",
        "There are two faults. The second is in when the gradient is taken.",
    ],
    why="An integer array drops every fraction written into it. And an update must take the whole "
    "gradient at one point, before any coordinate moves.",
    mistakes=[
        Mistake(
            "integer_dtype",
            "An array of integers drops the fraction of every move. There is a second fault too.",
            update_sequentially,
        ),
        SEQUENTIAL,
        STALE,
    ],
)
def clinic_frozen(grad: Function, x0: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    x = np.array(x0, dtype=float)
    for _ in range(n_steps):
        g = grad(x)
        for i in range(len(x)):
            x[i] = x[i] - step * g[i]
    return x


@code(
    generate=cases.draw_scaled_descent,
    blank="my_no_history",
    hints=["Try `path[0] is path[1]`.", "`-=` writes into the array that is already in the list."],
    why="`x = x - ...` makes a new array at each iteration, so the list holds different ones.",
    mistakes=PATH_MISTAKES,
)
def clinic_no_history(
    grad: Function, x0: np.ndarray, step: float, n_steps: int
) -> list[np.ndarray]:
    x = np.array(x0, dtype=float)
    path = [x]
    for _ in range(n_steps):
        x = x - step * grad(x)
        path.append(x)
    return path


@code(
    cases=lambda rng: [(X4[:, 1], Y4)],
    generate=cases.draw_line,
    case_count=CONVERGED_CASE_COUNT,
    within=1e-4,  # An iteration only approaches the minimiser.
    blank="my_steep_line",
    hints=[
        "What does this model predict at x = 0?",
        "It has one parameter, and a line needs two.",
    ],
    why="Without a column of ones the line must pass through the origin. The coefficient then "
    "changes, to bring the line as near to the points as it can.",
    mistakes=[
        *make_variants(
            "no_intercept",
            "That is the best line through the origin.",
            lambda x, y: [x @ y / (x @ x)],
            lambda x, y: [0, x @ y / (x @ x)],
        ),
        Mistake(
            "two_intercepts",
            "Two columns of ones share the intercept between them.",
            lambda x, y: fit_line(x, y)[[0, 0, 1]] / (2, 2, 1),
        ),
        SLOPE_FIRST,
    ],
)
def clinic_steep_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    X = np.column_stack([np.ones(len(x)), x])
    a = np.zeros(2)
    for _ in range(500):
        a = a - 0.1 * 2 / len(y) * X.T @ (X @ a - y)
    return a


@code(
    generate=cases.draw_missing_values,
    blank="my_all_nan",
    hints=[
        "Is the loss finite before the first iteration?",
        "`np.isnan(X).any(axis=1)` marks the rows of X with a missing value.",
    ],
    why="One NaN spreads to every sum that it enters. Leaving its row out invents no data.",
    mistakes=[
        *make_variants(
            "missing_value",
            "A NaN gets in from a row with a missing value. Those can be in X and in y.",
            run_descent,
            lambda X, y, s, n: run_descent(X[~np.isnan(y)], y[~np.isnan(y)], s, n),
            lambda X, y, s, n: run_descent(X[~np.isnan(X.sum(1))], y[~np.isnan(X.sum(1))], s, n),
        ),
        Mistake(
            "filled_with_zero",
            "A missing value is not 0: you are fitting a number that nobody measured.",
            lambda X, y, s, n: run_descent(np.nan_to_num(X), np.nan_to_num(y), s, n),
        ),
        Mistake(
            "wrong_count",
            "The mean is over the rows that you keep, and you still count those that you drop.",
            lambda X, y, s, n: clinic_all_nan(X, y, s * np.isfinite(X.sum(1) + y).mean(), n),
        ),
        make_not_finite_symptom("Print the rows that you keep."),
    ],
)
def clinic_all_nan(X: np.ndarray, y: np.ndarray, step: float, n_steps: int) -> np.ndarray:
    complete = ~np.isnan(X).any(axis=1) & ~np.isnan(y)
    X, y = X[complete], y[complete]
    a = np.zeros(X.shape[1])
    for _ in range(n_steps):
        a = a - step * 2 / len(y) * X.T @ (X @ a - y)
    return a


def imitate_fixed_step(step: float) -> Callable[..., np.ndarray]:
    return lambda X, y: run_descent(X, y, step, 500)


def imitate_rescaled_fit(rescale: Function) -> Callable[..., np.ndarray]:
    return lambda X, y: np.linalg.lstsq(rescale(X), y)[0]


@code(
    cases=lambda rng: [(X4, Y4)],
    generate=cases.draw_scaled_table,
    case_count=CONVERGED_CASE_COUNT,
    within=1e-3,  # An iteration only approaches the minimiser.
    blank="my_explosion",
    hints=[
        "No one number suits every table. Compute it from X.",
        "The Hessian is `2 / len(y) * X.T @ X`.",
    ],
    why="It computes its step size from X, because the limit 2/L moves with the entries' size.",
    mistakes=[
        *make_variants(
            "step_too_large",
            "That is descent with one fixed step size, which is above the limit 2/L when the "
            "entries of X are large.",
            *map(imitate_fixed_step, (0.24, 0.23, 0.2, 0.1, 0.05, 0.01, 0.001)),
        ),
        *make_variants(
            "step_too_small",
            "That is descent with one tiny fixed step size. It is far below 1/L for most tables, "
            "and still above 2/L when the entries of X are large enough.",
            *map(imitate_fixed_step, (1e-4, 1e-5, 1e-6)),
        ),
        *make_variants(
            "scaled_coefficients",
            "Those are the best parameters for a rescaled table. Map them back to X's own units.",
            imitate_rescaled_fit(lambda X: X / abs(X).max()),
            imitate_rescaled_fit(lambda X: X / abs(X).max(axis=0)),
            imitate_rescaled_fit(lambda X: X / np.linalg.norm(X, axis=0)),
            imitate_rescaled_fit(
                lambda X: add_ones((X - X.mean(axis=0))[:, 1:] / X.std(axis=0)[1:])
            ),
        ),
        make_not_finite_symptom(
            "Print the first few iterates, to see whether it is there at once or grows."
        ),
        Mistake(
            "step_too_large",
            "Nearly all of your error lies along the eigenvector with the largest eigenvalue. "
            "Compare your step size with the limit 2/L.",
            when=is_oscillating,
        ),
        Mistake(
            "step_too_small", f"{UNFINISHED} Compare your step size with 1/L.", when=is_unfinished
        ),
    ],
)
def clinic_explosion(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    L = np.linalg.eigvalsh(2 / len(y) * X.T @ X).max()
    a = np.zeros(X.shape[1])
    for _ in range(500):
        a = a - 2 / len(y) * X.T @ (X @ a - y) / L
    return a


def imitate_mapping(convert: Callable[..., Any]) -> Callable[..., Any]:
    """A right fit (w0, w1) to standardised x, returned as convert(w0, w1, mean, std)."""
    return lambda x, y: convert(y.mean(), fit_line(x, y)[1] * x.std(), x.mean(), x.std())


@code(
    cases=lambda rng: [(np.arange(2000, 2004), Y4), (X4[:, 1] - 1, -Y4)],
    generate=cases.draw_line_in_any_units,
    case_count=CONVERGED_CASE_COUNT,
    within=1e-4,  # An iteration only approaches the minimiser.
    blank="my_years",
    hints=[
        "No step size will help. What is κ?",
        "Standardise x, descend with a step size such as 0.1, and then map back as in lesson 05.",
    ],
    why="It descends on standardised x, where κ = 1, and then returns to x's units.",
    mistakes=[
        SLOPE_FIRST,
        Mistake(
            "scaled_coefficients",
            "That is the line for standardised x. Map it back to the data's units.",
            imitate_mapping(lambda w0, w1, mean, std: (w0, w1)),
        ),
        *make_variants(
            "scaled_coefficients",
            "The coefficient is right, but the intercept is not the prediction at x = 0.",
            imitate_mapping(lambda w0, w1, mean, std: (w0, w1 / std)),
            imitate_mapping(lambda w0, w1, mean, std: (w0 + w1 * mean / std, w1 / std)),
            imitate_mapping(lambda w0, w1, mean, std: (w0 - w1 * mean, w1 / std)),
        ),
        Mistake(
            "scaled_coefficients",
            "The intercept is right, but the coefficient is still per standard deviation of x.",
            imitate_mapping(lambda w0, w1, mean, std: (w0 - w1 * mean / std, w1)),
        ),
        Mistake(
            "ill_conditioned",
            "That is descent on x as it is, with the step size that suits the years. What is κ?",
            lambda x, y: run_descent(add_ones(x), y, 2e-7, 2000),
        ),
        Mistake(
            "step_too_small",
            f"{UNFINISHED} Both parameters are equally far along. What is L after standardising?",
            when=is_scaled_down,
        ),
        Mistake(
            "ill_conditioned",
            f"{UNFINISHED} What is κ for this x?",
            when=lambda a, x, y: is_unfinished(a, add_ones(x), y),
        ),
        Mistake(
            "unscaled",
            "Right where x has a mean near 0 and a standard deviation near 1, but not for this x.",
            when=lambda a, x, y: not (abs(x.mean()) <= 1 <= x.std() <= 2),
        ),
    ],
)
def clinic_years(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    Z = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std()])
    w = np.zeros(2)
    for _ in range(500):
        w = w - 0.1 * 2 / len(y) * Z.T @ (Z @ w - y)
    coefficient = w[1] / x.std()
    return np.array([w[0] - coefficient * x.mean(), coefficient])


MultipleChoice(
    name="different_answers",
    answer="c",
    hints=[
        "Both fits have converged. To the minimiser of which function?",
        "Which term of lesson 08 shrinks coefficients?",
    ],
    why="`LogisticRegression` adds a penalty unless you tell it not to. Before you compare two "
    "optimisers, make sure that they minimise the same function.",
    mistakes=[
        Mistake("misconception", "The log loss is convex, so every local minimum is global.", "a"),
        Mistake("misconception", "Rounding touches the last digits, not the first.", "b"),
    ],
)
