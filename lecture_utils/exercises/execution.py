"""Run a learner's function with a timeout and captured output, and describe its errors."""

import copy
import dis
import inspect
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from .output_capture import capture_output
from .timeout import ExecutionTimeout, Timer

MAX_RESULT_SIZE = 100_000  # Entries. It bounds memory, and every solution returns far fewer.
BLANK_INSTRUCTIONS = [  # Compiled here, because bytecode differs between versions of Python.
    (op.opcode, op.argval)
    for body in ("pass", "'Task.'\n ...\n ...", "return ...")
    for op in dis.get_instructions(compile(f"def blank():\n {body}", "", "exec").co_consts[0])
]
LIBRARY_PATHS = (
    str(Path(__file__).parents[1]),
    str(Path(np.__file__).parents[1]),
    sysconfig.get_path("stdlib"),
    "<frozen",
)


class UserCodeError(Exception):
    """A failure of a learner's code, with a message that can be shown as it is."""


@dataclass
class Outcome:
    """What a call returned or raised, its arguments afterwards, and what it printed."""

    value: Any
    error: BaseException | None
    arguments: tuple[Any, ...]
    output: str
    cpu_time: float


def run_with_timeout(function: Callable[..., Any], *arguments: Any) -> Outcome:
    """Call the function on deep copies of the arguments. An iterator is collected into a list."""
    copies, value, error, timer = copy.deepcopy(arguments), None, None, Timer()

    def call_function() -> Any:
        result = function(*copies)
        return list(islice(result, MAX_RESULT_SIZE + 1)) if isinstance(result, Iterator) else result

    with capture_output() as output, np.errstate(all="ignore"):
        try:
            value = timer.run(call_function)
        except (Exception, ExecutionTimeout, SystemExit) as raised:
            error = raised
            traceback.clear_frames(raised.__traceback__)  # Frees what an infinite loop allocated.
    return Outcome(value, error, copies, output.getvalue(), timer.cpu_time)


class GuardedRunner:
    """Runs jobs that call a learner's code. After one timeout, every later job fails at once."""

    def __init__(self) -> None:
        self.timeout_message = ""

    def __call__(self, job: Callable[[], Any]) -> Any:
        if self.timeout_message:
            raise UserCodeError(self.timeout_message)
        outcome = run_with_timeout(job)
        if isinstance(outcome.error, ExecutionTimeout):
            self.timeout_message = describe_error(outcome.error)
        if outcome.error:
            raise UserCodeError(describe_error(outcome.error))
        return outcome.value


def is_blank(answer: Any) -> bool:
    """Whether the answer is still the template: `...`, or a function with an empty body."""
    if not inspect.isfunction(answer):
        return answer is Ellipsis
    return all((op.opcode, op.argval) in BLANK_INSTRUCTIONS for op in dis.get_instructions(answer))


def find_user_frame(error: BaseException) -> traceback.FrameSummary | None:
    """The innermost frame of the traceback that is outside this package and the libraries."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame for frame in frames if not frame.filename.startswith(LIBRARY_PATHS)), None)


def describe_error(error: BaseException) -> str:
    """The error's type and message, and the learner's line that it passed through."""
    if isinstance(error, UserCodeError):
        return str(error)
    summary = f"{type(error).__name__}: {str(error)[:300].strip()}"
    if isinstance(error, ExecutionTimeout):
        summary = "Still running when its time was up, so it was stopped"
    if frame := find_user_frame(error):
        return f"{summary}\nin {frame.name}, line {frame.lineno}: {frame.line or ''}"
    return summary
