"""Lesson 05: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LinearRegression

from lecture_utils import explore, fit_linear, penguins
from lecture_utils.lessons.shared.flippers import load_flippers
from tests.helpers.explorers import get_facts, get_line_data
from tests.helpers.formulas import Formulas
from tests.helpers.lessons import get_variables


def test_the_contours_are_those_of_the_mse():
    X, y = load_flippers()
    assert np.array_equal(X, get_variables(5)["X"]) and np.array_equal(y, get_variables(5)["y"])
    a = np.linalg.lstsq(X, y)[0]
    shown = get_facts(explore.fit_by_hand(), a=a)
    assert shown.loss == pytest.approx(shown.best) == pytest.approx(0.155, abs=5e-4)
    assert 100 * a[1] == pytest.approx(49.7, abs=0.05)


def test_the_step_is_the_mean_vote_and_the_votes_cancel():
    explorer = explore.votes()
    birds = np.vstack([points for points in get_line_data(explorer, 1) if len(points) == 3])
    X, a = np.column_stack([np.ones(6), birds[:, 0]]), explorer.values["a"]
    assert_allclose(get_facts(explorer).move, -0.2 * 2 / 6 * X.T @ (X @ a - birds[:, 1]))
    assert get_facts(explorer, a=(4.8, 0.45)).up == "E"
    assert get_facts(explorer, steps=20).best
    assert_allclose(get_facts(explorer).a, np.linalg.lstsq(X, birds[:, 1])[0], atol=0.005)
    assert get_facts(explorer, last=(2, 1)).a[1] < 0.2


def test_the_fastest_step_and_the_limit():
    explorer = explore.two_spaces()
    slower = min(get_facts(explorer, step=step).arrival for step in (0.25, 0.4))
    assert get_facts(explorer, step=0.33).arrival < slower
    assert not get_facts(explorer, step=0.5).diverges and get_facts(explorer, step=0.51).diverges


def test_centring():
    explorer = explore.centring()
    assert vars(get_facts(explorer, mean=0, spread=1)) == pytest.approx({"kappa": 1, "needed": 1})
    raw = get_facts(explorer, mean=1000, spread=1000)
    assert raw.kappa == pytest.approx(get_variables(5)["L"] / get_variables(5)["mu"], rel=0.01)
    assert 1e7 < raw.needed < 1e8 and 1000 < 0.1 / (2 / get_variables(5)["L"]) < 10_000


def test_the_heaviest_species_has_the_shallowest_bill():
    means = penguins().groupby("species")[["body_mass_g", "bill_depth_mm"]].mean()
    assert means["body_mass_g"].idxmax() == means["bill_depth_mm"].idxmin()


def test_the_small_eigenvalue_is_where_the_two_changes_cancel():
    raw = get_variables(5)["raw"]
    slow, fast = np.linalg.eigh(raw.T @ raw)[1].T
    assert slow[0] / slow[1] == pytest.approx(-200, rel=0.02) and abs(fast[1]) > 0.999
    assert (get_variables(5)["mu"], get_variables(5)["L"]) == pytest.approx(
        (0.01, 2 * 200**2), rel=0.05
    )
    assert np.sqrt(np.mean((raw[:, 1] - 200) ** 2)) == pytest.approx(14, abs=0.5)


def test_lstsq_keeps_more_digits_than_the_normal_equations():
    X = np.column_stack([np.ones(342), get_variables(5)["flipper"] / 7 + 1e4])
    y = X @ [1, 2]
    careful, squared = np.linalg.lstsq(X, y, rcond=0)[0], np.linalg.solve(X.T @ X, X.T @ y)
    assert 100 * abs(careful[0] - 1) < abs(squared[0] - 1)


def test_fit_linear_is_the_lessons_descent_on_standardised_features():
    lesson = get_variables(5)
    rows, masses, fit = lesson["rows"], lesson["masses"], lesson["fit"]
    Z = np.column_stack([np.ones(250), stats.zscore(rows[:, 1:])])
    L = np.linalg.eigvalsh(2 / 250 * Z.T @ Z).max()
    run = lesson["fit_by_descent"](Z, masses, 1 / L, [masses.mean(), 0, 0, 0])
    assert_allclose(fit.losses[:20], run.values[:20])
    assert fit.status == "converged"
    assert_allclose(fit.coef, np.linalg.solve(rows.T @ rows, rows.T @ masses)[1:], rtol=1e-6)
    assert fit_linear(rows[:, 1:], masses, method="batch", step=1e-9).status != "converged"


def test_four_examples_overfit():
    lesson = get_variables(5)
    few, full = (lesson["rmse"](lesson[name], lesson["test"]) for name in ("few", "model"))
    assert lesson["rmse"](lesson["few"], lesson["train"][:4]) < 1e-6 and round(few / full) == 5


def test_bill_depth_cannot_be_told_from_zero():
    """A coefficient and its error come from regressing on what the other columns leave over."""
    rows, masses = get_variables(5)["rows"], get_variables(5)["masses"]
    others, both = rows[:, :3], np.column_stack([rows[:, 3], masses])
    line = stats.linregress(*(both - others @ np.linalg.lstsq(others, both)[0]).T)
    error, bootstrap = (
        line.stderr * np.sqrt(248 / 246),
        np.std(get_variables(5)["refits"], axis=0)[2],
    )
    Formulas(5, "19183a6d").assert_equal("$@$ $@$ $@$", *map(round, (line.slope, error, bootstrap)))
    assert line.pvalue > 0.2


def test_bill_depth_changes_sign_within_each_species():
    explorer, train = explore.bill_depth(), get_variables(5)["train"]
    groups = {"all": train, **dict(list(train.groupby("species")))}
    expected = {
        name: stats.linregress(birds["bill_depth_mm"], birds["body_mass_g"]).slope
        for name, birds in groups.items()
    }
    assert get_facts(explorer).coefficients == pytest.approx(expected)
    slopes = [np.divide(*np.diff(ends, axis=0)[0, ::-1]) for ends in get_line_data(explorer)]
    assert slopes == pytest.approx(list(expected.values()))
    assert slopes[0] < 0 < min(slopes[1:])


def test_the_intercept_takes_the_mean_of_the_noise():
    x, labels = get_variables(5)["x"][:, None], get_variables(5)["labels"]
    found, centred = (LinearRegression().fit(x, y).intercept_ for y in (labels, labels - 0.5))
    Formulas(5, "de121ff8").assert_contains(f"labels)`$ ${found:.2f}$")
    assert centred == pytest.approx(4, abs=0.05)
