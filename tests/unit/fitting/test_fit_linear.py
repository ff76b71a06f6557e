"""fit_linear against exact rational arithmetic, lstsq and steps worked out by hand."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecture_utils import penguins
from lecture_utils.fitting.curvature import estimate_top_eigenvalue
from lecture_utils.fitting.linear import fit_linear

METHODS = ["momentum", "batch", "sgd", "minibatch", "exact"]
rational = np.vectorize(Fraction, otypes=[object])


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def coefficients(fit):
    return np.append(fit.intercept, fit.coef)


def truth(X, y):
    """The least-squares answer with no rounding, and how far rounding y could move it."""
    A = rational(with_ones(X))
    n = A.shape[1]
    M = np.column_stack([A.T @ A, A.T])
    for j in range(n):
        M[j] /= M[j, j]
        for i in set(range(n)) - {j}:
            M[i] -= M[i, j] * M[j]
    inverse = M[:, n:]
    return (inverse @ rational(y)).astype(float), 3e-14 * abs(inverse.astype(float)) @ abs(y)


def table(m=60, d=3, noise=1.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, d)) + rng.normal(size=(m, 1))
    y = 4 + X @ rng.normal(size=d) + noise * rng.normal(size=m)
    return (X + 5) * 10.0 ** rng.integers(-3, 4, d), y


def tenth_degree():
    """As hard as NIST's Filip: the standardised columns have a condition number over 1e9."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-9, -3, 82)
    return x[:, None] ** np.arange(1, 11), np.tanh(x + 6) + 0.03 * rng.normal(size=82)


def test_the_known_answer_of_lesson_05():
    rng = np.random.RandomState(42)
    x = rng.rand(100, 1)
    fit = fit_linear(x, 4 + 3 * x + rng.rand(100, 1), "batch", epochs=1000, step=0.271828)
    assert coefficients(fit) == pytest.approx([4.51359766, 2.96646836], abs=1e-8)
    assert (fit.status, fit.epochs) == ("stopped", 1000)


@pytest.mark.parametrize("method", ["momentum", "batch", "exact"])
@pytest.mark.parametrize("x_unit, y_unit", [(1, 1), (1e200, 1e100), (1e-200, 1e-150), (1e-9, 1e9)])
def test_six_digits_in_any_units(method, x_unit, y_unit):
    X, y = table()
    fit = fit_linear(X * x_unit, y * y_unit, method)
    assert fit.status == "converged"
    np.testing.assert_allclose(coefficients(fit), truth(X * x_unit, y * y_unit)[0], rtol=1e-6)


@pytest.mark.parametrize("method", ["momentum", "exact"])
def test_wampler1(method):
    X = np.arange(21.0)[:, None] ** np.arange(1, 6)
    fit = fit_linear(X, 1 + X.sum(axis=1), method)
    assert fit.status == "converged"
    np.testing.assert_allclose(coefficients(fit), 1, rtol=1e-6)


@pytest.mark.parametrize("method", ["momentum", "batch"])
def test_a_hopeless_descent_gives_up_early_and_points_to_exact(method):
    fit = fit_linear(*tenth_degree(), method)
    assert fit.status == "stopped" and fit.epochs <= 1000
    assert '"exact"' in fit.message
    assert "intercept" not in repr(fit) + fit._repr_html_()


@pytest.mark.parametrize("row_count", [200, 201, 400])
def test_exact_converges_on_a_wide_table_of_correlated_columns(row_count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, 200)).cumsum(axis=1).cumsum(axis=1)
    y = rng.normal(size=row_count)
    fit = fit_linear(X, y, "exact")
    expected = with_ones(X) @ np.linalg.lstsq(with_ones(X), y)[0]
    assert fit.status == "converged"
    np.testing.assert_allclose(fit.predict(X), expected, atol=1e-6)


@pytest.mark.parametrize("copies", [1, 500])
def test_exact_is_right_where_descent_is_hopeless(copies):
    X, y = tenth_degree()
    fit = fit_linear(np.tile(X, (copies, 1)), np.tile(y, copies), "exact")
    assert fit.status == "converged" and "unique" not in fit.message
    np.testing.assert_allclose(coefficients(fit), truth(X, y)[0], rtol=1e-6)


def test_whether_exact_converges_does_not_depend_on_the_order_of_the_rows():
    X, y = tenth_degree()
    right = truth(X, y)[0]
    for rows in np.random.default_rng(0).permuted(np.tile(np.arange(82), (40, 1)), axis=1):
        fit = fit_linear(X[rows], y[rows], "exact")
        assert fit.status == "converged"
        np.testing.assert_allclose(coefficients(fit), right, rtol=1e-6)


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 10**6), st.sampled_from(METHODS), st.sampled_from([0, 1, 2, 6, 9, 12]))
def test_converged_is_never_wrong(seed, method, alike):
    rng = np.random.default_rng(seed)
    d = rng.integers(1, 5)
    m = d + rng.integers(3, 15)
    X = rng.normal(size=(m, 1)) + rng.normal(size=(m, d)) / 10**alike + rng.choice([0, 50])
    y = X @ (rng.normal(size=d) * rng.choice([1, 1e-7, 0], d)) + rng.choice([0, 1, 1e9])
    y += rng.choice([0, 1e-6, 1]) * rng.normal(size=m)
    X *= 10 ** rng.uniform(-20, 20, d)
    if method == "batch" and alike in (1, 2):
        method = "momentum"  # plain descent would take seconds
    fit = fit_linear(X, y, method)
    if fit.status != "converged":
        beyond_batch = method == "batch" and np.linalg.cond(np.atleast_2d(np.corrcoef(X.T))) > 2e4
        assert method in ("sgd", "minibatch") or alike > 2 or beyond_batch
    elif "repeat" in fit.message:
        assert alike == 12
    else:
        best, floor = truth(X, y)
        assert (abs(coefficients(fit) - best) <= 1e-6 * abs(best) + floor).all()


def test_where_rounding_hides_the_sixth_digit_the_error_bounds_hold():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12, 1)) + 1e-11 * rng.normal(size=(12, 2))
    fit = fit_linear(X, y := rng.normal(size=12), "exact")
    assert (fit.status, fit.reason) == ("stopped", "rounding")
    bounds = [float(text.split(" ± ")[1]) for text in fit.shown]
    assert (abs(coefficients(fit) - truth(X, y)[0]) <= bounds).all()


@pytest.mark.parametrize("method", ["momentum", "exact"])
def test_a_column_far_from_zero_keeps_its_digits(method):
    fit = fit_linear(1e15 + np.arange(10), 3.0 * np.arange(10), method)
    assert coefficients(fit) == pytest.approx([-3e15, 3], rel=1e-7)


@pytest.mark.parametrize("method", ["momentum", "batch", "exact"])
@pytest.mark.parametrize("m", [40, 70_000])
@pytest.mark.parametrize("extra", ["ones", "tenths", "copy", "fahrenheit", "dummies"])
def test_needless_columns_give_right_predictions_and_a_word(method, m, extra):
    X, y = table(m)
    columns = {
        "ones": np.ones(m),
        "tenths": np.full(m, 0.1),
        "copy": X[:, 0],
        "fahrenheit": X[:, 1] * 1.8 + 32,
        "dummies": np.eye(3)[np.arange(m) * 3 // m],
    }[extra]
    needed = with_ones(np.column_stack([X, columns[:, 1:]]) if extra == "dummies" else X)
    fit = fit_linear(X := np.column_stack([X, columns]), y, method)
    assert fit.status == "converged" and "not unique" in fit.message
    np.testing.assert_allclose(fit.predict(X), needed @ np.linalg.lstsq(needed, y)[0], atol=1e-5)


@pytest.mark.parametrize("method", ["momentum", "exact"])
@pytest.mark.parametrize("m, d", [(1, 1), (5, 5), (10, 300)])
def test_more_coefficients_than_rows(method, m, d):
    X, y = table(m, d)
    fit = fit_linear(X, y, method)
    assert fit.status == "converged" and "not unique" in fit.message
    np.testing.assert_allclose(fit.predict(X), y, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_constant_labels(method):
    fit = fit_linear([1, 2, 4], [0.1, 0.1, 0.1], method)
    assert (fit.status, fit.intercept, fit.coef[0]) == ("converged", 0.1, 0)


@pytest.mark.parametrize("method, beta", [("batch", 0), ("momentum", 0.9)])
@pytest.mark.parametrize("step", [0.05, lambda k: 0.1 / (k + 1)])
def test_epochs_are_the_lessons_steps_on_standardised_columns(method, beta, step):
    X, y = table()
    Z = with_ones((X - X.mean(axis=0)) / X.std(axis=0))
    a, v, losses = np.array([y.mean(), 0, 0, 0]), 0, [y.var()]
    for k in range(7):
        g = 2 * Z.T @ (Z @ a - y) / len(y)
        v = beta * v + g
        a = a - (step(k) if callable(step) else step) * (g + beta * v)
        losses.append(np.mean((Z @ a - y) ** 2))
    fit = fit_linear(X, y, method, epochs=7, step=step)
    np.testing.assert_allclose(fit.predict(X), Z @ a, rtol=1e-11)
    np.testing.assert_allclose(fit.losses, losses, rtol=1e-11)


@pytest.mark.parametrize("method", ["batch", "momentum"])
@pytest.mark.parametrize("step", [None, 0.02])
def test_without_epochs_the_steps_are_the_lessons_too(method, step):
    X, y = table()
    Z = with_ones((X - X.mean(axis=0)) / X.std(axis=0))
    mu, *_, L = np.linalg.eigvalsh(2 * Z.T @ Z / len(y))
    beta = 0.9 if step else (np.sqrt(L / mu) - 1) / (np.sqrt(L / mu) + 1)
    beta *= method == "momentum"
    fit = fit_linear(X, y, method, step=step)
    a, v, losses = np.array([y.mean(), 0, 0, 0]), 0, [y.var()]
    for _ in range(fit.epochs):
        g = 2 * Z.T @ (Z @ a - y) / len(y)
        v = beta * v + g
        a = a - (step or 1 / L) * (g + beta * v)
        losses.append(np.mean((Z @ a - y) ** 2))
    assert fit.status == "converged" and fit.epochs > 20
    np.testing.assert_allclose(fit.losses, losses, rtol=1e-10)
    np.testing.assert_allclose(fit.predict(X), Z @ a, rtol=1e-11)


@pytest.mark.parametrize("method", METHODS[:4])
@pytest.mark.parametrize("epochs", [0, 1, 40])
@pytest.mark.parametrize("y", [[1, 3, 5, 7], [1, 0, 0, 1], [0.3, 0.1, 0.1, 0.3]])
def test_given_epochs_are_all_run_and_never_converged(method, epochs, y):
    fit = fit_linear([0, 1, 2, 3], y, method, epochs)
    assert (fit.status, fit.epochs) == ("stopped", epochs)
    assert fit.losses[-1] == pytest.approx(np.mean((fit.predict([0, 1, 2, 3]) - y) ** 2))


@pytest.mark.parametrize("epochs", [None, 300])
@pytest.mark.parametrize(
    "method, step", [("batch", 1.001), ("batch", 1e300), ("momentum", 3), ("sgd", 3)]
)
def test_too_long_a_step_diverges(method, step, epochs):
    fit = fit_linear(*table(d=1), method, epochs, step=step)  # one column: the limit is 1
    assert fit.status == "diverged" and "intercept" not in repr(fit)


def test_too_short_a_step_is_not_converged():
    fit = fit_linear(*table(), "batch", step=1e-9)
    assert (fit.status, fit.reason, fit.epochs, fit.shown) == ("stopped", "unfinished", 1000, [])


@pytest.mark.parametrize("d", [1, 7, 9, 200])
def test_the_estimate_of_L_is_close_enough_for_a_stable_step(d):
    A = np.random.default_rng(d).normal(size=(500, d))
    assert 0.85 < 500 * estimate_top_eigenvalue(A) / np.linalg.norm(A, 2) ** 2 < 1 + 1e-12


def test_the_display_has_names_and_no_rounding_noise():
    birds = penguins().dropna()
    fit = fit_linear(birds[["flipper_length_mm"]], birds.body_mass_g)
    slope = np.polyfit(birds.flipper_length_mm, birds.body_mass_g, 1)[0]
    assert repr(fit).split()[-2:] == ["flipper_length_mm", f"{slope:.6g}"]
    x = np.linspace(0.1, 3, 30)
    for arguments in ["exact"], ["momentum"], ["momentum", 2000]:
        shown = repr(fit_linear(np.column_stack([x, np.sin(5 * x)]), 0.7 * x, *arguments))
        assert shown.split()[-6:] == ["intercept", "0", "x1", "0.7", "x2", "0"]


def test_a_wide_fit_has_a_short_display():
    assert len(repr(fit_linear(*table(10, 300))).splitlines()) < 35


def test_one_feature_takes_one_iteration_whatever_the_rounding():
    tables = np.random.default_rng(0).normal(50, 15, (100, 2, 7)).round()
    assert {len(fit_linear(x, y).losses) for x, y in tables} == {2}
