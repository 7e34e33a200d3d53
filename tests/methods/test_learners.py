import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from pu_bench import make_estimator
from pu_bench.data.datasets import synthetic
from pu_bench.errors import InputError
from pu_bench.methods import learners
from pu_bench.methods.elkan_noto import fit_soft

WRAPPERS = ("two_step", "weighted_logistic", "elkan_noto", "elkan_noto_weighted", "biased_svm")


QUICK = {"weighted_logistic": {"C": 1}, "biased_svm": {"C_positive": 3, "C_unlabelled": 1}}


class ZeroOneOnly(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        assert set(y) == {0, 1}
        return super().fit(X, y, sample_weight)


def test_a_soft_row_counts_twice():
    X, positive = np.array([[0.0], [1.0]]), np.array([0.2, 0.7])
    model = fit_soft(LogisticRegression(C=1e6), X, np.array([positive, 1 - positive]), np.arange(2))
    assert model.predict_proba(X)[:, 1] == pytest.approx(positive, abs=0.01)


@pytest.mark.parametrize("name", WRAPPERS)
def test_any_base_learner_gets_zeros_and_ones_and_a_seed(blobs, name):
    X, s, y = blobs

    def fit(learner, seed=0):
        model = make_estimator(name, estimator=learner, random_state=seed, **QUICK.get(name, {}))
        return model.fit(X, 2 * s - 1)

    for learner in (ZeroOneOnly(), "rbf_svm"):
        assert np.mean(fit(learner).predict(X) == np.where(y, 1, -1)) > 0.85
    forest = RandomForestClassifier(5, min_samples_leaf=5)
    first, same, other = (fit(forest, seed).decision_function(X) for seed in (0, 0, 1))
    assert (first == same).all()
    assert (first != other).any()
    assert forest.random_state is None


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("params", [{"name": "elkan_noto"}, {"name": "two_step", "step1": "spy"}])
def test_five_sorted_labels_fit_under_every_seed(params):
    X, s = synthetic(seed=0, rows=205).X, np.arange(205) < 5
    for seed in range(50):
        model = make_estimator(**params, random_state=seed).fit(X, s)
        assert np.isfinite(model.predict_proba(X)).all()


def test_learners_that_cannot_serve_are_refused(blobs, monkeypatch):
    X, s, _ = blobs
    with pytest.raises(InputError, match="KNeighborsClassifier takes no sample_weight"):
        make_estimator("biased_svm", estimator=KNeighborsClassifier()).fit(X, s)
    monkeypatch.setattr(learners, "MOST_KERNEL_ROWS", 399)
    with pytest.raises(InputError, match="limit is 399 and there are 400"):
        make_estimator("two_step", estimator="rbf_svm").fit(X, s)


@pytest.mark.parametrize("name", ["elkan_noto", "elkan_noto_weighted", "bagging", "rank_pruning"])
def test_c_reaches_the_learner_or_is_refused(blobs, name):
    X, s, _ = blobs
    named = make_estimator(
        name, estimator="logistic", C=0.003, balance=False, prepare=False, random_state=0
    ).fit(X, s)
    given = make_estimator(
        name, estimator=LogisticRegression(C=0.003), balance=False, random_state=0
    ).fit(X, s)
    assert named.decision_function(X) == pytest.approx(given.decision_function(X))
    with pytest.raises(InputError, match="KNeighborsClassifier has no C"):
        make_estimator(name, estimator=KNeighborsClassifier(), C=1).fit(X, s)
