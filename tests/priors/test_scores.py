import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.model_selection import cross_val_predict

from pu_bench.priors.scores import folds, label_classifier, out_of_fold_scores, platt


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, np.float32])
def test_folds_fitted_together_match_scikit_learns(blobs, convert):
    X, s = convert(blobs[0] + 3), blobs[1] == 1
    model = label_classifier(0.05).set_params(tol=1e-8)
    expected = cross_val_predict(model, X, s, cv=folds(s, 0), method="decision_function")
    assert out_of_fold_scores(X, s, 0.05, seed=0) == pytest.approx(expected, abs=0.03)


def test_platt_scaling_never_turns_a_ranking_round():
    labelled = np.arange(100) < 20
    slope, intercept = platt(np.arange(100.0), labelled, ~labelled)
    assert 0 < slope < 1e-3
    assert expit(intercept) == pytest.approx(0.2, abs=0.01)
