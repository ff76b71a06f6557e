"""The experiments behind lesson 02's predictions."""

import numpy as np
import pytest
from scipy import optimize

from tests.helpers.experiments import load_functions, norm, register_experiment, select_nearest


@register_experiment
def lowest_point():
    f = load_functions(2, c=np.array([3, 4])).f
    assert (f([0, 0]), f([-3, -4])) == (5, -20)
    return "c" if optimize.linprog([3, 4], bounds=(None, None)).status == 3 else "a"  # unbounded


@register_experiment
def steepest_rate():
    f = load_functions(2, c=np.array([3, 4])).f
    decrease = max(f([0, 0]) - f([np.cos(t), np.sin(t)]) for t in np.linspace(0, 7, 1000))
    return pytest.approx(decrease, rel=1e-4)


@register_experiment
def random_luck():
    guesses = np.random.default_rng(0).normal(size=(100, 10_000))
    return select_nearest(max(guesses[:, 0] / norm(guesses, axis=1)), a=1, b=0.5, c=0.03)
