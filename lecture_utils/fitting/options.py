"""The validated options of a fit, and its progress bar."""

from dataclasses import dataclass
from typing import Any

from ..core.arguments import Step, require_choice, require_integer, require_positive

DESCENT_METHODS = ("momentum", "batch", "sgd", "minibatch")


@dataclass
class FitOptions:
    method: str
    epochs: int | None
    batch_size: int | None
    step: Step
    seed: int
    sampling: str
    schedule: str

    def __post_init__(self) -> None:
        require_choice(self.sampling, "sampling", ("shuffle", "draw"))
        require_choice(self.schedule, "schedule", ("decay", "constant"))
        self.seed = require_integer(self.seed, "seed", or_zero=True)
        if self.epochs is not None:
            self.epochs = require_integer(self.epochs, "epochs", or_zero=True)
        if self.step is not None and not callable(self.step):
            self.step = require_positive(self.step, "step")
        if self.batch_size is not None:
            self.batch_size = require_integer(self.batch_size, "batch_size")
            if not self.is_stochastic:
                raise ValueError(f'batch_size is for method="minibatch", not {self.method!r}')
        if self.method not in DESCENT_METHODS and (self.epochs, self.step) != (None, None):
            raise ValueError(f'method="{self.method}" takes no epochs or step: leave them out')

    @property
    def is_stochastic(self) -> bool:
        return self.method in ("sgd", "minibatch")


def create_progress_bar(epochs: int | None) -> Any:
    """A progress bar that appears only after two seconds."""
    from tqdm import tqdm  # Slow to import, and the first five lessons never need it.

    return tqdm(desc="Fitting", total=epochs, unit=" epochs", unit_scale=True, delay=2, leave=False)
