"""Binder's build and launch, as far as they can be rehearsed without Docker."""

import os
import re
import shutil
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.helpers.lab import KERNEL_IS_IDLE_JS, ROOT, Notebook, run_jupyterlab
from tools.binder_link import make_launch_url

pytestmark = pytest.mark.slow

# repo2docker 2026.12 installs these from conda-forge, and then applies environment.yml.
PREINSTALLED = ["python=3.14", "pip", "notebook=7.5", "jupyter-resource-usage=1", "ipywidgets=8"]
BASE_URL = "/user/learner/"
# The first lesson, the one that uses most memory and several processes, and one with scikit-learn.
LESSONS = ["00_start_here", "07_at_scale", "08_logistic_regression"]


def run_command(*command, directory):
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr[-4000:]
    return result.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A copy of every file that git does not ignore. On Binder it is the home directory."""
    directory, repository = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("git")
    run_command("git", "init", "--bare", directory=repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    names = run_command(*git, "ls-files", "-z", "--others", "--exclude-standard", directory=ROOT)
    for name in filter(None, names.split("\0")):
        if (ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, directory / name)
    return directory


@pytest.fixture(scope="module")
def binder_command(home, tmp_path_factory):
    """Build the environment, and give the prefix that runs a command in it, on one CPU."""
    if not (shutil.which("micromamba") and shutil.which("taskset")):
        pytest.skip("needs Linux, and micromamba on the PATH")
    prefix = tmp_path_factory.mktemp("conda") / "notebook"
    # Compiling all the bytecode would take longer than the rest of the build.
    micromamba = ["env", "PIP_COMPILE=0", "MAMBA_COMPILE_PYC=false", "micromamba"]
    options = ["--yes", f"--prefix={prefix}"]
    channel = ["--override-channels", "--channel=conda-forge"]
    run_command(*micromamba, "create", *options, *channel, *PREINSTALLED, directory=home)
    run_command(*micromamba, "env", "update", *options, "--file=environment.yml", directory=home)
    variables = [f"HOME={home}", f"PATH={prefix}/bin:/usr/bin:/bin", "LANG=C.UTF-8"]
    cpu = str(max(os.sched_getaffinity(0)))
    # The token is the only variable that is inherited.
    script = 'exec env -i JUPYTER_TOKEN="$JUPYTER_TOKEN" "$@"'
    yield ["taskset", "--cpu-list", cpu, "sh", "-c", script, "sh", *variables]
    shutil.rmtree(prefix)


def test_repo2docker_accepts_the_checkout(home):
    dockerfile = run_command(sys.executable, "-m", "repo2docker", "--no-build", ".", directory=home)
    # It ignores a version that it cannot parse, and then starts from its default Python.
    assert re.search(r"environment-2epy-2d3-2e14-2d\S+ /tmp/env/environment.lock", dockerfile)
    # `pip install -e .` needs the checkout to be there already.
    assert dockerfile.index("src/ ${REPO_DIR}/") < dockerfile.index('--file "environment.yml"')


def test_no_preinstalled_package_conflicts_with_ours(home, binder_command):
    run_command(*binder_command, "python", "-m", "pip", "check", directory=home)


def test_the_link_opens_a_lesson_with_explorers_and_slides(home, binder_command, browser):
    # BinderHub's arguments, but on loopback. No option names the course's configuration.
    command = [*binder_command, "jupyter-lab", "--ip=127.0.0.1", "--allow-root"]
    command += ["--ServerApp.trust_xheaders=True"]
    (path,) = parse_qs(urlsplit(make_launch_url("git@github.com:owner/name")).query)["urlpath"]
    with run_jupyterlab(home, command=command, base_url=BASE_URL) as server:
        source = "import os\nprint(os.environ['OMP_NUM_THREADS'])\nprint(max([1, 2]) + undefined)"
        notebook = Notebook(browser, server, server.write_notebook("typo.ipynb", source))
        page = notebook.page
        notebook.run_all()
        outputs = page.locator(".jp-OutputArea-output")
        assert "print(max([1, 2]) + undefined)" in outputs.nth(1).inner_text()
        assert outputs.first.inner_text().strip() == "1"
        notebook.shut_down()

        page.goto(f"http://127.0.0.1:{server.port}{BASE_URL}{path}")
        page.wait_for_function(KERNEL_IS_IDLE_JS)
        assert page.evaluate("jupyterapp.shell.currentWidget.title.label") == f"{LESSONS[0]}.ipynb"
        notebook.run_all()
        page.locator(".jp-InputPrompt", has_text="[4]").wait_for(state="attached")
        explorer = notebook.get_explorer(1)
        readout = notebook.wait_for_readout(explorer)
        explorer.locator(".lu-handle").drag_to(explorer.locator(".lu-picture"))
        assert notebook.wait_for_readout(explorer) != readout

        assert notebook.start_slides() > 2
        page.keyboard.press("PageDown")
        assert notebook.slide_number == 2
        notebook.close()
    assert notebook.errors == [] and not (home / "work").exists()


def test_lessons_give_their_stored_outputs(home, binder_command):
    paths = [f"notebooks/{name}.ipynb" for name in LESSONS]
    run_command(*binder_command, "python", "-m", "pytest", *paths, directory=home)
