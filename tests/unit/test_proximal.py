"""Projected and proximal runs: their answers against SciPy and scikit-learn, and their verdicts."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special
from sklearn.linear_model import Lasso

from lecture_utils import gradient_descent, landscapes, proximal

BOWL = landscapes.bowl


def box(low, high):
    return proximal(lambda z, step: np.clip(z, low, high))


def l1(penalty):
    return proximal(lambda z, step: z - np.clip(z, -step * penalty, step * penalty))


def on_bowl(x0, step, rule, grad=BOWL.grad, max_steps=300, **options):
    return gradient_descent(BOWL.f, x0, grad, step, max_steps=max_steps, rule=rule, **options)


def least_squares(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(30, 6))
    y = X @ [3, -2, 0.5, 0, 0, 0] + rng.normal(size=30)
    f, grad = lambda a: np.mean((X @ a - y) ** 2), lambda a: X.T @ (X @ a - y) / 15
    return X, y, f, grad, 15 / np.linalg.norm(X, 2) ** 2


@pytest.mark.parametrize("seed", range(8))
def test_bounds_agree_with_scipy(seed):
    X, y, f, grad, step = least_squares(seed)
    theirs = optimize.lsq_linear(X, y, (-1, 1), method="bvls").x
    for given, tol in (grad, 1e-9), (None, 1e-7):
        run = gradient_descent(f, np.full(6, 5), given, step, tol, rule=box(-1, 1))
        assert run.status == "converged" and np.linalg.norm(grad(run.x)) > 1
        assert_allclose(run.x, theirs, atol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_the_lasso_agrees_with_scikit_learn_and_has_its_zeros(seed):
    X, y, f, grad, step = least_squares(seed)
    theirs = Lasso(0.4, fit_intercept=False, tol=1e-13).fit(X, y).coef_
    run = gradient_descent(f, np.ones(6), grad, step, 1e-10, rule=l1(0.8))
    assert run.status == "converged" and 0 in theirs
    assert_allclose(run.x, theirs, rtol=1e-7, atol=0)


def test_with_no_constraint_it_is_plain_descent():
    plain, free = (on_bowl([-4, 2], 0.1, rule) for rule in (None, proximal(lambda z, step: z)))
    assert np.array_equal(plain.path, free.path) and free.status == "converged"


@pytest.mark.parametrize("rule, end", [(box(1, 2), 1), (l1(9), 0)])
def test_a_number_as_the_point(rule, end):
    run = gradient_descent(lambda x: (x + 1) ** 2, 5, step=0.1, rule=rule)
    assert (run.status, run.x) == ("converged", end)


@pytest.mark.parametrize("start", [(0, 0), (1 - 1e-12, 1), (-50, 70)])
def test_an_infeasible_start_is_never_the_answer(start):
    run = on_bowl(start, 0.1, box(1, 3))
    assert run.status == "converged" and list(run.x) == [1, 1] and "higher" not in run.message
    assert on_bowl(start, 0.1, box(1, 3), max_steps=0).reason == "out_of_steps"


@pytest.mark.parametrize("width, step", [(1, 0.5), (1, 1e9), (1e-6, 10)])
def test_a_cycle_is_not_convergence_however_small_its_gradient_mapping(width, step):
    assert on_bowl([0, width], step, box(-width, width)).reason == "cycle"


@pytest.mark.parametrize("step", [1e-30, lambda k: 0, lambda k: 0.01 * (k < 3)])
def test_a_step_size_that_cannot_move_x_is_not_convergence(step):
    assert on_bowl([2, 2], step, box(1, 3)).reason == "stuck"
    at_fs_minimiser = gradient_descent(
        lambda x: (x - 2) ** 2, 2, lambda x: 2 * x - 4, step, max_steps=9, rule=l1(1)
    )
    assert at_fs_minimiser.reason == "stuck"


@pytest.mark.parametrize("grad", [np.zeros_like, lambda x: -BOWL.grad(x), lambda x: x + 1])
@pytest.mark.parametrize("rule", [box(1, 3), l1(50)])
def test_a_wrong_gradient_is_not_convergence(grad, rule):
    run = gradient_descent(lambda x: BOWL.f(x) + 5 * x[0], [2, 2], grad, 0.1, rule=rule)
    assert run.reason == "wrong_gradient"


def test_nan_and_overflow_are_divergence():
    assert on_bowl([2, 2], 0.1, proximal(lambda z, step: z * np.nan)).reason == "not_finite"
    assert on_bowl([2, 2], 5, l1(1)).reason == "not_finite"


def test_f_may_rise_while_the_penalty_falls():
    f, grad = lambda x: (x - 9) ** 2, lambda x: 2 * x - 18
    run = gradient_descent(f, 9, grad, 1e-4, max_steps=100, rule=l1(5))
    assert (np.diff(run.values) > 0).all() and run.reason == "out_of_steps"


def test_f_need_not_be_defined_outside_the_set():
    f, grad = lambda x: x**1.5 + x, lambda x: 1.5 * x**0.5 + 1
    run = gradient_descent(f, 1, grad, 0.1, rule=box(0, 2))
    assert (run.status, run.x) == ("converged", 0)
    run = gradient_descent(lambda x: x**1.5 - x, 1, grad, 0.1, rule=box(0, 2))
    assert (run.reason, run.x) == ("wrong_gradient", 0)


@pytest.mark.parametrize("start", [(0, 0), (0, 3), (2, 0), (1, 1)])
@pytest.mark.parametrize("side", [(1, 1), (-1, -1), (1, -1)])
@pytest.mark.parametrize("power", [1.5, 2])
def test_a_gradient_is_checked_on_the_edge_of_fs_domain(start, side, power):
    side, c = np.array(side), np.array([1, -2])
    quadrant = proximal(lambda z, step: side * np.maximum(side * z, 0))

    def descend(claimed):
        def f(x):
            return 7 + np.sum(np.sqrt(side * x) ** (2 * power)) + c @ (side * x)

        def grad(x):
            return side * (power * (side * x) ** (power - 1) + claimed)

        return gradient_descent(f, side * start, grad, 0.2, rule=quadrant)

    assert descend(c).status == "converged" and descend(c).x[0] == 0
    for wrong in [1, 2], [1, -2.01], [0, 0.5]:
        assert descend(wrong).reason == "wrong_gradient"


def test_a_gradient_that_is_wrong_only_on_the_edge():
    f, grad = lambda x: special.xlogy(x, x), lambda x: np.log(x) + 1 if x else 0.0
    for rule in None, box(0, 1):
        assert gradient_descent(f, 0, grad, 0.1, rule=rule).reason == "wrong_gradient"


@pytest.mark.parametrize("power, width", [(1.5, 0), (1.1, 1)])
def test_with_no_room_or_a_very_sharp_bend_there_is_no_verdict(power, width):
    f, grad = lambda x: x**power + x, lambda x: power * x ** (power - 1) + 1
    run = gradient_descent(f, 1, grad, 0.1, rule=box(0, width))
    assert (run.status, run.reason) == ("stopped", "edge")


def test_a_prox_may_work_in_place():
    run = on_bowl([2, 2], 0.1, proximal(lambda z, step: np.clip(z, 1, 3, out=z)))
    assert run.status == "converged"


def test_bad_arguments_are_refused():
    with pytest.raises(TypeError, match="prox must be a function"):
        proximal((0, 1))
    with pytest.raises(TypeError, match="rule must be"):
        on_bowl([1, 1], 0.1, proximal)
    with pytest.raises(ValueError, match="needs a step"):
        on_bowl([1, 1], None, box(0, 1))
