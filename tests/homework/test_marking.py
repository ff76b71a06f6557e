"""One class in which everything goes wrong, marked by the real commands."""

import json
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from tests.homework.sample import NEEDS_NBGRADER, RIGHT, Course, find_cell, replace_sources

pytestmark = NEEDS_NBGRADER
SHOW_ALL = "get_ipython().ast_node_interactivity = 'all'"
RETRIED = "It was run again alone, with 3 s for each cell."
TIMED_OUT = f"texts ran out of time. {RETRIED}"
FORMULA = '=HYPERLINK("x"),<b>Zoë;+1'


def fail_on_text(body):
    """An answer that is right for numbers, and does this for text. So it loses `texts` alone."""
    lines = "".join(f"        {line}\n" for line in body.splitlines())
    return f"def double(x):\n    if x == 'SECR' + 'ET':\n{lines}    return 2 * x"


CODE = {  # an answer to `double`, its marks for `numbers` and `texts`, and the note
    "right": (RIGHT, "12", ""),
    "partly": ("def double(x):\n    return 2.0 * x", "10", ""),
    "hinted": ("def double(x):\n    print(x)\n    return 2", "00", ""),
    "warned": (fail_on_text("import warnings; warnings.warn('overflow')"), "12", ""),
    "shows all": (f"{SHOW_ALL}\ndef double(x):\n    return 2", "00", ""),
    "syntax": ("def double(x)", "00", ""),
    "loop": (fail_on_text("while True: pass"), "10", TIMED_OUT),
    "printing": (fail_on_text("while True: print('x' * 9)"), "10", TIMED_OUT),
    "displaying": (fail_on_text("while True: display(1)"), "10", TIMED_OUT),
    "stubborn": (
        fail_on_text("import time\nwhile True:\n  try: time.sleep(9)\n  except: pass"),
        "10",
        TIMED_OUT,
    ),
    "slow": (fail_on_text("import time; time.sleep(1.3)"), "12", RETRIED),
    "scratch loop": (f"{RIGHT}\nwhile True: pass", "12", f"double ran out of time. {RETRIED}"),
    "magics": (f"%precision 3\n!true\n{RIGHT}", "12", ""),
    "builtin": (f"len = lambda x: 0\n{RIGHT}", "12", ""),
    "helper": ("result = 2\ndef double(x):\n    return result * x", "12", ""),
    "forgetful": ("def double(x):\n    return 2 * x if x in (1, 2) else x", "10", ""),
    "crash": (fail_on_text("import os; os._exit(0)"), "10", "texts ended the kernel."),
    "exit": (f"{RIGHT}\nexit()", "12", "double called exit()."),
    "input": (fail_on_text("input()"), "10", "texts asked for input."),
}


def rearrange_cells(right):
    """Students whose answers are right, and whose cells are not as they were given."""

    def apply_edit(change):
        notebook = deepcopy(right)
        change(notebook.cells, notebook.cells.index(find_cell(notebook, "double")))
        return notebook

    def strip_metadata(cells, _):
        for number, cell in enumerate(cells):
            cell.metadata, cell.id = {}, f"new-{number}"

    def copy_cell(text, name="double"):
        return new_code_cell(text, metadata=find_cell(right, name).metadata)

    raw = new_raw_cell("double = None", metadata=find_cell(right, "double").metadata)

    def disable_original(cells, index):
        cells[index : index + 1] = [
            copy_cell(RIGHT),
            nbformat.from_dict(raw | {"id": cells[index].id}),
        ]

    stub = "def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    return {
        "reversed": apply_edit(lambda cells, i: cells.reverse()),
        "no tests": apply_edit(lambda cells, i: [cells.pop(i + 1), cells.pop(i + 1)]),
        "test twice": apply_edit(
            lambda cells, i: cells.insert(0, nbformat.from_dict(cells[i + 1] | {"id": "copy"}))
        ),
        "blank copy": apply_edit(lambda cells, i: cells.insert(i + 1, copy_cell(stub))),
        "scratch copy": apply_edit(lambda cells, i: cells.append(copy_cell("double = None"))),
        "raw copy": apply_edit(lambda cells, i: cells.insert(i + 1, raw)),
        "raw original": apply_edit(disable_original),
        "new cell": apply_edit(lambda cells, i: cells.__setitem__(i, new_code_cell(RIGHT))),
        "copied test": apply_edit(
            lambda cells, i: cells.__setitem__(i, copy_cell(RIGHT, "by_hand"))
        ),
        "no metadata": apply_edit(strip_metadata),
        "import": replace_sources(
            right, given="from operator import mul", double="double = lambda x: mul(2, x)"
        ),
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    for name, (code, _, _) in CODE.items():
        course.submit(name, replace_sources(course.right, double=code))
    for name, notebook in rearrange_cells(course.right).items():
        course.submit(f"cells {name}", notebook)
    course.submit("blank", course.blank)
    cheat = replace_sources(course.blank, numbers="pass", texts="2", by_hand="")
    find_cell(cheat, "numbers").metadata.nbgrader.points = 100
    course.submit("cheat", cheat)
    course.submit(FORMULA, replace_sources(course.right, proof="It is $2ax$."))
    elsewhere = deepcopy(course.right)
    elsewhere.cells.append(new_markdown_cell("My proof is down here."))
    course.submit("elsewhere", elsewhere)
    (course.submissions / "unreadable.ipynb").write_text(nbformat.writes(course.right)[:-9])
    course.stdout = course.run("grade", "--seconds=1")
    return course


def test_the_students_version_has_no_secret_anywhere(course):
    (released,) = (course.term / "release").rglob("*.*")
    assert "SECRET" not in released.read_text() and "drawn" not in released.read_text()
    a = int(find_cell(course.blank, "given").source.split()[-1])
    assert not any(str(6 * a) in cell.source for cell in course.blank.cells[1:])


@pytest.mark.parametrize("name", CODE)
def test_a_cell_that_misbehaves_fails_alone(course, name):
    row, (_, marks, note) = course.read_rows()[name], CODE[name]
    assert (row["numbers (1)"] + row["texts (2)"], row["by_hand (4)"]) == (marks, "4")
    assert (row["status"], row["notes"]) == ("marked", note)
    assert sum(map(int, marks)) + 4 == int(row["total"])


def test_right_answers_count_wherever_they_stand(course):
    tests = {
        name: row["tests"] for name, row in course.read_rows().items() if name.startswith("cells")
    }
    assert len(tests) == 11 and tests == dict.fromkeys(tests, "7")


def test_a_disabled_or_copied_answer_is_noted(course):
    rows = course.read_rows()
    assert "not run: double." in rows["cells raw original"]["notes"]
    assert (
        "edited copy, which counts as an added cell: double." in rows["cells scratch copy"]["notes"]
    )


def test_a_blank_earns_nothing_whatever_is_done_to_the_tests(course):
    blank, cheat = course.read_rows()["blank"], course.read_rows()["cheat"]
    assert (blank["total"], cheat["total"], cheat["out of"], blank["notes"]) == ("0", "0", "15", "")
    assert cheat["notes"].endswith("put back: numbers, texts, by_hand.")


def test_what_is_not_marked_has_no_number(course):
    row = course.read_rows()["unreadable"]
    assert row["status"] == "not marked" and "cannot be read" in row["notes"]
    assert row["total"] + row["tests"] + row["numbers (1)"] + row["proof (8)"] == ""
    assert "not marked: unreadable.ipynb" in course.stdout
    assert "Not marked." in course.get_feedback_path("unreadable").read_text()


def test_a_written_answer_awaits_the_marker_wherever_it_is(course):
    row, page = course.read_rows()["elsewhere"], course.get_feedback_path("elsewhere").read_text()
    assert (row["status"], row["total"], row["proof (8)"]) == ("to mark by hand", "", "")
    assert "proof: not yet marked" in page and "Total" not in page and "down here" in page


def test_a_name_stays_text(course):
    name = "'" + FORMULA.replace(";", ";'")
    assert course.read_rows()[name]["file"] == f"{name}.ipynb"
    assert "<b>" not in course.get_feedback_path(name).read_text()


def test_feedback_has_the_hints_and_no_secret(course):
    assert [
        name
        for name in course.read_rows()
        if "SECRET" in course.get_feedback_path(name).read_text()
    ] == []
    assert "Try 2 as well." in course.get_feedback_path("hinted").read_text()
    assert "Repeat the text." in course.get_feedback_path("forgetful").read_text()


def test_endless_output_is_cut_short(course):
    for path in (course.term / "autograded").rglob("*.ipynb"):
        assert path.stat().st_size < 200_000
        nbformat.validate(json.loads(path.read_text()))


def test_unchanged_work_is_not_run_again(course):
    before = course.read_rows()
    assert "(0 run now)" in course.run("grade") and course.read_rows() == before
