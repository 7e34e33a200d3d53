import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from pu_bench.tables import validation
from pu_bench.tables.grouping import assign_folds
from pu_bench.tables.validation import Trial


def test_a_rows_score_comes_from_a_model_that_never_saw_its_group():
    class Memory(BaseEstimator):
        def fit(self, X, y):
            self.seen_ = X[:, 0]
            return self

        def decision_function(self, X):
            return np.isin(X[:, 0], self.seen_).astype(float)

    rng = np.random.default_rng(0)
    customers, s = rng.integers(40, size=200), rng.random(200) < 0.2
    folds = assign_folds(s, customers, rng)
    trial = validation.cross_validate("", Memory(), customers[:, None], s, folds, lambda: None)
    assert not trial.scores.any()
    assert trial.found == pytest.approx([0.01, 0.05, 0.1])  # all tied, so no better than chance


def test_a_model_that_calls_everything_positive_loses():
    everything, good = (
        Trial("a", np.array([1.0, 2]), [], 0.9, []),
        Trial("b", np.array([-1.0, 2]), [], 0.8, []),
    )
    assert [(t.name, t.one_class) for t in validation.ranked([everything, good])] == [
        ("b", False),
        ("a", True),
    ]


def test_a_few_large_groups_can_show_signal_but_copies_add_none():
    rng = np.random.default_rng(0)
    s, regions = rng.random(3000) < 0.2, np.arange(3000) % 25
    fair = Trial.of("", rng.normal(size=3000) + 0.6 * s, [], s)
    assert (fair.auc < 0.7, validation.beats_chance(fair.scores, s, regions)) == (True, True)
    sites, found = np.arange(3000) % 60, []
    for _ in range(100):
        s = (rng.permutation(60) < 15)[sites]
        found.append(validation.beats_chance(rng.random(60)[sites], s, sites))
    assert sum(found) <= 1


def test_a_race_drops_the_method_that_is_behind_and_scores_the_rest_as_ever():
    rng = np.random.default_rng(0)
    X, folds = rng.normal(size=(1000, 2)), np.arange(1000) % 5
    s = rng.random(1000) < 0.6 * (X[:, 0] > 0)
    methods = {"constant": DummyClassifier(), "line": LogisticRegression()}
    methods["twin"] = LogisticRegression()
    trials, dropped = validation.race(methods, X, s, folds, np.ones(1000, bool), str, None)
    assert ([trial.name for trial in trials], dropped) == (["line", "twin"], {"constant": 1})
    alone = validation.cross_validate("line", methods["line"], X, s, folds, str)
    assert np.array_equal(trials[0].scores, alone.scores)
