"""Exercises of lesson 14 on the loss, the layers and their initial weights."""

from typing import Any

import numpy as np

from ...autodiff import Tensor
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.mistakes import SUM_NUDGE, make_not_finite_symptom
from . import cases

MultipleChoice(
    name="shifted_scores",
    answer="b",
    hints=["Write each new exponential as the old one times e¹⁰⁰."],
    why="The numerator and the denominator are both multiplied by e¹⁰⁰, which cancels.",
    mistakes=[
        Mistake(
            "misconception",
            "That would happen if we divided the scores by their sum. Exponentiate them first.",
            "a",
        ),
        Mistake(
            "misconception",
            "That is the effect of multiplying the scores by 100. Here we add 100.",
            "c",
        ),
    ],
)


def normalise_table(E: np.ndarray) -> np.ndarray:
    return E / E.sum()


@code(
    generate=cases.draw_softmax_input,
    hints=[
        "`Z.max(axis=1, keepdims=True)` is a column that holds the largest score of each row.",
        "Subtract it, exponentiate, and divide by the row sums. They need `keepdims` too.",
    ],
    why="After the shift, each row's largest exponential is 1. So none overflows, and no sum is 0.",
    mistakes=[
        Mistake(
            "wrong_axis",
            "Your columns add up to 1. An example is a row, so work along `axis=1`.",
            lambda Z: softmax(Z.T).T,
        ),
        Mistake(
            "whole_table",
            "Your whole table adds up to 1. Each row must add up to 1 by itself.",
            lambda Z: normalise_table(np.exp(Z - Z.max())),
        ),
        make_not_finite_symptom(
            "Look at the size of these scores. What does each row need before `np.exp`?"
        ),
    ],
)
def softmax(Z: np.ndarray) -> np.ndarray:
    E = np.exp(Z - Z.max(axis=1, keepdims=True))
    return E / E.sum(axis=1, keepdims=True)


Number(
    name="untrained_loss",
    answer=np.log(10),
    within=0.003,  # The question asks for two decimal places.
    hints=["Ten equal scores give ten equal probabilities.", "Take the natural logarithm."],
    why="Every probability is 1/10, and −log(1/10) = log 10, which is about 2.30.",
    mistakes=[
        Mistake("misconception", "That is the label's probability. Now find the loss.", 0.1),
        Mistake("misconception", "That uses base ten. Our logarithm is the natural one.", 1),
        Mistake("misconception", "That is the loss for two classes. We have ten.", np.log(2)),
        Mistake("sign", "The loss is minus the logarithm.", -np.log(10)),
    ],
)


@code(
    generate=cases.draw_labelled_scores,
    drive=cases.differentiate_loss,
    measure=cases.measure_derivatives,
    words=cases.describe_derivatives,
    hints=[
        "Begin with `Z = Z - Z.data.max(axis=1, keepdims=True)`.",
        "`Z.exp().sum(axis=1).log()` has one entry for each example. So has the label's score.",
    ],
    why="It never forms a probability, so it never takes the logarithm of one that has become 0.",
    mistakes=[
        Mistake(
            "sign",
            "That is the log likelihood. The loss is minus that.",
            lambda Z, y: -cross_entropy(Z, y),
        ),
        Mistake("sum_not_mean", SUM_NUDGE, lambda Z, y: len(y) * cross_entropy(Z, y)),
        Mistake(
            "every_label",
            "`Z[:, y]` takes every label's column from every row. Row i needs only column `y[i]`.",
            lambda Z, y: sum(cross_entropy(Z, 0 * y + each) for each in y) / len(y),
        ),
        Mistake(
            "half_shifted",
            "You shift the scores in the first term only. The label's score needs the same shift.",
            lambda Z, y: cross_entropy(Z, y) - Z.data.max(axis=1).mean(),
        ),
        make_not_finite_symptom(
            "Is each row shifted before `exp`? Do you take the log of a tiny probability?"
        ),
    ],
)
def cross_entropy(Z: Any, y: np.ndarray) -> Any:
    Z = Z - Z.data.max(axis=1, keepdims=True)
    losses = Z.exp().sum(axis=1).log() - Z[np.arange(len(y)), y]
    return losses.mean()


@code(
    generate=cases.draw_predictions,
    hints=["`Z.argmax(axis=1)` is the position of the largest entry in each row."],
    why="The exponential is increasing, so the largest score has the largest probability.",
    blank="my_accuracy",
    mistakes=[
        Mistake("sum_not_mean", SUM_NUDGE, lambda Z, y: len(y) * class_accuracy(Z, y)),
        Mistake("percent", "That is a percentage. Return a share, from 0 to 1.", 100),
        Mistake(
            "error_rate", "That is the share that is wrong.", lambda Z, y: 1 - class_accuracy(Z, y)
        ),
    ],
)
def class_accuracy(Z: np.ndarray, y: np.ndarray) -> float:
    return np.mean(Z.argmax(axis=1) == y)


MultipleChoice(
    name="without_activation",
    answer="a",
    hints=["Put the formula for H into the formula for the scores, and multiply out."],
    why="(XW₁ + b₁)W₂ + b₂ is XW + b, with W = W₁W₂ and b = b₁W₂ + b₂. That is one layer.",
    mistakes=[
        Mistake("misconception", "It has more parameters. But multiply the two layers out.", "b"),
        Mistake("misconception", "Ten of the hidden units could copy softmax regression.", "c"),
    ],
)

Number(
    name="parameter_count",
    answer=64 * 128 + 128 + 128 * 10 + 10,
    hints=["A layer has a weight for each pair of an input and a unit, and a bias for each unit."],
    why="64 × 128 + 128 = 8,320 in the hidden layer, and 128 × 10 + 10 = 1,290 in the last.",
    mistakes=[
        Mistake("misconception", "That counts the weights. Each unit has a bias too.", 9472),
        Mistake("misconception", "The ten output units have biases too.", 9600),
        Mistake("misconception", "Add the two layers' counts. Do not multiply them.", 81920),
    ],
)


def apply_linear_layers(params: list[Tensor], X: Any) -> Any:
    for W, b in zip(params[::2], params[1::2]):
        X = X @ W + b
    return X


@code(
    generate=cases.draw_network,
    drive=cases.differentiate_scores,
    measure=cases.measure_derivatives,
    words=cases.describe_derivatives,
    blank="my_scores",
    hints=[
        "`zip(params[0::2], params[1::2])` gives the W and b of each layer in turn.",
        "Compute the first layer's Z. For each later layer, apply `.relu()`, and then its W and b.",
    ],
    why="ReLU stands between the layers, and not after the last. The engine does the rest.",
    mistakes=[
        Mistake(
            "relu_on_scores",
            "You apply ReLU after the last layer too. A score must be free to be negative.",
            lambda params, X: network_scores(params, X).relu(),
        ),
        Mistake(
            "no_activation",
            "There is no ReLU between your layers.",
            apply_linear_layers,
        ),
        Mistake(
            "no_biases",
            "Your layers leave out their biases.",
            lambda params, X: network_scores([p * (p.data.ndim == 2) for p in params], X),
        ),
    ],
)
def network_scores(params: list[Any], X: np.ndarray) -> Any:
    Z = X @ params[0] + params[1]
    for W, b in zip(params[2::2], params[3::2]):
        Z = Z.relu() @ W + b
    return Z


Number(
    name="ten_layers_later",
    answer=32,
    hints=["Find the factor for the mean square in one layer, and then in ten.", "Take its root."],
    why="Each layer multiplies the mean square by 4/2 = 2. Ten give 1,024, whose root is 32.",
    mistakes=[
        Mistake("misconception", "That is the factor for the mean square. Take its root.", 1024),
        Mistake("misconception", "That is one layer. Each of the ten does the same.", 2**0.5),
        Mistake("misconception", "The layers' factors multiply. They do not add.", 20**0.5),
    ],
)


def make_initialiser(variance: Any) -> Any:
    return lambda n, k, rng: rng.normal(0, np.sqrt(variance(n, k)), (n, k))


@code(
    generate=cases.draw_layer,
    drive=cases.sample_weights,
    measure=cases.measure_weights,
    words=cases.describe_weights,
    within=0.04,  # Over five standard errors of the difference between two right draws.
    hints=[
        "`rng.normal(mean, standard_deviation, shape)` draws an array of Gaussian numbers.",
        "The standard deviation is the square root of the variance.",
    ],
    why="A sum of n_in terms multiplies the variance by n_in, and ReLU halves the mean square.",
    mistakes=[
        Mistake(
            "variance_for_deviation",
            "Your weights are too small. `rng.normal` wants a standard deviation, not a variance.",
            make_initialiser(lambda n, k: (2 / n) ** 2),
        ),
        Mistake(
            "no_factor_two",
            "That variance suits tanh. ReLU halves the mean square, and the weights must undo it.",
            make_initialiser(lambda n, k: 1 / n),
        ),
        Mistake(
            "fan_out",
            "You divide by the number of units. The sum in a unit has a term for each input.",
            make_initialiser(lambda n, k: 2 / k),
        ),
        Mistake(
            "transposed",
            "We compute `H @ W`, so W needs a row for each input.",
            lambda n_in, n_out, rng: he_weights(n_in, n_out, rng).T,
        ),
    ],
)
def he_weights(n_in: int, n_out: int, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(0, np.sqrt(2 / n_in), (n_in, n_out))
