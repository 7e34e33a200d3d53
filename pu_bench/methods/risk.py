"""The paper's methods: a loss and a PU risk, chosen separately."""

from typing import Any

import numpy as np

from pu_bench.checks import Count, NonNegative, Rate
from pu_bench.data.marks import require_rows
from pu_bench.data.splitting import stratified_mask
from pu_bench.methods.base import UsesPrior, with_parameters
from pu_bench.methods.neural import LossMinimizer
from pu_bench.seeds import stream
from pu_bench.training.objectives import Objective, PURisk
from pu_bench.training.risks import RiskName
from pu_bench.training.semi_supervised import SemiSupervisedRisk

HELD_OUT = 0.2


@with_parameters
class RiskMinimizer(LossMinimizer, UsesPrior):
    """Minimises an estimate of the true risk, made from labelled and unlabelled rows.

    `risk` is "unbiased" (eq. 2), "non_negative" (Algorithm 1) or "kiryo", which logs the
    non-negative risk and ascends its negative part, at `gamma` times the rate, below −`beta`.

    With `patience`, a fifth of the rows is held out, and training stops that many epochs after
    their risk was lowest. `pseudo_labels` and `consistency` weigh two semi-supervised terms.
    """

    risk: RiskName = "kiryo"
    beta: NonNegative = 0.0
    gamma: Rate = 1.0
    patience: Count | None = None
    pseudo_labels: NonNegative = 0.0
    consistency: NonNegative = 0.0
    balance: bool = False

    def unused_settings(self) -> set[str]:
        return super().unused_settings() | (set() if self.risk == "kiryo" else {"beta", "gamma"})

    def _objective(self, X: Any, s: np.ndarray, seed: int) -> tuple[Objective, dict[str, Any]]:
        data = self._pu_data(X, s, seed)
        if self.patience:
            require_rows(s, 5, "early stopping")
            out = stratified_mask(s, HELD_OUT, stream(seed, "stopping"))
            for name in ("labelled", "population"):
                data[f"held_out_{name}"], data[name] = data[name] & out, data[name] & ~out
        risk = (self._loss(), self.risk, self.beta, self.gamma)
        if self.pseudo_labels or self.consistency:
            return SemiSupervisedRisk(
                *risk, self.pseudo_labels, self.consistency, balance=self.balance
            ), data
        return PURisk(*risk, balance=self.balance), data
