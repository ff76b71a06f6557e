"""Guards that make a `Tensor` raise an error where its gradient would be wrong.

A graph shares no array with its user. An operation copies a constant and reads a tensor through
`take_snapshot`, so no change to `.data`, or to any view or alias of it, reaches a VJP.
"""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

MIN_SHARED_SIZE = 4096  # Entries. A smaller leaf is quicker to copy than to compare with a copy.


def copy_floats(array: Any) -> np.ndarray:
    """A float64 copy of a number or an array of real numbers."""
    try:
        converted = np.asarray(array)
    except ValueError as error:
        raise ValueError(
            f"a Tensor holds one array, but the parts of {array!r:.60} have different shapes. For "
            "parameters such as [W, b], make a leaf of each, W, b = Tensor(W), Tensor(b), then "
            "call loss.backward() and read W.grad and b.grad. For grad(f) or value(f), join them, "
            "x = np.append(W, b), and split x inside f: x[:W.size].reshape(W.shape), x[W.size:]"
        ) from error
    if converted.dtype.kind not in "biuf":
        raise TypeError(f"a Tensor works with real numbers and arrays of them, not {array!r:.60}")
    return converted.astype(float)


class ArrayLike:
    """A tensor's Python and numpy protocols, and the snapshots of its data."""

    data: np.ndarray
    shape: tuple[int, ...]
    edges: list[Any]
    _snapshot = b""  # The bytes of a leaf's `.data` when an operation last read it.
    # With these, an array or a Series on the left of an operator defers to the tensor's method.
    __array_priority__ = __pandas_priority__ = 10_000

    def take_snapshot(self, index: Any = ...) -> np.ndarray:
        """The current values at `index`, in an array that no later change to `.data` reaches."""
        data = np.asarray(self.data, float)
        if data.shape != self.shape:
            raise ValueError(
                f"this leaf was made with shape {self.shape}, but its .data now has shape "
                f"{data.shape}. Check the update that set .data, or make a new Tensor"
            )
        if index is not ...:
            return np.array(data[index])
        if data.size < MIN_SHARED_SIZE:
            return data.copy()
        # Uses of an unchanged leaf share one buffer, or a loop would hold a copy for each of them.
        if (current := data.tobytes()) != self._snapshot:
            self._snapshot = current
        return np.ndarray(self.shape, float, self._snapshot)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a Tensor of shape () is unsized: it has no rows to count or loop over")
        return self.shape[0]

    def __iter__(self: Any) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"Tensor({np.array2string(np.asarray(self.data), separator=', ', prefix='Tensor(')})"

    def __format__(self, format_spec: str) -> str:
        return format(self.data, format_spec) if format_spec else repr(self)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "this would turn a Tensor into plain numbers, and drop its graph. Use the Tensor's own "
            "operators and methods, or x.data for the numbers alone. The methods are exp, log, "
            "sqrt, sin, cos, tanh, relu, abs, sum, mean and reshape, as in x.exp()"
        )

    __array_function__ = __float__ = __int__ = __array__

    def __bool__(self, *_: Any) -> NoReturn:
        raise TypeError("a comparison has no gradient, so compare the numbers: x.data > 0")

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__
    __hash__ = object.__hash__

    def __isub__(self, other: Any) -> Any:
        if self.edges or isinstance(other, ArrayLike):
            return NotImplemented  # Python then computes a new tensor, as in `total += term`.
        raise TypeError("to change a leaf, change its numbers: w.data -= step * w.grad")

    __iadd__ = __imul__ = __itruediv__ = __isub__


class ProtectedResult(ArrayLike):
    """The guards of a tensor that an operation computed. Its graph holds `_result`."""

    _result: np.ndarray
    _data: np.ndarray | None = None  # The user's copy of `_result`, made on first access.

    @property
    def data(self) -> np.ndarray:
        if self._data is None:
            self._data = np.array(self._result)
        return self._data

    @data.setter
    def data(self, array: Any) -> None:
        self._data = copy_floats(array)

    def take_snapshot(self, index: Any = ...) -> np.ndarray:
        """The result at `index`, unless `.data` now differs from it there."""
        values = self._result if index is ... else self._result[index]
        if (data := self._data) is None:
            return values
        if data.shape != self.shape or data[index].tobytes() != values.tobytes():
            raise ValueError(
                "the .data of this computed tensor was changed, and its graph cannot record that. "
                "Compute a new tensor: h = h - c in place of h.data -= c, or h = h * mask"
            )
        return values

    def raise_grad_error(self, *_: Any) -> NoReturn:
        # Otherwise `w = w - step * w.grad` would run, and keep every iteration in its graph.
        raise AttributeError(
            "this tensor was computed from others, and only a leaf, made by Tensor(array), has a "
            ".grad. Update a leaf with w.data -= step * w.grad. For any other tensor h, the "
            "derivative of the loss is adjoints(loss)[h]"
        )

    grad: Any = property(raise_grad_error, raise_grad_error)


def require_one_number(output: Any) -> float:
    """The value of `output`, which must be a tensor with one entry."""
    if not isinstance(output, ArrayLike):
        raise TypeError(f"f must return a Tensor computed from its argument, not {output!r:.60}")
    if (values := output.take_snapshot()).size != 1:
        raise ValueError(
            f"a gradient needs one number, but this tensor has shape {output.shape}. "
            "Take its .sum() or .mean(), or one entry"
        )
    return float(values.item())
