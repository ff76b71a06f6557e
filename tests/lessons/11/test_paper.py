"""Lesson 11's algebra, done again by sympy. Each result must stand in the notebook's text."""

import sympy as sp
from sympy import Matrix, Rational, eye

from tests.helpers.formulas import Formulas

x, x1, x2, alpha = sp.symbols("x x1 x2 alpha", real=True)
HALF = Rational(1, 2)


def decimals(vector):
    return "(" + ", ".join(f"{float(entry):g}" for entry in vector) + ")"


def fractions(vector):
    return "(" + ", ".join(map(str, vector)) + ")"


def entries(matrix):
    return r" \\ ".join(" & ".join(f"{float(entry):g}" for entry in row) for row in matrix.tolist())


def newton_map(f):
    return sp.simplify(x - f.diff(x) / f.diff(x, 2))


def derivatives(f, point):
    at = dict(zip((x1, x2), point))
    return Matrix([f.diff(x1), f.diff(x2)]).subs(at), sp.hessian(f, (x1, x2)).subs(at)


def symmetric(name):
    a, b, c = sp.symbols(f"{name}:3")
    return Matrix([[a, b], [b, c]])


def vector(name):
    return Matrix(sp.symbols(f"{name}:2"))


def is_zero(*expressions):
    return all(sp.cancel(entry) == 0 for e in expressions for entry in Matrix([e]))


def two_searches(A, b, start):
    """Conjugate gradients from its definition: exact searches along conjugate directions."""

    def search(point, direction):
        (step,) = sp.solve(direction.dot(A * (point + alpha * direction) - b), alpha)
        return step, point + step * direction

    d0 = b - A * start
    step0, middle = search(start, d0)
    g1 = A * middle - b
    beta = g1.dot(A * d0) / d0.dot(A * d0)
    d1 = beta * d0 - g1
    return step0, middle, g1, beta, d1, *search(middle, d1)


def test_iterations_in_one_variable():
    f = sp.exp(x) - 2 * x
    first = newton_map(f).subs(x, 0)
    second = float(newton_map(f).subs(x, first))
    Formulas(11, "3e8fbb6a").assert_contains(f"= {first}, ", f"= {second:.3f}$")
    estimate = float(f.diff(x).subs(x, 1) - f.diff(x).subs(x, 0))
    following = 1 - float(f.diff(x).subs(x, 1)) / estimate
    Formulas(11, "02415d73").assert_contains(f"= {estimate:.3f}$", f"= {following:.3f}$")


def test_a_step_in_two_variables():
    f = x1**4 / 4 + x1**2 + x1 * x2 + x2**2 / 2
    g, H = derivatives(f, (1, 1))
    end = Matrix([1, 1]) - H.solve(g)
    before, after = (float(f.subs({x1: p, x2: q})) for p, q in [(1, 1), end])
    falls = f"${before:.2f}$ ${after:.2f}$"
    Formulas(11, "13fb15a4").assert_contains(entries(g), entries(H), decimals(end), falls)


def test_the_error_identity_of_the_proof():
    f = x**2 + alpha * x**3  # the minimiser is 0, and f‴ is the same at every ξ
    assert is_zero(newton_map(f) - f.diff(x, 3) / (2 * f.diff(x, 2)) * x**2)
    Formulas(11, "c3c0a08e").assert_contains(r"= \frac{f'''(\xi)}{2 f''(x_k)}\,(x_k - x^*)^2")


def test_the_overshoot_and_its_damping():
    f = sp.sqrt(1 + x**2)
    Formulas(11, "d0e312c3").assert_contains(f"= {newton_map(f)}$".replace("**", "^"))
    move = newton_map(f).subs(x, 2) - 2
    for step in 1, 0.5, 0.25:
        point = float(2 + step * move)
        value, limit = f.subs(x, point), (f + 0.1 * step * f.diff(x) * move).subs(x, 2)
        row = f"{step}", f"{point:g}", f"{float(value):.2f}", f"{float(limit):.2f}"
        assert Formulas(11, "db787240").has_row(*row, "yes" if value <= limit else "no")
    Formulas(11, "db787240").assert_contains(rf"$\alpha = 1$ ${-(point**3)}$ ${point**9:.3f}$")


def test_jacobi_preconditioning():
    A, S = Matrix([[100, 5], [5, 1]]), sp.diag(Rational(1, 10), 1)
    low, high = sorted(map(float, A.eigenvals()))
    small, large = sorted((S * A * S).eigenvals())
    Formulas(11, "fd01c04b").assert_contains(
        rf"\lambda^2 - {A.trace()}\lambda + {A.det()}",
        rf"${high:.2f}$ ${low:.3f}$ ... $\kappa = {high / low:.0f}$",
        entries(S * A * S),
        rf"\kappa = {large / small}$",
    )


def test_standardising_as_a_change_of_variables():
    (mean, t), z = sp.symbols("mean t"), vector("z")
    intercept, coefficient = Matrix([[1, -mean / t], [0, 1 / t]]) * z
    assert is_zero(intercept + coefficient * x - z[0] - z[1] * (x - mean) / t)
    Formulas(11, "44d8e952").assert_contains(r"1 & -\bar u / t \\ 0 & 1 / t")


def test_conjugate_gradients_by_hand():
    A = sp.diag(1, 3)
    step0, middle, g1, beta, d1, step1, end = two_searches(A, sp.zeros(2, 1), Matrix([3, 1]))
    points = [f"= {decimals(v)}$" for v in (middle, g1, d1, A * d1, end)]
    Formulas(11, "a055a724").assert_contains(*points, *(f"= {n}$" for n in (step0, beta, step1)))


def test_the_formulas_for_alpha_and_beta():
    A, start = sp.diag(1, x), vector("p")
    step0, _, g1, beta, *_ = two_searches(A, sp.zeros(2, 1), start)
    g0 = A * start
    assert is_zero(step0 - g0.dot(g0) / g0.dot(A * g0), beta - g1.dot(g1) / g0.dot(g0), g1.dot(g0))
    Formulas(11, "768013fc").assert_contains(
        r"\beta_k = \frac{\|\mathbf{g}_{k+1}\|^2}{\|\mathbf{g}_k\|^2}"
    )


def test_one_bfgs_update():
    s, y = Matrix([1, 0]), Matrix([2, 1])
    V, hessian = eye(2) - s * y.T / s.dot(y), eye(2) - s * s.T / s.dot(s) + y * y.T / s.dot(y)
    new = hessian.inv()  # by the other form of BFGS, which updates the Hessian itself
    Formulas(11, "273168ae").assert_contains(
        *map(entries, [s * y.T, V, V * V.T, new]), f"= {decimals(new * y)}$"
    )


def test_problem_1():
    update = newton_map(x - sp.log(x))
    assert is_zero(update - (2 * x - x**2), 1 - update - (1 - x) ** 2)
    first = update.subs(x, HALF)
    Formulas(11, "acbcca00").assert_contains(
        f"= {float(first)}$", f"= {float(update.subs(x, first))}$"
    )


def test_problem_2():
    for point, shift in ((0, -HALF), 0), ((0, -HALF), 4), ((1, -HALF), 0):
        g, H = derivatives(x1**2 + x2**3 - 3 * x2, point)
        v = (H + shift * eye(2)).solve(-g)
        Formulas(11, "f6bd6810").assert_contains(decimals(g), decimals(v), f"= {float(g.dot(v))} ")
    Formulas(11, "f6bd6810").assert_contains(rf"\tau = {1 - min(H.eigenvals())}$")


def test_problem_3():
    (before, H), (after, _) = (derivatives(x1**2 + 2 * x2**2, p) for p in [(1, 0), (2, 1)])
    s, y = Matrix([1, 1]), after - before
    (entry,) = set(s * s.T / s.dot(y))
    assert H.inv() * y == s
    Formulas(11, "436eaba8").assert_contains(
        f"= {fractions(y)}$", fractions(H.inv().diagonal()), f"$1$ ${entry}$"
    )


def test_problem_4():
    rate = newton_map(x**4) / x
    needed = next(k for k in range(99) if rate**k < 1e-6)
    Formulas(11, "5ffc8118").assert_contains(f"x_k = ({rate})^k", f"$k > ... ${needed}$")


def test_problem_5():
    scores = [(x1 + x2 * feature, label) for feature, label in zip([-1, 0, 1, 2], [0, 1, 0, 1])]
    g, H = derivatives(sum(sp.log(1 + sp.exp(s)) - label * s for s, label in scores) / 4, (0, 0))
    Formulas(11, "4756be00").assert_contains(decimals(g), entries(16 * H), decimals(H.solve(-g)))


def test_problem_6():
    A = Matrix([[2, 1], [1, 2]])
    step0, middle, g1, beta, d1, step1, end = two_searches(A, Matrix([1, 0]), sp.zeros(2, 1))
    points = [f"= {fractions(v)}$" for v in (middle, g1, d1, A * d1, end)]
    kappa = max(A.eigenvals()) / min(A.eigenvals())
    Formulas(11, "5eeeec35").assert_contains(
        *points, *(f"= {n}$" for n in (step0, beta, step1, kappa))
    )


def test_problem_7():
    m, n = 10**6, 200
    cost = round((4 * m * n + 2 * m * n**2 + 2 * n**3 / 3) / (4 * m * n))
    Formulas(11, "a4e23cdf").assert_contains(f"${cost}$ $(b)$", rf"\approx {8 * cost / 7:.0f}$")


def test_problem_8():
    S, H, g = Matrix(2, 2, sp.symbols("s:4")), symmetric("h"), vector("g")
    w, v = -(S.T * H * S).adjugate() * S.T * g / (S.det() ** 2 * H.det()), -H.inv() * g
    assert is_zero(S * w - v, (S.T * g).dot(w) - g.dot(v))
    Formulas(11, "810137a9").assert_contains(r"$S\mathbf{w} = \mathbf{v}$")


def test_problem_9():
    P, s, y, u = symmetric("p"), vector("s"), vector("y"), vector("u")
    V = eye(2) - s * y.T / s.dot(y)
    new, w = V * P * V.T + s * s.T / s.dot(y), u - y * s.dot(u) / s.dot(y)
    assert is_zero(V.T * y, new * y - s, V.T * u - w)
    assert is_zero(u.dot(new * u) - w.dot(P * w) - s.dot(u) ** 2 / s.dot(y))
    Formulas(11, "e33c8e30").assert_contains(
        r"P \mathbf{w} + \frac{(\mathbf{s}^\top \mathbf{u})^2}"
    )
