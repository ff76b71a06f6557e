"""The documentation's examples run, and its names and links are correct."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

import lecture_utils
from lecture_utils.exercises.kinds import EXERCISES
from tests.helpers.explorers import EXPLORER_NAMES
from tests.helpers.lessons import LESSON_PATHS, get_cells

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def text(name):
    return PAGES[name].read_text(encoding="utf-8")


def run_examples(name, folder):
    script = folder / "examples.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", text(name), re.S)), "utf-8")
    return runpy.run_path(str(script))


def test_the_instructors_explorer_and_exercise(tmp_path, monkeypatch):
    monkeypatch.setattr("lecture_utils.exercises.latest", {})
    try:
        explorer = run_examples("instructors.md", tmp_path)["steep_walls"]()
        assert "2 * penalty * a" in repr(lecture_utils.solution("ridge_gradient"))
        assert lecture_utils.check("ridge_gradient", lambda a, penalty: a * penalty * 2)
    finally:
        EXERCISES.pop("ridge_gradient", None)
    assert explorer.readout.startswith("Converged")
    assert explorer.set(step=1.5).readout.startswith("Diverged")


def test_the_other_examples(tmp_path):
    assert run_examples("reference.md", tmp_path)["run"].steps < 50
    assert run_examples("fits.md", tmp_path)["fit"].status == "converged"


def test_the_lecture_plans_name_real_slides():
    lessons = "".join(f"{cell.source}\n" for number in LESSON_PATHS for cell in get_cells(number))
    titles = re.findall(r"(?<!\*)\*([A-Z][^*|]+)\*(?!\*)", text("instructors.md"))
    assert len(titles) > 20 and [title for title in titles if f"# {title}\n" not in lessons] == []


def test_the_reference_has_every_public_name():
    reference = text("reference.md")
    explorers = vars(lecture_utils.explore)
    with_arguments = [n for n in EXPLORER_NAMES if inspect.signature(explorers[n]).parameters]
    assert [n for n in [*lecture_utils.__all__, *with_arguments] if f"`{n}" not in reference] == []
    for name, listed in re.findall(r"`(\w+)\(([^`]*)\)`", reference):
        function = vars(lecture_utils).get(name) or vars(lecture_utils.explore).get(name)
        if function and "..." not in listed:
            parameters = [part.split("=")[0] for part in listed.split(", ") if part]
            assert parameters == list(inspect.signature(function).parameters)[: len(parameters)]


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text(name))
    assert [link for link in links if not (PAGES[name].parent / link).exists()] == []
