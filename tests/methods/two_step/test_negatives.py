import numpy as np
import pytest

from pu_bench import make_estimator
from pu_bench.methods.two_step import negatives

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.OneClassWarning")


# Counts of "goal" and "vote". Two labelled sports posts, a hidden one, and three on politics.
CORPUS = np.array([[2.0, 0], [1, 0], [3, 0], [0, 1], [0, 2], [0, 1]])


MARKS = np.arange(6) < 2


def test_rocchio_by_hand():
    # The mean unit vectors are (1, 0) and (1/4, 3/4), so the prototypes are (15, −3) and (0, 12).
    goal, vote = 15 / 234**0.5, -3 / 234**0.5 - 1
    assert negatives.rocchio(CORPUS, MARKS) == pytest.approx([goal] * 3 + [vote] * 3)


def test_the_threshold_is_the_lowest_spy(monkeypatch):
    threshold = negatives.spy_threshold(np.array([0.7, 0.8, 0.9]), noise=0)
    scores = np.array([0.7, 0.8, 0.9, 0.1, 0.2, 0.75])
    monkeypatch.setattr(negatives, "spy", lambda *_: scores - threshold)
    model = make_estimator("two_step", step1="spy").fit(scores[:, None], np.arange(6) < 3)
    assert model.reliable_negatives_.tolist() == [3, 4]
    assert model.model_.classes_.tolist() == [0, 1]


def test_one_dnf_on_real_features_uses_the_outer_quarters():
    X = np.arange(8)[:, None] + 0.5  # the top quarter is rows 6 and 7, and P has only that
    assert (negatives.one_dnf(X, np.arange(8) == 7) < 0).tolist() == [True] * 6 + [False] * 2
