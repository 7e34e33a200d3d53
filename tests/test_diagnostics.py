import warnings

import numpy as np
import pytest

from pu_bench import make_estimator
from pu_bench.data.datasets import synthetic
from pu_bench.diagnostics import diagnose, probe_rows
from pu_bench.errors import (
    FitWarning,
    NoSignalWarning,
    OneClassWarning,
    RanksBackwardsWarning,
    TooFewPositivesWarning,
)

S = np.arange(100) < 20
BALANCED = [
    "ramp",
    "trunc_logistic",
    "nnpu_sigmoid",
    "nnpu",
    "dist_pu",
    "self_pu",
    "pubn",
    "lbe",
    "tedn",
    "naive",
]


def fit_rare(name, share, **params):
    """The kinds of warning that the fit gives, and its recall."""
    data = synthetic(seed=0, rows=1400, positive_share=share)
    X = (data.X - data.X.mean(0)) / data.X.std(0)
    model = make_estimator(name, random_state=0, **params)
    if hasattr(model, "prior"):
        model.set_params(prior=share)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(X, data.y & (np.arange(1400) % 2 == 0))
    kinds = {w.category for w in caught if issubclass(w.category, FitWarning)}
    return kinds, model.predict(X)[data.y].mean()


@pytest.mark.parametrize(
    ("sign", "share", "prior", "kinds"),
    [
        (1, 0.3, 0.4, []),
        (1, 0.002, None, []),
        (1, 0.005, 0.03, ["too_few_positives"]),
        (1, 0.0, 0.03, ["one_class"]),
        (0, 1.0, None, ["one_class"]),
        (-1, 0.3, 0.4, ["ranks_backwards"]),
        (-1, 0.0, 0.4, ["one_class", "ranks_backwards"]),
    ],
)
def test_each_fault_is_named_and_no_other(sign, share, prior, kinds):
    assert list(diagnose(S, sign * S.astype(float), share, prior)) == kinds


def test_random_scores_are_rarely_called_backwards():
    scores = np.random.default_rng(0).normal(size=(1000, 100))
    assert sum(bool(diagnose(S, row, 0.5, 0.5)) for row in scores) <= 5


def test_the_probe_is_small_and_keeps_every_rare_label():
    s = np.arange(10_000) < 7
    rows = probe_rows(s, seed=0)
    assert (len(set(rows)), s[rows].sum()) == (207, 7)


@pytest.mark.parametrize("name", ["ramp", "trunc_logistic", "nnpu_sigmoid"])
def test_a_published_bounded_loss_on_rare_positives_warns_that_it_ranks_backwards(name):
    assert fit_rare(name, 0.05, balance=False)[0] == {OneClassWarning, RanksBackwardsWarning}


def test_nnpu_warns_where_it_finds_few_positives_and_not_where_it_is_sound():
    assert fit_rare("nnpu", 0.03, balance=False)[0] == {TooFewPositivesWarning}
    assert fit_rare("nnpu", 0.3)[0] == set()


@pytest.mark.parametrize("name", BALANCED)
def test_balance_finds_rare_positives(name):
    kinds, recall = fit_rare(name, 0.03, balance=True)
    assert kinds == set()
    assert recall > 0.75


def test_a_warning_advises_balance_only_where_it_was_turned_off():
    advice = {
        b: diagnose(S, -S.astype(float), 0.3, 0.4, b)["ranks_backwards"] for b in (False, None)
    }
    assert ("balance" in advice[False], "balance" in advice[None]) == (True, False)


def test_a_prior_that_is_guessed_from_random_labels_is_warned_of():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    with pytest.warns(NoSignalWarning):
        make_estimator("weighted_logistic", random_state=0).fit(X, np.arange(1000) < 100)
