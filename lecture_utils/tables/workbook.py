"""Convert a sheet of an xlsx workbook to tab-separated text, so that one reader serves both."""

import csv
import io
import re
import warnings
import zipfile
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from .cells import count_numbers
from .lines import HEAD_ROWS

MAX_CELLS = 20_000_000  # About as many as the largest text file holds.
MERGED_RANGE = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def convert_sheet(content: bytes, name: str | None, max_bytes: int) -> bytes:
    """Return the sheet called `name`, or else the first visible sheet that has numbers."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > max_bytes:
            raise ValueError(f"unpacked, the workbook is too large: over {max_bytes / 1e6:g} MB")
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about styles.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            if name is not None and name not in book.sheetnames:
                raise ValueError(f"there is no sheet {name!r}, only {book.sheetnames}")
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs record a wrong size.
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = [book[name]] if name else list(filter(has_numbers, visible)) or visible[:1]
            rows = read_sheet(sheets[0], archive)
    except ValueError:
        raise
    except Exception as error:  # A damaged archive can fail in any layer of zip, zlib and XML.
        raise ValueError(f"not a readable xlsx workbook ({error}): save it as CSV") from None
    if len(sheets) > 1:
        first, second = sheets[0].title, sheets[1].title
        warnings.warn(f"sheet {first!r} is read; pass sheet={second!r} for the next", stacklevel=3)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(rows or [[]])
    return text.getvalue().encode()


def read_sheet(sheet: Any, archive: zipfile.ZipFile) -> list[list[str]]:
    """Return rows of equal length. A cell merged down a column is copied to each of its rows."""
    rows, width = [], 0
    for values in sheet.values:
        rows.append(list(map(format_cell, values)))
        width = max(width, len(values))
        if width * len(rows) > MAX_CELLS:
            raise ValueError(f"the sheet spans more than {MAX_CELLS:,} cells")
    for row in rows:
        row += [""] * (width - len(row))
    # openpyxl lists merged cells only if it holds the whole workbook in memory.
    for span in MERGED_RANGE.findall(archive.read(sheet._worksheet_path)):
        left, top, _, bottom = range_boundaries(span.decode())
        for row in rows[top:bottom]:
            row[left - 1 : left] = rows[top - 1][left - 1 : left]
    return rows


def has_numbers(sheet: Any) -> bool:
    head = sheet.iter_rows(max_row=HEAD_ROWS, values_only=True)
    return sum(count_numbers(map(format_cell, filter(None, row))) > 0 for row in head) >= 2


def format_cell(value: Any) -> str:
    cell = "" if value is None else str(value).replace("\r", "").replace("\n", " ")
    # With a fourth decimal, the float 1.234 cannot be read as an integer.
    return cell + "0" if isinstance(value, float) and cell[-4:-3] == "." else cell
