import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar, rosen, rosen_der

from lecture_utils.line_search import Backtracking, exact_line_search

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@seeded
@given(st.integers(0, 999), st.integers(-12, 12), st.sampled_from([0, 1e6, 1e18]))
def test_the_exact_step_on_a_quadratic(seed, power, lift):
    random = np.random.default_rng(seed)
    B, x = random.normal(size=(5, 3)), random.normal(size=3)
    A = B.T @ B * 10.0**power
    step, g = exact_line_search(lambda x: lift + x @ A @ x / 2, lambda x: A @ x, x), A @ x
    assert step == pytest.approx(g @ g / (g @ A @ g), rel=1e-9, abs=0)


def test_the_exact_step_agrees_with_scipy():
    x = np.array([0.0, 0.0])
    best = minimize_scalar(lambda step: rosen(x - step * rosen_der(x)), (0, 0.1)).x
    assert exact_line_search(rosen, rosen_der, x) == pytest.approx(best, rel=1e-6)


def test_the_exact_step_survives_cancellation_in_f():
    step = exact_line_search(lambda x: x * x - 2e4 * x + 1e8, lambda x: 2 * x - 2e4, 1e4 + 3e-5)
    assert step == pytest.approx(0.5, rel=1e-6)


def test_the_exact_step_stays_in_the_domain():
    step = exact_line_search(lambda x: 10 * x - math.log(x), lambda x: 10 - 1 / x, 1)
    assert 1 - 9 * step == pytest.approx(0.1)


def test_rays_with_no_best_step():
    assert exact_line_search(lambda x: x * x, lambda x: 2 * x, 0) == 0
    with pytest.raises(ValueError, match="for ever"):
        exact_line_search(lambda x: x, lambda x: 1, 0)
    with pytest.raises(ValueError, match="grad is wrong"):
        exact_line_search(lambda x: x * x, lambda x: -2 * x, 1)
    with pytest.raises(ValueError, match="finite"):
        exact_line_search(np.log, lambda x: 1 / x, -1)


@seeded
@given(st.floats(1.1, 1e9), st.sampled_from([0, 1e30]))
def test_backtracking_finds_the_first_halving_below_one_over_the_curvature(bend, lift):
    x, g = np.float64(1), np.float64(bend)
    step = Backtracking(lambda x: lift + bend * x * x / 2, lambda x: bend * x).search(x, g, 1.0)
    assert 0.499 < step * bend < 1.001


def test_backtracking_refuses_an_uphill_direction():
    x = np.float64(1)
    assert Backtracking(np.cos, np.sin)(x, np.sin(x)) == 0
