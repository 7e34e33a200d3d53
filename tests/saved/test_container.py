import collections
import functools
import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse, special
from sklearn import calibration, ensemble, feature_selection, model_selection, neighbors, svm, tree
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pu_bench
from pu_bench.errors import InputError
from pu_bench.saved import container, names
from pu_bench.saved.objects import TAG, stored_in
from pu_bench.scoring import ranking_scores

TREES = [
    tree.DecisionTreeClassifier(),
    tree.DecisionTreeClassifier(min_samples_leaf=400),  # a single leaf
    ensemble.RandomForestClassifier(7),
    ensemble.ExtraTreesClassifier(7, class_weight="balanced"),
    ensemble.HistGradientBoostingClassifier(max_iter=7),
]
HOLDERS_OF_TREES = [
    ensemble.GradientBoostingClassifier(n_estimators=7, learning_rate=np.float64(0.3)),
    ensemble.AdaBoostClassifier(n_estimators=7),
    ensemble.BaggingClassifier(max_features=0.5),
    make_pipeline(feature_selection.SelectFromModel(ensemble.RandomForestClassifier(7)), svm.SVC()),
]
OTHERS = [
    neighbors.KNeighborsClassifier(),
    calibration.CalibratedClassifierCV(svm.LinearSVC()),
    model_selection.GridSearchCV(svm.SVC(), {"C": [0.1, 1], "gamma": ["scale", 1]}),
    make_pipeline(FunctionTransformer(np.tanh), FunctionTransformer(special.expit), svm.SVC()),
]


def reopened(value):
    return container.loads(container.dumps(value))


def private_names(value):
    held = stored_in(container.read(container.dumps(value)))
    return [part.name for part in held if "._" in part.name or "pu_bench" in part.name]


@pytest.fixture
def rows():
    X = np.random.default_rng(0).normal(size=(600, 5)).round(1)  # so that some lie on a threshold
    return X[:400], X[:400, 0] + X[:400, 1] * X[:400, 2] > 0, X[400:] + 0.05 * np.eye(5)[1]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.usefixtures("small_ensembles")
def test_every_method_is_saved_under_stable_names(make, blobs):
    X, s, _ = blobs
    fitted = make().fit(X[::8], s[::8])
    np.testing.assert_allclose(
        reopened(fitted).decision_function(X), fitted.decision_function(X), atol=1e-9
    )
    assert private_names(fitted) == []


@pytest.mark.parametrize(
    "model", [*TREES, *HOLDERS_OF_TREES, *OTHERS], ids=lambda m: type(m).__name__
)
def test_a_classifier_of_scikit_learn_scores_as_before(model, rows):
    X, y, new = rows
    again = reopened(model.fit(X, y))
    np.testing.assert_allclose(ranking_scores(again, new), ranking_scores(model, new), atol=1e-12)
    assert again.predict(new).tolist() == model.predict(new).tolist()
    assert model in OTHERS or private_names(model) == []


@pytest.mark.parametrize("model", TREES, ids=lambda model: type(model).__name__)
def test_trees_send_empty_cells_the_same_way(model, rows):
    X, y, new = rows
    X[y & (X[:, 3] > 0), 3], new[::3, 3], new[::5, 0] = np.nan, np.nan, np.nan
    expected = model.fit(X, y).predict_proba(new)
    np.testing.assert_allclose(reopened(model).predict_proba(new), expected, atol=1e-12)


@pytest.mark.parametrize(
    "value",
    [
        {TAG: "array", 3: (1, {2.5}), None: b"\0"},
        collections.defaultdict(list, a=[slice(1, None), range(3)]),
        [np.float32(0.1), np.dtype("int8"), np.array([[None, "a"]], object), np.inf],
        functools.partial(np.add, 1),
    ],
)
def test_plain_values_come_back(value):
    assert repr(reopened(value)) == repr(value)


def test_sparse_matrices_and_generators_come_back():
    matrix, rng = (
        sparse.random_array((5, 4), density=0.5, format="csc", rng=0),
        np.random.default_rng(0),
    )
    again, same = reopened([matrix, rng])
    assert (type(again), (again != matrix).nnz, same.random()) == (type(matrix), 0, rng.random())


@pytest.mark.parametrize(
    "name",
    [
        "os.mkdir",
        "builtins.eval",
        "builtins.getattr",
        "numpy.load",
        "numpy.memmap",
        "sklearn.datasets.dump_svmlight_file",
        "sklearn.base.warnings.warn",
        "sklearn.svm.__main__.X",
        "pu_bench.components.Blueprint",
    ],
)
def test_a_file_can_name_nothing_that_acts(name, tmp_path):
    args = [str(tmp_path / "made")]
    for part in ({TAG: name, "args": args}, {TAG: "reference", "args": [name]}):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            saved = {"format": container.FORMAT, "model": part | {"state": None}}
            archive.writestr(container.OBJECTS, json.dumps(saved))
            archive.writestr(container.ARRAYS, b"")
        with pytest.raises(InputError, match=re.escape(name)):
            container.loads(content.getvalue())
    assert list(tmp_path.iterdir()) == []


def test_no_two_classes_that_could_be_saved_share_a_name():
    root = Path(pu_bench.__file__).parent
    files = [file for package in names.OUR_PACKAGES for file in (root / package).rglob("*.py")]
    found = [
        name
        for file in files
        for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text("utf-8"))
    ]
    assert [name for name, count in collections.Counter(found).items() if count > 1] == []
