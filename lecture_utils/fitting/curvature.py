"""The eigenvalues of a Hessian of the form AᵀA, which set the step size and bound the error."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.numerics import EPSILON, estimate_spectral_radius
from .blocks import get_blas_controller


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues that are not zero, and their eigenvectors as columns."""

    eigenvalues: np.ndarray
    eigenvectors: np.ndarray

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        """The Newton step: from the quadratic's minimum to the point that has this gradient."""
        return self.eigenvectors @ (gradient @ self.eigenvectors / self.eigenvalues)


def compute_spectrum(
    blocks: Iterator[np.ndarray], gram: np.ndarray | None, offset: Any = 0
) -> Spectrum:
    """The spectrum of AᵀA: from `gram` if it is well conditioned, else from A's blocks of rows."""
    if gram is not None:
        # BLAS threads busy-wait after a call, which for a small matrix costs more than they save.
        with get_blas_controller().limit(limits=1 if len(gram) < 200 else None):
            eigenvalues, eigenvectors = np.linalg.eigh(gram)
        if eigenvalues[0] > 1e-9 * eigenvalues[-1]:
            return Spectrum(eigenvalues, eigenvectors)
    R: Any = next(blocks)  # Incremental QR gives RᵀR = AᵀA without forming that product.
    for block in blocks:
        R = np.linalg.qr(np.vstack([R, block]), mode="r")
    _, singular_values, right_vectors = np.linalg.svd(R, full_matrices=False)
    # Rounding in the data can raise a zero singular value to this, which grows with `offset`.
    threshold = min(EPSILON * (30 + R.shape[1] + 2 * np.abs(offset).max()), 1e-10)
    is_nonzero = singular_values > threshold * singular_values[0]
    return Spectrum(singular_values[is_nonzero] ** 2, right_vectors[is_nonzero].T)


def estimate_top_eigenvalue(A: np.ndarray) -> float:
    """A lower bound on the largest eigenvalue of AᵀA / m, in O(md)."""
    return estimate_spectral_radius(lambda v: A.T @ (A @ v), A.shape[1]) / len(A)
