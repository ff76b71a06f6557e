"""A long run of lesson 14, stopped with JupyterLab's own button."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers.lab import Notebook, run_jupyterlab
from tests.helpers.lessons import get_code_cells


@pytest.mark.slow
def test_the_stop_button_keeps_the_parameters_and_the_curves(browser, tmp_path):
    sources = [cell.source for cell in get_code_cells(14) if not cell.source.startswith("explore.")]
    own = next(i for i, source in enumerate(sources) if "KeyboardInterrupt" in source)
    endless = sources[own].replace("0.03, 20", "0.03, 1_000_000")
    given = "\n".join(sources[:own]), endless, sources[own + 1], "len(own_history)"
    with run_jupyterlab(tmp_path) as server:
        notebook = Notebook(browser, server, server.write_notebook("long.ipynb", *given))
        notebook.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        output = notebook.select_cell(1).locator(".jp-OutputArea-output")
        expect(output).to_have_text(re.compile(r"^Epoch \d{3,}: [^:]+$"), timeout=90_000)
        notebook.page.locator("[data-command='notebook:interrupt-kernel']").click()
        expect(output).to_contain_text("Validation accuracy", timeout=30_000)
        progress, stopped, accuracy = output.inner_text().strip().splitlines()
        assert stopped.startswith("Stopped.") and float(accuracy.split()[-1][:-1]) > 85
        expect(notebook.select_cell(2).locator("img.lu-image")).to_be_visible(timeout=30_000)
        kept = int(notebook.select_cell(3).locator(".jp-OutputArea-output").inner_text())
        assert kept - int(re.search(r"\d+", progress)[0]) in (
            0,
            1,
        )  # It may stop before the append.
        notebook.close()
    assert notebook.errors == []
