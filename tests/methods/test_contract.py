"""What every estimator promises a scikit-learn user. New YAML files are picked up."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pu_bench
from pu_bench.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def data(blobs):
    return tuple(part[::3] for part in blobs)


def test_probabilities_are_valid_and_scores_rank_far_inside_the_class(make, data):
    X, s, y = data
    model = make().fit(X, s)
    far = np.array([[4.0, 4], [8, 8], [-8, -8]])
    probabilities = model.predict_proba(np.vstack([X, far, 1e4 * far]))
    assert probabilities.shape == (len(X) + 6, 2)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert roc_auc_score(y, model.decision_function(X)) > 0.95
    assert ((model.predict(X) == 1) == (probabilities[: len(X), 1] > 0.5)).all()
    inside, further, outside = model.decision_function(far)
    assert min(further, inside) > outside
    assert further > inside or "Trees" in type(model).__name__  # a tree is flat past its last split


@pytest.mark.usefixtures("small_ensembles")
def test_label_codings_containers_and_pickling_change_nothing(make, data):
    X, s, _ = data
    model = make().fit(X, s)
    assert is_classifier(model)
    expected = pytest.approx(model.decision_function(X))
    assert pickle.loads(pickle.dumps(model)).decision_function(X) == expected
    for labels in (2 * s - 1, s == 1):
        again = clone(model).fit(X, labels)
        assert again.decision_function(X) == expected
        assert set(again.predict(X)) <= set(labels)
    frame = pd.DataFrame(X, columns=["a", "b"], index=np.arange(len(X))[::-1])
    assert make().fit(frame, pd.Series(s, frame.index)).decision_function(frame) == expected


@pytest.mark.usefixtures("small_ensembles")
def test_sparse_text_is_learnt_and_never_made_dense(make, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(300) < 120
    topic = (np.arange(600) < 300) == y[:, None]
    X = sparse.csr_array(rng.poisson(np.where(topic, 0.2, 0.01)).astype(float))
    to_array = sparse.csr_array.toarray

    def small_only(matrix, *args, **kwargs):
        assert np.prod(matrix.shape) < np.prod(X.shape) / 2
        return to_array(matrix, *args, **kwargs)

    monkeypatch.setattr(sparse.csr_array, "toarray", small_only)
    s = y & (np.arange(300) % 2 == 0)
    model = make().fit(X[::3], s[::3])
    assert roc_auc_score(y, model.decision_function(X)) > 0.8


@pytest.mark.usefixtures("small_ensembles")
def test_a_pipeline_in_a_search_with_a_score_that_needs_no_negatives(make, data):
    X, s, y = data
    search = GridSearchCV(
        make_pipeline(StandardScaler(), make()),
        {"standardscaler__with_std": [True]},
        scoring=pu_bench.make_scorer("pu_auc"),
        cv=2,
        error_score="raise",
    ).fit(X, s)
    assert search.best_score_ > 0.7
    assert roc_auc_score(y, search.decision_function(X)) > 0.95


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ([1, 0, -1], r"-1, 0, 1"),
        (["member", "prospect"], "'member', 'prospect'"),
        ([0], "one class only.* 0 labelled and 134 unlabelled"),
        ([1], "one class only.* 134 labelled and 0 unlabelled"),
    ],
)
def test_impossible_labels_are_named(make, data, labels, words):
    with pytest.raises(InputError, match=words):
        make().fit(data[0], np.resize(labels, 134))


def test_infinities_are_counted_and_so_is_nan_that_nothing_fills(make, data):
    X = data[0].copy()
    X[:3, 0] = np.nan
    with pytest.raises(InputError, match="3 NaN"):
        make(prepare=False).fit(X, data[1])
    X[:2, 0] = np.inf
    with pytest.raises(InputError, match="2 infinite"):
        make().fit(X, data[1])


@pytest.mark.usefixtures("small_ensembles")
def test_five_sorted_labels_fit_and_one_is_fitted_or_counted(make):
    X = np.random.default_rng(0).normal(size=(205, 2)) + 3 * (np.arange(205) < 50)[:, None]
    assert np.isfinite(make().fit(X, np.arange(205) < 5).decision_function(X)).all()
    try:
        outcome = str(make().fit(X, np.arange(205) < 1).predict(X).shape)
    except InputError as error:
        outcome = str(error)
    assert re.search(r"too few labels.* 1 labelled and 204 unlabelled|^\(205,\)$", outcome)


def test_nothing_private_is_imported_from_scikit_learn():
    for path in Path(pu_bench.__file__).parent.rglob("*.py"):
        imports = re.findall(r"^\s*(?:from|import) sklearn.*", path.read_text(), re.MULTILINE)
        assert not [line for line in imports if re.search(r"[. ]_\w", line)], path
