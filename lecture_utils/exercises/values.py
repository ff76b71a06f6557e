"""Convert, compare and format the arguments and results of a learner's function."""

import reprlib
from typing import Any

import numpy as np

from ..core.cards import format_value
from .execution import MAX_RESULT_SIZE

ROUNDING_TOLERANCE = 1e-9  # Relative. Far above float64 rounding, and far below any mistake.


def to_float_array(value: object) -> np.ndarray:
    """Real numbers only. A plain cast would also accept text, None and complex numbers."""
    array = np.asarray(value)
    if array.size > MAX_RESULT_SIZE:
        raise ValueError(f"{array.size} entries are more than the limit of {MAX_RESULT_SIZE}")
    if array.dtype.kind == "c" and (abs(array.imag) <= ROUNDING_TOLERANCE * abs(array).max()).all():
        array = array.real  # `np.linalg.eigvals` can leave rounding error in imaginary parts.
    if array.dtype.kind in "biuf":
        return array.astype(float)
    if array.dtype.kind == "O":
        return np.reshape([float(entry + 0) for entry in array.flat], array.shape)
    raise TypeError(f"expected real numbers, got dtype {array.dtype}")


def to_integers_if_exact(value: Any) -> Any:
    """A float array of small whole numbers as an integer array. Anything else as it is."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        is_exact = (value == value.round()) & (abs(value) < 100)  # Their powers do not overflow.
        return value.astype(int) if is_exact.all() else value
    return value


def is_close(actual: np.ndarray | None, expected: np.ndarray | None, tolerance: float) -> bool:
    """Whether the shapes are equal and the entries agree to a relative tolerance."""
    if actual is None or expected is None:
        return False
    if actual.shape != expected.shape:
        return actual.size == expected.size == 0
    if actual.tobytes() == expected.tobytes():
        return True
    # An entry that should be 0 is allowed the rounding error of the largest entry, or of 1e-3.
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1e-3)
    return np.allclose(actual, expected, tolerance, ROUNDING_TOLERANCE * scale, equal_nan=True)


def is_mutated(before: Any, after: Any) -> bool:
    """Whether an argument differs from its copy, at any depth of lists, tuples and dicts."""
    if isinstance(before, dict):
        return not isinstance(after, dict) or is_mutated([*before.items()], [*after.items()])
    if isinstance(before, list | tuple):
        has_same_length = type(after) is type(before) and len(after) == len(before)
        return not has_same_length or any(map(is_mutated, before, after, strict=True))
    if not isinstance(before, np.ndarray | np.number | int | float):
        return False  # Other objects, such as a random generator, have state that may advance.
    try:  # Adding h and subtracting it again is not a mutation, so allow for rounding.
        return not is_close(to_float_array(after), to_float_array(before), ROUNDING_TOLERANCE)
    except TypeError, ValueError, OverflowError:
        return not np.array_equal(before, after)


def format_inline(value: Any, depth: int = 3) -> str:
    """Any argument or result on one line of bounded length."""
    if callable(value) or hasattr(value, "formula"):
        return str(getattr(value, "formula", "a function"))
    if isinstance(value, np.random.Generator):
        return "a seeded random generator"
    if isinstance(value, list | tuple) and depth:
        items = [format_inline(item, depth - 1) for item in value[:8]]
        return "[" + ", ".join(items) + ", …" * (len(value) > 8) + "]"
    try:
        is_numeric = isinstance(value, np.ndarray | np.number | float)
        if is_numeric and np.asarray(value).dtype.kind in "fi":
            return format_value(np.asarray(value), 7)  # Enough digits to show a difference of 1e-6.
        return " ".join(reprlib.repr(value).split())
    except ValueError:  # An integer with more digits than Python will print.
        return "a huge number"
