"""The formats in which a readout writes its facts."""

import pytest

from lecture_utils.lessons.shared.readouts import Readout

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "style, value, text",
    [
        ("number", -1e-17, "0.00"),
        ("amount", -0.0017, "−0.002"),
        ("amount", 0.0, "0.00"),
        ("amounts", (1.234, 0.004), "(1.23, 0.004)"),
        ("share", 0, "0%"),
        ("share", 1 / 521, "under 1%"),
        ("share", 0.996, "over 99%"),
        ("share", 1, "100%"),
        ("small", 1e-13, "below 1e-12"),
        ("count step", 1, "1 step"),
        ("count step", 1200, "1,200 steps"),
        (".1e", -0.002, "−2.0e-03"),
        ("", "-{x}", "-{x}"),
    ],
)
def test_a_readout_is_written_from_its_facts(style, value, text):
    readout = Readout("{value:" + style + "}", value=value)
    assert readout == text and readout.facts == {"value": value}
