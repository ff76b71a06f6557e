"""Exercises of lesson 12."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.linalg import norm, solve

from ...core.arguments import Function
from ...exercises.kinds import Mistake, MultipleChoice, Number, code
from ..shared.cases import COUPLED_GRADIENT, make_array
from ..shared.explorers import compute_iterates
from ..shared.mistakes import ONE_STEP_NUDGE, make_not_finite_symptom, make_variants
from . import cases

TINY_TABLE = make_array((-1, 0), (0, 1), (1, -1)), make_array(-2, -1, 3)


@code(
    cases=lambda rng: [(make_array(2, -1), 3)],
    generate=cases.draw_points_and_degree,
    hints=[
        "Column j is `t ** j`, for j from 1 to `degree`.",
        "`np.column_stack` joins a list of columns into a matrix.",
    ],
    why="Each row holds the powers of one example. The model is still linear in its parameters.",
    mistakes=[
        Mistake(
            "column_of_ones",
            "Your first column is the power 0. Start from the power 1.",
            lambda t, degree: np.vander(t, degree + 1, increasing=True),
        ),
        Mistake(
            "off_by_one",
            "Your powers start at 0 and end one too early.",
            lambda t, degree: np.vander(t, degree, increasing=True),
        ),
        Mistake(
            "last_missing",
            "The highest power is missing. A range stops before its second argument.",
            lambda t, degree: polynomial_features(t, degree)[:, :-1],
        ),
        Mistake(
            "transposed",
            "You have a row for each power. A design matrix has a row for each example.",
            lambda t, degree: polynomial_features(t, degree).T,
        ),
    ],
)
def polynomial_features(t: np.ndarray, degree: int) -> np.ndarray:
    return np.column_stack([t**j for j in range(1, degree + 1)])


MultipleChoice(
    name="training_error_by_degree",
    answer="a",
    hints=["What does a polynomial become when its last coefficient is 0?"],
    why="A higher degree can copy the old fit, with its new coefficient at 0. So its best fit is "
    "at least as good on the training set.",
    mistakes=[
        Mistake("misconception", "That describes the validation error, not this one.", "b"),
        Mistake(
            "misconception", "The new coefficient is free to be 0. What is the error then?", "c"
        ),
    ],
)


def compute_fold_errors(
    X: np.ndarray, y: np.ndarray, k: int, fit_on: Function, test_on: Function
) -> Any:
    """The MSE for each fold. `fit_on` and `test_on` turn the fold's mask into the rows to use."""
    masks = [np.arange(len(y)) % k == fold for fold in range(k)]
    fits = [np.linalg.lstsq(X[fit_on(mask)], y[fit_on(mask)], rcond=None)[0] for mask in masks]
    return np.array([np.mean((X @ a - y)[test_on(mask)] ** 2) for a, mask in zip(fits, masks)])


@code(
    cases=lambda rng: [(np.ones((3, 1)), make_array(0, 2, 10), 2)],
    generate=cases.draw_folds,
    hints=[
        "`held = np.arange(len(y)) % k == fold` marks one fold, and `~held` marks the rest.",
        "Fit on `X[~held]` and `y[~held]`. Measure the MSE on `X[held]` and `y[held]`.",
    ],
    why="Every example is predicted once, by a fit that has not seen it.",
    mistakes=[
        Mistake(
            "leak",
            "You fit on all the examples, so each fit has already seen the fold that judges it.",
            lambda X, y, k: compute_fold_errors(X, y, k, np.ones_like, np.copy).mean(),
        ),
        Mistake(
            "training_error",
            "You measure each fit on the examples that it was fitted to.",
            lambda X, y, k: compute_fold_errors(X, y, k, np.invert, np.invert).mean(),
        ),
        Mistake(
            "swapped",
            "You fit on one fold and measure on the rest. It should be the other way round.",
            lambda X, y, k: compute_fold_errors(X, y, k, np.copy, np.invert).mean(),
        ),
        Mistake(
            "sum_not_mean",
            "That is the sum of the k errors. Return their mean.",
            lambda X, y, k: k * cross_validate(X, y, k),
        ),
        Mistake(
            "rows_dropped",
            "You leave out the last rows when k does not divide m. Every row has a fold.",
            lambda X, y, k: cross_validate(X[: len(y) // k * k], y[: len(y) // k * k], k),
        ),
        Mistake(
            "pooled_mean",
            "That is the mean over all the rows, in which a larger fold counts for more. Take each "
            "fold's MSE first, and then the mean of those.",
            lambda X, y, k: np.average(
                compute_fold_errors(X, y, k, np.invert, np.copy),
                weights=np.bincount(np.arange(len(y)) % k),
            ),
        ),
    ],
)
def cross_validate(X: np.ndarray, y: np.ndarray, k: int) -> float:
    errors = []
    for fold in range(k):
        held = np.arange(len(y)) % k == fold
        a = np.linalg.lstsq(X[~held], y[~held], rcond=None)[0]
        errors.append(np.mean((X[held] @ a - y[held]) ** 2))
    return sum(errors) / k


def imitate_scaled_penalty(factor: float) -> Callable[..., np.ndarray]:
    return lambda a, X, y, penalty, step: weight_decay(a, X, y, factor * penalty, step)


@code(
    cases=lambda rng: [(make_array(1, -2), *TINY_TABLE, 2.0, 0.1)],
    generate=cases.draw_decay_step,
    hints=[
        "The gradient of the MSE is `2 * X.T @ (X @ a - y) / len(y)`.",
        "Add the penalty's gradient, which is ρ times a, and make the usual update.",
    ],
    why="The penalty's part of the update multiplies a by 1 − αρ.",
    mistakes=[
        Mistake("no_penalty", "That is the update with no penalty.", imitate_scaled_penalty(0)),
        Mistake("sign", "Your penalty makes the parameters grow.", imitate_scaled_penalty(-1)),
        Mistake(
            "factor_two", "The ½ in the penalty cancels the square's 2.", imitate_scaled_penalty(2)
        ),
        Mistake(
            "no_step_size",
            "The step size multiplies the penalty's gradient too.",
            lambda a, X, y, penalty, step: weight_decay(a, X, y, penalty / step, step),
        ),
        Mistake(
            "half_gradient",
            "The gradient of the MSE has a factor 2, which yours lacks.",
            lambda a, X, y, penalty, step: weight_decay(a, X, y, 2 * penalty, step / 2),
        ),
    ],
)
def weight_decay(a: np.ndarray, X: np.ndarray, y: np.ndarray, penalty: float, step: float) -> Any:
    gradient = 2 * X.T @ (X @ a - y) / len(y)
    return (1 - step * penalty) * a - step * gradient


@code(
    cases=lambda rng: [(*TINY_TABLE, 2.0)],
    generate=cases.draw_ridge_problem,
    hints=[
        "H is `2 * X.T @ X / len(y)`, and b is `2 * X.T @ y / len(y)`.",
        "I is `np.eye(len(H))`. Solve the system with `np.linalg.solve`.",
    ],
    why="H + ρI is positive definite, so there is one solution, even with fewer rows than columns.",
    mistakes=[
        Mistake(
            "every_entry",
            "You add ρ to every entry of H. Only the diagonal should change.",
            lambda X, y, penalty: solve(X.T @ X + penalty * len(y) / 2, X.T @ y),
        ),
        Mistake(
            "sum_not_mean",
            "H and b each have a factor 2/m. With a penalty, it no longer cancels.",
            lambda X, y, penalty: ridge_solution(X, y, 2 * penalty / len(y)),
        ),
        Mistake(
            "factor_two",
            "Your penalty counts twice as much as ours. Do H and b have their factor 2?",
            lambda X, y, penalty: ridge_solution(X, y, 2 * penalty),
        ),
    ],
)
def ridge_solution(X: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    H, b = 2 * X.T @ X / len(y), 2 * X.T @ y / len(y)
    return np.linalg.solve(H + penalty * np.eye(len(H)), b)


Number(
    name="ridge_kappa",
    answer=141,
    within=0.004,  # To the nearest whole number.
    hints=["The penalty adds ρ to the largest eigenvalue, and also to the smallest."],
    why="(14 + 0.1) / (0.000001 + 0.1) is about 141. The penalty has replaced μ.",
    mistakes=[
        Mistake("misconception", "That is κ with no penalty. What happens to μ?", 1.4e7),
        Mistake("misconception", "ρ is added to each eigenvalue. It does not multiply κ.", 1.4e6),
        Mistake("upside_down", "κ is the largest eigenvalue over the smallest.", 1 / 141),
    ],
)


def imitate_previous_comparison(errors: list[float], patience: int) -> int:
    """Early stopping whose count restarts at any fall, and not only at a new lowest error."""
    count = 0
    for k in range(1, len(errors)):
        count = 0 if errors[k] < errors[k - 1] else count + 1
        if count == patience:
            return int(np.argmin(errors[:k]))
    return int(np.argmin(errors))


def find_stop_index(errors: list[float], patience: int) -> int:
    """The iteration at which the search ends, which is later than the best one."""
    return min(early_stopping(errors, patience) + patience, len(errors) - 1)


@code(
    cases=lambda rng: [([5.0, 3.0, 4.0, 4.5, 1.0], 2)],
    generate=cases.draw_validation_errors,
    hints=[
        "Go through the errors in order, and keep `best`, the index of the lowest one so far.",
        "After you have looked at error k, stop if k − best has reached the patience.",
    ],
    why="It keeps the best iterate that it saw, and not the one at which it stopped.",
    mistakes=[
        Mistake(
            "never_stops",
            "That is the lowest error of the whole list. The run would have stopped before it.",
            lambda errors, patience: np.argmin(errors),
        ),
        Mistake(
            "last_not_best", "That is where the run stops. Return the best one.", find_stop_index
        ),
        Mistake(
            "previous_not_lowest",
            "Your count starts again whenever the error falls. Only a new lowest error resets it.",
            imitate_previous_comparison,
        ),
        Mistake(
            "no_patience",
            "You stop at the first error that is no better. Wait for `patience` of them in a row.",
            lambda errors, patience: early_stopping(errors, 1),
        ),
        Mistake(
            "off_by_one",
            "You wait for one iteration too many.",
            lambda errors, patience: early_stopping(errors, patience + 1),
        ),
    ],
)
def early_stopping(errors: list[float], patience: int) -> int:
    best = 0
    for k, error in enumerate(errors):
        if error < errors[best]:
            best = k
        if k - best == patience:
            break
    return best


MultipleChoice(
    name="which_solution",
    answer="c",
    hints=["Write down the gradient. In which direction does it point, wherever you are?"],
    why="Every gradient is a multiple of (1, 2), so every iterate is one too.",
    mistakes=[
        Mistake("misconception", "Then a₂ would never move. Is its derivative zero?", "a"),
        Mistake("misconception", "Are the two entries of the gradient equal?", "b"),
    ],
)

MultipleChoice(
    name="project_at_the_end",
    answer="b",
    hints=["Is the nearest point always on the lowest contour? The contours are not circles."],
    why="A point that is further away, but along the valley, can have a lower value.",
    mistakes=[
        Mistake("misconception", "That would be so if the contours were circles.", "a"),
        Mistake("misconception", "A projection always gives a point of the set.", "c"),
    ],
)


@code(
    cases=lambda rng: [(make_array(3, -4), 2.0), (make_array(3, -4), 5.0)],
    generate=cases.draw_point_and_radius,
    hints=[
        "There are two cases. Compare `np.linalg.norm(z)` with the radius.",
        "Outside the ball, divide z by its norm and multiply by the radius.",
    ],
    why="A point inside stays where it is. A point outside moves straight towards the centre.",
    mistakes=[
        *make_variants(
            "onto_the_sphere",
            "You move points that are already inside the ball. They should stay.",
            lambda z, radius: radius * z / norm(z),
            lambda z, radius: radius * z / (norm(z) or 1),
        ),
        Mistake(
            "box",
            "Clipping each coordinate projects onto a box, whose corners are outside the ball.",
            lambda z, radius: z.clip(-radius, radius),
        ),
        Mistake(
            "unit_norm",
            "A point outside ends with norm 1 in yours. Its norm should be the radius.",
            lambda z, radius: z / norm(z) if norm(z) > radius else z,
        ),
        make_not_finite_symptom("What happens when z is zero?"),
    ],
)
def project_onto_ball(z: np.ndarray, radius: float) -> np.ndarray:
    length = np.linalg.norm(z)
    return z if length <= radius else radius * z / length


def apply_repeatedly(update: Function, x: np.ndarray, n_steps: int) -> np.ndarray:
    for _ in range(n_steps):
        x = update(x)
    return x


@code(
    generate=cases.draw_projected_run,
    hints=["Write the loop of lesson 04, and pass each new point through `project`."],
    why="Every iterate is feasible, so each gradient is taken at a point that is allowed.",
    mistakes=[
        Mistake(
            "projected_once",
            "You project only at the end. Project in every iteration.",
            lambda grad, project, *run: project(compute_iterates(grad, *run)[-1]),
        ),
        Mistake(
            "never_projected",
            "That is plain gradient descent. Use what `project` returns.",
            lambda grad, project, *run: compute_iterates(grad, *run)[-1],
        ),
        Mistake(
            "projected_first",
            "You project and then move, so your result can be outside the set.",
            lambda grad, project, x0, step, n: apply_repeatedly(
                lambda x: project(x) - step * grad(project(x)), x0, n
            ),
        ),
        Mistake("one_step_only", ONE_STEP_NUDGE, lambda *case: projected_descent(*case[:-1], 1)),
    ],
)
def projected_descent(
    grad: Function, project: Function, x0: np.ndarray, step: float, n_steps: int
) -> np.ndarray:
    x = x0
    for _ in range(n_steps):
        x = project(x - step * grad(x))
    return x


MultipleChoice(
    name="subgradient_zeros",
    answer="a",
    hints=["A coefficient is at 0.001, and its move has length 0.02. Where does it land?"],
    why="A move does not get shorter as a coefficient nears zero, so it jumps across zero.",
    mistakes=[
        Mistake("misconception", "What would make a move end exactly at zero?", "b"),
        Mistake("misconception", "The minimiser itself has a coefficient that is not zero.", "c"),
    ],
)


@code(
    cases=lambda rng: [(make_array(3, -0.5, -2, 0), 1.0)],
    generate=cases.draw_vector_and_threshold,
    hints=[
        "Work with the size `np.abs(z)` and the sign `np.sign(z)` separately.",
        "`np.maximum(v, 0)` replaces each negative entry of v by 0.",
    ],
    why="Each entry moves towards zero by the threshold, and stops if it gets there.",
    mistakes=[
        Mistake(
            "hard_threshold",
            "Your small entries become 0, but the large ones must shrink as well.",
            lambda z, threshold: z * (abs(z) > threshold),
        ),
        Mistake(
            "crosses_zero",
            "Your small entries pass through zero. They should stop there.",
            lambda z, threshold: z - threshold * np.sign(z),
        ),
        Mistake(
            "sign_lost",
            "The sizes are right, but a negative entry should stay negative.",
            lambda z, threshold: abs(soft_threshold(z, threshold)),
        ),
        Mistake(
            "positive_only",
            "Every negative entry becomes 0 in yours, however large it is.",
            lambda z, threshold: (z - threshold).clip(0),
        ),
    ],
)
def soft_threshold(z: np.ndarray, threshold: float) -> np.ndarray:
    return np.sign(z) * np.maximum(np.abs(z) - threshold, 0)


@code(
    cases=lambda rng: [(COUPLED_GRADIENT, make_array(3, 1), 0.5, 0.1, 2)],
    generate=cases.draw_lasso_run,
    hints=[
        "In each iteration, first compute `z = a - step * grad(a)`.",
        "Then soft-threshold z. The threshold is the step size times the penalty.",
    ],
    why="The gradient deals with the smooth part, and soft thresholding with the penalty.",
    mistakes=[
        Mistake(
            "no_step_size",
            "Your threshold is ρ. It should be αρ.",
            lambda grad, a0, penalty, step, n: ista(grad, a0, penalty / step, step, n),
        ),
        Mistake(
            "thresholded_once",
            "You threshold only at the end. Do it in every iteration.",
            lambda grad, a0, penalty, step, n: soft_threshold(
                compute_iterates(grad, a0, step, n)[-1], step * penalty
            ),
        ),
        Mistake(
            "subgradient",
            "That is the subgradient method, which jumps across zero.",
            lambda grad, a0, penalty, *run: compute_iterates(
                lambda a: grad(a) + penalty * np.sign(a), a0, *run
            )[-1],
        ),
        Mistake("one_step_only", ONE_STEP_NUDGE, lambda *case: ista(*case[:-1], 1)),
    ],
)
def ista(grad: Function, a0: np.ndarray, penalty: float, step: float, n_steps: int) -> np.ndarray:
    a = a0
    for _ in range(n_steps):
        z = a - step * grad(a)
        a = np.sign(z) * np.maximum(np.abs(z) - step * penalty, 0)
    return a
