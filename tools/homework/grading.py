"""Grade a set's submissions."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from tools.homework.downloads import read_files
from tools.homework.gradebook import Records
from tools.homework.release import create_student_version
from tools.homework.reports import write_reports
from tools.homework.restoring import Restoration
from tools.homework.roster import read_roster
from tools.homework.running import RETRY_TIMEOUT_FACTOR, WORKER_COUNT, run_notebook
from tools.homework.submissions import Submission, collect_submissions
from tools.homework.term import ProblemSet, compute_digest

RUN_FORMAT = 2  # Increase it when the way of running changes, so that stored work is run again.
type Job = tuple[Submission, NotebookNode]


def run_jobs(jobs: list[Job], master: NotebookNode, records: Records, timeout: int) -> None:
    """Run the notebooks in parallel. Then run each one that timed out alone, and for longer."""
    run_once = partial(run_notebook, master=master, timeout=timeout, abort_on_timeout=True)
    retries = []
    with ThreadPoolExecutor(WORKER_COUNT) as executor:
        try:  # The buffer bounds the memory, and is long enough that a timeout idles no worker.
            runs = executor.map(run_once, (job[1] for job in jobs), buffersize=16 * WORKER_COUNT)
            for count, (job, run) in enumerate(zip(jobs, runs), 1):
                if sys.stderr.isatty():
                    print(f"{records.name}: {count} of {len(jobs)}", end="\r", file=sys.stderr)
                if run.metadata.get("aborted"):
                    retries.append(job)
                else:
                    records.save_scores(job[0], run)
        finally:
            executor.shutdown(cancel_futures=True)
    for submission, notebook in retries:
        notebook.metadata.retry_timeout = limit = timeout * RETRY_TIMEOUT_FACTOR
        print(f"Running again alone, with {limit} s for each cell: {submission.file!r}", flush=True)
        records.save_scores(submission, run_notebook(notebook, master, limit))


def grade_set(problem_set: ProblemSet, gradebook: Gradebook, timeout: int, again: bool) -> bool:
    """Run what has changed, and write the reports. Return whether there was any submission."""
    master = nbformat.read(problem_set.get_notebook_path("source"), 4)
    release, records = create_student_version(master), Records(problem_set, gradebook)
    history = set(json.loads(problem_set.get_path("wordings", ".json").read_bytes()))
    roster, files = read_roster(list(read_files(problem_set.get_path("submissions"))), records.name)
    submissions = collect_submissions(files, records.name, master.metadata.version, roster)
    submissions += records.link(submissions, roster)
    jobs = []
    for submission in (submission for submission in submissions if not submission.error):
        restoration = Restoration(submission.cells, release, history)
        submission.notes += restoration.get_notes()
        notebook, old = restoration.build_notebook(master), records.runs.get(submission.student)
        notebook.metadata.digest = compute_digest([RUN_FORMAT, notebook.cells])
        if again or not old or old.metadata.digest != notebook.metadata.digest:
            jobs.append((submission, notebook))
    if submissions:
        run_jobs(jobs, master, records, timeout)
        heading, *lines = write_reports(submissions, records, roster, release)
        print(f"{heading} ({len(jobs)} run now)", *lines, sep="\n")
    return bool(submissions)
