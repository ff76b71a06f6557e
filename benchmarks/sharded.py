"""One sharded gradient on two workers against one, and against numpy in this process."""

import statistics
import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from lecture_utils.fitting.sharded import ShardedMSE, local_cluster
from lecture_utils.losses import mse_gradient

COLUMNS, ROUNDS = 100, 15
SIZES = [2_000, 20_000, 200_000, 2_000_000]


def generate(rows, seed):
    random = np.random.default_rng(seed)
    X = random.random((rows, COLUMNS))
    X[:, 0] = 1
    return X, X.sum(axis=1) + random.normal(size=rows)


def median_times(gradients):
    """Take turns, so that a busy moment slows each alike. New points defeat the cache."""
    times = [[] for _ in gradients]
    for a in np.random.default_rng(0).normal(size=(ROUNDS, COLUMNS)):
        for gradient, record in zip(gradients, times):
            start = time.perf_counter()
            gradient(a)
            record.append(time.perf_counter() - start)
    return [1000 * statistics.median(record) for record in times]


def main():
    print(f"One MSE gradient on {COLUMNS} columns, one thread a process: median ms of {ROUNDS}")
    print(f"{'rows':>10} {'numpy':>8} {'1 worker':>9} {'2 workers':>10} {'2 against 1':>12}")
    with local_cluster(1) as one, local_cluster(2) as two, threadpool_limits(1):
        for rows in SIZES:
            load = partial(generate, rows // 2)
            X, y = generate(rows, 0)
            with ShardedMSE(load, [0, 1], one) as alone, ShardedMSE(load, [0, 1], two) as pair:
                here, single, double = median_times(
                    [partial(mse_gradient, X=X, y=y), alone.gradient, pair.gradient]
                )
            print(
                f"{rows:>10,} {here:>8.1f} {single:>9.1f} {double:>10.1f} {single / double:>11.2f}x"
            )


if __name__ == "__main__":
    main()
