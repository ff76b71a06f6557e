"""Find the row that names the columns."""

import numpy as np

from .cells import MISSING_NUMBER, count_numbers, get_decimal_marks
from .lines import Rows, get_body_rows

YEARS = set(range(1800, 2101))


def is_name(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not get_decimal_marks(cell)


def find_header(rows: Rows, header: bool | None) -> tuple[list[str], int]:
    """Return the column names, if any, and the last line before the data."""
    columns = list(zip(*get_body_rows(rows)))
    used = [i for i, column in enumerate(columns) if any(column)] or [0]
    numeric = [i for i in used if count_numbers(columns[i]) > sum(map(is_name, columns[i]))]
    cells = {n: [row[i] for i in numeric if i < len(row)] for n, row in rows.items()}
    # A title fills at most half of the columns. The first name is often empty, so it always counts.
    filled = {n: 1 + sum(map(bool, row[used[0] + 1 :])) for n, row in rows.items()}
    wide = [n for n in rows if 2 * filled[n] > len(used) and not any(rows[n][len(columns) :])]
    full = [n for n in wide if len(rows[n]) > used[-1]] or list(rows)
    first = next((n for n in full if 2 * count_numbers(cells[n]) > len(numeric)), full[0])
    candidates = [n for n in wide if n < first and not count_numbers(cells[n])]
    candidates = [n for n in candidates if any(map(is_name, cells[n])) or not rows[n][0]]
    complete = [n for n in candidates if n in full and all(rows[n][i] for i in numeric if i)]
    first = next((n for n in full if count_numbers(cells[n]) and not candidates), first)
    following = next((cells[n] for n in rows if n > first), [])
    is_header = classify_row(rows[first][0], cells[first], following) if numeric else True
    if header is not False and (complete or candidates and not is_header):
        # The first candidate is the header, unless an empty line separates it from a later one.
        line = max(complete or candidates, key=lambda n: n - 1 not in rows and n + 1 in rows)
        return rows[line], line
    if header is None and is_header is None:
        raise ValueError(
            f"line {first}, {rows[first]!r:.60}, may be column names or data: pass header=True or "
            "header=False, or give the columns names in words"
        )
    if is_header if header is None else header:
        return rows[first], first
    above = rows.get(first - 1, [])
    if header is None and 1 < sum(map(is_name, above)) == len(above) != len(rows[first]):
        return above, first - 1  # It has the wrong number of names, so the rows will be refused.
    return [], next((n for n in rows if count_numbers(cells[n])), first) - 1


def classify_row(corner: str, cells: list[str], following: list[str]) -> bool | None:
    """Return whether the `cells` in the numeric columns are names, or None if it is ambiguous."""
    numbers, next_numbers = parse_integers(cells), parse_integers(following)
    steps, has_name = set(np.diff(numbers)), any(map(is_name, cells))
    if numbers and YEARS.issuperset(numbers):
        is_series = len(steps) == 1 and 0 < abs(min(steps)) <= 10 if steps else has_name
        if is_series and YEARS.isdisjoint(next_numbers):
            return True
        if is_series or not YEARS.issuperset(next_numbers or [0]):
            return None
    is_count = len(steps) == 1 and min(steps) > 0 and set(np.diff(next_numbers)) != steps
    is_count = is_count and (not corner or len(numbers) > 2 and (corner == "0" or is_name(corner)))
    return None if has_name or is_count else False


def parse_integers(cells: list[str]) -> list[float]:
    """Return the numbers among `cells` if all are integers, or else []."""
    numbers = list(filter(get_decimal_marks, cells))
    return list(map(float, numbers)) if all(map(str.isdecimal, numbers)) else []


def has_row_names(rows: Rows, first_line: str, separator: str) -> bool:
    """Whether `rows` start as in R's write.table: with a quoted name, or with their number."""
    starts = [row[0] for row in rows.values()]
    are_numbered = separator != "," and starts == [str(n + 1) for n in range(len(starts))]
    are_named = first_line.startswith('"') and len(set(starts)) == len(starts)
    return (are_numbered or are_named) and any(row[-1] for row in rows.values())
