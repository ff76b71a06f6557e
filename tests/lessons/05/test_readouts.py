"""Lesson 05: the facts of each readout against what is drawn, over sweeps of the controls."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lecture_utils import explore
from lecture_utils.drawing.marks import Label
from tests.helpers.explorers import get_artists, get_facts, get_line_data, sweep_facts

pytestmark = pytest.mark.filterwarnings("error")


def test_every_bird_keeps_its_letter():
    explorer = explore.votes()
    for last in (2, 5), (-3.4, 7.5), (0, 3), (3.6, 1):
        letters = {mark.text: mark.at for mark in get_artists(explorer.set(last=last), 1, Label)}
        assert list(letters) == list("ABCDEF")
        assert_allclose(letters["F"], last, atol=0.45)
        for panel, ax in enumerate(explorer.figure.axes):
            assert all(
                ax.viewLim.contains(*mark.at) for mark in get_artists(explorer, panel, Label)
            )


def test_only_the_star_is_called_the_best_line():
    explorer = explore.votes()
    star = get_facts(explorer, steps=20).a
    assert get_facts(explorer, steps=0, a=star).best
    assert not get_facts(explorer, a=star + (0.01, 0)).best


def test_two_spaces_arrives_and_diverges_as_drawn():
    explorer = explore.two_spaces()
    star = get_facts(explorer, step=0.33, steps=30).a
    for facts in sweep_facts(
        explorer, start=[(2, -1), (6, 0.5)], step=[0.01, 0.2, 0.33, 0.5, 0.55]
    ):
        distances = np.hypot(*(get_line_data(explorer)[0] - star).T)
        assert facts.diverges == (distances[-1] > distances[-2] + 1e-6)
        assert facts.arrival == next(iter(np.flatnonzero(distances < 1e-3)), None)
