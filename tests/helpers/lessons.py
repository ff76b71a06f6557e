"""Read the notebooks' cells, and run their code."""

import io
from contextlib import redirect_stdout
from functools import cache

import nbformat
import pytest

from lecture_utils.exercises.kinds import EXERCISES
from tools.course import NOTEBOOKS, get_lesson_id, has_torch, list_notebooks, needs_torch

NOTEBOOK_PATHS = {get_lesson_id(path): path for path in list_notebooks(NOTEBOOKS)}
LESSON_PATHS = {number: path for number, path in NOTEBOOK_PATHS.items() if isinstance(number, int)}


@cache
def get_required_marks(number):
    """Return the pytest marks of a test that runs this lesson's cells or exercises."""
    return (
        [pytest.mark.torch]
        if number in NOTEBOOK_PATHS and needs_torch(NOTEBOOK_PATHS[number])
        else []
    )


def can_check(name):
    """Whether this exercise's dependencies are installed, for loops that cannot use a mark."""
    return has_torch() or not get_required_marks(EXERCISES[name].lesson)


@cache
def get_cells(number):
    return nbformat.read(NOTEBOOK_PATHS[number], as_version=4).cells


def get_cell(number, cell_id):
    matches = [cell for cell in get_cells(number) if cell.id == cell_id]
    assert len(matches) == 1, f"lesson {number} has {len(matches)} cells with id {cell_id!r}"
    return matches[0]


def get_code_cells(number):
    return [cell for cell in get_cells(number) if cell.cell_type == "code"]


@cache
def get_variables(number):
    """Run a lesson's code cells, except its explorers, once per process. Return its globals."""
    variables = {}
    with redirect_stdout(io.StringIO()):
        for cell in get_code_cells(number):
            if not cell.source.startswith("explore."):
                exec(cell.source, variables)
    return variables
