import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from pu_bench import estimate_noise, rows_to_check
from pu_bench.correction.checked import estimate_from_checked, fit_correction
from pu_bench.metrics import roc_auc


def look_alikes(n=1500, seed=0):
    """Wrong labels fall on a cluster that the first feature, and the logits, take for positive."""
    rng = np.random.default_rng(seed)
    cluster = rng.choice(3, n, p=[0.55, 0.3, 0.15])
    X = rng.normal(size=(n, 2)) + np.array([[0, 0], [5, 0], [5, 5]])[cluster]
    s = rng.random(n) < np.where(cluster > 0, 0.5, 0.005)
    return X, s, cluster == 1, 5 * X[:, 0] - 12.5


def check(y, rows):
    checked = np.full(len(y), np.nan)
    checked[rows] = y[rows]
    return checked


def estimate(logits, X, s, checked, scenario):
    return estimate_from_checked(
        fit_correction(logits, X, s, checked, scenario, 0), s, checked, scenario
    )


def holds(interval, value):
    return interval[0] <= value <= interval[1]


@pytest.mark.parametrize(
    ("sign", "with_features", "scenario"),
    [(1, True, "single_set"), (0, False, "case_control"), (-1, False, "single_set")],
)
def test_intervals_cover_whether_the_model_is_misled_useless_or_backwards(
    sign, with_features, scenario
):
    X, s, y, logits = look_alikes()
    truth = np.array([y.mean() if scenario == "single_set" else y[~s].mean(), 1 - y[s].mean()])
    values, intervals = [], []
    for seed in range(100):
        checked = check(y, rows_to_check(s, 100, seed))
        features = X if with_features else None
        found = estimate(sign * logits, features, s, checked, scenario)
        values.append([found.prior, found.noise_rate])
        intervals.append([found.prior_interval, found.noise_rate_interval])
    low, high = np.moveaxis(intervals, 2, 0)
    assert ((low <= truth) & (truth <= high)).mean(axis=0).min() >= 0.9
    assert np.mean(values, axis=0) == pytest.approx(truth, abs=0.02)
    # Fifty rows alone give about 0.24.
    assert (high - low).mean(axis=0).max() < (0.18 if with_features else 0.26)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("sign", [1, 0, -1])
def test_new_rows_are_told_from_their_look_alikes(convert, sign):
    X, s, y, logits = look_alikes()
    checked = check(y, rows_to_check(s))
    found = fit_correction(sign * logits, convert(X), s, checked, "single_set", 0).adjustment
    X, _, y, logits = look_alikes(seed=1)
    assert ((logits > 0) == y).mean() < 0.87
    assert ((found.logits(sign * logits, convert(X)) > 0) == y).mean() > 0.95


@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
def test_with_every_row_checked_nothing_is_guessed(scenario):
    _, s, y, logits = look_alikes()
    found = fit_correction(logits, None, s, y.astype(float), scenario, 0)
    rates = estimate(logits, None, s, y.astype(float), scenario)
    prior = y.mean() if scenario == "single_set" else y[~s].mean()
    assert rates.prior == pytest.approx(prior)
    assert rates.noise_rate_interval == pytest.approx([1 - y[s].mean()] * 2)
    np.testing.assert_array_equal(found.positive, y)
    assert np.mean(
        1 / (1 + np.exp(-found.adjustment.logits(logits, None)))[~s | (scenario == "single_set")]
    ) == pytest.approx(prior, abs=1e-3)


def test_a_kind_of_row_that_is_never_checked_stays_unknown():
    X, s, y, logits = look_alikes()
    labelled, unlabelled = (
        estimate(logits, X, s, check(y, np.flatnonzero(kind)[:80]), "case_control")
        for kind in (s, ~s)
    )
    assert labelled.prior_interval == (0, 1)
    assert unlabelled.noise_rate_interval == (0, 1)
    assert holds(labelled.noise_rate_interval, 1 - y[s].mean())


@pytest.mark.parametrize("count", [1, 2, 60])
@pytest.mark.parametrize("truth", [0, 1])
def test_few_answers_of_one_class_with_constant_features_and_infinite_logits(count, truth):
    X, s, _, logits = look_alikes(300)
    X, logits = np.ones_like(X), np.inf * logits
    checked = check(np.full(300, truth), rows_to_check(s, count))
    adjustment = fit_correction(logits, X, s, checked, "single_set", 0).adjustment
    assert np.isfinite(adjustment.logits(logits, X)).all()
    found = estimate(logits, X, s, checked, "single_set")
    assert 0 < found.prior < 1
    assert holds(found.prior_interval, found.prior)
    assert holds(found.noise_rate_interval, 1 - truth)
    assert 0 < np.ptp(found.noise_rate_interval) < 1


def test_estimate_noise_sees_look_alikes_only_with_checked_rows():
    X, s, y, _ = look_alikes(600)
    blind, told = (estimate_noise(X, s, checked=c) for c in (None, check(y, rows_to_check(s))))
    assert blind.noise_rate < 0.15
    assert told.noise_rate == pytest.approx(1 - y[s].mean(), abs=0.03)


@pytest.mark.parametrize("with_wild_logits", [False, True])
def test_checked_rows_teach_a_border_that_is_not_straight(with_wild_logits):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 4))
    y = X[:, 0] * X[:, 1] > 0
    s, logits = (
        y & (rng.random(3000) < expit(X[:, 2] - 2)),
        X[:, 2] * (30 if with_wild_logits else 1),
    )
    checked = check(y[:2000], rows_to_check(s[:2000]))
    found = fit_correction(logits[:2000], X[:2000], s[:2000], checked, "single_set", 0).adjustment
    assert roc_auc(y[2000:], found.logits(logits[2000:], X[2000:])) > 0.9


def test_answers_that_are_pure_chance_are_not_predicted_by_their_held_out_guesses():
    rng, areas = np.random.default_rng(0), []
    for seed in range(10):
        X, y, s = rng.normal(size=(300, 20)), rng.random(300) < 0.5, rng.random(300) < 0.5
        rows = rows_to_check(s, 100, seed)
        found = fit_correction(rng.normal(size=300), X, s, check(y, rows), "single_set", seed)
        areas.append(roc_auc(y[rows], found.classes.held_out[rows]))
    assert np.mean(areas) < 0.54
