"""The checker itself: whatever it is handed, it answers, and the kernel lives."""

import functools
import itertools
import json
import sys
import threading
import time
from collections import Counter
from fractions import Fraction
from numbers import Real

import numpy as np
import pandas as pd
import pytest

from lecture_utils import check, exercises, hint, progress, solution
from lecture_utils.exercises import code_verdicts, execution, timeout
from lecture_utils.exercises.kinds import EXERCISES, Code
from tests.helpers.lessons import can_check

pytestmark = pytest.mark.filterwarnings("error")
CODE = [name for name, exercise in EXERCISES.items() if isinstance(exercise, Code)]
IN_PLACE = [n for n in CODE if EXERCISES[n].answer.__annotations__.get("return", ...) is None]
SCALE = 2.0


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(exercises, "latest", {})
    monkeypatch.setattr(exercises, "hint_counts", Counter())


@pytest.fixture
def short_timeout(monkeypatch):
    monkeypatch.setattr(timeout, "CPU_TIMEOUT", 0.1)


def spins(u, v):
    while True:
        pass


def prints(u, v):
    while True:
        print("still going")


def catches_exceptions(u, v):
    while True:
        try:
            spins(u, v)
        except Exception:
            continue


def catches_everything(u, v):
    while True:
        try:
            spins(u, v)
        except BaseException:
            continue


def sleeps(u, v):
    while True:
        time.sleep(0.4)


def yields_nothing(u, v):
    yield spins(u, v)


@pytest.mark.parametrize(
    "loop", [spins, prints, catches_exceptions, catches_everything, sleeps, yields_nothing]
)
def test_an_endless_loop_is_stopped(loop, short_timeout, capsys):
    tracer = sys.gettrace()
    verdict = check("warm_up_dot", loop)
    assert verdict.fault == "too_slow" and "never" not in verdict.message
    assert verdict.message.count("\n") < 20 and capsys.readouterr().out == ""
    assert sys.gettrace() is tracer
    assert check("warm_up_dot", np.dot)


def test_time_spent_waiting_for_the_processor_is_not_counted(short_timeout):
    def held_up(u, v):
        time.sleep(0.2 if list(v) == [4, -5, 6] else 0)  # twice the limit
        return u @ v

    assert check("warm_up_dot", held_up)


@pytest.mark.parametrize("first_out", [0, 1])
def test_overlapping_calls_keep_their_own_printing_and_no_other(first_out, capsys):
    streams, outcomes = (sys.stdout, sys.stderr), {}
    entered, leave = ([threading.Event(), threading.Event()] for _ in range(2))

    def job(i):
        entered[i].set()
        leave[i].wait()
        print("job", i)

    def run(i):
        outcomes[i] = execution.run_with_timeout(job, i)

    threads = [threading.Thread(target=run, args=[i]) for i in range(2)]
    for thread, event in zip(threads, entered):
        thread.start()
        event.wait()
    for i in first_out, 1 - first_out:
        print("meanwhile")
        leave[i].set()
        threads[i].join()
    print("afterwards")
    assert capsys.readouterr().out == "meanwhile\nmeanwhile\nafterwards\n"
    assert [outcomes[i].output for i in range(2)] == ["job 0\n", "job 1\n"]
    assert (sys.stdout, sys.stderr) == streams


def test_a_guarded_function_that_hung_is_not_called_again(short_timeout):
    calls = []
    guard = execution.GuardedRunner()
    for _ in range(2):
        with pytest.raises(execution.UserCodeError, match="Still running"):
            guard(lambda: spins(calls.append(1), 0))
    assert calls == [1]


def test_an_error_shows_the_learners_line_and_not_numpys():
    def mine(u, v):
        return np.linalg.solve(u, v)

    verdict = check("warm_up_dot", mine)
    assert verdict.fault == "exception"
    assert "LinAlgError" in verdict.message and "return np.linalg.solve(u, v)" in verdict.message


@pytest.mark.parametrize("mine", [lambda u, v: sys.exit(), lambda u, v: recurses(u, v)])
def test_exit_and_runaway_recursion_are_reported(mine):
    assert check("warm_up_dot", mine).fault == "exception"


def recurses(u, v):
    return recurses(u, v)


def test_an_interrupt_is_not_swallowed():
    def mine(u, v):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check("warm_up_dot", mine)


@pytest.mark.parametrize("name", [name for name in CODE if name not in IN_PLACE])
def test_a_body_without_return_is_told_so(name, limit_cases):
    limit_cases(name)
    verdict = check(name, lambda *arguments: print("the answer"))
    assert verdict.fault == "missing_return" and "the answer" in verdict.message


def test_what_counts_as_unattempted():
    def passes(u, v):
        pass

    def begun(u, v):
        total = ...
        return total

    def dots(u, v):
        """The task."""
        ...

    for blank in ..., passes, begun, dots, lambda u, v: ...:
        assert check("warm_up_dot", blank).status == "unattempted"
    for written in lambda u, v: 0, lambda u, v: u, lambda u, v: "":
        assert check("warm_up_dot", written).status == "wrong"


@pytest.mark.parametrize("mine", [lambda u: 1, lambda u, v, w: 1, 12.0, "u @ v", None])
def test_a_wrong_signature_is_told_the_right_one(mine):
    verdict = check("warm_up_dot", mine)
    assert verdict.fault == "wrong_type" and "(u, v)" in verdict.message


def test_arguments_in_another_order_are_pointed_out():
    verdict = check("mse", lambda X, y, theta: np.mean((X @ theta - y) ** 2))
    assert verdict.fault == "argument_order" and ".T" not in verdict.remark
    assert verdict.remark.index("(X, y, a)") < verdict.remark.index("(a, X, y)")
    assert check("warm_up_dot", lambda v, u: u @ v)


def returns_vector(exercise):
    """Whether the solution itself, under any driver, returns only numbers or flat sequences."""
    results = []

    def record_result(*arguments):
        results.append(exercise.answer(*arguments))
        return results[-1]

    for case in exercise.test_cases:
        execution.run_with_timeout(exercise.apply_driver(record_result), *case.arguments)
    return all(
        isinstance(result, Real | np.ndarray | tuple)
        and all(isinstance(entry, Real) for entry in (result if np.iterable(result) else ()))
        for result in results
    )


def assert_repair_works(name, shape):
    def mine(*arguments):
        return np.reshape(EXERCISES[name].answer(*arguments), shape)

    verdict = check(name, mine)
    assert verdict.fault == "wrong_shape" and "numbers are right" in verdict.remark, name
    repair = verdict.remark.split("`")[1]
    assert check(name, lambda *arguments: eval(repair, {"np": np, "result": mine(*arguments)})), (
        name
    )


@pytest.mark.parametrize("shape", [(-1, 1), (1, -1)])
def test_right_numbers_in_another_shape_are_told_a_repair_that_works(shape, limit_cases):
    names = list(filter(can_check, CODE))
    for name in names:
        limit_cases(name)
    vector_names = [name for name in names if returns_vector(EXERCISES[name])]
    assert len(vector_names) > len(names) / 2
    for name in vector_names:
        assert_repair_works(name, shape)


def test_a_fault_is_in_the_title_only_if_it_is_confirmed():
    assert check("level_direction", np.negative).card().title == "Not yet."  # a symptom
    assert check("warm_up_slope", 2).card().title == "Not yet."
    assert check("warm_up_dot", np.multiply).card().title == "Not yet: not summed."


def test_a_mistake_that_fits_some_cases_only_is_not_named():
    assert check("warm_up_dot", lambda u, v: u.sum() * v.sum() if len(u) == 3 else 0).fault is None


def test_a_right_result_earns_no_praise_for_a_method():
    verdict = check("clinic_explosion", lambda X, y: np.linalg.lstsq(X, y)[0])
    yours, ours = verdict.remark.split("\n")
    assert f"all {len(EXERCISES['clinic_explosion'].test_cases)} inputs" in yours
    assert ours.startswith("About our solution:")


class Dot:
    def __call__(self, u, v):
        return u @ v


@pytest.mark.parametrize(
    "mine",
    [
        np.dot,
        np.matmul,
        Dot(),
        Dot().__call__,
        functools.partial(np.einsum, "i,i"),
        lambda p, q, extra=1: p @ q,
        lambda u, v: Fraction(u @ v),
        lambda u, v: complex(u @ v),
    ],
)
def test_any_callable_and_any_real_number_will_do(mine):
    assert check("warm_up_dot", mine).status == "correct"


@pytest.mark.parametrize("wrap", [pd.DataFrame, tuple, iter, np.ndarray.tolist])
def test_any_container_will_do(wrap):
    assert check("descend", lambda *case: wrap(EXERCISES["descend"].answer(*case)))


@pytest.mark.parametrize(
    "spoil", [str, lambda dot: dot + 1j, lambda dot: np.nan, lambda dot: [dot]]
)
def test_a_result_that_only_resembles_the_answer_fails(spoil):
    assert check("warm_up_dot", lambda u, v: spoil(u @ v)).status == "wrong"


class Unprintable:
    def __repr__(self):
        raise RuntimeError


ODD = {
    "text": "text",
    "ragged": [[1, 2], [3]],
    "empty": [],
    "holes": [None, 1.0],
    "dict": {"a": 1},
    "frame": pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]}),
    "series": pd.Series([1.0, 2.0], index=["a", "b"]),
    "complex": np.array([1j, 2]),
    "column": np.ones((2, 1)),
    "nan": np.nan,
    "huge array": np.broadcast_to(1.0, (3000, 3000)),
    "huge integer": 10**5000,
    "class": Dot,
    "unprintable": Unprintable(),
}


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[pytest.mark.slow] * (kind == "huge array")) for kind in ODD]
)
def test_an_odd_answer_is_wrong_and_never_an_error(kind, limit_cases):
    for name in filter(can_check, EXERCISES):
        if name in CODE:
            limit_cases(name)
        verdicts = [check(name, ODD[kind])]
        verdicts += [check(name, lambda *_: ODD[kind])] if name in CODE else []
        for verdict in verdicts:
            assert verdict.status == "wrong", name
            assert len(verdict.message) < 2000 and verdict._repr_html_(), name


def test_an_endless_iterator_is_cut_short():
    assert check("warm_up_dot", lambda u, v: itertools.count()).fault == "wrong_type"


@pytest.fixture
def register_exercise(monkeypatch):
    """Registers an instructor's exercise as "added", and removes it afterwards."""
    monkeypatch.setitem(EXERCISES, "added", None)
    return functools.partial(Code, name="added", hints=["Add."], why="It adds.")


def test_the_smallest_failing_input_is_shown(register_exercise):
    register_exercise(answer=lambda x: x.sum(), generate=lambda rng, size: (np.ones(11 - size),))
    rows = dict(check("added", lambda x: x[:2].sum()).evidence)
    assert rows == {"x": "[1, 1, 1]", "expected": "3", "yours": "2"}


def test_a_known_mistake_is_named_despite_an_error_on_some_inputs():
    def mine(u, v):
        assert len(u) != 2
        return u.sum() * v.sum()

    assert check("warm_up_dot", mine).fault == "summed_first"


@pytest.mark.parametrize(
    "mutate",
    [
        lambda data: data["grads"][0].fill(0),
        lambda data: data["grads"].pop(),
        lambda data: data["sizes"].sort(),
        lambda data: data.update(count=2),
        lambda data: data.update(extra=0),
    ],
)
def test_a_mutation_inside_a_list_or_dict_is_found(register_exercise, mutate):
    data = {"grads": [np.ones(2)], "sizes": [2, 1], "count": 1, "label": "a", "missing": np.nan}
    register_exercise(answer=lambda data: 1, cases=lambda rng: [(data,)])
    assert check("added", lambda data: (mutate(data), 1)[1]).fault == "aliasing"
    assert check("added", lambda data: 1)


def test_generated_arrays_of_whole_numbers_are_tried_as_integers_too(register_exercise):
    def halve_in_copy(x):
        result = np.zeros_like(x)
        result[:] = x / 2
        return result

    options = {"answer": lambda x: x / 2, "generate": lambda rng, size: (np.ones(size),)}
    register_exercise(**options)
    assert check("added", halve_in_copy).fault == "integer_dtype"
    register_exercise(**options, floats_only=True)
    assert check("added", halve_in_copy)


@pytest.mark.parametrize("other_sizes, fault", [([1], "sign"), ([1, 2, 3], None)])
def test_a_mistake_is_named_if_it_reproduces_nearly_every_failure(
    register_exercise, other_sizes, fault
):
    mistakes = [exercises.Mistake("sign", "It is negated.", -1)]
    register_exercise(answer=lambda n: n, generate=lambda rng, size: (size,), mistakes=mistakes)
    verdict = check("added", lambda n: 0 if n in other_sizes else -n)
    assert verdict.fault == fault
    assert dict(verdict.evidence)["n"] == ("2" if fault else "1")


def test_integer_labels_stay_integers(register_exercise):
    case = np.array([0.5, 1.5]), np.array([1, 1, 0])
    register_exercise(answer=lambda p, y: p[y], cases=lambda rng: [case])
    assert check("added", lambda p, y: p.take(y))
    assert check("added", lambda p, y: 2 * p.take(y)).fault is None


def test_an_integer_result_is_told_apart_from_an_integer_copy(register_exercise):
    register_exercise(answer=lambda x: x / 2, cases=lambda rng: [(np.array([1, 3]),)])

    def halve_in_place(x):
        result = x.copy()
        result[:] = x / 2
        return result

    assert check("added", halve_in_place).remark == code_verdicts.RETURNS_INTEGERS.nudge
    verdict = check("added", lambda x: 1.0 * halve_in_place(x))
    assert verdict.remark == code_verdicts.FAILS_ON_INTEGERS.nudge


def test_an_error_in_the_driver_is_not_reported_as_the_learners(register_exercise):
    cases = [(0, np.eye(2))]
    register_exercise(answer=lambda x: x, drive=np.apply_along_axis, cases=lambda rng: cases)
    assert check("added", lambda x: np.ones(2 + int(x[0]))).fault == "wrong_type"  # Ragged results.
    assert check("added", lambda x: x[2]).fault == "exception"


def test_a_slow_answer_gets_fewer_cases_and_is_told_how_many(monkeypatch):
    monkeypatch.setattr(code_verdicts, "CHECK_BUDGET", 0)
    assert "all 1 inputs" in check("warm_up_dot", np.dot).remark


def test_an_import_is_neither_timed_nor_interrupted(short_timeout, tmp_path, monkeypatch):
    source = "import time\nend = time.thread_time() + 0.4\nwhile time.thread_time() < end: pass\n"
    (tmp_path / "slow_module.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)

    def mine(u, v):
        import slow_module

        return u @ v if slow_module.end else 0

    assert check("warm_up_dot", mine)
    del sys.modules["slow_module"]
    assert check("warm_up_dot", lambda u, v: spins(mine(u, v), v)).fault == "too_slow"
    del sys.modules["slow_module"]


def test_the_name_of_a_course_exercise_cannot_be_registered(register_exercise):
    with pytest.raises(ValueError, match="already has an exercise named 'descend'"):
        register_exercise(name="descend", answer=abs, cases=lambda rng: [(1,)])
    assert EXERCISES["descend"].lesson == 4
    for value in 1, 2:  # An instructor's own cell can be run again.
        register_exercise(answer=lambda x: x, cases=lambda rng, value=value: [(value,)])
    assert check("added", lambda x: 2)


def test_an_exact_answer_is_compared_exactly():
    assert check("one_big_miss", (2 / 0.2) ** 2) and check("one_big_miss", 2**2 / 0.2**2)
    assert not any(check("one_big_miss", answer) for answer in (99, 100.001, 101))


def test_a_changed_argument_is_shown():
    def mine(u, v):
        u *= v
        return u.sum()

    verdict = check("warm_up_dot", mine)
    assert verdict.remark == code_verdicts.MUTATES_ARGUMENT.nudge
    u, v, after = (json.loads(dict(verdict.evidence)[name]) for name in ("u", "v", "u afterwards"))
    assert after == list(np.multiply(u, v)) != u


def test_reading_the_notebooks_data_is_pointed_out():
    assert "`SCALE`" in check("warm_up_dot", lambda u, v: SCALE * u @ v).message
    assert "notebook" not in check("warm_up_dot", lambda u, v: u.SCALE).remark


def test_the_learners_text_stays_text():
    def raises(u, v):
        print("<i>printed</i>")
        raise ValueError("<i>raised</i>")

    for mine in raises, lambda u, v: "<i>returned</i>":
        page = check("warm_up_dot", mine)._repr_html_()
        assert "<i>" not in page and "&lt;i&gt;" in page


@pytest.mark.parametrize(
    "answer", [8, 8.0, "8", "16 / 2", "800%", np.int64(8), np.array([8.0]), Fraction(8)]
)
def test_a_number_in_any_form(answer):
    assert check("warm_up_slope", answer)


def test_fractions_and_percentages_are_numbers():
    assert check("breaking_point", "1/5") and check("rows_missed", "37 %")
    assert check("steepest_rate", "−5").fault == "sign"
    for text in "1/0", "1/", "%", "1/2/3", "1,000":
        assert check("breaking_point", text).fault == "wrong_type"


def test_an_unlisted_number_is_told_which_way_it_is_off():
    for answer, words in (9, "too high"), (7, "too low"), (np.inf, "not a finite"):
        assert words in check("warm_up_slope", answer).message


def test_a_letter_in_any_form():
    assert all(check("which_way", answer) for answer in ("b", "B", " (b) ", "b."))
    assert all(check("which_way", answer).fault == "wrong_type" for answer in ("ab", "", "z", 1))


@pytest.mark.parametrize("ask", [hint, solution, lambda name: check(name, ...)])
@pytest.mark.parametrize("name", ["decsend", "Descend", "my_descend"])
def test_a_mistyped_name_gets_the_nearest(ask, name):
    with pytest.raises(ValueError, match="nearest are descend"):
        ask(name)


def test_swapped_arguments_are_explained():
    with pytest.raises(TypeError, match="name comes first"):
        check(np.dot, "warm_up_dot")


def test_hints_come_one_at_a_time_and_end_at_the_solution():
    hints = EXERCISES["descend"].hints
    cards = [repr(hint("descend")) for _ in range(len(hints) + 1)]
    assert [sum(text in card for text in hints) for card in cards] == [1, 2, 3, 3]
    assert ["solution(" in card for card in cards] == [False, False, True, True]
    assert hint("walk").title.startswith("Hint 1 ")


def test_progress_follows_the_latest_verdicts():
    check("warm_up_slope", 8)
    check("warm_up_dot", np.add)
    assert dict(progress(0).table) == {"done": "warm_up_slope", "tried": "warm_up_dot"}
    check("warm_up_dot", np.dot)
    assert "2 of 2" in progress(0).title
    check("warm_up_slope", ...)
    assert dict(progress(0).table)["untried"] == "warm_up_slope"
    with pytest.raises(ValueError, match="lesson's number"):
        progress("four")


def test_progress_counts_a_lesson_as_it_was_cut_and_added_to(monkeypatch):
    monkeypatch.setitem(EXERCISES, "added", None)  # so that it is taken away afterwards
    exercises.Number(name="added", answer=3, hints=["Count."], why="There are three.")
    for name in "descend", "step_limit", "added":
        check(name, ...)
    assert "0 of 3" in progress(4).title
    check("added", 3)
    check("which_way", "b")
    assert "1 of 3" in progress(4).title
    assert dict(progress(4).table)["from other lessons"] == "which_way (done)"


def test_progress_after_a_restart_claims_no_total_for_the_lesson():
    assert progress(4).title == "Lesson 04: none checked."
    check("breaking_point", 0.2)
    card = progress(4)
    assert "1 of 1 checked" in card.title and "Run All" in card.text and card.tone != "good"
