"""What a run minimises. An objective holds settings alone, and serves many runs at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import RowWeights
from pu_bench.training import risks
from pu_bench.training.losses import Loss
from pu_bench.training.networks import Network, StackedWeights


@dataclass(frozen=True)
class Team:
    """The k runs that train side by side, as part of a stack, and share an objective.

    Attributes
    ----------
    network : Network
        Their architecture.
    stack : dict of Tensor
        The weights of all the runs that train together. `weights` is the team's own part.
    runs : slice
        Where the team lies along the stack's first axis.
    data : dict of Tensor
        What each run's `_objective` returned, stacked to shape (k,) or (k, n). An objective may
        add tensors whose first axis is k, and they last from one batch and epoch to the next.
    rng : Generator
        Draw nothing whose size depends on k, or a run would depend on those beside it.
    teacher : dict of Tensor
        Room for an objective that keeps a running mean of the weights.
    """

    network: Network
    stack: StackedWeights
    runs: slice
    data: dict[str, Tensor]
    rng: np.random.Generator
    teacher: StackedWeights = field(default_factory=dict)

    @property
    def weights(self) -> StackedWeights:
        return {name: w[self.runs] for name, w in self.stack.items()}

    def scores(self, x: Tensor) -> Tensor:
        """Each run's f(x), of shape (k, rows), for any rows, such as augmented ones."""
        return self.network.scores(self.weights, x)

    def outputs(self, x: Tensor) -> tuple[Tensor, ...]:
        """The same with the network's other outputs, each of shape (k, rows, ...)."""
        return self.network.outputs(self.weights, x)

    def normal(self, *shape: int) -> Tensor:
        """Standard normal draws from `rng`, on the runs' device. All k runs get the same ones."""
        return next(iter(self.stack.values())).new_tensor(self.rng.standard_normal(shape))


@dataclass(frozen=True)
class Batch:
    """One minibatch of b rows, as an objective sees it for its k runs.

    Attributes
    ----------
    team : Team
        The runs, with their weights and data.
    x : Tensor of shape (b, d)
        The features.
    rows : Tensor of shape (b,)
        The rows' numbers in X.
    scores : Tensor of shape (k, b)
        Each run's f(x).
    progress : float
        The share of training that is done.
    others : tuple of Tensor
        The network's further outputs from the same pass, each of shape (k, b, ...).
    """

    team: Team
    x: Tensor
    rows: Tensor
    scores: Tensor
    progress: float
    others: tuple[Tensor, ...] = ()

    @property
    def data(self) -> dict[str, Tensor]:
        return self.team.data

    def copy(self) -> "Batch":
        """The same batch in tensors of its own, which may be written to."""
        x, rows, scores, *others = (
            t.clone() for t in (self.x, self.rows, self.scores, *self.others)
        )
        return replace(self, x=x, rows=rows, scores=scores, others=tuple(others))

    def of(self, name: str) -> Tensor:
        """The batch's columns of data that has one value a row."""
        return self.data[name].index_select(1, self.rows)

    def mean(self, values: Tensor, mask: str) -> Tensor:
        """Each run's mean over the batch's rows in a mask of its data, or 0 if there are none."""
        return (risks.averaging_weights(self.of(mask)) * values).sum(-1)

    def mixup(self, alpha: float) -> tuple[Tensor, float]:
        """Scores of λ·(each row) + (1 − λ)·(the one before it), and λ ~ Beta(α, α)."""
        share = float(self.team.rng.beta(alpha, alpha))
        before = self.x.index_select(0, torch.arange(len(self.rows), device=self.x.device).roll(1))
        return self.team.scores(share * self.x + (1 - share) * before), share


@dataclass(frozen=True)
class Objective(ABC):
    """What a network minimises. A subclass writes `batch_loss`.

    It holds settings alone, as a frozen dataclass, and runs with equal objectives share each
    call. Whatever differs between runs, such as their labels, is in `batch.data`.
    `methods.neural.NeuralClassifier` has an example.
    """

    # Numeric settings in which the runs of one call may differ. Each is then a tensor of shape (k,).
    may_differ: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The value to descend and the risk to log, each of shape (k,)."""

    def end_epoch(self, team: Team, scores: Callable[[], Tensor], progress: float) -> None:
        """May update `team.data`. `scores()` computes every row's, of shape (k, n)."""
        return

    def held_out_risk(self, team: Team, scores: Tensor) -> Tensor:
        """What early stopping watches, of shape (k,)."""
        raise NotImplementedError(f"{type(self).__name__} cannot stop early")


def holding_out(
    data: dict[str, Any], out: np.ndarray, weights: RowWeights | None = None
) -> dict[str, Any]:
    """The rows `out` leave the masks `labelled` and `population`, for their `held_out_` twins.

    Those are never drawn into a batch, so they hold the rows' `weights`, scaled to a mean of 1.
    """
    data = dict(data)
    for name in ("labelled", "population"):
        held_out = data[name] & out
        if weights is not None and held_out.any():
            held_out = held_out * weights / weights[held_out].mean()
        data[name], data[f"held_out_{name}"] = data[name] & ~out, held_out
    return data


def pu_risk_parts(
    loss: Callable[[Tensor], Tensor], batch: Batch, balance: bool = False
) -> tuple[Tensor, Tensor]:
    """R⁺ and R⁻ of a batch, for each run."""
    masks = batch.of("labelled"), batch.of("population")
    return risks.risk_parts(loss, batch.scores, *masks, batch.data["prior"], balance)


@dataclass(frozen=True)
class PURisk(Objective):
    """Needs the masks `labelled` and `population`, and the number `prior`.

    To stop early it also needs `held_out_labelled` and `held_out_population`.
    """

    loss: Loss
    risk: risks.RiskName
    beta: float = 0.0
    gamma: float = 1.0
    balance: bool = field(default=False, kw_only=True)

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.of_parts(*pu_risk_parts(self.loss, batch, self.balance))

    def of_parts(self, positive: Tensor, negative: Tensor) -> tuple[Tensor, Tensor]:
        parts = positive, negative
        risk = risks.unbiased(*parts) if self.risk == "unbiased" else risks.non_negative(*parts)
        if self.risk == "kiryo":
            return risks.kiryo_step(*parts, self.beta, self.gamma), risk
        return risk, risk

    def held_out_risk(self, team: Team, scores: Tensor) -> Tensor:
        masks = team.data["held_out_labelled"], team.data["held_out_population"]
        parts = risks.risk_parts(self.loss, scores, *masks, team.data["prior"], self.balance)
        return risks.non_negative(*parts)

    def row_weights(self, data: dict[str, Tensor]) -> Tensor:
        """Each row's weight in R⁺ and R⁻, for `by_hand.py`. The last axis of `data` is a batch."""
        weights = risks.part_weights(data["labelled"], data["population"], data["prior"])
        if not self.balance:
            return weights
        positive, negative = weights.unbind(-2)
        return torch.stack(risks.balanced(positive, negative, data["prior"][:, None]), -2)


@dataclass(frozen=True)
class OrdinaryRisk(Objective):
    """Eq. 1. Needs each row's `sign`, +1 or −1, and under `balance` its `weight`."""

    loss: Loss
    balance: bool = field(default=False, kw_only=True)

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        losses = self.loss(batch.of("sign") * batch.scores)
        risk = (batch.of("weight") * losses if self.balance else losses).mean(-1)
        return risk, risk

    def row_weights(self, data: dict[str, Tensor]) -> Tensor:
        """As `PURisk.row_weights`. The rows that fill up the last batch have the sign 0."""
        sign = data["sign"]
        share = risks.averaging_weights(sign.abs()) * (data["weight"] if self.balance else 1)
        return torch.stack([share * (sign > 0), share * (sign < 0)], -2)
