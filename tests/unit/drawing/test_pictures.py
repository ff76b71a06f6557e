"""Pictures as a notebook stores them, and the test that notices a stale one."""

import base64
import io
import shutil
import subprocess
import sys

import matplotlib as mpl
import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from nbclient import NotebookClient
from PIL import Image

from lecture_utils import chart, explore, landscapes
from tests.helpers.lessons import NOTEBOOKS
from tests.helpers.pictures import find_difference

X = np.linspace(0, 6, 300)


def stored(still):
    data, metadata = DisplayFormatter().format(still)
    return [{"data": data, "metadata": metadata}]


def pixels(outputs):
    file = io.BytesIO(base64.b64decode(outputs[0]["data"]["image/png"]))
    return np.array(Image.open(file).convert("RGB"))


def wave(y=None, title="A wave", name="sin x", xlabel="x"):
    y = np.sin(X) if y is None else y
    return stored(chart.curves(title, {name: y, "walls": 2 * np.cos(X)}, xlabel, "y", x=X))


def test_a_chart_is_a_png_with_its_description():
    (output,) = outputs = wave()
    description = output["data"]["text/plain"]
    assert pixels(outputs).shape[1] == 2 * output["metadata"]["image/png"]["width"]
    assert "A wave" in description and output["metadata"]["image/png"]["alt"] == description
    assert f'alt="{description}"' in output["data"]["text/html"]


@pytest.mark.parametrize(
    "change",
    [
        {"y": 1.02 * np.sin(X)},
        {"y": np.sin(X + 0.05)},
        {"y": np.sin(X)[::-1]},
        {"y": np.sin(X) + 0.1 * (np.arange(300) == 140)},
        {"title": "A wove"},
        {"name": "sin z"},
        {"xlabel": "t"},
    ],
)
def test_a_changed_curve_or_label_is_stale(change):
    assert find_difference(wave(), wave(**change))


@pytest.mark.parametrize(
    "name, setting",
    [
        ("step_size", {"step": 0.188}),
        ("tilted_plane", {"c": (3.1, 4)}),
        ("which_method", {"excess": 1e-3}),
        ("votes", {"last": (2.1, 5)}),
    ],
)
def test_an_explorer_that_opens_a_little_differently_is_stale(name, setting):
    explorer = getattr(explore, name)()
    before = stored(explorer.still)
    explorer.set(**setting).paint_background()
    assert find_difference(before, stored(explorer.still))


def test_a_missing_picture_is_stale():
    assert find_difference([], wave()) and find_difference(wave(), [])


@pytest.mark.parametrize(
    "draw",
    [
        wave,
        lambda: stored(chart.paths("t", landscapes.bowl, {"a": np.eye(2)})),
        lambda: stored(explore.votes().still),
        lambda: stored(explore.first_descent().still),
    ],
)
def test_other_fonts_and_no_anti_aliasing_are_not_stale(draw):
    here = draw()
    smoothing = dict.fromkeys(["text.antialiased", "lines.antialiased"], False)
    with mpl.rc_context(
        smoothing | {"font.style": "oblique", "axes.labelweight": "bold", "axes.labelpad": 12}
    ):
        elsewhere = draw()
    assert np.mean(pixels(here) != pixels(elsewhere)) > 0.01
    assert find_difference(here, elsewhere) is None


def test_rounding_errors_are_not_stale():
    noise = np.random.default_rng(0).normal(0, 1e-7, len(X))
    assert find_difference(wave(), wave(np.sin(X) + noise)) is None


@pytest.mark.slow
def test_nbval_fails_the_cell_of_a_stale_picture_and_no_other(tmp_path):
    sources = [
        "from lecture_utils import chart, explore\nexplore.fog()",
        "chart.curves('Squares', {'a': [1, 4, 9]}, 'x', 'y')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    NotebookClient(notebook, store_widget_state=False).execute()
    assert all("image/png" in cell.outputs[-1].data for cell in notebook.cells)
    notebook.cells[1].source = sources[1].replace("4", "5")  # which changes no word of any output
    nbformat.write(notebook, tmp_path / "stale.ipynb")
    shutil.copy(NOTEBOOKS.parent / "conftest.py", tmp_path)
    command = [sys.executable, "-m", "pytest", "-c", "pyproject.toml", tmp_path / "stale.ipynb"]
    report = subprocess.run(command, cwd=NOTEBOOKS.parent, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in report and "The stored picture is stale" in report
