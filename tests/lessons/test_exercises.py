"""Every exercise, against the notebooks and against answers written as a learner would."""

import ast
import inspect
import re
from functools import cache

import numpy as np
import pytest

from lecture_utils import check, solution
from lecture_utils.exercises.kinds import EXERCISES, Code, MultipleChoice, Number
from lecture_utils.exercises.values import format_inline
from tests.helpers.answers import ANSWERS, PYTORCH, define_function, make_function
from tests.helpers.lessons import NOTEBOOK_PATHS, get_cells, get_required_marks

COURSE = {name: e for name, e in EXERCISES.items() if e.lesson is not None}
CODE, NUMBERS, CHOICES = (
    [name for name, e in COURSE.items() if isinstance(e, kind)]
    for kind in (Code, Number, MultipleChoice)
)


@cache
def judged(name, body):
    return check(name, make_function(name, body))


@cache
def posed():
    """(name, lesson, the cell's position) for each `check` in the notebooks."""
    return [
        (name, lesson, i)
        for lesson in NOTEBOOK_PATHS
        for i, cell in enumerate(get_cells(lesson))
        if cell.cell_type == "code"
        for name in re.findall(r'\bcheck\("(\w+)"', cell.source)
    ]


def place(name):
    return next((lesson, i) for other, lesson, i in posed() if other == name)


def functions_in(cell):
    nodes = ast.parse(cell.source).body
    return {
        n.name: define_function(ast.unparse(n)) for n in nodes if isinstance(n, ast.FunctionDef)
    }


def test_the_notebooks_and_the_package_have_the_same_exercises():
    in_notebooks = sorted((name, lesson) for name, lesson, _ in posed())
    assert in_notebooks == sorted((name, e.lesson) for name, e in COURSE.items())
    assert len(COURSE) >= 60 and len(CODE) >= len(COURSE) / 2


@pytest.mark.parametrize("name", COURSE)
def test_the_blank_in_the_notebook_is_unattempted(name):
    lesson, i = place(name)
    cell = get_cells(lesson)[i]
    given = re.search(rf'check\("{name}", (.*)\)', cell.source)[1]
    blank = eval(given, functions_in(cell))
    assert check(name, blank).status == "unattempted"
    if name in CODE:
        assert list(inspect.signature(blank).parameters) == COURSE[name].parameters


@pytest.mark.parametrize("name", CODE)
def test_the_printed_solution_can_be_pasted_over_the_blank(name, limit_cases):
    limit_cases(name)
    lesson, i = place(name)
    imports = next(cell for cell in get_cells(lesson) if cell.cell_type == "code")
    scope = {"np": np} if "import numpy as np" in imports.source else {}
    scope |= PYTORCH if get_required_marks(lesson) else {}
    pasted = {}
    exec(solution(name).code, scope, pasted)
    assert list(pasted) == re.findall(r"^def (my_\w+)", get_cells(lesson)[i].source, re.M)
    assert eval(get_cells(lesson)[i].source.splitlines()[-1], {"check": check, **pasted})


@pytest.mark.parametrize("name", NUMBERS + CHOICES)
def test_the_printed_prediction_passes(name):
    printed = re.fullmatch(r"Solution: (.*)\.", solution(name).title)[1]
    assert check(name, printed).status == "correct"


@pytest.mark.parametrize(
    "name, label, body", ANSWERS, ids=[f"{name}-{label}" for name, label, _ in ANSWERS]
)
@pytest.mark.filterwarnings("ignore:Detected call of `lr_scheduler")  # one answer's mistake
def test_a_learners_answer_gets_its_verdict(name, label, body):
    verdict = judged(name, body)
    found = "right" if verdict else verdict.fault or "unknown"
    assert found == label, f"{body}\n{verdict}"
    if not verdict:
        assert any(row.startswith("expected") for row, _ in verdict.evidence)


@pytest.mark.parametrize("name", CODE)
def test_each_exercise_has_a_right_answer_and_two_named_wrong_ones(name):
    labels = [label for other, label, _ in ANSWERS if other == name]
    assert "right" in labels
    assert sum(label not in ("right", "unknown") for label in labels) >= 2


@pytest.mark.parametrize("name", CODE)
def test_every_listed_mistake_is_reached(name):
    verdicts = [judged(name, body) for other, _, body in ANSWERS if other == name]
    verdicts += [check(name, patient(name))] if name in PATIENTS else []
    remarks = {verdict.remark for verdict in verdicts}
    assert [m.nudge for m in COURSE[name].mistakes if m.nudge not in remarks] == []


@pytest.mark.parametrize("name", [name for name in CODE if COURSE[name].generate])
def test_the_cases_are_many_and_varied(name):
    cases = COURSE[name].test_cases
    distinct_inputs = {tuple(map(format_inline, case.arguments)) for case in cases}
    assert len(distinct_inputs) >= 0.6 * COURSE[name].case_count


@pytest.mark.slow
@pytest.mark.parametrize("name", CODE)
def test_right_answers_pass_on_the_cases_of_another_seed(name, monkeypatch):
    """A new release of numpy may draw other numbers."""
    exercise = COURSE[name]
    monkeypatch.setitem(vars(exercise), "test_cases", exercise.draw_cases(seed=1))
    for body in [body for other, label, body in ANSWERS if (other, label) == (name, "right")]:
        verdict = check(name, make_function(name, body))
        assert verdict, f"{body}\n{verdict}"


def imitation(exercise, like):
    return like if callable(like) else lambda *case: like * np.asarray(exercise.answer(*case))


@pytest.mark.slow
@pytest.mark.parametrize("name", CODE)
def test_the_cases_tell_every_known_mistake_from_the_others_and_from_the_solution(name):
    """`test_every_listed_mistake_is_reached` covers the same mistakes in the quick tests."""
    exercise = COURSE[name]
    for mistake in exercise.mistakes:
        if mistake.like is not None:  # where two match, neither is named
            verdict = check(name, imitation(exercise, mistake.like))
            assert (verdict.fault, verdict.remark) == (mistake.fault, mistake.nudge)


@pytest.mark.parametrize("name", CODE)
@pytest.mark.parametrize(
    "nonsense", [0.0, *(pytest.param(value, marks=pytest.mark.slow) for value in (np.nan, 0.123))]
)
def test_a_constant_result_is_given_no_cause(name, nonsense):
    exercise = COURSE[name]
    causes = {mistake.nudge for mistake in exercise.mistakes if mistake.like is not None}

    def mine(*case):
        right = exercise.answer(*case)
        return np.full(np.shape(right), nonsense)

    assert check(name, mine).remark not in causes


PATIENTS = {
    "clinic_climber": "sign",
    "clinic_more_data": "sum_not_mean",
    "clinic_flat_line": "broadcast",
    "clinic_runaway": "stale_point",
    "clinic_frozen": "integer_dtype",
    "clinic_no_history": "aliasing",
    "clinic_steep_line": "no_intercept",
    "clinic_all_nan": "missing_value",
    "clinic_explosion": "step_too_large",
    "clinic_years": "ill_conditioned",
}


def patient(name):
    short = name.removeprefix("clinic_")
    return functions_in(next(c for c in get_cells(10) if f"def {short}(" in c.source))[short]


@pytest.mark.parametrize("name", [name for name in CODE if name.startswith("clinic_")])
def test_each_patient_is_told_its_own_fault(name):
    assert check(name, patient(name)).fault == PATIENTS[name]


@pytest.mark.parametrize("name", NUMBERS + CHOICES)
def test_each_wrong_prediction_gets_its_own_reason(name):
    mistakes = COURSE[name].mistakes
    assert len(mistakes) >= 2
    for mistake in mistakes:
        verdict = check(name, mistake.like)
        assert verdict.status == "wrong"
        assert (verdict.fault, verdict.remark) == (mistake.fault, mistake.nudge)


@pytest.mark.parametrize("name", CHOICES)
def test_every_letter_on_offer_is_judged(name):
    lesson, i = place(name)
    text = get_cells(lesson)[i - 1].source + "\n" + get_cells(lesson)[i].source
    offered = re.findall(r'^(?:- \(|    ")([a-z])[)"]', text, re.M)
    assert offered == sorted([COURSE[name].answer, *(m.like for m in COURSE[name].mistakes)])


@pytest.mark.parametrize("name", COURSE)
def test_no_nudge_gives_the_answer_away(name):
    exercise = COURSE[name]
    nudges = " ".join(mistake.nudge for mistake in exercise.mistakes)
    if name in CODE:
        lines = [
            line.strip().removeprefix("return ") for line in exercise.get_source().splitlines()
        ]
        assert not [line for line in lines if len(line) > 4 and " " in line and line in nudges]
    elif name in NUMBERS:
        assert not [n for n in re.findall(r"\d+(?:\.\d+)?", nudges) if check(name, n)]
    else:
        assert f"({exercise.answer})" not in nudges
