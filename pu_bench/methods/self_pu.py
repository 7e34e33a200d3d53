"""Self-PU (Chen et al. 2020), without the reweighting step, which needs clean labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import NonNegative
from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.training import risks
from pu_bench.training.losses import LOSSES, cross_entropy
from pu_bench.training.networks import Network, Pair
from pu_bench.training.objectives import Batch, Objective, Team

# As shares of training: when the trusted sets start, when they are full, and when the pulls start.
TRUST_FROM, TRUST_FULL, DISTIL_FROM = 0.05, 0.2, 0.25
PACES = (0.16, 0.24)  # the share of U that each student comes to trust
MOST_GAP = 0.1  # as a share of a student's nnPU loss
TEACHER_DECAY = 0.95

LossName = Literal["logistic", "sigmoid"]


def trusted_signs(scores: Tensor, pool: Tensor, prior: Tensor, share: float) -> Tensor:
    """+1 or −1 for the surest `share` of `pool`, in the classes' proportions, and otherwise 0."""
    size = pool.sum(-1, keepdim=True)
    ranks = scores.masked_fill(pool == 0, torch.inf).argsort(-1).argsort(-1) + 0.5
    high, low = share * size * prior[:, None], share * size * (1 - prior[:, None])
    return pool * ((ranks > size - high).float() - (ranks < low).float())


def soft_label_loss(scores: Tensor, weights: Tensor) -> Tensor:
    """The cross-entropy of trusted rows against their own predictions, which is their entropy."""
    return (weights * cross_entropy(scores, scores.sigmoid())).mean(-1)


def squared_gap(scores: Tensor, guide: Tensor) -> Tensor:
    """(f − g)² for each row. It moves the student f, and not its guide g."""
    return (scores.sigmoid() - guide.detach().sigmoid()) ** 2


def student_pull(scores: Tensor, other: Tensor, untrusted: Tensor, nnpu: Tensor) -> Tensor:
    """The students' mean squared gap on untrusted rows, where it is small beside the nnPU loss."""
    gap = (risks.averaging_weights(untrusted) * squared_gap(scores, other)).sum(-1)
    return gap * (gap < MOST_GAP * nnpu)


@torch.no_grad()
def updated_teachers(team: Team, pair: Pair, x: Tensor) -> Tensor:
    """Move each teacher towards its student, and give their scores, of shape (2, k, b)."""
    for name, w in team.weights.items():
        mean = team.teacher.get(name, w)
        # Buffers, such as batch norm's statistics, are the student's own.
        team.teacher[name] = mean.lerp(w, 1 - TEACHER_DECAY) if pair.trains(name) else w
    return torch.stack(pair.outputs(team.teacher, x))


@dataclass(frozen=True)
class SelfPaced(Objective):
    """For each student: nnPU's risk, the loss on the rows that it trusts, and the two pulls."""

    distillation: float
    balance: bool = False
    loss: LossName = "logistic"
    may_differ = ("distillation",)

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        team, pair, prior = batch.team, batch.team.network, batch.data["prior"]
        assert isinstance(pair, Pair)
        # The two students lie along a first axis, so that one call serves both.
        scores = torch.stack([batch.scores, *batch.others])
        for student, own in enumerate(scores.detach()):
            batch.data[f"scores{student}"].index_copy_(1, batch.rows, own)
        signs = torch.stack([batch.of("trusted0"), batch.of("trusted1")])
        weights = signs.abs()
        untrusted, labelled = 1 - weights, batch.of("labelled").expand_as(scores)
        rest = batch.of("population") * untrusted
        parts = risks.risk_parts(LOSSES[self.loss], scores, labelled, rest, prior, self.balance)
        nnpu = risks.kiryo_step(*parts, beta=0, gamma=1)
        if self.balance:
            weights = weights / (2 * torch.where(signs > 0, prior[:, None], 1 - prior[:, None]))
        loss = nnpu + soft_label_loss(scores, weights)
        if batch.progress >= DISTIL_FROM:
            pulls = student_pull(scores, scores.flip(0), untrusted, nnpu)
            pulls = pulls + squared_gap(scores, updated_teachers(team, pair, batch.x)).mean(-1)
            loss = loss + self.distillation * pulls
        return loss.sum(0), risks.non_negative(*parts)[0]

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        """Each student chooses again, by the scores that it gave during the epoch.

        If the epoch drew only some of the rows, both choose by the first student's scores of all.
        """
        if progress < TRUST_FROM:
            return
        data, grown = team.data, min(1, progress / TRUST_FULL)
        for student, pace in enumerate(PACES):
            own = scores() if "is_sampled" in data else data[f"scores{student}"]
            signs = trusted_signs(own, data["population"], data["prior"], grown * pace)
            data[f"trusted{student}"] = signs


@with_parameters
class SelfPU(BalancedNetwork):
    """Two nnPU networks, the students, that come to trust their surest predictions.

    A trusted row leaves the student's nnPU risk, and its prediction is its soft label. Each
    student is also pulled towards the other, and towards its teacher: a running mean of its own
    weights. The first student is the model kept.

    Parameters
    ----------
    distillation : float
        The weight of the pulls towards the other student and the teacher.
    loss : {"logistic", "sigmoid"}
        The loss in nnPU's risk. The authors' is the sigmoid, which needs longer training.

    References
    ----------
    Chen et al. (2020), Self-PU: self boosted and calibrated positive-unlabeled training.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = SelfPU(prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _loss_goes_flat = True  # that of its trusted rows does

    distillation: NonNegative = 1.0
    loss: LossName = "logistic"

    def _network(self) -> Network:
        return Pair(super()._network(), super()._network())

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        names = ("trusted0", "trusted1", "scores0", "scores1")
        blank = {name: np.zeros(len(s)) for name in names}
        data = self._pu_data(X, s, seed) | blank
        if self._draws(s) is not None:  # an epoch then leaves some rows unscored
            data["is_sampled"] = True
        return SelfPaced(self.distillation, self._is_balanced, self.loss), data
