"""The palette under colour blindness, and the style's manners."""

import itertools

import matplotlib as mpl
import numpy as np
import pytest

from lecture_utils import chart, explore
from lecture_utils.drawing import marks, style

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
EYES = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def gap(eye, first, second):
    linear = mpl.colors.to_rgba_array([first, second])[:, :3] ** 2.2
    seen = np.clip(linear @ np.transpose(EYES[eye]), 0, 1) ** (1 / 2.2)
    return np.linalg.norm(seen[0] - seen[1])


@pytest.mark.parametrize("eye", EYES)
def test_the_colours_stay_apart(eye):
    colours = [style.BLUE, style.RED, style.GREEN, style.PURPLE, style.GOLD, style.BLACK, "white"]
    assert min(gap(eye, *pair) for pair in itertools.combinations(colours, 2)) > 0.1


def test_the_measure_notices_a_bad_pair():
    assert gap("deutan", "#b05030", "#708030") < 0.1 < gap("typical", "#b05030", "#708030")


def test_series_differ_by_more_than_colour():
    assert len({dashes for _, dashes in style.SERIES_STYLES}) == len(style.SERIES_STYLES)


def test_the_readers_own_settings_are_left_alone():
    before = mpl.rcParams.copy()
    explore.fog().set(x=0)
    assert mpl.rcParams["font.size"] == before["font.size"] and mpl.rcParams["text.parse_math"]


def test_an_empty_chart_is_refused():
    with pytest.raises(ValueError, match="nothing to draw on a log axis"):
        chart.curves("t", {"a": [0, -1]}, "x", "y", log="y")


def test_large_values_are_drawn_as_they_are():
    (ax,) = style.panels()[1]
    assert list(marks.line(ax, [0, 1], [2e15, 3e24]).get_ydata()) == [2e15, 3e24]


def test_titles_stay_text():
    still = chart.curves('$\\bad{ $ "<b>', {"$a^^b$": [1, 2]}, "x", "y")
    assert "<b>" not in still._repr_html_() and "$a^^b$" in repr(still)


def test_a_series_whose_name_starts_with_an_underscore_is_in_the_legend(monkeypatch):
    monkeypatch.setattr(chart, "Still", lambda figure, description: figure)
    (ax,) = chart.curves("t", {"_loss": [2, 1], "error": [3, 2]}, "x", "y").axes
    assert [text.get_text() for text in ax.get_legend().texts] == ["_loss", "error"]
