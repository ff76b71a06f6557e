"""Lesson 01: the explorers' goals, and the numbers that its prose states."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.optimize import brentq

from lecture_utils import explore, gradient_descent
from lecture_utils.drawing.pyplot import show
from lecture_utils.landscapes import terrain, two_basins
from tests.helpers.experiments import differentiate, load_functions
from tests.helpers.explorers import get_facts
from tests.helpers.formulas import Formulas, round_exact, run_plot_solution


def test_the_local_maximiser_divides_the_basins():
    hilltop = brentq(two_basins.grad, -0.5, 0.5)
    explorer = explore.basins().set(step=0.05)
    Formulas(1, "67696cf0").assert_equal("$0.1$ $0.2$ $@$", round_exact(hilltop, 2))
    assert get_facts(explorer, start=hilltop - 0.02).x == pytest.approx(-1.30, abs=0.005)
    assert get_facts(explorer, start=hilltop + 0.02).x == pytest.approx(1.13, abs=0.005)


def test_the_global_minimiser_is_the_first_to_attract_no_run():
    explorer = explore.basin_map()
    assert get_facts(explorer).ending == "local minimiser"  # from the far left, over the deep basin
    assert get_facts(explorer, start=2).ending == "local minimiser"
    assert get_facts(explorer, step=0.1).ending == "global minimiser"
    halves = get_facts(explorer, step=0.02)
    assert (halves.deep, halves.shallow) == pytest.approx((0.53, 0.47), abs=0.005)
    assert halves.unsettled == 0
    for step in 0.15, 0.18:
        assert get_facts(explorer, step=step).deep == 0 < get_facts(explorer).shallow
    assert get_facts(explorer, step=0.2).deep == 0


def test_the_plateau_holds_a_run_and_a_tolerance_stops_one():
    explorer = explore.plateau()
    assert get_facts(explorer).move < 0.2 and not get_facts(explorer).arrived
    assert get_facts(explorer, start=2.6).arrived
    assert gradient_descent(terrain.f, 4.5, terrain.grad, 0.1).steps == 0
    (stated,) = Formulas(1, "1ac70502").read("$x = 4.5$ $@$")
    assert f"{terrain.grad(4.5):.0e}" == f"{float(stated):.0e}"


def test_exactly_two_functions_are_not_convex():
    explorer = explore.chord()
    not_convex = {
        f
        for f in explorer.controls["f"].values
        for p, q in [(-1.6, 1.5), (1, 2), (-2, -1), (-2, 2)]
        if get_facts(explorer, f=f, p=p, q=q).gap > 0
    }
    assert not_convex == {"x⁴ − 3x² + x", "5 log(1 + x²)"}


def test_the_endless_loop_has_stopped_moving():
    own = load_functions(1)
    x = own.walk(own.slope, 2.0, 0.01, tol=0, max_steps=1000)
    assert own.slope(x) != 0 and x - 0.01 * own.slope(x) == x


def settles(derivative, minimiser, step):
    end = load_functions(1).walk(derivative, minimiser + 0.01, step, max_steps=2000)
    return abs(end - minimiser) < 1e-4


def test_the_second_derivative_and_not_the_depth_decides_which_minimiser_repels():
    deep, _, shallow = np.sort(np.roots([4, 0, -6, 1]))
    curvatures = [round_exact(differentiate(two_basins.grad, x), 1) for x in (deep, shallow)]
    cell = Formulas(1, "29978a5a")
    cell.assert_equal(r"$\alpha = 0.14$ $@$ $@$", *curvatures)
    limit = float(*cell.read(r"$2 - 0.1 ... $\alpha = @$"))
    assert settles(two_basins.grad, deep, limit - 0.005)
    assert not settles(two_basins.grad, deep, limit + 0.005)
    assert settles(two_basins.grad, shallow, limit + 0.005)

    def wide_left(x):
        """Of the same curve, with x < 0 stretched to twice its width and the same depth."""
        return two_basins.grad(x / 2) / 2 if x < 0 else two_basins.grad(x)

    assert settles(wide_left, 2 * deep, 0.25) and not settles(wide_left, shallow, 0.25)


def test_the_two_loss_curves_that_the_reader_draws():
    own = load_functions(1)
    (slow, quick) = [
        line.get_ydata()
        for line in run_plot_solution(1, "a34dc503", f=own.f, slope=own.slope).lines
    ]
    assert 0 < slow[-1] < slow[-2] - 0.01
    assert quick[-2:] == pytest.approx([-1.07, -1.07], abs=0.005)


def test_a_plain_plot_is_shown_once_with_its_description():
    plt.plot([1, 2])
    assert repr(show("A rising line.")) == "A rising line." and plt.get_fignums() == []
