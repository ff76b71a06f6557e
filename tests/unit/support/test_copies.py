"""Working copies: nothing typed is lost, and the course's own files stay as they are."""

import errno
import json
import os
import shutil
import subprocess
import sys
import tarfile
from unittest.mock import patch

import nbformat
import pytest

from lecture_utils.support import copies
from lecture_utils.support.copies import copy_lessons
from tests.helpers.lab import ROOT, Notebook, run_jupyterlab

BLANK, ANSWERED, REVISED = 'check("a", ...)', 'check("a", 8)', 'check("b", ...)'


def write_notebook(path, source, execution_count=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    cell = nbformat.v4.new_code_cell(source, execution_count=execution_count)
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path)


def read_sources(directory):
    return {p.stem: nbformat.read(p, 4).cells[0].source for p in directory.glob("*.ipynb")}


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "ORIGINALS", tmp_path.resolve() / "notebooks")
    write_notebook(copies.ORIGINALS / "01_a.ipynb", BLANK)
    return copies.ORIGINALS / "01_a.ipynb"


@pytest.fixture
def work(tmp_path):
    return tmp_path / "my work"


def read_files(directory):
    paths = [path for path in directory.rglob("*") if path.is_file()]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def test_each_new_version_arrives_once_beside_the_answers(lesson, work):
    copy_lessons(work)
    write_notebook(work / lesson.name, ANSWERED)
    write_notebook(lesson, BLANK, execution_count=7)  # New outputs are not a new version.
    copy_lessons(work)
    assert read_sources(work) == {"01_a": ANSWERED}

    for source in "second", REVISED:
        write_notebook(lesson, source)
        copy_lessons(work)
    assert read_sources(work) == {"01_a": ANSWERED, "01_a_v2": REVISED}

    write_notebook(work / "01_a_v2.ipynb", "more answers")
    write_notebook(lesson, "third")
    copy_lessons(work)
    assert read_sources(work) == {"01_a": ANSWERED, "01_a_v2": "more answers", "01_a_v3": "third"}

    (work / "01_a_v3.ipynb").replace(work / lesson.name)
    copy_lessons(work)
    assert read_sources(work) == {"01_a": "third", "01_a_v2": "more answers"}


@pytest.mark.parametrize("name", ["01_a.ipynb", "ridge.py", "data/münchen.csv"])
def test_an_unchanged_file_is_updated_and_its_old_versions_are_backed_up(lesson, work, name):
    contents = []
    for source in BLANK, REVISED, BLANK:
        write_notebook(lesson.parent / name, source)
        contents.append((lesson.parent / name).read_bytes())
        copy_lessons(work)
        assert (work / name).read_bytes() == contents[-1]
    assert list(work.rglob("*_v2*")) == []
    assert set(read_files(work / copies.BACKUP_DIRECTORY).values()) == set(contents[:2])


def test_a_changed_module_is_kept(lesson, work):
    (lesson.parent / "ridge.py").write_text("a = 1\nb = 1\n")
    copy_lessons(work)
    (work / "ridge.py").write_text("a = 1\n")  # A prefix of the original, but not a failed copy.
    for value in 2, 3:
        (lesson.parent / "ridge.py").write_text(f"a = 1\nb = {value}\n")
        copy_lessons(work)
    modules = {path.name: path.read_text() for path in work.glob("*.py")}
    assert modules == {"ridge.py": "a = 1\n", "ridge_v2.py": "a = 1\nb = 3\n"}


def change_first_cell(path, change):
    notebook = json.loads(path.read_bytes())
    notebook["cells"][0] |= change
    path.write_text(json.dumps(notebook))


CELL_CHANGES = [
    {"source": ANSWERED},
    {"outputs": [{"output_type": "stream", "name": "stdout", "text": "an hour of training"}]},
    {"metadata": {"tags": ["ask about this"]}},
    {"attachments": {"proof.png": {"image/png": "AAAA"}}},
    {"cell_type": "raw"},
]


@pytest.mark.parametrize("change", CELL_CHANGES, ids=lambda change: next(iter(change)))
def test_any_change_to_a_notebook_is_kept(lesson, work, change):
    copy_lessons(work)
    change_first_cell(work / lesson.name, change)
    expected = (work / lesson.name).read_bytes()
    write_notebook(lesson, REVISED)
    copy_lessons(work)
    assert (work / lesson.name).read_bytes() == expected
    assert (work / "01_a_v2.ipynb").read_bytes() == lesson.read_bytes()


@pytest.mark.parametrize("change", CELL_CHANGES[:3], ids=lambda change: next(iter(change)))
def test_a_working_copy_written_by_release_904e815(lesson, work, change):
    """The archive has that release's record, two of its lessons, and a module edited once."""
    with tarfile.open(ROOT / "tests/unit/support/work_904e815.tar.xz") as archive:
        archive.extractall(work)
    change_first_cell(work / "00_start_here.ipynb", change)
    before = read_files(work)
    for name in "00_start_here.ipynb", "B_glossary.ipynb", "ridge.py":
        write_notebook(lesson.parent / name, REVISED)
    originals = read_files(lesson.parent)
    copy_lessons(work)
    after = read_files(work)
    assert after["00_start_here.ipynb"] == before["00_start_here.ipynb"]
    assert after["00_start_here_v2.ipynb"] == originals["00_start_here.ipynb"]
    assert all(after[name] == originals[name] for name in ("B_glossary.ipynb", "ridge.py"))
    assert set(before[".copied"].splitlines()) < set(after[".copied"].splitlines())
    copy_lessons(work)
    assert read_files(work) == after


@pytest.mark.parametrize("copied_before", [False, True])
def test_answers_in_the_originals_survive_a_git_restore(lesson, work, copied_before):
    checkout = lesson.parents[1]
    run_git(checkout, "init")
    run_git(checkout, "add", "notebooks")
    run_git(checkout, "-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "-m", "a")
    if copied_before:
        copy_lessons(work)
    write_notebook(lesson, ANSWERED)
    copy_lessons(work)
    run_git(checkout, "restore", "notebooks")
    copy_lessons(work)
    write_notebook(lesson, REVISED)
    copy_lessons(work)
    assert read_sources(work) == {"01_a": ANSWERED, "01_a_v2": REVISED}


@pytest.mark.parametrize("state", ["missing", "unchanged", "changed"])
def test_a_failed_write_changes_nothing_and_the_next_copy_succeeds(lesson, work, state):
    if state != "missing":
        copy_lessons(work)
    if state == "changed":
        write_notebook(work / lesson.name, ANSWERED)
    before = read_files(work)
    write_notebook(lesson, REVISED)
    with patch("os.fsync", side_effect=OSError(errno.ENOSPC, "full")), pytest.raises(OSError):
        copy_lessons(work)
    assert read_files(work) == before
    copy_lessons(work)
    assert REVISED in read_sources(work).values()


@pytest.mark.parametrize("size", [0, 40])
def test_a_truncated_lesson_is_repaired(lesson, work, size):
    copy_lessons(work)
    os.truncate(work / lesson.name, size)
    copy_lessons(work)
    assert read_sources(work) == {"01_a": BLANK}


def test_a_directory_with_a_lessons_name_is_kept(lesson, work):
    (work / lesson.name).mkdir(parents=True)
    copy_lessons(work)
    assert (work / "01_a_v2.ipynb").read_bytes() == lesson.read_bytes()


def test_the_destination_may_contain_the_installed_package(lesson):
    copy_lessons(lesson.parents[1])
    assert read_sources(lesson.parents[1]) == {"01_a": BLANK}


@pytest.mark.parametrize(("source", "file_count"), [(BLANK, 1), (ANSWERED, 2)])
def test_a_copy_of_unknown_age_is_compared(lesson, work, source, file_count):
    write_notebook(work / lesson.name, source)
    copy_lessons(work)
    assert read_sources(work)["01_a"] == source and len(read_sources(work)) == file_count


def test_files_saved_beside_the_lessons_come_too(lesson, work):
    expected = {"data/münchen.csv": b"\xff,1", "mine.py": b"[1]", "conflict.ipynb": b"<<<<<<<"}
    for name, content in (expected | {".ipynb_checkpoints/a": b"", "__pycache__/b": b""}).items():
        (lesson.parent / name).parent.mkdir(exist_ok=True)
        (lesson.parent / name).write_bytes(content)
    copy_lessons(work)
    assert {name: (work / name).read_bytes() for name in expected} == expected
    assert len([path for path in work.rglob("*") if path.is_file()]) == 5  # with lesson and record


def test_the_originals_are_not_copied_onto_or_into_themselves(lesson):
    copy_lessons(lesson.parent)
    assert list(lesson.parent.iterdir()) == [lesson]
    for _ in range(2):
        copy_lessons(lesson.parent / "mine")
    assert len(list(lesson.parent.rglob("*.ipynb"))) == 2


def run_git(checkout, *arguments):
    run = subprocess.run(["git", *arguments], cwd=checkout, capture_output=True, check=True)
    return run.stdout.decode()


@pytest.fixture
def checkout(tmp_path):
    """A checkout, from which `python -m jupyterlab` imports its own lecture_utils."""
    directory = tmp_path / "a course"
    for name in "lecture_utils", "notebooks", "labextensions", ".jupyter":
        shutil.copytree(ROOT / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "Makefile", ".gitignore":
        shutil.copy(ROOT / name, directory)
    run_git(directory, "init")
    run_git(directory, "add", ".")
    return directory


def start_make_target(checkout, target):
    """Start JupyterLab by a target's recipe, in this environment and with nothing installed."""
    dry_run = ["make", "-sn", target, "VENV=env", "ARGS=", "--assume-old=env/.has-course"]
    recipe = subprocess.run(
        dry_run, cwd=checkout, capture_output=True, text=True, check=True
    ).stdout
    recipe = recipe.strip().replace("env/bin/python", f"'{sys.executable}'")
    script = f'cd "$0" && exec env PYTHONPATH="$0" {recipe} "$@"'
    return run_jupyterlab(checkout.parent, command=["sh", "-c", script, str(checkout)])


@pytest.mark.slow
def test_the_server_does_not_start_if_copying_fails(checkout):
    limit = "ulimit -f 64"  # In blocks of 512 bytes, so no lesson can be written whole.
    command = f'{limit}; exec "$0" -m jupyterlab --config=.jupyter/jupyter_server_config.py "$@"'
    arguments = ["sh", "-c", command, sys.executable, "--no-browser", "--allow-root"]
    result = subprocess.run(arguments, cwd=checkout, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and os.strerror(errno.EFBIG) in result.stderr
    assert "Traceback" not in result.stderr and list((checkout / "work").iterdir()) == []


@pytest.mark.slow
def test_a_week_of_study_a_lecture_and_a_revision(checkout, browser):
    name, question = "00_start_here.ipynb", 'check("warm_up_slope", '
    lesson = nbformat.read(checkout / "notebooks" / name, as_version=4)
    index = [cell.source for cell in lesson.cells].index(question + "...)")

    def replace_answer(target, typed, expect_notice=False):
        """Open the course, type over the answer and save. Return the answer that was there."""
        with start_make_target(checkout, target) as server:
            notebook = Notebook(browser, server, name)
            if expect_notice:
                notebook.page.get_by_role("button", name="Open it").wait_for()
            editor = notebook.select_cell(index).locator(".cm-content")
            editor.click()
            found = editor.inner_text()
            editor.fill(f"{question}{typed})")
            notebook.execute_command("docmanager:save")
            notebook.close()
        return found.removeprefix(question).removesuffix(")")

    assert replace_answer("lab", "8") == "..."
    assert [replace_answer("lecture", "12"), replace_answer("lecture", "13")] == ["...", "..."]
    assert run_git(checkout, "diff", "--name-only") == ""
    assert run_git(checkout, "ls-files", "--others", "--exclude-standard") == ""
    assert replace_answer("author", "0") == "..."
    assert run_git(checkout, "diff", "--name-only") == f"notebooks/{name}\n"
    assert replace_answer("lab", "8", expect_notice=True) == "8"
    kept = sorted(checkout.glob(f"lectures/*/{name}"))
    assert [nbformat.read(path, 4).cells[index].source[-3:] for path in kept] == ["12)", "13)"]
