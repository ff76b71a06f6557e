"""Seconds from `make lab` in a new clone, with empty caches, to the first live explorer.

It alternates between the release and HEAD. Name other git revisions to compare those.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import psutil
from playwright.sync_api import sync_playwright

from tests.helpers.lab import ROOT, Notebook, launch_chromium, run_jupyterlab

RELEASE = "904e815"
ROUND_COUNT = 3
CACHE_VARIABLES = ["PIP_CACHE_DIR", "UV_CACHE_DIR", "MPLCONFIGDIR", "IPYTHONDIR"]
COLUMNS = ["to the server", "to the explorer", "CPU"]


def get_cpu_seconds(pid: int) -> float:
    """The CPU time of a process and its descendants, including those that have exited."""
    root, total = psutil.Process(pid), 0.0
    for process in root, *root.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def time_first_start(revision: str, browser: Any) -> tuple[float, float, float]:
    """The values of COLUMNS. The CPU time leaves out the browser and tools/warm_up.py."""
    with TemporaryDirectory() as name:
        directory = Path(name)
        checkout = directory / "course"
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, checkout], check=True)
        subprocess.run(["git", "checkout", "--quiet", revision], cwd=checkout, check=True)
        caches = {variable: str(directory / variable) for variable in CACHE_VARIABLES}
        command = ["sh", "-c", 'exec make -C "$0" lab ARGS="$*"', str(checkout)]
        start_time = time.perf_counter()
        with (
            patch.dict(os.environ, caches | {"MAKEFLAGS": ""}),
            run_jupyterlab(directory, command=command) as server,
        ):
            server_seconds = time.perf_counter() - start_time
            notebook = Notebook(browser, server, "00_start_here.ipynb")
            notebook.select_cell(1)
            notebook.execute_command("notebook:run-cell")
            notebook.wait_for_readout(notebook.get_explorer(1))
            explorer_seconds = time.perf_counter() - start_time
            cpu_seconds = get_cpu_seconds(server.pid)
            notebook.close()
        # The warm-up may still be running. It must not slow the next trial.
        processes = psutil.process_iter(["cwd"])
        psutil.wait_procs([p for p in processes if p.info["cwd"] == str(checkout.resolve())])
    return server_seconds, explorer_seconds, cpu_seconds


def main(revisions: list[str]) -> None:
    print(f"{'seconds':<20}", *(f"{column:>16}" for column in COLUMNS))
    timings: dict[str, list[tuple[float, float, float]]] = {revision: [] for revision in revisions}
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for revision in revisions * ROUND_COUNT:
            timing = time_first_start(revision, browser)
            timings[revision].append(timing)
            print(f"{revision:<20}", *(f"{seconds:16.1f}" for seconds in timing), flush=True)
    for revision, rows in timings.items():
        print(f"{revision + ', median':<20}", *(f"{median(column):16.1f}" for column in zip(*rows)))


if __name__ == "__main__":
    main(sys.argv[1:] or [RELEASE, "HEAD"])
