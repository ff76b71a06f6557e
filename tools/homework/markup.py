"""Render Markdown as HTML that runs no script and fetches nothing. MathJax typesets its LaTeX."""

import atexit
import base64
import re
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from jinja2 import pass_context
from mistune import create_markdown
from py_mini_racer import JSEvalException, MiniRacer

from tools.homework.cells import is_student_cell

MATHJAX_COMPONENTS = "loader core adaptors/liteDOM input/tex-full output/svg output/svg/fonts/tex"
MARKDOWN = create_markdown(escape=True, plugins=["table", "strikethrough"])
PLACEHOLDER = "\ufffc"  # Unicode's object replacement character
IMAGE_URL_PATTERN = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+")
MACRO_PATTERN = re.compile(r"\\((re)?new(command|environment)|def|let|DeclareMathOperator)\b")
# What JupyterLab takes for code, mathematics or an image. No formula spans a blank line.
TOKEN_PATTERN = re.compile(
    r"""(?P<ticks>`+)[^`]+(?P=ticks) | (?<!\\)\\\$
    | (?:\$\$|\\\\\[) (?P<display>(?:(?!\n\n).)+?) (?:\$\$|(?<!\$)\\\\\])
    | (?P<environment>\\begin\{(?P<name>[a-z]+\*?)\} (?:(?!\n\n).)*? \\end\{(?P=name)\})
    | \$ (?P<inline>(?:\\.|\{[^{}\n]*\}|(?!\n\n)[^$])++) \$ | \\\\\( (?P<parenthesized>.+?) \\\\\)
    | !\[[^\]\n]*\]\( (?P<image>[^)\n]*) \)""",
    re.VERBOSE | re.DOTALL,
)
STYLE = """
.verbatim { white-space: pre-wrap; overflow-wrap: anywhere }
.rendered_html img.math { display: inline; margin: 0; border: 0 }
.display-math { display: block; text-align: center; margin: 0.7em 0 }
table td, table th { padding: 0.15em 0.6em; vertical-align: top }
"""


@cache
def load_mathjax() -> MiniRacer:
    engine, directory = MiniRacer(), files("mathjax") / "static/mathjax/es5"
    atexit.register(engine.close)
    scripts = [(directory / f"{name}.js").read_text("utf-8") for name in MATHJAX_COMPONENTS.split()]
    scripts.append(Path(__file__).with_name("typeset.js").read_text("utf-8"))
    engine.eval(";\n".join(["var global = globalThis", *scripts]))
    return engine


@lru_cache(maxsize=4096)  # a set has a few hundred formulas, which every page repeats
def typeset(latex: str, display: bool, macros: tuple[str, ...] = ()) -> str:
    """An <img>, since an SVG inside one can have no link or script."""
    try:
        svg, style = load_mathjax().call("typeset", latex, display, macros)
    except JSEvalException:
        return f"<code>{escape(latex)}</code>"
    url = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode('utf-8', 'replace')).decode()}"
    image = f'<img class="math" alt="{escape(latex)}" style="{escape(style)}" src="{url}">'
    return f'<span class="display-math">{image}</span>' if display else image


def render_image(url: str, attachments: dict) -> str:
    """An image is shown only if its data are inside the notebook."""
    bundle = attachments.get(unquote(url).removeprefix("attachment:"), {})
    for candidate in [url, *(f"data:{mime};base64,{data}" for mime, data in bundle.items())]:
        if IMAGE_URL_PATTERN.fullmatch(candidate):
            return f'<img src="{candidate}" alt="A picture" style="max-width: 100%">'
    return f"[A picture that cannot be shown: {escape(url[:200])}]"


def render_text(
    source: str, attachments: dict | None = None, macros: tuple = (), is_markdown: bool = False
) -> str:
    """Text as it was typed, but for LaTeX and images. Markdown would drop the signs of `2*a*x`."""
    fragments: list[str] = []

    def extract(match: re.Match[str]) -> str:
        display = match["display"] or match["environment"]
        if latex := display or match["inline"] or match["parenthesized"]:
            fragments.append(typeset(latex, bool(display), macros))
        elif match["image"]:
            fragments.append(render_image(match["image"], attachments or {}))
        else:
            return match[0]
        return PLACEHOLDER

    text = TOKEN_PATTERN.sub(extract, source.replace(PLACEHOLDER, ""))
    html = MARKDOWN(text) if is_markdown else f'<div class="verbatim">{escape(text)}</div>'
    return re.sub(PLACEHOLDER, lambda _: fragments.pop(0), str(html))


@pass_context
def render_cell(context: Any, source: str) -> str:
    """A filter for a template in which `nb` is the notebook, and `cell` is the cell being shown."""
    cell, attachments = context["cell"], context["cell"].get("attachments")
    if cell.metadata.get("notes"):
        return f'<div class="verbatim alert alert-warning"><b>Notes</b>\n{escape(source)}</div>'
    if not is_student_cell(cell) and not cell.metadata.get("quoted"):
        return render_text(source, attachments, is_markdown=True)
    # As in JupyterLab, a macro that one formula defines is available in the others.
    texts = (c.source for c in context["nb"].cells if is_student_cell(c) and c.cell_type != "code")
    formulas = (m["display"] or m["inline"] or "" for t in texts for m in TOKEN_PATTERN.finditer(t))
    html = render_text(source, attachments, tuple(filter(MACRO_PATTERN.search, formulas)))
    if cell.metadata.get("quoted"):
        return f'<div class="alert alert-info"><b>The student added this elsewhere</b>{html}</div>'
    return html
