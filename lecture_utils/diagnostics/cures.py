"""Faults in the step size, the start or the scaling, each named by the cure that works."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core.arguments import get_step_size
from ..core.cards import format_count, format_value
from ..core.numerics import norm
from ..core.runs import Run
from ..rules import nesterov
from .gradient_check import perturb
from .landscape import compute_condition_number
from .problem import Problem, has_overshot, list_nearby_starts, list_starts, round_as_printed
from .result import Diagnosis
from .transforms import equilibrate, list_transforms

CAVEAT = "This cannot tell whether f is the loss that you meant, or check a loop of your own."
Cure = tuple[str, str, dict[str, Any]]  # A fault, the advice, and that advice as settings.


def diagnose_run(problem: Problem) -> Diagnosis:
    """The gradient is correct, so any fault is in the shape of f, the start or the step size."""
    end = problem.run.x
    if problem.is_solved_by(problem.run) and not is_separated(problem, end):
        return diagnose_stationary_point(problem, end)
    if problem.has_hessian:  # Rescaled, so that a sensitive variable does not leave its basin.
        pilot = problem.descend(np.diag(np.maximum(abs(problem.x0), problem.units)), max_steps=200)
    else:
        pilot = problem.descend(step=None, max_steps=2000)
    lowest, has_no_minimum = (
        (pilot.x, True) if pilot.reason == "unbounded" else problem.find_lowest_point(pilot.x)
    )
    if is_separated(problem, lowest):
        observed = "f decreases towards 0 as the coefficients grow, and so has no minimum."
        cause = "For a log loss, that means that the classes are separable. Add a penalty."
        return Diagnosis("separable", f"{observed} {cause}")
    g = problem.grad(lowest)
    if has_no_minimum:
        observed = "f decreases indefinitely along a ray: it has no minimum in that direction."
    elif norm(g) > 1e-6 and not math.isfinite(problem.f(lowest - 1e-9 * g / norm(g))):
        boundary = problem.format_point(lowest.round(6))
        observed = f"f decreases up to the boundary of its domain, near {boundary}."
    else:
        return try_cures(problem, lowest)
    if is_log_loss(problem):
        observed += " In a log loss, look for labels 0 and 1 in the formula for -1 and +1, or for a"
        observed += " boundary that classifies some rows correctly and has all the others on it."
    return try_other_starts(
        problem,
        observed,
        lambda run: problem.is_solved_by(run) and not problem.has_negative_curvature(run.x),
    ) or Diagnosis("no_minimum", observed)


def is_log_loss(problem: Problem) -> bool:
    """At zero each row's log loss is log 2, so their mean or sum is an integer multiple of it."""
    row_count = problem.f(0 * problem.x0) / math.log(2)
    return 0.5 < row_count < math.inf and math.isclose(row_count, round(row_count), rel_tol=1e-6)


def is_separated(problem: Problem, x: np.ndarray) -> bool:
    """Scaling x up takes a log loss to 0 only if x classifies every row correctly."""
    values = [value for t in 2.0 ** np.arange(12) if math.isfinite(value := problem.f(t * x))]
    vanishes = bool(values) and abs(values[-1]) < 1e-5  # A clipped loss stops just short of 0.
    return vanishes and is_log_loss(problem)


def try_other_starts(
    problem: Problem, observed: str, is_cured: Callable[[Run], bool]
) -> Diagnosis | None:
    for start in list_nearby_starts(problem.x0):
        is_finite = math.isfinite(problem.f(start) + norm(problem.grad(start)))
        if is_finite and is_cured(run := problem.descend(x0=(x0 := problem.reshape(start)))):
            outcome = "converges" if run.status == "converged" else "gets lower"
            advice = f"From x0={format_value(x0)} it {outcome}, to {problem.format_point(run.x)}."
            return Diagnosis("bad_start", f"{observed} {advice}", cure={"x0": x0})
    return None


def diagnose_stationary_point(problem: Problem, x: np.ndarray) -> Diagnosis:
    observed, value = f"The run converges, to {problem.format_point(x)}.", problem.f(x)
    if problem.run.steps == 0:
        observed = "The run never moved: the gradient at x0 is within the tolerance already."

    max_value = value - 1e-6 * abs(value)
    if problem.has_negative_curvature(x):
        observed += " But f has negative curvature there: it is a saddle point or a local maximum."
        return try_other_starts(
            problem, observed, lambda run: run.status != "diverged" and run.values[-1] < max_value
        ) or Diagnosis("unexplained", f"{observed} No other start tried does better.")
    if math.isclose(problem.f(perturb(x)), value, rel_tol=1e-6):
        for start in list_starts(problem.x0):
            if problem.f(start) < max_value:
                observed += f" But that is a plateau: f is lower at {problem.format_point(start)}."
                return Diagnosis("bad_start", observed)
    H = problem.hessian(x)
    if problem.has_hessian and compute_condition_number(H, equilibrate(H)) > 1e9:
        observed += " f is nearly constant in some direction, so the minimiser may not be unique."
    return Diagnosis(None, f"{observed} {CAVEAT}", problem.find_step_limit(x))


def list_cures(problem: Problem, lowest: np.ndarray, limit: float | None) -> Iterator[Cure]:
    """The smallest changes come first, so that a larger one is named only if they fail."""
    run, step, gradient_norm = problem.run, problem.step, norm(problem.grad(problem.x0))
    if has_kink := problem.has_kink(lowest):
        # The first move covers half the distance to the minimiser.
        initial = float(round_as_printed(norm(lowest - problem.x0) / (gradient_norm or 1) / 2))
        advice = "f has a kink at its minimum, so let the step size decay: "
        advice += f"with step=lambda k: {initial:g} * 0.998**k"
        yield "kink", advice, {"step": lambda k: initial * 0.998**k}
    is_too_large = step and limit and (has_overshot(run) or get_step_size(step, run.steps) >= limit)
    size = limit and float(round_as_printed(limit / 2))
    if step and limit:
        fault = "step_too_large" if is_too_large else "step_too_small"
        advice = f"Step sizes up to {limit:.3g} are stable, and with step={size:g}"
        yield fault, advice, {"step": size}
        if not has_kink:
            yield fault, "With step=None, which backtracks,", {"step": None}
    H = problem.hessian(lowest)
    if 100 < (kappa := compute_condition_number(H)) < math.inf:
        observed = f"The condition number is about {kappa:.0e}."
        for advice, T in list_transforms(problem, H):
            advice = f"{observed} {advice} and do not pass step=. Done that way,"
            yield "unscaled", advice, {"transform": T}
        if limit and kappa < 1e8:  # Beyond that, momentum too would run out of iterations.
            beta = round(1 - round_as_printed(2 / kappa**0.5, 1), 9)
            advice = f"{observed} With step={size:g} and rule=nesterov({beta:g})"
            settings = {"step": size, "rule": nesterov(beta)}
            yield "step_too_large" if is_too_large else "ill_conditioned", advice, settings
        eigenvalues, eigenvectors = np.linalg.eigh(H)
        T = eigenvectors / np.maximum(eigenvalues, eigenvalues[-1] / kappa) ** 0.5
        advice = f"{observed} Precondition: with x = Tw, for the T in this result's .transform,"
        yield "ill_conditioned", advice, {"transform": T}
    if run.status == "converged":
        tol = float(round_as_printed(1e-9 * gradient_norm, 1))
        yield "loose_tolerance", f"With step=None and tol={tol:g}", {"step": None, "tol": tol}


def create_progress_watch(problem: Problem, lowest: np.ndarray) -> Callable[[int, Any], bool]:
    """A `watch` that ends a trial run once it is too slow to converge in 10,000 iterations."""
    minimum, gaps = problem.f(lowest), []
    negligible = 1e-9 * (problem.f(problem.x0) - minimum)

    def is_too_slow(k: int, x: np.ndarray) -> bool:
        if k % 10 == 0:
            gaps.append(problem.f(x) - minimum)
        if k % 250 or k < 500:
            return False
        # At a factor of 0.75 in 250 iterations, the whole run would shrink the gap only to 1e-5.
        return bool(max(gaps[-25:]) > max(0.75 * max(gaps[-50:-25]), negligible))

    return is_too_slow


def try_cures(problem: Problem, lowest: np.ndarray) -> Diagnosis:
    run, limit = problem.run, problem.find_step_limit(lowest)
    end = "" if run.status == "diverged" else f", at {problem.format_point(run.x)}"
    observed = f"The run {run.status} after {format_count(run.steps, 'iteration')}{end}."
    observed = observed if run.steps or not end else "The run never moved."
    no_fault = f"{observed} It has not converged, but no cure tried gets any further. {CAVEAT}"
    trials = [(run, Diagnosis(None, no_fault))]
    for fault, advice, settings in list_cures(problem, lowest, limit):
        # Near a kink, f does not decrease steadily enough to measure a rate.
        watch = None if fault == "kink" else create_progress_watch(problem, lowest)
        run = problem.descend(watch=watch, **settings)
        T, end = settings.get("transform"), problem.format_point(run.x)
        is_solved, cure = problem.is_solved_by(run), settings if T is None else None
        outcome = f"converges, to {end}" if is_solved else f"ends at {end}, the lowest point found"
        diagnosis = Diagnosis(fault, f"{observed} {advice} it {outcome}.", limit, cure, T)
        if is_solved:
            return diagnosis
        trials.append((run, diagnosis))
    # At a kink, or at the limit of rounding, no run converges, so accept one that ends nearby.
    trials = [(run, diagnosis) for run, diagnosis in trials if run.status != "diverged"]
    candidates = [lowest, *(run.x for run, _ in trials)]
    lowest, _ = problem.find_lowest_point(min(candidates, key=problem.f))
    for run, diagnosis in trials:
        if norm(run.x - lowest) <= 1e-4 * (norm(lowest - problem.x0) or 1):
            return diagnosis
    observed += f" No cure reached the lowest point found, {problem.format_point(lowest)}."
    observed += f" Step sizes up to {limit:.3g} are stable." if limit else ""
    return Diagnosis("unexplained", observed)
