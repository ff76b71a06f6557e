"""Installing: the version checks, uv under pip's configuration, and the libraries' versions."""

import io
import os
import re
import shutil
import subprocess
import sys
import threading
import venv
import warnings
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.helpers.lab import ROOT, Notebook, run_jupyterlab
from tools.install import translate_pip_config

WHEEL = "sample-1.0-py3-none-any.whl"
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


def run_make_with_python_3_13(directory):
    """Run `make lab` where every interpreter reports version 3.13."""
    (directory.parent / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 13, 0)")
    command = ["make", "lab", f"PYTHON={sys.executable}", f"VENV={directory}"]
    environment = os.environ | {"PYTHONPATH": str(directory.parent), "MAKEFLAGS": ""}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@needs_make
def test_an_old_python_creates_no_environment(tmp_path):
    result = run_make_with_python_3_13(tmp_path / "venv")
    assert result.returncode != 0 and "make lab PYTHON=python3.15" in result.stderr
    assert not (tmp_path / "venv").exists()


@needs_make
@pytest.mark.parametrize("interpreter", [sys.executable, "removed"], ids=["old", "removed"])
def test_an_unusable_environment_is_named_and_left_unchanged(tmp_path, interpreter):
    directory = tmp_path / "venv"
    (directory / "bin").mkdir(parents=True)
    (directory / "bin/python").symlink_to(interpreter)
    (directory / "pyvenv.cfg").touch()
    (directory / ".has-course").touch()
    result = run_make_with_python_3_13(directory)
    assert result.returncode != 0 and f"delete the directory {directory}" in result.stderr
    assert result.stdout.count("python") == 0 and len(list(directory.rglob("*"))) == 4


@pytest.mark.parametrize(
    "listing, expected",
    [
        ("", {}),
        ("download.index-url='https://other.invalid'\n:env:.timeout='9'", {}),
        (
            "install.index-url='https://a.invalid/?b=c'",
            {"UV_DEFAULT_INDEX": "https://a.invalid/?b=c"},
        ),
        (r"global.find-links='\n/one\n/two'", {"UV_FIND_LINKS": "/one,/two"}),
        ("global.cert='/my ca.pem'\n:env:.cert='/my ca.pem'", {"SSL_CERT_FILE": "/my ca.pem"}),
    ],
)
def test_pip_settings_are_translated(listing, expected):
    assert translate_pip_config(listing) == expected


@pytest.mark.parametrize(
    "listing, name",
    [
        (":env:.no-index='1'", "no-index"),
        ("install.constraint='/approved.txt'", "constraint"),
        ("global.index-url='https://a.invalid'\nglobal.index-url='https://b.invalid'", "index-url"),
    ],
)
def test_other_pip_settings_are_refused(listing, name):
    with pytest.raises(ValueError, match=name):
        translate_pip_config(listing)


class MirrorHandler(BaseHTTPRequestHandler):
    """An index, or a proxy for one, with one package. It can refuse every client but pip."""

    def do_GET(self):
        client = self.headers["User-Agent"].partition("/")[0]
        self.server.paths.append(self.path)
        name = self.path.rpartition("/")[2]
        is_refused = self.server.pip_only and client != "pip"
        if is_refused or "sample" not in self.path:
            return self.send_error(403 if is_refused else 404)
        body = self.server.wheel if name == WHEEL else f'<a href="{WHEEL}">{WHEEL}</a>'.encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/zip" if name == WHEEL else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


@pytest.fixture
def mirror():
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        metadata = "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n"
        archive.writestr("sample-1.0.dist-info/METADATA", metadata)
        archive.writestr(
            "sample-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"
        )
        archive.writestr("sample-1.0.dist-info/RECORD", "")
    with ThreadingHTTPServer(("127.0.0.1", 0), MirrorHandler) as server:
        server.wheel, server.pip_only, server.paths = wheel.getvalue(), False, []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def build_pip_environment(mirror, settings, cache_directory):
    """Environment variables under which `settings` is the whole of pip's configuration."""
    url = f"http://127.0.0.1:{mirror.server_port}"
    environment = {k: v for k, v in os.environ.items() if not re.match("(?i)pip_|uv_|.*_proxy$", k)}
    environment |= {f"PIP_{name}": value.format(mirror=url) for name, value in settings.items()}
    environment |= {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    caches = "PIP_CACHE_DIR", "UV_CACHE_DIR"
    return environment | {name: str(cache_directory / name) for name in caches}


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings, pip_only, expected_installer",
    [
        ({"INDEX_URL": "{mirror}/simple"}, False, "uv"),
        ({"INDEX_URL": "{mirror}/simple"}, True, "pip"),
        ({"INDEX_URL": "{mirror}/simple", "NO_COMPILE": "0"}, False, "pip"),
        ({"INDEX_URL": "{mirror}/simple", "PROXY": "{mirror}"}, False, "uv"),
    ],
    ids=["index", "pip-only index", "untranslated setting", "proxy"],
)
def test_packages_come_from_pips_index(tmp_path, mirror, settings, pip_only, expected_installer):
    mirror.pip_only = pip_only
    environment = build_pip_environment(mirror, settings, tmp_path)
    venv.create(tmp_path / "my env")
    command = [sys.executable, ROOT / "tools/install.py", "my env", "sample"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    (installer,) = (tmp_path / "my env").glob("lib/**/sample-1.0.dist-info/INSTALLER")
    assert installer.read_text().strip() == expected_installer
    # A client sends the whole URL to a proxy, and only the path to any other server.
    assert {path.startswith("http:") for path in mirror.paths} == {"PROXY" in settings}


@pytest.mark.slow
def test_a_new_environment_is_installed_from_an_index_without_uv_or_pip(tmp_path, mirror):
    environment = build_pip_environment(mirror, {"INDEX_URL": "{mirror}/simple"}, tmp_path)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python = tmp_path / "env/bin/python"
    command = [python, ROOT / "tools/install.py", tmp_path / "env", "sample"]
    subprocess.run(command, env=environment, check=True)
    installed = subprocess.check_output([python, "-m", "pip", "freeze"], env=environment, text=True)
    assert installed == "sample==1.0\n" and "/simple/uv/" in mirror.paths


def test_a_deprecated_call_fails_a_test():
    with pytest.raises(FutureWarning):
        warnings.warn("an argument is deprecated", FutureWarning, stacklevel=1)
    with pytest.raises(DeprecationWarning):
        warnings.warn("a function is deprecated", DeprecationWarning, stacklevel=1)


@pytest.mark.slow
def test_a_traceback_shows_the_learners_line_as_typed(tmp_path, browser):
    line = "print(np.mean([1, 2]) + undefined_name)"
    with run_jupyterlab(tmp_path) as server:
        notebook = Notebook(
            browser, server, server.write_notebook("a.ipynb", f"import numpy as np\n{line}")
        )
        notebook.run_all()
        traceback = notebook.page.locator(".jp-OutputArea-output", has_text="NameError")
        assert f"----> 2 {line}\n" in traceback.inner_text()
        notebook.close()
