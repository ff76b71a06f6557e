"""Lesson 00: the explorers' goals, and the numbers that its prose states."""

import itertools

import numpy as np

from lecture_utils import explore
from lecture_utils.drawing.style import RED
from lecture_utils.landscapes import valleys
from tests.helpers.explorers import get_facts, get_line_data


def test_the_opening_run_misses_the_star_and_another_finds_it():
    explorer = explore.first_descent()
    assert get_facts(explorer).ending == "local"
    assert get_facts(explorer, start=(-3, 1)).ending == "global"
    assert get_facts(explorer, steps=1).ending == "descending"


def test_the_value_never_rises_from_any_start():
    explorer = explore.first_descent()
    xs, ys = (np.linspace(*side, 7) for side in valleys.window)
    for start in itertools.product(xs, ys):
        values = get_line_data(explorer.set(start=start), 1, RED)[0][:, 1]
        assert np.diff(values).max() < 1e-12
