import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lecture_utils import check
from lecture_utils.exercises.kinds import EXERCISES, Code, MultipleChoice
from tests.helpers.lessons import can_check
from tools.course import list_notebooks
from tools.website.__main__ import ROOT, build_site

pytestmark = pytest.mark.slow

LESSONS = list_notebooks()
PAGES = ["index.html", *(f"{path.stem}.html" for path in LESSONS), "solutions.html"]
FOLDS = "document.querySelectorAll('details[open]').length"
# Whatever is wider than its box, and does not have the shadow that says so.
CUT_OFF = """() => [...document.querySelectorAll('main *')].filter((part) => {
  const style = getComputedStyle(part);
  const cut = style.overflowX == 'auto' && part.scrollWidth > part.clientWidth + 1;
  return cut && style.backgroundImage == 'none';
}).map((part) => part.textContent.slice(0, 40))"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    build_site(folder, ROOT / "notebooks")
    return folder


@pytest.fixture(scope="module")
def pages(site):
    return {name: BeautifulSoup((site / name).read_text("utf-8"), "html.parser") for name in PAGES}


def test_the_index_leads_to_every_page(pages):
    assert {link["href"] for link in pages["index.html"].select("main a")} >= set(PAGES[1:])


def test_the_index_has_the_parts_that_the_first_lesson_maps(pages):
    def openings(page):
        parts = [h for h in page.select("h2, h3") if "Part I" in h.text]
        firsts = [h.find_next("a", href=re.compile(r"^(?!00)\d\d_"))["href"] for h in parts]
        return {h.text[h.text.index("Part I") :].strip("¶"): a for h, a in zip(parts, firsts)}

    assert len(openings(pages["index.html"])) == 3
    assert openings(pages["index.html"]) == openings(pages["00_start_here.html"])


def test_every_link_within_the_site_has_its_target(pages):
    targets = {
        name: {unquote(e["id"]) for e in page.select("[id]")} for name, page in pages.items()
    }
    for name, page in pages.items():
        for link in page.select("a[href]:not([href*='://'])"):
            address = urlsplit(link["href"])
            assert (address.path or name) in pages, (name, link)
            assert unquote(address.fragment) in {"", *targets[address.path or name]}, (name, link)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_keeps_its_pictures_and_folds_and_loses_its_clutter(path, pages):
    cells = nbformat.read(path, as_version=4).cells
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    stored = BeautifulSoup("".join(data.get("text/html", "") for data in outputs), "html.parser")
    page = pages[f"{path.stem}.html"]
    descriptions = [image["alt"] for image in page.select(".output img")]
    assert bool(descriptions) == (path.stem != "B_glossary")
    assert descriptions == [image["alt"] for image in stored.select("img")]

    folded = [c for c in cells if c.metadata.get("jupyter", {}).get("source_hidden")]
    code = page.select(".cell > details:not([open]) > .highlight")
    assert [part.text.strip() for part in code] == [c.source.partition("\n")[2] for c in folded]
    folded = [c for c in cells if c.metadata.get("jupyter", {}).get("outputs_hidden")]
    assert len(page.select(".cell > details:not([open]):has(> .output)")) == len(folded)
    needs_jupyter = r"Not attempted|exercises done|\bcells?\b|[Kk]ernel|three dots|[Cc]lick|Run All"
    assert re.findall(needs_jupyter, page.main.text) == []


def test_every_exercise_has_its_question_and_a_right_answer(pages):
    headings = pages["solutions.html"].select("h3")
    assert sorted(heading["id"] for heading in headings) == sorted(EXERCISES)
    for heading in headings:
        name, exercise = heading["id"], EXERCISES[heading["id"]]
        card = heading.find_next(class_="lu-card")
        answer = card.find_parent(class_="cell")
        assert answer.find_previous_sibling() is not heading, f"{name} has no question"
        assert exercise.why.replace("`", "") in card.text
        if isinstance(exercise, Code):
            defined = {}
            exec(answer.pre.text, dict(exercise.answer.__globals__), defined)
            (given,) = defined.values()
            assert given.__doc__, f"{name} does not say what it is to do"
        else:
            given = card.b.text.removeprefix("Solution: ").strip("().")
            given = given if isinstance(exercise, MultipleChoice) else float(given)
        assert not can_check(name) or check(name, given).status == "correct", name


@pytest.mark.parametrize("name", PAGES)
def test_a_page_typesets_and_fits_a_phone_with_no_outside_request(name, site, browser):
    with browser.new_page(viewport={"width": 390, "height": 720}) as page:
        requests, failures = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("requestfailed", lambda request: failures.append(request.url))
        page.on("pageerror", lambda error: failures.append(str(error)))
        page.goto((site / name).as_uri())
        page.wait_for_function("MathJax.Hub.Startup.signal.posted.includes('End')")

        local = (site.as_uri(), "data:", "about:blank")
        assert [url for url in requests if not url.startswith(local)] == []
        assert set(failures) <= {"about:blank"}  # MathJax loads that on purpose, as a blank font
        assert page.locator(".merror, .MathJax_Error").all_text_contents() == []
        prose = page.locator("main").evaluate(
            """main => {
                const copy = main.cloneNode(true);
                copy.querySelectorAll("script, pre, code, .output").forEach(e => e.remove());
                return copy.textContent;
            }"""
        )
        assert re.findall(r".{0,20}[$\\].{0,20}", prose) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate(CUT_OFF) == []


def test_a_handout_has_the_proofs_and_no_answers_unless_they_are_asked_for(site, browser):
    with browser.new_page() as page:
        page.goto((site / "04_gradient_descent.html").as_uri())
        page.get_by_text("What it gives").first.click()
        page.evaluate(
            "addEventListener('beforeprint', () => { window.opened = FOLDS })".replace(
                "FOLDS", FOLDS
            )
        )
        page.pdf(page_ranges="1")
        assert page.evaluate("opened") == page.locator("details").count()
        assert page.evaluate(FOLDS) == 1

        def printed():
            """How many proofs and how many answers are on the paper."""
            page.emulate_media(media="print")
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            counts = [page.locator(f"{kind}[open]:visible").count() for kind in kinds]
            page.emulate_media(media="screen")
            return counts

        kinds = ["details:not(.answer)", "details.answer"]
        proofs, answers = (page.locator(kind).count() for kind in kinds)
        assert printed() == [proofs, 0] and proofs and answers
        page.get_by_label("Print the folded answers too").check()
        assert printed() == [proofs, answers]


def test_an_exercise_added_by_the_guide_gets_its_solution(tmp_path):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/instructors.md").read_text("utf-8"), re.S
    )
    (tmp_path / "ridge.py").write_text(next(e for e in examples if "@code" in e), "utf-8")
    blank = 'def my_ridge_gradient(a, penalty):\n    """The gradient."""\n    ...\n\n\n'
    cells = [
        new_markdown_cell("# 11 · Ridge"),
        new_code_cell("%matplotlib inline\nimport ridge"),
        new_markdown_cell("**Write** the penalty's gradient."),
        new_code_cell(blank + "check('ridge_gradient', my_ridge_gradient)"),
        new_code_cell('check("misspelt", ...)'),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "11_ridge.ipynb")
    command = [sys.executable, "-m", "tools.website", tmp_path / "site", "--lessons", tmp_path]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0 and "'misspelt'" in run.stderr and "ridge_gradient" not in run.stderr
    lesson, solutions = (
        BeautifulSoup((tmp_path / "site" / name).read_text("utf-8"), "html.parser")
        for name in ("11_ridge.html", "solutions.html")
    )
    assert [a["href"] for a in lesson.select(".solution a")] == ["solutions.html#ridge_gradient"]
    assert "return 2 * penalty * a" in solutions.text and "the penalty's gradient" in solutions.text
