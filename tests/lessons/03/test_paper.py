"""Lesson 03: the algebra of its worked examples and solutions, read from the notebook."""

import sympy as sp

from tests.helpers.formulas import Formulas, are_equal, round_exact

X = sp.Matrix(sp.symbols("x1 x2"))
x, h, p, q, s, t = sp.symbols("x h p q s t")
LAMBDA = sp.Symbol("l")
SYMMETRIC = sp.Matrix(2, 2, sp.symbols("A11 A12 A12 A22"))


def gradient(f):
    return sp.Matrix([f.diff(coordinate) for coordinate in X])


def at(f, point):
    return f.subs(dict(zip(X, point)))


def quadratic(A, b):
    return X.dot(A * X) / 2 - b.dot(X)


def stationary(f):
    points = sp.solve(gradient(f), list(X), dict=True)
    return sorted([*X.subs(point)] for point in points if all(v.is_real for v in point.values()))


def eigenvalues(A):
    return sorted(A.eigenvals(multiple=True))


def characteristic(A):
    return (A - LAMBDA * sp.eye(2)).det()


def test_the_square_root():
    cell, f, move = Formulas(3, "b36e2ebe"), sp.sqrt(x), sp.Rational(2, 5)
    cell.assert_equal("$f'(x) = @$ ... $f''(x) = @$", f.diff(x), f.diff(x, 2))
    estimate = (f + f.diff(x) * move).subs(x, 4)
    largest = sp.maximum(-f.diff(x, 2), x, sp.Interval(4, 4 + move))
    cell.assert_equal("f'(4) h = @$", estimate)
    cell.assert_equal("$M = @$", largest)
    cell.assert_equal("M h^2 = @$", largest * move**2 / 2)
    true = f.subs(x, 4 + move)
    cell.assert_equal(
        r"$\tfrac12Mh^2 = ... $@$ $@$", round_exact(true, 4), round_exact(estimate - true, 4)
    )


def test_a_gradient_by_hand():
    cell = Formulas(3, "6b84633f")
    f, v, point = *cell.read("$f({x}) = @$"), *cell.read("${v} = @$"), sp.ones(2, 1)
    cell.assert_equal(r"\partial x_1 = @, \\ \partial f / \partial x_2 = @ \end", *gradient(f))
    cell.assert_equal(r"$f = @$ ... $\nabla f = @$", at(f, point), at(gradient(f), point))
    cell.assert_equal(r"$f@ \approx @$", point + v, at(f + gradient(f).dot(v), point))
    cell.assert_equal("= 3.6$ $@$", at(f, point + v))


def test_the_quadratic_written_out():
    cell, f = Formulas(3, "ac2cfd5f"), quadratic(SYMMETRIC, sp.Matrix(["b1", "b2"]))
    cell.assert_equal("A_{12}$ ... $f({x}) = @$", f)
    ours, A = cell.read("$@$ $A = @$")
    assert sp.hessian(ours, X) == A
    cell = Formulas(3, "0e43ff79")
    cell.assert_equal(r"\partial x_1 = @, \\ \partial f / \partial x_2 = @ \end", *gradient(f))


def test_the_stationary_point_of_a_quadratic():
    cell = Formulas(3, "7c25c242")
    (f,) = cell.read("$f({x}) = @$")
    A, b, stated = cell.read(r"$A = @, {b} = @, \nabla f({x}) = @$")
    assert are_equal(f, quadratic(A, b)) and are_equal(stated, gradient(f))
    (point,) = stationary(f)
    (first,) = sp.solve(stated[1], X[0])
    cell.assert_equal("$x_1 = @$", first)
    cell.assert_equal("$@ = 0$ $x_2 = @$ $x_1 = @$", stated[0].subs(X[0], first), *point[::-1])
    cell.assert_equal("$@$ $f = @$", point, at(f, point))


def test_eigenvalues_from_a_determinant():
    cell = Formulas(3, "11031f1b")
    (A,) = cell.read("$A = @$")
    cell.assert_equal(r"\det @ = @$", A - LAMBDA * sp.eye(2), characteristic(A))
    cell.assert_equal(r"$\lambda_1 = @$ ... $\lambda_2 = @$", *eigenvalues(A))
    units = cell.read("${v}_1 = @$ ... ${v}_2 = @$")
    for value, v in zip(eigenvalues(A), units):
        assert A * v == value * v and v.norm() == 1
    cell.assert_equal("$p + q = 0$ $@$", sp.sqrt(2) * units[0])
    cell.assert_equal("$p - q = 0$ $@$", sp.sqrt(2) * units[1])
    cell = Formulas(3, "8ebdf06c")
    cell.assert_equal("$t_1 = @$ ... $t_2 = @$", *(v.dot(X) for v in units))
    cell.assert_equal("t_2^2 = @$", X.dot(A * X) / 2)
    on_circle = sp.sqrt(1 - t**2) * units[0] + t * units[1]
    (curvature,) = cell.read("3t_2^2 = (1 - t_2^2) + 3t_2^2 = @$")
    assert are_equal(curvature.subs("t2", t), on_circle.dot(A * on_circle))


def test_a_minimiser_and_a_saddle_point():
    cell = Formulas(3, "de4daaa9")
    (f,) = cell.read("$f({x}) = @$")
    hessian, (saddle, minimiser) = sp.hessian(f, X), stationary(f)
    cell.assert_equal(r"\nabla f({x}) = @, \nabla^2 f({x}) = @$", gradient(f), hessian)
    cell.assert_equal("$x_2 = 0$ $@ = 0$", characteristic(hessian))
    cell.assert_equal("$@$ $@$ $@$ $(-1,0)$", minimiser, *eigenvalues(at(hessian, minimiser))[::-1])
    cell.assert_equal("$2$ $@$ $@$ $@$", saddle, *eigenvalues(at(hessian, saddle)))


def test_two_estimates_of_one_derivative():
    cell, f = Formulas(3, "2f824761"), sp.Lambda(x, x**3)
    move = sp.Rational(1, 10)
    forward, central = (f(1 + move) - f(1)) / move, (f(1 + move) - f(1 - move)) / (2 * move)
    cell.assert_equal(
        "$f(1.1) = @$ ... $f(1) = @$ ... $f(0.9) = @$", f(1 + move), f(1), f(1 - move)
    )
    cell.assert_equal("$f(0.9) = ... $@$ $@$", forward, central)
    cell.assert_equal("= 3.01$ $@$ $@$", forward - 3, central - 3)


def test_the_truncation_errors():
    cell, (first, second, third) = Formulas(3, "2ea905f4"), sp.symbols("d1:4")
    f = sp.Lambda(h, first * h + second * h**2 / 2 + third * h**3 / 6)
    cell.assert_equal("$@ f'' h$", sp.expand(f(h) / h).coeff(h) / second)
    cell.assert_equal(
        "$@ f''' h^2$ $f'' =", sp.expand((f(h) - f(-h)) / (2 * h)).coeff(h**2) / third
    )


def test_problem_1_gradient_and_hessian():
    cell, point = Formulas(3, "874c47ef"), sp.Matrix([1, 0])
    (f,) = cell.read("$f({x}) = @$")
    there, hessian = at(gradient(f), point), sp.hessian(f, X)
    cell.assert_equal(r"$\nabla f({x}) = @$ ... $\nabla f(1, 0) = @$", gradient(f), there)
    cell.assert_equal("$5$ $@$", -there.normalized())
    cell.assert_equal(r"^2 f({x}) = @, \nabla^2 f(1, 0) = @$", hessian, at(hessian, point))
    move = cell.read("$(d)$ $f@$")[0] - point
    cell.assert_equal("$f(1,0) = 2$ $@$ $@$", move, at(f, point) + there.dot(move))


def test_problem_2_a_quadratic_and_its_axes():
    cell = Formulas(3, "d0fe13e4")
    f, A, b = cell.read("$f({x}) = @$") + cell.read("$A = @$ ... ${b} = @$")
    assert are_equal(f, quadratic(A, b))
    cell.assert_equal("I) = @$", characteristic(A))
    small, large = eigenvalues(A)
    (long,) = cell.read("$(1,-1)$ $@$")
    cell.assert_equal("$@ = 0$ $@$", (A - small * sp.eye(2))[0, :].dot([p, q]), long)
    row, short = cell.read(r"$\lambda = 6$ $@ = 0$ $@$")
    assert (A * long, A * short) == (small * long, large * short)
    assert row == (A - large * sp.eye(2))[0, :].dot([p, q])
    cell.assert_equal("$3x_1 = 3$ $@$", *stationary(f))


def test_problem_3_definiteness():
    cell = Formulas(3, "1594a1cf")
    (A,) = cell.read("$A = @$")
    cell.assert_equal("$@ = 0$", characteristic(A))
    middle, root = cell.read(r"\tfrac12 (@ \pm @)$")
    assert are_equal(characteristic(A).subs(LAMBDA, (middle - root) / 2), 0)
    (edge,) = cell.read("$|s| < @$")
    assert sp.solveset(middle - root > 0, s, sp.Reals) == sp.Interval.open(-edge, edge)
    (b,), (v,) = cell.read("${b} = @$"), cell.read("${v} = @$")
    cell.assert_equal(r"{b}^\top {v} = @$", at(quadratic(A.subs(s, edge), b), t * v))


def test_problem_4_three_stationary_points():
    cell = Formulas(3, "c044f2e7")
    (f,) = cell.read("$f({x}) = @$")
    hessian, (left, centre, right) = sp.hessian(f, X), stationary(f)
    cell.assert_equal(r"$\nabla f({x}) = @$", gradient(f))
    cell.assert_equal("$-1$ $@$ $@$ $@$", centre, right, left)
    cell.assert_equal("^2 f({x}) = @$", hessian)
    for point, anchor in (centre, "$(0, 0)$"), (left, "$4$"), (right, "$4$"):
        cell.assert_equal(
            anchor + " $@ = 0$ $@$ $@$",
            characteristic(at(hessian, point)),
            *eigenvalues(at(hessian, point)),
        )


def test_problem_5_the_best_h():
    cell = Formulas(3, "b0258429")
    (bound,) = cell.read("$E(h) = @$")
    cell.assert_equal("$E'(h) = @$", bound.diff(h))
    cell.assert_equal("$E''(h) = @$", bound.diff(h, 2))
    (best,) = cell.read("$h = @$")
    assert are_equal(bound.diff(h).subs(h, best), 0)
    found = [best.subs({"M": 1, "d": sp.Rational(1, 10**digits)}) for digits in (16, 8)]
    cell.assert_equal("$(c)$ $h = @$ $h = @$", *found)


def test_problem_6_the_exact_expansion():
    cell, v, b = Formulas(3, "b14c0710"), sp.Matrix([p, q]), sp.Matrix([s, t])
    f = quadratic(SYMMETRIC, b)
    terms = r"@ {x}^\top A {x} + @ {x}^\top A {v} + @ {v}^\top A {x} + @ {v}^\top A {v}"
    shares = cell.read(r"$f({x} + {v}) = " + terms + r" - {b}^\top {x} - {b}^\top {v}$")
    products = [left.dot(SYMMETRIC * right) for left in (X, v) for right in (X, v)]
    (share,) = cell.read(r"= f({x}) + (A{x} - {b})^\top {v} + @ {v}^\top A {v}$")
    moved = f.subs(dict(zip(X, X + v)), simultaneous=True)
    assert are_equal(moved, sp.Matrix(shares).dot(products) - b.dot(X) - b.dot(v))
    assert are_equal(moved, f + (SYMMETRIC * X - b).dot(v) + share * v.dot(SYMMETRIC * v))


def test_problem_7_orthogonal_eigenvectors():
    cell = Formulas(3, "24e7c7e7")
    (_, _, (u,)), (_, _, (v,)) = SYMMETRIC.eigenvects()
    cell.assert_equal(r"${u}^\top {v} = @$", u.dot(v))
    (A,) = cell.read("$@$ $(1,0)$")
    u, first, v, second = cell.read(r"$\begin{pmatrix}1&1\\0&2\end{pmatrix}$ $@$ $@$ $@$ $@$")
    assert (A * u, A * v) == (first * u, second * v)
    cell.assert_equal("$2$ $@$", u.dot(v))
