"""Explorers of lesson 14 that watch its final network learn to read the validation digits."""

from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np

from ...autodiff import Tensor
from ...drawing import Explorer, Slider, Steps, frame, panels, styled
from ...rules import adamw
from ..shared.digit_network import (
    EPOCHS,
    LAYER_SIZES,
    initialise,
    scores,
    split,
    train,
    warmup_cosine,
)
from ..shared.panels import draw_loss_curve
from ..shared.readouts import Readout
from .marks import TILE, bar, picture, picture_panel, sheet
from .model_exercises import softmax


@cache
def snapshots() -> list[list[Tensor]]:
    """The parameters before the run, and after each epoch."""
    params = initialise(LAYER_SIZES, rng := np.random.default_rng(0))
    rate = partial(warmup_cosine, peak=0.03, warmup=44, total=22 * EPOCHS)
    epochs = train(params, split()[0], adamw(weight_decay=0.1), rate, rng)
    return [[Tensor(p.data) for p in params] for _ in chain([0], epochs)]


@styled()
def inside_network() -> Explorer:
    """Follow one digit through the layers, at any epoch of training."""
    figure, (left, middle, right) = panels(1, 1.35, 1.6, height=4.2)
    _, (X, y), _ = split()
    picture_panel(left, "64 pixels →", 8, 8)
    picture_panel(middle, "128 hidden units →", 16, 8)
    frame(right, "10 probabilities", "class", "", ((-0.6, 9.6), (0, 1)))
    right.set_xticks(range(10))
    for ax in left, middle:
        ax.set_anchor("N")

    def draw(example: int, epoch: int) -> str:
        params, row = snapshots()[epoch], X[[example]]
        hidden, (p,) = scores(params[:2], row).relu().data, softmax(scores(params, row).data)
        picture(left, row.reshape(8, 8))
        picture(middle, hidden.reshape(8, 16) / hidden.max())
        for j in range(10):
            bar(right, j, p[j], j == y[example])
        return Readout(
            "{active} hidden units are active. It reads this {digit} as {answer}, with probability "
            "{p:.2f}.",
            active=np.count_nonzero(hidden),
            digit=y[example],
            answer=p.argmax(),
            p=p.max(),
        )

    return Explorer(
        figure,
        draw,
        "A digit's pixels, the outputs of 128 hidden units as grey squares, and ten bars. Before "
        "training, about half of the units are active, and no class has a high probability.",
        example=Slider("example", range(30), 0),
        epoch=Steps(EPOCHS, 0, "epochs"),
    )


@styled()
def wrong_digits(answers: Any = None) -> Explorer:
    """The validation digits that a network reads wrongly, epoch by epoch.

    `answers` has a row of 300 predicted classes for each epoch from 0. By default, ours.
    """
    _, (X, y), _ = split()
    if answers is None:
        answers = [scores(params, X).data.argmax(axis=1) for params in snapshots()]
    answers = np.asarray(answers)
    if answers.shape[1:] != y.shape or len(answers) < 2:
        raise ValueError(
            f"answers needs a row of {len(y)} classes for epoch 0, and for at least one later "
            f"epoch; got shape {answers.shape}"
        )
    epoch_count = len(answers) - 1
    figure, (left, right) = panels(1.5, 1)
    picture_panel(left, "Its mistakes: label → its answer", *TILE * (6, 3))
    window = (-0.5, epoch_count + 0.5), (0.9, 330)
    frame(right, "Among 300 digits", "epoch", "mistakes", window, "y")

    def draw(epoch: int) -> str:
        wrong = np.flatnonzero(answers[epoch] != y)
        shown = wrong[:18]
        sheet(left, X[shown], [f"{y[i]} → {answers[epoch, i]}" for i in shown])
        draw_loss_curve(right, np.sum(answers != y, axis=1), epoch)
        return Readout(
            "After {epoch:count epoch}: {mistakes:count mistake}."
            + " The first 18 are shown." * (len(wrong) > 18),
            epoch=epoch,
            mistakes=len(wrong),
            wrong=wrong,
        )

    return Explorer(
        figure,
        draw,
        "The validation digits that the network still reads wrongly after three epochs. Beside "
        "them, the number of mistakes falls quickly at first, and then stays at a few.",
        epoch=Steps(epoch_count, min(3, epoch_count), "epochs"),
    )
