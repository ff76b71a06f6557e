"""The experiments behind lesson 07's predictions."""

from types import SimpleNamespace

import numpy as np

from tests.helpers.experiments import (
    count_operations,
    find_cell_source,
    load_functions,
    register_experiment,
    select_nearest,
)


@register_experiment
def ten_times_the_rows():
    def products(m):
        X, y = load_functions(7).make_table(m, 3)
        return count_operations(
            lambda X: load_functions(7).sgd_epoch(np.zeros(4), X, y, [5], 0.1), X
        )["products"]

    return products(100) / products(10)


@register_experiment
def closed_form_enemy():
    # Solving is left out of the count. It only adds to the wide table's share.
    own = load_functions(7, np=SimpleNamespace(linalg=SimpleNamespace(solve=lambda A, b: None)))

    def products(m, d):
        return count_operations(lambda X: own.closed_form(X, np.ones(m)), np.ones((m, d)))[
            "products"
        ]

    return select_nearest(products(40, 30) / products(400, 3), a=0.1, b=10, c=1)


@register_experiment
def python_epoch():
    # At a microsecond or so each, calls are where the time goes. The lesson itself times the two.
    own = load_functions(7)
    (X, y), a = own.make_table(200, 9), np.zeros(10)
    epoch = count_operations(lambda X: own.sgd_epoch(a, X, y, range(200), 1e-4), X)
    batch = count_operations(lambda X: own.mse_gradient(a, X, y), X)
    assert epoch["products"] == batch["products"]
    return select_nearest(epoch["calls"] / batch["calls"], a=0.01, b=1, c=100)


@register_experiment
def break_even():
    printed, alone = [], np.array([0.0, 1.0])  # in seconds, so that a million rows take 1 ms
    times = {"two workers": alone / 2 + 0.015, "no workers": alone}
    scope = {"np": np, "times": times, "sizes": [0, 10**9], "print": printed.append}
    exec(find_cell_source(7, "gap = "), scope | {"CPU_COUNT": 2})
    return float(printed[-1].split()[-2].replace(",", "")) / 10**6
