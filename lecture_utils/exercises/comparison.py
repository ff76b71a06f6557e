"""A function's result beside the solution's on one case, and the table that shows the two."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .execution import describe_error, run_with_timeout
from .kinds import Case, Code
from .values import format_inline, is_close, is_mutated

type Row = tuple[str, str]


class Comparison:
    """Runs `function` on the case. `actual` is None if its result has no numbers to compare."""

    def __init__(self, exercise: Code, function: Callable[..., Any], case: Case) -> None:
        self.exercise, self.case = exercise, case
        self.outcome = run_with_timeout(exercise.apply_driver(function), *case.arguments)
        self.actual = self.extract_numbers(self.outcome.value)
        self.agrees = self.is_close(self.actual, case.expected)
        pairs = enumerate(zip(case.arguments, self.outcome.arguments))
        self.mutated_indexes = [index for index, pair in pairs if is_mutated(*pair)]
        self.passes = self.agrees and not self.mutated_indexes

    @property
    def is_finite(self) -> bool:
        return self.actual is not None and bool(np.isfinite(self.actual).all())

    @property
    def has_expected_shape(self) -> bool:
        return self.actual is not None and self.actual.shape == self.case.expected.shape

    def extract_numbers(self, result: Any) -> Any:
        try:
            return self.exercise.extract_numbers(result, self.case.arguments)
        except Exception:  # A result can be any object.
            return None

    def is_close(self, actual: Any, expected: Any) -> bool:
        return is_close(actual, expected, self.exercise.within)

    def get_size(self) -> int:
        """The amount that a reader must work through: the input's text and the result's entries."""
        return sum(len(format_inline(a)) for a in self.case.arguments) + self.case.expected.size

    def format_rows(self) -> list[Row]:
        """The input, the expected and actual results, and any argument that was mutated."""
        exercise, case, outcome = self.exercise, self.case, self.outcome
        names = list(inspect.signature(exercise.apply_driver(exercise.answer)).parameters)
        arguments = list(zip(names, case.arguments))
        rows = [(name, format_inline(value)) for name, value in arguments]
        shapes = [f"{name} {value.shape}" for name, value in arguments if hasattr(value, "shape")]
        if shapes and isinstance(outcome.error, ValueError):  # numpy's error for unequal shapes.
            rows.append(("shapes", ", ".join(shapes)))
        label = exercise.measured
        expected = self.format_result(case.result, case.expected if label else case.result)
        rows.append((f"expected {label}".strip(), expected))
        if self.actual is not None and not isinstance(case.result, str):
            rows.append((f"yours {label}".strip(), self.format_result(outcome.value, self.actual)))
        elif not outcome.error:
            rows.append(("yours", format_inline(outcome.value)))
        rows += self.format_difference()
        for index in self.mutated_indexes:
            rows.append((f"{names[index]} afterwards", format_inline(outcome.arguments[index])))
        return rows

    def format_result(self, result: Any, numbers: Any) -> str:
        describe = self.exercise.words
        return describe(result, *self.case.arguments) if describe else format_inline(numbers)

    def format_difference(self) -> list[Row]:
        actual, expected = self.actual, self.case.expected
        if actual is None or self.exercise.measure:
            return []
        if actual.shape != expected.shape:
            return [("shapes", f"expected {expected.shape}, yours {actual.shape}")]
        for index, pair in enumerate(zip(actual, expected) if expected.size > 1 else ()):
            if not self.is_close(*pair):
                text = "yours {}, expected {}".format(*map(format_inline, pair))
                return [(f"first difference, at [{index}]", text)]
        return []

    def format_output(self) -> str:
        """The error, and the first lines that were printed."""
        error, printed = self.outcome.error, self.outcome.output.splitlines()[:8]
        lines = [describe_error(error)] if error else []
        return "\n".join([*lines, "It printed:", *printed] if printed else lines)
