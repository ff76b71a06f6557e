"""fit_logistic against a scaler and the faster of scikit-learn's solvers, to the same 6 digits."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from lecture_utils import fit_logistic

from .sgd import copies_held, make_data, race

SHAPES = (300, 3), (10**6, 8), (6 * 10**5, 9), (3 * 10**5, 20), (15 * 10**4, 40), (10**5, 50)
CASES = (  # correlation between columns, spread of the true scores, container
    (0.0, 1.0, np.asarray),
    (0.8, 3.0, pd.DataFrame),
)


def theirs(X: Any, y: np.ndarray, solver: str, tol: float) -> np.ndarray:
    scaler = StandardScaler()
    model = LogisticRegression(alpha=0, solver=solver, tol=tol, max_iter=1000)
    return model.fit(scaler.fit_transform(X), y).coef_[0] / scaler.scale_


def rivals(X: Any, y: np.ndarray, answer: np.ndarray) -> list[Any]:
    """Each solver at the loosest tolerance that gives 6 right digits, if any does."""
    found = []
    for solver in "newton-cholesky", "lbfgs":
        calls = (partial(theirs, X, y, solver, 10.0**-k) for k in range(5, 12))
        found.append(next((c for c in calls if np.allclose(c(), answer, 1e-6, 0)), None))
    return [call for call in found if call]


def main() -> None:
    print("Logistic fits, whole calls. Target: speed-up 2 or more.")
    print(f"{'rows x columns':>16} corr. ours/ms theirs/ms  speed-up  copies of X")
    for m, d in SHAPES:
        for correlation, spread, container in CASES:
            X, signal = make_data(m, d, correlation, 0)
            y = np.random.default_rng(1).logistic(size=m) < spread * (signal - 7.3)
            ours = partial(fit_logistic, X := container(X), y)
            (our_time, *their_times), _ = race(ours, *rivals(X, y, ours().coef))
            times = f"{1000 * our_time:8.1f}{1000 * min(their_times):10.1f}"
            print(
                f"{f'{m:,} x {d}':>16}{correlation:6}{times}{min(their_times) / our_time:10.1f}"
                f"{copies_held(ours, X):13.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
