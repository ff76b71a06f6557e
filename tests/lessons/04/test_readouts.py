"""Lesson 04: the facts of each readout against what is drawn, over sweeps of the controls."""

import numpy as np
import pytest
from matplotlib.patches import Polygon
from numpy.testing import assert_allclose

from lecture_utils import explore
from lecture_utils.drawing.style import GREEN, RED
from tests.helpers.explorers import get_artists, get_line_data, sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_bargain_falls_by_what_is_drawn():
    explorer = explore.bargain()
    for facts in sweep_facts(explorer, x=[-3.5, 0, 0.02, 2], step=[0.01, 0.5, 1, 1.2]):
        before, after = get_line_data(explorer, 0, RED)[0][:, 1]
        assert facts.fall == before - after
        assert facts.predicted == pytest.approx(
            before - get_line_data(explorer, 0, GREEN)[-1][0, 1]
        )


def classify_path(path):
    """Read from the last two points of a path towards the origin."""
    if not path[0].any():
        return "at rest"
    moving = path[-2] != 0
    factor = min(path[-1, moving] / path[-2, moving], default=0)
    if np.isclose(factor, -1):
        return "cycles"
    return "diverges" if factor < -1 else "damped" if factor < -1e-9 else "monotone"


@pytest.mark.parametrize(
    "name, settings",
    [
        ("step_size", {"step": [0.002, 0.1, 0.102, 0.198, 0.2, 0.202, 0.25]}),
        ("stretch", {"kappa": [1, 1.5, 100], "reach": [0.02, 1, 1.5, 2, 2.2]}),
    ],
)
def test_a_path_behaves_as_its_readout_says(name, settings):
    explorer = getattr(explore, name)().set(steps=8)
    starts = [(-4.5, 2.5), (3, 0), (3, 1e-16), (0, 1), (0, 0)]
    for facts in sweep_facts(explorer, start=starts, **settings):
        assert facts.behaviour == classify_path(get_line_data(explorer, 0, RED)[0]), explorer.values


def test_a_cycle_swings_to_the_last_step():
    explorer = explore.stretch().set(kappa=1, reach=2)
    assert_allclose(
        get_line_data(explorer, 0, RED)[0], np.outer((-1) ** np.arange(61), (-4.5, 2.5))
    )


def test_a_run_stops_at_its_first_point_in_the_shade_and_within_the_bound():
    explorer = explore.tolerance()
    for facts in sweep_facts(explorer, floor=None, tol=explorer.controls["tol"].values[::8]):
        path, (shaded,) = get_line_data(explorer, 0, RED)[0], get_artists(explorer, 0, Polygon)
        radii = np.hypot(*(path / shaded.get_xy().max(axis=0)).T)
        assert len(path) == facts.stop + 1 and radii[-1] <= 1 < radii[:-1].min()
        assert np.hypot(*path[-1]) == facts.distance <= facts.bound


def test_the_slice_has_one_minimiser():
    explorer = explore.line_slice()
    for x in (-4.5, 0.6), (1, 1), (0, 0.01):
        facts = list(sweep_facts(explorer, x=[x], step=explorer.controls["step"].values[25:60]))
        assert [s.after for s in facts if s.exact] == [min(s.after for s in facts)]
