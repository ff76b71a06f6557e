"""Whose each file is, and which of a student's files is marked."""

import io
import json
import unicodedata
import zipfile

import pytest

from tools.homework.downloads import read_files
from tools.homework.submissions import collect_submissions

VERSION = "Version 0123abcd of set1"


def create_notebook(text="mine", version=VERSION):
    cells = [{"cell_type": "code", "source": [text]}]
    return json.dumps(
        {"cells": cells, "metadata": {"version": version}}, ensure_ascii=False
    ).encode()


def create_zip(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        for name, content in files.items():
            file.writestr(name, content)
    return archive.getvalue()


@pytest.fixture
def collect(tmp_path):
    def collect(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return collect_submissions(list(read_files(tmp_path)), "set1", VERSION)

    return collect


BRIGHTSPACE = "10001-500001 - Zoë Ng-Li - Jan 30, 2027"
NAMES = [
    ("ngzoë_340934_208490284_set1.ipynb", "ngzoë", "340934"),
    ("ng-lizoë_LATE_340934_208490284_my 1_2_set1-1.ipynb", "ng-lizoë", "340934"),
    ("LATE_anon_aB3xZ_208490999_set1.ipynb", "Anonymous", "aB3xZ"),
    ("anon_12345_208490999_set1.ipynb", "Anonymous", "12345"),
    ("team_1_340934_208490284_set1.ipynb", "team_1", "340934"),
    ("team_1_LATE_340934_208490284_set1.ipynb", "team_1", "340934"),
    ("ngzoë_340934_208490284_20271234_set1.ipynb", "ngzoë", "340934"),
    ("Participant_4006831_assignsubmission_file/set1.ipynb", "Participant", "4006831"),
    ("Default group_assignsubmission_file/set1.ipynb", "Default group", ""),
    ("Zoë Ng_4006831_assignsubmission_file_/set1 (1).ipynb", "Zoë Ng", "4006831"),
    ("Zoë Ng_4006831_assignsubmission_file/al_1_50002_set1.ipynb", "Zoë Ng", "4006831"),
    ("Zoë Ng_4006831_assignsubmission_file_set1.ipynb", "Zoë Ng", "4006831"),
    ("Set 1_z_ng_attempt_2027-01-30-15-04-59_set1.ipynb", "", "z_ng"),
    (f"{BRIGHTSPACE} 304 PM - set1.ipynb", "Zoë Ng-Li", "10001-500001"),
    (f"Set 1/{BRIGHTSPACE} 304 PM/set1.ipynb", "Zoë Ng-Li", "10001-500001"),
]


@pytest.mark.parametrize("file, name, number", NAMES)
@pytest.mark.parametrize("packing", ["loose", "zipped", "in a dated folder", "both, on a Mac"])
def test_each_platforms_names(collect, file, name, number, packing):
    ignored = {
        f"__MACOSX/._{file}": b"\0",
        ".DS_Store": b"\0",
        "index.html": b"<html>",
        ".ipynb_checkpoints/set1-checkpoint.ipynb": create_notebook("old"),
    }
    mac = {unicodedata.normalize("NFD", file): create_notebook()}
    files = {
        "loose": {file: create_notebook(), **ignored},
        "zipped": {"gradebook_2027_01_30.zip": create_zip({file: create_notebook(), **ignored})},
        "in a dated folder": {f"week_2027_01_30/{file}": create_notebook()},
        "both, on a Mac": {"submissions.zip": create_zip({file: create_notebook()}), **mac},
    }
    (one,) = collect(files[packing])
    assert (one.student.name, one.student.id, one.error) == (name, number, "")
    assert one.cells[0].source == "mine" and one.notes == ["Late."] * ("LATE" in file)


@pytest.mark.parametrize(
    "files",
    [
        ["smithj_1_500010_set1.ipynb", "smithj_2_500011_set1.ipynb"],
        ["ann_2027_01_set1.ipynb", "bob_2027_01_set1.ipynb"],
        [f"Set_1_{n}_lee_attempt_2027-01-30-15-04-5{i}_set1.ipynb" for i, n in enumerate("ab")],
        ["José.ipynb", "Jose.ipynb"],
        ["ann lee.ipynb", "ann-lee.ipynb"],
        ["王芳.ipynb", "李娜.ipynb"],
        ["monday/ann.ipynb", "friday/ann.ipynb"],
        ["class/ann/set1.ipynb", "class/bob/set1 (1).ipynb"],
        ["j.smith/set1.ipynb", "j.jones/set1.ipynb"],
        ["j.smith", "j.jones"],
        ["set1.ann.ipynb", "set1.bob.ipynb"],
        ["1001.ipynb", "1002.ipynb"],
        ["set1_1001.ipynb", "set1_1002.ipynb"],
    ],
)
def test_two_students_never_merge(collect, files):
    first, second = collect({file: create_notebook() for file in files})
    assert first.student.key.lower() != second.student.key.lower()
    assert not first.error and not second.error


@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize(
    "archive, pattern",
    [
        (
            "gradebook_202710_12345_Set1_2027-01-31-10-00-00",
            "Set1_{}_attempt_2027-01-30-15-04-59_set1.ipynb",
        ),
        ("CS_101_202710_A-Set 1-77", "Ada Byron_{}_assignsubmission_file/set1.ipynb"),
        ("CS_101_202710_A", "byronada_{}_208490284_set1.ipynb"),
    ],
)
def test_the_name_of_a_download_is_not_a_student(collect, archive, pattern, unpacked):
    ids = ["4001", "4002", "4003"]
    files = {pattern.format(student_id): create_notebook(student_id) for student_id in ids}
    directory = {f"{archive}/{name}": content for name, content in files.items()}
    submissions = collect(directory if unpacked else {f"{archive}.zip": create_zip(files)})
    assert sorted((s.student.id, s.cells[0].source) for s in submissions) == list(zip(ids, ids))


def test_a_file_that_names_nobody_is_listed(collect):
    found = collect(
        {
            "set1.ipynb": create_notebook(),
            "set1 (1).ipynb": create_notebook(),
            "al.ipynb": create_notebook(),
        }
    )
    assert [s.student.name for s in found if not s.error] == ["al"]
    assert sum("does not say whose" in s.error for s in found) == 2


@pytest.mark.parametrize(
    "old, new",
    [
        [f"Set 1_al_attempt_2027-01-30-{t}_set1.ipynb" for t in ("09-59-59", "10-00-00")],
        [f"{BRIGHTSPACE} {t} - set1.ipynb" for t in ("1230 PM", "122 PM")],
    ],
)
def test_the_latest_attempt_counts_even_if_it_is_unreadable(collect, old, new):
    (one,) = collect({old: create_notebook("old"), new: create_notebook("new")})
    assert one.cells[0].source == "new" and one.notes == ["The latest attempt was taken."]
    (one,) = collect({new: b"{"})
    assert "cannot be read" in one.error


@pytest.mark.parametrize("form", ["al_1_50001{}_set1.ipynb", "al/set1 ({}).ipynb"])
def test_two_different_notebooks_with_no_times_are_not_guessed_between(collect, form):
    (one,) = collect({form.format(n): create_notebook(str(n)) for n in (1, 2)})
    assert "2 different notebooks" in one.error and one.file.count("ipynb") == 2


def test_a_students_own_zip_and_other_files(collect):
    own = create_zip(
        {"work/final.txt": create_notebook(), "work/set2.ipynb": create_notebook(version="")}
    )
    (one,) = collect(
        {"all.zip": create_zip({"al_1_50002_work.zip": own, "al_1_50003_a.pdf": b"%PDF\xff"})}
    )
    assert one.file == "all.zip/al_1_50002_work.zip/work/final.txt"
    assert ["set2.ipynb" in one.notes[0], "a.pdf" in one.notes[1]] == [True, True]


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.ipynb", b"", "is empty"),
        ("a.ipynb", create_notebook()[:30], "cannot be read"),
        ("a.ipynb", b"[" * 10**5, "cannot be read"),
        ("a.ipynb", b"[1]", "is not a notebook"),
        ("a.ipynb", b'{"cells": [{"source": 3}]}', "is not a notebook"),
        ("a.py", b"print(1)", "is not a notebook"),
        ("a.zip", b"PK", "cannot be opened"),
        ("a.zip", create_zip({".DS_Store": b""}), "holds no files"),
        (
            "a.ipynb",
            create_notebook(version="Version 0123abcd of set12"),
            "is Version 0123abcd of set12",
        ),
        (
            "a.ipynb",
            create_notebook(version="Version ffffffff of set1"),
            "is Version ffffffff of set1",
        ),
        ("a.ipynb", create_notebook(version=""), "has no version line"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_marked_has_its_cause(collect, name, content, cause):
    bad, good = collect({f"al_1_50002_{name}": content, "bo_2_50003_set1.ipynb": create_notebook()})
    assert cause in bad.error and not good.error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_by_a_text_editor(collect, encoding):
    (one,) = collect({"al.ipynb": create_notebook("α = 1").decode().encode(encoding)})
    assert one.cells[0].source == "α = 1"
