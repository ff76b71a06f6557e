"""Random graphs for stages 3 to 5, and the drivers that call a stage as the lesson's engine does.

A stage gets nodes of the notebook's own class `Node`, which have no names. The drivers translate
its result into names, so that a verdict can show it.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...exercises.kinds import Arguments, Mistake, Misuse
from ...exercises.sampling import draw_choice, draw_integer, draw_scale
from .nodes import build

type NamedAdjoints = dict[str, float]

MAX_NODE_VALUE = 30  # Keeps the products along a path small enough to check by hand.
LEAF_VALUES = [-2, -1.5, -1, 0, 0.5, 1, 2, 2, 3]
FOREIGN_NODE = "(another node)"
GRAPH_CHANGED = Mistake(
    "aliasing", "Your function changed a node's `edges` or `value`. The other stages need them."
)
ORDER_CHANGED = Mistake(
    "aliasing", "Your function changed the list `order`, which belongs to its caller."
)
STATE_RETAINED = Mistake(
    "state_retained",
    "A second call on the same nodes gave another result. Does a default argument, a global "
    "variable or an attribute of a node keep something from the first call?",
)
STAGE_NOT_USED = Mistake(
    "stage_not_used",
    "Give out the shares with the `pass_back` that you are given, so that the stages join.",
)


class Node:
    """Used where no notebook has defined its own class."""

    def __init__(self, value: float, edges: Sequence[tuple[Any, float]] = ()) -> None:
        self.value, self.edges = value, edges


def find_node_class(function: Any) -> Any:
    """The class that `function` calls `Node`, if that works like the lesson's."""
    node_class = getattr(function, "__globals__", vars(sys.modules["__main__"])).get("Node")
    with suppress(Exception):  # The name may be undefined, or mean something else.
        node = node_class(1.0, edges := [(node_class(2.0), 3.0)])  # type: ignore[misc]
        if node.value == 1 and node.edges == edges and node in {node}:
            return node_class
    return Node


class Graph:
    """A program of one operation to a line, whose last line is the output."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.formula, self.nodes = "; ".join(lines), build(lines)
        self.names = [node.name for node in self.nodes]

    def __deepcopy__(self, memo: Any) -> Graph:
        return self  # A learner's function only ever gets an instance.

    def instantiate(self, function: Any) -> GraphInstance:
        node_class, nodes = find_node_class(function), dict[str, Any]()
        for node in self.nodes:
            edges = [(nodes[operand.name], local) for operand, local in node.edges]
            nodes[node.name] = node_class(node.value, edges) if edges else node_class(node.value)
        return GraphInstance(nodes)


class GraphInstance:
    """Fresh nodes for one call of a stage."""

    def __init__(self, nodes: dict[str, Any]) -> None:
        self.nodes, self.names = nodes, {id(node): name for name, node in nodes.items()}
        self.initial_state = self.get_state()

    def get_state(self) -> list[Any]:
        return [(node.value, list(node.edges)) for node in self.nodes.values()]

    def require_unchanged(self) -> None:
        if self.get_state() != self.initial_state:
            raise Misuse("the graph was changed", GRAPH_CHANGED)

    def name_adjoints(self, adjoint: Any) -> Any:
        """A dictionary of this graph's nodes, by name. Anything else is returned as it is."""
        if not isinstance(adjoint, dict) or set(map(id, adjoint)) != set(self.names):
            return adjoint
        return AdjointTable({name: adjoint[node] for name, node in self.nodes.items()})


@dataclass(frozen=True)
class AdjointTable:
    """Each node's adjoint, by name, in the order of the graph's lines."""

    adjoints: NamedAdjoints

    @property
    def formula(self) -> str:
        return ", ".join(f"{name}: {float(g):.7g}" for name, g in self.adjoints.items())


def draw_graph(rng: np.random.Generator, size: int) -> Graph:
    """Several leaves, forks, equal values and one-operand nodes. Names do not reveal the order."""
    unused_names = [str(name) for name in rng.permutation(list("abcdeghkmpqrstuvwxyz"))]
    lines, names, sinks = list[str](), list[str](), list[str]()

    def add_node(expression: str, *operands: str) -> None:
        lines.append(f"{unused_names[-1]} = {expression}")
        if abs(build(lines)[-1].value) > MAX_NODE_VALUE:
            lines[-1], operands = f"{unused_names[-1]} = tanh({operands[0]})", operands[:1]
        names.append(unused_names.pop())
        sinks[:] = [*(name for name in sinks if name not in operands), names[-1]]

    for _ in range(draw_integer(rng, (size + 1) // 2, size + 1)):
        left, right = (draw_choice(rng, pool or [""]) for pool in (names[-3:], names))
        if not names or rng.random() < 0.2:
            add_node(str(draw_choice(rng, LEAF_VALUES)))
        elif rng.random() < 0.25:
            add_node(f"tanh({left})", left)
        else:
            left, right = (left, right) if rng.random() < 0.5 else (right, left)
            add_node(f"{left} {draw_choice(rng, '**+-')} {right}", left, right)
    while len(sinks) > 1:  # Join the branches, so that every node reaches the output.
        left, right = (str(name) for name in rng.permutation(sinks)[:2])
        lines.append(f"{(name := unused_names.pop())} = {left} {draw_choice(rng, '*+-')} {right}")
        sinks[:] = [*(sink for sink in sinks if sink not in (left, right)), name]
    return Graph(lines)


def draw_turn(rng: np.random.Generator, size: int) -> Arguments:
    """A graph, any one of its nodes, and the adjoints so far."""
    graph = draw_graph(rng, size)
    adjoints = rng.choice([0, 0, 1, -1, 2, -3, 0.5, 2.5, -0.001], len(graph.names))
    adjoints = (adjoints * draw_scale(rng, 9)).tolist()
    node = draw_choice(rng, [*graph.names, *graph.names[-2:] * size])
    return graph, node, AdjointTable(dict(zip(graph.names, adjoints)))


def run_turn(function: Any, graph: Graph, node: str, adjoint: AdjointTable) -> Any:
    """The returned dictionary and the given one, because stage 5 may rely on either.

    They come from the second of two calls on the same nodes, which shows any retained state.
    """
    instance = graph.instantiate(function)
    for _ in range(2):
        given = {instance.nodes[name]: g for name, g in adjoint.adjoints.items()}
        returned = instance.name_adjoints(function(instance.nodes[node], given))
        instance.require_unchanged()
    is_table = isinstance(returned, AdjointTable)
    return (returned, instance.name_adjoints(given)) if is_table else returned


def measure_adjoints(table: AdjointTable, *_: Any) -> list[float]:
    return list(table.adjoints.values())


def measure_turn(tables: tuple[AdjointTable, AdjointTable], *_: Any) -> list[list[float]]:
    returned, given = tables
    return [measure_adjoints(returned), measure_adjoints(given)]


def describe_turn(tables: tuple[AdjointTable, AdjointTable], *_: Any) -> str:
    returned, given = (table.formula for table in tables)
    return returned if returned == given else f"{returned}, but the given dictionary has {given}"


@dataclass(frozen=True)
class NamedOrder:
    names: list[str]


def run_ordering(function: Any, graph: Graph) -> Any:
    """Call stage 4 twice on the same nodes. The two orders may differ, if both are valid."""
    instance = graph.instantiate(function)
    orders = [list_named_order(function, instance) for _ in range(2)]
    is_first_complete, is_second_complete = (
        isinstance(order, NamedOrder) and sorted(order.names) == sorted(graph.names)
        for order in orders
    )
    if is_first_complete and not is_second_complete:
        raise Misuse("the second call listed other nodes than the first", STATE_RETAINED)
    return orders[0]


def list_named_order(function: Any, instance: GraphInstance) -> Any:
    *_, output = instance.nodes.values()
    order = function(output)
    if isinstance(order, Iterable) and not isinstance(order, set | frozenset):
        order = list(order)
        if all(isinstance(node, type(output)) for node in order):
            order = NamedOrder([instance.names.get(id(node), FOREIGN_NODE) for node in order])
    instance.require_unchanged()
    return order


def find_reversed_edges(names: list[str], graph: Graph) -> dict[tuple[str, str], bool]:
    """For each (operand, user), whether the operand is first in a list of every node once."""
    is_complete = sorted(names) == sorted(graph.names)
    return {
        (operand.name, node.name): is_complete
        and names.index(operand.name) < names.index(node.name)
        for node in graph.nodes
        for operand, _ in node.edges
    }


def measure_order(order: NamedOrder, graph: Graph) -> list[int]:
    """Numbers that are the same for all valid orders."""
    counts = [order.names.count(name) for name in graph.names]
    return [len(order.names), *counts, *find_reversed_edges(order.names, graph).values()]


def describe_order(order: NamedOrder, graph: Graph) -> str:
    names, counts = order.names, Counter(order.names)
    edges = find_reversed_edges(names, graph)
    remarks = [
        *("it has a node that is not in this graph" for name in counts if name == FOREIGN_NODE),
        *(f"{name} is missing" for name in graph.names if not counts[name]),
        *(f"{name} is there {counts[name]} times" for name in graph.names if counts[name] > 1),
        *("{} comes before {}, which uses it".format(*edge) for edge in edges if edges[edge]),
        "one of the valid orders",
    ]
    return f"[{', '.join(names[:20])}{', …' * (len(names) > 20)}]: {remarks[0]}"


def run_backward_pass(pass_back: Callable[..., Any], function: Any, graph: Graph) -> Any:
    """Call stage 5 with the graph's lines in reverse as its order, twice on the same nodes."""
    instance, turns = graph.instantiate(function), []
    order = [*instance.nodes.values()][::-1]

    def record_turn(node: Any, adjoint: Any) -> Any:
        turns.append(node)
        return pass_back(node, adjoint)

    for _ in range(2):
        result = function(given_order := order.copy(), record_turn)
        instance.require_unchanged()
        if given_order != order:
            raise Misuse("order was changed", ORDER_CHANGED)
    if isinstance(result, dict) and len(order) > 1 and not turns:
        raise Misuse("pass_back was never called", STAGE_NOT_USED)
    return instance.name_adjoints(result)
