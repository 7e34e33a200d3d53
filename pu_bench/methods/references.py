"""The floor and the ceiling that PU methods are read against."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Switch
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import LossMinimizer
from pu_bench.training.objectives import Objective, OrdinaryRisk


@with_parameters
class Naive(LossMinimizer):
    """The floor: an ordinary network that takes every unlabelled row as negative.

    Parameters
    ----------
    balance : "auto" or bool
        True weighs the labelled and the unlabelled rows equally. "auto" is as False here, since a
        reference does nothing about the prior.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = Naive(balance=True, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    balance: Switch = "auto"

    @property
    def _is_balanced(self) -> bool:
        return self.balance != "auto" and bool(self.balance)

    def unused_settings(self) -> set[str]:
        return super().unused_settings() | (set() if self._is_balanced else {"balance"})

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        data = {"sign": np.where(s, 1, -1)}
        if self._is_balanced:
            data["weight"] = self._per_draw(self._shares_of(s) + self._shares_of(~s), s) / 2
        return OrdinaryRisk(self._loss(), balance=self._is_balanced), data


@with_parameters
class Supervised(Naive):
    """The ceiling: an ordinary network, which sweeps give the true label of every training row.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = Supervised(random_state=0).fit(X, y)
    >>> model.score(X, y) > 0.9
    True
    """

    sees_true_labels = True


class SupervisedBoosting(HistGradientBoostingClassifier):
    """The ceiling on tables: scikit-learn's boosted trees, which sweeps give the true labels.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> SupervisedBoosting(random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    sees_true_labels = True
