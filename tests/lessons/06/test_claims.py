"""Lesson 06: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest
from sklearn.linear_model import SGDRegressor

from lecture_utils import explore, fit_linear, penguins
from lecture_utils.landscapes import two_basins
from lecture_utils.lessons.shared.flippers import load_flippers
from tests.helpers.experiments import load_functions, make_noisy_line
from tests.helpers.explorers import find_argmin, get_facts
from tests.helpers.formulas import Formulas
from tests.helpers.lessons import get_cell

X, y = load_flippers()
m, START = len(y), np.array([2.0, -1.0])
MINIMISER, HESSIAN = np.linalg.lstsq(X, y)[0], 2 * X.T @ X / m
own = load_functions(6, X=X, y=y)


def mean_excess(size, schedule, epochs=10, runs=400, draw=False, plain_mean=False):
    """Many runs of mini-batch descent at once."""
    a, t, rng = np.tile(START, (runs, 1)), 0, np.random.default_rng(0)
    for _ in range(epochs):
        order = rng.integers(m, size=(runs, m)) if draw else rng.random((runs, m)).argsort()
        for rows in np.split(order, range(size, m, size), axis=1):
            batch = X.take(rows, axis=0)
            residuals = np.einsum("rbj,rj->rb", batch, a) - y[rows]
            total = 2 * np.einsum("rb,rbj->rj", residuals, batch)
            a, t = a - schedule(t) * total / (rows.shape[1] if plain_mean else size), t + 1
    return np.mean(np.sum((a - MINIMISER) @ HESSIAN * (a - MINIMISER), axis=1)) / 2


def test_it_is_the_weight_of_the_short_batch_that_raises_the_excess():
    single, weighted, even = (mean_excess(size, own.decaying) for size in (1, 16, 18))
    assert divmod(m, 16) == (21, 6) and m % 18 == 0
    assert [weighted, even] == pytest.approx([single, single], rel=0.35)
    assert 3 < mean_excess(16, own.decaying, plain_mean=True) / weighted < 5
    assert 25 < mean_excess(1, own.decaying, draw=True) / single < 40
    # Independent draws have no cancelling for the extra weight to spoil.
    plain, weighted = (
        mean_excess(16, own.decaying, draw=True, plain_mean=p) for p in (True, False)
    )
    assert plain < 1.4 * weighted


def test_the_step_size_need_not_suit_every_example():
    squares = (X**2).sum(axis=1)
    assert squares.max() == pytest.approx(10.61)
    assert [round(np.mean(step * squares > 1), 2) for step in (0.094, 0.15, 0.4)] == [0, 0.07, 0.45]
    assert round(2 / np.linalg.eigvalsh(HESSIAN)[-1], 3) == 0.503

    def growth(step):  # of the error's second moments, in one iteration
        factors = np.eye(2) - 2 * step * X[:, :, None] * X[:, None, :]
        return np.linalg.eigvalsh(np.mean([np.kron(f, f) for f in factors], axis=0))[-1]

    assert max(growth(0.094), growth(0.15)) < 1 < growth(0.4)
    assert mean_excess(1, lambda t: 0.15, 2) < 1 and mean_excess(1, lambda t: 0.4, 1) > 1e9


def test_the_floor_is_the_formulas_for_any_batch_size():
    variance = np.mean(np.sum((2 * (X @ MINIMISER - y)[:, None] * X) ** 2, axis=1))
    for size, epochs in (1, 2), (6, 8):
        floor = mean_excess(size, lambda t: 0.01, epochs, draw=True)
        assert floor == pytest.approx(0.01 * variance / (4 * size), rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "schedule, fall",
    [
        (own.decaying, 9),
        (lambda t: 0.05 / np.sqrt(t + 1), 3),  # as the floor does, with no finite sum of squares
        (lambda t: 0.05, 1),
        (lambda t: 0.05 * 0.9**t, 1),
    ],
)
def test_how_far_the_excess_falls_in_nine_times_the_iterations(schedule, fall):
    early, late = (mean_excess(6, schedule, epochs, draw=True) for epochs in (30, 270))
    assert early / late == pytest.approx(fall, rel=0.3)


def test_a_geometric_schedule_leaves_a_third_of_the_error():
    first, ratio = map(float, Formulas(6, "200f7361").read(r"$@ \times @^t$"))
    steps = first * ratio ** np.arange(1000)
    variables = {"np": np}
    exec(get_cell(6, "5cc0ae84").source, variables)
    assert any(np.array_equal(steps, each[:1000]) for each in variables["schedules"].values())
    assert 1 / 3 < np.prod(1 - 2 * steps) < 0.37
    initial_excess = variables["expected_excess"]([0])[0]
    assert variables["expected_excess"](steps)[-1] > initial_excess / 3**2


def test_a_sorted_table_favours_its_last_species():
    species = penguins().dropna(subset=["flipper_length_mm", "body_mass_g"])["species"].to_numpy()
    assert np.sum(species[1:] != species[:-1]) == 2
    end, last = own.sgd_epoch(MINIMISER, X, y, range(m), 0.01), species == species[-1]
    change = (X @ end - y) ** 2 - (X @ MINIMISER - y) ** 2
    assert change[last].mean() < 0 < change[~last].mean()


def test_scikit_learns_step_size_is_twice_ours():
    settings = {"penalty": None, "max_iter": 1, "tol": None, "shuffle": False}
    peer = SGDRegressor(learning_rate="constant", eta0=0.02, fit_intercept=False, **settings)
    assert peer.fit(X, y).coef_ == pytest.approx(own.sgd_epoch(np.zeros(2), X, y, range(m), 0.01))
    assert round(100 * MINIMISER[1], 2) == 49.69
    assert 0 < abs(fit_linear(X[:, 1], y, "sgd", 20).coef[0] / MINIMISER[1] - 1) < 0.02


def test_only_decay_gets_under_the_line():
    explorer = explore.noise_floor()
    step = find_argmin(explorer, "first", "excess")
    assert step == pytest.approx(0.001, rel=0.3) and get_facts(explorer, first=step).excess > 5e-4
    assert (
        get_facts(explorer, first=0.05, t1=30).excess
        < 5e-4
        < 0.1
        < get_facts(explorer, t1=1).excess
    )


def test_the_floor_is_in_proportion_to_the_step_size():
    explorer = explore.noise_floor()
    assert (
        2.5 < get_facts(explorer, first=0.02).excess / get_facts(explorer, first=0.005).excess < 6
    )


def test_the_square_root_law():
    explorer = explore.gradient_cloud()
    ratio = get_facts(explorer, size=1).noise / get_facts(explorer, size=64).noise
    assert ratio == pytest.approx(8, rel=0.15)
    sizes = explorer.controls["size"].values
    assert [size for size in sizes if get_facts(explorer, size=size).uphill] == [1, 2, 4, 8]
    assert all(get_facts(explorer, size=size, a=(4.14, 0.49)).uphill for size in sizes)


def test_sgd_is_at_its_floor_before_batch_descent_has_moved():
    explorer = explore.three_paths().set(equal="rows read")
    early, late = get_facts(explorer, share=50).excess, get_facts(explorer, share=100).excess
    assert early["batch"] is None and early["1 row"] < 0.05
    assert late["batch"] < late["16 rows"] < late["1 row"]
    before, after = get_facts(explorer, share=92), get_facts(explorer, share=94)
    assert before.budget < 15_000 < after.budget
    assert [min(at.excess, key=at.excess.get) for at in (before, after)] == ["16 rows", "batch"]


def test_noise_escapes_and_large_batches_do_not():
    explorer = explore.escape()
    escaped = {size: get_facts(explorer, size=size).escaped for size in (1, 4, 8, 16, 64)}
    assert escaped[1] > 50 and [size for size in escaped if not escaped[size]] == [8, 16, 64]
    x = np.linspace(-2, 2)
    assert two_basins.f(x) == pytest.approx(x**4 - 3 * x**2 + (8 * x - 6 * x) / 2)


def test_the_rate_of_batch_descent_on_the_small_table():
    X, y, rng, small = make_noisy_line(100)
    before, after = (
        small.excess(small.minibatch_descent(np.zeros(2), X, y, 100, n, lambda t: 0.25, rng))
        for n in (20, 21)
    )
    assert round(after / before, 1) == 0.7


def test_the_way_back_from_the_global_minimum_is_longer_steeper_and_rarer():
    deep, top, shallow = np.sort(np.roots([4, 0, -6, 1]))
    back, out = (two_basins.grad(np.linspace(end, top)) for end in (deep, shallow))
    assert top - deep > shallow - top and abs(back).max() > abs(out).max()
    x, rng = np.tile([deep, shallow], (200, 1)), np.random.default_rng(0)
    for _ in range(400):
        x = x - 0.03 * (two_basins.grad(x) + rng.choice([-7, 7], x.shape))
    assert np.mean(x[:, 0] > top) < 0.1 and np.mean(x[:, 1] < top) > 0.8
