"""The experiments behind lesson 03's predictions."""

import numpy as np
import pytest
from scipy import optimize

from tests.helpers.experiments import (
    differentiate,
    find_cell_source,
    find_root,
    load_functions,
    register_experiment,
)


@register_experiment
def halve_the_move():
    def error(h):
        return np.exp(h) - 1 - h

    return error(find_root(lambda h: error(h) - 0.02, 0, 1) / 2)


@register_experiment
def partial_by_hand():
    assert differentiate(lambda x1: x1**2 * 2 + 3 * 2**2, 3) == pytest.approx(12)
    return differentiate(lambda x2: 3**2 * x2 + 3 * x2**2, 2)


@register_experiment
def bowl_or_saddle():
    f = load_functions(3, A=np.array([[1, 2], [2, 1]])).f
    lowest = min(f(np.array([np.cos(t), np.sin(t)])) for t in np.linspace(0, 7, 100))
    return "a" if lowest > 0.01 else "c" if lowest < -0.01 else "b"


@register_experiment
def smallest_h():
    errors = [abs((np.exp(1 + h) - np.e) / h - np.e) for h in (1e-2, 1e-8, 1e-16)]
    return "abc"[np.argmin(errors)]


@register_experiment
def find_the_impostor():
    scope = {"np": np, "check": lambda *_: None}
    exec(find_cell_source(3, "candidates = "), scope)

    def caught(point):
        tried = scope["candidates"].items()
        return [k for k, g in tried if optimize.check_grad(scope["wave"], g, point) > 1e-4]

    assert caught(np.ones(2)) == []
    return "".join(caught(np.array([0.5, 2])))
