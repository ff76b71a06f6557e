"""Explorers of lesson 14 that compare many short runs. Each run is cached."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...drawing import Choice, Explorer, Slider, Steps, dots, frame, label, line, panels, styled
from ...drawing.style import BLACK, BLUE, GREY, RED, add_legend
from ...rules import adagrad, adamw, momentum, plain_update, rmsprop
from ..shared.digit_network import (
    cross_entropy,
    initialise,
    scores,
    split,
    train,
    warmup_cosine,
)
from ..shared.readouts import Readout

# One run of this size takes about 20 ms, and the explorers need 170 of them.
LAYER_SIZES, EPOCH_COUNT = (64, 32, 10), 8
REPEAT_COUNT = 10  # Seeds 1 to 10. Seed 0 tunes the rules, so it would flatter them.
RATES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]
RULES = {
    "SGD": plain_update,
    "momentum": momentum(),
    "AdaGrad": adagrad(),
    "RMSProp": rmsprop(),
    "AdamW": adamw(weight_decay=0.1),
}
SCHEDULES: dict[str, Callable[..., float]] = {
    "constant": lambda k, peak: peak,
    "cosine": partial(warmup_cosine, warmup=0, total=22 * EPOCH_COUNT),
    "warm-up + cosine": partial(warmup_cosine, warmup=44, total=22 * EPOCH_COUNT),
}
CURVES: dict[str, dict[str, Any]] = {
    "validation": {"color": RED, "linestyle": "-"},
    "training": {"color": BLUE, "linestyle": "--"},
}
MIN_LOSS, MAX_LOSS = 0.007, 80  # The loss axis, with room for labels below and above the curves.


@dataclass(frozen=True)
class Trial:
    """A short run: the losses before it and after each epoch, and how it left the network."""

    validation: np.ndarray
    training: np.ndarray
    accuracy: float
    dead: int


@cache
def run_trial(rule: str, schedule: str, peak: float, seed: int = 0) -> Trial:
    training, validation, _ = split()
    params = initialise(LAYER_SIZES, rng := np.random.default_rng(seed))
    rate = partial(SCHEDULES[schedule], peak=peak)
    epochs = train(params, training, RULES[rule], rate, rng, EPOCH_COUNT, limit=np.inf)
    losses = [
        [cross_entropy(scores(params, X), y).data for X, y in (validation, training)]
        for _ in chain([0], epochs)
    ]
    accuracy = np.mean(scores(params, validation[0]).data.argmax(axis=1) == validation[1])
    dead = np.sum(scores(params[:2], training[0]).data.max(axis=0) <= 0)
    return Trial(np.array(losses)[:, 0], np.array(losses)[:, 1], accuracy, dead)


def get_final_losses(rule: str, schedule: str) -> list[float]:
    return [run_trial(rule, schedule, peak).validation[-1] for peak in RATES]


def make_trial_panels(rate: str) -> tuple[Any, Axes, Axes]:
    figure, (left, right) = panels(1, 1, height=4.6)
    frame(left, "One run", "epoch", "loss", ((0, EPOCH_COUNT + 0.2), (MIN_LOSS, MAX_LOSS)), "y")
    frame(
        right,
        "The end of each run",
        rate,
        "validation loss",
        ((7e-4, 4), (MIN_LOSS, MAX_LOSS)),
        "xy",
    )
    add_legend(left, CURVES)
    return figure, left, right


def draw_trial(left: Axes, right: Axes, rule: str, schedule: str, peak: float) -> Readout:
    run = run_trial(rule, schedule, peak)
    label(left, (EPOCH_COUNT / 2, 0.012), f"{rule}, {schedule}, α = {peak:g}")
    for values, style in zip((run.validation, run.training), CURVES.values()):
        line(left, range(EPOCH_COUNT + 1), values, style["color"], linestyle=style["linestyle"])
    line(right, RATES, get_final_losses(rule, schedule), RED, marker="o")
    for ax, x in (left, EPOCH_COUNT), (right, peak):
        dots(ax, (x, run.validation[-1]), RED, 1.9)
    return Readout(
        "Validation loss {loss:.3f}, accuracy {accuracy:.1%}. Dead hidden units: {dead} of 32.",
        loss=run.validation[-1],
        accuracy=run.accuracy,
        dead=run.dead,
    )


@styled()
def learning_rate() -> Explorer:
    """Train a small network by SGD at each of eight learning rates."""
    figure, left, right = make_trial_panels("learning rate α")
    get_final_losses("SGD", "constant")
    return Explorer(
        figure,
        lambda step: draw_trial(left, right, "SGD", "constant", step),
        "The training and validation losses of one run fall slowly together. Beside them, the last "
        "validation loss falls as the learning rate grows, and jumps up at the largest one.",
        step=Slider("learning rate α", RATES, 0.03, "{:g}"),
    )


@styled()
def optimisers() -> Explorer:
    """The same small network under five rules, three schedules and eight learning rates."""
    settings = list(product(RULES, SCHEDULES, RATES))
    for done, setting in enumerate(settings, 1):
        run_trial(*setting)
        print(f"\rTrained {done} of {len(settings)} small networks.", end="")
    print()
    figure, left, right = make_trial_panels("peak learning rate α")
    line(right, RATES, get_final_losses("SGD", "constant"), GREY, 0.7, linestyle=":")
    others = {
        "your choice": {"color": RED, "marker": "o"},
        "same rule, constant": {"color": BLACK, "linestyle": "-."},
        "SGD, constant": {"color": GREY, "linestyle": ":"},
    }
    add_legend(right, others, "upper left")

    def draw(rule: str, schedule: str, peak: float) -> str:
        line(right, RATES, get_final_losses(rule, "constant"), BLACK, 0.5, linestyle="-.")
        return draw_trial(left, right, rule, schedule, peak)

    return Explorer(
        figure,
        draw,
        "At a constant learning rate of 0.3, AdamW's losses stay high. Beside them, its last "
        "validation loss is low for rates from 0.01 to 0.1, while SGD's is lowest at 1.",
        rule=Choice("rule", RULES, "AdamW"),
        schedule=Choice("schedule", SCHEDULES),
        peak=Slider("peak α", RATES, 0.3, "{:g}"),
    )


def tune_rule(rule: str) -> tuple[str, float]:
    """The schedule and peak with the lowest final validation loss at seed 0."""
    return min(product(SCHEDULES, RATES), key=lambda pair: run_trial(rule, *pair).validation[-1])


@styled()
def tuned_rules() -> Explorer:
    """Each rule at its best schedule and peak, repeated with seeds that did not tune it."""
    settings = {rule: tune_rule(rule) for rule in RULES}
    seeds = range(1, REPEAT_COUNT + 1)
    losses = {
        rule: np.array([run_trial(rule, *setting, seed).validation[-1] for seed in seeds])
        for rule, setting in settings.items()
    }
    figure, (ax,) = panels(height=4.6)
    window = (0.05, 0.25), (len(RULES) - 0.4, -0.6)
    frame(ax, "Tuned rules: one dot for each seed", "final validation loss", "", window)
    names = [f"{rule}, α = {peak:g}\n{schedule}" for rule, (schedule, peak) in settings.items()]
    ax.set_yticks(range(len(RULES)), names)
    markers = {"mean": {"color": BLACK, "marker": "|", "linestyle": "", "markersize": 16}}
    add_legend(ax, markers, "lower right")
    offsets = np.linspace(-0.2, 0.2, REPEAT_COUNT)  # Keeps equal losses from hiding each other.

    def draw(seed_count: int) -> str:
        means = {rule: values[:seed_count].mean() for rule, values in losses.items()}
        for row, (rule, values) in enumerate(losses.items()):
            dots(ax, np.column_stack([values, row + offsets])[:seed_count], RED, alpha=0.7)
            line(ax, [means[rule]] * 2, [row - 0.33, row + 0.33], BLACK)
        first, second, *_ = sorted(means, key=means.__getitem__)
        return Readout(
            "Lowest mean over {count:count seed}: {first}, {lowest:.3f}. "
            "Next: {second}, {next:.3f}.",
            count=seed_count,
            first=first,
            lowest=means[first],
            second=second,
            next=means[second],
            losses=losses,
        )

    return Explorer(
        figure,
        draw,
        "Ten final validation losses for each of five tuned rules. Plain SGD has the highest mean. "
        "Momentum and AdamW have the lowest, and their dots overlap almost completely.",
        seed_count=Steps(seeds, label="seeds"),
    )
