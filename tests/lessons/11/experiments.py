"""The experiments behind lesson 11's predictions."""

from fractions import Fraction

import numpy as np

from lecture_utils import landscapes
from tests.helpers.experiments import (
    add_intercept,
    count_steps_to_origin,
    load_functions,
    norm,
    register_experiment,
)
from tests.helpers.lessons import get_variables


@register_experiment
def newton_on_a_quadratic():
    grad = landscapes.stretched_bowl(1000).grad
    return count_steps_to_origin(
        load_functions(11).newton(grad, lambda x: np.diag([1, 1000]), [-4, 2], 5), 1e-6
    )


@register_experiment
def digits_double():
    x, count = Fraction(9, 10), 0  # on x − log x, Newton's method squares the error exactly
    while 1 - x > Fraction(1, 10**16):
        x, count = x - (1 - 1 / x) * x**2, count + 1
    return count


@register_experiment
def newton_standardised():
    def losses(feature):
        ours = load_functions(11, X=add_intercept(feature), y=get_variables(11)["y"])
        return np.array([ours.loss(a) for a in ours.newton(ours.gradient, ours.hessian, [0, 0], 6)])

    bill = get_variables(11)["X"][:, 1]
    raw, standardised = losses(bill), losses((bill - bill.mean()) / bill.std())
    return "b" if np.allclose(raw, standardised) else "a" if standardised[3] < raw[3] else "c"


@register_experiment
def hessian_memory():
    return np.broadcast_to(0.0, (10**6, 10**6)).nbytes / 1e9


@register_experiment
def newton_from_afar():
    path = load_functions(11).newton(
        lambda x: x / np.hypot(1, x), lambda x: np.diag(np.hypot(1, x) ** -3), [2], 4
    )
    assert np.isclose(path[1, 0], -8)
    return "c" if norm(path[-1]) > 1e6 else "a" if norm(path[-1]) < 1e-6 else "b"


@register_experiment
def newton_near_a_saddle():
    grad = landscapes.saddle.grad
    end = load_functions(11).newton(grad, lambda x: np.diag([1, 3 * x[1] ** 2 - 1]), [2, 0.3], 20)[
        -1
    ]
    assert np.allclose(load_functions(4).descend(grad, [2, 0.3], 0.3, 200)[-1], (0, 1))
    return "b" if norm(end) < 1e-9 else "a" if norm(end) < 2 else "c"
