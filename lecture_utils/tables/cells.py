"""Convert columns of strings to numbers, booleans, dates or text. The index is the line number."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable
from functools import lru_cache

import numpy as np
import pandas as pd

MISSING = {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "Null", "null", "<NA>"}
MISSING |= {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
# In a text column these may be categories. In a numeric column they are missing values.
MISSING_NUMBER = MISSING | {"-", "--", "–", "—", ".", "..", "None", "none", "na", "n.a.", "NAN"}
UNIT = r"%|[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF"
WITH_UNIT = re.compile(rf"([-+]?)({UNIT}) ?(.+)|(.+?) ?({UNIT})")
NUMBER = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}|\d+)([{mark}]\d*)?"
        rf"|[{mark}]\d+)([eE][-+]?\d+)?|[-+]?(?i:inf|infinity)",
        re.ASCII,
    )
    for mark, group in (".,", ",.")
}
MONTH = r"(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?)"
QUANTITY = re.compile(  # 12 kg, (20), <0.1; but not 1st, 9am or 3 May.
    r"[-+(<>~≈≤≥$€£ ]*(\d+([.,' ]\d{3})*([.,]\d+)?|\.\d+)"
    rf"(?![ -]?(st|nd|rd|th|(?i:[ap]m)|{MONTH})$)"
    r" ?(-|[^\d\s.,:/-][^\d\s]{0,11}|[a-z/]*m[23]|/[a-z]+)?"
)
CODE = re.compile(  # X, A17, PC 175, 12A, 7b, 3+, 18-25.
    r"[A-Z]{1,2}|[A-Za-z]\S*\d\S*|[A-Z][A-Z./]\S* .*\d|\d+([A-Z]{1,2}|[a-f]|\+|-\d+)"
)
DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/])\d\d?\2\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}"
    rf"|\d\d?[- ]{MONTH}[- ]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}})([ T]\d\d?:[\d:.]+)?"
    r"(?P<zone>( ?[AP]M)?(Z|[-+]\d\d:?\d\d| UTC)?)"
)
DATE_FORMATS = ["ISO8601", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]
SAMPLE_SIZE = 500  # Cells that decide whether a column is numeric. Bounds the cost on long text.


def split_unit(cell: str) -> tuple[str, str]:
    """Return the percent or currency symbol, if any, and the rest of `cell`."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-")
    if not (match := WITH_UNIT.fullmatch(cell)):
        return "", cell
    return (match[2], match[1] + match[3]) if match[2] else (match[5], match[4])


@lru_cache(maxsize=2**16)  # Layout detection tests each cell of the first rows many times.
def get_decimal_marks(cell: str) -> str:
    """Return the decimal marks under which `cell` is a number: "", ".", "," or ".,"."""
    digits = split_unit(cell)[1] if cell.strip("-0123456789.,") else cell
    return "".join([mark for mark, pattern in NUMBER.items() if pattern.fullmatch(digits)])


def count_numbers(cells: Iterable[str]) -> int:
    return sum(bool(get_decimal_marks(cell)) for cell in cells)


def infer_decimal_mark(columns: list[tuple[str, ...]], separator: str) -> str | None:
    """Return the file's decimal mark, or None if 1.234 and 1,234 each have two readings."""
    if proven := {get_decimal_marks(cell) for column in columns for cell in column} - {"", ".,"}:
        # Between commas, "1,2" may be a list, which proves nothing.
        return proven.pop() if len(proven) == 1 and separator not in proven else None
    # $1,200 and £1,200 have one reading, so they cast no doubt on the other columns.
    plain = [[c for c in cs if get_decimal_marks(c) and c[0] not in "$£"] for cs in columns]
    if separator == ";" or any("," in cell for column in plain for cell in column):
        return None  # Semicolons suggest a locale in which 1.234 is an integer.
    dotted = [[cell for cell in column if "." in cell] for column in plain]
    mixed = [cell for some, column in zip(dotted, plain) if some != column for cell in some]
    if separator == ",":  # No program writes the decimal 1.200 beside 950.
        return None if any(cell.endswith("0") for cell in mixed) else "."
    return "." if any(dotted) and not mixed else None


def convert_columns(
    cells: pd.DataFrame, text: Collection[str], decimal: str | None, inferred_mark: str | None
) -> pd.DataFrame:
    """Give each column its dtype. `decimal` is the user's mark, and `inferred_mark` the file's."""
    table = cells.copy(deep=False)
    for name, column in cells.items():
        if column.dtype.kind not in "iuf":
            codes, uniques = pd.factorize(column.to_numpy(na_value=""))  # Parse each value once.
            first_lines = column.index[~pd.Index(codes).duplicated()]
            strings = pd.Series(list(map(str.strip, uniques)), first_lines, object, name)
            is_number = name not in text and is_numeric(strings, codes)
            values = parse_numbers(strings, decimal, inferred_mark) if is_number else None
            values = parse_text(strings, name in text) if values is None else values
            table[name] = column = values.take(codes).set_axis(column.index)
        x = column.to_numpy() if column.dtype.kind == "f" else None
        if x is not None and x[0].is_integer() and ((x == x.round()) & (abs(x) < 2**53)).all():
            table[name] = column.astype("int64")  # So that 12.0 and $12 give the same dtype as 12.
    return table


def is_numeric(values: pd.Series, codes: np.ndarray) -> bool:
    """Whether numbers or quantities are half of the distinct `values`, or of `values[codes]`."""
    is_filled = ~values.isin(MISSING_NUMBER).to_numpy()
    for indices in codes[is_filled[codes]], np.flatnonzero(is_filled):
        sample = values.take(indices[:: len(indices) // SAMPLE_SIZE + 1])
        count = sum(bool(get_decimal_marks(cell) or QUANTITY.fullmatch(cell)) for cell in sample)
        if count and 2 * count >= len(sample):
            return True
    return not is_filled.any() and bool(values.isin(MISSING).all())


def describe_first(cells: pd.Series, mask: pd.Series) -> str:
    line = mask.idxmax()
    return f"line {line}, column {cells.name!r}, holds {cells[line]!r:.60}"


def parse_numbers(
    column: pd.Series, decimal: str | None, inferred_mark: str | None
) -> pd.Series | None:
    """Return `column` as numbers, or None if it holds codes. Refuse numbers mixed with text."""
    cells = column[~column.isin(MISSING_NUMBER)]
    marks = cells.map(get_decimal_marks)
    if (invalid := marks == "").any():
        are_codes = 2 * cells[invalid].map(CODE.fullmatch).count() > invalid.sum()
        if are_codes and all(map(str.isdigit, cells[~invalid])):
            message = f"{describe_first(cells, invalid)}, so the column is read as codes"
            warnings.warn(message, stacklevel=2)
            return None
        raise ValueError(
            f"{describe_first(cells, invalid)}, which is not a plain number. Leave a missing value "
            "empty, write negatives as -5, keep units in the column's name, and delete notes, "
            f"totals and second header rows. Or pass text=[{cells.name!r}] if the column is text, "
            "or skip=n for n lines above the header"
        )
    if all(map(str.isdigit, cells)) and max(map(len, cells), default=0) > 15:
        integers = pd.to_numeric(column, errors="coerce")  # A float keeps only 15 digits.
        return integers if integers.dtype.kind in "iu" else None
    parts = pd.DataFrame(map(split_unit, cells), cells.index, ["unit", "digits"], object)
    units, unit = parts["unit"], max(parts["unit"], default="")
    if (conflicts := (units != unit) & ((units != "") | (unit == "%"))).any():
        first, second = describe_first(cells, units == unit), describe_first(cells, conflicts)
        raise ValueError(f"{first}, but {second}: use one unit")
    if unit in ("$", "£") and cells.str.startswith(unit).any():
        inferred_mark = inferred_mark or "."  # $1,200 is twelve hundred.
    if unit not in ("", "%") and inferred_mark and inferred_mark in "".join(cells):
        inferred_mark = None  # Three decimals are rare in money, so €1.200 needs its own evidence.
    mark = choose_decimal_mark(cells, marks, decimal or inferred_mark)
    plain = str.maketrans(dict.fromkeys(".,'’ ") | {mark: "."})
    numbers = parts["digits"].map(lambda digits: digits.translate(plain)).astype(float)
    return numbers.reindex(column.index) / (100 if unit == "%" else 1)


def choose_decimal_mark(cells: pd.Series, marks: pd.Series, default: str | None) -> str:
    """Return the mark that `cells` prove (1,5 does, and 1,500 does not), or else `default`."""
    proven = set(marks) - {".,"}
    if len(proven) > 1:
        first, second = describe_first(cells, marks == "."), describe_first(cells, marks == ",")
        raise ValueError(f"{first}, but {second}: use one decimal mark throughout the column")
    if not proven and not default and re.search("[.,]", "".join(cells)):
        raise ValueError(
            f"{describe_first(cells, cells.str.contains('[.,]'))}, which may have a thousands "
            "separator or a decimal mark: pass decimal='.' or decimal=',' to say which mark is "
            "the decimal one, or save the file without thousands separators"
        )
    return proven.pop() if proven else default or "."


def parse_text(cells: pd.Series, as_text: bool) -> pd.Series:
    """Return `cells` as booleans, dates or strings."""
    missing = cells.isin(MISSING)
    words = cells[~missing]
    if all(re.fullmatch("[A-Z]{2}", word) for word in words):
        missing &= cells != "NA"  # Namibia, or North America.
    if not as_text and all(word.lower() in ("true", "false") for word in words):
        booleans = cells.str.lower() == "true"
        return booleans.astype("boolean").mask(missing) if missing.any() else booleans
    if not as_text and all((date := DATE.fullmatch(word)) and not date["zone"] for word in words):
        readings = [pd.to_datetime(words, format=f, errors="coerce") for f in DATE_FORMATS]
        readings = [dates for dates in readings if dates.notna().all()]
        if len(readings) == 1:  # 01/02/2024 has two readings, and stays a string.
            return readings[0].reindex(cells.index)
    return cells.mask(missing).astype("str")
