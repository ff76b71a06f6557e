"""Links between the notebooks, and from the glossary to where each term is taught."""

import re
from urllib.parse import quote, unquote

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from tests.helpers.headings import contains_term, get_anchor, get_sections, strip_markup
from tests.helpers.lab import Notebook, run_jupyterlab
from tests.helpers.lessons import NOTEBOOK_PATHS, get_cells
from tools.refresh import METADATA
from tools.website.__main__ import build_site

NUMBERS = {path.name: number for number, path in NOTEBOOK_PATHS.items()}
LINK = re.compile(r"\]\((?=[^()\s:]*\.ipynb|#)([^#)]*)#?([^)]*)\)")
ENTRIES = [
    (entry[1], entry[0])
    for cell in get_cells("B")
    if cell.id.startswith("terms-")
    for entry in re.finditer(r"^\*\*(.+?)\*\*.*", cell.source, re.MULTILINE)
]


def targets(number, fragment):
    """The text of each section of a notebook that has this anchor."""
    return [
        text for heading, text in get_sections(number) if get_anchor(heading) == unquote(fragment)
    ]


@pytest.mark.parametrize("number", NOTEBOOK_PATHS)
def test_every_link_has_one_target(number):
    prose = "\n".join(cell.source for cell in get_cells(number) if cell.cell_type == "markdown")
    links = [
        (name or NOTEBOOK_PATHS[number].name, fragment) for name, fragment in LINK.findall(prose)
    ]
    assert links and [name for name, _ in links if name not in NUMBERS] == []
    assert [(name, to) for name, to in links if to and len(targets(NUMBERS[name], to)) != 1] == []


def test_each_term_occurs_in_the_section_that_it_links_to():
    absent = []
    for term, entry in ENTRIES:
        name, fragment = LINK.findall(entry)[-1]
        if not any(contains_term(text, term) for text in targets(NUMBERS[name], fragment)):
            absent.append(term)
    assert ENTRIES and absent == []


def test_no_term_has_two_entries():
    assert len({strip_markup(term) for term, _ in ENTRIES}) == len(ENTRIES)


def test_a_term_is_found_through_markup_but_not_inside_another_word():
    assert contains_term(r"f is **$\mu$-strongly** convex", "μ-strongly convex")
    assert not contains_term("a *subgradient*", "gradient")


@pytest.fixture
def linked(tmp_path):
    """A lesson that links to an awkward heading, far down in an appendix."""
    heading = r"Far away: is `step` = $\alpha$ (or κ)?"
    notebooks = {
        "01_from.ipynb": [f"# From\n\n[Follow](A_to.ipynb#{quote(get_anchor(heading), safe='')})"],
        "A_to.ipynb": ["# To", "Filler.\n\n" * 80, f"## {heading}"],
    }
    for name, sources in notebooks.items():
        notebook = new_notebook(cells=list(map(new_markdown_cell, sources)), metadata=METADATA)
        nbformat.write(notebook, tmp_path / name)
    return tmp_path


@pytest.mark.slow
def test_a_link_reaches_its_heading_in_jupyterlab(linked, browser):
    with run_jupyterlab(linked) as server:
        notebook = Notebook(browser, server, "01_from.ipynb")
        notebook.page.get_by_role("link", name="Follow").click()
        expect(notebook.page.get_by_role("heading", name="Far away")).to_be_in_viewport(
            timeout=60_000
        )
        notebook.close()


@pytest.mark.slow
def test_a_link_reaches_its_heading_on_the_site(linked, browser):
    build_site(linked / "site", linked)
    with browser.new_page() as page:
        page.goto((linked / "site/01_from.html").as_uri())
        page.get_by_role("link", name="Follow").click()
        expect(page.get_by_role("heading", name="Far away")).to_be_in_viewport()
