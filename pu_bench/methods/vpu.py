"""VPU (Chen et al. 2020), which needs no prior."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit
from torch import Tensor

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import NonNegative, Scenario
from pu_bench.data.marks import population
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.training.losses import logistic
from pu_bench.training.objectives import Batch, Objective, Team
from pu_bench.training.trainer import Trained


def variational_loss(batch: Batch) -> Tensor:
    """log E_U f − E_P log f."""
    on_u = batch.mean(batch.scores.sigmoid(), "population").clamp(min=1e-12).log()
    # One term alone has no minimum, so a batch that lacks either kind of row counts for nothing.
    both = batch.of("labelled").amax(-1) * batch.of("population").amax(-1)
    return both * (on_u + batch.mean(logistic(batch.scores), "labelled"))


@dataclass(frozen=True)
class Variational(Objective):
    """The variational loss, and the consistency of log f on blended rows."""

    mixup: float

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        risk = variational_loss(batch)
        mixed, share = batch.mixup(alpha=0.3)
        # A labelled row has f = 1, and is blended with the row before it.
        target = share + (1 - share) * batch.scores.detach().sigmoid().roll(1, -1)
        gap = target.clamp(min=1e-12).log() + logistic(mixed)
        return risk + self.mixup * batch.mean(gap**2, "labelled"), risk

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        team.data["highest_score"] = scores().amax(-1)


@with_parameters
class VPU(NeuralClassifier):
    """A network trained on a variational bound, which needs no prior.

    The loss fixes the probability f only up to a factor, so f is divided by its greatest
    training value.

    Parameters
    ----------
    mixup : float
        The weight of the consistency term on blends of two rows.

    Attributes
    ----------
    highest_ : float
        That greatest value.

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

    mixup: NonNegative = 0.03
    scenario: Scenario = "single_set"

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        return Variational(self.mixup), {"labelled": s, "population": population(s, self.scenario)}

    def finish(self, trained: Trained) -> None:
        super().finish(trained)
        self.highest_ = max(float(expit(trained.numbers["highest_score"])), 1e-12)

    def _scores(self, X: Matrix) -> Scores:
        return super()._scores(X) - logit(self.highest_ / 2)

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return np.minimum(expit(scores + logit(self.highest_ / 2)) / self.highest_, 1)
