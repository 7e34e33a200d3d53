import numpy as np
import pytest
from sklearn.svm import SVC

from pu_bench.methods.two_step import classifiers

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.OneClassWarning")


def test_the_iterated_svm_moves_halfway_each_round_and_selection_stops_it_in_time():
    X, s = np.array([[16.0], [0], [7], [11], [15]]), np.arange(5) == 0
    svm = SVC(kernel="linear", C=1e3)
    models = classifiers.successive_models(svm, X, s, np.arange(5) == 1)
    borders = [-model.intercept_[0] / model.coef_[0, 0] for model in models]
    assert borders == pytest.approx([8, 11.5, 13.5], abs=0.02)

    # Round 1 leaves the negatives at 9 inside. Round 2 takes them out, and later ones cut into P.
    X = np.repeat([16.0, 0, 7, 9], 6)[:, None]
    s, reliable = X[:, 0] == 16, X[:, 0] == 0
    assert classifiers.best_round(svm, X, s, reliable, 5, "single_set", seed=0) == 2
