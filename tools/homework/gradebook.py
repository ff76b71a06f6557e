"""Each student's stored run and marks, which follow them when a file or a name changes."""

import json
import re
import shutil
from dataclasses import asdict, replace
from pathlib import PurePosixPath

from nbformat import NotebookNode, from_dict
from nbgrader.api import Gradebook, SubmittedNotebook
from nbgrader.utils import determine_grade

from tools.homework.cells import create_cell, get_grade_id, is_student_cell, is_test
from tools.homework.roster import Roster
from tools.homework.students import ANONYMOUS, Origin, Student, parse_paths
from tools.homework.submissions import Submission, compute_content_digest
from tools.homework.term import ProblemSet, write_atomically

STORED_NOTE = "The file is no longer in the folder, so the copy from an earlier marking was used."


def get_graded_content(run: NotebookNode, name: str) -> list:
    """What a manual score depends on: the student's code, or else this answer and added text."""
    (graded,) = (cell for cell in run.cells if get_grade_id(cell) == name)
    cells = [graded, *(c for c in run.cells if c.metadata.get("added") and c.cell_type != "code")]
    if is_test(graded):
        cells = [c for c in run.cells if is_student_cell(c) and c.cell_type == "code"]
    return [graded.metadata.nbgrader.points, [(c.source, c.get("attachments")) for c in cells]]


class Records:
    def __init__(self, problem_set: ProblemSet, gradebook: Gradebook) -> None:
        self.problem_set, self.name, self.gradebook = problem_set, problem_set.name, gradebook
        self.runs: dict[Student, NotebookNode] = {}
        for submitted in gradebook.assignment_submissions(self.name):
            if (path := problem_set.get_notebook_path("autograded", submitted.student_id)).exists():
                run = from_dict(json.loads(path.read_bytes()))
                self.runs[Student(**run.metadata.submission.student)] = run

    def get_marks(self, student: Student) -> SubmittedNotebook:
        return self.gradebook.find_submission_notebook(self.name, self.name, student.key)

    def save_scores(self, submission: Submission, run: NotebookNode) -> None:
        """A manual score is always kept, but needs confirming if its content has changed."""
        self.gradebook.update_or_create_student(submission.student.key)
        self.gradebook.update_or_create_submission(self.name, submission.student.key)
        cells, old = {get_grade_id(c): c for c in run.cells}, self.runs.get(submission.student)
        for grade in self.get_marks(submission.student).grades:
            name, grade.auto_score = grade.name, determine_grade(cells[grade.name])[0]
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif not old or get_graded_content(old, name) != get_graded_content(run, name):
                grade.needs_manual_grade = True
        self.save_run(submission, run)

    def save_run(self, submission: Submission, run: NotebookNode) -> None:
        """Commit the gradebook, and store the run with the notes as its first cell."""
        key, self.runs[submission.student] = submission.student.key, run
        run.metadata.submission = asdict(submission)
        run.cells = [cell for cell in run.cells if not cell.metadata.get("notes")]
        if notes := "\n".join(submission.notes):
            run.cells.insert(0, create_cell("marker-notes", {"source": notes}, notes=True))
        # nbgrader shows "last name, first name", and does not escape them.
        labels = filter(None, [submission.student.name, submission.student.id, submission.file])
        last, first, *_ = (re.sub("[<>&]", " ", label) for label in labels)
        self.gradebook.update_or_create_student(key, last_name=last, first_name=first)
        # nbgrader counts the submissions by these directories.
        self.problem_set.get_path(f"submitted/{key}").mkdir(parents=True, exist_ok=True)
        write_atomically(self.problem_set.get_notebook_path("autograded", key), json.dumps(run))

    def move(self, old: Student, submission: Submission) -> None:
        run = self.runs.pop(old)  # Its cells are kept, since the new file may be unreadable.
        self.save_run(replace(submission, cells=run.metadata.submission.cells), run)
        student = self.gradebook.find_student(submission.student.key)
        self.gradebook.find_submission(self.name, old.key).student = student
        self.gradebook.db.commit()
        if not self.gradebook.find_student(old.key).submissions:
            self.gradebook.remove_student(old.key)
        for step in ("autograded", "submitted"):
            shutil.rmtree(self.problem_set.get_path(f"{step}/{old.key}"), ignore_errors=True)

    def link(self, submissions: list[Submission], roster: Roster | None) -> list[Submission]:
        """Move each record whose student is not in the download to its submission, if it has one.
        Return the others, so that a download that lacks a student loses none of their marks."""

        def get_id(submission: Submission) -> str | None:
            is_known = submission.members if roster else submission.student.name != ANONYMOUS
            return submission.student.id or None if is_known else None

        remaining: list[Submission] = []
        for student in sorted(self.runs.keys() - {s.student for s in submissions}):
            stored = self.runs[student].metadata.submission
            notes = [STORED_NOTE, *{"Late."}.intersection(stored.notes)]
            old = Submission(student, stored.file, stored.cells, notes)
            if roster:
                (origin,) = parse_paths([PurePosixPath(old.file)], self.name)
                identity, members = roster.identify(origin or Origin(student))
                old = replace(old, student=identity, members=members) if members else old
            unlinked = [s for s in submissions if s.student not in self.runs]
            old_id, digest = get_id(old), compute_content_digest(old.cells)
            matches = [s for s in unlinked if s.file == old.file or old_id and get_id(s) == old_id]
            # Two students can submit identical work, so content never overrules two known ids.
            unlinked = [] if matches else [s for s in unlinked if not (old_id and get_id(s))]
            matches += [s for s in unlinked if compute_content_digest(s.cells) == digest]
            if len(matches) == 1:
                self.move(student, matches[0])
                continue
            if old.student in self.runs:
                old.student = student
            else:
                self.move(student, old)
            remaining.append(old)
        return remaining
