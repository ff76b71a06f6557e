"""Update rules: how one step turns the gradient into a move.

A rule is any function `rule(x, g, step, memory)` that returns the next point. `g` is the gradient
at x, and `memory` is a dict, empty at the start of a run, for whatever the rule wants to keep.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .core.arguments import Point, Step, require_positive
from .core.objective import wrap_rule
from .core.stopping import ProximalStoppingTest

Rule = Callable[[Point, Point, float, dict[str, Any]], Point]


def require_fraction(beta: float, name: str) -> float:
    if require_positive(beta, name, or_zero=True) >= 1:
        raise ValueError(f"{name} must be below 1, or old gradients never decay; got {beta}")
    return beta


def plain_update(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
    """Gradient descent's own update."""
    return x - step * g


def momentum(beta: float = 0.9) -> Rule:
    """The heavy ball: step along an exponentially decaying sum of all the gradients so far."""
    require_fraction(beta, "beta")

    def rule(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        v = memory["v"] = beta * memory.get("v", 0.0) + g
        return x - step * v

    return rule


def nesterov(beta: float = 0.9) -> Rule:
    """Momentum that looks ahead. Its x is the look-ahead point, where the gradient is taken."""
    require_fraction(beta, "beta")

    def rule(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        v = memory["v"] = beta * memory.get("v", 0.0) + g
        return x - step * (g + beta * v)

    return rule


def adagrad(tiny: float = 1e-10) -> Rule:
    """Divide each coordinate's gradient by the root of the sum of its squares so far."""
    require_positive(tiny, "tiny")

    def rule(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        s = memory["s"] = memory.get("s", 0.0) + g * g
        return x - step * g / (np.sqrt(s) + tiny)

    return rule


def rmsprop(beta: float = 0.99, tiny: float = 1e-8) -> Rule:
    """AdaGrad with an exponential moving average in place of the sum, so moves need not shrink."""
    require_fraction(beta, "beta")
    require_positive(tiny, "tiny")

    def rule(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        s = memory["s"] = beta * memory.get("s", 0.0) + (1 - beta) * g * g
        return x - step * g / (np.sqrt(s) + tiny)

    return rule


def adam(beta1: float = 0.9, beta2: float = 0.999, tiny: float = 1e-8) -> Rule:
    """Divide each coordinate's average gradient by its root mean square."""
    require_fraction(beta1, "beta1")
    require_fraction(beta2, "beta2")
    require_positive(tiny, "tiny")

    def rule(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        k = memory["k"] = memory.get("k", 0) + 1
        v = memory["v"] = beta1 * memory.get("v", 0.0) + (1 - beta1) * g
        s = memory["s"] = beta2 * memory.get("s", 0.0) + (1 - beta2) * g * g
        return x - step / (1 - beta1**k) * v / (np.sqrt(s / (1 - beta2**k)) + tiny)

    return rule


def adamw(
    beta1: float = 0.9, beta2: float = 0.999, tiny: float = 1e-8, weight_decay: float = 0.01
) -> Rule:
    """Adam, after shrinking x. The decay is no part of g, so Adam's scaling does not undo it."""
    update = adam(beta1, beta2, tiny)
    require_positive(weight_decay, "weight_decay", or_zero=True)

    def rule(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        return update((1 - step * weight_decay) * x, g, step, memory)

    return rule


def proximal(prox: Callable[[Point, float], Point]) -> Rule:
    """Minimise f + h: the plain update on f, then `prox(z, step)`, the proximal operator of h.

    That is the x which minimises h(x) + ‖x − z‖² / (2 step). For a constraint, it is the nearest
    feasible point to z.
    """
    if not callable(prox):
        raise TypeError(f"prox must be a function prox(z, step), not {type(prox).__name__}")

    def rule(x: Point, g: Point, step: float, memory: dict[str, Any]) -> Point:
        z = memory["z"] = x - step * g
        return prox(z.copy(), step)

    # The gradient of f need not be small at a minimiser of f + h.
    vars(rule)["stopping_test"] = ProximalStoppingTest(prox)
    return rule


def validate_rule(rule: Any, step: Step) -> Rule:
    """The update that `gradient_descent` makes for its arguments `rule` and `step`."""
    if rule is None:
        return plain_update
    if not callable(rule) or rule in (momentum, nesterov, adagrad, rmsprop, adam, adamw, proximal):
        raise TypeError(f"rule must be a function such as momentum(0.9), not {rule!r}")
    if step is None:
        raise ValueError("a rule needs a step: backtracking serves plain descent only")
    return wrap_rule(rule)
