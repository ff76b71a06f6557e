"""The index page, and each lesson's page without the parts that need a kernel."""

import copy
import re
from urllib.parse import unquote

from bs4 import BeautifulSoup
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from lecture_utils.drawing.lifecycle import RUN_ALL_PROMPT
from lecture_utils.exercises.kinds import EXERCISES

from .exercises import find_exercise

PROGRESS_CALL_PATTERN = re.compile(r"progress\(.+\)")
# Captures the title in a collapsed cell's first line.
TITLE_COMMENT_PATTERN = re.compile(r"# ([^.\n]+).*\n")
INDEX_INTRODUCTION = """# Gradient descent

A course that goes from one slope on one curve to the methods that train today's models.

This is the copy for reading and printing. Where a lesson asks you to drag something, you see a
still picture, and each exercise links to its [worked solution](solutions.html). To move the
pictures and have your answers checked, open the notebooks with `make lab`.
"""
PART_HEADINGS = {  # Keyed by the prefix of each part's first notebook.
    "00": "## Part I: the core\n\nLessons 00 to 05 are a complete short course.",
    "06": "## Part II: descent in practice",
    "11": "## Part III: further methods and tools",
    "A": "## Appendices",
}
STATIC_PAGE_NOTE = """<p class="note">
In this copy the pictures stand still, and the exercises are for paper.
What you are asked to drag or play moves in the notebook.</p>"""


def get_title(notebook: NotebookNode) -> str:
    return notebook.cells[0].source.splitlines()[0].removeprefix("# ")


def make_index_page(lessons: dict[str, NotebookNode]) -> NotebookNode:
    """The lessons by part, each with the question in bold that opens it."""
    entries = []
    for url, lesson in lessons.items():
        entries.append(PART_HEADINGS.get(url.partition("_")[0], ""))
        question = re.search(r"^\*\*(.+)\*\*$", lesson.cells[0].source, re.MULTILINE)
        entries.append(f"**[{get_title(lesson)}]({url})**<br>{question[1] if question else ''}")
    return new_notebook(cells=[new_markdown_cell("\n\n".join([INDEX_INTRODUCTION, *entries]))])


def prepare_code_cell(cell: NotebookNode) -> None:
    """Remove the cell's check and widget placeholders, and set the metadata for the template."""
    cell.outputs = [
        o for o in cell.outputs if o.get("data", {}).get("text/plain") != RUN_ALL_PROMPT
    ]
    if exercise := find_exercise(cell):
        name, cell.source = exercise
        cell.metadata.exercise = name if name in EXERCISES else None
        cell.outputs = [o for o in cell.outputs if o.output_type != "execute_result"]
    collapse_state = cell.metadata.get("jupyter", {})
    if collapse_state.get("source_hidden"):
        title_match = TITLE_COMMENT_PATTERN.match(cell.source)
        cell.metadata.folded_code = title_match[1] if title_match else "The code"
        cell.source = cell.source[title_match.end() if title_match else 0 :]
    cell.metadata.folded_output = collapse_state.get("outputs_hidden") and bool(cell.outputs)


def make_lesson_page(lesson: NotebookNode) -> NotebookNode:
    """The lesson with no checks, progress cards or widget placeholders."""
    page = copy.deepcopy(lesson)
    page.cells = [
        cell for cell in page.cells if not PROGRESS_CALL_PATTERN.fullmatch(cell.source.strip())
    ]
    if any(cell.cell_type == "code" for cell in page.cells):
        page.cells.insert(1, new_markdown_cell(STATIC_PAGE_NOTE))
    for cell in page.cells:
        if cell.cell_type == "code":
            prepare_code_cell(cell)
    return page


def postprocess_html(html: str) -> str:
    """Rewrite notebook links as page links, and remove the JupyterLab-only elements."""
    page = BeautifulSoup(html, "html.parser")
    for link in page.select("a[href*='.ipynb']:not([href*='://'])"):
        link["href"] = str(link["href"]).replace(".ipynb", ".html")
    for heading in page.select("[id*='%']"):  # Browsers match both encoded and plain links to it.
        heading["id"] = unquote(str(heading["id"]))
    for element in page.select(".lu-still style, .notebook-only"):
        element.decompose()
    return str(page)
