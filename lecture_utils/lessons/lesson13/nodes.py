"""Small graphs, whose named nodes look like those of the lesson's own engine."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(eq=False, repr=False)
class Node:
    """`edges` holds a pair (operand, local derivative) for each operand."""

    name: str
    value: float
    edges: Sequence[tuple[Node, float]] = ()

    def __repr__(self) -> str:
        return self.name


def example(x1: float = 3, x2: float = 2) -> list[str]:
    """The lesson's running example."""
    return [f"x1 = {x1}", f"x2 = {x2}", "u = x1 * x2", "v = u + x1", "f = u * v"]


def build(lines: Iterable[str]) -> list[Node]:
    """A node for each line, such as "x = 3", "u = x * x", "v = u + x" or "w = tanh(v)"."""
    nodes: dict[str, Node] = {}
    for line in lines:
        match line.replace("(", " ").replace(")", "").split():
            case name, "=", number:
                value, edges = float(number), []
            case name, "=", left, "+", right:
                a, b = nodes[left], nodes[right]
                value, edges = a.value + b.value, [(a, 1.0), (b, 1.0)]
            case name, "=", left, "-", right:
                a, b = nodes[left], nodes[right]
                value, edges = a.value - b.value, [(a, 1.0), (b, -1.0)]
            case name, "=", "tanh", operand:
                value = math.tanh(nodes[operand].value)
                edges = [(nodes[operand], 1 - value**2)]
            case name, "=", left, "*", right:
                a, b = nodes[left], nodes[right]
                value, edges = a.value * b.value, [(a, b.value), (b, a.value)]
            case _:
                raise ValueError(f"{line!r} is not a number, or one use of +, -, * or tanh")
        nodes[name] = Node(name, value, edges)
    return list(nodes.values())
