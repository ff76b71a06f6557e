"""The verdict on a learner's function."""

import inspect
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from . import causes
from .causes import Answer
from .comparison import Comparison
from .kinds import Code, Mistake
from .timeout import ExecutionTimeout
from .verdicts import Verdict

# CPU seconds after which a slow answer gets no further cases. The verdict states the count.
CHECK_BUDGET = 8.0

TOO_SLOW = Mistake("too_slow", "It is too slow to check. If it has a loop, what makes that stop?")
MUTATES_ARGUMENT = Mistake(
    "aliasing",
    "Your function changed an argument, which belongs to its caller. `+=`, `-=` and `x[i] = ` "
    "write into the array or list itself, and `y = x` makes no copy.",
)
FAILS_ON_INTEGERS = Mistake(
    "integer_dtype",
    "It is right for arrays of floats, but not for an array of integers, which cannot hold a "
    "fraction. A copy of one holds integers too, unless you write `np.array(x, dtype=float)`.",
)
RETURNS_INTEGERS = Mistake(
    "integer_dtype",
    "It is right for arrays of floats. Given integers, the array that you return holds integers, "
    "so it drops every fraction. `np.zeros_like(x)` and `x.copy()` keep x's type; "
    "`np.zeros(len(x))` and `np.array(x, dtype=float)` hold floats.",
)


@np.errstate(all="ignore")
def judge_code(exercise: Code, answer: Any) -> Verdict:
    if not callable(answer) or not accepts_arguments(answer, exercise.parameters):
        advice = "Give `check` a function, with no brackets after its name, that takes `({})`."
        return Verdict("wrong", advice.format(", ".join(exercise.parameters)), "wrong_type")
    results, cpu_time = [], 0.0
    for case in exercise.test_cases:
        results.append(result := Comparison(exercise, answer, case))
        if result.outcome.value is Ellipsis:
            return Verdict("unattempted", "Your function still returns the three dots.")
        if isinstance(result.outcome.error, ExecutionTimeout):
            return reject_answer(result, TOO_SLOW)
        cpu_time += result.outcome.cpu_time
        if cpu_time > CHECK_BUDGET:
            break
    float_results = [r if r.passes else retry_with_floats(answer, r) for r in results]
    if not all(result.passes for result in float_results):
        return explain_failure(exercise, answer, results, float_results)
    failures = [result for result in results if not result.passes]
    # An error on integers misleads nobody, so it passes unless the exercise is about integers.
    is_about_integers = any(m.fault == FAILS_ON_INTEGERS.fault for m in exercise.mistakes)
    if failures := [r for r in failures if is_about_integers or not r.outcome.error]:
        result = get_smallest(failures)
        has_integers = is_integer_array(result.outcome.value)
        return reject_answer(result, RETURNS_INTEGERS if has_integers else FAILS_ON_INTEGERS)
    remark = f"It is right on all {len(results)} inputs that we tried."
    if not all(result.passes for result in results):
        remark = FAILS_ON_INTEGERS.nudge
    return Verdict("correct", f"{remark}\nAbout our solution: {exercise.why}")


def explain_failure(
    exercise: Code, answer: Answer, results: list[Comparison], float_results: list[Comparison]
) -> Verdict:
    """Try the strongest evidence first: an imitation, a repair, a symptom, an observation."""
    # A second fault may raise an error or give NaN on some cases, so the last try omits those.
    evidence = results, float_results, [result for result in float_results if result.is_finite]
    matches = []
    for subset in dict.fromkeys(map(tuple, evidence)):
        if match := causes.find_best_match(exercise, list(subset)):
            matches.append(match)
            if not match.misses:
                break
    if matches:
        match = min(matches, key=lambda match: match.misses)
        verdict = reject_answer(get_smallest(match.explained), match.mistake)
        if match.misses:
            note = f"this mistake gives your result on all but {match.misses} of our inputs"
            verdict = replace(verdict, evidence=[*verdict.evidence, ("note", note)])
        return verdict
    mutations = [result for result in float_results if result.mutated_indexes]
    if failures := [result for result in float_results if not result.agrees]:
        result, note = get_smallest(failures), causes.describe_global_read(answer)
        if mistake := causes.find_repair(exercise, answer, float_results):
            return reject_answer(result, mistake)
        if mistake := causes.find_symptom(exercise, failures):
            return reject_answer(result, mistake, note)
        if result.outcome.error or not mutations:
            return reject_answer(result, causes.classify_failure(result, float_results), note)
    return reject_answer(get_smallest(mutations), MUTATES_ARGUMENT)


def get_smallest(results: list[Comparison]) -> Comparison:
    return min(results, key=Comparison.get_size)


def reject_answer(result: Comparison, mistake: Mistake, note: str = "") -> Verdict:
    remark, fault = mistake.nudge + note, mistake.fault or None
    rows, output = result.format_rows(), result.format_output()
    return Verdict("wrong", remark, fault, rows, output, confirmed=not mistake.when)


def is_integer_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "i"


def retry_with_floats(answer: Answer, result: Comparison) -> Comparison:
    """The same comparison with floats for each integer array that may hold floats."""
    case = result.case
    for index, argument in enumerate(result.case.arguments):
        if is_integer_array(argument):
            arguments = (*case.arguments[:index], 1.0 * argument, *case.arguments[index + 1 :])
            with suppress(Exception):  # The solution rejects floats as indexes or class labels.
                case = result.exercise.solve_case(arguments)
    return result if case is result.case else Comparison(result.exercise, answer, case)


def accepts_arguments(answer: Any, parameters: list[str]) -> bool:
    try:
        inspect.signature(answer).bind(*parameters)
    except ValueError:  # A built-in with no signature. Calling it will tell.
        return True
    except TypeError:
        return False
    return True
