"""fit_logistic against Newton's method, a linear program and scikit-learn."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from lecture_utils import penguins
from lecture_utils.fitting.logistic import fit_logistic

METHODS = ["momentum", "batch", "sgd", "minibatch", "newton"]


def newton(X, y, penalty=0):
    centre, spread = np.median(X, axis=0), X.std(axis=0)
    Z = np.column_stack([np.ones(len(X)), (X - centre) / spread])
    springs, signs = penalty * (np.arange(Z.shape[1]) > 0), 2 * y - 1

    def loss(a):
        return np.logaddexp(0, -signs * (Z @ a)).mean() + springs @ a**2 / 2

    a = np.zeros(Z.shape[1])
    for _ in range(80):
        wrong = expit(-signs * (Z @ a))
        hessian = Z.T * wrong * (1 - wrong) @ Z / len(y) + np.diag(springs)
        move = np.linalg.solve(hessian, springs * a - signs * wrong @ Z / len(y))
        while loss(a - move) > loss(a) * (1 + 1e-13):
            move /= 2
        a -= move
    return np.append(a[0] - a[1:] / spread @ centre, a[1:] / spread)


def separable(X, y):
    """Is there a direction in which no row's margin falls and some row's rises?"""
    A = np.column_stack([np.ones(len(X)), X]) * (2 * y - 1)[:, None]
    A = np.linalg.qr(A / np.linalg.norm(A, axis=1, keepdims=True)).Q
    return -linprog(-A.sum(axis=0), -A, np.zeros(len(A)), bounds=(-1, 1)).fun > 1e-5


def coefficients(fit):
    return np.append(fit.intercept, fit.coef)


def table(m=200, d=3):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, d)) + rng.normal(size=(m, 1))
    y = 1 * (rng.random(m) < expit(X @ rng.normal(size=d) - 1))
    return (X + 20) * 10.0 ** rng.integers(-4, 5, d), y


@pytest.mark.parametrize("method", METHODS)
def test_the_known_answer_of_lesson_08(method):
    birds = penguins().query("species != 'Gentoo'").dropna(subset="bill_length_mm")
    fit = fit_logistic(birds.bill_length_mm, birds.species, method=method)
    rough = method in ("sgd", "minibatch")
    assert fit.status == ("stopped" if rough else "converged") and fit.reason != "separable"
    assert coefficients(fit) == pytest.approx([-46.258, 1.0491], rel=0.02 if rough else 5e-5)
    assert list(fit.predict([35, 52])) == ["Adelie", "Chinstrap"]
    assert fit.probability([45]) == pytest.approx(expit(fit.intercept + 45 * fit.coef))


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["plain", "alike", "heavy", "tied", "rare", "outlier"]),
    st.sampled_from([0, 0, 0, 1e-8, 0.01, 100]),
)
def test_either_the_newton_answer_or_truly_separable(seed, kind, penalty):
    rng = np.random.default_rng(seed)
    m, d = int(10 ** rng.uniform(1, 2.4)), rng.integers(1, 6)
    X = rng.normal(size=(m, d))
    X = {
        "alike": X / 1000 + rng.normal(size=(m, 1)),
        "heavy": np.exp(3 * X),
        "tied": X.round(),
        "rare": 1.0 * (X > 1.2),
    }.get(kind, X)
    y = 1 * (rng.random(m) < expit(X @ rng.normal(size=d) * 10 ** rng.uniform(-1, 1)))
    X[0, 0] *= 1e6 if kind == "outlier" else 1
    assume(y.min() < y.max() and np.linalg.matrix_rank(X - X[-1]) == d)
    units = 10 ** rng.uniform(-9, 9, d)
    fit = fit_logistic(X * units, y, penalty)
    if not penalty and separable(X, y):
        assert fit.status == "stopped" and fit.reason == "separable"
    else:
        assert fit.status == "converged"
        found = coefficients(fit) * np.append(1, units)
        np.testing.assert_allclose(found, newton(X, y, penalty), rtol=1e-6, atol=1e-9)


def test_a_hard_real_table():
    X, y = load_breast_cancer(return_X_y=True)
    fit = fit_logistic(X[:, :20], y)
    assert fit.status == "converged"
    np.testing.assert_allclose(coefficients(fit), newton(X[:, :20], y), rtol=1e-6)
    assert separable(X, y) and fit_logistic(X, y).reason == "separable"


@pytest.mark.parametrize("m, d", [(200, 3), (20, 100)])
def test_the_penalty_is_scikit_learns_on_standardised_columns(m, d):
    X, y = table(m, d)
    peer = LogisticRegression(alpha=0.1 * m, solver="newton-cholesky", tol=1e-12).fit(scale(X), y)
    fit = fit_logistic(X, y, penalty=0.1)
    assert fit.status == "converged" and "unique" not in fit.message
    np.testing.assert_allclose(fit.coef * X.std(axis=0), peer.coef_[0], rtol=1e-6)
    p = fit.probability(X)
    loss = -np.log(np.where(y, p, 1 - p)).mean() + 0.05 * (peer.coef_**2).sum()
    assert fit.losses[[0, -1]] == pytest.approx([np.log(2), loss])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "X",
    [
        [0, 1, 2, 3],
        [0, 1, 1, 2],
        [[1000.1, 0.2], [1000.2, 0.1], [1000.3, 0.3], [1000.15, 0.15]],
    ],
    ids=["apart", "touching", "touching a slanted line"],
)
def test_separable_classes_are_named_and_a_penalty_cures_them(X, method):
    fit = fit_logistic(X, [0, 0, 1, 1], method=method)
    assert fit.status == "stopped" and fit.reason == "separable" and "penalty" in fit.message
    assert "intercept" not in repr(fit)
    assert fit_logistic(X, [0, 0, 1, 1], penalty=0.01).status == "converged"


def test_classes_that_barely_overlap_have_an_answer():
    x, y = np.array([0, 1, 2 + 1e-6, 2, 3, 5]), np.array([0, 0, 0, 1, 1, 1])
    fit = fit_logistic(x, y)
    assert fit.status == "converged"
    np.testing.assert_allclose(coefficients(fit), newton(x[:, None], y), rtol=1e-6)


def test_rare_columns_that_separate_a_few_rows_are_found_soon():
    X, y = table(50_000)
    rare = np.arange(len(y)) == y.argmax()
    pixels, digits = load_digits(return_X_y=True)
    for fit in fit_logistic(np.column_stack([X, rare]), y), fit_logistic(pixels, digits == 8):
        assert fit.reason == "separable" and fit.epochs < 150


def test_repeated_and_constant_columns():
    X, y = table()
    fit = fit_logistic(wider := np.column_stack([X, 2 * X[:, 0], np.ones(len(y))]), y)
    assert fit.status == "converged" and "not unique" in fit.message
    best = newton(X, y)
    np.testing.assert_allclose(fit.probability(wider), expit(best[0] + X @ best[1:]), atol=1e-6)


@pytest.mark.parametrize("method", ["newton", "batch", "momentum"])
def test_each_method_is_its_bare_loop_on_standardised_columns(method):
    X, y = table()
    fit = fit_logistic(X, y, method=method)
    Z, a, v, losses = np.column_stack([np.ones(len(y)), scale(X)]), np.zeros(4), 0, []

    def hessian(p):
        return Z.T * p * (1 - p) @ Z / len(y)

    L, mu = np.linalg.eigvalsh(hessian(0.5))[-1], np.linalg.eigvalsh(hessian(fit.probability(X)))[0]
    beta = (np.sqrt(L / mu) - 1) / (np.sqrt(L / mu) + 1) * (method == "momentum")
    for _ in fit.losses:
        losses.append(np.mean(np.logaddexp(0, Z @ a) - y * (Z @ a)))
        g = Z.T @ (expit(Z @ a) - y) / len(y)
        v = beta * v + g
        a -= np.linalg.solve(hessian(expit(Z @ a)), g) if method == "newton" else (g + beta * v) / L
    assert fit.status == "converged" and fit.epochs > 3
    np.testing.assert_allclose(fit.losses, losses, rtol=1e-7)


@pytest.mark.parametrize(
    "setting, method", [({}, "newton"), ({"epochs": 9}, "momentum"), ({"step": 0.5}, "momentum")]
)
def test_the_default_method(setting, method):
    default, named = fit_logistic(*table(), **setting), fit_logistic(*table(), 0, method, **setting)
    assert np.array_equal(default.losses, named.losses)


def test_a_descent_that_would_take_too_long_points_to_newton():
    X, y = table()
    X = np.column_stack([X, X[:, 0] * (1 + 1e-5 * np.sin(np.arange(len(y))))])
    fit = fit_logistic(X, y, method="batch")
    assert (fit.reason, fit.epochs) == ("unfinished", 1000) and '"newton"' in fit.message
    assert fit_logistic(X, y, method="newton").status == "converged"


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame, np.float32])
def test_newton_holds_one_copy_of_a_large_table(wrap):
    X, y = table(200_000, 40)
    X = wrap(X)
    tracemalloc.start()
    fit = fit_logistic(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.status == "converged" and peak < 1.3 * 8 * X.size


@pytest.mark.parametrize("wrap", [lambda y: y, pd.Series, pd.DataFrame])
def test_a_categoricals_order_decides_which_class_is_modelled_and_the_card_says_so(wrap):
    words = ["low", "low", "high", "low", "high", "high"]
    fit = fit_logistic(range(6), wrap(pd.Categorical(words, ["low", "high"], ordered=True)))
    assert list(fit.classes) == ["low", "high"] and fit.coef[0] > 0
    assert "log odds of 'high'" in repr(fit)
    assert "log odds of 'low'" in repr(fit_logistic(range(6), words))


def test_a_step_of_the_users_is_taken_on_the_standardised_columns():
    X, y = table()
    Z, a = np.column_stack([np.ones(len(y)), scale(X)]), np.zeros(4)
    for _ in range(5):
        a -= 0.5 * (Z.T @ (expit(Z @ a) - y) / len(y) + 0.1 * np.append(0, a[1:]))
    five, settled = (fit_logistic(X, y, 0.1, "batch", n, step=0.5) for n in (5, None))
    np.testing.assert_allclose(five.probability(X), expit(Z @ a), rtol=1e-10)
    np.testing.assert_allclose(settled.losses[:6], five.losses, rtol=1e-12)
    assert (five.status, settled.status) == ("stopped", "converged")


@pytest.mark.parametrize("method", METHODS[:4])
def test_the_loss_is_finite_at_any_score(method):
    X, y = table()
    fit = fit_logistic(X, y, method=method, epochs=3, step=1e6)
    assert fit.status != "converged" and fit.epochs == 3 and "smaller step" in fit.message
    assert np.isfinite(fit.losses).all() and fit.losses[-1] > 1000
    assert set(fit.probability(X * 1e50)) <= {0, 1}


@pytest.mark.parametrize("low, high", [(-1, 1), (False, True), ("no", "yes"), (2.5, 7.0)])
@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pd.Categorical, pd.DataFrame])
def test_any_two_labels_work_and_the_larger_is_positive(low, high, wrap):
    fit = fit_logistic([5, 4, 3, 2, 1, 0], wrap([high, high, low, high, low, low]))
    assert list(fit.predict([-9, 9])) == [low, high] and fit.probability(9) > 0.99


@pytest.mark.parametrize(
    "y, error, words",
    [
        ([0, 1, 2], ValueError, "two classes, but has 3: 0, 1, 2"),
        ([1, 1, 1], ValueError, "two classes, but has 1"),
        ([0, np.nan, 1], ValueError, "y, row 1: the value is missing"),
        (["a", "b", np.nan], ValueError, "y, row 2: the value is missing"),
        (pd.Series([True, None, False], dtype="boolean"), ValueError, "row 1.*missing"),
        (["a", 1, 1], TypeError, "one type"),
    ],
)
def test_labels_that_cannot_work(y, error, words):
    with pytest.raises(error, match=words):
        fit_logistic([1, 2, 3], y)


@pytest.mark.parametrize(
    "setting",
    [{"penalty": -1}, {"penalty": np.nan}, {"method": "exact"}, {"step": 1, "method": "newton"}],
)
def test_settings_that_cannot_work(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        fit_logistic(*table(), **setting)


def test_a_coefficient_that_is_zero_by_symmetry_is_shown_as_zero():
    fit = fit_logistic([-0.7, -0.3, -0.1, 0.1, 0.3, 0.7], [0, 0, 1, 0, 1, 1])
    assert fit.status == "converged" and repr(fit).split()[-4:-2] == ["intercept", "0"]
