"""The worker process: its hints, its outputs, and a timeout that ignores the machine's load."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.homework.sample import create_metadata
from tools.homework.running import run_notebook
from tools.homework.worker import get_hint

TEST = """x = f(1)
expect(x, 2, "Visible advice.")
### BEGIN HIDDEN TESTS
x = f("SECRET")
assert x, (
    "Plain hint."
)
expect(x, 3, "Hidden advice.")
assert x, f"SECRET {x}"
check(x, "SECRET")
### END HIDDEN TESTS"""


@pytest.mark.parametrize(
    "line_number, error, expected",
    [
        (1, NameError("no f"), "NameError: no f"),
        (2, AssertionError("Got 1. Visible advice."), "Got 1. Visible advice."),
        (4, ValueError("SECRET"), "A hidden check raised ValueError. Plain hint."),
        (5, AssertionError("Plain hint."), "A hidden check failed. Plain hint."),
        (8, AssertionError("Got SECRET. Hidden advice."), "A hidden check failed. Hidden advice."),
        (9, AssertionError("SECRET 0"), "A hidden check failed."),
        (10, AssertionError("SECRET"), "A hidden check failed."),
    ],
)
def test_a_hint_has_the_advice_and_no_hidden_value(line_number, error, expected):
    assert get_hint(TEST, line_number, error) == expected


def run_answer(source, timeout=30):
    cell = new_code_cell(source, metadata=create_metadata("answer", solution=True))
    return run_notebook(new_notebook(cells=[cell]), new_notebook(), timeout).cells[0].outputs


@pytest.mark.slow
def test_a_figure_and_a_traceback_are_kept():
    source = "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\n1 / 0"
    *_, image, error = run_answer(source)
    assert image.data["image/png"].startswith("iVBOR")
    assert (error.ename, error.traceback[0].strip()) == ("ZeroDivisionError", "1 / 0")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it sets the CPU affinity")
def test_waiting_for_a_core_does_not_count_towards_the_timeout():
    pin = f"import os, time; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\n"
    work = "end = time.process_time() + 0.5\nwhile time.process_time() < end: pass"
    with ExitStack() as stack:
        for _ in range(4):
            competitor = subprocess.Popen([sys.executable, "-c", f"{pin}while True: pass"])
            stack.enter_context(competitor)
            stack.callback(competitor.kill)
        assert run_answer(pin + work, timeout=1) == []
