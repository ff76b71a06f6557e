"""The loop of lesson 04."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .core.arguments import Function, Point, Step, as_point, get_step_size, require_settings
from .core.numerics import norm
from .core.objective import cache_last_call, wrap_objective
from .core.runs import History, Run
from .core.stopping import StoppingTest, detect_divergence
from .gradients import EstimatedGradient
from .line_search import Backtracking
from .rules import Rule, validate_rule


@np.errstate(all="ignore")
def gradient_descent(
    f: Function,
    x0: Any,
    grad: Function | None = None,
    step: Step = None,
    tol: float = 1e-6,
    max_steps: int = 10_000,
    rule: Rule | None = None,
    watch: Callable[[int, Point], Any] | None = None,
    args: tuple[Any, ...] = (),
) -> Run:
    """Minimise f(x, *args) from x0, until the gradient's norm is at most tol.

    Without `grad`, central differences estimate it. `step` is a number, a function of the iteration
    (from 0), or None for backtracking. `rule` replaces the plain update; see `rules`.
    `watch(k, x)` is called after iteration k, and ends the run by returning True.
    """
    require_settings(step, tol, max_steps)
    x = as_point(x0, "x0")
    update = validate_rule(rule, step)
    memory: dict[str, Any] = {}
    stopping = getattr(rule, "stopping_test", StoppingTest())

    f, grad = wrap_objective(f, grad, x, args)
    if step is None:
        f = cache_last_call(f)  # The search has already evaluated f at the point that it accepts.
    gradient = grad or EstimatedGradient(f, refine_below=1000 * tol)
    backtrack = Backtracking(f, gradient)

    g = gradient(x)
    history = History(x, f(x), g, tol, stopping)
    while history.residual > tol and history.steps < max_steps:
        alpha = backtrack(x, g) if step is None else get_step_size(step, history.steps)
        if step is None and alpha == 0:
            return history.finish("stalled")

        x = update(x, g, alpha, memory)  # x - alpha * g, unless there is a rule.
        value = f(x)
        g = gradient(x)

        if reason := detect_divergence(value, norm(x), norm(g)):
            return history.finish(reason)
        history.append(x, value, stopping.measure_residual(x, g, alpha, memory))
        if watch and watch(history.steps, x.copy()):
            return history.finish("watch")

    if history.residual > tol:
        return history.finish(history.explain_unfinished(is_plain=rule is None))
    return history.finish(stopping.confirm(f, gradient, x, tol, is_estimate=grad is None))
