"""Exercises and explorers are found from the lessons' directories."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lecture_utils
from lecture_utils.exercises.kinds import EXERCISES, Number

NEW_EXERCISES = """
from ...exercises import Number

Number(name="new_exercise", answer=1, hints=[], why="")
"""
NEW_EXPLORERS = """
from ...drawing import Explorer

def helper() -> float: ...

def {name}() -> Explorer: ...
"""


def run_with_new_lesson(directory, explorer_name, script):
    """Run `script` against a copy of the package that has a lesson 98."""
    package = directory / "lecture_utils"
    shutil.copytree(Path(lecture_utils.__file__).parent, package)
    lesson = package / "lessons" / "lesson98"
    lesson.mkdir()
    (lesson / "__init__.py").touch()
    (lesson / "exercises.py").write_text(NEW_EXERCISES)
    (lesson / "explorers.py").write_text(NEW_EXPLORERS.format(name=explorer_name))
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True)


def test_a_new_directory_supplies_its_number_and_its_explorers(tmp_path):
    script = """
from lecture_utils import exercises, explore
print(exercises.EXERCISES["new_exercise"].lesson, *{"helper", "new_explorer"} & {*dir(explore)})
"""
    result = run_with_new_lesson(tmp_path, "new_explorer", script)
    assert result.stdout.split() == ["98", "new_explorer"], result.stderr


def test_a_duplicate_explorer_name_is_an_error_that_names_both_modules(tmp_path):
    result = run_with_new_lesson(tmp_path, "step_size", "from lecture_utils import explore")
    error = result.stderr.splitlines()[-1]
    assert all(part in error for part in ["ValueError", "step_size", "lesson04", "lesson98"])


@pytest.mark.parametrize(("name", "lesson"), [("warm_up_dot", 0), ("which_axis", "A")])
def test_an_exercise_has_its_directorys_number_or_letter(name, lesson):
    assert EXERCISES[name].lesson == lesson


@pytest.mark.parametrize("options", [{}, {"lesson": 4}])
def test_an_instructors_exercise_has_only_the_lesson_that_it_passes(options, monkeypatch):
    monkeypatch.setattr("lecture_utils.exercises.kinds.EXERCISES", {})
    exercise = Number(name="instructors_own", answer=1, hints=[], why="", **options)
    assert exercise.lesson == options.get("lesson")
