"""Every method is right under its defaults, on data as people have it."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from pu_bench import estimate_noise, estimate_prior, make_estimator
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.references import Naive

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FitWarning")
ROWS = 1500  # to train on, and as many to test


@cache
def gaussians(prior=0.3, rows=ROWS):
    """Six features, each 0.85 apart between the classes, which allow an AUC of 0.93."""
    rng = np.random.default_rng(100)
    y = rng.random(2 * rows) < prior
    return rng.normal(size=(2 * rows, 6)) + 0.85 * y[:, None], y & (rng.random(2 * rows) < 0.5), y


def untidy(X):
    """With other units and offsets, a useless income, a constant, wild cells, gaps and a category."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(X * [0.01, 0.01, 0.01, 12, 20, 1] + [0, 0, 0, 50, 120, 1e9]).add_prefix(
        "x"
    )
    table.iloc[0, :3] = 4e9
    table = table.mask(rng.random(table.shape) < 0.03)
    table = table.assign(income=rng.lognormal(11, 0.6, len(X)), year=2024)
    return table.assign(region=rng.choice(["north", "south", None], len(X)))


def fitted_auc(model, X, s, y):
    half = len(y) // 2
    return roc_auc_score(y[half:], model.fit(X[:half], s[:half]).decision_function(X[half:]))


def unless_the_floor(model):
    if isinstance(model, Naive):
        pytest.skip("the floor takes every unlabelled row as negative")
    return model


def test_an_untidy_table_is_learnt(make):
    X, s, y = gaussians()
    assert fitted_auc(make(), untidy(X), s, y) > 0.85


@pytest.mark.usefixtures("small_ensembles")
def test_units_offsets_and_a_constant_column_leave_the_ranking_as_good(make):
    X, s, y = gaussians(rows=400)
    rng = np.random.default_rng(list(repr(make()).encode()))
    units = 10 ** rng.uniform(-6, 6, 6)
    moved = (X + rng.normal(size=6) * 10 ** rng.uniform(0, 5, 6)) * units
    usual = fitted_auc(make(), X, s, y)
    assert fitted_auc(make(), moved, s, y) == pytest.approx(usual, abs=0.01)
    with_constant = np.insert(moved, rng.integers(7), rng.normal() * 1e4, axis=1)
    assert fitted_auc(make(), with_constant, s, y) > usual - 0.04  # a new column draws new weights


def test_rare_positives_are_ranked_and_the_answers_are_for_the_real_prior(make):
    X, s, y = gaussians(prior=0.02, rows=3000)
    model = unless_the_floor(make())
    assert fitted_auc(model, X, s, y) > 0.75
    assert 0.002 < model.predict(X[3000:]).mean() < 0.05
    assert 0.01 < model.predict_proba(X[3000:])[:, 1].mean() < 0.06


def test_fifteen_labels_are_enough_to_rank_and_to_call_both_classes(make):
    X, s, y = gaussians()
    model = unless_the_floor(make())
    assert fitted_auc(model, X, s & (s.cumsum() <= 15), y) > 0.65
    assert 0.1 < model.predict(X[ROWS:]).mean() < 0.6


@pytest.mark.usefixtures("small_ensembles")
def test_balance_answers_for_a_population_that_is_half_positive(make):
    X, s, y = gaussians(prior=0.1, rows=400)
    if not isinstance(make(), Balanced):
        pytest.skip("it has no such setting")
    usual, balanced = (make(prior=0.1, balance=b).fit(X, s).predict(X) for b in ("auto", True))
    assert usual.mean() < 0.125
    assert balanced[y].mean() > usual[y].mean()


def test_the_probabilities_are_the_true_ones_where_the_model_can_be():
    X, s, _ = gaussians(prior=0.05, rows=3000)
    true = 1 / (1 + 19 * np.exp(-0.85 * X.sum(axis=1) + 3 * 0.85**2))
    for name in ("nnpu", "ramp", "weighted_logistic"):
        found = make_estimator(name, random_state=0).fit(X, s).predict_proba(X)[:, 1]
        assert np.abs(found - true).mean() < 0.02, name


@pytest.mark.parametrize("prior", [0.02, 0.05, 0.3, 0.7])
def test_the_default_prior_is_near_the_truth_with_wrong_labels(prior):
    X, s, y = gaussians(prior, rows=3000)
    wrong = ~y & ((~y).cumsum() <= s.sum() // (4 if prior < 0.5 else 20))
    assert estimate_prior(X, s | wrong) == pytest.approx(y.mean(), abs=0.025)


def test_the_estimates_take_an_untidy_table():
    X, s, y = gaussians()
    assert estimate_prior(untidy(X), s) == pytest.approx(y.mean(), abs=0.06)
    assert estimate_noise(untidy(X), s).prior == pytest.approx(y.mean(), abs=0.06)


@pytest.mark.parametrize(
    "name", ["ramp", "dist_pu", "nnpu_sigmoid", "uu", "robust_pu", "upu", "lbe"]
)
def test_rare_negatives_are_ranked_too(name):
    assert fitted_auc(make_estimator(name, random_state=0), *gaussians(prior=0.9, rows=3000)) > 0.85


@pytest.mark.parametrize(
    "model",
    [
        make_estimator("pu_extra_trees", n_estimators=30),
        make_estimator("forest"),
        make_estimator("elkan_noto", estimator=RandomForestClassifier(20)),
    ],
)
def test_a_learner_that_knows_its_rows_by_heart_answers_for_the_prior_on_new_ones(model):
    X, s, _ = gaussians(rows=800)
    X = np.c_[X, np.random.default_rng(0).normal(size=(1600, 100))]
    model.set_params(prior=0.3, random_state=0).fit(X[:800], s[:800])
    assert model.predict_proba(X[800:])[:, 1].mean() == pytest.approx(0.3, abs=0.06)


def with_codes(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.2, -9999, X)


def beside_flags(X):
    return np.c_[np.random.default_rng(0).random((len(X), 80)) < 0.3, X.clip(0) / 100]


def sparse_with_an_income(X):
    income = np.random.default_rng(0).lognormal(11, 0.6, len(X))
    return sparse.csr_array(np.c_[X[:, :3] / 100 + 5, (X[:, 3:] - 0.6).clip(0) / 100, income])


@pytest.mark.parametrize("change", [with_codes, beside_flags, sparse_with_an_income])
@pytest.mark.parametrize("name", ["ramp", "weighted_logistic"])
def test_codes_for_empty_cells_and_small_units_among_zeros_do_no_harm(name, change):
    X, s, y = gaussians()
    assert fitted_auc(make_estimator(name, random_state=0), change(X), s, y) > 0.85
