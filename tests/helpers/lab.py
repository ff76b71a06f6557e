"""Start JupyterLab and drive it with Chromium, for the browser tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import nbformat
import psutil

ROOT = Path(__file__).parents[2]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
LAB_COMMAND = [
    *[sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", "--allow-root"],
    "--LabApp.extension_manager=readonly",
    f"--LabApp.app_settings_dir={ROOT / '.jupyter'}",
    f"--LabApp.extra_labextensions_path={ROOT / 'labextensions'}",
]
NOTEBOOK_JS = "jupyterapp.shell.currentWidget.content"
KERNEL_IS_IDLE_JS = (
    "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
)


def launch_chromium(playwright: Any) -> Any:
    """Launch the Chromium on PATH, or else Playwright's. Return None if there is neither."""
    candidates = map(
        shutil.which, ["chromium", "chromium-browser", playwright.chromium.executable_path]
    )
    path = next(filter(None, candidates), None)
    return path and playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


class Server:
    def __init__(self, root_directory: Path, port: int, token: str, base_url: str = "/") -> None:
        self.root_directory, self.port, self.token, self.base_url = (
            root_directory,
            port,
            token,
            base_url,
        )
        self.pid = 0  # Set when the process has started.

    def get_url(self, name: str, port: int | None = None) -> str:
        """Return the URL of a notebook in a new workspace. `port` is that of a proxy, if any."""
        lab_url = f"http://127.0.0.1:{port or self.port}{self.base_url}lab"
        return f"{lab_url}/workspaces/{secrets.token_hex(4)}/tree/{name}?token={self.token}"

    def write_notebook(self, name: str, *sources: str) -> str:
        """Write a notebook with one code cell for each of `sources`, and return `name`."""
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.root_directory / name
        )
        return name


@contextmanager
def run_jupyterlab(
    root_directory: Path,
    projector: bool = False,
    command: Sequence[str] = LAB_COMMAND,
    base_url: str = "/",
) -> Iterator[Server]:
    """Serve `root_directory` on the loopback interface, with isolated settings."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        server = Server(root_directory, probe.getsockname()[1], secrets.token_hex(16), base_url)
    config_directory = root_directory / ".jupyter"
    config_directory.mkdir(exist_ok=True)
    environment = os.environ | {
        "JUPYTERLAB_SETTINGS_DIR": str(config_directory / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(config_directory / "workspaces"),
        "JUPYTER_CONFIG_DIR": str(config_directory / "config"),
        "JUPYTER_DATA_DIR": str(config_directory / "data"),
        "JUPYTER_TOKEN": server.token,
        "LECTURE_PROJECTOR": str(int(projector)),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    }
    command = [*command, "--no-browser", "--expose-app-in-browser"]
    command += [f"--ServerApp.port={server.port}", f"--ServerApp.base_url={base_url}"]
    with open(config_directory / "log", "w") as log:
        process = subprocess.Popen(
            command, cwd=root_directory, env=environment, stdout=log, stderr=log
        )
    server.pid = process.pid
    try:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", server.port)) == 0:
                    break
            if process.poll() is not None:
                raise RuntimeError((config_directory / "log").read_text())
            time.sleep(0.1)
        yield server
    finally:
        kill_process_tree(process)


def kill_process_tree(server: subprocess.Popen[bytes]) -> None:
    """Kill the server and its kernels. SIGTERM can hang a server while a kernel is starting."""
    if server.poll() is None:
        kernels = psutil.Process(server.pid).children(recursive=True)
        server.kill()
        for kernel in kernels:
            with suppress(psutil.NoSuchProcess):
                kernel.kill()
    server.wait()


class Notebook:
    """One notebook, open in a 1280 × 720 window."""

    def __init__(self, browser: Any, server: Server, name: str, port: int | None = None) -> None:
        self.page = browser.new_page(viewport={"width": 1280, "height": 720})
        self.page.set_default_timeout(90_000)
        self.errors: list[str] = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.url = server.get_url(name, port)
        self.open()

    def open(self) -> None:
        self.page.goto(self.url)
        self.page.wait_for_function(KERNEL_IS_IDLE_JS)
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def execute_command(self, name: str, **arguments: Any) -> None:
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all(self) -> None:
        self.execute_command("notebook:run-all-cells")

    def select_cell(self, index: int) -> Any:
        """Select a cell and scroll to it. JupyterLab may not draw a cell until it is in view."""
        self.page.evaluate(f"i => {{ {NOTEBOOK_JS}.activeCellIndex = i }}", index)
        self.page.evaluate(f"i => {{ {NOTEBOOK_JS}.scrollToItem(i, 'center') }}", index)
        return self.page.locator(f".jp-Cell[data-windowed-list-index='{index}']")

    def get_explorer(self, cell: int) -> Any:
        """Return the locator of a cell's live explorer, once it is in view and stable."""
        explorer = self.select_cell(cell).locator(".lu-explorer")
        explorer.wait_for()
        explorer.evaluate("element => element.scrollIntoView({block: 'center'})")
        explorer.hover()
        return explorer

    def start_slides(self, cell: int = 0) -> int:
        """Start the slides at a cell, with the toolbar's button, and return the slide count."""
        self.select_cell(cell)
        self.page.get_by_role("toolbar").get_by_text("Slides", exact=True).click()
        return int(self.page.locator(".lu-slide-number").inner_text().split("/")[1])

    @property
    def slide_number(self) -> int:
        return int(self.page.locator(".lu-slide-number").inner_text().split("/")[0])

    def wait_for_readout(self, explorer: Any) -> str:
        """Wait until the frame of the last input is drawn, and return the readout."""
        self.page.wait_for_function(
            "e => e.dataset.settled == 'true'", arg=explorer.element_handle()
        )
        return str(explorer.locator(".lu-readout").inner_text())

    def shut_down(self) -> None:
        self.page.evaluate("jupyterapp.shell.currentWidget?.sessionContext?.shutdown()")

    def close(self) -> None:
        self.shut_down()
        self.page.close()
