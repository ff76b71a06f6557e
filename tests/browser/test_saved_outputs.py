"""Lesson 15 in a real JupyterLab whose kernel cannot import PyTorch."""

import os
import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from tests.helpers.lab import KERNEL_IS_IDLE_JS, NOTEBOOK_JS, Notebook, run_jupyterlab
from tests.helpers.lessons import LESSON_PATHS, get_cells

pytestmark = pytest.mark.slow

AT_REST = f"{NOTEBOOK_JS}.widgets.every(cell => cell.model.executionState != 'running')"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    hider = tmp_path_factory.mktemp("hider")
    (hider / "sitecustomize.py").write_text("import sys; sys.modules['torch'] = None")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join([str(hider), str(LESSON_PATHS[15].parents[1])]))
        with run_jupyterlab(tmp_path_factory.mktemp("lesson")) as server:
            yield server


@pytest.fixture
def notebook(browser, server):
    shutil.copy(LESSON_PATHS[15], server.root_directory)
    notebook = Notebook(browser, server, LESSON_PATHS[15].name)
    yield notebook
    notebook.close()
    assert notebook.errors == []


def find(text):
    return next(
        i for i, c in enumerate(get_cells(15)) if c.cell_type == "code" and text in c.source
    )


def saved(notebook, server):
    notebook.page.wait_for_function(f"({AT_REST}) && {KERNEL_IS_IDLE_JS}")
    notebook.execute_command("docmanager:save")
    return nbformat.read(server.root_directory / LESSON_PATHS[15].name, 4).cells


def run(notebook, index, source=None):
    cell = notebook.select_cell(index)
    if source:
        setter = f"([i, text]) => {NOTEBOOK_JS}.widgets[i].model.sharedModel.setSource(text)"
        notebook.page.evaluate(setter, [index, source])
    notebook.execute_command("notebook:run-cell")
    return cell


def test_run_all_stops_at_the_advice_and_every_output_stays(notebook, server):
    first = find("require_torch()")
    for _ in range(2):
        notebook.run_all()
        after = saved(notebook, server)
        expect(notebook.page.get_by_text("Stopped here").first).to_be_in_viewport()
        card, error = after[first].outputs
        assert "PyTorch is not installed" in card.data["text/plain"] and len(error.traceback) == 1
        for now, before in zip(after[first + 1 :], get_cells(15)[first + 1 :], strict=True):
            # The kernel aborts only the requests that it has received. One that arrives after the
            # error runs, and if it needs no PyTorch, its fresh output replaces the saved one.
            kinds = {output.output_type for output in now.get("outputs", [])}
            has_run = now.get("execution_count") and kinds and "error" not in kinds
            assert has_run or now.get("outputs") == before.get("outputs"), before.source
            assert now.metadata.get("jupyter") == before.metadata.get("jupyter")


def test_a_reader_can_go_on_cell_by_cell_and_still_sees_their_own_errors(notebook, server):
    run(notebook, find("require_torch()"))
    for index in find("import torch"), find("X_small ="), find("chart.curves"):
        run(notebook, index)
        assert saved(notebook, server)[index].outputs == get_cells(15)[index].outputs
    expect(notebook.page.get_by_text("This cell needs PyTorch").last).to_be_visible()
    run(notebook, index := find("explore.loop_lines()"))
    explorer = notebook.get_explorer(index)
    explorer.get_by_text("+1", exact=True).click()
    expect(explorer.locator(".lu-readout")).to_contain_text("step subtracts")
    for answer, shown in ("b", "NameError"), ("'b'", "Correct."):
        cell = run(notebook, find("order_of_lines"), f"check('order_of_lines', {answer})")
        expect(cell).to_contain_text(shown)


@pytest.mark.torch
def test_once_it_is_installed_the_same_kernel_runs_the_lesson(notebook, server):
    notebook.run_all()
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    unhide = "import sys; del sys.modules['torch']"
    notebook.page.evaluate(
        f"async code => {{ await {kernel}.requestExecute({{code}}).done }}", unhide
    )
    notebook.run_all()
    code = [cell for cell in saved(notebook, server) if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code) and code[0].outputs == []
    run(notebook, find("progress(15)"), "del nn")
    expect(run(notebook, find("class Network"))).to_contain_text("NameError")
