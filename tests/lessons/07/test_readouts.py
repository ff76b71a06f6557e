"""Lesson 07: the facts of each readout against what is drawn, over sweeps of the controls."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import Polygon
from matplotlib.path import Path

from lecture_utils import explore
from lecture_utils.drawing.style import BLUE, GREY, RED
from tests.helpers.explorers import get_artists, sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_each_region_of_the_map_belongs_to_the_quickest_method():
    explorer, rng = explore.which_method(), np.random.default_rng(0)
    names = {GREY: "closed form", BLUE: "batch", RED: "SGD"}
    for _ in sweep_facts(explorer, excess=[0.1, 1e-4, 1e-8], kappa=[1, 30, 1000]):
        regions = {
            names[to_hex(mark.get_facecolor())]: Path(np.log10(mark.get_xy()))
            for mark in get_artists(explorer, 0, Polygon)
        }
        for facts in sweep_facts(explorer, table=10 ** rng.uniform((5, 0.5), (8.9, 4.9), (6, 2))):
            at = np.log10([facts.m, facts.d])
            for name in [name for name in regions if regions[name].contains_point(at)]:
                assert facts.seconds[name] < 1.15 * min(facts.seconds.values())  # the grid's pitch
