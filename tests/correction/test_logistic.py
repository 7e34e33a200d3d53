import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from pu_bench.correction.logistic import fit_logistic


def test_with_hard_targets_and_no_offset_it_is_scikit_learns():
    rng = np.random.default_rng(0)
    A = rng.normal(size=(80, 3))
    y = A[:, 0] + rng.normal(size=80) > 0
    theirs = LogisticRegression(C=4, fit_intercept=False, tol=1e-8).fit(A, y).coef_[0]
    assert fit_logistic(A, y, np.zeros(80), np.full(3, 2))[0] == pytest.approx(theirs, abs=1e-3)


def test_it_undoes_a_far_offset_to_meet_soft_targets():
    w, *_ = fit_logistic(np.ones((50, 1)), np.full(50, 0.2), np.full(50, 20), np.array([1e3]))
    assert w == pytest.approx([logit(0.2) - 20], abs=1e-3)
