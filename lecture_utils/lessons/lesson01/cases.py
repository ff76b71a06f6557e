"""Generated inputs for the exercises of lesson 01."""

from typing import Any

import numpy as np

from ...core.arguments import Function
from ...exercises.kinds import Arguments
from ...exercises.sampling import draw_choice, draw_integer, draw_positive
from ..shared.cases import Formula, draw_iteration_count

# Each is (text, function of u, a bound on its derivative for |u| ≤ 2).
DERIVATIVES: list[tuple[str, Function, int]] = [
    ("{u}", lambda u: u, 1),
    ("sin {u}", np.sin, 1),
    ("({u}³ − {u})", lambda u: u**3 - u, 11),
]
OBJECTIVES: list[tuple[str, Function]] = [
    ("{u}", lambda u: u),
    ("{u}²", np.square),
    ("|{u}|", np.abs),
    ("cos {u}", np.cos),
    ("({u}⁴ − 3{u}² + {u})", lambda u: u**4 - 3 * u**2 + u),
]
END_POINTS = [  # A run whose step size is too large can end higher than it started.
    Formula("start ↦ start / 2", lambda start: start / 2),
    Formula("start ↦ 1 − start", lambda start: 1 - start),
    Formula("start ↦ start + 2", lambda start: start + 2),
    Formula("start ↦ start, rounded down", np.floor),
]


def format_term(value: float) -> str:
    return f" {'−' if value < 0 else '+'} {abs(value):g}" if value else ""


def format_function(text: str, factor: float, centre: float, offset: float = 0) -> str:
    """The formula of factor × text(x − centre) + offset."""
    prefix = {1.0: "", -1.0: "−"}.get(factor, f"{factor:g}·".replace("-", "−"))
    argument = f"(x{format_term(-centre)})" if centre else "x"
    return f"x ↦ {prefix}{text.format(u=argument)}{format_term(offset)}"


def draw_points(rng: np.random.Generator, count: int) -> list[float]:
    """Multiples of ¼ in no order, with repeats. Their sums and midpoints are exact."""
    return (rng.integers(-16, 17, count) / 4).tolist()


def draw_run(rng: np.random.Generator, size: int, sign: int = 1, scale: float = 1) -> Arguments:
    """(slope, x, step) of a descent that converges, or of an ascent if `sign` is −1.

    On a linear derivative every number is exact in binary, so a tie with a tolerance is exact.
    """
    text, derivative, bound = draw_choice(rng, [DERIVATIVES[0], *DERIVATIVES])
    factor = draw_choice(rng, [0.25, 1, 1, 2, 4, 1024 if size > 5 else 2]) * scale
    centre = draw_choice(rng, [0, draw_integer(rng, -3, 3), 10_000 if size > 5 else 0])
    slope = Formula(
        format_function(text, sign * factor, centre),
        lambda x: sign * factor * derivative(x - centre),
    )
    unit_step = draw_integer(rng, 1, 14) / 8 if bound == 1 else draw_positive(rng, 0.02, 0.15)
    return slope, centre + draw_integer(rng, -8, 8) / 4, unit_step / factor


def draw_slope_scale(rng: np.random.Generator) -> float:
    """1, or a power of two near 1e-12 or 1e9, which leaves the iterates exact."""
    return draw_choice(rng, [1] * 8 + [2.0**-40, 2.0**30])


def draw_duration(rng: np.random.Generator, size: int, step: float) -> tuple[float, int]:
    """(step, iteration count). A long run has a smaller step size, so it is still moving late."""
    count = draw_integer(rng, 0, draw_choice(rng, [size, 2 * size, 14 * size]))
    count = draw_iteration_count(rng, size, count)
    return step / 32 if count >= 150 else step, count


def draw_single_step(rng: np.random.Generator, size: int) -> Arguments:
    """One iteration need not converge, so its step size may be tiny or far too large."""
    slope, x, step = draw_run(rng, size, scale=draw_slope_scale(rng))
    return slope, x, step * draw_choice(rng, [1, 1, 1, 1, 8, 1e-3])


def draw_walk(rng: np.random.Generator, size: int) -> Arguments:
    """Every run meets its tolerance in the end, so a loop with no `max_steps` still returns."""
    scale = draw_slope_scale(rng)
    slope, x, step = draw_run(rng, size, scale=scale)
    step, max_steps = draw_duration(rng, size, step)
    iterate = x
    for _ in range(draw_integer(rng, 0, 2)):
        iterate -= step * slope(iterate)
    exact_slope = float(abs(slope(iterate))) / scale
    is_tie = exact_slope > 0 and (exact_slope * 256).is_integer() and rng.random() < 0.5
    tol = exact_slope if is_tie else draw_positive(rng, draw_choice(rng, [1e-8, 0.01]), 2)
    return slope, x, step, tol * scale, max_steps


def draw_climb(rng: np.random.Generator, size: int) -> Arguments:
    slope, x, step = draw_run(rng, size, sign=-1, scale=draw_slope_scale(rng))
    if rng.random() < 0.15:  # No maximiser, or a derivative so small that a tolerance would stop.
        rate = draw_choice(rng, [2, -0.5, 1e-9])
        slope, step = Formula(f"x ↦ {rate:g}", lambda x: rate + 0 * x), 0.5 / abs(rate)
    return slope, x, *draw_duration(rng, size, step)


def draw_function(rng: np.random.Generator, scale: float) -> Formula:
    """Linear, convex, concave or neither, with values of one sign or of both."""
    text, function = draw_choice(rng, OBJECTIVES)
    factor, centre = scale * draw_choice(rng, [1, 1, -1, 2]), draw_integer(rng, -2, 2)
    offset = scale * draw_choice(rng, [0, 0, 0, 10, -10, 1e5])
    return Formula(
        format_function(text, factor, centre, offset),
        lambda x: factor * function(x - centre) + offset,
    )


def draw_restarts(rng: np.random.Generator, size: int) -> Arguments:
    """Runs may share an end point. In some draws, two different end points are exactly as low."""
    scale = draw_choice(rng, [1, 1, 1, 1, 1e-12, 1e12])
    needs_tie = size > 2 and rng.random() < 0.15
    while True:
        f, finish = draw_function(rng, scale), draw_choice(rng, END_POINTS)
        starts = draw_points(rng, draw_integer(rng, 1, min(size + 1, 8)))
        gaps = np.diff(sorted(f(end) for end in {finish(start) for start in starts}))
        has_tie = 0 in gaps[:1]
        if has_tie == needs_tie and (gaps[int(has_tie) :] > 1e-3 * scale).all():
            return f, finish, starts


def resolve_tie(result: Any, f: Function, finish: Function, starts: list[float]) -> Any:
    """The first of the lowest end points if `result` is any of them, and otherwise `result`."""
    ends = [finish(start) for start in starts]
    best = min(ends, key=f)
    return best if np.ndim(result) == 0 and result in ends and f(result) == f(best) else result


def draw_chords(rng: np.random.Generator, size: int) -> Arguments:
    f = draw_function(rng, draw_choice(rng, [1, 1, 1, 1, 1, 1e-9, 1e9]))
    return f, draw_points(rng, draw_integer(rng, 2, min(size + 1, 8)))
