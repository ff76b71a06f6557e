"""Read a text file or workbook as people save it, or name the line that is ambiguous."""

import csv
import os
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_integer, is_list_like

from .cells import convert_columns
from .lines import normalise_text
from .rows import read_rows
from .summaries import find_labels, find_summaries

# Reading takes several times this in memory. Binder allows 2 GB, but guarantees only 450 MB.
MAX_BYTES = 200_000_000
OPTIONS: dict[str, tuple[str, Any]] = {
    "decimal": ("'.' or ','", lambda mark: mark in (None, ".", ",")),
    "header": ("True or False", lambda flag: flag is None or isinstance(flag, bool)),
    "skip": ("a number of lines", lambda n: is_integer(n) and n >= 0),
    "text": ("a list of column names", lambda names: isinstance(names, Collection)),
    "sheet": ("a sheet's name", lambda title: title is None or isinstance(title, str)),
    "keep": ("a list of line numbers", lambda ns: is_list_like(ns) and all(map(is_integer, ns))),
}


def read_table(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a local CSV, TSV, space-separated or xlsx file. `options` are those of parse_table."""
    file = Path(path).expanduser()
    require_size(file.stat().st_size, file.name)
    with file.open("rb") as stream:
        return parse_table(stream.read(MAX_BYTES + 1), file.name, **options)


def parse_table(
    content: bytes,
    name: str,
    *,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int = 0,
    text: Collection[str] = (),
    sheet: str | None = None,
    keep: Collection[int] = (),
) -> pd.DataFrame:
    """Parse a file's bytes. The options resolve ambiguities, and an error names the one to pass."""
    require_size(len(content), name)
    check_options(decimal=decimal, header=header, skip=skip, text=text, sheet=sheet, keep=keep)
    text = [text] if isinstance(text, str) else text
    content = bytes(content)  # An upload widget passes a memoryview.
    try:
        if is_workbook := content.startswith(b"PK\x03\x04"):
            from .workbook import convert_sheet  # openpyxl is slow to import.

            content = convert_sheet(content, sheet, MAX_BYTES)
        content, first_lines = normalise_text(content)
        cells, mark = read_rows(content, first_lines, is_workbook, decimal, header, skip, text)
        del content  # Lowers the peak memory by the size of the file.
        # A label such as Total may be in a numeric column, so convert the table without labels.
        labels = find_labels(cells)
        unlabelled = cells.copy(deep=False)
        if len(labels):
            unlabelled[labels.name] = cells[labels.name].drop(labels.index)
        table = convert_columns(unlabelled, text, decimal, mark)
        if (summaries := find_summaries(table, labels, keep)) or len(labels):
            table = convert_columns(cells.drop(index=summaries), text, decimal, mark)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{name}: {str(error).strip()}") from None
    if summaries:
        listed, more = summaries[:10], f" and {len(summaries) - 10} more" * (len(summaries) > 10)
        lines = ", ".join(f"line {line}" for line in listed) + more
        advice = f"To keep as data, pass keep={[*keep, *listed]}"
        warnings.warn(f"left out {lines}, as a summary of other rows. {advice}", stacklevel=2)
    return table.reset_index(drop=True)


def check_options(**options: Any) -> None:
    """Refuse an option of parse_table that is invalid for every file."""
    for option, value in options.items():
        if option not in OPTIONS:
            raise TypeError(f"there is no option {option!r}; the reader's are {list(OPTIONS)}")
        expected, is_valid = OPTIONS[option]
        if not is_valid(value):
            raise ValueError(f"{option} must be {expected}, not {value!r}")


def require_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{name} is too large: the limit is {MAX_BYTES / 1e6:g} MB")
    if size == 0:
        raise ValueError(f"{name}: the file is empty")
