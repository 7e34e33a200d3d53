import numpy as np
import pandas as pd
import pytest

from pu_bench.report.entrants import comparable
from pu_bench.report.ranks import all_negative, mean_ranks, resampled_weights


def test_mean_ranks_by_hand_with_a_failure_last(runs_of):
    runs = runs_of({"a": [0.9, 0.9, 0.9], "b": [0.8, 0.9, "failed"], "c": [0.7, 0.7, 0.7]})
    board = mean_ranks(comparable(runs))
    assert board["rank"].to_dict() == pytest.approx({"a": 3.5 / 3, "b": 6.5 / 3, "c": 8 / 3})
    assert board.loc["a", ["low", "high"]].tolist() == pytest.approx([1, 1.5])


def test_data_sets_weigh_the_same_and_are_resampled(runs_of):
    """Seeds agree within each data set, so resampling them alone would give no width."""
    first = runs_of({"a": [0.9] * 3, "b": [0.8] * 3})
    second = runs_of({"a": [0.7], "b": [0.8]}).assign(dataset="other")
    board = mean_ranks(pd.concat([first, second]))
    assert board.loc["a"].to_dict() == pytest.approx({"rank": 1.5, "low": 1, "high": 2, "place": 1})


def test_the_bootstrap_has_the_variance_of_both_stages():
    # Between data sets: var(1, 5) / 2 = 2. Within them: the mean of (1 / 2, 4 / 2), over 2.
    draws = resampled_weights(np.array([2, 2]), np.random.default_rng(0)) @ [0, 2, 3, 7]
    assert (draws.mean(), draws.var()) == pytest.approx((3, 2 + 0.625), abs=0.15)


def test_each_metric_has_its_own_ranks_where_all_have_it(runs_of):
    runs = runs_of({"a": [0.9, 0.9], "b": [0.8, 0.8]}).assign(
        **{"test/pr_auc": [0.1, 0.9, 0.2, None]}
    )
    assert mean_ranks(runs, "pr_auc")["rank"].to_dict() == {"b": 1, "a": 2}


def test_calling_every_row_negative_prefers_the_test_rows_share(runs_of):
    runs = runs_of({"a": [0.9, 0.9]})
    runs = runs.assign(**{"test/positive_share": [0.25, None], "data/positive_share": 0.5})
    assert [all_negative(runs, m).tolist() for m in ("accuracy", "roc_auc", "pr_auc", "brier")] == [
        [75, 50],
        [50, 50],
        [25, 50],
        [0.25, 0.5],
    ]


def test_a_run_that_predicts_one_class_ranks_below_any_that_learnt(runs_of):
    runs = runs_of({"none": [0.95], "learnt": [0.8], "broken": ["failed"]})
    runs.loc[0, "test/predicted_positive"] = 0
    assert list(mean_ranks(comparable(runs)).index) == ["learnt", "none", "broken"]
