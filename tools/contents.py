"""Keep the README's tables of lessons in step with the notebooks."""

import re
from pathlib import Path

import nbformat

from tools.course import get_lesson_id
from tools.study_time import estimate_sittings


def format_title_and_description(path: Path) -> str:
    """The start of a new row. Its description is the question in bold that opens the lesson."""
    opening = nbformat.read(path, as_version=4).cells[0].source.replace("|", r"\|")
    title = opening.splitlines()[0].removeprefix("# ").replace(" · ", " ")
    question = re.search(r"^\*\*(.+)\*\*$", opening, re.MULTILINE)
    return f"| [{title}](notebooks/{path.name}) | {question[1] if question else ''}"


def update_contents(readme: str, paths: list[Path]) -> str:
    """Update each lesson's minutes, and add a missing row after that of the preceding lesson."""
    lines, index = readme.split("\n"), None
    for path in paths:
        if not isinstance(get_lesson_id(path), int):
            continue
        pattern = re.compile(rf"\| \[.*\]\(notebooks/{re.escape(path.name)}\) \|")
        if indices := [i for i, line in enumerate(lines) if pattern.match(line)]:
            index = indices[0]
            row_start = lines.pop(index).rpartition(" | ")[0]
        elif index is not None:
            index += 1
            row_start = format_title_and_description(path)
        else:  # No earlier lesson has a row, so there is no table to extend.
            continue
        minutes = estimate_sittings(nbformat.read(path, as_version=4).cells)
        lines.insert(index, f"{row_start} | {' + '.join(map(str, minutes))} |")
    return "\n".join(lines)
