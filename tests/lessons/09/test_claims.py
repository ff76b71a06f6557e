"""Lesson 09: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest

from lecture_utils import (
    adagrad,
    adam,
    adamw,
    explore,
    gradient_descent,
    landscapes,
    momentum,
    nesterov,
    nonconvex,
    rmsprop,
)
from lecture_utils.datasets.nonconvex import get_unit_vectors
from lecture_utils.diagnostics.landscape import estimate_hessian
from lecture_utils.landscapes import banana
from lecture_utils.lessons.lesson09 import models
from lecture_utils.lessons.lesson09.nonconvex_explorers import aligned, from_above
from lecture_utils.lessons.shared.explorers import compute_iterates
from lecture_utils.lessons.shared.rule_styles import RULE_STYLES
from tests.helpers.experiments import load_functions, norm
from tests.helpers.explorers import find_argmin, get_facts, get_line_data
from tests.helpers.lessons import get_variables


def test_only_momentum_reaches_the_goal():
    explorer = explore.heavy_ball().set(steps=30, beta=0)
    assert get_facts(explorer, step=find_argmin(explorer, "step", "value")).value > 1e-6
    assert get_facts(explorer, step=0.23, beta=0.3).value <= 1e-12


@pytest.mark.parametrize("step, beta", [(0.1, 0), (0.1, 0.7), (0.3, 0.7), (0.23, 0.27), (0.3, 0.2)])
def test_the_plane_shows_the_spectral_radius(step, beta):
    updates = [[[1 - step * c, -step * beta], [c, beta]] for c in (1, 10)]
    rate = get_facts(explore.momentum_plane(), setting=(step, beta)).rate
    assert rate == pytest.approx(abs(np.linalg.eigvals(updates)).max(), abs=1e-7)


def test_only_adam_notices_the_turn():
    explorer = explore.race()
    straight, slanted = (
        get_facts(explorer, place=place).standings for place in ("valley", "slanted")
    )
    assert slanted.pop("Adam") > 100 * straight.pop("Adam")
    assert slanted == pytest.approx(straight)


def test_the_reader_chooses_who_races_and_whose_path_is_shown():
    assert list(get_facts(explore.race()).standings) == ["plain", "momentum", "Nesterov", "Adam"]
    assert list(get_facts(explore.race(entrants="RMSProp")).standings) == ["RMSProp"]
    explorer = explore.race(entrants=["plain", "AdaGrad", "RMSProp", "Adam", "AdamW"])
    for name, rule in (
        ("AdaGrad", adagrad()),
        ("RMSProp", rmsprop()),
        ("AdamW", adamw(0.9, 0.999, 1e-8, 0.1)),
    ):
        run = gradient_descent(
            banana.f, [-1.2, 1.3], banana.grad, 0.1, rule=rule, tol=0, max_steps=20
        )
        assert len(get_facts(explorer, shown=name, steps=20).standings) == 5
        *_, path, end = get_line_data(explorer, 0, RULE_STYLES[name][0])
        assert path == pytest.approx(run.path) and not get_line_data(
            explorer, 0, RULE_STYLES["plain"][0]
        )
    for entrants in [], ["adam"]:
        with pytest.raises(ValueError, match="names from .*AdaGrad"):
            explore.race(entrants=entrants)


def test_two_of_thirty_maps_fold():
    explorer = explore.untangle()
    folded = [seed for seed in range(30) if get_facts(explorer, seed=seed).state == "folded"]
    assert folded == list(np.flatnonzero(get_variables(9)["ends"] > 1)) == [17, 26]
    assert get_facts(explorer, seed=0).error < 5


def test_three_units_enclose_the_island_and_six_do_it_sooner():
    explorer = explore.network()
    assert [units for units in "1236" if get_facts(explorer, units=units).right == 200] == [
        "3",
        "6",
    ]
    assert (
        get_facts(explorer, units="3", steps=120).right
        < get_facts(explorer, units="6").right
        == 200
    )


def test_the_trained_network_has_no_minimiser():
    own, output = get_variables(9), np.arange(13) % 4 == 1
    output[0] = True
    losses = [own["loss"](own["run"].x * np.where(output, t, 1)) for t in (1, 2, 4, 8)]
    assert (np.diff(losses) < 0).all() and 0 < losses[-1] < 1e-4
    assert not own["backward"](np.zeros(13)).any()


def test_the_wait_at_the_saddle():
    losses = get_variables(9)["losses"]
    waits = {name: np.sum(abs(values - 0.25) < 0.01) for name, values in losses.items()}
    assert all(values[-1] < 0.01 for values in losses.values())
    assert 90 < waits["plain"] < 115 and 20 < waits["momentum"] < 60 and waits["Adam"] < 3
    # Adam's escape comes from its division: with a floor under the divisor, it waits too.
    usual, floored = (
        compute_iterates(landscapes.saddle.grad, (2, 1e-6), 0.1, 20, adam(tiny=tiny))[:, 1]
        for tiny in (1e-8, 1)
    )
    assert usual[1] == pytest.approx(0.1, rel=0.02) and floored[-1] < 1e-4


def test_the_still_shows_momentum_winning_and_too_much_of_it_loses():
    explorer = explore.heavy_ball()
    assert 1e-12 < get_facts(explorer).value < get_facts(explorer).plain / 1000
    still = get_facts(explorer, steps=60)
    assert still.plain > 1e-12 and still.value < 1e-6 * still.plain
    assert get_facts(explorer, beta=0.9).value > still.plain


def test_the_repeated_root_explains_the_extra_iterations():
    step, rate, k = 4 / 101**2, 99 / 101, np.arange(2000)
    path = compute_iterates(lambda x: 10_000 * x, 1, step, k[-1], momentum(rate**2))
    assert np.allclose(path, (1 + (1 + rate) * k) * (-rate) ** k) and abs(path).max() > 10
    with_k, without = (np.argmax(10_000 * abs(x) < 1e-6) for x in (path, rate**k))
    assert with_k == 1553 and 115_130 / without == pytest.approx(100, rel=0.01)


def test_the_heavy_ball_cycles_for_good():
    def derivative(x):
        return (get_variables(9)["pieces"](x + 1e-6) - get_variables(9)["pieces"](x - 1e-6)) / 2e-6

    curvatures = np.diff([*map(derivative, np.arange(0, 3.1, 0.5))]) / 0.5
    assert curvatures == pytest.approx([25, 25, 1, 1, 25, 25], abs=1e-4)
    path = compute_iterates(derivative, 3.3, 1 / 9, 500, momentum(4 / 9))
    assert path[-3:] == pytest.approx(path[-6:-3]) and abs(path[-3:]).min() > 0.5
    assert abs(get_variables(9)["paths"]["Nesterov"][3]) < 1e-6
    # The cycle needs more than one parabola: a run that stays on one converges.
    inside = compute_iterates(derivative, 0.2, 1 / 9, 100, momentum(4 / 9))
    assert inside.max() < 1 and abs(inside[-1]) < 1e-6


def test_a_length_and_its_square_stay_ill_conditioned():
    assert np.linalg.cond(np.corrcoef(get_variables(9)["powers"].T)) == pytest.approx(940, abs=5)


def test_adam_scales_both_slanted_coordinates_alike():
    def ratio(turn):
        rule, memory, x = adam(), {}, turn @ (-1.2, 1.3)
        for _ in range(30):
            x = rule(x, turn @ np.diag([1, 50]) @ turn.T @ x, 0.1, memory)
        return np.sqrt(memory["s"].max() / memory["s"].min())

    assert ratio(np.eye(2)) > 30 and ratio(np.array([[1, -1], [1, 1]]) / np.sqrt(2)) < 1.2


def test_nesterovs_dip_is_an_overshoot():
    path = compute_iterates(landscapes.banana.grad, (-1.2, 1.3), 0.01, 70, nesterov())
    dip = landscapes.banana.f(path.T).argmin()
    assert path[dip - 2, 0] < 1 < path[dip + 2, 0] and norm(path[dip] - 1) < 0.01


def test_a_rule_of_signs_stops_falling():
    path = compute_iterates(
        landscapes.banana.grad, (-1.2, 1.3), 0.01, 400, load_functions(9).invention
    )
    assert path[-1] == pytest.approx(path[-3]) and landscapes.banana.f(path[-1]) > 0.05


def test_the_fold_is_a_local_minimum_and_the_globe_explains_the_rest():
    cities, D = nonconvex.city_distances()
    atlas, starts = from_above(get_unit_vectors()), get_variables(9)["starts"]

    def end(start, D):
        return compute_iterates(lambda P: models.stress_gradient(P, D), start, 0.05, 600)[-1]

    folded = end(starts[17], D)
    H = estimate_hessian(
        lambda x: models.stress_gradient(x.reshape(-1, 2), D).ravel(), folded.ravel()
    )
    eigenvalues = np.linalg.eigvalsh(H)  # two shifts and a rotation change nothing
    assert abs(eigenvalues[:3]).max() < 1e-4 and eigenvalues[3] > 0.01
    north = dict(zip(cities, aligned(folded, folded, atlas)[:, 1]))
    assert max(north["Oslo"], north["Stockholm"], north["Helsinki"]) < north["Bucharest"]
    flat = norm(atlas[:, None] - atlas, axis=2)
    assert models.stress(end(starts[0], flat), flat) < 1e-12 < 1e-4 < get_variables(9)["ends"].min()
    assert models.stress(atlas * (1, 0), D) > 10  # halfway to the mirror image
