"""Lesson 12's algebra, done again by sympy. Each result must stand in the notebook's text."""

import itertools

import sympy as sp
from sympy import Matrix, Rational, diag, eye

from tests.helpers.formulas import Formulas, are_equal, round_exact

t, w, alpha, rho, lam = sp.symbols("t w alpha rho lambda", positive=True)
TENTH = Rational(1, 10)


def vector(name):
    return Matrix(sp.symbols(f"{name}:2"))


def kappa(H):
    return max(H.eigenvals()) / min(H.eigenvals())


def clipped(z, low, high):
    return z.applyfunc(lambda entry: min(max(entry, low), high))


def prox(z, threshold):
    """By the definition: the lowest of the kink and the stationary points on each side of it."""
    return z.applyfunc(
        lambda z: min(
            [0, z - threshold, z + threshold], key=lambda w: threshold * abs(w) + (w - z) ** 2 / 2
        )
    )


def test_a_line_or_a_parabola():
    cell, labels = Formulas(12, "e2033653"), {-1: 0, 0: 2, 1: 1}
    fits = []
    for n in 2, 3:
        a = Matrix([[x**j for j in range(n)] for x in labels]).pinv() * Matrix([*labels.values()])
        fits.append(sum(a[j] * sp.Symbol("t") ** j for j in range(n)))
    cell.assert_equal("$(1,1)$ $@$ $@$", *fits)
    for row_index, examples in (1, labels), (3, {-2: 0, 2: 3}):
        predictions = [Matrix([fit.subs("t", x) for x in examples]) for fit in fits]
        errors = [(p - Matrix([*examples.values()])).norm() ** 2 / len(p) for p in predictions]
        cell.get_row(row_index).assert_equal("$@$ $@$", *predictions)
        cell.get_row(row_index + 1).assert_equal("$@$ $@$", *errors)


def test_the_three_terms_of_the_expected_error():
    mean, c, spread, noise = sp.symbols("mean c spread noise")
    signs = itertools.product((-1, 1), repeat=2)
    expected = sum((mean + i * spread - c - j * noise) ** 2 for i, j in signs) / 4
    assert are_equal(expected, (mean - c) ** 2 + spread**2 + noise**2)
    Formulas(12, "8365eafb").assert_contains(r"(\mathbb{E}[p]-c)^2}_{\text{bias}^2}+")


def test_ridge_on_the_ill_conditioned_quadratic():
    cell, H, b = Formulas(12, "494773a9"), diag(1, 10), Matrix([4, 20])
    plain, ridge = H.solve(b), (H + 2 * eye(2)).solve(b)
    cell.assert_equal(r"{a}^* = @$ ... $\kappa = @$", plain, kappa(H))
    cell.assert_equal(r"${a} = @, \kappa = @$", ridge, kappa(H + 2 * eye(2)))
    cell.assert_equal("${a} = ... $@$", ridge[0] / plain[0])
    cell.assert_equal("${a}^*$ $@$", ridge[1] / plain[1])


def test_the_two_shares_and_the_penalty_that_matches_them():
    a = 0
    for k in range(1, 5):
        a -= alpha * lam * (a - 1)
        assert are_equal(a, 1 - (1 - alpha * lam) ** k)
    (ridge,) = sp.solve((lam * (w - 1) ** 2 / 2 + rho * w**2 / 2).diff(w), w)
    names = {lam: sp.Symbol("l"), alpha: sp.Symbol("a")}
    cell = Formulas(12, "2ad25526")
    assert are_equal(ridge, lam / (lam + rho))
    cell.assert_contains(r"\frac{\lambda}{\lambda+\rho}a^*")
    cell.assert_contains(r"(1-(1-\alpha\lambda)^k)a^*")
    (match,) = sp.solve((a - ridge).diff(lam).subs(lam, 0), rho)
    (stated,) = Formulas(12, "8849cae2").read(r"$\rho = @$")
    assert are_equal(stated.subs("k", 4), match.subs(names))


def test_descent_in_a_box():
    cell, x = Formulas(12, "864315fc"), Matrix([3, 2])
    for k in range(13):
        g = diag(1, 10) * x
        after = clipped(x - g / 10, 1, 3)
        if row_index := {0: 1, 1: 2, 12: -1}.get(k):
            template = f"$({float(x[0]):g}, {x[1]})$ $@$ $@$ $@$ $@$"
            cell.get_row(row_index).assert_equal(template, g, x - g / 10, after, 10 * (x - after))
        x = after


def test_the_two_projections():
    z = Matrix([3, -4])
    cell = Formulas(12, "bb03ce74")
    cell.assert_equal(r"\le 1$ $@$", clipped(z, -1, 1))
    cell.assert_equal("$(1,-1)$ $1$ $@$", z.normalized())


def test_the_smallest_norm():
    cell, a = Formulas(12, "1b5b51b2"), Matrix([[1, 2]]).pinv() * 5
    cell.assert_equal("${a} = @$ ... ${w} = @$", a, Matrix([5, 0]) - a)
    cell.assert_equal("$@ = @ + @$", 25, a.dot(a), 25 - a.dot(a))
    u, v = sp.symbols("u v")
    cell.rename(r"\Big", "")
    cell.assert_equal("$(u + v)/2$ $@$", (u + v) ** 2 / 4)


def test_the_optimality_condition_in_the_corner():
    move = Matrix(sp.symbols("w1 w2")) - Matrix([1, 1])
    Formulas(12, "ded6a968").assert_equal("$(1,1)$ $@$", move.dot([1, 10]))


def test_one_proximal_step():
    cell = Formulas(12, "48c559ac")
    cell.assert_equal("$w = @$", prox(Matrix([3]), 1)[0])
    cell.assert_equal("$0$ $w = @$", prox(Matrix([4 * TENTH]), 1)[0])


def test_completing_the_square():
    a, g, point = map(vector, "agw")
    move, offset = point - a, point - (a - alpha * g)
    model = g.dot(move) + move.dot(move) / (2 * alpha)
    assert are_equal(model, offset.dot(offset) / (2 * alpha) - alpha * g.dot(g) / 2)
    Formulas(12, "4b8aa50c").assert_contains(
        r"\|{w}-{a}\|^2+{g}^\top({w}-{a})+\frac{\alpha}{2}\|{g}\|^2"
    )


def test_two_proximal_iterations():
    cell, a = Formulas(12, "adc174c5"), Matrix([1, 1])

    def iteration(a):
        g = diag(1, 10) * (a - Matrix([4, TENTH]))
        return g, a - g / 10, prox(a - g / 10, 2 * TENTH)

    for row_index in 1, 2:
        cell.get_row(row_index).assert_equal("$@$ $@$ $@$ $@$", a, *iteration(a))
        a = iteration(a)[-1]
    (minimiser,) = cell.read(r"= -\rho$ $@$")
    assert iteration(minimiser)[-1] == minimiser


def test_problem_1():
    gaps = [Rational(v - u, 10) for u, v in [(40, 41), (19, 22), (2, 50)]]
    Formulas(12, "c464f116").assert_equal("$(d)$ $(a)$ $(b)$ $@$", gaps)


def test_problem_2():
    cell, H, b = Formulas(12, "57c53e7f"), Matrix([[5, 4], [4, 5]]), Matrix([10, 8])
    cell.assert_equal("${a}^* = @$", H.solve(b))
    cell.assert_equal(r"$@$ $\kappa = @$", sorted(H.eigenvals()), kappa(H))
    cell.assert_equal(r"${a} = @$ ... $\kappa = @$", (H + eye(2)).solve(b), kappa(H + eye(2)))
    assert kappa(H + cell.read(r"$\rho \ge @$")[0] * eye(2)) == 2


def test_problem_3():
    cell, z = Formulas(12, "00ce2b6b"), Matrix([-4, 8, 1])
    cell.assert_equal("$2$ $(a)$ $@$", clipped(z, 0, 5))
    cell.assert_equal("$(0,5,1)$ $(b)$ $@$", z.norm())
    cell.assert_equal("$3/9$ $@$", 3 * z.normalized())
    cell.assert_equal("$(-4/3,8/3,1/3)$ $(c)$ $2$ $@$", prox(z, 2))


def test_problem_4():
    cell, eigenvalues = Formulas(12, "791be5bb"), (1, 0.01)
    descent = [round_exact(1 - (1 - each / 2) ** 10, 3) for each in eigenvalues]
    cell.assert_equal(r"0.5^{10} \approx @$ ... $1 - 0.995^{10} \approx @$", *descent)
    cell.assert_equal(r"$(b)$ ... $\rho = @$", Rational(1, 5))
    ridge = [round_exact(each / (each + 0.2), 3) for each in eigenvalues]
    cell.assert_equal(r"1/1.2 \approx @$ ... $0.01/0.21 \approx @$", *ridge)
    cell.assert_equal(r"$k \ge ... $@$", next(k for k in itertools.count() if 0.995**k <= 0.5))


def test_problem_5():
    s, c, sigma = sp.symbols("s c sigma")
    error = sum((s * (c + sign * sigma) - c) ** 2 for sign in (-1, 1)) / 2
    cell = Formulas(12, "5dcb2384")
    cell.rename(r"\sigma", "v")
    as_v = {sigma: sp.Symbol("v")}
    cell.assert_equal("$@$ $2(s-1)c^2 + 2sv^2$", error.subs(as_v))
    cell.assert_equal("$@$ $s =", error.diff(s).subs(as_v))
    cell.assert_equal("$s = @$", sp.solve(error.diff(s), s)[0].subs(as_v))


def test_problem_6():
    cell, H, b = Formulas(12, "9663bd17"), diag(2, 4, 1), Matrix([6, -8, 1])
    (a,), (least,) = cell.read("${a} = @$"), cell.read(r"$\rho \ge ... $\rho = @$")
    assert prox(a - (H * a - b) / 10, 2 * TENTH) == a
    cell.assert_equal("$b_j$ $@$", H * a)
    assert not any(prox(b, least)) and any(prox(b, least - TENTH))


def test_problem_7():
    F, D, first, second = sp.symbols("F D r1 r2")
    cell = Formulas(12, "b2baf36e")
    cell.rename(r"\rho", "r")
    cell.assert_equal(r"$@ \ge 0$", F + first * D)
    cell.assert_equal(r"$@ \ge 0$ $(a)$", -(F + second * D))
    cell.assert_equal(r"$(a)$ $@ \ge 0$", (F + first * D) - (F + second * D))


def test_problem_8():
    z, y, p, q = map(vector, "zypq")
    assert are_equal(
        (z - p).dot(q - p) + (y - q).dot(p - q), (p - q).dot(p - q) - (z - y).dot(p - q)
    )
    mu, k = sp.symbols("mu kappa")
    step = 2 / (k * mu + mu)
    assert are_equal(1 - step * mu, (k - 1) / (k + 1)) and are_equal(
        1 - step * k * mu, step * mu - 1
    )
    cell = Formulas(12, "3f260ae8")
    cell.assert_contains(r"\|{p}-{q}\|^2-({z}-{y})^\top({p}-{q})\le0")
    cell.assert_contains(r"1-\alpha\mu=(\kappa-1)/(\kappa+1)")
