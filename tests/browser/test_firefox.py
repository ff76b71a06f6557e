"""A lesson run, dragged and presented in Firefox. The other browser tests use Chromium."""

import shutil

import pytest

from tests.helpers.firefox import find_firefox, run_firefox
from tests.helpers.lab import KERNEL_IS_IDLE_JS, NOTEBOOK_JS, run_jupyterlab
from tests.helpers.lessons import LESSON_PATHS, get_cells

pytestmark = pytest.mark.slow

LEFT, PAGE_DOWN = "\ue012", "\ue00f"  # WebDriver's codes for these keys


@pytest.fixture
def tab(tmp_path_factory):
    program = find_firefox() or pytest.skip("no Firefox: put `firefox` or `firefox-esr` on PATH")
    with run_firefox(program, tmp_path_factory.mktemp("profile")) as tab:
        yield tab


def test_a_lesson_runs_and_its_explorer_follows_the_mouse_on_a_slide(tab, tmp_path):
    cell = [cell.source for cell in get_cells(4)].index("explore.step_size()")
    explorer = f"{NOTEBOOK_JS}.widgets[{cell}].node.querySelector('.lu-explorer')"
    number = "parseInt(document.querySelector('.lu-slide-number').textContent)"

    def at(selector, across=0.5, down=0.5):
        box = tab.evaluate(f"{explorer}.querySelector('{selector}').getBoundingClientRect()")
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def readout():
        tab.wait_for(f"{explorer}.dataset.settled == 'true'")
        return tab.evaluate(f"{explorer}.querySelector('.lu-readout').innerText")

    shutil.copy(LESSON_PATHS[4], tmp_path)
    with run_jupyterlab(tmp_path) as server:
        tab.navigate(server.get_url(LESSON_PATHS[4].name))
        tab.wait_for(f"{KERNEL_IS_IDLE_JS} && !document.querySelector('#jupyterlab-splash')")
        assert tab.evaluate("await jupyterapp.commands.execute('notebook:run-all-cells')")
        tab.evaluate(f"{NOTEBOOK_JS}.activeCellIndex = {cell}")
        tab.evaluate("await jupyterapp.commands.execute('lecture-utils:present')")
        tab.wait_for(f"{explorer}?.clientHeight")
        assert "α = 0.250" not in readout()

        tab.drag(at("input", 0.75), at("input", 0.9), at("input", 1.05))
        assert "α = 0.250" in readout()
        target = at(".lu-picture", 0.4, 0.6)
        tab.drag(at(".lu-handle"), at(".lu-picture", 0.3, 0.5), target)
        readout()
        assert at(".lu-handle") == pytest.approx(target, abs=2)
        assert at(".lu-controls", down=1)[1] < tab.evaluate("innerHeight")

        start = tab.evaluate(number)
        for key, slide in (LEFT, start - 1), (PAGE_DOWN, start), (" ", start + 1):
            tab.press(key)
            assert tab.evaluate(number) == slide
