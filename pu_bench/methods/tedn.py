"""TEDⁿ (Garg et al. 2021): transform, estimate and discard, epoch by epoch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Scenario
from pu_bench.data.marks import population, require_rows
from pu_bench.data.splitting import stratified_mask
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.priors.bbe import best_bin
from pu_bench.priors.shares import clipped
from pu_bench.seeds import stream
from pu_bench.training.losses import logistic
from pu_bench.training.objectives import Batch, Objective, Team
from pu_bench.training.trainer import Trained

WARM_UP = 0.2  # the share of training that takes all of U as negative
HELD_OUT = 0.2


def without_top(scores: np.ndarray, members: np.ndarray, share: float) -> np.ndarray:
    """The mask `members`, less the `share` of them that score highest."""
    rows = np.flatnonzero(members)
    kept = rows[np.argsort(scores[rows])[: max(1, round((1 - share) * len(rows)))]]
    return np.isin(np.arange(len(scores)), kept)


@dataclass(frozen=True)
class Discarding(Objective):
    """The logistic risk of P against the rows in `negative`, which each epoch chooses again."""

    balance: bool = False

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        prior = 0.5 if self.balance else batch.data["prior"]
        positive = batch.mean(logistic(batch.scores), "labelled")
        risk = prior * positive + (1 - prior) * batch.mean(logistic(-batch.scores), "negative")
        return risk, risk

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        if progress < WARM_UP:
            return
        names = ("held_out_labelled", "held_out_population", "population")
        masks = (team.data[name].bool().cpu().numpy() for name in names)
        for run, (f, p, u, pool) in enumerate(zip(scores().cpu().numpy(), *masks, strict=True)):
            team.data["prior"][run] = prior = clipped(best_bin(f[p], f[u]))
            team.data["negative"][run] = torch.from_numpy(without_top(f, pool, prior))


@with_parameters
class TEDn(NeuralClassifier):
    """A network that estimates the prior as it trains, and needs none.

    After each epoch it estimates π by best-bin estimation on a held-out fifth of the rows. It
    drops the share π of the population that scores highest, and takes the rest as negative.

    Attributes
    ----------
    prior_ : float
        The last estimate of π.

    References
    ----------
    Garg, Wu, Smola, Balakrishnan and Lipton (2021), Mixture proportion estimation and PU
    learning: a modern approach.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = TEDn(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    scenario: Scenario = "single_set"
    balance: bool = False

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        require_rows(s, 3, "holding rows out")
        out, sample = (
            stratified_mask(s, HELD_OUT, stream(seed, "tedn")),
            population(s, self.scenario),
        )
        held_out = {"held_out_labelled": s & out, "held_out_population": sample & out}
        kept = {"labelled": s & ~out, "population": sample & ~out, "negative": sample & ~out}
        return Discarding(self.balance), {**kept, **held_out, "prior": 0.5}

    def finish(self, trained: Trained) -> None:
        super().finish(trained)
        self.prior_ = trained.numbers["prior"]

    def fit_summary(self) -> dict[str, float | str]:
        return {"prior/used": self.prior_}
