"""The experiments behind lesson 01's predictions."""

import numpy as np

from tests.helpers.experiments import load_functions, register_experiment


@register_experiment
def which_way():
    return "b" if load_functions(1).walk(lambda x: -3, 0.0, 0.1, max_steps=1) > 0 else "a"


@register_experiment
def long_step():
    own = load_functions(1)
    assert abs(own.walk(own.slope, np.float64(2), 0.3, max_steps=5)) > 1e6
    end = own.walk(own.slope, 2.0, 0.1)
    return "a" if end > 0 else "b" if end < 0 else "c"


@register_experiment
def convex_promise():
    walk = load_functions(1).walk

    def trough(x):
        return 2 * (x - np.clip(x, -1, 1))

    ends = [walk(trough, start, 0.1) for start in (-3.0, 0.5, 3.0)]
    holds = {
        "a": walk(np.exp, 0.0, 1, 0, 100) == walk(np.exp, 0.0, 1, 0, 200),
        "b": np.ptp(ends) < 0.1,
        "c": all(abs(end) < 1.001 for end in ends),
        "d": abs(walk(lambda x: 2 * x, 1.0, 2, max_steps=9)) < 1,
    }
    return "".join(letter for letter in holds if holds[letter])
