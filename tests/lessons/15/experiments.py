"""The experiments behind lesson 15's predictions, in PyTorch itself."""

import numpy as np

from lecture_utils.support.pytorch import F, torch
from tests.helpers.experiments import add_intercept, load_flippers, register_experiment
from tests.helpers.lessons import get_variables

USUAL = ["forward", "zero_grad", "backward", "step"]


def run_lines(lines, step):
    """Run these lines on the penguins. After each, yield a, the loss and a.grad."""
    flipper, mass = load_flippers()
    X, y = torch.tensor(add_intercept((flipper - 200) / 10)), torch.tensor(mass)
    a = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    optimizer, loss = torch.optim.SGD([a], lr=step), torch.tensor(np.nan)
    for line in lines:
        if line == "forward":
            loss = F.mse_loss(X @ a, y)
        elif line:
            getattr(loss if line == "backward" else optimizer, line)()
        yield a.tolist(), loss.item(), None if a.grad is None else a.grad.tolist()


def losses(order, step, n):
    return np.array([loss for _, loss, _ in run_lines(order * n, step)])[len(order) :]


@register_experiment
def order_of_lines():
    orders = {
        "a": ["zero_grad", "forward", "backward", "step"],
        "b": ["forward", "backward", "zero_grad", "step"],
        "c": ["forward", "backward", "step", "zero_grad"],
    }
    (fails,) = [letter for letter, order in orders.items() if losses(order, 0.1, 72)[-1] > 0.16]
    assert np.ptp(losses(orders[fails], 0.1, 72)) == 0
    return fails


@register_experiment
def without_zero_grad():
    found = losses(["forward", "backward", "step"], 0.01, 1000)
    assert found[:36].min() < losses(USUAL, 0.01, 12).min()  # it does arrive sooner
    late = found[-300:]
    return "a" if late.max() < 0.16 else "b" if late.max() > 2 * found[0] else "c"


@register_experiment
def gradient_shape():
    model = get_variables(15)["Network"]()
    model(torch.ones(50, 64)).mean().backward()
    return {(64, 128): "a", (128, 64): "b", (50, 128): "c"}[model.hidden.weight.grad.shape]
