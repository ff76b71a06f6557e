"""Grade answers to a problem set as `make grade` does, but in this process, which is faster."""

import io
import re
import tempfile
import warnings
from contextlib import chdir, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import nbformat

from tools.homework.cells import is_answer, is_draw, is_test
from tools.homework.draw import format_literal
from tools.homework.namespaces import Namespaces, get_bound_names
from tools.homework.seeding import substitute_values

HOMEWORK = Path(__file__).parents[3] / "homework"
SOLUTION = re.compile(r"### BEGIN SOLUTION.*?### END SOLUTION", re.DOTALL)
HIDDEN = re.compile(r"### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)


@cache
def compile_cell(source):
    return compile(source, "cell", "exec")


@dataclass
class Result:
    """One run of a set. Cells are known by their grade_id."""

    text: str  # all the Markdown, with the model answers
    earned: int = 0  # without the written answers' marks
    lost: dict = field(default_factory=dict)  # the marks of each failed test
    errors: dict = field(default_factory=dict)  # of every cell that raised one
    stdout: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)  # both namespaces at the end

    def run_cell(self, name, source, points, namespace):
        with redirect_stdout(io.StringIO()) as output, warnings.catch_warnings(action="ignore"):
            try:
                exec(compile_cell(source), namespace)
                self.earned += points
            except Exception as error:
                self.errors[name] = error
                if points:
                    self.lost[name] = points
        self.stdout[name] = output.getvalue()


class ProblemSet:
    def __init__(self, name):
        cells = nbformat.read(HOMEWORK / f"{name}.ipynb", as_version=4).cells
        self.draws = [cell for cell in cells if is_draw(cell)]
        self.cells = [cell for cell in cells if not is_draw(cell)]
        self.solutions = {
            cell.metadata.nbgrader.grade_id: cell.source
            for cell in self.cells
            if cell.cell_type == "code" and cell.metadata.nbgrader.solution
        }
        self.blank = self.replace_solutions("raise NotImplementedError()", self.solutions)
        self.draw_values, self.fill_cells = cache(self.draw_values), cache(self.fill_cells)

    def replace_solutions(self, line, names):
        """Answers in which this one line stands for the solution, in each of the named cells."""
        return {name: SOLUTION.sub(line, self.solutions[name]) for name in names}

    def edit_solution(self, name, old, new):
        """An answer that is a function's solution with one change."""
        assert self.solutions[name].count(old) == 1
        return {name: self.solutions[name].replace(old, new)}

    def draw_values(self, seed):
        """The namespace `drawn`, after the draw cells have run with this seed."""
        names = {}
        with tempfile.TemporaryDirectory() as directory, chdir(directory):
            Path("seed.txt").write_text(str(seed))
            for cell in self.draws:
                exec(compile_cell(cell.source), names)
        return names["drawn"]

    def fill_cells(self, seed):
        """The Markdown, and each code cell's (id, role, source, points), for this seed."""
        drawn = vars(self.draw_values(seed))
        values = {name: {"code": format_literal(v), "text": str(v)} for name, v in drawn.items()}
        text, code = [], []
        for cell in self.cells:
            if cell.cell_type == "code":
                metadata, source = cell.metadata.nbgrader, substitute_values(cell, values)
                role = "student" if is_answer(cell) else "test" if is_test(cell) else "given"
                code.append((metadata.grade_id, role, source, metadata.get("points", 0)))
            else:
                text.append(substitute_values(cell, values))
        return "\n\n".join(text), code

    def grade(self, seed, answers=None, hidden=True, variables=()):
        """Run the set, with `answers` (grade_id: source) in place of those cells' solutions."""
        answers = answers or {}
        assert answers.keys() <= self.blank.keys(), "These are not all answer cells."
        text, code = self.fill_cells(seed)
        result = Result(text)
        variables = dict(variables, drawn=deepcopy(self.draw_values(seed)))  # for the answers
        namespaces = Namespaces(variables, {})
        for name, role, source, points in code:
            answer_names = get_bound_names(source) if role == "student" else []
            source = answers.get(name, source if hidden else HIDDEN.sub("", source))
            with namespaces.select(role, source, answer_names) as namespace:
                result.run_cell(name, source, points, namespace)
        result.names = namespaces.course | namespaces.student
        return result
