"""Lesson 02: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest
from scipy import stats

from lecture_utils import explore
from tests.helpers.explorers import get_facts
from tests.helpers.formulas import Formulas, round_exact


def test_the_cosine():
    explorer = explore.turn_direction()
    assert (
        get_facts(explorer, u=(-1, 0)).change == -3 and get_facts(explorer, u=(0, -1)).change == -4
    )
    steepest = get_facts(explorer, u=(-0.6, -0.8))
    assert (steepest.theta, steepest.change) == pytest.approx((180, -5))


def test_guessing_gets_a_few_per_cent():
    explorer = explore.random_directions()
    assert get_facts(explorer, n=2).best > 0.99
    assert (
        0.01 < get_facts(explorer, n=10_000).best <= get_facts(explorer, guesses=1000).best < 0.045
    )


def test_the_stored_picture_shows_a_high_dimension_but_not_the_predicted_one():
    opening = get_facts(explore.random_directions())
    assert 1000 <= opening.n < 10_000 and opening.best == pytest.approx(0.1, abs=0.02)


def test_the_table_of_cosines():
    cosines = [round_exact(c, 2) for c in np.cos(np.radians([0, 10, 45, 60, 90]))]
    Formulas(2, "828c15df").get_row(1).assert_equal("$@$" * 5, *cosines)


@pytest.mark.parametrize("guesses", [100, 1000])
def test_the_expected_best_guess(guesses):
    n, cosines = 10_000, np.linspace(0, 0.1, 2001)
    below = stats.beta((n - 1) / 2, (n - 1) / 2).cdf((cosines + 1) / 2)  # exact, on a sphere
    best = np.sum(1 - below**guesses) * cosines[1]
    Formulas(2, "b5f5a3d6").assert_equal(
        rf"${guesses:,}$ $@/\sqrt{{n}}$", round_exact(best * n**0.5, 1)
    )
