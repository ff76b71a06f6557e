"""Lesson 15: its runs against earlier lessons', its explorers against PyTorch, and its prose."""

import itertools
import re

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import lecture_utils
from lecture_utils import adamw, check, explore, gradient_descent
from lecture_utils.drawing.style import BLUE, RED
from lecture_utils.lessons.shared import digit_network
from lecture_utils.support.pytorch import F, nn, torch
from tests.helpers.experiments import load_functions
from tests.helpers.explorers import get_facts, get_line_data
from tests.helpers.formulas import Formulas
from tests.helpers.lessons import get_cell, get_code_cells, get_variables

from .experiments import USUAL, run_lines

pytestmark = pytest.mark.torch


def printed(marker):
    (cell,) = [cell for cell in get_code_cells(15) if marker in cell.source]
    return cell.outputs[0].text


def test_the_optimiser_makes_the_iterates_of_lesson_05():
    ours, data = load_functions(5), (get_variables(15)["X_np"], get_variables(15)["y_np"])
    run = gradient_descent(ours.mse, [0, 0], ours.mse_gradient, 0.1, args=data)
    assert run.steps == 72
    assert_allclose(get_variables(15)["a"].detach(), run.x, rtol=1e-13)
    assert printed("a = np.zeros(2)") == printed("# a.grad = None")
    Formulas(15, "d3ab32d7").assert_contains("${:.2f}$ ${:.2f}$".format(*run.x))
    Formulas(15, "aa44f810").assert_contains(f"$342$ ${data[1].mean():.2f}$")


def test_the_loop_that_you_wrote_is_lesson_14s():
    rng = np.random.default_rng(0)
    params = digit_network.initialise(digit_network.LAYER_SIZES, rng)

    def schedule(k):
        return digit_network.warmup_cosine(k, 0.03, 44, 660)

    [*digit_network.train(params, digit_network.split()[0], adamw(weight_decay=0.1), schedule, rng)]
    again, losses = get_variables(15)["train_ours"](digit_network.clip)
    assert all(np.array_equal(p.data, q.data) for p, q in zip(params, again, strict=True))
    assert_allclose(losses[:3], get_variables(15)["losses"][:3], rtol=1e-7)


def test_the_clipping_is_the_whole_difference():
    changed = []

    def clip(grads, limit):
        clipped = get_variables(15)["clip_like_pytorch"](grads, limit)
        changed.append(not np.array_equal(clipped[-1], grads[-1]))
        return clipped

    _, losses = get_variables(15)["train_ours"](clip)
    Formulas(15, "2fe907d7").assert_contains(f"${sum(changed)}$ ${len(changed)}$")
    assert_allclose(losses, get_variables(15)["losses"], rtol=1e-9)
    assert printed("clip_like_pytorch").endswith("True\n")
    assert re.search(r"300 of 300 digits\n.*: 0\.00[1-9]\n", printed("our_guesses"))


def test_the_table_of_rules():
    table = get_cell(15, "14e8aa3e").source
    rows = [
        [re.findall("`(.+?)`", side) for side in row.split("|")[1:3]] for row in table.split("\n")
    ]
    pairs = [pair for row in rows if row and row[0] for pair in zip(*row, strict=True)]
    assert len(pairs) == 6
    for ours, theirs in pairs:
        a = torch.tensor([1.0, -2.0], dtype=torch.float64, requires_grad=True)
        optimizer = eval(theirs, vars(torch.optim) | {"parameters": [a], "lr": 0.01})
        rule, x, memory = eval(ours, dict(vars(lecture_utils))), np.array([1.0, -2.0]), {}
        for _ in range(5):
            a.grad, x = a.detach() ** 3, rule(x, x**3, 0.01, memory)
            optimizer.step()
        assert_allclose(a.detach(), x, rtol=1e-12, err_msg=ours)


def test_how_pytorch_differs_from_our_engine():
    a = torch.tensor([2.0, -1.0], requires_grad=True)
    assert a.grad is None and torch.tensor(np.ones(2)).dtype == torch.float64
    loss = (a**2).sum()
    loss.backward()
    refused = [
        loss.backward,
        lambda: torch.tensor(np.ones(2)) @ a,
        (2 * a).numpy,
        torch.tensor(1.0).backward,
        lambda: np.array([loss]),
    ]
    for job in refused:
        with pytest.raises(RuntimeError):
            job()
    with torch.no_grad():
        assert not (a - a.grad).requires_grad
    with pytest.warns(UserWarning):
        assert F.mse_loss(a[:, None], a).item() == 4.5


@pytest.mark.parametrize("left_out", ["nothing", "zero_grad", "backward", "step"])
def test_the_explorer_shows_what_pytorch_holds_after_every_line(left_out):
    explorer = explore.loop_lines().set(left_out=left_out, step=0.05)
    real = list(run_lines([line != left_out and line for line in USUAL] * 60, 0.05))
    for lines in [*range(1, 17), 240]:
        state, (a, loss, grad) = get_facts(explorer, lines=lines).state, real[lines - 1]
        assert_allclose([*state.a, state.loss], [*a, loss], atol=1e-11)
        assert state.grad is None if grad is None else np.allclose(state.grad, grad)
    assert_allclose(
        get_line_data(explorer, 1, RED)[0][1:], [a for a, _, _ in real[3::4]], atol=1e-11
    )
    assert (a == [0, 0]) == (left_out in ("backward", "step"))
    assert (grad is None) == (left_out == "backward")


def test_at_every_step_size_the_swing_comes_back_inside_the_picture():
    explorer = explore.loop_lines().set(left_out="zero_grad", lines=240)
    left, right, bottom, top = explorer.figure.axes[1].axis()
    for step in explorer.controls["step"].values:
        path = get_line_data(explorer.set(step=step), 1, RED)[0]
        assert path[:, 0].max() > 8 and path[20:, 0].min() < 0.3
        assert ((left, bottom) < path).all() and (path < (right, top)).all()


def test_the_two_softmaxes_are_pytorchs():
    explorer = explore.double_softmax()
    for score, classes in itertools.product([-6, 0, 2.5, 10], [2, 10]):
        said = get_facts(explorer, score=score, classes=classes)
        Z = torch.tensor([[score] + [0] * (classes - 1)], dtype=torch.float64, requires_grad=True)
        for ours, given, colour in (said.once, Z, BLUE), (said.twice, Z.softmax(1), RED):
            loss = F.cross_entropy(given, torch.tensor([0]))
            assert_allclose(ours, [loss.item(), torch.autograd.grad(loss, Z)[0][0, 0]], rtol=1e-8)
            assert_allclose(
                [get_line_data(explorer, panel, colour)[1][0, 1] for panel in (0, 1)], ours
            )
    assert round(float(said.twice[0]), 2) == 1.46
    wrong = get_facts(explorer, score=-6)
    assert wrong.once[1] < -0.99 and wrong.twice[1] > -0.001


@pytest.mark.parametrize(
    "name, fault",
    [
        ("horizontal", "broadcast"),
        ("restless", "never_cleared"),
        ("motionless", "no_gradient"),
        ("stalled", "softmax_twice"),
    ],
)
def test_each_patient_is_told_its_own_mistake(name, fault):
    verdict = check(name, get_variables(15)[name])
    assert verdict.fault == fault and verdict.confirmed


def test_the_stalled_loss_is_explained_and_the_lost_digit_is_bad_luck(capsys):
    images, labels = get_variables(15)["dataset"].tensors
    right, wrong = F.cross_entropy(torch.eye(10)[:2], torch.tensor([0, 0]), reduction="none")
    cell = Formulas(15, "bfb7a103")
    cell.assert_contains(f"${right:.2f}$ ${wrong:.2f}$ $8$")
    cell.assert_equal("$0$ $8$ $@$", sympy.Rational(printed("def stalled").split()[1]))
    assert round((labels == 8).double().mean().item(), 1) == 0.1
    torch.manual_seed(3)
    lucky = get_variables(15)["Network"]().double()
    get_variables(15)["stalled"](
        lucky, torch.optim.Adam(lucky.parameters(), lr=0.01), images, labels, 100
    )
    assert 0 <= float(capsys.readouterr().out.split()[1]) - 1.46 < 0.03


def test_the_second_softmax_is_what_keeps_a_digit_unlearnt():
    images, labels = (get_variables(15)[name] for name in ("images", "labels"))
    patient = get_variables(15)["Network"]().double()
    patient.load_state_dict(get_variables(15)["patient"].state_dict())
    (lost,) = set(range(10)) - set(patient(images).argmax(1).tolist())
    assert lost == 8 and patient(images).softmax(1)[labels == lost, lost].max() < 0.01
    optimizer = torch.optim.Adam(patient.parameters(), lr=0.01)
    for _ in range(60):
        optimizer.zero_grad()
        nn.CrossEntropyLoss()(patient(images), labels).backward()
        optimizer.step()
    assert (patient(images).argmax(1)[labels == lost] == lost).double().mean() > 0.9
