"""The engine against central differences and the course's own gradients, and what it refuses."""

import functools
import gc
import itertools
import math
import operator
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from lecture_utils import autodiff, gradient_descent, losses
from lecture_utils.autodiff import Tensor, adjoints, grad, value
from tests.helpers import graphs


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_against_central_differences(seed):
    arrays, rng = graphs.make_leaves(seed), np.random.default_rng(seed)
    leaves, moves = [Tensor(a) for a in arrays], [rng.normal(size=a.shape) for a in arrays]
    graphs.evaluate_graph(seed, leaves).backward()
    ahead, behind = (
        graphs.evaluate_graph(seed, [Tensor(a + h * u) for a, u in zip(arrays, moves)]).data
        for h in (1e-6, -1e-6)
    )
    assert [leaf.grad.shape for leaf in leaves] == [a.shape for a in arrays]
    derivative = sum(np.vdot(leaf.grad, u) for leaf, u in zip(leaves, moves))
    assert derivative == pytest.approx((ahead - behind) / 2e-6, rel=1e-5, abs=1e-6)


def test_it_recovers_the_courses_gradients_and_drives_a_descent():
    rng = np.random.default_rng(0)
    X, y, a = rng.normal(size=(30, 3)), rng.integers(2, size=30), rng.normal(size=3)

    def log_loss(a, X, y):
        return ((1 + (X @ a).exp()).log() - y * (X @ a)).mean()

    def mse(a, X, y):
        return ((X @ a - y) ** 2).mean()

    assert_allclose(grad(log_loss)(a, X, y), losses.logistic_gradient(a, X, y))
    assert_allclose(grad(mse)(a, X, y), losses.mse_gradient(a, X, y))
    run = gradient_descent(value(mse), a, grad(mse), args=(X, y))
    assert run.status == "converged"
    assert_allclose(run.x, np.linalg.lstsq(X, y)[0], atol=1e-5)


def test_a_number_as_the_point_and_coordinates_by_unpacking():
    assert grad(lambda x: x**3)(2) == 12 and isinstance(grad(lambda x: x)(2), float)

    def banana(point):
        x, y = point
        return (1 - x) ** 2 + 100 * (y - x**2) ** 2

    assert grad(banana)([0, 1]).tolist() == [-2, 200]


def test_a_long_chain_and_a_graph_with_very_many_paths():
    x = y = z = Tensor(1)
    for _ in range(10_000):
        y = y * 1.0001
    for _ in range(200):
        z = z + z
    assert adjoints(y)[x] == pytest.approx(1.0001**10_000) and adjoints(z)[x] == 2.0**200


def test_gradients_accumulate_on_leaves_and_can_be_cleared():
    x, unused = Tensor([1, 2]), Tensor([[3]])
    h = x * x
    loss = (h + h).sum()
    loss.backward()
    first = x.grad
    loss.backward()
    assert first.tolist() == [4, 8] and x.grad.tolist() == [8, 16] and unused.grad.tolist() == [[0]]
    for cleared in None, 0, np.zeros(2):
        x.grad = cleared
        loss.backward()
        assert x.grad.tolist() == [4, 8]
    assert adjoints(loss)[h].tolist() == [2, 2] and x.grad.tolist() == [4, 8]


def test_no_two_leaves_share_a_gradient():
    a, b = Tensor([1, 2]), Tensor([3, 4])
    a.grad = b.grad = None
    (a + b).sum().backward()
    a.grad[...] = 0
    assert b.grad.tolist() == [1, 1]


def test_grad_leaves_other_tensors_alone():
    w = Tensor(3)
    assert grad(lambda x: w * x)(1) == 3 and w.grad == 0


OPERATIONS = [
    *(
        operator.methodcaller(name)
        for name in ["exp", "log", "sqrt", "sin", "cos", "tanh", "relu", "abs"]
    ),
    lambda x: x * x,
    lambda x: 1 / x,
    lambda x: x**x,
    lambda x: x @ x,
    lambda x: x.T * x,
    lambda x: x.reshape(-1) ** 2,
    lambda x: x[0] ** 2,
    lambda x: x[[0, 0]] ** 2,
]
MUTATIONS = [
    "t.data -= 5",
    "t.data[0] = -5",
    "t.data = t.data - 5",
    "t.data = np.zeros(7)",
    "alias *= -1",
    "view.fill(-5)",
    "np.add.at(view, 0, -5)",
]


@pytest.mark.parametrize("size", [2, 64])  # Below and at MIN_SHARED_SIZE.
@pytest.mark.parametrize("mutation", MUTATIONS)
def test_a_mutation_after_the_forward_pass_does_not_change_the_gradient(mutation, size):
    start = np.random.default_rng(0).uniform(1, 2, (size, size))
    for operation, target in itertools.product(OPERATIONS, range(3)):
        expected = grad(lambda x, f: (f(x) * f(x + 0)).sum())(start, operation)
        x = Tensor(start)
        tensors = [x, x + 0, operation(x)]
        t = tensors[target]
        names = {"np": np, "t": t, "alias": t.data, "view": t.data[:1]}
        loss = (tensors[2] * operation(tensors[1])).sum()
        exec(mutation, names)
        loss.backward()
        assert_allclose(x.grad, expected)


@pytest.mark.parametrize("size", [1, 5000])
def test_the_next_forward_pass_reads_a_mutation_made_through_an_alias(size):
    w = Tensor(np.full(size, 3))
    alias, first = w.data, (w * w).sum()
    alias[-1] -= 1
    second = (w * w).sum()
    assert (adjoints(first)[w][-1], adjoints(second)[w][-1]) == (6, 4)


@pytest.mark.parametrize("mutation", MUTATIONS)
@pytest.mark.parametrize("use", [lambda h: h * 2, lambda h: h.exp(), lambda h: h[0], adjoints])
def test_using_a_computed_tensor_after_a_mutation_is_an_error(mutation, use):
    h = Tensor([3]).exp()
    exec(mutation, {"np": np, "t": h, "alias": h.data, "view": h.data[:1]})
    with pytest.raises(ValueError, match="was changed"):
        use(h)


def test_reading_data_that_holds_nan_is_not_a_mutation():
    x = Tensor([1, np.nan])
    h = x * 2
    assert np.isnan(h.data[1]) and adjoints(h.sum())[x].tolist() == [2, 2]


def test_data_may_be_replaced_by_integers_but_not_by_another_shape():
    w = Tensor([1, 1])
    w.data = np.array([2, 4])
    assert adjoints((w**-1).sum())[w].tolist() == [-1 / 4, -1 / 16]
    w.data = w.data - np.ones((2, 1))
    with pytest.raises(ValueError, match=r"\(2,\).*\(2, 2\)"):
        w * w


def measure_peak_memory(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("prepare", [lambda x: x, lambda x: (x * 1).T])
def test_iterating_over_rows_takes_linear_memory_and_one_scatter(prepare, monkeypatch):
    x, calls, scatter = Tensor(np.ones((400, 400))), [], autodiff.scatter_shares
    monkeypatch.setattr(autodiff, "scatter_shares", lambda *a: calls.append(1) or scatter(*a))
    peak = measure_peak_memory(lambda: sum(row.sum() for row in prepare(x)).backward())
    assert peak < 12 * x.data.nbytes and len(calls) == 1 and (x.grad == 1).all()


def test_a_loop_over_one_large_leaf_holds_one_snapshot():
    W = Tensor(np.eye(200))
    peak = measure_peak_memory(lambda: functools.reduce(operator.matmul, [np.ones(200), *[W] * 50]))
    assert peak < 4 * W.data.nbytes


@pytest.mark.parametrize(
    "index", [0, -1, None, ..., (), slice(0), [], (1, 2), (..., None, [2, 2]), np.eye(2, 3) > 0]
)
def test_the_gradient_of_an_index_counts_the_uses_of_each_entry(index):
    positions = np.arange(6).reshape(2, 3)
    expected = np.bincount(np.ravel(positions[index]), minlength=6).reshape(2, 3)
    assert_allclose(grad(lambda x: x[index].sum() + x.sum())(positions), expected + 1)


@pytest.mark.parametrize("bias", [np.ones(3), np.ones(2), 1.0])
def test_parameters_of_two_shapes_get_advice_that_works(bias):
    W, b = np.ones((2, 3)), np.array([1.0, 2, 3])
    with pytest.raises(ValueError, match=r"np\.append\(W, b\)"):
        grad(lambda p: p[0].sum())([W, bias])
    gradient = grad(lambda x: (x[: W.size].reshape(W.shape) @ x[W.size :]).sum())(np.append(W, b))
    assert gradient.tolist() == [1, 2, 3, 1, 2, 3, 2, 2, 2]


def test_every_method_that_the_numpy_error_lists_exists():
    with pytest.raises(TypeError) as error:
        np.sin(Tensor(1))
    names = re.split(", | and ", re.search("methods are (.*), as in", str(error.value))[1])
    assert {"sin", "cos", "sqrt", "abs"} <= set(names) <= set(dir(Tensor))


def test_changing_an_array_later_does_not_reach_the_graph():
    start, row, index = np.ones(2), np.array([2.0, 3.0]), np.array([0, 0])
    x = Tensor(start)
    loss = (x * row).sum() + x[index].sum()
    row[:], index[:] = 0, 1
    loss.backward()
    x.data -= x.grad
    assert x.grad.tolist() == [4, 3] and start.tolist() == [1, 1]


@pytest.mark.parametrize(
    "f, x, expected",
    [
        (lambda x: x**0, 0, 0),
        (lambda x: x**1, 0, 1),
        (lambda x: x**2, -3, -6),
        (lambda x: 0**x, 2, 0),
        (lambda x: x.relu(), 0, 0),
        (abs, 0, 0),
        (abs, -2, -1),
        (lambda x: 1e-200 / x, 1e-200, -1e200),
    ],
)
@pytest.mark.filterwarnings("error")
def test_awkward_points(f, x, expected):
    assert grad(f)(x) == pytest.approx(expected)


@pytest.mark.parametrize("kind", [list, np.array, pd.Series])
def test_other_arrays_on_either_side(kind):
    c = kind([1, 2])
    assert grad(lambda x: (c * x + x * c + (c - x) + c / x).sum() + x @ c)([1, 1]).tolist() == [
        1,
        3,
    ]


def test_memory_does_not_grow_while_training_even_without_the_cycle_collector():
    rng = np.random.default_rng(0)
    X, W, sizes = rng.normal(size=(32, 64)), Tensor(rng.normal(size=(64, 32))), []
    gc.disable()
    tracemalloc.start()
    try:
        for _ in range(2):
            for _ in range(500):
                W.grad = None
                (X @ W).tanh()[[0, 0, 1]].exp().mean().backward()
                W.data -= 0.1 * W.grad
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sizes[1] - sizes[0] < X.nbytes


@pytest.mark.parametrize(
    "misuse",
    [np.exp, np.sum, np.mean, np.array, np.linalg.norm, np.isnan, float, math.exp, Tensor]
    + [lambda x: np.maximum(x, 0), lambda x: np.dot([1], x), lambda x: np.hstack([x, x])]
    + [lambda x: Tensor([x, x]), lambda x: np.ones(1).dot(x), lambda x: x * [x]],
)
@pytest.mark.parametrize("array", [2, [2]])
def test_what_would_drop_the_graph_is_refused(misuse, array):
    with pytest.raises(TypeError, match="drop its graph"):
        misuse(Tensor(array))


@pytest.mark.parametrize(
    "code, error, words",
    [
        ("(2 * x).backward()", ValueError, r"shape \(2,\).*\.sum\(\)"),
        ("grad(lambda x: 2 * x)([1, 2])", ValueError, r"shape \(2,\)"),
        ("grad(lambda x: x.data**2)(1)", TypeError, "must return a Tensor"),
        ("value(lambda x: None)(1)", TypeError, "must return a Tensor"),
        ("grad(lambda x: Tensor(x.data) ** 2)(1)", TypeError, "no graph leads"),
        ("x -= 0.1 * x.grad", TypeError, r"w\.data -="),
        ("(x - 0.1 * x.grad).grad", AttributeError, "only a leaf"),
        ("(x / 2).grad = None", AttributeError, "only a leaf"),
        ("x == 0", TypeError, r"x\.data > 0"),
        ("np.ones(2) < x", TypeError, r"x\.data > 0"),
        ("max(x[0], 0)", TypeError, r"x\.data > 0"),
        ("sum(x[0])", TypeError, "unsized"),
        ("Tensor(None)", TypeError, "real numbers"),
        ("Tensor(['1'])", TypeError, "real numbers"),
        ("x * 1j", TypeError, "real numbers"),
    ],
)
def test_misuse_is_named(code, error, words):
    with pytest.raises(error, match=words):
        exec(code, globals() | {"x": Tensor([1, 2])})


def test_a_running_total_may_use_plus_equals():
    x, total = Tensor([1, 2]), Tensor(0)
    for entry in x:
        total += entry**2
        total -= 1
    total.backward()
    assert f"{total} is {total:.2f}" == "Tensor(3.) is 3.00" and x.grad.tolist() == [2, 4]
