"""Frames shown during a drag in JupyterLab and Chromium: `python -m benchmarks.drag [NAME ...]`.

Each explorer is timed against `interact` drawing the same figure. A run of them all ends with one
explorer against ipympl too, and over a slow link.
"""

import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from playwright.sync_api import sync_playwright

from lecture_utils.drawing import Handle
from tests.helpers.explorers import EXPLORER_NAMES
from tests.helpers.lab import NOTEBOOK_JS, Notebook, launch_chromium, run_jupyterlab

from .rivals import draggable, dragged
from .slow_link import slow_link

SECONDS = 2.5  # of each drag, which brings the whole run to about eight minutes
STOPS = 50  # at most, in one sweep of the hand: about a second's worth
SETUP = f"""import sys; sys.path.append({str(Path(__file__).parents[1])!r})
from benchmarks.rivals import explore, with_interact, with_ipympl"""
# The cell, and an expression that changes when a new picture has been put up.
CONTENDERS = {
    "explorer": ("explore.{}()", "cell.querySelector('.lu-explorer').dataset.frames"),
    "interact": ("with_interact({!r})", "cell.querySelector('img')?.src"),
    "ipympl": ("with_ipympl({!r})", "window.painted"),
}
WATCH_CANVAS = """() => {
  const paint = CanvasRenderingContext2D.prototype.drawImage;
  CanvasRenderingContext2D.prototype.drawImage = function (...parts) {
    window.painted = Math.random();
    return paint.apply(this, parts);
  };
}"""
# A picture counts only if it is there at one of the browser's own frames.
COUNTER = """cell => {
  const times = (window.shown = []);
  let last = SIGNATURE;
  (function look() {
    if (window.shown !== times) return;
    const now = SIGNATURE;
    if (now && now !== last) { last = now; times.push(performance.now()); }
    requestAnimationFrame(look);
  })();
}"""

Track = Callable[[float], tuple[float, float]]  # from a fraction of the way to a point of the page


class Drag(NamedTuple):
    rate: float  # frames a second
    lag: float  # milliseconds from the last move to the last frame


def track(box: dict[str, float], ends: Any = (0.03, 0.5, 0.97, 0.5)) -> Track:
    """A line across a box, between ends given as fractions from its bottom left."""
    left, bottom, right, top = ends
    return lambda t: (
        box["x"] + box["width"] * (left + t * (right - left)),
        box["y"] + box["height"] * (1 - bottom - t * (top - bottom)),
    )


def take_hold(notebook: Notebook, contender: str, control: Any) -> Track:
    """Put the mouse on the control, and return the way along which to drag it."""
    if contender != "explorer":
        cell = notebook.select_cell(1)
        cell.locator(".jp-OutputArea :is(img, canvas)").first.wait_for()
        cell.locator(".noUi-handle").hover()  # a stock slider is dragged only by its handle
        return track(cell.locator(".noUi-base").bounding_box())
    explorer = notebook.get_explorer(1)
    notebook.wait_for_readout(explorer)
    if isinstance(control, Handle):
        explorer.locator(".lu-handle").first.hover()
        corners = control.ax.get_position().expanded(0.8, 0.8).extents
        return track(explorer.locator(".lu-picture").bounding_box(), corners)
    slider = explorer.get_by_role("slider").first
    slider.hover()
    return track(slider.bounding_box())


def measure(notebook: Notebook, contender: str, name: str) -> Drag:
    """Drag to and fro, by at least one stop of the control at each move of the mouse."""
    page, (source, signature), (_, control) = notebook.page, CONTENDERS[contender], dragged(name)
    cell = notebook.select_cell(1)
    page.evaluate(
        f"s => {NOTEBOOK_JS}.activeCell.model.sharedModel.setSource(s)", source.format(name)
    )
    notebook.execute_command("notebook:run-cell")
    way = take_hold(notebook, contender, control)
    stops = STOPS if isinstance(control, Handle) else min(STOPS, len(control.values) - 1)
    cell.evaluate(COUNTER.replace("SIGNATURE", signature))
    page.mouse.down()
    began = time.perf_counter()
    for move in count():
        page.mouse.move(*way(abs(move % (2 * stops) - stops) / stops))
        if time.perf_counter() - began > SECONDS:
            break
    end = page.evaluate("performance.now()")
    page.mouse.up()
    page.wait_for_function("performance.now() - shown.at(-1) > 700", polling=100)
    shown = page.evaluate("() => { const times = shown; shown = null; return times }")
    during = [moment for moment in shown if moment <= end]
    return Drag(1000 * (len(during) - 1) / (during[-1] - during[0]), max(0, shown[-1] - end))


def opened(browser: Any, server: Any, port: int) -> Notebook:
    notebook = Notebook(
        browser, server, server.write_notebook(f"drag{port}.ipynb", SETUP, ""), port
    )
    notebook.page.evaluate(WATCH_CANVAS)
    notebook.run_all()
    return notebook


def against_interact(notebook: Notebook, names: list[str]) -> None:
    print(f"{'frames/s':<22}{'control':<10}{'explorer':>9}{'interact':>10}{'ratio':>7}")
    rates, ratios = [], []
    for name in filter(draggable, names):  # some have only buttons
        ours, rival = (measure(notebook, who, name).rate for who in ("explorer", "interact"))
        rates.append(ours)
        ratios.append(ours / rival)
        print(
            f"{name:<22}{dragged(name)[0]:<10}{ours:9.1f}{rival:10.1f}{ratios[-1]:7.1f}", flush=True
        )
    for title, pick in ("lowest", min), ("median", median):
        print(f"{title:<32}{pick(rates):9.1f}{pick(ratios):17.1f}")


def against_both(notebook: Notebook, link: str) -> None:
    print(f"\n{'step_size, ' + link:<30}{'frames/s':>9}{'ms to settle':>14}")
    for contender in CONTENDERS:
        rate, lag = measure(notebook, contender, "step_size")
        print(f"{contender:<30}{rate:9.1f}{lag:14.0f}", flush=True)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(EXPLORER_NAMES):
        sys.exit(f"no explorer is called {min(unknown)!r}; choose from {', '.join(EXPLORER_NAMES)}")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        if not browser:
            sys.exit("this benchmark needs Chromium")
        with run_jupyterlab(Path(folder)) as server:
            notebook = opened(browser, server, server.port)
            against_interact(notebook, names or EXPLORER_NAMES)
            if not names:
                against_both(notebook, "loopback")
                notebook.close()
                with slow_link(server.port) as distant:
                    against_both(opened(browser, server, distant), "60 ms, 10 Mbit/s")


if __name__ == "__main__":
    main(sys.argv[1:])
