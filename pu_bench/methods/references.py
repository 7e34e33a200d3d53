"""The floor and the ceiling that PU methods are read against."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from pu_bench.arrays import Mask, Matrix, is_sparse
from pu_bench.checks import Switch
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import LossMinimizer
from pu_bench.training.objectives import Objective, OrdinaryRisk

MOST_SPARSE_COLUMNS = 1000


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


class PlainBoosting(HistGradientBoostingClassifier):
    """The floor on tables: scikit-learn's boosted trees, which take every unlabelled row as negative.

    They need dense rows, so of sparse ones they get the columns that are most often filled.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> PlainBoosting(random_state=0).fit(X, s).score(X, y) < 0.9
    True
    """

    def fit(self, X: Matrix, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        if is_sparse(X):
            filled = np.asarray((X != 0).sum(axis=0)).ravel()
            self.kept_ = np.argsort(-filled, kind="stable")[:MOST_SPARSE_COLUMNS]
        super().fit(self._dense(X), y, sample_weight)
        return self

    def _dense(self, X: Matrix) -> Matrix:
        return X.tocsr()[:, self.kept_].toarray() if is_sparse(X) else X

    def decision_function(self, X: Matrix) -> np.ndarray:
        return np.asarray(super().decision_function(self._dense(X)))

    def predict_proba(self, X: Matrix) -> np.ndarray:
        return np.asarray(super().predict_proba(self._dense(X)))

    def predict(self, X: Matrix) -> np.ndarray:
        return np.asarray(super().predict(self._dense(X)))


class DownSampledForest(RandomForestClassifier):
    """Ecologists' usual model (Valavi et al. 2021): each tree draws the two kinds of row equally often.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> DownSampledForest(random_state=0).fit(X, s).score(X, y) > 0.8
    True
    """

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        _, kinds, sizes = np.unique(y, return_inverse=True, return_counts=True)
        # A tree draws its rows by their weights.
        self.max_samples = 2 * int(sizes.min())
        super().fit(X, y, 1 / sizes[kinds])
        return self


class SupervisedBoosting(PlainBoosting):
    """The ceiling on tables: scikit-learn's boosted trees, which sweeps give the true labels.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> SupervisedBoosting(random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    sees_true_labels = True
