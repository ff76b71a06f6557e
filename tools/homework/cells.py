"""The kinds of cell in a problem set, according to nbgrader's metadata and our tags."""

from nbformat import NotebookNode, from_dict


def has_flag(cell: NotebookNode, name: str) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get(name))


def get_grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def is_draw(cell: NotebookNode) -> bool:
    return "draw" in cell.metadata.get("tags", [])


def is_answer(cell: NotebookNode) -> bool:
    return has_flag(cell, "solution")


def is_test(cell: NotebookNode) -> bool:
    return has_flag(cell, "grade") and not is_answer(cell)


def is_manually_graded(cell: NotebookNode) -> bool:
    return has_flag(cell, "grade") and is_answer(cell)


def is_student_cell(cell: NotebookNode) -> bool:
    return is_answer(cell) or bool(cell.metadata.get("added"))


def get_error(cell: NotebookNode) -> NotebookNode | None:
    return next((out for out in cell.get("outputs", []) if out.output_type == "error"), None)


def get_max_scores(notebook: NotebookNode) -> dict[str, float]:
    graded_cells = [cell for cell in notebook.cells if has_flag(cell, "grade")]
    return {get_grade_id(cell): cell.metadata.nbgrader.points for cell in graded_cells}


def create_cell(cell_id: str, content: dict, **metadata: object) -> NotebookNode:
    """A cell with the source of `content`, and with its type and attachments if it has them."""
    cell = {"cell_type": content.get("cell_type", "markdown"), "source": content["source"]}
    if cell["cell_type"] == "code":
        cell |= {"outputs": [], "execution_count": None}
    elif content.get("attachments"):
        cell["attachments"] = content["attachments"]
    return from_dict(cell | {"id": cell_id, "metadata": metadata})
