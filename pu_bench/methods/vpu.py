"""VPU (Chen et al. 2020), which needs no prior."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import expit, logit
from torch import Tensor

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import NonNegative
from pu_bench.data.marks import population
from pu_bench.data.splitting import a_part_lacks_a_class
from pu_bench.methods.balanced_network import BalancedNetwork, held_out_rows
from pu_bench.methods.base import with_parameters
from pu_bench.training.losses import logistic
from pu_bench.training.objectives import Batch, Objective, Team, holding_out
from pu_bench.training.risks import averaging_weights
from pu_bench.training.trainer import Trained

MIXUP_ALPHA = 0.3


def variational_bound(scores: Tensor, labelled: Tensor, population: Tensor) -> Tensor:
    """log E_U f − E_P log f."""
    on_u = (averaging_weights(population) * scores.sigmoid()).sum(-1).clamp(min=1e-12).log()
    return on_u + (averaging_weights(labelled) * logistic(scores)).sum(-1)


def variational_loss(batch: Batch) -> Tensor:
    """The bound on one batch."""
    labelled, sample = batch.of("labelled"), batch.of("population")
    # One term alone has no minimum, so a batch that lacks either kind of row counts for nothing.
    both = labelled.amax(-1) * sample.amax(-1)
    return both * variational_bound(batch.scores, labelled, sample)


def consistency(batch: Batch, mixed: Tensor, share: float) -> Tensor:
    """E (log(λ + (1 − λ)·f(u)) − log f(λp + (1 − λ)u))², for p in P and u in U.

    `mixed` scores each row's blend with the row before it, and `share` is λ. As in the authors'
    code, the gradient flows through f(u) too.
    """
    pairs = batch.of("labelled") * batch.of("population").roll(1, -1)
    target = share + (1 - share) * batch.scores.sigmoid().roll(1, -1)
    gap = target.clamp(min=1e-12).log() + logistic(mixed)
    return (averaging_weights(pairs) * gap**2).sum(-1)


@dataclass(frozen=True)
class Variational(Objective):
    """The variational loss, and the consistency of log f on blended rows."""

    mixup: float
    may_differ = ("mixup",)

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        risk = variational_loss(batch)
        return risk + self.mixup * consistency(batch, *batch.mixup(MIXUP_ALPHA)), risk

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        outside = team.data["population"] == 0
        team.data["highest_score"] = scores().masked_fill(outside, -torch.inf).amax(-1)

    def held_out_risk(self, team: Team, scores: Tensor) -> Tensor:
        masks = team.data["held_out_labelled"], team.data["held_out_population"]
        return variational_bound(scores, *masks)


@with_parameters
class VPU(BalancedNetwork):
    """A network trained on a variational bound, which needs no prior to rank.

    The loss fixes the probability f only up to a factor, so f is divided by its greatest
    training value. A fifth of the rows are held out, and the epoch at which their variational
    loss was lowest is kept. With under three labelled or unlabelled rows, the last epoch is kept.

    Parameters
    ----------
    mixup : float
        The weight of the consistency term on blends of two rows.

    Attributes
    ----------
    highest_ : float
        The greatest value of f among the training rows of the population.

    References
    ----------
    Chen, Liu, Wang, Zhao and Wu (2020), A variational approach for learning from positive and
    unlabeled data.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = VPU(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _trains_with_prior = False
    _has_balanced_risk = False
    _keeps_best_epoch = True

    mixup: NonNegative = 0.03

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        out = held_out_rows(s, seed, "vpu")
        if a_part_lacks_a_class(s, out):
            out[:] = False
        data = {"labelled": s, "population": population(s, self.scenario)}
        return Variational(self.mixup), holding_out(data, out, self.training_weights)

    def finish(self, trained: Trained) -> None:
        super().finish(trained)
        self.highest_ = max(float(expit(trained.numbers["highest_score"])), 1e-12)

    def _scores(self, X: Matrix) -> Scores:
        scores = super()._scores(X)
        return scores if getattr(self, "calibration_", None) else scores - logit(self.highest_ / 2)

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return np.minimum(expit(scores + logit(self.highest_ / 2)) / self.highest_, 1)
