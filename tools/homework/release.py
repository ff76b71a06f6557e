"""Build a set's master copy, validate it, and have nbgrader write the students' version."""

import json
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, ComputeChecksums
from traitlets.config import Config

from tools.homework.cells import get_error, get_grade_id, is_draw, is_manually_graded, is_test
from tools.homework.running import run_notebook
from tools.homework.seeding import DRAWN_PATTERN, create_master, draw_values
from tools.homework.sources import read_source
from tools.homework.term import HomeworkError, ProblemSet, compute_digest, write_atomically

VALIDATION_TIMEOUT = 15  # seconds per cell: what a submission gets on its second run


def create_student_version(notebook: NotebookNode, keep_hidden: bool = False) -> NotebookNode:
    notebook = deepcopy(notebook)
    notebook.cells = [cell for cell in notebook.cells if not is_draw(cell)]
    for step in [ClearSolutions] + ([] if keep_hidden else [ClearHiddenTests, ComputeChecksums]):
        step().preprocess(notebook, {})
    return notebook


def validate_tests(master: NotebookNode) -> None:
    """Reject a set unless its solutions pass every test, and its blank passes none."""
    notebooks = master, create_student_version(master, keep_hidden=True)
    solved, blank = (run_notebook(notebook, master, VALIDATION_TIMEOUT) for notebook in notebooks)
    for cell, blank_cell in zip(solved.cells, blank.cells):
        name = get_grade_id(cell)
        if error := get_error(cell):
            raise HomeworkError(f"its solutions fail in {name}: {error.ename}: {error.evalue}")
        if is_test(cell) and not get_error(blank_cell):
            raise HomeworkError(f"a blank passes {name}. Is an answer outside its delimiters?")


def build_master(problem_set: ProblemSet) -> NotebookNode:
    """The master copy: this seed's numbers, with the solutions and the hidden tests."""
    source = read_source(Path("homework", f"{problem_set.name}.ipynb"))
    try:
        MetadataValidator().validate_nb(source)
    except ValidationError as error:
        raise HomeworkError(f"nbgrader rejects a cell's metadata: {error.message}") from error
    values = draw_values(source, problem_set.seed)
    master = create_master(source, values)
    # The version covers only the numbers that students see, so a test or a word can be corrected.
    cells = create_student_version(source).cells
    numbers = {n: values[n]["code"] for cell in cells for n in DRAWN_PATTERN.findall(cell.source)}
    parts = [(get_grade_id(c), is_test(c), is_manually_graded(c)) for c in cells if get_grade_id(c)]
    version = f"Version {compute_digest([numbers, sorted(parts)])[:8]} of {problem_set.name}"
    # It is stored twice, since a student can delete a cell and an editor can drop metadata.
    master.metadata.version = version
    master.cells[0].source += f"\n\n*{version}.*"
    validate_tests(master)
    return master


def release_set(problem_set: ProblemSet, master: NotebookNode, supersede: bool) -> Path:
    """Write the students' version, and return its path."""
    path, name = problem_set.get_notebook_path("source"), problem_set.name
    if path.exists() and nbformat.read(path, 4).metadata.version != master.metadata.version:
        cause = "its numbers or its list of cells have changed, and work on the earlier version"
        with Gradebook(problem_set.database_url) as gradebook:
            if gradebook.assignment_submissions(name):
                raise HomeworkError(f"{cause} is marked. Undo the change, or choose a new seed.")
        if not supersede:
            raise HomeworkError(f"{cause} would be refused. If none exists, add ARGS=--supersede.")
    # Every cell source ever released, so that none is mistaken for a student's own text.
    history_path = problem_set.get_path("wordings", ".json")
    history = json.loads(history_path.read_bytes()) if path.exists() else []
    history += [cell.source.strip() for cell in create_student_version(master).cells]
    write_atomically(history_path, json.dumps(sorted(set(history))))
    write_atomically(path, nbformat.writes(master))
    course = CourseDirectory(root=str(problem_set.term_directory.resolve()), assignment_id=name)
    config = Config({"LockCells": {"lock_all_cells": True}})  # all but the answers
    GenerateAssignment(course, force=True, config=config).start()
    problem_set.get_path("submissions").mkdir(parents=True, exist_ok=True)
    return problem_set.get_notebook_path("release")
