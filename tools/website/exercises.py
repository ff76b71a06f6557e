"""Find the exercises that notebooks check, including those that an instructor has added."""

import ast
import re
import sys
from importlib import import_module
from pathlib import Path

from nbformat import NotebookNode

from lecture_utils.exercises.kinds import EXERCISES


def parse_statements(cell: NotebookNode) -> list[ast.stmt]:
    """A code cell's statements. The list is empty for other cells and for invalid syntax."""
    try:
        return ast.parse(cell.source).body if cell.cell_type == "code" else []
    except SyntaxError:
        return []


def find_exercise(cell: NotebookNode) -> tuple[str, str] | None:
    """The exercise's name and the preceding code, if the cell's last statement is a `check`."""
    match parse_statements(cell)[-1:]:
        case [ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), *_])) as last]:
            return name, "\n".join(cell.source.splitlines()[: last.lineno - 1]).strip()
    return None


def register_exercises(lesson: NotebookNode, directory: Path) -> list[str]:
    """Import the lesson's modules from `directory`. Return the exercises still unregistered."""
    code = "\n".join(cell.source for cell in lesson.cells if cell.cell_type == "code")
    sys.path.append(str(directory))
    try:
        for module in re.findall(r"^(?:from|import) ([\w.]+)", code, re.MULTILINE):
            top_level_path = directory / module.partition(".")[0]
            if top_level_path.is_dir() or top_level_path.with_suffix(".py").exists():
                import_module(module)
    finally:
        sys.path.remove(str(directory))
    return [
        name for name, _ in filter(None, map(find_exercise, lesson.cells)) if name not in EXERCISES
    ]
