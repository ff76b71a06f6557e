"""The slides, under real keys in a real JupyterLab, with projector type."""

import json
import shutil

import nbformat
import pytest

from tests.helpers.lab import Notebook, run_jupyterlab
from tests.helpers.lessons import LESSON_PATHS, NOTEBOOKS, get_cells, get_required_marks

pytestmark = pytest.mark.slow

SCREENS = [(1024, 768), (1280, 720), (1920, 1080)]
SHOWN = """() => [...document.querySelectorAll('.jp-Cell')]
  .filter((cell) => cell.checkVisibility({ visibilityProperty: true }))
  .map((cell) => +cell.dataset.windowedListIndex)"""
# Waits for two frames, in which the editors lay out their lines and the slide is scaled.
MEASURE = """async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const cells = [...document.querySelectorAll('.lu-on-slide')];
  const [first, last] = [cells[0], cells.at(-1)].map((cell) => cell.getBoundingClientRect());
  const parts = '.cm-scroller, .jp-OutputArea-output, .jp-RenderedMarkdown, .lu-readout';
  const inside = (selector) => cells.flatMap((cell) => [...cell.querySelectorAll(selector)]);
  return {
    outside: Math.max(-first.top, -first.left, last.right - innerWidth, last.bottom - innerHeight),
    clipped: Math.max(...inside(parts).map((part) => part.scrollWidth - part.clientWidth)),
    bad_formulas: inside('mjx-merror').length,
    scale: first.width / cells[0].offsetWidth,
  };
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecture")
    shutil.copytree(NOTEBOOKS, folder, dirs_exist_ok=True)
    with run_jupyterlab(folder, projector=True) as server:
        yield server


@pytest.fixture
def open_notebook(browser, server):
    opened = []

    def open_notebook(name):
        opened.append(Notebook(browser, server, name))
        return opened[-1]

    yield open_notebook
    for notebook in opened:
        notebook.close()
        assert notebook.errors == []


def kind(cell):
    return cell.metadata.get("slideshow", {}).get("slide_type")


def slides(number):
    """The indices of the cells on each slide of a lesson."""
    shown = [i for i, cell in enumerate(get_cells(number)) if kind(cell) != "skip"]
    starts = [i for i in shown if kind(get_cells(number)[i]) == "slide"]
    ends = [*starts[1:], len(get_cells(number))]
    return [[i for i in shown if start <= i < end] for start, end in zip(starts, ends)]


def find(number, text):
    return next(i for i, cell in enumerate(get_cells(number)) if text in cell.source)


def saved(notebook, path):
    notebook.execute_command("docmanager:save")
    return json.loads(path.read_text("utf-8"))


def press(notebook, *keys):
    """Press each key, and return how many slides on each one went."""
    moves = []
    for key in keys:
        before = notebook.slide_number
        notebook.page.keyboard.press(key)
        moves.append(notebook.slide_number - before)
    return moves


def faults(page, width):
    """What is wrong with the slide on show, on a screen of this width."""
    found = page.evaluate(MEASURE)
    wrong = {
        "off the screen": found["outside"] > 1,
        "clipped": found["clipped"] > 1,
        "bad formula": found["bad_formulas"] > 0,
        "small": found["scale"] < 0.9 * width / 1280,  # a slide may shrink a little to fit
    }
    return [name for name in wrong if wrong[name]]


@pytest.mark.parametrize(
    "number", [pytest.param(n, marks=get_required_marks(n)) for n in LESSON_PATHS]
)
def test_every_slide_fits_every_screen_and_the_lesson_is_unchanged(open_notebook, server, number):
    notebook = open_notebook(LESSON_PATHS[number].name)
    page, path = notebook.page, server.root_directory / LESSON_PATHS[number].name
    notebook.run_all()
    notebook.execute_command("notebook:show-all-cell-code")
    before = saved(notebook, path)
    assert notebook.start_slides() == len(slides(number)) >= 5
    wrong = {}
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        forwards = notebook.slide_number == 1
        for slide in slides(number)[:: 1 if forwards else -1]:
            assert page.evaluate(SHOWN) == slide
            if page.locator(".lu-on-slide .lu-still").count():
                page.locator(".lu-on-slide .lu-explorer").wait_for()
            if found := faults(page, width):
                wrong[width, get_cells(number)[slide[0]].source.splitlines()[0]] = found
            page.keyboard.press("ArrowRight" if forwards else "ArrowLeft")
    assert wrong == {}
    page.keyboard.press("Escape")
    assert saved(notebook, path) == before


def test_a_long_slide_shrinks_and_a_longer_one_scrolls(open_notebook, server):
    for lines, expected in (35, ["small"]), (80, ["off the screen", "small"]):
        notebook = open_notebook(
            server.write_notebook(f"{lines}.ipynb", f"print('line\\n' * {lines})")
        )
        notebook.run_all()
        notebook.start_slides()
        assert faults(notebook.page, 1280) == expected
    notebook.page.mouse.move(600, 300)
    notebook.page.mouse.wheel(0, 5000)
    notebook.page.wait_for_function(
        "document.querySelector('.lu-on-slide').getBoundingClientRect().bottom < innerHeight"
    )


def test_each_key_moves_one_slide_even_after_using_an_explorer(open_notebook, server):
    notebook = open_notebook(LESSON_PATHS[5].name)
    page, path = notebook.page, server.root_directory / LESSON_PATHS[5].name
    notebook.run_all()
    page.set_viewport_size({"width": 1920, "height": 1080})
    before = saved(notebook, path)
    notebook.start_slides(find(5, "explore.votes()"))
    explorer = page.locator(".lu-on-slide .lu-explorer")

    def drag_the_ring():
        ring = explorer.locator(".lu-handle").first
        box = ring.bounding_box()
        ring.hover()
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2 + 20, box["y"] - 30, steps=4)
        page.mouse.up()
        notebook.wait_for_readout(explorer)
        assert ring.bounding_box()["x"] == pytest.approx(box["x"] + 20, abs=2)

    pairs = [("ArrowLeft", "ArrowRight"), ("PageUp", "PageDown"), ("Shift+Space", "Space")]
    slider, button = explorer.get_by_role("slider"), explorer.get_by_label("One iteration forward")
    for use in drag_the_ring, slider.click, button.click:
        for back, on in pairs:
            use()
            readout = notebook.wait_for_readout(explorer)
            assert press(notebook, on, back) == [1, -1]
            assert notebook.wait_for_readout(explorer) == readout
            use()
            assert press(notebook, back, on) == [-1, 1]

    # A control that was reached by Tab keeps the arrows, but never the clicker's keys.
    button.click()
    value = int(slider.input_value())
    assert press(notebook, "Shift+Tab", "Shift+Tab", "ArrowLeft") == [0, 0, 0]
    assert int(slider.input_value()) == value - 1
    assert press(notebook, "PageDown", "ArrowLeft") == [1, -1]

    # In JupyterLab these insert, delete, convert, move and fold cells. A clicker may send "b".
    page.locator(".lu-on-slide :is(h2, h3)").dblclick()
    stray = ["b", ".", "d", "d", "x", "y", "Control+Shift+ArrowUp", "Control+Shift+ArrowLeft"]
    assert press(notebook, *stray) == [0] * len(stray)
    assert page.locator(".lu-on-slide :is(h2, h3)").is_visible()
    page.get_by_label("Leave the slides").click()
    assert page.get_by_role("menubar").is_visible()
    assert saved(notebook, path) == before


def test_a_prediction_is_answered_on_its_slide(open_notebook, server):
    name = shutil.copy(LESSON_PATHS[7], server.root_directory / "answered.ipynb").name
    notebook = open_notebook(name)
    page, first = notebook.page, find(7, 'check("ten_times_the_rows"')
    notebook.select_cell(find(7, "import numba"))
    notebook.execute_command("notebook:run-cell")
    notebook.start_slides(first)
    for answer, run in ("1 ", "Shift+Enter"), ('"a"', "Control+Enter"):
        keys = ["Enter", "ArrowUp", "ArrowDown", "End", "ArrowLeft", *["Backspace"] * 3]
        keys += [*answer, "ArrowRight", run]
        assert press(notebook, *keys) == [0] * len(keys)
    cards = page.locator(".lu-on-slide .lu-card")
    cards.get_by_text("Correct").wait_for()
    cards.get_by_text("Not yet").wait_for()
    assert faults(page, 1024) == []
    assert press(notebook, "Space", "ArrowLeft", "Enter", "Escape", "ArrowLeft") == [
        1,
        -1,
        0,
        0,
        -1,
    ]

    sources = [
        "".join(cell["source"]) for cell in saved(notebook, server.root_directory / name)["cells"]
    ]
    assert len(sources) == len(get_cells(7))
    assert [new for new, old in zip(sources, get_cells(7)) if new != old.source] == [
        'check("ten_times_the_rows", 1 )',
        'check("closed_form_enemy", "a")',
    ]


def test_folds_neither_hide_a_slide_nor_change(open_notebook, server):
    lesson, path = (
        nbformat.read(LESSON_PATHS[1], as_version=4),
        server.root_directory / "folded.ipynb",
    )
    above = get_cells(1)[: find(1, "explore.fog()")]
    heading = max(i for i, cell in enumerate(above) if cell.source.startswith("#"))
    lesson.cells[heading].metadata["jp-MarkdownHeadingCollapsed"] = True
    nbformat.write(lesson, path)
    notebook = open_notebook(path.name)
    before, folded = saved(notebook, path), find(1, "def walk(")
    notebook.page.locator(".jp-Cell").first.click()
    notebook.page.keyboard.press("Alt+r")
    while find(1, "explore.fog()") not in notebook.page.evaluate(SHOWN):
        assert press(notebook, "PageDown") == [1]
    notebook.page.keyboard.press("Escape")
    notebook.page.keyboard.press("Alt+r")
    while folded not in notebook.page.evaluate(SHOWN):
        assert press(notebook, "PageDown") == [1]
    notebook.page.locator(".lu-on-slide .jp-InputPlaceholder .jp-Placeholder-content").click()
    notebook.page.locator(".lu-on-slide").get_by_text("max_steps").first.wait_for()
    assert saved(notebook, path) == before
    notebook.page.keyboard.press("Escape")
    assert saved(notebook, path) == before


def test_an_unrun_lesson_can_be_run_from_its_slides_and_left_by_a_link(open_notebook):
    notebook = open_notebook(LESSON_PATHS[0].name)
    page = notebook.page
    assert notebook.start_slides(len(get_cells(0)) - 1) == notebook.slide_number
    assert press(notebook, "Space") == [0]
    page.get_by_label("Run All Cells", exact=True).click()
    assert sum(press(notebook, *["PageUp"] * len(slides(0)))) == 1 - len(slides(0))
    page.locator(".lu-on-slide .lu-explorer").wait_for()

    while find(0, f"({LESSON_PATHS[3].name})") not in page.evaluate(SHOWN):
        assert press(notebook, "Space") == [1]
    page.locator(".lu-on-slide").get_by_role("link", name="03").click()
    page.get_by_role("heading", name="03 ·").wait_for()
    assert notebook.start_slides() == len(slides(3))
