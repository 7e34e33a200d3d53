import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from pu_bench import NoiseCorrected, make_estimator
from pu_bench.errors import InputError
from pu_bench.methods.base import PUClassifier

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FitWarning")


def two_strata(rows=1200):
    """In the first third the classes differ in x₀. In the rest they differ in x₁."""
    rng = np.random.default_rng(0)
    y, first = rng.random(rows) < 0.4, np.arange(rows) < rows // 3
    X = rng.normal(size=(rows, 2)) + 3 * np.c_[first, ~first] * (y[:, None] - 0.5)
    return X, y & (rng.random(rows) < 0.6), y, first


def test_the_heavy_rows_decide_the_ranking(make):
    X, s, y, first = two_strata()
    model = make().fit(X, s, sample_weight=np.where(first, 5000, 25))
    scores = model.decision_function(X)
    assert roc_auc_score(y[first], scores[first]) > 0.93
    assert roc_auc_score(y[~first], scores[~first]) < 0.8


@pytest.mark.usefixtures("small_ensembles")
def test_equal_weights_change_nothing_and_a_weight_of_0_leaves_the_row_out(make, blobs):
    X, s = blobs[0][::3], blobs[1][::3]
    expected = pytest.approx(make().fit(X, s).decision_function(X), abs=1e-4)
    junk, weights = np.full((20, 2), -1e6), np.r_[np.zeros(20), np.full(len(s), 7)]
    model = make().fit(np.vstack([junk, X]), np.r_[np.ones(20, int), s], sample_weight=weights)
    assert model.decision_function(X) == expected


@pytest.mark.parametrize("name", ["nnpu", "uu", "weighted_logistic", "noise_aware", "noise_stack"])
def test_the_prior_is_that_of_the_population_which_a_survey_stands_for(name):
    rng = np.random.default_rng(0)
    y = rng.random(20_000) < 0.1
    X, s = rng.normal(size=(20_000, 2)) + 2.5 * y[:, None], y & (rng.random(20_000) < 0.5)
    chance = np.where(s, 0.5, np.where(X[:, 0] > 1, 0.2, 0.05))
    drawn = rng.random(20_000) < chance
    assert y[drawn].mean() > 0.3
    model = make_estimator(name, random_state=0).fit(
        X[drawn], s[drawn], sample_weight=1 / chance[drawn]
    )
    assert model.prior_ == pytest.approx(0.1, abs=0.02)
    assert model.predict(X).mean() == pytest.approx(0.1, abs=0.025)


def test_a_prior_that_is_given_stays_under_weights(blobs):
    X, s, _ = blobs
    model = make_estimator("noise_aware_known", prior=0.5, noise_rate=0.0, random_state=0)
    assert model.fit(X, s, sample_weight=np.where(s, 0.3, 1)).prior_ == pytest.approx(0.5)


@pytest.mark.parametrize("name", ["weighted_logistic", "noise_aware", "noise_corrected"])
def test_copies_of_a_row_keep_all_their_weight(blobs, name):
    X, s, y = blobs
    rows = np.r_[np.arange(400), np.tile(np.flatnonzero(y), 3)]
    model = make_estimator(name, random_state=0)
    model.fit(X[rows], s[rows], sample_weight=np.where(y[rows], 0.25, 1))
    assert model.prior_ == pytest.approx(0.5, abs=0.05)


def test_attributes_of_rows_keep_the_users_positions(blobs):
    X, s, y = blobs
    weights = np.arange(400) % 3 > 0
    fitted = {
        name: make_estimator(name, random_state=0).fit(X, s, sample_weight=weights)
        for name in ("noise_aware", "two_step", "rank_pruning", "holistic_pu")
    }
    assert (
        np.isfinite(fitted["noise_aware"].wrong_label_probability_) == (weights & (s > 0))
    ).all()
    assert (np.isfinite(fitted["holistic_pu"].trend_scores_) == weights).all()
    assert (weights & ~y)[fitted["two_step"].reliable_negatives_].mean() > 0.95
    assert (weights & y)[fitted["rank_pruning"].pruned_].mean() > 0.9


class Mine(PUClassifier):
    def _fit(self, X, s, seed):
        self.direction_ = X[s].mean(axis=0)

    def _scores(self, X):
        return X @ self.direction_


@pytest.mark.parametrize(
    ("model", "more", "words"),
    [
        (Mine(), {}, "Mine takes no sample_weight"),
        (NoiseCorrected(KNeighborsClassifier()), {}, "KNeighborsClassifier takes no sample_weight"),
        (NoiseCorrected(), {"checked": np.r_[1, np.full(399, np.nan)]}, "sample_weight or checked"),
    ],
)
def test_what_cannot_use_the_weights_refuses_them(blobs, model, more, words):
    with pytest.raises(InputError, match=words):
        model.fit(*blobs[:2], sample_weight=np.arange(1, 401), **more)


@pytest.mark.parametrize(
    "weights",
    [
        np.ones(3),
        -np.ones(400),
        np.full(400, np.nan),
        np.zeros(400),
        ["a"] * 400,
        np.arange(400) >= 200,
    ],
)
def test_impossible_weights_are_named(blobs, weights):
    with pytest.raises(InputError, match="sample_weight"):
        make_estimator("nnpu").fit(*blobs[:2], sample_weight=weights)
