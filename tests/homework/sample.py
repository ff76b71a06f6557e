"""A small problem set, and ways to answer it. Whatever students must not see says SECRET."""

import csv
import os
import shutil
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.homework.simulation import GRADER_PYTHON, run_command
from tools.homework.cells import get_grade_id

NEEDS_NBGRADER = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.path.exists(GRADER_PYTHON), reason="`make test-slow` has nbgrader"),
]
DRAW = """from pathlib import Path
from types import SimpleNamespace
import numpy as np
rng = np.random.default_rng(int(Path("seed.txt").read_text()))  # SECRET
drawn = SimpleNamespace(a=rng.integers(100, 999))
drawn.slope = 6 * drawn.a"""
GIVEN = """def expect(found, expected, advice):
    assert found == expected, f"Expected {expected}, but got {found}. {advice}"
a = drawn.a"""
TEXT_TEST = """result = double("SECRET")
expect(len(result), 12, "Repeat the text.")
assert result == 2 * "SECRET", f"SECRET{a}\""""
RIGHT = "def double(x):\n    return 2 * x"


def create_metadata(name, grade=False, solution=False, points=None):
    flags = {"grade": grade, "solution": solution, "locked": not solution, "task": False}
    score = {"points": points} if grade else {}
    return {"nbgrader": {"schema_version": 3, "grade_id": name, **flags, **score}}


def create_answer(name, head, body, indent=""):
    lines = [
        indent + line for line in ("### BEGIN SOLUTION", f"{body}  # SECRET", "### END SOLUTION")
    ]
    return new_code_cell(head + "\n".join(lines), metadata=create_metadata(name, solution=True))


def create_test(name, points, visible, hidden):
    source = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}  # SECRET\n### END HIDDEN TESTS"
    return new_code_cell(source, metadata=create_metadata(name, grade=True, points=points))


def create_source():
    cells = [
        new_markdown_cell("# A small set"),
        new_code_cell(DRAW, metadata={"tags": ["draw"]}),
        new_code_cell(GIVEN, metadata=create_metadata("given")),
        new_markdown_cell("Write `double`."),
        create_answer("double", "def double(x):\n", "return 2 * x", indent="    "),
        create_test(
            "numbers", 1, "assert double(1) == 2", 'assert double(2) == 4, "Try 2 as well."'
        ),
        create_test("texts", 2, "result = double('a')", TEXT_TEST),
        new_markdown_cell(r"Let $f(x) = drawn.a x^2$. Find $f'(3)$."),
        create_answer("slope", "", "slope = drawn.slope"),
        create_test("by_hand", 4, "assert slope > 0", "assert slope == drawn.slope"),
        new_markdown_cell(r"Derive $\frac{df}{dx}$."),
        new_markdown_cell(
            "SECRET: 8 marks.", metadata=create_metadata("proof", True, True, points=8)
        ),
    ]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        cell.metadata.editor = {"last_saved": "SECRET"}
        if cell.cell_type == "code":
            cell.outputs = [new_output("stream", text="SECRET")]
    return new_notebook(cells=cells, metadata={"widgets": {"state": "SECRET"}})


def find_cell(notebook, name):
    return next(cell for cell in notebook.cells if get_grade_id(cell) == name)


def replace_sources(notebook, **sources):
    notebook = deepcopy(notebook)
    for name, text in sources.items():
        find_cell(notebook, name).source = text
    return notebook


class Course:
    """An instructor's checkout, with the small set released."""

    def __init__(self, directory, copy_of=None):
        self.directory, self.term = directory, directory / "marking/1"
        self.submissions = self.term / "submissions/small"
        if copy_of:
            shutil.copytree(copy_of.directory, directory, dirs_exist_ok=True)
        elif not self.term.exists():
            (directory / "homework").mkdir()
            self.write(create_source(), seed=1)
            self.run("release")
        self.blank = nbformat.read(self.term / "release/small/small.ipynb", 4)
        self.right = replace_sources(self.blank, double=RIGHT, slope="slope = 6 * a")

    def write(self, notebook, seed):
        nbformat.write(notebook, self.directory / "homework/small.ipynb")
        (self.directory / "homework/seed.txt").write_text(f"{seed}\n")

    def run(self, *arguments):
        process = run_command(*arguments, directory=self.directory)
        assert (process.returncode, process.stderr) == (0, ""), process.stderr
        return process.stdout

    def submit(self, name, notebook):
        nbformat.write(notebook, self.submissions / f"{name}.ipynb")

    def read_rows(self, term=None):
        with open((term or self.term) / "small.csv", encoding="utf-8-sig", newline="") as file:
            return {row["name"]: row for row in csv.DictReader(file)}

    def get_feedback_path(self, name):
        return self.term / "feedback/small" / self.read_rows()[name]["feedback"]
