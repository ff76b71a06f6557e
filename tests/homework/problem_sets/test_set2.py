"""Problem set 2: its numbers, its derivations, and the marks that other answers get."""

import re

import numpy as np
import pytest
import sympy as sp
from scipy.optimize import minimize
from scipy.special import huber

from tests.homework.problem_sets.checks import (
    SEEDS,
    check_mistake,
    check_numbers,
    find_invisible_mistakes,
)
from tests.homework.problem_sets.marking import ProblemSet

SET = ProblemSet("set2")
SEED = 1


def gradient(f, x, h=1e-3):
    return np.array([f(x + move) - f(x - move) for move in h * np.eye(len(x))]) / (2 * h)


def heaters(d):
    def iterations(step):
        return np.argmax(abs(1 - step * d.mu) ** np.arange(200) <= 0.01)

    def accepted(required):
        return next(step for step, value in d.trials if d.value - value >= step * required)

    size, g = np.hypot(*d.last_gradient), np.hypot(*d.g)
    factor = np.linalg.norm(np.eye(2) - d.step * np.diag([d.mu, d.L]), 2)
    best, lowest = 2 / (d.L + d.mu), min(d.trials, key=lambda trial: trial[1])[0]
    first, second = np.subtract(d.error_0, d.error_1) / (0.1 * np.array(d.error_0))
    assert factor < 1
    return {
        "distance_bound": [size / d.mu, size / d.L, size * d.mu],
        "slowest_factor": [factor, 1 - d.step * d.mu, 1 - best * d.mu, 1 - d.mu / d.L],
        "iterations": [iterations(1 / d.L), iterations(best), iterations(d.step)],
        "armijo_step": [accepted(g**2 / 2), accepted(g / 2), accepted(0), lowest],
        "lambda_1": [first, 10 - first],
        "lambda_2": [second, 20 - second],
    }


def telescope(d):
    x = np.array(d.start)
    g = gradient(lambda z: z**2 @ [d.q1, d.q2, d.q3] + z[0] * z[1] + z[1] * z[2], x)
    right, signed = (x - 0.1 * g * np.eye(3)[np.argmax(sizes)] for sizes in (abs(g), g))
    return {"new_point": [right, signed, x - 0.1 * g, 2 * x - right]}


def deliveries(d):
    def loss(a):
        return 2 * np.mean(huber(d.delta, X @ a - d.times))  # SciPy's is half of ours

    X, a = np.vander([1, 2, 3, 4], 2, increasing=True), np.array(d.line)
    fit, E, g = np.polyfit([1, 2, 3, 4], d.times, 1)[::-1], X @ a - d.times, gradient(loss, a)
    robust = minimize(loss, a).x
    assert np.linalg.norm(robust - a) < np.linalg.norm(fit - a)  # as the problem's story says
    return {
        "least_squares": [fit, a],
        "huber_by_hand": [g, -g, g / 2, X.T @ E / 2, g[::-1]],
    }


def cars(d):
    def price(centre, scale):
        return d.w[0] + d.w[1] * (d.new_car - centre) / scale

    mean, std = np.mean(d.driven), np.std(d.driven)
    means, stds = np.array([d.mean_age, d.mean_power]), np.array([d.std_age, d.std_power])
    Z = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1]])
    w = np.linalg.solve(Z, d.original[0] + (means + Z[:, 1:] * stds) @ d.original[1:])
    return {
        "car_price": [price(mean, std), price(0, 1), price(mean, np.std(d.driven, ddof=1))],
        "standardised": [w, [w[0], *(d.original[1:] / stds)], [d.original[0], *w[1:]]],
    }


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_numbers_are_right_and_vary_and_no_wrong_method_finds_them(seeds):
    check_numbers(SET, lambda d: heaters(d) | telescope(d) | deliveries(d) | cars(d), seeds)


def test_the_rate_of_greedy_coordinate_descent():
    L, mu, n, gap = sp.symbols("L mu n Delta", positive=True)
    g = sp.Matrix(sp.symbols("g:3"))
    v = sp.Matrix([0, -g[1] / L, 0])
    change = g.dot(v) + L / 2 * v.dot(v)
    assert sp.expand(change + g[1] ** 2 / (2 * L)) == 0
    factor = sp.expand((gap + change.subs(g[1] ** 2, 2 * mu * gap / n)) / gap)
    assert factor == 1 - mu / (n * L)
    result = SET.grade(SEED)
    assert r"f(\mathbf{x}_k) - g_i^2 / (2L)$. *Hint" in result.text
    assert r"\big(1 - \mu / (nL)\big)" in result.text

    A = SET.draw_values(SEED).A
    low, _, high = np.linalg.eigvalsh(A)
    path = result.names["coordinate_descent"](lambda x: A @ x, np.ones(3), 1 / high, 0, 30)
    gaps = np.array([x @ A @ x / 2 for x in path])
    assert max(gaps[1:] / gaps[:-1]) <= factor.subs({mu: low, L: high, n: 3})


def test_the_experiments_are_as_the_text_says():
    result = SET.grade(SEED)
    lines = re.findall(r"[\d.]+", result.stdout["p3_experiment"])
    squares, robust = np.array(lines, dtype=float).reshape(2, 2)
    assert max(abs(robust - [10, 3])) < 0.6 and min(abs(squares - [10, 3])) > 5
    errors = re.findall(r"\d\.\d+", result.stdout["p4_experiment"])
    training, unseen = np.diff(np.array(errors, dtype=float).reshape(3, 2).T)
    assert max(training) < 0 < min(unseen)


OTHER_RIGHT_ANSWERS = {
    "p2b": """
def coordinate_descent(grad, x0, step, tol, max_steps):
    path = [x0]
    while len(path) <= max_steps and sum(grad(path[-1]) ** 2) > tol**2:
        g = grad(path[-1])
        i = max(range(len(g)), key=lambda j: g[j] ** 2)
        path.append(path[-1] - step * g[i] * np.eye(len(g))[i])
    return np.array(path)
""",
    "p3a": "least_squares = tuple(map(int, drawn.least_squares))",
    "p3c": """
def huber_gradient(a, X, y, delta):
    total = 0
    for row, label in zip(X, y):
        E = row @ a - label
        total = total + row * (2 * E if abs(E) <= delta else 2 * delta * np.sign(E))
    return list(total / len(y))
""",
    "p4c": """
def leave_one_out(X, y):
    others = [np.arange(len(y)) != i for i in range(len(y))]
    return [x @ np.linalg.inv(X[k].T @ X[k]) @ X[k].T @ y[k] for x, k in zip(X, others)]
""",
}


@pytest.mark.parametrize("seed", range(3))
def test_other_right_answers_earn_full_marks(seed):
    assert SET.grade(seed, OTHER_RIGHT_ANSWERS).errors == {}


CLIPPED = "np.clip(X @ a - y, -delta, delta)"
# Each mistake, its answer, and the marks that it loses.
MISTAKES = {
    "the factor's sign": ({"p1b": "slowest_factor = 1 - drawn.step * drawn.L"}, 4),
    "not rounded up": ({"p1c": "iterations = np.log(0.01) / np.log(1 - drawn.mu / drawn.L)"}, 4),
    "uphill": (SET.edit_solution("p2b", "x[i] -=", "x[i] +="), 9),
    "no absolute value": (SET.edit_solution("p2b", "np.abs(g)", "g"), 3),
    "aliasing": (SET.edit_solution("p2b", "path[-1].copy()", "path[-1]"), 3),
    "one array for all but x0": (
        SET.edit_solution("p2b", "path[-1].copy()", "path[-1] if _ else 1.0 * x0"),
        3,
    ),
    "integer array": (SET.edit_solution("p2b", ", dtype=float", ""), 2),
    "stale point": (SET.edit_solution("p2b", "grad(x)", "grad(x0)"), 5),
    "no start": (SET.edit_solution("p2b", "return path", "return path[1:]"), 5),
    "no tolerance": (SET.edit_solution("p2b", "<= tol", "<= 0"), 2),
    "largest entry for norm": (SET.edit_solution("p2b", "np.linalg.norm(g)", "max(abs(g))"), 2),
    "sum, not mean": (SET.edit_solution("p3c", "2 / len(y)", "2"), 3),
    "factor of two": (SET.edit_solution("p3c", "2 / len(y)", "1 / len(y)"), 6),
    "label minus prediction": (SET.edit_solution("p3c", "X @ a - y", "y - X @ a"), 7),
    "one side only": (SET.edit_solution("p3c", "-delta", "None"), 11),
    "no sign below −δ": (
        SET.edit_solution("p3c", CLIPPED, f"np.where(X @ a - y < -delta, delta, {CLIPPED})"),
        11,
    ),
    "lesson 05's gradient": (SET.edit_solution("p3c", CLIPPED, "(X @ a - y)"), 14),
    "integer predictions": (SET.edit_solution("p4c", "(predictions)", "(predictions, y.dtype)"), 2),
    "one feature only": (
        SET.edit_solution("p4c", "predictions = []", "X, predictions = X[:, :2], []"),
        3,
    ),
    "no intercept": (
        SET.edit_solution("p4c", "predictions = []", "X, predictions = X[:, 1:], []"),
        7,
    ),
    "nothing left out": (SET.replace_solutions("return X @ np.linalg.lstsq(X, y)[0]", ["p4c"]), 10),
    "the labels": (SET.replace_solutions("return y", ["p4c"]), 12),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_costs_marks_in_its_own_part_only(mistake):
    check_mistake(SET, SEED, *MISTAKES[mistake])


def test_a_visible_test_shows_each_mistake_in_a_function():
    assert find_invisible_mistakes(SET, SEED, MISTAKES) == []
