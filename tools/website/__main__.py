"""Build the site from the outputs stored in the lessons: `python -m tools.website [DIRECTORY]`."""

import argparse
import shutil
import sys
from pathlib import Path

import nbformat
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH as MATHJAX
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

from ..course import NOTEBOOKS, list_notebooks
from .exercises import register_exercises
from .pages import get_title, make_index_page, make_lesson_page, postprocess_html
from .solutions import make_solutions_page

ASSET_DIRECTORY = Path(__file__).resolve().parent
ROOT = ASSET_DIRECTORY.parents[1]


def copy_assets(output_directory: Path) -> None:
    unused = shutil.ignore_patterns("a11y", "localization")
    shutil.copytree(MATHJAX, output_directory / "mathjax", ignore=unused, dirs_exist_ok=True)
    shutil.copy(ASSET_DIRECTORY / "site.js", output_directory)
    highlight_css = HtmlFormatter().get_style_defs(".highlight")
    (output_directory / "site.css").write_text(
        highlight_css + (ASSET_DIRECTORY / "site.css").read_text("utf-8"), "utf-8"
    )


def build_site(output_directory: Path, notebook_directory: Path) -> None:
    """Write the index, a page for each lesson, and the worked solutions."""
    paths = list_notebooks(notebook_directory)
    lessons = {f"{path.stem}.html": nbformat.read(path, as_version=4) for path in paths}
    for path, lesson in zip(paths, lessons.values()):
        for name in register_exercises(lesson, notebook_directory):
            reason = f"no file that it imports from its directory defines the exercise {name!r}"
            print(f"{path.name}: {reason}, so that has no worked solution.", file=sys.stderr)
    pages = {
        "index.html": make_index_page(lessons),
        **{name: make_lesson_page(lesson) for name, lesson in lessons.items()},
        "solutions.html": make_solutions_page(lessons),
    }
    copy_assets(output_directory)
    exporter = HTMLExporter(template_file=str(ASSET_DIRECTORY / "page.html.j2"))
    links = [{"url": name, "title": get_title(page)} for name, page in pages.items()]
    for previous_link, link, next_link in zip([None, *links], links, [*links[1:], None]):
        resources = {"title": link["title"], "previous": previous_link, "next": next_link}
        html, _ = exporter.from_notebook_node(pages[link["url"]], resources)
        (output_directory / link["url"]).write_text(postprocess_html(html), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tools.website")
    parser.add_argument("output_directory", nargs="?", type=Path, default=ROOT / "site")
    parser.add_argument("--lessons", type=Path, default=NOTEBOOKS, help="the notebooks' directory")
    arguments = parser.parse_args()
    build_site(arguments.output_directory, arguments.lessons)
    print(f"Open {(arguments.output_directory / 'index.html').resolve().as_uri()}")
