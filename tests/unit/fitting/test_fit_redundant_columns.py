"""Both fits on constant, repeated and nearly repeated columns, against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import lstsq
from sklearn.linear_model import LinearRegression, LogisticRegression

from lecture_utils import digits, fit_linear, fit_logistic

CONSTANT_KINDS = ["zero", "constant", "rounded"]
KINDS = [*CONSTANT_KINDS, "repeated", "converted", "nearly_repeated"]
tables = st.tuples(st.integers(0, 10**6), st.lists(st.sampled_from(KINDS), min_size=1, max_size=3))


def make_table(seed, kinds, row_count):
    """X with its columns shuffled, a mask of those that vary, those standardised, and scores."""
    rng = np.random.default_rng(seed)
    base = rng.normal(size=(rng.integers(1, 4), row_count))
    columns = [*base]
    for kind in kinds:
        original, (u, v) = rng.choice(base), rng.uniform(1, 9, (2, row_count))
        extra = {
            "zero": 0 * u,
            "constant": 0 * u + 0.3,
            "rounded": (u + 0.3) - u,
            "repeated": original,
            "converted": 1.8 * original + 32,
            "nearly_repeated": original + 5e-3 * v,
        }
        columns.append(extra[kind])
    order = rng.permutation(len(columns))
    X = np.column_stack(columns)[:, order] * 10.0 ** rng.integers(-6, 7, len(order))
    varies = ~np.isin(["base"] * len(base) + kinds, CONSTANT_KINDS)[order]
    Z = (X - X.mean(axis=0))[:, varies] / X.std(axis=0)[varies]
    return X, varies, Z, rng.choice([0, 0.5, -1], len(base)) @ base


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(tables, st.sampled_from([8, 30]), st.sampled_from([0, 1]))
def test_a_linear_fit_is_the_minimum_norm_solution(table, row_count, noise):
    X, varies, Z, scores = make_table(*table, row_count)
    y = 5 + scores + noise * np.random.default_rng(0).normal(size=row_count)
    expected = lstsq(Z, y - y.mean(), cond=1e-10, lapack_driver="gelsy")[0]
    for method in ["exact", "momentum"] + ["batch"] * ("nearly_repeated" not in table[1]):
        fit = fit_linear(X, y, method)
        assert fit.status == "converged" and not fit.coef[~varies].any()
        np.testing.assert_allclose((fit.coef * X.std(axis=0))[varies], expected, 1e-6, 1e-9)
        np.testing.assert_allclose(fit.predict(X), y.mean() + Z @ expected, atol=1e-5)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(tables, st.sampled_from(["newton", "momentum"]))
def test_a_penalised_logistic_fit_matches_scikit_learn(table, method):
    X, varies, Z, scores = make_table(*table, 60)
    y = scores + np.random.default_rng(0).logistic(size=60) > 0
    reference = LogisticRegression(alpha=0.01 * 60, solver="newton-cholesky", tol=1e-12).fit(Z, y)
    fit = fit_logistic(X, y, penalty=0.01, method=method)
    assert fit.status == "converged" and not fit.coef[~varies].any()
    np.testing.assert_allclose((fit.coef * X.std(axis=0))[varies], reference.coef_[0], 1e-5, 1e-9)


@pytest.mark.parametrize("epochs", [None, 50])
@pytest.mark.parametrize("method", ["momentum", "batch", "sgd", "minibatch"])
@pytest.mark.parametrize("fit_model", [fit_linear, fit_logistic])
def test_every_descent_ignores_a_column_that_varies_by_rounding(fit_model, method, epochs):
    x, y = [1, 2, 3, 7], [0, 1, 0, 1]
    fit = fit_model(np.c_[[0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2], x], y, method=method, epochs=epochs)
    expected = fit_model(x, y, method=method, epochs=epochs)
    assert fit.coef[0] == 0 and fit.reason == expected.reason
    assert fit.coef[1] == pytest.approx(expected.coef[0], rel=1e-5)


@pytest.mark.parametrize(
    "column, is_constant",
    [
        ([0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2], True),
        (1e250 * np.array([0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2]), True),
        (np.float32([1, 1, 0.99999994, 1.0000001]), True),
        (np.float32([1, 1, 0.9999, 1.0001]), False),
        (1.7e15 + np.array([0, 3, 1, 2]), False),  # Microseconds since 1970.
        (1.7e9 + np.array([0, 0.03, 0.01, 0.02]), False),  # Seconds since 1970.
    ],
)
def test_only_rounding_counts_as_constant(column, is_constant):
    X = np.column_stack([column, np.float32([1, 2, 3, 7])])
    assert (fit_linear(X, [1, 2, 3.5, 7], "exact").coef[0] == 0) == is_constant


@pytest.mark.parametrize(
    "X, y", [([[1, 0, 1], [1, 1, 0], [1, 2, 2], [1, 4, 1]], [0, 3, 4, 8]), digits()]
)
@pytest.mark.parametrize("method", ["momentum", "exact"])
def test_a_constant_column_does_not_prevent_convergence(X, y, method):
    fit = fit_linear(X, y, method)
    assert fit.status == "converged"
    np.testing.assert_allclose(fit.coef, LinearRegression().fit(X, y).coef_, 1e-6, 1e-10)
