from itertools import product

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from pu_bench import make_estimator
from pu_bench.errors import FallbackWarning

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.OneClassWarning")


STEPS_1 = ("rocchio", "naive_bayes", "spy", "one_dnf")


STEPS_2 = ("svm", "em", "svm_iterative", "svm_select")


# Counts of "goal" and "vote". Two labelled sports posts, a hidden one, and three on politics.
CORPUS = np.array([[2.0, 0], [1, 0], [3, 0], [0, 1], [0, 2], [0, 1]])


MARKS = np.arange(6) < 2


@pytest.mark.parametrize("step1", STEPS_1)
def test_each_first_step_finds_the_politics_posts(step1):
    model = make_estimator("two_step", step1=step1, random_state=0).fit(CORPUS, MARKS)
    assert model.reliable_negatives_.tolist() == [3, 4, 5]


def test_with_no_reliable_negative_the_lowest_scoring_rows_stand_in():
    X = np.array([[1.0, 1, 0], [1, 1, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1]])
    with pytest.warns(FallbackWarning, match="no reliable negative"):
        model = make_estimator("two_step", step1="one_dnf").fit(X, MARKS)
    assert (model.used_fallback_, model.reliable_negatives_.tolist()) == (True, [3, 4])


@pytest.mark.parametrize(("step1", "step2"), list(product(STEPS_1, STEPS_2)))
def test_every_pair_learns_from_real_features(blobs, step1, step2):
    X, s, y = blobs
    model = make_estimator("two_step", step1=step1, step2=step2, random_state=0).fit(X, s)
    assert model.score(X, y) > 0.85
    assert y[model.reliable_negatives_].mean() < 0.2


@pytest.mark.filterwarnings("ignore::pu_bench.errors.FallbackWarning")
@pytest.mark.parametrize("step1", STEPS_1)
def test_cross_validation_on_pure_noise_finds_nothing(step1):
    rng = np.random.default_rng(0)
    X, s = rng.normal(size=(600, 100)), rng.random(600) < 0.3
    model = make_estimator("two_step", step1=step1, random_state=0)
    scores = cross_val_predict(model, X, s, method="decision_function")
    assert roc_auc_score(s, scores) == pytest.approx(0.5, abs=0.08)
