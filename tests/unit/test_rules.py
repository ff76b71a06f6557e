import math

import numpy as np
import pytest

from lecture_utils.descent import gradient_descent
from lecture_utils.rules import adagrad, adam, adamw, momentum, nesterov, rmsprop


def descend(bends, step, rule, steps):
    bends = np.array(bends, dtype=float)
    f, grad = lambda x: bends @ x**2 / 2, lambda x: bends * x
    return gradient_descent(f, np.ones(len(bends)), grad, step, 0, steps, rule)


@pytest.mark.parametrize("kappa", [25, 100, 900])
def test_rates_match_theory(kappa):
    root = math.sqrt(kappa)
    ratio = (root - 1) / (root + 1)
    for step, rule, rate in [
        (2 / (1 + kappa), None, (kappa - 1) / (kappa + 1)),
        (4 / (1 + root) ** 2, momentum(ratio**2), ratio),
        (1 / kappa, nesterov(ratio), 1 - 1 / root),
    ]:
        distances = np.linalg.norm(descend([1, kappa], step, rule, 600).path, axis=1)
        # Critical damping makes the error k * rate**k, which doubles between the two readings.
        shrinking = distances[600] / distances[300] / (2 if rule else 1)
        assert 1 - shrinking ** (1 / 300) == pytest.approx(1 - rate, rel=0.01)


@pytest.mark.parametrize("rule, limit", [(momentum(0.8), 3.6), (nesterov(0.8), 3.6 / 2.6)])
def test_step_limits_match_theory(rule, limit):
    assert descend([1], 0.99 * limit, rule, 1000).values[-1] < 1e-12
    assert descend([1], 1.01 * limit, rule, 1000).status == "diverged"


def test_nesterov_visits_the_textbooks_look_ahead_points():
    bends, before, ahead = np.array([1, 9]), np.ones(2), np.ones(2)
    for point in descend(bends, 0.1, nesterov(0.7), 20).path:
        np.testing.assert_allclose(point, ahead, atol=1e-14)
        x = ahead - 0.1 * bends * ahead
        before, ahead = x, x + 0.7 * (x - before)


def test_adam_steps_by_weighted_averages_of_all_its_gradients():
    bends = np.array([1e-3, 1, 1e3])
    path = descend(bends, 0.1, adam(0.8, 0.95, 1e-4), 30).path
    for k in range(1, 31):
        gradients, ages = bends * path[:k], np.arange(k)[::-1]
        mean = np.average(gradients, axis=0, weights=0.8**ages)
        size = np.sqrt(np.average(gradients**2, axis=0, weights=0.95**ages))
        np.testing.assert_allclose(path[k], path[k - 1] - 0.1 * mean / (size + 1e-4), atol=1e-13)


def test_adams_defaults_on_two_steps():
    second = 0.9 - 0.1 * (0.18 / 0.19) / math.sqrt(0.001809 / 0.001999)
    np.testing.assert_allclose(descend([1], 0.1, adam(), 2).path[1:, 0], [0.9, second], rtol=1e-7)


@pytest.mark.parametrize("rule", [momentum(), nesterov(), adagrad(), rmsprop(), adam(), adamw()])
def test_a_rule_forgets_its_last_run(rule):
    first, second = (descend([1, 5], 0.05, rule, 10).path for _ in range(2))
    assert np.array_equal(first, second)


def test_a_learners_in_place_rule_keeps_its_history():
    def rule(x, g, step, memory):
        x -= step * np.sign(g)
        return x

    assert descend([3], 0.25, rule, 3).path[:, 0].tolist() == [1, 0.75, 0.5, 0.25]


def test_bad_rules_are_refused():
    for make in momentum, nesterov, rmsprop, adam, adamw:
        for beta in -0.1, 1, math.nan:
            with pytest.raises(ValueError, match="beta"):
                make(beta)
    with pytest.raises(TypeError, match="return"):
        descend([1], 0.1, lambda *_: None, 3)
    with pytest.raises(ValueError, match="shape"):
        descend([1, 2], 0.1, lambda *_: 0.0, 3)
    with pytest.raises(ValueError, match="weight_decay"):
        adamw(weight_decay=-1)
    for uncalled in momentum, adagrad, rmsprop, adamw:
        with pytest.raises(TypeError, match=r"momentum\(0.9\)"):
            descend([1], 0.1, uncalled, 3)
