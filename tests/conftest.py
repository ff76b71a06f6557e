import pytest
from playwright.sync_api import sync_playwright

from lecture_utils.exercises.kinds import EXERCISES
from tests.helpers.lab import launch_chromium
from tests.helpers.lessons import get_required_marks

CASE_STRIDE = 23  # Coprime to the cycle of generated sizes, so the sample has several sizes.


def pytest_itemcollected(item):
    """A test that is given an exercise's `name` needs whatever that exercise's lesson needs."""
    name = item.callspec.params.get("name") if hasattr(item, "callspec") else None
    if isinstance(name, str) and name in EXERCISES:
        for mark in get_required_marks(EXERCISES[name].lesson):
            item.add_marker(mark)


@pytest.fixture
def limit_cases(monkeypatch):
    """Returns a function that cuts an exercise down to a few of its cases, for this test.

    For sweeps over every exercise that test the checker or the interface, not the cases.
    """

    def limit_cases(name):
        exercise = EXERCISES[name]
        cases = exercise.test_cases
        if len(cases) > CASE_STRIDE:
            monkeypatch.setitem(vars(exercise), "test_cases", cases[::CASE_STRIDE])

    return limit_cases


# Playwright occupies this thread's event loop, which Dask and nbval need back afterwards.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if not (chromium := launch_chromium(playwright)):
            pytest.skip("no Chromium: put one on PATH, or run `playwright install chromium`")
        yield chromium
        chromium.close()
