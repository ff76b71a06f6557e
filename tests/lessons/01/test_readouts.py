"""Lesson 01: the facts of each readout against what is drawn, over sweeps of the controls."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import Polygon

from lecture_utils import explore
from lecture_utils.drawing.marks import Arrows
from lecture_utils.drawing.style import BLUE, GREEN
from tests.helpers.explorers import get_artists, get_line_data, sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_fog_lifts_and_its_arrow_points_downhill_inside_the_panel():
    explorer = explore.fog()
    (ax,) = explorer.figure.axes
    assert get_artists(explorer, 0, Polygon) and not get_line_data(explorer, 0, BLUE)
    explorer.set(weather="clear")
    assert not get_artists(explorer, 0, Polygon) and get_line_data(explorer, 0, BLUE)
    assert to_hex(ax.get_facecolor()) == "#ffffff" and "see nothing" not in ax.get_title("left")
    for facts in sweep_facts(explorer, x=np.linspace(-2.2, 2.2, 45)):
        ((run, rise),) = np.diff(get_line_data(explorer, 0, GREEN)[0], axis=0)
        assert facts.slope == pytest.approx(rise / run) and facts.direction * rise <= 0
        for arrow in get_artists(explorer, 0, Arrows):
            assert np.sign(arrow.tips - arrow.tails)[0, 0] == facts.direction
            assert arrow.tails[0, 1] < ax.get_ylim()[1]


def test_basins_diverges_only_when_every_later_jump_is_longer():
    explorer, seen = explore.basins(), set()
    for facts in sweep_facts(
        explorer, start=[-2.2, -1, 2, 2.2], step=[0.01, 0.15, 0.2], steps=[2, 40]
    ):
        x = get_line_data(explorer)[0][:, 0]
        seen.add(facts.diverges)
        if facts.diverges:
            assert (np.diff(abs(np.diff(x[abs(x) < 1e9]))) > 0).all()
        else:
            assert facts.x == x[-1] and (facts.side == "left") == (x[-1] < 0.17)
    assert seen == {True, False}
