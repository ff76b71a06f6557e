"""The colour and line style of each update rule, which are the same in every figure."""

from typing import Any

from ...drawing.style import GOLD, GREY, PURPLE, SERIES_STYLES

VIOLET = "#7b3294"  # The palette's remaining sky blue is too close to the contours' colour.
RULE_STYLES: dict[str, tuple[str, Any]] = {
    "plain": SERIES_STYLES[0],
    "momentum": SERIES_STYLES[1],
    "Nesterov": SERIES_STYLES[2],
    "AdaGrad": (GOLD, (0, (6, 2))),
    "RMSProp": (VIOLET, "-"),
    "Adam": SERIES_STYLES[4],
    "AdamW": (GREY, (0, (2, 1.5))),
    "yours": (PURPLE, ":"),
}


def make_legend_entries(names: Any) -> dict[str, dict[str, Any]]:
    return {name: dict(zip(("color", "linestyle"), RULE_STYLES[name])) for name in names}
