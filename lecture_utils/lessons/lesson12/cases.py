"""Generated inputs for the exercises of lesson 12."""

import numpy as np
from numpy.linalg import norm

from ...exercises.kinds import Arguments
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_positive,
    draw_scale,
)
from ..shared.cases import Formula, draw_descent


def draw_points_and_degree(rng: np.random.Generator, size: int) -> Arguments:
    t = draw_array(rng, draw_integer(rng, 1, size)) * draw_scale(rng, 4)
    return t, draw_integer(rng, 1, size + 1)


def draw_folds(rng: np.random.Generator, size: int) -> Arguments:
    """k need not divide m, and may equal it. A column of zeros makes some X rank deficient."""
    while True:
        m, d = draw_integer(rng, 3, 2 + 2 * size), draw_integer(rng, 1, (size + 2) // 3)
        X, k = draw_array(rng, m, d), draw_integer(rng, 2, min(m, 3 + size // 2))
        training_sets = [X[np.arange(m) % k != fold] for fold in range(k)]
        if all(np.linalg.eigvalsh(rows.T @ rows)[0] > 0.1 for rows in training_sets):
            if rng.random() < 0.15:  # Unlike a repeated column, this is singular at any `rcond`.
                X = np.insert(X, draw_integer(rng, 0, d), 0, axis=1)
            return X * draw_scale(rng, 6), draw_array(rng, m) * draw_scale(rng, 5), k


def draw_ridge_table(rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """X may be tall, square or wide, and may have a constant or a repeated column."""
    m, d = draw_integer(rng, 1, size + 2), draw_integer(rng, 1, 1 + size // 2)
    X = draw_array(rng, m, d)
    X[:, 0] = draw_choice(rng, [X[:, 0], X[:, 0], X[:, -1], np.ones(m)])
    return X, draw_array(rng, m)


def draw_ridge_problem(rng: np.random.Generator, size: int) -> Arguments:
    """The penalty scales with XᵀX, which keeps the condition number. It is 0 only if X⁻¹ exists."""
    (X, y), scale = draw_ridge_table(rng, size), draw_scale(rng, 6)
    is_invertible = X.shape[0] == X.shape[1] and np.linalg.cond(X) < 100
    penalty = 0.0 if is_invertible and rng.random() < 0.3 else draw_positive(rng, 0.001, 100)
    return X * scale, y * scale, penalty * scale**2


def draw_decay_step(rng: np.random.Generator, size: int) -> Arguments:
    """The penalty may be 0, or so large that 1 − step × penalty is negative."""
    (X, y), scale = draw_ridge_table(rng, size), draw_choice(rng, [1, 1, 1, 1, 1, 1e-9, 1e3])
    penalty = draw_choice(rng, [0.0, 0.01, 0.3, 0.5, 1.0, 2.0, 7.0, 40.0])
    step = draw_positive(rng, 0.01, 0.5) * (rng.random() > 0.04)
    return draw_array(rng, X.shape[1]) * scale, X, y * scale, penalty, step


def draw_validation_errors(rng: np.random.Generator, size: int) -> Arguments:
    """A noisy curve with ties, partial recoveries, tiny improvements and late minima."""
    count = draw_integer(rng, size // 2 + 1, 2 * size + 2)
    trend = np.arange(count, 0, -1) // draw_choice(rng, [1, 2, 3, 100])
    errors = trend + rng.integers(0, 5, count)
    unit, offset = draw_choice(rng, [(1, 0), (1, 0), (0.1, 0), (1e-6, 0.5), (1e-12, 0), (1e12, 0)])
    return (offset + unit * errors).astype(float).tolist(), draw_integer(rng, 1, 2 + size // 3)


def draw_point_and_radius(rng: np.random.Generator, size: int) -> Arguments:
    """The point may be zero, or inside, on or outside the sphere."""
    z = draw_array(rng, draw_integer(rng, 1, size)) * (rng.random() > 0.1)
    radius, scale = float(f"{(norm(z) or 1) * rng.uniform(0.2, 1.8):.2g}"), draw_scale(rng, 9)
    return z * scale, radius * scale


def draw_projected_run(rng: np.random.Generator, size: int) -> Arguments:
    """A feasible start, in a box, a ball or a half-space for each coordinate."""
    grad, x0, step, n_steps = draw_descent(rng, size)
    low, radius = draw_integer(rng, -2, 1), draw_positive(rng, 0.2, 2)
    project = draw_choice(
        rng,
        [
            Formula(f"z ↦ z clipped to [{low}, {low + 2}]", lambda z: z.clip(low, low + 2)),
            Formula(f"z ↦ max(z, {low})", lambda z: z.clip(low)),
            Formula(f"z ↦ z / max(1, ‖z‖ / {radius})", lambda z: z / max(1, norm(z) / radius)),
        ],
    )
    return grad, project, project(x0), step, n_steps


def draw_vector_and_threshold(rng: np.random.Generator, size: int) -> Arguments:
    """Entries lie on both sides of the threshold, and sometimes on it."""
    threshold, scale = draw_choice(rng, [0.0, 0.1, 0.4, 0.5, 1.0, 1.5, 2.5]), draw_scale(rng, 9)
    return draw_array(rng, size) * scale, threshold * scale


def draw_lasso_run(rng: np.random.Generator, size: int) -> Arguments:
    grad, a0, step, n_steps = draw_descent(rng, size)
    return grad, a0, draw_choice(rng, [0.0, 0.05, 0.3, 0.7, 1.5, 4.0]), step, n_steps
