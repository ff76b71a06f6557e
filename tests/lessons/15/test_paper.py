"""Lesson 15's worked examples and solutions. Programs are run by PyTorch, and algebra by sympy."""

import numpy as np
import pytest
import sympy as sp
from scipy.special import logsumexp

from lecture_utils.support.pytorch import F, nn, torch
from tests.helpers.formulas import Formulas, get_code_blocks


@pytest.mark.torch
def test_a_gradient_that_is_never_cleared():
    cell = Formulas(15, "32015c93")
    w = torch.tensor(4.0, requires_grad=True)
    optimizer, rows = torch.optim.SGD([w], lr=0.5), []
    for _ in range(6):
        before = int(w.item())
        (w**2).backward()
        optimizer.step()
        rows.append((before, 2 * before, int(w.grad), int(w.item())))
    for index, row in enumerate(rows, 1):
        cell.get_row(index).assert_equal("$@$ $@$ $@$ $@$", *row)
    assert (w.item(), w.grad.item()) == (4, 0)
    cell.assert_equal(r"$\alpha = ... $@$", 0)


@pytest.mark.torch
def test_one_linear_layer():
    cell, layer = Formulas(15, "15fdcd3a"), nn.Linear(3, 2)
    W, b, x = cell.read("$W = @, {b} = @$ ... ${x} = @$")
    weight, bias = torch.tensor(np.array(W, float)), torch.tensor(np.array(b, float).ravel())
    layer.double().load_state_dict({"weight": weight, "bias": bias})
    outputs = layer(torch.tensor(np.array(x, float).T))[0].int().tolist()
    cell.assert_equal("${x} = ... $@$ $@$", *outputs)
    cell.assert_equal("$-2 + 3 + 0-4 = -3$ $@$", sum(p.numel() for p in layer.parameters()))


@pytest.mark.torch
def test_problem_1(capsys):
    program, output = get_code_blocks(15, "ffe7ebcb")
    exec(program, {"torch": torch})
    assert capsys.readouterr().out == output
    Formulas(15, "ffe7ebcb").assert_equal("$`step`$ $@$", 3)


@pytest.mark.torch
def test_problem_2():
    cell = Formulas(15, "9e87d451")
    model = nn.Sequential(nn.Linear(20, 8), nn.ReLU(), nn.Linear(8, 3))
    batches = list(torch.utils.data.DataLoader(torch.zeros(250, 20), batch_size=32))
    shapes = [tuple(p.shape) for p in model.parameters()]
    cell.assert_contains(
        "${}$ ${}$ ${}$ ${}$".format(*shapes), f"$(c)$ ${(*model(batches[-1]).shape,)}$"
    )
    cell.assert_equal("$(3,)$ $@$", sum(p.numel() for p in model.parameters()))
    cell.assert_equal("$@$ $8$", 250)
    cell.assert_equal("$8$ $@$", 5 * len(batches))


@pytest.mark.torch
def test_problem_3():
    cell, w = Formulas(15, "26b99ea9"), torch.tensor(0.0, requires_grad=True)
    derivatives = torch.tensor([2.0] * 30 + [-10.0] * 10)

    def accumulated(sizes, factors):
        w.grad = None
        for part, factor in zip(derivatives.split(sizes), factors, strict=True):
            (factor * (w * part).mean()).backward()
        return round(w.grad.item())

    cell.assert_equal("$(a)$ $`backward`$ $@$", accumulated([30, 10], [1, 1]))
    cell.assert_equal(r"$10\cdot(-10)$ $@$", accumulated([40], [1]))
    cell.assert_equal("$(c)$ ... $`.grad`$ $@$", accumulated([30, 10], [30 / 40, 10 / 40]))
    cell.assert_equal("$1.5-2.5 = -1$ $2$ $@$", accumulated([30, 10], [0.5, 0.5]))


@pytest.mark.torch
def test_problem_4():
    (program,) = get_code_blocks(15, "ea433a86")
    loader = [(torch.ones(1, 1), torch.tensor([0]))] * 20
    scope = {"torch": torch, "F": F, "model": nn.Linear(1, 2), "loader": loader, "losses": []}
    exec(program.replace("range(10)", "range(1)"), scope)
    (lr,) = scope["scheduler"].get_last_lr()
    assert lr == 0.1 * 0.5**20 and scope["losses"][0].grad_fn
    Formulas(15, "ea433a86").assert_contains(
        rf"0.1 \cdot 0.5^{{20}} \approx 10^{{{np.log10(lr):.0f}}}"
    )


def test_problem_5():
    p, y = sp.Matrix(sp.symbols("p:3")), sp.Matrix(sp.symbols("y:3"))
    mean = sum(y) / 3
    variance = sum((label - mean) ** 2 for label in y) / 3
    loss = sum((a - b) ** 2 for a in p for b in y) / 9
    assert sp.expand(loss - sum((a - mean) ** 2 for a in p) / 3 - variance) == 0
    assert sp.solve(loss.diff(p), list(p)) == dict.fromkeys(p, mean)
    cell = Formulas(15, "8bed4093")
    cell.assert_contains(r"$\frac1m \sum_i (p_i - \bar{y})^2 + s^2$")
    cell.rename(r"\bar{y}", "b").rename("p_i", "p").rename("y_j", "y")
    cell.assert_equal("$p-y = ... $@$", (sp.Symbol("p") - sp.Symbol("y")) ** 2)


def test_problem_6():
    bound = np.log(1 + 9 / np.e)
    p = np.vstack([np.random.default_rng(0).dirichlet(np.full(10, 0.2), 500), np.eye(10)[0]])
    losses = logsumexp(p, axis=1) - p[:, 0]
    assert np.allclose(losses, np.log(1 + np.exp(p[:, 1:] - p[:, :1]).sum(axis=1)))
    assert losses.min() == losses[-1] == pytest.approx(bound)
    cell = Formulas(15, "637b4072")
    cell.assert_contains(r"1 + \sum_{j \ne c} e^{p_j - p_c}", rf"\log(1 + 9/e) \approx {bound:.2f}")
    Formulas(15, "edf55f08").assert_contains(f"$1$ ${bound:.2f}$")


def test_problem_7():
    cell = Formulas(15, "ef6381b5")
    w, v = sp.symbols("w v")
    v1, w1, Q = cell.read("$v_1 = @$ ... $w_1 = @$ ... $(a)$ ... $Q = @$")
    update = [(sp.Symbol("w1"), w1), (sp.Symbol("v1"), v1)]
    after = Q.subs({w: w1, v: sp.Symbol("v1")}, simultaneous=True)
    templates = ["$Q_1 = @$", "$Q_1 = ... $Q_1 = @$", "$Q_1 = @ = @$", "$Q_1 = @$ $(b)$"]
    written = [side for template in templates for side in cell.read(template)]
    assert [sp.expand(side.subs(update) - Q) for side in [after, *written]] == [0] * 6
    cell.assert_contains(r"$Q = \lambda w^2 > 0$")
    assert Q.subs(v, 0) == sp.Symbol("l") * w**2
