"""Lesson 11: the explorers' goals and readouts, and the rates that its prose states."""

import itertools
from decimal import Decimal, localcontext

import numpy as np
import pytest
from numpy.linalg import cond, eigvalsh, norm
from numpy.testing import assert_allclose

from lecture_utils import explore, landscapes
from lecture_utils.drawing.style import GREEN, RED
from lecture_utils.lessons.lesson11.exercises import secant_step
from lecture_utils.rules import momentum
from tests.helpers.experiments import load_functions
from tests.helpers.explorers import find_argmin, get_facts, get_line_data
from tests.helpers.formulas import Formulas
from tests.helpers.lessons import get_variables


def test_each_move_ends_under_the_lowest_point_of_the_drawn_parabola():
    explorer = explore.newton_parabola()
    for start, steps in itertools.product([-0.7, 0, 0.69, 2.8], [1, 2, 7]):
        said = get_facts(explorer, start=start, steps=steps)
        a, b, _ = np.polyfit(*get_line_data(explorer, 0, GREEN)[0].T, 2)
        assert (
            said.after == pytest.approx(-b / (2 * a)) == get_line_data(explorer, 0, RED)[0][-1, 0]
        )
        assert said.error == pytest.approx(abs(said.after - np.log(2)), abs=1e-12)
    assert get_facts(explorer, start=0, steps=1).after > np.log(2)
    assert (
        get_facts(explorer, start=0.73, steps=3).error < 1e-12 < get_facts(explorer, start=1).error
    )


def test_the_pure_run_grows_as_its_readout_says_and_the_damped_run_always_converges():
    explorer = explore.newton_overshoot().set(steps=5)
    for start in -4, -1.01, -1, 0.5, 0.99, 1, 1.01, 2, 2.8, 4:
        said = get_facts(explorer, start=start, method="pure")
        x = get_line_data(explorer, 0, RED)[0][:3, 0]
        assert_allclose(x[1:], -(x[:-1] ** 3))
        assert said.growth == np.sign(round(abs(x[2]) - abs(x[0]), 9))
        said = get_facts(explorer, method="damped")
        assert said.growth == -1 and abs(said.after) < min(1, abs(start))
        assert (np.diff(get_line_data(explorer, 0, RED)[0][:, 1]) <= 0).all()


def test_the_smallest_shift_that_never_climbs_and_the_price_of_a_larger_one():
    explorer = explore.newton_saddle()
    said = {}
    for shift in explorer.controls["shift"].values:
        said[shift] = get_facts(explorer, shift=shift)
        values = get_line_data(explorer, 1, RED)[0][:, 1]
        if values.max() < 1e9:  # larger ones are drawn clipped
            assert said[shift].rise == max(0, *np.diff(values))
    assert said[0].arrived[0] == "saddle point" and norm(said[0].x) < 1e-9
    assert_allclose(said[0].eigenvalues, (1, -0.73))
    assert said[0.5].arrived[0] == "lower star" and said[0.5].x[1] == pytest.approx(-1)
    assert min(t for t, s in said.items() if s.x[1] > 0.99 and s.rise < 1e-12) == 0.9
    assert (said[0.9].arrived, said[3].arrived) == (("upper star", 8), ("upper star", 19))
    assert get_facts(explorer, start=(1, 0), shift=1).singular


def test_a_line_search_alone_is_stuck_beside_the_saddle_point():
    ours, saddle = get_variables(11), landscapes.saddle
    path = ours["damped_newton"](saddle.f, saddle.grad, ours["saddle_hessian"], [2, 0.3], 0, 10)
    assert_allclose(path[1:], [(0, -0.07)] * 10, atol=0.005)


def test_the_repaired_run_needs_no_shift_after_its_first_move():
    ours = get_variables(11)
    assert_allclose(ours["path"][-1], (0, 1), atol=1e-6)
    for H in map(ours["saddle_hessian"], ours["path"][1:]):
        assert np.array_equal(ours["shifted_hessian"](H), H)


def test_the_drawn_run_shrinks_at_the_rate_of_the_readout():
    explorer = explore.preconditioner()
    for valley, tip in itertools.product(
        ["along the axes", "slanted"], [(0, 0), (2, 0), (0, -3), (-5, 3.5), (1, 2)]
    ):
        said = get_facts(explorer, valley=valley, tip=tip)
        distances = norm(get_line_data(explorer, 1, RED)[0][:4], axis=1)
        assert_allclose(distances[1:] / distances[:-1], said.rate)
        assert (said.S[0, 1] == 0) == (0 in tip)
        assert_allclose(
            get_line_data(explorer, 0, RED)[0], get_line_data(explorer, 1, RED)[0] @ said.S.T
        )


def test_only_a_stretch_along_the_valley_makes_it_round():
    explorer = explore.preconditioner()
    assert get_facts(explorer, tip=(3.2, 0)).kappa < 1.1
    assert get_facts(explorer, valley="slanted", tip=(2.2, 2.2)).kappa < 1.1
    for length in 0.5, 0.9, 1.1, 3.2:
        assert min(get_facts(explorer, tip=tip).kappa for tip in length * np.eye(2)) > 10


def test_the_best_beta_is_that_of_conjugate_gradients_and_turns_a_right_angle():
    explorer, A = explore.conjugate_directions(), np.diag([1, 10])
    said = get_facts(explorer, beta=find_argmin(explorer, "beta", "distance"))
    start, middle, end = get_line_data(explorer, 0, RED)[0]
    beta = (norm(A @ middle) / norm(A @ start)) ** 2
    assert explorer.values["beta"] == pytest.approx(beta, abs=0.001) and round(beta, 3) == 0.158
    assert (
        round(said.angle) == 90 and said.distance == pytest.approx(norm(end)) and norm(end) < 0.02
    )
    assert get_facts(explorer, start=(3, 0)).distance == 0


def test_the_race_is_that_of_the_lessons_own_methods_on_a_full_matrix():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(100, 100)))[0]
    A, start = turn * np.linspace(1, 100, 100) @ turn.T, turn.sum(axis=1)
    x, memory, heavy = start, {}, [start]
    for _ in range(99):
        heavy.append(x := momentum((9 / 11) ** 2)(x, A @ x, 4 / 121, memory))
    paths = {
        "descent": load_functions(4).descend(lambda x: A @ x, start, 2 / 101, 700),
        "momentum": heavy,
        "conjugate gradients": [
            get_variables(11)["conjugate_gradients"](A, 0, start, k) for k in range(60)
        ],
    }
    work = get_facts(explore.work_race(), n=100, kappa=100).work
    for name, path in paths.items():
        assert work[name] == np.argmax(norm(path, axis=1) <= 1e-6 * norm(start))


@pytest.mark.parametrize(
    "n, kappa, winner",
    [(100, 10, "conjugate gradients"), (100, 100, "Newton"), (1000, 100, "conjugate gradients")],
)
def test_who_needs_the_least_work(n, kappa, winner):
    work = get_facts(explore.work_race(), n=n, kappa=kappa).work
    assert min(work, key=work.get) == winner


def test_newton_doubles_the_digits_and_the_secant_method_multiplies_them_by_1_6():
    with localcontext(prec=400):
        root, newton, secant = Decimal(2).ln(), [Decimal(1)], [Decimal(0), Decimal(1)]
        for _ in range(7):
            newton.append(newton[-1] - 1 + 2 / newton[-1].exp())
        for _ in range(11):
            secant.append(secant_step(lambda x: x.exp() - 2, *secant[-2:]))
        orders = Formulas(11, "52c91bab").read("$f'' > 0$ $@$ $@$")
        for path, order in zip((secant, newton), map(float, orders), strict=True):
            was, now = (abs(x - root).log10() for x in path[-2:])
            assert float(now / was) == pytest.approx(order, abs=0.03)
        ratios = [(b - root) / (a - root) ** 2 for a, b in itertools.pairwise(newton)]
    assert_allclose(np.array(ratios, dtype=float), 0.5, atol=0.05)


@pytest.mark.parametrize("kappa", [10, 100, 1000])
def test_conjugate_gradients_stays_under_its_bound(kappa):
    A, start = np.diag(np.geomspace(1, kappa, 60)), np.ones(60)
    f, rate = landscapes.quadratic(A).f, (kappa**0.5 - 1) / (kappa**0.5 + 1)
    for k in range(25):
        assert f(get_variables(11)["conjugate_gradients"](A, 0, start, k)) <= 4 * rate ** (
            2 * k
        ) * f(start)


def test_the_penguins():
    ours = get_variables(11)
    assert_allclose(ours["fast"][-1], (-46.258, 1.0491), rtol=1e-4)
    assert np.array_equal(
        ours["damped_newton"](ours["loss"], ours["gradient"], ours["hessian"], [0, 0]),
        ours["fast"][:8],
    )  # no move is halved
    assert len(ours["learned"]) <= 25
    assert ours["gaps"]["BFGS"][-1] < 1e-9 and ours["gaps"]["descent"][-1] > 0.5
    A, b = ours["A"], ours["b"]
    end = load_functions(4).descend(lambda a: A @ a - b, np.zeros(3), 1 / eigvalsh(A)[-1], 1000)[-1]
    assert cond(A) > 900 and norm(end - np.linalg.solve(A, b)) > 100
