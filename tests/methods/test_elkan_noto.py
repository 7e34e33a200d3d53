import numpy as np
import pytest
from scipy.special import expit, logit

from pu_bench import make_estimator
from pu_bench.methods.elkan_noto import unlabelled_posterior


def test_elkan_and_notos_weight_by_hand():
    # (1 − c)/c · g/(1 − g) at c = 0.4
    weights = unlabelled_posterior(logit(np.array([0.1, 0.25, 0.4, 0.9])), c=0.4)
    assert weights == pytest.approx([1 / 6, 0.5, 1, 1])


def test_the_rescaled_classifier_divides_by_the_label_frequency():
    X, s = np.repeat([1.0, 0.0], 500)[:, None], np.arange(1000) < 200
    model = make_estimator("elkan_noto", balance=False, prepare=False, random_state=0).fit(X, s)
    assert model.label_frequency_ == pytest.approx(0.4, abs=0.01)
    g = expit(model.model_.decision_function(np.array([[0.8]])))
    assert model.predict_proba([[0.8]])[:, 1] == pytest.approx(g / model.label_frequency_)
