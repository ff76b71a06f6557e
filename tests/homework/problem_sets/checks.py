"""Judge a problem set over many seeds: the numbers worked by hand, and the cost of a mistake."""

from collections import Counter, defaultdict

import numpy as np
import pytest

SEEDS = [range(12), pytest.param(range(400), marks=pytest.mark.slow)]
# Twice the error that a set allows, so that rounding cannot make a wrong method's number pass.
MIN_SEPARATION = 0.002


def check_numbers(problem_set, methods, seeds):
    """`methods(drawn)` gives, for each answer's name, its right value and then some wrong ones."""
    seen = defaultdict(Counter)
    for seed in seeds:
        result = problem_set.grade(seed)
        assert result.errors == {}, seed
        for name, (right, *wrong) in methods(problem_set.draw_values(seed)).items():
            right = np.array(right, dtype=float)
            assert np.allclose(result.names[name], right), (seed, name)
            assert np.all(abs(right) > MIN_SEPARATION), (seed, name)
            assert all(np.max(abs(right - each)) > MIN_SEPARATION for each in wrong), (seed, name)
            seen[name][str(right.round(3))] += 1
    assert [name for name in seen if max(seen[name].values()) > len(seeds) / 2] == []


def check_mistake(problem_set, seed, answer, cost):
    (part,) = answer
    lost = problem_set.grade(seed, answer).lost
    assert sum(lost.values()) == cost, lost
    assert all(test.startswith(part) for test in lost), lost


def find_invisible_mistakes(problem_set, seed, mistakes):
    """The mistakes in functions that no visible test would show to the student."""
    return [
        name
        for name, (answer, _) in mistakes.items()
        if "def " in str(answer) and not problem_set.grade(seed, answer, hidden=False).lost
    ]
