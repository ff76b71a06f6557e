"""The readout, which is the line of text under an explorer, and its number formats."""

from collections.abc import Callable
from numbers import Real
from string import Formatter
from typing import Any

from ...core.cards import format_count


def format_number(value: float) -> str:
    """Two decimals below 10,000, so that a readout shows no jitter or rounding noise."""
    return (f"{round(value, 2) + 0:.2f}" if abs(value) < 1e4 else f"{value:.1e}").replace("-", "−")


def format_amount(value: float) -> str:
    """Two decimals, except that a non-zero value never rounds to 0.00 or loses its sign."""
    return f"{value:.1g}".replace("-", "−") if 0 < abs(value) < 0.005 else format_number(value)


def format_pair(point: Any, format_coordinate: Callable[[float], str] = format_number) -> str:
    return "({}, {})".format(*map(format_coordinate, point))


def format_small(value: float) -> str:
    """Two significant digits of a positive quantity that may have shrunk to rounding noise."""
    return "below 1e-12" if value < 1e-12 else f"{value:.2g}"


def format_percentage(value: float) -> str:
    """An integer percentage, which is 0% only for exactly 0 and 100% only for exactly 1."""
    if 0 < value < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < value < 1 else f"{value:.0%}"


FORMATTERS: dict[str, Callable[[Any], str]] = {
    "number": format_number,
    "amount": format_amount,
    "pair": format_pair,
    "amounts": lambda point: format_pair(point, format_amount),
    "small": format_small,
    "share": format_percentage,
}


class ReadoutFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in FORMATTERS:
            return FORMATTERS[format_spec](value)
        if format_spec.startswith("count "):
            return format_count(value, format_spec.removeprefix("count "))
        text = format(value, format_spec)
        return "−" + text[1:] if isinstance(value, Real) and text.startswith("-") else text


class Readout(str):
    """A string formatted from `template`, which keeps the fields' values in `facts`.

    A field takes any of Python's formats, a key of FORMATTERS, or a noun, as in `{n:count step}`.
    A fact that is in no field is a reason code, which tests read instead of the wording.
    """

    facts: dict[str, Any]

    def __new__(cls, template: str, **facts: Any) -> Readout:
        readout = super().__new__(cls, ReadoutFormatter().format(template, **facts))
        readout.facts = facts
        return readout
