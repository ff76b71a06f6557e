"""Lesson 01: the algebra of its worked examples and solutions, read from the notebook."""

import itertools

import sympy as sp

from tests.helpers.formulas import Formulas, round_exact

x, p, q, t, a = sp.symbols("x p q t a")


def descent(f, start, step, n):
    path = [sp.sympify(start)]
    for _ in range(n):
        path.append(sp.expand(path[-1] - step * f.diff(x).subs(x, path[-1])))
    return path


def values(f, points):
    return [f.subs(x, point) for point in points]


def test_two_iterations_by_hand():
    cell = Formulas(1, "996825c7")
    f, start, step = cell.read(r"$f(x) = @$ ... $x_0 = @$ ... $\alpha = @$")
    path, derivative = descent(f, start, step, 2), f.diff(x)
    cell.assert_equal("$f'(x) = @$", derivative)
    cell.assert_equal(r"f'(x_0) = @, & x_1 = @,", derivative.subs(x, path[0]), path[1])
    cell.assert_equal(r"f'(x_1) = @, & x_2 = @ \end", derivative.subs(x, path[1]), path[2])
    cell.assert_equal("$f(0) = @$ ... $f(1) = @$ ... $f(1.5) = @$", *values(f, path))
    (minimiser,) = sp.solve(derivative)
    cell.assert_equal("$f(1.5) = ... $f(x) = @$ $@$", f, minimiser)
    cell.assert_equal("$2$ $@$ $@$ $@$", *(minimiser - point for point in path))
    predicted, true = step * derivative.subs(x, start) ** 2, f.subs(x, start) - f.subs(x, path[1])
    Formulas(1, "50e3b97c").assert_equal("^2 = @$ $@$", predicted, true)


def test_classifying_stationary_points():
    cell = Formulas(1, "c58442a4")
    (f,) = cell.read("$f(x) = @$")
    maximiser, minimiser = sp.solve(f.diff(x))
    cell.assert_equal("f'(x) = @$ $x = @$ $x = @$", f.diff(x), minimiser, maximiser)
    cell.assert_equal("$f''(x) = @$", f.diff(x, 2))
    cell.assert_equal("$f''(1) = @$", f.diff(x, 2).subs(x, 1))
    cell.assert_equal("$f''(-1) = @$", f.diff(x, 2).subs(x, -1))
    cell.assert_equal("$f(1) = @$", f.subs(x, 1))
    cell.assert_equal("$f(-3) = @$", f.subs(x, -3))
    assert sp.limit(f, x, -sp.oo) == -sp.oo


def test_the_square_is_convex():
    gap = (1 - t) * p**2 + t * q**2 - ((1 - t) * p + t * q) ** 2
    Formulas(1, "cdd4ad37").assert_equal(r"\begin{aligned} & @ \end", sp.factor(gap))


def test_problem_1_two_step_sizes():
    cell = Formulas(1, "19d14a37")
    f, start = cell.read("$f(x) = @$ ... $x_0 = @$")
    cell.assert_equal("$f'(x) = @$ $@$", f.diff(x), *sp.solve(f.diff(x)))
    for part in "ab":
        path = descent(f, start, *cell.read(rf"$({part})$ ... $\alpha = @$"), 2)
        cell.assert_equal(
            f"$({part})$ $x_1 = @$ $x_2 = @$ $@$ $-1$ $@$",
            *path[1:],
            values(f, path),
            [abs(point + 1) for point in path],
        )


def test_problem_2_a_stationary_point_that_is_neither():
    cell = Formulas(1, "cc53891a")
    (f,) = cell.read("$f(x) = @$")
    cell.assert_equal("$f'(x) = @$ $@$ $@$", f.diff(x), *sp.solve(f.diff(x)))
    cell.assert_equal("$f''(x) = @$", f.diff(x, 2))
    cell.assert_equal("$f''(1) = @$", f.diff(x, 2).subs(x, 1))
    cell.assert_equal("$f''(0) = @$", f.diff(x, 2).subs(x, 0))
    assert f.subs(x, -0.01) > f.subs(x, 0) > f.subs(x, 0.01)
    cell.assert_equal("$f(1) = @$", sp.minimum(f, x))


def test_problem_3_the_iterates_in_closed_form():
    cell, k = Formulas(1, "51aaf1fa"), sp.Symbol("k")
    f, start = cell.read("$f(x) = @$ ... $x_0 = @$")
    (error,) = cell.read("$x_k - 3 = @$")
    cell.assert_equal("$(a)$ ... $f'(x) = @$", f.diff(x))
    cell.assert_equal("$x_{k+1} - 3 = @$", (x - a * f.diff(x) - 3).subs(x, sp.Symbol("xk")))
    path = descent(f, start, a, 4)
    assert [sp.expand(3 + error.subs(k, i)) for i in range(5)] == path
    converging = sp.solveset(abs(sp.cancel(error.subs(k, 1) / error.subs(k, 0))) < 1, a, sp.Reals)
    cell.assert_equal(r"$@ < \alpha < @$", converging.start, converging.end)
    derivatives = values(f.diff(x), descent(f, start, sp.Rational(1, 4), 20))
    size, needed = cell.read(r"| = 2 |x_k - 3| = @$ $0.01$ ... $2^k \ge @$")
    assert [size.subs(k, i) for i in range(21)] == [*map(abs, derivatives)]
    assert needed == 100 * size.subs(k, 0)
    cell.assert_equal(r"$2^k \ge ... $@$ $@$", 2**9, 2**10)
    cell.assert_equal("$2^{10} = ... $@$", [abs(d) <= 0.01 for d in derivatives].index(True))


def test_problem_4_restarts():
    cell = Formulas(1, "b63ff5eb")
    hit, wanted = cell.read("$1.4$ $@$") + cell.read("$0.2$ $@$")
    cell.assert_equal(r"$@^r \le @$", 1 - hit, 1 - wanted)
    bound = round_exact(sp.log(1 - wanted, 1 - hit), 1)
    cell.assert_equal(r"$r \ge \log @ / \log @ \approx @$", 1 - wanted, 1 - hit, bound)
    cell.assert_equal(r"$r \ge ... $@$", next(r for r in itertools.count() if 1 - 0.8**r >= 0.99))


def test_problem_5_three_tests_of_convexity():
    cell = Formulas(1, "bfccce83")
    quartic, softplus, well = x**4 - 4 * x, sp.log(1 + sp.exp(x)), -sp.exp(-(x**2))
    cell.assert_equal("$(a)$ ... $f'(x) = @$ ... $f''(x) = @$", quartic.diff(x), quartic.diff(x, 2))
    cell.assert_equal("$x = @$", *sp.real_roots(quartic.diff(x)))
    cell.assert_equal("$(b)$ $f'(x) = @$", softplus.diff(x))
    cell.assert_equal("$f''(x) = @$ $f'$", softplus.diff(x, 2))
    assert sp.solve(softplus.diff(x)) == []
    cell.assert_equal("$(c)$ $f'(x) = @$ $f''(x) = @$", well.diff(x), well.diff(x, 2))
    assert well.diff(x, 2).subs(x, *cell.read("$f'$ ... $x = @$")) < 0
    cell.assert_equal(r"$f(x) \ge ... $@$", *sp.solve(well.diff(x)))


def test_problem_6_sums_and_products():
    cell = Formulas(1, "26dd9972")
    for name in "f", "g":
        cell.assert_equal(rf"{name}(z) \le (1-t) {name}(p) + t {name}(q)")
    cell.assert_equal(r"f(z) + g(z) \le (1-t) (f(p) + g(p)) + t (f(q) + g(q))")
    f, g = cell.read("$(b)$ $@$ $@$ $2$")
    cell.assert_equal("$(x-2)^2$ $@$", f.diff(x, 2))
    assert g.diff(x, 2) == f.diff(x, 2) > 0
    cell.assert_equal("$0$ $x = @$ $x = @$", *sp.solve(f * g))
    cell.assert_equal("$x = 1$ $@$", (f * g).subs(x, 1))


def test_problem_7_the_midpoint_of_two_minimisers():
    m = sp.Symbol("m")
    midpoint, chord = (((1 - t) * u + t * v).subs(t, sp.S.Half) for u, v in [(p, q), (m, m)])
    Formulas(1, "b45de9ce").assert_equal("$f(@) < @$", midpoint, chord)
