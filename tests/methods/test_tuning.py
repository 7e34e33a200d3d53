import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pu_bench import metrics, plugins
from pu_bench.errors import InputError
from pu_bench.methods.tuning import (
    ESTIMABLE,
    Criterion,
    MetricCriterion,
    best_trial,
    list_trials,
    rows_to_hold_out,
)
from pu_bench.metrics import BUILT_IN

SPACE = {"lr": [1, 2, 3], "epochs": [10, 20, 30]}


def test_trials_start_with_the_defaults_and_the_authors_and_cover_each_setting():
    trials = list_trials(SPACE, {"lr": 7}, 5)
    assert trials[:2] == [{}, {"lr": 7}]
    assert {key: sorted(trial[key] for trial in trials[2:]) for key in SPACE} == SPACE
    assert list_trials(SPACE, {"lr": 7}, 8)[:5] == trials


def test_no_trial_is_repeated_and_a_small_space_is_tried_whole():
    trials = list_trials(SPACE, {"lr": 1, "epochs": 10}, 100)
    assert len(trials) == len({frozenset(trial.items()) for trial in trials}) == 1 + 9
    assert list_trials({}, {}, 8) == [{}]


def test_the_criterion_by_hand():
    # Of 20 rows 8 are positive. P is four of those and one negative, so η = 0.2.
    y, rows = np.arange(20) < 8, np.arange(20)
    s = np.isin(rows, [0, 1, 2, 3, 8])
    criterion = Criterion.by_labels(s, "single_set", (0.4, 0.2))
    assert (criterion.accuracy(y), criterion.auc(y * 1.0)) == pytest.approx((1, 1))
    assert (criterion.accuracy(~y), criterion.auc(y * -1.0)) == pytest.approx((0, 0))
    assert criterion(y * 1.0, y) == pytest.approx(1)


@pytest.mark.parametrize("called", [0, 1, 2000])
def test_a_trial_that_predicts_nearly_one_class_loses_to_any_that_learnt(called):
    rng = np.random.default_rng(0)
    y = np.arange(2000) < 100
    criterion = Criterion.by_labels(np.arange(2000) < 50, "single_set", (0.05, 0.0))
    weak = rng.normal(size=2000) + 0.7 * y
    perfect_ranking = criterion(y * 1.0, np.arange(2000) < called)
    assert 0 < perfect_ranking < criterion(weak, weak > 0.35)


@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
def test_the_criterion_estimates_the_true_scores_and_the_oracle_has_them(scenario):
    rng = np.random.default_rng(0)
    s = np.arange(200_000) < 40_000
    y = rng.random(len(s)) < np.where(s, 0.7, 0.2)
    scores = rng.normal(size=len(s)) + 1.5 * y - 1
    sample = ~s | (scenario == "single_set")
    truth = (np.mean((scores > 0)[sample] == y[sample]) + roc_auc_score(y, scores)) / 2
    estimate = Criterion.by_labels(s, scenario, (y[sample].mean(), 0.3))(scores, scores > 0)
    assert estimate == pytest.approx(truth, abs=0.005)
    assert Criterion.by_truth(y, sample)(scores, scores > 0) == pytest.approx(truth, abs=0.002)


def test_a_shifted_threshold_lowers_the_criterion_though_the_auc_is_the_same(blobs):
    X, s, _ = blobs
    scores, criterion = X.sum(axis=1), Criterion.by_labels(s == 1, "single_set", (0.5, 0.0))
    assert criterion(scores, scores > np.median(scores)) > criterion(scores, scores > 100) + 0.15


def test_held_out_rows_ignore_the_labels_unless_they_are_few():
    one, other = np.arange(400) % 3 == 0, np.arange(400) % 4 == 0
    assert np.array_equal(rows_to_hold_out(one, 0), rows_to_hold_out(other, 0))
    few = np.arange(400) < 4
    assert {int(rows_to_hold_out(few, seed)[few].sum()) for seed in range(30)} <= {1, 2}
    with pytest.raises(InputError, match="tuning"):
        rows_to_hold_out(np.arange(400) < 3, 0)


def test_a_tie_goes_to_the_earlier_trial_and_a_failure_loses():
    assert best_trial([np.nan, 0.3, 0.1 + 0.2, -1]) == 1


@pytest.mark.parametrize("name", ESTIMABLE)
@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
def test_a_metric_is_estimated_from_wrong_labels(name, scenario):
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < 0.3
    s = rng.random(len(y)) < np.where(y, 0.4, 0.05)
    score, sample = rng.normal(2 * y - 1.2), ~s | (scenario == "single_set")
    rows = {"score": score, "prediction": score > 0, "probability": 1 / (1 + np.exp(-score))}
    usual = Criterion.by_labels(s, scenario, (y[sample].mean(), np.mean(~y[s])))
    own = {key: values[sample] for key, values in (rows | {"y": y}).items()}
    truth = BUILT_IN[name].sign * plugins.call(getattr(metrics, name), "metric", **own)
    assert MetricCriterion(usual, BUILT_IN[name])(*rows.values()) == pytest.approx(truth, abs=0.01)
