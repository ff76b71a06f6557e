"""What lesson 13 says of its explorers and its engines, and what its verdicts show."""

import inspect
import itertools
from graphlib import TopologicalSorter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lecture_utils import autodiff, check, explore, losses
from lecture_utils.autodiff import Tensor, grad
from lecture_utils.exercises.kinds import EXERCISES
from lecture_utils.lessons.lesson13 import graph_cases
from lecture_utils.lessons.lesson13.jacobian_explorers import both_modes
from lecture_utils.lessons.lesson13.nodes import example
from tests.helpers.answers import ANSWERS, make_function
from tests.helpers.experiments import differentiate, find_cell_source
from tests.helpers.explorers import get_facts
from tests.helpers.formulas import Formulas
from tests.helpers.lessons import get_code_cells, get_variables

STAGES = ["binary_rule", "unary_rule", "pass_back", "backward_order", "backward_pass"]
POINTS = list(itertools.product([-3, -0.5, 0, 2], [-1, 0, 1.5, 3]))


def true_gradient(x1, x2):
    return 2 * x1 * x2 * (x2 + 1), x1**2 * (2 * x2 + 1)


def test_the_paths_add_up_to_the_derivative_and_cancel_where_x2_is_minus_one():
    explorer = explore.graph_paths()
    assert get_facts(explorer).products == [6, 18, 12]
    for point in POINTS:
        products = get_facts(explorer, point=point).products
        assert sum(products) == true_gradient(*point)[0]
        assert (any(products) and not sum(products)) == (point[1] == -1 and point[0] != 0)


def test_the_tangent_is_the_gradient_times_the_seed():
    explorer = explore.dual_tangent()
    for seed in (1, 0), (0, 1), (1, -0.8), (-0.3, 0.7):
        tangent = get_facts(explorer, first=seed[0], second=seed[1]).tangent
        assert tangent == pytest.approx(np.dot(seed, true_gradient(3, 2)))


def test_the_backward_pass_changes_one_adjoint_at_a_time_and_ends_at_the_gradient():
    explorer = explore.two_passes()
    history = [get_facts(explorer, steps=k).adjoints for k in range(4, 11)]
    changed = [np.flatnonzero(row).item() for row in np.diff(history, axis=0)]
    assert np.bincount(changed).tolist() == [2, 1, 2, 1]  # x₁, x₂, u and v
    for point in POINTS:
        assert_allclose(get_facts(explorer, steps=11, point=point).found, true_gradient(*point))


def test_each_bug_shows_at_an_ordinary_point_and_hides_where_x1_is_zero():
    explorer = explore.broken_passes()
    for bug, found in ("overwrite", (12, 18)), ("u before v", (24, 27)), ("none", (36, 45)):
        assert_allclose(get_facts(explorer, bug=bug, point=(3, 2)).found, found)
        for point in POINTS:
            said = get_facts(explorer, point=point)
            assert said.right == np.allclose(said.found, true_gradient(*point))
            assert said.right or point[0] != 0


@pytest.mark.parametrize("n, m", [(1, 1), (4, 1), (2, 8), (8, 4)])
def test_both_counted_modes_find_the_jacobian(n, m):
    x = np.full(n, 1 / n)
    columns = [
        differentiate(lambda t, e=e: np.sum((x + t * e) ** 2) ** np.arange(1, m + 1), 0)
        for e in np.eye(n)
    ]
    for jacobian, _ in both_modes(n, m)[1]:
        assert_allclose(jacobian, np.transpose(columns))


def test_the_counts_follow_the_lessons_formulas():
    explorer = explore.mode_cost()
    for n, m in itertools.product([1, 8, 128], repeat=2):
        counted = get_facts(explorer, inputs=n, outputs=m)
        assert (counted.forward / counted.own, counted.reverse / counted.own) == (
            1 + 4 * n,
            1 + 4 * m,
        )
    Formulas(13, "d2e86217").assert_contains(f"$128$ ${1 + 4 * 128}$ $5$")


def test_the_adjoint_of_a_broadcast_entry_is_the_sum_over_its_copies():
    explorer = explore.broadcast_adjoint()
    sums = {"(3,)": [5, 7, 9] * 2, "(2, 1)": [6] * 3 + [15] * 3, "a number": [21] * 6}
    places = [(4.1 + column, 1.9 - row) for row in range(2) for column in range(3)]
    for shape, totals in (sums | {"(2, 3)": [1, 2, 3, 4, 5, 6]}).items():
        assert [get_facts(explorer, shape=shape, entry=at).total for at in places] == totals


def filled_in(**stages):
    """The lesson's variables after its engine's cells have run with these answers."""
    scope = dict(get_variables(13)) | {f"my_{name}": function for name, function in stages.items()}
    for text in "def choose", "def combine", "class Node", "stage3 = ", "def engine", "def train":
        exec(find_cell_source(13, text), scope)
    return scope


def written(name, label):
    return make_function(name, next(body for *entry, body in ANSWERS if entry == [name, label]))


def test_a_learners_five_stages_join_and_train_the_network(capsys):
    stages = {name: written(name, "right") for name in STAGES}
    lesson = filled_in(**stages)
    assert [lesson[f"stage{i}"] for i in range(1, 6)] == list(stages.values())
    assert capsys.readouterr().out.count(": yours") == 5
    trained = lesson["train"](lesson["stage3"])
    assert_allclose(trained, get_variables(13)["curves"]["the engine"])
    assert trained[-1] < 0.02 and np.log(2) / 4 > 0.17


def test_a_wrong_stage_stays_out_of_the_engine():
    lesson = filled_in(pass_back=written("pass_back", "overwritten"))
    assert lesson["stage3"] is lesson["pass_back"]


@pytest.mark.parametrize("name", [*STAGES, "dual_product", "dual_exp"])
def test_the_lessons_own_versions_pass_their_checks(name):
    assert check(name, get_variables(13)[name])


def test_the_scalar_engine_agrees_with_the_array_engine():
    def f(x):
        return (2 - x[0]) / (1 + (-x[1]).exp()) + (3 / x[1] * x[1].tanh()).log() - x[0] * x[0]

    for function, x in (
        (f, [2, 0.7, 5]),
        (get_variables(13)["network_loss"], get_variables(13)["start"]),
    ):
        assert_allclose(get_variables(13)["engine"](function, x)[1], grad(function)(x))


def shuffled_order(seed):
    """A valid order, with every free choice made at random."""

    def order(output):
        rng, sorter, todo = np.random.default_rng(seed), TopologicalSorter(), [output]
        for node in todo:
            sorter.add(node, *(operands := dict(node.edges)))
            todo += [operand for operand in operands if operand not in todo]
        sorter.prepare()
        ready, done = [], []
        while sorter.is_active():
            ready += sorter.get_ready()
            done.append(ready.pop(rng.integers(len(ready))))
            sorter.done(done[-1])
        return done[::-1]

    return order


def test_any_valid_order_is_accepted():
    assert all(check("backward_order", shuffled_order(seed)) for seed in range(10))


def test_with_the_overwrite_bug_three_examples_have_no_effect():
    lesson = get_variables(13)

    def gradient(labels):
        source = find_cell_source(13, "def network_loss").replace(
            "(-1, 1, 1), (1, -1, 1), (1, 1, 0)", labels
        )
        exec(source, scope := {})
        return lesson["engine"](scope["network_loss"], lesson["start"], lesson["overwrite"])[1]

    usual = gradient("(-1, 1, 1), (1, -1, 1), (1, 1, 0)")
    assert usual.all() and (usual == gradient("(5, 2, 0), (0, 3, 0), (-2, 1, 1)")).all()
    assert min(lesson["curves"]["with the overwrite bug"]) > np.log(2)


def test_the_three_wrong_orders_are_those_in_the_table_and_are_shown_by_name():
    table = Formulas(13, "1ff86956")
    graph = graph_cases.Graph(example())
    for mistake in EXERCISES["backward_order"].mistakes[1:5]:
        if getattr(mistake.like, "keywords", {}).get("side", 1) == 1:
            order = graph_cases.run_ordering(mistake.like, graph)
            listed, remark = graph_cases.describe_order(order, graph).split(":")
            table.assert_contains(f"${listed.strip('[]').replace('x', 'x_')}$")
            assert remark in (" x1 is there 3 times", " u comes before v, which uses it")


NODE_AWARE_STAGES = """
def my_pass_back(node, adjoint):
    for operand, local in node.edges:
        if isinstance(operand, Node):
            adjoint[operand] += local * adjoint[node]
    return adjoint

def my_backward_order(output):
    return [node for node in backward_order(output) if isinstance(node, Node)]
"""


def test_stages_are_checked_with_the_notebooks_own_node():
    exec(NODE_AWARE_STAGES, scope := dict(get_variables(13)))
    assert check("pass_back", scope["my_pass_back"])
    assert check("backward_order", scope["my_backward_order"])


@pytest.mark.parametrize("unrelated", [None, 3, dict, lambda: None])
def test_another_meaning_of_the_name_node_is_not_blamed_on_the_answer(unrelated):
    exec(find_cell_source(13, "def pass_back"), scope := {"Node": unrelated})
    assert check("pass_back", scope["pass_back"])


def test_the_checkers_nodes_have_no_attribute_that_the_lessons_lack():
    def sort_by_name(output):
        return [node for node in get_variables(13)["backward_order"](output) if node.name]

    assert check("backward_order", sort_by_name).fault == "exception"


def test_the_lesson_shows_every_line_of_the_engine_once():
    outputs = [output.get("data", {}) for cell in get_code_cells(13) for output in cell.outputs]
    pieces = [data["text/plain"] for data in outputs if "text/markdown" in data]
    source = inspect.getsource(autodiff)
    assert "".join(sorted(pieces, key=source.index)).replace("\n", "") == source.replace("\n", "")


def test_the_engine_recovers_the_packages_gradients():
    lesson = get_variables(13)
    X, y, a = lesson["X"], lesson["chinstrap"], np.array([0.3, -2])
    assert_allclose(grad(lesson["mse"])(a, X, y), losses.mse_gradient(a, X, y))
    assert_allclose(grad(lesson["log_loss"])(a, X, y), losses.logistic_gradient(a, X, y))
    assert lesson["run"].status == "converged"


def test_the_quadratic_gives_its_point_three_shares_which_are_the_formulas_terms():
    A, b, x = (get_variables(13)[name] for name in ("A", "b", "point"))
    leaf = Tensor(x)
    adjoint = autodiff.adjoints(get_variables(13)["quadratic"](leaf, A, b))
    shares = [vjp(g) for user, g in adjoint.items() for to, vjp in user.edges if to is leaf]
    assert sorted(map(tuple, shares)) == sorted(map(tuple, [A @ x / 2, A.T @ x / 2, -b]))


def test_the_fork_of_the_drawn_expression_gets_the_stated_shares():
    explorer = eval(find_cell_source(13, "own_graph(lambda x, y"), {"explore": explore})
    assert sorted(np.round(get_facts(explorer).shares, 2)) == [0.21, 4]
    Formulas(13, "f00d1008").assert_contains(f"{np.cosh(1) ** -2:.2f}x = 0.21", "2y = 4")


def test_the_two_special_cases_of_a_power_and_the_column_times_a_vector():
    assert grad(lambda a: a**0)(0) == grad(lambda b: 0**b)(2) == 0
    table = autodiff.matmul(np.ones((2, 3)), np.array([3, 4, 5]))[1](np.array([1, 2]))
    Formulas(13, "e97d2462").assert_contains(f"`{table.tolist()}`")


def test_the_stable_form_has_the_sigmoid_as_its_derivative_even_where_c_has_its_kink():
    scores = np.array([-1000, -2, 0, 0.5, 1000])
    assert_allclose([grad(get_variables(13)["stable"])(s) for s in scores], losses.sigmoid(scores))


def test_a_kink_need_not_spoil_a_gradient():
    assert grad(lambda x: x.relu() ** 2)(0) == 0


def test_recursion_fails_on_a_chain_that_the_array_engine_takes():
    def chain(x):
        return sum([1] * 3000, x[0])

    with pytest.raises(RecursionError):
        get_variables(13)["engine"](chain, [0])
    assert grad(chain)([0]) == 1


def test_an_underflow_loses_a_gradient_although_no_number_is_infinite():
    assert grad(lambda x: x * 1e200 * 1e200 * 1e-200 * 1e-200)(1e-300) == 0
