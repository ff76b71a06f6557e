"""The cells that have no marks take most of a set's time, so most tests leave them out."""

import re

from tests.homework.problem_sets.marking import ProblemSet


def load_without_cells(name, *experiments):
    problem_set = ProblemSet(name)
    problem_set.cells = [
        cell
        for cell in problem_set.cells
        if cell.metadata.get("nbgrader", {}).get("grade_id") not in experiments
    ]
    return problem_set


def parse_numbers_after(words, printed):
    """The number that follows each occurrence of the words."""
    return [float(number) for number in re.findall(rf"{words} +(\d+(?:\.\d+)?)", printed)]
