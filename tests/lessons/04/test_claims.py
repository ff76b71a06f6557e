"""Lesson 04: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest
from matplotlib.patches import Polygon
from numpy.testing import assert_allclose

from lecture_utils import explore, gradient_descent, landscapes
from tests.helpers.explorers import find_argmin, get_artists, get_facts, get_line_data
from tests.helpers.formulas import Formulas, get_code_blocks
from tests.helpers.lessons import get_variables


def test_half_the_predicted_decrease_at_the_minimiser_and_nothing_at_twice_that():
    explorer = explore.bargain()
    assert (get_facts(explorer, step=0.5).predicted, get_facts(explorer).fall) == (8, 4)
    assert (get_facts(explorer, step=1).predicted, get_facts(explorer).fall) == (16, 0)


def test_the_drawn_path_is_the_closed_form():
    explorer = explore.step_size().set(start=(3, -2), step=0.15)
    expected = (3, -2) * np.power([0.85, -0.5], np.arange(61)[:, None])
    assert_allclose(get_line_data(explorer)[0], expected, atol=1e-12)
    assert_allclose(get_line_data(explorer, 1)[0][:, 1], expected**2 @ [0.5, 5])


def test_the_best_step_is_just_under_the_limit():
    explorer = explore.step_size()
    assert 0.17 < find_argmin(explorer, "step", "value") < 0.19
    for step, behaviour in (0.198, "damped"), (0.2, "cycles"), (0.202, "diverges"):
        assert get_facts(explorer, step=step).behaviour == behaviour
    assert get_facts(explore.stretch(), reach=20 / 11).factors == pytest.approx((0.818, -0.82))


def test_the_exact_step_size_gives_half_the_predicted_decrease():
    explorer = explore.line_slice()
    lowest = get_facts(explorer, step=find_argmin(explorer, "step", "after"))
    assert lowest.exact and lowest.share == pytest.approx(0.5, abs=0.005)


def test_the_charts():
    lesson = get_variables(4)
    assert all((lesson["gaps"] < bound).all() for bound in lesson["bounds"].values())
    assert [len(d) for d in lesson["distances"].values()] == pytest.approx([21, 70, 700], rel=0.05)
    assert min(lesson["tries"], key=lambda name: lesson["tries"][name][-1]) == "α = 0.1"
    assert (np.diff(np.sign(np.array(lesson["halved"])[:8, 1])) != 0).sum() >= 4  # a zig-zag
    moves = np.diff(lesson["exact"], axis=0)
    assert_allclose(np.sum(moves[1:] * moves[:-1], axis=1), 0, atol=1e-9)


def test_the_largest_tolerance_that_stops_within_a_tenth():
    explorer, counts = explore.tolerance(), []
    for floor in explorer.controls["floor"].values:
        runs = (
            get_facts(explorer, floor=floor, tol=tol) for tol in explorer.controls["tol"].values
        )
        counts.append(next(run.stop for run in runs if run.distance <= 0.1))
    Formulas(4, "91b05b3a").assert_equal("$0.1$ $@$ $@$ $@$", *counts)


def test_the_shaded_step_sizes_are_those_that_backtracking_accepts():
    explorer, bowl = explore.line_slice(), landscapes.bowl
    (shaded,) = get_artists(explorer, 1, Polygon)
    edge, x = shaded.get_xy()[:, 0].max(), explorer.values["x"]
    for step in 0.01, 0.99 * edge, 1.01 * edge, 1:
        assert (get_variables(4)["backtracking"](bowl.f, bowl.grad, x, step) == step) == (
            step < edge
        )


def test_the_gap_falls_like_one_over_k_until_the_slowest_direction_shrinks():
    def get_exponent(gaps, k):
        return np.log2(gaps[2 * k - 1] / gaps[k - 1])

    gaps, mu = get_variables(4)["gaps"], get_variables(4)["eigenvalues"].min()
    bend = int(*Formulas(4, "2402c38c").read(r"$1/\mu = @$"))
    assert bend == pytest.approx(1 / mu)
    assert [get_exponent(gaps, k) for k in (3, 10, 50)] == pytest.approx([-1] * 3, abs=0.15)
    assert get_exponent(gaps, bend) < -3
    # A smaller μ delays the bend.
    flatter = landscapes.quadratic(np.diag(np.geomspace(1, mu / 100, 50)))
    path = get_variables(4)["descend"](flatter.grad, np.ones(50), 1.0, 2 * bend)
    assert get_exponent(flatter.f(path[1:].T), bend) == pytest.approx(-1, abs=0.1)


def test_one_over_the_largest_eigenvalue_takes_twice_the_iterations():
    grad = landscapes.stretched_bowl(100).grad
    paths = (get_variables(4)["descend"](grad, [1, 1], step, 2000) for step in (1 / 100, 2 / 101))
    safe, fastest = (np.argmax(np.linalg.norm(path, axis=1) < 1e-6) for path in paths)
    assert safe / fastest == pytest.approx(2, rel=0.05)


@np.errstate(all="ignore")
def test_the_nan_comes_from_infinity_minus_infinity():
    x2 = get_variables(4)["descend"](landscapes.bowl.grad, [-4, 2], 0.3, 1100)[:, 1]
    first = np.argmax(np.isnan(x2))
    assert np.isinf(x2[first - 1]) and 1e307 < abs(x2[first - 2]) < np.inf


def test_decay_makes_the_run_forty_times_as_long():
    bowl, steps = landscapes.bowl, (0.15, lambda k: 0.15 / (1 + k / 10))
    fixed, decaying = (gradient_descent(bowl.f, [-4, 2], bowl.grad, s, 1e-3).steps for s in steps)
    assert decaying / fixed == pytest.approx(40, rel=0.1)


def search_to_the_end(kappa, search):
    """The iterations, and the evaluations of f or its gradient, from the worst start."""
    landscape, x, calls, iterations = (
        landscapes.stretched_bowl(kappa),
        np.array([kappa, 1.0]),
        [],
        0,
    )

    def counted(function):
        return lambda x: calls.append(x) or function(x)

    while np.linalg.norm(x) > 1e-3 * kappa:
        x = x - search(counted(landscape.f), counted(landscape.grad), x) * landscape.grad(x)
        iterations += 1
    return iterations, len(calls)


def test_no_search_cures_ill_conditioning_and_backtracking_is_cheaper():
    searches = [
        lambda f, grad, x: get_variables(4)["line_search"](grad, x),
        lambda f, grad, x: get_variables(4)["backtracking"](f, grad, x, 1.0),
    ]
    exact, halving = ([search_to_the_end(kappa, s) for kappa in (10, 100)] for s in searches)
    for mild, severe in exact, halving:
        assert 7 < severe[0] / mild[0] < 15
    assert 3 * halving[1][1] < exact[1][1]


def test_armijo_alone_can_jump_a_hill_and_the_package_does_not():
    wavy, slope = (lambda x: np.sum(x**2 / 2 - np.cos(4 * x))), (lambda x: x + 4 * np.sin(4 * x))
    start = np.array([3.1])
    landing = start - get_variables(4)["backtracking"](wavy, slope, start, 1.0) * slope(start)
    hill = 2.5
    assert landing < hill < start and wavy(hill) > wavy(start)
    assert gradient_descent(wavy, start, slope).path.min() > hill


def test_the_package_starts_short_at_most_doubles_and_limits_its_moves():
    bowl = landscapes.bowl
    path = gradient_descent(bowl.f, [-4.5, 0.6], bowl.grad, max_steps=20).path
    moves, sizes = (np.linalg.norm(part, axis=1) for part in (np.diff(path, axis=0), path[:-1]))
    steps = moves / np.linalg.norm(bowl.grad(path[:-1].T), axis=0)
    assert moves[0] == pytest.approx(0.1) and (np.diff(moves[:4]) > 0).all()
    assert (steps[1:] / steps[:-1]).max() == pytest.approx(2)
    assert (moves <= np.maximum(sizes, 1) / 2 + 1e-12).all()


def test_the_second_search_looks_along_the_first_axis():
    grad, x = landscapes.stretched_bowl(100).grad, np.ones(2)
    g = grad(x - get_variables(4)["line_search"](grad, x) * grad(x))
    assert abs(g[1]) < 0.02 * abs(g[0])


def test_the_solution_builds_a_slider_that_redraws_the_curve():
    (code,) = get_code_blocks(4, "e0aea468")
    ends = {}

    def loss_curve(step):
        values = landscapes.bowl.f(
            get_variables(4)["descend"](landscapes.bowl.grad, [-4, 2], step, 20).T
        )
        ends[round(step, 2)] = values[-1] > values[0]

    exec(code, {"loss_curve": loss_curve})
    slider = loss_curve.widget.children[0]
    for step in np.arange(slider.min, slider.max, slider.step):
        slider.value = step
    Formulas(4, "e0aea468").assert_contains(f"${min(step for step in ends if ends[step])}$ $2/L")
