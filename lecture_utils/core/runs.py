"""A descent's history while it runs, and the finished run."""

import math
from array import array
from collections import deque
from dataclasses import dataclass

import numpy as np

from .arguments import Point
from .cards import TONES, Card, Result, format_count, format_value
from .numerics import norm
from .stopping import StoppingTest

MAX_PATH_ENTRIES = 2_000_000  # 16 MB.
MAX_PATH_POINTS = 100_000  # Each point is an object, whose overhead exceeds a few entries.
STATUS_BY_REASON = {  # Every other reason has the status "stopped".
    "flat": "converged",
    "not_finite": "diverged",
    "unbounded": "diverged",
    "growing": "diverged",
}


@dataclass(frozen=True, repr=False, eq=False)
class Run(Result):
    """The result of `gradient_descent`. `reason` is the machine-readable form of `message`.

    `values` holds f at the start and after every iteration. `path` holds every point, unless that
    exceeds its limits: then it holds evenly spaced ones, and `path_steps` says which.
    """

    x: Point
    path: np.ndarray
    path_steps: np.ndarray
    values: np.ndarray
    status: str
    reason: str
    message: str

    @property
    def steps(self) -> int:
        return len(self.values) - 1

    def card(self) -> Card:
        title = f"{self.status.capitalize()} after {format_count(self.steps, 'iteration')}."
        table = [("x", format_value(self.x)), ("f(x)", format_value(self.values[-1]))]
        return Card(
            TONES[self.status], title, self.message, () if self.status == "diverged" else table
        )


class History:
    """Every value of f, and as many evenly spaced points as fit in a fixed amount of memory."""

    def __init__(
        self, x: Point, value: float, g: Point, tol: float, stopping: StoppingTest
    ) -> None:
        if not math.isfinite(value + norm(g)):
            name = "the gradient" if math.isfinite(value) else "f"
            raise ValueError(f"{name} is not finite at x0: look for a NaN in the data, or move x0")
        self.tol = tol
        self.stopping = stopping
        self.steps = 0
        self.residual = stopping.measure_start(g)
        self.values = array("d", [value])
        self.recent_points = deque([x], 3)
        self.points = [x]
        self.stride = 1
        self.capacity = max(2, min(MAX_PATH_POINTS, MAX_PATH_ENTRIES // np.size(x)))

    def append(self, x: Point, value: float, residual: float) -> None:
        self.steps += 1
        self.residual = residual
        self.values.append(value)
        self.recent_points.append(x)
        if self.steps % self.stride == 0:
            self.points.append(x)
            if len(self.points) > self.capacity:
                self.points, self.stride = self.points[::2], 2 * self.stride

    def explain_unfinished(self, is_plain: bool) -> str:
        """The reason code of a run that used all its iterations."""
        if self.stopping.is_f_the_objective and self.is_growing(is_plain):
            return "growing"
        points = self.recent_points
        if len(points) == 3 and np.array_equal(points[0], points[2]):
            return "stuck" if np.array_equal(points[1], points[2]) else "cycle"
        return "out_of_steps"

    def is_growing(self, is_plain: bool) -> bool:
        """Whether the run is diverging, although nothing has overflowed yet."""
        values = np.array(self.values)
        changes, gaps = np.diff(values[-11:]), values - values.min()
        exceeds_rounding = len(changes) > 1 and changes.min() > 1e-12 * abs(values[-1])
        if is_plain and exceeds_rounding and changes[-1] >= 0.999999 * changes[0]:
            return True
        # Momentum may raise f for a while and still converge, but not to twice its earlier peak.
        early_peak = gaps[: 3 * len(values) // 4].max(initial=0)
        return self.steps > 30 and values[-1] > values[0] and gaps.max() > 2 * early_peak

    def finish(self, reason: str) -> Run:
        last_point, steps = self.recent_points[-1], [*range(0, self.steps, self.stride), self.steps]
        path = np.array([*self.points[: len(steps) - 1], last_point])
        message = self.stopping.messages[reason].format(tol=self.tol, residual=self.residual)
        has_risen = self.values[-1] > self.values[0] + self.tol
        if reason == "flat" and self.stopping.is_f_the_objective and has_risen:
            message += " But f is higher than at the start."
        x = last_point if np.ndim(last_point) else float(last_point)
        status = STATUS_BY_REASON.get(reason, "stopped")
        return Run(x, path, np.array(steps), np.array(self.values), status, reason, message)
