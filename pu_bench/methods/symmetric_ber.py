"""The balanced error rate (BER) under a symmetric loss (Charoenphakdee et al. 2019)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import LossChoice, LossMinimizer
from pu_bench.training.losses import Loss
from pu_bench.training.objectives import Batch, Objective


def barrier_hinge(z: Tensor, b: float = 200.0, r: float = 50.0) -> Tensor:
    """max(−b(r + z) + r, b(z − r), r − z): convex, and symmetric between two walls near ±r."""
    return torch.maximum(r - z, torch.maximum(r - b * (r + z), b * (z - r)))


@dataclass(frozen=True)
class BalancedRisk(Objective):
    """The mean of ℓ(f) over the labelled rows, plus that of ℓ(−f) over the unlabelled ones."""

    loss: Loss

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        losses = self.loss(batch.of("sign") * batch.scores)
        risk = batch.mean(losses, "labelled") + batch.mean(losses, "unlabelled")
        return risk, risk


@with_parameters
class SymmetricBER(LossMinimizer, BalancedNetwork):
    """A network of labelled against unlabelled rows, the two sets weighing the same.

    A loss is symmetric if ℓ(z) + ℓ(−z) is constant. This risk is then a rising linear function of
    the balanced risk on the true classes, whenever η < 1 − π, so its ranking needs neither rate.

    Parameters
    ----------
    loss : str or callable
        "sigmoid" and "ramp" are symmetric. So is "barrier_hinge" for scores within ±50, but its
        walls are so steep that it needs Adam. Any other loss runs, without the guarantee.

    References
    ----------
    Charoenphakdee, Lee and Sugiyama (2019), On symmetric losses for learning from corrupted labels.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = SymmetricBER(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _trains_with_prior = False
    _has_balanced_risk = False

    loss: LossChoice = "sigmoid"

    def _loss(self) -> Loss:
        return Loss(barrier_hinge) if self.loss == "barrier_hinge" else super()._loss()

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        return BalancedRisk(self._loss()), {"labelled": s, "unlabelled": ~s, "sign": 2.0 * s - 1}
