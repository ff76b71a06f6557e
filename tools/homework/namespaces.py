"""Keep a student's variables apart from those of the given cells and the tests."""

import builtins
import re
import symtable
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager


@cache
def get_bound_names(source: str) -> list[str]:
    """The global names that a cell assigns, defines or imports."""
    table = symtable.symtable(TransformerManager().transform_cell(source), "cell", "exec")
    return [s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()]


class Namespaces:
    """The course's cells see only those of the student's names that the solutions also bind.
    The student's cells see the names of the given cells, and never those of a test."""

    def __init__(self, student: dict[str, Any], course: dict[str, Any]) -> None:
        self.student, self.course = student, course
        self.answer_names: set[str] = set()
        # A given name that would replace one of the student's, or a builtin, is deferred until
        # a later cell of theirs mentions it. So the functions that they wrote earlier still work.
        self.deferred: dict[str, Any] = {}

    @contextmanager
    def select(self, role: str, source: str, answer_names: list[str]) -> Iterator[dict[str, Any]]:
        """The globals in which to run a cell whose `role` is "student", "given" or "test"."""
        previous_names = set(self.course)
        if role == "student":
            for name in self.deferred.keys() & set(re.findall(r"\w+", source)):
                self.student[name] = self.deferred.pop(name)
        try:
            yield self.student if role == "student" else self.course
        finally:
            if role == "student":
                self.answer_names.update(answer_names)
                self.course |= {n: self.student[n] for n in self.answer_names & self.student.keys()}
            elif role == "given":
                for name in self.course.keys() - (previous_names - set(get_bound_names(source))):
                    in_use = name in self.student or hasattr(builtins, name)
                    (self.deferred if in_use else self.student)[name] = self.course[name]
