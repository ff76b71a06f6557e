"""What `check` returns, and the verdict on a prediction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.cards import Card, Result, Tone
from .kinds import MultipleChoice, Number
from .values import to_float_array

MISTAKE_TOLERANCE = 0.005  # Recognises a known wrong number that was rounded to three digits.
HEADINGS: dict[str, tuple[Tone, str]] = {
    "correct": ("good", "Correct."),
    "wrong": ("bad", "Not yet."),
    "unattempted": ("note", "Not attempted."),
}


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """`status` is "correct", "wrong" or "unattempted"; `fault` names the kind of mistake."""

    status: str
    remark: str
    fault: str | None = None
    evidence: Sequence[tuple[str, str]] = ()
    detail: str = ""
    confirmed: bool = False  # The fault was confirmed, and is not only a symptom.

    @property
    def message(self) -> str:
        """Everything that the verdict says, as plain text."""
        return repr(self)

    def __bool__(self) -> bool:
        return self.status == "correct"

    def card(self) -> Card:
        tone, title = HEADINGS[self.status]
        if self.fault and self.confirmed:
            title = f"Not yet: {self.fault.replace('_', ' ')}."
        return Card(tone, title, self.remark, self.evidence, self.detail, markup=True)


def parse_number(text: str) -> float:
    """A decimal, a fraction such as 1/5, or a percentage such as 37%."""
    text = text.replace("−", "-").strip()
    if text.endswith("%"):
        return float(text[:-1]) / 100
    numerator, slash, denominator = text.partition("/")
    return float(numerator) / float(denominator) if slash else float(numerator)


def judge_number(exercise: Number, answer: object) -> Verdict:
    try:
        number = parse_number(answer) if isinstance(answer, str) else to_float_array(answer).item()
    except TypeError, ValueError, ArithmeticError:
        return Verdict("wrong", "This question wants one number, such as `0.25`.", "wrong_type")
    if math.isclose(number, exercise.answer, rel_tol=exercise.within, abs_tol=1e-12):
        return Verdict("correct", exercise.why)
    for mistake in exercise.mistakes:
        if math.isclose(number, mistake.like, rel_tol=max(exercise.within, MISTAKE_TOLERANCE)):
            return Verdict("wrong", mistake.nudge, mistake.fault)
    side = "too high" if number > exercise.answer else "too low"
    problem = side if math.isfinite(number) else "not a finite number"
    return Verdict("wrong", f'{number:.12g} is {problem}. `hint("{exercise.name}")` gives a start.')


def judge_choice(exercise: MultipleChoice, answer: object) -> Verdict:
    letter = answer.strip(" ().").lower() if isinstance(answer, str) else None
    if letter == exercise.answer:
        return Verdict("correct", exercise.why)
    for mistake in exercise.mistakes:
        if letter == mistake.like:
            return Verdict("wrong", mistake.nudge, mistake.fault)
    letters = sorted([exercise.answer, *(mistake.like for mistake in exercise.mistakes)])
    options = ", ".join(f'`"{option}"`' for option in letters)
    return Verdict("wrong", f"Answer with one letter in quotes: {options}.", "wrong_type")
