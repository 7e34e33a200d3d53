"""The paper's method: nnPU, whose network gives blurred rows the same code, and keeps to its old scores."""

from dataclasses import dataclass

import torch
from torch import nn

from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.training.losses import logistic
from pu_bench.training.objectives import Objective, pu_risk_parts
from pu_bench.training.risks import kiryo_step, non_negative


class TwoHeads(nn.Module):
    """Gives each row a score, and a short code."""

    def __init__(self, hidden, code):
        super().__init__()
        self.body = nn.Sequential(nn.LazyLinear(hidden), nn.ReLU())
        self.score, self.code = nn.Linear(hidden, 1), nn.Linear(hidden, code)

    def forward(self, x):
        hidden = self.body(x)
        return self.score(hidden), self.code(hidden)


@dataclass(frozen=True)
class EchoRisk(Objective):
    blur: float
    memory: float
    balance: bool

    def batch_loss(self, batch):
        parts = pu_risk_parts(logistic, batch, self.balance)
        _, blurred = batch.team.outputs(batch.x + self.blur * batch.team.normal(*batch.x.shape))
        unlike_itself = 1 - torch.cosine_similarity(blurred, batch.others[0], dim=-1).mean(-1)
        unlike_before = (batch.scores.sigmoid() - batch.of("echo")).square().mean(-1)
        step = kiryo_step(*parts, beta=0, gamma=1)
        return step + unlike_itself + batch.progress * unlike_before, non_negative(*parts)

    def end_epoch(self, team, scores, progress):
        team.data["echo"] = team.data["echo"].lerp(scores().sigmoid(), 1 - self.memory)


@with_parameters
class Echo(BalancedNetwork):
    outputs = 2

    blur: float = 0.5
    memory: float = 0.6

    def _objective(self, X, s, seed):
        data = self._pu_data(X, s, seed) | {"echo": [0.5] * len(s)}
        return EchoRisk(self.blur, self.memory, self._is_balanced), data
