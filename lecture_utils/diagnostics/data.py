"""Finding the arrays that a user's function reads."""

import inspect
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np


def list_references(name: str, value: Any) -> dict[str, Any]:
    """By name, the items of a tuple or dict, or the variables that a callable has bound."""
    if isinstance(value, tuple | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {f"{name}[{key!r}]": item for key, item in items}
    if isinstance(value, partial):
        call = inspect.signature(value.func).bind_partial(*value.args, **value.keywords)
        return {f"{name}.func": value.func, **call.arguments}
    if inspect.ismethod(value):
        return {f"{name}.__func__": value.__func__, **getattr(value.__self__, "__dict__", {})}
    if inspect.isfunction(value):
        nonlocals, global_variables, *_ = inspect.getclosurevars(value)
        defaults = {key: p.default for key, p in inspect.signature(value).parameters.items()}
        return {**global_variables, **nonlocals, **defaults}
    return {}


def find_arrays(**roots: Any) -> list[tuple[str, np.ndarray]]:
    """The name and value of each numeric array that can be reached from `roots`."""
    queue, visited, arrays = list(roots.items()), set(), []
    for name, value in queue:
        if id(value) in visited:
            continue
        visited.add(id(value))
        # Skip data that are not numeric, and a callable that cannot be inspected.
        with suppress(TypeError, ValueError):
            if isinstance(value, list | np.ndarray) or hasattr(type(value), "iloc"):
                numeric = value.select_dtypes("number") if hasattr(value, "columns") else value
                arrays.append((name, np.atleast_1d(np.asarray(numeric, dtype=float))))
            else:
                queue += list_references(name, value).items()
    return arrays
