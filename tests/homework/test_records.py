"""Marks follow their student through a new release of the tools, a renamed file and a roster."""

import csv
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.homework.sample import NEEDS_NBGRADER, Course, replace_sources

pytestmark = NEEDS_NBGRADER
ROSTER = """\
Student,ID,SIS Login ID,Section,Small (7)
    Points Possible,,,,30.00
"Byron, Ada",340934,abyron,A,
"Team, Tom",340935,tteam,A,
"Nym, Ano",340936,anym,A,
"Gone, Grace",340937,ggone,A,
"Waiting, Wu",340938,wwu,A,
"Absent, Al",340939,aabsent,A,
"""


@pytest.fixture
def course(tmp_path):
    """A term that 904e815 released and graded, with marks entered on its marking page.

    It misread the names of a group's file and an anonymous one. Grace's file was then removed.
    """
    with zipfile.ZipFile(Path(__file__).with_name("marking_904e815.zip")) as archive:
        archive.extractall(tmp_path)
    return Course(tmp_path)


def read_manual_entries(course):
    queries = [
        "select id, manual_score, extra_credit, needs_manual_grade from grade order by id",
        "select id, manual_comment from comment order by id",
    ]
    with closing(sqlite3.connect(course.term / "gradebook.db")) as database:
        return [database.execute(query).fetchall() for query in queries]


def read_totals(course, key):
    return {row[key]: row["total"] for row in course.read_rows().values()}


def read_upload(course):
    with open(course.term / "upload/small.csv", encoding="utf-8", newline="") as file:
        return [row["Small (7)"] for row in csv.DictReader(file)][1:]


def test_a_term_of_904e815_is_graded_again_with_nothing_lost(course):
    entries, totals = read_manual_entries(course), read_totals(course, "file")
    assert sorted(totals.values()) == ["", "10", "13.5", "14.5", "14.5"]
    course.run("release")
    assert "(5 run now)" in course.run("grade")
    assert (read_manual_entries(course), read_totals(course, "file")) == (entries, totals)
    assert set(read_totals(course, "id")) == {"340934", "340935", "aB3xZ", "340937", "340938"}
    assert "Say why 2*a*x." in course.get_feedback_path("byronada").read_text()


def test_a_roster_gets_the_final_marks_and_lists_the_rest(course):
    entries = read_manual_entries(course)
    (course.submissions / "2027-01-31T1000_Grades-CS_101.csv").write_text(ROSTER)
    stdout = course.run("grade")
    assert read_upload(course) == ["27", "29", "", "29", "", ""]
    assert "not matched to the roster: LATE_anon_aB3xZ" in stdout
    assert "no submission: Absent, Al 340939" in stdout
    assert course.read_rows()["Absent, Al"]["status"] == "no submission"

    (anonymous,) = course.submissions.glob("*anon*")
    anonymous.rename(course.submissions / "nymano_LATE_340936_208490999_small.ipynb")
    assert "(0 run now)" in course.run("grade")
    assert read_upload(course) == ["27", "29", "20", "29", "", ""]
    assert len(course.read_rows()) == 6 and read_manual_entries(course) == entries


def test_a_renamed_file_keeps_its_one_row_and_its_marks(course):
    (path,) = course.submissions.glob("byronada*")
    for name in ("Ada", "Ada Byron"):
        path = path.rename(path.with_name(f"{name}.ipynb"))
        course.run("grade")
        assert len(course.read_rows()) == 5 and course.read_rows()[name]["total"] == "13.5"
    assert len(list(course.term.glob("autograded/*/small"))) == 5


def test_identical_work_under_another_id_takes_nobodys_marks(course):
    (path,) = course.submissions.glob("byronada*")
    path.rename(path.with_name("copycat_340940_208490290_small.ipynb"))
    course.run("grade")
    totals = read_totals(course, "id")
    assert (totals["340934"], totals["340940"]) == ("13.5", "")


def test_a_student_in_two_submissions_gets_no_uploaded_mark(course):
    header, points, ada, tom, *_ = ROSTER.splitlines()
    table = [f"{header},Group", points, f"{ada},Team 1", f"{tom},Team 1"]
    (course.submissions / "export.csv").write_text("\n".join(table))
    course.submit("stranger", replace_sources(course.right, proof="Mine."))
    course.run("grade")
    assert read_upload(course) == ["", "29"]
