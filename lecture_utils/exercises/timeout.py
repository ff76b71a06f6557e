"""Interrupt a call that exceeds a CPU time limit. Unlike a signal, this works in any thread."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

CPU_TIMEOUT = 2.0  # Seconds of CPU time, so that the machine's load changes no verdict.
WALL_TIMEOUT_FACTOR = 10  # Blocked code uses no CPU time, so wall time has a limit too.
POLL_INTERVAL = 0.02  # Seconds. It also bounds the import time that can be counted by mistake.

active_timers: set[Timer] = set()
lock = threading.Lock()
watchdog: threading.Thread | None = None


class ExecutionTimeout(BaseException):
    """Not an Exception, so that `except Exception` inside an infinite loop cannot catch it."""


class RepeatedTimeout(ExecutionTimeout):
    """Follows a timeout that a bare `except:` caught, and raises again inside that handler."""

    def __init__(self) -> None:
        def raise_at_next_line(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "line":
                raise ExecutionTimeout
            return raise_at_next_line

        for frame, _ in traceback.walk_stack(sys._getframe(1)):
            if frame.f_code.co_filename == __file__:
                break
            frame.f_trace = raise_at_next_line
        sys.settrace(lambda *_: None)


class Timer:
    """Limits one call in the current thread. Imports are neither counted nor interrupted."""

    def __init__(self) -> None:
        self.thread_id = threading.get_ident()
        self.cpu_clock = time.process_time  # For platforms that have no clock for another thread.
        if hasattr(time, "pthread_getcpuclockid"):
            self.cpu_clock = partial(time.clock_gettime, time.pthread_getcpuclockid(self.thread_id))
        self.last_sample = self.cpu_clock(), time.monotonic()
        self.cpu_time = self.wall_time = 0.0
        self.error_type: type[ExecutionTimeout] = ExecutionTimeout

    def run(self, job: Callable[[], Any]) -> Any:
        """Return job(), or raise ExecutionTimeout."""
        tracer = sys.gettrace()
        self.frame = sys._getframe()
        start_watching(self)
        try:
            return job()
        finally:
            with lock:
                active_timers.discard(self)
            self.sample_clocks()
            if sys.gettrace() is not tracer:
                sys.settrace(tracer)

    def sample_clocks(self, is_counted: bool = True) -> None:
        cpu, wall = self.cpu_clock(), time.monotonic()
        if is_counted:
            self.cpu_time += cpu - self.last_sample[0]
            self.wall_time += wall - self.last_sample[1]
        self.last_sample = cpu, wall

    def poll(self, frame: FrameType | None) -> None:
        """Called by the watchdog with the innermost frame of the timed thread."""
        is_importing = False
        while frame and frame is not self.frame:
            is_importing |= frame.f_code.co_filename == "<frozen importlib._bootstrap>"
            frame = frame.f_back
        if frame is None:  # An interrupt ended `run` before it could remove this timer.
            active_timers.discard(self)
            return
        self.sample_clocks(is_counted=not is_importing)
        has_expired = max(self.cpu_time, self.wall_time / WALL_TIMEOUT_FACTOR) > CPU_TIMEOUT
        if has_expired and not is_importing:
            thread_id, error_type = ctypes.c_ulong(self.thread_id), self.error_type
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(error_type))
            self.error_type = RepeatedTimeout


def start_watching(timer: Timer) -> None:
    """All timers share one watchdog, because starting a thread costs more than most calls."""
    global watchdog
    with lock:
        active_timers.add(timer)
        if not (watchdog and watchdog.is_alive()):
            watchdog = threading.Thread(target=poll_timers, daemon=True)
            watchdog.start()


def poll_timers() -> None:
    global watchdog
    while True:
        time.sleep(POLL_INTERVAL)
        with lock:
            if not active_timers:
                watchdog = None
                return
            for timer in list(active_timers):
                timer.poll(sys._current_frames().get(timer.thread_id))
