"""Every lesson's explorers. Call one as the last line of a cell.

An explorer is a function in lesson*/*explorer*.py that is annotated to return a widget, such as
an `Explorer`.
"""

import inspect
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ipywidgets import Widget


def _returns_widget(function: Callable[..., object]) -> bool:
    return_type = get_annotations(function, format=Format.FORWARDREF).get("return")
    return isinstance(return_type, type) and issubclass(return_type, Widget)


def _find_explorers(modules: Iterable[ModuleType]) -> dict[str, Callable[..., Widget]]:
    """The explorers that `modules` define, by name. A repeated name is a ValueError."""
    explorers: dict[str, Callable[..., Widget]] = {}
    for module in modules:
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and not name.startswith("_")
            if not (is_own and _returns_widget(function)):
                continue
            if name in explorers:
                locations = f"{explorers[name].__module__} and {module.__name__}"
                raise ValueError(f"the explorer {name!r} is defined in both {locations}")
            explorers[name] = function
    return explorers


_explorers = _find_explorers(
    import_module(f".{path.parent.name}.{path.stem}", __package__)
    for path in sorted(Path(__file__).parent.glob("lesson*/*explorer*.py"))
)
globals().update(_explorers)
__all__ = sorted(_explorers)


def __dir__() -> list[str]:
    return __all__
