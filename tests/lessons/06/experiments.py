"""The experiments behind lesson 06's predictions."""

import numpy as np

from tests.helpers.experiments import make_noisy_line, register_experiment, select_nearest


@register_experiment
def rows_missed():
    return np.mean(np.bincount(np.random.default_rng(0).integers(10**5, size=10**5)) == 0)


@register_experiment
def at_the_minimum():
    X, y, rng, own = make_noisy_line(50)
    a, excesses = np.linalg.lstsq(X, y)[0], []
    for _ in range(100):
        a = own.sgd_epoch(a, X, y, rng.integers(50, size=50), 0.01)
        excesses.append(own.excess(a))
    early, late = np.mean(excesses[:20]), np.mean(excesses[-20:])
    return "a" if late < 1e-9 else "b" if late < 3 * early else "c"


@register_experiment
def halve_the_noise():
    rng = np.random.default_rng(0)
    means = np.cumsum(rng.normal(size=(40_000, 60)), axis=1) / np.arange(1, 61)
    noise = means.std(axis=0)
    return 1 + np.argmin(abs(noise - noise[10 - 1] / 2))


@register_experiment
def small_table():
    X, y, rng, own = make_noisy_line(100)

    def batch_over_sgd(epochs):
        batch = own.minibatch_descent(np.zeros(2), X, y, 100, epochs, lambda t: 0.25, rng)
        sgd = own.minibatch_descent(np.zeros(2), X, y, 1, epochs, lambda t: 2 / (t + 40), rng)
        return abs(own.excess(batch)) / own.excess(sgd)

    assert batch_over_sgd(1) > 1
    return select_nearest(batch_over_sgd(50) + 1e-9, a=0.01, b=100, c=1)
