import datetime

import numpy as np
import pandas as pd
import pytest

from lecture_utils.tables.encoding import MAX_LEVELS, prepare

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def birds():
    return pd.DataFrame(
        {
            "mass": [3, 4, 5, 6, 7],
            "bill": [1.5, np.nan, 3.5, 4.5, 5.5],
            "species": ["Gentoo", "Chinstrap", "Adelie", "Gentoo", None],
            "male": [True, False, False, True, True],
            "unseen": np.nan,
        }
    )


def test_categories_become_columns_and_only_chosen_gaps_cost_rows(birds):
    before = birds.copy()
    ready = prepare(birds, "mass", ["species", "male"])
    expected = pd.DataFrame(
        {
            "species=Chinstrap": [0, 1, 0, 0],
            "species=Gentoo": [1, 0, 0, 1],
            "male=True": [1, 0, 0, 1],
        }
    )
    pd.testing.assert_frame_equal(ready.X, expected.astype(float))
    pd.testing.assert_series_equal(ready.y, birds["mass"][:4])
    assert ready.left_out == 1
    pd.testing.assert_frame_equal(birds, before)


@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_a_level_seen_only_in_dropped_rows_gets_no_column(birds, dtype):
    ready = prepare(birds.astype({"species": dtype}), "mass", ["bill", "species"])
    assert ready.X.to_dict("list") == {"bill": [1.5, 3.5, 4.5], "species=Gentoo": [1, 0, 1]}
    assert ready.left_out == 2


def test_a_text_label_is_left_as_it_is(birds):
    assert list(prepare(birds, "species", ["bill"]).y) == ["Gentoo", "Adelie", "Gentoo"]


@pytest.mark.parametrize(
    ("label", "features", "cause"),
    [
        ("mass", ["bil"], r"no column 'bil'.*\['bill'"),
        ("weight", ["bill"], "no column 'weight'"),
        ("mass", ["bill", "mass"], "'mass' is the label"),
        ("mass", ["bill", "unseen"], "'unseen' is missing in 5 of 5"),
        ("mass", [], "at least one feature"),
    ],
)
def test_a_choice_that_cannot_work_is_refused(birds, label, features, cause):
    with pytest.raises(ValueError, match=cause):
        prepare(birds, label, features)


def test_the_limit_on_levels():
    table = pd.DataFrame({"y": 1, "id": [f"n{i}" for i in range(MAX_LEVELS + 1)]})
    assert prepare(table[:-1], "y", ["id"]).X.shape == (MAX_LEVELS, MAX_LEVELS - 1)
    with pytest.raises(ValueError, match=f"'id' has {MAX_LEVELS + 1} .* limit is {MAX_LEVELS}"):
        prepare(table, "y", ["id"])
    with pytest.raises(ValueError, match="'id'.*nothing to fit"):
        prepare(table[:1], "y", ["id"])


@pytest.mark.parametrize(
    "day",
    [pd.Timestamp(2024, 1, 31), datetime.date(2024, 1, 31), "1/2/24", "31.01.2024", "31 Jan 2024"],
)
def test_dates_are_refused_however_they_are_written(day):
    with pytest.raises(ValueError, match="'day' holds dates"):
        prepare(pd.DataFrame({"y": [1, 2], "day": day}), "y", ["day"])
