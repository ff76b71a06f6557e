"""Run the lessons and store their outputs: `python tools/refresh.py [04 05 A ...]`.

Timings differ at every run, so they are replaced only in a lesson that is named as an argument.
The README's tables of lessons are updated too.
"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tools.contents import update_contents
from tools.course import NO_TORCH_REASON, NOTEBOOKS, can_run, list_notebooks

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
# Replaces each notebook's metadata.
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh_notebook(path: Path, update_timings: bool) -> None:
    """Execute a notebook and store its outputs, without timestamps or widget state."""
    notebook = nbformat.read(path, as_version=4)
    stored_timings = {
        cell.id: cell.outputs
        for cell in notebook.cells
        if not update_timings and "nbval-ignore-output" in cell.metadata.get("tags", [])
    }
    NotebookClient(
        notebook,
        kernel_name="python3",  # Overrides the kernel that the author saved it with.
        extra_arguments=["--log-level=ERROR"],
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("trusted", None)
        if stored_timings.get(cell.id):
            cell.outputs = stored_timings[cell.id]
        for output in cell.get("outputs", []):
            if "execution_count" in output:
                output.execution_count = cell.execution_count
            output.get("data", {}).pop(WIDGET_MIME_TYPE, None)
    nbformat.write(notebook, path)


def main(paths: list[Path], prefixes: list[str]) -> int:
    """Refresh the notebooks that match `prefixes`, or all. Return 1 if a named one cannot run."""
    exit_code = 0
    for path in paths:
        if not path.name.startswith(tuple(prefixes) or ""):
            continue
        if can_run(path):
            print(path.name, flush=True)
            refresh_notebook(path, update_timings=bool(prefixes))
        else:
            print(f"{path.name} is left as it is: it {NO_TORCH_REASON}", flush=True)
            exit_code = 1 if prefixes else 0
    return exit_code


if __name__ == "__main__":
    readme, paths = NOTEBOOKS.parent / "README.md", list_notebooks()
    readme.write_text(update_contents(readme.read_text("utf-8"), paths), "utf-8", newline="\n")
    sys.exit(main(paths, sys.argv[1:]))
