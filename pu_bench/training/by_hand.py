"""The gradients of the paper's risks through its networks, by the chain rule written out.

On small data autograd's bookkeeping takes longer than the arithmetic, and this takes under half of
its time. Every other job uses autograd, and a test holds the two to the same result.

Each of these risks has a part for each class, and both are weighted sums over the batch:
R⁺ = Σ w⁺·ℓ(f) and R⁻ = Σ w⁻·ℓ(−f). Below, k counts runs and b a batch's rows, and an axis of
length 2 runs over the two parts.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pu_bench.arrays import Matrix, is_sparse
from pu_bench.checks import is_built_in
from pu_bench.training.first_layers import rows_for
from pu_bench.training.jobs import Job
from pu_bench.training.losses import SLOPES, Loss
from pu_bench.training.networks import MLP, Linear, StackedWeights
from pu_bench.training.objectives import OrdinaryRisk, PURisk, Team

READ_BY_THE_RISKS = ("labelled", "population", "prior", "sign", "weight")


def suits(job: Job, X: Matrix) -> bool:
    """Whether its gradient is written out here. A subclass may compute anything, so none is."""
    objective: Any = job.objective
    return (
        type(objective) in (PURisk, OrdinaryRisk)
        and type(objective.loss) is Loss
        and is_built_in(objective.loss.function)
        and objective.loss.function in SLOPES
        and type(job.recipe.network) in (MLP, Linear)
        and job.recipe.precision == "float32"
        and not any(map(torch.is_autocast_enabled, ("cpu", "cuda")))
        and not is_sparse(X)
    )


def when_negative_is_low(objective: PURisk | OrdinaryRisk) -> tuple[float, float, float, float]:
    """How a risk departs from R⁺ + R⁻, as `risks.py` has it.

    These are the least R⁻ that it logs, the R⁻ below which its update changes, and what it then
    descends: so much of R⁺, and so much of R⁻.
    """
    if isinstance(objective, OrdinaryRisk) or objective.risk == "unbiased":
        return -math.inf, -math.inf, 1, 1
    if objective.risk == "non_negative":
        return 0, 0, 1, 0
    return 0, -objective.beta, 0, -objective.gamma


class ByHand:
    """The gradients of one stack. Making it may change how `weights` lie in memory."""

    def __init__(self, X: np.ndarray, jobs: Sequence[Job], weights: StackedWeights) -> None:
        recipe = jobs[0].recipe
        self.objectives: list[Any] = [job.objective for job in jobs]
        self.batch_size, self.device = min(recipe.batch_size, len(X)), recipe.device
        self.first = "hidden" if isinstance(recipe.network, MLP) else "output"
        self.rows = rows_for(X, recipe.network.activations, recipe.device)
        weights[f"{self.first}.weight"] = self.rows.laid_out(weights[f"{self.first}.weight"])
        self.signs = torch.tensor([[1], [-1]], dtype=torch.float32, device=self.device)
        rules = [when_negative_is_low(objective) for objective in self.objectives]
        self.rules = torch.tensor(rules, dtype=torch.float32, device=self.device)[:, None]

    def epoch(
        self,
        weights: StackedWeights,
        teams: Sequence[Team],
        order: np.ndarray,
        batch_risks: Sequence[list[Tensor]],
    ) -> Iterator[Sequence[Tensor]]:
        """Each batch's gradients, for the teams that lead the stack. Their risks are then noted."""
        runs = teams[-1].runs.stop
        same_loss = groupby(objective.loss for objective in self.objectives[:runs])
        losses, sizes = zip(*((loss, len(list(alike))) for loss, alike in same_loss), strict=True)
        least_logged, too_low, if_low = self.rules[:runs].split_with_sizes([1, 1, 2], -1)
        # R⁻ reads −f, so its slope by f has the other sign.
        usually, if_low = self.signs.T, if_low * self.signs.T
        batches = self.rows.batches(order, self.batch_size)
        every_part = []
        for x, row_weights in zip(batches, self._row_weights(teams, order), strict=True):
            first = self.rows.layer(
                weights[f"{self.first}.weight"], weights[f"{self.first}.bias"], x
            )
            scores = self._output(weights, first)
            margins = list(zip(losses, (scores * self.signs).split_with_sizes(sizes), strict=True))
            values = _joined([loss(z) for loss, z in margins])
            slopes = _joined([loss.slope(z) for loss, z in margins])
            parts = values.mul_(row_weights).sum(-1).unsqueeze(1)
            every_part.append(parts)
            by_parts = torch.where(parts.narrow(2, 1, 1) < too_low, if_low, usually)
            by_scores = torch.bmm(by_parts, slopes.mul_(row_weights))
            yield self._back(weights, x, first, by_scores)
        positive, negative = torch.cat(every_part, 1).unbind(-1)
        risks = (positive + torch.maximum(negative, least_logged[:, 0])).T
        for team, own in zip(teams, batch_risks, strict=True):
            own.append(risks[:, team.runs].mean(0))

    def _row_weights(self, teams: Sequence[Team], order: np.ndarray) -> list[Tensor]:
        """w⁺ and w⁻ for every batch at once, each batch's of shape (k, 2, b)."""
        size = self.batch_size
        missing = -len(order) % size  # the last batch is filled with rows that weigh nothing
        rows = torch.tensor(np.pad(order, (0, missing)), device=self.device)
        real = (torch.arange(len(rows), device=self.device) < len(order)).view(-1, 1, size).float()
        weights = []
        for team in teams:
            data = {
                name: values.index_select(1, rows).view(len(values), -1, size).transpose(0, 1)
                * real
                if values.ndim == 2
                else values
                for name, values in team.data.items()
                if name in READ_BY_THE_RISKS
            }
            weights.append(self.objectives[team.runs.start].row_weights(data))
        *full, last = torch.cat(weights, 1)
        return [*full, last[..., : size - missing]]

    def _output(self, weights: StackedWeights, first: Tensor) -> Tensor:
        """f(x), of shape (k, 1, b)."""
        if self.first == "output":
            return first
        return torch.baddbmm(weights["output.bias"], weights["output.weight"], first.relu_())

    def _back(
        self, weights: StackedWeights, x: Any, first: Tensor, by_scores: Tensor
    ) -> list[Tensor]:
        """From the gradient by the scores to that by each weight, in their order."""
        if self.first == "output":
            return self.rows.gradients(x, by_scores)
        output = [torch.bmm(by_scores, first.mT), by_scores.sum(-1, keepdim=True)]
        # ReLU's slope is the sign of its output.
        by_hidden = first.sign_().mul_(by_scores).mul_(weights["output.weight"].mT)
        return self.rows.gradients(x, by_hidden) + output


def _joined(pieces: list[Tensor]) -> Tensor:
    return torch.cat(pieces) if len(pieces) > 1 else pieces[0]
