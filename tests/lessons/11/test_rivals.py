"""Lesson 11's bare algorithms, against SciPy's, scikit-learn's and the package's own."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from scipy.sparse.linalg import cg
from sklearn.linear_model import LogisticRegression

from lecture_utils import fit_logistic
from tests.helpers.experiments import add_intercept, load_functions
from tests.helpers.lessons import get_variables

ROSENBROCK = optimize.rosen, optimize.rosen_der


def test_newton_has_the_iterates_of_scipys():
    path = get_variables(11)["newton"](
        lambda x: np.exp(x) - 2, lambda x: np.diag(np.exp(x)), [2.5], 4
    )
    theirs = [
        optimize.newton(lambda x: np.exp(x) - 2, 2.5, np.exp, maxiter=k, disp=False)
        for k in range(1, 5)
    ]
    assert_allclose(path[1:, 0], theirs)


def test_damped_newton_and_bfgs_find_rosenbrocks_minimiser():
    ours, start = get_variables(11), [-1.2, 1]
    theirs = optimize.minimize(optimize.rosen, start, jac=optimize.rosen_der, tol=1e-9).x
    assert_allclose(
        ours["damped_newton"](*ROSENBROCK, optimize.rosen_hess, start)[-1], theirs, 1e-5
    )
    assert_allclose(ours["bfgs"](*ROSENBROCK, start)[-1], theirs, 1e-5)


def test_conjugate_gradients_has_the_iterates_of_scipys():
    rng, theirs = np.random.default_rng(0), []
    B, b, start = rng.normal(size=(20, 8)), rng.normal(size=8), rng.normal(size=8)
    cg(B.T @ B, b, start, rtol=0, maxiter=8, callback=lambda x: theirs.append(x.copy()))
    ours = [get_variables(11)["conjugate_gradients"](B.T @ B, b, start, k) for k in range(1, 9)]
    assert_allclose(ours, theirs, rtol=1e-6)
    assert_allclose(B.T @ B @ ours[-1], b)
    assert_allclose(
        get_variables(11)["conjugate_gradients"](np.eye(8), b, 0 * b, 5), b
    )  # done after one


def test_the_bfgs_update_is_scipys():
    rng, P, theirs = np.random.default_rng(0), np.eye(4), optimize.BFGS(init_scale=1.0)
    theirs.initialize(4, "inv_hess")
    for s in rng.normal(size=(6, 4)):
        y = rng.uniform(1, 5, 4) * s
        P = get_variables(11)["bfgs_update"](P, s, y)
        theirs.update(s, y)
        assert_allclose(P, theirs.get_matrix())


def outliers(seed):
    """A small table with heavy tails, on which a whole Newton step can raise the loss."""
    rng = np.random.default_rng(seed)
    features = rng.standard_cauchy((20, 2))
    return features, 1.0 * (features.sum(axis=1) + rng.normal(size=20) > 0)


@pytest.mark.parametrize("seed, halves", [(None, False), (291, True)])
def test_damped_newton_has_the_iterates_of_fit_logistic(seed, halves):
    features, y = (
        outliers(seed) if seed else (get_variables(11)["X"][:, 1:], get_variables(11)["y"])
    )
    ours, start = (
        load_functions(11, X=add_intercept(features), y=y),
        np.zeros(features.shape[1] + 1),
    )
    path = ours.damped_newton(ours.loss, ours.gradient, ours.hessian, start)
    fit = fit_logistic(features, y)
    assert_allclose([ours.loss(a) for a in path], fit.losses[: len(path)], rtol=1e-9)
    assert_allclose(path[-1], [fit.intercept, *fit.coef], rtol=1e-4)
    whole = [ours.newton(ours.gradient, ours.hessian, a, 1)[1] for a in path[:-1]]
    assert np.allclose(whole, path[1:]) != halves


def test_scikit_learns_solvers_are_those_that_the_lesson_names():
    ours = get_variables(11)
    default, lbfgs = (
        model.fit(ours["X"][:, 1:], ours["y"]).coef_
        for model in (LogisticRegression(), LogisticRegression(solver="lbfgs"))
    )
    assert np.array_equal(default, lbfgs)
    theirs = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10)
    theirs.fit(ours["X"][:, 1:], ours["y"])
    assert_allclose(ours["fast"][-1], [*theirs.intercept_, *theirs.coef_[0]], rtol=1e-6)
