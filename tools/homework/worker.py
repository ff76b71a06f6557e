"""The process that runs one notebook's cells, in the course's environment.

Its argument is the file descriptor of a connection. It answers each cell with that cell's outputs.
"""

import ast
import builtins
import json
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from typing import Any

from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from tools.homework.namespaces import Namespaces

MAX_IMAGE_COUNT, MAX_TEXT_LENGTH = 20, 5000  # per cell: more than anyone reads


class Shell(InteractiveShell):
    def do_nothing(self, *args: Any, **kwargs: Any) -> None:
        """There is no GUI event loop, and `run_cell` below reports the errors."""

    enable_gui = showtraceback = showsyntaxerror = do_nothing


def reject_input(prompt: str = "") -> str:
    raise StdinNotImplementedError("input() is not available during grading")


def get_hint(source: str, line_number: int, error: BaseException) -> str:
    """The feedback for a test that failed at this line. It has no value from a hidden line."""
    name, is_assertion = type(error).__name__, isinstance(error, AssertionError)
    if "### BEGIN HIDDEN TESTS" not in "".join(source.splitlines()[:line_number]):
        return str(error) if is_assertion and str(error) else f"{name}: {error}".removesuffix(": ")
    cause = "A hidden check failed." if is_assertion else f"A hidden check raised {name}."
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    for statement in sorted(statements, key=lambda node: node.lineno):
        match statement:
            case _ if (statement.end_lineno or 0) < line_number:
                continue
            case ast.Assert(msg=message):
                return f"{cause} {message.value!s}" if isinstance(message, ast.Constant) else cause
            case ast.Expr(ast.Call(args=[*_, ast.Constant(str(advice))])) if is_assertion:
                return f"{cause} {advice}" if str(error).endswith(f". {advice}") else cause
    return cause


def execute(shell: Shell, namespace: dict[str, Any], source: str) -> BaseException | None:
    """Run a cell, and return its exception. Only here can the process be interrupted."""
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if namespace is shell.user_ns:
            shell.run_cell(source).raise_error()
        else:
            exec(compile(source, shell.compile.cache(source), "exec"), namespace)
            shell.events.trigger("post_execute")  # displays matplotlib's figures
    except BaseException as error:
        return error
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return None


def run_cell(shell: Shell, namespace: dict[str, Any], source: str) -> dict[str, Any]:
    """Only text and PNG images are kept, since they cannot run scripts on the marking page."""
    is_course_cell, hint = namespace is not shell.user_ns, ""
    source = shell.transform_cell(source) if is_course_cell else source
    with capture_output() as captured:
        error = execute(shell, namespace, source)
    # stderr becomes stdout, because nbgrader gives no points to a test that prints a warning.
    texts = [captured.stdout, captured.stderr]
    texts += [f"{out.data.get('text/plain', '')}\n" for out in captured.outputs[:MAX_IMAGE_COUNT]]
    text = "".join(texts)[:MAX_TEXT_LENGTH]
    outputs: list[Any] = [{"output_type": "stream", "name": "stdout", "text": text}] * bool(text)
    for output in captured.outputs[:MAX_IMAGE_COUNT]:
        if isinstance(png := output.data.get("image/png"), str):
            outputs += [{"output_type": "display_data", "data": {"image/png": png}, "metadata": {}}]
    if error is not None:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if "<ipython" in f.filename]
        lines = [*(f"    {f.line}" for f in frames[:10]), *traceback.format_exception_only(error)]
        fields = {"ename": type(error).__name__, "evalue": str(error)[:MAX_TEXT_LENGTH]}
        lines = [line[:MAX_TEXT_LENGTH] for line in lines]
        outputs.append({"output_type": "error", "traceback": lines, **fields})
        hint = get_hint(source, frames[0].lineno or 0, error) if is_course_cell and frames else ""
    return {"outputs": outputs, "hint": hint[:MAX_TEXT_LENGTH]}


def main() -> None:
    connection = Connection(int(sys.argv[1]))
    builtins.input = reject_input  # type: ignore[assignment]
    shell = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    namespaces = Namespaces(shell.user_ns, {"__name__": "__main__", "get_ipython": lambda: shell})
    connection.send_bytes(b"ready")
    while True:
        request = json.loads(connection.recv_bytes())
        with namespaces.select(**request) as namespace:
            reply = run_cell(shell, namespace, request["source"])
        connection.send_bytes(json.dumps(reply).encode())


if __name__ == "__main__":
    main()
