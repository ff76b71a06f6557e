"""Lesson 09: the algebra of its derivations, worked examples and solutions."""

import itertools
import math
import re

import numpy as np
import pytest
import sympy as sp

from lecture_utils import adam, gradients, landscapes, momentum, nesterov, nonconvex
from lecture_utils.lessons.shared.explorers import compute_iterates
from tests.helpers.experiments import load_functions
from tests.helpers.formulas import Formulas, are_equal, round_exact

# The text's α is read as a, and its λ as l.
a, lam, r, beta = sp.symbols("a l r beta")
R = sp.Rational


def update(step, beta, eigenvalue):
    """The matrix that takes (x, v) through one iteration of the heavy ball."""
    return sp.Matrix([[1 - step * eigenvalue, -step * beta], [eigenvalue, beta]])


CHARACTERISTIC = (update(a, beta, lam) - r * sp.eye(2)).det()


def test_the_characteristic_equation():
    assert are_equal(CHARACTERISTIC, r**2 - (1 + beta - a * lam) * r + beta)
    Formulas(9, "d877f604").assert_contains(r"r^2 - (1 + \beta - \alpha\lambda)\,r + \beta = 0")
    x = [(update(a, beta, lam) ** k)[0, :] for k in range(3)]
    assert are_equal(x[2], (1 + beta - a * lam) * x[1] - beta * x[0])
    Formulas(9, "d040d3eb").assert_contains(r"(1 + \beta - \alpha\lambda)\,x_k - \beta\,x_{k-1}$")


def test_the_best_setting_has_repeated_roots_at_both_ends():
    mu, L = sp.symbols("mu L", positive=True)
    rate = (sp.sqrt(L / mu) - 1) / (sp.sqrt(L / mu) + 1)
    best = CHARACTERISTIC.subs({a: 4 / (sp.sqrt(L) + sp.sqrt(mu)) ** 2, beta: rate**2})
    assert are_equal(best.subs(lam, mu), (r - rate) ** 2) and are_equal(
        best.subs(lam, L), (r + rate) ** 2
    )
    Formulas(9, "a111c26a").assert_contains(
        r"\frac{4}{(\sqrt{L} + \sqrt{\mu})^2}",
        r"\sqrt{\beta} = \frac{\sqrt{\kappa} - 1}{\sqrt{\kappa} + 1}",
    )


def test_two_iterations_of_momentum():
    cell = Formulas(9, "0fd39f35")
    path = compute_iterates(landscapes.bowl.grad, (-4, 2), 0.15, 2, momentum(0.5))
    for x, v in zip(path[1:], -np.diff(path, axis=0) / 0.15):
        cell.assert_contains(
            "= ({:g},\\ {:g})$".format(*x), "= ({:g},\\ {:g})".format(*v.round(9) + 0)
        )


def test_the_rate_from_the_roots():
    cell = Formulas(9, "0aa6f812")
    slow, fast = (update(R(1, 10), R(2, 5), value).eigenvals() for value in (1, 10))
    cell.assert_equal("0.3) = @$ $@$", max(slow), min(slow))
    root = next(iter(fast))
    cell.assert_equal(r"1.2\,i) = @ \pm @\,i", sp.re(root), abs(sp.im(root)))
    cell.assert_equal(r"\sqrt{0.4} = @$", round_exact(abs(root), 2))
    cell.assert_equal("$@$ $1-0.1 =", max(map(abs, slow | fast)))


def test_the_look_ahead_is_the_same_method():
    grad, z, v = landscapes.banana.grad, np.array([-1.0, 1.5]), 0
    for x in compute_iterates(grad, z, 0.01, 20, nesterov(0.9)):
        assert x == pytest.approx(z - 0.01 * 0.9 * v)
        v = 0.9 * v + grad(x)
        z = z - 0.01 * v


def test_two_iterations_of_nesterov():
    cell, rule, x, memory = Formulas(9, "d98b913b"), nesterov(0.5), 10, {}
    for k in 1, 2:
        x = rule(x, x, 0.2, memory)
        cell.assert_equal(f"$v_{k} = @, x_{k} = @$", round_exact(memory["v"], 6), round_exact(x, 6))


def test_two_iterations_of_adam():
    cell, rule, memory = Formulas(9, "e64d8ec7"), adam(), {}
    for k, g in (1, 4), (2, -2):
        move = -rule(0, g, 0.1, memory)
        v, s = memory["v"], memory["s"]
        corrected = v / (1 - 0.9**k), s / (1 - 0.999**k)
        expected = f"{v:.4g}", f"{s:.4g}", f"{corrected[0]:.3g}", f"{corrected[1]:.{k - 1}f}"
        for index, value in enumerate([*expected, f"-{move:.2g}"], 1):
            assert re.findall(r"=([^$]+)", cell.get_row(index).text)[k - 1] == value


def test_the_bias_correction():
    rule, memory = adam(), {}
    for k in range(1, 6):
        assert rule(0, 7, 1, memory) == pytest.approx(-1)
        assert memory["v"] == pytest.approx(7 * (1 - 0.9**k))
    Formulas(9, "0497d37f").assert_contains(r"g = (1 - \beta_1^k)\,g")


def test_a_repeated_root_and_the_derivative_of_tanh():
    k, z = sp.symbols("k z")
    assert are_equal(2 * r * k * r**k - r**2 * (k - 1) * r ** (k - 1), (k + 1) * r ** (k + 1))
    q, tanh = 1 / (1 + sp.exp(-2 * z)), sp.tanh(z).rewrite(sp.exp)
    cell = Formulas(9, "9a4d6e34")
    value, *derivatives = cell.read(r"$\tanh z = @$ $@$ $@$")
    assert are_equal(value.subs("q", q), tanh)
    assert all(are_equal(each.subs("q", q), tanh.diff(z)) for each in derivatives)


def test_one_hidden_unit():
    def loss(theta):
        score = theta[0] + theta[1] * math.tanh(theta[2] + 2 * theta[3])
        return math.log(1 + math.exp(-score))

    g = gradients.EstimatedGradient(loss)(np.array([-1.2, 2, 0.693, 0])).round(2)
    cell = Formulas(9, "cffc5bbe")
    cell.assert_contains(f"a_0}} = {g[0]},", f"0.6 = {g[1]}$", f"= ({g[2]},\\ {g[3]})")


def test_problem_1():
    cell = Formulas(9, "a4154638")
    for rule in momentum(0.5), nesterov(0.5):
        x, memory = 8, {}
        for k in 1, 2, 3:
            g = 2 * x
            x = rule(x, g, 0.25, memory)
            assert cell.has_row(*(f"{value:g}" for value in (k, g, memory["v"], x)))


def test_problem_2():
    cell = Formulas(9, "5688d894")
    best, step = cell.read(r"$\beta = @$ ... $\alpha = @$")
    (rate,) = {abs(root) for value in (1, 81) for root in update(step, best, value).eigenvals()}
    cell.assert_equal(r"\sqrt{\beta} = @$", rate)
    for each in float(rate), 80 / 82:
        cell.assert_contains(rf"{-math.log(each):.4g} \approx {math.ceil(math.log(1e-6, each))}$")


def test_problem_3():
    cell, half, quarter = Formulas(9, "16db0d18"), R(1, 2), R(1, 4)
    matrix = update(R(3, 8), R(1, 8), 1)
    c1, c2 = cell.read("$c_1 = @$ ... $c_2 = @$")
    assert all((matrix**k)[0, 0] == c1 * half**k + c2 * quarter**k for k in range(6))
    cell.assert_equal(
        r"$x_k = \tfrac32(\tfrac12)^k-\tfrac12(\tfrac14)^k$ $@$", max(matrix.eigenvals())
    )


def test_problem_4():
    def path(c, step, rule=None):
        return compute_iterates(lambda x: c * landscapes.banana.grad(x), (-1, 1.5), step, 10, rule)

    assert path(50, 0.1, adam(tiny=1e-30)) == pytest.approx(path(1, 0.1, adam(tiny=1e-30)))
    (step,) = Formulas(9, "f597231f").read(r"$-\alpha c\nabla f$ $@$")
    assert path(50, float(step.subs({"a": 0.01, "c": 50}))) == pytest.approx(path(1, 0.01))


def test_problem_5():
    cell = Formulas(9, "05ad2fef")
    for each in 0, R(3, 5):
        root = float(max(update(R(1, 10), each, -1).eigenvals()))
        cell.assert_contains(rf"\log {root} \approx {math.log(1e6, root):.0f}$")
    cell.assert_equal("$@ = 0$", CHARACTERISTIC.subs({a: R(1, 10), beta: R(3, 5), lam: -1}))


def test_problem_6():
    def loss(theta):
        hidden = np.tanh(theta[3:].reshape(2, 2) @ (1, -1))
        return math.log(1 + math.exp(theta[0] + theta[1:3] @ hidden))

    theta = np.array([0.6, 2, 2, math.atanh(0.5), 0, math.atanh(-0.8), 0])
    g = [round_exact(entry, 4) for entry in gradients.EstimatedGradient(loss)(theta)]
    cell = Formulas(9, "553e1209")
    cell.assert_equal("$h_2$ $@$", g[:3])
    cell.assert_equal(r"$\delta_1 = ... $@$ $@$", g[3:5], g[5:])


def test_problem_7():
    assert are_equal(CHARACTERISTIC.subs(r, 1), a * lam)
    assert are_equal(CHARACTERISTIC.subs(r, -1), 2 * (1 + beta) - a * lam)
    Formulas(9, "f8c9bd99").assert_contains(
        r"$q(1) = \alpha\lambda$ ... $q(-1) = 2(1 + \beta) - \alpha\lambda$"
    )
    for each, product in itertools.product((0, 0.3, 0.95), np.arange(-0.55, 4.5, 0.1)):
        rate = abs(np.roots([1, product - 1 - each, each])).max()
        assert (rate < 1) == (0 < product < 2 * (1 + each))


def test_problem_8():
    X, y = nonconvex.island()
    own = load_functions(9, X=X, y=y)
    theta = compute_iterates(own.backward, np.full(13, 0.5), 0.5, 50)[-1]
    first, *others = theta[1:].reshape(-1, 4)
    assert np.allclose(first, others) and not np.allclose(first, 0.5)
    assert np.allclose(own.forward(theta)[2], theta[0] + 3 * first[0] * np.tanh(X @ first[1:]))
    Formulas(9, "f6a4563f").assert_contains(r"s = a_0 + n\,a_1 \tanh({w}_1^\top {x})")
