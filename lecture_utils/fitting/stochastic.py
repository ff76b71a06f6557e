"""Stochastic and mini-batch descent: one loop, compiled by numba when it is first needed."""

import math
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from ..core.arguments import get_step_size
from .blocks import map_parallel, split_rows, sum_over_blocks
from .curvature import estimate_top_eigenvalue
from .inputs import Table
from .objectives import Estimate, MeanLoss
from .options import FitOptions, create_progress_bar


def sweep(
    a: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    mean: np.ndarray,
    inverse_std: np.ndarray,
    steps: np.ndarray,
    batch_size: int,
    is_logistic: bool,
    penalty: float,
    max_row_step: float,
) -> None:
    """Update `a` in place, once for each batch of rows of X, which is standardised in place.

    Every row has the weight 1 / batch_size, so a short last batch makes a short move. Its plain
    mean would give a few rows extra weight, and their noise would not cancel within the epoch.
    """
    coef, d, moves = a[1:], X.shape[1], np.empty(batch_size)
    for k, step in enumerate(steps):
        start = k * batch_size
        size = min(batch_size, len(y) - start)
        for i in range(start, start + size):  # The whole batch is evaluated at the same a.
            score, squared_norm = a[0], 1.0
            for j in range(d):
                z = X[i, j] = (X[i, j] - mean[j]) * inverse_std[j]
                score += coef[j] * z
                squared_norm += z * z
            residual = (1 + math.tanh(score / 2)) / 2 - y[i] if is_logistic else score - y[i]
            derivative = residual if is_logistic else 2 * residual
            moves[i - start] = min(step / batch_size, max_row_step / squared_norm) * derivative
        if penalty:
            coef *= 1 - step * penalty * size / batch_size
        for i in range(start, start + size):
            move = moves[i - start]
            a[0] -= move
            for j in range(d):
                coef[j] -= move * X[i, j]


@cache
def compile_sweep() -> Any:
    import numba  # Slow to import, and only these methods need it.

    # Reassociation lets the compiler vectorise the sums.
    compiled = numba.njit(sweep, fastmath={"reassoc", "contract"}, error_model="numpy", nogil=True)
    with suppress(RuntimeError):  # With no writable cache directory, each process compiles it.
        compiled.enable_caching()
    return compiled


def choose_step_size(loss: MeanLoss, batch_size: int) -> float:
    """One over the curvature of a typical batch: a row's for one row, tending to L for many."""
    curvature = row_curvature = 1.0 + np.count_nonzero(loss.columns.inverse_std)
    if batch_size > 1:
        sample = loss.columns.standardise_rows(slice(None, None, 1 + len(loss.y) // 1000))
        table_curvature = min(estimate_top_eigenvalue(sample), row_curvature)
        curvature = table_curvature + (row_curvature - table_curvature) / batch_size
    return 1 / loss.compute_smoothness(curvature)


def as_row_major(table: Table) -> np.ndarray:
    """The table as a C-contiguous array of floats, copied only if it is not one already."""
    if not table.has_mixed_dtypes and table.cells.dtype == float and table.cells.flags.c_contiguous:
        return table.cells
    X = np.empty(table.shape)
    list(map_parallel(lambda rows: np.copyto(X[rows], table.get_rows(rows)), split_rows(X.shape)))
    return X


def evaluate_losses(loss: MeanLoss, X: np.ndarray, points: list[np.ndarray]) -> list[float]:
    """The loss at each of a few points, from a single pass over the data."""
    intercepts, *coefficients = loss.columns.uncentre(np.transpose(points))
    weights = np.transpose(coefficients) * loss.columns.inverse_std

    def sum_block(rows: slice) -> list[float]:
        return [
            loss.evaluate_rows(scores, rows)[0]
            for scores in weights @ X[rows].T + intercepts[:, None]
        ]

    totals = sum_over_blocks(sum_block, X.shape)
    return [loss.average_sums(a, total)[0] for a, total in zip(points, totals)]


def descend(loss: MeanLoss, options: FitOptions) -> Estimate:
    """Run the epochs, in chunks short enough for a prompt response to KeyboardInterrupt."""
    X, rng = as_row_major(loss.columns.table), np.random.default_rng(options.seed)
    m, d = X.shape
    size = min(options.batch_size or (1 if options.method == "sgd" else 32), m)
    default_epochs = min(max(10, 20_000_000 // (m * (d + 10))), 1000)  # About 0.1 s of work.
    epochs = default_epochs if options.epochs is None else options.epochs
    chunk_size = size * max(1, 2**18 // ((d + 10) * size))
    step = options.step or choose_step_size(loss, size)
    # Only the default step size is clipped, so that no outlier's score overshoots its label.
    max_row_step = 1 / loss.row_curvature if options.step is None else math.inf

    def compute_step_sizes(iterations: np.ndarray) -> np.ndarray:
        if callable(step):
            return np.array([get_step_size(step, k) for k in iterations.tolist()])
        if options.schedule == "constant":
            return np.full(len(iterations), step)
        # Large early steps suit low curvature, and the decay to zero removes the noise.
        return step * (1 - (iterations / (epochs * math.ceil(m / size))) ** 2) ** 2

    def gather_rows(rows: np.ndarray) -> tuple[np.ndarray, ...]:
        return X.take(rows, axis=0), loss.y.take(rows), loss.columns.mean, loss.columns.inverse_std

    settings = size, loss.is_logistic, loss.penalty, max_row_step
    # With no rows this only compiles the loop, which the progress bar should not count.
    compile_sweep()(loss.start, *gather_rows(np.arange(0)), np.empty(0), *settings)
    losses: list[float] = []
    points, iteration_count, has_overflowed = [loss.start], 0, False
    with create_progress_bar(epochs) as bar:
        for _ in range(epochs):
            a = points[-1].copy()
            order = rng.integers(m, size=m) if options.sampling == "draw" else rng.permutation(m)
            chunks = np.split(order, range(chunk_size, m, chunk_size))
            for chunk, arrays in zip(chunks, map_parallel(gather_rows, chunks), strict=True):
                iterations = iteration_count + np.arange(math.ceil(len(chunk) / size))
                compile_sweep()(a, *arrays, compute_step_sizes(iterations), *settings)
                iteration_count += len(iterations)
            if has_overflowed := not np.abs(a).max() < 1e100:
                break
            if len(points) == 16:
                losses, points = losses + evaluate_losses(loss, X, points), []
            points.append(a)
            bar.update()
    losses += evaluate_losses(loss, X, points)
    has_diverged = has_overflowed or losses[-1] > 100 * losses[0]  # More than noise can add.
    return Estimate(points[-1], losses, "diverged" if has_diverged else "epochs")
