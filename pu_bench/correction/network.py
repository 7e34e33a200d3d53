"""Networks that are trained on the likelihood of noisy labels, so their score is f's logit."""

from dataclasses import dataclass

import numpy as np
import torch
from sklearn.preprocessing import StandardScaler
from torch import Tensor

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores, is_sparse
from pu_bench.correction.fitted_networks import Networks, forward, scaled
from pu_bench.priors.scores import Folds
from pu_bench.training.networks import DeepMLP
from pu_bench.training.objectives import Batch, Objective, Team
from pu_bench.training.trainer import Job, Recipe, train

NETWORK = DeepMLP(96, 32)
STEPS_AN_EPOCH, MOST_EPOCHS, PATIENCE = 30, 80, 8
LEARNING_RATE, WEIGHT_DECAY = 6e-3, 1e-4


@dataclass(frozen=True)
class NoisyLikelihood(Objective):
    """−log P(s | x), with P(s = 1 | x) = e₀ + (e₁ − e₀)·f(x). It is bounded if any label is wrong."""

    e0: float
    e1: float

    def losses(self, scores: Tensor, s: Tensor) -> Tensor:
        p = self.e0 + (self.e1 - self.e0) * scores.sigmoid()
        return -torch.where(s > 0, p, 1 - p).log()

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        risk = (batch.of("training") * self.losses(batch.scores, batch.of("labelled"))).mean(-1)
        return risk, risk

    def held_out_risk(self, team: Team, scores: Tensor) -> Tensor:
        held_out = team.data["held_out"] * self.losses(scores, team.data["labelled"])
        return held_out.sum(-1)


def fit_networks(
    X: Matrix, s: Mask, w: RowWeights, folds: Folds, rates: tuple[float, float], seed: int
) -> tuple[Networks, Scores]:
    """A network for each fold, all in one stack; and each row's held-out score."""
    scaler = None if is_sparse(X) else StandardScaler().fit(X)
    if scaler:  # a rare category would become a huge value
        scaler.scale_[np.isin(X, (0, 1)).all(axis=0)] = 1
    X, batch_size = scaled(X, scaler), max(32, len(s) // STEPS_AN_EPOCH + 1)
    recipe = Recipe(
        network=NETWORK,
        epochs=MOST_EPOCHS,
        batch_size=batch_size,
        lr=LEARNING_RATE,
        momentum=0.9,
        weight_decay=WEIGHT_DECAY,
        seed=seed,
        device="cpu",
        optimizer="adam",
        patience=PATIENCE,
    )
    masks = (np.isin(np.arange(len(s)), rows) for rows, _ in folds)
    jobs = [
        Job(recipe, NoisyLikelihood(*rates), {"labelled": s, "training": w * m, "held_out": w * ~m})
        for m in masks
    ]
    held_out, weights = np.zeros(len(s)), []
    for (_, test), trained in zip(folds, train(X, jobs), strict=True):
        if isinstance(trained, Exception):
            raise trained
        weights.append(trained.weights)
        gain = trained.gain  # the same in every fold
        held_out[test] = forward(trained.weights, gain * X[test])
    return Networks(scaler, gain, weights), held_out
