"""PyTorch is optional. This loads it when it is first needed, or says how to get it."""

from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from typing import Any

from ..core.cards import Card

INSTALL_COMMAND = '%pip install "torch>=2.16"'
INSTALL_INSTRUCTIONS = (
    "You can read the whole lesson without it, because the outputs below are saved. The explorers "
    "and the predictions work too: go down the page with Shift + Enter.\n"
    "To run everything, put the line below in a new cell and run it. Then run the lesson again.\n"
    "On Linux it downloads about 3 GB, mostly libraries for graphics cards, which this lesson does "
    "not use. For a much smaller build, choose CPU at pytorch.org/get-started/locally. On Binder, "
    "which keeps nothing, read on without it."
)


class PyTorchMissing(Exception):
    """labextensions/lecture-utils/saved.js knows this class by its name."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback."""
        return [str(self)]


def require_torch() -> None:
    """Do nothing if PyTorch is installed. Otherwise show how to install it, and stop."""
    invalidate_caches()  # it may have been installed since this kernel started
    if find_spec("torch") is None:
        from IPython.display import display

        title = "PyTorch is not installed."
        display(Card("note", title, INSTALL_INSTRUCTIONS, code=INSTALL_COMMAND))
        raise PyTorchMissing("Stopped here, because PyTorch is not installed.")


class LazyModule:
    """A proxy that imports `module` on the first access to one of its attributes."""

    def __init__(self, module: str) -> None:
        self.module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)  # Introspection must not trigger the import.
        return getattr(import_module(self.module), name)


torch, nn, F = map(LazyModule, ["torch", "torch.nn", "torch.nn.functional"])
