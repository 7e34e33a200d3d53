"""Cross-validation, in which no model sees the mark of a row that it scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator

from pu_bench.arrays import Mask, Matrix, RawFeatures, RowWeights
from pu_bench.correction.feature_maps import sharing_feature_maps
from pu_bench.correction.folds import FOLDS, fit_copy, out_of_fold
from pu_bench.metrics import auc_error_by_chance, ranking_metrics
from pu_bench.scoring import ranking_scores

TOP_SHARES = (0.01, 0.05, 0.1)
DROPPED_AT = (
    1.0  # standard errors behind the leader. Chosen on 14 tables, where it cost 0.0001 of AUC
)
FEWEST_TO_DROP = 10  # marked rows, below which that error is itself too unsure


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


def race(
    estimators: Mapping[str, BaseEstimator],
    X: Matrix,
    s: Mask,
    folds: np.ndarray,
    judged: Mask,
    tick: Callable[[str], object],
    weights: RowWeights | None,
) -> tuple[list[Trial], dict[str, int]]:
    """Cross-validate several methods a fold at a time, and drop those that fall behind on the `judged` rows.

    Returns the trials of those that finish, best first; and the folds that each other one ran.
    """
    scores = {name: np.zeros(len(s)) for name in estimators}
    models: dict[str, list[BaseEstimator]] = {name: [] for name in estimators}
    dropped: dict[str, int] = {}
    for fold in range(FOLDS):
        running = [name for name in estimators if name not in dropped]
        with sharing_feature_maps():
            for name in running:
                models[name].append(fit_copy(estimators[name], X, s, weights, folds != fold))
                scores[name][folds == fold] = ranking_scores(models[name][-1], X[folds == fold])
                tick(name)
        seen = judged & (folds <= fold)
        if fold + 1 < FOLDS and min(s[seen].sum(), (~s[seen]).sum()) >= FEWEST_TO_DROP:
            leader, *rest = ranked([Trial.of(n, scores[n][seen], [], s[seen]) for n in running])
            left = 1 - (fold + 1) / FOLDS
            behind = [t.name for t in rest if _is_behind(t.scores, leader.scores, s[seen], left)]
            dropped = dict.fromkeys(behind, fold + 1) | dropped
    finished = (Trial.of(name, scores[name], models[name], s) for name in running)
    return ranked([trial.judged_on(judged, s) for trial in finished]), dropped


def _is_behind(scores: np.ndarray, leaders: np.ndarray, s: Mask, left: float) -> bool:
    """Whether the gap in AUC is more than the share `left` of the rows is likely to make up."""
    gaps = [
        theirs - own for theirs, own in zip(_beaten(leaders, s), _beaten(scores, s), strict=True)
    ]
    variance = sum(gap.var() / len(gap) for gap in gaps)  # DeLong's
    return bool(gaps[0].mean() > DROPPED_AT * np.sqrt(variance * left))


def _beaten(scores: np.ndarray, s: Mask) -> list[np.ndarray]:
    """For the marked rows and then the unmarked: the share of the other kind that each outranks."""
    ranks = stats.rankdata(scores)
    return [(ranks[kind] - stats.rankdata(scores[kind])) / (~kind).sum() for kind in (s, ~s)]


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
    parts = np.zeros(len(s))
    for kind, sign, beaten in zip((s, ~s), (1, -1), _beaten(scores, s), strict=True):
        parts[kind] = sign * (beaten - beaten.mean()) / kind.sum()
    error = np.linalg.norm(np.bincount(groups, parts))
    return bool(lead > stats.t.isf(stats.norm.sf(3), min(counts) - 1) * error)
