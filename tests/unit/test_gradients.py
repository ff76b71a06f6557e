import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import rosen, rosen_der

from lecture_utils import check_gradient
from lecture_utils.core.numerics import measure_derivative
from lecture_utils.gradients import EstimatedGradient

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
SHAPES = [
    (np.sin, np.cos),
    (lambda t: t**4 + t, lambda t: 4 * t**3 + 1),
    (lambda t: np.exp(-t * t), lambda t: -2 * t * np.exp(-t * t)),
    (np.log, lambda t: 1 / t),
]


DIFFERENCES = "sign", "factor", "differs", "differs_nearby"


def assert_right(check):
    """A right gradient agrees, unless it is so large that its rounding could hide a term."""
    assert check or (check.reason == "rounding" and np.abs(check.given).max() > 1e3), check


@st.composite
def curves(draw):
    """A curve of any height and width, its slope, and a point where that is not zero."""
    f, grad = draw(st.sampled_from(SHAPES))
    height, width = 10.0 ** draw(st.integers(-10, 10)), 10.0 ** draw(st.integers(-7, 7))
    centre = width * draw(st.sampled_from([0, 1, 1e3, 1e6]))
    offset = draw(st.sampled_from([0, 1, 1e4]))
    return (
        lambda x: height * (offset + f((x - centre) / width)),
        lambda x: height / width * grad((x - centre) / width),
        centre + width * draw(st.floats(0.1, 1.4)),
    )


def test_the_estimate_matches_scipys_formula():
    x = np.array([-1.2, 1.0, 0.3])
    np.testing.assert_allclose(EstimatedGradient(rosen)(x), rosen_der(x), rtol=1e-7)


@seeded
@given(curves())
def test_the_error_bound_holds_and_is_tight(curve):
    f, grad, x = curve
    slope, error, _ = measure_derivative(f, x, 1.0)
    assert abs(slope - grad(x)) <= error < 1e-3 * abs(slope)


@seeded
@given(curves(), st.sampled_from([-1, 0, 0.5, 1.01]))
def test_right_passes_and_wrong_fails_at_any_scale(curve, factor):
    f, grad, x = curve
    assert_right(check_gradient(f, grad, x))
    assert check_gradient(f, lambda x: factor * grad(x), x).reason in DIFFERENCES


@seeded
@given(st.integers(0, 9999), st.sampled_from([0, 1e-4, 1]), st.sampled_from([0, 1e-3]))
def test_a_regression_in_mixed_units_never_differs_even_at_its_answer(seed, distance, penalty):
    random = np.random.default_rng(seed)
    X = random.normal(size=(30, 4)) * 10.0 ** random.integers(-3, 4, 4)
    answer = random.normal(size=4) * 10.0 ** random.integers(-3, 6, 4)
    y = X @ answer
    check = check_gradient(
        lambda a: np.mean((X @ a - y) ** 2) + penalty * a @ a,
        lambda a: X.T @ (X @ a - y) / 15 + 2 * penalty * a,
        answer * (1 + distance * random.normal(size=4)),
    )
    assert check.reason in ("agrees", "rounding")


@pytest.mark.parametrize("a", [[0, 0], [0.3, -1.2], [5e4, 150]])
@pytest.mark.parametrize("unit", [1e-3, 1, 1e3, 1e9])
def test_a_missing_penalty_never_agrees_however_large_the_prices(a, unit):
    X = np.c_[np.ones(5), [850, 1200, 1500, 2100, 3000]]
    y = unit * np.array([180_000, 240_000, 265_000, 380_000, 495_000])

    def f(a):
        return np.mean((X @ a - y) ** 2) + 0.1 * a @ a

    missing = check_gradient(f, lambda a: 0.4 * X.T @ (X @ a - y), a)
    right = check_gradient(f, lambda a: 0.4 * X.T @ (X @ a - y) + 0.2 * a, a)
    assert not missing and right.reason in ("agrees", "rounding")
    if unit <= 1:
        assert right and missing.reason in DIFFERENCES
        assert all(len(set(row)) == 3 for row in missing.card().table)


def test_a_numerical_or_single_precision_gradient_agrees():
    assert check_gradient(rosen, EstimatedGradient(rosen), [-1.2, 1])
    assert check_gradient(rosen, lambda x: rosen_der(x).astype("float32"), [-1.2, 1])


def test_a_small_wrong_coordinate_is_found_beside_a_huge_right_one():
    result = check_gradient(
        lambda x: 1e6 * x[0] ** 2 + 1e-3 * x[1] ** 2, lambda x: [2e6 * x[0], 1e-3 * x[1]], [1, 1]
    )
    assert result.agrees.tolist() == [True, False] and "x[1]" in repr(result)


def test_single_precision_is_no_fault():
    def f(x):
        return np.sum(np.sin(x.astype("float32")) ** 2)

    assert check_gradient(f, lambda x: np.sin(2 * x), [0.4, -1.1])
    assert not check_gradient(f, lambda x: 1.1 * np.sin(2 * x), [0.4, -1.1])


@pytest.mark.parametrize(
    "f, grad, x",
    [(abs, np.sign, 1e-7), (math.log, lambda x: 1 / x, 1e-30), (np.exp, np.exp, 700)],
)
def test_extreme_points(f, grad, x):
    assert_right(check_gradient(f, grad, x))
    assert check_gradient(f, lambda x: 1.01 * grad(x), x).reason in DIFFERENCES


@pytest.mark.parametrize(
    "f, grad, x, reason, text",
    [
        (rosen, lambda x: -rosen_der(x), [2, 1], "sign", "wrong sign"),
        (rosen, lambda x: rosen_der(x) / 2, [2, 1], "factor", "0.5 times"),
        (rosen, lambda x: [1, math.nan], [2, 1], "not_finite", "x[1]"),
        (rosen, rosen_der, [1, 1], "agrees", "2 coordinates"),
        (rosen, lambda x: 0 * x, [1, 1], "differs_nearby", "nearby"),
        (lambda x: 1e20 + x * x, lambda x: 0, 1, "rounding", "rounding"),
        (lambda x: x**1.5, lambda x: 1.5 * x**0.5, 0, "edge", "domain"),
    ],
)
def test_the_message_says_how(f, grad, x, reason, text):
    result = check_gradient(f, grad, x)
    assert (bool(result), result.reason) == (reason == "agrees", reason) and text in repr(result)


def test_bad_input_is_refused_by_name():
    with pytest.raises(TypeError, match="grad"):
        check_gradient(rosen, None, [1, 2])
    with pytest.raises(ValueError, match="shape"):
        check_gradient(rosen, lambda x: 1.0, [1, 2])
    with pytest.raises(ValueError, match="finite"):
        check_gradient(np.log, lambda x: 1 / x, -1)


def test_a_wrong_penalty_that_vanishes_at_zero_is_found_nearby():
    def f(a, penalty):
        return np.sum((a - 3) ** 2) + penalty * a @ a

    assert check_gradient(f, lambda a, penalty: 2 * (a - 3 + penalty * a), [0, 0], args=(0.01,))
    result = check_gradient(f, lambda a, penalty: 2 * (a - 3) + penalty * a, [0, 0], args=(0.01,))
    assert not result and result.reason == "differs_nearby" and result.x.all()


def test_one_number_is_not_called_a_factor_unless_it_holds_at_both_points():
    assert check_gradient(lambda x: x**4, lambda x: 4 * x**2, 2).reason == "differs"
    assert check_gradient(lambda x: x**4, lambda x: x**3, 2).factor == pytest.approx(0.25)
