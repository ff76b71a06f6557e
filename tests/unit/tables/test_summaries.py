"""Summary rows are left out with a warning, and every other row is data."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from benchmarks.tables import generate_houses
from lecture_utils import cities, health_visits, penguins
from lecture_utils.tables.reader import parse_table

pytestmark = pytest.mark.filterwarnings("error")

SHOPS = pd.DataFrame(
    {
        "shop": list("abcdef"),
        "area": [31.5, 120.4, 77.2, 54.9, 210.3, 95.8],
        "sales": [412.6, 903.1, 1288.7, 240.2, 655.4, 730.9],
    }
)
LABELS = {
    "sum": "Total",
    "mean": "Mean",
    "median": "Median",
    "std": "SD",
    "max": "Max",
    "min": "Min",
    "count": "Count",
}


def read_text(table, **options):
    text = table if isinstance(table, str) else table.to_csv(index=False)
    return parse_table(text.encode(), "t.csv", **options)


def insert_summaries(table, index, **labels):
    rows = table.iloc[:, 1:].agg(list(labels)).round(2)
    rows.insert(0, table.columns[0], list(labels.values()))
    return pd.concat([table[:index], rows, table[index:]])


def assert_left_out(source, expected, line):
    with pytest.warns(UserWarning, match=rf"line {line}\b"):
        pd.testing.assert_frame_equal(read_text(source), expected)


@pytest.mark.parametrize("index", [0, 6])
@pytest.mark.parametrize(
    "labels",
    [
        {"sum": "Total", "max": "Max"},
        {"mean": "Average"},
        {"max": "Max"},
        {"sum": "Summe:"},
        {"mean": None, "std": None},
        LABELS,
    ],
)
def test_summaries_at_either_end_are_left_out(index, labels):
    assert_left_out(insert_summaries(SHOPS, index, **labels), SHOPS, index + 2)


@pytest.mark.parametrize(
    "labels", [{"sum": "Total"}, {"mean": "Mean"}, {"std": "SD"}, {"sum": None}]
)
def test_summaries_inside_a_table_are_left_out(labels):
    assert_left_out(insert_summaries(SHOPS, 3, **labels), SHOPS, 5)


@pytest.mark.parametrize(
    "footer", ["Average,98,705", "TOTAL (6 shops),,4231", "Total,590.1,4230.9\n---\nSource: us,,"]
)
def test_rounded_and_partial_summaries_are_left_out(footer):
    assert_left_out(SHOPS.to_csv(index=False) + footer, SHOPS, 8)


@pytest.mark.parametrize("label", ["N Total", "Subtotal", "North Average", None])
@pytest.mark.parametrize("index", [0, 3])
def test_subtotals_and_their_grand_total_are_left_out(label, index):
    statistic = "mean" if label == "North Average" else "sum"
    groups = [insert_summaries(g, index, **{statistic: label}) for g in (SHOPS[:3], SHOPS[3:])]
    total = insert_summaries(SHOPS, 6, sum="Grand Total").tail(1)
    assert_left_out(pd.concat([*groups, total]), SHOPS, index + 2)


@pytest.mark.parametrize("name", ["Max", "Total", "Average", None])
def test_a_summary_includes_a_row_whose_name_is_a_statistic(name):
    shops = SHOPS.assign(shop=SHOPS["shop"].replace("c", name))
    assert_left_out(insert_summaries(shops, 6, mean="Mean"), shops, 8)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("firm,x,y\na,5,-40\nb,-7,31\nc,3,12\nTotal,1,3", 5),
        ("day,x\n2024-01-30,1\n2024-01-31,2\nMean,1.5", 4),
        ("who,x\nAna,91%\nBen,68%\nCho,77%\nClass average,78.67%", 5),
        ("self,x\na,1\nb,2\nTotal,3", 4),
        ("year,x\n2023,5\n2024,6\nTotal,11", 4),
        ("price,item\n$5,a\n$6,b\n$11,Total", 4),
        ("x,y\n0.1,5\n0.2,6\n0.3,1\n0.7,2\n1.3,14", 6),
        ("year,x\n2021,5\n2022,6\n2023,1\n2024,2\n,14", 6),
        ("shop,x,y\na,1,5\nb,2,6\nc,3,\nd,7,2\nYhteensä,13,13", 6),
    ],
)
def test_a_last_summary_row_does_not_affect_the_other_rows(text, line):
    assert_left_out(text, read_text(text.rpartition("\n")[0]), line)
    assert line == text.count("\n") + 1


@pytest.mark.parametrize("label", ["Total", "Yhteensä"])
def test_the_warning_names_the_option_that_keeps_the_row(label):
    table = insert_summaries(SHOPS, 6, sum=label)
    with pytest.warns(UserWarning, match=r"keep=\[8\]"):
        read_text(table)
    assert len(read_text(table, keep=[8])) == 7


def test_an_unconfirmed_label_in_a_numeric_column_is_refused():
    with pytest.raises(ValueError, match="line 4.*'Total'"):
        read_text("x,y\n1,5\n2,6\nTotal,12")


@pytest.mark.parametrize(
    "text",
    [
        "height,weight\n185,80\n190,95\n165,60\n175,75\n190,95",
        "size,price\n2500,380000\n2500,380000\n2500,390000\n800,150000",
        "rating,price\nPoor,10\nAverage,14\nGood,21\nExcellent,33",
        "rating,price\nPoor,10\nAverage,20\nGood,30",
        "rating,x\nAverage,5\nGood,9\nPoor,1\nAverage,6",
        "rating,x\nAverage,20\nGood,30\nPoor,10",
        "rating,x\nAwful,10\nAverage,20\nGreat,30",
        "rating,x\nAwful,1\nGreat,4\nAverage,3",
        "firm,x\nBP,5\nEni,9\nTotal,7",
        "who,age,height\nAnn,31,170\nBo,25,181\nMax,44,193",
        "who,age,height\nAnn,31,181\nBo,25,170\nMax,31,181",
        "who,x\nAnn,4\nMax Lee,5\nBo,5\nCy,1\nMin Ho,1\nDi,3",
        "who,x\nAnn,4\n,5\nBo,6",
        "state,x,y\nND,3,5\nNE,9,1\nSD,4,7",
        "film,x\nMean Girls,7\nTotal Recall,8\nUp,9",
        "n,x\nTotal,1\nMen,2\nTotal,3",
        "x,y\n1,10\n2,20\n3,30\n6,60",
        "x,y\n1,1\n0,0\n0,0\n0,0\n1,1",
        "x,y\n1,5\n2,6\n3,1\n7,2\n13,15",
        "shop,x,y\na,1,5\nb,2,6\nc,9,1\nRange,8,5",
        "shop,kind\na,x\nTotal,y\n,z",
    ],
    ids=lambda text: ascii(text[-24:]),
)
def test_every_other_row_is_data(text):
    assert len(read_text(text)) == text.count("\n")


def test_real_tables_are_read_whole():
    loaders = datasets.load_iris, datasets.load_wine, datasets.load_diabetes, datasets.load_linnerud
    tables = [penguins(), cities(), health_visits(), *(f(as_frame=True).frame for f in loaders)]
    assert [len(read_text(table)) for table in tables] == [len(table) for table in tables]


def test_small_tables_of_round_repeated_and_correlated_numbers_are_read_whole():
    rng = np.random.default_rng(0)
    for _ in range(100):
        table = generate_houses(rng)
        pd.testing.assert_frame_equal(read_text(table), table)
