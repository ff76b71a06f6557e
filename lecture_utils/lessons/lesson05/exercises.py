"""Exercises of lesson 05."""

import numpy as np

from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.cases import draw_scaled_regression, make_array
from ..shared.mistakes import (
    BROADCAST_NUDGE,
    HALF_LOSS_NUDGE,
    MEAN_TWICE_NUDGE,
    SUM_NUDGE,
    WRONG_GRADIENT,
    make_variants,
)
from .cases import (
    draw_example,
    draw_features,
    draw_full_rank_table,
    draw_standardised_model,
)

TINY_TABLE = make_array((1, 0), (1, 1), (1, 2)), make_array(2, 3, 6)


@code(
    cases=lambda rng: [(make_array(1, 1), *TINY_TABLE)],
    generate=draw_scaled_regression,
    hints=["`X @ a` gives all m predictions.", "Subtract the labels, square, and take `np.mean`."],
    why="`X @ a - y` is the vector of residuals, and the MSE is the mean of their squares.",
    mistakes=[
        Mistake("sum_not_mean", SUM_NUDGE, lambda a, X, y: np.sum((X @ a - y) ** 2)),
        Mistake("factor_two", HALF_LOSS_NUDGE, 0.5),
        Mistake("broadcast", BROADCAST_NUDGE, lambda a, X, y: np.mean((X @ a - y[:, None]) ** 2)),
        Mistake(
            "squared_too_late",
            "You averaged and then squared, so residuals of opposite signs cancel.",
            lambda a, X, y: np.mean(X @ a - y) ** 2,
        ),
        *make_variants(
            "not_squared",
            "Square the residuals.",
            lambda a, X, y: np.mean(X @ a - y),
            lambda a, X, y: np.mean(y - X @ a),
        ),
        Mistake(
            "not_squared",
            "That is the mean absolute error.",
            lambda a, X, y: np.mean(abs(X @ a - y)),
        ),
        Mistake("root_taken", "That is the root of the MSE.", lambda *case: mse(*case) ** 0.5),
        Mistake("extra_mean", MEAN_TWICE_NUDGE, lambda a, X, y: mse(a, X, y) / len(y)),
    ],
)
def mse(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    residuals = X @ a - y
    return np.mean(residuals**2)


Number(
    name="one_big_miss",
    answer=(2 / 0.2) ** 2,
    hints=["Square each residual before you compare them.", "Compare 2² with 0.2²."],
    why="A residual ten times as large adds a hundred times as much, so outliers weigh heavily.",
    mistakes=[
        Mistake("not_squared", "That compares the residuals. The MSE adds their squares.", 10),
        Mistake("not_squared", "That is 2² over 0.2. Square the small residuals too.", 20),
    ],
)


@code(
    cases=lambda rng: [(make_array(1, 1), *TINY_TABLE)],
    generate=draw_scaled_regression,
    hints=[
        "Start from the residuals, `X @ a - y`, one for each row.",
        "You need the sum of each residual times its row. `X.T @ residuals` is that sum.",
        "What is left of the formula is the factor in front.",
    ],
    why="`X @ a` goes through the table once to predict, and `X.T @ residuals` once more to add up "
    "each row times its residual.",
    mistakes=[
        Mistake("sign", "That points downhill. Our residual is prediction minus label.", -1),
        Mistake("factor_two", HALF_LOSS_NUDGE, 0.5),
        Mistake(
            "sign", "That is the gradient times −½. It points downhill, and lacks the 2.", -0.5
        ),
        Mistake("sum_not_mean", SUM_NUDGE, lambda a, X, y: 2 * X.T @ (X @ a - y)),
        Mistake(
            "sum_not_mean", f"{SUM_NUDGE} The 2 is missing too.", lambda a, X, y: X.T @ (X @ a - y)
        ),
        Mistake(
            "wrong_count",
            "You divide by the number of parameters. The mean is over the examples.",
            lambda a, X, y: 2 / len(a) * X.T @ (X @ a - y),
        ),
        *make_variants(
            "broadcast",
            BROADCAST_NUDGE,
            lambda a, X, y: 2 / len(y) * X.T @ (X @ a - y[:, None]),
            lambda a, X, y: 2 / len(y) * X.T @ (X @ a[:, None] - y),
            lambda a, X, y: 2 / len(y) * X.T @ (X @ a - y[:, None]).mean(axis=1),
            lambda a, X, y: 2 / len(y) * X.T @ (X @ a[:, None] - y).mean(axis=1),
        ),
        *make_variants(
            "no_intercept",
            "The other entries are right, but the intercept needs one too. It is a parameter "
            "like any other, whose feature is always 1.",
            lambda *case: mse_gradient(*case)[1:],
            lambda *case: [0, *mse_gradient(*case)[1:]],
        ),
        Mistake("extra_mean", MEAN_TWICE_NUDGE, lambda a, X, y: mse_gradient(a, X, y) / len(y)),
    ],
    otherwise=WRONG_GRADIENT,
)
def mse_gradient(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    residuals = X @ a - y
    return 2 / len(y) * X.T @ residuals


MultipleChoice(
    name="which_vote",
    answer="b",
    hints=[
        "Its prediction is a₀ + a₁·(−2), and it wants that larger.",
        "Try raising a₁. Does that help?",
    ],
    why="It wants a larger a₀ − 2a₁. Lifting the line helps, and so does tilting the left end up.",
    mistakes=[
        Mistake("misconception", "A steeper line drops on the left, away from this penguin.", "a"),
        Mistake(
            "sign",
            "That is the direction of its per-example gradient, which makes its error larger.",
            "c",
        ),
        Mistake("sign", "The line is too low for it already.", "d"),
    ],
)


@code(
    cases=lambda rng: [(make_array(1, 1), make_array(1, 2), 6.0)],
    generate=draw_example,
    hints=[
        "The residual is one number, `row @ a - label`.",
        "The vote is the row times minus that.",
    ],
    why="The row says which way to move to raise this prediction, and the residual says how much "
    "and whether to raise it at all.",
    mistakes=[
        Mistake("sign", "This would push the prediction further from the label.", -1),
        Mistake("factor_two", "We keep the 2 with the step size, outside the vote.", 2),
        Mistake("sign", "That is the per-example gradient. The vote is minus half of it.", -2),
        *make_variants(
            "number_not_direction",
            "That is one number. A vote says how to change every parameter.",
            lambda a, row, label: label - row @ a,
            lambda a, row, label: row @ a - label,
        ),
    ],
)
def vote(a: np.ndarray, row: np.ndarray, label: float) -> np.ndarray:
    residual = row @ a - label
    return -residual * row


@code(
    cases=lambda rng: [TINY_TABLE],
    generate=draw_full_rank_table,
    hints=[
        "The matrix is `X.T @ X` and the right side `X.T @ y`.",
        "Hand both to `np.linalg.solve`.",
    ],
    why="An inverse gives the same numbers on a table like this, but `np.linalg.solve` is "
    "quicker, and keeps more digits when columns are alike.",
    mistakes=[
        Mistake("unsolved", "That is the right-hand side. Now solve for a.", lambda X, y: X.T @ y),
        *make_variants(
            "entrywise_division",
            "Dividing entry by entry ignores how the columns overlap. Solve the system.",
            lambda X, y: X.T @ y / (X.T @ X),
            lambda X, y: X.T @ y / np.diag(X.T @ X),
        ),
        Mistake(
            "two_intercepts",
            "Two columns of ones share the intercept between them. X has its own already.",
            lambda X, y: np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0],
        ),
        Mistake("sign", "Setting the gradient to zero moves Xᵀy across, with a plus.", -1),
    ],
)
def normal_equations(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, X.T @ y)


MultipleChoice(
    name="repeated_column",
    answer="b",
    hints=["The prediction is a₀ + (a₁ + a₂)x.", "What can the data say about a₁ − a₂?"],
    why="Only a₁ + a₂ matters, so there is a whole line of minimisers. Descent keeps "
    "whatever a₁ − a₂ it started with.",
    mistakes=[
        Mistake(
            "collinear", "That happens from a start with a₁ = a₂. Why would the MSE prefer it?", "a"
        ),
        Mistake(
            "misconception",
            "The MSE is still convex and never negative. A small step size is safe.",
            "c",
        ),
    ],
)

MultipleChoice(
    name="millimetres",
    answer="c",
    hints=["The curvature along a₁ is twice the mean of x².", "x is now about 200. What is 2/L?"],
    why="The curvature grows with the square of the feature, so the limit 2/L becomes tiny.",
    mistakes=[
        Mistake("unscaled", "The best line is the same, but the Hessian is not.", "a"),
        Mistake(
            "step_too_large", "It would be slow with a safe step size. Is 0.1 still safe?", "b"
        ),
    ],
)


def select_varying(z: np.ndarray, features: np.ndarray, min_range: float = 0) -> np.ndarray:
    """The columns of z whose range in `features` is above `min_range`."""
    return z[:, np.ptp(features, axis=0) > min_range]


def has_right_columns(z: np.ndarray, features: np.ndarray, min_range: float = 0) -> bool:
    """Whether z is right in every column whose range in `features` is above `min_range`."""
    return np.allclose(select_varying(z - standardise(features), features, min_range), 0, atol=1e-6)


@code(
    cases=lambda rng: [
        (make_array((1, 10), (3, 10), (5, 40), (7, 60)),),
        (make_array((0.1, 1), (0.1, 2), (0.1, 6)),),
    ],
    generate=draw_features,
    hints=[
        "`features.mean(axis=0)` and `features.std(axis=0)` give one number for each column.",
        "A constant column's standard deviation can round to 1e-17. Test `max == min` instead.",
    ],
    why="Centring gives each column a mean of 0, and dividing gives it a standard deviation "
    "of 1. A constant column carries no information, so zeros lose nothing.",
    mistakes=[
        *make_variants(
            "wrong_axis",
            "Each column needs its own mean and standard deviation. See `axis=0`.",
            lambda F: (F - F.mean()) / F.std(),
            lambda F: standardise(F.T).T,
        ),
        *make_variants(
            "sample_spread",
            "Your variance divides by m − 1. That works too, but we use m, like `np.std`.",
            lambda F: standardise(F) * np.sqrt(1 - 1 / len(F)),
            lambda F: (F - F.mean(0)) / F.std(0, ddof=1),
        ),
        Mistake(
            "constant_column",
            "The columns that vary are right, but a constant one must become zeros. To spot "
            "one, compare its largest and smallest values.",
            when=has_right_columns,
        ),
        Mistake(
            "small_spread",
            "Only columns with a tiny range, or none, come out wrong. No fixed small number "
            "separates those two, because a feature can be in any units. A column is constant "
            "when its largest and smallest values are equal.",
            when=lambda z, F: has_right_columns(z, F, min_range=0.005),
        ),
        Mistake(
            "not_centred",
            "Not every column of your result has a mean of 0.",
            when=lambda z, F: abs(select_varying(z, F).mean(axis=0)).max() > 1e-6,
        ),
        Mistake(
            "unscaled",
            "Not every column that varies ends with a standard deviation of 1.",
            when=lambda z, F: abs(select_varying(z, F).std(axis=0) - 1).max() > 1e-6,
        ),
    ],
)
def standardise(features: np.ndarray) -> np.ndarray:
    constant = features.max(axis=0) == features.min(axis=0)
    std = np.where(constant, np.inf, features.std(axis=0))
    return (features - features.mean(axis=0)) / std


@code(
    cases=lambda rng: [(make_array(4, 6), make_array(10), make_array(2))],
    generate=draw_standardised_model,
    hints=[
        "Write the prediction out: w₀ + Σ wⱼ(xⱼ − meanⱼ)/sⱼ.",
        "What multiplies xⱼ is the new aⱼ. Everything without an x is the new intercept.",
        "`np.append(intercept, others)` puts a number in front of an array.",
    ],
    why="Each wⱼ is divided by sⱼ, and the constant terms −aⱼ·meanⱼ join the intercept.",
    mistakes=[
        Mistake(
            "scaled_coefficients", "These still expect standardised features.", lambda w, *_: w
        ),
        Mistake(
            "scaled_coefficients",
            "Only the intercept is wrong. It is still the prediction at the mean, not at zero.",
            lambda w, means, spreads: [w[0], *w[1:] / spreads],
        ),
        Mistake(
            "sign",
            "Only the intercept is wrong. Look at the sign of its correction.",
            lambda w, means, spreads: [w[0] + means @ (w[1:] / spreads), *w[1:] / spreads],
        ),
        Mistake(
            "scaled_coefficients",
            "Only the intercept is wrong. You corrected it with the wⱼ, in place of the new aⱼ.",
            lambda w, means, spreads: [w[0] - means @ w[1:], *w[1:] / spreads],
        ),
        Mistake(
            "wrong_way",
            "You multiply by the standard deviations. A feature that varies widely needs a "
            "smaller coefficient per unit, not a larger one.",
            when=lambda a, w, means, spreads: np.allclose(a[1:], w[1:] * spreads),
        ),
    ],
)
def map_back(w: np.ndarray, means: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    coefficients = w[1:] / spreads
    return np.concatenate([[w[0] - means @ coefficients], coefficients])


MultipleChoice(
    name="bug_hunt",
    answer="d",
    hints=["Compare it with the normal equations.", "What is the mean of `rand`?"],
    why="Noise drawn from [0, 1) has mean ½, which adds ½ to the intercept. The descent is "
    "right, and the colleague expected the wrong number.",
    mistakes=[
        Mistake(
            "step_too_small", "The run converged. Does `np.linalg.lstsq` disagree with it?", "a"
        ),
        Mistake(
            "step_too_large", "Too large a step size would diverge, and this run converged.", "b"
        ),
        Mistake("misconception", "The MSE is convex, so local minimisers are global.", "c"),
    ],
)
