"""Time the marking of a simulated class: `python -m benchmarks.homework [STUDENTS [SET]]`."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.homework.simulation import ROOT, read_scores, run_command, write_download


def time_command(label, *arguments, directory):
    start, before = time.perf_counter(), os.times()
    process = run_command(*arguments, directory=directory)
    if process.returncode:
        sys.exit(process.stderr)
    cpu_time = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{label:34} {time.perf_counter() - start:6.1f} s  ({cpu_time:.1f} s of processor time)")


def main(students="150", name="set1"):
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        shutil.copytree(ROOT / "homework", directory / "homework")
        time_command(f"Release {name}", "release", name, directory=directory)
        (term,) = (directory / "marking").iterdir()
        expected = write_download(term, name, int(students))
        time_command(f"Mark {students} students", "grade", directory=directory)
        time_command("Mark again, with nothing changed", "grade", directory=directory)
        marks = read_scores(term / f"{name}.csv", tests=list(expected["1000"]))
    if wrong := [student for student in expected | marks if marks[student] != expected[student]]:
        sys.exit(f"These students' marks are wrong: {wrong}")
    unreadable = list(marks.values()).count(None)
    print(f"Every mark is right, and the {unreadable} unreadable files are listed as not marked.")


if __name__ == "__main__":
    main(*sys.argv[1:])
