"""Turn a source into nbgrader's master copy: run its draw cells, and substitute the values."""

import json
import re
import subprocess
import tempfile
from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode

from tools.homework.cells import is_draw
from tools.homework.term import COURSE_PYTHON, HomeworkError

DRAWN_PATTERN = re.compile(r"(?<![A-Za-z_.])drawn\.([A-Za-z_]\w*)")
Values = dict[str, dict[str, str]]  # for each name, its value as "code" and as "text"


def draw_values(source: NotebookNode, seed: int) -> Values:
    cells = [cell.source for cell in source.cells if is_draw(cell)]
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "seed.txt").write_text(str(seed))
        process = subprocess.run(
            [COURSE_PYTHON, "-P", Path(__file__).with_name("draw.py")],
            input=json.dumps(cells),
            cwd=directory,
            capture_output=True,
            text=True,
        )
        if process.returncode:
            raise HomeworkError(f"its draw cells failed with the seed {seed}:\n{process.stderr}")
        return json.loads(Path(directory, "drawn.json").read_text())


def substitute_values(cell: NotebookNode, values: Values) -> str:
    """The cell's text, with each drawn.NAME replaced by its value."""

    def format_value(match: re.Match[str]) -> str:
        if match[1] not in values:
            raise HomeworkError(f"it uses {match[0]}, which no draw cell sets.")
        if cell.cell_type != "code":
            return values[match[1]]["text"]
        code = values[match[1]]["code"]
        is_base = match.string[match.end() :].lstrip(" ").startswith("**")  # -3 ** 2 is -9
        return f"({code})" if code.startswith("-") and is_base else code

    return DRAWN_PATTERN.sub(format_value, cell.source)


def create_master(source: NotebookNode, values: Values) -> NotebookNode:
    master = deepcopy(source)
    master.cells = [cell for cell in master.cells if not is_draw(cell)]
    for cell in master.cells:
        cell.source = substitute_values(cell, values)
    return master
