"""Lesson 12: its algorithms against other libraries, its explorers' goals, and its numbers."""

import itertools

import numpy as np
import pytest
from numpy.linalg import eigvalsh, norm
from numpy.testing import assert_allclose
from scipy import optimize
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score

from lecture_utils import explore, gradient_descent, proximal
from lecture_utils.drawing.style import BLACK, BLUE, GOLD, GREEN, RED
from lecture_utils.lessons.lesson12 import exercises
from lecture_utils.lessons.lesson12.fit_explorers import PENALTIES, coefficient_paths
from tests.helpers.experiments import load_functions
from tests.helpers.explorers import get_facts, get_line_data
from tests.helpers.formulas import Formulas
from tests.helpers.lessons import get_variables

OURS = load_functions(12)


def rows(name):
    return get_variables(12)["X"][get_variables(12)[name]], get_variables(12)["y"][
        get_variables(12)[name]
    ]


def errors_of(a):
    return [OURS.rmse(a, *rows(name)) for name in ("train", "valid")]


def sweep(explorer, control):
    """The two errors at each value of a slider."""
    return {
        v: get_facts(explorer, **{control: v}).errors for v in explorer.controls[control].values
    }


def lowest(errors, which=1):
    return min(errors, key=lambda value: errors[value][which])


@pytest.mark.parametrize("penalty", [0.1, 3])
def test_ridge_is_scikit_learns(penalty):
    X, y = rows("train")
    theirs = Ridge(alpha=len(y) * penalty / 2).fit(X, y)
    assert_allclose(OURS.ridge_descent(X, y, penalty, 0.07, 4000), theirs.coef_, rtol=1e-7)
    assert_allclose(exercises.ridge_solution(X, y, penalty), theirs.coef_, rtol=1e-7)
    assert abs(theirs.intercept_) < 1e-12


def test_the_lasso_is_scikit_learns_with_the_same_zeros():
    data = get_variables(12)["data"]
    for penalty, a in zip(PENALTIES, coefficient_paths()["lasso"], strict=True):
        theirs = Lasso(penalty / 2, tol=1e-14, max_iter=10**5).fit(*data).coef_
        assert_allclose(a, theirs, rtol=1e-7, atol=0)
    assert_allclose(get_variables(12)["ours"], get_variables(12)["theirs"], rtol=1e-7, atol=0)
    assert 1 / eigvalsh(data[0].T @ data[0] / 10)[-1] > 0.1  # the lesson's step size is safe


def test_the_bare_loops_have_the_packages_iterates():
    ours, valley = get_variables(12), get_variables(12)["valley"]
    bare = OURS.ista(lambda a: OURS.mse_gradient(a, *ours["data"]), np.zeros(15), 0.3, 0.1, 9)
    assert np.array_equal(bare, ours["run"].path[9])
    path = gradient_descent(valley.f, [0, 0], valley.grad, 0.1, rule=ours["box"]).path
    bare = OURS.projected_descent(valley.grad, lambda z: z.clip(-1, 1), np.zeros(2), 0.1, 0, 4)
    assert np.array_equal(bare, path[4])


def test_cross_validation_is_scikit_learns():
    X, y = rows("valid")
    model, folds = LinearRegression(fit_intercept=False), PredefinedSplit(np.arange(160) % 5)
    theirs = cross_val_score(model, X[:, :3], y, cv=folds, scoring="neg_mean_squared_error")
    assert exercises.cross_validate(X[:, :3], y, 5) == pytest.approx(-theirs.mean())


def test_the_best_degree_and_where_the_highest_fails():
    ours, explorer = get_variables(12), explore.polynomial_degree()
    errors, t, depth = sweep(explorer, "degree"), ours["t"], ours["depth"]
    for degree, said in errors.items():
        fit = np.poly1d(np.polyfit(t[ours["train"]], depth[ours["train"]], degree))
        squares = (fit(t) - depth) ** 2
        assert_allclose(said, [squares[ours[name]].mean() ** 0.5 for name in ("train", "valid")])
        flipper, curve = get_line_data(explorer.set(degree=degree), 0, RED)[0].T
        assert_allclose(curve, fit((flipper - 200) / 30), atol=1e-5)
    shortest, valid = t[ours["train"]].min(), ours["valid"]
    assert squares[valid][t[valid] < shortest].sum() > 0.99 * squares[valid].sum()
    assert lowest(errors, 0) == 8 and len(ours["test"]) == 162
    Formulas(12, "8a6001aa").assert_contains(
        f"$8$ ${200 + 30 * shortest:.0f}$ ${errors[8][1]:.0f}$ ${lowest(errors)}$"
    )
    Formulas(12, "26d05466").assert_contains(f"${errors[3][1]:.2f}$ $8$")
    assert get_line_data(explorer, 1, GOLD)[0][0, 1] == explorer.figure.axes[1].get_ylim()[1]


def test_more_examples_cure_variance_and_not_bias():
    explorer = explore.learning_curve()
    errors = {degree: sweep(explorer.set(degree=degree), "size") for degree in (1, 4, 8)}
    crossover = min(m for m in errors[8] if errors[8][m][1] < errors[1][m][1])
    Formulas(12, "8ac0cbde").assert_equal("$60$ $8$ $@$", crossover)
    assert errors[8][60][1] < 1.05 * errors[1][60][1]
    gains = [curve[15][1] - curve[120][1] for curve in errors.values()]
    assert gains == sorted(gains) and gains[0] < 0.1
    variances = []
    for degree in errors:
        curves = get_line_data(explorer.set(degree=degree, size=30), 0, RED)[0][:, 1].reshape(
            10, -1
        )
        variances.append(np.median(curves[:, :-1].var(axis=0)))
        assert_allclose(
            get_line_data(explorer, 1, BLUE)[0][:, 1], [e[0] for e in errors[degree].values()]
        )
    assert variances == sorted(variances)


def test_the_penalty_and_the_stopping_time_both_beat_the_best_degree():
    (X, y), explorer, ours = rows("train"), explore.ridge_fit(), get_variables(12)
    ridge, H = sweep(explorer, "penalty"), X.T @ X / 10
    for penalty in 1e-6, 0.03, 100:
        a, said = Ridge(10 * penalty).fit(X, y).coef_, get_facts(explorer, penalty=penalty)
        expected = [*errors_of(a), norm(a), np.linalg.cond(H + penalty * np.eye(8))]
        assert_allclose([*said.errors, said.norm, said.kappa], expected, rtol=1e-5)
    Formulas(12, "788b840a").assert_contains(rf"$\rho = {lowest(ridge)}$ ${ridge[0.03][1]:.2f}$")
    assert sorted(ridge, key=lambda penalty: ridge[penalty][1])[:2] == [0.03, 0.1]
    assert np.linalg.cond(H) > 1e7 and round(eigvalsh(H)[0], 6) == 1e-6

    stops = sweep(explore.stopping_time(), "steps")
    assert_allclose(stops[300], errors_of(OURS.ridge_descent(X, y, 0, 1 / ours["L"], 300)))
    assert lowest(stops) == 300 and (np.diff([e[0] for e in stops.values()]) < 0).all()
    assert errors_of(ours["stopped"])[1] <= stops[300][1] < ridge[0.03][1] < 1.57
    Formulas(12, "f9cf4601").assert_contains(
        rf"${ours['k']}$ $\alpha = 1/{ours['L']:.0f}$", f"{ours['L'] / ours['k']:.2f}$"
    )


def test_the_flat_directions_hold_the_huge_coefficients_and_the_error():
    X, a = rows("train")[0], get_variables(12)["overfitted"]
    eigenvalues, vectors = np.linalg.eigh(X.T @ X / 10)
    steep = vectors[:, eigenvalues > 0.04]
    kept = steep @ steep.T @ a
    assert norm(kept) < 0.01 * norm(a) and errors_of(kept)[1] < 1.6


def test_the_matching_penalty_is_one_over_alpha_k():
    explorer = explore.ridge_and_descent()

    def mismatch(penalty):
        explorer.set(penalty=penalty)
        return abs(
            get_line_data(explorer, 1, RED)[0][0, 1] - get_line_data(explorer, 1, GREEN)[0][0, 1]
        )

    for k in 10, 50, 100:
        said = get_facts(explorer, steps=k, penalty=2)
        assert_allclose(
            get_line_data(explorer, 0, RED)[0][0], (1 - np.array([0.98, 0.8]) ** k) * (4, 2)
        )
        assert_allclose(
            get_line_data(explorer, 0, GREEN)[0][0], np.linalg.solve(np.diag([3, 12]), (4, 20))
        )
        assert_allclose(
            said.kept, [get_line_data(explorer, 1, colour)[0][0, 1] for colour in (RED, GREEN)]
        )
        assert min(explorer.controls["penalty"].values, key=mismatch) == 1 / (0.02 * k)


def test_descent_from_zero_has_the_smallest_norm():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3, 8)), rng.normal(size=3)
    assert_allclose(OURS.ridge_descent(X, y, 0, 0.05, 1000), np.linalg.pinv(X) @ y)


def constrained(centre, radius, order):
    """SciPy's minimiser of the turned quadratic in a ball of this norm."""
    A, sides = get_variables(12)["A"], {1: [(1, 1), (1, -1)], np.inf: np.eye(2)}
    inside = (
        optimize.LinearConstraint(sides[order], -radius, radius)
        if order in sides
        else optimize.NonlinearConstraint(lambda x: x @ x, -np.inf, radius**2)
    )
    return optimize.minimize(
        lambda x: (x - centre) @ A @ (x - centre) / 100, [0, 0], constraints=inside, tol=1e-13
    ).x


CENTRES = [(3, -1), (3.4, 1.9), (0.3, 0.2), (-1.6, 1.9), (0, -1.9)]


def test_the_star_is_the_best_feasible_point_and_only_the_gradient_mapping_vanishes():
    explorer = explore.projected_path()
    for centre, (shape, order) in itertools.product(CENTRES, [("box", np.inf), ("ball", 2)]):
        said = get_facts(explorer, centre=centre, shape=shape, steps=40)
        star = next(points[0] for points in get_line_data(explorer, 0, BLACK) if len(points) == 1)
        assert_allclose(star, constrained(centre, 1, order), atol=1e-4)
        assert (norm(get_line_data(explorer, 0, RED)[0], order, axis=1) <= 1 + 1e-12).all()
        assert said.gradient == pytest.approx(norm(get_variables(12)["A"] @ (said.x - centre)))
        assert said.mapping < 0.05 and (said.gradient < 0.05) == (norm(centre, order) < 1)
    assert list(get_facts(explorer, centre=(3.4, 1.9), shape="box").x) == [1, 1]
    f, best = get_variables(12)["valley"].f, constrained((3, -1), 1, np.inf)
    Formulas(12, "41072a8b").assert_contains(
        f"$f = {f((1, -1)) - f((3, -1)):g}$", f"(1, {best[1]:.2f})$ $f = {f(best) + 14:.2f}"
    )


@pytest.mark.parametrize("radius", [0.5, 9])
def test_the_rate_survives_the_projection(radius):
    valley = get_variables(12)["valley"]
    ball = proximal(lambda z, step: exercises.project_onto_ball(z, radius))
    path = gradient_descent(valley.f, [-0.5, 0], valley.grad, 2 / 11, 1e-12, rule=ball).path
    distances = norm(path[:8] - path[-1], axis=1)
    factors = distances[1:] / distances[:-1]
    assert factors.max() <= 9 / 11 + 1e-9 and np.allclose(factors, 9 / 11) == (radius == 9)


def test_only_the_ball_with_corners_holds_a_zero():
    explorer = explore.norm_balls()
    for centre, radius in itertools.product(CENTRES, [0.2, 1, 2.2]):
        said = get_facts(explorer, centre=centre, radius=radius)
        assert_allclose(said.l1, constrained(centre, radius, 1), atol=1e-4)
        assert_allclose(said.l2, constrained(centre, radius, 2), atol=1e-4)
    for centre in itertools.product([2, 3], [-0.5, 0, 0.5]):
        said = get_facts(explorer, centre=centre, radius=1)
        assert said.l1[1] == 0 != said.l2[1]


def test_the_lasso_removes_the_noise_and_ridge_does_not():
    explorer, ours = explore.lasso_path(), get_variables(12)
    lasso, ridge = (sweep(explorer.set(method=name), "penalty") for name in ("lasso", "ridge"))
    Formulas(12, "496e808b").assert_contains(
        rf"${lasso[lowest(lasso)][1]:.2f}$ $\rho", f"$15$ ${ridge[lowest(ridge)][1]:.2f}$"
    )
    Formulas(12, "e29ca447").assert_contains(rf"$\rho = {lowest(lasso)}$")
    assert all(get_facts(explorer, penalty=penalty).noise == 12 for penalty in ridge)
    said = get_facts(explorer, method="lasso", penalty=0.5)
    assert (said.real, said.noise) == (1, 0) and get_line_data(explorer, 0, RED)[0][9, 1] > 0
    training, validation = (
        OURS.rmse(ours["unpenalised"], ours["features"][ours[name]], ours["mass"][ours[name]])
        for name in ("train", "valid")
    )
    assert round(validation / training) == 6


def test_a_slope_is_called_a_subgradient_when_its_line_is_drawn_below_the_graph():
    explorer = explore.subgradients()
    for a, slope in itertools.product([-3, -0.5, 0, 0.1, 3], [-1.1, -1, 0, 0.9, 1, 1.1]):
        said = get_facts(explorer, a=a, slope=slope)
        w, height = get_line_data(explorer, 0, GREEN)[0].T
        assert said.below == (height <= abs(w) + 1e-12).all()


def test_a_decaying_subgradient_method_comes_close_and_still_has_no_zeros():
    a, data = np.zeros(15), get_variables(12)["data"]
    for k in range(2000):
        a = a - 0.1 / (1 + k / 20) * (OURS.mse_gradient(a, *data) + 0.5 * np.sign(a))
    assert a.all() and abs(a[1:]).max() < 0.002
