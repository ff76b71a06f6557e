"""Exercises that check themselves: `check`, `hint`, `solution` and `progress`."""

import difflib
from collections import Counter
from string import ascii_uppercase
from typing import Any

from ..core.cards import Card
from .code_verdicts import judge_code
from .execution import is_blank
from .kinds import EXERCISES, Code, Exercise, Mistake, MultipleChoice, Number, code
from .verdicts import Verdict, judge_choice, judge_number

__all__ = ["MultipleChoice", "Mistake", "Number", "check", "code", "hint", "progress", "solution"]

latest: dict[str, str] = {}  # the status of each exercise's last check in this kernel
hint_counts: Counter[str] = Counter()


def get_exercise(name: str) -> Exercise:
    if not isinstance(name, str):
        raise TypeError('the exercise\'s name comes first, in quotes: check("descend", my_descend)')
    if name not in EXERCISES:
        nearest = difflib.get_close_matches(name.lower(), EXERCISES, n=3, cutoff=0)
        raise ValueError(f"there is no exercise {name!r}; the nearest are {', '.join(nearest)}")
    return EXERCISES[name]


def check(name: str, answer: Any) -> Verdict:
    """Judge an answer: a function, a number, or a choice's letter."""
    exercise = get_exercise(name)
    if is_blank(answer):
        advice = f'Put your answer in place of the three dots. Stuck? Run `hint("{name}")`.'
        verdict = Verdict("unattempted", advice)
    elif isinstance(exercise, Code):
        verdict = judge_code(exercise, answer)
    elif isinstance(exercise, Number):
        verdict = judge_number(exercise, answer)
    else:
        assert isinstance(exercise, MultipleChoice)
        verdict = judge_choice(exercise, answer)
    latest[name] = verdict.status
    return verdict


def hint(name: str) -> Card:
    """The exercise's hints, one more each time you ask."""
    hints = get_exercise(name).hints
    hint_counts[name] = count = min(hint_counts[name] + 1, len(hints))
    more = "Run this again for the next." if count < len(hints) else f'Next: `solution("{name}")`.'
    text = "\n".join([more, *(f"{i}. {text}" for i, text in enumerate(hints[:count], 1))])
    return Card("note", f"Hint {count} of {len(hints)}.", text, markup=True)


def solution(name: str) -> Card:
    """The answer that `check` trusts, and why it works."""
    exercise = get_exercise(name)
    if isinstance(exercise, Code):
        return Card("note", "Solution.", exercise.why, code=exercise.get_source(), markup=True)
    answer = f"({exercise.answer})"
    if isinstance(exercise, Number):  # Enough digits for `check` to accept the printed number.
        answer = f"{exercise.answer:.{4 if exercise.within > 1e-3 else 12}g}"
    return Card("note", f"Solution: {answer}.", exercise.why, markup=True)


def progress(lesson: int | str) -> Card:
    """Which of the exercises that this kernel has checked are done.

    A blank calls `check` too, so after a run of every cell these are the ones that the notebook
    poses, whatever an instructor has added or cut.
    """
    if lesson not in [*range(100), *ascii_uppercase]:
        expected = "a lesson's number, from 0 to 99, or an appendix's capital letter"
        raise ValueError(f"lesson must be {expected}, not {lesson!r}")
    groups = {"correct": "done", "wrong": "tried", "unattempted": "untried"}
    own = [name for name in latest if EXERCISES[name].lesson in (lesson, None)]
    names = {word: [n for n in own if latest[n] == status] for status, word in groups.items()}
    names["from other lessons"] = [f"{n} ({groups[latest[n]]})" for n in latest if n not in own]
    rows = [(heading, ", ".join(group)) for heading, group in names.items() if group]
    count = f"{len(names['done'])} of {len(own)} checked exercises done" if own else "none checked"
    text = "An exercise counts once its cell has run in this kernel. Run All Cells counts them all."
    title = f"Appendix {lesson}" if isinstance(lesson, str) else f"Lesson {lesson:02}"
    return Card("note", f"{title}: {count}.", text, rows)
