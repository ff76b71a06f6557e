"""Reverse-mode automatic differentiation on arrays: the engine of lesson 13.

An operation returns its value and, for each operand, a vector-Jacobian product (VJP): the function
from the adjoint g of the value to that operand's share of it.
"""

from collections.abc import Callable
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from .core.tensor_guards import ArrayLike, ProtectedResult, copy_floats, require_one_number

Array = np.ndarray
SparseShare = tuple[Array, Array]  # flat indices into an operand, and the shares of those entries
VJP = Callable[[Array], Array | SparseShare]
Operation = Callable[[Array, Array], tuple[Array, VJP, VJP]]


def power(a: Array, b: Array) -> tuple[Array, VJP, VJP]:
    # Adding the comparisons keeps 0 × ∞ out of the derivatives of a**0 and 0**b, which are 0.
    c = a**b
    return c, lambda g: g * b * a ** (b - 1 + (b == 0)), lambda g: g * c * np.log(a + (a == 0))


def matmul(a: Array, b: Array) -> tuple[Array, VJP, VJP]:
    c = a @ b
    if b.ndim == 1:
        return c, lambda g: g[..., None] * b, lambda g: g.ravel() @ a.reshape(g.size, b.size)
    if a.ndim == 1:
        return c, lambda g: (b @ g[..., None])[..., 0], lambda g: a[:, None] * g[..., None, :]
    return c, lambda g: g @ b.mT, lambda g: a.mT @ g


def operator(symbol: str, operation: Operation) -> tuple[Callable[..., Tensor], ...]:
    """The methods for a tensor on the left of the symbol, and for one on its right."""

    def apply(left: Any, right: Any) -> Tensor:
        a = left.take_snapshot() if isinstance(left, Tensor) else (left := copy_floats(left))
        b = right.take_snapshot() if isinstance(right, Tensor) else (right := copy_floats(right))
        result, to_left, to_right = operation(a, b)
        return Computed(symbol, result, (left, to_left), (right, to_right))

    return apply, lambda right, left: apply(left, right)


class Tensor(ArrayLike):
    """An array that records what is computed from it. Made by `Tensor(array)`, it is a leaf."""

    def __init__(self, array: Any) -> None:
        self.data = copy_floats(array)
        self.shape = self.data.shape
        self.grad = np.zeros(self.shape)
        self.edges: list[tuple[Tensor, VJP]] = []

    __add__, __radd__ = operator("+", lambda a, b: (a + b, lambda g: g, lambda g: g))
    __sub__, __rsub__ = operator("-", lambda a, b: (a - b, lambda g: g, lambda g: -g))
    __mul__, __rmul__ = operator("*", lambda a, b: (a * b, lambda g: g * b, lambda g: g * a))
    __truediv__, __rtruediv__ = operator(
        "/", lambda a, b: (a / b, lambda g: g / b, lambda g: -g * (a / b) / b)
    )
    __pow__, __rpow__ = operator("**", power)
    __matmul__, __rmatmul__ = operator("@", matmul)

    def __neg__(self) -> Tensor:
        return Computed("neg", -self.take_snapshot(), (self, lambda g: -g))

    def exp(self) -> Tensor:
        result = np.exp(self.take_snapshot())
        return Computed("exp", result, (self, lambda g: g * result))

    def log(self) -> Tensor:
        x = self.take_snapshot()
        return Computed("log", np.log(x), (self, lambda g: g / x))

    def sqrt(self) -> Tensor:
        result = np.sqrt(self.take_snapshot())
        return Computed("sqrt", result, (self, lambda g: g / (2 * result)))

    def sin(self) -> Tensor:
        x = self.take_snapshot()
        return Computed("sin", np.sin(x), (self, lambda g: g * np.cos(x)))

    def cos(self) -> Tensor:
        x = self.take_snapshot()
        return Computed("cos", np.cos(x), (self, lambda g: -g * np.sin(x)))

    def tanh(self) -> Tensor:
        result = np.tanh(self.take_snapshot())
        return Computed("tanh", result, (self, lambda g: g * (1 - result * result)))

    def relu(self) -> Tensor:
        result = np.maximum(self.take_snapshot(), 0.0)
        return Computed("relu", result, (self, lambda g: np.where(result == 0.0, 0.0, g)))

    def abs(self) -> Tensor:
        x = self.take_snapshot()
        return Computed("abs", np.abs(x), (self, lambda g: g * np.sign(x)))

    __abs__ = abs

    def sum(self, axis: Any = None, keepdims: bool = False) -> Tensor:
        shape, totals = self.shape, self.take_snapshot().sum(axis, keepdims=True)
        result = totals if keepdims else totals.squeeze(axis)
        return Computed("sum", result, (self, lambda g: np.full(shape, g.reshape(totals.shape))))

    def mean(self, axis: Any = None, keepdims: bool = False) -> Tensor:
        total = self.sum(axis, keepdims)
        return total / (prod(self.shape) / prod(total.shape))

    @cached_property
    def flat_indices(self) -> Array:
        return np.arange(prod(self.shape)).reshape(self.shape)

    def __getitem__(self, index: Any) -> Tensor:
        taken = self.flat_indices[index]
        return Computed("index", self.take_snapshot(index), (self, lambda g: (taken, g)))

    def reshape(self, *shape: Any) -> Tensor:
        result = self.take_snapshot().reshape(*shape)
        return Computed("reshape", result, (self, lambda g: g.reshape(self.shape)))

    @property
    def T(self) -> Tensor:
        return Computed("T", self.take_snapshot().T, (self, lambda g: g.T))

    def backward(self) -> None:
        """Add the gradient of this number to the `.grad` of every leaf that it came from."""
        for tensor, g in adjoints(self).items():
            if not tensor.edges:
                tensor.grad = np.array(g if tensor.grad is None else tensor.grad + g, float)


class Computed(ProtectedResult, Tensor):
    """The result of an operation. It has an edge to each operand that is a tensor."""

    def __init__(self, name: str, result: Array, *operands: tuple[Any, VJP]) -> None:
        self.name, self._result, self.shape, self.operands = name, result, result.shape, operands
        self.edges = [edge for edge in operands if isinstance(edge[0], Tensor)]


def backward_order(output: Tensor) -> list[Tensor]:
    """The output and all that it came from, each tensor after every tensor that uses it."""
    uses, found = dict[Tensor, int](), [output]
    for tensor in found:  # the list grows as it is read
        for operand, _ in tensor.edges:
            if operand in uses:
                uses[operand] += 1
            else:
                uses[operand] = 1
                found.append(operand)
    order = [output]
    for tensor in order:
        for operand, _ in tensor.edges:
            uses[operand] -= 1
            if uses[operand] == 0:
                order.append(operand)
    return order


def unbroadcast(g: Array, shape: tuple[int, ...]) -> Array:
    """Sum g over the axes along which an array of this shape was repeated."""
    if g.shape == shape:
        return g
    if g.ndim > len(shape):
        g = g.sum(tuple(range(g.ndim - len(shape))))
    if g.shape != shape:
        g = g.sum(tuple(i for i, n in enumerate(shape) if n == 1), keepdims=True)
    return g


def scatter_shares(shares: list[SparseShare], shape: tuple[int, ...]) -> Array:
    """Add up the shares from indexing. An entry that was taken twice gets two of them."""
    total = np.zeros(prod(shape))
    for taken, g in shares:
        np.add.at(total, taken, g)
    return total.reshape(shape)


def adjoints(output: Tensor) -> dict[Tensor, Array]:
    """The backward pass: the derivative of the output with respect to each tensor in its graph."""
    require_one_number(output)
    adjoint, sparse = {output: np.ones(output.shape)}, dict[Tensor, list[SparseShare]]()
    for tensor in backward_order(output):
        if tensor in sparse:
            share = scatter_shares(sparse[tensor], tensor.shape)
            adjoint[tensor] = adjoint[tensor] + share if tensor in adjoint else share
        for operand, vjp in tensor.edges:
            if isinstance(product := vjp(adjoint[tensor]), tuple):
                sparse.setdefault(operand, []).append(product)
            else:
                share = unbroadcast(product, operand.shape)
                adjoint[operand] = adjoint[operand] + share if operand in adjoint else share
    return adjoint


def value(f: Callable[..., Tensor]) -> Callable[..., float]:
    """From a function of a tensor, the function from a point to its value."""
    return lambda x, *args: require_one_number(f(Tensor(x), *args))


def grad(f: Callable[..., Tensor]) -> Callable[..., Array]:
    """From a function of a tensor, the function from a point to its gradient."""

    def gradient(x: Any, *args: Any) -> Array:
        leaf = Tensor(x)
        if (g := adjoints(f(leaf, *args)).get(leaf)) is None:
            raise TypeError("no graph leads from f's argument to its result: did .data cut it?")
        return np.array(g, float)[()]

    return gradient
