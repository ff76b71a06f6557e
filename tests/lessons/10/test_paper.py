"""Lesson 10: the algebra of its worked examples and solutions."""

import numpy as np
import sympy as sp

from tests.helpers.formulas import Formulas, are_equal, round_exact

a0, a1, x = sp.symbols("a0 a1 x")
h = sp.Rational(1, 10)


def mse(xs, ys):
    return sum((a0 + a1 * x - y) ** 2 for x, y in zip(xs, ys)) / len(xs)


def test_the_first_iteration_and_a_gradient_check():
    cell, f = Formulas(10, "562c3d2d"), mse(range(4), [1, 3, 5, 7])
    g = sp.Matrix([f.diff(a0), f.diff(a1)]).subs({a0: 0, a1: 0})
    cell.assert_contains(r"= ({},\ {})$".format(*g), r"$({},\ {})$".format(*map(float, -g / 10)))
    cell.assert_equal(r"$(0,\ 0.1)$ $@$", f.subs({a0: 0, a1: h}))
    cell.assert_equal(r"$(0,\ -0.1)$ $@$", f.subs({a0: 0, a1: -h}))
    cell.assert_equal(r"2 \times 0.1} = @$", g[1])


def test_why_no_step_size_is_good():
    cell, ages = Formulas(10, "9f71da60"), range(18, 73, 9)
    H = sp.hessian(mse(ages, [0] * 7), (a0, a1))
    mu, L = sorted(map(float, H.eigenvals()))
    cell.assert_contains(f"${np.mean(ages):g}$ ${np.std(ages):g}$ $45^2 + 18^2 =")
    cell.assert_equal(r"2349 \end{pmatrix} = @$", H)
    cell.assert_equal("$@ = 0$", H.charpoly("l").as_expr())
    cell.assert_contains(rf"L \approx {L:.0f}$", rf"\mu \approx {mu:.3f}$", f"2/L = {2 / L:.5f}$")
    cell.assert_contains(f"\\kappa \\approx {L / mu / 1000:.0f}{{,}}000")
    cell.assert_equal("17000} = @$", round_exact((1 - mu / L) ** 10_000, 2))


def test_one_row_moves_the_fit_by_its_vote():
    cell, ages = Formulas(10, "e97dbc2e"), np.arange(18, 73, 9)
    pressures, z = np.array([122, 125, 131, 135, 140, 143, 194]), (ages - ages.mean()) / ages.std()
    full, reduced = np.polyfit(z, pressures, 1), np.polyfit(z[:-1], pressures[:-1], 1)
    prediction = np.polyval(reduced, z[-1])
    residual = prediction - pressures[-1]
    assert np.allclose(full - reduced, -residual / len(z) * np.array([z[-1], 1]))
    cell.assert_contains(r"= -\frac{E_i}{m} (1, z_i)$")
    cell.assert_equal(
        "$@$ $72$ $E_i = @$ $z_i = @$", round(prediction), round(residual), round_exact(z[-1], 1)
    )
    change = full[0] - reduced[0]
    template = r"1.5/7 \approx @$ $10/18 \approx @$"
    cell.assert_equal(template, round(change), round_exact(change / ages.std(), 2))


def test_problem_1():
    cell = Formulas(10, "7ceb842d")
    f, claim = cell.read(r"$f(x_1, x_2) = @$ ... $\partial f / \partial x_2 = @$")
    for x1, x2 in (2, 1), (1, 2):
        above, below = (f.subs({"x1": x1, "x2": x2 + move}) for move in (h, -h))
        cell.assert_contains(
            f"({float(above)} - {float(below)})/0.2 = {(above - below) / (2 * h)}$"
        )
        cell.assert_contains(f"$(a)$ ... ${claim.subs('x1', x1)}$")
    cell.assert_equal("$@$ $x_1$", f.diff("x2"))
    cell.assert_contains("$x_1$ ${}$ ${}$".format(*sp.solve(f.diff("x2") - claim)))


def test_problem_2():
    cell = Formulas(10, "18afcb0f")
    eigenvalues = cell.read(r"= -2$ ... $\lambda = @$") + cell.read(r"= 2$ ... $\lambda = @$")
    after = cell.read(r"$\lambda = 10$ $(c)$ $@$ $@$")
    for sign, eigenvalue, loss in zip((-1, 1), eigenvalues, after):
        assert (1 + sign * eigenvalue / 10) ** 2 == 4
        assert (1 + sign * eigenvalue / 100) ** 2 == loss


def test_problem_3():
    cell, line = Formulas(10, "e17a0e33"), 30 + 4 * (x - 2010) / 5
    cell.assert_equal("$z = (x-2010)/5$ $@$", line)
    cell.assert_equal(r"4 \times 2 = @$", line.subs(x, 2020))


def test_problem_4():
    cell, (total, R) = Formulas(10, "e972aacc"), sp.symbols("total R")
    (step,), (C,) = cell.read("$25$ $@$"), cell.read("0.01) = @$")
    assert are_equal(step * total / 2, h * total / 50)
    assert sp.simplify((C * total + R / 2) / (total / 50 + R / 200)).is_number


def test_problem_5():
    q, y = sp.symbols("q:3"), sp.symbols("y:3")
    mean = sum(y) / 3
    both = sum((each - label) ** 2 for each in q for label in y) / 9
    assert are_equal(both, sum((each - mean) ** 2 for each in q + y) / 3)
    f = sum((a0 + a1 * x - label) ** 2 for x in range(4) for label in (1, 3, 5, 7))
    best = sp.solve([f.diff(a0), f.diff(a1)])
    Formulas(10, "852437dc").assert_equal(r"$\bar y = 4$ $@$", [best[a0], best[a1]])


def test_problem_6():
    cell, years = Formulas(10, "ca4dc306"), np.arange(2000, 2004)
    (half,) = cell.read("$H = 2 @$")
    cell.assert_equal(r"\det H = @ > 0", (2 * half).det())
    c, v = cell.read("$(b)$ $c = @$ ... $v = @$")
    assert (float(c), float(v)) == (years.mean(), years.var()) and c**2 + v > 4e6
    assert 2 * half.subs({"c": c, "v": v}) == sp.hessian(mse(years, years), (a0, a1))
    for c, v in (0, 1), (0, 3), (0.6, 0.64), (-2, 0.1), (45, 324):
        kappa = np.linalg.cond(np.array(half.subs({"c": c, "v": v}), dtype=float))
        assert kappa >= c**2 + v - 1e-12 and np.isclose(kappa, 1) == ((c, v) == (0, 1))
