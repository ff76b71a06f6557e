"""The experiments behind lesson 13's predictions."""

import numpy as np

from lecture_utils.autodiff import Tensor, grad
from tests.helpers.experiments import differentiate, register_experiment, select_nearest
from tests.helpers.lessons import get_variables


@register_experiment
def sum_over_paths():
    return differentiate(lambda x2: get_variables(13)["f"]([3, x2]), 2)


@register_experiment
def path_count():
    """At 1 every local derivative is 1, so the derivative counts the paths."""

    def squarings(x):
        for _ in range(30):
            x = x * x
        return x

    return select_nearest(differentiate(squarings, 1), a=60, b=900, c=1e9)


@register_experiment
def reverse_cost():
    def ratio(n):
        output = sum(leaf * leaf for leaf in map(get_variables(13)["Node"], range(n))).tanh()
        order, todo = set(), [output]
        while todo:
            order.add(node := todo.pop())
            todo += [operand for operand, _ in node.edges if operand not in order]
        return sum(len(node.edges) for node in order) / sum(bool(node.edges) for node in order)

    return select_nearest(ratio(1000) / ratio(10), a=1, b=100, c=10_000)


@register_experiment
def fork_too_early():
    lesson = get_variables(13)
    x1, x2 = lesson["Node"](3), lesson["Node"](2)
    output = lesson["f"]([x1, x2])
    (u, _), (v, _) = output.edges
    return lesson["backward_pass"]([output, u, v, x1, x2], lesson["pass_back"])[x2]


@register_experiment
def repeated_entry():
    weights = np.array([[1, 2, 3], [4, 5, 6]])
    found = [
        differentiate(lambda t, e=e: np.sum(weights * (t * e + np.ones((2, 3)))), 0)
        for e in np.eye(3)
    ]
    offered = {"a": (1, 2, 3), "b": (2.5, 3.5, 4.5), "c": (5, 7, 9)}
    return next(letter for letter, adjoint in offered.items() if np.allclose(found, adjoint))


@register_experiment
def backward_twice():
    w = Tensor(3)
    for _ in range(2):
        (w * w).backward()
    return w.grad


@register_experiment
def two_kinks():
    return {0: "a", 1: "b"}.get(grad(lambda x: x.relu() - (-x).relu())(0), "c")
