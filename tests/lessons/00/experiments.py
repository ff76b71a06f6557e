"""The experiments behind lesson 00's predictions."""

from tests.helpers.experiments import differentiate, register_experiment


@register_experiment
def warm_up_slope():
    return differentiate(lambda x: 3 * x**2 - 4 * x, 2)
