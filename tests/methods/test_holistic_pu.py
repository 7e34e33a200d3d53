import numpy as np
import pytest
import torch

from pu_bench.data.datasets import synthetic
from pu_bench.methods import holistic_pu
from pu_bench.methods.holistic_pu import HolisticPU
from pu_bench.methods.together import fit_all
from pu_bench.training.jobs import Trained

S = np.array([1, 0, 0, 0, 0], bool)


def test_the_trend_by_hand(row, batch):
    team = batch(probability=row(0.5, 0.5), trend=row(0, 0), recording=row(1)[0]).team
    for epoch in (row(0.7, 0.3), row(0.6, 0.1)):
        holistic_pu.RecordingTrends().end_epoch(team, epoch.logit, 0.5)
    # 1 + Δ + Δ²/2 is 1.22 at Δ = 0.2, 0.905 at −0.1, and 0.82 at −0.2.
    assert team.data["trend"][0].tolist() == pytest.approx(np.log([1.22 * 0.905, 0.82 * 0.82]))


def test_the_authors_trend_leaves_out_the_first_epoch(row, batch):
    team = batch(probability=row(0.5, 0.5), trend=row(0, 0), recording=row(0)[0]).team
    for epoch in (row(0.7, 0.3), row(0.6, 0.1)):
        holistic_pu.RecordingTrends().end_epoch(team, epoch.logit, 0.5)
    assert team.data["trend"][0].tolist() == pytest.approx(np.log([0.905, 0.82]))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([9, 1, 2, 8, 3], 3),
        # The squares sum to 20.8 for the cut after 0, and to 35.6 at the widest gap.
        ([0, 0, 0, 0, 4, 4, 4, 4, 4, 9], 0),
        ([2, 2, 2], 2),
        ([7], 7),
    ],
)
def test_the_natural_break_by_hand(values, expected):
    assert holistic_pu.natural_break(np.array(values)) == expected


def test_the_first_network_weighs_both_sets_equally(row, batch):
    objective, data = HolisticPU(smoothing=0.2)._objective(None, np.arange(5) < 2, 0)
    del data["recording"]
    risk = objective.batch_loss(batch(**{name: row(*v) for name, v in data.items()}))[1]
    on_p = -(0.9 * np.log(0.8 * 0.5) + 0.1 * np.log(0.2 * 0.5)) / 2
    assert risk.item() == pytest.approx(on_p - np.log(0.4 * 0.8 * 0.9) / 3)


@pytest.mark.parametrize(
    ("params", "weights", "prior"),
    [
        ({}, [5, 1.25, 1.25, 1.25, 1.25], 0.4),
        ({"resample": False}, [1, 1, 1, 1, 1], 0.4),
        ({"resample": False, "scenario": "case_control"}, [0.625, 0.625, 1.25, 1.25, 1.25], 0.25),
        ({"balance": True}, [2.5, 2.5, 5 / 3, 5 / 3, 5 / 3], 0.4),
    ],
)
def test_the_second_network_learns_the_split_and_keeps_the_labels(params, weights, prior):
    trends = np.array([-9, 0.1, -0.3, -0.4, -0.5])
    job = (
        HolisticPU(**{"balance": False} | params)
        .plan(np.eye(5), S)
        .then(Trained({}, [], 1, {}, {"trend": trends}))
    )
    assert job.data["target"].tolist() == [True, True, False, False, False]
    assert job.data["weight"] == pytest.approx(weights)
    assert job.data["prior"] == pytest.approx(prior)


@pytest.mark.parametrize("epochs", [1, 10])
def test_it_finds_the_hidden_positives_alone_or_in_a_stack(epochs):
    data, fresh = synthetic(seed=0, rows=1400), synthetic(seed=1)
    s = (data.y & (np.arange(1400) % 2 == 0)).astype(int)
    alone, together, other = (HolisticPU(epochs=epochs, random_state=0) for _ in range(3))
    assert fit_all(data.X, [(other, np.roll(s, 100)), (together, s)]) == [None, None]
    assert alone.fit(data.X, s).score(fresh.X, fresh.y) > 0.88
    assert alone.prior_ == pytest.approx(data.y.mean(), abs=0.08)
    assert together.trend_scores_ == pytest.approx(alone.trend_scores_, abs=1e-4)
    assert np.mean(together.predict(fresh.X) == alone.predict(fresh.X)) > 0.995


def test_a_module_learns_under_case_control():
    U, P = synthetic(seed=0, positive_share=0.2), synthetic(seed=1, rows=1000, positive_share=1)
    model = HolisticPU(
        model=lambda: torch.nn.LazyLinear(1),
        scenario="case_control",
        resample=False,
        random_state=0,
    ).fit(np.vstack([P.X, U.X]), np.arange(3000) < 1000)
    assert model.score(U.X, U.y) > 0.88
