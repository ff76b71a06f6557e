"""Lesson 08: the algebra of its derivations, worked examples and solutions."""

import numpy as np
import sympy as sp

from tests.helpers.formulas import Formulas, are_equal, round_exact

s, y, p, t, a0, a1 = sp.symbols("s y p t a0 a1", real=True)
SIGMOID = 1 / (1 + sp.exp(-s))
LOSS = -y * sp.log(SIGMOID) - (1 - y) * sp.log(1 - SIGMOID)  # as the likelihood gives it


def losses(xs, ys):
    return sp.Matrix([LOSS.subs({s: a0 + a1 * x, y: label}) for x, label in zip(xs, ys)])


def mean_loss(xs, ys):
    return sum(losses(xs, ys)) / len(xs)


def at(expression, point):
    return expression.subs({a0: point[0], a1: point[1]})


def gradient(f):
    return sp.Matrix([f.diff(a0), f.diff(a1)])


def test_the_derivations():
    assert are_equal(SIGMOID / (1 - SIGMOID), sp.exp(s))
    assert are_equal(1 - SIGMOID, SIGMOID.subs(s, -s))
    for label in 0, 1:
        assert are_equal(sp.exp(LOSS.subs(y, label)), sp.exp(sp.log(1 + sp.exp(s)) - label * s))
    Formulas(8, "6d17784e").assert_contains(r"= \log(1 + e^{s}) - y\,s$")
    assert are_equal(LOSS.diff(s), SIGMOID - y) and are_equal(
        LOSS.diff(s, 2), SIGMOID * (1 - SIGMOID)
    )
    Formulas(8, "a5a09210").assert_contains("- y = p - y$")
    Formulas(8, "6e209dae").assert_contains(r"= p\,(1 - p) \;>\; 0")
    Formulas(8, "5766eff4").assert_equal("$p = ... $@$", sp.maximum(p * (1 - p), p))


def test_the_loss_of_three_examples():
    cell, xs, ys = Formulas(8, "9fc789c9"), [-1, 1, 2], [0, 1, 0]
    each = at(losses(xs, ys), (0, sp.log(3)))
    for x, loss in zip(xs, each):
        chance = SIGMOID.subs(s, x * sp.log(3))
        row = sp.Integer(3) ** x, float(chance), float(sp.exp(-loss)), float(loss)
        cell.assert_contains("${}$ ${:.2f}$ ${:.2f}$ ${:.3f}$".format(*row))
    cell.assert_equal(r"\approx @$", round_exact(sum(each) / 3, 2))


def test_one_iteration():
    cell, xs, ys = Formulas(8, "f0c38251"), [-1, 1, 2], [0, 1, 0]
    f, start = mean_loss(xs, ys), sp.Matrix([0, np.log(3)])
    g = at(gradient(f), start)
    end = start - g
    cell.assert_contains(
        r"= ({:.1f},\ {:.3f})$".format(*g), "\\approx ({:.1f},\\ {:.3f})".format(*end)
    )
    cell.assert_contains("${:.2f}$ ${:.2f}$ ${:.2f}$".format(*(end[0] + end[1] * x for x in xs)))
    cell.assert_contains("${:.2f}$ ${:.2f}$ ${:.2f}$".format(*map(float, at(losses(xs, ys), end))))
    cell.assert_contains(f"$1.34$ ${float(at(f, start)):.2f}$ ${float(at(f, end)):.2f}$")


def test_a_penalty_gives_a_minimiser():
    cell = Formulas(8, "47843144")
    derivative = mean_loss([-1, 1], [0, 1]).subs(a0, 0).diff(a1)
    assert are_equal(derivative, -1 / (1 + sp.exp(a1)))
    for a, sign in (1, "<"), (2, ">"):
        cell.assert_contains(f"{float(derivative.subs(a1, a)):.3f} + {a / 10} {sign} 0")
    cell.assert_contains(f"$-0.119 + 0.2 > 0$ ${float(sp.nsolve(derivative + a1 / 10, 1)):.2f}$")


def test_problem_1():
    cell, chance = Formulas(8, "ff81896d"), SIGMOID.subs(s, -4 + 2 * t)
    odds = chance / (1 - chance)
    cell.assert_equal("$-4 + 2x$ $x = @$", *sp.solve(chance - sp.S.Half))
    cell.assert_equal("e^{-2}) = @$", round_exact(chance.subs(t, 3), 3))
    cell.assert_equal("$e^2 = @$", round_exact(odds.subs(t, 1) / odds.subs(t, 0), 2))
    cell.assert_equal(r"\log 9)/2 = @$", round_exact(sp.nsolve(chance - 0.9, 3), 2))


def test_problem_2():
    cell, data = Formulas(8, "3cf44926"), (range(4), [0, 1, 0, 1])
    f = mean_loss(*data)
    end = -at(gradient(f), (0, 0))
    cell.assert_contains(rf"= ({end[0]},\ {-float(end[1])})$", rf"$({end[0]},\ {float(end[1])})$")
    cell.assert_contains(", ".join(f"{float(loss):.3f}" for loss in at(losses(*data), end)))
    cell.assert_equal(
        "$0.693,0.576,0.974,0.387$ $@$ $@$", *(round_exact(at(f, a), 3) for a in (end, (0, 0)))
    )


def test_problem_3():
    cell = Formulas(8, "096f8190")
    derivative = (68 * LOSS.subs(y, 1) + 151 * LOSS.subs(y, 0)).diff(s) / 219
    assert are_equal(derivative, SIGMOID - sp.Rational(68, 219))
    assert derivative.subs(s, sp.log(sp.Rational(68, 151))) == 0
    cell.assert_equal(r"\log(68/151) = @$", round_exact(sp.nsolve(derivative, 0), 3))


def test_problem_4():
    cell, f = Formulas(8, "bd20caea"), mean_loss([-2, 0, 2], [0, 1, 1])
    plain, penalised = (at(sp.hessian(g, (a0, a1)), (0, 0)) for g in (f, f + a1**2 / 6))
    L = max(plain.eigenvals())
    cell.assert_equal(r"8 \end{pmatrix} = @$", plain)
    cell.assert_equal("$L = @$ ... $1/L = @$", L, 1 / L)
    cell.assert_equal(
        r"$\tfrac13$ $@$ $@$ ... $L = @$", *penalised.diagonal(), max(penalised.eigenvals())
    )


def test_problem_5():
    signed = sp.log(1 + sp.exp(-t * s))
    for label in 0, 1:
        assert are_equal(sp.exp(LOSS.subs(y, label)), sp.exp(signed.subs(t, 2 * label - 1)))
    Formulas(8, "9c13e569").assert_contains(rf"\log(1 + e^0) = \log {sp.exp(signed.subs(t, 0))}$")


def test_problem_6():
    derivative = mean_loss([-1, 0, 0, 1], [0, 0, 1, 1]).diff(a1)
    (stated,) = Formulas(8, "f730981e").read(r"= -\tfrac14 \big[\, @ \,\big]$")
    chances = {"p1": SIGMOID.subs(s, a0 - a1), "p4": SIGMOID.subs(s, a0 + a1)}
    for point in (0.3, 1.2), (-2.0, 0.7):
        assert abs(at(derivative + stated.subs(chances) / 4, point)) < 1e-12


def test_problem_7():
    cell, g = Formulas(8, "51da6710"), SIGMOID**2
    first, second = cell.read("$g'(s) = @$ ... $g''(s) = @$")
    assert are_equal(first.subs("p", SIGMOID), g.diff(s))
    assert are_equal(second.subs("p", SIGMOID), g.diff(s, 2))
    cell.assert_equal("$p > @$", sorted(sp.solve(second))[1])
    cell.assert_contains(
        f"1 - p = {float(1 - SIGMOID.subs(s, 10)):.6f}",
        f"$g'(10) = ... {float(g.diff(s).subs(s, 10)):.6f}",
    )
