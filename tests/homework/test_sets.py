"""The course's own problem sets, through nbgrader."""

import shutil

import nbformat
import pytest

from tests.homework.sample import NEEDS_NBGRADER
from tests.homework.simulation import ROOT, read_scores, run_command, write_download
from tools.homework.cells import is_answer, is_test

pytestmark = NEEDS_NBGRADER
SETS = sorted(path.stem for path in (ROOT / "homework").glob("*.ipynb"))


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    """Two terms. Releasing fails unless the solutions earn full marks, and the blank earns none."""
    directory = tmp_path_factory.mktemp("course")
    shutil.copytree(ROOT / "homework", directory / "homework")
    seed = 2027
    for number in (seed + 1, seed):
        (directory / "homework/seed.txt").write_text(str(number))
        process = run_command("release", directory=directory)
        assert process.returncode == 0, process.stderr
    return [directory / f"marking/{number}" for number in (seed, seed + 1)]


def read_notebook(term, step, name):
    return nbformat.read(term / step / name / f"{name}.ipynb", 4)


@pytest.mark.parametrize("name", SETS)
def test_the_students_version_has_nothing_but_what_is_outside_the_delimiters(terms, name):
    master, release = (read_notebook(terms[0], step, name) for step in ("source", "release"))
    assert set(release.metadata) == {"kernelspec", "language_info", "version"}
    for solved, cell in zip(master.cells, release.cells, strict=True):
        assert set(cell.metadata) <= {"nbgrader", "tags", "deletable", "editable"}
        assert not cell.get("outputs") and "drawn." not in cell.source.replace("drawn. ", "")
        lines, shown = [], not (is_answer(cell) and "### BEGIN" not in solved.source)
        for line in solved.source.splitlines():
            lines += [line] if shown and "### BEGIN" not in line else []
            shown = "### END" in line or (shown and "### BEGIN" not in line)
        stubs = {"# YOUR CODE HERE", "raise NotImplementedError()", "YOUR ANSWER HERE"}
        kept = [line for line in cell.source.splitlines() if line.strip() not in stubs]
        assert " ".join(kept).split() == " ".join(lines).split()


@pytest.mark.parametrize("name", SETS)
def test_a_new_seed_changes_the_questions_and_the_tests(terms, name):
    first, second = (read_notebook(term, "source", name).cells[1:] for term in terms)
    changed = [cell for cell, other in zip(first, second) if cell.source != other.source]
    assert any(map(is_test, changed))
    assert any(cell.cell_type == "markdown" and not is_answer(cell) for cell in changed)


def test_work_on_the_sets_of_904e815_is_still_accepted(terms):
    """A correction to a test or a wording must leave the version as it is."""
    digests = {"set1": "0edcaaee", "set2": "b78eec1e", "set3": "9ffa1c94", "set4": "29231565"}
    for name, digest in digests.items():
        assert (
            read_notebook(terms[0], "release", name).metadata.version
            == f"Version {digest} of {name}"
        )


def test_a_class_of_five(terms):
    name = SETS[0]
    expected = write_download(terms[0], name, 5)
    process = run_command("grade", "--seconds=1", directory=terms[0].parents[1])
    assert process.returncode == 0, process.stderr
    assert read_scores(terms[0] / f"{name}.csv", tests=list(expected["1000"])) == expected
    right, blank, partly, _, unreadable = expected.values()
    assert sum(right.values()) > sum(partly.values()) > sum(blank.values()) == 0 and not unreadable
    assert len(list((terms[0] / "feedback" / name).glob("*.html"))) == 5
