"""The driver and input generator for exercises on update rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.arguments import Function
from ...exercises.kinds import Arguments
from ...exercises.sampling import draw_array, draw_choice, draw_integer, draw_positive
from ...exercises.values import format_inline, to_float_array
from .cases import draw_iteration_count

Memory = dict[str, Any]
NO_MEMORY_NUDGE = (
    "Every iteration is like the first: nothing survives from one call to the next. "
    "Store it in `memory`."
)


class GradientSequence:
    """A `grad` that returns the given gradients in turn, whatever the point.

    With a real gradient, an adaptive rule can amplify rounding errors until two equivalent
    formulas disagree. These gradients do not depend on the path, so errors only add up.
    """

    def __init__(self, gradients: np.ndarray) -> None:
        self.gradients, self.call_count = gradients, 0

    @property
    def formula(self) -> str:
        return "returns in turn " + ", ".join(map(format_inline, self.gradients))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        self.call_count += 1
        return self.gradients[self.call_count - 1].copy()


def draw_run(
    rng: np.random.Generator,
    size: int,
    scales: Sequence[float] = (0, 1e-8, 1e-5, 1e-2, 1e2, 1e5),
    ndim: int = 1,
) -> Arguments:
    """(grad, x0, step, n_steps) for `run_rule`, with an x0 of `ndim` dimensions.

    In half of the runs, each coordinate's gradients are multiplied by 1 or by one of `scales`.
    """
    shape = [draw_integer(rng, 1, (size + 3) // (1 + ndim)) for _ in range(ndim)]
    n_steps = draw_integer(rng, 1, size + 1) * draw_choice(rng, [1, 1, 1, 1 + size // 3])
    n_steps = draw_iteration_count(rng, size, n_steps)
    gradients = draw_array(rng, n_steps, *shape)
    if rng.random() < 0.5:
        gradients *= rng.choice([1, *scales], shape)
    if rng.random() < 0.2:
        gradients[rng.integers(n_steps)] = 0
    step = draw_positive(rng, 0.01, 3)
    return GradientSequence(gradients), draw_array(rng, *shape), step, n_steps


def run_rule(rule: Any, grad: Function, x0: np.ndarray, step: float, n_steps: int) -> Any:
    """The points that a rule visits, called as `gradient_descent` calls it.

    That gives the rule its own copies of x and g, so a rule may update them in place.
    """
    path: list[Any] = [x0]
    memory: Memory = {}
    for _ in range(n_steps):
        next_point = rule(np.array(path[-1], dtype=float), grad(path[-1]), step, memory)
        try:
            path.append(np.stack([x0, to_float_array(next_point)])[1])
        except TypeError, ValueError, OverflowError:  # Not a point: show the returned value.
            is_missing = next_point is None or next_point is Ellipsis
            return next_point if is_missing else [*path, next_point]
    return path


def scale_step(rule: Any, factor: float) -> Any:
    return lambda x, g, step, memory: rule(x, g, factor * step, memory)
