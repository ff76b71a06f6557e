"""Matching a download to each platform's exported gradebook, and writing that gradebook back."""

import csv
import io
from pathlib import PurePosixPath

import pytest

from tests.homework.test_submissions import VERSION, create_notebook
from tools.homework.downloads import File
from tools.homework.roster import read_roster
from tools.homework.submissions import collect_submissions
from tools.homework.term import HomeworkError

# In each, the set's grade is the field "?" for Zoë Ng, and Ada Byron has submitted nothing.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Set 10 (76),Problem Set 1 (77),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"Ng, Zoë",340934,007,z_ng,A,4.00,?,40
"Byron, Ada",1,008,abyron,A,EX,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade),\
Feedback comments
Participant 4006831,Zoë Ng,z@example.edu,Submitted for grading - 2 hours late,?,20.00,-,- good
Participant 17,Ada Byron,a@example.edu,No submission,,20.00,-,
"""
BLACKBOARD = """\
Last Name,First Name,Username,Student ID,Total [Total Pts: up to 20 Score] |5,\
Homework A [Total Pts: 20 Score] |6
Ng,Zoë,z_ng,007,,?
Byron,Ada,ng,008,,
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Set 1 Points Grade <Numeric MaxPoints:20 Weight:5>,\
End-of-Line Indicator
#007,#z_ng,Ng,Zoë,?,#
#008,#abyron,Byron,Ada,,#
"""
DOWNLOADS = {
    "ngzoë_340934_208490284_set1.ipynb": CANVAS,
    "team_1_340934_208490284_set1.ipynb": CANVAS,
    "Zoë Ng_4006831_assignsubmission_file/set1.ipynb": MOODLE,
    "Participant_4006831_assignsubmission_file/set1.ipynb": MOODLE,
    "Set_1_z_ng_attempt_2027-01-30-15-04-59_set1.ipynb": BLACKBOARD,
    "10001-500001 - Zoë Ng - Jan 30, 2027 304 PM/set1.ipynb": BRIGHTSPACE,
    "Zoë Ng set1.ipynb": CANVAS,
    "by email/Z_NG.ipynb": BRIGHTSPACE,
    "007.ipynb": BLACKBOARD,
}


def parse_csv(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def match_download(table, *names, roster_name="export.csv"):
    files = [File(PurePosixPath(name), create_notebook(name)) for name in names]
    content = table if isinstance(table, bytes) else table.encode()
    roster, files = read_roster([File(PurePosixPath(roster_name), content), *files], "set1")
    return roster, collect_submissions(files, "set1", VERSION, roster)


@pytest.mark.parametrize("name", DOWNLOADS)
@pytest.mark.parametrize(
    "encoding, delimiter", [("utf-8", ","), ("utf-8-sig", ";"), ("utf-16", "\t"), ("cp1252", ",")]
)
def test_only_the_students_grade_changes(name, encoding, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows(parse_csv(DOWNLOADS[name]))
    roster, (submission,) = match_download(table.getvalue().encode(encoding), name)
    assert "Zoë" in submission.student.name and submission.members == [submission.student]
    assert submission.notes == ["Late."] * (DOWNLOADS[name] is MOODLE)
    upload = roster.format_upload({submission.student: 0.825})
    assert parse_csv(upload, delimiter) == parse_csv(DOWNLOADS[name].replace("?", "16.5"))
    assert roster.encoding == encoding.replace("cp1252", "utf-8")


@pytest.mark.parametrize(
    "table, name",
    [
        (CANVAS, "ngzoë_999999_208490284_set1.ipynb"),
        (CANVAS, "LATE_anon_aB3xZ_208490999_set1.ipynb"),
        (CANVAS, "Zoë Ng_340934_assignsubmission_file/set1.ipynb"),
        (CANVAS, "Zoë.ipynb"),
        (MOODLE, "Zoë Ng_5_assignsubmission_file/set1.ipynb"),
        (BRIGHTSPACE.replace("Byron,Ada", "Ng,Zoë"), "1-5 - Zoë Ng - Jan 30, 2027 304 PM/a.ipynb"),
    ],
)
def test_an_unknown_or_ambiguous_student_is_not_matched(table, name):
    _, (submission,) = match_download(table, name)
    assert submission.members == [] and submission.cells


def test_the_roster_decides_an_ambiguous_canvas_name():
    _, (submission,) = match_download(CANVAS, "byronada_1_500010_20271234_set1.ipynb")
    assert submission.student.id == "1"


@pytest.mark.parametrize(
    "table, name",
    [
        (MOODLE, "Team 1_17_assignsubmission_file/set1.ipynb"),
        (CANVAS, "team_1_340934_208490284_set1.ipynb"),
        (BLACKBOARD, "Set 1_Team 1_attempt_2027-01-30-15-04-59_set1.ipynb"),
        (BRIGHTSPACE, "3-500001 - Team 1 - Jan 30, 2027 304 PM/set1.ipynb"),
    ],
)
def test_every_member_of_a_group_gets_its_mark(table, name):
    header, *lines = table.splitlines()
    grouped = "\n".join([f"{header},Group", *(f"{line},Team 1" for line in lines)])
    roster, (submission,) = match_download(grouped, name)
    upload = parse_csv(roster.format_upload(dict.fromkeys(submission.members, 0.5)))
    assert [row[roster.column] for row in upload[-2:]] == ["10", "10"]
    assert ("Group" in upload[0]) == (table is MOODLE)


def test_a_moodle_group_is_not_taken_for_the_participant_with_its_id():
    table = MOODLE.replace("Email address", "Group")
    _, (submission,) = match_download(table, "Team 9_17_assignsubmission_file/set1.ipynb")
    assert submission.members == []


def test_the_file_name_selects_the_column_and_an_excused_student_stays_so():
    roster, _ = match_download(CANVAS, roster_name="Set 10.csv")
    upload = parse_csv(roster.format_upload({member.student: 1 for member in roster.members}))
    assert [row[5:7] for row in upload[-2:]] == [["10", "?"], ["EX", ""]]


def test_a_decimal_comma_is_kept_and_a_name_stays_text():
    roster, _ = match_download(MOODLE.replace("20.00", '"20,00"').replace("Zoë Ng", "=1+1"))
    row = parse_csv(roster.format_upload({roster.members[0].student: 0.825}))[1]
    assert (row[1], row[4]) == ("'=1+1", "16,5")


@pytest.mark.parametrize(
    "table, cause",
    [
        ("name,mark\nAda,3", "no header row"),
        (b"PK\x03\x04\x81\x00\x8d", "no header row"),
        (CANVAS.replace("Problem Set 1", "Homework 1"), "'set 10', 'homework 1'"),
        (CANVAS.replace("20.00", "0.00"), "points possible, and has '0.00'"),
        (CANVAS.replace('Ada",1', 'Ada",340934'), "several rows"),
        (CANVAS.replace('"Ng, Zoë"', "Ng, Zoë"), "more fields"),
    ],
)
def test_an_unusable_gradebook_is_rejected_with_its_cause(table, cause):
    with pytest.raises(HomeworkError, match=cause):
        match_download(table)
