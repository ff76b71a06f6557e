"""Write a set's spreadsheet, feedback pages and upload. nbgrader's own spreadsheet has a 0 for
whatever is not marked, and its own feedback shows the hidden tests."""

import csv
import io
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from nbformat import NotebookNode

from tools.homework import cells, markup
from tools.homework.gradebook import Records
from tools.homework.roster import Roster, escape_formula
from tools.homework.running import get_execution_error
from tools.homework.submissions import Submission
from tools.homework.term import write_atomically

HEADERS = ["name", "id", "status", "total", "out of", "tests", "notes", "file", "feedback"]
TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
TEMPLATES.filters.update(render_cell=markup.render_cell, render_text=markup.render_text)
TEMPLATES.globals.update(style=markup.STYLE, cells=cells, get_execution_error=get_execution_error)


def report_submission(submission: Submission, records: Records, release: NotebookNode) -> dict:
    """Write the feedback, add the marker's notes, and return the spreadsheet's row."""
    student, notes = submission.student, submission.notes
    run = None if submission.error else records.runs.get(student)
    marks = records.get_marks(student) if run else None
    grades = {grade.name: grade for grade in marks.grades} if marks else {}
    scores = {name: grade.score for name, grade in grades.items() if not grade.needs_manual_grade}
    max_scores = cells.get_max_scores(release)
    tests = [cells.get_grade_id(cell) for cell in release.cells if cells.is_test(cell)]
    row: dict = {"name": student.name, "id": student.id, "out of": sum(max_scores.values())}
    for header, names in ("total", max_scores), ("tests", tests):
        row[header] = sum(scores[name] for name in names) if {*names} <= {*scores} else None
    row["status"] = "to mark by hand" if row["total"] is None else "marked"
    if not run:
        row["status"] = "not marked" if submission.file else "no submission"
    if submission.file:
        row["feedback"] = f"{student.key}.html"
        context = {"submission": submission, "nb": run, "release": release, "marks": marks}
        page = TEMPLATES.get_template("feedback.html.j2").render(context, row=row, scores=scores)
        write_atomically(records.problem_set.get_path("feedback") / f"{student.key}.html", page)
    if run:
        for cell in filter(get_execution_error, run.cells):
            name = cells.get_grade_id(cell) or "An added cell"
            notes.append(f"{name} {get_execution_error(cell)}.")
        if timeout := run.metadata.get("retry_timeout"):
            notes.append(f"It was run again alone, with {timeout} s for each cell.")
        if names := [n for n in grades if n not in scores and grades[n].manual_score is not None]:
            notes.append(f"Changed since marked by hand: {', '.join(names)}.")
        records.save_run(submission, run)
    elif student in records.runs:
        notes.append("Marks for an earlier file are kept in the gradebook.")
    row |= {"notes": " ".join([submission.error, *notes]).strip(), "file": submission.file}
    row |= {f"{name} ({points:g})": scores.get(name) for name, points in max_scores.items()}
    return dict.fromkeys(HEADERS) | row | {"submitted": submission.time}


def format_field(value: str | float | None) -> str:
    return f"{value:g}" if isinstance(value, int | float) else escape_formula(value or "")


def write_reports(
    submissions: list[Submission], records: Records, roster: Roster | None, release: NotebookNode
) -> list[str]:
    """Return the lines of a summary."""
    get_path, lines = records.problem_set.get_path, []
    for directory, pattern in (("feedback", "*/*.html"), ("upload", "*.*")):
        for path in get_path(directory).parent.glob(pattern.replace("*", records.name, 1)):
            path.unlink()
    claims = Counter(member for submission in submissions for member in submission.members)
    absent = [m.student for m in roster.members if m.student not in claims] if roster else []
    rows = []
    fractions: dict = {}
    for submission in sorted([*submissions, *map(Submission, absent)], key=lambda s: s.student):
        problem = submission.error and f"not marked: {submission.file}: {submission.error}"
        if not submission.file:
            problem = f"no submission: {submission.student.name} {submission.student.id}"
        elif roster and not submission.members:
            submission.notes.append("It matches no student on the roster, or several.")
            problem = problem or f"not matched to the roster: {submission.file}"
        elif any(claims[member] > 1 for member in submission.members):
            submission.notes.append("A student has another submission too, so gets no upload.")
            problem = problem or f"one of two for the same student: {submission.file}"
        lines += [f"  {problem}"] if problem else []
        rows.append(row := report_submission(submission, records, release))
        if row["total"] is not None:
            fraction = row["total"] / row["out of"]
            fractions |= {member: fraction for member in submission.members if claims[member] == 1}
    table, sheet_path = io.StringIO(), get_path(".", ".csv")
    csv.writer(table).writerows(map(format_field, r) for r in [rows[0], *map(dict.values, rows)])
    write_atomically(sheet_path, table.getvalue(), "utf-8-sig")  # by its BOM Excel detects UTF-8
    counts = sorted(Counter(row["status"] for row in rows).items())
    note_count = sum(bool(submission.notes) for submission in submissions)
    lines.insert(0, f"{records.name}: {', '.join(f'{n} {status}' for status, n in counts)}")
    lines.append(f"  marks:    {sheet_path} (rows with notes to read: {note_count})")
    lines.append(f"  feedback: {get_path('feedback')}")
    if roster:
        path = get_path("upload", roster.path.suffix)
        write_atomically(path, roster.format_upload(fractions), roster.encoding)
        summary = f"{len(fractions)} of {len(roster.members)} marks, out of {roster.max_text}"
        lines.append(f"  upload:   {path} (for {roster.platform}: {summary}, in {roster.title!r})")
    return list(map(escape_formula, lines))
