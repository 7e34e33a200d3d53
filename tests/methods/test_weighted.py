import numpy as np
import pytest
from sklearn.svm import LinearSVC

from pu_bench import make_estimator


def test_weighted_logistic_by_hand():
    # At x = 1, two of four rows are labelled. They weigh 6/8 each, and the others 2/8.
    X, s = np.repeat([1.0, 0.0], 4)[:, None], np.arange(8) < 2
    model = make_estimator("weighted_logistic", C=1e4, balance=False).fit(X, s)
    assert model.predict_proba([[1.0], [0.0]])[:, 1] == pytest.approx([0.75, 0], abs=0.01)


def test_the_biased_svm_is_an_svm_with_two_costs_and_chooses_them_without_negatives(blobs):
    X, s, y = blobs
    given = make_estimator(
        "biased_svm", C_positive=3.0, C_unlabelled=0.1, balance=False, prepare=False
    ).fit(X, s)
    plain = LinearSVC(class_weight={1: 3.0, 0: 0.1}).fit(X, s)
    assert given.decision_function(X) == pytest.approx(plain.decision_function(X), abs=0.01)
    chosen = make_estimator("biased_svm", random_state=0).fit(X, s)
    assert chosen.costs_[0] > chosen.costs_[1]
    assert chosen.score(X, y) > 0.95 > LinearSVC().fit(X, s).score(X, y)


@pytest.mark.parametrize("given", [{"C_unlabelled": 0.1}, {"C_positive": 0.6}])
def test_the_weight_ratio_sets_one_cost_from_the_other(blobs, given):
    X, s, _ = blobs  # three unlabelled rows for each labelled one
    model = make_estimator("biased_svm", weight_ratio=2, **given).fit(X, s)
    assert model.costs_ == pytest.approx((0.6, 0.1))
