"""Normalise a text, select its lines, and find the separator that splits them into cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress, islice, repeat

import pandas as pd
from bs4 import UnicodeDammit

from .cells import count_numbers, get_decimal_marks

ONE_COLUMN = "\x1f"  # A separator that no table contains.
COMMENT = r"#++(?: (?!of ).*+)?|```\w*"  # "# of cars" is a column name.
RULE = r'(?:["|+:,;]|[^\S\n])*+(?:[-–—=_][-–—=_"|+:,;\t ]*+)?'  # Dashes, or an empty row.
# The first lookahead passes over data and empty lines quickly, and without copying the text.
IGNORED_LINE = rf"(?![^\W_]|-\d|$|\n)(?:{COMMENT}|{RULE})(?![^\n])"
# A cell with a line break, or one in which a later quote could be taken for an opening quote.
QUOTED_CELL = r'"(?:(?<![^\n{0}]")|(?<=[\n{0}] "))[^"\n]*+(?:(?:\n|"")(?:[^"]|"")*+|(?<=[{0} ]))"'
FOOTNOTE = re.compile(r"[*†#]|\w+( \w+)?: ")  # Starts with a mark, or like "Source: ".
HEAD_ROWS, HEAD_CHARACTERS = 200, 200_000  # The sample that decides the layout.
MIN_HEAD_ROWS = 20  # These are sampled however long they are.
MAX_LINE_LENGTH = 1_000_000  # About 100,000 columns, each of which costs pandas time.

type Rows = dict[int, list[str]]  # The cells of each line, by line number.


def normalise_text(content: bytes, separators: str = ",;|\t") -> tuple[bytes, list[str]]:
    """Return UTF-8 in which each line is a row or is empty, and the original first lines.

    A line break in a quoted cell becomes CR. Such a cell starts after one of `separators`.
    """
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError("this is not plain text or an xlsx workbook: save it as CSV in UTF-8")
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    text = unicodedata.normalize("NFC", text)
    first_lines = text[:HEAD_CHARACTERS].split("\n")
    if ignored := re.match(IGNORED_LINE, text):
        text = text[ignored.end() :]
    pattern = "\n" + IGNORED_LINE  # A literal prefix makes the search several times faster.
    if '"' in text:
        pattern += "|" + QUOTED_CELL.format(separators)
    text = re.sub(pattern, lambda m: m[0].replace("\n", "\r") if m[0][0] == '"' else "\n", text)
    return text.encode(), first_lines


def select_lines(data: bytes, start: int, mask: Iterable[bool]) -> Iterator[tuple[int, str]]:
    """Yield the non-empty lines, with their numbers, that `mask` selects from line `start` on."""
    lines = compress(islice(enumerate(io.BytesIO(data), 1), start - 1, None), mask)
    return ((n, line.decode().removesuffix("\n")) for n, line in lines if line != b"\n")


def get_head(data: bytes, skip: int) -> pd.Series:
    """Return the lines that decide the layout, by number."""
    head = pd.Series(dict(islice(select_lines(data, skip + 1, repeat(True)), HEAD_ROWS)))
    if head.empty:
        raise ValueError("the file is empty")
    if (lengths := head.map(len)).max() > MAX_LINE_LENGTH:
        raise ValueError(f"line {lengths.idxmax()} is longer than {MAX_LINE_LENGTH:,} characters")
    return head.head(max(MIN_HEAD_ROWS, (lengths.cumsum() < HEAD_CHARACTERS).sum()))


def split_lines(lines: pd.Series, separator: str) -> Iterable[tuple[int, list[str]]]:
    """Return each line's number and cells. A space as `separator` means any run of white space."""
    texts = (line.replace("\t", " ").strip() for line in lines) if separator == " " else lines
    rows = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    return zip(lines.index, ([cell.strip() for cell in row] for row in rows))


def get_body_rows(rows: Rows) -> list[list[str]]:
    """Return the rows of the commonest length in the lower half, where there are no titles."""
    table = [row for row in rows.values() if row[1:] or not FOOTNOTE.match("".join(row))]
    lower = table[len(table) // 2 :] or list(rows.values())
    lengths, overall = Counter(map(len, lower)), Counter(map(len, rows.values()))
    # Rows of one cell are often notes, so they count half.
    width = max(lengths, key=lambda n: (lengths[n] * min(n, 2), overall[n], n))
    return [row for row in lower if len(row) == width]


def score_separator(lines: pd.Series, separator: str) -> tuple[float, ...]:
    """Return the evidence for `separator`, strongest first, or () if it is not one."""
    try:
        rows = dict(split_lines(lines, separator))
    except csv.Error:  # The wrong separator leaves a quoted line break outside a cell's quotes.
        return ()
    body = get_body_rows(rows)
    width = len(body[0])
    number_share = sum(map(count_numbers, body)) / max(1, width * len(body))
    fitting = [row for row in rows.values() if len(row) == width]
    has_header = not count_numbers(fitting[0])
    if separator == " " and number_share <= 0.5 and len(rows[min(rows)]) == 1 and not has_header:
        return ()  # These spaces are inside cells, such as addresses.
    if width < 2 or separator == " " and not number_share:
        return ()
    if not number_share:
        return False, len(fitting)
    return True, separator == "\t", has_header, separator in ";|", number_share


def find_separator(lines: pd.Series, decimal: str | None) -> str:
    """Return the separator that best splits `lines` into names above rows of numbers."""
    scores = {s: score_separator(lines, s) for s in "\t;|, " if s in "".join(lines)}
    separator = max(filter(scores.get, scores), key=scores.__getitem__, default=ONE_COLUMN)
    # A line such as 150,50 is also a single number.
    marks = lines.str.strip().map(get_decimal_marks)
    first = (marks != "").idxmax()
    above, marks = lines[lines.index < first].tail(1), marks.loc[first:]
    if separator == ONE_COLUMN or not all(marks) or any(separator in line for line in above):
        return separator
    if len(above) and not decimal:
        raise ValueError(
            f"line {first}, {lines[first]!r:.60}, may be one number or several: pass "
            f"skip={first - 1} if it is under a title, or decimal=',' or decimal='.' for one column"
        )
    return ONE_COLUMN if decimal and all(decimal in mark for mark in marks) else separator
