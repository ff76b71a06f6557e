"""Lesson 03: the explorers' goals, and the numbers that its prose states."""

import numpy as np
import pytest
import sympy as sp

from lecture_utils import explore
from tests.helpers.explorers import find_argmin, get_facts
from tests.helpers.formulas import Formulas, round_exact, run_plot_solution


@pytest.mark.parametrize("order, factor", [("1 (tangent)", 4), ("2", 8), ("3", 16)])
def test_halving_h_divides_the_error(order, factor):
    explorer = explore.zoom().set(order=order)
    ratio = get_facts(explorer, h=0.25).error / get_facts(explorer, h=0.125).error
    assert ratio == pytest.approx(factor, rel=0.1)


def test_downhill_aims_at_the_minimum_only_along_the_axes():
    explorer = explore.tangent_plane()
    assert (
        list(get_facts(explorer, x=(1, 1)).gradient) == [3, 3] and get_facts(explorer).angle < 1e-5
    )
    assert get_facts(explorer, x=(-2, 2)).angle < 1e-5 and get_facts(explorer, x=(2, 0)).angle > 20
    explorer = explore.eigenvectors()
    assert get_facts(explorer, x=(1, 1)).eigenvalue == pytest.approx(3)
    assert get_facts(explorer, x=(-1, 1)).eigenvalue == pytest.approx(1)


def test_reshaping_from_positive_definite_to_indefinite():
    explorer = explore.reshape()
    assert get_facts(explorer).signs == (-1, 1) and get_facts(explorer, a22=2).signs == (1, 1)
    assert (get_facts(explorer, a12=0.5).low, get_facts(explorer).high) == (1.5, 2.5)
    assert get_facts(explorer, a12=0).low == get_facts(explorer).high == 2
    assert [get_facts(explorer, a12=a12).signs for a12 in (0, 2, 3)] == [(1, 1), (0, 1), (-1, 1)]


def test_the_best_h():
    explorer = explore.difference_error()
    assert 1e-9 < find_argmin(explorer, "h", "forward") < 1e-7
    assert 1e-6 < find_argmin(explorer, "h", "central") < 1e-4
    assert get_facts(explorer, h=1e-16).forward == np.e


def test_the_stored_picture_shows_rounding_error():
    explorer = explore.difference_error()
    opening = get_facts(explorer)
    assert min(opening.forward, opening.central) > 1e4 * get_facts(explorer, h=1e-8).forward


def test_the_digits_that_are_kept_decide_the_best_h():
    def best_exponent(digits):
        def error(k):
            h, one = sp.Float(10, digits) ** -k, sp.Float(1, digits)
            return abs((sp.exp(one + h) - sp.exp(one)) / h - sp.E.n(60))

        return min(range(1, 25), key=error)

    digits = int(*Formulas(3, "663608a1").read("$@$ $10^{-16}$"))
    exponents = [best_exponent(count) for count in (digits // 2, digits, 2 * digits)]
    assert exponents == pytest.approx([4, 8, 16], abs=2)
    best_h = find_argmin(explore.difference_error(), "h", "forward")
    assert digits == round(-np.log10(np.finfo(float).eps))
    assert exponents[1] == pytest.approx(-np.log10(best_h), abs=2)


def test_without_a_second_derivative_the_error_falls_more_slowly():
    cell, x = Formulas(3, "7f135561"), sp.Symbol("x", positive=True)
    f = x ** cell.read("$f(x) = |x|^@$")[0]
    assert sp.limit(f / x, x, 0) == 0 and sp.limit(f / x**2, x, 0) == sp.oo
    cell.assert_equal(r"$@ \approx @$", ratio := f / f.subs(x, x / 2), round_exact(ratio, 2))


def test_the_contours_that_the_reader_draws():
    x1, x2 = np.meshgrid(*[np.linspace(-3, 3, 100)] * 2)
    (contours,) = run_plot_solution(3, "bea7cd7f", x1=x1, x2=x2).collections
    for level, path in zip(contours.levels, contours.get_paths(), strict=True):
        across, up = abs(path.vertices.T)
        assert np.sign(np.round(across - up, 6)) == pytest.approx(np.sign(level))
