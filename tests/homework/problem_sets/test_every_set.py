"""What holds for every problem set: its marks add up, and only real answers earn them."""

import re
from collections import Counter

import pytest

from tests.homework.problem_sets.marking import HOMEWORK, ProblemSet


@pytest.fixture(scope="module", params=sorted(path.stem for path in HOMEWORK.glob("*.ipynb")))
def problem_set(request):
    return ProblemSet(request.param)


def test_the_marks_shown_are_the_marks_given(problem_set):
    shown, given, part = {}, Counter(), None
    for cell in problem_set.cells:
        for part, marks in re.findall(r"\*\*(\d[a-z])\*\* \((\d+) marks?\)", cell.source):
            shown[part] = int(marks)
        if points := cell.metadata.get("nbgrader", {}).get("points"):
            assert isinstance(points, int)
            given[part] += points
    assert shown == given
    assert given.total() == 100

    text = "\n".join(cell.source for cell in problem_set.cells)
    problems = re.findall(r"## Problem (\d)( · .*)\s+\*(\d+) marks, about (\d+) minutes", text)
    for number, title, marks, minutes in problems:
        assert int(marks) == sum(shown[part] for part in shown if part[0] == number)
        assert f"| {number}{title} | {marks} | {minutes} |" in text
    assert f"| Total | 100 | {sum(int(minutes) for *_, minutes in problems)} |" in text


@pytest.mark.parametrize("seed", [int((HOMEWORK / "seed.txt").read_text()), 1, 2])
def test_the_solutions_pass_every_test(problem_set, seed):
    assert problem_set.grade(seed).errors == {}


def test_a_blank_earns_nothing(problem_set):
    assert problem_set.grade(1, problem_set.blank).earned == 0


@pytest.mark.parametrize("constant", ["None", "0", "1.0", "np.zeros(2)", "np.ones(3)"])
def test_a_function_that_returns_a_constant_earns_nothing(problem_set, constant):
    functions = [name for name, source in problem_set.blank.items() if "    raise" in source]
    answers = problem_set.blank | problem_set.replace_solutions(f"return {constant}", functions)
    assert problem_set.grade(1, answers).earned == 0
