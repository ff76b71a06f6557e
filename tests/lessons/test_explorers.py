"""What holds for every explorer."""

import gc
import itertools
import re
import weakref
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from ipywidgets.widgets import widget
from matplotlib.backends.backend_agg import FigureCanvasAgg

from lecture_utils import explore, projector
from lecture_utils.drawing import Choice, Explorer, Handle, Slider, dots, panels, styled
from lecture_utils.drawing.lifecycle import MAX_RETAINED_RUNS
from tests.helpers.explorers import EXPLORER_NAMES, get_end_positions, send_moves
from tests.helpers.pictures import find_difference

pytestmark = pytest.mark.filterwarnings("error")


def shapes(frame):
    """How many lines, sets of dots and labels a frame puts on the page."""
    picture = ElementTree.fromstring(frame["svg"])
    paths = [path for path in picture.findall("{*}path") if path.get("d")]
    return len(paths + picture.findall("{*}polyline") + picture.findall("{*}text"))


def rings(explorer):
    return sum(isinstance(control, Handle) for control in explorer.controls.values())


@pytest.mark.parametrize("name", EXPLORER_NAMES)
def test_every_control_changes_the_picture_and_every_combination_of_ends_draws(name):
    explorer = getattr(explore, name)()
    standing = [len(ax.get_children()) for ax in explorer.figure.axes]
    windows = [ax.axis() for ax in explorer.figure.axes]
    for key, control in explorer.controls.items():
        home = control.get_position()
        assert (
            len({send_moves(explorer, **{key: end})["svg"] for end in get_end_positions(control)})
            > 1
        ), key
        send_moves(explorer, **{key: home})
    for positions in itertools.product(*map(get_end_positions, explorer.controls.values())):
        frame = send_moves(explorer, **dict(zip(explorer.controls, positions)))
        assert not frame["failed"], (explorer.values, frame["readout"])
        assert 10 < len(frame["readout"]) <= 110, frame["readout"]
        assert not re.search(r"\b(nan|inf)\b|−0\.0+\b", frame["readout"])
        assert shapes(frame) > rings(explorer), explorer.values
    assert [len(ax.get_children()) for ax in explorer.figure.axes] == standing
    assert [ax.axis() for ax in explorer.figure.axes] == windows


@pytest.mark.parametrize("points, count", [([], 0), ([(np.nan, 0.5)], 0), ([(0.5, 0.5)], 1)])
def test_an_empty_drawing_is_noticed(points, count):
    figure, (ax,) = panels()

    def draw(point):
        dots(ax, points)

    explorer = Explorer(figure, draw, "", point=Handle(ax, "point", (0.2, 0.2)))
    assert shapes(send_moves(explorer)) == rings(explorer) + count


@pytest.mark.parametrize("name", EXPLORER_NAMES)
@pytest.mark.slow
def test_projector_type_is_neither_clipped_nor_overlapping(name):
    projector()
    try:
        figure = getattr(explore, name)().figure
        with styled():
            renderer = FigureCanvasAgg(figure).get_renderer()
            boxes = [ax.get_tightbbox(renderer) for ax in figure.axes]
    finally:
        projector(False)
    page = figure.bbox.padded(1)
    assert all(page.contains(*box.p0) and page.contains(*box.p1) for box in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_projector_enlarges_type_and_lines():
    def sizes():
        ax = explore.bargain().figure.axes[0]
        return np.array([ax.xaxis.label.get_size(), ax.lines[0].get_linewidth()])

    projector()
    large = sizes()
    projector(False)
    assert (large > 1.15 * sizes()).all()


def test_a_number_gets_a_minus_sign_and_a_name_keeps_its_spelling():
    assert Slider("x", [-1, np.inf], -1).describe()["texts"] == ["−1", "never"]
    assert Choice("x", ["warm-up", "infinite"]).describe()["texts"] == ["warm-up", "infinite"]


def test_a_handle_lands_where_it_is_dropped():
    explorer = explore.step_size()
    left, bottom, right, top = explorer.controls["start"].describe()["box"]
    dropped = [left + 0.75 * (right - left), (bottom + top) / 2]
    assert send_moves(explorer, start=dropped)["positions"]["start"] == pytest.approx(dropped)
    assert explorer.values["start"] == pytest.approx([2.5, 0])


@pytest.mark.parametrize(
    "setting, error, words",
    [
        ({"stride": 1}, TypeError, "no control is called 'stride'"),
        ({"step": "big"}, ValueError, "step size α must be a number"),
        ({"start": (1, np.nan)}, ValueError, "start must be two finite numbers"),
    ],
)
def test_bad_settings_are_refused_by_name(setting, error, words):
    with pytest.raises(error, match=words):
        explore.step_size().set(**setting)


def outputs(explorer):
    """What the notebook is sent when the explorer is displayed."""
    with patch("lecture_utils.drawing.lifecycle.display") as display:
        explorer._ipython_display_()
    return [{"data": call.args[0]} for call in display.call_args_list]


def test_the_still_shows_what_code_or_a_hand_has_set():
    explorer = explore.step_size()
    opening, later = outputs(explorer), outputs(explorer.set(step=0.21))
    assert find_difference(opening, later) and explorer.readout in later[1]["data"]["text/html"]
    send_moves(explorer, step=0)
    assert find_difference(later, outputs(explorer))


def test_a_readout_stays_text_under_the_still():
    explorer = Explorer(panels()[0], lambda: "<b>", "")
    assert "&lt;b&gt;" in outputs(explorer)[1]["data"]["text/html"]


def test_an_error_in_draw_is_shown_and_the_explorer_recovers():
    figure, (ax,) = panels()

    def draw(n, point):
        ax.plot([0, 1], [0, 1])
        return f"{1 / n}"

    explorer = Explorer(figure, draw, "", n=Slider("n", [0, 2], 2), point=Handle(ax, "p", (0, 0)))
    assert explorer.set(n=0).failed
    assert "ZeroDivisionError" in explorer.readout and "1 / n" in explorer.readout
    assert explorer.set(n=2).readout == "0.5" and not ax.lines


def test_ordinary_matplotlib_calls_work_in_both_layers():
    figure, (ax,) = panels()

    def draw():
        ax.pcolormesh(np.eye(3))
        ax.imshow(np.eye(3), aspect="auto")
        ax.scatter([1, 2], [1, 2], c=[0, 1])
        ax.bar([1], [2], hatch="/")
        ax.quiver(1, 1, 1, 1)
        ax.plot([1, 2], [2, 1], "x--")
        ax.annotate("a note", (1, 1))
        return "A plain string."

    draw()
    frame = send_moves(Explorer(figure, draw, ""))
    assert frame["readout"] == "A plain string." and "a note" in frame["svg"]
    kinds = {part.tag.split("}")[1] for part in ElementTree.fromstring(frame["svg"]).iter()}
    assert {"image", "path", "pattern", "polyline", "text"} <= kinds


def test_old_copies_are_closed_and_freed():
    kept = [explore.fog() for _ in range(MAX_RETAINED_RUNS)]
    figure, widgets = weakref.ref(kept[0].figure), len(widget._instances)
    kept += [explore.fog() for _ in range(MAX_RETAINED_RUNS)]
    gc.collect()
    assert figure() is None
    assert len(widget._instances) == widgets
