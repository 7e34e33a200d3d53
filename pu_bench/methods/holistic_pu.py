"""Holistic PU (Wang et al. 2023): classify the unlabelled rows by the trend of their scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix, RowWeights
from pu_bench.checks import Rate
from pu_bench.data.marks import population
from pu_bench.data.weights import or_ones, weights_of
from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.training.losses import cross_entropy
from pu_bench.training.objectives import Batch, Objective, Team
from pu_bench.training.trainer import Job, Trained


def influence(change: Tensor) -> Tensor:
    """ψ(Δ) = log(1 + Δ + Δ²/2): what a change in a row's probability adds to its trend."""
    return torch.log1p(change + change**2 / 2)


def natural_break(values: np.ndarray, weights: RowWeights | None = None) -> float:
    """Fisher's natural break into two groups, as the largest value of the lower one.

    The cut with the least sum of squares within the groups has the most between them.
    """
    order = np.argsort(values)
    ordered, w = values[order].astype(float), or_ones(weights, len(values))[order]
    if len(ordered) == 1:
        return float(ordered[0])
    below, above = w.cumsum()[:-1], w[::-1].cumsum()[-2::-1]
    sums = np.cumsum(w * (ordered - np.average(ordered, weights=w)))[:-1]
    between = sums**2 / (below * above)
    return float(ordered[between.argmax()])


@dataclass(frozen=True)
class WeightedTargets(Objective):
    """The cross-entropy to each row's `target`, times its `weight`."""

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        risk = (batch.of("weight") * cross_entropy(batch.scores, batch.of("target"))).mean(-1)
        return risk, risk


@dataclass(frozen=True)
class RecordingTrends(WeightedTargets):
    """After each epoch it also adds ψ of the change in each row's `probability` to its `trend`.

    ψ(Δ) is nearly Δ, so the sum is nearly the whole change since `recording` became 1.
    """

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        data, now = team.data, scores().sigmoid()
        change = influence(now - data["probability"])
        data["trend"] = data["trend"] + data["recording"][:, None] * change
        data["probability"], data["recording"] = now, torch.ones_like(data["recording"])


@with_parameters
class HolisticPU(BalancedNetwork):
    """Two networks, of which the first finds labels for the second. It needs no prior to rank.

    The first learns to tell labelled rows from unlabelled ones, with the two sets weighed
    equally. As it trains, the scores of the negatives keep falling, and those of the hidden
    positives do not. The unlabelled rows are split at the natural break of these trends, and
    the second network learns the result. Each trains for `epochs`.

    Parameters
    ----------
    smoothing : float
        The label smoothing of the first network: a labelled row's target is 1 − smoothing/2.
    skip_first_epoch : bool
        Whether trends start after the first epoch, as in the authors' code. Otherwise they start
        from a probability of ½, and then rank the rows as their last scores do. That is the default,
        since a small network learns nearly all in its first epoch, and later trends can point the
        wrong way.
    resample : bool
        Whether the second network also weighs the labelled and unlabelled sets equally, as in
        the authors' code. Otherwise each row of the population counts once. `balance=True`
        overrides it.

    Attributes
    ----------
    trend_scores_ : ndarray of shape (n,)
        Each training row's mean ψ(Δ), where Δ is an epoch's change in its probability.
    prior_ : float
        The prior that it answers for. Unless `balance` is "auto", that is the share of the population
        that is labelled, or whose trend is above the break.

    References
    ----------
    Wang, Wan, Geng, Li and Chen (2023), Beyond myopia: learning from positive and unlabeled
    data through holistic predictive trends.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = HolisticPU(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _trains_with_prior = False

    smoothing: Rate = 0.1
    skip_first_epoch: bool = False
    resample: bool = True

    def unused_settings(self) -> set[str]:
        return super().unused_settings() | ({"resample"} if self.balance is True else set())

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        record: dict[str, Any] = {"probability": np.full(len(s), 0.5), "trend": np.zeros(len(s))}
        record["recording"] = not self.skip_first_epoch or self.epochs == 1
        targets = {"target": s * (1 - self.smoothing / 2), "weight": self._equal_halves(s, s)}
        return RecordingTrends(), targets | record

    def _job(self, X: Matrix, s: Mask, seed: int) -> Job:
        first = super()._job(X, s, seed)

        def second(trained: Trained) -> Job:
            trends = trained.rows["trend"]
            cut = natural_break(trends[~s], weights_of(self.training_weights, ~s))
            positive = s | (trends > cut)
            data = {"target": positive, "weight": self._weights(s, positive)}
            prior = self._share_of_population(positive, s)
            # These two ride along for `finish`.
            found = {"trend": trends / self.epochs, "prior": prior}
            return Job(first.recipe, WeightedTargets(), data | found)

        return replace(first, then=second)

    def _weights(self, s: Mask, positive: Mask) -> np.ndarray:
        """Each row's weight in the second training."""
        if self.balance is True:
            return self._equal_halves(positive, s)
        if self.resample:
            return self._equal_halves(s, s)
        # Under case-control there are more positives than the population's share of them.
        share = self._share_of_population(positive, s)
        return self._equal_halves(positive, s) * np.where(positive, share, 1 - share)

    def _equal_halves(self, group: Mask, s: Mask) -> np.ndarray:
        """Weights under which a batch's mean is the mean in `group` plus the mean outside it."""
        return self._per_draw(self._shares_of(group) + self._shares_of(~group), s)

    def _share_of_population(self, group: Mask, s: Mask) -> float:
        return float(self._shares_of(population(s, self.scenario)) @ group)

    def finish(self, trained: Trained) -> None:
        super().finish(trained)
        self.trend_scores_ = self._for_every_row(trained.rows["trend"])
        if self.balance != "auto":
            self.prior_ = trained.numbers["prior"]

    def fit_summary(self) -> dict[str, float | str]:
        return {"prior/used": self.prior_}
