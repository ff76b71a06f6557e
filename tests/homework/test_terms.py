"""Releasing again, marking again, and marking by hand in a real browser."""

import os
import re
from contextlib import contextmanager
from subprocess import PIPE, Popen

import nbformat
import pytest

from tests.homework.sample import NEEDS_NBGRADER, Course, create_source, find_cell, replace_sources
from tests.homework.simulation import GRADER_PYTHON, ROOT, run_command

pytestmark = NEEDS_NBGRADER
PIXEL = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
PROOF = r"""So $\frac{df}{dx} = 2ax$, as $a<b$. ![photo](attachment:my%20page.png)
<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> ![far](far.png)
[link](javascript:window.ran=1) $\nonsense<script>window.ran = 1</script>$ ![](attachment:lost.png)
- 2*a*x + u_1_ + u*
"""
SHOWING = """from IPython.display import HTML, Javascript, Markdown
tag = "<img src=x onerror='window.ran = 1'>"
display(HTML(tag), Markdown(tag), Javascript("window.ran = 1"))
display({"image/png": '"><img src=x onerror="window.ran = 1">'}, raw=True)
print(tag)
slope = 6 * a"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return Course(tmp_path_factory.mktemp("course"))


@pytest.fixture
def course(tmp_path, released):
    return Course(tmp_path, copy_of=released)


@contextmanager
def start_server(course):
    """The address that `make mark` prints."""
    serve = [GRADER_PYTHON, "-m", "tools.homework", "mark", "--no-browser", "--port=0"]
    variables = os.environ | {"PYTHONPATH": str(ROOT), "JUPYTER_RUNTIME_DIR": str(course.directory)}
    with Popen(serve, cwd=course.directory, env=variables, stderr=PIPE, text=True) as server:
        try:
            found = (
                re.search(r"http://127.0.0.1:[1-9]\S+token=\w+", line) for line in server.stderr
            )
            yield next(filter(None, found))[0]
        finally:
            server.kill()


@contextmanager
def open_marking_page(course, browser, name="ann"):
    """A student's page, reached as a marker reaches it."""
    with start_server(course) as address, browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.goto(address.partition("?")[0])
        assert "/login" in page.url
        page.goto(address)
        assert page.inner_text("#main-table .num-submissions") == str(len(course.read_rows()))
        for link in ("small", "small", name):
            page.locator("#main-table").get_by_role("link", name=link).click()
        page.wait_for_function("formgrader.grades?.loaded && formgrader.comments?.loaded")
        yield page


def enter_text(page, field, text):
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.fill(field, text)
        page.keyboard.press("Tab")


def assert_inert(page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.reload(wait_until="networkidle")
    assert page.evaluate("window.ran") is None
    assert "<script>window.ran = 1</script>" in page.inner_text("body")
    assert "- 2*a*x + u_1_ + u*" in page.inner_text("body")
    assert page.locator("img.math[alt*=frac]").count() == 2  # the question's, and the answer's
    assert page.locator("img[alt='A picture']").evaluate("img => img.naturalWidth") == 1
    return [url for url in requests if not url.startswith("data:")]


def test_marks_by_hand_are_kept_until_the_answer_changes(course, browser):
    work = replace_sources(course.right, proof=PROOF, slope=SHOWING)
    find_cell(work, "proof").attachments = {"my page.png": {"image/gif": PIXEL}}
    course.submit("ann", work)
    course.run("grade")
    with open_marking_page(course, browser) as page:
        home = re.match(r"http://[^/]+/formgrader", page.url)[0]
        assert all(url.startswith(home) for url in assert_inert(page))
        assert "SECRET: 8 marks." in page.inner_text("body")
        enter_text(page, "#proof", "6.5")
        enter_text(page, "#proof-comment", "Say why.")
        button = "base_url + '/api/assignment/small/generate_feedback'"
        stock = page.evaluate(
            f"new Backbone.Model().save(null, {{url: {button}, dataType: 'text'}})"
        )
        assert "Use make" in stock

        course.submit("ann", replace_sources(work, double="double = lambda x: 2.0 * x"))
        assert "(1 run now)" in course.run("grade")
        row, feedback = course.read_rows()["ann"], course.get_feedback_path("ann")
        assert (row["status"], row["proof (8)"], row["total"]) == ("marked", "6.5", "11.5")
        with browser.new_page() as own:
            own.goto(feedback.as_uri())
            assert assert_inert(own) == [feedback.as_uri()]
            assert "Total: 11.5 out of 15" in own.inner_text("body")
            assert "Say why." in own.inner_text("body")

        course.submit("ann", replace_sources(work, proof="A better proof."))
        course.run("grade")
        row = course.read_rows()["ann"]
        assert (row["status"], row["proof (8)"], row["total"]) == ("to mark by hand", "", "")
        assert row["notes"] == "Changed since marked by hand: proof."
        page.reload(wait_until="networkidle")
        assert (page.input_value("#proof"), page.input_value("#proof-comment")) == (
            "6.5",
            "Say why.",
        )
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(".mark-graded:visible").click()
    (course.submissions / "ann.ipynb").unlink()
    course.run("grade")
    assert course.read_rows()["ann"]["total"] == "13.5"


def test_a_typed_mark_is_saved_exactly_or_refused(course, browser):
    course.submit("ann", replace_sources(course.right, proof="So.", double="double = lambda x: 2"))
    course.run("grade")
    comment = "2*mu*D_k < a[i](x) _b_\n  - \\alpha <b>&amp;"
    with open_marking_page(course, browser) as page:
        page.locator("#proof").press_sequentially("7,5")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.keyboard.press("Tab")
        for invalid in ("75", "-1", "7 5", "7/8", "x"):
            page.fill("#proof", invalid)
            page.keyboard.press("Tab")
            assert invalid in page.inner_text(".score-error")
            assert page.input_value("#proof") == "7.5"
        enter_text(page, "#proof-comment", comment)
        enter_text(page, "#numbers", "1")
    course.run("grade")
    assert course.read_rows()["ann"]["total"] == "12.5"
    with browser.new_page() as page:
        page.goto(course.get_feedback_path("ann").as_uri())
        assert page.locator("#proof .comment div").text_content() == comment
        assert [page.locator(f"#{n} .failure").count() for n in ("numbers", "texts")] == [0, 1]


def test_the_marker_sees_the_notes_added_text_and_mathematics(course, browser):
    formulas = [r"$$ a = b \\ c = d $$", "$$ a = b $$", r"${a \over b}$", r"$\frac{a}{b}$"]
    formulas += [r"$\mbox{so}$", r"$\text{so}$", r"$\R$", r"$\mathbb{R}$", r"$\def\R{\mathbb{R}}$"]
    work = replace_sources(course.right, slope="slope = 6 * a\nexit()")
    work.cells.insert(1, nbformat.v4.new_markdown_cell("My proof: " + " ".join(formulas)))
    course.submit("<img src=x onerror=window.ran=1>", work)
    course.run("grade")
    with open_marking_page(course, browser, "onerror") as page:
        assert page.evaluate("window.ran") is None
        (row,) = course.read_rows().values()
        assert row["notes"] == "Added cells with text to read: 1. slope called exit()."
        assert row["notes"] in " ".join(page.inner_text(".alert-warning").split())
        assert page.locator(".cell:has(#proof) + .cell .alert-info").count() == 1
        sizes = page.locator(".alert-info img").evaluate_all(
            "images => images.map(image => [image.width, image.height, image.naturalWidth > 0])"
        )
    two_lines, one_line = sizes[:2]
    assert two_lines[1] > 2 * one_line[1] and two_lines[0] < 1.2 * one_line[0]
    assert sizes[2:8:2] == sizes[3:8:2] and all(loaded for *_, loaded in sizes[:8])


def test_a_test_can_be_corrected_but_the_numbers_cannot_change(course):
    course.submit("ann", replace_sources(course.right, double="double = lambda x: 2.0 * x"))
    course.submit(
        "bob",
        replace_sources(course.right, slope="hoard = []\nwhile True: hoard.append(b'x' * 10**8)"),
    )
    course.run("grade", "--seconds=60")
    assert (course.read_rows()["bob"]["tests"], course.read_rows()["ann"]["tests"]) == ("3", "5")
    assert course.read_rows()["bob"]["notes"] == "slope ran out of memory."
    (course.submissions / "bob.ipynb").write_text("")

    corrected = replace_sources(create_source(), texts=find_cell(create_source(), "numbers").source)
    corrected.cells[3].source = "Write the function `double`."
    course.write(corrected, seed=1)
    course.run("release")
    course.run("grade")
    assert (course.read_rows()["bob"]["tests"], course.read_rows()["ann"]["tests"]) == ("", "7")
    assert (course.read_rows()["ann"]["total"], course.read_rows()["ann"]["notes"]) == ("7", "")

    corrected.cells[1].source = corrected.cells[1].source.replace("100, 999", "10, 99")
    course.write(corrected, seed=1)
    master = (course.term / "source/small/small.ipynb").read_text()
    assert (
        "choose a new seed"
        in run_command("release", "--supersede", directory=course.directory).stderr
    )
    assert (course.term / "source/small/small.ipynb").read_text() == master


def test_a_version_that_students_may_have_is_replaced_only_on_request(course):
    shorter = create_source()
    shorter.cells.pop()
    course.write(shorter, seed=1)
    released = course.term / "release/small/small.ipynb"
    assert "--supersede" in run_command("release", directory=course.directory).stderr
    assert course.blank.metadata.version in released.read_text()
    course.run("release", "--supersede")
    assert course.blank.metadata.version not in released.read_text()


def test_a_new_seed_neither_marks_old_work_nor_loses_its_marks(course):
    course.write(create_source(), seed=2)
    course.run("release")
    course.submit("ann", course.right)
    course.submit("../../../2/submissions/small/ann", course.right)
    course.run("grade", "--seed=1")
    course.run("grade")
    new = course.read_rows(course.directory / "marking/2")["ann"]
    assert new["status"] == "not marked" and course.blank.metadata.version in new["notes"]
    assert course.read_rows()["ann"]["total"] == "7"


def test_a_set_that_would_mark_wrongly_is_not_released(tmp_path):
    solution = find_cell(create_source(), "slope").source
    faults = {
        "a blank passes by_hand": replace_sources(
            create_source(), slope=f"slope = drawn.slope\n{solution}"
        ),
        "its solutions fail in by_hand": replace_sources(
            create_source(), slope=solution.replace("drawn.slope", "1")
        ),
    }
    (tmp_path / "homework").mkdir()
    (tmp_path / "homework/seed.txt").write_text("1")
    for number, notebook in enumerate(faults.values()):
        nbformat.write(notebook, tmp_path / f"homework/set{number}.ipynb")
    process = run_command("release", directory=tmp_path)
    assert process.returncode and [fault for fault in faults if fault not in process.stderr] == []
    assert not (tmp_path / "marking").exists()
