import ast
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.helpers.lab import Notebook, run_jupyterlab
from tools.course import list_notebooks

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
LESSONS = list_notebooks()


def get_bounds(requirements):
    return {r.name: r.specifier for r in map(Requirement, requirements)}


def python(*arguments, folder, path=ROOT):
    """Run Python in a folder, with `path` ahead of whichever lecture_utils is installed."""
    environment = os.environ | {"PYTHONPATH": str(path)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The unpacked wheel, built by way of an sdist from a checkout that has been worked in."""
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    for name in ("lecture_utils", "notebooks", "labextensions", ".jupyter"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for litter in (".ipynb_checkpoints/00_start_here-checkpoint.ipynb", "Untitled.ipynb", "my.csv"):
        (source / "notebooks" / litter).parent.mkdir(exist_ok=True)
        (source / "notebooks" / litter).write_text("{}")
    (source / "marking").mkdir()
    (source / "marking/set1.csv").write_text("a class's marks")
    build = python("-m", "build", "--no-isolation", "--outdir", folder, source, folder=folder)
    assert build.returncode == 0, build.stdout + build.stderr
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "installed")
    shutil.rmtree(source)
    return folder / "installed"


def test_the_wheel_holds_the_lessons_and_no_litter(installed):
    shipped = (installed / "lecture_utils/notebooks").rglob("*")
    assert sorted(path.name for path in shipped) == [path.name for path in LESSONS]
    assert [p.name for p in installed.iterdir() if "-" not in p.name] == ["lecture_utils"]


def test_the_sdist_holds_no_marks(installed):
    with tarfile.open(next(installed.parent.glob("*.tar.gz"))) as sdist:
        assert [name for name in sdist.getnames() if "/marking/" in name] == []


@pytest.mark.slow
def test_a_plain_jupyter_lab_has_the_wheels_slides_and_settings(installed, tmp_path, browser):
    (data,) = installed.glob("*.data/data")  # which pip puts at the top of the environment
    python("-m", "lecture_utils", "copy", ".", folder=tmp_path, path=installed)
    plain = ["env", f"JUPYTER_PATH={data}/share/jupyter", f"JUPYTER_CONFIG_PATH={data}/etc/jupyter"]
    plain += [sys.executable, "-m", "jupyterlab", "--allow-root"]
    with run_jupyterlab(tmp_path, command=plain) as server:
        notebook = Notebook(browser, server, LESSONS[1].name)
        notebook.start_slides()
        notebook.page.keyboard.press("PageDown")
        assert notebook.slide_number == 2
        settings = notebook.page.evaluate(
            "jupyterapp.serviceManager.settings.fetch('@jupyterlab/apputils-extension:notification')"
        )
        assert settings["schema"]["properties"]["fetchNews"]["default"] == "false"
        notebook.close()


def test_the_wheel_has_its_data_and_widgets_outside_the_checkout(installed, tmp_path):
    script = f"""
import lecture_utils as course
assert course.__file__.startswith({str(installed)!r})
assert all(len(table()) for table in (course.penguins, course.cities, course.health_visits))
assert course.digits()[0].shape == (1797, 64)
course.explore.step_size()
"""
    run = python("-c", script, folder=tmp_path, path=installed)
    assert run.returncode == 0, run.stderr
    for asset in (ROOT / "lecture_utils").rglob("*"):
        if asset.suffix in {".js", ".css", ".csv", ".txt", ".typed"}:
            assert (installed / asset.relative_to(ROOT)).read_bytes() == asset.read_bytes()


@pytest.mark.parametrize("origin", ["wheel", "checkout"])
def test_copy_brings_every_lesson_and_overwrites_none(origin, installed, tmp_path):
    path = installed if origin == "wheel" else ROOT
    copy = ["-m", "lecture_utils", "copy", "my work/course"]
    assert python(*copy, folder=tmp_path, path=path).returncode == 0
    copies = sorted((tmp_path / "my work/course").glob("*.ipynb"))
    assert [c.read_bytes() for c in copies] == [lesson.read_bytes() for lesson in LESSONS]

    copies[0].write_text("my answers")
    copies[1].unlink()
    again = python(*copy, folder=tmp_path, path=path)
    assert copies[0].read_text() == "my answers"
    assert copies[1].read_bytes() == LESSONS[1].read_bytes()
    assert again.returncode == 0 and again.stdout.count("copied") == 1


def test_copy_into_a_file_is_refused_in_a_line(tmp_path):
    (tmp_path / "notes").write_text("mine")
    run = python("-m", "lecture_utils", "copy", "notes", folder=tmp_path)
    assert run.returncode == 1
    assert run.stderr == "Cannot copy the lessons into notes: it is not a directory.\n"


def test_the_marking_environment_has_the_same_bounds_on_pygments():
    lines = (ROOT / "tools/homework/requirements.txt").read_text("utf-8").splitlines()
    marking = get_bounds(line for line in lines if line and not line.startswith("#"))
    assert marking["pygments"] == get_bounds(PROJECT["dependencies"])["pygments"]


def test_whatever_the_package_imports_is_declared():
    imported = set()
    for path in (ROOT / "lecture_utils").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    with_matplotlib = {"contourpy", "mpl_toolkits", "PIL"}
    providers = packages_distributions()
    needed = {
        canonicalize_name(providers.get(module, [module])[0])
        for module in imported - sys.stdlib_module_names - with_matplotlib
    }
    assert needed - set(get_bounds(PROJECT["dependencies"])) == set()
