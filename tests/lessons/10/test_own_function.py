"""The explorer for a function that the reader writes."""

import math

import numpy as np
import pytest

from lecture_utils import explore
from lecture_utils.lessons.lesson10.function_explorer import four_wells
from tests.helpers.explorers import get_facts, get_line_data

pytestmark = pytest.mark.filterwarnings("error")


def scalar_only(x, y):
    return math.hypot(x - 1, y + 2) ** 2 if x < 4 else math.nan


@pytest.mark.parametrize(
    "f, start, minimiser",
    [
        (lambda x: (x - 2) ** 2, None, 2),
        (lambda x: x - math.log(x), 4, 1),
        (scalar_only, None, (1, -2)),
        (lambda p: (p[0] - 1) ** 2 + (p[1] - 3) ** 2, None, (1, 3)),
        (lambda p: np.sum((p - np.array([1, 3])) ** 2), (0, 0), (1, 3)),
        (lambda p: np.sum((p - [1, 3]) ** 2), None, (1, 3)),
        (lambda x: np.sum([(x - k) ** 2 for k in (1, 2, 6)]), None, 3),
        (lambda x: np.sum((x - np.array([1, 3, 8])) ** 2), None, 4),
        (math.cosh, None, 0),
        (lambda x: x**4 - 3 * x, None, 0.75 ** (1 / 3)),
        (lambda x, y: (x - 30) ** 2 + 5 * (y + 2) ** 2, None, (30, -2)),
        (lambda x: (x - 40) ** 2, None, 40),
        (lambda x, y: (x + 300) ** 2 + (y - 1) ** 2, None, (-300, 1)),
        (lambda x: 1e-9 * (x - 2) ** 2, None, 2),
        (lambda x: 1e9 * (x - 2) ** 2, None, 2),
    ],
)
@pytest.mark.parametrize("search", ["fixed", "backtracked"])
def test_it_ends_at_the_minimum_and_shows_it(f, start, minimiser, search):
    found = get_facts(explore.own_function(f, start), search=search)
    assert found.x == pytest.approx(minimiser, abs=0.01) and found.visible
    assert np.shape(found.x) == np.shape(minimiser)


def test_a_function_that_accepts_a_number_has_one_variable_until_start_is_a_pair():
    def f(x):
        return np.sum([(x - k) ** 2 for k in (1, 2, 6)])

    curve = explore.own_function(f)
    assert (
        get_facts(curve).f == pytest.approx(14)
        and "start=[1, 2]" in curve.figure.axes[0].get_xlabel()
    )
    assert get_facts(explore.own_function(f, start=[1, 2])).f == pytest.approx(28)
    assert explore.own_function(math.cosh).figure.axes[0].get_xlabel() == "x"


@pytest.mark.parametrize(
    "f, start",
    [
        (lambda x, y: np.exp(x**2 + y**2), None),
        (lambda x: x**6, None),
        (lambda x: 1 / (1 + x**2), None),
        (lambda x: x**4 - 3 * x**2 + x, None),
        (lambda x: np.sin(1000 * x), None),
        (lambda x: -np.exp(-(x**2)), 3),
        (lambda x: 1e6 + abs(x - 3), None),
        (lambda x: -np.exp(x), None),
        (np.cosh, 20),
        (lambda x, y: x + y, None),
        (lambda x, y: 1e-8 * ((x - 300) ** 2 + 3 * y**2), None),
        (lambda x, y: (1 - x) ** 2 + 100 * (y - x**2) ** 2, None),
    ],
)
def test_the_opening_descent_is_visible_in_both_panels(f, start):
    explorer = explore.own_function(f, start)
    left, right = explorer.figure.axes
    path = left.transLimits.transform(get_line_data(explorer, 0)[0])  # In fractions of the panel.
    losses = right.transLimits.transform(get_line_data(explorer, 1)[0])[:, 1]
    assert np.linalg.norm(path[-1] - path[0]) > 0.1 and losses[0] - losses[-1] > 0.1
    assert path.min() > 0 and path.max() < 1


def test_a_function_of_three_coordinates_is_told_what_can_be_drawn():
    explorer = explore.own_function(lambda p: p[0] + p[1] + p[2])
    assert explorer.failed and "a number or a pair" in explorer.readout


def test_a_curve_far_taller_than_it_is_wide_is_not_clipped():
    (curve,) = explore.own_function(lambda x: 1e12 * ((x - 1) ** 2 - 1)).figure.axes[0].lines
    assert curve.get_ydata().min() == pytest.approx(-1e12, rel=1e-4)


def test_the_window_shows_the_neighbouring_basin_and_the_top_of_a_bump():
    basins = explore.own_function(lambda x: x**4 - 3 * x**2 + x).figure.axes[0]
    assert basins.viewLim.contains(-1.3, -3.51) and basins.viewLim.contains(1.13, -1.07)
    assert explore.own_function(lambda x: 1 / (1 + x**2)).figure.axes[0].viewLim.contains(0, 1)


@pytest.mark.parametrize("window", [None, (-30, 30)])
def test_huge_values_elsewhere_do_not_make_f_read_as_zero(window):
    found = get_facts(explore.own_function(np.exp, 0.5, window), steps=3)
    assert found.f == pytest.approx(np.exp(found.x))


def test_a_window_of_the_readers_own_is_kept_and_a_run_that_leaves_it_says_so():
    explorer = explore.own_function(lambda x: (x - 40) ** 2, window=(10, 20))
    assert 10 < explorer.values["start"] < 20 and explorer.figure.axes[0].get_xlim() == (10, 20)
    assert not get_facts(explorer).visible and "off the picture" in explorer.readout


@pytest.mark.parametrize(
    "f, start, step, ending",
    [
        (np.cos, 0, 0.25, "flat_start"),
        (np.floor, 0.5, 0.25, "flat_start"),
        (np.square, 1, 1e-3, "falling"),
        (np.square, 1, 2, "diverged"),
        (lambda x: abs(x - 0.1), 1, 0.25, "unsettled"),
        (lambda x: x - np.log(x), 4, 10, "not_finite"),
    ],
)
def test_how_a_run_ends(f, start, step, ending):
    assert get_facts(explore.own_function(f, start), step=step).ending == ending


@pytest.mark.parametrize(
    "f, text",
    [
        (lambda x: 1 / 0, "ZeroDivisionError"),
        (lambda x, y: math.nan, "NaN"),
        (lambda x: None, "return"),
        (lambda x: math.sqrt(-x), "drag the start elsewhere"),
        (lambda x: "<b>", "ValueError"),
    ],
)
def test_own_function_explains_a_function_without_values(f, text):
    explorer = explore.own_function(f)
    assert text in explorer.readout


@pytest.mark.parametrize(
    "arguments, error, text",
    [
        (("x**2",), TypeError, "Python function"),
        ((lambda x, y, z: x,), ValueError, "takes 3 variables"),
        ((np.sum, [1, 2, 3]), ValueError, "takes 3 variables"),
        ((abs, 7, (0, 1)), ValueError, "start, 7, is outside the window"),
        ((lambda x, y: x, 1.0), ValueError, "start must have 2"),
        ((abs, 1.0, (3, 1)), ValueError, "window"),
    ],
)
def test_own_function_refuses_by_name(arguments, error, text):
    with pytest.raises(error, match=text):
        explore.own_function(*arguments)


def test_the_lessons_function_has_four_minima():
    explorer = explore.own_function()
    ends = [get_facts(explorer, start=(x, y)).x for x in (-3, 3) for y in (-3, 3)]
    assert [four_wells(*end) for end in ends] == pytest.approx([0] * 4, abs=1e-6)
    assert len({tuple(np.sign(end)) for end in ends}) == 4
