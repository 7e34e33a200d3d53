from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import softplus

from pu_bench import make_estimator
from pu_bench.errors import DivergedError, OneClassWarning
from pu_bench.methods.together import fit_all
from pu_bench.seeds import stream
from pu_bench.training import products, stacking, trainer
from pu_bench.training.networks import NETWORKS

PLAIN_LOSSES = {
    "upu": lambda z: softplus(-z),
    "nnpu": lambda z: softplus(-z),
    "ramp": lambda z: torch.clamp((1 - z) / 2, 0, 1),
    "trunc_logistic": lambda z: torch.clamp(softplus(-z), max=2),
    "naive": lambda z: softplus(-z),
}


def plain_loop(X, s, method, model, prior, seed):
    """Algorithm 1 in ordinary torch, from the same weights and batches."""
    layers = (
        [nn.Linear(2, 64), nn.ReLU(), nn.Linear(64, 1)] if model == "mlp" else [nn.Linear(2, 1)]
    )
    net = nn.Sequential(*layers)
    start = NETWORKS[model].initial_weights(2, stream(seed, "weights"))
    for parameter, array in zip(net.parameters(), start.values(), strict=True):
        parameter.data = torch.tensor(array).reshape(parameter.shape)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.01, momentum=0.9, weight_decay=1e-4)
    X, s, loss = torch.tensor(X).float(), torch.tensor(s).bool(), PLAIN_LOSSES[method]
    shuffler, history, clamped = stream(seed, "batches"), [], 0
    for _ in range(10):
        batch_risks = []
        for rows in torch.tensor(shuffler.permutation(len(X))).split(64):
            f, p = net(X[rows])[:, 0], s[rows]
            positive = prior * loss(f[p]).mean() if p.any() else 0 * f.sum()
            negative = loss(-f).mean() - (prior * loss(-f[p]).mean() if p.any() else 0)
            risk = step = positive + negative
            if method == "naive":
                risk = step = loss(torch.where(p, f, -f)).mean()
            elif method != "upu" and negative < 0:
                risk, step, clamped = positive, -negative if method == "nnpu" else positive, 1
            optimizer.zero_grad()
            step.backward()
            optimizer.step()
            batch_risks.append(risk.item())
        history.append(np.mean(batch_risks))
    return net(X)[:, 0].detach().numpy(), history, clamped


def make(method, prior=0.5, **params):
    estimator = make_estimator(method, random_state=3, balance=False, prepare=False, **params)
    return estimator if method == "naive" else estimator.set_params(prior=prior)


@pytest.mark.parametrize("model", ["mlp", "linear"])
def test_a_stack_matches_a_plain_torch_loop(blobs, model):
    X, s, _ = blobs
    settings = [(m, p, np.roll(s, k)) for k, p in enumerate((0.5, 0.7)) for m in PLAIN_LOSSES]
    tasks = [(make(method, prior, model=model), marks) for method, prior, marks in settings]
    assert fit_all(X, tasks) == [None] * len(tasks)
    clamped = 0
    for (method, prior, marks), (estimator, _) in zip(settings, tasks, strict=True):
        scores, history, met_the_max = plain_loop(X, marks, method, model, prior, seed=3)
        assert estimator.decision_function(X) == pytest.approx(scores, rel=1e-5, abs=1e-4)
        assert estimator.risk_by_epoch_ == pytest.approx(history, rel=1e-5, abs=1e-5)
        clamped += met_the_max
    assert clamped >= 3


def test_cutting_a_stack_changes_nothing(blobs, monkeypatch):
    X, s, _ = blobs
    whole, cut = ([(make(method), s) for method in PLAIN_LOSSES] for _ in range(2))
    fit_all(X, whole)
    monkeypatch.setattr(stacking, "STACK_WEIGHTS", 600)
    fit_all(X, cut)
    for (one, _), (other, _) in zip(whole, cut, strict=True):
        assert one.decision_function(X) == pytest.approx(other.decision_function(X), abs=1e-4)


def test_runs_that_diverge_or_raise_leave_their_stack_alone(blobs):
    X, s, _ = blobs

    def broken(z):
        raise KeyError("a bug")

    bad = [make("upu", loss=lambda z: torch.exp(-1e4 * z)), make("upu", loss=broken)]
    good = make("ramp")
    diverged, raised, fine = fit_all(X, [(estimator, s) for estimator in [*bad, good]])
    assert (type(diverged), type(raised), fine) == (DivergedError, KeyError, None)
    alone = make("ramp").fit(X, s)
    assert good.decision_function(X) == pytest.approx(alone.decision_function(X), abs=1e-4)


def test_fitting_leaves_the_global_generators_alone(blobs):
    X, s, _ = blobs
    before = torch.get_rng_state(), np.random.get_state()[1].copy()  # noqa: NPY002
    make_estimator("nnpu").fit(X, s)
    assert torch.equal(before[0], torch.get_rng_state())
    assert (before[1] == np.random.get_state()[1]).all()  # noqa: NPY002


def test_a_falling_risk_with_nothing_predicted_positive_warns():
    rng = np.random.default_rng(0)
    y = np.arange(2000) < 60
    X, s = rng.normal(size=(2000, 2)) + 0.3 * y[:, None], np.arange(2000) < 30
    with pytest.warns(OneClassWarning, match=r"0\.0% of rows .* prior of 3\.0%"):
        model = make("ramp", prior=0.03).fit(X, s)
    assert model.risk_by_epoch_[-1] < model.risk_by_epoch_[0]


def test_onednn_and_bfloat16_agree_with_the_plain_product(blobs, monkeypatch):
    X, s, _ = blobs
    plain = make("upu").fit(X, s).decision_function(X)
    rough = make("upu", precision="bfloat16").fit(X, s).decision_function(X)
    assert 1e-4 < np.abs(rough - plain).max() < 0.3
    monkeypatch.setattr(products, "LARGE", 0)
    assert make("upu").fit(X, s).decision_function(X) == pytest.approx(plain, abs=1e-3)


def test_a_repeated_job_is_trained_once(blobs, monkeypatch):
    X, s, _ = blobs
    settings = [("nnpu", 0.5), ("nnpu", 0.4), ("ramp", 0.5), ("nnpu", 0.5)]
    jobs = [make_estimator(name, prior=p, random_state=0).plan(X, s) for name, p in settings]
    widths, train_stack = [], trainer._train_stack
    monkeypatch.setattr(
        trainer, "_train_stack", lambda *given: widths.append(len(given[1])) or train_stack(*given)
    )
    first, other, _, twin = (result.weights["output.bias"] for result in trainer.train(X, jobs))
    assert widths == [3]
    assert first == twin != other
    assert first is not twin


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_runs_with_their_own_rate_decay_and_length_share_a_stack(blobs, monkeypatch, optimizer):
    X, s, _ = blobs
    settings = [
        ("nnpu", {"lr": 0.003, "epochs": 2, "weight_decay": 0.1}),
        ("nnpu", {"lr": 0.02, "epochs": 5, "schedule": "cosine"}),
        ("ramp", {"epochs": 2, "schedule": "cosine"}),
        ("upu", {"epochs": 30, "patience": 1, "lr": 0.05}),
        ("dist_pu", {"epochs": 4, "weight_decay": 0.0}),
        ("naive", {"epochs": 12}),
        ("dist_pu", {"epochs": 4, "mixup": 3.0, "entropy": 0.5}),
    ]
    alone, stacked = ([make(m, optimizer=optimizer, **p) for m, p in settings] for _ in range(2))
    for estimator in alone:
        estimator.fit(X, s)
    widths, train_stack = [], trainer._train_stack
    monkeypatch.setattr(
        trainer, "_train_stack", lambda *given: widths.append(len(given[1])) or train_stack(*given)
    )
    assert fit_all(X, [(estimator, s) for estimator in stacked]) == [None] * 7
    assert widths == [5, 2]  # by hand, and by autograd
    assert len(stacked[3].risk_by_epoch_) < 12  # it stops while a later run goes on
    for one, other in zip(alone, stacked, strict=True):
        assert other.risk_by_epoch_ == pytest.approx(one.risk_by_epoch_, abs=1e-4)
        assert other.decision_function(X) == pytest.approx(one.decision_function(X), abs=2e-3)


def test_a_job_may_lead_to_another(blobs):
    X, s, _ = blobs
    first, second = make("nnpu", epochs=2).plan(X, s), make("ramp", epochs=3).plan(X, s)
    given, watched = [], []
    chained = replace(first, then=lambda found: given.append(found) or second)
    jobs = [replace(chained, watcher=watched.append), replace(first, then=lambda _: 1 / 0)]
    result, error = trainer.train(X, jobs)
    assert np.array_equal(result.risk_by_epoch, trainer.train_one(X, second).risk_by_epoch)
    assert [len(so_far.risk_by_epoch) for so_far in watched] == [1, 2, 3]
    assert np.array_equal(given[0].rows["labelled"], s)
    assert isinstance(error, ZeroDivisionError)
