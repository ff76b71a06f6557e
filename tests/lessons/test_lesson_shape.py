"""Every lesson from 01 has the same parts, in the same order."""

import ast
import re
from pathlib import Path

import pytest

from tests.helpers.lessons import LESSON_PATHS, get_cells
from tools.study_time import estimate_sittings

pytestmark = pytest.mark.parametrize("number", [number for number in LESSON_PATHS if number > 0])

LONGEST_SITTING = 50  # minutes, the length of a lecture
LEVELS = ["routine", "standard", "proof"]
SOLUTION = re.compile(r'<details class="answer">\s*<summary>Solution</summary>(.+)</details>', re.S)


def kind(cell):
    return cell.metadata.get("slideshow", {}).get("slide_type")


def beginning(number, text):
    return [cell for cell in get_cells(number) if cell.source.startswith(text)]


def bullets(text):
    return re.findall(r"^- .+", text, re.MULTILINE)


def test_it_opens_with_a_question_and_objectives(number):
    first = get_cells(number)[0]
    opening, _, objectives = first.source.partition("After this lesson you can:")
    assert kind(first) == "slide" and opening.startswith(f"# {number:02} · ")
    assert re.search(r"^\*\*.+\*\*$", opening, re.MULTILINE)
    assert 3 <= len(bullets(objectives)) <= 4


def test_it_says_what_it_needs(number):
    second = get_cells(number)[1]
    assert kind(second) == "skip" and second.source.startswith("**You need:**")
    assert number == 1 or ".ipynb" in second.source


def test_the_stated_time_is_the_counted_time(number):
    minutes = estimate_sittings(get_cells(number))
    stated = f"*Time: {' + '.join(map(str, minutes))} minutes, and the problems.*"
    assert stated in get_cells(number)[1].source.splitlines()
    assert max(minutes) <= LONGEST_SITTING


def test_it_has_two_worked_examples_on_slides(number):
    examples = beginning(number, "### Worked example: ")
    assert sum(kind(cell) == "slide" for cell in examples) >= 2


def test_its_problems_rise_from_routine_to_proof_and_have_folded_solutions(number):
    problems, levels = beginning(number, "**Problem "), []
    assert len(problems) >= 5
    for i, cell in enumerate(problems, 1):
        label = re.match(rf"\*\*Problem {number}\.{i}\*\* \(({'|'.join(LEVELS)})\)\.", cell.source)
        solution = SOLUTION.search(cell.source)
        assert label and solution and solution[1].strip() and kind(cell) == "skip", cell.source
        levels.append(label[1])
    assert levels == sorted(levels, key=LEVELS.index) and set(levels) == set(LEVELS)


def test_it_ends_with_a_summary_the_problems_and_further_reading(number):
    (summary,), (heading,), (reading,) = (
        beginning(number, f"## {title}")
        for title in ("What to remember", "Problems", "Further reading")
    )
    ending = [summary, heading, *beginning(number, "**Problem "), reading]
    assert [cell.id for cell in get_cells(number)[-len(ending) - 1 : -1]] == [c.id for c in ending]
    assert kind(heading) == kind(reading) == "skip"
    assert 1 <= len(bullets(summary.source)) <= 5
    assert 2 <= len(bullets(reading.source)) <= 4
    assert number == max(LESSON_PATHS) or reading.source.splitlines()[-1].startswith("Next: [")


def test_a_test_reads_every_worked_example_and_problem(number):
    paths = (Path(__file__).parent / f"{number:02}").glob("test_*.py")
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    arguments = {arg.value for call in calls for arg in call.args if isinstance(arg, ast.Constant)}
    required = beginning(number, ("### Worked example: ", "**Problem "))
    assert {cell.id: cell.source[:50] for cell in required if cell.id not in arguments} == {}
