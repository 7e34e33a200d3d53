"""Dist-PU (Zhao et al. 2022): match the predictions' mean to the prior."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import NonNegative
from pu_bench.methods.base import UsesPrior, with_parameters
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.training.losses import cross_entropy
from pu_bench.training.objectives import Batch, Objective

WARM_UP = 0.5  # the share of training before the mixup terms start


def distribution_loss(batch: Batch) -> Tensor:
    """2π(1 − E_P f) + |E_U f − π|."""
    f, prior = batch.scores.sigmoid(), batch.data["prior"]
    return 2 * prior * batch.mean(1 - f, "labelled") + (batch.mean(f, "population") - prior).abs()


def balanced_distribution_loss(batch: Batch) -> Tensor:
    """(1 − E_P f + |E_U f − π|)/2(1 − π), which bounds the balanced error as the other does the error."""
    f, prior = batch.scores.sigmoid(), batch.data["prior"]
    mismatch = (batch.mean(f, "population") - prior).abs()
    return (batch.mean(1 - f, "labelled") + mismatch) / (2 * (1 - prior))


@dataclass(frozen=True)
class Alignment(Objective):
    """The distribution loss and the entropy, and after the warm-up both on blended rows too."""

    entropy: float
    mixup: float
    balance: bool = False

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        risk = balanced_distribution_loss(batch) if self.balance else distribution_loss(batch)
        f = batch.scores.sigmoid()
        # Without the entropy, f = π for every unlabelled row would match the prior.
        descend = risk + self.entropy * batch.mean(cross_entropy(batch.scores, f), "population")
        if batch.progress >= WARM_UP:
            mixed, share = batch.mixup(alpha=6.0)
            guess = torch.maximum(f.detach(), batch.of("labelled"))
            target = share * guess + (1 - share) * guess.roll(1, -1)
            terms = self.mixup * cross_entropy(mixed, target)
            terms = terms + self.entropy * cross_entropy(mixed, mixed.sigmoid())
            descend = descend + terms.mean(-1)
        return descend, risk


@with_parameters
class DistPU(NeuralClassifier, UsesPrior):
    """A network whose mean prediction is trained to be 1 on labelled rows and π overall.

    Parameters
    ----------
    entropy : float
        The weight of the term that pushes predictions towards 0 or 1.
    mixup : float
        The weight of the loss on blends of two rows, which starts halfway through training.

    References
    ----------
    Zhao, Xu, Jiang, Wen and Huang (2022), Dist-PU: positive-unlabeled learning from a label
    distribution perspective.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = DistPU(prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    entropy: NonNegative = 0.02
    mixup: NonNegative = 0.1
    balance: bool = False

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        return Alignment(self.entropy, self.mixup, self.balance), self._pu_data(X, s, seed)
