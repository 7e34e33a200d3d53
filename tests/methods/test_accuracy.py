import numpy as np
import pytest

from pu_bench import make_estimator
from pu_bench.data.datasets import synthetic
from pu_bench.methods.together import fit_all

LATER = [
    "nnpu_sigmoid",
    "vpu",
    "dist_pu",
    "self_pu",
    "pubn",
    "tedn",
    "lbe",
    "sar_em",
    "pusb",
    "pglin",
    "ntc",
    "pu_extra_trees",
    "bagging",
    "holistic_pu",
    "robust_pu",
    "rank_pruning",
    "symmetric_ber",
    "uu",
]


@pytest.mark.parametrize("name", LATER)
def test_with_clean_labels_each_is_near_the_best_possible(name):
    data, fresh = synthetic(seed=0, rows=1400), synthetic(seed=1)
    s = (data.y & (np.arange(1400) % 2 == 0)).astype(int)
    alone, together, other = (make_estimator(name, random_state=0) for _ in range(3))
    assert fit_all(data.X, [(other, np.roll(s, 100)), (together, s)]) == [None, None]
    assert alone.fit(data.X, s).score(fresh.X, fresh.y) > 0.921 - 0.04
    assert np.mean(together.predict(fresh.X) == alone.predict(fresh.X)) > 0.995


@pytest.mark.parametrize("name", ["lbe", "vpu", "pubn", "dist_pu", "self_pu", "robust_pu", "uu"])
def test_under_case_control_the_unlabelled_rows_set_the_prior(name):
    U, P = synthetic(seed=0, positive_share=0.2), synthetic(seed=1, rows=1000, positive_share=1)
    model = make_estimator(name, scenario="case_control", random_state=0)
    model.fit(np.vstack([P.X, U.X]), np.arange(3000) < 1000)
    assert model.predict(U.X).mean() == pytest.approx(0.2, abs=0.06)


def test_under_case_control_tedn_estimates_the_unlabelled_rows_prior():
    U, P = synthetic(seed=0, positive_share=0.2), synthetic(seed=1, rows=1000, positive_share=1)
    model = make_estimator("tedn", scenario="case_control", random_state=0)
    model.fit(np.vstack([P.X, U.X]), np.arange(3000) < 1000)
    assert model.prior_ == pytest.approx(0.2, abs=0.06)
