"""Self-PU (Chen et al. 2020), without the reweighting step, which needs clean labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import NonNegative
from pu_bench.methods.base import UsesPrior, with_parameters
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.training import risks
from pu_bench.training.losses import logistic
from pu_bench.training.networks import Network, Pair
from pu_bench.training.objectives import Batch, Objective, Team

WARM_UP = 0.3  # the share of training before rows are trusted and teachers heeded
PACES = (0.2, 0.3)  # the share of U that each student comes to trust
TEACHER_DECAY = 0.95


def trusted_signs(scores: Tensor, pool: Tensor, prior: Tensor, share: float) -> Tensor:
    """+1 or −1 for the surest `share` of `pool`, in the classes' proportions, and otherwise 0."""
    size = pool.sum(-1, keepdim=True)
    ranks = scores.masked_fill(pool == 0, torch.inf).argsort(-1).argsort(-1) + 0.5
    high, low = share * size * prior[:, None], share * size * (1 - prior[:, None])
    return pool * ((ranks > size - high).float() - (ranks < low).float())


@dataclass(frozen=True)
class SelfPaced(Objective):
    """For each student: nnPU's risk, the loss on the rows that it trusts, and the two pulls."""

    distillation: float
    balance: bool = False

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        team, pair = batch.team, batch.team.network
        assert isinstance(pair, Pair)
        students = [batch.scores, pair.second_scores(team.weights, batch.x)]
        with torch.no_grad():
            for name, w in team.weights.items():
                mean = team.teacher.get(name, w)
                # Buffers, such as batch norm's statistics, are the student's own.
                team.teacher[name] = mean.lerp(w, 1 - TEACHER_DECAY) if pair.trains(name) else w
            teachers = [
                pair.scores(team.teacher, batch.x),
                pair.second_scores(team.teacher, batch.x),
            ]
        terms = []
        for index, scores in enumerate(students):
            signs, pool = batch.of(f"trusted{index}"), batch.of("population")
            signs = signs * (1 - batch.of("labelled") * (signs < 0))  # a label outweighs a guess
            rest = pool * (signs == 0)
            parts = risks.risk_parts(
                logistic, scores, batch.of("labelled"), rest, batch.data["prior"], self.balance
            )
            loss = risks.kiryo_step(*parts, beta=0, gamma=1)
            weights = signs.abs()
            if self.balance:
                prior = batch.data["prior"][:, None]
                weights = weights / (2 * torch.where(signs > 0, prior, 1 - prior))
            loss = loss + (weights * logistic(signs * scores)).mean(-1)
            for guide in (students[1 - index], teachers[index]) * (batch.progress >= WARM_UP):
                gap = scores.sigmoid() - guide.detach().sigmoid()
                loss = loss + self.distillation * (gap**2).mean(-1)
            terms.append((loss, risks.non_negative(*parts)))
        return terms[0][0] + terms[1][0], terms[0][1]

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        if progress >= WARM_UP:
            every, data = scores(), team.data
            for index, pace in enumerate(PACES):
                share = pace * progress
                data[f"trusted{index}"] = trusted_signs(
                    every, data["population"], data["prior"], share
                )


@with_parameters
class SelfPU(NeuralClassifier, UsesPrior):
    """Two nnPU networks, the students, that come to trust their surest predictions as labels.

    Each is also pulled towards the other, and towards its teacher: a running mean of its own
    weights.

    Parameters
    ----------
    distillation : float
        The weight of those pulls.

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

    distillation: NonNegative = 1.0
    balance: bool = False

    def _network(self) -> Network:
        return Pair(super()._network(), super()._network())

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        trusted = {f"trusted{index}": np.zeros(len(s)) for index in range(2)}
        return SelfPaced(self.distillation, self.balance), self._pu_data(X, s, seed) | trusted
