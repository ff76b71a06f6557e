"""The explorer for the user's own table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from lecture_utils import explore, penguins
from lecture_utils.lessons.lesson10.influence import (
    compute_linear_influence,
    compute_logistic_influence,
)

SHOPS = (
    "shop,area,sales\na,30,410\nb,120,850\nc,75,640\nd,55,500\n"
    "e,210,1290\nf,95,740\ng,150,980\nh,180,1160\n"
)


def upload_text(explorer, text, name="mine.csv"):
    explorer.receive_upload(None, {"name": name}, [memoryview(text.encode())])
    return explorer.card


def get_column(card, heading):
    index = list(card.table[0]).index(heading)
    return {row[0]: float(row[index]) for row in card.table[1:]}


def test_it_opens_on_the_penguins_with_categories_encoded_and_gaps_counted():
    card = explore.own_table().card
    birds = penguins().dropna(subset=["sex"])
    X = pd.get_dummies(
        birds[["species", "flipper_length_mm", "sex"]], prefix_sep="=", drop_first=True
    )
    X.insert(0, "intercept", 1)
    exact = dict(zip(X, np.linalg.lstsq(X.to_numpy(float), birds["body_mass_g"])[0]))
    assert "333 rows used, 11 with gaps left out" in card.text
    assert get_column(card, "momentum") == pytest.approx(exact, rel=1e-4)
    assert get_column(card, "exact") == pytest.approx(exact, rel=1e-4)


@pytest.mark.parametrize("method", ["momentum", "batch", "sgd", "minibatch"])
def test_every_method_fits_both_kinds_of_label(method):
    explorer = explore.own_table(label="body_mass_g", features=["flipper_length_mm"])
    explorer.method.value = method
    assert get_column(explorer.card, method)["flipper_length_mm"] == pytest.approx(49.69, rel=0.05)
    explorer.label.value = "sex"
    assert get_column(explorer.card, method)["flipper_length_mm"] > 0
    assert explorer.card.table[0][1:] == [method, "newton"]


def test_an_upload_is_read_as_people_save_it():
    card = upload_text(explore.own_table(), "\ufeffMy data\n\nx;y\n0,5;2\n1,5;4\n2,5;?\n3,5;8\n")
    assert "3 rows used, 1 with gaps" in card.text
    assert get_column(card, "momentum") == pytest.approx({"intercept": 1, "x": 2})


def test_what_the_reader_dropped_is_reported():
    card = upload_text(explore.own_table(), "item,x,y\na,1,3\nb,2,5\nc,4,9\nTotal,7,17\n")
    assert "3 rows used" in card.text and "left out line 5" in card.text


def test_names_stay_text():
    explorer = explore.own_table()
    upload_text(explorer, "<b>x</b>,$\\bad{ $\n1,2\n2,4\n3,7\n")
    assert explorer.card.title == "Converged."
    assert "&lt;b&gt;x" in explorer.result.value and "<b>x" not in explorer.result.value


def test_a_refused_file_loses_nothing():
    explorer = explore.own_table()
    before = explorer.card.table
    explorer.receive_upload(None, {"name": "huge.csv"}, [])
    assert "huge.csv is too large" in explorer.card.text
    assert upload_text(explorer, "").title == "Not read."
    explorer.refit()
    assert explorer.card.table == before
    assert "on the penguins" in explorer.card.text and "mine.csv" not in explorer.card.text


@pytest.mark.parametrize(
    "label, features, words",
    [("species", ["year"], "3 values"), ("year", ["year"], "at least one feature")],
)
def test_an_impossible_choice_is_explained(label, features, words):
    assert words in explore.own_table(penguins(), label, features).card.text


def test_separable_classes_show_no_coefficients():
    table = pd.DataFrame({"x": [0, 1, 2, 3], "kind": list("aabb")})
    card = explore.own_table(table, "kind").card
    assert "separable" in card.text and "Choose a penalty" in card.text and not card.table
    explorer = explore.own_table(table, "kind")
    explorer.penalty.value = 0.01
    assert explorer.card.title == "Converged." and "penalty 0.01" in explorer.card.text
    assert explore.own_table(table, "kind", penalty=0.01).card.title == "Converged."


def test_the_option_that_a_refusal_names_can_be_passed():
    prices = 'rooms,price\n1,"150,000"\n2,"250,000"\n3,"350,000"\n'
    assert "decimal=" in upload_text(explore.own_table(), prices).text
    assert (
        get_column(upload_text(explore.own_table(decimal="."), prices), "exact")["rooms"] == 100_000
    )


@pytest.mark.parametrize("table", [pd.DataFrame(), pd.DataFrame([[1, 2]], columns=["a", "a"])])
def test_a_table_without_usable_names_is_refused(table):
    with pytest.raises(ValueError, match="name of its own"):
        explore.own_table(table)


def test_a_path_is_read(tmp_path):
    (tmp_path / "line.tsv").write_text("x\ty\n0\t1\n1\t3\n2\t5\n")
    assert get_column(explore.own_table(tmp_path / "line.tsv").card, "exact")["x"] == 2


@pytest.mark.parametrize("classes", [(0, 1), (1, 2), (-0.5, 0.5), ("no", "yes"), (False, True)])
@pytest.mark.parametrize("penalty", [0, 0.25])
def test_any_two_values_are_classes_and_the_card_names_the_model(classes, penalty):
    x, y = np.array([-1.5, -1, -0.5, 0, 0, 0.5, 1, 1.5]), np.array([0, 0, 1, 0, 1, 0, 1, 1])
    text = pd.DataFrame({"x": x, "won": np.take(classes, y)}).to_csv(index=False)
    card = upload_text(explore.own_table(penalty=penalty), text, "games.csv")
    reference = LogisticRegression(alpha=8 * penalty, tol=1e-10)
    slope = reference.fit(x[:, None] / x.std(), y).coef_[0, 0] / x.std()
    assert get_column(card, "momentum")["x"] == pytest.approx(slope, rel=1e-4)
    assert card.text.startswith("Logistic regression on games.csv")
    assert f"probability that won is {classes[1]}" in card.text


def test_a_penalty_that_does_not_apply_is_not_ignored_in_silence():
    explorer = explore.own_table(penalty=0.5)
    assert "Linear regression" in explorer.card.text and "no penalty" in explorer.card.text
    assert explorer.penalty.disabled


@pytest.mark.parametrize(
    "text, label, features",
    [
        (",x,y,notes\n0,1,3,\n1,5,4,\n2,2,9,\n3,7,1,", "y", ["x"]),
        ("x,y,ID,year\n1,3,17,2024\n5,4,18,2024\n2,9,19,2024", "y", ["x"]),
        ("PassengerId,age,fare\n1,22,7\n2,38,71\n3,26,8", "fare", ["age"]),
        ("Matrikel,x,won\n892,1,no\n893,5,yes\n894,2,yes\n895,3,no", "won", ["x"]),
        ("id,x,y\n7,1,3\n2,5,4\n40,2,9", "y", ["id", "x"]),
        ("year,x,y\n2001,1,3\n2002,5,4\n2003,2,9", "y", ["year", "x"]),
        ("n,x,y\n" + "".join(f"{7 * i % 20},{i * i},{i % 3}\n" for i in range(20)), "y", ["x"]),
        ("x,y,rare\n1,3,\n5,4,\n2,9,\n4,4,1\n8,1,2", "y", ["x"]),
        ('"x" "y"\n"1" 1 3\n"2" 5 4\n"3" 2 9', "y", ["x"]),
        ("x,y\n1,3\n2,4\n3,9", "y", ["x"]),
        ("1,3\n2,4\n3,9", "column 2", ["column 1"]),
        ("1,7,3\n2,1,4\n3,5,9", "column 3", ["column 2"]),
    ],
)
def test_it_opens_on_columns_that_can_be_fitted(text, label, features):
    explorer = explore.own_table()
    assert upload_text(explorer, text).title == "Converged."
    assert (explorer.label.value, list(explorer.features.value)) == (label, features)


@pytest.mark.parametrize(
    "option", [{"method": "lbfgs"}, {"penalty": -1}, {"decimal": ";"}, {"epochs": 5}]
)
def test_options_are_checked_at_once(option):
    with pytest.raises((ValueError, TypeError), match=next(iter(option))):
        explore.own_table(**option)


def test_the_method_that_a_fit_advises_is_in_the_menu():
    explorer = explore.own_table(method="exact")
    assert get_column(upload_text(explorer, "x,y\n0,1\n1,3\n2,5"), "exact")["x"] == 2
    upload_text(explorer, "x,y\n0,0\n1,1\n2,0\n3,1")
    assert explorer.method.value == "newton" and explorer.card.title == "Converged."


def test_every_coefficient_of_a_wide_table_is_shown():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 40)))
    table["y"] = table @ np.arange(1, 41)
    assert get_column(explore.own_table(table, method="exact").card, "exact")["39"] == 40


@pytest.mark.parametrize(
    ("text", "cause"), [("x\n1\n5\n2", "only one column"), ("x,y\n1,2", "only one row")]
)
def test_a_table_too_small_to_fit_gets_its_cause(text, cause):
    assert cause in upload_text(explore.own_table(), text).text


@pytest.mark.parametrize("row", ["Range,180,880", "i,100,7600", "i,1e12,760", "Kopā,915,657"])
def test_an_influential_row_is_named_and_can_be_left_out(row):
    explorer = explore.own_table(method="exact")
    expected = upload_text(explorer, SHOPS).table
    assert not explorer.influence and not explorer.row_choices.children
    card = upload_text(explorer, f"{SHOPS}gap,,1\n{row}")
    assert next(iter(explorer.influence)) == 10 and f"shop = {row.split(',')[0]}" in card.text
    assert card.table != expected
    explorer.row_choices.children[-1].value = True
    assert explorer.card.table == expected and not explorer.influence
    (checkbox,) = explorer.row_choices.children
    checkbox.value = False
    assert explorer.card.table == card.table


def test_a_new_upload_leaves_out_no_row():
    explorer = explore.own_table()
    upload_text(explorer, SHOPS + "i,100,7600")
    explorer.checkboxes[9].value = True
    assert "9 rows used" in upload_text(explorer, SHOPS + "i,100,760").text
    assert not explorer.row_choices.children


@pytest.mark.parametrize("label", ["body_mass_g", "sex"])
def test_a_misplaced_decimal_point_is_the_only_influential_penguin(label):
    birds, features = penguins(), ["bill_depth_mm", "species"]
    assert not explore.own_table(birds, label, features).influence
    birds.loc[1, "bill_depth_mm"] *= 10
    assert list(explore.own_table(birds, label, features).influence) == [2]


def test_linear_influence_is_the_move_of_the_predictions_when_the_row_is_deleted():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 2)), rng.normal(size=12)
    Z, expected = np.column_stack([np.ones(12), X]), []
    for i in range(12):
        a, (squared_error,), *_ = np.linalg.lstsq(np.delete(Z, i, 0), np.delete(y, i))
        move = Z @ (a - np.linalg.lstsq(Z, y)[0])
        expected.append(np.sqrt(move @ move / (3 * squared_error / (11 - 3))))
    redundant = np.column_stack([1e6 + X, np.full(12, 0.3)])
    assert compute_linear_influence(X, y) == pytest.approx(expected)
    assert compute_linear_influence(redundant, y) == pytest.approx(expected)
    assert compute_linear_influence(X[:, [0, 1, 0]], y) == pytest.approx(expected)


def test_an_exact_fit_and_the_only_row_of_a_category_are_not_influential():
    x = np.array([0.1, 0.7, 0.2, 0.9, 1.3, 0.4, 2.2])
    assert compute_linear_influence(np.column_stack([x, x == 0.4]), 3 * x + 0.1).max() < 0.5


@pytest.mark.parametrize("penalty", [0, 0.1])
def test_logistic_influence_is_close_to_the_move_when_the_row_is_deleted(penalty):
    rng = np.random.default_rng(0)
    x = rng.normal(size=60)
    Z = np.column_stack([np.ones(60), (x - x.mean()) / x.std()])
    y = (x + rng.logistic(size=60) > 0).astype(float)
    ridge = np.diag([0, 60 * penalty])

    def minimise(rows):
        a = np.zeros(2)
        for _ in range(20):
            p = 1 / (1 + np.exp(-Z[rows] @ a))
            hessian = Z[rows].T * (p * (1 - p)) @ Z[rows] + ridge
            a -= np.linalg.solve(hessian, (p - y[rows]) @ Z[rows] + ridge @ a)
        return a, p, hessian

    a, probability, hessian = minimise(slice(None))
    moves = [minimise(np.arange(60) != i)[0] - a for i in range(60)]
    expected = [np.sqrt(move @ hessian @ move / 2) for move in moves]
    influence = compute_logistic_influence(x[:, None], y, probability, penalty)
    assert influence == pytest.approx(expected, rel=0.15)
