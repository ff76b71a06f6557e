"""Lesson 07: the explorers' goals, and the numbers that its prose states."""

import copy
import timeit

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from numpy.testing import assert_allclose

from lecture_utils import explore, fit_linear
from lecture_utils.lessons.shared.flippers import load_flippers
from tests.helpers.experiments import find_cell_source, load_functions
from tests.helpers.explorers import get_facts
from tests.helpers.lessons import get_code_cells


def stored_costs():
    (cell,) = [cell for cell in get_code_cells(7) if "def unit_costs" in cell.source]
    entries = (entry.split() for entry in cell.outputs[0].text.split(","))
    return {name: float(nanoseconds) / 1e9 for name, nanoseconds, _ in entries}


@pytest.mark.parametrize("costs", [[], [stored_costs()]])
def test_the_advice_is_the_maps(costs):
    explorer = explore.which_method(*costs)

    def winners(rows_per_feature, d, delta, kappa=10):
        tables = [(max(100, share * d), d) for share in rows_per_feature]
        times = [get_facts(explorer, table=t, excess=delta, kappa=kappa).seconds for t in tables]
        return {min(seconds, key=seconds.get) for seconds in times}

    short, long = [2], [100, 10**4]
    assert winners(short + long, 10, 1e-2) == winners(short + long, 10, 1e-8) == {"closed form"}
    assert winners(long, 300, 1e-2) == winners(long, 10**4, 1e-2) == {"SGD"}
    assert winners(short + long, 300, 1e-8) == {"closed form"}
    assert winners(short, 10**4, 1e-2) == winners(short + long, 10**4, 1e-8) == {"batch"}
    assert winners(long, 10**4, 1e-8, kappa=1000) == {"closed form"}
    goal = get_facts(explorer, table=(1e9, 1e5), excess=1e-2, kappa=10).seconds
    assert goal["closed form"] > 100 * goal["SGD"]


def test_the_forecast_for_the_wide_table():
    costs = {"batch": 1, "sgd": 1, "gram": 1, "solve": 1}
    explorer = explore.which_method(costs)
    low, high = (get_facts(explorer, table=(4000, 1500), kappa=kappa).seconds for kappa in (10, 30))
    # The slider has no 16.9, but both counts are affine in κ.
    times = [np.interp(16.9, [10, 30], [low[name], high[name]]) for name in ("batch", "SGD")]
    assert [round(time / (4000 * 1500)) for time in times] == [29, 81]


@pytest.mark.parametrize("d, delta", [(10, 0.1), (10, 0.01), (40, 0.01)])
def test_the_counts_of_iterations_reach_their_accuracy(d, delta):
    own, rng = load_functions(7), np.random.default_rng(0)
    X, y = own.make_table(4000, d)
    X[:, 1:] = X[:, 1:] * np.sqrt(1 - 4 / d) + rng.normal(size=(4000, 1)) * np.sqrt(4 / d)
    best, (eigenvalues, axes) = own.closed_form(X, y), np.linalg.eigh(2 * X.T @ X / len(y))
    least, (mu, L) = np.mean((X @ best - y) ** 2), eigenvalues[[0, -1]]
    start = best + axes[:, 0] * np.sqrt(20 * least / mu)

    def accuracy(a):
        return np.mean((X @ a - y) ** 2) / least - 1

    a = start
    for _ in range(int(np.ceil(L / mu / 4 * np.log(10 / delta)))):
        a = a - 2 / (L + mu) * own.mse_gradient(a, X, y)
    assert accuracy(start) == pytest.approx(10) and delta / 5 < accuracy(a) <= delta

    a, count = start, int(L / mu * d * np.log(10 / delta) + d / delta)
    for t, i in enumerate(rng.integers(len(y), size=count)):
        a = own.sgd_epoch(a, X, y, [i], 1 / (2 * d + mu * t))
    assert delta / 5 < accuracy(a) < 5 * delta


@pytest.mark.parametrize("slope", [0.2, 0.5, 0.65, 0.9, 1, 1.3])
@pytest.mark.parametrize("cpu_count", [1, 2])
def test_the_break_even_point_is_where_the_charts_lines_meet(slope, cpu_count):
    sizes, printed = np.array([1_000, 100_000, 200_000, 300_000]), []

    def gap(rows):  # in seconds, and in powers of two, so that parallel lines are exactly so
        return 2**-7 - (1 - slope) * rows * 2**-24

    times = {"no workers": sizes * 2**-24, "two workers": sizes * 2**-24 + gap(sizes)}
    variables = {"np": np, "times": times, "sizes": sizes, "CPU_COUNT": cpu_count}
    exec(find_cell_source(7, "gap = "), variables | {"print": printed.append})
    if slope < 1 and cpu_count > 1:  # On one CPU a closing gap is noise, or a burst within a quota.
        rows = float(printed[-1].split()[-2].replace(",", ""))
        assert gap(rows - 5_000) > 0 > gap(rows + 5_000)
    else:
        assert "no break-even point" in printed[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "m, d, kappa, batch, sgd", [(100_000, 50, 1.1, 2, 1), (4_000, 1_500, 16.9, 32, 16)]
)
def test_the_epochs_of_the_race(m, d, kappa, batch, sgd):
    own = load_functions(7, fit_linear=fit_linear, timeit=timeit)
    X, y = own.make_table(m, d)
    assert np.linalg.cond(X.T @ X) == pytest.approx(kappa, rel=0.03)
    target = 1.01 * np.mean((X @ own.closed_form(X, y) - y) ** 2)
    assert [own.time_to_reach(target, X, y, name)[1] for name in ("batch", "sgd")] == [batch, sgd]
    if sgd > 1:  # it is shuffling that beats the forecast
        assert fit_linear(X[:, 1:], y, "sgd", 64, sampling="draw").losses[-1] > target


@pytest.mark.slow
@pytest.mark.parametrize("number", [6, 7])
def test_any_cell_can_be_run_again_after_run_all(number):
    first, again = (copy.deepcopy(get_code_cells(number)) for _ in range(2))
    for cell in again:
        cell.id += "-again"
    # Backwards, so that no cell finds its names restored by the cells above it.
    notebook = nbformat.v4.new_notebook(cells=first + again[::-1])
    ran = NotebookClient(notebook, kernel_name="python3", coalesce_streams=True).execute().cells
    for before, after in zip(ran[: len(first)], ran[::-1]):
        if "tags" not in before.metadata:
            assert [out.get("text") for out in before.outputs] == [
                out.get("text") for out in after.outputs
            ], before.source


def test_the_map_follows_its_costs():
    costs = {"batch": 1e-9, "sgd": 2e-9, "gram": 1e-11, "solve": 1e-11}
    seconds = get_facts(
        explore.which_method(costs), table=(1e6, 1e3), excess=0.01, kappa=10
    ).seconds
    assert seconds == pytest.approx({"closed form": 11.01, "batch": 17.27, "SGD": 2}, abs=0.005)
    with pytest.raises(ValueError, match="'gram'"):
        explore.which_method({"batch": 1, "sgd": 1, "solve": 1})


def test_only_the_weighted_average_is_always_right():
    X, y = load_flippers()
    explorer, truth = explore.shards(), X.T @ (y - X @ (4.5, 0.15)) / len(y)
    assert_allclose(get_facts(explorer).weighted, truth)
    assert get_facts(explorer).agreement == "none"
    assert get_facts(explorer, first=-0.75, second=0.95).agreement == "near"
    assert get_facts(explorer, first=3.5, second=3.5).agreement == "exact"
