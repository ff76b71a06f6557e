"""A finished fit: its coefficients in the data's units, and its convergence status."""

from typing import Any

import numpy as np

from ..core.cards import TONES, Card, Result, format_count, format_value
from .inputs import match_columns
from .objectives import Estimate, MeanLoss
from .options import FitOptions

MAX_DISPLAYED_ROWS = 30  # Keeps the card of a wide fit on one screen.
MESSAGES = {
    "converged": "Each coefficient has 6 right digits, or as many as rounding allows.",
    "epochs": "Ran the {epochs} asked for, with no test of convergence.",
    "unfinished": "Not converged: after {epochs}, the coefficients do not have 6 right digits.",
    "rounding": "Not converged: the columns are so nearly collinear that rounding affects the "
    "sixth digit. Drop those that nearly repeat others.",
    "separable": "A boundary leaves no row on its wrong side: the classes are separable, or meet "
    "only on that boundary. So the loss has no minimiser, and the coefficients grow for ever. "
    "A penalty, such as penalty=0.01, gives an answer.",
    "diverged": "The loss diverged. Try a smaller step size.",
}


class Fit(Result):
    """A fitted model in the data's units. `losses` has the initial loss, then one per epoch."""

    def __init__(self, loss: MeanLoss, options: FitOptions, estimate: Estimate) -> None:
        columns, self.reason = loss.columns, estimate.reason
        self.status = self.reason if self.reason in ("converged", "diverged") else "stopped"
        self.headers = columns.table.headers
        self.names = [*map(str, self.headers)] or [f"x{j}" for j in range(1, len(estimate.a))]
        self.losses = np.array(estimate.losses) * loss.label_unit * loss.label_unit
        units = loss.label_unit * np.append(1, columns.inverse_std)
        values = loss.to_coefficients(estimate.a) * units
        has_underflow = (units[1:] < 1e-300)[columns.inverse_std > 0].any()
        if (has_underflow or not np.isfinite(values).all()) and self.status != "diverged":
            raise ValueError("the coefficients are too extreme for floats: change the units")
        self.intercept, self.coef = float(values[0]), values[1:]
        self.shown = format_coefficients(loss, estimate, units)  # Empty if they are unreliable.
        self.message = MESSAGES[self.reason].format(epochs=format_count(self.epochs, "epoch"))
        if self.reason == "epochs" and self.losses[-1] > 1.001 * self.losses[0]:
            self.message += " The loss is higher than at the start: try a smaller step size."
        if self.reason == "unfinished":
            self.message += f' Use method="{"newton" if loss.is_logistic else "exact"}" for more.'
        if self.shown and self.reason in ("unfinished", "rounding"):
            self.message += " These are approximate, each with a bound on its error."
        if self.shown:
            self.message += describe_uniqueness(loss, self.names, options.epochs is None)

    @property
    def epochs(self) -> int:
        return len(self.losses) - 1

    @np.errstate(all="ignore")
    def scores(self, X: Any) -> np.ndarray:
        return match_columns(X, self.headers, len(self.coef)) @ self.coef + self.intercept

    def predict(self, X: Any) -> np.ndarray:
        """A prediction for each row of X. A DataFrame's columns are matched by name."""
        return self.scores(X)

    def card(self) -> Card:
        table = list(zip(["intercept", *self.names], self.shown))
        if (hidden_count := len(self.names) + 1 - MAX_DISPLAYED_ROWS) > 0 and table:
            table.append((f"… {hidden_count:,} more", "in .coef"))
        return Card(TONES[self.status], f"{self.status.capitalize()}.", self.message, table)


def format_coefficients(loss: MeanLoss, estimate: Estimate, units: np.ndarray) -> list[str]:
    """The first few coefficients, without digits that differ from one processor to the next."""
    scaled, error = loss.to_coefficients(estimate.a), estimate.error
    values = (scaled * units)[:MAX_DISPLAYED_ROWS]
    if estimate.reason in ("converged", "epochs"):
        digits = np.log10(np.abs(scaled) / loss.zero_thresholds).clip(0, 6).round()
        return [format_value(value, int(n)) if n else "0" for value, n in zip(values, digits)]
    # An approximation is shown only if the standardised coefficients are within 10%.
    if error is None or np.linalg.norm(error[1:]) > 0.1 * np.linalg.norm(scaled[1:]):
        return []
    bounds = 1.05 * error * units  # Inflated, so that rounding to 2 digits cannot lower a bound.
    return [f"{format_value(v)} ± {format_value(bound, 2)}" for v, bound in zip(values, bounds)]


def describe_uniqueness(loss: MeanLoss, names: list[str], is_rank_known: bool) -> str:
    """A note on uniqueness. It uses the rank only if the fit has already computed it."""
    m, d = loss.columns.table.shape
    constant = np.flatnonzero(loss.columns.inverse_std == 0)
    rank = len(loss.columns.spectrum.eigenvalues) if is_rank_known else min(m, d + 1)
    message = ""
    if len(constant):
        suffix = f" (and {len(constant) - 1} more)" * (len(constant) > 1)
        message = (
            f" Column {names[constant[0]]!r}{suffix} is constant, to within rounding, so its "
            "coefficient is not unique: it is set to 0, and the intercept absorbs it."
        )
    if rank < d + 1 - len(constant) and not loss.penalty:
        cause = "There are more coefficients than rows" if m <= d else "Some columns repeat others"
        message += f" {cause}, so the coefficients are not unique: others fit these rows as well."
    return message
