"""The primer's exercises on probability."""

import numpy as np

from ...exercises.kinds import Arguments, Mistake, Number, code
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_number,
    draw_positive,
    draw_scale,
)
from ..shared.cases import draw_offset_array, make_array
from ..shared.mistakes import make_variants


def draw_distribution(rng: np.random.Generator, size: int) -> Arguments:
    """Values that may repeat, with probabilities that may be 0 or 1."""
    n, total = draw_integer(rng, 1, min(size + 1, 8)), draw_choice(rng, [4, 6, 10, 20, 1000])
    values, counts = draw_array(rng, n), rng.multinomial(total, rng.dirichlet(np.ones(n)))
    is_constant = np.ptp(values[counts > 0]) == 0  # A large scale would magnify the error in a 0.
    return values * (1 if is_constant else draw_scale(rng, 9)), counts / total


def draw_sample(rng: np.random.Generator, size: int) -> Arguments:
    """At least two measurements. If they are all equal they are integers, so s is exactly 0."""
    z = draw_array(rng, draw_integer(rng, 2, draw_choice(rng, [size + 1, size + 1, 10 * size])))
    if np.ptp(z) == 0 or rng.random() < 0.1:
        return (np.full(len(z), z[0].round() + 0.0),)
    return (draw_offset_array(rng, len(z)) if rng.random() < 0.1 else z * draw_scale(rng, 9),)


def draw_observations(rng: np.random.Generator, size: int) -> Arguments:
    """(z, mu, sigma). No single density underflows, but the product of a thousand does."""
    is_large = size == 10
    n = 1000 if is_large else draw_integer(rng, 1, size)
    sigma = draw_positive(rng, 1, 5) * (1 if is_large else draw_choice(rng, [1, 1, 0.1, 1e-3, 100]))
    mu, unit = draw_number(rng), 1 if is_large else draw_scale(rng, 12)
    return (mu + sigma * draw_array(rng, n)).round(4) * unit, mu * unit, sigma * unit


Number(
    name="expected_prize",
    answer=1.6,
    hints=["The values are 10, 2 and 0.", "Multiply each by its probability, and add."],
    why="0.1 · 10 + 0.3 · 2 + 0.6 · 0 = 1.6. No ticket wins that amount: it is an average.",
    mistakes=[
        Mistake("not_weighted", "That treats the three prizes as equally likely.", 4),
        Mistake("misconception", "That is the most likely prize, not the average prize.", 0),
    ],
)


@code(
    cases=lambda rng: [(make_array(0, 2, 6), make_array(0.5, 0.25, 0.25))],
    generate=draw_distribution,
    hints=[
        "An expectation is the dot product of the probabilities with the values.",
        "Take a second expectation, of the squared distances from the first.",
    ],
    why="The variance is the expectation of the squared distance from the expectation.",
    mistakes=[
        *make_variants(
            "not_weighted",
            "One of your averages treats the values as equally likely. Weight both.",
            lambda z, p: np.var(z),
            lambda z, p: p @ (z - z.mean()) ** 2,
            lambda z, p: np.mean((z - p @ z) ** 2),
        ),
        Mistake("not_centred", "Subtract the expectation, then square.", lambda z, p: p @ z**2),
        Mistake(
            "root",
            "That is the standard deviation. The variance is its square.",
            lambda z, p: np.sqrt(p @ (z - p @ z) ** 2),
        ),
    ],
)
def variance_of(values: np.ndarray, probabilities: np.ndarray) -> float:
    mu = probabilities @ values
    return probabilities @ (values - mu) ** 2


Number(
    name="mean_of_nine",
    answer=4,
    hints=["One measurement has variance 144.", "Divide the variance by n, then take the root."],
    why="The variance of the mean is 144 / 9 = 16, so its standard deviation is 12 / √9.",
    mistakes=[
        Mistake("no_root", "It is the variance that is divided by n.", 12 / 9),
        Mistake("no_root", "That is the variance of the mean. Take its square root.", 16),
        Mistake("sum_not_mean", "That is the standard deviation of the sum.", 36),
    ],
)


@code(
    cases=lambda rng: [(make_array(2, 4, 4, 10),)],
    generate=draw_sample,
    hints=["`np.std` with `ddof=1` gives s.", "n is `len(z)`."],
    why="s estimates the standard deviation of one measurement, and a mean of n has 1/√n of that.",
    mistakes=[
        Mistake(
            "biased",
            "Your s² divides by n. It should divide by n − 1.",
            lambda z: z.std() / np.sqrt(len(z)),
        ),
        Mistake("one_draw", "That is s, for one measurement.", lambda z: z.std(ddof=1)),
        Mistake("no_root", "You divide s by n, not by √n.", lambda z: z.std(ddof=1) / len(z)),
    ],
)
def standard_error_of_mean(z: np.ndarray) -> float:
    return np.std(z, ddof=1) / np.sqrt(len(z))


Number(
    name="uniform_density",
    answer=5,
    hints=["The area under the density is a rectangle.", "Its width is 0.2, and its area is 1."],
    why="0.2 · 5 = 1. A density is not a probability, and it can be larger than 1.",
    mistakes=[
        Mistake("misconception", "That is the probability of one exact value, not its density.", 0),
        Mistake("misconception", "That is the probability of a value below 0.1.", 0.5),
        Mistake("not_normalised", "The total area would then be only 0.2.", 1),
    ],
)


def compute_log_densities(z: np.ndarray, mu: float, sigma: float) -> np.ndarray:
    return -(((z - mu) / sigma) ** 2 + np.log(2 * np.pi * sigma**2)) / 2


@code(
    cases=lambda rng: [(make_array(1, 2, 6), 3.0, 2.0)],
    generate=draw_observations,
    hints=["Use the formula for ℓ(μ), with n = `len(z)`.", "π is `np.pi`, and log is `np.log`."],
    why="Independent densities multiply, so their logarithms add.",
    mistakes=[
        Mistake("sign", "That is the negative of the log-likelihood.", -1),
        Mistake(
            "no_constant",
            "You leave out the first term. It does not depend on μ, but it is part of the value.",
            lambda z, mu, sigma: -np.sum((z - mu) ** 2) / (2 * sigma**2),
        ),
        Mistake(
            "constant_once",
            "You count the first term once. Each of the n observations brings one.",
            lambda z, mu, sigma: (
                -np.log(sigma * np.sqrt(2 * np.pi)) - np.sum((z - mu) ** 2) / (2 * sigma**2)
            ),
        ),
        Mistake(
            "not_summed", "That is a term for each observation. Add them.", compute_log_densities
        ),
        Mistake(
            "underflow",
            "With many observations you get −inf, as the logarithm of a product rounded to 0 does.",
            lambda *case: np.log(np.exp(compute_log_densities(*case).sum())),
        ),
    ],
)
def gaussian_log_likelihood(z: np.ndarray, mu: float, sigma: float) -> float:
    squares = np.sum((z - mu) ** 2)
    return -len(z) * np.log(sigma * np.sqrt(2 * np.pi)) - squares / (2 * sigma**2)
