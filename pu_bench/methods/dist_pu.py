"""Dist-PU (Zhao et al. 2022): match the predictions' mean to the prior."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import NonNegative
from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.training.losses import cross_entropy
from pu_bench.training.objectives import Batch, Objective

WARM_UP = 0.5  # the share of training before the mixup terms start
MIXUP_ALPHA = 6.0


def distribution_loss(batch: Batch) -> Tensor:
    """2π(1 − E_P f) + |E_U f − π|."""
    f, prior = batch.scores.sigmoid(), batch.data["prior"]
    return 2 * prior * batch.mean(1 - f, "labelled") + (batch.mean(f, "population") - prior).abs()


def balanced_distribution_loss(batch: Batch) -> Tensor:
    """(1 − E_P f + |E_U f − π|)/2(1 − π), which bounds the balanced error as the other does the error."""
    prior = batch.data["prior"]
    # While f's mean is below π both terms push every score up, so f starts no lower than π.
    f = (batch.scores + prior.logit().clamp(min=0)[:, None]).sigmoid()
    mismatch = (batch.mean(f, "population") - prior).abs()
    return (batch.mean(1 - f, "labelled") + mismatch) / (2 * (1 - prior))


def entropy_factor(progress: float) -> float:
    """The share of its full weight that the entropy has: ½ in the warm-up, then from 0 up to 1."""
    if progress < WARM_UP:
        return 0.5
    return 1 - math.cos(math.pi / 2 * (progress - WARM_UP) / (1 - WARM_UP))


def entropy_of(scores: Tensor) -> Tensor:
    """−f log f − (1 − f) log(1 − f)."""
    return cross_entropy(scores, scores.sigmoid())


def mixup_loss(batch: Batch, mixed: Tensor, share: float) -> Tensor:
    """The cross-entropy of blended rows against their blended targets: 1 on P, and f elsewhere."""
    guess = torch.maximum(batch.scores.detach().sigmoid(), batch.of("labelled"))
    return cross_entropy(mixed, share * guess + (1 - share) * guess.roll(1, -1)).mean(-1)


@dataclass(frozen=True)
class Alignment(Objective):
    """The distribution loss and the entropy, and after the warm-up two terms on blended rows."""

    entropy: float
    mixup: float
    balance: bool = False
    mixed_entropy: float = 0.04
    may_differ = ("entropy", "mixup", "mixed_entropy")

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        if self.balance:
            descend = risk = balanced_distribution_loss(batch)
        else:
            risk = distribution_loss(batch)
            # The authors' code weighs the other terms against the loss at this scale.
            descend = risk / (2 * batch.data["prior"])
        # Without the entropy, f = π for every unlabelled row would match the prior.
        weight = self.entropy * entropy_factor(batch.progress)
        descend = descend + weight * batch.mean(entropy_of(batch.scores), "population")
        if batch.progress >= WARM_UP:
            mixed, share = batch.mixup(MIXUP_ALPHA)
            descend = descend + self.mixup * mixup_loss(batch, mixed, share)
            descend = descend + self.mixed_entropy * entropy_of(mixed).mean(-1)
        return descend, risk


@with_parameters
class DistPU(BalancedNetwork):
    """A network whose mean prediction is trained to be 1 on labelled rows and π overall.

    Parameters
    ----------
    entropy : float
        The last weight of the term that pushes predictions towards 0 or 1. It has half of this
        until halfway through training, and then rises from 0.
    mixup : float
        The weight of the loss on blends of two rows, which starts halfway through training.
    mixed_entropy : float
        The weight of the term that pushes the predictions for those blends towards 0 or 1.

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
    mixed_entropy: NonNegative = 0.04

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        data = self._pu_data(X, s, seed)
        return Alignment(self.entropy, self.mixup, self._is_balanced, self.mixed_entropy), data
