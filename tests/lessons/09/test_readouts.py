"""Lesson 09: the facts of each readout against what is drawn, over sweeps of the controls."""

import pytest

from lecture_utils import explore
from lecture_utils.drawing.style import GOLD, RED
from tests.helpers.explorers import get_line_data, sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_momentum_diverges_where_it_is_said_to():
    explorer = explore.heavy_ball()
    settings = {"start": [(-4.5, 2.5), (3, 1e-16)], "step": [0.1, 0.25, 0.4], "beta": [0, 0.5]}
    for facts in sweep_facts(explorer, **settings):
        values = get_line_data(explorer, 1, RED)[0][:, 1]
        assert facts.diverges == (values[-1] > values[0])
    explorer = explore.momentum_plane()
    for facts in sweep_facts(explorer, setting=[(0.2, 0), (0.3, 0.5), (0.299, 0.5), (0.42, 0.99)]):
        errors = abs(get_line_data(explorer, 1, GOLD)[0][:, 1])
        assert (facts.needed is None) == (errors[-1] >= errors[-2] - 1e-9) == (facts.rate >= 1)


def test_the_standings_are_the_ends_of_the_curves():
    explorer = explore.race()
    for facts in sweep_facts(explorer, place=None, step=[0.001, 0.04, 0.1], steps=[4, 120]):
        for standing, curve in zip(
            facts.standings.values(), get_line_data(explorer, 1), strict=True
        ):
            assert not curve[-1, 1] <= 1e6 if standing == "diverged" else standing == curve[-1, 1]
