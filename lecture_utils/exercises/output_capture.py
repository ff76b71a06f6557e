"""Capture what one thread prints, while every other thread prints as usual."""

import io
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

MAX_CAPTURED_CHARACTERS = 400  # A verdict shows only the first few lines.
buffers: dict[int, list[io.StringIO]] = {}  # By thread id, with the innermost capture last.
lock = threading.Lock()


class StreamProxy:
    """Writes to the calling thread's buffer if it has one, and otherwise to the stream."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        if not (stack := buffers.get(threading.get_ident())):
            return self.stream.write(text)
        stack[-1].write(text[: MAX_CAPTURED_CHARACTERS - stack[-1].tell()])
        return len(text)


# `print` holds no reference to its stream, so a proxy must outlive its capture.
get_proxy = lru_cache(StreamProxy)


def unwrap_stream(stream: Any) -> Any:
    return stream.stream if isinstance(stream, StreamProxy) else stream


@contextmanager
def capture_output() -> Iterator[io.StringIO]:
    """The start of what this thread prints. Captures may nest, and overlap in any order."""
    with lock:
        stack = buffers.setdefault(threading.get_ident(), [])
        stack.append(io.StringIO())
        sys.stdout = get_proxy(unwrap_stream(sys.stdout))
        sys.stderr = get_proxy(unwrap_stream(sys.stderr))
    try:
        yield stack[-1]
    finally:
        with lock:
            stack.pop()
            if not any(buffers.values()):
                sys.stdout, sys.stderr = unwrap_stream(sys.stdout), unwrap_stream(sys.stderr)
