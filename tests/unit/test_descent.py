import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize, rosen, rosen_der

from lecture_utils.descent import gradient_descent
from lecture_utils.losses import mse, mse_gradient
from lecture_utils.rules import adam, momentum

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)
SHAPES = [
    (lambda t: t * t, lambda t: 2 * t),
    (np.sin, np.cos),
    (lambda t: -np.exp(-t * t), lambda t: 2 * t * np.exp(-t * t)),
    (lambda t: np.hypot(1, t), lambda t: t / np.hypot(1, t)),
    (lambda t: np.exp(t) - t, np.expm1),
]


def square(x):
    return np.sum(x * x)


def twice(x):
    return 2 * x


@st.composite
def problems(draw):
    """A curve of any height and width, far from the origin or not, with a tol to match."""
    f, grad = draw(st.sampled_from(SHAPES))
    height, width = 10.0 ** draw(st.integers(-9, 9)), 10.0 ** draw(st.integers(-6, 6))
    centre = width * draw(st.sampled_from([0, 1, 1e3, 1e6]))
    lift = draw(st.sampled_from([0, 1, 1e4, 1e8]))
    return (
        lambda x: height * (lift + f((x - centre) / width)),
        lambda x: height / width * grad((x - centre) / width),
        centre + width * draw(st.floats(0.2, 1.5)),
        1e-5 * height / width,
    )


def test_fixed_steps_follow_the_closed_form():
    bends, x0 = np.array([1.0, 7.0]), np.array([3, -2])
    run = gradient_descent(lambda x: bends @ x**2 / 2, x0, lambda x: bends * x, 0.2)
    expected = x0 * (1 - 0.2 * bends) ** np.arange(run.steps + 1)[:, None]
    np.testing.assert_allclose(run.path, expected, rtol=1e-12)
    np.testing.assert_allclose(run.values, expected**2 @ bends / 2, rtol=1e-12)
    slopes = np.linalg.norm(bends * expected, axis=1)
    assert run.status == "converged" and slopes[-1] <= 1e-6 < slopes[-2]


def test_a_schedule_counts_from_zero():
    run = gradient_descent(square, 1.0, twice, lambda k: 0.5 / (k + 2), max_steps=9)
    np.testing.assert_allclose(run.path, 1 / np.arange(1, 11))
    assert run.status == "stopped" and isinstance(run.x, float)


def test_the_known_regression_and_its_step_limit():
    random = np.random.RandomState(42)
    x = random.rand(100, 1)
    X, y = np.c_[np.ones(100), x], (4 + 3 * x + random.rand(100, 1)).ravel()

    def descend(step, **options):
        f, grad = lambda a: mse(a, X, y), lambda a: mse_gradient(a, X, y)
        return gradient_descent(f, [0, 0], grad, step, **options)

    answer = descend(0.271828, tol=0, max_steps=1000).x
    np.testing.assert_allclose(answer, [4.51359766, 2.96646836], atol=1e-8)
    assert [descend(step).status for step in (0.807, 0.809)] == ["converged", "diverged"]


@pytest.mark.parametrize("grad", [rosen_der, None])
def test_backtracking_agrees_with_scipy(grad):
    run = gradient_descent(rosen, [-1.2, 1], grad, tol=1e-3, max_steps=50_000)
    assert run.status == "converged" and (np.diff(run.values) <= 0).all()
    np.testing.assert_allclose(run.x, minimize(rosen, [-1.2, 1], jac=rosen_der).x, atol=5e-3)


@seeded
@given(problems())
def test_a_healthy_problem_converges_at_any_scale(problem):
    f, grad, x0, tol = problem
    run = gradient_descent(f, x0, grad, tol=tol, max_steps=300)
    assert run.status == "converged" and abs(grad(run.x)) <= tol


@seeded
@given(problems(), st.sampled_from([None, 1e-3, 0.5]))
def test_converged_means_that_the_true_gradient_is_small(problem, fault):
    f, grad, x0, tol = problem
    offered = fault and (lambda x: grad(x) - fault * grad(x0))
    run = gradient_descent(f, x0, offered, tol=tol, max_steps=100)
    assert run.status != "converged" or abs(grad(run.x)) <= 2 * tol


@seeded
@given(st.integers(0, 999), st.integers(0, 3), st.booleans())
def test_cancellation_in_f_does_not_stall_backtracking(seed, digits, lifted):
    random = np.random.default_rng(seed)
    Q = np.linalg.qr(random.normal(size=(4, 4)))[0]
    A, answer = Q * [1, 3, 10, 30] @ Q.T, random.normal(size=4) * 10**digits
    b = A @ answer
    lift = lifted * answer @ b / 2
    run = gradient_descent(lambda x: x @ A @ x / 2 - b @ x + lift, np.zeros(4), lambda x: A @ x - b)
    assert run.status == "converged"
    np.testing.assert_allclose(run.x, answer, rtol=0, atol=2e-6)


@pytest.mark.parametrize(
    "f, x0, answer",
    [
        (lambda x: -np.exp(-((x - 1e6) ** 2)), 1e6 + 0.5, 1e6),
        (lambda x: 100 * (np.exp(x - 1000) - (x - 1000)), 1001, 1000),
        (lambda x: 1e8 + (x - 3) ** 2, 0, 3),
        (lambda x: x - math.log(x), 50, 1),
        (lambda x: x - 1e-3 * np.log(x), 1, 1e-3),
        (lambda x: max(abs(x) - 1, 0) ** 2, 0.9, 0.9),
    ],
)
def test_converges_without_a_gradient(f, x0, answer):
    run = gradient_descent(f, x0)
    assert run.status == "converged" and run.x == pytest.approx(answer, rel=0, abs=1e-5)


@pytest.mark.parametrize("f", [math.log, np.log, lambda x: float(x) ** 0.5])
def test_backtracking_never_leaves_the_domain(f):
    run = gradient_descent(lambda x: 10 * x - f(x), 3.0)
    assert run.status == "converged" and (run.path > 0).all()


@pytest.mark.parametrize(
    "f, x0, grad, step, status, reason",
    [
        (square, 1, twice, 1.5, "diverged", "not_finite"),
        (square, 1, twice, 1.00001, "diverged", "growing"),
        (square, 1, lambda x: -2 * x, 1e-6, "diverged", "growing"),
        (lambda x: x, 0, lambda x: -1, 0.1, "diverged", "growing"),
        (math.cosh, 3, math.sinh, 5, "diverged", "not_finite"),
        (lambda x: x - math.log(x), 3, lambda x: 1 - 1 / x, 5, "diverged", "not_finite"),
        (square, 1, lambda x: 2 * x if x > 0.5 else math.nan, 0.1, "diverged", "not_finite"),
        (square, 1, lambda x: 2 * x if x > 0.5 else 1j, 0.1, "diverged", "not_finite"),
        (np.tanh, 0, lambda x: 1e10 / np.cosh(x) ** 2, 1e300, "diverged", "not_finite"),
        (lambda x: 3 * x, 0, None, None, "diverged", "unbounded"),
        (square, 1, twice, 1, "stopped", "cycle"),
        (square, 1, twice, 1e-20, "stopped", "stuck"),
        (square, 1, twice, 1e-4, "stopped", "out_of_steps"),
        (square, 1, lambda x: -2 * x, None, "stopped", "stalled"),
        (square, 1, lambda x: 0, 0.1, "stopped", "wrong_gradient"),
        (square, [1, 1], lambda x: [2 * x[0], 0], 0.1, "stopped", "wrong_gradient"),
        (lambda x: 1e-5 * (x - 1) ** 2, 0, lambda x: 2e-5 * x, 1, "stopped", "wrong_gradient"),
        (lambda x: 1e20 + x * x, 1, None, 0.1, "stopped", "poor_estimate"),
    ],
)
def test_a_failure_is_named(f, x0, grad, step, status, reason):
    run = gradient_descent(f, x0, grad, step, max_steps=2000)
    assert (run.status, run.reason) == (status, reason)
    assert np.isfinite(run.path).all() and np.isfinite(run.values).all()


@pytest.mark.parametrize("step", [None, 0.1])
@pytest.mark.parametrize("x0", [0.3, 1, 3])
@pytest.mark.parametrize(
    "f",
    [
        lambda x: (1e16 + x * x) - 1e16,
        lambda x: 1e3 + np.float32(x) ** 2,
        lambda x: round(x * x, 3),
        lambda x: 1e12 + x * x,
    ],
)
def test_a_slope_lost_in_rounding_is_not_taken_for_a_minimum(f, x0, step):
    run = gradient_descent(f, x0, step=step, max_steps=300)
    assert run.status != "converged" or abs(2 * run.x) <= 2e-6


def test_the_gradient_of_half_the_loss_converges():
    run = gradient_descent(square, 1.0, lambda x: x, 0.1)
    assert run.status == "converged" and abs(run.x) <= 1e-6


@pytest.mark.parametrize(
    "f, low, high, minimiser",
    [
        (lambda x: x**3 - 3 * x, -0.95, 50, 1),
        (lambda x: (x - 100) ** 3 - 3 * (x - 100), 99.1, 104, 101),
        (lambda x: x + 1 / x, 0.01, 300, 1),
        (lambda x: x**2 + 16 / x, 0.1, 100, 2),
        (lambda x: x * np.log(x), 0.01, 100, 1 / np.e),
        (lambda x: x**4 - 3 * x**2 + x, 0.2, 3, 1.1309011),
        (lambda x: 3 * x**4 - 16 * x**3 + 18 * x**2, -2, 0.95, 0),
        (lambda x: -x * np.exp(-x), -3, 6, 1),
        (np.cos, 0.05, 6.2, np.pi),
    ],
)
def test_a_textbook_problem_ends_at_the_minimum_beside_its_start(f, low, high, minimiser):
    ends = [gradient_descent(f, x0).x for x0 in [*np.linspace(low, high, 25), low / 2 + high / 2]]
    np.testing.assert_allclose(ends, minimiser, atol=1e-5)


def test_args_go_to_f_and_grad():
    X, y = np.c_[np.ones(4), np.arange(4)], np.array([1, 3, 5, 7])
    for grad in mse_gradient, None:
        run = gradient_descent(mse, [0, 0], grad, args=(X, y))
        np.testing.assert_allclose(run.x, [1, 2], atol=1e-5)
    assert gradient_descent(lambda x, c: (x - c) ** 2, 0, args=3).x == pytest.approx(3, abs=1e-6)


def test_a_leap_onto_a_plateau_says_that_f_rose():
    assert "higher" in gradient_descent(*SHAPES[2][:1], 0.5, SHAPES[2][1], 50).message


@seeded
@given(st.floats(0.01, 0.999), st.sampled_from([0.5, 0.9, 0.99]), st.integers(1, 60))
def test_a_stable_run_cut_short_has_not_diverged(share, beta, steps):
    for rule, step in (None, share), (momentum(beta), share * (1 + beta)), (adam(), share):
        run = gradient_descent(square, 0.1, twice, step, max_steps=steps, rule=rule)
        assert run.status != "diverged"


@pytest.mark.parametrize(
    "change, error, words",
    [
        ({"step": -0.1}, ValueError, "step"),
        ({"step": 0}, ValueError, "step"),
        ({"step": "big"}, TypeError, "step"),
        ({"step": lambda k: 0.1 - k}, ValueError, r"step\(1\)"),
        ({"x0": [1, math.nan]}, ValueError, "x0"),
        ({"x0": []}, ValueError, "x0"),
        ({"x0": ["1", "2"]}, TypeError, "x0"),
        ({"x0": [[1], [2, 3]]}, TypeError, "x0"),
        ({"grad": lambda x: x[:, None]}, ValueError, "grad returned shape"),
        ({"grad": lambda x: None}, TypeError, "return"),
        ({"f": lambda x: x}, ValueError, "one number"),
        ({"f": lambda x: math.nan}, ValueError, "f is not finite"),
        ({"f": 3}, TypeError, "f must be a function"),
        ({"tol": -1}, ValueError, "tol"),
        ({"max_steps": 2.5}, ValueError, "max_steps"),
        ({"rule": momentum(), "step": None}, ValueError, "needs a step"),
    ],
)
def test_bad_input_is_refused_by_name(change, error, words):
    with pytest.raises(error, match=words):
        gradient_descent(**{"f": square, "x0": [1, 2], "grad": twice, "step": 0.1} | change)


def test_in_place_functions_change_neither_the_start_nor_the_path():
    def doubled_in_place(x):
        x *= 2
        return x

    x0 = np.ones((2, 3))
    run = gradient_descent(square, x0, doubled_in_place, 0.25, max_steps=2)
    assert (x0 == 1).all() and run.path[:, 1, 2].tolist() == [1, 0.5, 0.25]


def test_watch_sees_each_step_and_can_end_the_run():
    seen = []
    run = gradient_descent(square, 8, twice, 0.25, watch=lambda k, x: seen.append((k, x)) or k == 2)
    assert seen == [(1, 4), (2, 2)] and run.status == "stopped"


def test_a_long_run_in_high_dimension_keeps_a_thinned_path():
    tracemalloc.start()
    run = gradient_descent(square, np.ones(20_000), twice, 1e-4, max_steps=1001)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6 and len(run.values) == 1002
    assert run.path_steps[0] == 0 and run.path_steps[-1] == 1001
    np.testing.assert_allclose(run.path[:, 0], (1 - 2e-4) ** run.path_steps)


def test_a_fixed_step_calls_f_and_grad_once_each():
    calls = []
    f, grad = lambda x: calls.append("f") or x * x, lambda x: calls.append("grad") or 2 * x
    run = gradient_descent(f, 1.0, grad, 0.01)
    assert calls.count("grad") == run.steps + 2 and calls.count("f") <= run.steps + 5


def test_a_diverged_run_shows_no_answer():
    assert "f(x)" in repr(gradient_descent(square, 1, twice, 0.1))
    assert "f(x)" not in gradient_descent(square, 1, twice, 2)._repr_html_()
