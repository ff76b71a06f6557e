import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecture_utils.tables import reader
from lecture_utils.tables.reader import parse_table, read_table

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "name,height,count\nJosé,1.75,3\nZoë,-1.5,1200\nAnn,1.125,7\n"
EXPECTED = {"name": ["José", "Zoë", "Ann"], "height": [1.75, -1.5, 1.125], "count": [3, 1200, 7]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [list(EXPECTED), *zip(*EXPECTED.values())]
LONG_BODY = "".join(f"{i},{i % 7}.5\n" for i in range(300))  # Longer than the sampled head.


def parse_text(text, /, **options):
    return parse_table(text.encode() if isinstance(text, str) else text, "t.csv", **options)


def to_lists(table):
    return {name: [None if pd.isna(x) else x for x in table[name]] for name in table}


def make_workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": " " + CLEAN.replace(",", "  ").replace("\n", " \n  \n "),
    "spaces under a title": "Heights of the class of 2024\n" + CLEAN.replace(",", " "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "spaces under one word": "Heights\n" + CLEAN.replace(",", " "),
    "numpy header": "# " + CLEAN.replace(",", " "),
    "spaces round cells": CLEAN.replace(",", " , "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "typographic minus": CLEAN.replace("-", "−"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Heights, 2024\n\n" + CLEAN,
    "padded title": "Heights,,\nRows,3,\n,,\n" + CLEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "group names": "who,what,\n" + CLEAN,
    "empty last column": CLEAN.replace("\n", ",\n"),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("count,", "count"),
    "comments": "# by Ann, May\n#\n" + CLEAN.replace("Zoë", "# again, 3, 4\n##\nZoë") + "# end",
    "a long preamble": "# note\n" * 500 + CLEAN,
    "ruled lines": CLEAN.replace("José", "----,---,---\nJosé") + '=====\n"-","-","-"\n—,—,—\n',
    "markdown": "".join(f"| {row.replace(',', ' | ')} |\n" for row in CLEAN.split()).replace(
        "| José", "|:--|--:|--:|\n| José"
    ),
    "code fence": f"```csv\n{CLEAN}```",
    "footnotes": CLEAN + "\n* provisional,,\nSource: ONS, 2024\nAll heights are in metres,,\n",
    "money": CLEAN.replace(",3", ",$3").replace("1200", '"$1,200"'),
    "money after the number": EUROPEAN.replace("1200", "1.200\xa0€").replace(";7", ";7 €"),
    "percentages": "name,height,count\nJosé,175%,3\nZoë,-150%,1200\nAnn,112.5 %,7\n",
    "workbook": make_workbook(data=ROWS),
    "workbook with notes": make_workbook(notes=[["Read me"]], data=[["Title"], [], *ROWS]),
    "workbook with margins": make_workbook(data=[[], *([None, *row] for row in ROWS)]),
    "workbook of text": make_workbook(data=[line.split(";") for line in EUROPEAN.split()]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_of_saving_gives_the_same_table(variant):
    pd.testing.assert_frame_equal(parse_text(VARIANTS[variant]), pd.DataFrame(EXPECTED))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2\n3,4", {"column 1": [1, 3], "column 2": [2, 4]}),
        (
            "1,,\n3,4,5\n6,7,8",
            {"column 1": [1, 3, 6], "column 2": [None, 4, 7], "column 3": [None, 5, 8]},
        ),
        (
            '1. ?\t"a b"\n2. 5\t"c"',
            {"column 1": [1, 2], "column 2": [None, 5], "column 3": ["a b", "c"]},
        ),
        ("Ann Lee,5\nBo Ray,6", {"column 1": ["Ann Lee", "Bo Ray"], "column 2": [5, 6]}),
        ("land,2019,2020\nUK,1,2.5", {"land": ["UK"], "2019": [1], "2020": [2.5]}),
        ("1990,2001\n1985,1999", {"column 1": [1990, 1985], "column 2": [2001, 1999]}),
        (",x\n0,5\n1,6", {"column 1": [0, 1], "x": [5, 6]}),
        ("x,x\n1,2", {"x": [1], "x (2)": [2]}),
        ("x\n1\nNA\n\n3", {"x": [1, None, 3]}),
        (
            "Heights and weights\n150,50,1\n160,62,4",
            {"column 1": [150, 160], "column 2": [50, 62], "column 3": [1, 4]},
        ),
        ('x,disk\n1,3 " a\n2,5 " b', {"x": [1, 2], "disk": ['3 " a', '5 " b']}),
        ("x,y\n1,2\n\xa0\n3,4", {"x": [1, 3], "y": [2, 4]}),
        ('x,y\n1,"£1,200"\n2,£950', {"x": [1, 2], "y": [1200, 950]}),
        ("Ann 5\nBob 6", {"column 1": ["Ann", "Bob"], "column 2": [5, 6]}),
        ("x,y,\n1,2\n3,5", {"x": [1, 3], "y": [2, 5]}),
        ("x,y\n1,1.125\n2,3", {"x": [1, 2], "y": [1.125, 3]}),
        ("x,fuel\n1,€1.859\n2,€1.90", {"x": [1, 2], "fuel": [1.859, 1.9]}),
        ('x,y\n"1,2","$1,200"\n3,$950', {"x": [1.2, 3], "y": [1200, 950]}),
        ('x,y\n1.234,"$1,200"\n2.345,-$5', {"x": [1.234, 2.345], "y": [1200, -5]}),
        ("x,y\n1.234,2.345", {"x": [1.234], "y": [2.345]}),
        ("x,y\n1,?\nNA,NA\n-,2", {"x": [1, None, None], "y": [None, None, 2]}),
        ("full name\nAnn Lee\nBo Ray", {"full name": ["Ann Lee", "Bo Ray"]}),
        ("home\n1 High St\n2 Low Rd", {"home": ["1 High St", "2 Low Rd"]}),
        ("who,home\nAnn,1 High St", {"who": ["Ann"], "home": ["1 High St"]}),
        ("x,tags\n1,a;b\n2,c;d", {"x": [1, 2], "tags": ["a;b", "c;d"]}),
        ('x,note\n1,"a\nb"\n\n2,', {"x": [1, 2], "note": ["a\nb", None]}),
        ("x,cure\n1,None\n2,Pill\n3,NA", {"x": [1, 2, 3], "cure": ["None", "Pill", None]}),
        ("land,x\nNA,1\nFR,2", {"land": ["NA", "FR"], "x": [1, 2]}),
        ("id,rank\nA01,1st\nB17,2nd", {"id": ["A01", "B17"], "rank": ["1st", "2nd"]}),
        ("id,x\n9007199254740993,1", {"id": [9007199254740993], "x": [1]}),
        ("ok,x\nTRUE,1\nfalse,2\n,4", {"ok": [True, False, None], "x": [1, 2, 4]}),
        ("day,x\n2024-01-31,1", {"day": [datetime.datetime(2024, 1, 31)], "x": [1]}),
        ("day,x\n31/01/2024,1", {"day": [datetime.datetime(2024, 1, 31)], "x": [1]}),
        ("day,x\n01/02/2024,1", {"day": ["01/02/2024"], "x": [1]}),
        ("v,day,at\n1.2.3,3 May,9am", {"v": ["1.2.3"], "day": ["3 May"], "at": ["9am"]}),
        ("x,y\n1.5,2000\n3.75,−4500", {"x": [1.5, 3.75], "y": [2000, -4500]}),
        ("by,Ann,\nland,2019,2020\nUK,1,2", {"land": ["UK"], "2019": [1], "2020": [2]}),
        ("x,y\n1,\n2,", {"x": [1, 2], "y": [None, None]}),
        (
            "My data\n\n1\tAnn Lee\n2\tBo Ray",
            {"column 1": [1, 2], "column 2": ["Ann Lee", "Bo Ray"]},
        ),
        (",ok\n0,true\n1,false", {"column 1": [0, 1], "ok": [True, False]}),
        ("# x,y\n1,2", {"x": [1], "y": [2]}),
        ("#,hue\n1,#ff0000\n#N/A,#00ff00", {"#": [1, None], "hue": ["#ff0000", "#00ff00"]}),
        ('x,note\n1,"a\n# b\n---\nc"', {"x": [1], "note": ["a\n# b\n---\nc"]}),
        ("who,x\nAnn,1\nZed Lee,", {"who": ["Ann", "Zed Lee"], "x": [1, None]}),
        ("when,x\n2024Q2,1\n2024Q3,2", {"when": ["2024Q2", "2024Q3"], "x": [1, 2]}),
        ("x\ty\n1\t1.950\n2\t12.500", {"x": [1, 2], "y": [1.95, 12.5]}),
        ('"x" "y"\n"Mazda RX4" 21 "a b"', {"column 1": ["Mazda RX4"], "x": [21], "y": ["a b"]}),
        ("x\ty\n1\t5\t6\n2\t7\tNA", {"column 1": [1, 2], "x": [5, 7], "y": [6, None]}),
        (f"id,x\n{2**53 + 1},1\n\n{2**53},2", {"id": [2**53 + 1, 2**53], "x": [1, 2]}),
        (f"id,x\n{2**53 + 1},1\n,2", {"id": [str(2**53 + 1), None], "x": [1, 2]}),
        (f"id\n{10**22 + 1}\n{10**22}", {"id": [str(10**22 + 1), str(10**22)]}),
        ("x,y\n1,2\nSource: a\nNote: b", {"x": [1], "y": [2]}),
        ('x,y\n1,2\n# say,"hi\n3,4\n# bye"', {"x": [1, 3], "y": [2, 4]}),
        ('x,note\n1,say "hi\n2,bye"', {"x": [1, 2], "note": ['say "hi', 'bye"']}),
        ('note,x\n"a,",1\n"b, ""c""",2\n"",4', {"note": ["a,", 'b, "c"', None], "x": [1, 2, 4]}),
        ("# of cars,x\n1,2", {"# of cars": [1], "x": [2]}),
    ],
)
def test_ordinary_files_are_read_as_written(text, expected):
    assert to_lists(parse_text(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("land,2019,2020\n", "no rows"),
        ("x,y\n1,5 kg\n2,6 kg", "line 2, column 'y', holds '5 kg'.*units"),
        ("x,y\n1,5\n\n2,about 6\n3,7", "line 4, column 'y', holds 'about 6'"),
        ("x\n" + "0\n1\n" * 5 + "lost\nlate\nill", "line 12.*'lost'"),
        ('x\n1.5\n"2,5"\n3', "line 2.*line 3.*one decimal mark"),
        ("x,y\n1,12%\n2,7", "line 2.*'12%'.*line 3.*one unit"),
        ("x,y\n1,$5\n2,€6", "line 3.*line 2.*one unit"),
        ("x,y\n1,2\n3,4\nAnn", "line 4.*1 cell"),
        ("x y\n1 2\n3 5\n4 9\nSource: my own lab", "line 5.*4 cells"),
        ("x,y\n" + "1," * 600_000, "line 2 is longer"),
        ("x,y\n1,2\n3,4\nSource: a, b, c", "line 4.*3 cells"),
        ("x,y\n1,(5)\n2,6", "line 2.*negatives"),
        ("x,y\ns,kg\n1,5\n2,6", "line 2.*second header"),
        ("x;y\n1;1.5\n2;2,5", "line 2.*'1.5'.*line 3.*'2,5'"),
        ("x,y\n1,5,2,5\n3,5,4,5", "line 2.*4 cells"),
        ("x,y\n1,2,5\n3,4,5", "line 2.*3 cells"),
        ("x y z\n1 2 3\n4 6\n7 8 9", "line 3.*2 cells"),
        ('x,y\n1,2\n3,"4\n5,6', "line 3.*quote"),
        (f"x,y\n{LONG_BODY}7\n", "line 302.*1 cell"),
        (f"x,y\n{LONG_BODY}7,8,9\n", "line 302.*3 cells"),
        (f"x,y\n{LONG_BODY}7,oops\n", "line 302.*'oops'"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "not plain text"),
        (make_workbook(data=ROWS)[:-40], "not a readable xlsx"),
        (make_workbook(data=[["x", "y"], [1.5, "1,234"]]), "line 2.*decimal="),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_refusal_names_the_file_and_the_cause(text, cause):
    with pytest.raises(ValueError, match=f"(?s)^t.csv: .*{cause}"):
        parse_text(text)


@pytest.mark.parametrize(
    ("text", "options", "last_column"),
    [
        ('x,y\n1,"1,234"', {"decimal": "."}, [1234]),
        ('x,y\n1,"1,234"', {"decimal": ","}, [1.234]),
        ('x,y\n"1,2",1.234', {"decimal": "."}, [1.234]),
        ("x;y\n1;1.234", {"decimal": ","}, [1234]),
        ("x\ty\n1\t950\n2\t12.500", {"decimal": ","}, [950, 12500]),
        ("x y\n" + "1 950\n" * 300 + "2 12.500", {"decimal": ","}, [950] * 300 + [12500]),
        ("size,rent\n50,€1.200\n40,€950\n95,€1.900", {"decimal": ","}, [1200, 950, 1900]),
        ("size,rent\n50.5,€1.200\n95,€1.925", {"decimal": ","}, [1200, 1925]),
        ("size,rent\n50,1.200\n40,950\n95,1.900", {"decimal": ","}, [1200, 950, 1900]),
        ("x\tfuel\n1.5\t$1.859\n2\t$1.999", {"decimal": "."}, [1.859, 1.999]),
        ('x,fuel\n1,"€1,859"\n2,€2', {"decimal": ","}, [1.859, 2]),
        ("x;y\n1,5;$1,200\n2;$950", {"decimal": "."}, [1200, 950]),
        ('floors,price\n"1,2","1,200"\n3,950', {"decimal": "."}, [1200, 950]),
        ("Heights and weights\n150,50\n160,62\n170,68", {"skip": 1}, [50, 62, 68]),
        ("height\n150,50\n160,62\n170,68", {"decimal": ","}, [150.5, 160.62, 170.68]),
        ("price\n1,200\n2,500", {"decimal": "."}, [1200, 2500]),
        ("Prices\n150 500\n160 620", {"skip": 1}, [500, 620]),
        ("1850,2000\n900,750", {"header": False}, [2000, 750]),
        ("Ann,1990,1991\nBob,1985,1990", {"header": False}, [1991, 1990]),
        ("x,y\n1,5 kg", {"text": ["y"]}, ["5 kg"]),
        ("land,2020\nUK,5", {"header": True}, [5]),
        ("land,2019,2020\nUK,2000,1950", {"header": True}, [1950]),
        ("NA,2000\n5,3500\n7,90", {"header": False}, [2000, 3500, 90]),
        ("Ann,2000\nBob,3500", {"header": False}, [2000, 3500]),
        ("0,1,2\n0.5,1.5,0.7", {"header": True}, [0.7]),
        ("by,Ann\nx,y\n1,2\n3,4", {"skip": 1}, [2, 4]),
    ],
)
def test_the_option_named_in_a_refusal_is_the_fix(text, options, last_column):
    with pytest.raises(ValueError, match=f"{next(iter(options))}="):
        parse_text(text)
    assert list(parse_text(text, **options).iloc[:, -1]) == last_column


def test_numbers_mixed_with_codes_are_text_with_a_warning():
    with pytest.warns(UserWarning, match="line 3, column 'id', holds 'PC 175'"):
        assert list(parse_text("id,x\n007,1\nPC 175,2\n113,4")["id"]) == ["007", "PC 175", "113"]
    assert list(parse_text("id,x\n007,1", text=["id"])["id"]) == ["007"]


@pytest.mark.parametrize("note", ["", "ok"])
def test_a_first_row_of_words_does_not_replace_the_header(note):
    text = f"name,score,\nAnn,absent,ill\nBob,4,{note}\nCy,7,{note}\nDi,9,"
    with pytest.raises(ValueError, match="line 2, column 'score', holds 'absent'"):
        parse_text(text)
    table = parse_text(text, text=["score"])
    assert list(table) == ["name", "score", "column 3"]
    assert list(table["score"]) == ["absent", "4", "7", "9"]


def test_a_late_decimal_comma_is_still_a_number():
    assert parse_text("x;y\n" + "1;2\n" * 300 + "1;2,5\n")["y"].sum() == 602.5


@pytest.mark.parametrize("row", ["7", "7,8,9", "7,8,9,10,11"])
def test_a_row_of_the_wrong_width_is_refused_at_the_start_of_a_chunk(row):
    # pandas reads this table in chunks of 2**18 rows, and does not check the first row of each.
    with pytest.raises(ValueError, match=f"line {2**18 + 2},"):
        parse_text("x,y\n" + "1,2\n" * 2**18 + row + "\n3,4")


def test_tiny_numbers_keep_their_digits():
    assert parse_text("x\n0.00000000000000000123")["x"][0] == 1.23e-18


def test_sheets():
    content = make_workbook(first=ROWS, second=[["x", "y"], [1.234, "2,5"], [2.345, "3,5"]])
    with pytest.warns(UserWarning, match="sheet='second'"):
        assert to_lists(parse_text(content)) == EXPECTED
    assert to_lists(parse_text(content, sheet="second")) == {"x": [1.234, 2.345], "y": [2.5, 3.5]}
    with pytest.raises(ValueError, match="no sheet 'third'"):
        parse_text(content, sheet="third")


def test_a_workbook_gives_values_whatever_their_format_and_fills_merged_cells():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    rows = [["Sales"], ["region", "year", "share", "price"], ["North", 2023, 0.12, 950]]
    for row in [*rows, [None, None, 0.3, 1200.5], ["South", None, 0.075, 80], [None, 2024, 1, 7]]:
        book.active.append(row)
    for span in "A1:D1", "A3:A4", "B3:B5":
        book.active.merge_cells(span)
    for share, price in book.active["C3:D6"]:
        share.number_format, price.number_format = "0%", '"$"#,##0.00'
    book.save(stream)
    assert to_lists(parse_text(stream.getvalue())) == {
        "region": ["North", "North", "South", None],
        "year": [2023, 2023, 2023, 2024],
        "share": [0.12, 0.3, 0.075, 1],
        "price": [950, 1200.5, 80, 7],
    }


@pytest.mark.parametrize("word", ["°C", "µg", "€", "£", "é", "m²", "“q” –"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_letter_among_numbers_is_decoded(word, encoding):
    assert list(parse_text(f"x,in {word}\n{LONG_BODY}".encode(encoding))) == ["x", f"in {word}"]


@pytest.mark.parametrize(
    "option", [{"decimal": ";"}, {"header": 0}, {"skip": -1}, {"sheet": 1}, {"keep": 8}]
)
def test_an_invalid_option_is_refused_by_name(option):
    with pytest.raises(ValueError, match=f"^{next(iter(option))} must be"):
        parse_text(CLEAN, **option)


def test_size_limits(tmp_path, monkeypatch):
    with open(tmp_path / "big.csv", "wb") as big:
        big.truncate(200_000_001)
    with pytest.raises(ValueError, match="big.csv is too large.*200 MB"):
        read_table(tmp_path / "big.csv")
    with pytest.raises(ValueError, match="spans more than"):
        parse_text(make_workbook(data=[{"XFD": 1}, *[[1]] * 2000]))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 20_000)
    monkeypatch.setattr(reader, "MAX_BYTES", 10_000)
    with pytest.raises(ValueError, match="unpacked, the workbook is too large"):
        parse_text(packed.getvalue())


def test_a_path_is_a_local_file_and_an_upload_reads_alike(tmp_path):
    path = tmp_path / "données [1].CSV"
    path.write_bytes(CLEAN.encode())
    assert (
        to_lists(read_table(path)) == to_lists(parse_text(memoryview(CLEAN.encode()))) == EXPECTED
    )
    with pytest.raises(OSError):
        read_table(path.as_uri())


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(
    seed=st.integers(0, 2**32),
    rows=st.sampled_from([2, 5, 250]),
    style=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", " ,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from(["", "Résultats\n", "Lab 3, second run, May\n\n"]),
)
def test_what_pandas_writes_is_read_back(seed, rows, style, encoding, title):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "größe": rng.normal(size=rows) * 10.0 ** rng.integers(-8, 8),
            "n": rng.integers(-5000, 5000, rows),
            "kind": rng.choice(["None", "a, b", "café; thé", 'a 5" nail', "two\nlines"], rows),
        }
    ).iloc[:, rng.permutation(3)]
    text = title + table.to_csv(sep=style[0], decimal=style[1], index=False, lineterminator="\n")
    pd.testing.assert_frame_equal(parse_text(text.encode(encoding)), table, rtol=1e-11, atol=0)
