"""The experiments behind lesson 05's predictions."""

import numpy as np
import pytest

from tests.helpers.experiments import (
    add_intercept,
    find_cell_source,
    load_flippers,
    load_functions,
    register_experiment,
)


@register_experiment
def one_big_miss():
    mse, X = load_functions(5).mse, np.ones((500, 1))
    costs = [mse(np.zeros(1), X, 0.2 * (np.arange(500) < n)) for n in range(500)]
    return np.argmin(abs(np.array(costs) - mse(np.zeros(1), X, 2 * (np.arange(500) < 1))))


@register_experiment
def which_vote():
    wish = -load_functions(5).mse_gradient(np.zeros(2), np.array([[1, -2]]), np.ones(1))
    return {(1, 1): "a", (1, -1): "b", (-1, 1): "c", (-1, -1): "d"}[tuple(np.sign(wish))]


@register_experiment
def millimetres():
    x, y = load_flippers()
    run = load_functions(5).fit_by_descent(add_intercept(x), y, 0.1)
    return {"converged": "a", "diverged": "c"}.get(run.status, "b")


@register_experiment
def repeated_column():
    x, y = load_flippers()
    X = add_intercept(np.column_stack([(x - 200) / 10] * 2))
    even, uneven = (
        load_functions(5).fit_by_descent(X, y, 0.1, a).x for a in ([0, 0, 0], [0, 3, -1])
    )
    assert even[1] == pytest.approx(even[2])
    return "a" if np.allclose(even, uneven) else "b" if np.allclose(X @ even, X @ uneven) else "c"


@register_experiment
def bug_hunt():
    scope = {**vars(load_functions(5)), "print": lambda *_: None}
    exec(find_cell_source(5, "RandomState"), scope)
    X, y = add_intercept(scope["x"]), scope["labels"]
    found = scope["fit_by_descent"](X, y, 0.27).x
    assert found[0] == pytest.approx(4.5, abs=0.1)
    return "d" if np.allclose(found, np.linalg.lstsq(X, y)[0], 1e-4) else "a"
