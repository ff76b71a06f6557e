"""Serve nbgrader's page for manual grading, on the loopback interface and behind a token."""

import os
from pathlib import Path

from jinja2 import DictLoader
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from nbgrader.server_extensions.formgrader import handlers, load_jupyter_server_extension
from tornado.web import authenticated

from tools.homework.markup import STYLE, render_cell

POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; frame-ancestors 'self'"
SCRIPTS = Path(handlers.static_path, "js/utils.js"), Path(__file__).resolve().with_suffix(".js")


class ScriptHandler(JupyterHandler):
    @authenticated
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.finish(b";\n".join(path.read_bytes() for path in SCRIPTS))


class DisabledActionHandler(JupyterHandler):
    """Answers nbgrader's other buttons, whose feedback would show students the hidden tests."""

    @authenticated
    def post(self) -> None:
        self.finish('{"success": false, "log": "", "error": "Use make homework and make grade."}')


def serve_marking_page(term_directory: Path, options: list[str]) -> None:
    os.chdir(term_directory)  # nbgrader's course is the working directory
    server = ServerApp.instance(
        ip="127.0.0.1",
        allow_root=True,
        open_browser=True,
        default_url="/formgrader/gradebook",
        tornado_settings={"headers": {"Content-Security-Policy": POLICY}},
    )
    server.initialize(["--ip=127.0.0.1", *options], find_extensions=False)
    actions = r"/formgrader/api/(?:assignment/[^/]+|submission/[^/]+/[^/]+)/.+"
    routes = [(actions, DisabledActionHandler), ("/formgrader/static/js/utils.js", ScriptHandler)]
    server.web_app.add_handlers(".*$", routes)
    load_jupyter_server_extension(server)
    exporter = server.web_app.settings["nbgrader_exporter"]
    macro = f"{{% macro mathjax() %}}<style>{STYLE}</style>{{% endmacro %}}"  # replaces the CDN's
    exporter.extra_loaders = [DictLoader({"mathjax.html.j2": macro})]
    exporter.filters = {"markdown2html": render_cell}
    server.start()
