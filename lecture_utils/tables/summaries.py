"""Find the rows that summarise other rows, such as totals and means. They are not examples."""

import re
import string
from collections.abc import Collection
from functools import cache

import numpy as np
import pandas as pd

WORDS = {
    "sum": "total totals totale totaal totalt subtotal subtotals sum suma soma somma somme summa "
    "summe gesamt insgesamt gesamtergebnis zwischensumme ergebnis all overall итого 合計 合计 总计",
    "mean": "mean average avg mittelwert durchschnitt moyenne media média promedio gemiddelde "
    "среднее 平均 平均值",
    "median": "median médiane mediana",
    "std": "sd std stdev stddev deviation standardabweichung",
    "var": "var variance",
    "min": "min minimum",
    "max": "max maximum",
    "count": "n count anzahl",
}
STATISTICS = {word: statistic for statistic, words in WORDS.items() for word in words.split()}
PUNCTUATION_TO_SPACE = str.maketrans(dict.fromkeys(string.punctuation, " "))
RATINGS = {"poor", "bad", "low", "fair", "good", "high", "excellent"}  # Average is one of them.
# Inside a table, a rating or a missing name often holds the mean by coincidence.
DATA_LABEL = re.compile(r"(?i)(above |below )?average|media|")
MIN_TERMS = 4  # A sum of fewer numbers is often a coincidence, as in 10, 20, 30.


def get_statistics(label: str) -> set[str]:
    words = label.lower().translate(PUNCTUATION_TO_SPACE).split()
    return {STATISTICS[word] for word in STATISTICS.keys() & words}


def find_labels(cells: pd.DataFrame) -> pd.Series:
    """Return the cells that name a statistic, from the first column of strings that has any."""
    for _, column in cells.select_dtypes(object).items():
        # One word that ends in a digit, such as N-17, is an ID.
        values = {v for v in column.dropna().tolist() if not v[-1].isdigit() or " " in v}
        if get_statistics(" ".join(values)):  # Faster than a search of each cell.
            if RATINGS.intersection(value.strip().lower() for value in values):
                values = {value for value in values if not DATA_LABEL.fullmatch(value.strip())}
            return column[column.isin(list(filter(get_statistics, values)))]
    return pd.Series(dtype=object)


def find_summaries(table: pd.DataFrame, labels: pd.Series, keep: Collection[int]) -> list[int]:
    """Return the lines whose numbers confirm their label, or else a last line that is a sum."""
    numbers = table.select_dtypes("number")
    if table.columns[0] not in numbers:
        labels = labels.combine_first(pd.Series("", table.index[table.iloc[:, 0].isna()]))
    labels = labels.drop(keep, errors="ignore").sort_index()
    if len(labels) and numbers.size and (lines := confirm_labels(numbers, labels)):
        return lines
    return [int(table.index[-1])] if table.index[-1] not in keep and ends_with_sum(numbers) else []


def confirm_labels(numbers: pd.DataFrame, labels: pd.Series) -> list[int]:
    """Return the lines of each label whose rows all hold the statistic that it names."""
    x, is_data = numbers.to_numpy(float), ~numbers.index.isin(labels.index)
    bounds = [-1, *np.flatnonzero(~is_data), len(x)]
    top, bottom = is_data.argmax(), len(x) - is_data[::-1].argmax()

    @cache
    def aggregate(statistic: str) -> list[np.ndarray]:
        # A grand total excludes subtotals, but it includes a firm that is called Total.
        scopes = numbers[is_data], numbers.iloc[top:bottom]
        return [rows.agg(statistic).to_numpy(float) for rows in scopes if is_data.sum() > 1]

    def is_confirmed(k: int) -> bool:
        label, (previous, index, following) = labels.iloc[k].strip(), bounds[k : k + 3]
        statistics = get_statistics(label) or {"sum", "mean", "std"}
        if top <= index < bottom and DATA_LABEL.fullmatch(label):
            statistics = set() if label else {"sum"}
        expected = [values for statistic in statistics for values in aggregate(statistic)]
        for group in x[previous + 1 : index], x[index + 1 : following]:  # The rows of a subtotal.
            total, count = np.nansum(group, axis=0), np.isfinite(group).sum(axis=0)
            subtotals = {"sum": total, "mean": total / np.maximum(count, 1)}
            expected += [subtotals[s] for s in statistics & subtotals.keys() if len(group) > 1]
        if not any(matches_rounded(x[index], values) for values in expected):
            return False
        is_alone = (~is_data[max(index - 1, 0) : index + 2]).sum() == 1
        if is_alone and statistics <= {"min", "max", "count"}:  # A person called Max may tie.
            filled = x[:, ~np.isnan(x[index])]
            return filled.shape[1] > 1 and (filled == filled[index]).all(axis=1).sum() == 1
        return True

    groups = [ks for ks in labels.groupby(labels).indices.values() if all(map(is_confirmed, ks))]
    return sorted(int(labels.index[k]) for group in groups for k in group)


def matches_rounded(row: np.ndarray, expected: np.ndarray) -> bool:
    """Whether each number in `row` is `expected` rounded: for an integer, by at most 2%."""
    row, expected = row[~np.isnan(row)], expected[~np.isnan(row)]
    shown = [np.format_float_positional(x, 14, fractional=False, trim="-") for x in row]
    decimals = np.array([len(digits.partition(".")[2]) for digits in shown])
    tolerance = np.where(decimals, 0.501 * 0.1**decimals, np.minimum(0.501, 0.02 * abs(row)))
    return bool(row.any() and np.isclose(expected, row, 1e-12, tolerance).all())


def ends_with_sum(numbers: pd.DataFrame) -> bool:
    """Whether the last row is the exact sum of MIN_TERMS or more others, in every column."""
    if numbers.size and np.isnan(numbers.iat[-1, 0]):  # A total has no year or ID.
        numbers = numbers.iloc[:, 1:]
    columns = (column.to_numpy(float) for _, column in numbers.items())
    is_sum = all(np.isclose(np.nansum(x[:-1]), x[-1], 1e-12, 0) for x in columns)
    return is_sum and bool(((numbers.iloc[:-1].abs() > 0).sum() >= MIN_TERMS).any())
