"""A widget's lifecycle: display with a static fallback (a still), and disposal when unused."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from IPython import get_ipython
from IPython.display import display

from .stills import Still

# Running only this cell would fail on a new kernel, because it depends on earlier cells.
RUN_ALL_PROMPT = "To move this picture, choose Run ▸ Run All Cells."
# A widget needs its kernel. This CSS shows it while it is connected, and otherwise the still.
CONNECTED_SELECTOR = ":has(.lu-explorer:not(.jupyter-widgets-disconnected))"
FALLBACK_CSS = (
    "<style>"
    f".jp-OutputArea-child{CONNECTED_SELECTOR}+.jp-OutputArea-child:has(.lu-still),"
    f".jp-OutputArea-child:not({CONNECTED_SELECTOR}):has(+.jp-OutputArea-child .lu-still)"
    "{display:none!important}"
    f'.lu-still::before{{content:"{RUN_ALL_PROMPT}";display:block;font-weight:bold}}'
    "</style>"
)
# A variable may still reference a widget from a cell's recent runs. Older ones are freed.
MAX_RETAINED_RUNS = 4
# Maps a cell, then a run of it, to the cleanup callbacks of the widgets that it created or showed.
cleanups_by_cell: dict[str, dict[Any, list[Callable[[], None]]]] = defaultdict(dict)


def display_with_still(widget: Any, description: str, still: Still | None, caption: str) -> None:
    """Display `widget`, which needs a `dispose` method, then its fallback. `caption` is HTML."""
    register_widget(description, widget.dispose)
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display(
        {"text/plain": RUN_ALL_PROMPT, "application/vnd.jupyter.widget-view+json": view}, raw=True
    )
    image = still._repr_html_() if still else ""
    fallback_html = f'<div class="lu-still">{FALLBACK_CSS}{image}{caption}</div>'
    data, metadata = {"text/plain": description, "text/html": fallback_html}, {}
    if still:
        data["image/png"], metadata["image/png"] = still._repr_png_()
    display(data, metadata=metadata, raw=True)


def register_widget(kind: str, dispose: Callable[[], None]) -> None:
    """Register a widget under the running cell, and dispose of those that no recent run uses.

    Outside a kernel there are no cells, so each `kind` of widget counts as one.
    """
    if request := getattr(get_ipython(), "parent_header", None):
        cell = request["metadata"].get("cellId") or request["content"].get("code", kind)
        run = request["header"]["msg_id"]
    else:
        cell, run = kind, dispose
    runs = cleanups_by_cell[cell]
    runs.setdefault(run, []).append(dispose)
    if len(runs) > MAX_RETAINED_RUNS:
        expired = set(runs.pop(next(iter(runs))))
        retained = (kept for by_run in cleanups_by_cell.values() for kept in by_run.values())
        for callback in expired.difference(*retained):
            callback()
