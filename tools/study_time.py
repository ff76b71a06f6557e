"""Estimate each sitting's duration from its cells: `python -m tools.study_time`.

The rates are guesses at a careful reader's pace. The problems for paper are not counted.
"""

import re

import nbformat
from nbformat import NotebookNode

from tools.course import list_notebooks

BREAK_MARKER = "This is a good place for a break"
WORDS_PER_MINUTE = 150
MINUTES_PER_ITEM = {
    "formula": 0.5,
    "prediction": 1,
    "explorer": 2,
    "exercise": 4,
    "other code": 0.5,
}


def estimate_minutes(cell: NotebookNode) -> float:
    if cell.cell_type == "markdown":
        prose, formula_count = re.subn(r"\$\$.*?\$\$", "", cell.source, flags=re.DOTALL)
        word_count = len(re.sub(r"\$.*?\$", "x", prose).split())
        return word_count / WORDS_PER_MINUTE + formula_count * MINUTES_PER_ITEM["formula"]
    if "check(" in cell.source:
        return MINUTES_PER_ITEM["exercise" if "def my_" in cell.source else "prediction"]
    return MINUTES_PER_ITEM["explorer" if "explore." in cell.source else "other code"]


def estimate_sittings(cells: list[NotebookNode]) -> list[int]:
    """The minutes between consecutive breaks, rounded to a multiple of 5."""
    totals = [0.0]
    for cell in cells:
        if cell.source.startswith("## Problems"):
            break
        totals[-1] += estimate_minutes(cell)
        if BREAK_MARKER in cell.source:
            totals.append(0.0)
    return [max(5, 5 * round(total / 5)) for total in totals]


if __name__ == "__main__":
    for path in list_notebooks():
        print(f"{path.stem:<36}", *estimate_sittings(nbformat.read(path, as_version=4).cells))
