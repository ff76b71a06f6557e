"""From the chosen columns of a table to the numbers that a fit needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from .cells import DATE

MAX_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Prepared:
    """Features as floats, the label as it was, and how many rows were dropped as incomplete."""

    X: pd.DataFrame
    y: pd.Series
    left_out: int


def prepare(table: pd.DataFrame, label: str, features: Sequence[str]) -> Prepared:
    """Return the complete rows of the chosen columns, with each category as 0/1 columns."""
    features = [features] if isinstance(features, str) else list(dict.fromkeys(features))
    if not features:
        raise ValueError("choose at least one feature")
    if label in features:
        raise ValueError(f"{label!r} is the label, so it cannot also be a feature")
    for name in label, *features:
        if name not in table.columns:
            nearest = get_close_matches(str(name), list(map(str, table.columns)), cutoff=0)
            raise ValueError(f"there is no column {name!r}; the nearest names are {nearest}")
        if holds_dates(table[name]):
            raise ValueError(
                f"column {name!r} holds dates: turn them into numbers, such as days since the first"
            )
    chosen = table[[label, *features]]
    rows = chosen.dropna()
    if rows.empty:
        missing = chosen.isna().sum()
        raise ValueError(
            f"no row has a value in every chosen column: {missing.idxmax()!r} is missing in "
            f"{missing.max()} of {len(table)} rows"
        )
    X = pd.concat([encode_column(rows[name]) for name in features], axis=1)
    if X.columns.has_duplicates:
        raise ValueError(f"two features would be called {X.columns[X.columns.duplicated()][0]!r}")
    if X.empty:
        raise ValueError(f"every row has the same value of {features}: there is nothing to fit")
    return Prepared(X, rows[label], len(table) - len(rows))


def holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return column.dtype.kind in "mM"
    cells = column.dropna().head(100)
    return len(cells) > 0 and all(DATE.fullmatch(str(cell)) for cell in cells)


def encode_column(column: pd.Series) -> pd.DataFrame:
    """Return numbers as floats, and a category as a 0/1 column for each level but the first."""
    column = column.infer_objects()
    if column.dtype.kind in "iuf":
        return column.astype(float).to_frame()
    levels = column.astype("category").cat.remove_unused_categories()
    if (count := len(levels.cat.categories)) > MAX_LEVELS:
        raise ValueError(
            f"column {column.name!r} has {count} different values, too many for a category: "
            f"the limit is {MAX_LEVELS}"
        )
    return pd.get_dummies(levels, str(column.name), "=", drop_first=True, dtype=float)
