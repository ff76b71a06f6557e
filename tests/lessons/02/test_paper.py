"""Lesson 02: the algebra of its worked examples and solutions, read from the notebook."""

import itertools

import numpy as np
import pytest
import sympy as sp
from scipy import optimize

from tests.helpers.formulas import Formulas, are_equal, round_exact

X = sp.symbols("x1:4")


def coefficients(f):
    return sp.Matrix([f.diff(x) for x in X if f.has(x)])


def at(f, point):
    return f.subs(dict(zip(X, point)))


def test_a_directional_derivative():
    cell = Formulas(2, "076549dd")
    f, v = cell.read("$f({x}) = @$ ... ${v} = @$")
    u = v.normalized()
    cell.assert_equal("${c} = @$", coefficients(f))
    cell.assert_equal(r"\|{v}\| = @, \\ {u} = {v} / 5 = @, \\ ", v.norm(), u)
    cell.assert_equal(r"{c}^\top {u} = @ \end", at(f, u) - at(f, 0 * u))


def test_the_best_move():
    cell = Formulas(2, "0a86c44b")
    f, x = cell.read("$f({x}) = @$ ... ${x} = @$")
    c = coefficients(f)
    u = -c.normalized()
    cell.assert_equal("$f = @$", at(f, x))
    cell.assert_equal(r"{c} = @, \|{c}\| = @, \\ {u} = -{c} / 3 = @, \\ ", c, c.norm(), u)
    cell.assert_equal(r"{x} + {u} = @, \\ f({x} + {u}) = @ \end", x + u, at(f, x + u))
    cell.assert_equal(r"$\|{c}\| = @$", at(f, x) - at(f, x + u))


def test_a_level_set():
    cell = Formulas(2, "4a510557")
    f, value = cell.read("$f({x}) = @$ $@$")
    p, q = cell.read("${p} = @$") + cell.read("${q} = @$")
    assert at(f, p) == at(f, q) == value
    cell.assert_equal("${q} - {p} = @$", q - p)
    cell.assert_equal("({q} - {p}) = @$", coefficients(f).dot(q - p))


def test_the_proof_without_angles():
    u, e = (sp.Matrix([sp.cos(angle), sp.sin(angle)]) for angle in sp.symbols("u e"))
    first, second = Formulas(2, "89ac9018").read(r"{e}^\top{e} = @ + @ {e}^\top {u}$")
    assert are_equal((u + e).dot(u + e), first + second * e.dot(u))


def test_problem_1_three_directions():
    cell = Formulas(2, "4c13ba79")
    c = coefficients(*cell.read("$f({x}) = @$"))
    cell.assert_equal(r"${c} = @$ ... $\|{c}\| = @$", c, c.norm())
    cell.assert_equal("/ 13 = @$ $@$", -c.normalized(), c.norm())
    u = cell.read("$(b)$ $@$")[0].normalized()
    cell.assert_equal(r"${u} = @$ ... ${c}^\top {u} = @$", u, c.dot(u))
    (level,) = cell.read("$(12,5)$ $13$ $@$")
    assert (c.dot(level), level.norm()) == (0, 1)


def test_problem_2_descent_directions():
    cell = Formulas(2, "d85d6167")
    c, *directions = cell.read("${c} = @$ $@$ $@$ $@$")
    cell.assert_equal("$-{c}$ $@$ $@$ $@$", *map(c.dot, directions))
    (v,) = [v for v in directions if c.dot(v) < 0]
    cosine = -c.normalized().dot(v.normalized())
    cell.assert_equal("${v} = @$", v)
    cell.assert_equal(r"\|{v}\|} = @ \approx @$", cosine, round_exact(cosine, 2))
    cell.assert_equal(r"$\varphi = @^\circ", sp.deg(sp.acos(cosine)))


def test_problem_3_the_nearest_point_of_a_level_set():
    cell = Formulas(2, "4fa12c19")
    given = cell.read("$f(0, 0) = @$ ... $f(2, 0) = @$ ... $f(1, 1) = @$")
    *c, b = sp.Matrix([[0, 0, 1], [2, 0, 1], [1, 1, 1]]).solve(sp.Matrix(given))
    cell.assert_equal("$b = @$", b)
    c1, c2 = sp.symbols("c1 c2")
    cell.assert_equal("$@ = @$ $c_1 = @$", 2 * c1 + b, given[1], c[0])
    cell.assert_equal("$@ = @$ $c_2 = @$", c[0] + c2 + b, given[2], c[1])
    cell.assert_equal(r"$\|{c}\| = 10$ $@$", b + 18)
    cell.assert_equal("$2$ $@$", -sp.Matrix(c).normalized())
    cell.assert_equal(r"${c} = @$ ... $\|{c}\| = @$", c, sp.Matrix(c).norm())
    level = optimize.LinearConstraint(np.array([c], float), float(-18 - b), float(-18 - b))
    nearest = optimize.minimize(lambda x: x @ x, [1, 1], constraints=level).x
    (stated,) = cell.read("$(0.6,-0.8)$ $@$")
    assert nearest == pytest.approx(np.array(stated, float).ravel(), abs=1e-4)
    cell.assert_equal(r"$2\cdot(0.6,-0.8) = ... $@$", sp.Matrix(c).dot(stated) + b)


def test_problem_4_descent_on_a_plane():
    cell, k = Formulas(2, "ec563da3"), sp.Symbol("k")
    c, step, first = cell.read(r"${c} = @$ ... $\alpha = @$ ... $f({p}) = @$")
    value = c.dot(-k * step * c) + first
    cell.assert_equal(r"$\alpha \|{c}\|^2 = @$ $@$", -value.diff(k), value)
    cell.assert_equal("$-100$ $k = @$", *sp.solve(value + 100))
    below = next(i for i in itertools.count() if value.subs(k, i) < -100)
    cell.assert_equal("$k = 42$ $-100$ $@$", below)


@pytest.mark.parametrize("n", [1, 2, 7])
def test_problem_5_the_best_axis(n):
    cell = Formulas(2, "ac46378a")
    bound, fraction = cell.read(r"c_n^2 \le @$") + cell.read(r"\|{c}\| \ge @$")
    for c in np.random.default_rng(n).integers(-9, 10, (20, n)):
        assert c @ c <= bound.subs({"n": n, "M": max(abs(c))})
    assert fraction.subs("n", n) == 1 / sp.ones(n, 1).norm()


def test_problem_6_a_convex_function_of_a_linear_one():
    cell = Formulas(2, "4eeff994")
    c, p, q = (sp.Matrix(sp.symbols(f"{name}1:4")) for name in "cpq")
    t, b = sp.symbols("t b")
    of_p, of_q = cell.read("t b = @ f({p}) + @ f({q})$")
    ends, between = (c.dot(p) + b, c.dot(q) + b), c.dot((1 - t) * p + t * q) + b
    assert are_equal(between, of_p * ends[0] + of_q * ends[1])
    weights = cell.read(r"$f({z}) = @ {c}^\top {p} + @ {c}^\top {q} + @ = (1-t)")
    assert are_equal(between, weights[0] * c.dot(p) + weights[1] * c.dot(q) + weights[2])
    of_p, of_q = cell.read(r"f({q})) \le @ g(f({p})) + @ g(f({q}))$")
    gap = of_p * ends[0] ** 2 + of_q * ends[1] ** 2 - between**2
    assert are_equal(gap, t * (1 - t) * c.dot(p - q) ** 2)
