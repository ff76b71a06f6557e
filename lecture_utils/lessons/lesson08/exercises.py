"""Exercises of lesson 08."""

import math
from collections.abc import Callable

import numpy as np

from ...exercises.kinds import Arguments, Mistake, MultipleChoice, Number, code
from ...exercises.sampling import draw_choice, draw_integer, draw_positive
from ..shared.cases import draw_array_or_zeros, draw_regression, make_array
from ..shared.mistakes import (
    BROADCAST_NUDGE,
    MEAN_TWICE_NUDGE,
    SUM_NUDGE,
    WRONG_GRADIENT,
    make_not_finite_symptom,
    make_variants,
)

OVERFLOW = "At an extreme score, eˢ overflows to inf, and inf / inf is NaN."
SIGNED_LABELS = "That is the formula for labels of −1 and +1. Ours are 0 and 1."
NOT_FINITE = make_not_finite_symptom(
    "Print the scores, and then each value that you compute from them."
)
MAX_MILD_SCORE = 5  # Up to here, even a clipped probability gives nearly the right loss.

TINY = make_array(-1, 1), make_array((1, 0), (1, 2)), make_array(1, 0)
TINY_EXTREME = make_array(0, 800), make_array((1, 1), (1, -1)), make_array(0, 1)


def draw_scores(rng: np.random.Generator, size: int) -> Arguments:
    """A vector of floats or integers, in which mild and extreme scores may be mixed."""
    n = draw_integer(rng, 1, size)
    scales = draw_choice(rng, [[1], [1, 5], [1, 10, 100], [1, 400, 10**6]])
    scores = draw_array_or_zeros(rng, n) * rng.choice(scales, n)
    return (scores,)


def draw_classification(rng: np.random.Generator, size: int) -> Arguments:
    """(a, X, y), with labels that are floats or integers. One class may be absent."""
    a, X, _ = draw_regression(rng, size)
    y = rng.random(len(X)) < draw_choice(rng, [0.1, 0.5, 0.5, 0.9])
    a = a / draw_choice(rng, [1, 4]) if rng.random() < 0.92 else np.zeros(len(a))
    return a, X, y.astype(draw_choice(rng, [float, float, int]))


def draw_extreme_classification(rng: np.random.Generator, size: int) -> Arguments:
    """As `draw_classification`, but half of the draws have scores from tens to millions."""
    scale = draw_choice(rng, [1, 1, 1, 1, 10, 100, 1000, 10**6])
    while True:
        a, X, y = draw_classification(rng, size)
        # From 20 to 40, 1 − p has few digits, and a loss computed from it errs in either direction.
        is_kept = abs(abs(X @ a * scale) - 30) > 10
        a, X, y = a * scale, X[is_kept], y[is_kept]
        if not len(y):
            continue
        # With large scores, a small loss is a difference of large numbers.
        if not has_large_scores(a, X) or logistic_loss(a, X, y) > 0.2:
            return a, X, y


def has_large_scores(a: np.ndarray, X: np.ndarray) -> bool:
    return abs(X @ a).max() > MAX_MILD_SCORE


def compute_unstable_sigmoid(scores: np.ndarray) -> np.ndarray:
    return np.exp(scores) / (1 + np.exp(scores))


@code(
    cases=lambda rng: [(make_array(-800, 800),)],
    generate=draw_scores,
    hints=[
        "`np.exp` works on a whole array.",
        "Mind the minus sign, and the brackets below the line.",
    ],
    why="A large score makes e⁻ˢ tiny and the result 1. "
    "A very negative one makes it huge and the result 0.",
    mistakes=[
        Mistake("overflow", OVERFLOW, compute_unstable_sigmoid),
        Mistake("sign", "Yours falls as the score rises.", lambda s: 1 / (1 + np.exp(s))),
        Mistake(
            "precedence",
            "That is 1 + e⁻ˢ. Mind that `1 / 1 + t` is `1 + t`.",
            lambda s: 1 + np.exp(-s),
        ),
    ],
)
def sigmoid(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-scores))


Number(
    name="coin_toss_loss",
    answer=math.log(2),
    within=0.005,  # The question asks for two decimal places.
    hints=["What is every score, and so every probability?", "Each bird's loss is −log of that."],
    why="Every probability is ½, so each bird's loss is log 2, whatever its label. A descent from "
    "zero always starts at that value.",
    mistakes=[
        Mistake("misconception", "That is the probability. The loss is minus its logarithm.", 0.5),
        Mistake("sign", "The loss is minus the logarithm, so it is positive.", -math.log(2)),
        Mistake("wrong_base", "That is the loss in base 2. We use the natural logarithm.", 1),
        Mistake(
            "wrong_base",
            "That is the loss in base 10. We use the natural logarithm.",
            math.log10(2),
        ),
    ],
)


def compute_stable_losses(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's loss with a label of 1, and with a label of 0."""
    return np.logaddexp(0, -scores), np.logaddexp(0, scores)


def compute_naive_losses(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return -np.log(sigmoid(scores)), -np.log(1 - sigmoid(scores))


def imitate_loss(total: Callable[..., float]) -> list[Callable[..., float]]:
    """Imitations that return total(losses for label 1, losses for label 0, y), stable and naive."""
    return [
        lambda a, X, y, compute=compute: total(*compute(X @ a), y)
        for compute in (compute_stable_losses, compute_naive_losses)
    ]


def compute_with_math_log(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    return -sum(math.log(p if label else 1 - p) for p, label in zip(sigmoid(X @ a), y)) / len(y)


def compute_with_both_math_logs(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    pairs = zip(sigmoid(X @ a), y, strict=True)
    return -sum(label * math.log(p) + (1 - label) * math.log(1 - p) for p, label in pairs) / len(y)


def is_loss_capped(loss: float, a: np.ndarray, X: np.ndarray, y: np.ndarray) -> bool:
    """Whether the loss is too small, and by more than 0.1% only if a score is large."""
    expected = logistic_loss(a, X, y)
    return -np.inf < loss < expected and (has_large_scores(a, X) or loss > 0.999 * expected)


@code(
    cases=lambda rng: [TINY, TINY_EXTREME],
    generate=draw_extreme_classification,
    hints=[
        "Work from the scores `s = X @ a`, and never form a probability.",
        "One loss is log(1 + eˢ) − y·s, and `np.logaddexp(0, s)` is the first term.",
    ],
    why="`logaddexp` takes out the larger exponent before it exponentiates, so nothing overflows, "
    "and no probability is ever rounded to 0 or 1.",
    mistakes=[
        *make_variants(
            "sum_not_mean",
            SUM_NUDGE,
            *imitate_loss(lambda one, zero, y: np.sum(y * one + (1 - y) * zero)),
        ),
        *make_variants(
            "sign",
            "That is the mean log likelihood. The loss is minus it.",
            *imitate_loss(lambda one, zero, y: -np.mean(y * one + (1 - y) * zero)),
        ),
        *make_variants(
            "sign",
            "You use the probability of the wrong label.",
            *imitate_loss(lambda one, zero, y: np.mean(y * zero + (1 - y) * one)),
        ),
        *make_variants(
            "one_class_only",
            "Examples with label 0 have no loss in yours. They can be wrong too.",
            *imitate_loss(lambda one, zero, y: np.mean(y * one)),
        ),
        *make_variants(
            "broadcast",
            BROADCAST_NUDGE,
            *imitate_loss(lambda one, zero, y: np.mean(np.outer(y, one) + np.outer(1 - y, zero))),
        ),
        *make_variants(
            "signed_labels",
            SIGNED_LABELS,
            lambda a, X, y: np.mean(compute_stable_losses(y * (X @ a))[0]),
            lambda a, X, y: np.mean(compute_naive_losses(y * (X @ a))[0]),
        ),
        *make_variants(
            "log_zero",
            "Right for mild scores. At this extreme one a probability rounds to 0 or 1, and 0 has "
            "no logarithm. Work from the scores.",
            compute_with_math_log,
            compute_with_both_math_logs,
        ),
        Mistake(
            "log_zero",
            "Right for mild scores, but not a finite number for these extreme ones. Which numpy "
            "function gives log(1 + eˢ) without forming eˢ or a probability?",
            when=lambda loss, a, X, y: has_large_scores(a, X) and not np.isfinite(loss),
        ),
        Mistake(
            "log_zero",
            "Right or nearly right for mild scores, but too small for large ones. A confident "
            "mistake must have its full loss, with no clipping and no tiny number added.",
            when=is_loss_capped,
        ),
    ],
)
def logistic_loss(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    scores = X @ a
    return np.mean(np.logaddexp(0, scores) - y * scores)


@code(
    cases=lambda rng: [TINY, TINY_EXTREME],
    generate=draw_extreme_classification,
    hints=[
        "The residual is now probability minus label.",
        "The rest is as for the MSE, without the 2.",
    ],
    why="An example's loss has the derivative p − y with respect to its score. The chain rule "
    "multiplies that by the example's row, and `X.T @` adds up the results.",
    mistakes=[
        Mistake("sign", "That points downhill. The residual is probability minus label.", -1),
        Mistake("factor_two", "There is no square in this loss, so there is no 2.", 2),
        Mistake("sum_not_mean", SUM_NUDGE, lambda a, X, y: len(y) * logistic_gradient(a, X, y)),
        Mistake(
            "no_sigmoid",
            "You compare scores with labels. Compare probabilities.",
            lambda a, X, y: X.T @ (X @ a - y) / len(y),
        ),
        Mistake(
            "overflow",
            OVERFLOW,
            lambda a, X, y: X.T @ (compute_unstable_sigmoid(X @ a) - y) / len(y),
        ),
        Mistake(
            "extra_mean", MEAN_TWICE_NUDGE, lambda a, X, y: logistic_gradient(a, X, y) / len(y)
        ),
        Mistake(
            "signed_labels",
            SIGNED_LABELS,
            lambda a, X, y: -X.T @ (y * sigmoid(-y * (X @ a))) / len(y),
        ),
        NOT_FINITE,
    ],
    otherwise=WRONG_GRADIENT,
)
def logistic_gradient(a: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    probabilities = 1 / (1 + np.exp(-(X @ a)))
    return X.T @ (probabilities - y) / len(y)


MultipleChoice(
    name="loudest_bird",
    answer="c",
    hints=[
        "The norm is |probability − label| times the norm of the row.",
        "Work it out for probabilities 0.99, 0.5 and 0.01.",
    ],
    why="Its residual is 0.01 − 1 = −0.99. The others are −0.01 and −0.5, and the rows' norms "
    "are equal.",
    mistakes=[
        Mistake(
            "misconception", "Its probability is almost its label, so its residual is small.", "a"
        ),
        Mistake("misconception", "Its residual has size ½. Can one be larger?", "b"),
    ],
)

MultipleChoice(
    name="perfect_split",
    answer="b",
    hints=[
        "Take parameters that classify every bird correctly, and double them.",
        "What happens to each loss?",
    ],
    why="Doubling keeps the boundary and lowers every bird's loss, so no parameters are best.",
    mistakes=[
        Mistake(
            "separable",
            "A correctly classified bird still has a residual, so the gradient is not zero.",
            "a",
        ),
        Mistake(
            "misconception",
            "The loss is L-smooth, so with a step size of 1/L it falls at every iteration.",
            "c",
        ),
    ],
)


def draw_penalised(rng: np.random.Generator, size: int) -> Arguments:
    penalty = draw_positive(rng, 1e-6, 1e4) if rng.random() < 0.8 else draw_integer(rng, 0, 1)
    return *draw_extreme_classification(rng, size), penalty


def add_penalty_term(a: np.ndarray, X: np.ndarray, y: np.ndarray, term: np.ndarray) -> np.ndarray:
    """The log loss's gradient, plus `term` in every entry but the intercept's."""
    return logistic_gradient(a, X, y) + term * (np.arange(len(a)) > 0)


@code(
    cases=lambda rng: [(*TINY, 0.5)],
    generate=draw_penalised,
    hints=[
        "The gradient of (ρ/2)·aⱼ² is ρ·aⱼ.",
        "Add that to every entry but the first, on a copy.",
    ],
    why="The penalty pulls each coefficient towards zero in proportion to its size, and leaves the "
    "intercept free to match how common the classes are.",
    mistakes=[
        Mistake(
            "penalised_intercept",
            "Yours penalises the intercept too.",
            lambda a, X, y, p: logistic_gradient(a, X, y) + p * a,
        ),
        Mistake(
            "factor_two",
            "The ½ in the penalty cancels the 2.",
            lambda a, X, y, p: add_penalty_term(a, X, y, 2 * p * a),
        ),
        Mistake(
            "factor_two",
            "Differentiating the square cancels the ½.",
            lambda a, X, y, p: add_penalty_term(a, X, y, p * a / 2),
        ),
        Mistake(
            "sign",
            "This rewards large coefficients.",
            lambda a, X, y, p: add_penalty_term(a, X, y, -p * a),
        ),
        Mistake(
            "extra_mean",
            "The penalty is outside the mean.",
            lambda a, X, y, p: add_penalty_term(a, X, y, p * a / len(y)),
        ),
        NOT_FINITE,
    ],
    otherwise=WRONG_GRADIENT,
)
def penalised_gradient(a: np.ndarray, X: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    probabilities = 1 / (1 + np.exp(-(X @ a)))
    gradient = X.T @ (probabilities - y) / len(y)
    gradient[1:] += penalty * a[1:]
    return gradient
