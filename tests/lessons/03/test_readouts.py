"""Lesson 03: the facts of each readout against what is drawn, over sweeps of the controls."""

import pytest

from lecture_utils import explore
from lecture_utils.lessons.shared.readouts import Readout
from tests.helpers.explorers import get_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_a_nearly_flat_bowl_or_saddle_is_not_given_an_eigenvalue_of_zero():
    explorer = explore.reshape()
    for entries, sign in ((2.9, 1.7, 1), 1), ((3, 2.9, 2.8), -1), ((0.9, 0.3, 0.1), 0):
        facts = get_facts(explorer, **dict(zip(["a11", "a12", "a22"], entries)))
        assert facts.signs == (sign, 1) and abs(facts.low) < 0.005
        assert (Readout("{low:amount}", low=facts.low) in explorer.readout) and (
            facts.low == 0
        ) == (sign == 0)
