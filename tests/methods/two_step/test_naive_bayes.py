import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from pu_bench.methods.two_step import naive_bayes, negatives

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.OneClassWarning")


# Counts of "goal" and "vote". Two labelled sports posts, a hidden one, and three on politics.
CORPUS = np.array([[2.0, 0], [1, 0], [3, 0], [0, 1], [0, 2], [0, 1]])


MARKS = np.arange(6) < 2


def test_naive_bayes_by_hand():
    # P has counts (3, 0), and U at half weight (1.5, 2). Add one to each.
    goal, vote = np.log((4 / 5) / (2.5 / 5.5)), np.log((1 / 5) / (3 / 5.5))
    assert negatives.naive_bayes(CORPUS, MARKS, 1.0) == pytest.approx(CORPUS @ [goal, vote])


def test_naive_bayes_is_multinomial_on_tfidf_and_gaussian_on_real_features(blobs, monkeypatch):
    monkeypatch.setattr(naive_bayes, "VARIANCE_FLOOR", 0)
    X, _, y = blobs
    for rows, model in ((sparse.csr_array(abs(X)), MultinomialNB(alpha=0.1)), (X, GaussianNB())):
        expected = np.diff(model.fit(rows, y).predict_joint_log_proba(rows))[:, 0]
        ours = naive_bayes.fit_naive_bayes(rows, y, ~y, 0.1).decision_function(rows)
        assert ours == pytest.approx(expected, abs=1e-5)


def test_one_round_of_em_by_hand():
    # From P against row 3, goal and vote have odds (4/5)/(1/3) and (1/5)/(2/3), and the prior 2.
    odds = 2 * 2.4 ** CORPUS[:, 0] * 0.3 ** CORPUS[:, 1]
    positive = np.where(MARKS, 1, odds / (1 + odds))
    counts = np.stack([positive, 1 - positive]) @ CORPUS + 1
    words = counts / counts.sum(axis=1, keepdims=True)
    model = naive_bayes.expectation_maximization(CORPUS, MARKS, np.arange(6) == 3, 1.0, rounds=1)
    assert model.linear == pytest.approx(np.log(words[0] / words[1]))
