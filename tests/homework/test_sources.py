"""A source is seeded exactly, and a typo in it is refused before it can give an answer away."""

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.homework.sample import create_source, find_cell, replace_sources
from tools.homework.draw import format_literal
from tools.homework.seeding import create_master, draw_values
from tools.homework.sources import read_source
from tools.homework.term import HomeworkError


@pytest.fixture
def read(tmp_path):
    def read(notebook):
        nbformat.write(notebook, tmp_path / "small.ipynb")
        return read_source(tmp_path / "small.ipynb")

    return read


def test_the_text_the_data_and_the_answers_follow_the_seed(read):
    for seed in (1, 2):
        a = np.random.default_rng(seed).integers(100, 999)
        text = "\n".join(
            cell.source
            for cell in create_master(
                read(create_source()), draw_values(create_source(), seed)
            ).cells
        )
        assert f"a = {a}\n" in text and f"$f(x) = {a} x^2$" in text and f"== {6 * a} " in text
        assert "rng" not in text


@pytest.mark.parametrize(
    "value",
    [
        np.float64(0.1) + 0.2,
        (1,),
        {"a": [np.int64(2), None]},
        -np.inf,
        np.eye(2) / 3,
        np.ones((0, 3)),
    ],
)
def test_a_value_is_manually_graded_exactly(value):
    again = eval(format_literal(value))
    np.testing.assert_equal(again, value)
    assert np.shape(again) == np.shape(value)


def test_a_negative_number_keeps_its_sign_under_a_power():
    notebook = new_notebook(cells=[new_code_cell("drawn.b ** 2, drawn.b")])
    assert eval(create_master(notebook, {"b": {"code": "-3"}}).cells[0].source) == (9, -3)


def test_a_name_that_was_not_drawn_is_refused():
    with pytest.raises(HomeworkError, match="drawn.a,"):
        create_master(create_source(), {})


@pytest.mark.parametrize("name, region", [("double", "SOLUTION"), ("numbers", "HIDDEN TESTS")])
@pytest.mark.parametrize(
    "begin, end",
    [
        ("", "### END {}"),
        ("### BEGIN {}", ""),
        ("### BEGN {}", "### END {}"),
        ("### BEGIN  {}", "### END  {}"),
        ("### begin solution", "### end solution"),
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TEST"),
        ("### END {}", "### BEGIN {}"),
        ("x = 1  ### BEGIN {}", "### END {}"),
        ("### BEGIN MARK SCHEME", "### END MARK SCHEME"),
    ],
)
def test_a_mistyped_delimiter_is_refused_even_beside_a_good_pair(read, name, region, begin, end):
    good = find_cell(create_source(), name).source
    typo = f"{good}\n{begin}\nSECRET\n{end}".replace("{}", region)
    with pytest.raises(HomeworkError, match=f"the cell {name}: its delimiters"):
        read(replace_sources(create_source(), **{name: typo}))


def test_a_test_with_no_hidden_part_must_be_tagged(read):
    notebook = replace_sources(create_source(), numbers="assert double(2) == 4")
    with pytest.raises(HomeworkError, match="hides no tests"):
        read(notebook)
    find_cell(notebook, "numbers").metadata.tags = ["visible"]
    assert read(notebook)


@pytest.mark.parametrize(
    "cell, cause",
    [
        (new_code_cell("expected = 42"), "has no tag 'draw'"),
        (
            new_code_cell("drawn.b = 2", metadata=find_cell(create_source(), "given").metadata),
            "sets `drawn`",
        ),
        (new_markdown_cell("=== BEGIN MARK SCHEME ===\nSECRET"), "not a code answer"),
    ],
)
def test_a_cell_of_the_wrong_kind_is_refused(read, cell, cause):
    notebook = create_source()
    notebook.cells.append(cell)
    with pytest.raises(HomeworkError, match=cause):
        read(notebook)


def test_a_picture_in_a_marking_scheme_is_refused(read):
    notebook = create_source()
    find_cell(notebook, "proof").attachments = {"a.png": {"image/png": "AAAA"}}
    with pytest.raises(HomeworkError, match="attached image"):
        read(notebook)
