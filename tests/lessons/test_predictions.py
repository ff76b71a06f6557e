"""Each prediction's answer, held against an experiment, with the lesson's own code if it has any.

In NN/experiments.py, a function named after an exercise does the experiment, and returns what a
learner who saw it would answer. Its assertions hold the claims of its hints and nudges.
A measurement that is less precise than the checker demands is returned as a `pytest.approx`.
"""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from lecture_utils import check
from lecture_utils.exercises.kinds import EXERCISES, Code
from tests.helpers.experiments import EXPERIMENTS

for file in sorted(Path(__file__).parent.glob("*/experiments.py")):
    import_module(f"tests.lessons.{file.parent.name}.experiments")


@pytest.mark.parametrize(
    "name", [n for n, e in EXERCISES.items() if not isinstance(e, Code) and e.lesson is not None]
)
@np.errstate(all="ignore")
def test_the_answer_is_what_the_experiment_shows(name):
    result = EXPERIMENTS[name]()
    if isinstance(result, type(pytest.approx(0))):
        assert EXERCISES[name].answer == result
    else:
        assert check(name, result)
