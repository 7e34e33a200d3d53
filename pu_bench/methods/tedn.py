"""TEDⁿ (Garg et al. 2021): transform, estimate and discard, epoch by epoch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Rate
from pu_bench.data.marks import population, require_rows
from pu_bench.methods.balanced_network import BalancedNetwork, held_out_rows
from pu_bench.methods.base import with_parameters
from pu_bench.priors.bbe import best_bin
from pu_bench.priors.shares import clipped
from pu_bench.training.losses import logistic
from pu_bench.training.objectives import Batch, Objective, Team, holding_out
from pu_bench.training.trainer import Trained


def without_top(scores: np.ndarray, members: np.ndarray, share: np.ndarray) -> Mask:
    """Each run's `members`, less the `share` of them that score highest. Tied rows stay together.

    `scores` and `members` have the shape (k, n), and `share` has the shape (k,). `members` holds each
    row's weight, which is 0 for a row that is no member.
    """
    order = np.argsort(np.where(members > 0, scores, np.inf))
    ascending, weights = (np.take_along_axis(values, order, -1) for values in (scores, members))
    middles = weights.cumsum(-1) - weights / 2
    kept = np.sum((middles < ((1 - share) * members.sum(-1))[:, None]) & (weights > 0), -1).clip(1)
    return (members > 0) & (scores <= np.take_along_axis(ascending, kept[:, None] - 1, -1))


def discarding_risk(batch: Batch) -> Tensor:
    """½·E_P ℓ(+1) + ½·E_N ℓ(−1), where N is what is left of U. The halves are the authors' code's."""
    on_p = batch.mean(logistic(batch.scores), "labelled")
    return (on_p + batch.mean(logistic(-batch.scores), "negative")) / 2


@dataclass(frozen=True)
class Discarding(Objective):
    """The logistic risk of P against the rows in `negative`, which each epoch chooses again."""

    warm_up: float = 0.2

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        risk = discarding_risk(batch)
        return risk, risk

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        if progress < self.warm_up:
            return
        every = scores().cpu().numpy()
        names = ("held_out_labelled", "held_out_population", "population")
        on_p, on_u, pool = (team.data[name].double().cpu().numpy() for name in names)
        runs = zip(every, on_p, on_u, strict=True)
        priors = np.array(
            [clipped(best_bin(f[p > 0], f[u > 0], p[p > 0], u[u > 0])) for f, p, u in runs]
        )
        pool = pool * team.data["weight"].cpu().numpy() if "weight" in team.data else pool
        team.data["prior"].copy_(torch.from_numpy(priors))
        team.data["negative"].copy_(torch.from_numpy(without_top(every, pool, priors)))


@with_parameters
class TEDn(BalancedNetwork):
    """A network that estimates the prior as it trains, and so needs none to rank.

    After each epoch it estimates π by best-bin estimation on a held-out fifth of the rows. It
    drops the share π of the population that scores highest, and takes the rest as negative.

    Parameters
    ----------
    warm_up : float
        The share of training, at its start, in which the whole population is taken as negative.

    Attributes
    ----------
    prior_ : float
        The prior that it answers for. With `balance=False`, that is its own last estimate.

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

    _trains_with_prior = False
    _has_balanced_risk = False

    warm_up: Rate = 0.2

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        require_rows(s, 3, "holding rows out")
        masks = {"labelled": s, "population": population(s, self.scenario)}
        data = holding_out(masks, held_out_rows(s, seed, "tedn"), self.training_weights)
        if self.training_weights is not None:
            data["weight"] = self.training_weights
        return Discarding(self.warm_up), data | {"negative": data["population"], "prior": 0.5}

    def finish(self, trained: Trained) -> None:
        super().finish(trained)
        if not self._calibrates:
            self.prior_ = trained.numbers["prior"]

    def fit_summary(self) -> dict[str, float | str]:
        return {"prior/used": self.prior_}
