"""The page of worked solutions: questions from the lessons, answers from the package."""

import re
from dataclasses import replace

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lecture_utils.core.cards import Card
from lecture_utils.exercises import solution
from lecture_utils.exercises.kinds import EXERCISES, Code, MultipleChoice

from .exercises import find_exercise
from .pages import get_title

INTRODUCTION = """# Worked solutions

Try each exercise before you read its answer. Its heading leads back to its place in the lesson.
"""
HEADING_PATTERN = re.compile(r"^#+ .*", re.MULTILINE)
DOCSTRING_PATTERN = re.compile(r'^ +""".*?"""\n', re.MULTILINE | re.DOTALL)


def make_question_cell(cell: NotebookNode) -> NotebookNode:
    """The cell before an exercise, without headings or the end of the previous topic."""
    if cell.cell_type == "code":  # A faulty function for the learner to repair.
        return new_code_cell(cell.source, outputs=cell.outputs)
    text = cell.source[max(cell.source.find("**Write"), 0) :]
    return new_markdown_cell(HEADING_PATTERN.sub("", text))


def make_answer_cell(name: str, blank_source: str) -> NotebookNode:
    """A cell with the solution's code, if any, and a card with its explanation."""
    exercise, card, source = EXERCISES[name], solution(name), ""
    if isinstance(exercise, Code):
        signature, _, body = exercise.get_source().partition("\n")
        if docstring := DOCSTRING_PATTERN.search(blank_source):
            body = docstring[0] + DOCSTRING_PATTERN.sub("", body)
        source = f"{signature}\n{body}"
        card = Card("note", "Why it works.", exercise.why, markup=True)
    elif isinstance(exercise, MultipleChoice):
        distractors = sorted(f"Not ({m.like}). {m.nudge}" for m in exercise.mistakes)
        card = replace(card, text="\n".join([card.text, *distractors]))
    output = new_output("display_data", {"text/html": card._repr_html_()})
    return new_code_cell(source, outputs=[output])


def make_solutions_page(lessons: dict[str, NotebookNode]) -> NotebookNode:
    """Every exercise, in the order in which the lessons ask them."""
    contents, cells = [], []
    for index, (url, lesson) in enumerate(lessons.items()):
        contents.append(f"- [{get_title(lesson)}](#lesson-{index})")
        cells.append(new_markdown_cell(f'<h2 id="lesson-{index}">{get_title(lesson)}</h2>'))
        for previous_cell, cell in zip(lesson.cells, lesson.cells[1:]):
            name, blank_source = find_exercise(cell) or ("", "")
            if name in EXERCISES:
                link = f'<a href="{url}#exercise-{name}"><code>{name}</code></a>'
                heading = new_markdown_cell(f'<h3 id="{name}">{link}</h3>')
                cells += [
                    heading,
                    make_question_cell(previous_cell),
                    make_answer_cell(name, blank_source),
                ]
    return new_notebook(cells=[new_markdown_cell("\n".join([INTRODUCTION, *contents])), *cells])
