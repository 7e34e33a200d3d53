import numpy as np
import pytest

from pu_bench import make_estimator
from pu_bench.methods import extra_trees


def test_pu_extra_trees_by_hand():
    risks = extra_trees.node_risk(np.array([0.1, 0.3, 0.1]), np.array([0.4, 0.2, 0]))
    assert risks == pytest.approx([4 * 0.4 * 0.25 * 0.75, 0, 0])
    # All of P and half of the rows lie at x = 1, so v = 0.4 × 1/0.5 there.
    X, s = np.repeat([1.0, 0], 20)[:, None], np.arange(40) < 5
    model = make_estimator("pu_extra_trees", prior=0.4, balance=False, random_state=0).fit(X, s)
    assert model.predict_proba([[1.0], [0]])[:, 1] == pytest.approx([0.8, 0])


def test_constant_columns_do_not_change_the_trees(blobs):
    X, s, _ = blobs
    padded = np.hstack([np.zeros((400, 100)), X])
    plain, wide = (
        make_estimator("pu_extra_trees", prior=0.5, random_state=0).fit(x, s).decision_function(x)
        for x in (X, padded)
    )
    assert wide == pytest.approx(plain)
