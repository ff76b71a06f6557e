"""Converting X and y to numbers, with errors that name the column and the row."""

import re
from numbers import Number
from typing import Any

import numpy as np

NON_REAL_TYPES = complex, np.complexfloating, np.timedelta64


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas' NA has no truth value.
        return True
    except ValueError:  # Nor has an array.
        return False


def as_array(data: Any, name: str) -> np.ndarray:
    if np.ma.is_masked(data):
        data = np.where(data.mask, np.array(None), data.data)
    try:
        cells = np.asarray(data)
    except ValueError:
        shapes = [np.asarray(row, dtype=object).shape for row in data]
        index = next((i for i, shape in enumerate(shapes) if shape != shapes[0]), 0)
        raise ValueError(f"{name}: row {index} differs in length from the rest") from None
    if cells.dtype.kind in "SU" and not isinstance(data, np.ndarray):
        cells = np.array(data, dtype=object)  # Otherwise one string makes every cell a string.
    if cells.ndim == 0:
        raise TypeError(f"{name} must be a list, an array or a table, not {data!r:.60}")
    if cells.ndim > 2:
        raise ValueError(f"{name} must have rows and columns, not shape {cells.shape}")
    return cells[:, None] if cells.ndim == 1 else cells


class Table:
    """Rows and columns as the user gave them: a list, an array, a Series or a DataFrame."""

    def __init__(self, data: Any, name: str) -> None:
        is_pandas = hasattr(data, "iloc")
        self.name, self.index = name, data.index if is_pandas else None
        self.headers: list[Any] = list(getattr(data, "columns", []))
        if is_pandas and data.ndim == 1 and data.name is not None:
            self.headers = [data.name]
        dtype = data.dtypes.iloc[0] if is_pandas and data.ndim == 2 and data.size else None
        self.categories = list(getattr(getattr(data, "dtype", dtype), "categories", []))
        # Columns of several types stay in their DataFrame: one array of them would be a copy.
        self.has_mixed_dtypes = is_pandas and data.ndim == 2 and len(set(data.dtypes)) > 1
        self.cells: Any = data if self.has_mixed_dtypes else as_array(data, name)
        self.shape = self.cells.shape
        if 0 in self.shape:
            raise ValueError(f"{name} is empty: its shape is {self.shape}")

    def get_column(self, j: int) -> np.ndarray:
        return np.asarray(self.cells.iloc[:, j]) if self.has_mixed_dtypes else self.cells[:, j]

    def get_rows(self, rows: slice = slice(None)) -> np.ndarray:
        """The rows as floats, copied only if they have another dtype."""
        cells = self.cells.iloc if self.has_mixed_dtypes else self.cells
        return np.asarray(cells[rows], dtype=float)

    def require_numbers(self) -> None:
        for j in range(self.shape[1]):
            if (column := self.get_column(j)).dtype.kind in "biuf":
                continue
            invalid_rows = [
                i
                for i, cell in enumerate(column)
                if not isinstance(cell, Number | np.bool_) or isinstance(cell, NON_REAL_TYPES)
            ]
            if invalid_rows:
                # One "?" in a file makes its whole column strings. Report it, and not a "130.0".
                text_rows = (
                    i for i in invalid_rows if not re.fullmatch(r"[-+ .\deE]*\d", str(column[i]))
                )
                raise self.create_cell_error(next(text_rows, invalid_rows[0]), j)

    def get_finite_column(self, j: int) -> np.ndarray:
        column = self.get_column(j).astype(float)
        if not (is_finite := np.isfinite(column)).all():
            raise self.create_cell_error(int(is_finite.argmin()), j)
        return column

    def describe_column(self, j: int) -> str:
        if self.headers:
            return f"{self.name}, column {self.headers[j]!r}"
        return self.name if self.name == "y" else f"{self.name}, column {j}"

    def create_cell_error(self, i: int, j: int) -> ValueError:
        cell, row = self.get_column(j)[i], i if self.index is None else self.index[i]
        if is_missing(cell):
            reason = "the value is missing. Drop the row, or fill in the value"
        elif isinstance(cell, str):
            reason = f"{str(cell)!r:.60} is text. Convert it, or give each category a 0/1 column"
        else:
            reason = f"{cell!s:.60} is not a finite real number"
        return ValueError(f"{self.describe_column(j)}, row {row}: {reason}")


def pair_tables(X: Any, y: Any) -> tuple[Table, Table]:
    """The features and the labels, with one label for each row."""
    features, labels = Table(X, "X"), Table(y, "y")
    if labels.shape[1] != 1:
        raise ValueError(f"y must be one column, but has shape {labels.shape}")
    if features.shape[0] != labels.shape[0]:
        raise ValueError(f"X has {features.shape[0]} rows, but y has {labels.shape[0]}")
    x_index, y_index = features.index, labels.index
    if x_index is not None and y_index is not None and not x_index.equals(y_index):
        i = next((i for i, pair in enumerate(zip(x_index, y_index)) if pair[0] != pair[1]), 0)
        raise ValueError(
            f"X and y have different indexes: X's row {x_index[i]} would be paired with y's row "
            f"{y_index[i]}. Drop or sort rows in the whole table before you take X and y from it. "
            "To pair them by position, pass y.to_numpy()"
        )
    return features, labels


def match_columns(X: Any, headers: list[Any], column_count: int) -> np.ndarray:
    """X as floats in the column order of a fit, matched by name where both have headers."""
    table = Table([X] if isinstance(X, Number) else X, "X")
    if headers and table.headers and table.headers != headers:
        for header in headers:
            if table.headers.count(header) != 1 or headers.count(header) != 1:
                raise ValueError(
                    f"X must have exactly one column named {header!r}, but has "
                    f"{table.headers!s:.100}. To match columns by position, pass X.to_numpy()"
                )
        table = Table(X[headers], "X")
    if table.shape[1] != column_count:
        raise ValueError(
            f"X has {table.shape[1]} column(s), but the fit has {column_count}. "
            "Write a single row as [[...]]"
        )
    table.require_numbers()
    values = table.get_rows()
    for j in np.flatnonzero(~np.isfinite(values.sum(axis=0))):
        table.get_finite_column(int(j))
    return values
