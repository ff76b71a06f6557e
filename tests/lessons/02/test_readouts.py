"""Lesson 02: the facts of each readout against what is drawn, over sweeps of the controls."""

import numpy as np
import pytest

from lecture_utils import explore
from tests.helpers.explorers import sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_turn_direction_is_level_only_where_f_does_not_change():
    explorer, turn = explore.turn_direction(), np.radians(np.arange(360) + 0.1)
    found = {
        s.theta: s for s in sweep_facts(explorer, u=np.column_stack([np.cos(turn), np.sin(turn)]))
    }
    assert sorted(found) == list(range(360))
    assert {theta for theta, s in found.items() if abs(s.change) < 5e-4} == {90, 270}
    assert {theta for theta, s in found.items() if abs(s.change) > 4.9995} == {0, 180}
    assert all(s.change == pytest.approx(s.u @ (3, 4)) for s in found.values())


def test_the_best_guess_is_on_its_chart_even_when_it_goes_uphill():
    explorer = explore.random_directions()
    bests = [facts.best for facts in sweep_facts(explorer, n=None, guesses=[1])]
    assert explorer.figure.axes[1].get_ylim()[0] < min(bests) < 0
