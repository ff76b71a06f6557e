"""Lesson 08: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest

from lecture_utils import explore, fit_logistic, gradient_descent, penguins
from tests.helpers.experiments import add_intercept, load_functions
from tests.helpers.explorers import find_argmin, get_facts
from tests.helpers.lessons import get_variables


def test_the_best_sigmoid_is_not_the_steepest():
    explorer = explore.sigmoid_by_hand().set(middle=44.09)
    assert find_argmin(explorer, "slope", "loss") == pytest.approx(1.05, abs=0.11)
    assert get_facts(explorer, slope=1.05).loss < 0.116 < 0.13 < get_facts(explorer, slope=5).loss


def test_the_gradients_shrink():
    explorer = explore.boundary()
    first, last = get_facts(explorer, steps=0), get_facts(explorer, steps=100)
    assert last.loss < 0.115 and (first.large, last.large) == (212, 32)


def test_a_penalty_gives_the_minimum():
    birds = penguins().dropna(subset=["bill_depth_mm"])
    features = birds[["bill_depth_mm", "flipper_length_mm"]]
    explorer = explore.separable().set(penalty=0)
    assert get_facts(explorer).wrong == 0 and get_facts(explorer).trend == "still growing"
    for penalty, trend in (0.01, "settled"), (3e-4, "settled"), (1e-4, "still growing"):
        coef = fit_logistic(features, birds["species"] == "Gentoo", penalty).coef
        length = np.linalg.norm(coef * features.std(ddof=0))
        assert get_facts(explorer, penalty=penalty).length == pytest.approx(length, rel=0.02)
        assert get_facts(explorer).trend == trend


def test_the_line_is_worst_at_the_surest_bird():
    own = get_variables(8)
    assert own["straight"][own["bill"].argmax()] == pytest.approx(1.5, abs=0.05)
    assert own["straight"].min() < 0


def test_the_limit_is_sufficient_and_not_necessary():
    own = get_variables(8)
    assert own["X"].T @ own["X"] == pytest.approx(219 * np.eye(2))
    run = gradient_descent(own["loss"], [0, 0], own["gradient"], step=20)
    assert run.status == "converged" and run.x == pytest.approx(own["run"].x, abs=1e-3)


def test_the_batch_method_is_the_lessons_loop_and_newton_is_quicker():
    own = get_variables(8)
    batch, newton = (fit_logistic(own["bill"], own["y"], method=m) for m in ("batch", None))
    assert batch.losses[:50] == pytest.approx(own["run"].values[:50])
    assert newton.coef == pytest.approx(batch.coef) and newton.epochs < batch.epochs / 10


def test_birds_with_small_residuals_hardly_matter():
    pair, y = get_variables(8)["pair"], get_variables(8)["y"]
    features = pair[["bill_length_mm", "flipper_length_mm"]]
    whole = fit_logistic(features, y)
    kept = abs(whole.probability(features) - y) >= 0.01
    part = fit_logistic(features[kept], y[kept])
    assert np.mean(kept) < 0.5
    assert [part.intercept, *part.coef] == pytest.approx([whole.intercept, *whole.coef], rel=0.07)


def test_on_separable_classes_the_tolerance_sets_the_answer():
    own = load_functions(8, X=add_intercept([-2, -1, 1, 2]), y=np.array([0, 0, 1, 1]))
    loose, tight = (gradient_descent(own.loss, [0, 0], own.gradient, 1, t) for t in (1e-2, 1e-3))
    assert loose.status == tight.status == "converged" and tight.x[1] > loose.x[1] + 2
    assert fit_logistic([-1, 0, 0, 1], [0, 0, 1, 1], method="batch").reason == "separable"
