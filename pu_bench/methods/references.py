"""The floor and the ceiling that PU methods are read against."""

from typing import Any

import numpy as np

from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import LossMinimizer
from pu_bench.training.objectives import Objective, OrdinaryRisk


@with_parameters
class Naive(LossMinimizer):
    """An ordinary classifier that takes every unlabelled row as negative."""

    balance: bool = False

    def _objective(self, X: Any, s: np.ndarray, seed: int) -> tuple[Objective, dict[str, Any]]:
        data = {"sign": np.where(s, 1, -1)}
        if self.balance:
            data["weight"] = 0.5 / np.where(s, s.mean(), 1 - s.mean())
        return OrdinaryRisk(self._loss(), balance=self.balance), data


@with_parameters
class Supervised(Naive):
    """The same classifier, given the true label of every training row."""

    sees_true_labels = True
