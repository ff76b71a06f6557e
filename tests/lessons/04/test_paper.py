"""Lesson 04's worked examples, proofs and problems, computed afresh and read from its text."""

import itertools

import numpy as np
import sympy as sp

from tests.helpers.formulas import Formulas, round_exact

x, x1, x2, a, g, v, u, L, K, k, r = sp.symbols("x x1 x2 a g v u L K k r")
HALF, R = sp.S.Half, sp.Rational
RUNNING = (x1**2 + 10 * x2**2) / 2
# The proofs' vectors become numbers, and their longer names single letters.
ONE_LETTER = [
    (r"\\Big|\^\\top", ""),
    (r"\{x\}_k-\{x\}\^\*", "r"),
    (r"r_k|r_0|\{x\}_0-\{x\}\^\*", "r"),
    (r"\\Delta_k", "D"),
    (r"\\nablaf\(\{x\}_k\)", "g"),
    (r"\{([gv])\}", r"\1"),
    (r"\\\|(.*?)\\\|", r"(\1)"),
    (r"\\mu", "u"),
    (r"\\kappa", "K"),
]


def read_proof(cell_id):
    cell = Formulas(4, cell_id)
    for pattern, replacement in ONE_LETTER:
        cell.substitute(pattern, replacement)
    return cell


def at(expression, point):
    return expression.subs(dict(zip((x1, x2), point)))


def gradient(f, point):
    return at(sp.Matrix([f.diff(x1), f.diff(x2)]), point)


def two_iterations(cell, f, start, step):
    path = [sp.Matrix(start)]
    for i, end in enumerate([r"\\", r"\end"]):
        path.append(path[i] - step * gradient(f, path[i]))
        line = rf"\nabla f({{x}}_{i}) = @ \\ {{x}}_{i + 1} = @ {end}"
        cell.assert_equal(line, gradient(f, path[i]), path[-1])
    return [at(f, point) for point in path]


def test_the_remainder_on_a_parabola():
    cell, new = Formulas(4, "d0cdad59"), (x - a * g) ** 2
    cell.assert_equal(r"f(x - \alpha g) = @ = f(x)", new)
    (change,) = cell.read("= f(x) @$")
    assert sp.expand((x**2 + change - new).subs(g, 2 * x)) == 0
    cell.assert_equal("$4$ $@$", -change)


def test_two_iterations():
    cell = Formulas(4, "44e61260")
    first, second, third = two_iterations(cell, RUNNING, (-4, 2), R(1, 20))
    line = r"$f({x}_0) = @$ ... $f({x}_1) = @$ ... $f({x}_2) \approx @$"
    cell.assert_equal(line, first, second, round_exact(third, 2))


def test_the_best_step_size_and_its_factor():
    (best,) = sp.solve((1 - a * u) + (1 - a * L), a)
    cell = read_proof("5b589fde")
    cell.assert_equal(r"\alpha = @$", best)
    assert all(cell.has_row(f"{s}", f"{1 - s:g}", f"{1 - 10 * s:g}") for s in (0.15, 0.19))
    cell = read_proof("20aedefd")
    cell.assert_equal(r"$1 - \alpha u = @ = \frac{K", 1 - best * u)
    cell.assert_equal(r"\frac{L - u}{L + u} = @$", (K - 1) / (K + 1))
    assert sp.simplify((1 - best * u).subs(L, K * u) - (K - 1) / (K + 1)) == 0
    cell = read_proof("1409b0f7")
    cell.assert_equal(r"$1-t \approx ... $@ \approx", (K - 1) / (K + 1))
    cell.assert_equal(r"10^6 \approx @$", round_exact(sp.log(10**6), 1))


def eigenvalues(cell):
    (A,) = cell.read("$A = @$")
    mu, largest = sorted(A.eigenvals())
    cell.assert_equal(r"\lambda I) = @$", A.charpoly(sp.Symbol("l")).as_expr())
    return A, mu, largest


def test_step_sizes_from_eigenvalues():
    cell = Formulas(4, "90f58791")
    A, mu, largest = eigenvalues(cell)
    assert sp.hessian(cell.read("$f({x}) = @$")[0], (x1, x2)) == A
    cell.assert_equal(r"$\mu = @$ ... $L = @$ ... $\kappa = @$", mu, largest, largest / mu)
    cell.assert_equal(r"\alpha < @$", 2 / largest)
    cell.assert_equal(r"$\alpha < ... $@$", best := 2 / (mu + largest))
    cell.assert_equal("$2/(6 + 1) = ... $@$ $@$", 1 - best * mu, 1 - best * largest)


def test_how_many_iterations_are_enough():
    cell, gap = Formulas(4, "ecd6fc35"), at(RUNNING, (-4, 2))
    cell.assert_equal("${x}_0 = ... $@$", gap)
    cell.assert_equal(r"$k \ge @$", sp.solve(10 * (16 + 4) / (2 * k) - R(1, 10**6))[0])
    logs = round_exact(sp.log(gap * 10**6), 2) / round_exact(sp.log(R(10, 9)), 4)
    enough = next(n for n in itertools.count() if gap * 0.9**n <= 1e-6)
    cell.assert_equal(r"\approx @$ ... $k = @$", logs, enough)
    taken = next(n for n in itertools.count() if at(RUNNING, (-4 * 0.9**n, 2 * 0**n)) <= 1e-6)
    cell.assert_equal("$k = ... $@$", taken)


def test_a_backtracking_search():
    cell, point = Formulas(4, "b7d19403"), sp.Matrix([2, 1])
    slope = gradient(RUNNING, point)
    bound = at(RUNNING, point) - a * slope.dot(slope) / 2
    cell.assert_equal("$f = @$ ... ${g} = @$", at(RUNNING, point), slope)
    cell.assert_equal(r"\le @$", bound)
    for step in R(4, 10), R(2, 10), R(1, 10):
        new, limit = point - step * slope, bound.subs(a, step)
        numbers = [f"{float(n):g}" for n in (step, *new, at(RUNNING, new), limit)]
        verdict = "yes" if at(RUNNING, new) <= limit else "no"
        assert cell.has_row(numbers[0], "({},{})".format(*numbers[1:3]), *numbers[3:], verdict)


def test_the_algebra_of_the_proofs():
    lemma = read_proof("f0bc6cee")
    (upper,), (decrease,) = (
        lemma.read(r"+ v) \le f({x}) + @$"),
        lemma.read(r"\le f({x}) - @$"),
    )
    assert sp.expand(upper.subs(v, -a * g) + decrease) == 0
    assert sp.solve(decrease.diff(a), a) == [1 / L]
    read_proof("9518cfeb").assert_equal("_k) - @$", decrease.subs(a, 1 / L))

    convex, after = read_proof("5a91e86c"), (r - g / L) ** 2
    convex.assert_equal("$r_{k+1}^2 = @$", after)
    convex.assert_equal(r"$f({x}_{k+1}) - f({x}^*) \le @$ $2$", L / 2 * (r**2 - after))

    strong, lower = read_proof("67900233"), g * v + u / 2 * v**2
    strong.assert_equal(r"\ge f({x}_k) + @$", lower)
    strong.assert_equal(r"$2$ $@ \ge @$", lower, lower.subs(v, sp.solve(lower.diff(v), v)[0]))
    (least,), gap = strong.read(r"$(g)^2 \ge @$"), sp.Symbol("D")
    before, after = gap - g**2 / (2 * L), gap - least / (2 * L)
    strong.assert_equal(r"\Delta_{k+1} \le @ \le @$", before, after)
    read_proof("7daf5797").assert_equal(
        r"\Delta_{k+1} \le @ \le @ \le @$",
        gap - a * g**2 / 2,
        gap - g**2 / (4 * L),
        gap - least / (4 * L),
    )


def test_the_theorems_hold_on_a_function_that_is_no_quadratic():
    """f sums xᵢ² + cos xᵢ − 1, so μ = 1, L = 3, and the minimum is 0 at 0."""
    f, grad = (lambda p: np.sum(p**2 + np.cos(p) - 1)), (lambda p: 2 * p - np.sin(p))
    (convex,) = read_proof("ebbdc408").read(r"\le @$")
    (factor,) = read_proof("88522362").read(r"\le (@)^k")
    convex, factor = sp.lambdify((r, k), convex.subs(L, 3)), float(factor.subs({u: 1, L: 3}))
    for start, move in np.random.default_rng(0).normal(0, 3, (30, 2, 4)):
        assert 1 / 2 <= (f(start + move) - f(start) - grad(start) @ move) / (move @ move) <= 3 / 2
        point, squares = start, []
        for n in range(1, 15):
            squares.append(grad(point) @ grad(point))
            assert point @ point <= squares[-1] and 2 * f(point) <= squares[-1]
            before, point = point, point - grad(point) / 3
            assert f(point) <= f(before) - squares[-1] / 6
            assert f(point) <= min(convex(np.linalg.norm(start), n), factor**n * f(start))
            assert n * min(squares) <= sum(squares) <= 6 * (f(start) - f(point))  # Problem 4.6
    Formulas(4, "acf37c43").assert_contains(r"\le2L(f({x}_0)-f({x}_k))\le2Lf({x}_0)")


def test_problem_1():
    cell = Formulas(4, "6d7ead16")
    (f,) = cell.read("$f({x}) = @$")
    cell.assert_equal(r"$\alpha = ... $@$", gradient(f, (x1, x2)))
    before, after, _ = two_iterations(cell, f, (0, 0), HALF)
    predicted = HALF * gradient(f, (0, 0)).norm() ** 2
    cell.assert_equal(r"\|^2 = @$", predicted)
    cell.assert_equal("$f({x} _1) = @$ $@$", after, before - after)
    cell.assert_equal("$2.25$ $@$", predicted - (before - after))


def test_problem_2():
    cell = Formulas(4, "05f379ad")
    _, mu, largest = eigenvalues(cell)
    cell.assert_equal(r"$\mu = @$ ... $L = @$", mu, largest)
    cell.assert_equal("2/L = @$", 2 / largest)
    cell.assert_equal(r"2/(L + \mu) = @$", best := 2 / (largest + mu))
    cell.assert_equal(r"\mu)/(L + \mu) = @$", factor := 1 - best * mu)
    needed = sp.log(1000) / -sp.log(factor)
    cell.assert_equal(r"\approx @$ $@$", round_exact(needed, 2), sp.ceiling(needed))
    cell.assert_equal(r"$\varepsilon = @$", mu / 100)


def test_problem_3():
    cell, f = Formulas(4, "06dc918b"), x**4
    slope = f.diff(x).subs(x, 1)
    value, bound = f.subs(x, 1 - a * slope), 1 - a * slope**2 / 2
    cell.assert_equal(r"$@ \le @$", value, bound)
    for step in R(1, 4), R(1, 8), R(1, 16):
        found, limit = value.subs(a, step), bound.subs(a, step)
        assert cell.has_row(*map(str, (step, found, limit)), "yes" if found <= limit else "no")
    cell.assert_equal(r"\leftarrow @$", new := x - a * f.diff(x))
    cell.assert_equal("$x^2 > @$", sp.solve(sp.expand(new / x) + 1, x**2)[0])


def test_problem_4():
    cell, point = Formulas(4, "bffbaaac"), sp.Matrix([x1, x2])
    p, q, s, b1, b2 = sp.symbols("p q s b1 b2")
    A = sp.Matrix([[p, q], [q, s]])
    f = point.dot(A @ point) / 2 - b1 * x1 - b2 * x2
    slope = gradient(f, point)
    along = f.xreplace(dict(zip(point, point - a * slope)))
    assert sp.expand(along.diff(a) + slope.dot(slope) - a * slope.dot(A @ slope)) == 0
    cell.assert_contains(r"=-{g}^\top{g}+\alpha{g}^\topA{g}$")
    f, start = (x1**2 + 3 * x2**2) / 2, sp.Matrix([3, 1])
    (best,) = sp.solve(at(f, start - a * gradient(f, start)).diff(a))
    cell.assert_equal(r"$A{g} = ... $\alpha = @$", best)
    cell.assert_equal("= 0.5$ $@$", new := start - best * gradient(f, start))
    cell.assert_equal("$@$ $(3,3)$", gradient(f, new))


def test_problem_5():
    cell, f = Formulas(4, "79afd56f"), x**2 + sp.cos(x)
    mu, largest = (end(f.diff(x, 2), x, sp.Interval(0, 7)) for end in (sp.minimum, sp.maximum))
    cell.assert_equal(r"$\mu = @$ ... $L = @$", mu, largest)
    gap = f.subs(x, sp.pi) - f.subs(x, 0)
    cell.assert_equal(r"\pi^2 - 2 \approx @$", round_exact(gap, 2))
    needed = sp.log(1000 * gap) / -sp.log(1 - mu / largest)
    cell.assert_equal(r"1.5 \approx @$ $@$", round_exact(needed, 1), sp.ceiling(needed))
