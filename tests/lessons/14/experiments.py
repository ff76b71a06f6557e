"""The experiments behind lesson 14's predictions."""

import numpy as np
from scipy.special import softmax
from scipy.stats import binom

from lecture_utils import adagrad, adam, rmsprop
from lecture_utils.autodiff import Tensor
from tests.helpers.experiments import register_experiment, select_nearest
from tests.helpers.lessons import get_variables


def network(*sizes):
    return get_variables(14)["initialise"](sizes, np.random.default_rng(0))


@register_experiment
def shifted_scores():
    z = np.array([2.0, 1, -1])
    outcomes = {"a": np.full(3, 1 / 3), "b": softmax(z), "c": (1, 0, 0)}
    assert np.allclose((z + 100) / sum(z + 100), outcomes["a"], atol=0.01)
    assert np.allclose(softmax(100 * z), outcomes["c"])
    return next(letter for letter, p in outcomes.items() if np.allclose(softmax(z + 100), p))


@register_experiment
def untrained_loss():
    return get_variables(14)["batch_loss"]([0 * p for p in network(64, 10)], np.arange(1100)).data


@register_experiment
def parameter_count():
    return sum(p.data.size for p in get_variables(14)["network"])


@register_experiment
def without_activation():
    rng, X = np.random.default_rng(0), get_variables(14)["X_train"]
    W1, b1, W2, b2, W, b = (
        rng.normal(size=p.shape) for p in network(64, 128, 10) + network(64, 10)
    )

    def fits(features, target):
        features = np.column_stack([features, np.ones(len(X))])
        return np.allclose(features @ np.linalg.lstsq(features, target, rcond=1e-10)[0], target)

    if not fits(X, (X @ W1 + b1) @ W2 + b2):
        return "b"
    return "a" if fits(X @ W1 + b1, X @ W + b) else "c"


@register_experiment
def ten_layers_later():
    """Many narrow networks at once. The claim is about the expectation of the square."""
    rng, n = np.random.default_rng(0), 50
    Z = first = rng.normal(size=(1000, n))
    for _ in range(10):  # a sum of Gaussian weights times h is Gaussian, with this deviation
        deviation = np.sqrt(4 / n) * np.linalg.norm(np.maximum(Z, 0), axis=1, keepdims=True)
        Z = rng.normal(0, deviation, Z.shape)
    estimate = np.sqrt(np.mean(Z**2) / np.mean(first**2))
    assert abs(estimate / 32 - 1) < 0.05  # The sampling error.
    return 2 ** round(np.log2(estimate))


@register_experiment
def dead_unit():
    params = network(64, 8, 10)
    params[1].data[0] = -100
    before = [Tensor(p.data) for p in params]
    get_variables(14)["sgd"](
        get_variables(14)["batch_loss"], params, np.arange(1100).reshape(22, 50), 0.5
    )
    changes = np.vstack([(p - old).data for p, old in zip(params[:2], before)])
    assert changes[:, 1:].any()
    return "b" if not changes[:, 0].any() else "a" if changes[-1, 0] > 0 else "c"


def moves(rule, gradients, step):
    memory = {}
    return [-rule(0.0, g, step, memory) for g in gradients]


@register_experiment
def adagrad_hundredth_move():
    return round(moves(adagrad(), [3] * 100, 0.5)[-1], 6)


@register_experiment
def rmsprop_first_move():
    return round(moves(rmsprop(0.99), [3], 0.5)[0], 6)


@register_experiment
def penalty_under_adam():
    (large,), (small,) = (moves(adam(), [rho * 0.3], 0.1) for rho in (0.1, 0.001))
    return select_nearest(large / small, a=100, b=10, c=1)


@register_experiment
def accuracy_error_bar():
    return binom(400, 0.98).std() / 400
