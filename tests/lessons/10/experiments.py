"""The experiments behind lesson 10's predictions."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from lecture_utils import fit_logistic
from tests.helpers.experiments import register_experiment


@register_experiment
def different_answers():
    x, y = np.arange(6.0)[:, None], [0, 0, 1, 0, 1, 1]
    ours = fit_logistic(x, y).coef[0]
    usual, unpenalised = (
        LogisticRegression(alpha=alpha, tol=1e-9).fit(x, y).coef_.item() for alpha in (1, 0)
    )
    assert usual < 0.8 * ours
    return "c" if unpenalised == pytest.approx(ours, rel=1e-3) else "a"
