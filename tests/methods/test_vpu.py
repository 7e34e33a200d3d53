from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import expit

from pu_bench.methods import vpu
from pu_bench.training.trainer import score, train_one


def test_vpu_by_hand(batch):
    assert vpu.variational_loss(batch()).item() == pytest.approx(np.log(0.3) - np.log(0.4) / 2)


def test_a_labelled_row_is_blended_only_with_u_whose_score_gets_a_gradient(row, batch):
    made = batch()
    made.scores.requires_grad_()
    # The one pair is the first row and the last, so the target is ½ + ½·0.1 against f = ½.
    loss = vpu.consistency(made, mixed=row(0, 0, 0, 0, 0), share=0.5)
    assert loss.item() == pytest.approx(np.log(0.55 / 0.5) ** 2)
    (gradient,) = torch.autograd.grad(loss.sum(), made.scores)
    assert (gradient != 0).tolist() == [[False, False, False, False, True]]


def test_the_epoch_of_lowest_held_out_loss_is_kept_with_its_own_highest_value():
    X = np.random.default_rng(0).normal(size=(200, 30)).astype(np.float32)
    model = vpu.VPU(epochs=15, optimizer="adam", balance=False, prepare=False, random_state=0)
    job, epochs = model.plan(X, (X[:, 0] > 0) & (np.arange(200) % 2 == 0)), []
    model.finish(train_one(X, replace(job, watcher=epochs.append)))
    out, labelled = job.data["held_out_population"], job.data["held_out_labelled"]
    assert out.sum() == 40
    assert not (out & (job.data["population"] | job.data["labelled"])).any()
    by_epoch = [expit(score(model.network_, epoch.weights, X)) for epoch in epochs]
    best = np.argmin([np.log(f[out].mean()) - np.log(f[labelled]).mean() for f in by_epoch])
    assert best < len(epochs) - 1 == 14
    assert expit(score(model.network_, model.weights_, X)) == pytest.approx(by_epoch[best])
    assert model.highest_ == pytest.approx(by_epoch[best][~out].max(), rel=1e-4)


def test_too_few_labels_to_hold_out_are_all_trained_on():
    job = vpu.VPU(balance=False, random_state=0).plan(np.eye(20), np.arange(20) < 2)
    assert job.recipe.patience is None
    assert (job.data["labelled"].sum(), job.data["population"].sum()) == (2, 20)
