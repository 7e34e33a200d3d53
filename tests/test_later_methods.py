"""Each later method's defining formula by hand, and that it learns."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sklearn.naive_bayes import GaussianNB
from torch import nn

from pu_bench import make_estimator
from pu_bench.data.datasets import synthetic
from pu_bench.errors import InputError
from pu_bench.methods import dist_pu, extra_trees, lbe, pubn, self_pu, tedn, vpu
from pu_bench.methods.together import fit_all
from pu_bench.training.networks import CNN
from pu_bench.training.objectives import Batch, Team

LATER = [
    "nnpu_sigmoid",
    "vpu",
    "dist_pu",
    "self_pu",
    "pubn",
    "tedn",
    "lbe",
    "pu_extra_trees",
    "bagging",
]


def row(*values):
    return torch.tensor([values], dtype=torch.float64)


def batch(**more):
    """f is 0.8 and 0.5 on P, and 0.6, 0.2 and 0.1 on U. π = 0.4."""
    labelled = row(1, 1, 0, 0, 0)
    data = {"labelled": labelled, "population": 1 - labelled, "prior": row(0.4)[0]} | more
    scores = torch.logit(row(0.8, 0.5, 0.6, 0.2, 0.1))
    return Batch(Team(None, {}, slice(0, 1), data, None), None, torch.arange(5), scores, 0.0)


def test_nnpu_sigmoid_by_hand(blobs):
    objective = make_estimator("nnpu_sigmoid", prior=0.4).plan(*blobs[:2]).objective
    assert objective.batch_loss(batch())[1].item() == pytest.approx(0.4 * 0.35 + 0.3 - 0.4 * 0.65)


def test_vpu_by_hand():
    assert vpu.variational_loss(batch()).item() == pytest.approx(np.log(0.3) - np.log(0.4) / 2)


def test_dist_pu_by_hand():
    assert dist_pu.distribution_loss(batch()).item() == pytest.approx(0.8 * 0.35 + 0.1)


def test_self_pu_trusts_the_surest_rows_in_the_classes_proportions():
    scores, pool = row(9, 5, -1, 3, -4, 0, -2, 1, -3), row(0, 1, 1, 1, 1, 1, 1, 1, 1)
    signs = self_pu.trusted_signs(scores, pool, row(0.25)[0], share=0.5)
    assert signs.tolist() == [[0, 1, 0, 0, -1, 0, -1, 0, -1]]


def test_pubn_by_hand():
    # The two lowest rows of U weigh (1 − σ)/4. The labelled row with σ = 0.8 weighs 0.2 × 0.2/0.8.
    sigma, known = np.array([0.8, 0.1, 0.1, 0.3, 0.6, 0.9]), np.array([0.2, 0.2, 0, 0, 0, 0])
    weights = pubn.negative_weights(sigma, known, known == 0, share=0.5)
    assert weights == pytest.approx([0.05, 0, 0.225, 0.175, 0, 0])


def test_pubn_takes_biased_negatives(blobs):
    X, s, y = blobs
    negatives = ~y & (X[:, 0] < -2) & (np.arange(400) % 2 == 0)
    model = make_estimator("pubn", rho=0.2, prior=0.5, random_state=0)
    assert model.fit(X, s, negatives=negatives).score(X, y) > 0.95
    with pytest.raises(InputError, match="both rho= and"):
        model.fit(X, s)


def test_tedn_by_hand():
    kept = tedn.without_top(np.array([9.0, 3, 1, 2, 0]), np.arange(5) > 0, share=0.25)
    assert kept.tolist() == [False, False, True, True, True]
    risk = tedn.Discarding().batch_loss(batch(negative=row(0, 0, 0, 1, 1)))[1]
    assert risk.item() == pytest.approx(-0.4 * np.log(0.4) / 2 - 0.6 * np.log(0.8 * 0.9) / 2)


def test_lbe_by_hand():
    target = lbe.posterior(torch.logit(row(0.8, 0.8)), torch.logit(row(0.25, 0.25)), row(0, 1))
    assert target[0].tolist() == pytest.approx([0.8 * 0.75 / (1 - 0.8 * 0.25), 1])


def test_pu_extra_trees_by_hand():
    risks = extra_trees.node_risk(np.array([0.1, 0.3, 0.1]), np.array([0.4, 0.2, 0]))
    assert risks == pytest.approx([4 * 0.4 * 0.25 * 0.75, 0, 0])
    # All of P and half of the rows lie at x = 1, so v = 0.4 × 1/0.5 there.
    X, s = np.repeat([1.0, 0], 20)[:, None], np.arange(40) < 5
    model = make_estimator("pu_extra_trees", prior=0.4, random_state=0).fit(X, s)
    assert model.predict_proba([[1.0], [0]])[:, 1] == pytest.approx([0.8, 0])


def test_bagging_averages_learners_of_p_against_as_many_unlabelled_rows(blobs):
    X, s, _ = blobs
    model = make_estimator("bagging", estimator=GaussianNB(), n_estimators=2, random_state=0).fit(
        X, s
    )
    first, second = model.models_
    assert first.class_count_.tolist() == [100, 100]
    assert (first.theta_[1] == second.theta_[1]).all() != (
        first.theta_[0] == second.theta_[0]
    ).all()
    assert model.predict_proba(X) == pytest.approx(
        (first.predict_proba(X) + second.predict_proba(X)) / 2
    )


@pytest.mark.parametrize("name", LATER)
def test_with_clean_labels_each_is_near_the_best_possible(name):
    data, fresh = synthetic(seed=0, rows=1400), synthetic(seed=1)
    s = (data.y & (np.arange(1400) % 2 == 0)).astype(int)
    alone, together, other = (make_estimator(name, random_state=0) for _ in range(3))
    assert fit_all(data.X, [(other, np.roll(s, 100)), (together, s)]) == [None, None]
    assert alone.fit(data.X, s).score(fresh.X, fresh.y) > 0.921 - 0.04
    assert np.mean(together.predict(fresh.X) == alone.predict(fresh.X)) > 0.995


@pytest.mark.parametrize("colours", [1, 3])
def test_a_stack_of_cnns_matches_torchs_layers(colours):
    rng, network = np.random.default_rng(0), CNN(channels=2, hidden=3)
    runs = [network.initial_weights(colours * 36, rng) for _ in range(2)]
    stack = {name: torch.tensor(np.stack([run[name] for run in runs])) for name in runs[0]}
    images = torch.tensor(rng.normal(size=(5, colours, 6, 6))).float()
    convolutions = [nn.Conv2d(colours, 2, 3, 2, 1), nn.ReLU(), nn.Conv2d(2, 4, 3, 2, 1), nn.ReLU()]
    plain = nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(16, 3), nn.ReLU(), nn.Linear(3, 1))
    for parameter, array in zip(plain.parameters(), runs[1].values(), strict=True):
        parameter.data = torch.tensor(array).reshape(parameter.shape)
    assert torch.allclose(
        network.scores(stack, images.flatten(1))[1], plain(images)[:, 0], atol=1e-5
    )


def test_the_cnn_learns_digits_and_refuses_a_table(cli, store):
    reply = cli("run -m model=cnn dataset=digits,heart prior=known")
    assert "needs dense square images, grey or RGB, and has 13 features" in reply.err
    assert max(run.metrics.get("test/accuracy", 0) for run in store.runs()) > 0.85


def test_biased_labelling_prefers_obvious_positives(cells):
    from pu_bench.experiments.running.execution import Split

    fair, biased = cells("labeling.bias=0,2")
    split = Split(fair)
    one, other = (split.features[0][split.sample(cell).s] for cell in (fair, biased))
    assert (len(one), other.mean() > one.mean() + 0.25) == (len(other), True)


def test_cifar10_comes_with_its_colours_first(monkeypatch):
    from pu_bench.data.images import cifar10

    part = SimpleNamespace(data=np.broadcast_to([1, 2, 3], (3, 32, 32, 3)), targets=[0, 5, 7])
    monkeypatch.setattr("torchvision.datasets.CIFAR10", lambda *_, **__: part)
    data = cifar10(root=".", positive=[0], negative=[7])
    assert data.y.tolist() == [True, False] * 2
    assert data.X[0].tolist() == [1] * 1024 + [2] * 1024 + [3] * 1024


def test_constant_columns_do_not_change_the_trees(blobs):
    X, s, _ = blobs
    padded = np.hstack([np.zeros((400, 100)), X])
    plain, wide = (
        make_estimator("pu_extra_trees", prior=0.5, random_state=0).fit(x, s).decision_function(x)
        for x in (X, padded)
    )
    assert wide == pytest.approx(plain)


@pytest.mark.parametrize("name", ["lbe", "vpu", "pubn", "dist_pu", "self_pu", "tedn"])
def test_under_case_control_the_unlabelled_rows_set_the_prior(name):
    U, P = synthetic(seed=0, positive_share=0.2), synthetic(seed=1, rows=1000, positive_share=1)
    model = make_estimator(name, scenario="case_control", random_state=0)
    model.fit(np.vstack([P.X, U.X]), np.arange(3000) < 1000)
    assert model.predict(U.X).mean() == pytest.approx(0.2, abs=0.06)
