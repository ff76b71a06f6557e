"""The experiments behind lesson 08's predictions."""

import numpy as np

from tests.helpers.experiments import (
    add_intercept,
    descend,
    load_functions,
    norm,
    register_experiment,
)


@register_experiment
def coin_toss_loss():
    return load_functions(8, X=add_intercept([3, -1, 2]), y=np.array([0, 1, 1])).loss(np.zeros(2))


@register_experiment
def loudest_bird():
    gradient = load_functions(8, X=np.ones((1, 1)), y=np.ones(1)).gradient
    votes = [norm(gradient(np.log([p / (1 - p)]))) for p in (0.99, 0.5, 0.01)]
    return "abc"[np.argmax(votes)]


@register_experiment
def perfect_split():
    own = load_functions(8, X=add_intercept([-2, -1, 1, 2]), y=np.array([0, 0, 1, 1]))
    path = descend(own.gradient, [0, 0], 1, 500)
    if (np.diff([own.loss(a) for a in path]) > 0).any():
        return "c"
    return "b" if (np.diff(norm(path, axis=1)) > 0).all() else "a"
