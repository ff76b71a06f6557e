import math

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, mean_squared_error

from lecture_utils.diagnostics import check_gradient
from lecture_utils.losses import logistic_gradient, logistic_loss, mse, mse_gradient, sigmoid

random = np.random.default_rng(0)
X, a = np.c_[np.ones(7), random.normal(size=(7, 2))], random.normal(size=3)
y = np.array([0, 1, 1, 0, 1, 0, 0])


@pytest.mark.parametrize("kind", [float, int, bool, np.uint8])
def test_values_agree_with_scikit_learn(kind):
    assert mse(a, X, y.astype(kind)) == pytest.approx(mean_squared_error(y, X @ a))
    assert logistic_loss(a, X, y.astype(kind)) == pytest.approx(log_loss(y, expit(X @ a)))


@pytest.mark.parametrize("f, grad", [(mse, mse_gradient), (logistic_loss, logistic_gradient)])
def test_gradients_agree_with_finite_differences(f, grad):
    assert check_gradient(lambda a: f(a, X, y), lambda a: grad(a, X, y), a)


@pytest.mark.filterwarnings("error")
def test_extreme_scores_stay_finite_and_accurate():
    scores = np.array([-1e300, -700, -40, 0, 40, 1e300])
    np.testing.assert_allclose(sigmoid(scores), expit(scores), rtol=1e-12)
    ones = np.ones((2, 1))
    for score in 40.0, 1e300:
        assert logistic_loss(np.array([score]), ones, np.array([1, 0])) == score / 2
    gradient = logistic_gradient(np.array([40.0]), ones, np.ones(2))
    np.testing.assert_allclose(gradient, -math.exp(-40))


@pytest.mark.parametrize("function", [mse, mse_gradient, logistic_loss, logistic_gradient])
def test_labels_in_a_column_are_refused_rather_than_broadcast(function):
    with pytest.raises(ValueError, match=r"y has shape \(7, 1\)"):
        function(a, X, y[:, None])
