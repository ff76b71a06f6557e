"""The compiled loop against the lessons' bare one, and its default steps against scikit-learn."""

import _thread
import signal
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import SGDRegressor
from sklearn.preprocessing import scale

from lecture_utils.fitting import stochastic
from lecture_utils.fitting.linear import fit_linear
from lecture_utils.fitting.logistic import fit_logistic


def table(m, d, shared=0, noise=1.0):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, d)) + shared * rng.normal(size=(m, 1))
    y = 3 + X @ rng.normal(size=d) + noise * rng.normal(size=m)
    return (X + 4) * 10 ** rng.uniform(-3, 3, d), y


def fading(k):
    return 1 / (k + 30)


@pytest.mark.parametrize("logistic", [False, True])
@pytest.mark.parametrize("sampling", ["shuffle", "draw"])
@pytest.mark.parametrize("step", [0.02, fading])
@pytest.mark.parametrize("m, size", [(23, 1), (23, 5), (23, 99), (50_001, 64)])
def test_the_same_steps_as_the_bare_loop(logistic, sampling, step, m, size):
    X, y = table(m, 3)
    y = 1 * (y > 3) if logistic else y
    Z = np.column_stack([np.ones(m), scale(X)])
    a, k, rng = np.array([0 if logistic else y.mean(), 0, 0, 0.0]), 0, np.random.default_rng(7)
    for _ in range(2):
        order = rng.permutation(m) if sampling == "shuffle" else rng.integers(m, size=m)
        for first in range(0, m, size):
            rows = order[first : first + size]
            scores = Z[rows] @ a
            slopes = expit(scores) - y[rows] if logistic else 2 * (scores - y[rows])
            g = slopes @ Z[rows] / len(rows) + logistic * 0.3 * np.append(0, a[1:])
            weight = len(rows) / min(size, m)
            a, k = a - (step(k) if callable(step) else step) * weight * g, k + 1
    settings = "minibatch", 2, size, step, 7, sampling, "constant"
    fit = fit_logistic(X, y, 0.3, *settings) if logistic else fit_linear(X, y, *settings)
    np.testing.assert_allclose(fit.intercept + X @ fit.coef, Z @ a, atol=1e-10)


@pytest.mark.parametrize("schedule", ["constant", "decay"])
def test_a_row_left_over_from_the_batches_adds_no_noise(schedule):
    def excess(m):
        X, y = table(m, 3)
        fits = (fit_linear(X, y, "minibatch", 10, 32, 0.1, s, schedule=schedule) for s in range(30))
        return np.mean([fit.losses[-1] for fit in fits]) - fit_linear(X, y, "exact").losses[-1]

    assert excess(321) < 2 * excess(320)


def test_a_loss_is_the_whole_tables_after_that_epoch():
    X, y = table(50, 3)
    fits = {n: fit_linear(X, y, "sgd", n, step=fading) for n in (0, 1, 15, 16, 17, 40)}
    for n, fit in fits.items():
        assert fits[40].losses[n] == pytest.approx(np.mean((fit.predict(X) - y) ** 2), rel=1e-10)


def test_the_seed_decides_the_run():
    first, again, other = (fit_linear(*table(50, 3), "sgd", 2, seed=s).coef for s in (1, 1, 2))
    assert (first == again).all() and (first != other).all()


def test_decay_gets_under_the_noise_floor_of_a_constant_step():
    X, y = table(500, 3)
    least = fit_linear(X, y, "exact").losses[-1]
    constant, decay = (
        fit_linear(X, y, "sgd", 50, step=0.03, schedule=schedule).losses[-3:].mean() / least - 1
        for schedule in ("constant", "decay")
    )
    assert 0 < 20 * decay < constant


@pytest.mark.parametrize("m, d", [(100_000, 10), (20_000, 100)])
@pytest.mark.parametrize("shared", [0, 5])
@pytest.mark.parametrize("noise", [0.01, 3])
def test_five_epochs_fit_as_well_as_scikit_learns(m, d, shared, noise):
    X, y = table(m, d, shared, noise)
    peer = SGDRegressor(max_iter=5, tol=None, random_state=0).fit(Z := scale(X), y)
    ours = fit_linear(X, y, "sgd", 5).predict(X)
    assert np.mean((ours - y) ** 2) < 1.005 * np.mean((peer.predict(Z) - y) ** 2)


@pytest.mark.parametrize("method", ["sgd", "minibatch"])
@pytest.mark.parametrize("kind", ["cauchy", "lognormal", "rare", "one row"])
def test_the_default_step_is_safe_on_heavy_tails(method, kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 8))
    X = {
        "cauchy": X / rng.normal(size=(5000, 1)),
        "lognormal": np.exp(3 * X),
        "rare": 1.0 * (X > 3),
        "one row": X * np.where(np.arange(5000) == 7, 1e6, 1)[:, None],
    }[kind]
    y = X @ rng.normal(size=8)
    y += y.std() * rng.normal(size=5000)
    A = np.column_stack([np.ones(5000), X])
    least = np.linalg.lstsq(A, y)[1][0] / 5000
    assert fit_linear(X, y, method, 10).losses[-1] < 1.03 * least


@pytest.mark.parametrize("method", ["sgd", "minibatch"])
def test_without_epochs_only_a_true_answer_is_converged(method):
    noisy, clean = (fit_linear(*table(300, 3, noise=noise), method) for noise in (1, 0))
    assert noisy.status == "stopped" and "approximate" in noisy.message
    values, bounds = np.array([text.split(" ± ") for text in noisy.shown], dtype=float).T
    X, y = table(300, 3)
    best = np.linalg.lstsq(np.column_stack([np.ones(300), X]), y)[0]
    assert (abs(values - best) <= bounds + 1e-5 * abs(best)).all()
    assert (bounds < 0.05 * abs(best)).all()
    assert clean.status == "converged" and clean.losses[-1] < 1e-20


def mixed(X):
    return pd.DataFrame(X).astype({0: "float32"})


@pytest.mark.parametrize(
    "wrap, copies", [(np.array, 0), (np.asfortranarray, 1), (pd.DataFrame, 1), (mixed, 1)]
)
def test_memory_is_one_copy_at_most(wrap, copies):
    X, y = table(40_000, 200)
    fit_linear(X[:9], y[:9], "sgd", 1)  # compile first
    wrapped = wrap(X)
    tracemalloc.start()
    fit_linear(wrapped, y, "sgd", 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (copies + 0.3) * X.nbytes


def test_the_compiled_loop_returns_often_enough_for_an_interrupt(monkeypatch):
    lengths = []
    monkeypatch.setattr(
        stochastic, "compile_sweep", lambda: lambda a, X, *_: lengths.append(len(X))
    )
    fit_linear(*table(200_000, 10), "sgd", 1)
    assert sum(lengths) == 200_000 and max(lengths) < 50_000


@pytest.mark.parametrize("method", ["sgd", "momentum"])
def test_an_interrupt_stops_a_fit(method, request):
    # A shell's background job starts with interrupts ignored, and this fit would run for hours.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    X, y = table(5000, 10)
    fit_linear(X, y, method, 1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        fit_linear(X, y, method, 10**6)


@pytest.mark.parametrize("method", ["sgd", "batch"])
def test_only_a_long_fit_shows_progress(method, monkeypatch, capsys):
    X, y = table(100, 2)
    fit_linear(X, y, method, 9)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr("tqdm.std.time", iter(range(1, 99)).__next__)
    fit_linear(X, y, method, 9)
    assert "/9" in capsys.readouterr().err
