from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from pu_bench import make_estimator
from pu_bench.data import text
from pu_bench.data.splitting import preprocess, split_rows

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.FallbackWarning")


SKETCHED = [
    ("two_step", {"step1": "rocchio"}),
    ("two_step", {"step1": "naive_bayes"}),
    ("weighted_logistic", {}),
    ("elkan_noto", {}),
    ("elkan_noto_weighted", {}),
]


def pu_text(outside, source, frequency):
    rng = np.random.default_rng(0)
    if source == "sms":
        table = pd.read_csv(outside / "sms_spam.tsv", sep="\t", quoting=3)
        X, y = table.iloc[:, 1].to_numpy(object), (table.iloc[:, 0] == "spam").to_numpy()
    else:
        P, *unlabelled = (str(outside / "swissprot" / name) for name in "PQN")
        data = text.svmlight(files=unlabelled, labelled=P)
        X, y = data.X, data.y
    train, test = split_rows(y, 0.3, rng)
    X_train, X_test = preprocess(X[train], X[test], "tfidf")
    s = y[train] & (rng.random(len(train)) < frequency) if frequency else data.s[train]

    def f1(name, params):
        model = make_estimator(name, random_state=0, **params).fit(X_train, s)
        return f1_score(y[test], model.predict(X_test))

    return f1


@pytest.mark.parametrize(
    ("source", "frequency", "floors"),
    [
        ("swissprot", None, [0.92, 0.93, 0.92, 0.91, 0.94]),
        ("swissprot", 0.3, [0.87, 0.76, 0.83, 0.87, 0.90]),
        ("sms", 0.4, [0.88, 0.83, 0.87, 0.83, 0.85]),
    ],
)
@pytest.mark.slow
def test_f1_is_near_that_of_independent_sketches(outside, source, frequency, floors):
    f1 = pu_text(outside, source, frequency)
    for method, floor in zip(SKETCHED, floors, strict=True):
        assert f1(*method) >= floor - 0.03, method


@pytest.mark.slow
def test_every_method_of_the_survey_learns_swissprot(outside):
    f1 = pu_text(outside, "swissprot", 0.6)
    for name in ("weighted_logistic", "elkan_noto", "elkan_noto_weighted", "biased_svm"):
        assert f1(name, {}) >= 0.85, name
    for step1, step2 in product(
        ("rocchio", "naive_bayes", "spy", "one_dnf"), ("svm", "em", "svm_iterative", "svm_select")
    ):
        floor = 0.5 if step1 == "one_dnf" else 0.75
        assert f1("two_step", {"step1": step1, "step2": step2}) >= floor, (step1, step2)
