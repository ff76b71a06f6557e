"""The experiments behind lesson 04's predictions."""

import numpy as np
import pytest

from lecture_utils import landscapes
from tests.helpers.experiments import (
    count_steps_to_origin,
    descend,
    find_root,
    load_functions,
    norm,
    register_experiment,
    select_nearest,
)
from tests.helpers.lessons import get_cell


@register_experiment
def breaking_point():
    return find_root(
        lambda s: norm(descend(landscapes.bowl.grad, [1, 1], s, 200)[-1]) - 1, 0.01, 0.5
    )


@register_experiment
def ten_times_steeper():
    def fewest(kappa):
        grad, steps = landscapes.stretched_bowl(kappa).grad, np.linspace(1.7, 1.99, 12) / kappa
        paths = [descend(grad, [1, 1], step, 500) for step in steps]
        return min(count_steps_to_origin(path) for path in paths if norm(path[-1]) < 1e-3)

    return select_nearest(fewest(100) / fewest(10), a=0.5, b=1, c=10)


@register_experiment
def closer_start():
    paths = [descend(landscapes.bowl.grad, x, 0.1, 99) for x in ([0, 3], [0.1, 0])]
    far, near = map(count_steps_to_origin, paths)
    return "a" if far < near else "b" if near < far else "c"


@register_experiment
def blown_up_loop():
    printed = []
    scope = {"np": np, "bowl": landscapes.bowl, "print": lambda *words: printed.append(words)}
    exec(get_cell(4, "202354da").source, scope)
    return "c" if np.isnan(printed[-1][-1]) and np.isnan(scope["x"]).any() else "a"


@register_experiment
def flat_but_far():
    walk = load_functions(1).walk
    return max(x for x in range(2000) if walk(lambda x: 2e-6 * x, x, 1, 1e-3, 1) == x)


@register_experiment
def reuse_the_step():
    grad, x = landscapes.stretched_bowl(100).grad, np.ones(2)
    for _ in range(4):
        step = load_functions(4).line_search(grad, x)
        x = x - step * grad(x)
    assert step == pytest.approx(0.99, abs=0.005)
    return "c" if norm(descend(grad, x, step, 20)[-1]) > 1e6 else "a"
