"""The form of the committed lessons. nbval runs them and compares their outputs."""

import html
import json
import re
import subprocess
import sys

import nbformat
import pytest

from tests.helpers.explorers import EXPLORER_NAMES
from tests.helpers.lessons import LESSON_PATHS, NOTEBOOK_PATHS, NOTEBOOKS, get_cells, get_code_cells
from tools.refresh import METADATA

with_code = pytest.mark.parametrize(
    "number", [number for number in NOTEBOOK_PATHS if get_code_cells(number)]
)


def outputs(number):
    return [(cell, output) for cell in get_code_cells(number) for output in cell.outputs]


@pytest.mark.parametrize("number", NOTEBOOK_PATHS)
def test_it_is_stored_run_and_clean(number):
    notebook = nbformat.read(NOTEBOOK_PATHS[number], as_version=4)
    nbformat.validate(notebook)
    ids = [cell["id"] for cell in json.loads(NOTEBOOK_PATHS[number].read_text("utf-8"))["cells"]]
    assert len(set(ids)) == len(
        ids
    )  # On the raw file: nbformat replaces a repeated id as it reads.
    counts = [cell.execution_count for cell in get_code_cells(number)]
    assert counts == list(range(1, len(counts) + 1))
    assert notebook.metadata == METADATA
    assert "widget-view" not in NOTEBOOK_PATHS[number].read_text(encoding="utf-8")
    assert NOTEBOOK_PATHS[number].stat().st_size < 1_500_000
    for _, output in outputs(number):
        assert output.output_type != "error" and output.get("name") != "stderr"


@with_code
def test_every_picture_has_a_still_and_a_description(number):
    drawing = [
        c for c in get_code_cells(number) if re.search(r"^(explore|chart)\.", c.source, re.M)
    ]
    assert drawing
    for cell in drawing:
        (still,) = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        description = still.metadata["image/png"]["alt"]
        assert len(description) >= 60, cell.source
        assert f'alt="{html.escape(description)}"' in still.data["text/html"]


@with_code
def test_no_answer_is_given_away(number):
    for cell, output in outputs(number):
        text = output.get("data", {}).get("text/plain", "")
        assert not text.startswith(("Hint", "Solution", "Correct", "Not yet")), cell.source
    assert get_code_cells(number)[-1].source == f"progress({json.dumps(number)})"


@pytest.mark.parametrize("number", LESSON_PATHS)
def test_it_links_to_the_next_lesson(number):
    links = re.findall(r"\]\(([^)]+\.ipynb)\)", " ".join(cell.source for cell in get_cells(number)))
    assert LESSON_PATHS[(number + 1) % len(LESSON_PATHS)].name in links


@with_code
def test_only_timings_escape_comparison(number):
    for cell in get_code_cells(number):
        assert "NBVAL" not in cell.source and not re.search("^%", cell.source, re.M)
        if tags := cell.metadata.get("tags"):
            assert (number, tags) == (7, ["nbval-ignore-output"])
            assert re.search(r"seconds\(|_times\(|compare\(|race\(|times\b|costs", cell.source)


def test_every_explorer_is_in_a_lesson():
    code = " ".join(cell.source for number in NOTEBOOK_PATHS for cell in get_code_cells(number))
    assert set(re.findall(r"explore\.(\w+)\(", code)) == {*EXPLORER_NAMES, "own_table"}


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_the_core_lessons_import_nothing_heavy():
    script = """
import sys, lecture_utils
assert not {"matplotlib", "pandas", "tqdm"} & sys.modules.keys()
lecture_utils.explore.votes(), lecture_utils.fit_linear([0, 1, 2], [1, 3, 4], method="batch")
assert not {"numba", "dask", "distributed", "scipy", "sklearn"} & sys.modules.keys()
"""
    assert run("-c", script).stderr == ""


@pytest.mark.slow
def test_a_broken_formula_turns_nbval_red(tmp_path):
    lesson = LESSON_PATHS[1].read_text(encoding="utf-8")
    broken = lesson.replace("return 4 * x**3 - 6 * x + 1", "return 4 * x**3 - 6 * x - 1")
    assert broken != lesson
    (tmp_path / "broken.ipynb").write_text(broken, encoding="utf-8")
    settings = NOTEBOOKS.parent / "pyproject.toml"
    result = run("-m", "pytest", "-x", "-c", str(settings), str(tmp_path / "broken.ipynb"))
    assert result.returncode == 1
    assert "f′ = 21.000" in result.stdout and "f′ = 19.000" in result.stdout
