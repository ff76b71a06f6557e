"""The primer's sections stand alone, and its explorers show what its text says."""

import itertools

import numpy as np
import pytest
from scipy import stats

from lecture_utils import check, explore, progress
from tests.helpers.explorers import get_facts, get_line_data
from tests.helpers.lessons import get_cells, get_code_cells
from tools.study_time import estimate_sittings

STARTS = [i for i, cell in enumerate(get_cells("A")) if cell.source.startswith("## ")]


@pytest.mark.parametrize("start, end", list(zip(STARTS, [*STARTS[1:], None])))
def test_a_section_needs_only_the_imports(start, end, capsys):
    variables = {}
    exec(get_code_cells("A")[0].source, variables)
    for cell in get_cells("A")[start:end]:
        if cell.cell_type == "code" and not cell.source.startswith("explore."):
            exec(cell.source, variables)
            assert capsys.readouterr().out == "".join(o.get("text", "") for o in cell.outputs)


def test_the_stated_time_is_the_counted_time():
    assert (
        f"*Time: {' + '.join(map(str, estimate_sittings(get_cells('A'))))} minutes.*"
        in get_cells("A")[1].source
    )


def test_progress_counts_the_primers_exercises():
    check("which_axis", "b")
    card = progress("A")
    assert card.title.startswith("Appendix A: ") and "which_axis" in dict(card.table)["done"]


def test_the_determinant_is_zero_when_the_columns_lie_on_one_line():
    explorer = explore.determinant()
    assert get_facts(explorer).det == 5
    for second in (4, 2), (-1, -0.5), (0, 0), (1, 0), (-2.5, 3):
        A, seen = np.column_stack([(2, 1), second]), get_facts(explorer, second=second)
        assert seen.det == pytest.approx(np.linalg.det(A))
        assert (seen.kind == "singular") == (np.linalg.matrix_rank(A) < 2)


def test_two_lines_are_not_turned():
    explorer, halves = explore.turn_or_stretch(), np.arange(-1, 1.1, 0.5)
    stretches = {v: get_facts(explorer, v=v).stretch for v in itertools.product(halves, repeat=2)}
    found = {v: stretch for v, stretch in stretches.items() if stretch}
    assert found == {(1, 0.5): 6, (-1, -0.5): 6, (0.5, -1): 1, (-0.5, 1): 1}


def test_the_mean_of_25_cards_is_the_first_with_a_deviation_below_a_half():
    explorer = explore.sample_mean()
    seen = [get_facts(explorer, n=n) for n in explorer.controls["n"].values]
    assert all((s.mu, s.sigma**2) == pytest.approx((2, 6 / s.n)) for s in seen)
    first = next(s for s in seen if s.sigma < 0.5)
    assert (first.n, round(first.sigma, 2)) == (25, 0.49)


def test_the_likelihood_is_largest_at_the_sample_mean():
    explorer = explore.likelihood()
    seen = {mu: get_facts(explorer, mu=mu).product for mu in explorer.controls["mu"].values}
    assert seen == pytest.approx({mu: stats.norm(mu, 2).pdf([1, 2, 6]).prod() for mu in seen})
    assert max(seen, key=seen.get) == 3
    growth = stats.norm(3, 2).pdf([1, 2, 6]) / stats.norm(1.5, 2).pdf([1, 2, 6])
    assert max(growth[:2]) < 1 and round(growth[2]) == 4


@pytest.mark.parametrize(
    "r, fate, side",
    [
        ((0.8, 0.4), "shrink to 0", -1),
        ((0.6, -0.8), "stay on the circle", 0),
        ((-1, 0.3), "grow", 1),
    ],
)
def test_powers_shrink_only_inside_the_circle(r, fate, side):
    explorer = explore.complex_powers()
    assert get_facts(explorer, r=r).fate == fate
    last = max(get_line_data(explorer), key=len)[-1]
    assert np.sign(round(np.hypot(*last) - 1, 9)) == side


def test_the_real_part_keeps_one_sign_only_on_the_positive_axis():
    explorer = explore.complex_powers()
    signs = [get_facts(explorer, r=r).signs for r in [(0.5, 0), (-0.5, 0), (0.5, 0.1)]]
    assert signs == ["keeps one sign", "oscillates", "oscillates"]


def test_the_shaded_area_is_the_gaussians_probability():
    explorer = explore.gaussian_area()
    for reach, share in (1, 0.68), (2, 0.95):
        area = get_facts(explorer, reach=reach).area
        assert area == pytest.approx(stats.norm.cdf(reach) - stats.norm.cdf(-reach))
        assert round(area, 2) == share
