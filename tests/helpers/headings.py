"""The notebooks' headings, their anchors, and the text under them."""

import re
import unicodedata
from contextlib import suppress
from functools import cache

from tests.helpers.lessons import get_cells

HEADING = re.compile(r"^(#+) (.+)$", re.MULTILINE)


def get_anchor(heading):
    """Return the id that JupyterLab and the site give to a heading."""
    return re.sub(r"[*`]", "", heading).strip().replace(" ", "-")


@cache
def get_sections(number):
    """Return (heading, text) for each heading. The text includes the subsections."""
    prose = "\n".join(cell.source for cell in get_cells(number) if cell.cell_type == "markdown")
    prose = re.sub(r"```.*?```", "", prose, flags=re.DOTALL)
    headings = list(HEADING.finditer(prose))
    sections = []
    for i, heading in enumerate(headings):
        ends = (later.start() for later in headings[i + 1 :] if len(later[1]) <= len(heading[1]))
        sections.append((heading[2], prose[heading.start() : next(ends, None)]))
    return sections


def replace_greek_command(command):
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK SMALL LETTER {command[1].replace('lambda', 'lamda')}")
    return ""


def strip_markup(text):
    """Remove markup and lower the case, so that `**$\\mu$-strongly**` equals `μ-strongly`."""
    text = unicodedata.normalize("NFKC", re.sub(r"\\([a-zA-Z]+)", replace_greek_command, text))
    return " ".join(re.sub(r"[*`$_{}]", "", text).replace("-", " ").lower().split())


def contains_term(text, term):
    """Whether `term`, without any parenthesis, occurs at the start of a word of `text`."""
    return bool(
        re.search(
            r"(?<!\w)" + re.escape(strip_markup(re.sub(r" \(.*?\)", "", term))), strip_markup(text)
        )
    )
