"""The experiments behind lesson 09's predictions."""

import numpy as np
import pytest

from lecture_utils import landscapes, nonconvex
from tests.helpers.experiments import descend, load_functions, register_experiment


@register_experiment
def terminal_speed():
    rule, memory = load_functions(9).heavy_ball, {}
    moves = [-rule(0, 1, 1, memory) for _ in range(200)]
    assert moves[1] == pytest.approx(1.9)
    return moves[-1]


@register_experiment
def square_root_saving():
    # The promise is about the rate in the long run, so each is measured late, on the gentle axis.
    def rate(step, beta):
        rule, memory, path = load_functions(9).heavy_ball, {}, [1.0]
        for _ in range(6000):
            path.append(rule(path[-1], path[-1], step, memory, beta))
        return np.log(path[5000] / path[6000])

    return pytest.approx(rate(4 / 101**2, (99 / 101) ** 2) / rate(2 / 10_001, 0), rel=0.02)


@register_experiment
def adam_first_move():
    return abs(load_functions(9).adaptive(0, 500, 0.1, {}))


@register_experiment
def near_the_ridge():
    x2 = descend(landscapes.saddle.grad, [2, 1e-6], 0.1, 500)[:, 1]
    return "a" if x2[-1] < 0.5 else "b" if x2[50] < 0.01 else "c"


@register_experiment
def zero_start():
    X, y = nonconvex.island()
    end = descend(load_functions(9, X=X, y=y).backward, np.zeros(13), 0.5, 50)[-1]
    return "b" if end[1:].any() else "c"
