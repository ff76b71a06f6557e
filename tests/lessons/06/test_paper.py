"""Lesson 06: the algebra of its derivations, worked examples and solutions."""

import itertools

import sympy as sp

from tests.helpers.formulas import Formulas, round_exact

# The text's α is read as a, and its λ as l.
a, lam, e, n, s, t, V = sp.symbols("a l e n s t V")
TENTH = sp.Rational(1, 10)


def mean(values):
    return sum(values[1:], values[0]) / sp.Integer(len(values))


def loss(xs, ys):
    """The parameters of a line, and each example's squared error."""
    p = sp.Matrix(sp.symbols("p q"))
    return p, [(p[0] + p[1] * x - y) ** 2 for x, y in zip(xs, ys)]


def gradients(xs, ys, at):
    p, errors = loss(xs, ys)
    return [error.diff(p).subs(dict(zip(p, at))) for error in errors]


def test_two_iterations():
    cell, point = Formulas(6, "f2f223a7"), sp.zeros(2, 1)
    xs, ys = cell.read("$x = @$ ... $y = @$")
    residuals, used, path = [], [], []
    for i in 2, 0:
        residuals.append(point[0] + point[1] * xs[i] - ys[i])
        used.append(gradients(xs, ys, point)[i])
        path.append(point := point - TENTH * used[-1])
    cell.get_row(1).assert_equal("$@$ $@$", *residuals)
    cell.get_row(2).assert_equal("$@$ $@$", *used)
    cell.get_row(3).assert_equal("$@$ $@$", *path)


def test_the_variance_at_the_minimiser():
    cell = Formulas(6, "46366183")
    xs, ys = cell.read("$x = @$ ... $y = @$")
    p, errors = loss(xs, ys)
    best = p.subs(sp.solve(list(sum(errors).diff(p))))
    cell.assert_equal("{a}^* = @$", best)
    terms = gradients(xs, ys, best)
    for index, (x, y, g) in enumerate(zip(xs, ys, terms), 1):
        cell.get_row(index).assert_equal(
            f"${x}$ $@$ $@$ $@$", best[0] + best[1] * x - y, g, g.dot(g)
        )
    cell.assert_equal(r"$\sigma^2 = @$", mean([g.dot(g) for g in terms]))


def test_the_noise_floor():
    squared = sp.expand((e - a * (lam * e + n)) ** 2)
    shrink, cross, added = (squared.coeff(term) for term in (e**2, e * n, n**2))
    cell = Formulas(6, "c73b94bd")
    cell.assert_equal("e_{t+1}^2 = @ e_t^2 - @ e_t n_t + @ n_t^2", shrink, -cross, added)
    cell.assert_equal(r"V_{t+1} = @ V_t + @ \sigma^2", shrink, added)
    (settled,) = sp.solve(shrink * V + added * s**2 - V, V)
    cell = Formulas(6, "b8ed43f2")
    cell.rename(r"\sigma", "s")
    cell.assert_equal("$V = ... $@$", 1 - shrink)
    cell.assert_equal("$V = @$ $V_{t + 1}$", settled)
    floor = lam * settled / 2
    cell.assert_equal(r"\lambda V = @ \approx @$", floor, a * floor.diff(a).subs(a, 0))


def test_a_noise_floor_and_batches_of_two():
    cell, f = Formulas(6, "b0966b56"), mean([(a - 1) ** 2, (a - 3) ** 2])
    noises = [((a - y) ** 2 - f).diff(a).expand() for y in (1, 3)]
    variance, curvature = mean([noise**2 for noise in noises]), f.diff(a, 2)
    cell.assert_equal(r"] = @$ ... $a^* = @$ ... $\lambda = @$", f, *sp.solve(f.diff(a)), curvature)
    cell.assert_equal(r"$@$ $@$ $\sigma^2 = @$", *noises, variance)
    points, squares = [2], []
    for _ in range(2):  # every possible run
        points = [point - TENTH * 2 * (point - y) for point in points for y in (1, 3)]
        squares.append(mean([(point - 2) ** 2 for point in points]))
    (settled,) = sp.solve((1 - TENTH * curvature) ** 2 * V + TENTH**2 * variance - V)
    cell.assert_equal("$V_1 = @, V_2 = @, V = @$", *squares, settled)
    cell.assert_equal(r"\lambda V = @$", round_exact(curvature * settled / 2, 3))
    cell.assert_equal(r"$\alpha\sigma^2 /4$ $@$", TENTH * variance / 4)

    cell = Formulas(6, "35137ab3")
    means = [mean(pair) for pair in itertools.product(noises, repeat=2)]
    cell.assert_equal("$-2,-2$ $@$ $@$ $@$ $@$", *means)
    cell.assert_equal(r"$@$ $\sigma^2/B$", mean([value**2 for value in means]))


def test_the_square_root_law_over_every_possible_batch():
    terms = gradients([0, 1, 2], [2, 2, 5], (1, 0))
    noises = [g - mean(terms) for g in terms]
    for size in 2, 3:
        batches = [mean(batch) for batch in itertools.product(noises, repeat=size)]
        assert mean(batches).is_zero_matrix
        assert mean([b.dot(b) for b in batches]) == mean([b.dot(b) for b in noises]) / size
    Formulas(6, "4f8fc38a").assert_contains(r"=\frac{\sigma^2}{B}")


def test_problem_1():
    cell = Formulas(6, "36ee9811")
    terms = gradients(*cell.read("$x = @$ ... $y = @$"), (1, 0))
    cell.assert_equal("${g}_i = ... $@$ $@$ $@$", *terms)
    cell.assert_equal(r"$\nabla f = @$", mean(terms))
    cell.assert_equal("$(-5,-8)$ $@$", sp.Matrix([1, 0]) - TENTH * mean(terms[::2]))
    noises = [g - mean(terms) for g in terms]
    cell.assert_equal(r"$@$ $@$ $@$ $\sigma^2 =", *noises)
    cell.assert_equal(r"$\sigma^2 = @$", mean([noise.dot(noise) for noise in noises]))


def test_problem_2():
    cell, starts = Formulas(6, "b4e0cb1c"), range(0, 50_000, 128)
    cell.assert_equal("$50000 = ... $@$ $@$", len(starts), 50_000 - starts[-1])
    cell.assert_equal("$B = @$ $(c)$", next(size for size in range(1, 999) if 6 / size**0.5 <= 0.5))
    floor = TENTH**2 * 6**2 / (4 * 9)
    cell.assert_equal("/(4B) = @$", floor)
    step, size = cell.read(r"$\alpha/B$ $\alpha = @$ ... $B = @$")
    assert step * 6**2 / (4 * 9) == TENTH**2 * 6**2 / (4 * size) == floor / 4


def test_problem_3():
    cell, k = Formulas(6, "f1dcf4ce"), sp.Symbol("k", positive=True)
    for letter, power in zip("abcd", map(sp.Rational, ["0", "3/4", "1/3", "2"])):
        integrals = [sp.integrate(k**-p, (k, 1, sp.oo)) for p in (power, 2 * power)]
        words = ["finite" if integral.is_finite else "infinite" for integral in integrals]
        assert cell.has_row(f"({letter})", f"${power}$", *words)


def test_problem_4():
    cell = Formulas(6, "c1e6ad3f")
    first, second = (((a - y) ** 2).diff(a) for y in (0, 4))
    drawn, true = (3 * first + second) / 4, (first + second) / 2
    cell.assert_equal(r"$f'(a) = @$ ... $\mathbb{E}[g] = @$", true, drawn)
    cell.assert_equal("= 0$ ... $a = @$", *sp.solve(drawn))
    cell.assert_equal("$a^* = @$", *sp.solve(true))
    w1, w2 = cell.read("$w_1 = @$ ... $w_2 = @$")
    assert sp.expand((3 * w1 * first + w2 * second) / 4 - true) == 0


def test_problem_5():
    cell = Formulas(6, "a0d580ec")
    factors = [1 - a * ((V * x) ** 2).diff(V) / V for x in [1] * 9 + [3]]

    def limit(factor):
        return max(sp.solve(factor - 1))

    squares = [factor**2 for factor in factors]
    cell.assert_equal(r"$\alpha < @$ $(b)$", min(map(limit, squares)))
    cell.assert_equal("$@$ $1$", mean(squares))
    cell.assert_equal(r"$\alpha < @$ $(a)$", limit(mean(squares)))
    cell.assert_equal(r"$2/L$ $\alpha < @$", limit(mean(factors) ** 2))


def test_problem_6():
    cell, Y = Formulas(6, "6f95d5a6"), sp.Symbol("Y")
    cell.rename("a_t", "V").rename("Y_{t+1}", "Y")
    update = V - 2 * (V - Y) / (2 * (t + 1))
    cell.assert_equal("$(a)$ $a_{t+1} = @$", update)
    labels, points = sp.Matrix([0, 1, 5]), [7]
    variance = mean([(y - 2) ** 2 for y in labels])
    (excess,) = cell.read("(V - a^*)^2] = @$")
    for count in range(3):  # every possible run
        points = [update.subs({V: point, Y: y, t: count}) for point in points for y in labels]
        expected = mean([(point - 2) ** 2 for point in points])
        assert expected == excess.subs({s**2: variance, t: count + 1})


def test_problem_7():
    cell, (u, S) = Formulas(6, "f23bb082"), sp.symbols("u S")
    cell.rename("u_t", "u").rename("S_t", "S")
    cell.assert_equal(r"e_{t+1} \ge @ e_0 = @ e_0 \ge", *[(1 - u) * (1 - S)] * 2)
    total = sp.summation(2 * TENTH / 2**t, (t, 0, sp.oo))
    cell.assert_equal(r"$@$ $S \le 0.4$", total)
    cell.assert_equal(r"$S \le ... $(a)$ ... $e_t \ge @ e_0$", 1 - total)
    assert sp.prod(1 - 0.2 * 0.5**count for count in range(60)) > 1 - total
