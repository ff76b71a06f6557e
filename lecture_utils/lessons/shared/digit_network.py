"""The split, the network and the training loop of lesson 14, which lesson 15 repeats."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from ...autodiff import Tensor
from ...datasets import digits
from ...rules import Rule

Array = np.ndarray
Examples = tuple[Array, Array]
LAYER_SIZES, BATCH_SIZE, EPOCHS = (64, 128, 10), 50, 30


@cache
def split(seed: int = 0) -> tuple[Examples, Examples, Examples]:
    """The training, validation and test sets, of 1,100, 300 and 397 digits."""
    pixels, labels = digits()
    row_indexes = np.split(np.random.default_rng(seed).permutation(len(labels)), [1100, 1400])
    training, validation, test = ((pixels[rows] / 16, labels[rows]) for rows in row_indexes)
    return training, validation, test


def initialise(sizes: Sequence[int], rng: np.random.Generator) -> list[Tensor]:
    """He initialisation: the weights, and then the biases, of each layer in order."""
    params = []
    for n_in, n_out in pairwise(sizes):
        params.append(Tensor(rng.normal(0, np.sqrt(2 / n_in), (n_in, n_out))))
        params.append(Tensor(np.zeros(n_out)))
    return params


def scores(params: Sequence[Any], X: Array) -> Any:
    Z = X @ params[0] + params[1]
    for W, b in zip(params[2::2], params[3::2]):
        Z = Z.relu() @ W + b
    return Z


def cross_entropy(Z: Tensor, y: Array) -> Tensor:
    Z = Z - Z.data.max(axis=1, keepdims=True)
    return (Z.exp().sum(axis=1).log() - Z[np.arange(len(y)), y]).mean()


def warmup_cosine(k: int, peak: float, warmup: int, total: int) -> float:
    if k < warmup:
        return peak * (k + 1) / warmup
    return peak * (1 + np.cos(np.pi * (k - warmup) / (total - warmup))) / 2


def clip(grads: Sequence[Array], limit: float) -> list[Array]:
    norm = np.sqrt(sum(np.sum(g**2) for g in grads))
    return [g / max(1, norm / limit) for g in grads]


def train(
    params: Sequence[Tensor],
    examples: Examples,
    rule: Rule,
    schedule: Callable[[int], float],
    rng: np.random.Generator,
    epochs: int = EPOCHS,
    limit: float = 1,
) -> Iterator[int]:
    """Update the parameters in place, and yield the iteration count after each epoch."""
    X, y = examples
    rule_states: list[dict[str, Any]] = [{} for _ in params]
    k = 0
    for _ in range(epochs):
        for rows in rng.permutation(len(y)).reshape(-1, BATCH_SIZE):
            loss = cross_entropy(scores(params, X[rows]), y[rows])
            for p in params:
                p.grad[...] = 0
            loss.backward()
            grads, step = clip([p.grad for p in params], limit), schedule(k)
            for p, g, state in zip(params, grads, rule_states):
                p.data = rule(p.data, g, step, state)
            k += 1
        yield k
