"""Displaying a result: the same card as plain text and, in a notebook, as HTML."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Tone = Literal["good", "bad", "unsure", "note"]
COLOURS = {"good": "#009e73", "bad": "#d55e00", "unsure": "#e69f00", "note": "#56b4e9"}
TONES: dict[str, Tone] = {"converged": "good", "diverged": "bad", "stopped": "unsure"}


def escape_html(text: object) -> str:
    """Escape `text` for HTML. MathJax ignores a delimiter that is split from its neighbours."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(str(text)))


def format_value(value: Any, digits: int = 6) -> str:
    """A number or an array on one short line."""
    if np.ndim(value) == 0:
        return f"{value + 0:.{digits}g}"
    if len(value) > 8:
        return f"[{format_value(value[:4], digits)[1:-1]}, … {len(value) - 4} more]"
    return "[" + ", ".join(format_value(entry, digits) for entry in value) + "]"


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * int(number != 1)}"


@dataclass(frozen=True, repr=False)
class Card:
    """A title and text, with an optional table and code block."""

    tone: Tone
    title: str
    text: str = ""
    table: Sequence[Sequence[object]] = ()
    code: str = ""
    markup: bool = False  # Renders `quoted` words as code. Never set it for a user's text.

    def __repr__(self) -> str:
        widths = [max(len(str(cell)) for cell in column) for column in zip(*self.table)]
        rows = ["  ".join(str(c).ljust(w) for c, w in zip(row, widths)) for row in self.table]
        parts = [self.title, self.text, *(f"  {row}".rstrip() for row in rows), self.code]
        return "\n".join(part for part in parts if part)

    def _repr_html_(self) -> str:
        text = escape_html(self.text).replace("\n", "<br>")
        if self.markup:
            text = re.sub("`([^`]+)`", r"<code>\1</code>", text)
        cell = '<td style="text-align:left;padding:2px 18px 2px 6px">{}</td>'
        rows = "".join(
            "<tr>" + "".join(cell.format(escape_html(c)) for c in row) + "</tr>"
            for row in self.table
        )
        return (
            f'<div class="lu-card" style="border-left:5px solid {COLOURS[self.tone]};'
            f'padding:4px 12px"><b>{escape_html(self.title)}</b> {text}'
            + (f'<table style="margin:6px 0;font-size:inherit">{rows}</table>' if rows else "")
            + (f'<pre style="margin:8px 0">{html.escape(self.code)}</pre>' if self.code else "")
            + "</div>"
        )


class Result:
    """Anything with a `card` displays as that card. Use with `@dataclass(repr=False)`."""

    def card(self) -> Card:
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self.card())

    def _repr_html_(self) -> str:
        return self.card()._repr_html_()
