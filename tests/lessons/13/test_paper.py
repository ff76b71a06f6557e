"""Lesson 13's algebra, done again by sympy. Each result must stand in the notebook's text."""

import itertools

import numpy as np
import sympy as sp
from sympy import Matrix, Rational

from tests.helpers.formulas import Formulas, are_equal

x1, x2, u, v, a, b, n, e = sp.symbols("x1 x2 u v a b n z")
F = x1 * x2 * (x1 * x2 + x1)
AT = {x1: 3, x2: 2}


def read_cell(cell_id):
    """With z for the dual unit, so that formulas with it can be read."""
    return Formulas(13, cell_id).rename(r"\varepsilon", "z")


def symbolic(name, rows, columns):
    return Matrix(rows, columns, sp.symbols(f"{name}:{rows}:{columns}"))


def total(matrix):
    return sum(matrix.iter_values(), sp.S.Zero)


def test_the_running_example_and_its_local_derivatives():
    read_cell("bdbd6c91").assert_equal("$f = @$", sp.expand(F))
    assert are_equal(F.diff(x1), 2 * x1 * x2**2 + 2 * x1 * x2)
    read_cell("bdbd6c91").assert_contains(
        f"2x_1 x_2^2 + 2x_1 x_2 = 24 + 12 = {F.diff(x1).subs(AT)}"
    )
    values = {**AT, u: 6, v: 9}
    left, right = ((u * v).diff(node).subs(values) for node in (u, v))
    read_cell("a228b947").assert_contains(
        rf"${F.subs(AT)}$ ... $u \to f$ ... $v = {left}$ ... $v \to f$ ... $u = {right}$",
        rf"${(x1 * x2).subs(AT)}$ ... $x_1 \to u$ ... $x_2 = 2$ ... $x_2 \to u$ ... $x_1 = 3$",
    )


def test_one_pass_of_forward_mode():
    tangents = [node.diff(x1).subs(AT) for node in (x1 * x2, x1 * x2 + x1, F)]
    template = r"\dot x_2$ $@$ $v = u + x_1$ $9$ $\dot v = \dot u + \dot x_1$ $@$"
    cell = read_cell("cf943e1f")
    cell.assert_equal(template, *tangents[:2])
    cell.assert_equal(r"u\,\dot v$ $@$", tangents[2])


def test_the_product_of_dual_numbers():
    da, db = sp.symbols("da db")
    assert are_equal((a + da * e) * (b + db * e), a * b + (b * da + a * db) * e + da * db * e**2)
    read_cell("f50e10dc").assert_contains(r"ab + (b\,\dot a + a\,\dot b)\,z + \dot a\,\dot b\,z^2")


def test_one_backward_pass():
    cell = read_cell("b10bc770")
    cell.assert_equal(r"\nabla f = @$", [F.diff(x).subs(AT) for x in (x1, x2)])
    adjoint_of_u = (u * (u + x1)).diff(u).subs({u: 6, x1: 3})
    template = "$u = x_1 x_2$ $@$ $x_1$ $@$ $x_2$ $@$"
    cell.assert_equal(template, adjoint_of_u, 2 * adjoint_of_u, 3 * adjoint_of_u)
    cell.assert_equal("$1$ $@$ $@$", 9, 6)


def test_the_two_products_hold_for_any_adjoint():
    A, B, G = symbolic("a", 2, 3), symbolic("b", 3, 4), symbolic("g", 2, 4)
    f = total(G.multiply_elementwise(A * B))
    assert are_equal(A.applyfunc(f.diff), G * B.T) and are_equal(B.applyfunc(f.diff), A.T * G)
    read_cell("949bde46").assert_contains(r"\bar A = \bar C\,B^\top", r"\bar B = A^\top \bar C")
    tables = {"G": (2, 4), "B": (3, 4)}
    forms = [(name, shape[::turn]) for name, shape in tables.items() for turn in (1, -1)]
    fitting = [
        (p, q)
        for p, q in itertools.permutations(forms, 2)
        if p[0] != q[0] and p[1][1] == q[1][0] and (p[1][0], q[1][1]) == A.shape
    ]
    assert fitting == [(("G", (2, 4)), ("B", (4, 3)))]


def test_the_adjoints_of_a_matrix_product():
    A, B = symbolic("a", 2, 2), symbolic("b", 2, 2)
    numbers = dict(zip([*A, *B], range(1, 9)))
    bars = [M.applyfunc((A * B)[0, 1].diff).subs(numbers) for M in (A, B)]
    cell = read_cell("bbf70cdc")
    cell.assert_equal(r"8 \end{pmatrix} = @, \qquad \bar B", bars[0])
    cell.assert_equal(r"0 & 0 \end{pmatrix} = @$", bars[1])
    cell.assert_equal("$2$ $@$", list((Matrix([[0, 1]]) * B).subs(numbers)))


def test_undoing_a_broadcast_in_a_product():
    b1, b2 = sp.symbols("b1 b2")
    A = np.array([[1, 2], [3, 4]])
    f = (A * np.array([b1, b2])).sum()
    cell = read_cell("ddc04be3")
    cell.assert_equal(r"$\bar{\mathbf{b}} = @$", [f.diff(b1), f.diff(b2)])
    cell.assert_equal("$f = @$ $@$", f, list(A.sum(axis=1)))


def test_the_stable_form_holds_for_any_constant():
    s, c = sp.symbols("s c", real=True)
    assert are_equal(sp.exp(c) * (sp.exp(-c) + sp.exp(s - c)), 1 + sp.exp(s))
    read_cell("bb121699").assert_contains(r"\log(1 + e^s) = c + \log(e^{-c} + e^{s - c})")


def test_problem_1():
    f, at, cell = (x1 - x2) ** 2 / x1, {x1: 4, x2: 2}, read_cell("e88dbe78")
    cell.assert_equal("$(a)$ $u = @$ ... $v = @$ ... $f = @$", 2, 4, f.subs(at))
    cell.assert_equal(
        r"$\dot v = @$ ... $\dot f = @$", (f * x1).diff(x1).subs(at), f.diff(x1).subs(at)
    )
    cell.assert_equal(r"$\bar u = @$", (u**2 / 4).diff(u).subs(u, 2))
    cell.assert_equal(r"$\nabla f = @$", [f.diff(x).subs(at) for x in (x1, x2)])


def test_problem_2():
    def dual(expression):
        return sp.series(expression, e, 0, 2).removeO()

    x, cell = 2 + e, read_cell("7ee82801")
    cell.assert_equal("$x^2 = @$", dual(x**2))
    cell.assert_equal("(2 + z) = @$", dual(x**3))
    cell.assert_equal("$p = @$", dual(x**3 - 2 * x))
    cell.assert_equal("$p'(2) = @$", (a**3 - 2 * a).diff(a).subs(a, 2))
    cell.assert_equal(
        "$c = @$ ... $d = -bc/a = @$", *(dual(1 / (a + b * e)).coeff(e, k) for k in (0, 1))
    )


def test_problem_3():
    uses = ["fq", "fr", "qp", "rp", "rb", "pa", "pb"]
    orders = itertools.permutations("abpqrf")
    count = sum(all(o.index(user) < o.index(operand) for user, operand in uses) for o in orders)
    p, at, cell = a * b, {a: 0, b: 2}, read_cell("4435d604")
    cell.assert_equal("$f,q,p,r,a,b$ $(a)$ $@$", count)
    cell.assert_equal(r"$\bar a = @$", (sp.exp(p) * (p + b)).diff(a).subs(at))
    cell.assert_equal("$2$ $@$", (sp.exp(p) * (u + b)).diff(a).subs(at).subs(u, 0))
    cell.assert_equal(r"$a\top\tor\tof$ $@$", (sp.exp(u) * (p + b)).diff(a).subs(at).subs(u, 0))


def test_problem_4():
    X, W, bias = Matrix([[1, 2], [0, 1], [1, 0]]), symbolic("w", 2, 2), symbolic("b", 1, 2)
    numbers = dict(zip([*W, *bias], [1, 0, -1, 1, 2, -1]))
    Z = X * W + sp.ones(3, 1) * bias
    f, cell = total(Z.multiply_elementwise(Z)) / 2, read_cell("8bb9b574")
    cell.assert_equal("$XW = @$ ... $Z = @$", (X * W).subs(numbers), Z.subs(numbers))
    cell.assert_equal(r"-1 \end{pmatrix} = @$", W.applyfunc(f.diff).subs(numbers))
    cell.assert_equal(r"$\bar{\mathbf{b}} = @$", list(bias.applyfunc(f.diff).subs(numbers)))
    cell.assert_contains(f"$(c)$ ... ${100 * 20 * 50 * 20:,}$", f"$100$ ${50 * 20 * 100:,}$")


def test_problem_5():
    def cost(*shapes):
        return sum(rows * inner * columns for rows, inner, columns in shapes)

    forward, reverse = cost((n, n, n), (n, n, n), (1, n, n)), cost(*[(1, n, n)] * 3)
    cell = read_cell("a091c9a5")
    cell.assert_equal("$n^2$ $n^2$ $@$ $@$", forward, reverse)
    cell.assert_equal(
        "$A_2A_1$ $(c)$ $@$ $@$", forward / reverse, (forward / reverse).subs(n, 1000)
    )


def test_problem_6():
    J, seed, bar = symbolic("j", 3, 2), symbolic("x", 2, 1), symbolic("y", 3, 1)
    assert are_equal((J.T * bar).T * seed, bar.T * (J * seed))
    w = symbolic("w", 2, 1)
    (only,) = sp.solve(list((w.T * seed - bar.T * J * seed).jacobian(seed)), list(w), dict=True)
    assert are_equal(w.subs(only), J.T * bar) and are_equal(
        sp.ones(3, 1).T * bar, Matrix([total(bar)])
    )
    read_cell("5afb461b").assert_contains(r"(J^\top \bar{\mathbf{y}})^\top \dot{\mathbf{x}}")


def test_problem_7_in_every_order_of_a_graph():
    edges = dict(zip(["ab", "ac", "bc", "bd", "cf", "df", "af"], sp.symbols("d:7")))

    def paths(node):
        onward = [local * paths(c) for (start, c), local in edges.items() if start == node]
        return sum(onward) if onward else Rational(1)

    for order in itertools.permutations("abcdf"):
        adjoint = dict.fromkeys("abcd", 0) | {"f": 1}
        for node, ((operand, user), local) in itertools.product(order, edges.items()):
            adjoint[operand] += local * adjoint[node] * int(user == node)
        if all(order.index(user) < order.index(operand) for operand, user in edges):
            assert all(are_equal(adjoint[node], paths(node)) for node in order)
        elif order.index("b") < order.index("c"):
            assert sp.expand(adjoint["a"] - paths("a")) != 0
    read_cell("8b744737").assert_contains(r"d_1\,P(c_1) + \dots + d_k\,P(c_k)")
