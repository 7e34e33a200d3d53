"""Robust-PU (Zhu et al. 2023): take unlabelled rows as negative, the easy ones first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Count, Positive, Share
from pu_bench.data.marks import require_rows
from pu_bench.methods.balanced_network import BalancedNetwork, held_out_rows
from pu_bench.methods.base import with_parameters
from pu_bench.training.losses import Loss, logistic, sigmoid
from pu_bench.training.objectives import Batch, Objective, PURisk, Team, holding_out

FIRST_THRESHOLD = 0.1
GROWTH_ROUNDS = 5
LABELLED_SHARE = 1 / 3  # as in all the authors' data; with less, the rounds drift to "negative"


def hardness(margins: Tensor, temperature: Tensor) -> Tensor:
    """d = log(1 + exp(−z/T)), of the margin z that a row has if unlabelled means negative."""
    return logistic(margins / temperature)


def easiness(hardness: Tensor, threshold: Tensor) -> Tensor:
    """A row's weight, exp(−d/λ²). The higher the threshold λ, the harder the rows that count."""
    return torch.exp(-hardness / threshold**2)


def linear_pace(rounds_done: int, last_threshold: Tensor) -> Tensor:
    """The threshold λ, which rises in equal steps and then stays."""
    grown = min(rounds_done / GROWTH_ROUNDS, 1)
    return FIRST_THRESHOLD + grown * (last_threshold - FIRST_THRESHOLD)


def zero_one(z: Tensor) -> Tensor:
    """The loss that counts mistakes."""
    return (z <= 0).to(z.dtype)


@dataclass(frozen=True)
class EasyFirst(Objective):
    """nnPU for `warm_up_epochs`, and then rounds of the logistic loss on weighted rows.

    A row's `sign` is +1 if it is labelled and −1 if not. Its `weight` in a round is its
    `full_weight` times its easiness. `may_be_kept` says that the warm-up is behind.
    """

    epochs: int
    warm_up_epochs: int
    round_epochs: int
    balance: bool = False

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        if batch.progress < self.warm_up_epochs / self.epochs:
            return PURisk(Loss(sigmoid), "kiryo", balance=self.balance).batch_loss(batch)
        risk = (batch.of("weight") * logistic(batch.of("sign") * batch.scores)).mean(-1)
        return risk, risk

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        data, paced_epochs = team.data, round(progress * self.epochs) - self.warm_up_epochs
        if paced_epochs > 0 or progress == 1:
            data["may_be_kept"] = torch.ones_like(data["prior"])
        rounds_done, into_round = divmod(paced_epochs, self.round_epochs)
        if rounds_done >= 0 and into_round == 0:
            threshold = linear_pace(rounds_done, data["last_threshold"][:, None])
            temperature = torch.where(data["sign"] < 0, data["temperature"][:, None], 1)
            easy = easiness(hardness(data["sign"] * scores(), temperature), threshold)
            data["weight"] = data["full_weight"] * easy

    def held_out_risk(self, team: Team, scores: Tensor) -> Tensor:
        """The error rate, as far as labelled and unlabelled rows can tell it."""
        error = PURisk(Loss(zero_one), "non_negative", balance=self.balance)
        return error.held_out_risk(team, scores).where(team.data["may_be_kept"] > 0, torch.inf)


@with_parameters
class RobustPU(BalancedNetwork):
    """A network that starts as nnPU, and goes on to learn from the rows that it finds easy.

    Each round takes the unlabelled rows as negative, and weighs every row by how well the
    network already agrees with its label. So hidden positives, and wrong labels, count for
    little. Harder rows are let in round by round. The epoch that is kept has the lowest
    estimated error on a held-out fifth of the rows.

    Parameters
    ----------
    warm_up : float
        The share of the epochs that is nnPU's, with the sigmoid loss. It gets at least one.
    round_epochs : int
        The epochs in a round, after which the rows are weighed again.
    last_threshold : float
        The threshold λ rises from 0.1 to this in five rounds. A row whose loss is d weighs
        exp(−d/λ²).
    temperature : float
        What an unlabelled row's score is divided by, before that loss is taken.

    References
    ----------
    Zhu et al. (2023), Robust positive-unlabeled learning via noise negative sample
    self-correction.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = RobustPU(prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _keeps_best_epoch = True

    warm_up: Share = 0.5
    round_epochs: Count = 1
    last_threshold: Positive = 1.0
    temperature: Positive = 1.3

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        require_rows(s, 3, "holding rows out")
        out = held_out_rows(s, seed)
        data = holding_out(self._pu_data(X, s, seed), out, self.training_weights)
        share = 0.5 if self._is_balanced else LABELLED_SHARE
        shares = share * self._shares_of(s & ~out) + (1 - share) * self._shares_of(~s & ~out)
        weights = self._per_draw(shares, s) * np.mean(~out)
        data |= {"sign": np.where(s, 1, -1), "full_weight": weights, "may_be_kept": False}
        # As data, so that runs which differ in them still share each call.
        data |= {"last_threshold": self.last_threshold, "temperature": self.temperature}
        warm_up_epochs = max(1, round(self.warm_up * self.epochs))
        return EasyFirst(self.epochs, warm_up_epochs, self.round_epochs, self._is_balanced), data
