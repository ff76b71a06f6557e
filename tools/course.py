"""Which notebooks make up the course: NN_title.ipynb is a lesson, and A_title.ipynb an appendix."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
# pyproject.toml and labextensions/lecture-utils/newer.js cannot import this, and so repeat it.
NOTEBOOK_NAME_PATTERN = re.compile(r"(\d\d|[A-Z])_.*\.ipynb")
NO_TORCH_REASON = "needs PyTorch, which is not installed (see docs/install.md)"


def list_notebooks(directory: Path = NOTEBOOKS) -> list[Path]:
    """The lessons and then the appendices, without any other notebook that is saved beside them."""
    return sorted(
        path for path in directory.iterdir() if NOTEBOOK_NAME_PATTERN.fullmatch(path.name)
    )


def get_lesson_id(path: Path) -> int | str:
    """The lesson's number or the appendix's letter, as `progress` takes it."""
    prefix = path.name.partition("_")[0]
    return int(prefix) if prefix.isdigit() else prefix


def has_torch() -> bool:
    return find_spec("torch") is not None


def needs_torch(path: Path) -> bool:
    """Whether the notebook's code imports PyTorch, which is optional."""
    cells = json.loads(path.read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    return bool(re.search(r"^(import|from) torch\b", code, re.MULTILINE))


def can_run(path: Path) -> bool:
    return has_torch() or not needs_torch(path)
