"""Run a notebook in a worker process, so that a cell that loops or crashes fails by itself."""

import json
import os
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from subprocess import DEVNULL

import psutil
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_output

from tools.homework.cells import get_error, is_answer, is_student_cell, is_test
from tools.homework.namespaces import get_bound_names
from tools.homework.term import COURSE_PYTHON, HomeworkError

DEFAULT_TIMEOUT = 5  # seconds per cell. A whole set's solutions take about one.
RETRY_TIMEOUT_FACTOR = 3
GRACE_PERIOD = 1  # seconds in which an interrupted cell must stop
WALL_TIMEOUT_FACTOR = 50  # a backstop, for systems that report a sleeping process as running
POLL_INTERVAL = 0.05  # seconds: too short to allocate more than a few hundred MB
MAX_MEMORY = 2 * 2**30  # Binder's limit, so whatever ran there runs here.
WORKER_COUNT = max(1, min(os.process_cpu_count() or 1, psutil.virtual_memory().total // MAX_MEMORY))
# Errors that describe the run, and say nothing about whether the answer is right.
EXECUTION_ERRORS = {
    "CellTimeoutError": "ran out of time",
    "MemoryError": "ran out of memory",
    "DeadKernelError": "ended the kernel",
    "SystemExit": "called exit()",
    "StdinNotImplementedError": "asked for input",
    "ModuleNotFoundError": "imports a package that is not installed",
}


@contextmanager
def start_worker() -> Iterator[tuple[psutil.Popen, Connection]]:
    connection, child = Pipe()
    with connection, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        environment = os.environ | {
            "PYTHONPATH": str(Path(__file__).resolve().parents[2]),
            "PYTHONHASHSEED": "0",  # so that the order of a set changes no mark between runs
            "OMP_NUM_THREADS": "1",  # each core runs one submission
            "IPYTHONDIR": directory,  # so that the marker's settings change no mark
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "PIP_NO_INDEX": "1",  # so that a student's %pip install adds nothing to the course
        }
        command = [COURSE_PYTHON, "-m", "tools.homework.worker", str(child.fileno())]
        options = dict.fromkeys(["stdin", "stdout", "stderr"], DEVNULL) | {"cwd": directory}
        with child:
            process = psutil.Popen(command, env=environment, pass_fds=[child.fileno()], **options)
        try:
            connection.recv_bytes()
            yield process, connection
        except EOFError:
            raise HomeworkError(f"{COURSE_PYTHON} cannot run tools.homework.worker.") from None
        finally:
            with suppress(psutil.NoSuchProcess):
                for descendant in [process, *process.children(recursive=True)]:
                    descendant.kill()
            process.wait()


def wait_for_reply(process: psutil.Popen, connection: Connection, timeout: float) -> str | None:
    """None once the reply has arrived, or else the name of the limit that the cell exceeded.

    CPU time and sleep count towards `timeout`. Waiting for a core does not, so load has no effect.
    """
    start_time, start_cpu_time, sleep_time = time.monotonic(), sum(process.cpu_times()[:2]), 0.0
    while not connection.poll(POLL_INTERVAL):
        sleep_time += POLL_INTERVAL * (process.status() != psutil.STATUS_RUNNING)
        used_time = sum(process.cpu_times()[:2]) - start_cpu_time + sleep_time
        if process.memory_info().rss > MAX_MEMORY:
            return "MemoryError"
        if max(used_time, (time.monotonic() - start_time) / WALL_TIMEOUT_FACTOR) > timeout:
            return "CellTimeoutError"
    return None


def set_execution_error(cell: NotebookNode, name: str) -> None:
    cell.outputs = [new_output("error", ename=name, evalue="", traceback=[EXECUTION_ERRORS[name]])]


def get_execution_error(cell: NotebookNode) -> str | None:
    return EXECUTION_ERRORS.get(error.ename) if (error := get_error(cell)) else None


def run_cell(
    process: psutil.Popen, connection: Connection, cell: NotebookNode, solution: str, timeout: int
) -> bool:
    """Set the cell's outputs and its hint. Return whether the worker can run further cells."""
    role = "student" if is_student_cell(cell) else "test" if is_test(cell) else "given"
    request = {"role": role, "source": cell.source, "answer_names": get_bound_names(solution)}
    error_name = None
    try:
        connection.send_bytes(json.dumps(request).encode())
        if error_name := wait_for_reply(process, connection, timeout):
            set_execution_error(cell, error_name)
            process.send_signal(signal.SIGINT)  # what the cell has defined so far is kept
            if error_name == "MemoryError" or wait_for_reply(process, connection, GRACE_PERIOD):
                return False
        reply = from_dict(json.loads(connection.recv_bytes()))
    except EOFError, OSError, psutil.NoSuchProcess:
        set_execution_error(cell, error_name or "DeadKernelError")
        return False
    if not error_name:
        cell.outputs, cell.metadata.hint = reply.outputs, reply.hint
    return True


def run_notebook(
    notebook: NotebookNode, master: NotebookNode, timeout: int, abort_on_timeout: bool = False
) -> NotebookNode:
    """A copy with its outputs. Each restart of the worker skips one more cell, so this ends."""
    notebook = deepcopy(notebook)
    solutions = {cell.id: cell.source for cell in master.cells if is_answer(cell)}
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    while True:
        with start_worker() as worker:
            for cell in list(cells):
                is_alive = run_cell(*worker, cell, solutions.get(cell.id, ""), timeout)
                timed_out = get_execution_error(cell) == EXECUTION_ERRORS["CellTimeoutError"]
                if timed_out and abort_on_timeout:
                    notebook.metadata.aborted = True
                    return notebook
                if not is_alive or (timed_out and is_test(cell)):
                    cells.remove(cell)
                if not is_alive:
                    break
            else:
                return notebook
