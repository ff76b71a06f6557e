"""Read a set's source, and reject one in which a typing error could disclose an answer."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.homework.cells import get_grade_id, has_flag, is_answer, is_draw, is_test
from tools.homework.term import HomeworkError
from tools.refresh import METADATA

CELL_KINDS = "solution", "grade", "locked"
# Anything that may be meant as a delimiter: a comment with one of its words in capitals, or with
# two of them in any case, or two of them in capitals anywhere.
DELIMITER_PATTERN = re.compile(
    r"#.*\b(BEGIN|END|SOLUTIONS?|HIDDEN)\b"
    r"|#\W*(?i:(begin|start|end)[\W_]*(of\W*)?(sol|hid|test|mark))"
    r"|(BEGIN|END)[\W_]*(SOL|HID|MARK)"
)


def check_delimiters(cell: NotebookNode) -> None:
    delimiters = list(filter(DELIMITER_PATTERN.search, map(str.strip, cell.source.splitlines())))
    if cell.cell_type == "code" and (is_answer(cell) or is_test(cell)):
        region = "SOLUTION" if is_answer(cell) else "HIDDEN TESTS"
        pair = [f"### BEGIN {region}", f"### END {region}"]
        if delimiters != pair * (len(delimiters) // 2):
            raise HomeworkError(f"its delimiters are {delimiters}, and should be pairs of {pair}.")
    elif delimiters:
        raise HomeworkError(f"it has {delimiters[0]!r}, but is not a code answer or a test.")
    if is_test(cell) and not delimiters and "visible" not in cell.metadata.get("tags", []):
        raise HomeworkError("it hides no tests. If that is intended, give it the tag 'visible'.")


def check_cell(cell: NotebookNode) -> None:
    if is_draw(cell):
        return
    if has_flag(cell, "task"):
        raise HomeworkError("it is a task. Make it a manually graded answer.")
    if cell.cell_type == "code" and not any(has_flag(cell, name) for name in CELL_KINDS):
        raise HomeworkError("it is not an answer, a test or read-only, and has no tag 'draw'.")
    if is_answer(cell) and cell.get("attachments"):
        raise HomeworkError("it has an attached image, which would stay in the students' version.")
    if cell.cell_type == "code" and re.search(r"seed\.txt|\bdrawn(\.\w+)? *=(?!=)", cell.source):
        raise HomeworkError("it reads the seed or sets `drawn`, and has no tag 'draw'.")
    check_delimiters(cell)


def strip_cell(cell: NotebookNode) -> NotebookNode:
    """The cell without outputs, or any metadata in which an editor may have kept an answer."""
    metadata = {key: cell.metadata[key] for key in ("nbgrader", "tags") if key in cell.metadata}
    cell.metadata = NotebookNode(metadata)
    if cell.cell_type == "code":
        cell.outputs, cell.execution_count = [], None
    return cell


def read_source(path: Path) -> NotebookNode:
    if not re.fullmatch(r"[\w-]+", path.stem):
        raise HomeworkError("a set's name may have only letters, digits, - and _.")
    try:
        notebook = nbformat.v4.upgrade(nbformat.read(path, as_version=4))
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise HomeworkError(str(error)) from error
    cells = [strip_cell(cell) for cell in notebook.cells if cell.source.strip()]
    if not cells or cells[0].cell_type != "markdown" or is_answer(cells[0]):
        raise HomeworkError("it should begin with a Markdown cell that holds its title.")
    for cell in cells:
        try:
            check_cell(cell)
        except HomeworkError as error:
            name = get_grade_id(cell) or f"that begins {cell.source.strip().splitlines()[0]!r}"
            raise HomeworkError(f"the cell {name}: {error}") from None
    return nbformat.v4.new_notebook(cells=cells, metadata=METADATA)
