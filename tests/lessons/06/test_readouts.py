"""Lesson 06: the facts of each readout against what is drawn, over sweeps of the controls."""

import numpy as np
import pytest

from lecture_utils import explore
from lecture_utils.drawing.style import BLUE, GREEN, RED
from tests.helpers.explorers import get_line_data, sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_the_excess_loss_is_the_height_of_its_curve():
    explorer = explore.three_paths()
    for facts in sweep_facts(explorer, share=[0, 30, 72, 96]):
        for name, colour in ("1 row", RED), ("16 rows", GREEN), ("batch", BLUE):
            curve = np.log(get_line_data(explorer, 1, colour)[0])
            height = np.interp(np.log(facts.budget), *curve.T)
            assert np.log(facts.excess[name]) == pytest.approx(height)
    explorer = explore.noise_floor()
    for facts in sweep_facts(explorer, steps=[50, 1000, 3000]):
        assert tuple(get_line_data(explorer, 1, RED)[0][-1]) == (facts.steps, facts.excess)
