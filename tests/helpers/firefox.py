"""Drive a stock Firefox with WebDriver BiDi. Playwright supports only its own patched build."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import websocket

TIMEOUT = 90  # Seconds. Allows for a machine that is running other tests.


def find_firefox() -> str | None:
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Tab:
    def __init__(self, socket: websocket.WebSocket) -> None:
        self.socket, self.request_ids = socket, count()
        self.send("session.new", capabilities={})
        # JupyterLab needs the focus, which in the first tab stays in the url bar.
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method: str, **parameters: Any) -> Any:
        request = {"id": next(self.request_ids), "method": method, "params": parameters}
        self.socket.send(json.dumps(request))
        reply = json.loads(self.socket.recv())  # No events are subscribed, so this is the reply.
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]

    def navigate(self, url: str) -> None:
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression: str) -> Any:
        """Return the value of a JavaScript expression, which may use `await`."""
        script = f"(async () => JSON.stringify(({expression}) ?? null))()"
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        if reply["type"] == "exception":
            raise RuntimeError(reply["exceptionDetails"]["text"])
        return json.loads(reply["result"]["value"])

    def wait_for(self, expression: str) -> Any:
        deadline = time.monotonic() + TIMEOUT
        while not (value := self.evaluate(expression)):
            if time.monotonic() > deadline:
                raise TimeoutError(expression)
            time.sleep(0.1)
        return value

    def perform(self, device: str, actions: list[dict[str, Any]]) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])

    def drag(self, *points: tuple[float, float]) -> None:
        """Press the mouse at the first point and release it at the last. One point is a click."""
        first, *rest = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points]
        down, up = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.perform("pointer", [first, down, *rest, up])

    def press(self, key: str) -> None:
        self.perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])


@contextmanager
def run_firefox(program: str, profile: Path) -> Iterator[Tab]:
    """Start headless Firefox with an empty profile in the directory `profile`."""
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # Loopback only.
    command = [program, "--headless", "--profile", str(profile), "--remote-debugging-port=0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            server_file = profile / "WebDriverBiDiServer.json"
            while not (server_file.exists() and server_file.stat().st_size):
                if process.poll() is not None:
                    raise RuntimeError(f"{program} ended with status {process.returncode}")
                time.sleep(0.1)
            url = "ws://{ws_host}:{ws_port}/session".format(**json.loads(server_file.read_text()))
            socket = websocket.create_connection(url, TIMEOUT, suppress_origin=True)
            with closing(socket):
                yield Tab(socket)
        finally:
            process.terminate()
