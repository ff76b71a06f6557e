"""Standardising columns, and converting coefficients back to the data's units."""

from functools import cached_property
from typing import Any

import numpy as np

from .blocks import map_parallel, split_rows, sum_over_blocks
from .curvature import Spectrum, compute_spectrum
from .inputs import Table

# A column whose mean is more standard deviations from zero than this is constant but for rounding.
MAX_OFFSET = 1e12  # Leaves four of float64's 16 digits for errors that cancellation has magnified.
MAX_FLOAT32_OFFSET = 4e6  # About two units in the last place.


class Columns:
    """A table, with the statistics that give each column mean 0 and variance 1.

    A standardised value is (x - mean) * inverse_std. For a constant column, inverse_std is 0.
    With `ignore_rounding`, a column that varies only by rounding counts as constant.
    """

    def __init__(self, table: Table, ignore_rounding: bool = True) -> None:
        table.require_numbers()
        self.table, first_row = table, table.get_rows(slice(1))[0]

        def sum_block(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            shifted = table.get_rows(rows) - first_row  # Avoids cancellation in the variance.
            return np.einsum("ij->j", shifted), np.einsum("ij,ij->j", shifted, shifted)

        mean, mean_square = np.divide(sum_over_blocks(sum_block, table.shape), table.shape[0])
        self.mean, self.inverse_std = first_row + mean, (mean_square - mean**2) ** -0.5
        for j in np.flatnonzero(~((mean_square > 1e-200) & (mean_square < 1e200))):
            self.mean[j], self.inverse_std[j] = self.measure_column(int(j))
        if ignore_rounding:
            self.inverse_std[self.find_rounding_columns()] = 0
        self.offset = self.mean * self.inverse_std  # In standard deviations from zero.

    def find_rounding_columns(self) -> list[int]:
        """The indexes of columns that vary only by rounding, as 0.1 + 0.2 differs from 0.3."""
        offsets, indexes = np.abs(self.mean * self.inverse_std), []
        for j in np.flatnonzero(offsets > MAX_FLOAT32_OFFSET).tolist():
            column = self.table.get_column(j)
            is_float32, values = column.dtype == np.float32, column.astype(float)
            # Integers that the type holds exactly, such as timestamps, have not been rounded.
            is_exact = (values % 1 == 0).all() and abs(values[0]) < 2 ** (24 if is_float32 else 53)
            if not is_exact and (is_float32 or offsets[j] > MAX_OFFSET):
                indexes.append(j)
        return indexes

    def measure_column(self, j: int) -> tuple[float, float]:
        """The mean and inverse_std of a column that is constant, incomplete or of extreme size."""
        column = self.table.get_finite_column(j)
        if column.min() == column.max():
            return column[0], 0.0
        magnitude = np.abs(column).max()
        if not 1e-290 < (std := magnitude * (column / magnitude).std()) < 1e290:
            raise ValueError(
                f"{self.table.describe_column(j)} has a standard deviation of {std:.1e}, "
                "which is too extreme for floats: change its units"
            )
        return magnitude * (column / magnitude).mean(), 1 / std

    def standardise_rows(self, rows: slice, out: np.ndarray | None = None) -> np.ndarray:
        """Compute `Z[rows]`, in `out` if it is given."""
        values = self.table.get_rows(rows)
        out = np.empty((len(values), len(self.mean) + 1)) if out is None else out
        out[:, 0], out[:, 1:] = 1, values
        out[:, 1:] -= self.mean
        out[:, 1:] *= self.inverse_std
        return out

    @cached_property
    def Z(self) -> np.ndarray:
        """A column of ones, then the standardised table: the X of the lessons."""
        m, d = self.table.shape
        Z = np.empty((m, d + 1), order="F" if d < 200 else "C")  # numpy is slow on short rows.
        list(map_parallel(lambda rows: self.standardise_rows(rows, Z[rows]), split_rows(Z.shape)))
        return Z

    @cached_property
    def spectrum(self) -> Spectrum:
        """The spectrum of ZᵀZ / m, in O(md²). Eigenvectors are exactly 0 at constant columns."""
        Z, m, is_used = self.Z, len(self.Z), np.append(True, self.inverse_std > 0)
        selection: Any = slice(None) if is_used.all() else is_used  # A slice makes no copy.
        gram = None
        if m >= is_used.sum():
            [gram] = sum_over_blocks(lambda rows: [Z[rows].T @ Z[rows] / m], Z.shape)
            gram = gram[selection][:, selection]
        blocks = (Z[rows, selection] / m**0.5 for rows in split_rows(Z.shape))
        reduced = compute_spectrum(blocks, gram, self.offset)
        eigenvectors = np.zeros((len(is_used), len(reduced.eigenvalues)))
        eigenvectors[selection] = reduced.eigenvectors
        return Spectrum(reduced.eigenvalues, eigenvectors)

    def uncentre(self, a: np.ndarray) -> np.ndarray:
        """Coefficients for columns that are scaled but not centred: only the intercept changes."""
        return np.concatenate([[a[0] - self.offset @ a[1:]], a[1:]])
