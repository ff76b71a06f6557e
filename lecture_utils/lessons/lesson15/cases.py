"""Inputs for the exercises of lesson 15. They are numpy arrays, which a driver converts."""

from collections.abc import Callable

import numpy as np

from ...exercises.kinds import MAX_CASE_SIZE, Arguments, CaseGenerator
from ...exercises.sampling import draw_choice, draw_integer, draw_positive
from ...support.pytorch import require_torch

MAX_ITERATIONS = 4  # Enough to show stale gradients, and a check stays quick.


def list_examples(*arguments: object) -> Callable[[np.random.Generator], list[Arguments]]:
    """`cases` for one example. Cases are drawn first, so this is where PyTorch is required."""

    def list_cases(rng: np.random.Generator) -> list[Arguments]:
        require_torch()
        return [arguments]

    return list_cases


def draw_features(rng: np.random.Generator, size: int) -> np.ndarray:
    shape = draw_integer(rng, 1, size + 2), draw_integer(rng, 1, (size + 2) // 3)
    return rng.normal(0, 1.5, shape).round(1)


def draw_linear_run(rng: np.random.Generator, size: int) -> Arguments:
    """(X, y, lr, n_steps). Adding 1/32 to the labels keeps residuals off the kink at 0."""
    X = draw_features(rng, size)
    y = rng.normal(1, 3, len(X)).round(1) + 1 / 32
    y *= draw_choice(rng, [1, 1, 1, 1, 1, 1, 1e-9, 1e6])
    if size == MAX_CASE_SIZE and rng.random() < 0.2:  # A long run that stops before convergence.
        return X, y, 0.001, 110
    return X, y, draw_positive(rng, 0.01, 0.2), draw_integer(rng, 1, MAX_ITERATIONS)


def draw_leaf_run(rng: np.random.Generator, size: int) -> Arguments:
    """(a, X, y, step, n_steps), where X has its column of ones."""
    X, y, *others = draw_linear_run(rng, size)
    a = rng.integers(-2, 3, X.shape[1] + 1) * (1e-9 if abs(y).max() < 1e-6 else 1.0)
    return a, np.column_stack([np.ones(len(X)), X]), y, *others


def draw_run_with_kink(rng: np.random.Generator, size: int) -> Arguments:
    """Some runs have a row of zeros. Its residual is 0, where every subgradient gives one move."""
    a, X, y, *settings = draw_leaf_run(rng, size)
    if rng.random() < 0.2:
        X, y = np.vstack([X, 0 * a]), np.append(y, 0)
    return a, X, y, *settings


def draw_classifier_run(rng: np.random.Generator, size: int) -> Arguments:
    """(X, y, lr, n_steps). One class has most of the labels, so the gradient is not zero."""
    X = draw_features(rng, size) * draw_choice(rng, [1, 1, 1, 1, 100])  # 100 saturates a softmax.
    y = rng.integers(0, draw_integer(rng, 2, 4), len(X))
    y[: len(y) // 2 + 1] = max(1, y.max())
    return X, rng.permutation(y), draw_positive(rng, 0.05, 1), draw_integer(rng, 1, MAX_ITERATIONS)


def draw_epochs(rng: np.random.Generator, size: int) -> Arguments:
    """(X, y, lr, batch_size). The last batch may be short, or the only one."""
    X, y, lr, _ = draw_classifier_run(rng, size)
    return X, y, lr, draw_integer(rng, (len(y) + 2) // 3, len(y) + 1)


def add_momentum(generate: CaseGenerator) -> CaseGenerator:
    """The optimiser that is passed in may have state, so an answer must use that one."""
    return lambda rng, size: (*generate(rng, size), draw_choice(rng, [0, 0, 0, 0.5]))


def draw_network(rng: np.random.Generator, size: int) -> Arguments:
    """(n_in, n_hidden, n_out, X). The sizes may be equal, or 1."""
    n_in, n_hidden, n_out = (draw_integer(rng, 1, size + 2) for _ in range(3))
    return n_in, n_hidden, n_out, rng.integers(-3, 4, (draw_integer(rng, 1, 4), n_in)).astype(float)
