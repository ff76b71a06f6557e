"""The three kinds of exercise. Constructing one registers it under its name."""

import ast
import copy
import inspect
import textwrap
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np

from .values import is_close, to_float_array, to_integers_if_exact

type Arguments = tuple[Any, ...]
type Cases = Callable[[np.random.Generator], list[Arguments]]
type CaseGenerator = Callable[[np.random.Generator, int], Arguments]

GENERATED_CASE_COUNT = 100  # A fault on 1 input in 10 then escapes with probability 3e-5.
MAX_CASE_SIZE = 10
MAX_INTEGER_CASES = 15
EXERCISES: dict[str, Exercise] = {}
RESERVED_NAMES: set[str] = set()  # The course's own. Other names can be registered again.
# The lessons package sets this from each directory's name while it imports that directory.
DEFAULT_LESSON: ContextVar[int | str | None] = ContextVar("DEFAULT_LESSON", default=None)


@dataclass(frozen=True)
class Mistake:
    """A known way to be wrong, recognised by the answer's behaviour.

    `like` is a function that makes this mistake, or a number: the result is that multiple of the
    expected one. For a prediction it is the wrong number or letter itself.
    `when(numbers, *arguments)` tests for a symptom in the compared numbers, and must hold on every
    failing case. A symptom proves no cause, so its nudge says only what was observed.
    """

    fault: str
    nudge: str
    like: Any = None
    when: Callable[..., Any] | None = None


class Misuse(TypeError):
    """Raised by an argument or a driver that observes a mistake directly."""

    def __init__(self, message: str, mistake: Mistake) -> None:
        super().__init__(message)
        self.mistake = mistake


@dataclass(frozen=True, kw_only=True)
class Exercise:
    name: str
    answer: Any
    lesson: int | str | None = field(default_factory=DEFAULT_LESSON.get)  # A number or a letter.
    hints: Sequence[str]
    why: str
    mistakes: Sequence[Mistake] = ()

    def __post_init__(self) -> None:
        if self.name in RESERVED_NAMES:
            raise ValueError(
                f"the course already has an exercise named {self.name!r} "
                f"(lesson {EXERCISES[self.name].lesson}); give yours another name"
            )
        EXERCISES[self.name] = self


@dataclass(frozen=True, kw_only=True)
class Number(Exercise):
    """Give a number. Set the relative tolerance `within` if the question asks for an estimate."""

    answer: float
    within: float = 1e-9  # Allows for floating-point rounding only.


@dataclass(frozen=True, kw_only=True)
class MultipleChoice(Exercise):
    """Pick a letter. Every other letter is one of the mistakes."""

    answer: str


@dataclass(frozen=True)
class Case:
    """One input, the solution's result on it, and the numbers by which results are compared."""

    arguments: Arguments
    result: Any
    expected: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Code(Exercise):
    """Write a function. Its results are compared with those of `answer`.

    `cases(rng)` lists fixed inputs. `generate(rng, size)` draws one input from the question's
    domain, and is called `case_count` times with sizes from 1 to MAX_CASE_SIZE.

    Where many results are right, `measure(result, *arguments)` gives the numbers that they have in
    common, and `measured` names those. Where one direct call is not how the lesson uses the
    function, `drive(function, *arguments)` makes the calls. `words(result, *arguments)` describes
    a result in place of the compared numbers.
    """

    answer: Callable[..., Any]
    cases: Cases | None = None
    generate: CaseGenerator | None = None
    case_count: int = GENERATED_CASE_COUNT  # Lower it only where one call takes milliseconds.
    measure: Callable[..., Any] | None = None
    measured: str = ""
    drive: Callable[..., Any] | None = None
    words: Callable[..., str] | None = None
    within: float = 1e-6
    floats_only: bool = False  # Never cast arrays to integers, as the caller always passes floats.
    blank: str = ""  # The name of the notebook's blank, if it is not "my_" + name.
    otherwise: Mistake | None = None  # Reported for a wrong value that matches no mistake.

    def __post_init__(self) -> None:
        if not (self.cases or self.generate):
            raise TypeError(f"exercise {self.name!r} needs cases=, generate= or both")
        super().__post_init__()

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.answer).parameters)

    @cached_property
    def test_cases(self) -> list[Case]:
        return self.draw_cases(seed=0)

    def draw_cases(self, seed: int) -> list[Case]:
        rng = np.random.default_rng(seed)
        inputs = list(self.cases(rng)) if self.cases else []
        if self.generate:
            sizes = (1 + index % MAX_CASE_SIZE for index in range(self.case_count))
            inputs += [self.generate(rng, size) for size in sizes]
        cases = [self.solve_case(arguments) for arguments in inputs]
        if self.generate and not self.floats_only:
            cases += islice(filter(None, map(self.cast_to_integers, cases[:])), MAX_INTEGER_CASES)
        return cases

    def cast_to_integers(self, case: Case) -> Case | None:
        """The case as it is typed with no decimal points, if the solution is right on that."""
        arguments = tuple(map(to_integers_if_exact, case.arguments))
        if all(new is old for new, old in zip(arguments, case.arguments)):
            return None
        try:
            variant = self.solve_case(arguments)
        except Exception:  # For example, a tensor of integers has no gradient.
            return None
        return variant if is_close(variant.expected, case.expected, self.within) else None

    @np.errstate(all="ignore")
    def solve_case(self, arguments: Arguments) -> Case:
        result = self.apply_driver(self.answer)(*copy.deepcopy(arguments))
        return Case(arguments, result, self.extract_numbers(result, arguments))

    def extract_numbers(self, result: Any, arguments: Arguments) -> np.ndarray:
        return to_float_array(self.measure(result, *arguments) if self.measure else result)

    def apply_driver(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The callable that runs `function` on a case's arguments."""
        return partial(self.drive, function) if self.drive else function

    def get_source(self) -> str:
        """The solution's code under the blank's name, without its decorator and annotations."""
        text = textwrap.dedent(inspect.getsource(self.answer))
        definition: Any = ast.parse(text).body[0]
        body = textwrap.dedent("\n".join(text.splitlines()[definition.body[0].lineno - 1 :]))
        header = f"def {self.blank or 'my_' + self.name}({', '.join(self.parameters)}):"
        return f"{header}\n{textwrap.indent(body, '    ')}"


def code(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Decorate a solution to make it an exercise of the same name."""

    def register_solution(solution: Callable[..., Any]) -> Callable[..., Any]:
        Code(name=solution.__name__, answer=solution, **options)
        return solution

    return register_solution
