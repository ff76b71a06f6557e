"""The algebra of the primer, computed afresh and then looked for in its text."""

import itertools
import statistics

import numpy as np
import sympy as sp
from scipy import stats

from tests.helpers.formulas import Formulas


def matrix(entries):
    return sp.latex(sp.Matrix(entries), mat_str="pmatrix", mat_delim="")


def pair(vector):
    return str(tuple(vector))


def test_subtracting_from_rows():
    Formulas("A", "0747a19b").assert_contains(
        "=" + matrix([[1 - 1, 2 - 1, 6 - 1], [3 - 3, 8 - 3, 4 - 3]])
    )


def test_vectors_and_matrices():
    u, v = sp.Matrix([3, 4]), sp.Matrix([2, 0])
    cosine = float(u.dot(v) / u.norm() / v.norm())
    Formulas("A", "6c5c4575").assert_contains(
        f"= {u.dot(v)},", f"= {u.norm()},", f"= {v.norm()},", f"= {cosine} \\end"
    )
    A, X = sp.Matrix([[2, 1], [1, 3]]), sp.Matrix([[1, 0], [1, 1], [1, 2]])
    Formulas("A", "4ce8551e").assert_contains(
        matrix(A) + matrix([1, 2]), "=" + matrix(A @ sp.Matrix([1, 2]))
    )
    Formulas("A", "a295b19e").assert_contains(matrix(X.T) + matrix(X), "=" + matrix(X.T @ X))
    x = A.solve(sp.Matrix([5, 5]))
    Formulas("A", "2b00a282").assert_contains(matrix(A), f"$x_1 = {x[0]}$", f"5 - 4 = {x[1]}$")
    Formulas("A", "d6943e40").assert_contains(rf"1 \cdot 1 = {A.det()}$")


def test_eigenvalues():
    A, x, unknown = sp.Matrix([[5, 2], [2, 2]]), sp.Matrix([4, -3]), sp.Symbol("lambda")
    low, high = sorted(A.eigenvals())
    polynomial = sp.latex(A.charpoly(unknown).as_expr()).replace("{2}", "2")
    first, second = sp.Matrix([1, -2]), sp.Matrix([2, 1])
    assert (A @ first, A @ second) == (low * first, high * second)
    roots = rf"\lambda_1 = {low}$ ... $\lambda_2 = {high}"
    Formulas("A", "72a03c39").assert_contains(
        polynomial, roots, f"$p = 1$ ${pair(first)}", f"$q = 1$ ${pair(second)}"
    )
    t = [sp.latex(v.normalized().dot(x)) for v in (first, second)]
    Formulas("A", "3fb3ff12").assert_contains(f"= {t[0]},", f"= {t[1]},", f"= {pair(A @ x)} \\end")
    point = sp.Matrix(sp.symbols("x_1 x_2"))
    form = sp.latex(point.dot(A @ point).expand()).replace("{", "").replace("}", "")
    Formulas("A", "ca2dbeb9").assert_contains(form, f"5 = {x.dot(A @ x)}$", f"18 = {x.dot(A @ x)}$")


def test_expectation_variance_and_standard_error():
    cards, sample = [0, 0, 2, 6], [2, 4, 4, 10]
    mu, variance = statistics.mean(cards), statistics.pvariance(cards)
    Formulas("A", "6bb54cab").assert_contains(
        f"6 = {mu},", f"4 = {variance},", f"approx {variance**0.5:.2f}"
    )
    mean, squared, error = statistics.mean(sample), statistics.variance(sample), stats.sem(sample)
    Formulas("A", "96a2dc90").assert_contains(
        f"/4 = {mean},", f"/3 = {squared},", f"approx {error:.2f}"
    )
    every_sample = np.array(list(itertools.product(cards, repeat=3)))
    assert np.isclose(every_sample.mean(axis=1).var(), variance / 3)
    assert np.isclose(every_sample.var(axis=1, ddof=1).mean(), variance)


def test_the_gaussian_and_likelihood():
    one, two = (2 * stats.norm.cdf(width) - 1 for width in (1, 2))
    Formulas("A", "c3d6be3e").assert_contains(f"$1$ ${one:.0%}$", rf"$\sigma = 1$ ${two:.0%}$")
    q = sp.Symbol("q")
    (best,) = sp.solve(sp.diff(sp.log(q**3 * (1 - q)), q))
    Formulas("A", "80af8fa9").assert_contains(f"q = {best} \\end")
    mu = sp.Symbol("mu")
    derivative = sp.diff(sum((z - mu) ** 2 for z in (1, 2, 6)), mu)
    Formulas("A", "dd83ae99").assert_contains(
        "=" + sp.latex(derivative), rf"\mu = {sp.solve(derivative)[0]}$"
    )


def test_complex_numbers():
    z = (1 + 2j) * (3 + 1j)
    Formulas("A", "c1c78d70").assert_contains(
        f"= {z.real:g} + {z.imag:g}i", rf"= \sqrt{{{abs(z) ** 2:g}}}"
    )
    r = max(np.roots([1, -1, 0.5]), key=np.imag)
    angle = rf"${np.angle(r, deg=True):g}^\circ"
    Formulas("A", "17638075").assert_contains(
        rf"{r.real:g} \pm {r.imag:g}i", f"approx {abs(r):.2f}", angle
    )


def test_recurrences():
    x, k = sp.Function("x"), sp.Symbol("k", integer=True)
    real = sp.rsolve(x(k + 1) - 5 * x(k) + 6 * x(k - 1), x(k), {x(0): 2, x(1): 5})
    Formulas("A", "33c01ddb").assert_contains(
        f"x_k = {real}$".replace("**", "^"), f"12 = {real.subs(k, 2)}$"
    )
    terms = 2 * np.sqrt(0.5) ** np.arange(20) * np.cos(np.arange(20) * np.pi / 4)
    assert np.allclose(terms, [2, 1, *(terms[1:-1] - 0.5 * terms[:-2])])
    Formulas("A", "25cad41c").assert_contains(r"x_k = 2\,(\sqrt{0.5})^k \cos(k \cdot 45^\circ)")
    r = sp.Symbol("r")
    repeated = (k + 1) * r ** (k + 1) - 2 * r * k * r**k + r**2 * (k - 1) * r ** (k - 1)
    assert sp.simplify(repeated) == 0
    Formulas("A", "12894608").assert_contains("$b = -2r$ ... $c = r^2$", "$x_k = k r^k$")
