"""What the two fits have in common: a mean loss over the rows of standardised columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.numerics import EPSILON
from .blocks import sum_over_blocks
from .columns import Columns
from .curvature import Spectrum

Evaluate = Callable[[np.ndarray], tuple[float, np.ndarray]]  # Returns a loss and its gradient.


@dataclass
class Estimate:
    """A method's last iterate. `error` bounds each coefficient's error, if a bound is known."""

    a: np.ndarray
    losses: list[float]
    reason: str
    error: np.ndarray | None = None


class MeanLoss:
    """A function of the coefficients `a` for the standardised columns. Descent starts at a = 0."""

    y: np.ndarray
    row_curvature: float  # The maximum second derivative of a row's loss by its score.
    is_logistic, penalty = False, 0.0
    label_unit, label_offset = 1.0, 0.0  # A score s predicts label_unit * (s + label_offset).

    def __init__(self, columns: Columns) -> None:
        self.columns, self.start = columns, np.zeros(len(columns.mean) + 1)

    def evaluate_rows(self, scores: np.ndarray, rows: slice) -> tuple[float, np.ndarray]:
        """The sum of the rows' losses, and each one's derivative with respect to its score."""
        raise NotImplementedError

    def evaluate_with_hessian(self, a: np.ndarray) -> tuple[float, np.ndarray, Spectrum]:
        """The loss, its gradient, and its Hessian if each row's curvature is `row_curvature`."""
        gram = self.columns.spectrum
        return *self.evaluate(a), Spectrum(self.row_curvature * gram.eigenvalues, gram.eigenvectors)

    def has_no_minimum(self, a: np.ndarray) -> bool:
        """Whether the coefficients `a` prove that the loss has no minimum."""
        return False

    def expand_at(self, a: np.ndarray) -> tuple[Evaluate, np.ndarray]:
        """The loss at a + B @ move as a function of `move`, and the orthonormal basis B."""
        return (lambda move: self.evaluate(a + move)), np.eye(len(a))

    def compute_smoothness(self, eigenvalue: float) -> float:
        """L, the loss's maximum curvature, from the largest eigenvalue of ZᵀZ / m."""
        return self.row_curvature * eigenvalue + self.penalty

    def average_sums(
        self, a: np.ndarray, total: float, gradient: Any = 0
    ) -> tuple[float, np.ndarray]:
        """The mean loss and gradient, with the penalty, from their sums over the rows."""
        penalty_gradient = self.penalty * a
        penalty_gradient[0] = 0
        m = len(self.y)
        return total / m + penalty_gradient @ a / 2, gradient / m + penalty_gradient

    def evaluate(self, a: np.ndarray) -> tuple[float, np.ndarray]:
        Z = self.columns.Z

        def sum_block(rows: slice) -> tuple[float, np.ndarray]:
            total, derivatives = self.evaluate_rows(Z[rows] @ a, rows)
            return total, derivatives @ Z[rows]

        return self.average_sums(a, *sum_over_blocks(sum_block, Z.shape))

    def to_coefficients(self, a: np.ndarray) -> np.ndarray:
        """The intercept and coefficients to report, before each is multiplied by its unit."""
        scaled = self.columns.uncentre(a)
        scaled[0] += self.label_offset
        return scaled

    @cached_property
    def zero_thresholds(self) -> np.ndarray:
        """For each coefficient, the magnitude below which it is treated as zero."""
        intercept = np.linalg.norm([1, *self.columns.offset])  # It inherits the others' errors.
        return 1e-12 * np.append(intercept, np.ones_like(self.columns.offset))

    def compute_tolerance(self, a: np.ndarray, rounding: np.ndarray, digits: int = 6) -> np.ndarray:
        """The error allowed in each coefficient: relative, with a floor set by `rounding`."""
        floor = np.minimum(10 * rounding, self.zero_thresholds)
        return np.maximum(10.0**-digits * np.abs(self.to_coefficients(a)), floor)

    def estimate_rounding_error(self, a: np.ndarray, loss: float, hessian: Spectrum) -> np.ndarray:
        """The error in each coefficient that rounding in the scores and the gradient can cause."""
        directions = np.abs(self.columns.uncentre(hessian.eigenvectors))
        from_scores = np.linalg.norm(a) * (self.row_curvature / hessian.eigenvalues) ** 0.5
        from_gradient = loss**0.5 / hessian.eigenvalues
        error = EPSILON * np.linalg.norm(directions * (from_scores + from_gradient), axis=1)
        error[0] += EPSILON * (abs(self.columns.offset) @ abs(a[1:]) + abs(self.label_offset))
        return error
