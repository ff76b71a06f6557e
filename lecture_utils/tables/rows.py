"""Read a text's rows into a DataFrame that is indexed by line number."""

import io
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, repeat, zip_longest

import numpy as np
import pandas as pd

from .cells import MISSING_NUMBER, count_numbers, get_decimal_marks, infer_decimal_mark
from .header import find_header, has_row_names, is_name
from .lines import (
    FOOTNOTE,
    ONE_COLUMN,
    find_separator,
    get_body_rows,
    get_head,
    normalise_text,
    select_lines,
    split_lines,
)


def read_rows(
    data: bytes,
    first_lines: list[str],
    is_workbook: bool,
    decimal: str | None,
    header: bool | None,
    skip: int,
    text: Collection[str],
) -> tuple[pd.DataFrame, str | None]:
    """Return the cells, as plain numbers or as strings, and the file's decimal mark if it shows."""
    separator = "\t" if is_workbook else find_separator(get_head(data, skip), decimal)
    if separator == " " and b'"' in data:
        data = normalise_text(data, " \t")[0]
    head = get_head(data, skip)
    given, header_line = find_header(dict(split_lines(head, separator)), header)
    if not (rows := dict(split_lines(head.loc[header_line + 1 :], separator))):
        raise ValueError("there is a header, but there are no rows of data")
    start, width = min(rows), len(get_body_rows(rows)[0])
    if not given and header is None and start > skip + 1:  # numpy's header is a comment.
        comment = pd.Series(["".join(first_lines[start - 2 : start - 1]).lstrip("# ")])
        words = dict(split_lines(comment, separator))[0]
        given = words if len(words) == width and all(map(is_name, words)) else []
    if len(given) == width - 1 > 0 and has_row_names(rows, head[start], separator):
        given = ["", *given]
    given = given or [""] * width
    # The extra columns hold any excess cells, and are dropped if they are empty.
    padded = given + [""] * max(1, max(map(len, rows.values())) - len(given) + 1)
    names = make_unique_names(padded)
    if unknown := [name for name in text if name not in names[: len(given)]]:
        raise ValueError(f"text names {unknown[0]!r}, but the columns are {names[: len(given)]}")
    columns = list(zip_longest(*rows.values(), fillvalue=""))
    mark = decimal or infer_decimal_mark(columns, separator)
    strings = {name for name, c in zip(names, columns) if not any(map(get_decimal_marks, c))}
    try:
        cells = read_csv(data, start, separator, mark, names, strings | {*text})
    except pd.errors.ParserError:
        lines = pd.Series(dict(select_lines(data, start, repeat(True))))
        require_width(lines, separator, given, len(names))
        line = lines[lines.str.contains('"')].index.max()
        raise ValueError(f"line {line} has a quote that is never closed") from None
    # pandas pads an empty line, a footnote and a short row alike, so examine their text.
    is_suspect = cells.iloc[:, get_min_width(given) - 1].isna()
    is_suspect |= cells.iloc[:, len(given) :].notna().any(axis=1)
    if is_suspect.any():
        lines = pd.Series(dict(select_lines(data, start, is_suspect.tolist())), dtype=object)
        last_lines = lines[lines.index > np.max(cells.index.to_numpy()[~is_suspect], initial=start)]
        lines = lines.drop(list(find_footnotes(last_lines, separator, rows.values(), width)))
        require_width(lines, separator, given, len(names))
        cells = cells[~is_suspect | cells.index.isin(lines.index)]
    for name, cell in zip(names, padded):
        if not cell and not cells[name].count():
            del cells[name]
    # A workbook's numeric cells prove nothing about how its text cells were typed.
    return cells, None if is_workbook and mark == "." else mark


def find_footnotes(
    lines: pd.Series, separator: str, rows: Iterable[list[str]], width: int
) -> Iterator[int]:
    """Yield the last `lines` while they start like notes, or are sentences longer than any cell."""
    body = [row for row in rows if len(row) == width and any(row[1:])]
    longest = max((len(cell) for row in body for cell in row), default=0)
    for line, row in split_lines(lines.iloc[::-1], separator):
        words = " ".join(row).strip()
        is_sentence = len(words) > longest and words.count(" ") > 1 and not count_numbers(row)
        is_partial = body and (len(row) < width or sum(map(bool, row)) == 1)
        if not (is_partial and (is_sentence or FOOTNOTE.match(words))):
            return
        yield line


def get_min_width(header: list[str]) -> int:
    """Return the number of cells up to the last named column."""
    return max((i for i, name in enumerate(header, 1) if name), default=len(header))


def require_width(lines: pd.Series, separator: str, header: list[str], max_width: int) -> None:
    """Refuse a row that is too short, or has a value beyond the last column of `header`."""
    width, min_width = len(header), get_min_width(header)
    for line, row in split_lines(lines, separator):
        if not min_width <= len(row) <= max_width or any(row[width:]):
            raise ValueError(
                f"line {line}, {row!r:.60}, has {len(row)} cell{'s' * (len(row) != 1)}, not the "
                f"{width} of {header!r:.60}. Write NA for a missing value, quote a cell that holds "
                "the separator, and delete notes (or pass skip=n for n lines above the table)"
            )


def read_csv(
    data: bytes, start: int, separator: str, mark: str | None, names: list[str], strings: set[str]
) -> pd.DataFrame:
    """Read the columns in `strings` as strings, and others too unless pandas reads them exactly."""
    offset = sum(map(len, islice(io.BytesIO(data), start - 1)))
    stream = io.BytesIO(data.replace(b"\r", b"\n"))
    stream.seek(offset)
    numeric = [name for name in names[:-1] if name not in strings]
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        cells = pd.read_csv(
            stream,
            sep=r"\s+" if separator == " " else separator,
            names=names,
            dtype=dict.fromkeys(strings, object),
            na_values=dict.fromkeys(names, {""}) | dict.fromkeys(numeric, MISSING_NUMBER),
            keep_default_na=False,
            decimal=mark or ONE_COLUMN,  # With no mark, 1.234 stays a string.
            skip_blank_lines=False,
            skipinitialspace=data.find(b" ", offset) >= 0,  # It slows pandas.
        )
    # pandas converts only part of a mixed column, and rounds long codes to floats.
    arrays = ((name, cells[name].to_numpy()) for name in numeric)
    if inexact := {n for n, x in arrays if x.dtype.kind not in "iuf" or (abs(x) >= 2**53).any()}:
        return read_csv(data, start, separator, mark, names, strings | inexact)
    return cells.set_axis(range(start, start + len(cells)))


def make_unique_names(header: list[str]) -> list[str]:
    """Name every column: `column 3` for an empty name, and `x (2)` for a second x."""
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, given in enumerate(header, 1):
        name = stem = " ".join(given.split()) or f"column {position}"
        while name in names:
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        names[name] = None
    return list(names)
