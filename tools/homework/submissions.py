"""Select each student's notebook from a download, or state why none can be selected."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode, from_dict

from tools.homework.downloads import File
from tools.homework.roster import Roster
from tools.homework.students import Origin, Student, parse_paths
from tools.homework.term import HomeworkError, compute_digest

VERSION_PATTERN = re.compile(r"Version [0-9a-f]{8} of [\w-]+")


@dataclass
class Submission:
    student: Student
    file: str = ""  # empty for a student on the roster who submitted nothing
    cells: list[NotebookNode] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str = ""  # why it cannot be graded
    members: list[Student] = field(default_factory=list)  # the roster's rows that get its mark
    time: str = ""


def sanitize_cell(cell: dict) -> NotebookNode:
    """Only what a student typed or pasted in a cell, and the fields that identify the cell."""
    nbgrader = (cell.get("metadata") or {}).get("nbgrader") or {}
    source = "".join(cell["source"]).replace("\r\n", "\n")
    return from_dict(
        {
            "cell_type": "code" if cell["cell_type"] == "code" else "markdown",
            "id": str(cell.get("id")),
            "metadata": {"nbgrader": {"grade_id": str(nbgrader.get("grade_id", ""))}},
            "source": source.encode("utf-8", "replace").decode(),
            "attachments": {
                name: {mime_type: "".join(data) for mime_type, data in bundle.items()}
                for name, bundle in (cell.get("attachments") or {}).items()
            },
        }
    )


def compute_content_digest(cells: list[NotebookNode]) -> str:
    return compute_digest([[cell.source, cell.attachments] for cell in cells])


def read_cells(file: File, version: str) -> list[NotebookNode]:
    """A notebook is recognised by its content, whatever its name."""
    if file.error or not file.content.strip():
        raise HomeworkError(file.error or "is empty")
    try:
        notebook = json.loads(file.content)
        cells = [sanitize_cell(cell) for cell in notebook["cells"]]
    except (ValueError, RecursionError) as error:
        cause = f"cannot be read ({error})" if file.path.suffix == ".ipynb" else "is not a notebook"
        raise HomeworkError(cause) from None
    except KeyError, TypeError, AttributeError:
        raise HomeworkError("is not a notebook") from None
    text = " ".join([str(notebook.get("metadata")), *(cell.source for cell in cells)])
    if version not in (versions := VERSION_PATTERN.findall(text)):
        description = f"is {versions[0]}" if versions else "has no version line"
        raise HomeworkError(f"{description}, and this is the marking of {version}")
    return cells


def select_notebook(student: Student, files: dict[File, Origin], version: str) -> Submission:
    """The latest attempt that has a notebook counts, if the platform gave every attempt a time."""
    times = [origin.time for f, origin in files.items() if ".ipynb" in f.path.name or f.error]
    latest = max(filter(None, times)) if times and all(times) else None
    attempt = {f: o for f, o in files.items() if not (latest and o.time and o.time < latest)}
    notes = ["The latest attempt was taken."] * (len(attempt) < len(files))
    notebooks, errors = {}, {}
    for file in attempt:
        try:
            cells = read_cells(file, version)
            notebooks[compute_content_digest(cells)] = file, cells
        except HomeworkError as error:
            errors[file] = f"{file.path.name} {error}."
    if len(notebooks) == 1:
        ((file, cells),) = notebooks.values()
        # Blackboard adds a receipt, a .txt, to every attempt.
        notes += [f"Left out: {error}" for f, error in errors.items() if f.path.suffix != ".txt"]
        return Submission(student, str(file.path), cells, notes, time=str(latest or ""))
    message = f"There are {len(notebooks)} different notebooks under one name. Keep one, or rename."
    message = message if notebooks else " ".join(errors.values())
    paths = " | ".join(str(f.path) for f in [file for file, _ in notebooks.values()] or errors)
    return Submission(student, paths, [], notes, message)


def collect_submissions(
    files: list[File], set_name: str, version: str, roster: Roster | None = None
) -> list[Submission]:
    """One submission for each student or group, and one for each file that names neither."""
    files = [file for file in files if file.path.name != "index.html"]  # Brightspace's contents
    files_by_student: dict[Student, dict[File, Origin]] = defaultdict(dict)
    members, submissions = {}, []
    for file, origin in zip(files, parse_paths([file.path for file in files], set_name)):
        if origin:
            student, members[student] = roster.identify(origin) if roster else (origin.student, [])
            files_by_student[student][file] = origin
        else:
            error = "Its name does not say whose it is. Rename it after the student."
            submissions.append(Submission(Student(str(file.path)), str(file.path), error=error))
    for student, student_files in files_by_student.items():
        submissions.append(submission := select_notebook(student, student_files, version))
        submission.members = members[student]
        late_members = roster and roster.late_students.intersection(submission.members)
        if late_members or any(origin.late for origin in student_files.values()):
            submission.notes.append("Late.")
        if len(submission.members) > 1:
            submission.notes.append(f"Group: {'; '.join(m.name for m in submission.members)}.")
    return submissions
