"""The experiments behind the primer's predictions."""

import re

import numpy as np
import pytest
from scipy import stats

from tests.helpers.experiments import find_root, register_experiment
from tests.helpers.lessons import get_cells


@register_experiment
def which_axis():
    X = np.ones((100, 4))
    assert X.mean(axis=1).shape == (100,)
    return {(100,): "a", (4,): "b", (): "c"}[X.mean(axis=0).shape]


@register_experiment
def column_minus_vector():
    return (np.ones(5) - np.ones((5, 1))).size


@register_experiment
def shared_entries():
    (lines,) = re.findall(r"```python\n(.*?)```", "".join(c.source for c in get_cells("A")), re.S)
    variables = {"np": np}
    exec(lines, variables)
    return variables["a"].sum()


@register_experiment
def product_entry():
    A, B = np.array([[1, 2], [3, 4]]), np.array([[0, 5], [1, 2]])
    assert ((A * B)[0, 1], (B @ A)[0, 1], (A @ B)[1, 0]) == (10, 20, 4)
    return (A @ B)[0, 1]


@register_experiment
def singular_entry():
    return find_root(lambda s: np.linalg.det([[2, 3], [4, s]]), -100, 100)


@register_experiment
def larger_eigenvalue():
    return np.linalg.eigvalsh([[7, 2], [2, 4]]).max()


@register_experiment
def definite_or_not():
    A = np.array([[4, -2], [-2, 1]])
    least = min(x @ A @ x for x in np.mgrid[-5:6, -5:6].reshape(2, -1).T if x.any())
    return {1: "a", 0: "b", -1: "c"}[np.sign(least)]


@register_experiment
def expected_prize():
    return np.mean([10] + 3 * [2] + 6 * [0])


@register_experiment
def mean_of_nine():
    means = np.random.default_rng(0).normal(0, 12, (100_000, 9)).mean(axis=1)
    return pytest.approx(means.std(), rel=0.01)


@register_experiment
def uniform_density():
    return stats.uniform(0, 0.2).pdf(0.1)


@register_experiment
def modulus_of_square():
    return abs((3 - 4j) ** 2)


@register_experiment
def recurrence_constant():
    x = [1, 4]
    for _ in range(40):
        x.append(3 * x[-1] - 2 * x[-2])
    return x[40] / (x[41] / x[40]) ** 40


@register_experiment
def recurrence_fate():
    x = [1, 1]
    for _ in range(40):
        x.append(x[-1] - 2 * x[-2])
    late = np.array(x[-10:])
    grows, oscillates = abs(late).max() > 1, late.min() < 0 < late.max()
    return {(False, True): "a", (True, False): "b", (True, True): "c"}[grows, oscillates]
