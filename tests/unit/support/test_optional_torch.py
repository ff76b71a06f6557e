"""Without PyTorch its tests skip and its lessons keep their outputs. In CI nothing may skip."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lecture_utils import check
from lecture_utils.exercises.kinds import EXERCISES
from lecture_utils.support import pytorch
from tools import refresh
from tools.course import NO_TORCH_REASON, needs_torch

ROOT = Path(__file__).parents[3]
MARKED = """
import pytest
@pytest.mark.torch
def test_marked(): import torch
def test_skips_itself(): pytest.skip("no browser")
def test_plain(): pass
"""


@pytest.fixture
def lesson(tmp_path):
    cell = new_code_cell("import torch\nprint(1)", outputs=[new_output("stream", text="1\n")])
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "15_lesson.ipynb")
    return tmp_path / "15_lesson.ipynb"


@pytest.mark.slow
@pytest.mark.parametrize("forbid, outcome", [("", "skipped"), ("1", "error")])
def test_a_skip_gives_its_reason_and_fails_where_skips_are_forbidden(lesson, forbid, outcome):
    folder = lesson.parent
    shutil.copy(ROOT / "conftest.py", folder)
    (folder / "test_some.py").write_text(MARKED)
    (folder / "test_file.py").write_text(
        "import pytest; pytest.importorskip('torch', reason='all')"
    )
    script = "import sys, pytest; sys.modules['torch'] = None; sys.exit(pytest.main())"
    options = ["--nbval", "--continue-on-collection-errors", "--junitxml=report.xml"]
    environment = os.environ | {"FORBID_SKIPS": forbid, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", script, *options]
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert run.returncode == bool(forbid), run.stdout
    found = {
        case.get("name"): case for case in ElementTree.parse(folder / "report.xml").iter("testcase")
    }
    assert len(found.pop("test_plain")) == 0
    reasons = {"Cell 0": NO_TORCH_REASON, "test_marked": NO_TORCH_REASON, "test_file": "all"}
    for name, reason in reasons.items():
        assert found[name][0].tag == outcome and reason in found[name][0].text
    assert found["test_skips_itself"][0].tag == ("failure" if forbid else "skipped")


@pytest.mark.parametrize("asked, status", [([], 0), (["15"], 1)])
def test_refresh_leaves_a_lesson_that_cannot_run(lesson, asked, status, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    before = lesson.read_bytes()
    assert refresh.main([lesson], asked) == status
    assert lesson.read_bytes() == before and NO_TORCH_REASON in capsys.readouterr().out


def test_prose_about_pytorch_does_not_need_it(lesson):
    assert needs_torch(lesson)
    cells = [new_markdown_cell("import torch"), new_code_cell("import torchlight  # import torch")]
    nbformat.write(new_notebook(cells=cells), lesson)
    assert not needs_torch(lesson)


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_only_make_torch_installs_it(tmp_path):
    def commands(*targets):
        command = ["make", "--dry-run", *targets, f"VENV={tmp_path / 'venv'}"]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout

    assert '".[torch]"' in commands("torch")
    others = commands("lab", "test", "test-slow", "lint", "refresh", "site", "bench")
    assert "torch" not in others.replace(str(tmp_path), "")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"] | {"torch": project["dependencies"]}
    assert [need for needs in extras.values() for need in needs if "torch" in need] == []


def test_the_card_and_the_docs_give_the_requirement_of_the_extra(monkeypatch):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    (requirement,) = project["optional-dependencies"]["torch"]
    cards = []
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("IPython.display.display", cards.append)
    with pytest.raises(pytorch.PyTorchMissing):
        pytorch.require_torch()
    assert [card.code for card in cards] == [f'%pip install "{requirement}"']
    assert cards[0].code in (ROOT / "docs/install.md").read_text("utf-8")


def test_predictions_are_checked_without_it_and_code_is_told_how_to_get_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("lecture_utils.exercises.latest", {})
    # An earlier test may have cached the cases, and PyTorch is required as they are drawn.
    monkeypatch.delitem(vars(EXERCISES["torch_network"]), "test_cases", raising=False)
    assert check("gradient_shape", "b")
    with pytest.raises(pytorch.PyTorchMissing):
        check("torch_network", lambda n_in, n_hidden, n_out: 0)
    assert "PyTorch is not installed" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.torch
def test_loading_it_is_not_charged_to_the_first_answer():
    script = """
from lecture_utils import check
from lecture_utils.lessons.lesson15.exercises import restless
from lecture_utils.exercises import timeout
timeout.CPU_TIMEOUT = 0.2  # Less than importing PyTorch takes, and far more than one case.
assert check("restless", restless)
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
