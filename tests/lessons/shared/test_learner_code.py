"""What the explorers draw and say when they are given right, wrong, NaN and blank code."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lecture_utils import explore, landscapes, momentum
from lecture_utils.drawing.style import PURPLE
from lecture_utils.lessons.lesson09.models import stress_gradient
from lecture_utils.losses import logistic_gradient, mse_gradient
from tests.helpers.explorers import get_end_positions, get_facts, get_line_data, send_moves

pytestmark = pytest.mark.filterwarnings("error")

DESCENTS = ["basins", "step_size", "stretch", "two_spaces", "centring", "boundary"]
GRADIENTS = {
    "basins": lambda x: 1 + x * (4 * x * x - 6),  # rounds differently from ours
    "step_size": landscapes.bowl.grad,
    "two_spaces": mse_gradient,
    "centring": mse_gradient,
    "boundary": logistic_gradient,
    "untangle": stress_gradient,
}
TAKERS = [(name, "descend") for name in DESCENTS] + [(name, "grad") for name in GRADIENTS]


def descend(grad, x0, step, n_steps):
    path = [x0]
    for _ in range(n_steps):
        path.append(path[-1] - step * grad(path[-1]))
    return path


def blank(grad, x0, step, n_steps):
    """As the lesson gives it."""
    ...


def with_code(name, argument, factor=1):
    """The explorer with the learner's code, whose every move is `factor` times the right one."""
    code = {
        "descend": lambda grad, x0, step, n: descend(grad, x0, factor * step, n),
        "grad": lambda *case: factor * GRADIENTS[name](*case),
    }
    return getattr(explore, name)(**{argument: code[argument]})


@pytest.mark.parametrize("name, argument", TAKERS)
def test_right_code_is_right_at_every_end_of_every_control(name, argument):
    explorer = with_code(name, argument)
    assert get_facts(explorer).yours == "matches"
    controls = {key: control for key, control in explorer.controls.items() if key != "steps"}
    for positions in itertools.product(*map(get_end_positions, controls.values())):
        send_moves(explorer, **dict(zip(controls, positions)))
        assert explorer.readout.facts["yours"] in ("matches", "drifts"), explorer.values


@pytest.mark.parametrize("name, argument", TAKERS)
def test_wrong_code_shows_in_both_panels_under_its_own_name(name, argument):
    explorer = with_code(name, argument, 0.5)
    assert (get_facts(explorer).yours, get_facts(explorer).step) == ("differs", 1)
    assert (
        get_facts(explorer).actual != get_facts(explorer).expected and len(explorer.readout) <= 110
    )
    for panel in 0, 1:
        theirs = get_line_data(explorer, panel, PURPLE)[0]
        same_size = [line for line in get_line_data(explorer, panel) if line.shape == theirs.shape]
        assert sum(np.allclose(line, theirs) for line in same_size) == 1 < len(same_size)
    keys = [ax.get_legend() for ax in explorer.figure.axes if ax.get_legend()]
    assert {"ours", "yours"} <= {text.get_text() for key in keys for text in key.texts}


@pytest.mark.parametrize("name, argument", TAKERS)
def test_code_that_returns_nan_differs_at_once(name, argument):
    explorer = with_code(name, argument, np.nan)
    assert (get_facts(explorer).yours, get_facts(explorer).step) == ("differs", 1)
    assert np.isnan(get_line_data(explorer, 1, PURPLE)[-1]).any()


@pytest.mark.parametrize("name, argument", TAKERS)
def test_blank_code_is_named_and_not_drawn(name, argument):
    explorer = getattr(explore, name)(**{argument: blank})
    assert vars(get_facts(explorer)) == {"yours": "blank", "name": argument}
    assert not get_line_data(explorer, 0, PURPLE) and not get_line_data(explorer, 1, PURPLE)


def test_a_blank_gradient_is_not_praised_for_a_right_descend():
    assert get_facts(explore.step_size(descend=descend, grad=blank)).yours == "blank"


def test_a_cycle_matches():
    assert get_facts(explore.stretch(descend), kappa=1, reach=2).yours == "matches"
    explorer = explore.basins(descend).set(step=0.2)
    for start in np.linspace(-2.2, 2.2, 45):
        assert get_facts(explorer, start=start).yours == "matches"


def test_rounding_that_chaos_magnifies_is_no_mistake():
    explorer = explore.basins(grad=lambda x: GRADIENTS["basins"](x) + 1e-9).set(step=0.2)
    verdicts = {get_facts(explorer, start=start).yours for start in np.linspace(-1.8, -0.5, 14)}
    assert "drifts" in verdicts and "differs" not in verdicts


def test_the_right_hand_panels_show_their_numbers():
    explorer = with_code("step_size", "descend", -1).set(start=(3, 0), step=0.1)
    assert_allclose(get_line_data(explorer, 1, PURPLE)[0][:, 1], 4.5 * 1.21 ** np.arange(61))
    explorer = with_code("two_spaces", "grad", 0)  # stays at its start, a = (2, −1)
    x, y = get_line_data(explorer, 1, PURPLE)[0].T
    assert_allclose(y, 2 - x)


def test_a_short_path_and_a_near_miss():
    explorer = explore.step_size(lambda grad, x0, step, n: descend(grad, x0, step, n - 1))
    assert vars(get_facts(explorer)) == {"yours": "length", "actual": 60, "expected": 61}
    near = get_facts(with_code("step_size", "grad", 1.0001))
    assert near.yours == "differs" and near.actual != near.expected


@pytest.mark.parametrize(
    "name, code, words",
    [
        ("step_size", {"descend": lambda grad, x0, step, n: x0[5]}, "IndexError"),
        ("step_size", {"descend": lambda grad, x0, step, n: print()}, "descend returned nothing"),
        ("step_size", {"descend": lambda grad, x0, step, n: x0}, "shape"),
        ("step_size", {"grad": lambda x: print()}, "grad returned nothing"),
        ("step_size", {"grad": lambda x: x[:, None]}, "shape (2, 1)"),
        ("race", {"rule": lambda x, g, step, memory: print()}, "rule returned nothing"),
        ("race", {"rule": lambda x, g, step, memory: x[0]}, "shape ()"),
    ],
)
def test_broken_code_is_explained(name, code, words):
    explorer = getattr(explore, name)(**code)
    assert explorer.failed and words in explorer.readout


def test_an_endless_descend_is_stopped_and_not_tried_again(monkeypatch):
    monkeypatch.setattr("lecture_utils.exercises.timeout.CPU_TIMEOUT", 0.1)
    calls = []

    def endless(grad, x0, step, n_steps):
        calls.append(1)
        while True:
            pass

    assert explore.step_size(descend=endless).set(step=0.1).failed
    assert len(calls) == 1


def test_the_learners_rule_enters_the_race_even_if_it_works_in_place():
    def in_place(x, g, step, memory):
        x[:] = momentum()(x, g, step, memory)
        return x

    explorer = explore.race(rule=in_place)
    for steps in 2, 120:
        standings = get_facts(explorer, steps=steps).standings
        assert standings["yours"] == standings["momentum"] != standings["plain"]


def test_a_rule_that_returns_nan_leaves_the_race():
    explorer = explore.race(rule=lambda x, g, step, memory: x * np.nan)
    assert get_facts(explorer).standings["yours"] == "NaN"
    assert np.isnan(get_line_data(explorer, 0, PURPLE)[-1]).all()
    assert get_facts(explorer, steps=0).standings["yours"] == get_facts(explorer).standings["plain"]


def test_a_rule_that_overflows_has_diverged_and_a_blank_one_does_not_run():
    uphill = explore.race(rule=lambda x, g, step, memory: x + g)
    assert get_facts(uphill).standings["yours"] == "diverged"
    assert "yours" not in get_facts(explore.race(rule=blank)).standings
