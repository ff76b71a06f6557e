"""The experiments behind lesson 12's predictions."""

import numpy as np
import pytest
from scipy import optimize

from tests.helpers.experiments import descend, norm, register_experiment
from tests.helpers.lessons import get_variables


@register_experiment
def training_error_by_degree():
    t, depth = (get_variables(12)[name][get_variables(12)["train"]] for name in ("t", "depth"))
    rises = np.diff([norm(np.polyval(np.polyfit(t, depth, d), t) - depth) for d in range(9)]) > 0
    return "c" if rises.all() else "b" if rises.any() else "a"


@register_experiment
def ridge_kappa():
    X = get_variables(12)["X"][get_variables(12)["train"]]
    kappa = np.linalg.cond(2 * X.T @ X / len(X) + 0.1 * np.eye(8))
    return pytest.approx(kappa, rel=0.02)  # The question rounds L to 14.


@register_experiment
def which_solution():
    end = descend(lambda a: 2 * (a @ (1, 2) - 5) * np.array([1, 2]), [0, 0], 0.02, 200)[-1]
    offered = {"a": (5, 0), "b": (5 / 3, 5 / 3), "c": (1, 2)}
    return next(letter for letter, point in offered.items() if np.allclose(end, point))


@register_experiment
def project_at_the_end():
    valley = get_variables(12)["valley"]
    best = optimize.minimize(valley.f, [0, 0], bounds=[(-1, 1)] * 2).fun
    return "b" if valley.f(valley.minima[0].clip(-1, 1)) > best + 1e-6 else "a"


@register_experiment
def subgradient_zeros():
    return {0: "a", 14: "b", 15: "c"}[np.sum(get_variables(12)["path"][200] == 0)]
