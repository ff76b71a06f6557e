"""Logistic regression: the log loss of lesson 08."""

from itertools import chain
from typing import Any

import numpy as np

from ..core.arguments import Step, require_choice, require_positive
from ..losses import sigmoid
from .blocks import split_rows, sum_over_blocks
from .columns import Columns
from .curvature import Spectrum, compute_spectrum
from .inputs import Table, is_missing, pair_tables
from .methods import minimise
from .objectives import MeanLoss
from .options import DESCENT_METHODS, FitOptions
from .result import Fit


class LogisticFit(Fit):
    """A fit whose scores are the log odds of the second of its two `classes`."""

    classes: np.ndarray

    def probability(self, X: Any) -> np.ndarray:
        """For each row of X, the probability of the second class."""
        return sigmoid(self.scores(X))

    def predict(self, X: Any) -> np.ndarray:
        """For each row of X, the more probable class."""
        return self.classes[(self.scores(X) > 0).astype(int)]


@np.errstate(all="ignore")
def fit_logistic(
    X: Any,
    y: Any,
    penalty: float = 0,
    method: str | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    step: Step = None,
    seed: int = 0,
    sampling: str = "shuffle",
    schedule: str = "decay",
) -> LogisticFit:
    """Fit the log odds of y's second class as intercept + X @ coef. Settings as in `fit_linear`.

    The method is "newton" by default, or "momentum" if you give `epochs` or `step`. The mean log
    loss gains penalty / 2 times the squared norm of the standardised coefficients.
    """
    if method is None:
        method = "newton" if epochs is None and step is None else "momentum"
    require_choice(method, "method", (*DESCENT_METHODS, "newton"))
    options = FitOptions(method, epochs, batch_size, step, seed, sampling, schedule)
    penalty = require_positive(penalty, "penalty", or_zero=True)
    features, labels = pair_tables(X, y)
    classes = find_classes(labels)
    loss = LogLoss(Columns(features), labels.get_column(0) == classes[1], penalty)
    estimate = minimise(loss, options)
    if epochs is not None and not penalty and loss.separates_classes(estimate.a):
        estimate.reason = "separable"
    fit = LogisticFit(loss, options, estimate)
    fit.classes = classes
    first, second = classes.tolist()
    if fit.shown:
        fit.message += f" The score is the log odds of {second!r:.40}, against {first!r:.40}."
    return fit


def find_classes(labels: Table) -> np.ndarray:
    """The two values in y: in the order of its categories if it has any, else sorted."""
    y = labels.get_column(0)
    if y.dtype.kind == "f":
        labels.get_finite_column(0)
    is_binary = y.dtype.kind in "biuf" and ((y == y.min()) | (y == y.max())).all()
    classes = list(dict.fromkeys([y.min(), y.max()] if is_binary else y))
    if any(map(is_missing, classes)):
        raise labels.create_cell_error([is_missing(label) for label in y].index(True), 0)
    preview = ", ".join(f"{label!s:.30}" for label in classes[:4]) + ", …" * (len(classes) > 4)
    if len(classes) != 2:
        raise ValueError(f"y must hold exactly two classes, but has {len(classes)}: {preview}")
    try:
        return np.array(sorted(classes, key=labels.categories.index if labels.categories else None))
    except TypeError:
        raise TypeError(f"y's labels must be of one type, so that they sort: {preview}") from None


class LogLoss(MeanLoss):
    """A row's margin is its score, signed so that a correct classification is positive."""

    row_curvature = 0.25
    is_logistic = True

    def __init__(self, columns: Columns, y: np.ndarray, penalty: float) -> None:
        super().__init__(columns)
        self.y, self.signs, self.penalty = y.astype(float), 2.0 * y - 1, penalty

    def evaluate_rows(self, scores: np.ndarray, rows: slice) -> tuple[float, np.ndarray]:
        # Unlike sigmoid(score) - y, this avoids cancellation at a large positive margin.
        margins = self.signs[rows] * scores
        odds = np.exp(-np.minimum(np.abs(margins), 600))  # Of the less probable class.
        total = np.log1p(odds).sum() - np.minimum(margins, 0).sum()
        return total, self.signs[rows] * np.maximum(odds, margins < 0) / (-1 - odds)

    def evaluate_with_hessian(self, a: np.ndarray) -> tuple[float, np.ndarray, Spectrum]:
        """The Hessian is the mean of p(1 − p)zzᵀ, within the directions that change a score."""
        if not (a.any() or self.penalty):
            return super().evaluate_with_hessian(a)  # Every p is ½.
        Z, basis = self.columns.Z, self.columns.spectrum.eigenvectors
        is_full_rank = basis.shape[1] == len(a)
        basis = np.eye(len(a)) if is_full_rank else basis

        def evaluate_block(
            rows: slice, as_gram: bool = True
        ) -> tuple[float, np.ndarray, np.ndarray]:
            """The rows' loss, their gradient, and their term AᵀA of the Hessian (or A)."""
            total, derivatives = self.evaluate_rows(Z[rows] @ a, rows)
            p, z = np.abs(derivatives), Z[rows] if is_full_rank else Z[rows] @ basis
            A = np.sqrt(p * (1 - p) / len(Z))[:, None] * z
            return total, derivatives @ Z[rows], A.T @ A if as_gram else A

        total, gradient, gram = sum_over_blocks(evaluate_block, Z.shape)
        ridge = self.penalty**0.5 * basis[1:]
        blocks = chain(
            [ridge], (evaluate_block(rows, as_gram=False)[2] for rows in split_rows(Z.shape))
        )
        reduced = compute_spectrum(blocks, gram + ridge.T @ ridge)
        hessian = Spectrum(reduced.eigenvalues, basis @ reduced.eigenvectors)
        return *self.average_sums(a, total, gradient), hessian

    def separates_classes(self, a: np.ndarray) -> bool:
        """Whether every row's margin is positive, by more than rounding."""
        blocks = split_rows(self.columns.table.shape)
        margins = (self.signs[rows] * (self.columns.standardise_rows(rows) @ a) for rows in blocks)
        return all(block.min() > 1e-9 * np.linalg.norm(a) for block in margins)

    def has_no_minimum(self, a: np.ndarray) -> bool:
        """Whether a component of `a` gives some rows a positive margin, and all the others 0."""
        if self.penalty or self.separates_classes(a):
            return not self.penalty
        Z = self.columns.Z
        is_candidate = self.signs * (Z @ a) > 5  # These margins may be growing unboundedly.
        while is_candidate.any() and not is_candidate.all():
            other_rows = (Z[rows][~is_candidate[rows]] for rows in split_rows(Z.shape))
            row_space = compute_spectrum(other_rows, None, self.columns.offset).eigenvectors
            direction = a - row_space @ (a @ row_space)  # Changes no other row's score.
            is_improved = self.signs * (Z @ direction) > 1e-9 * np.linalg.norm(a)
            if is_improved[is_candidate].all():
                return True
            is_candidate &= is_improved
        return False
