"""Lesson 14 runs each of the learner's parts that is correct, and says whose parts it runs."""

import re
from collections import Counter
from functools import wraps

import pytest

from lecture_utils import check
from tests.helpers.answers import ANSWERS, make_function
from tests.helpers.lessons import get_code_cells, get_variables

CHOICES = re.findall(
    r'choose\("(\w+)", (\w+), (\w+)\)', "\n".join(cell.source for cell in get_code_cells(14))
)


def run_lesson(answers):
    """The lesson's variables, and how often its own cells called each of the given answers."""
    scope, call_counts, replacements, is_checking = {}, Counter(), {}, False

    def count_calls(name, function):
        @wraps(function)
        def call(*arguments):
            call_counts[name] += not is_checking
            return function(*arguments)

        return call

    def check_without_counting(name, answer):
        nonlocal is_checking
        is_checking = True
        verdict, is_checking = check(name, answer), False
        return verdict

    for name, blank, _ in CHOICES:
        if name in answers:
            replacements[blank] = count_calls(name, make_function(name, answers[name]))
    for cell in get_code_cells(14):
        if not cell.source.startswith("explore."):
            exec(cell.source, scope)
            scope |= replacements | {"check": check_without_counting}
    return scope, +call_counts


def list_answers(name, is_right):
    return [body for n, label, body in ANSWERS if n == name and (label == "right") == is_right]


def test_every_code_exercise_is_a_part_and_our_version_passes_its_check():
    blanks = re.findall(r"^def (my_\w+)", "\n".join(c.source for c in get_code_cells(14)), re.M)
    assert sorted(blank for _, blank, _ in CHOICES) == sorted(blanks) and len(blanks) == 12
    assert [name for name, _, ours in CHOICES if not check(name, get_variables(14)[ours])] == []
    assert set(get_variables(14)["authors"].values()) == {"Our"}


@pytest.mark.slow
@pytest.mark.parametrize("index", range(3))
def test_right_answers_replace_ours_and_read_the_digits(index, capsys):
    right = {name: list_answers(name, True) for name, *_ in CHOICES}
    scope, call_counts = run_lesson({name: each[index % len(each)] for name, each in right.items()})
    assert set(call_counts) == set(right) and capsys.readouterr().out.count("Our parts: none") == 3
    assert scope["accuracy"](scope["network"], scope["X_test"], scope["y_test"]) > 0.97


@pytest.mark.slow
def test_wrong_answers_are_never_run_beside_right_ones():
    answers = {
        name: list_answers(name, index % 2 == 0)[0] for index, (name, *_) in enumerate(CHOICES)
    }
    scope, call_counts = run_lesson(answers)
    adopted = {name for name, author in scope["authors"].items() if author == "Your"}
    assert set(call_counts) == adopted == set(list(answers)[::2])
