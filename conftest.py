"""What holds for the tests and for nbval's run of the notebooks alike."""

import os
from functools import cache

import pytest

from tests.helpers.pictures import find_difference
from tools.course import NO_TORCH_REASON, has_torch, needs_torch


@cache
def is_torch_notebook(path):
    return path.suffix == ".ipynb" and needs_torch(path)


def pytest_itemcollected(item):
    if is_torch_notebook(item.path):
        item.add_marker(pytest.mark.torch)


def pytest_collection_modifyitems(items):
    if not has_torch():
        for item in items:
            if item.get_closest_marker("torch"):
                item.add_marker(pytest.mark.skip(reason=NO_TORCH_REASON))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """nbval compares no pictures, so this compares them after it has run each cell."""
    yield
    fresh = getattr(item, "test_outputs", None)
    if fresh and item.options["check"] and (change := find_difference(item.cell.outputs, fresh)):
        item.raise_cell_error(f"The stored picture is stale: {change}. Run `make refresh`.")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    """With FORBID_SKIPS=1, whatever is skipped fails, for whichever reason."""
    report = yield
    if os.environ.get("FORBID_SKIPS") == "1" and report.skipped and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome, report.longrepr = "failed", f"FORBID_SKIPS is set. {reason}"
    return report


pytest_make_collect_report = pytest_runtest_makereport  # a whole file can be skipped too
