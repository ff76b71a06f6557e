"""Why a function fails. A cause is named only when an experiment confirms it."""

import copy
import dis
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from .comparison import Comparison
from .execution import find_user_frame, run_with_timeout
from .kinds import Code, Mistake, Misuse

type Answer = Callable[..., Any]

# Two versions of one mistake may differ on ties or on zero iterations. So an imitation may
# disagree with the answer on one input for every four wrong results that it reproduces.
MIN_HITS_PER_MISS = 4
MIN_HITS = 20  # With fewer, as among a handful of fixed cases, only a perfect match is evidence.

NO_RETURN = Mistake("missing_return", "Your function returns nothing: `None`, on every input.")
RETURNS_NONE = Mistake("returns_none", "On this input your function gives `None`, not a result.")
WRONG_TYPE = Mistake("wrong_type", "The result is not of the kind that the docstring asks for.")
UNUSABLE = Mistake("wrong_type", "Your function raised no error, but using its result did.")
WRONG_SHAPE = Mistake(
    "wrong_shape", "The result has the wrong shape. Print the `.shape` of each piece."
)
UNKNOWN = Mistake("", "The result is not what it should be. Work this input by hand, and compare.")
EXCEPTION = Mistake("exception", "Your function raised an error.")
KNOWN_ERRORS: dict[type, Mistake] = {
    ZeroDivisionError: Mistake("zero_division", "You divide by something that is 0 on this input."),
    OverflowError: Mistake("overflow", "A number grows too large for Python on this input."),
}
FLATTENERS: dict[str, Answer] = {
    "np.ravel(result)": np.ravel,
    "np.ravel(result)[0]": lambda result: np.asarray(result).item(),
    "np.squeeze(result, -1)": lambda result: np.squeeze(result, -1),
}


def reproduces(imitation: Any, result: Comparison) -> bool:
    """Whether a mistake's `like` gives the answer's result, or its error, on this case."""
    if not callable(imitation):
        return result.is_close(result.actual, imitation * result.case.expected)
    outcome = run_with_timeout(result.exercise.apply_driver(imitation), *result.case.arguments)
    if outcome.value is None:
        return result.outcome.value is None and type(outcome.error) is type(result.outcome.error)
    return result.is_close(result.actual, result.extract_numbers(outcome.value))


@dataclass(frozen=True)
class Match:
    """`explained` holds the failures that the mistake reproduces. `misses` counts disagreements."""

    mistake: Mistake
    explained: list[Comparison]
    misses: int


def match_mistake(mistake: Mistake, results: list[Comparison]) -> Match | None:
    explained, misses = [], 0
    failure_count = sum(not result.agrees for result in results)
    for result in sorted(results, key=lambda result: result.agrees):
        if not reproduces(mistake.like, result):
            misses += 1
        elif not result.agrees:
            explained.append(result)
        if misses * MIN_HITS_PER_MISS > failure_count:
            return None
    # Errors and NaNs look the same whatever causes them, so they count only in a perfect match.
    hits = sum(result.is_finite for result in explained)
    is_confirmed = not misses or hits >= max(MIN_HITS, misses * MIN_HITS_PER_MISS)
    return Match(mistake, explained, misses) if is_confirmed else None


def find_best_match(exercise: Code, results: list[Comparison]) -> Match | None:
    """The known mistake that reproduces these results best, unless another does equally well."""
    if all(result.agrees for result in results) or not any(r.is_finite for r in results):
        return None
    known = [mistake for mistake in exercise.mistakes if mistake.like is not None]
    matches = [match for mistake in known if (match := match_mistake(mistake, results))]
    fewest = min((match.misses for match in matches), default=0)
    best = {match.mistake.nudge: match for match in matches if match.misses == fewest}
    return best.popitem()[1] if len(best) == 1 else None


def list_repairs(answer: Answer, names: list[str]) -> Iterator[tuple[Mistake, Answer]]:
    """Changes to how the answer is called or read, each with the mistake that it undoes."""

    def call_flattened(flatten: Answer, *arguments: Any) -> Any:
        return flatten(answer(*arguments))

    def call_reordered(order: tuple[str, ...], *arguments: Any) -> Any:
        return answer(*(arguments[names.index(name)] for name in order))

    for text, flatten in FLATTENERS.items():
        nudge = f"Your numbers are right, and only their shape is not. Flatten them with `{text}`."
        yield Mistake("wrong_shape", nudge), partial(call_flattened, flatten)
    if list(inspect.signature(answer).parameters) == names:
        return  # With the expected names in order, the fault is inside the function.
    for order in permutations(names):
        nudge = (
            f"It is right if its arguments come in the order `({', '.join(order)})`, "
            f"but they come in the order `({', '.join(names)})`."
        )
        yield Mistake("argument_order", nudge), partial(call_reordered, order)


def find_repair(exercise: Code, answer: Answer, results: list[Comparison]) -> Mistake | None:
    """The mistake whose repair makes the answer right on every case."""

    def is_repaired(function: Answer, result: Comparison) -> bool:
        value = exercise.apply_driver(function)(*copy.deepcopy(result.case.arguments))
        return result.is_close(result.extract_numbers(value), result.case.expected)

    def try_repairs() -> Mistake | None:
        for mistake, function in list_repairs(answer, exercise.parameters):
            with suppress(Exception):  # Most repairs make the call invalid.
                if all(is_repaired(function, result) for result in results):
                    return mistake
        return None

    return run_with_timeout(try_repairs).value


def find_symptom(exercise: Code, failures: list[Comparison]) -> Mistake | None:
    """The first symptom that every failure shows. A `when` gets numbers of the expected shape."""
    if not all(result.has_expected_shape for result in failures):
        return None
    for mistake in exercise.mistakes:
        if mistake.when and all(
            run_with_timeout(mistake.when, r.actual, *r.case.arguments).value for r in failures
        ):
            return mistake
    return None


def classify_failure(result: Comparison, results: list[Comparison]) -> Mistake:
    """What was observed on this case, where no cause is known."""
    if isinstance(error := result.outcome.error, Misuse):
        return error.mistake
    if error and result.exercise.drive and not find_user_frame(error):
        return UNUSABLE
    if error:
        return KNOWN_ERRORS.get(type(error), EXCEPTION)
    if result.outcome.value is None:
        is_always_none = all(r.outcome.value is None and not r.outcome.error for r in results)
        return NO_RETURN if is_always_none else RETURNS_NONE
    if result.actual is None:
        return WRONG_TYPE
    return (result.exercise.otherwise or UNKNOWN) if result.has_expected_shape else WRONG_SHAPE


def describe_global_read(answer: Any) -> str:
    """A note if the function reads a notebook variable, which works only on that data."""
    for op in dis.get_instructions(answer) if inspect.isfunction(answer) else ():
        value = answer.__globals__.get(op.argval) if "GLOBAL" in op.opname else None
        if isinstance(value, np.ndarray | int | float):
            return f" Note that it reads `{op.argval}` from the notebook, not from its arguments."
    return ""
