"""The named landscapes and the shipped data."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from lecture_utils import cities, health_visits, landscapes, nonconvex, penguins

NAMED = {k: v for k, v in vars(landscapes).items() if isinstance(v, landscapes.Landscape)}
NAMED["lopsided"] = landscapes.quadratic([[2, 3], [-1, 4]], [1, -1])


@pytest.mark.parametrize("land", NAMED.values(), ids=NAMED)
def test_gradient_and_minima(land):
    n = np.size(land.minima[0])
    for x in np.random.default_rng(0).uniform(-2, 2, (5, n)):
        measured = approx_fprime(x, lambda p: np.ravel(land.f(p))[0], 1e-7)
        assert land.grad(x) == pytest.approx(measured, abs=1e-4)
    grid = np.squeeze(np.meshgrid(*(np.linspace(*r, 301) for r in land.window[:n])))
    for point in land.minima:
        assert land.f(np.array(point)) <= land.f(grid).min() + 1e-5


@pytest.mark.parametrize(
    "arguments, words",
    [(([1, 2],), "square"), ((np.eye(2), [1]), "b must"), (([[np.nan]],), "finite")],
)
def test_a_bad_quadratic_is_refused(arguments, words):
    with pytest.raises(ValueError, match=words):
        landscapes.quadratic(*arguments)


def test_the_tables_are_whole():
    assert (penguins().shape, health_visits().shape, cities().shape) == (
        (344, 8),
        (20_190, 10),
        (16, 3),
    )


def test_london_to_paris():
    names, D = nonconvex.city_distances()
    assert 1000 * D[names.index("London"), names.index("Paris")] == pytest.approx(344, abs=3)
