"""Lesson 08: the facts of each readout against what is drawn, over sweeps of the controls."""

import itertools

import numpy as np
import pytest

from lecture_utils import explore
from lecture_utils.drawing.style import BLUE, GOLD
from tests.helpers.explorers import get_facts, get_line_data, sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_a_level_sigmoid_has_no_sides():
    explorer = explore.sigmoid_by_hand()
    assert get_facts(explorer, slope=0).wrong is None
    assert get_facts(explorer).loss == pytest.approx(np.log(2))
    for facts in sweep_facts(explorer, slope=[0.05, 5], middle=[31, 44, 59]):
        scores = np.vstack([*get_line_data(explorer, 1, BLUE), *get_line_data(explorer, 1, GOLD)])[
            :, 0
        ]
        assert facts.wrong == np.sum(scores < 0) > 0


def test_slopes_that_have_settled_do_not_grow_again():
    explorer = explore.separable()
    for penalty in 0, 3e-4, 0.1:
        facts = list(sweep_facts(explorer, penalty=[penalty], steps=None))
        for now, later in itertools.pairwise(facts):
            if now.trend == "settled":
                assert facts[-1].length == pytest.approx(now.length, abs=0.005)
            else:
                assert later.length > now.length
