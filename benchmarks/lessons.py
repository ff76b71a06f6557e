"""Each lesson from top to bottom on one CPU: its time, and its peak memory with any workers.

Name some to run only those: `python -m benchmarks.lessons 07 15`. It runs only on Linux.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import psutil
from nbclient import NotebookClient

from tests.helpers.lab import run_jupyterlab
from tools.course import NO_TORCH_REASON, can_run, list_notebooks

SAMPLE_INTERVAL = 0.02  # Seconds.


def measure_memory() -> tuple[float, float]:
    """The resident and the anonymous MB of all child processes.

    Under a memory limit, Linux can evict the rest, which is mapped from the libraries' files.
    """
    resident = anonymous = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            memory = child.memory_info()
            resident += memory.rss
            anonymous += memory.rss - memory.shared
    return resident / 1e6, anonymous / 1e6


def measure_lesson(path: Path) -> tuple[float, float, float]:
    """The seconds that it takes, and the peaks of `measure_memory`."""
    samples, done = [(0.0, 0.0)], threading.Event()

    def sample_memory() -> None:
        while not done.wait(SAMPLE_INTERVAL):
            samples.append(measure_memory())

    threading.Thread(target=sample_memory, daemon=True).start()
    start_time = time.perf_counter()
    NotebookClient(nbformat.read(path, 4), extra_arguments=["--log-level=ERROR"]).execute()
    done.set()
    resident, anonymous = map(max, zip(*samples))
    return time.perf_counter() - start_time, resident, anonymous


def main(prefixes: list[str]) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print(f"{'':<36}{'seconds':>14}{'resident MB':>14}{'anonymous MB':>14}")
    with TemporaryDirectory() as directory, run_jupyterlab(Path(directory)):
        print(
            f"{'the server, with no kernel':<50}", *(f"{x:14.1f}" for x in measure_memory()), sep=""
        )
    for path in list_notebooks():
        if not path.name.startswith(tuple(prefixes) or ""):
            continue
        row = (
            "".join(f"{x:14.1f}" for x in measure_lesson(path))
            if can_run(path)
            else NO_TORCH_REASON
        )
        print(f"{path.stem:<36}{row}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
