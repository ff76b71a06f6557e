"""Lesson 10: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.linear_model import SGDRegressor

from lecture_utils import diagnose, explore, fit_linear, gradient_descent
from tests.helpers.experiments import find_cell_source
from tests.helpers.explorers import get_facts
from tests.helpers.lessons import get_variables


@pytest.fixture(scope="module")
def own():
    with np.printoptions(), np.errstate():  # the lesson changes both
        return get_variables(10)


def test_the_geometric_median(own):
    assert_allclose(own["run"].x, minimize(own["total_distance"], [1, 1, 1]).x, atol=1e-4)


def test_the_bend_is_where_the_fast_error_has_gone(own):
    eigenvalues, vectors = np.linalg.eigh(own["X"].T @ own["X"] / 2)
    path = gradient_descent(own["f"], [0, 0], own["grad"], 0.1, max_steps=5).path
    slow, fast = (((path - (1, 2)) @ vectors) ** 2 * eigenvalues).T
    assert list(fast > slow) == [True] * 3 + [False] * 3


def test_a_falling_loss_does_not_prove_the_gradient(own):
    run = gradient_descent(own["f"], [0, 0], lambda a: own["grad"](a) + 1, 0.01, max_steps=10)
    assert (np.diff(run.values) < 0).all()


def test_the_years_hardly_move_and_twice_the_step_size_diverges(own):
    def coefficient(step):
        variables = dict(own)
        with np.errstate(all="ignore"):
            exec(find_cell_source(10, "def years").replace("2e-7", step), variables)
            return variables["years"](2000 + own["x"], own["y"])[1]

    args = np.column_stack([np.ones(4), 2000 + own["x"]]), own["y"]
    run = gradient_descent(own["mse"], [0, 0], own["mse_gradient"], 2e-7, 0, 2000, args=args)
    assert list(run.values[[0, 10, -1]].round()) == [21, 5, 5]
    assert 0 < coefficient("2e-7") < 0.01
    assert not abs(coefficient("4e-7")) < 1e6


def test_no_step_size_suits_the_raw_ages(own):
    problem, args = (own["mse"], [0, 0], own["mse_gradient"]), (own["raw"], own["pressures"])
    assert diagnose(*problem, 0.01, args=args).fault == "unscaled"
    for step in 1 / 4700, 0.00042:
        assert gradient_descent(*problem, step, args=args).x[0] < 80
    assert_allclose(np.polyfit(own["ages"], own["pressures"], 1), [0.5, 112.5])


def test_the_libraries_on_the_raw_ages(own):
    assert own["result"].nit < 20
    for seed in range(3):
        model = SGDRegressor(random_state=seed).fit(own["ages"][:, None], own["pressures"])
        assert 1e9 < abs(model.coef_[0]) < 1e12


def test_the_rough_fit_is_within_its_bounds(own):
    fit = fit_linear(own["ages"], own["pressures"], method="sgd")
    for shown, value, exact in zip(fit.shown, (fit.intercept, *fit.coef), (112.5, 0.5)):
        assert abs(value - exact) <= float(shown.split("±")[1])


def test_himmelblaus_function_has_four_minimisers():
    explorer, starts = explore.own_function(), [(2, 2), (-2, 2), (-3, -3), (3, -2)]
    ends = [get_facts(explorer, start=start) for start in starts]
    assert len({tuple(np.sign(end.x)) for end in ends}) == 4 and max(end.f for end in ends) < 1e-4


def test_backtracking_stays_in_the_domain():
    explorer = explore.own_function(lambda x: x - np.log(x), start=4, window=(-1, 6))
    assert get_facts(explorer, step=10).ending == "not_finite"
    assert get_facts(explorer, search="backtracked").x == pytest.approx(1, abs=1e-3)


def test_the_mistyped_row_moves_the_fit_by_its_vote(own):
    z, y = (own["ages"] - 45) / 18, own["people"]["pressure"].to_numpy()
    X = np.column_stack([np.ones(7), z])
    with_row, without_row = np.linalg.lstsq(X, y)[0], np.linalg.lstsq(X[:6], y[:6])[0]
    residual, leverage = X[6] @ without_row - y[6], np.diag(X @ np.linalg.pinv(X))
    move = with_row - without_row
    assert_allclose(move, -residual * X[6] / 7)
    assert X[6] @ move == pytest.approx(-leverage[6] * residual)
    assert (round(residual), round(move[1]), round(move[1] / 18, 2)) == (-46, 10, 0.55)
    assert list(leverage[[3, 6]].round(2)) == [0.14, 0.46]


def test_the_explorer_marks_the_mistyped_row(own):
    explorer = explore.own_table(own["people"])
    assert list(explorer.influence) == [7] and round(float(explorer.card.table[2][2]), 2) == 1.04
    explorer.checkboxes[7].value = True
    assert not explorer.influence and round(float(explorer.card.table[2][2]), 2) == 0.49
