"""A user's f, gradient and rule, wrapped so that they return floats and cannot change x."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .arguments import Function, Point

DOMAIN_ERRORS = ArithmeticError, ValueError  # The math module raises these for inf and NaN.


class FormError(TypeError, ValueError):
    """f or grad does not take or return what it should. `reason` is the fault code."""

    def __init__(self, message: str, reason: str = "wrong_form") -> None:
        super().__init__(message)
        self.reason = reason


def wrap_objective(f: Any, grad: Any, x: Point, args: Any = ()) -> tuple[Function, Any]:
    """f and grad as functions of x alone, which give NaN where they have no real value."""
    args = args if isinstance(args, tuple) else (args,)
    require_form(f, "f", x, args)
    if grad is not None:
        require_form(grad, "grad", x, args)

    def value(x: Point) -> float:
        try:
            result = f(x.copy(), *args)
        except DOMAIN_ERRORS:
            return math.nan
        return float(result) if isinstance(result, float) else to_real(result).item()

    def gradient(x: Point) -> Point:
        try:
            return to_real(grad(x.copy(), *args))
        except DOMAIN_ERRORS:
            return x * math.nan

    return value, None if grad is None else gradient


def to_real(result: Any) -> Any:
    array = np.array(result)
    if array.dtype != float:
        array = np.full(array.shape, math.nan) if array.dtype.kind == "c" else array.astype(float)
    return array[()]


def get_real_shape(result: Any) -> tuple[int, ...] | None:
    """None for anything that is not an array of real numbers."""
    try:
        return None if np.asarray(result).dtype.kind in "cSU" else to_real(result).shape
    except TypeError, ValueError:
        return None


def require_form(function: Any, role: str, x: Point, args: tuple[Any, ...]) -> None:
    """Check its signature and its result at x. An error inside it propagates unchanged."""
    if not callable(function):
        raise TypeError(f"{role} must be a function, not {type(function).__name__}")
    name = getattr(function, "__name__", "")
    name = name if name.isidentifier() else role
    require_parameters(function, name, x, args)
    try:
        result = function(x.copy(), *args)
    except ArithmeticError:
        return
    if result is None:
        raise FormError(f"{role} returned None: is its `return` missing?", "missing_return")

    def has_expected_form(part: Any) -> bool:
        shape = get_real_shape(part)
        return shape == x.shape if role == "grad" else shape is not None and math.prod(shape) == 1

    if has_expected_form(result):
        return
    shape = get_real_shape(result)
    expected = "one number" if role == "f" else f"one array with the shape of x, {x.shape}"
    actual = f"{result!r:.60}" if shape is None or isinstance(result, tuple) else f"shape {shape}"
    message = f"{role} returned {actual}, but must return {expected}."
    call = f"{name}(x{', *args' * bool(args)})"
    if wrappers := [
        wrapper.format(call)
        for wrapper, part in list_parts(result).items()
        if has_expected_form(part)
    ]:
        prefix = f"{role}=lambda x{', *args' * bool(args)}: "
        raise FormError(
            f"{message} Wrap it: {' or '.join(prefix + wrapper for wrapper in wrappers[:3])}"
        )
    if len(shape or ()) > max(1, x.ndim):
        hint = "Broadcasting a column of shape (m, 1) with a vector of shape (m,) gives a matrix."
        raise FormError(f"{message} {hint}", "broadcast")
    raise FormError(message)


def list_parts(result: Any) -> dict[str, Any]:
    """The parts of a result, each under a template of the code that extracts it."""
    if isinstance(result, dict):
        keys, joined = list(result), "np.hstack([*{}.values()])"
    elif isinstance(result, tuple) or (isinstance(result, list) and get_real_shape(result) is None):
        keys, joined = list(range(len(result))), "np.hstack({})"
    else:
        return {} if get_real_shape(result) is None else {"np.ravel({})": np.ravel(result)}
    parts = {"{}" + f"[{key!r}]".replace("{", "{{").replace("}", "}}"): result[key] for key in keys}
    shapes = [get_real_shape(part) for part in parts.values()]
    if shapes and all(shape is not None and len(shape) < 2 for shape in shapes):
        parts[joined] = np.hstack(list(parts.values()))
    return parts


def require_parameters(function: Any, name: str, x: Point, args: tuple[Any, ...]) -> None:
    try:
        signature = inspect.signature(function)
    except ValueError:  # A built-in with no signature. A bad call raises its own error.
        return
    try:
        signature.bind(x, *args)
    except TypeError:
        names = [p.name for p in signature.parameters.values() if p.default is p.empty]
        received = f"the whole point{f' and {len(args)} more from args' * bool(args)}"
        message = f"{name} takes ({', '.join(names)}), but is given {received}."
        if 1 < x.size <= len(names):
            call = f"{name}({', '.join(['*p', *names[x.size :]])})"
            coordinates = ", ".join(names[: x.size])
            message += f" If {coordinates} are its coordinates, wrap it: lambda p: {call}."
        if len(names) > 1:
            point, data = names[0], ", ".join(names[1:]) + "," * (len(names) == 2)
            message += f" If {point} is the whole point, pass args=({data})."
        raise FormError(message) from None


def wrap_rule(rule: Callable[..., Any]) -> Callable[..., Point]:
    """The rule, called on a copy of x so that it cannot rewrite the path, and checked for shape."""

    def update(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        result = rule(x.copy(), g, step, memory)
        if result is None:
            raise TypeError("rule returned None: is its `return` missing?")
        if (result := to_real(result)).shape != x.shape:
            raise ValueError(f"rule returned shape {result.shape} for a point of shape {x.shape}")
        return result

    return update


def cache_last_call(function: Callable[[Point], Any]) -> Callable[[Point], Any]:
    """The function, with its result cached for consecutive calls at the same point."""
    cache: list[Any] = [None, None]

    def call_cached(x: Point) -> Any:
        if (key := x.tobytes()) != cache[0]:
            cache[:] = key, function(x)
        return cache[1]

    return call_cached
