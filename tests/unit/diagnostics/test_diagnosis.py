import itertools
import math
import re
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import rosen, rosen_der
from scipy.special import expit
from sklearn.linear_model import Lasso

from lecture_utils import check_gradient, diagnose, gradient_descent, nesterov, penguins
from lecture_utils.losses import logistic_gradient, logistic_loss, mse, mse_gradient

x = np.arange(4.0)
y = 1 + 2 * x
ONES = np.ones(4)
X, FAR = np.c_[ONES, x], np.c_[ONES, 1e6 + x]


def make_regression(X=X, y=y, loss=mse, gradient=mse_gradient):
    return lambda a: loss(a, X, y), np.zeros(X.shape[1]), lambda a: gradient(a, X, y)


def make_classification(x, labels, loss=logistic_loss):
    return make_regression(np.c_[np.ones(len(x)), x], np.array(labels), loss, logistic_gradient)


def naive_log_loss(a, X, y):
    p = 1 / (1 + np.exp(-X @ a))
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def zero_one_loss(a, X, y):
    return np.mean((X @ a > 0) != y)


def sum_rows(function):
    return lambda a, X, y: len(y) * function(a, X, y)


def signed_loss(a, X, y):
    return np.mean(np.logaddexp(0, -y * (X @ a)))


def make_lasso(penalty):
    X = np.random.default_rng(0).normal(size=(30, 3))
    y = X @ [2, 0, -1]
    return (
        lambda a: mse(a, X, y) + penalty * abs(a).sum(),
        np.zeros(3),
        lambda a: mse_gradient(a, X, y) + penalty * np.sign(a),
    )


def accumulate_gradient(a, total=np.zeros(2)):  # noqa: B008
    total += grad(a)
    return total


def fill_zeros_like(a):
    g = np.zeros_like(a)
    g[:] = grad(a) / 4
    return g


def make_quadratic(*curvatures):
    return (
        lambda x: np.dot(curvatures, x**2) / 2,
        np.ones(len(curvatures)),
        lambda x: curvatures * x,
    )


def rosenbrock(x):
    return (1 - x[0]) ** 2 + 100 * (x[1] - x[0] ** 2) ** 2


def rosenbrock_gradient(x):
    across = 200 * (x[1] - x[0] ** 2)
    return np.array([2 * (x[0] - 1) - 2 * x[0] * across, across])


f, start, grad = make_regression()
QUARTIC = (lambda x: x**4, 10, lambda x: 4 * x**3)
BASINS = (lambda x: x**4 - 3 * x**2 + x, 2, lambda x: 4 * x**3 - 6 * x + 1)
WELL = (lambda x: -np.exp(-x * x), 0.5, lambda x: 2 * x * np.exp(-x * x))
HYPERBOLA = (lambda x: math.hypot(1, x), 5, lambda x: x / math.hypot(1, x))
BARRIER = (lambda x: x - math.log(x), 3, lambda x: 1 - 1 / x)
ROSENBROCK = (rosenbrock, [-1.2, 1], rosenbrock_gradient)
CUBIC = (lambda x: x**3 - 3 * x, 2, lambda x: 3 * x * x - 3)
CUSP = (lambda x: abs(x) ** 1.5, 1, lambda x: 1.5 * np.sign(x) * abs(x) ** 0.5)
AGES = np.arange(18.0, 73, 6)
PRESSURES = 112.5 + 0.4 * AGES
BIRDS = penguins().dropna()
TIMES = np.arange(0, 60, 5.0)
MASSES = make_classification(BIRDS.body_mass_g, BIRDS.sex == "male", naive_log_loss)
BILLS = np.c_[np.ones(len(BIRDS)), BIRDS.bill_length_mm], (BIRDS.species == "Adelie").to_numpy()
INCOMPLETE = penguins()
NAIVE = make_classification([0, 1, 2, 3], [0, 1, 0, 1], naive_log_loss)

CASES = {
    "unscaled": [
        (*make_regression(np.c_[ONES, 100 * x]), 0.1),
        (*make_regression(np.c_[AGES**0, AGES], PRESSURES), 0.01),
        (*make_regression(np.c_[AGES, AGES**0], PRESSURES)[:2], None, 0.01),
        (*make_classification(BIRDS.body_mass_g, BIRDS.sex == "male"), 0.01),
        (*make_classification(20 * BIRDS.body_mass_g, BIRDS.sex == "male"), 0.01),
        (*make_quadratic(1, 1e6), 2.1e-6),
        (*make_regression(np.c_[ONES, 2000 + x]), 1e-7),
        (*make_regression(np.c_[ONES, 2000 + x]), None),
        (*make_regression(np.c_[ONES, 100 * x]), 1e-5),
        (*make_regression(FAR), 1e-13),
        (*make_quadratic(*np.geomspace(1, 1e7, 60)), 1e-7),
        (lambda a: np.mean((a[0] * AGES + a[1] - PRESSURES) ** 2), [0, 0], None, 0.01),
    ],
    "step_too_large": [
        (f, start, grad, 0.24),
        (f, start, grad, 0.2382),
        (f, start, None, 10),
        (f, start, grad, lambda k: 0.3 + 1 / (1 + k)),
        (*make_quadratic(1, 100), 0.02),
        (*make_quadratic(*np.linspace(1, 50, 400)), 0.05),
        (*QUARTIC, 0.01),
        (*BASINS, 0.2),
        (*WELL, 50),
        (*HYPERBOLA, 3),
        (*BARRIER, 5),
        (*ROSENBROCK, 0.01),
        (*CUBIC, 0.4),
        (lambda x: x + 1 / x, 5, None, 6),
        (*make_classification([0, 1, 2, 3], [0, 1, 0, 1]), 20),
    ],
    "step_too_small": [
        (f, start, grad, 1e-7),
        (f, start, None, 1e-5),
        (f, start, grad, lambda k: 0.01 * 0.5**k),
        (*make_quadratic(1), 1e-30),
        (*QUARTIC, 1e-9),
        (*BASINS, 1e-7),
        (lambda x: (x - 1e9) ** 2, 0, lambda x: 2 * (x - 1e9), 1e-8),
        (lambda x: 1e-5 * (x - 50) ** 2, 0, None, 0.1),
    ],
    "ill_conditioned": [
        (*ROSENBROCK, 1e-3),
        (lambda a: np.mean((np.polyval(a, TIMES) - np.sin(TIMES / 10)) ** 2), np.zeros(4)),
    ],
    "kink": [
        (lambda x: abs(x - np.pi), 1.03, lambda x: np.sign(x - np.pi), 0.1),
        (abs, 1.03, None, 0.1),
        (*CUSP, 0.001),
        (*make_lasso(0.5), 0.1),
        (*make_lasso(0.5), None),
    ],
    "loose_tolerance": [(lambda x: 1e-9 * (x - 50) ** 2, 0, None, None)],
    "bad_start": [
        (np.cos, 0, None, None),
        (CUBIC[0], -2, CUBIC[2], 0.05),
        (lambda x: x - math.log(x), -1, None, None),
        (lambda x: x - np.log(x - 2), 1, None, 0.1),
        (lambda x: x - math.log(x - 200) + 0 * INCOMPLETE.size, 1, None, None),
        (lambda x: x**2 + 1 / x**2, 0, None, None),
        (lambda x: np.exp(x**2), 100, None, None),
        (lambda x: (max(x, 0) - 3) ** 2, -1, None, 0.1),
        (lambda a: np.mean((expit(BILLS[0] @ a) - BILLS[1]) ** 2), [9, 9], None, 0.1),
        (lambda x: x[0] ** 2 + (x[1] ** 2 - 1) ** 2, [2, 0], None, 0.1),
    ],
    "sign": [
        (f, start, lambda a: -grad(a), 1e-3),
        (f, start, lambda a: -grad(a) / 2, None),
        (np.cos, 1, np.sin, 0.1),
    ],
    "factor_two": [(f, start, lambda a: grad(a) / 2, 0.1)],
    "sum_not_mean": [
        (f, start, lambda a: 4 * grad(a), 0.05),
        (sum_rows(mse), start, mse_gradient, 0.05, (np.tile(X, (25, 1)), np.tile(y, 25))),
    ],
    "wrong_factor": [
        (f, start, lambda a: 3 * grad(a), 0.01),
        (f, start, lambda a: 2.6 * grad(a), 0.01),
        (lambda x: x**4, 1, lambda x: x**3, 0.1),
    ],
    "stale_point": [(f, start, lambda a: grad(start), 0.1)],
    "changing_gradient": [(f, start, accumulate_gradient, 0.01)],
    "integer_dtype": [
        (f, start, lambda a: grad(a).astype(int), 0.01),
        (lambda a: f(a) / 4, np.array([0, 1]), fill_zeros_like, 0.1),
    ],
    "wrong_gradient": [
        (f, start, lambda a: grad(a) * [1, -1], 0.1),
        (f, start, lambda a: grad(a)[::-1], 0.1),
        (f, start, lambda a: 0 * a, 0.1),
        (lambda a: f(a) + 1e-3 * a @ a, start, grad, 0.1),
        (lambda a: f(a) + 1e-3 * a @ a, start, grad, None),
        (lambda x: (x - 3) ** 2, 1, lambda x: 2 * x, 0.1),
        (lambda x: x**4, 1, lambda x: 4 * x**2, 0.01),
    ],
    "broadcast": [(f, start, lambda a: X.T @ (X @ a - y[:, None]) / 2, 0.1)],
    "wrong_form": [(lambda a: (X @ a - y) ** 2, start, None, 0.1)],
    "missing_return": [(f, start, lambda a: None, 0.1), (lambda a: None, start, None, None)],
    "missing_value": [
        (*make_regression(y=np.array([1, 3, 5, math.nan])), 0.1),
        (mse, start, None, None, (X, [1, 3, math.nan, 7])),
        (lambda a: np.mean((a - INCOMPLETE.body_mass_g.to_numpy()) ** 2), 0),
    ],
    "log_zero": [
        (NAIVE[0], [40, 0], NAIVE[2], 0.1),
        (MASSES[0], [1, 1], MASSES[2], 0.01),
        (MASSES[0], [1, 1], None, 0.01),
    ],
    "piecewise_constant": [
        *[(zero_one_loss, x0, None, 0.1, BILLS) for x0 in ([0, 0], [44, -1], [1, 1])],
        (zero_one_loss, [44, -1], logistic_gradient, 0.1, BILLS),
        (lambda x: math.floor(x) ** 2, 5.5),
    ],
    "no_minimum": [
        (lambda x: 3 * x[0] - x[1], [0, 0], lambda x: [3, -1], 0.1),
        (lambda x: 3 * x, 0, None, None),
        (lambda x: (x[0] - x[1]) ** 2 + x[0], [1, 2], None, 0.1),
        (lambda x: x**3, 1, lambda x: 3 * x * x, 0.01),
        (*make_quadratic(1, -1), 0.1),
        (lambda x: np.exp(-x), 0, lambda x: -np.exp(-x), 0.1),
        (lambda x: np.exp(-x), 0, None, None),
        (lambda x: -np.log(x), 1, lambda x: -1 / x, None),
        (np.log, 1, lambda x: 1 / x, 0.1),
        (np.log, 2, None, None),
        (math.sqrt, 2, None, None),
        (lambda x: 1 / x, 1, lambda x: -1 / x**2, 0.1),
        (*make_classification([0, 1, 1, 3], [0, 0, 1, 1]), 0.5),
        (signed_loss, start, None, None, (X, np.array([0, 1, 0, 1]))),
    ],
    "separable": [
        (*make_classification([0, 1, 2, 3], [0, 0, 1, 1]), 0.1),
        (*make_classification([0, 1, 2, 3], [0, 0, 1, 1]), None),
        (*make_classification([0, 1, 2, 3], [0, 0, 1, 1], naive_log_loss), 10),
        (*make_classification([0, 1, 2, 3], [0, 0, 1, 1], naive_log_loss), None),
        (
            sum_rows(logistic_loss),
            start,
            sum_rows(logistic_gradient),
            0.1,
            (X, np.array([0, 0, 1, 1])),
        ),
        (
            *make_classification(
                BIRDS[["bill_depth_mm", "flipper_length_mm"]], BIRDS.species == "Gentoo"
            ),
            1e-4,
        ),
    ],
    "unexplained": [
        (lambda a: np.mean((a - np.log(x - 1.5)) ** 2), 1),
        (lambda a: np.mean((a - np.log(x - 1.5)) ** 2) + 0 * INCOMPLETE.size, 1),
        (lambda a: 3.0, [1, 2]),
    ],
    None: [
        *[(f, start, g, step) for g in (grad, None) for step in (0.23, 0.1, None)],
        (f, [1, 2], grad, 0.1),
        (f, [0, 0], grad, lambda k: 5 / (k + 50)),
        (f, start, lambda a: grad(a).astype("float32"), 0.1),
        (lambda a: np.sum((a.astype("float32") - 2) ** 2), [0, 1], None, 0.1),
        (*make_regression(np.c_[X, x]), 0.05),
        (*make_regression(y=1e12 * y + [1, -1, 3, 0]), 0.1),
        (*make_regression(y=1e12 * y + [1, -1, 3, 0]), None),
        (*make_quadratic(*np.linspace(1, 50, 300)), 0.02),
        (*QUARTIC, None),
        (*BASINS, 0.01),
        (*BASINS, 0.1),
        (*WELL, 0.5),
        (*HYPERBOLA, 1),
        (*BARRIER, None),
        (*NAIVE, 0.5),
        (abs, 1.03, np.sign, None),
        (*CUBIC, 0.1),
        (lambda x: x + 1 / x, 5, None, None),
        (lambda x: max(x, 0) ** 2, 1, None, 0.1),
        (lambda x: np.exp(-x) + 1e-6 * x * x, 0, None, None),
        (lambda x: np.sum((x - 1) ** 2), np.zeros((2, 2)), lambda x: 2 * (x - 1), 0.1),
    ],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "fault, case",
    [pytest.param(k, c, id=f"{k}-{i}") for k in CASES for i, c in enumerate(CASES[k])],
)
def test_each_fault_is_told_apart_and_its_cure_works(fault, case):
    result = diagnose(*case)
    assert result.fault == fault, result
    if result.cure:
        run = gradient_descent(**dict(zip(["f", "x0", "grad", "step", "args"], case)) | result.cure)
        assert run.status == "converged" or fault == "kink"


@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(st.integers(1, 40), st.integers(-3, 6), st.sampled_from([0.5, 1.02, 30]))
def test_the_limit_of_any_quadratic_is_two_over_its_largest_eigenvalue(n, power, fraction):
    random = np.random.default_rng(n)
    B = random.normal(size=(3 * n, n))
    A, b = B.T @ B * 10.0**power, random.normal(size=n) * 10.0**power
    limit = 2 / np.linalg.eigvalsh(A)[-1]
    result = diagnose(
        lambda x: x @ A @ x / 2 - b @ x, np.ones(n), lambda x: A @ x - b, fraction * limit
    )
    assert result.fault == ("step_too_large" if fraction > 1 else None)
    assert result.limit == pytest.approx(limit, rel=1e-3)


def parse_settings(result):
    """The settings that the message spells out, as a reader would copy them."""
    pattern = r"\b(x0|step|tol|rule)=(lambda k: .*?\*\*k|\[.*?\]|[\w.+()-]+)"
    return {k: eval(v, {"nesterov": nesterov}) for k, v in re.findall(pattern, result.message)}


@pytest.mark.parametrize(
    "problem", [QUARTIC, BASINS, WELL, HYPERBOLA, BARRIER, ROSENBROCK, CUBIC, CUSP]
)
def test_the_advice_works_as_it_is_printed(problem):
    assert (
        gradient_descent(*problem, **parse_settings(diagnose(*problem, 100))).status == "converged"
    )


def test_standardising_the_ages_works_as_advised():
    assert (
        "Standardise" in diagnose(*make_regression(np.c_[AGES**0, AGES], PRESSURES), 0.01).message
    )
    z = (AGES - AGES.mean()) / AGES.std()
    w = gradient_descent(*make_regression(np.c_[AGES**0, z], PRESSURES)).x
    assert w[0] - w[1] * AGES.mean() / AGES.std() == pytest.approx(112.5)


@pytest.mark.parametrize(
    "model, answer, x0, step",
    [
        (lambda a: a[0] * np.exp(-a[1] * TIMES) + a[2], [5000, 0.05, 300], [1000, 0.1, 0], None),
        (lambda a: a[0] * np.exp(-a[1] * TIMES) + a[2], [5000, 0.05, 300], [1000, 0.1, 0], 0.01),
        (lambda a: a[0] * np.exp(-a[1] * 100 * TIMES) + a[2], [80, 7e-4, 20], [50, 1e-3, 0], 1e-3),
        (lambda a: a[0] * TIMES / (1e4 * a[1] + TIMES), [250, 2e-3], [100, 1e-3], None),
    ],
)
def test_the_printed_rescaling_cures_a_nonlinear_fit(model, answer, x0, step):
    def loss(a):
        return np.mean((model(a) - model(answer)) ** 2)

    result = diagnose(loss, x0, step=step)
    scales = np.array(eval(re.search(r"x = (\[.*?\]) \* w", result.message)[1]))
    run = gradient_descent(lambda w: loss(scales * w), x0 / scales)
    assert (result.fault, run.status) == ("unscaled", "converged")
    np.testing.assert_allclose(scales * run.x, answer, rtol=1e-5)
    np.testing.assert_array_equal(result.transform, np.diag(scales))


@pytest.mark.parametrize(
    "size, spread, fault",
    [(30, 1, "step_too_large"), (30, 1e3, "unscaled"), (70, 1, "step_too_large")],
)
def test_without_grad_the_experiments_cost_less_than_one_full_run(size, spread, fault):
    rng = np.random.default_rng(0)
    A, b = rng.normal(size=(400, size)) * np.geomspace(1, spread, size), rng.normal(size=400)
    calls = itertools.count()

    def loss(a):
        next(calls)
        residuals = A @ a - b
        return residuals @ residuals / 400

    assert diagnose(loss, np.zeros(size), step=100).fault == fault
    assert next(calls) < 10_000 * 2 * size / 3


@pytest.mark.parametrize("step", [0.1, None])
def test_the_decaying_step_finds_the_lassos_answer(step):
    X = np.random.default_rng(0).normal(size=(30, 3))
    reference = Lasso(0.25, fit_intercept=False, tol=1e-12).fit(X, X @ [2, 0, -1])
    run = gradient_descent(*make_lasso(0.5), **parse_settings(diagnose(*make_lasso(0.5), step)))
    np.testing.assert_allclose(run.x, reference.coef_, atol=1e-4)


def test_the_messages_say_where_and_what():
    assert "0.238" in repr(diagnose(f, start, grad, 0.24))
    assert "x[2]" in diagnose(rosen, [0, 1, 2], lambda x: rosen_der(x) + [0, 0, 9], 1e-4).message
    assert "2.6 times" in diagnose(f, start, lambda a: 2.6 * grad(a), 0.01).message
    assert "unique" in diagnose(*make_regression(np.c_[X, x]), 0.05).message
    assert "saddle" in diagnose(np.cos, 0).message
    assert "never moved" in diagnose(f, [1, 2], grad, 0.1).message
    assert "labels 0 and 1" in diagnose(signed_loss, start, args=(X, x % 2)).message
    healthy = diagnose(f, start, grad, 0.1)._repr_html_()
    assert "No fault" in healthy and "the loss that you meant" in healthy


def cost(m, b):
    return f(np.array([b, m]))


def cost_and_gradient(a):
    return f(a), grad(a)


def return_tuple(a):
    return grad(a)[:1], grad(a)[1]


def return_dict(a):
    return {"db": grad(a)[0], "dw": grad(a)[1:]}


def return_metrics(a):
    return {"loss": f(a), "predictions": X @ a}


def return_column(a):
    return grad(a)[:, None]


@pytest.mark.parametrize(
    "role, function, answer",
    [
        ("f", cost, [2, 1]),
        ("f", cost_and_gradient, [1, 2]),
        ("f", return_metrics, [1, 2]),
        ("grad", cost_and_gradient, [1, 2]),
        ("grad", return_tuple, [1, 2]),
        ("grad", return_dict, [1, 2]),
        ("grad", return_column, [1, 2]),
    ],
)
def test_another_shape_of_code_is_shown_a_wrapper_that_works(role, function, answer):
    given = {"f": f, "grad": None} | {role: function}
    with pytest.raises(TypeError) as error:
        gradient_descent(x0=start, **given)
    with pytest.raises(ValueError, match="lambda"):
        check_gradient(given["f"], given["grad"] or grad, start)
    assert diagnose(x0=start, **given).message == str(error.value)
    wrapper = eval(re.search(r"lambda .*?(?=\. |$)", str(error.value))[0])
    run = gradient_descent(x0=start, **given | {role: wrapper})
    np.testing.assert_allclose(run.x, answer, atol=1e-5)


Y_WITH_NAN = np.array([1, 3, math.nan, 7])


class Model:
    def __init__(self, labels):
        self.labels = labels

    def compute_loss(self, a):
        return mse(a, X, self.labels)


@pytest.mark.parametrize(
    "loss, gradient, name",
    [
        (partial(mse, X=X, y=Y_WITH_NAN), None, "y"),
        (partial(partial(mse, X=X), y=Y_WITH_NAN), None, "y"),
        (partial(lambda labels, a: mse(a, X, labels), Y_WITH_NAN), None, "labels"),
        (partial(lambda a, X: mse(a, X, Y_WITH_NAN), X=X), None, "Y_WITH_NAN"),
        (partial(lambda a, data: mse(a, *data), data=(X, Y_WITH_NAN)), None, "data[1]"),
        (
            partial(lambda a, data: mse(a, **data), data={"X": X, "y": Y_WITH_NAN}),
            None,
            "data['y']",
        ),
        (lambda a, labels=Y_WITH_NAN: mse(a, X, labels), None, "labels"),
        (Model(Y_WITH_NAN).compute_loss, None, "labels"),
        (f, partial(mse_gradient, X=X, y=Y_WITH_NAN), "y"),
    ],
)
def test_a_nan_is_named_however_the_data_are_bound(loss, gradient, name):
    result = diagnose(loss, start, gradient, 0.1)
    assert result.fault == "missing_value" and f" {name}:" in result.message


def test_the_row_count_is_found_in_data_bound_by_partial():
    loss, gradient = partial(mse, X=X, y=y), partial(sum_rows(mse_gradient), X=X, y=y)
    assert diagnose(loss, start, gradient, 0.01).fault == "sum_not_mean"


def test_an_unassigned_closure_variable_is_no_obstacle():
    def loss(a):
        return (a - 1) ** 2 if a < 1e99 else fallback

    assert diagnose(loss, 0, step=0.1).fault is None
    fallback = 0


def test_a_function_of_data_too_is_pointed_to_args():
    assert "args=(X, y)" in diagnose(mse, start).message


def test_bad_input_and_bugs_are_raised_not_diagnosed():
    with pytest.raises(ValueError, match="step"):
        diagnose(f, start, grad, -1)
    with pytest.raises(ValueError, match="x0"):
        diagnose(f, [math.nan, 0], grad, 0.1)
    with pytest.raises(IndexError):
        diagnose(lambda a: a[5], start)
    with pytest.raises(ValueError, match="matmul"):
        diagnose(lambda a: np.sum(X.T @ a), start)


def test_rounding_in_a_saturated_log_loss_is_not_blamed_on_a_correct_gradient():
    table = penguins().dropna()
    X = np.column_stack([np.ones(len(table)), 10 * table["bill_length_mm"]])
    y = (table["sex"] == table["sex"].iloc[0]).to_numpy(dtype=float)

    def compute_loss(a):
        p = 1 / (1 + np.exp(-X @ a))
        return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))

    def compute_gradient(a):
        return X.T @ (1 / (1 + np.exp(-X @ a)) - y) / len(y)

    assert diagnose(compute_loss, [0.0, 0.0], compute_gradient, 0.01).fault == "unscaled"
