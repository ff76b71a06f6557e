"""Problem set 4: its numbers, its derivation, and the marks that other answers get."""

import re

import numpy as np
import pytest
import sympy as sp
from scipy.optimize import minimize
from scipy.special import log_softmax

from lecture_utils.autodiff import Tensor, adjoints
from tests.homework.problem_sets.checks import MIN_SEPARATION, SEEDS, check_mistake, check_numbers
from tests.homework.problem_sets.experiments import load_without_cells, parse_numbers_after
from tests.homework.problem_sets.marking import ProblemSet

SET = load_without_cells("set4", "p1_shop", "p2_services", "p3_lakes", "p4_post_office")
SEED = 1


def orders(d):
    def f(x):
        return d.p / x + d.q * x

    def newton(x):
        return -(d.q - d.p / x**2) / (2 * d.p / x**3)

    x, v = d.large, newton(d.large)
    assert np.allclose([d.value, d.derivative, d.newton], [f(x), d.q - d.p / x**2, v])
    steps = [step for step in 0.5 ** np.arange(9) if x + step * v > 0]
    passed = [step for step in steps if f(x + step * v) <= f(x) + 0.1 * step * d.derivative * v]
    move = newton(d.small)
    return {
        "pure_iterate": [d.small + move, d.small - move, move, d.small + 2 * move],
        "damped_iterate": [x + passed[0] * v, x + steps[0] * v, x + v, passed[0]],
    }


def forecasts(d):
    H = np.array([[d.diagonal, d.off_diagonal], [d.off_diagonal, d.diagonal]])
    assert np.allclose(H @ d.unpenalised, d.b)

    def towards(u, rho):
        return u + np.linalg.solve(H + rho * np.eye(2), d.b - H @ [u, u])

    z = np.array([0.4, 0.3, 0.3]) - 0.1 * np.array(d.gradient)
    nearest = minimize(
        lambda a: np.sum((a - z) ** 2),
        np.full(3, 1 / 3),
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1},
        tol=1e-12,
    ).x
    clipped, shifted = np.maximum(z, 0), np.maximum(z - (z.sum() - 1) / 3, 0)
    wrong = clipped, shifted, clipped / clipped.sum(), shifted / shifted.sum()
    # One entry is meant to be 0, which check_numbers does not allow, so the checks are here.
    assert np.allclose(nearest, d.projected, atol=1e-6) and np.count_nonzero(d.projected) == 2
    assert all(abs(each - nearest).max() > MIN_SEPARATION for each in wrong)
    return {
        "penalised_weights": [towards(0.5, d.rho), towards(0, d.rho), towards(0.5, d.rho / 2)],
    }


def lake(d):
    x, r = Tensor(d.x0), Tensor(d.r)
    u = 1 - x
    x1 = x + r * (x * u) - d.catch
    first = adjoints((x1 - d.count) ** 2)
    right = np.array([first[u], first[r], first[x]])
    assert len({round(float(each), 3) for each in [*right, right[2] - first[x1], first[x1]]}) == 5
    return {"three_adjoints": [right, -right, right / 2]}


def post_office(d):
    z = np.array([-3, -1, 1, 3])  # any symmetric distribution will do
    kept = np.mean(np.maximum(z, d.leak * z) ** 2) / np.mean(z**2)
    variance, unsquared = 1 / (d.inputs * kept), 2 / (d.inputs * (1 + d.leak))
    targets = (1 - d.smoothing) * np.eye(10)[0] + d.smoothing / 10
    gaps = np.arange(0, 8, 1e-2)[:, None] * np.eye(10)[0]
    assert gaps[np.argmax(log_softmax(gaps, axis=1) @ targets), 0] == pytest.approx(
        d.score_gap, abs=0.01
    )
    odds = (1 - d.smoothing) / d.smoothing
    return {
        "initial_std": [variance**0.5, variance, (2 / d.inputs) ** 0.5, unsquared**0.5],
        "score_difference": [np.log(targets[0] / targets[1]), *np.log([odds, 9 * odds, 10 * odds])],
    }


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_numbers_are_right_and_vary_and_no_wrong_method_finds_them(seeds):
    check_numbers(SET, lambda d: orders(d) | forecasts(d) | lake(d) | post_office(d), seeds)


def test_the_projected_weights_vary():
    assert len({tuple(SET.draw_values(seed).projected) for seed in range(12)}) > 6


def test_the_newton_step_of_the_shared_warehouse():
    x, p, q, g, d = (sp.symbols(f"{name}:3", positive=True) for name in "xpqgd")
    w = sp.Symbol("w", positive=True)
    f = sum(p[i] / x[i] + q[i] * x[i] for i in range(3)) + w / 2 * sum(x) ** 2
    assert sp.expand(f.diff(x[0]) - (-p[0] / x[0] ** 2 + q[0] + w * sum(x))) == 0
    pattern = sp.diag(*d) + w * sp.ones(3)
    assert sp.hessian(f, x) == pattern.subs({d[i]: 2 * p[i] / x[i] ** 3 for i in range(3)})
    t = -sum(g[i] / d[i] for i in range(3)) / (1 + w * sum(1 / each for each in d))
    v = sp.Matrix([-(g[i] + w * t) / d[i] for i in range(3)])
    assert sp.cancel(sum(v) - t) == 0
    assert (pattern * v + sp.Matrix(g)).applyfunc(sp.cancel) == sp.zeros(3, 1)
    text = SET.grade(SEED).text
    assert r"g_i = -p_i / x_i^2 + q_i + w\,(x_1 + \dots + x_n)" in text
    assert r"v_i = -\dfrac{g_i + w\,t}{d_i}" in text
    assert r"t = -\dfrac{\sum_i g_i / d_i}{1 + w \sum_i 1 / d_i}" in text


def test_the_example_and_the_experiments_are_as_the_text_says():
    result = ProblemSet("set4").grade(SEED)
    example = result.names["project_onto_simplex"](np.array([0.9, 0.6, 0.4, 0.1]))
    assert r"the projection is $({:g},\ {:g},\ {:g},\ {:g})$".format(*example) in result.text

    digits = -np.log10(parse_numbers_after("norm is", result.stdout["p1_shop"])[-3:])
    assert np.all(digits[1:] > 2 * digits[:-1])

    printed = result.stdout["p2_services"]
    free, constrained = np.transpose(
        [parse_numbers_after(f"{name} MSE", printed) for name in ("training", "validation")]
    )
    assert constrained[0] > free[0] and constrained[1] < free[1]
    assert "0." in re.findall(r"\[(.*)\]", printed)[1].split()

    true, fitted = np.reshape(re.findall(r"\d\.\d+", result.stdout["p3_lakes"]), (2, 4))
    assert np.allclose(true.astype(float), fitted.astype(float), atol=0.02)

    plain, smoothed = parse_numbers_after("accuracy", result.stdout["p4_post_office"])
    assert abs(plain - smoothed) <= 5
    plain, smoothed = parse_numbers_after("when wrong", result.stdout["p4_post_office"])
    assert smoothed < plain - 25


OTHER_RIGHT_ANSWERS = {
    "p1c": """
def warehouse_step(g, d, w):
    t = -sum(gi / di for gi, di in zip(g, d)) / (1 + sum(w / di for di in d))
    return [-(gi + w * t) / di for gi, di in zip(g, d)]
""",
    "p2a": "penalised_weights = tuple(drawn.shrunk.round(3))",
    "p2c": """
def project_onto_simplex(z):
    kept = list(z)
    while min(kept) < (theta := (sum(kept) - 1) / len(kept)):
        kept = [each for each in kept if each >= theta]
    return [max(each - theta, 0) for each in z]
""",
    "p3b": """
def year_vjp(g, x, r):
    return [list(g + g * r * (1 - x) - g * r * x), float(g @ (x - x**2))]
""",
    "p3c": """
def backward_through_years(stocks, counts, r, vjp):
    adjoint, shares = 2 * (stocks - counts), []
    for k in range(len(stocks) - 1, 0, -1):
        to_x, to_r = vjp(adjoint[k], stocks[k - 1], r)
        adjoint[k - 1] += to_x
        shares.append(to_r)
    return [adjoint[0], sum(shares)]
""",
    "p4a": "initial_std = round(drawn.scale, 3)",
    "p4b": """
def smoothed_loss(Z, y, gamma):
    total = 0
    for i, label in enumerate(y):
        z = Z[i] - Z.data[i].max()
        total = total + z.exp().sum().log() - (1 - gamma) * z[label] - gamma * z.mean()
    return (total / len(y)).reshape(1)
""",
}


@pytest.mark.parametrize("seed", range(3))
def test_other_right_answers_earn_full_marks(seed):
    assert SET.grade(seed, OTHER_RIGHT_ANSWERS).errors == {}


def replace_body(part, line):
    return SET.replace_solutions(line, [part])


LOG_P = "Z - Z.exp().sum(axis=1, keepdims=True).log()"
ROW_MAXIMA = "Z.data.max(axis=1, keepdims=True)"
# Each mistake, its answer, and the marks that it loses.
MISTAKES = {
    "uphill": (SET.edit_solution("p1c", "return -", "return "), 3),
    "the whole matrix": (replace_body("p1c", "return np.linalg.solve(np.diag(d) + w, -g)"), 2),
    "only the diagonal": (replace_body("p1c", "return -g / (d + w)"), 5),
    "clip and divide": (replace_body("p2c", "return z.clip(0) / z.clip(0).sum()"), 10),
    "θ found once": (replace_body("p2c", "return np.maximum(z - (z.sum() - 1) / len(z), 0)"), 4),
    "θ from 0 to 1": (SET.edit_solution("p2c", "z.max() - 1, z.max()", "0, 1"), 3),
    "z changed": (
        SET.edit_solution("p2c", "return np", "z -= theta\n    theta = 0\n    return np"),
        3,
    ),
    "no factor of two": (SET.edit_solution("p3a", "= 2 * (", "= ("), 3),
    "three zeros": ({"p3a": "three_adjoints = [0, 0, 0]"}, 9),
    "a lost share": (SET.edit_solution("p3a", "x1_adjoint + w_adjoint", "w_adjoint"), 3),
    "x is not a fork": (SET.edit_solution("p3b", "1 + r", "r"), 3),
    "broadcast not undone": (SET.edit_solution("p3b", "np.sum", ""), 3),
    "a mean over lakes": (SET.edit_solution("p3b", "np.sum", "np.mean"), 3),
    "r overwritten": (SET.edit_solution("p3c", "r_adjoint + to_r", "to_r"), 3),
    "only the last count": (SET.edit_solution("p3c", " + from_loss[k]", ""), 3),
    "the first count left out": (
        SET.edit_solution("p3c", "from_loss[k]", "from_loss[k] * (k > 0)"),
        3,
    ),
    "the stock at the year's end": (SET.edit_solution("p3c", "stocks[k]", "stocks[k + 1]"), 3),
    "no smoothing": (SET.edit_solution("p4b", "m, K = Z.shape", "(m, K), gamma = Z.shape, 0"), 11),
    "targets add up to more": (SET.edit_solution("p4b", "(1 - gamma) * ", ""), 4),
    "no minus sign": (SET.edit_solution("p4b", "return -", "return "), 4),
    "a sum of losses": (SET.edit_solution("p4b", " / m", ""), 2),
    "a mean over classes too": (SET.edit_solution("p4b", ".sum() / m", ".mean()"), 4),
    "overflow": (SET.edit_solution("p4b", ROW_MAXIMA, "0"), 3),
    "one maximum for all rows": (SET.edit_solution("p4b", ROW_MAXIMA, "Z.data.max()"), 3),
    "the log of zero": (SET.edit_solution("p4b", LOG_P, f"({LOG_P}).exp().log()"), 3),
    "the graph cut": (SET.edit_solution("p4b", "Z - Z.exp()", "Z - Tensor(Z.data).exp()"), 2),
    "numpy alone": (SET.edit_solution("p4b", "(log_p *", "(log_p.data *"), 2),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_costs_marks_in_its_own_part_only(mistake):
    check_mistake(SET, SEED, *MISTAKES[mistake])
