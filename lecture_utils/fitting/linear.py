"""Linear regression: the mean squared error of lesson 05."""

from typing import Any

import numpy as np

from ..core.arguments import Step, require_choice
from .columns import Columns
from .inputs import pair_tables
from .methods import minimise
from .objectives import Evaluate, MeanLoss
from .options import DESCENT_METHODS, FitOptions
from .result import Fit


@np.errstate(all="ignore")
def fit_linear(
    X: Any,
    y: Any,
    method: str = "momentum",
    epochs: int | None = None,
    batch_size: int | None = None,
    step: Step = None,
    seed: int = 0,
    sampling: str = "shuffle",
    schedule: str = "decay",
) -> Fit:
    """Fit y ≈ intercept + X @ coef by least squares. X has no column of ones.

    `method` is "momentum", "batch", "sgd", "minibatch" or "exact". Without `epochs`, the fit aims
    for 6 correct digits in each coefficient. `step` applies to the standardised columns.
    """
    require_choice(method, "method", (*DESCENT_METHODS, "exact"))
    options = FitOptions(method, epochs, batch_size, step, seed, sampling, schedule)
    features, labels = pair_tables(X, y)
    loss = SquaredError(Columns(features), Columns(labels, ignore_rounding=False))
    estimate = minimise(loss, options)
    if method == "exact":  # One Newton step solves the normal equations. Any more refine it.
        estimate.losses = [estimate.losses[0], estimate.losses[-1]]
    return Fit(loss, options, estimate)


class SquaredError(MeanLoss):
    """The labels are standardised too, so a = 0 predicts their mean."""

    row_curvature = 2.0

    def __init__(self, columns: Columns, labels: Columns) -> None:
        super().__init__(columns)
        mean, scale = labels.mean[0], labels.inverse_std[0] or 1.0
        self.y = (labels.table.get_rows()[:, 0] - mean) * scale
        self.label_unit, self.label_offset = 1 / scale, mean * scale

    def evaluate_rows(self, scores: np.ndarray, rows: slice) -> tuple[float, np.ndarray]:
        residuals = scores - self.y[rows]
        return np.square(residuals).sum(), 2 * residuals

    def expand_at(self, a: np.ndarray) -> tuple[Evaluate, np.ndarray]:
        """The MSE is a quadratic, whose Hessian is diagonal in its eigenvectors (lesson 03).

        Descent has the same iterates in any orthonormal basis, and in this one each costs O(d).
        """
        value, gradient, hessian = self.evaluate_with_hessian(a)
        gradient = gradient @ hessian.eigenvectors

        def evaluate_quadratic(move: np.ndarray) -> tuple[float, np.ndarray]:
            new_gradient = gradient + hessian.eigenvalues * move
            return value + move.dot(gradient + new_gradient) / 2, new_gradient

        return evaluate_quadratic, hessian.eigenvectors
