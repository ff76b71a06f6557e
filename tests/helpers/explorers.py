"""Operate an explorer's controls, and read its artists and the facts of its readout."""

import itertools
from types import SimpleNamespace

import numpy as np
from matplotlib.lines import Line2D

from lecture_utils import explore
from lecture_utils.drawing import Handle, styled

# own_table is a form with no controls to move, and has its own tests.
EXPLORER_NAMES = [name for name in explore.__all__ if name != "own_table"]


def get_end_positions(control):
    """Return a handle's corners and centre, or a slider's two ends, as the page sends them."""
    if isinstance(control, Handle):
        left, bottom, right, top = control.describe()["box"]
        return [*itertools.product((0, 1), repeat=2), ((left + right) / 2, (bottom + top) / 2)]
    last = len(control.values) - 1
    return range(last + 1) if control.kind == "choice" else [0, last]


def send_moves(explorer, **moves):
    """Send control positions as the page does, and return the resulting frame."""
    frames = []
    explorer.channel.send = frames.append
    explorer.handle_request(explorer, {"view": 0, "sequence": 1, "moves": moves})
    return frames[0]


def get_facts(explorer, **settings):
    """Apply `settings`, and return the values from which the readout is formatted."""
    assert not explorer.set(**settings).failed, explorer.readout
    return SimpleNamespace(**explorer.readout.facts)


def get_artists(explorer, panel, artist_type):
    """Return the dynamic artists of type `artist_type` in a panel, in z-order."""
    with styled(), explorer.draw_moving_artists() as artists:
        ax = explorer.figure.axes[panel]
        return [artist for artist in artists if artist.axes is ax and type(artist) is artist_type]


def get_line_data(explorer, panel=0, colour=None):
    """Return the points of each dynamic line or set of markers in a panel."""
    lines = get_artists(explorer, panel, Line2D)
    return [np.array(line.get_xydata()) for line in lines if colour in (None, line.get_color())]


def find_argmin(explorer, control, fact):
    """Return the value of the slider `control` that minimises `fact`."""
    values = explorer.controls[control].values
    return min(values, key=lambda value: getattr(get_facts(explorer, **{control: value}), fact))


def sweep_facts(explorer, **values):
    """Yield the facts at every combination of `values`. None means all of a slider's values."""
    lists = [explorer.controls[key].values if v is None else v for key, v in values.items()]
    for combination in itertools.product(*lists):
        yield get_facts(explorer, **dict(zip(values, combination)))
