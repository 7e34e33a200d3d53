import numpy as np
import pytest

from pu_bench import make_estimator
from pu_bench.data.datasets import synthetic
from pu_bench.methods.rank_pruning import flip_rates, lowest, wrong_shares


def test_the_flip_rates_by_hand():
    # The means are 0.6 and 0.3. Above the first lie three labelled rows and one other; below the
    # second, one labelled row and four others.
    g = np.array([0.8, 0.8, 0.7, 0.1, 0.9, 0.4, 0.2, 0.1, 0.1, 0.1])
    assert flip_rates(g, np.arange(10) < 4) == pytest.approx((1 / 4, 1 / 5))


def test_the_wrong_shares_by_hand():
    # Of 40 positives 20 are labelled, and of 60 negatives 6.
    assert wrong_shares(rho1=0.5, rho0=0.1, m=0.26) == pytest.approx((6 / 26, 20 / 74))


@pytest.mark.parametrize(("rows", "share", "count"), [(20, 0.27, 5), (20, 1, 10), (8, 0.5, 0)])
def test_pruning_goes_by_rank_and_leaves_ten_rows(rows, share, count):
    assert np.flatnonzero(lowest(np.arange(rows), share)).tolist() == list(range(count))


def test_it_prunes_the_wrong_labels_of_both_kinds():
    data = synthetic(seed=0, rows=2000, positive_share=0.4, separation=8.0)
    s = (np.arange(2000) < 400) | (np.arange(2000) >= 1880)
    model = make_estimator("rank_pruning", random_state=0).fit(data.X, s)
    assert model.flip_rates_ == pytest.approx((0.5, 0.1), abs=0.03)
    assert np.mean(np.isin(np.arange(2000), model.pruned_) == (s != data.y)) > 0.98


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("scenario", "prior"), [("single_set", 0.6), ("case_control", 0.2)])
def test_the_weights_restore_the_populations_prior(scenario, prior):
    U = synthetic(seed=0, rows=1000, positive_share=0.2, separation=8.0)
    P = synthetic(seed=1, rows=1000, positive_share=1, separation=8.0)
    # So strong a penalty leaves the intercept alone to fit the weighted share of positives.
    model = make_estimator("rank_pruning", C=1e-6, balance=False, scenario=scenario, random_state=0)
    model.fit(np.vstack([P.X, U.X]), np.arange(2000) < 1000)
    assert model.predict_proba(U.X)[:, 1].mean() == pytest.approx(prior, abs=0.03)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_nothing_is_pruned_when_the_features_say_nothing():
    model = make_estimator("rank_pruning").fit(np.zeros((90, 2)), np.arange(90) < 30)
    assert (model.flip_rates_, len(model.pruned_)) == ((0, 0), 0)
