"""Minimising a mean loss: by Newton's method, or by a descent that is tested against it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arguments import Step, get_step_size
from ..core.numerics import EPSILON
from ..core.objective import cache_last_call
from ..descent import gradient_descent
from ..rules import nesterov
from . import stochastic
from .curvature import Spectrum, estimate_top_eigenvalue
from .objectives import Estimate, Evaluate, MeanLoss
from .options import DESCENT_METHODS, FitOptions, create_progress_bar

MAX_ITERATIONS = 500_000  # Several seconds, on a small table.
FALLBACK_ITERATIONS = 1000  # For a descent that would need more than MAX_ITERATIONS.


def minimise(loss: MeanLoss, options: FitOptions) -> Estimate:
    if options.epochs is not None:
        return (stochastic.descend if options.is_stochastic else run_epochs)(loss, options)
    reference, hessian = run_newton(loss)
    if options.method not in DESCENT_METHODS:
        return reference
    if options.is_stochastic:
        return assess_estimate(loss, stochastic.descend(loss, options), reference)
    return run_until_converged(loss, options, reference, hessian)


def run_newton(loss: MeanLoss) -> tuple[Estimate, Spectrum]:
    """Move to the minimiser of the quadratic model, until that move is within tolerance."""
    a, losses, error = loss.start, [], None
    value, gradient, hessian = loss.evaluate_with_hessian(a)
    rank = len(hessian.eigenvalues)
    with create_progress_bar(None) as bar:
        for k in range(200):
            losses.append(value)
            if len(hessian.eigenvalues) < rank:  # Some curvature is now below rounding error.
                break
            if k >= 12 and k % 4 == 0 and loss.has_no_minimum(a):  # Costly, and seldom needed.
                break
            move = hessian.solve(gradient)
            rounding = loss.estimate_rounding_error(a, value, hessian)
            tolerance = loss.compute_tolerance(a, rounding) + rounding
            if (abs(loss.columns.uncentre(move)) <= tolerance).all():
                a, error = a - move, rounding  # Convergence is quadratic, so one move is enough.
                break
            # Large coefficients cancel in the scores, so rounding alone can raise the loss.
            max_loss = value * (1 + 1e-9) + 2 * EPSILON * np.abs(a).sum() * value**0.5
            while not (trial := loss.evaluate_with_hessian(a - move))[0] <= max_loss:
                move /= 2
            a, (value, gradient, hessian) = a - move, trial
            bar.update()
    if error is not None and (error <= loss.compute_tolerance(a, error)).all():
        return Estimate(a, losses, "converged", error), hessian
    reason = "separable" if loss.has_no_minimum(a) else "rounding"
    return Estimate(a, losses, reason, None if reason == "separable" else error), hessian


def assess_estimate(
    loss: MeanLoss, estimate: Estimate, reference: Estimate, digits: int = 6
) -> Estimate:
    """A descent has converged if each coefficient is within its tolerance of the minimiser's."""
    if reference.error is None:
        return replace(estimate, reason=reference.reason)
    if estimate.reason == "diverged":
        return estimate
    error = abs(loss.columns.uncentre(estimate.a - reference.a)) + reference.error
    is_close = (error <= loss.compute_tolerance(reference.a, reference.error, digits)).all()
    return replace(estimate, reason="converged" if is_close else "unfinished", error=error)


def descend(
    evaluate: Evaluate,
    start: np.ndarray,
    step: Step,
    beta: float,
    max_steps: int,
    bar: Any,
    should_stop: Callable[[int, np.ndarray], bool] = lambda k, a: False,
) -> Estimate:
    """Lesson 04's loop, with Nesterov's rule unless β is 0."""
    cached_evaluate = cache_last_call(evaluate)
    max_loss = 1e6 * cached_evaluate(start)[0] + 1e-9  # Stable momentum overshoots by less.

    def watch(k: int, a: np.ndarray) -> bool:
        bar.update()
        return cached_evaluate(a)[0] > max_loss or should_stop(k, a)

    f, grad = (lambda a: cached_evaluate(a)[0]), (lambda a: cached_evaluate(a)[1])
    rule = nesterov(beta) if beta else None
    run = gradient_descent(f, start, grad, step, tol=0, max_steps=max_steps, rule=rule, watch=watch)
    reason = "diverged" if run.status == "diverged" or run.values[-1] > max_loss else "epochs"
    return Estimate(run.x, np.maximum(run.values, 0).tolist(), reason)


def run_epochs(loss: MeanLoss, options: FitOptions) -> Estimate:
    """Run exactly `options.epochs` iterations, at O(md) each."""
    epochs, beta = options.epochs or 0, 0.9 * (options.method == "momentum")
    step = options.step or 1 / loss.compute_smoothness(estimate_top_eigenvalue(loss.columns.Z))
    with create_progress_bar(epochs) as bar:
        estimate = descend(loss.evaluate, loss.start, step, beta, epochs, bar)
    if estimate.reason != "diverged":  # The loop ends early at a gradient of exactly zero.
        estimate.losses += estimate.losses[-1:] * (epochs + 1 - len(estimate.losses))
    return estimate


def run_until_converged(
    loss: MeanLoss, options: FitOptions, reference: Estimate, hessian: Spectrum
) -> Estimate:
    """Descend with a step size of 1/L and the β of lesson 09, unless the user gave a step."""
    L = loss.compute_smoothness(loss.columns.spectrum.eigenvalues.max())
    mu = hessian.eigenvalues.min()
    step, beta = options.step or 1 / L, 0.0
    rate = mu * get_step_size(step, 0)  # The fraction of the slowest error removed per iteration.
    if options.method == "momentum":
        beta = 0.9 if options.step else max(0, (L**0.5 - mu**0.5) / (L**0.5 + mu**0.5))
        rate = min(rate**0.5, rate / (1 - beta))
    # 25 / rate iterations gain about 11 digits. By then rounding error has accumulated, so a run
    # that needs more restarts from its last iterate.
    if reference.reason == "converged" and rate * MAX_ITERATIONS >= 25:
        max_steps = max(FALLBACK_ITERATIONS, math.ceil(25 / rate))
        offsets = range(0, min(3 * max_steps, MAX_ITERATIONS), max_steps)
    else:
        max_steps, offsets = FALLBACK_ITERATIONS, range(1)

    def has_converged(a: np.ndarray) -> bool:
        """To 7 digits, so that all 6 print correctly."""
        return assess_estimate(loss, Estimate(a, [], ""), reference, 7).reason == "converged"

    def descend_from(a: np.ndarray, offset: int, bar: Any) -> Estimate:
        evaluate, basis = loss.expand_at(a)
        interval = max(10, basis.size // 5000)  # So that testing costs less than iterating.

        def should_stop(k: int, move: np.ndarray) -> bool:
            # At κ = 1 the first iteration is exact. Untested, rounding would decide on a second.
            return (k == 1 or k % interval == 0) and has_converged(a + basis @ move)

        schedule = (lambda k: get_step_size(step, offset + k)) if callable(step) else step
        start = np.zeros(basis.shape[1])
        run = descend(evaluate, start, schedule, beta, max_steps, bar, should_stop)
        return replace(run, a=a + basis @ run.a)

    a, losses = loss.start, list[float]()
    with create_progress_bar(None) as bar:
        for offset in offsets:
            run = descend_from(a, offset, bar)
            a, losses = run.a, losses[:-1] + run.losses
            if run.reason == "diverged" or has_converged(a):
                break
    return assess_estimate(loss, Estimate(a, losses, run.reason), reference)
