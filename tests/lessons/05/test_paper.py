"""Lesson 05's worked examples and problems, computed afresh and read from its text."""

import numpy as np
import sympy as sp
from scipy import stats

from tests.helpers.formulas import Formulas, are_equal, round_exact

a, a0, a1, x, x1, x2 = sp.symbols("a a0 a1 x x1 x2")
R = sp.Rational


def data(cell, template):
    """The design matrix and the labels that a cell lists."""
    features, labels = cell.read(template)
    return sp.ones(len(features), 1).row_join(features), labels


def mse(parameters, X, y):
    residuals = X @ sp.Matrix(parameters) - y
    return residuals.dot(residuals) / len(y)


def gradient(parameters, X, y):
    """By differentiating the loss, and not by the lesson's formula."""
    return sp.Matrix([mse((a0, a1), X, y)]).jacobian((a0, a1)).T.subs(zip((a0, a1), parameters))


def minimiser(X, y):
    return sp.Matrix([a0, a1]).subs(sp.solve(gradient((a0, a1), X, y), (a0, a1)))


def test_the_likelihood_is_a_function_of_the_mse():
    residuals, sigma = np.array([0.5, -1, 2]), 1.5
    stated = (sigma * np.sqrt(2 * np.pi)) ** -3 * np.exp(-3 * np.mean(residuals**2) / 2 / sigma**2)
    assert np.isclose(stats.norm.pdf(residuals, scale=sigma).prod(), stated)
    Formulas(5, "eaab2602").assert_contains(r"=C^me^{-m\mathrm{MSE}({a})/(2\sigma^2)}")


def test_the_mse_and_its_gradient():
    cell, start = Formulas(5, "650e16c9"), sp.Matrix([2, -1])
    X, y = data(cell, "$x = @$ ... $y = @$")
    end = r"\end{pmatrix}"
    stated = cell.read(r"- {y} = @ \begin{pmatrix} 2 \\ -1" + end + r"- @ = \begin")
    assert stated == [X, y]
    cell.assert_equal(r"\\ 2" + end + r"= @$$", X @ start - y)
    cell.assert_equal("MSE} = @$", mse(start, X, y))
    terms, total = cell.read(r"\tfrac23 [@] = @$")
    assert are_equal(terms * R(2, 3), total) and are_equal(total, gradient(start, X, y))
    cell.assert_equal(r"$\alpha = ... $@$", start - total / 4)


def test_the_normal_equations_for_three_points():
    cell = Formulas(5, "3a961635")
    X, y = data(cell, "$x = @$ ... $y = @$")
    cell.assert_equal(r"x^2 \end{pmatrix} = @, X", X.T @ X)
    cell.assert_equal(r"x y \end{pmatrix} = @$", X.T @ y)
    left, right = X.T @ X @ sp.Matrix([a0, a1]), X.T @ y
    cell.assert_equal("$@ = 6$ ... $@ = 7$", *(left - right + sp.Matrix([6, 7])))
    best = minimiser(X, y)
    cell.assert_equal("$a_1 = @$ ... $a_0 = 2 - a_1 = @$", best[1], best[0])
    cell.assert_equal("$a_0 = ... $@$ $@$", X @ best, X @ best - y)
    cell.assert_equal("$(0.5,-1,0.5)$ $@$", [0, 0])


def test_back_to_the_original_units():
    cell = Formulas(5, "5a0d735a")
    values = np.array(cell.read("$@$ $3$")[0], dtype=float)
    mean, std = R(values.mean()), R(values.std())
    cell.assert_equal("$@$ $2$ ... $s = @$", mean, std)
    cell.assert_equal("/2 = @$", [(R(value) - mean) / std for value in values.flat])
    cell.assert_equal("$6 + 3z = @$", line := sp.expand(6 + 3 * (x - mean) / std))
    cell.assert_equal("${a} = @$", [line.coeff(x, 0), line.coeff(x, 1)])
    cell.assert_equal("$z = 1$ $@$", line.subs(x, 5))


def test_problem_1():
    cell, start = Formulas(5, "6549da93"), sp.Matrix([1, 0])
    X, y = data(cell, "$x = @$ ... $y = @$")
    cell.assert_equal(r"$@$ $\mathrm{MSE} = @$", X @ start - y, mse(start, X, y))
    votes = [-gradient(start, X[i, :], y[i, :]) / 2 for i in range(3)]
    cell.assert_equal("$(1,2)$ $@$ $@$ $@$", *votes)
    cell.assert_equal("$(2,4)$ $@$", -gradient(start, X, y) / 2)
    new = start - R(3, 10) * gradient(start, X, y)
    cell.assert_equal(r"$2\alpha = ... $@$ $@$", new - start, new)
    cell.assert_equal("$(1.4,1)$ $@$ $@$", X @ new, X @ new - y)
    cell.assert_equal(r"$@ \approx @$", mse(new, X, y), round_exact(mse(new, X, y), 3))


def test_problem_2():
    cell = Formulas(5, "a518f4ab")
    X, y = data(cell, "$x = @$ ... $y = @$")
    sums = *(X.T @ X)[1:, :], *(X.T @ y)
    cell.assert_equal(r"\sum x = @$ ... $\sum x^2 = @$ ... $\sum y = @$ ... $\sum xy = @$", *sums)
    cell.assert_equal("${a} = @$", best := minimiser(X, y))
    line = "${a} = ... $@$ $@$ $@$"
    cell.assert_equal(line, X @ best, X @ best - y, sp.sqrt(mse(best, X, y)))
    X, y = data(cell, "$y = ... $x = @$ ... $y = @$")
    line = "${a} = ... $1$ $@$ $@$ $@$"
    cell.assert_equal(line, X @ best, X @ best - y, sp.sqrt(mse(best, X, y)))


def test_problem_3():
    cell, plane = Formulas(5, "28c0a6ba"), 10 + 4 * (x1 - 50) / 8 - 3 * (x2 - 2) / R(1, 2)
    cell.assert_equal("3z_2 = @$", plane)
    cell.assert_equal("${a} = @$", [plane.subs({x1: 0, x2: 0}), plane.diff(x1), plane.diff(x2)])
    cell.assert_equal("$@$ $6/5 =", plane.diff(x1) / R(1, 10))
    cell.assert_equal("$0.5/0.1 = 5$ $@$", abs(plane.diff(x2)) / 5)


def test_problem_4():
    cell, rho = Formulas(5, "b73d9bdb"), R(98, 100)
    first, other = sp.Matrix([1, 1, -1, -1]), sp.Matrix([1, -1, 1, -1])
    second = rho * first + sp.sqrt(1 - rho**2) * other
    cases = [
        ([10 * first], "s^2 = 100$ $@$", r"$\kappa = @$ ... $2/L = @$"),
        ([first, second], "$2/L = ... $1$ $@$", r"$2/L = ... $\kappa = @$ ... $2/L \approx @$"),
    ]
    for features, matrix, numbers in cases:
        X = sp.Matrix.hstack(sp.ones(4, 1), *features)
        cell.assert_equal(matrix, hessian := (2 * X.T @ X / 4).expand())
        mu, *_, L = sorted(hessian.eigenvals())
        cell.assert_equal(numbers, L / mu, round_exact(2 / L, 3))


def test_problem_5():
    cell, grid = Formulas(5, "5883b6b5"), np.arange(0, 100, 0.5)

    def best(labels, noise):
        return R(grid[noise.logpdf(grid[:, None] - labels).sum(axis=1).argmax()])

    cell.assert_equal("$@$ $4$", (sum((a - y) ** 2 for y in (1, 2, 9)) / 3).diff(a))
    cell.assert_equal("= 2a-8$ $@$", best([1, 2, 9], stats.norm))
    cell.assert_equal("$-1$ $@$", best([1, 2, 9], stats.laplace))
    outlier = [best([1, 2, 90], noise) for noise in (stats.norm, stats.laplace)]
    cell.assert_equal("$90$ $9$ $@$ $@$", *outlier)


def test_problem_6():
    cell = Formulas(5, "dd63823d")
    features, y = sp.Matrix(sp.symbols("x1:4")), sp.Matrix(sp.symbols("y1:4"))
    means = {
        r"\text{mean}(xy)": features.dot(y) / 3,
        r"\text{mean}(x^2)": features.dot(features) / 3,
        r"\bar{x}": sum(features) / 3,
        r"\bar{y}": sum(y) / 3,
    }
    for name, letter in zip(means, "pqst"):
        cell.rename(name, letter)
    values = dict(zip(sp.symbols("p q s t"), means.values()))
    (slope,), (intercept,) = cell.read("$a_1 = @$"), cell.read("$a_0 = @$")
    claimed = [part.subs(a1, slope).subs(values) for part in (intercept, slope)]
    (variance,) = cell.read("$((x-s) ^2) = @$")
    assert are_equal(variance.subs(values), sum((n - sum(features) / 3) ** 2 for n in features) / 3)
    X = sp.ones(3, 1).row_join(features)
    assert gradient(claimed, X, y).applyfunc(sp.cancel).is_zero_matrix


def test_problem_7():
    X, y = sp.Matrix([[1, 0], [1, 1], [1, 5]]), sp.Matrix(sp.symbols("y1:4"))
    best, u = minimiser(X, y), sp.Matrix(sp.symbols("u1:3"))
    assert are_equal(mse(best + u, X, y), mse(best, X, y) + (X @ u).dot(X @ u) / 3)
    Formulas(5, "72dac359").assert_contains(r"=\mathrm{MSE}({a}^*)+\tfrac{1}{m}\|X{u}\|^2")
