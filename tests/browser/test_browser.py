"""The explorers under a real hand, in a real JupyterLab."""

import base64
import io
import re
import shutil

import nbformat
import numpy as np
import psutil
import pytest
from nbclient import NotebookClient
from PIL import Image

from lecture_utils import explore
from lecture_utils.drawing.lifecycle import MAX_RETAINED_RUNS
from tests.helpers.lab import Notebook, run_jupyterlab
from tests.helpers.lessons import LESSON_PATHS, NOTEBOOKS, get_cells

IMPORT = "from lecture_utils import check, explore, fit_linear"
DEAD = ".lu-dead .lu-readout"
PID = "import os\nos.getpid()"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    shutil.copytree(NOTEBOOKS, folder, dirs_exist_ok=True)
    with run_jupyterlab(folder) as server:
        yield server


@pytest.fixture
def run(browser, server, request):
    """Opens a lesson, or a notebook of the given cells, and runs it."""
    opened = []

    def run(*sources, lesson=None, script=""):
        name = (
            LESSON_PATHS[lesson].name
            if lesson
            else server.write_notebook(f"{request.node.name}.ipynb", *sources)
        )
        opened.append(Notebook(browser, server, name))
        opened[-1].page.evaluate(script)
        opened[-1].run_all()
        return opened[-1]

    yield run
    for notebook in opened:
        notebook.close()
        assert notebook.errors == []


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=40)
    page.mouse.up()


def at(locator, across, down=0.5):
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def moves(notebook, cell):
    """Drag the ring of this cell's explorer. Does the picture follow?"""
    explorer = notebook.get_explorer(cell)
    before, picture = notebook.wait_for_readout(explorer), explorer.locator(".lu-picture")
    drag(notebook.page, at(explorer.locator(".lu-handle"), 0.5), at(picture, 0.3))
    return notebook.wait_for_readout(explorer) != before


def choose(notebook, menu, item):
    notebook.page.get_by_role("menuitem", name=menu, exact=True).click()
    notebook.page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def advice(cell, part=".lu-still"):
    """The words that a style sheet puts before a part of this cell, once that is in sight."""
    cell.locator(part).wait_for()
    return cell.locator(part).evaluate("e => getComputedStyle(e, '::before').content")


def follow(notebook, advice):
    """Choose the item of the menu that the advice names, and wait for the cells to run."""
    menu, item = re.search(r"(\w+) ▸ ([\w ]+…?)", advice).groups()
    page, has_kernel = notebook.page, not notebook.page.get_by_text("No Kernel").count()
    prompt = page.locator(".jp-InputPrompt").last.element_handle()
    prompt.evaluate("prompt => { prompt.textContent = '' }")
    choose(notebook, menu, item)
    if has_kernel and menu == "Kernel":
        page.get_by_role("button", name="Confirm Kernel Restart").click()
    page.wait_for_function(r"prompt => /\d/.test(prompt.textContent)", arg=prompt)


def test_dragging_a_slider_and_a_point_in_a_lesson(run):
    notebook = run(lesson=4)
    explorer = notebook.get_explorer(
        [cell.source for cell in get_cells(4)].index("explore.step_size()")
    )
    picture, slider = explorer.locator(".lu-picture"), explorer.get_by_role("slider").first
    box, pictures = explorer.bounding_box(), [picture.screenshot()]
    assert box["y"] > 0 and box["y"] + box["height"] < 720

    drag(notebook.page, at(slider, 0.75), at(slider, 1.1))
    assert "α = 0.250" in notebook.wait_for_readout(explorer)
    pictures.append(picture.screenshot())

    ring, target = explorer.locator(".lu-handle"), at(picture, 0.4, 0.6)
    drag(notebook.page, at(ring, 0.5), target)
    notebook.wait_for_readout(explorer)
    assert at(ring, 0.5) == pytest.approx(target, abs=2)
    assert len({*pictures, picture.screenshot()}) == 3
    assert explorer.bounding_box() == box


@pytest.mark.slow
def test_the_keyboard_and_the_buttons(run):
    notebook = run(IMPORT, "explore.first_descent()")
    explorer = notebook.get_explorer(1)
    explorer.locator(".lu-handle").focus()
    for key in "ArrowLeft", "Shift+ArrowDown":
        notebook.page.keyboard.press(key)
    twin = explore.first_descent().set(start=(4.4, 2.65))
    assert notebook.wait_for_readout(explorer) == twin.readout
    back, on, play = explorer.locator(".lu-steps button").all()
    back.click()
    assert notebook.wait_for_readout(explorer) == twin.set(steps=39).readout
    explorer.get_by_role("slider").press("Home")
    on.click()
    assert notebook.wait_for_readout(explorer) == twin.set(steps=1).readout
    play.click()
    explorer.get_by_text(twin.set(steps=40).readout).wait_for()


@pytest.mark.slow
def test_a_saved_notebook_reopens_with_pictures(run):
    notebook = run(IMPORT, "explore.fog()")
    notebook.get_explorer(1)
    still = notebook.page.locator(".lu-still img")
    assert not still.is_visible()
    notebook.execute_command("docmanager:save")
    notebook.shut_down()
    notebook.open()
    notebook.page.locator(".jupyter-widgets-disconnected, .jupyter-widgets").first.wait_for(
        state="attached"
    )
    still.wait_for()
    assert "model not found" not in notebook.page.locator(".jp-Notebook").inner_text()
    follow(notebook, advice(notebook.select_cell(1)))
    assert moves(notebook, 1)


@pytest.mark.slow
def test_the_advice_of_a_notebook_from_elsewhere_works_on_a_fresh_kernel(browser, server):
    path = server.root_directory / server.write_notebook("untrusted.ipynb", IMPORT, "explore.fog()")
    stored = NotebookClient(nbformat.read(path, 4), store_widget_state=False).execute()
    del stored.cells[1].outputs[0].data["application/vnd.jupyter.widget-view+json"]
    nbformat.write(stored, path)
    notebook = Notebook(browser, server, path.name)
    cell = notebook.select_cell(1)
    assert "tangent" in cell.locator("img").get_attribute("alt")
    follow(notebook, cell.inner_text())
    assert moves(notebook, 1)
    notebook.close()


@pytest.mark.slow
@pytest.mark.parametrize("cell, part", [(1, DEAD), (2, ".lu-still")])
def test_after_a_restart_the_advice_works(run, cell, part):
    notebook = run(IMPORT, "explore.fog()", "explore.own_table()")
    notebook.get_explorer(cell)
    choose(notebook, "Kernel", "Restart Kernel…")
    notebook.page.get_by_role("button", name="Confirm Kernel Restart").click()
    follow(notebook, advice(notebook.select_cell(cell), part))
    assert moves(notebook, 1) and notebook.get_explorer(2).is_visible()


def kernel_process(notebook):
    """The kernel of a notebook whose third cell is PID."""
    return psutil.Process(
        int(notebook.select_cell(2).locator(".jp-OutputArea-output").inner_text())
    )


@pytest.mark.slow
def test_after_a_crash_the_advice_works(run):
    notebook = run(IMPORT, "explore.fog()", PID)
    notebook.wait_for_readout(notebook.get_explorer(1))
    kernel_process(notebook).kill()
    notebook.page.locator(".jp-Dialog").get_by_role("button", name="Ok").click()
    follow(notebook, advice(notebook.select_cell(1), DEAD))
    assert moves(notebook, 1)
    notebook.errors.clear()  # JupyterLab's own, about the requests that the crash cut short


@pytest.mark.slow
def test_after_a_shutdown_the_first_touch_brings_advice_that_works(run):
    notebook = run(IMPORT, "explore.fog()")
    notebook.wait_for_readout(explorer := notebook.get_explorer(1))
    point = at(explorer.locator(".lu-picture"), 0.5)
    choose(notebook, "Kernel", "Shut Down Kernel")
    notebook.page.get_by_text("No Kernel").first.wait_for()
    notebook.page.mouse.click(*point)
    follow(notebook, advice(notebook.select_cell(1), DEAD))
    assert moves(notebook, 1)


@pytest.mark.slow
def test_a_silent_kernel_is_reported_and_the_last_move_is_not_lost(run):
    notebook = run(IMPORT, "explore.step_size()", PID)
    kernel, explorer = kernel_process(notebook), notebook.get_explorer(1)
    slider = explorer.get_by_role("slider").first
    kernel.suspend()
    try:
        drag(notebook.page, at(slider, 0.75), at(slider, 1.1))
        assert "Waiting" in advice(notebook.select_cell(1), ".lu-waiting .lu-readout")
    finally:
        kernel.resume()
    assert "α = 0.250" in notebook.wait_for_readout(explorer)
    assert advice(explorer, ".lu-readout") == "none"


SLOW = """import time
from lecture_utils.drawing import Choice, Explorer, panels
def draw(pace):
    time.sleep(3.5 * (pace == "slow"))
    return pace
Explorer(panels()[0], draw, "", pace=Choice("pace", ["quick", "slow"]))"""


@pytest.mark.slow
def test_a_picture_that_is_slower_than_the_timeout_comes_to_rest(run):
    notebook = run(SLOW)
    notebook.get_explorer(0).get_by_role("button", name="slow").click()
    assert notebook.wait_for_readout(notebook.get_explorer(0)) == "slow"


# Holds the page up as each widget's script is loaded, for longer than anywidget will wait.
BUSY_MACHINE = """() => {
  const create = URL.createObjectURL;
  URL.createObjectURL = (blob) => {
    for (const end = performance.now() + 2500; performance.now() < end; );
    return create(blob);
  };
}"""


@pytest.mark.slow
def test_explorers_start_on_a_busy_machine(run):
    notebook = run(IMPORT, "explore.votes()", "explore.fog()", script=BUSY_MACHINE)
    assert moves(notebook, 2)
    notebook.errors[:] = [error for error in notebook.errors if "[anywidget]" not in error]


@pytest.mark.slow
def test_a_cell_that_is_run_often_retires_only_its_own_explorers(run):
    count = "from ipywidgets.widgets.widget import _instances\nlen(_instances)"
    notebook = run(
        IMPORT, "explore.fog()", "kept = explore.fog()\nkept", "shown = kept\nshown", count
    )
    for _ in range(2 * MAX_RETAINED_RUNS):
        notebook.select_cell(2).locator(".jp-InputPrompt").click()
        notebook.page.keyboard.press("Control+Enter")
        notebook.wait_for_readout(notebook.get_explorer(2))
    assert moves(notebook, 1) and moves(notebook, 2) and moves(notebook, 3)
    before = int(notebook.select_cell(4).locator(".jp-OutputArea-output").inner_text())
    notebook.execute_command("notebook:run-cell")
    after = int(notebook.select_cell(4).locator(".jp-OutputArea-output").inner_text())
    assert after / before == (2 + MAX_RETAINED_RUNS) / 2


@pytest.mark.slow
def test_every_explorer_of_a_loop_stays_live(run):
    notebook = run(IMPORT, f"for _ in range({MAX_RETAINED_RUNS + 2}):\n    display(explore.fog())")
    explorers = notebook.select_cell(1).locator(".lu-explorer")
    explorers.nth(MAX_RETAINED_RUNS + 1).wait_for()
    explorers.first.get_by_role("button", name="clear").click()
    notebook.wait_for_readout(explorers.first)
    assert explorers.first.get_by_role("button", name="clear", pressed=True).count() == 1


@pytest.mark.slow
def test_an_arrow_after_a_drag_works_the_control_and_folds_nothing(run):
    notebook = run(IMPORT, "explore.step_size()")
    explorer = notebook.get_explorer(1)
    for control in explorer.get_by_role("slider").first, explorer.locator(".lu-handle"):
        drag(notebook.page, at(control, 0.5), at(control, 0.6))
        before = notebook.wait_for_readout(explorer), control.bounding_box()
        for key in "ArrowLeft", "ArrowUp", "ArrowLeft":
            notebook.page.keyboard.press(key)
        assert (notebook.wait_for_readout(explorer), control.bounding_box()) != before
        assert control.evaluate("control => control === document.activeElement")


@pytest.mark.slow
def test_the_live_picture_is_the_one_in_the_still(run):
    names = ["shards", "boundary", "gradient_cloud"]  # with dots of every shape, size and opacity
    notebook = run(IMPORT, *(f"explore.{name}()" for name in names))
    for cell, name in enumerate(names, start=1):
        notebook.wait_for_readout(explorer := notebook.get_explorer(cell))
        still = base64.b64decode(getattr(explore, name)().still.png)
        live, stored = (
            np.array(Image.open(io.BytesIO(png)).convert("RGB").resize((100, 40)), dtype=int)
            for png in (explorer.locator(".lu-picture").screenshot(), still)
        )
        assert abs(live - stored).max() < 40, name


@pytest.mark.slow
def test_a_drag_does_not_flip_the_tabs_icon_at_every_frame(run):
    notebook = run(IMPORT, "explore.fog()")
    notebook.wait_for_readout(notebook.get_explorer(1))
    notebook.page.evaluate("flips = 0; jupyterapp.status.busySignal.connect(() => flips++)")
    assert moves(notebook, 1)
    notebook.page.wait_for_function("!jupyterapp.status.isBusy")
    assert 0 < notebook.page.evaluate("flips") < 20  # against two for each of 40 moves


@pytest.mark.slow
def test_a_reloaded_page_catches_up_with_the_kernel(run):
    notebook = run(IMPORT, "explore.fog()")
    notebook.get_explorer(1).get_by_role("button", name="clear").click()
    notebook.wait_for_readout(notebook.get_explorer(1))
    notebook.execute_command("docmanager:save")
    notebook.open()
    notebook.get_explorer(1).get_by_role("button", name="clear", pressed=True).wait_for()


@pytest.mark.slow
def test_an_unrun_lesson_shows_its_stills(browser, server):
    notebook = Notebook(browser, server, LESSON_PATHS[0].name)
    still = notebook.select_cell(1).locator("img")
    assert still.evaluate("image => image.naturalWidth") > 1000
    assert "rolling hills" in still.get_attribute("alt")
    notebook.close()


@pytest.mark.slow
def test_uploads_small_and_too_large(run):
    notebook = run(IMPORT, "explore.own_table()")
    explorer = notebook.get_explorer(1)
    assert explorer.bounding_box()["height"] < 580

    def upload(content):
        file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
        explorer.locator("input[type=file]").set_input_files(file)

    upload(b"x,y\n" + b"1,2\n" * 3_000_000)
    explorer.get_by_text("too large").wait_for()
    upload(b"<b>$a$</b>;y\n0,5;2\n1,5;4\n2,5;NA\n3,5;8\n")
    explorer.get_by_text("3 rows used, 1 with gaps").wait_for()
    assert explorer.get_by_role("cell", name="<b>$a$</b>").count() == 1
    upload(b"\\(x^2\\),y\n1,3\n2,5\n4,90\n5,11\n7,15\n9,19\n")
    explorer.get_by_text("Row 3 is influential").wait_for()
    explorer.get_by_label("Leave out row 3").check()
    explorer.get_by_text("5 rows used").wait_for()
    assert explorer.get_by_role("row", name=r"\(x^2\) 2 2").count() == 1


CONTRAST = """element => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).reduce((a, b) => a + +b, 0) / 765;
  const paper = getComputedStyle(document.querySelector('.jp-Notebook')).backgroundColor;
  return Math.abs(light(getComputedStyle(element).color) - light(paper));
}"""


@pytest.mark.slow
def test_text_stays_text_and_readable_in_the_dark(run):
    name = r"<i>$x$</i> \(x^2\) \[y\] \begin{a}z\end{a} \$"
    fit = f"import pandas\nfit_linear(pandas.DataFrame({{{name!r}: [0, 1, 2]}}), [1, 3, 5])"
    notebook = run(IMPORT, 'check("descend", lambda g, x, s, n: x)', fit, "explore.fog()")
    notebook.execute_command("apputils:change-theme", theme="JupyterLab Dark")
    notebook.page.locator("body[data-jp-theme-light=false]").wait_for(state="attached")
    assert notebook.get_explorer(3).locator(".lu-readout").evaluate(CONTRAST) > 0.7
    assert notebook.select_cell(1).locator(".lu-card td").first.evaluate(CONTRAST) > 0.7
    card = notebook.select_cell(2).locator(".lu-card")
    assert name in card.inner_text() and card.locator("mjx-container, i").count() == 0
