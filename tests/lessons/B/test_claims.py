"""The glossary's conversions, against scikit-learn itself."""

from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier, SGDRegressor

from lecture_utils.losses import logistic_gradient, mse_gradient
from tests.helpers.experiments import add_intercept
from tests.helpers.lessons import get_cells

M, RHO = 40, 0.3
FEATURES = np.random.default_rng(0).normal(size=(M, 2))
X, Y = add_intercept(FEATURES), (FEATURES @ [1, -2] > 0.5).astype(float)
PATIENT = {"learning_rate": "invscaling", "power_t": 0.5, "max_iter": 2000, "tol": None}
CLASSIFIER = partial(SGDClassifier, loss="log_loss", eta0=0.1, random_state=0, **PATIENT)
REGRESSOR = partial(SGDRegressor, eta0=0.1, random_state=0, **PATIENT)


def parameters(model):
    return np.append(model.intercept_, model.coef_)


@pytest.mark.parametrize(
    "row, model, gradient",
    [
        (r"\mathtt{alpha} = m \rho", LogisticRegression(alpha=M * RHO), logistic_gradient),
        (r"\mathtt{alpha} = \rho", CLASSIFIER(alpha=RHO), logistic_gradient),
        (r"\mathtt{alpha} = m \rho / 2", Ridge(alpha=M * RHO / 2), mse_gradient),
        (r"\mathtt{alpha} = \rho / 2", REGRESSOR(alpha=RHO / 2), mse_gradient),
    ],
)
def test_each_setting_minimises_our_penalised_loss(row, model, gradient):
    lines = [line for cell in get_cells("B") for line in cell.source.splitlines()]
    assert any(type(model).__name__ in line and f"${row}$" in line for line in lines)
    a = parameters(model.fit(FEATURES, Y))
    # The penalty's own gradient is about 0.1 here, so a factor of 2 would show.
    assert gradient(a, X, Y) + RHO * a * [0, 1, 1] == pytest.approx(0, abs=0.005)


def test_half_the_loss_needs_twice_the_step_size():
    model = SGDRegressor(penalty=None, learning_rate="constant", eta0=2 * 0.1)
    model.partial_fit(FEATURES[:1], [3.0])
    assert parameters(model) == pytest.approx(-0.1 * mse_gradient(np.zeros(3), X[:1], [3.0]))
