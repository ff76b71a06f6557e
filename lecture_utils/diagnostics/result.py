"""The result of `diagnose`."""

from dataclasses import dataclass
from typing import Any

from ..core.cards import Card, Result


@dataclass(frozen=True, repr=False)
class Diagnosis(Result):
    """The fault's code or None, the evidence, and the largest stable step size if one was found.

    `cure` holds the arguments of `gradient_descent` that repaired the run. If a change of
    variables x = Tw repaired it instead, `transform` is the matrix T.
    """

    fault: str | None
    message: str
    limit: float | None = None
    cure: dict[str, object] | None = None
    transform: Any = None

    def card(self) -> Card:
        if self.fault == "unexplained":
            return Card("unsure", "The run fails, and no cause was found.", self.message)
        title = f"Fault: {self.fault}." if self.fault else "No fault found."
        return Card("bad" if self.fault else "good", title, self.message)
