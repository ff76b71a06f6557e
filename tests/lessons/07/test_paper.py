"""Lesson 07: the algebra of its derivations, worked examples and solutions."""

import math

import numpy as np
import sympy as sp

from tests.helpers.formulas import Formulas, round_exact

m, d, p, r, u = sp.symbols("m d p r u")
ITERATION, CLOSED_FORM = 2 * m * d, m * d**2 + d**3


def batch_iterations(kappa, delta):
    """By counting, from an excess of 10."""
    return next(k for k in range(999) if 10 * math.exp(-4 / kappa) ** k <= delta)


def sgd_iterations(features, kappa, delta):
    return math.log(delta / 10) / math.log(1 - 1 / (kappa * features)) + features / delta


def digits(value, count):
    return sp.Rational(f"{value:.{count}g}")


def test_the_closed_form_counted_in_iterations():
    cell = Formulas(7, "ad73679a")
    cell.rename("dfrac", "frac")
    cell.assert_equal("$@$ $d/2$", CLOSED_FORM / ITERATION)
    for rows, features in (4, 2), (5, 2), (4, 3):
        counts = [ITERATION, CLOSED_FORM, CLOSED_FORM / ITERATION]
        values = [count.subs({m: 10**rows, d: 10**features}) for count in counts]
        cell.assert_equal(f"$10^{rows}$ $10^{features}$ $@$ $@$ $@$", *values)


def test_one_iteration_of_sgd_without_noise():
    error, x = sp.Matrix(sp.symbols("e1:4")), sp.Matrix([1, -1, 1])  # so that ‖x‖² = d = 3
    new = error - (x.dot(error) ** 2).diff(error) / (2 * 3)
    (fall,) = Formulas(7, "dfe4caf7").read(r"\approx \|{v}\|^2 - @$")
    assert sp.expand(error.dot(error) - new.dot(new) - fall.subs({r: x.dot(error), d: 3})) == 0


def test_the_bound_on_the_squared_residual():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 4)) @ rng.normal(size=(4, 4))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    eigenvalues, eigenvectors = np.linalg.eigh(2 / 50 * X.T @ X)
    mu, L = eigenvalues[[0, -1]]
    for error in eigenvectors[:, 0], *rng.normal(size=(5, 4)):
        assert np.mean((X @ error) ** 2) + 1e-12 >= mu / 2 * error @ error >= error @ error * mu / L
    bounds = r"\ge\frac{\mu}{2}\|{v}\|^2\ge\frac{\|{v}\|^2}{\kappa}"
    Formulas(7, "b40b74c6").assert_contains(bounds)


def test_rough_and_precise():
    cell, deltas = Formulas(7, "f89204a0"), (1e-2, 1e-6)
    logs = [round_exact(math.log(10 / delta), 1) for delta in deltas]
    batch = [batch_iterations(10, delta) for delta in deltas]
    sgd = [digits(sgd_iterations(100, 10, delta), 2) for delta in deltas]
    cell.assert_equal(r"\delta)$ $@$ $@$", *logs)
    parts = [value for log, count in zip(logs, batch) for value in (10 * log / 4, count)]
    cell.get_row(2).assert_equal("$@$ $@$ $@$ $@$", *parts)
    sums = [1000 * log + round(100 / delta) for log, delta in zip(logs, deltas)]
    cell.get_row(3).assert_equal(r"$@ \approx @$ $@ \approx @$", sums[0], sgd[0], sums[1], sgd[1])
    cell.get_row(4).assert_equal(
        "$@$ $@$ $@$ $@$", batch[0], sgd[0] / 10**6, batch[1], sgd[1] / 10**6
    )


def test_two_unequal_shards():
    cell = Formulas(7, "b55e19d3")
    terms = [((p - y) ** 2).diff(p).subs(p, 0) for y in (1, 2, 3, 10)]
    first, whole = sum(terms[:3]) / 3, sum(terms) / 4
    cell.assert_equal("$@$ $f'(0) = @$", terms, whole)
    cell.assert_equal("$g_1 = @$ ... $g_2 = @$", first, terms[3])
    cell.assert_equal("$g_2 = -20$ $@$ $@$", whole, (first + terms[3]) / 2)


def test_problem_1():
    cell, size = Formulas(7, "20f8cb87"), {m: 2 * 10**6, d: 500}
    for name, entries in ("md", (m * d).subs(size)), ("d^2", (d**2).subs(size)):
        cell.assert_equal(f"${name} = @$ $@$", entries, 8 * entries / 10**9)
    closed, iteration = CLOSED_FORM.subs(size), ITERATION.subs(size)
    cell.assert_equal("d^3 = @$ ... $2md = @$", closed, iteration)
    cell.assert_equal("$2md = ... $@$", round(closed / iteration))
    cell.assert_equal("$2d = ... $@$", digits(float(closed / (2 * 500)), 2))


def test_problem_2():
    cell = Formulas(7, "54dc84fc")
    means = cell.read("$600$ $@$ $@$ $@$")
    sums = [size * mean for size, mean in zip((100, 300, 600), means)]
    cell.assert_equal("$(-1,2)$ $@$ $@$ $@$", *sums)
    cell.assert_equal(r"$\nabla f = @$", sum(sums, sp.zeros(2, 1)) / 1000)
    cell.assert_equal(r"$\nabla f = ... $@$", sum(means, sp.zeros(2, 1)) / 3)


def test_problem_3():
    cell = Formulas(7, "f077dee7")
    closed = round((CLOSED_FORM / ITERATION).subs({m: 10**7, d: 200}))
    cell.assert_equal(r"\approx @$", closed)
    for part, delta in ("a", 1e-3), ("b", 1e-10):
        log = round_exact(math.log(10 / delta), 2)
        template = rf"$({part})$ $\ln(10/\delta) = @$ $@$ $@$"
        cell.assert_equal(template, log, 5 * log, batch_iterations(20, delta))
    rough, precise = (sgd_iterations(200, 20, delta) for delta in (1e-3, 1e-10))
    template = r"+ 200000 \approx @$ $@$"
    cell.assert_equal(template, digits(rough, 3), digits(rough / 1e7, 2))
    cell.assert_equal(r"$d/\delta = ... $@$", digits(precise / 1e7, 2))
    assert rough / 1e7 < batch_iterations(20, 1e-3) < closed < batch_iterations(20, 1e-10)


def test_problem_4():
    cell = Formulas(7, "eded0e2e")
    (time,) = cell.read("$T(p) = @$")
    best = min(range(1, 200), key=lambda workers: time.subs(p, workers))
    cell.assert_equal("$T'(p) = @$ ... $p^2 = @$ ... $p = @$", time.diff(p), best**2, best)
    cell.assert_equal("$T''(p) = @ > 0$", time.diff(p, 2))
    cell.assert_equal("$T = @$ $@$", time.subs(p, best), 400 / time.subs(p, best))
    cell.assert_equal("$T(100) = @$", time.subs(p, 100))


def test_problem_5():
    cell, errors = Formulas(7, "24499364"), [(p - 1) ** 2, (2 * p - 6) ** 2]
    own = [sp.solve(error.diff(p))[0] for error in errors]
    cell.assert_equal("$a^* = @$", *sp.solve(sum(errors).diff(p)))
    cell.assert_equal("$a^* = ... $(c)$ $@$ $@$ $@$", *own, sum(own) / 2)
    X = sp.Matrix(3, 2, sp.symbols("x:6"))
    assert X[:1, :].T * X[:1, :] + X[1:, :].T * X[1:, :] == X.T * X


def test_problem_6():
    h = sp.log(1 + u) - sp.log(1 - u) - 2 * u
    Formulas(7, "0225b6d1").assert_equal(r"h'(u) = @ \ge 0", h.diff(u))
    kappa = np.geomspace(1.001, 1000)
    assert h.subs(u, 0) == 0 and ((kappa - 1) / (kappa + 1) <= np.exp(-2 / kappa)).all()


def test_problem_7():
    sizes, means = sp.Matrix(sp.symbols("m1:4")), sp.Matrix(sp.symbols("g1:4"))
    difference = sizes.dot(means) / m - sum(means) / 3
    cell = Formulas(7, "a62afa48")
    cell.rename("{m_s}", "{m_1}")
    (bracket,) = cell.read(r"\sum_s \Big(@\Big){g}_s")
    assert bracket.subs("S", 3) == difference.diff(means[0])
    assert sp.solve(list(difference.diff(means)), list(sizes)) == dict.fromkeys(sizes, m / 3)
    assert sp.simplify(difference.subs(dict.fromkeys(means, p)).subs(m, sum(sizes))) == 0
