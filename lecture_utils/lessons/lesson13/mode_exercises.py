"""Lesson 13's exercises on paths, forward mode and the cost of a gradient."""

import numpy as np

from ...core.arguments import Function
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.mistakes import make_variants
from .array_cases import draw_dual_exponent, draw_dual_factors, draw_forward_pass

Pair = tuple[float, float]

Number(
    name="sum_over_paths",
    answer=45,
    hints=[
        "Every path from x₂ begins with the edge to u. In how many ways can it go on from u?",
        "One path is x₂ → u → f. The other passes through v as well.",
    ],
    why="The path x₂ → u → f gives 3 × 9 = 27, and x₂ → u → v → f gives 3 × 1 × 6 = 18.",
    mistakes=[
        Mistake("one_path", "That is the path x₂ → u → f alone. There is another.", 27),
        Mistake("one_path", "That is the path through v alone. There is another.", 18),
        Mistake("added_along", "Along one path, the local derivatives are multiplied.", 22),
        Mistake("other_input", "That is the derivative with respect to x₁.", 36),
    ],
)

MultipleChoice(
    name="path_count",
    answer="c",
    hints=["Count the paths for one squaring, and then for two. Each has two edges."],
    why="At each of the 30 nodes, a path can arrive by either edge. That makes 2³⁰ paths.",
    mistakes=[
        Mistake("misconception", "That is the number of edges. A path chooses among them.", "a"),
        Mistake("misconception", "Each new squaring doubles the number of paths.", "b"),
    ],
)


@code(
    generate=draw_dual_factors,
    hints=[
        "Unpack each pair first: `value_a, tangent_a = a`.",
        "The product rule has two terms. Each has one factor's tangent, and the other's value.",
    ],
    why="This is the product rule, with numbers in place of formulas.",
    mistakes=[
        Mistake(
            "product_of_tangents",
            "The derivative of a product is not the product of the derivatives.",
            lambda a, b: (a[0] * b[0], a[1] * b[1]),
        ),
        Mistake(
            "swapped",
            "Each tangent is multiplied by its own value. It needs the other factor's value.",
            lambda a, b: (a[0] * b[0], a[0] * a[1] + b[0] * b[1]),
        ),
        *make_variants(
            "one_path",
            "Your tangent has only one of the product rule's two terms.",
            lambda a, b: (a[0] * b[0], a[1] * b[0]),
            lambda a, b: (a[0] * b[0], a[0] * b[1]),
        ),
        Mistake(
            "value_missing",
            "That is the tangent alone. The next operation needs the value too, so return both.",
            lambda a, b: dual_product(a, b)[1],
        ),
    ],
)
def dual_product(a: Pair, b: Pair) -> Pair:
    value_a, tangent_a = a
    value_b, tangent_b = b
    return value_a * value_b, value_b * tangent_a + value_a * tangent_b


@code(
    generate=draw_dual_exponent,
    hints=["The local derivative of eᵃ is eᵃ. Multiply it by the tangent that comes in."],
    why="This is the chain rule: the local derivative, times the operand's tangent.",
    mistakes=[
        Mistake(
            "no_chain_rule",
            "Your tangent is the local derivative alone. That is right only if a's tangent is 1.",
            lambda a: (np.exp(a[0]), np.exp(a[0])),
        ),
        Mistake(
            "function_of_tangent",
            "You apply exp to the tangent too. A tangent is only ever multiplied and added.",
            np.exp,
        ),
    ],
)
def dual_exp(a: Pair) -> Pair:
    value, tangent = a
    return np.exp(value), np.exp(value) * tangent


@code(
    generate=draw_forward_pass,
    hints=[
        "Which seed makes the tangent equal to the first partial derivative?",
        "The rows of `np.eye(n)` are the n seeds that you need.",
    ],
    why="Each pass gives one partial derivative, so the gradient needs n passes.",
    mistakes=[
        *make_variants(
            "all_at_once",
            "A seed of all ones gives the sum of the partial derivatives, and not each of them.",
            lambda one_pass, n: one_pass(np.ones(n)),
            lambda one_pass, n: np.full(n, one_pass(np.ones(n))),
        ),
        Mistake(
            "seed_not_cleared",
            "Each entry includes all those before it: the seed keeps its earlier ones.",
            lambda one_pass, n: np.cumsum(forward_gradient(one_pass, n)),
        ),
    ],
)
def forward_gradient(one_pass: Function, n: int) -> np.ndarray:
    return np.array([one_pass(seed) for seed in np.eye(n)])


Number(
    name="fork_too_early",
    answer=27,
    hints=["When u takes its turn, which shares has it received? Multiply by the edge to x₂."],
    why="At its turn, u has only the 9 from f, so x₂ gets 9 × 3 = 27. The 6 from v comes too late.",
    mistakes=[
        Mistake("misconception", "That is the true derivative. Has u got v's share in time?", 45),
        Mistake("misconception", "That uses the share from v, and not the share from f.", 18),
        Mistake("misconception", "That is what u holds at its turn. Now cross the edge to x₂.", 9),
    ],
)

MultipleChoice(
    name="reverse_cost",
    answer="a",
    hints=["How often does the backward pass cross each edge? How many edges has an operation?"],
    why="The backward pass crosses each edge once, and an operation has at most two edges. So the "
    "cost is a small multiple of the cost of f, whatever n is.",
    mistakes=[
        Mistake("misconception", "That would be n passes. How many does reverse mode make?", "b"),
        Mistake("misconception", "Nothing is done for each pair of inputs.", "c"),
    ],
)
