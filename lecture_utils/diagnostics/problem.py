"""The user's run, trial runs with other settings, and a test of whether one found a minimiser."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arguments import Function, Point, Step, as_point
from ..core.cards import format_value
from ..core.numerics import norm
from ..core.objective import cache_last_call, wrap_objective
from ..core.runs import Run
from ..descent import gradient_descent
from ..gradients import EstimatedGradient
from . import landscape
from .data import find_arrays
from .gradient_check import perturb

MAX_HESSIAN_SIZE = 300  # With grad, a Hessian costs 2n calls of it.
MAX_ESTIMATED_HESSIAN_SIZE = 60  # Without grad, it costs 4n² calls of f.


def round_as_printed(x: Any, digits: int = 2) -> Any:
    """Round to `digits` significant digits, so that a trial uses exactly the value advised."""
    return np.vectorize(lambda entry: float(f"{entry:.{digits}g}"))(x)[()]


def list_nearby_starts(x0: Point) -> list[Point]:
    ones = np.ones_like(x0)
    starts = perturb(x0), ones / 2, 2 * ones, -ones / 2, -x0, perturb(0 * ones)
    return [round_as_printed(x, 3) for x in starts]


def list_starts(x0: Point) -> list[Point]:
    """The nearby starts, then some of other magnitudes."""
    scaled = [size * (x0 + (x0 == 0)) for size in (1e-2, 1e-4, 1e-8, 10, 1e3, 1e6, -10, -1e3)]
    return [*list_nearby_starts(x0), *round_as_printed(scaled, 3)]


def has_overshot(run: Run) -> bool:
    """Whether the run diverged, or f ever rose by more than rounding."""
    rounding = 1e-9 * np.ptp(run.values) + 1e-14 * abs(run.values[0])
    return run.status == "diverged" or bool(np.diff(run.values).max(initial=0) > rounding)


class Problem:
    """Here every point is a flat vector, whatever shape the user's f takes."""

    def __init__(self, f: Function, x0: Any, grad: Any, step: Step, args: Any) -> None:
        self.arguments = {"f": f, "x0": x0, "grad": grad, "step": step, "args": args}
        start = as_point(x0, "x0")
        value, gradient = wrap_objective(f, grad, start, args)
        self.x0, self.shape, self.step = np.ravel(start), start.shape, step
        self.f: Function = lambda x: value(self.reshape(x))
        self.units = units = landscape.measure_units(self.f, self.x0)
        estimate = EstimatedGradient(lambda w: self.f(units * w))
        self.grad: Function = lambda x: (
            np.ravel(gradient(self.reshape(x))) if grad else estimate(x / units) / units
        )
        self.has_hessian = start.size <= (MAX_HESSIAN_SIZE if grad else MAX_ESTIMATED_HESSIAN_SIZE)
        self.hessian = cache_last_call(self.estimate_hessian)
        self.arrays = [array for _, array in find_arrays(f=f, args=args)]

    @cached_property
    def run(self) -> Run:
        return self.descend()

    def reshape(self, x: Any) -> Point:
        return x.reshape(self.shape)[()]

    def format_point(self, x: Any) -> str:
        return format_value(self.reshape(x), 4)

    def descend(self, transform: Any = None, watch: Any = None, **settings: Any) -> Run:
        """The user's run with other settings or, given a `transform` T, on the w of x = Tw."""
        if transform is None:
            flat_watch = watch and (lambda k, x: watch(k, np.ravel(x)))
            run = gradient_descent(**self.arguments | settings, watch=flat_watch)
            return replace(run, x=np.ravel(run.x))
        run = gradient_descent(
            lambda w: self.f(transform @ w),
            np.linalg.solve(transform, self.x0),
            self.arguments["grad"] and (lambda w: self.grad(transform @ w) @ transform),
            watch=watch and (lambda k, w: watch(k, transform @ w)),
            **settings,
        )
        return replace(run, x=transform @ run.x)

    def estimate_hessian(self, x: np.ndarray, h: float = 1e-4) -> np.ndarray:
        """The Hessian at x. Above the size limit, a zero matrix, which triggers no diagnosis."""
        if not self.has_hessian:
            return np.zeros((1, 1))
        return landscape.estimate_hessian(self.grad, x, self.units, h)

    def find_lowest_point(self, x: np.ndarray) -> tuple[np.ndarray, bool]:
        """The lowest point that can be reached from x, and whether f has no minimum beyond it."""
        if self.has_hessian:
            return landscape.run_newton(self.f, self.grad, self.hessian, x)
        return x, landscape.decreases_indefinitely(self.f, x, x / 100)

    def has_negative_curvature(self, x: np.ndarray) -> bool:
        eigenvalues = np.linalg.eigvalsh(self.hessian(x))
        return bool(eigenvalues[0] < -1e-3 * max(eigenvalues[-1], 0.1))

    def has_kink(self, x: np.ndarray) -> bool:
        """At a kink, the measured curvature grows as the spacing h shrinks."""
        return bool(self.estimate_hessian(x, 1e-6).max() > 3 * self.hessian(x).max() > 0)

    def is_solved_by(self, run: Run) -> bool:
        """Whether `run` converged, without raising f, to within 1% of Newton's minimiser."""
        if run.status != "converged" or run.values[-1] > run.values[0]:
            return False
        lowest, has_no_minimum = self.find_lowest_point(run.x)
        return not has_no_minimum and norm(lowest - run.x) <= 0.01 * max(1, norm(run.x))

    def find_step_limit(self, minimiser: np.ndarray) -> float | None:
        """The largest stable step size: 2/L at the minimiser, reduced until f stops rising."""
        if self.has_hessian:
            L = np.linalg.eigvalsh(self.hessian(minimiser))[-1]
        else:
            L = landscape.estimate_max_curvature(self.grad, minimiser)
        if not 1e-30 < L < math.inf:
            L = landscape.estimate_max_curvature(self.grad, self.x0)
        max_value = self.run.values[0] + 1e-9 * abs(self.run.values[0])
        for limit in 2 / L * 0.8 ** np.arange(300) if 1e-30 < L < math.inf else ():
            settings = {"step": 0.95 * limit, "max_steps": 100}
            if not has_overshot(self.descend(watch=lambda _, x: self.f(x) > max_value, **settings)):
                return float(round_as_printed(limit, 4))  # Further digits differ between CPUs.
        return None
