"""Explorers of the primer."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ...drawing import (
    Choice,
    Explorer,
    Handle,
    Slider,
    arrows,
    curve,
    dots,
    frame,
    label,
    line,
    panels,
    polyline,
    segments,
    styled,
)
from ...drawing.marks import fill_polygon
from ...drawing.style import BLACK, BLUE, GREEN, GREY, RED, add_legend
from ..shared.panels import UNIT_SQUARE
from ..shared.readouts import Readout


def draw_array(ax: Axes, left: float, array: np.ndarray, shape: Any, colour: str) -> None:
    """An array, repeated to fill `shape`, with the repeated entries pale."""
    rows, columns = np.atleast_2d(array).shape
    for (i, j), entry in np.ndenumerate(np.broadcast_to(array, shape)):
        own = i < rows and j < columns
        corner = np.array([left + j, 2.0 - i])
        fill_polygon(ax, corner + 0.94 * UNIT_SQUARE, colour, 0.35 if own else 0.08)
        label(ax, corner + 0.47, str(entry), BLACK if own else GREY, 1.2, bold=own)
    label(ax, (left + shape[1] / 2, 3.3), f"shape {array.shape}")


@styled()
def broadcasting() -> Explorer:
    """Add arrays of different shapes, and see which entries are repeated."""
    table, vector = np.array([[1, 2, 6], [3, 8, 4]]), np.array([10, 20, 30])
    sums = {
        "(2, 3) + (3,)": (table, vector),
        "(2, 3) + (2, 1)": (table, vector[:2, None]),
        "(2, 3) + a number": (table, np.array(10)),
        "(3, 1) + (3,)": (table[0, :, None], vector),
    }
    figure, (ax,) = panels(height=4)
    title = "Entries are repeated until the shapes agree"
    frame(ax, title, "", "", ((-0.5, 12.5), (-0.1, 3.7)), equal=True)
    ax.set_axis_off()
    label(ax, (3.72, 2), "+", size=1.6)
    label(ax, (8.22, 2), "=", size=1.6)

    def draw(arrays: str) -> str:
        first, second = sums[arrays]
        total = first + second
        for left, array, colour in (0, first, BLUE), (4.5, second, GREEN), (9, total, GREY):
            draw_array(ax, left, array, total.shape, colour)
        template = "Shape {first} plus shape {second} gives shape {total}."
        return Readout(template, first=first.shape, second=second.shape, total=total.shape)

    return Explorer(
        figure,
        draw,
        "A table of two rows and three columns is added to a vector of three entries. A pale copy "
        "of the vector fills a second row, so that each entry of the table has a partner.",
        arrays=Choice("add the shapes", list(sums)),
    )


@styled()
def determinant() -> Explorer:
    """Drag the columns of a matrix, and see what it makes of the unit square."""
    figure, (left, right) = panels(1, 1)
    window = (-4.5, 5.5), (-3, 5)
    frame(left, "A square of points x, with area 1", "x₁", "x₂", window, equal=True)
    frame(right, "The points Ax, with area |det A|", "", "", window, equal=True)
    for ax in left, right:
        ax.grid(alpha=0.25)

    def parallelogram(ax: Axes, A: np.ndarray, names: list[str]) -> None:
        fill_polygon(ax, UNIT_SQUARE @ A.T, GREY, 0.3)
        for column, colour, name in zip(A.T, (BLUE, GREEN), names):
            arrows(ax, (0, 0), column, colour)
            label(ax, column + ((0.9, -0.5) if colour == BLUE else (-0.9, 0.5)), name, colour)

    parallelogram(left, np.eye(2), ["(1, 0)", "(0, 1)"])

    def draw(first: np.ndarray, second: np.ndarray) -> str:
        parallelogram(right, np.column_stack([first, second]), ["column 1", "column 2"])
        det = first[0] * second[1] - second[0] * first[1]  # exact, as the entries are halves
        return Readout(
            "The columns are {first:pair} and {second:pair}. det A = {det:number}, so A is {kind}.",
            first=first,
            second=second,
            det=det,
            kind="invertible" if det else "singular",
        )

    return Explorer(
        figure,
        draw,
        "A unit square, beside the parallelogram that a matrix turns it into. The sides of the "
        "parallelogram are the matrix's columns, (2, 1) and (1, 3), and its area is 5.",
        first=Handle(right, "column 1", (2, 1), snap=lambda tip: np.round(2 * tip) / 2),
        second=Handle(right, "column 2", (1, 3), snap=lambda tip: np.round(2 * tip) / 2),
    )


@styled()
def turn_or_stretch() -> Explorer:
    """Drag a vector until a matrix no longer turns it."""
    A = np.array([[5, 2], [2, 2]])
    figure, (ax,) = panels(height=5.4)
    frame(ax, "A turns most vectors off their own line", "", "", ((-14, 14), (-7, 7)), equal=True)
    ax.grid(alpha=0.25)

    def draw(v: np.ndarray) -> str:
        image = A @ v
        polyline(ax, [-30 * v, 30 * v], GREY, 0.5, linestyle="--")
        for tip, colour, name in (image, GREEN, "Av"), (v, BLUE, "v"):
            arrows(ax, (0, 0), tip, colour)
            label(ax, tip + (-0.5, 0.9), name, colour, bold=True)
        if not v.any():
            return Readout("The zero vector does not count as an eigenvector.", stretch=None)
        turned = v[0] * image[1] != v[1] * image[0]  # exact, as the entries are halves
        outcome = "A turns v." if turned else "Av is {stretch:number} times v: it is not turned."
        stretch = None if turned else v @ image / (v @ v)
        template = "v = {v:pair} and Av = {image:pair}. " + outcome
        return Readout(template, v=v, image=image, stretch=stretch)

    return Explorer(
        figure,
        draw,
        "An arrow v = (0, 2) on a dashed line through the origin. The arrow Av = (4, 4) is longer, "
        "and points away from that line, so this v is not an eigenvector.",
        v=Handle(ax, "the tip of v", (0, 2), snap=lambda v: np.round(2 * v.clip(-2, 2)) / 2),
    )


@styled()
def sample_mean() -> Explorer:
    """The exact distribution of the mean of n draws from the cards 0, 0, 2 and 6."""
    one_card = np.bincount([0, 0, 2, 6]) / 4
    figure, (left, right) = panels(1, 1, height=4.4)
    window = (-0.7, 6.3), (0, 0.55)
    frame(left, "One card", "number on the card", "probability", window)
    frame(right, "The mean of n cards varies less", "mean of the cards", "probability", window)

    def bars(ax: Axes, n: int) -> tuple[float, float]:
        probabilities = np.polynomial.polynomial.polypow(one_card, n)  # of each total
        means = np.arange(len(probabilities)) / n
        tops = np.column_stack([means, probabilities])[probabilities > 0]
        segments(ax, tops * (1, 0), tops, BLUE, 1.5, solid_capstyle="butt")
        mu = float(probabilities @ means)
        sigma = float(np.sqrt(probabilities @ (means - mu) ** 2))
        arrows(ax, (mu, 0.42), [(-sigma, 0), (sigma, 0)], BLACK, 0.6)
        dots(ax, (mu, 0.42), BLACK)
        label(ax, (mu + 0.5, 0.47), "expectation ± standard deviation", size=0.9)
        return mu, sigma

    bars(left, 1)

    def draw(n: int) -> str:
        mu, sigma = bars(right, n)
        label(right, (5, 0.3), f"n = {n}", bold=True)
        template = "n = {n}: the mean has expectation {mu:number}, standard deviation {sigma:.3f}."
        return Readout(template, n=n, mu=mu, sigma=sigma)

    return Explorer(
        figure,
        draw,
        "The probabilities of one card, at 0, 2 and 6, beside those of the mean of nine cards, "
        "which form a narrower bell with the same expectation, 2.",
        n=Slider("cards n", [1, 2, 3, 4, 6, 9, 12, 16, 20, 25, 36], 9),
    )


@styled()
def gaussian_area() -> Explorer:
    """Probability is area under the density."""
    figure, (ax,) = panels(height=4.4)
    frame(ax, "Probability is area under the density", "z", "density", ((-4, 4), (0, 0.45)))

    def density(z: Any) -> Any:
        return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)

    curve(ax, density)

    def draw(reach: float) -> str:
        z = np.linspace(-reach, reach, 61)
        fill_polygon(ax, [(-reach, 0), *zip(z, density(z)), (reach, 0)], BLUE, 0.3)
        template = "The probability that Z is between −{reach:.1f} and {reach:.1f} is {area:.3f}."
        return Readout(template, reach=reach, area=math.erf(reach / math.sqrt(2)))

    return Explorer(
        figure,
        draw,
        "The bell-shaped Gaussian density. The part within one standard deviation of the centre "
        "is shaded, and holds 68% of the area.",
        reach=Slider("standard deviations to each side", np.arange(1, 31) / 10, 1, "{:.1f}"),
    )


@styled()
def likelihood() -> Explorer:
    """Slide a Gaussian over three observations, beside the likelihood of its centre."""
    data, sigma = np.array([1.0, 2.0, 6.0]), 2

    def density(z: Any, mu: Any) -> np.ndarray:
        return np.exp(-((z - mu) ** 2) / (2 * sigma**2)) / (sigma * np.sqrt(2 * np.pi))

    figure, (left, right) = panels(1, 1, height=4.4)
    frame(left, "The density at each observation", "z", "density", ((-4, 10), (-0.01, 0.22)))
    frame(right, "Their product is the likelihood", "μ", "likelihood", ((-1, 7), (0, 0.0015)))
    dots(left, np.column_stack([data, 0 * data]), BLUE, 1.5)
    curve(right, lambda mu: density(data[:, None], mu).prod(axis=0), GREY)

    def draw(mu: float) -> str:
        tops = np.column_stack([data, density(data, mu)])
        product = tops[:, 1].prod()
        curve(left, lambda z: density(z, mu), GREEN)
        segments(left, tops * (1, 0), tops, BLUE, 1)
        dots(right, (mu, product), GREEN, 1.6)
        template = "μ = {mu:number}: the likelihood is {factors} = {product:.6f}."
        factors = " × ".join(f"{factor:.4f}" for factor in tops[:, 1])
        return Readout(template, mu=mu, factors=factors, product=product)

    return Explorer(
        figure,
        draw,
        "A Gaussian density centred at 1.5, with vertical lines up to it from the observations 1, "
        "2 and 6. Beside it, the product of the three lines against the centre has one peak.",
        mu=Slider("centre μ", np.arange(0, 6.1, 0.25).tolist(), 1.5),
    )


@styled()
def complex_powers() -> Explorer:
    """Drag a complex number, and see its powers spiral in or out."""
    k = np.arange(25)
    figure, (left, right) = panels(1, 1.4)
    window = (-1.4, 1.4), (-1.4, 1.4)
    frame(left, "Powers turn by equal angles", "real part", "imaginary part", window, equal=True)
    frame(right, "The real part of each power", "exponent k", "", ((0, 24), (-2, 2)))
    turn = np.linspace(0, 2 * np.pi, 181)
    line(left, np.cos(turn), np.sin(turn), GREY, 0.6)
    right.axhline(0, color=GREY, linewidth=1)
    add_legend(right, {"± modulus to the power k": {"color": GREEN, "linestyle": "--"}})

    def draw(r: np.ndarray) -> str:
        powers, modulus = complex(*r) ** k, np.hypot(*r)
        line(left, powers.real, powers.imag, RED, 0.6, marker="o")
        label(left, r + (0.12, 0.14), "r", bold=True)
        line(right, k, powers.real, RED, 0.6, marker="o")
        for sign in 1, -1:
            line(right, k, sign * modulus**k, GREEN, 0.6, linestyle="--")
        side = np.sign(round(modulus - 1, 9))  # so that 0.6 + 0.8i is on the circle
        return Readout(
            "r = {p:number} {sign} {q:number}i has modulus {modulus:.3f}. Its powers {fate}. "
            "Their real part {signs}.",
            p=r[0],
            sign="−" if r[1] < 0 else "+",
            q=abs(r[1]),
            modulus=modulus,
            fate={-1: "shrink to 0", 0: "stay on the circle", 1: "grow"}[side],
            signs="keeps one sign" if r[1] == 0 and r[0] >= 0 else "oscillates",
        )

    return Explorer(
        figure,
        draw,
        "The powers of 0.8 + 0.4i spiral in towards 0 inside the unit circle. Beside them, their "
        "real parts oscillate between two curves that shrink like the powers of the modulus.",
        r=Handle(left, "the number r", (0.8, 0.4), snap=lambda r: np.round(20 * r) / 20),
    )
