"""The package's layout: what its top level holds, and the direction of its imports."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import lecture_utils

PACKAGE = Path(lecture_utils.__file__).parent
MATHEMATICS = {path.stem for path in PACKAGE.glob("[a-z]*.py")}
# A part imports only from itself and from the layers before its own.
LAYERS = [
    {"core"},
    MATHEMATICS | {"datasets", "exercises", "support"},
    {"diagnostics", "drawing", "fitting", "tables"},
    {"lessons"},
]


def list_imports():
    """(importer, imported) for every relative import, as paths of names below the package."""
    for path in PACKAGE.rglob("*.py"):
        importer = path.relative_to(PACKAGE).with_suffix("").parts
        package = ".".join([PACKAGE.name, *importer[:-1]])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level and not importer[0].startswith("_"):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((importer, (*module.split(".")[1:], name.name)) for name in node.names)


def get_layer(part):
    return next(index for index, layer in enumerate(LAYERS) if part in layer)


def test_the_readme_lists_the_whole_top_level():
    readme = (PACKAGE.parent / "README.md").read_text("utf-8")
    assert set(re.findall(r"\(lecture_utils/(\w+)\.py\)", readme)) == MATHEMATICS


def test_imports_lead_only_to_earlier_layers():
    edges = {(importer[0], imported[0]) for importer, imported in list_imports()}
    between_parts = {(a, b) for a, b in edges if a != b and not {a, b} <= MATHEMATICS}
    assert ("lessons", "exercises") in between_parts
    assert {(a, b) for a, b in between_parts if get_layer(a) <= get_layer(b)} == set()


def test_a_lesson_imports_no_other_lesson():
    edges = {
        (importer[1], imported[1])
        for importer, imported in list_imports()
        if importer[0] == imported[0] == "lessons" and len(importer) > 2
    }
    assert ("lesson04", "shared") in edges
    assert {(a, b) for a, b in edges if b not in (a, "shared")} == set()
