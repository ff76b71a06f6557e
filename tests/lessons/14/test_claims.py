"""Lesson 14: its training, its explorers' goals, and the numbers and explanations in its prose."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss

from lecture_utils import adam, adamw, digits, explore
from lecture_utils.autodiff import Tensor
from lecture_utils.drawing.stills import Still
from lecture_utils.drawing.style import BLUE, RED
from lecture_utils.lessons.lesson14 import model_exercises, rule_exercises
from lecture_utils.lessons.lesson14.reading_explorers import snapshots
from lecture_utils.lessons.lesson14.training_explorers import (
    RATES,
    RULES,
    SCHEDULES,
    run_trial,
    tune_rule,
)
from lecture_utils.lessons.shared import digit_network
from lecture_utils.lessons.shared.digit_network import cross_entropy, initialise, scores, split
from tests.helpers.explorers import find_argmin, get_facts, get_line_data
from tests.helpers.formulas import Formulas
from tests.helpers.lessons import get_code_cells, get_variables

from .experiments import moves

NETWORK, BASELINE = ((64, 128, 10), 0.1, 0.03), ((64, 10), 0.01, 1)


def trained(sizes, decay, peak, seed=0, parts=0, limit=1):
    """A model trained as in the lesson, on the split with the seed `parts`."""
    params = initialise(sizes, rng := np.random.default_rng(seed))
    rate = partial(digit_network.warmup_cosine, peak=peak, warmup=44, total=660)
    rule = adamw(weight_decay=decay)
    list(digit_network.train(params, split(parts)[0], rule, rate, rng, limit=limit))
    return params


def accuracy(params, examples):
    return get_variables(14)["accuracy"](params, *examples)


def validation_loss(params):
    X, y = split()[1]
    return float(cross_entropy(scores(params, X), y).data)


def test_the_digits_are_scikit_learns():
    for ours, theirs in zip(digits(), load_digits(return_X_y=True)):
        assert_array_equal(ours, theirs, strict=True)


def test_the_three_sets_share_no_picture():
    for (X, y), name in zip(split(), ("train", "valid", "test")):
        assert_array_equal(X, get_variables(14)[f"X_{name}"])
        assert_array_equal(y, get_variables(14)[f"y_{name}"])
    assert len(np.unique(np.vstack([X for X, _ in split()]), axis=0)) == 1797


def test_the_test_set_is_used_once_and_last():
    _, use = [cell for cell in get_code_cells(14) if "X_test" in cell.source]
    assert use is get_code_cells(14)[-2]


def test_the_loss_is_scipys_and_scikit_learns():
    X, y = split()[1]
    Z = scores(get_variables(14)["params"], X)
    assert_allclose(model_exercises.softmax(Z.data), p := special.softmax(Z.data, axis=1))
    for ours in get_variables(14)["cross_entropy"], model_exercises.cross_entropy, cross_entropy:
        assert ours(Z, y).data == pytest.approx(log_loss(y, p))


def test_the_bare_loop_and_the_shared_one_have_the_same_iterates():
    for bare, shown, shared in zip(
        get_variables(14)["network"], snapshots()[-1], trained(*NETWORK)
    ):
        assert_allclose([shown.data, shared.data], [bare.data] * 2, atol=1e-12)
    for bare, shared in zip(get_variables(14)["baseline"], trained(*BASELINE), strict=True):
        assert_allclose(bare.data, shared.data, atol=1e-12)


def test_the_solutions_are_the_lessons_own_functions():
    for k in range(20):
        assert rule_exercises.warmup_cosine(k, 2, 5, 20) == get_variables(14)["warmup_cosine"](
            k, 2, 5, 20
        )
    for limit in 0.1, 100:
        given = [np.array([3.0, 4]), np.array([0.0, 12])], limit
        assert_allclose(rule_exercises.clip_gradients(*given), get_variables(14)["clip"](*given))


def test_it_reads_97_percent_on_average_over_seeds():
    found = [accuracy(trained(*NETWORK, seed=seed), split()[2]) for seed in range(1, 5)]
    assert np.mean(found) >= 0.97


@pytest.mark.slow
def test_it_reads_97_percent_over_other_splits_and_never_loses_to_the_baseline():
    network, baseline = np.array(
        [
            [accuracy(trained(*m, s, s), split(s)[2]) for s in range(1, 11)]
            for m in (NETWORK, BASELINE)
        ]
    )
    assert network.mean() >= 0.97 and sorted(np.sign(network - baseline)) == [0] + [1] * 9
    Formulas(14, "a021bf87").assert_contains(f"${network.mean():.1%}$ ${baseline.mean():.1%}$")
    for name, others in ("network", network), ("baseline", baseline):
        assert accuracy(get_variables(14)[name], split()[2]) > others.mean() + 0.01


def test_the_result_is_weak_evidence():
    q, baseline = (
        accuracy(get_variables(14)[name], split()[2]) for name in ("network", "baseline")
    )
    assert round(397 * (q - baseline)) == 4 and q - baseline < 2 * np.sqrt(q * (1 - q) / 397)


@pytest.mark.slow
def test_the_choices_hold_on_the_validation_set():
    own = get_variables(14)
    first_run = own["history"][-1]["validation"]
    Formulas(14, "0966a2ec").assert_contains(
        f"${validation_loss(own['network']):.3f}$ ${first_run:.3f}$"
    )
    chosen = validation_loss(own["baseline"])
    assert validation_loss(trained((64, 10), 0.1, 1)) > 2 * chosen
    assert validation_loss(trained((64, 10), 0.01, 3)) > chosen
    assert accuracy(trained(*NETWORK, limit=np.inf), split()[1]) > 0.97


@pytest.mark.slow
def test_other_rounding_errors_would_change_no_printed_loss(monkeypatch):
    """Some runs are chaotic. None of them may be among those whose results are stored."""

    def results():
        own, rng = get_variables(14), np.random.default_rng
        runs = [(NETWORK[0], 0.1, peak, 30) for peak in (0.01, 0.03, 0.1)]
        runs += [(BASELINE[0], 0.01, peak, 30) for peak in (0.1, 0.3, 1)]
        history = []
        for sizes, decay, peak, epochs in [*runs, ((64, 32, 32, 10), 0.1, 0.03, 20)]:
            params = initialise(sizes, order := rng(0))
            own["train"](params, history, adamw(weight_decay=decay), peak, epochs, order)
        shown = [("SGD", "constant"), ("AdamW", "constant"), ("AdamW", "warm-up + cosine")]
        trials = [run_trial.__wrapped__(*each, peak).validation for each in shown for peak in RATES]
        tuned = [
            run_trial.__wrapped__(rule, *tune_rule(rule), seed).validation
            for rule in RULES
            for seed in range(1, 11)
        ]
        losses = [(epoch["training"], epoch["validation"]) for epoch in history]
        return np.concatenate([losses, *trials, *tuned], axis=None)

    exact, backward, rng = results(), Tensor.backward, np.random.default_rng(0)

    def rounded_otherwise(loss):
        backward(loss * (1 + 1e-15 * rng.normal()))

    monkeypatch.setattr(Tensor, "backward", rounded_otherwise)
    assert 0 < np.abs(results() - exact).max() < 1e-6


def test_an_interrupted_run_keeps_its_parameters_and_curves():
    own, rule, calls = get_variables(14), adamw(), iter(range(4 * 22 * 3 + 10))

    def interrupted(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return rule(*arguments)

    params, history = initialise((64, 32, 10), rng := np.random.default_rng(0)), []
    with pytest.raises(KeyboardInterrupt):
        own["train"](params, history, interrupted, 0.03, 30, rng)
    assert len(history) == 3 and accuracy(params, split()[1]) > 0.85


def test_a_run_interrupted_in_its_first_epoch_still_has_curves(capsys):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    scope = get_variables(14) | {"train": interrupt}
    run, draw = (c.source for c in get_code_cells(14) if "own_history" in c.source)
    exec(run, scope)
    assert "Stopped" in capsys.readouterr().out and len(scope["own_history"]) == 1
    assert scope["own_history"][0]["training"] > 2 and isinstance(eval(draw, scope), Still)


def test_the_mistakes_shown_are_those_of_the_given_answers():
    _, y = split()[1]
    explorer = explore.wrong_digits([(y + 1) % 10, np.where(np.arange(300) == 7, -1, y), y])
    assert [get_facts(explorer, epoch=epoch).mistakes for epoch in range(3)] == [300, 1, 0]
    with pytest.raises(ValueError, match=r"\(300,\)"):
        explore.wrong_digits(y)


def test_the_gallery_has_three_twos():
    explorer = explore.digit_pixels()
    assert [get_facts(explorer, example=i).digit for i in range(21)].count(2) == 3


def test_the_bars_reach_both_goals_and_ignore_a_shift():
    explorer = explore.softmax_bars()
    plain, shifted = get_facts(explorer), get_facts(explorer, shift=2)
    assert shifted.loss == pytest.approx(plain.loss)
    assert_allclose(shifted.gradient, special.softmax([2, 1, -1]) - (0, 1, 0))
    assert get_facts(explorer, z0=-4, z1=4, z2=-4).loss < 0.01
    assert get_facts(explorer, z0=4, z1=-4, z2=4).loss > 8


def test_a_trained_network_uses_different_units_for_different_digits():
    explorer = explore.inside_network()
    before, after = ([get_facts(explorer, example=i, epoch=e) for i in range(30)] for e in (0, 30))
    assert sum(said.answer == said.digit for said in before) <= 6
    assert max(said.p for said in before) < 0.5 and 50 < before[0].active < 78
    assert sum(said.answer == said.digit and said.p > 0.98 for said in after) > 20
    X, y = split()[1]
    active = scores(snapshots()[-1][:2], X).data > 0
    differ, alike = (active[:, None] != active).sum(axis=2), y[:, None] == y
    assert 0.4 < active.mean() < 0.6 and differ[~alike].mean() > 1.5 * differ[alike].mean()


def test_the_scales_that_keep_the_layers_level():
    explorer = explore.layer_scales()

    def level(activation):
        found = {
            c: get_facts(explorer, activation=activation, scale=c)
            for c in explorer.controls["scale"].values
        }
        return [c for c, s in found.items() if all(0.1 < f < 5 for f in (s.forward, s.backward))]

    assert level("ReLU") == [2] and level("tanh")[:3] == [1, 1.4, 2] and level("sigmoid") == []
    assert 0.5 < get_facts(explorer, activation="sigmoid").forward < 2
    said = get_facts(explorer, activation="ReLU", scale=8)
    (forward, backward) = (
        get_line_data(explorer, 0, BLUE)[0][:, 1],
        get_line_data(explorer, 1, RED)[0][:, 1],
    )
    assert (said.forward, said.backward) == (forward[-1] / forward[0], backward[0] / backward[-1])
    assert np.array([said.forward, said.backward]) ** (2 / 19) == pytest.approx(8 / 2, rel=0.15)


@pytest.mark.parametrize("c, low, high", [(0.5, 0, 1e-4), (2, 0.1, 10), (8, 1e4, np.inf)])
def test_the_weights_gradients_vanish_or_explode_in_every_layer(c, low, high):
    params = initialise([64, *[100] * 19, 10], np.random.default_rng(0))
    for W in params[::2]:
        W.data *= np.sqrt(c / 2)
    get_variables(14)["batch_loss"](params, np.arange(50)).backward()
    assert all(low < np.linalg.norm(W.grad) < high for W in params[::2])


def test_the_gap_between_the_curves_grows():
    gaps = [epoch["validation"] - epoch["training"] for epoch in get_variables(14)["history"]]
    assert gaps[1] < gaps[10] < gaps[30]


def test_the_best_rate_is_next_to_one_that_kills_every_unit():
    explorer = explore.learning_rate()
    assert find_argmin(explorer, "step", "loss") == 1 and get_facts(explorer, step=0.001).dead == 3
    assert get_facts(explorer, step=1).dead == 3 + 7
    failed = get_facts(explorer, step=3)
    assert failed.dead == 32 and round(failed.loss, 1) == 2.3 and failed.accuracy < 0.13
    assert get_line_data(explorer, 0, RED)[0][-1, 1] == failed.loss


def test_sgd_hardly_moves_the_weights_of_the_left_edge():
    start = initialise([64, 128, 10], np.random.default_rng(0))[0]
    moved = np.linalg.norm((get_variables(14)["params"][0] - start).data, axis=1).reshape(8, 8)
    assert moved[:, 0].max() < 0.1 * moved[:, 3:5].min()


def test_which_rule_recovers_and_which_cancels_noise():
    explorer = explore.adaptive_moves().set(pattern="falls", steps=200)
    found = {beta: get_facts(explorer, beta=beta) for beta in explorer.controls["beta"].values}
    assert [beta for beta, said in found.items() if abs(said.RMSProp - 1) < 0.05] == [0.9]
    assert found[0.99].RMSProp < found[0.999].RMSProp < 0.5
    assert found[0.999].Adam < found[0.99].Adam < 0.5
    assert abs(found[0.9].Adam - 1) < 0.05 and found[0.9].AdaGrad < 0.01
    for beta in found:
        for steps in 2, 3, 4, 300:
            said = get_facts(explorer, pattern="alternates", beta=beta, steps=steps)
            assert said.RMSProp > 0.999 and said.Adam < 0.35


@pytest.mark.slow
def test_the_race_again():
    explorer = explore.race(entrants=["plain", "AdaGrad", "RMSProp", "Adam", "AdamW"])
    early, late = (get_facts(explorer, steps=steps).standings for steps in (80, 120))
    assert [name for name in late if late[name] > 0.9 * early[name]] == ["AdamW"]
    rates = explorer.controls["reach"].values[::-1]
    enough = [r for r in rates if get_facts(explorer, reach=r).standings["AdaGrad"] < 0.05]
    assert enough and 0.3 < min(enough) < 0.7


@pytest.mark.slow
def test_warm_up_saves_the_units_and_widens_the_range():
    explorer = explore.optimisers()
    found = {s: get_facts(explorer, peak=0.3, schedule=s) for s in SCHEDULES}
    assert [said.dead > 29 and said.loss > 1 for said in found.values()] == [True, True, False]
    assert found["warm-up + cosine"].loss < 0.15 and found["warm-up + cosine"].dead < 16
    losses = {
        rule: np.array(
            [[run_trial(rule, s, peak).validation[-1] for peak in RATES] for s in SCHEDULES]
        )
        for rule in RULES
    }
    assert {RATES[i] for i in losses["SGD"].argmin(axis=1)} == {1}
    assert {RATES[i] for i in losses["RMSProp"].argmin(axis=1)} == {0.01, 0.03}
    assert all(table[1, 0] > table[0, 0] for table in losses.values())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_warm_up_saves_adamw_and_its_range_of_rates_is_wider_at_other_seeds_too(seed):
    def get_losses(rule, schedule):
        return np.array([run_trial(rule, schedule, peak, seed).validation[-1] for peak in RATES])

    ours, rival = (get_losses(rule, "warm-up + cosine") for rule in ("AdamW", "momentum"))
    assert np.sum(ours < 0.2) in ({4} if seed == 0 else {3, 4}) and np.sum(rival < 0.2) == 2
    assert 3 * ours[RATES.index(0.3)] < run_trial("AdamW", "constant", 0.3, seed).validation[-1]


@pytest.mark.slow
def test_tuned_momentum_and_adamw_tie_and_plain_sgd_is_behind():
    losses = get_facts(explore.tuned_rules()).losses
    means = {rule: values.mean() for rule, values in losses.items()}
    assert all(RATES[0] < tune_rule(rule)[1] < RATES[-1] for rule in RULES)
    assert [round(means[rule], 2) for rule in ("SGD", "momentum", "AdamW")] == [0.16, 0.11, 0.11]
    assert sorted(means, key=means.get)[2:] == ["RMSProp", "AdaGrad", "SGD"]
    assert max(losses, key=lambda rule: np.ptp(losses[rule])) == "SGD"
    assert abs(means["momentum"] - means["AdamW"]) < losses["AdamW"].std() / 3
    Formulas(14, "aec236ad").assert_contains(f"${means['SGD']:.2f}$ ${means['AdamW']:.2f}$")


def test_adams_move_ignores_a_common_scale_but_grows_with_one_large_gradient():
    gradients = np.random.default_rng(0).normal(size=50)
    assert_allclose(moves(adam(), 100 * gradients, 1), moves(adam(), gradients, 1), rtol=1e-6)
    usual, tenfold, hundredfold = (moves(adam(), [1] * 3000 + [g], 1)[-1] for g in (1, 10, 100))
    assert usual == pytest.approx(1)
    Formulas(14, "7a76dce3").assert_contains(
        rf"$10$ ${tenfold:.1f}\alpha$ $100$ ${hundredfold:.1f}\alpha$"
    )


def test_the_coverage_of_both_intervals():
    def compute_coverage(q, added):
        counts, m = np.arange(398), 397 + 2 * added
        centres = (counts + added) / m
        covers = abs(centres - q) <= 2 * np.sqrt(centres * (1 - centres) / m)
        return stats.binom.pmf(counts[covers], 397, q).sum()

    Formulas(14, "00e0995e").assert_contains(
        f"$m = 397$ ${compute_coverage(0.99, 0):.0%}$ ${compute_coverage(0.99, 2):.0%}$"
    )
    assert min(compute_coverage(q, 2) for q in np.linspace(0.9, 0.999, 200)) > 0.94


def test_wrong_answers_have_lower_probabilities_on_average():
    confidence, correct = get_variables(14)["confidence"], get_variables(14)["correct"]
    assert confidence[~correct].mean() < confidence[correct].mean() - 0.1
    assert confidence[~correct].max() > 0.8


def test_the_limits_that_save_the_run():
    explorer = explore.clipped_descent()
    ends = {
        limit: get_facts(explorer, limit=limit).w for limit in explorer.controls["limit"].values
    }
    saved = [limit for limit, w in ends.items() if abs(w - 1) < 0.005]
    assert saved == [0.5, 1, 2, 5, 10, 20, 30] and ends[0.2] > 1.1 and abs(ends[np.inf]) < 0.3


def test_one_huge_gradient_makes_adams_later_moves_tiny():
    spiked, clipped = (moves(adam(), [1] * 50 + [g] + [1] * 500, 1) for g in (1e4, 1))
    assert spiked[-1] < 0.01 * clipped[-1]


def test_the_mistakes_settle():
    explorer = explore.wrong_digits()
    counts = [get_facts(explorer, epoch=epoch).mistakes for epoch in range(31)]
    assert round(counts[0] / 30) == 9 and counts[1] < counts[0] / 5 and counts[-3:] == [4, 4, 4]
    assert np.ptp(counts[6:12]) > 3 * np.ptp(counts[-8:])
    assert accuracy(get_variables(14)["network"], split()[1]) == 1 - 4 / 300
