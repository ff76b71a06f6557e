"""Build the notebook that is graded: the master copy, with a student's own cells inserted.

Tests and given cells always come from the master, in its order, whatever the student did to them.
"""

from collections import defaultdict
from copy import deepcopy
from typing import Any

from nbformat import NotebookNode, from_dict

from tools.homework.cells import create_cell, get_grade_id, is_answer, is_manually_graded, is_test

MISSING = "This cell was missing. If the answer is in a cell that the student added, that counts."
SCHEME_HEADING = "#### Marking scheme, which the student does not see\n\n"


def find_original(cell: NotebookNode, originals: list[NotebookNode]) -> NotebookNode | None:
    """The released cell that this is, or is a copy of: by nbgrader's id, Jupyter's, or source."""
    for key in (get_grade_id, lambda c: c.id, lambda c: c.source.strip()):
        matches = [original for original in originals if key(cell) and key(original) == key(cell)]
        if len(matches) == 1:
            return matches[0]
    return None


def is_prose(cell: NotebookNode) -> bool:
    """Whether it is Markdown or Raw, or code that has only comments."""
    lines = cell.source.strip().splitlines()
    return cell.cell_type != "code" or all(line.strip()[:1] in "#" for line in lines)


class Restoration:
    """`submitted` maps a released cell's id to the student's version, and `added` to the cells
    that they added after it. `history` holds every cell source that was ever released."""

    def __init__(self, cells: list[NotebookNode], release: NotebookNode, history: set[str]) -> None:
        self.originals, self.history = release.cells, history
        pairs = [(cell, find_original(cell, self.originals)) for cell in cells]
        # Code that was turned into a Raw or Markdown cell is disabled, and is shown as added text.
        self.disabled = [o for c, o in pairs if o and o.cell_type == "code" != c.cell_type]
        enabled = [(c, o) for c, o in pairs if o and not o.cell_type == "code" != c.cell_type]
        # The original takes precedence over its copies, unless it is an answer left blank.
        enabled.sort(key=lambda pair: pair[0].id != pair[1].id)
        enabled.sort(key=lambda pair: is_answer(pair[1]) and not self.is_edited(pair[0]))
        self.submitted = {original.id: cell for cell, original in reversed(enabled)}
        self.copied = [o for c, o in enabled if self.submitted[o.id] is not c and self.is_edited(c)]
        self.added: dict[str, list[NotebookNode]] = defaultdict(list)
        previous_id = self.originals[0].id
        for cell, original in pairs:
            if original and self.submitted.get(original.id) is cell:
                # Text or an import typed into a given cell is kept, ahead of the cell as given.
                if self.is_edited(cell) and not is_answer(original) and not is_test(original):
                    self.added[f"before {original.id}"].append(cell)
                previous_id = original.id
            elif self.is_edited(cell):
                self.added[previous_id].append(cell)
        self.prose = [cell for cells in self.added.values() for cell in cells if is_prose(cell)]

    def is_edited(self, cell: NotebookNode) -> bool:
        return bool(cell.source.strip()) and cell.source.strip() not in self.history

    def create_answer(self, original: NotebookNode) -> NotebookNode:
        metadata = deepcopy(original.metadata)
        if self.added:  # by this checksum nbgrader recognises a blank, and gives it 0 unseen
            del metadata.nbgrader["checksum"]
        placeholder = {"source": f"# {MISSING}" if original.cell_type == "code" else f"*{MISSING}*"}
        content = self.submitted.get(original.id, placeholder) | {"cell_type": original.cell_type}
        return create_cell(original.id, content, **metadata)

    def build_notebook(self, master: NotebookNode) -> NotebookNode:
        cells: list[NotebookNode] = []

        def append(contents: list[Any], **metadata: bool) -> None:
            for content in contents:
                cells.append(create_cell(f"added-{len(cells)}", content, **metadata))

        for solution, original in zip(master.cells, self.originals, strict=True):
            append(self.added.get(f"before {original.id}", []), added=True)
            cells.append(self.create_answer(original) if is_answer(original) else solution)
            append(following := self.added.get(original.id, []), added=True)
            if is_manually_graded(original):  # for the marker: text added elsewhere, and the scheme
                prose = [c | {"cell_type": "markdown"} for c in self.prose if c not in following]
                append(prose, quoted=True)
                fence = "```" * (solution.cell_type == "code")
                append([{"source": f"{SCHEME_HEADING}{fence}\n{solution.source}\n{fence}\n\n---"}])
        return from_dict({**master, "cells": cells})

    def get_notes(self) -> list[str]:
        missing = [cell for cell in self.originals if cell.id not in self.submitted]
        intact = {key for key, c in self.submitted.items() if c.source.strip() in self.history}
        altered = [cell for cell in self.originals if is_test(cell) and cell.id not in intact]
        categories = {
            "Tests that were missing or altered, and were put back": altered,
            "Answer cells that were not found": [*filter(is_answer, missing)],
            "Answers in a Raw or Markdown cell, not run": [*filter(is_answer, self.disabled)],
            "Cells with an edited copy, which counts as an added cell": self.copied,
        }
        names = {k: ", ".join(filter(None, map(get_grade_id, v))) for k, v in categories.items()}
        notes = [f"{label}: {text}." for label, text in names.items() if text]
        return notes + [f"Added cells with text to read: {len(self.prose)}."] * bool(self.prose)
