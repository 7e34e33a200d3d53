"""Cross-validation, in which no model sees the mark of a row that it scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pu_bench.arrays import Matrix
from pu_bench.correction.folds import FEW_PATTERNS, FOLDS, out_of_fold
from pu_bench.errors import InputError
from pu_bench.metrics import ranking_metrics
from pu_bench.scoring import ranking_scores

TOP_SHARES = (0.01, 0.05, 0.1)


def assign_folds(s: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Groups are dealt out in turn, those with the most marks first."""
    marks, unmarked = np.bincount(groups, s), np.bincount(groups, ~s)
    if min(np.count_nonzero(marks), np.count_nonzero(unmarked)) < FOLDS:
        raise InputError(
            f"fit needs {FOLDS} marked and {FOLDS} unmarked rows, in as many groups, but there are "
            f"{s.sum()} marked in {np.count_nonzero(marks)} groups and {(~s).sum()} unmarked "
            f"in {np.count_nonzero(unmarked)}"
        )
    order = np.lexsort((rng.random(len(marks)), -marks))
    return np.asarray(np.argsort(order)[groups] % FOLDS)


def row_groups(values: pd.DataFrame, group: pd.Series | None) -> np.ndarray:
    """Rows that must share a fold: those of one `group`, or else copies of one row."""
    if group is not None:
        names = group.str.strip()
        codes = pd.factorize(names)[0]  # a row with no group is a group of its own
        return np.asarray(pd.factorize(np.where(names == "", -1 - np.arange(len(names)), codes))[0])
    codes = pd.factorize(pd.util.hash_pandas_object(values, index=False))[0]
    # With few distinct rows, equal ones are different cases that look alike, and not copies.
    return np.asarray(codes) if codes.max() >= FEW_PATTERNS else np.arange(len(values))


@dataclass(frozen=True)
class Trial:
    """One method's cross-validation."""

    name: str
    scores: np.ndarray  # out of fold
    models: list[Any]  # by the fold that each has not seen
    auc: float  # of marked against unmarked rows
    found: list[float]  # the share of marks in each of TOP_SHARES of the rows

    @property
    def one_class(self) -> bool:
        return bool(np.mean(self.scores > 0) in (0, 1))


def cross_validate(
    name: str,
    estimator: Any,
    X: Matrix,
    s: np.ndarray,
    folds: np.ndarray,
    tick: Callable[[], object],
) -> Trial:
    def score(model: Any, rows: Matrix) -> np.ndarray:
        tick()
        return ranking_scores(model, rows)

    splits = [(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in range(FOLDS)]
    scores, models = out_of_fold(estimator, X, s, splits, score)
    return Trial(
        name, scores, models, ranking_metrics(s, scores)["roc_auc"], marks_found(s, scores)
    )


def marks_found(s: np.ndarray, scores: np.ndarray) -> list[float]:
    """Tied rows share their marks, so that the file's order cannot flatter the result."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    rows, marks = (np.r_[0, np.bincount(ranks, w).cumsum()] for w in (None, s))
    return np.interp(TOP_SHARES, rows / len(s), marks / s.sum()).tolist()


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """Best first. One that gives every row the same class comes after all that do not."""
    return sorted(trials, key=lambda trial: (trial.one_class, -trial.auc))


def beats_chance(auc: float, s: np.ndarray, groups: np.ndarray) -> bool:
    """By three standard errors of the Mann–Whitney statistic, counting each group once."""
    marked, unmarked = (len(np.unique(groups[kind])) for kind in (s, ~s))
    return bool(auc - 0.5 > 3 * np.sqrt((marked + unmarked + 1) / (12 * marked * unmarked)))
