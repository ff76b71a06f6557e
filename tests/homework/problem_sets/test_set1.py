"""Problem set 1: its numbers, its derivations, and the marks that other answers get."""

import re

import numpy as np
import pytest
import sympy as sp
from scipy.optimize import brentq

from tests.homework.problem_sets.checks import (
    SEEDS,
    check_mistake,
    check_numbers,
    find_invisible_mistakes,
)
from tests.homework.problem_sets.marking import ProblemSet

SET = ProblemSet("set1")
SEED = 1


def derivative(f, x, h=1e-3):
    return (f(x + h) - f(x - h)) / (2 * h)


def tickets(d):
    def slope(x):
        return derivative(lambda z: (z - d.cost) * (d.audience - d.lost_sales * z), x)

    def better_slope(x):
        return derivative(lambda z: (z - d.cost) * np.exp(-z / d.scale), x)

    move, best = d.step * slope(d.price), brentq(better_slope, 0, 100)
    return {
        "next_price": [d.price + move, d.price - move, move],
        "best_price": [best, d.scale, d.cost],
        "sign_change": [brentq(lambda x: derivative(better_slope, x), 0, 60), best, 2 * best],
    }


def coffee(d):
    change = np.dot(d.prices, d.swap)
    return {"swap_rate": [change / np.linalg.norm(d.swap), change, change / 4]}


def shelves(d):
    def energy(x):
        springs = d.k1 * x[0] ** 2 + d.k2 * x[1] ** 2 + d.joint * (x[1] - x[0]) ** 2
        return (springs - d.load * x @ x) / 2

    def second(x1, x2):
        a, b, c = map(int, re.findall(r"(?<!_)(-?\d+) x", d.energy))
        return a * x1**2 + b * x1 * x2 + c * x2**2

    g = np.array([energy(d.point + e) - energy(d.point - e) for e in np.eye(2)]) / 2
    mixed = second(1, 1) - second(1, 0) - second(0, 1)
    H = np.array([[2 * second(1, 0), mixed], [mixed, 2 * second(0, 1)]])
    low, high = sorted(np.roots([1, -np.trace(d.K), np.linalg.det(d.K)]))
    assert min(second(1, 0), second(0, 1), second(1, 1), second(1, -1)) > 0
    return {
        "shelf_gradient": [g, 2 * g, g + 2 * d.load * np.array(d.point)],
        "shelf_hessian": [H, 2 * H, H / 2],
        "load_1": [low, high, *np.diag(d.K)],
        "load_2": [high, low, *np.diag(d.K)],
    }


def farm(d):
    D = np.polyfit([0, d.h, d.two_h], [d.f0, d.f1, d.f2], 2)[1]  # of the parabola through them
    ratio = d.wanted_error / d.large_error
    return {
        "edge_derivative": [D, 2 * D, D / 2, (d.f1 - d.f0) / d.h],
        "small_h": [d.large_h * ratio**0.5, d.large_h * ratio, d.large_h * ratio ** (1 / 3)],
    }


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_numbers_are_right_and_vary_and_no_wrong_method_finds_them(seeds):
    check_numbers(SET, lambda d: tickets(d) | coffee(d) | shelves(d) | farm(d), seeds)


def test_the_derivative_of_the_better_profit():
    x, c, s = sp.symbols("x c s")
    assert sp.expand(sp.diff((x - c) * sp.exp(-x / s), x) * sp.exp(x / s) - (1 - (x - c) / s)) == 0
    d = SET.draw_values(SEED)
    assert rf"\Big(1 - \frac{{x - {d.cost}}}{{{d.scale}}}\Big)\,e^{{-x/" in SET.grade(SEED).text


def test_the_steepest_allowed_direction():
    c, v = sp.Matrix(sp.symbols("c:4")), sp.Matrix(sp.symbols("v:4"))
    mean = sum(c) / 4
    r = c - mean * sp.ones(4, 1)
    assert sp.expand(sum(r)) == 0
    assert sp.expand(c.dot(v) - r.dot(v) - mean * sum(v)) == 0
    assert sp.expand(c.dot(r) - r.dot(r)) == 0
    assert r"= \mathbf{r}^\top \mathbf{v} + \bar{c} \sum_i v_i" in SET.grade(SEED).text


def test_the_error_of_the_three_point_difference():
    h, (f0, f1, f2, f3) = sp.Symbol("h"), sp.symbols("f:4")
    ahead = f0 + f1 * h + f2 * h**2 / 2 + f3 * h**3 / 6
    further = ahead.subs(h, 2 * h)
    numerator = sp.expand(-3 * f0 + 4 * ahead - further)
    error = sp.expand(numerator / (2 * h) - f1)
    text = SET.grade(SEED).text

    def term(expression, power, symbol):
        value = expression.coeff(h, power) / symbol
        return rf"{'+' if value > 0 else '-'} \tfrac{abs(value.p)}{value.q} f'''"

    assert further.coeff(h, 1) == 2 * f1 and further.coeff(h, 2) == 2 * f2
    assert f"f(x) + 2 f' h + 2 f'' h^2 {term(further, 3, f3)} h^3" in text
    assert f"= 2 f' h {term(numerator, 3, f3)} h^3" in text
    assert error.free_symbols == {f3, h}
    assert rf"D \approx f'(x) {term(error, 2, f3)}(x)\,h^2" in text


def test_the_examples_and_the_experiment_are_as_the_text_says():
    result = SET.grade(SEED)
    iterates = [result.names["sign_ascent"](lambda x: 2.6 - x, 0, 1, k) for k in range(1, 7)]
    assert "are {:g}, {:g}, {:g}, {:g}, {:g} and {:g}.".format(*iterates) in result.text
    blend = result.names["cheaper_blend"](np.array([9, 8, 4]), np.array([10, 3, 2]))
    assert "the new blend is $({:g}, {:g}, {:g})$".format(*blend) in result.text
    assert f"best price is {result.names['by_sign']:.0f} euros" in result.text
    assert result.names["by_gradient"] == pytest.approx(125, abs=1)


OTHER_RIGHT_ANSWERS = {
    "p1d": """
def sign_ascent(slope, x, distance, n_steps):
    before = x
    for _ in range(n_steps):
        if slope(x) == 0:
            break
        if slope(x) * slope(before) < 0:
            distance /= 2
        before = x
        x += distance if slope(x) > 0 else -distance
    return x
""",
    "p2c": """
def cheaper_blend(c, x):
    if max(c) == min(c):
        return x
    u = (sum(c) / len(c) - c) / np.std(c)
    return list(x + u / max(-u / x))
""",
    "p3b": """
shelf_hessian = np.array(drawn.shelf_hessian)
falling_direction = tuple(np.linalg.eigh(shelf_hessian)[1][:, 0].round(3))
""",
    "p3d": """
def energy_gradient(x, k, s, P):
    neighbours = [[j for j in (i - 1, i + 1) if 0 <= j < len(x)] for i in range(len(x))]
    return [(k[i] - P) * x[i] + s * sum(x[i] - x[js]) for i, js in enumerate(neighbours)]
""",
    "p4c": "from fractions import Fraction\nsmall_h = Fraction(str(drawn.small_h))",
}


@pytest.mark.parametrize("seed", range(3))
def test_other_right_answers_earn_full_marks(seed):
    assert SET.grade(seed, OTHER_RIGHT_ANSWERS).errors == {}


ANY_T = "np.min(x[shrinking] / r[shrinking])"
# Each mistake, its answer, and the marks that it loses.
MISTAKES = {
    "one iteration too many": (SET.edit_solution("p1d", "range(n_steps)", "range(n_steps + 1)"), 7),
    "descent": (SET.edit_solution("p1d", "x + sign", "x - sign"), 13),
    "never halves": (SET.edit_solution("p1d", "distance / 2", "distance"), 9),
    "halves at first": (SET.edit_solution("p1d", "last_sign = 0", "last_sign = 1"), 7),
    "moves at zero": (
        SET.edit_solution("p1d", "np.sign(slope(x))", "1 if slope(x) > 0 else -1"),
        2,
    ),
    "uphill": (SET.edit_solution("p2c", "c - np.mean(c)", "np.mean(c) - c"), 5),
    "until the dearest is gone": (SET.edit_solution("p2c", ANY_T, "x[r.argmax()] / r.max()"), 5),
    "growing amounts count": (SET.edit_solution("p2c", ANY_T, "np.min(abs(x / r))"), 5),
    "no equal prices": (SET.edit_solution("p2c", "not shrinking.any()", "False"), 2),
    "changes x": (
        SET.edit_solution("p2c", f"x - {ANY_T} * r", f"np.subtract(x, {ANY_T} * r, x)"),
        2,
    ),
    "no move": (SET.replace_solutions("return x", ["p2c"]), 14),
    "one leg": ({"p3b": "shelf_hessian = drawn.shelf_hessian\nfalling_direction = [0, 1]"}, 3),
    "one load": ({"p3c": "load_1 = drawn.load_1"}, 2),
    "decimal comma": ({"p4c": "small_h = 0,5"}, 4),
    "the load's sign": (SET.edit_solution("p3d", "k - P", "k + P"), 3),
    "factor of two": (SET.edit_solution("p3d", "s * np.diff", "2 * s * np.diff"), 7),
    "a ring of posts": (
        SET.replace_solutions(
            "return (k - P) * x + s * (2 * x - np.roll(x, 1) - np.roll(x, -1))", ["p3d"]
        ),
        3,
    ),
    "integer array": (
        SET.edit_solution("p3d", "return gradient", "return gradient.astype(x.dtype)"),
        2,
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_costs_marks_in_its_own_part_only(mistake):
    check_mistake(SET, SEED, *MISTAKES[mistake])


def test_a_visible_test_shows_each_mistake_in_a_function():
    assert find_invisible_mistakes(SET, SEED, MISTAKES) == []
