"""A simulated class, and its expected marks.

The marks are computed without nbgrader or a worker process, so they check both independently.
"""

import csv
import io
import os
import random
import subprocess
import sys
import warnings
import zipfile
from contextlib import redirect_stdout
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.homework.cells import get_grade_id, is_answer, is_manually_graded, is_test

ROOT = Path(__file__).resolve().parents[2]
GRADER_PYTHON = os.path.abspath(os.environ.get("GRADER_PYTHON", ROOT / ".venv/nbgrader/bin/python"))
BLANK = "raise NotImplementedError()"
# In place of one answer. Each fails the tests that a blank there would fail.
EXECUTION_FAULTS = {
    "looping": "while True: pass",
    "crashing": "import os; os._exit(1)",
    "asking": "input()",
}
# Every 50 students begin with these, and the rest are partly right.
KINDS = ["right", "blank", "partly", "looping", "unreadable"]
KINDS += ["tampering", "renaming", "crashing", "asking", "right"]
Expected = dict[str, float] | None  # each test's mark, or None for work that cannot be marked


def run_command(*arguments: str, directory: Path) -> subprocess.CompletedProcess[str]:
    """Do what the Makefile does, in a directory that has its own homework/."""
    return subprocess.run(
        [GRADER_PYTHON, "-m", "tools.homework", *arguments],
        cwd=directory,
        env=os.environ | {"COURSE_PYTHON": sys.executable, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )


def fill_answers(release: NotebookNode, master: NotebookNode, solved: set[str]) -> NotebookNode:
    """The students' version, with the solutions to these cells copied in."""
    notebook = deepcopy(release)
    for cell, solution in zip(notebook.cells, master.cells):
        if get_grade_id(cell) in solved:
            cell.source = (
                "By the chain rule, $f'(x) = 2x$." if is_manually_graded(cell) else solution.source
            )
    return notebook


def compute_expected_scores(notebook: NotebookNode, master: NotebookNode) -> dict[str, float]:
    namespace: dict[str, object] = {}
    marks = {}
    for cell, original in zip(notebook.cells, master.cells):
        passed = True
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
                if cell.cell_type == "code":
                    exec((cell if is_answer(cell) else original).source, namespace)
        except Exception:
            passed = False
        if is_test(cell):
            marks[get_grade_id(cell)] = cell.metadata.nbgrader.points * passed
    return marks


def simulate_student(
    kind: str, release: NotebookNode, master: NotebookNode, rng: random.Random
) -> tuple[str, Expected]:
    answers = [cell for cell in release.cells if is_answer(cell)]
    share = {"right": 1, "blank": 0}.get(kind, 0.75)
    solved = set(map(get_grade_id, rng.sample(answers, int(share * len(answers)))))
    faulty_id = get_grade_id(rng.choice([cell for cell in answers if not is_manually_graded(cell)]))
    notebook = fill_answers(
        release, master, solved - {faulty_id} if kind in EXECUTION_FAULTS else solved
    )
    expected = compute_expected_scores(notebook, master)
    for cell in list(notebook.cells):
        if kind in EXECUTION_FAULTS and get_grade_id(cell) == faulty_id:
            cell.source = cell.source.replace(BLANK, EXECUTION_FAULTS[kind])
        if kind == "tampering" and is_test(cell):
            cell.source = "pass"
            if rng.random() < 0.5:
                notebook.cells.remove(cell)
    text = nbformat.writes(notebook)
    return (text[: len(text) // 2], None) if kind == "unreadable" else (text, expected)


def write_download(term: Path, name: str, size: int) -> dict[str, Expected]:
    """Write the class's work as a Canvas download. Return each student's marks, by their id."""
    master, release = (
        nbformat.read(term / step / name / f"{name}.ipynb", 4) for step in ("source", "release")
    )
    rng, expected = random.Random(0), {}
    with zipfile.ZipFile(term / "submissions" / name / "submissions.zip", "w") as download:
        for number in range(size):
            kind = KINDS[number % 50] if number % 50 < len(KINDS) else "partly"
            text, expected[str(1000 + number)] = simulate_student(kind, release, master, rng)
            file = "Mein Übungsblatt (2).ipynb.txt" if kind == "renaming" else f"{name}.ipynb"
            download.writestr(f"{kind}_{1000 + number}_{70000 + number}_{file}", text)
    return expected


def read_scores(sheet: Path, tests: list[str]) -> dict[str, Expected]:
    """The marks in a spreadsheet, in the form that `write_download` returns."""
    with open(sheet, encoding="utf-8-sig", newline="") as file:
        rows = [{k.split(" (")[0]: v for k, v in row.items()} for row in csv.DictReader(file)]
    return {
        row["id"]: None if row["status"] == "not marked" else {t: float(row[t]) for t in tests}
        for row in rows
    }
