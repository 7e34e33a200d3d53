from functools import partial

import numpy as np
import pytest

from pu_bench import make_estimator
from pu_bench.methods.together import fit_all


def test_nnpu_sigmoid_by_hand(blobs, batch):
    objective = make_estimator("nnpu_sigmoid", prior=0.4, balance=False).plan(*blobs[:2]).objective
    assert objective.batch_loss(batch())[1].item() == pytest.approx(0.4 * 0.35 + 0.3 - 0.4 * 0.65)


@pytest.mark.parametrize(
    "change",
    [
        {"schedule": "cosine"},
        {"optimizer": "adam"},
        {"patience": 2},
        {"pseudo_labels": 1.0},
        {"consistency": 10.0},
    ],
)
def test_each_choice_changes_the_fit_and_not_by_company(blobs, change):
    X, s, y = blobs
    make = partial(make_estimator, "nnpu", prior=0.5, random_state=0)
    plain, alone, stacked = make().fit(X, s), make(**change).fit(X, s), make(**change)
    fit_all(X, [(make(**change), np.roll(s, 150)), (make(), s), (stacked, s)])
    assert alone.score(X, y) > 0.9
    assert alone.decision_function(X) != pytest.approx(plain.decision_function(X), abs=1e-3)
    assert stacked.decision_function(X) == pytest.approx(alone.decision_function(X), abs=1e-3)
    assert stacked.risk_by_epoch_ == pytest.approx(alone.risk_by_epoch_, abs=1e-4)


def test_a_model_saved_before_balance_existed_still_predicts_and_refits(blobs):
    X, s, y = blobs
    model = make_estimator("ramp", prior=0.5, balance=False, prepare=False, random_state=0).fit(
        X, s
    )
    scores = model.decision_function(X)
    for name in ("balance", "prepare", "calibration_", "preparation_", "sample_weight_"):
        del vars(model)[name]
    assert (model.decision_function(X) == scores).all()
    assert model.fit(X, s).score(X, y) > 0.95
