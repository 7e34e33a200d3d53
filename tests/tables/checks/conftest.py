import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier

from pu_bench.columns.features import Featurizer
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import TYPED
from pu_bench.tables.checks import Evidence


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture
def draw(rng):
    """Three numbers that are higher for positives, the true class, and marks at random."""

    def draw(rows=1500, prior=0.3, gap=2.5, marked=0.5):
        y = rng.random(rows) < prior
        values = pd.DataFrame(rng.normal(gap * y[:, None], 1, (rows, 3)), columns=["a", "b", "c"])
        return values, y, y & (rng.random(rows) < marked)

    return draw


@pytest.fixture
def weigh():
    """The evidence that a small forest gives about a table."""

    def weigh(values, s, groups=None, **given):
        values, s = values.reset_index(drop=True), np.asarray(s)
        values.attrs[TYPED] = Notation()
        featurizer = Featurizer.of(values)
        X, scores = featurizer.transform(values), np.zeros(len(s))
        groups = np.arange(len(s)) if groups is None else groups
        folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % 5
        for held in (folds == n for n in range(5)):
            forest = ExtraTreesClassifier(10, min_samples_leaf=5, max_features=1.0, random_state=0)
            scores[held] = forest.fit(X[~held], s[~held]).predict_proba(X[held])[:, 1]
        usual = {
            "has_signal": True,
            "sample": np.ones_like(s),
            "leaking": [],
            "scenario": "single_set",
            "seed": 0,
        }
        return Evidence(values, X, featurizer.sources, s, scores, groups, folds, **usual | given)

    return weigh
