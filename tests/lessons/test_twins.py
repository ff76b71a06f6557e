"""Each algorithm stands bare in its lesson and guarded in the package. The two must agree."""

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from lecture_utils import (
    adam,
    exact_line_search,
    gradient_descent,
    losses,
    momentum,
    nesterov,
    nonconvex,
)
from lecture_utils.fitting import stochastic
from lecture_utils.landscapes import banana, bowl, two_basins
from lecture_utils.lessons.lesson09 import models
from tests.helpers.lessons import get_code_cells, get_variables

rng = np.random.default_rng(0)
X, y, a = (
    np.column_stack([np.ones(23), rng.normal(size=(23, 3))]),
    rng.normal(size=23),
    rng.normal(size=4),
)


def test_walk():
    run = gradient_descent(two_basins.f, 2.0, two_basins.grad, 0.01)
    assert get_variables(1)["walk"](two_basins.grad, 2.0, 0.01) == pytest.approx(run.x, abs=1e-7)


def test_descend():
    run = gradient_descent(banana.f, [-1, 1.5], banana.grad, 0.01, max_steps=50)
    assert np.array_equal(get_variables(4)["descend"](banana.grad, [-1, 1.5], 0.01, 50), run.path)


def test_backtracking():
    path = [np.array([-1, 1.5])]
    step = 0.1 / np.linalg.norm(banana.grad(path[0])) / 2
    for _ in range(30):
        x, g = path[-1], banana.grad(path[-1])
        longest = max(np.linalg.norm(x), 1) / 2 / np.linalg.norm(g)
        step = get_variables(4)["backtracking"](banana.f, banana.grad, x, min(2 * step, longest))
        path.append(x - step * g)
    assert_allclose(gradient_descent(banana.f, path[0], banana.grad, max_steps=30).path, path)


@pytest.mark.parametrize("x", [(1.0, 1.0), (4.0, 0.01)])
def test_line_search(x):
    bare = get_variables(4)["line_search"](bowl.grad, np.array(x))
    assert bare == pytest.approx(exact_line_search(bowl.f, bowl.grad, x), rel=1e-9)


def test_mse():
    assert get_variables(5)["mse"](a, X, y) == pytest.approx(losses.mse(a, X, y))
    assert_allclose(get_variables(5)["mse_gradient"](a, X, y), losses.mse_gradient(a, X, y))


def swept(order, steps, size):
    result, plain = a.copy(), (np.zeros(3), np.ones(3))
    rows = X[order, 1:], y[order]
    stochastic.sweep(result, *rows, *plain, np.array(steps), size, False, 0.0, np.inf)
    return result


def test_sgd_epoch():
    order = rng.permutation(len(y))
    compiled = {"numba": numba}
    cell = next(cell.source for cell in get_code_cells(7) if "def compiled_epoch" in cell.source)
    exec(cell[: cell.index("compiled_time")], compiled)
    for epoch in get_variables(6)["sgd_epoch"], compiled["compiled_epoch"]:
        assert_allclose(epoch(a, X, y, order, 0.02), swept(order, [0.02] * len(y), 1))


def test_minibatch_descent():
    def schedule(t):
        return 1 / (t + 20)

    bare = get_variables(6)["minibatch_descent"](a, X, y, 5, 1, schedule, np.random.default_rng(3))
    order = np.random.default_rng(3).permutation(len(y))
    assert_allclose(bare, swept(order, [schedule(t) for t in range(5)], 5))


def test_log_loss():
    lesson = get_variables(8)
    case = np.array([0.4, -2.0]), lesson["X"], lesson["y"]
    assert lesson["loss"](case[0]) == pytest.approx(losses.logistic_loss(*case))
    assert_allclose(lesson["gradient"](case[0]), losses.logistic_gradient(*case))


@pytest.mark.parametrize(
    "name, rule", [("heavy_ball", momentum()), ("look_ahead", nesterov()), ("adaptive", adam())]
)
def test_rules(name, rule):
    bare, guarded = (
        gradient_descent(banana.f, [-1, 1.5], banana.grad, 0.01, max_steps=50, rule=each).path
        for each in (get_variables(9)[name], rule)
    )
    assert_allclose(bare, guarded, atol=1e-12)


def test_stress_and_network():
    lesson = get_variables(9)
    P, D, theta, island = lesson["starts"][3], lesson["D"], lesson["theta0"], nonconvex.island()
    assert lesson["stress"](P) == pytest.approx(models.stress(P, D))
    assert_allclose(lesson["stress_gradient"](P), models.stress_gradient(P, D))
    assert lesson["loss"](theta) == pytest.approx(models.network_loss(theta, *island))
    assert_allclose(lesson["backward"](theta), models.network_gradient(theta, *island))
