"""The engine and the update rules against PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lecture_utils import gradient_descent, landscapes, rules
from lecture_utils.autodiff import Tensor
from tests.helpers import graphs

pytestmark = pytest.mark.torch


@pytest.fixture
def torch():
    import torch

    return torch


@pytest.mark.parametrize("seed", range(100))
def test_random_graphs(torch, seed):
    ours = [Tensor(array) for array in graphs.make_leaves(seed)]
    theirs = [torch.tensor(array, requires_grad=True) for array in graphs.make_leaves(seed)]
    for _ in range(2):  # the second pass adds to the first
        our_loss, their_loss = (
            graphs.evaluate_graph(seed, ours),
            graphs.evaluate_graph(seed, theirs, torch.tensor),
        )
        our_loss.backward()
        their_loss.backward()
        assert our_loss.data == pytest.approx(their_loss.item(), rel=1e-11)
        for our, their in zip(ours, theirs):
            assert_allclose(our.grad, their.grad.numpy(), rtol=1e-10, atol=1e-12, strict=True)


@pytest.mark.parametrize(
    "rule, optimiser, options",
    [
        (rules.momentum(), "SGD", {"momentum": 0.9}),
        (rules.nesterov(), "SGD", {"momentum": 0.9, "nesterov": True}),
        (rules.adagrad(), "Adagrad", {}),
        (rules.adagrad(0.1), "Adagrad", {"eps": 0.1}),
        (rules.rmsprop(), "RMSprop", {}),
        (rules.rmsprop(0.8, 0.1), "RMSprop", {"alpha": 0.8, "eps": 0.1}),
        (rules.adam(), "Adam", {}),
        (rules.adamw(), "AdamW", {}),
        (
            rules.adamw(0.5, 0.8, 0.1, 3),
            "AdamW",
            {"betas": (0.5, 0.8), "eps": 0.1, "weight_decay": 3},
        ),
    ],
)
def test_a_rule_makes_torch_optims_iterates_under_a_schedule(torch, rule, optimiser, options):
    def schedule(k):
        return 1e-3 / (1 + k / 20)

    banana, x = landscapes.banana, torch.tensor([-1.2, 1], dtype=float, requires_grad=True)
    path = gradient_descent(banana.f, x.tolist(), banana.grad, schedule, 0, 100, rule).path
    theirs = getattr(torch.optim, optimiser)([x], lr=1, **options)
    scheduler = torch.optim.lr_scheduler.LambdaLR(theirs, schedule)
    assert len(path) == 101
    for point in path:
        assert_allclose(point, x.tolist(), rtol=1e-12)
        x.grad = torch.tensor(banana.grad(np.array(x.tolist())))
        theirs.step()
        scheduler.step()
