"""Lesson 14's algebra, done again by sympy. Each result must stand in the notebook's text."""

import itertools

import numpy as np
import pytest
import sympy as sp
from sympy import Matrix, Rational, exp, log, sqrt

from lecture_utils import adagrad, adam, adamw, rmsprop
from lecture_utils.autodiff import Tensor, adjoints
from lecture_utils.lessons.shared.digit_network import clip, cross_entropy, warmup_cosine
from tests.helpers.formulas import Formulas, are_equal

from .experiments import moves

z = Matrix(sp.symbols("z:3", real=True))
p = z.applyfunc(exp) / sum(z.applyfunc(exp))
alpha, rho, g = sp.symbols("alpha rho g", positive=True)


def loss_and_gradient(scores, label):
    loss, at = -log(p[label]), dict(zip(z, scores))
    return loss.subs(at), loss.diff(z).subs(at)


def row(values):
    return " ".join(f"${float(value):.3f}$" for value in values)


def test_the_cross_entropy_and_its_gradient():
    assert are_equal(exp(-log(p[1])), exp(log(sum(z.applyfunc(exp))) - z[1]))
    Formulas(14, "f1112075").assert_contains(r"-\log p_y = \log \sum_i e^{z_i} - z_y")
    assert are_equal((-log(p[1])).diff(z), p - Matrix([0, 1, 0]))
    Formulas(14, "bb273db6").assert_contains("p_j - 1 &$ ... $j = y", "p_j &$")


def test_large_scores():
    cell, scores = Formulas(14, "0460191b"), (1002, 1001, 999)
    loss, gradient = loss_and_gradient(scores, 1)
    shifted = [exp(score - 1002) for score in scores]
    cell.assert_contains(
        row([*shifted[1:], sum(shifted)]), row(p.subs(dict(zip(z, scores)))), row(gradient)
    )
    cell.assert_contains(rf"\log {float(sum(shifted)):.3f} - (-1) \approx {float(loss):.3f}")
    with np.errstate(all="ignore"):
        assert (np.exp(1002), np.exp(-1000)) == (np.inf, 0)


def test_two_hidden_units():
    cell = Formulas(14, "11680c37")
    W1, W2 = (np.array(W, float) for W in cell.read("W_1 = @, W_2 = @$"))
    Z1 = Tensor([[1, 2]]) @ W1
    Z2 = (H1 := Z1.relu()) @ W2
    cell.assert_equal(
        "$Z_1 = @$ ... $H_1 = @$ ... $Z_2 = @$",
        *([int(v) for v in T.data[0]] for T in (Z1, H1, Z2)),
    )
    exact = adjoints(cross_entropy(Z2, [1]))
    stated = cell.read(r"$\bar Z_2 = @$") + cell.read(r"W_2^\top = @, \bar Z_1 = @$")
    cell.assert_equal(r"X^\top \bar Z_1 = @$", Matrix([1, 2]) * stated[2].T)
    assert stated[0].T * Matrix(W2.astype(int)).T == stated[1].T
    for found, T in zip(stated, (Z2, H1, Z1)):
        assert np.array(found, float).ravel() == pytest.approx(exact[T][0], rel=3e-3)


def test_the_factor_of_one_layer():
    """Exactly, over every choice of signs for three weights and three earlier units."""
    c, sizes = sp.Symbol("c", positive=True), (1, 2, 5)
    squares = [
        sum(max(0, s * size) * t * sqrt(c / 3) for size, s, t in zip(sizes, signs, signs[3:])) ** 2
        for signs in itertools.product((-1, 1), repeat=6)
    ]
    factor = sp.simplify(sum(squares) / 64 / Rational(sum(size**2 for size in sizes), 3))
    cell = Formulas(14, "d3d2c074")
    cell.assert_equal(
        r"$\mathbb{E}[z^2] = @\mathbb{E}[z_{\text{before}}^2]$", factor.subs(c, sp.Symbol("c"))
    )


def test_small_random_numbers():
    cell, c = Formulas(14, "68890e5d"), 200 * Rational(1, 100) ** 2
    cell.assert_contains(rf"200 \times 0.0001 = {float(c)}", f"$c/2 = {float(c / 2)}$")
    cell.assert_equal(
        "$c/2 = ... $@$ $3$ $@$",
        sqrt(c / 2),
        (c / 2) ** 5,
    )
    cell.assert_equal("$0.1^{10} = ... $@$", sqrt(Rational(2, 200)))


def test_a_sum_against_an_average():
    cell = Formulas(14, "a910dfe4")
    summed, averaged = (moves(r, [4] + [3] * 9999, 0.1) for r in (adagrad(), rmsprop(0.75)))
    cell.assert_equal(
        "$g = 3$ $@$ $@$ $@$ $@$",
        16,
        25,
        *(-Rational(f"{m:.6f}") for m in summed[:2]),
    )
    cell.assert_equal(
        r"$-0.1\cdot 3/5 = ... $@$ $@$ $@$",
        4,
        Rational(21, 4),
        -Rational(f"{averaged[0]:.6f}"),
    )
    cell.assert_contains(rf"\approx {-averaged[1]:.3f}", f"$9$ ${-averaged[-1]:.3g}$")
    assert summed[-1] < 0.002


def test_the_blank_pixels_weight():
    penalised, decayed = adam()(2.0, 0.01 * 2, 0.1, {}), adamw(weight_decay=0.01)(2.0, 0.0, 0.1, {})
    Formulas(14, "4a706718").assert_contains(
        rf"$\rho = ... ${penalised:.4g}$", f"2 = {decayed:.4g}$"
    )


def test_the_variance_of_one_digits_result():
    q = sp.Symbol("q")
    Formulas(14, "1c757f91").assert_equal("$0$ $1$ $@$", q - q**2)
    found = np.random.default_rng(0).binomial(400, 0.98, 20_000) / 400
    assert np.mean(abs(found - 0.98) <= 2 * 0.007) == pytest.approx(19 / 20, abs=0.01)


def test_problem_1():
    cell, (loss, gradient) = Formulas(14, "c9fb3820"), loss_and_gradient((0, 0, 0), 2)
    cell.assert_contains(rf"\log 3 \approx {float(loss):.3f}")
    cell.assert_equal(r"$\bar Z = @$", gradient)
    W, b = Tensor(np.zeros((2, 3))), Tensor(np.zeros(3))
    cross_entropy([[1, 2]] @ W + b, [2]).backward()
    assert np.vstack([W.grad, b.grad]) == pytest.approx(
        np.outer([1, 2, 1], np.array(gradient, float))
    )
    scores = [round(score) for score in -0.5 * ([1, 2] @ W.grad + b.grad)]
    cell.assert_equal(r"= -3\bar Z$ $@$", scores)
    cell.assert_contains(rf"- 2 \approx {float(loss_and_gradient(scores, 2)[0]):.3f}")


def test_problem_2():
    cell = Formulas(14, "be04fb15")
    rates = [warmup_cosine(k, 0.2, 10, 110) for k in (0, 9, 60, 85)]
    cell.assert_contains(
        r"1/10 = {:g}$ ... $0.2 \cdot 10/10 = {:g}$".format(*rates),
        f"$0$ ${rates[2]:g}$",
        rf"\approx {rates[3]:.3f}",
    )
    (first, second), (third,) = clip([np.array([2, -4]), np.array([4])], 1.5)
    cell.assert_contains(f"$({first:g}, {second:g})$ ... $({third:g})$")
    cell.assert_contains(f"1.5 = {rates[2] * np.linalg.norm([first, second, third]):g}$")


def test_problem_3():
    cell, variance, m = Formulas(14, "0d526358"), Rational(96 * 4, 100**2), sp.Symbol("m")
    cell.assert_equal("$97%$ $(a)$ $@$", sqrt(variance / 600))
    cell.assert_equal("$16$ $@$", *sp.solve(variance / m - Rational(2, 1000) ** 2))


def test_problem_4():
    cell, (a, w) = Formulas(14, "29d20c16"), sp.symbols("a w", positive=True)
    variance = sp.integrate(w**2 / (2 * a), (w, -a, a))
    cell.assert_equal("$a = @$ $(b)$", *sp.solve(24 * variance - 2))
    narrow, wide = (sqrt(n * variance.subs(a, 1) / 2) ** 10 for n in (24, 96))
    cell.assert_equal("$2$ $@$", narrow)
    cell.assert_equal("$4$ $@$", wide)


def test_problem_5():
    cell, s = Formulas(14, "43c7ff29"), sp.Symbol("s")
    two = Matrix([exp(z[0]), exp(z[0] + s)]) / (exp(z[0]) + exp(z[0] + s))
    cell.assert_equal("$p_1 = @$ ... $e^s$ $@$", two[1], two[1])
    cell.assert_contains(r"\log(1 + e^s) - ys")
    assert all(are_equal(1 / two[y], exp(log(1 + exp(s)) - y * s)) for y in (0, 1))


def test_problem_6():
    cell, w = Formulas(14, "a3994fa1"), sp.Symbol("w")
    assert sp.solve((1 - alpha * rho) * w - alpha * g - w, w) == [-g / rho]
    cell.assert_contains(r"$w = -g/\rho$", r"$w = -1/\rho$")
    for gradient in 0.3, 30:
        rule, x, memory = adamw(weight_decay=0.25), 5.0, {}
        for _ in range(200):
            x = rule(x, gradient, 0.5, memory)
        assert x == pytest.approx(-1 / 0.25)


def test_problem_7():
    cell, u = Formulas(14, "3a25ef26"), sp.Symbol("u", nonnegative=True)
    beta = 1 / (1 + sp.Symbol("t", positive=True))
    for s, bound in (u + g**2, alpha), (beta * u + (1 - beta) * g**2, alpha / sqrt(1 - beta)):
        room = sp.factor(bound**2 - (alpha * g) ** 2 / s)
        assert room.is_nonnegative and sp.solve(room, u) == [0]
    cell.assert_contains(r"\alpha |g|/\sqrt{s} \le \alpha/\sqrt{1 - \beta_2}", "$u = 0$")
    cell.assert_contains(rf"${moves(rmsprop(0.99), [0, 0, 0.01], 1)[-1]:.0f}\alpha$")


def test_problem_8():
    cell, u = Formulas(14, "2ce2d25a"), Matrix(sp.symbols("u:3"))
    assert are_equal(p.jacobian(z), sp.diag(*p) - p * p.T)
    cell.assert_contains("$p_j - p_j^2$", "$-p_i p_j$")
    a, b = sp.symbols("a b")
    q = Matrix([a, b, 1 - a - b])
    form, mean = u.dot((sp.diag(*q) - q * q.T) * u), q.dot(u)
    assert are_equal(form, q.dot(u.applyfunc(lambda v: v**2)) - mean**2)
    assert are_equal(form, q.dot(u.applyfunc(lambda v: (v - mean) ** 2)))
    cell.assert_contains(
        r"p_i p_j u_i u_j = \sum_j p_j u_j^2 - \mu^2", r"\mu^2 = \sum_j p_j u_j^2 - \mu^2"
    )
