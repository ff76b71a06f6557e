"""Random inputs for an exercise's `generate`. They have few digits, so a verdict shows them all."""

from collections.abc import Sequence

import numpy as np


def draw_choice[T](rng: np.random.Generator, options: Sequence[T]) -> T:
    """One of the options as it is. `rng.choice` would convert it to a numpy type."""
    return options[int(rng.integers(len(options)))]


def draw_integer(rng: np.random.Generator, low: int, high: int) -> int:
    """A Python int from `low` to `high` inclusive. It is `low` if `high` is smaller."""
    return int(rng.integers(low, max(low, high) + 1))


def draw_array(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Floats of order 1: integers, which give ties and zeros, or decimals of one or both signs."""
    if rng.random() < 0.4:
        return rng.integers(-3, 4, shape).astype(float)
    values = rng.normal(0, 2, shape).round(2)
    return draw_choice(rng, [values, values, values, abs(values), 0 - abs(values)])


def draw_number(rng: np.random.Generator) -> float:
    """A Python float of order 1, which may be negative or 0."""
    return float(draw_array(rng, 1)[0])


def draw_nonzero_array(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """As `draw_array`, with at least one entry that is not 0."""
    while not (array := draw_array(rng, *shape)).any():
        pass
    return array


def draw_positive(rng: np.random.Generator, low: float, high: float) -> float:
    """A float between `low` and `high` on a logarithmic scale, rounded to two digits."""
    return float(f"{np.exp(rng.uniform(np.log(low), np.log(high))):.2g}")


def draw_scale(rng: np.random.Generator, max_exponent: int) -> float:
    """1 in most draws, and otherwise a power of ten up to `max_exponent` in either direction."""
    if rng.random() >= 0.3:
        return 1.0
    # Two draws in five land on an end of the range, where a fixed tolerance is most likely to fail.
    exponent = round(max_exponent * rng.uniform(-5 / 3, 5 / 3))
    return 10.0 ** min(max(exponent, -max_exponent), max_exponent)
