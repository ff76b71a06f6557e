"""Problem set 3: its numbers, its derivation, and the marks that other answers get."""

import re

import numpy as np
import pytest
import sympy as sp
from scipy.special import expit, logit

from lecture_utils import gradient_descent, momentum
from tests.homework.problem_sets.checks import SEEDS, check_mistake, check_numbers
from tests.homework.problem_sets.experiments import load_without_cells, parse_numbers_after
from tests.homework.problem_sets.marking import ProblemSet

SET = load_without_cells("set3", "p1_club", "p2_hospitals", "p3_cable", "p4_faulty", "p4_symptoms")
SEED = 1


def chess(d):
    first, second = logit([d.ana_ben, d.ben_cy])
    noise = d.club_step * d.club_variance
    size = next(B for B in range(1, 99) if noise / (4 * B) <= d.floor)
    return {
        "ana_beats_cy": [expit(first + second), expit(first - second), d.ana_ben * d.ben_cy],
        "smallest_batch": [size, int(noise / (4 * d.floor)), np.ceil(noise / d.floor)],
    }


def hospitals(d):
    sizes = [int(size) * 1000 for size in re.findall(r"(\d+),000", d.patients)]

    def seconds(m):
        return [1000 / K * (K * 2 * m * 50 / 1e8 + d.messages / 1000) for K in (1, d.local)]

    def answers(K, factor=2):
        x, y, a = np.array([1, 2]), np.array([d.label_a, d.label_b]), d.best
        for _ in range(K):
            a = a - 0.1 * factor * x * (a * x - y)
        return [*a, a.mean()]

    assert answers(1)[2] == pytest.approx(d.best)  # so the start is the minimiser
    assert abs(answers(2)[2] - d.best) > 0.2
    return {
        "fit_seconds": [seconds(m) for m in (max(sizes), sum(sizes), np.mean(sizes), min(sizes))],
        "one_round": [answers(2), answers(1), answers(2, factor=1)],
    }


def cable(d):
    def sizes(beta, eigenvalue):
        return abs(np.roots([1, 0.01 * eigenvalue - 1 - beta, beta]))

    slow, fast = sizes(d.small_beta, d.mu), sizes(d.small_beta, 100)
    plain = 1 - 0.01 * d.mu
    return {
        "small_beta_rate": [max(*slow, *fast), slow.min(), fast.max(), plain],
        "large_beta_rate": [max(*sizes(d.large_beta, d.mu), *sizes(d.large_beta, 100)), plain],
    }


def bicycles(d):
    differences = (d.above - d.below) / 0.2, (d.right - d.left) / 0.2, (d.above - d.below) / 0.1
    return {"gradient_check": [[each, d.claimed / each] for each in differences]}


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_numbers_are_right_and_vary_and_no_wrong_method_finds_them(seeds):
    check_numbers(SET, lambda d: chess(d) | hospitals(d) | cable(d) | bicycles(d), seeds)


def test_the_derivatives_of_one_game():
    winner, loser = sp.symbols("winner loser", real=True)
    odds_against = sp.exp(loser - winner)
    p, loss = 1 / (1 + odds_against), sp.log(1 + odds_against)
    assert sp.simplify(sp.exp(-loss) - p) == 0
    assert sp.simplify(1 - p - odds_against / (1 + odds_against)) == 0
    assert sp.simplify(loss.diff(winner) + loss.diff(loser)) == 0
    assert (odds_against / (1 + odds_against)).is_positive
    stated = re.findall(r"\\partial r_([ij])\} = ([-(1 p)]+)", SET.grade(SEED).text)
    for (_, formula), rating in zip(sorted(stated), (winner, loser), strict=True):
        assert sp.simplify(sp.sympify(formula).subs("p", p) - loss.diff(rating)) == 0


def test_the_experiments_show_what_the_text_says():
    result = ProblemSet("set3").grade(SEED)
    single, batched = parse_numbers_after("typical error", result.stdout["p1_club"])
    assert single > 3 * batched
    exact, some, many = parse_numbers_after("excess loss", result.stdout["p2_hospitals"])
    assert exact == 0 < some < many

    hessian = 2 * np.eye(20) - np.eye(20, k=1) - np.eye(20, k=-1)
    loads = np.arange(1, 21) / 100
    table = []
    for beta in 0.5, 0.9, 0.95, 0.99:
        run = gradient_descent(
            lambda x: x @ hessian @ x / 2 + loads @ x,
            np.zeros(20),
            lambda x: hessian @ x + loads,
            step=0.25,
            tol=0,
            max_steps=200,
            rule=momentum(beta),
        )
        table.append(f"{np.linalg.norm(run.x + np.linalg.solve(hessian, loads)):.6f}")
    assert " | ".join(table) in result.text
    too_small, *larger = parse_numbers_after("distance", result.stdout["p3_cable"])
    assert too_small == float(table[0]) and max(larger) < 0.001


@pytest.mark.parametrize("seeds", [[SEED], pytest.param(range(100), marks=pytest.mark.slow)])
def test_the_faulty_program_shows_three_symptoms_and_the_repaired_one_none(seeds):
    problem_set = load_without_cells("set3", "p1_club", "p2_hospitals", "p3_cable")
    for seed in seeds:
        printed = problem_set.grade(seed).stdout
        for cell, ill in ("p4_faulty", True), ("p4_symptoms", False):
            lists = re.findall(r"\[(.*)\]", printed[cell])
            line, found, alone = (np.array(each.split(), dtype=float) for each in lists)
            early, late = parse_numbers_after("deviation is", printed[cell])
            assert (abs(line - found).max() > 10) == ill
            assert np.isnan(alone[0]) == ill
            assert (late > early / 5) == ill


OTHER_RIGHT_ANSWERS = {
    "p1a": "ana_beats_cy = round(drawn.ana_cy, 3)",
    "p1b": """
import math
def rating_loss(ratings, games):
    scores = [float(ratings[i] - ratings[j]) for i, j in games]
    return sum(max(-s, 0) + math.log1p(math.exp(-abs(s))) for s in scores) / len(games)
""",
    "p1d": """
def update_ratings(ratings, games, step):
    winners, losers = games.T
    gains = step / len(games) / (1 + np.exp(ratings[winners] - ratings[losers]))
    new = ratings.copy()
    np.add.at(new, winners, gains)
    np.add.at(new, losers, -gains)
    return list(new)
""",
    "p1e": "smallest_batch = float(drawn.batch_size)",
    "p2a": "fit_seconds = tuple(drawn.seconds)",
    "p2c": """
def federated_round(a, shards, step, K):
    total = 0
    for X, y in shards:
        b = a.copy()
        for _ in range(K):
            b -= step * np.mean([2 * (row @ b - label) * row for row, label in zip(X, y)], axis=0)
        total += len(X) * b
    return list(total / sum(len(X) for X, _ in shards))
""",
    "p3b": """
def restarted_momentum(grad, x0, step, beta, n_steps):
    path, v = np.tile(x0.astype(float), (n_steps + 1, 1)), 0
    for k in range(n_steps):
        v = beta * v * (np.sum(grad(path[k]) * v) >= 0) + grad(path[k])
        path[k + 1] = path[k] - step * v
    return path
""",
    "p4b": """
def forecast(x, y, new_x, epochs, schedule, rng):
    mean, std, m = x.mean(), x.std(), len(y)
    X, a = np.column_stack([np.ones(m), (x - mean) / std]), np.zeros(2)
    for epoch in range(epochs):
        order = rng.permutation(m)
        X, y = X[order], y[order]
        for i in range(m):
            a -= schedule(epoch * m + i) * 2 * (X[i] @ a - y[i]) * X[i]
    return [a[0] + a[1] * (each - mean) / std for each in new_x]
""",
}


@pytest.mark.parametrize("seed", range(3))
def test_other_right_answers_earn_full_marks(seed):
    assert SET.grade(seed, OTHER_RIGHT_ANSWERS).errors == {}


def forecast(rows="X, y = X[order], y[order]", t="epoch * len(y) + i", seen="x"):
    """The colleague's program, with each of its three repairs made unless it is replaced."""
    return {
        "p4b": f"""
def forecast(x, y, new_x, epochs, schedule, rng):
    X, a = np.column_stack([np.ones(len(x)), (x - x.mean()) / x.std()]), np.zeros(2)
    for epoch in range(epochs):
        order = rng.permutation(len(y))
        {rows}
        for i in range(len(y)):
            a = a - schedule({t}) * 2 * (X[i] @ a - y[i]) * X[i]
    return a[0] + a[1] * (new_x - {seen}.mean()) / {seen}.std()
"""
    }


ONLY_ONCE = """
def update_ratings(ratings, games, step):
    gains = step / len(games) / (1 + np.exp(ratings[games[:, 0]] - ratings[games[:, 1]]))
    new = ratings.copy()
    new[games[:, 0]] += gains
    new[games[:, 1]] -= gains
    return new
"""
ONE_LIST_ENTRY = """
def restarted_momentum(grad, x0, step, beta, n_steps):
    x, v = x0.astype(float), 0 * x0
    path = [x]
    for _ in range(n_steps):
        v = beta * v * (grad(x) @ v >= 0) + grad(x)
        x -= step * v
        path.append(x)
    return path
"""
RESTART = "if g @ v < 0:\n            v = np.zeros(len(x0))"
WEIGHTS = ", weights=[len(y) for X, y in shards]"
# Each mistake, its answer, and the marks that it loses.
MISTAKES = {
    "a sum of losses": (SET.edit_solution("p1b", "np.mean", "np.sum"), 3),
    "overflow": (
        SET.edit_solution("p1b", "np.logaddexp(0, -scores)", "np.log(1 + np.exp(-scores))"),
        3,
    ),
    "winner and loser swapped": (SET.edit_solution("p1b", "-scores", "scores"), 3),
    "uphill": (SET.edit_solution("p1d", "ratings - step", "ratings + step"), 6),
    "a sum of gradients": (SET.edit_solution("p1d", " / len(games)", ""), 4),
    "p for 1 - p": (SET.edit_solution("p1d", "p = 1 /", "p = 1 - 1 /"), 6),
    "a repeated index": ({"p1d": ONLY_ONCE}, 4),
    "ratings changed": (
        SET.edit_solution(
            "p1d",
            "return ratings - step * total / len(games)",
            "ratings -= step * total / len(games)\n    return ratings",
        ),
        2,
    ),
    "no move": (SET.replace_solutions("return ratings.copy()", ["p1d"]), 12),
    "one hospital wrong": (SET.edit_solution("p2b", "0.1 * 4", "0.1 * 2"), 2),
    "half the MSE": (SET.edit_solution("p2c", "2 / len(y)", "1 / len(y)"), 4),
    "a sum over patients": (SET.edit_solution("p2c", "2 / len(y)", "2"), 4),
    "an old gradient": (SET.edit_solution("p2c", "X @ local", "X @ a"), 4),
    "the plain average": (SET.edit_solution("p2c", WEIGHTS, ""), 3),
    "hospitals in turn": (
        SET.edit_solution("p2c", "local = a\n", "local = (answers or [a])[-1]\n"),
        6,
    ),
    "a changed": (SET.edit_solution("p2c", "local = local -", "local -="), 8),
    "no restart": (SET.edit_solution("p3b", "g @ v < 0", "False"), 6),
    "each coordinate restarts": (SET.edit_solution("p3b", RESTART, "v = v * (g * v >= 0)"), 3),
    "restart when downhill": (SET.edit_solution("p3b", "g @ v < 0", "g @ v > 0"), 9),
    "aliasing": ({"p3b": ONE_LIST_ENTRY}, 3),
    "no start in the list": (SET.edit_solution("p3b", "return path", "return path[1:]"), 3),
    "h for 2h": (SET.edit_solution("p4a", "(2 * 0.1)", "0.1"), 4),
    "no repair": (forecast(rows="X = X[order]", t="i", seen="new_x"), 14),
    "labels not shuffled": (forecast(rows="X = X[order]"), 6),
    "nothing shuffled": (forecast(rows="pass"), 2),
    "the schedule restarts": (forecast(t="i"), 4),
    "the schedule counts epochs": (forecast(t="epoch"), 4),
    "new_x standardised alone": (forecast(seen="new_x"), 4),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_costs_marks_in_its_own_part_only(mistake):
    check_mistake(SET, SEED, *MISTAKES[mistake])
