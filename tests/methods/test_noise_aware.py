from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from pu_bench import estimate_noise, estimate_prior, list_methods, make_estimator
from pu_bench.correction import model as noise_model
from pu_bench.data.datasets import digits, synthetic
from pu_bench.data.noise import contaminate
from pu_bench.data.samples import Labeling, draw_sample
from pu_bench.errors import InputError, NoSignalWarning


def noisy(data, rate, scenario="single_set", seed=0):
    sample = draw_sample(data.y, Labeling(), scenario, partial(contaminate, rate=rate), seed)
    return data.X[sample.rows], sample.s, data.y[sample.rows]


def gaussians(seed=0, rows=3000):
    return synthetic(seed=seed, rows=rows, positive_share=0.4, separation=4.0)


@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
@pytest.mark.parametrize("rate", [0.0, 0.3])
def test_the_estimates_and_the_probabilities_are_of_the_true_class(rate, scenario):
    X, s, y = noisy(gaussians(), rate, scenario)
    found = estimate_noise(X, s, scenario=scenario)
    assert (found.prior, found.noise_rate) == pytest.approx((0.4, rate), abs=0.04)
    assert found.prior_range_if_pure[0] < found.prior < found.prior_range_if_pure[1]
    assert estimate_prior(X, s, "corrected", scenario=scenario) == pytest.approx(0.4, abs=0.04)
    model = make_estimator("noise_aware", scenario=scenario, random_state=0).fit(X, s)
    fresh = gaussians(seed=1)
    truth = expit(fresh.X.sum(axis=1) * 4 / 2**0.5 + np.log(0.4 / 0.6))
    assert np.abs(model.predict_proba(fresh.X)[:, 1] - truth).mean() < 0.02
    wrong = model.wrong_label_probability_
    assert np.isnan(wrong[~s]).all()
    assert wrong[s].mean() == pytest.approx(rate, abs=0.04)
    assert rate == 0 or roc_auc_score(~y[s], wrong[s]) > 0.97


@pytest.mark.parametrize("rate", [0.0, 0.2])
def test_the_ranges_cover_the_truth_where_their_assumptions_hold(rate):
    found = [estimate_noise(*noisy(gaussians(k, 600), rate, seed=k)[:2]) for k in range(20)]
    intervals = np.array([estimate.noise_rate_range_if_pure for estimate in found])
    assert np.sum((intervals[:, 0] <= rate) & (rate <= intervals[:, 1])) >= 17
    assert np.ptp(intervals, axis=1).mean() < 0.3


def test_random_labels_are_said_to_show_nothing():
    X, s = gaussians().X, np.random.default_rng(0).random(3000) < 0.2
    with pytest.warns(NoSignalWarning, match="neither π nor η can be estimated"):
        found = estimate_noise(X, s)
    assert (found.estimable, found.prior_interval) == (False, (0, 1))
    assert np.isnan([found.prior, found.noise_rate]).all()


def test_clusters_that_are_not_the_classes_are_not_trusted():
    X, s, y = noisy(digits(positive=[0, 2, 4, 6, 8]), 0.2)
    model = make_estimator("noise_aware", random_state=0).fit(X, s)
    assert model.fit_summary()["chosen_model"] == "graph"
    assert model.score(X, y) > 0.93


@pytest.mark.filterwarnings("error::pu_bench.errors.RanksBackwardsWarning")
def test_past_the_limit_only_the_told_method_is_right():
    X, s, y = noisy(gaussians(), 0.8)
    assert make_estimator("noise_aware", random_state=0).fit(X, s).score(X, y) < 0.1
    told = make_estimator("noise_aware_known", prior=0.4, noise_rate=0.8, random_state=0)
    assert told.fit(X, s).score(X, y) > 0.96
    assert "noise_aware_known" not in list_methods()
    with pytest.raises(InputError, match="needs prior= and noise_rate="):
        make_estimator("noise_aware_known").fit(X, s)


def test_wide_sparse_rows_past_the_sample_size(monkeypatch):
    monkeypatch.setattr(noise_model, "MOST_ROWS", 150)
    monkeypatch.setattr("pu_bench.correction.projection.MOST_DIMENSIONS", 5)
    X, s, y = noisy(gaussians(rows=600), 0.2)
    wide = sparse.hstack([X, sparse.csr_array((600, 100_000))], "csr")  # d × d would be 80 GB
    assert make_estimator("noise_aware", random_state=0).fit(wide, s).score(wide, y) > 0.93


def test_runs_record_the_choice_and_mark_the_told_method(cli, store):
    cli("run -m method=noise_aware,noise_aware_known noise=hide noise.rate=0.4")
    blind, told = sorted(store.runs(), key=lambda run: run.params["method"])
    assert (blind.tags["chosen_model"], blind.tags["sees_true_labels"]) == ("mixture", "false")
    assert blind.metrics["noise/estimated"] < 0.05  # hidden labels leave no wrong one
    assert (told.tags["sees_true_labels"], told.metrics["prior/used"]) == ("true", 0.5)


def test_tied_scores_and_a_column_on_another_scale():
    rng = np.random.default_rng(0)
    y = np.arange(2000) < 800
    s = y & (rng.random(2000) < 0.5)
    one_hot = np.eye(4)[rng.integers(2, size=2000) + 2 * y]
    uneven = np.column_stack([gaussians(rows=2000).X, 1e9 + 1e6 * rng.normal(size=2000)])
    for X in (one_hot, uneven):
        model = make_estimator("noise_aware", random_state=0).fit(X, s)
        assert model.prior_ == pytest.approx(0.4, abs=0.03)
        assert model.score(X, y) > 0.96
