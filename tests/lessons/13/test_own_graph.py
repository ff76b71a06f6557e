"""The graph of a reader's own expression: what it draws, where, and what it refuses."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lecture_utils import explore
from lecture_utils.autodiff import Tensor
from lecture_utils.drawing.marks import Label
from lecture_utils.exercises import timeout
from lecture_utils.lessons.lesson13.graph_explorer import MOST_BOXES
from lecture_utils.lessons.lesson13.layout import BOX, WIDTH, lay_out
from tests.helpers.explorers import get_artists, get_facts, send_moves

pytestmark = pytest.mark.filterwarnings("error")


def standing(explorer):
    return [mark.text for mark in explorer.figure.axes[0].get_children() if type(mark) is Label]


def test_a_shared_node_is_drawn_once_and_a_repeated_one_twice():
    def shared(x, y):
        u = x * y
        return u + u.exp()

    once = explore.own_graph(shared, x=1, y=2)
    twice = explore.own_graph(lambda x, y: x * y + (x * y).exp(), x=1, y=2)
    assert [standing(each).count("multiply") for each in (once, twice)] == [1, 2]
    assert get_facts(once, steps=3).shares == pytest.approx([1, np.exp(2)])
    for explorer in once, twice:
        shown = [mark.text for mark in get_artists(explorer.set(steps=99), 0, Label)]
        assert {f"adjoint {k * (1 + np.exp(2)):.4g}" for k in (1, 2)} <= set(shown)


def test_arrays_show_their_shapes_and_constants_have_no_adjoint():
    X = np.arange(6).reshape(3, 2)
    explorer = explore.own_graph(lambda w: (X @ w).sum(), w=[1, -1])
    expected = [
        "sum",
        "value −3",
        "matmul",
        "value shape (3,)",
        "constant",
        "value shape (3, 2)",
        "w",
        "value shape (2,)",
    ]
    assert standing(explorer) == expected and len(get_artists(explorer, 0, Label)) == 3
    assert_allclose(get_facts(explorer).shares, [X.sum(axis=0)])


def test_other_leaves_and_unused_inputs_are_named_and_no_grad_changes():
    w = Tensor(5)
    explorer = explore.own_graph(lambda x, f: w * x, x=2, f=1)
    assert "other leaf" in standing(explorer) and w.grad == 0
    assert "f is not used" in explorer.figure.axes[0].get_title("left")


def test_a_name_stays_text():
    explorer = explore.own_graph(
        lambda **given: -sum(given.values()), **{"<b>$x$&": 1, "y" * 99: 2}
    )
    assert {"<b>$x$&", "y" * 15 + "…"} <= set(standing(explorer))
    ElementTree.fromstring(send_moves(explorer)["svg"])


@pytest.mark.parametrize("f", [lambda x: x, lambda x: x.log() * x, lambda x: (-1 - x).log()])
def test_one_node_and_values_that_are_not_finite_are_drawn(f):
    assert not explore.own_graph(f, x=0).failed


def long_chain(x):
    for _ in range(5000):
        x = x + 1
    return x


@pytest.mark.parametrize(
    "f, inputs, error, words",
    [
        ("x * y", {"x": 1}, TypeError, "give the function itself"),
        (lambda x, y: x * y, {"x": 1}, TypeError, "by name.*'y'"),
        (lambda x: x, {"x": "3"}, TypeError, "real numbers"),
        (lambda x: 2 * x, {"x": [1, 2]}, ValueError, r"shape \(2,\)"),
        (lambda x: None, {"x": 1}, TypeError, "must return a Tensor"),
        (lambda x: np.sin(x), {"x": 1}, ValueError, "Tensor's own"),
        (lambda x: Tensor(x.data) * 2, {"x": 1}, ValueError, "no graph leads"),
        (long_chain, {"x": 1}, ValueError, f"more than {MOST_BOXES} nodes"),
    ],
)
def test_a_refusal_names_its_cause(f, inputs, error, words):
    with pytest.raises(error, match=words):
        explore.own_graph(f, **inputs)


def test_an_endless_function_is_stopped(monkeypatch):
    monkeypatch.setattr(timeout, "CPU_TIMEOUT", 0.1)
    with pytest.raises(ValueError, match="time was up"):
        explore.own_graph(lambda x: any(False for _ in itertools.count()), x=1)


def random_operands(rng, size):
    """Node 0 is the output, and a node's operands have higher numbers. Many graphs are wide."""
    operands = {0: []}
    for node in range(1, size):
        free = [user for user in operands if len(operands[user]) < 2]
        for user in rng.choice(free, min(len(free), rng.choice([1, 1, 2])), replace=False):
            operands[user].append(node)
        operands[node] = []
    return operands


FULL_TREE = {i: [k for k in (2 * i + 1, 2 * i + 2) if k < MOST_BOXES] for i in range(MOST_BOXES)}


@pytest.mark.parametrize("seed", range(20))
def test_no_box_overlaps_another_or_an_edge_and_every_edge_is_drawn(seed):
    rng = np.random.default_rng(seed)
    operands = random_operands(rng, rng.integers(2, MOST_BOXES + 1)) if seed else FULL_TREE
    places, links = lay_out(operands, 0)
    assert places.keys() == operands.keys()
    lanes = [(link.row, link.lower) for link in links if link.user is None]
    for (row, x), (other_row, other) in itertools.combinations(places.values(), 2):
        assert row != other_row or abs(x - other) > BOX - 1e-9
    for row, x in places.values():
        assert BOX / 2 - 1e-9 < x < WIDTH - BOX / 2 + 1e-9
        assert all(abs(x - lane) > BOX / 2 for lane_row, lane in lanes if lane_row == row)
    arrivals = sorted(
        (link.user, link.lower, link.operand) for link in links if link.user is not None
    )
    assert [(user, operand) for user, _, operand in arrivals] == [
        (user, operand) for user in operands for operand in operands[user]
    ]
    ends = {(link.operand, link.row, link.lower) for link in links if link.user is None}
    ends |= {(node, *place) for node, place in places.items()}
    assert all((link.operand, link.row + 1, link.upper) in ends for link in links)
