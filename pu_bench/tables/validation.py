"""Cross-validation, in which no model sees the mark of a row that it scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator

from pu_bench.arrays import Mask, Matrix, RawFeatures, RowWeights
from pu_bench.correction.folds import FOLDS, out_of_fold
from pu_bench.metrics import auc_error_by_chance, ranking_metrics
from pu_bench.scoring import ranking_scores

TOP_SHARES = (0.01, 0.05, 0.1)


@dataclass(frozen=True)
class Trial:
    """One method's cross-validation."""

    name: str
    scores: np.ndarray  # out of fold
    models: list[BaseEstimator]  # by the fold that each has not seen
    auc: float  # of marked against unmarked rows
    found: list[float]  # the share of marks in each of TOP_SHARES of the rows

    @classmethod
    def of(cls, name: str, scores: np.ndarray, models: list[BaseEstimator], s: Mask) -> Self:
        return cls(
            name, scores, models, ranking_metrics(s, scores)["roc_auc"], marks_found(s, scores)
        )

    def judged_on(self, rows: Mask, s: Mask) -> Self:
        """With the figures of these rows alone. To tell marks from known negatives is no feat."""
        own = self if rows.all() else self.of(self.name, self.scores[rows], [], s[rows])
        return replace(self, auc=own.auc, found=own.found)

    @property
    def one_class(self) -> bool:
        return bool(np.mean(self.scores > 0) in (0, 1))


def cross_validate(
    name: str,
    estimator: BaseEstimator,
    X: Matrix,
    s: Mask,
    folds: np.ndarray,
    tick: Callable[[], object],
    weights: RowWeights | None = None,
    trained: Mask | bool = True,
) -> Trial:
    """Every row is scored, but only the `trained` ones are learnt from."""

    def score(model: BaseEstimator, rows: RawFeatures) -> np.ndarray:
        tick()
        return ranking_scores(model, rows)

    splits = [
        (np.flatnonzero(trained & (folds != n)), np.flatnonzero(folds == n)) for n in range(FOLDS)
    ]
    return Trial.of(name, *out_of_fold(estimator, X, s, splits, score, weights), s)


def marks_found(s: Mask, scores: np.ndarray) -> list[float]:
    """Tied rows share their marks, so that the file's order cannot flatter the result."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    rows, marks = (np.r_[0, np.bincount(ranks, w).cumsum()] for w in (None, s))
    return np.interp(TOP_SHARES, rows / len(s), marks / s.sum()).tolist()


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """Best first. One that gives every row the same class comes after all that do not."""
    return sorted(trials, key=lambda trial: (trial.one_class, -trial.auc))


def beats_chance(scores: np.ndarray, s: Mask, groups: np.ndarray) -> bool:
    """Whether the AUC is three standard errors above one half, allowing for rows that share a group.

    To count each group as one row is safe, but too strict for a few large ones, such as regions.
    For those the error is measured by how much the groups differ.
    """
    lead = ranking_metrics(s, scores)["roc_auc"] - 0.5
    counts = [len(np.unique(groups[kind])) for kind in (s, ~s)]
    strict, lenient = (3 * auc_error_by_chance(*n) for n in (counts, (s.sum(), (~s).sum())))
    if not lenient < lead <= strict:
        return bool(lead > strict)
    ranks, parts = stats.rankdata(scores), np.zeros(len(s))
    for kind, sign in ((s, 1), (~s, -1)):
        beaten = (ranks[kind] - stats.rankdata(scores[kind])) / (~kind).sum()
        parts[kind] = sign * (beaten - beaten.mean()) / kind.sum()
    error = np.linalg.norm(np.bincount(groups, parts))
    return bool(lead > stats.t.isf(stats.norm.sf(3), min(counts) - 1) * error)
