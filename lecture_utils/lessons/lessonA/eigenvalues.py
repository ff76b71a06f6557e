"""The primer's exercises on eigenvalues and eigenvectors."""

import numpy as np

from ...exercises.kinds import Arguments, Mistake, MultipleChoice, Number, code
from ...exercises.sampling import (
    draw_array,
    draw_choice,
    draw_integer,
    draw_scale,
)
from ..shared.cases import draw_array_or_zeros, make_array


def draw_symmetric_matrix(rng: np.random.Generator, size: int) -> Arguments:
    """A 2 × 2 matrix whose discriminant is exactly 0, or too large for rounding to make negative.

    Even on 3I, `np.linalg.det` rounds up and makes it negative, so the repeated eigenvalues are
    only 1, −1 and 0.
    """
    if rng.random() < 0.1:
        return (np.diag([draw_choice(rng, [1.0, -1.0, 0.0])] * 2),)
    while True:
        p, q, r = draw_array(rng, 3)
        q = q if rng.random() < 0.85 else 0
        if np.hypot(p - r, q) > 0.1:
            return (make_array((p, q), (q, r)) * draw_scale(rng, 9),)


def draw_decomposition(rng: np.random.Generator, size: int) -> Arguments:
    """(eigenvalues, V, x). V is a product of 3-4-5 rotations, so its entries have few digits."""
    n = draw_integer(rng, 1, size // 3 + 2)
    V = np.diag(rng.choice([-1.0, 1.0], n))
    for index in range(n - 1):
        V[index : index + 2] = make_array((0.6, -0.8), (0.8, 0.6)) @ V[index : index + 2]
    eigenvalues, x = draw_array_or_zeros(rng, n), draw_array_or_zeros(rng, n)
    scale = draw_scale(rng, 12)
    return eigenvalues * scale, rng.permutation(V), x / scale


Number(
    name="larger_eigenvalue",
    answer=8,
    hints=["Multiply out (7 − λ)(4 − λ) − 2 · 2.", "Solve λ² − 11λ + 24 = 0."],
    why="The characteristic equation is λ² − 11λ + 24 = (λ − 3)(λ − 8) = 0.",
    mistakes=[
        Mistake("diagonal", "That is a diagonal entry. The other entries count too.", 7),
        Mistake("other_root", "That is the smaller eigenvalue.", 3),
        Mistake("misconception", "That is the sum of the two eigenvalues.", 11),
    ],
)


@code(
    cases=lambda rng: [(make_array((5, 2), (2, 2)),)],
    generate=draw_symmetric_matrix,
    hints=["Compute the trace and the determinant.", "Here b is minus the trace, and c is det A."],
    why="These are the two roots of λ² − τλ + det A = 0. With τ = p + r and det A = pr − q², the "
    "discriminant τ² − 4 det A equals (p − r)² + 4q², which even rounding cannot make negative.",
    mistakes=[
        Mistake("wrong_order", "Put the smaller first.", lambda A: np.linalg.eigvalsh(A)[::-1]),
        Mistake(
            "sign",
            "These are the eigenvalues of −A. In the formula, b is minus the trace.",
            lambda A: np.linalg.eigvalsh(-A),
        ),
        Mistake("factor", "Yours are twice the eigenvalues. The formula divides by 2.", 2),
    ],
)
def two_eigenvalues(A: np.ndarray) -> np.ndarray:
    (p, q), (_, r) = A
    trace = p + r
    root = np.sqrt((p - r) ** 2 + 4 * q**2)
    return np.array([trace - root, trace + root]) / 2


@code(
    cases=lambda rng: [(make_array(1, 2), make_array((0.6, -0.8), (0.8, 0.6)), make_array(5, 0))],
    generate=draw_decomposition,
    hints=[
        "The coordinates t are `V.T @ x`. Multiply them by the eigenvalues, entry by entry.",
        "V times a vector is a linear combination of the columns of V.",
    ],
    why="The transpose of V changes to the eigenvectors' coordinates, the eigenvalues stretch each "
    "coordinate, and V changes back.",
    mistakes=[
        Mistake(
            "not_mapped_back",
            "Those are the numbers λᵢtᵢ. Now use them to combine the eigenvectors.",
            lambda eigenvalues, V, x: eigenvalues * (V.T @ x),
        ),
        Mistake(
            "transposed",
            "You use the rows of V as the eigenvectors. They are its columns.",
            lambda eigenvalues, V, x: V.T @ (eigenvalues * (V @ x)),
        ),
        Mistake(
            "transposed",
            "Your coordinates are the dot products of x with the rows of V. Use its columns.",
            lambda eigenvalues, V, x: V @ (eigenvalues * (V @ x)),
        ),
    ],
)
def product_by_eigenvectors(eigenvalues: np.ndarray, V: np.ndarray, x: np.ndarray) -> np.ndarray:
    t = V.T @ x
    return V @ (eigenvalues * t)


MultipleChoice(
    name="definite_or_not",
    answer="b",
    hints=["Find the trace and the determinant.", "They are the eigenvalues' sum and product."],
    why="The eigenvalues are 0 and 5. The form is (2x₁ − x₂)², which is 0 at (1, 2).",
    mistakes=[
        Mistake("diagonal", "A positive diagonal is not sufficient. Try x = (1, 2).", "a"),
        Mistake("misconception", "A negative entry need not give a negative eigenvalue.", "c"),
    ],
)
