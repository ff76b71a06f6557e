"""Right work earns full marks whatever its names, and wrong work does not."""

import builtins
import keyword
import re
from functools import cache
from pathlib import Path

import pytest

from tests.homework.problem_sets.experiments import load_without_cells
from tools.homework.namespaces import Namespaces, get_bound_names

SEED = 1
EXPERIMENTS = """p1_experiment p1_club p2_hospitals p3_cable p4_symptoms p1_shop p2_services
p3_lakes p4_post_office""".split()  # noqa: SIM905
ANSWERS = re.findall(
    r"(?ms)^#### (\w+) (\w+) (right|wrong|accepted): ([^\n]*)\n(.*?)(?=^#### |\Z)",
    Path(__file__).with_name("answers.txt").read_text("utf-8"),
)


@cache
def load_set(name):
    return load_without_cells(name, *EXPERIMENTS)


@pytest.mark.parametrize(
    "name, part, label, note, source", ANSWERS, ids=[" ".join(answer[:3]) for answer in ANSWERS]
)
def test_an_answer_loses_marks_only_if_it_is_wrong(name, part, label, note, source):
    problem_set = load_set(name)
    lost = problem_set.grade(SEED, problem_set.blank | {part: source}).lost
    assert any(test.startswith(part) for test in lost) == (label == "wrong"), note


@pytest.mark.parametrize("name", ["set1", "set2", "set3", "set4"])
def test_right_work_earns_full_marks_whatever_else_it_names(name):
    """Each answer also binds every builtin and every word of the set's code, but for the answers'
    own names. Each function checks, at every call, that none of those has been rebound."""
    problem_set = load_set(name)
    _, cells = problem_set.fill_cells(SEED)
    solved = problem_set.grade(SEED)
    words = {word for cell in cells for word in re.findall(r"(?a)\b[a-zA-Z]\w*", cell[2])}
    expected_names = " ".join(problem_set.blank.values())
    answer_names = set(re.findall(r"(?:def |  )(\w+)(?:\(| = (?:number|\[))", expected_names))
    names = sorted((words | set(dir(builtins))) - answer_names - set(keyword.kwlist))
    names = [name for name in names if not name.startswith("_")]

    def create_answer(source):
        own_names = answer_names.intersection(get_bound_names(source))
        lines = ["_value = _check.token", f"{' = '.join(names)} = _value"]
        return "\n".join([*lines, *(f"{n} = _check.wrap({n!r}, _globals())" for n in own_names)])

    class Check:
        token = object()

        def wrap(self, name, namespace):
            def call(*arguments):
                assert all(namespace[name] is self.token for name in names)
                return value(*arguments)

            return call if callable(value := solved.names[name]) else value

    answers = {cell[0]: create_answer(cell[2]) for cell in cells if cell[1] == "student"}
    result = problem_set.grade(SEED, answers, variables={"_check": Check(), "_globals": globals})
    assert len(names) > 200 and result.errors == {} and result.earned == solved.earned


def test_a_given_name_reaches_later_answers_and_spares_earlier_ones():
    namespaces = Namespaces({}, {})
    for role, source in [
        ("student", "data = 1\ndef early(): return data + len('ab') + late"),
        ("given", "data, len, late = 10, None, 100"),
        ("test", "assert early() == 103\nhidden = 0"),
        ("student", "answer = data, 'hidden' in globals()"),
    ]:
        with namespaces.select(role, source, ["early", "answer"]) as namespace:
            exec(source, namespace)
    assert namespaces.course["answer"] == (10, False)
