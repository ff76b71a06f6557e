"""The explorer of lesson 00."""

import numpy as np

from ...drawing import Explorer, Handle, Steps, frame, label, panels, star, styled, trail
from ...drawing.marks import make_grid
from ...landscapes import valleys
from ..shared.explorers import compute_iterates
from ..shared.panels import draw_loss_curve
from ..shared.readouts import Readout

ENDINGS = {
    "descending": "still on its way down",
    "global": "at the smallest value of all",
    "local": "stopped in a valley, but not the deepest one",
}


@styled()
def first_descent() -> Explorer:
    """Drop a point on rolling hills and see which valley it finds."""
    figure, (left, right) = panels(1.2, 1)
    frame(left, "f from above: dark is low", "x₁", "x₂", valleys.window, equal=True)
    star(left, valleys.minima)
    extent = (*valleys.window[0], *valleys.window[1])
    values = valleys.f(make_grid(left, 120))
    levels = np.linspace(0, 3.2, 17)  # all shades go to the low ground, where the valleys are
    left.contourf(values, levels, extent=extent, extend="max", cmap="Blues_r", alpha=0.7, zorder=0)
    label(left, (3.6, -0.25), "a valley")
    frame(right, "The value at each iteration", "iteration", "value of f", ((0, 41), (0, 6)))
    lowest = valleys.f(valleys.minima[0])
    right.axhline(lowest, color="black", linestyle=":", linewidth=1.2)
    right.text(41, lowest + 0.1, "the minimum of f", ha="right")

    def draw(start: np.ndarray, steps: int) -> str:
        path = compute_iterates(valleys.grad, start, 0.4, 40)
        values = valleys.f(path.T)
        trail(left, path[: steps + 1])
        draw_loss_curve(right, values, steps)
        ending = "descending"
        if np.linalg.norm(valleys.grad(path[steps])) < 0.02:  # the next move is under a pixel
            ending = "global" if values[steps] < lowest + 0.01 else "local"
        return Readout(
            "From {start:pair}, iteration {steps}: f = {value:number}, " + ENDINGS[ending] + ".",
            start=start,
            steps=steps,
            value=values[steps],
            ending=ending,
        )

    return Explorer(
        figure,
        draw,
        "A contour map of rolling hills. A path runs downhill into a side valley and misses the "
        "deepest one, which a star marks. Beside it, the value of f falls and then levels off.",
        start=Handle(left, "start", (4.5, 3.0)),
        steps=Steps(40),
    )
