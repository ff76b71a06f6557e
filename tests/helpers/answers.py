"""The right and wrong answers to the code exercises, from tests/lessons/NN/answers.txt."""

import math
import random
import re
import textwrap
from pathlib import Path

import numpy as np

from lecture_utils.exercises.kinds import EXERCISES
from lecture_utils.support.pytorch import F, nn, torch

LESSON_TESTS = Path(__file__).parents[1] / "lessons"
PYTORCH = {"torch": torch, "nn": nn, "F": F}


def define_function(source, **names):
    scope = {"np": np, **names}
    exec(source, scope)
    return scope[re.search(r"def (\w+)", source)[1]]


def read_answers():
    """Yield (exercise, label, body) for each entry of the answer files.

    A label is "right" or the expected fault. A function's body follows, on the same line or
    indented below. "old => new" is the last body that was written out, with that one change.
    """
    text = "\n".join(path.read_text("utf-8") for path in sorted(LESSON_TESTS.glob("*/answers.txt")))
    written = ""
    for name, section in re.findall(r"^\[(\w+)\]\n((?:.+\n)+)", text, re.M):
        for label, line, block in re.findall(r"^(\w+): ?(.*)\n((?: .*\n)*)", section, re.M):
            if " => " in line:
                old, new = line.split(" => ")
                assert old in written, (name, line)
                yield name, label, written.replace(old, new)
            else:
                written = line or textwrap.dedent(block)
                yield name, label, written


ANSWERS = list(read_answers())


def make_function(name, body):
    head = f"def mine({', '.join(EXERCISES[name].parameters)}):\n"
    return define_function(
        head + textwrap.indent(body, "    "), math=math, random=random, **PYTORCH
    )
