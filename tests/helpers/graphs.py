"""Seeded random graphs, as programs that any library of tensors can run."""

import operator

import numpy as np

# Any two of these broadcast together.
SHAPES = [(), (1,), (3,), (1, 3), (3, 1), (3, 3), (2, 1, 3), (2, 3, 3), (2, 1, 1, 1)]
UNARY = [
    lambda x: -x,
    lambda x: x.tanh(),
    lambda x: x.tanh().exp(),
    lambda x: (x * x + 1).log(),
    lambda x: (x + 0.123).relu(),  # Offset from 0, where finite differences are invalid.
    lambda x: (x + 0.123).abs(),
    lambda x: (x * x + 1).sqrt(),
    lambda x: x.sin(),
    lambda x: x.cos(),
    lambda x: x**2,
    lambda x: 1.5 ** x.tanh(),
    lambda x: 2 - x / 3,
    lambda x: x.sum(),
    lambda x: x.mean(),
    lambda x: x.reshape(-1)[[0, -1, 0]],
    lambda x: x[None],
]
ON_ARRAYS = [
    lambda x: x.sum(0),
    lambda x: x.mean(-1),
    lambda x: x.sum(-1, keepdims=True),
    lambda x: x.mean(tuple(range(len(x.shape))), keepdims=True),
    lambda x: x[-1],
    lambda x: x[..., [0, 0, -1]],
    lambda x: x[..., :1],
    lambda x: x[np.arange(len(x)) == 0],
    lambda x: x[[0, -1, 0], [0, 0, 0]],
    lambda x: x.T if len(x.shape) == 2 else x,
]
BINARY = [
    operator.add,
    operator.sub,
    operator.mul,
    operator.matmul,
    operator.matmul,
    lambda a, b: a / (b * b + 1),
    lambda a, b: (a * a + 1) ** (b / (b * b + 1)),
]


def make_leaves(seed):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=SHAPES[i]) for i in rng.integers(len(SHAPES), size=4)]


def evaluate_graph(seed, tensors, constant=np.asarray):
    """Return a scalar from 25 random operations on earlier results, skipping invalid shapes."""
    rng, nodes = np.random.default_rng([seed, 1]), list(tensors)

    def pick(items):
        return items[rng.integers(len(items))]

    while len(nodes) < 25 + len(tensors):
        operation, operands = pick(UNARY + ON_ARRAYS + 3 * BINARY), [pick(nodes)]
        if operation in BINARY:
            array = constant(rng.normal(size=pick(SHAPES)))
            operands.insert(rng.integers(2), pick([array, pick(nodes), pick(nodes)]))
        if operation in UNARY or is_valid_operation(operation, operands):
            result = operation(*operands)
            nodes.append(result if abs(result.data).max() < 10 else result / 1000)
    return sum((node * constant(rng.normal(size=node.shape))).sum() for node in nodes)


def is_valid_operation(operation, operands):
    try:
        operation(*(np.ones(operand.shape) for operand in operands))
    except ValueError, IndexError, TypeError:
        return False
    return all(operand.shape for operand in operands) or operation in BINARY
