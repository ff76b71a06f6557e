"""What the fits accept, what they refuse, and how they name the fault."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from lecture_utils.fitting.linear import fit_linear
from lecture_utils.fitting.logistic import fit_logistic

ROWS = [[1, 0], [2, 1], [4, 0], [5, 1], [7, 1]]
Y = [1 + 2 * a - 3 * b for a, b in ROWS]


def frame():
    return pd.DataFrame(ROWS, columns=["age", "dose"], index=list("vwxyz"))


@pytest.mark.parametrize("method", ["momentum", "sgd"])
@pytest.mark.parametrize(
    "X",
    [
        ROWS,
        np.array(ROWS, dtype=np.uint8),
        np.asfortranarray(ROWS, dtype=float),
        np.repeat(np.array(ROWS, dtype=float), 2, axis=1)[:, ::2],
        np.array(ROWS, dtype=">f8"),
        [[Decimal(a), bool(b)] for a, b in ROWS],
        frame(),
        frame().astype({"age": "float32", "dose": bool}),
        frame().astype({"age": "Int64", "dose": "boolean"}),
    ],
)
def test_every_kind_of_table_gives_the_same_fit(X, method):
    fit = fit_linear(X, np.array(Y)[:, None], method)
    assert [fit.intercept, *fit.coef] == pytest.approx([1, 2, -3])
    assert fit.predict(X) == pytest.approx(Y)


def test_one_feature_needs_no_second_dimension():
    for x, name in ([0, 1, 2], "x1"), (range(3), "x1"), (pd.Series([0, 1, 2], name="t"), "t"):
        fit = fit_linear(x, (1, 3, 5))
        assert fit.names == [name]
        assert [*fit.predict([3, 4]), *fit.predict(10)] == pytest.approx([7, 9, 21])


@pytest.mark.parametrize("fit", [fit_linear, fit_logistic])
@pytest.mark.parametrize("method", ["momentum", "batch", "sgd", "minibatch"])
def test_inputs_are_left_alone(fit, method):
    X, y = np.array(ROWS, dtype=float), np.array([0.0, 1, 1, 0, 1])
    fit(X, y, method=method)
    assert X.tolist() == ROWS and y.tolist() == [0, 1, 1, 0, 1] and X.flags.writeable


@pytest.mark.parametrize("method", ["momentum", "sgd"])
@pytest.mark.parametrize(
    "cell, words",
    [
        (np.nan, "missing"),
        (None, "missing"),
        (pd.NA, "missing"),
        (-np.inf, "-inf is not a finite"),
        ("?", "'\\?' is text"),
        ("1.5", "'1.5' is text"),
        (pd.Timestamp("2020-01-01"), "not a finite real number"),
    ],
)
def test_a_bad_cell_is_refused_by_column_and_row(cell, words, method):
    rows = [list(row) for row in ROWS]
    rows[3][1] = cell
    with pytest.raises(ValueError, match=f"X, column 1, row 3: .*{words}"):
        fit_linear(rows, Y, method)
    with pytest.raises(ValueError, match=f"X, column 'dose', row y: .*{words}"):
        fit_linear(pd.DataFrame(rows, frame().index, frame().columns), Y, method)
    with pytest.raises(ValueError, match=f"y, row 3: .*{words}"):
        fit_linear(ROWS, [row[1] for row in rows], method)
    with pytest.raises(ValueError, match=f"X, column 1, row 3: .*{words}"):
        fit_linear(ROWS, Y).predict(rows)


@pytest.mark.parametrize(
    "X, y, words",
    [
        (ROWS, Y[:4], "X has 5 rows, but y has 4"),
        (ROWS, ROWS, "y must be one column"),
        ([], [], "X is empty"),
        (np.empty((5, 0)), Y, "X is empty"),
        (np.ones((5, 2, 2)), Y, "X must have rows and columns"),
        ([[1, 2], [3, 4], [5]], Y[:3], "X: row 2"),
        (["130.0", "-1e3", "?"], Y[:3], r"row 2: '\?' is text"),
        (None, Y, "X must be a list"),
        ("data.csv", Y, "X must be a list"),
        (np.array(ROWS) * 1j, Y, "column 0, row 0.*real"),
        (np.ma.masked_equal(ROWS, 4), Y, "column 0, row 2.*missing"),
        (np.arange(5).astype("datetime64[ns]"), Y, "column 0, row 0"),
        (frame().astype("Int64").replace(4, pd.NA), Y, "column 'age', row x.*missing"),
        (frame(), pd.Series(Y, list("zyxwv")), "X's row v would be paired with y's row z"),
        ([1e-310, 0, 2e-310], Y[:3], "column 0 .* too extreme"),
        (np.array(ROWS) * 1e-200, np.array(Y) * 1e200, "change the units"),
        (np.array(ROWS) * 1e200, np.array(Y) * 1e-200, "change the units"),
    ],
)
def test_tables_that_cannot_work(X, y, words):
    with pytest.raises((ValueError, TypeError), match=words):
        fit_linear(X, y)


@pytest.mark.parametrize(
    "setting",
    [
        {"method": "newton"},
        {"epochs": -1},
        {"epochs": 2.5},
        {"epochs": 5, "method": "exact"},
        {"step": 0},
        {"step": "0.1"},
        {"step": lambda k: -1},
        {"step": lambda k: np.nan, "method": "sgd"},
        {"batch_size": 0, "method": "minibatch"},
        {"batch_size": 4, "method": "batch"},
        {"seed": -1},
        {"sampling": "random"},
        {"schedule": None},
    ],
)
def test_a_bad_setting_is_refused_by_name(setting):
    with pytest.raises((ValueError, TypeError), match=next(iter(setting))):
        fit_linear(ROWS, Y, **setting)


def test_predict_matches_columns_by_name():
    fit = fit_linear(frame(), Y)
    assert fit.predict(frame().assign(note="text")[["note", "dose", "age"]]) == pytest.approx(Y)
    with pytest.raises(ValueError, match="column named 'dose'"):
        fit.predict(frame().rename(columns={"dose": "Dose"}))
    with pytest.raises(ValueError, match="the fit has 2"):
        fit.predict([1, 0])


@pytest.mark.parametrize("fit", [fit_linear, fit_logistic])
def test_gaps_dropped_from_each_column_apart_are_refused(fit):
    table = pd.DataFrame({"x": [1, None, 3, 4, 5, 6], "y": [0, 1, 1, None, 0, 1]})
    with pytest.raises(ValueError, match=r"row 2 would be paired with y's row 1.*y.to_numpy\(\)"):
        fit(table.x.dropna(), table.y.dropna())
    assert fit(table.x.dropna(), table.y.dropna().to_numpy()).status == "converged"


def test_a_fit_on_one_series_does_not_predict_from_another():
    fit = fit_linear(frame().age, [3, 5, 9, 11, 15])
    with pytest.raises(ValueError, match="named 'age', but has \\['dose'\\].*to_numpy"):
        fit.predict(frame().dose)
    assert fit.predict(frame().dose.to_numpy()) == pytest.approx([1, 3, 1, 3, 3])
    assert fit.predict(frame().age) == pytest.approx(fit.predict(frame()))


def test_column_names_stay_text():
    X = frame().set_axis(["<b>a</b>", "$x$"], axis=1).assign(**{"<i>": 1})
    page = fit_linear(X, Y)._repr_html_()
    assert "&lt;b&gt;a" in page and "<i>" not in page and "$x$" not in page


def test_a_plain_fit_imports_nothing_heavy():
    script = (
        "import sys; from lecture_utils import fit_linear; fit_linear([0, 1], [1, 3]);"
        "print(*{'numba', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
