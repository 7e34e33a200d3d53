"""Held-out scores are honest only if no model has seen the row's label, or a copy of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from pu_bench.arrays import Mask, RawFeatures, Rows, RowWeights, Scores, is_sparse
from pu_bench.data.weights import weight_arguments, weights_of
from pu_bench.priors.scores import Folds

FOLDS = 5
FEW_PATTERNS = 200  # with fewer distinct rows, equal ones are different cases that look alike
SAME_LABEL = 0.9  # how often equal rows must share their label, to be taken as copies


def cross_fit(
    fit: Callable[[Rows], Any], score: Callable[[Any, Any], Scores], X: RawFeatures, folds: Folds
) -> tuple[Scores, list[Any]]:
    """Each row's `score` by the model that `fit` makes from the other folds' rows; and the models."""
    scores, models = np.zeros(X.shape[0]), []
    for train, test in folds:
        models.append(fit(train))
        scores[test] = score(models[-1], getattr(X, "iloc", X)[test])
    return scores, models


def fit_copy(
    estimator: BaseEstimator, X: Any, s: Mask, weights: RowWeights | None, rows: Any = None
) -> BaseEstimator:
    """A copy, fitted to `rows` or to all. Its labels are 0 and 1, as some classifiers demand."""
    if rows is not None:
        X, s, weights = getattr(X, "iloc", X)[rows], s[rows], weights_of(weights, rows)
    return clone(estimator).fit(X, s.astype(int), **weight_arguments(estimator, weights))


def out_of_fold(
    estimator: BaseEstimator,
    X: RawFeatures,
    s: Mask,
    folds: Folds,
    score: Callable[[BaseEstimator, RawFeatures], Scores],
    weights: RowWeights | None = None,
) -> tuple[Scores, list[BaseEstimator]]:
    """`cross_fit` for a scikit-learn classifier of the labels."""
    return cross_fit(partial(fit_copy, estimator, X, s, weights), score, X, folds)


def without_copies(
    X: RawFeatures, s: Mask, weights: RowWeights | None = None
) -> tuple[Rows, Rows, RowWeights | None]:
    """The rows to learn from; the place among them that stands for each row; and their summed weights.

    Equal rows are copies only if they nearly always share their label. Where each was labelled by
    its own chance, each is evidence, and all are kept.

    Examples
    --------
    >>> X = np.arange(300.0)[:, None]
    >>> s = np.arange(300) % 3 == 0
    >>> len(without_copies(np.vstack([X, X]), np.r_[s, s])[0])
    300
    >>> len(without_copies(np.vstack([X, X]), np.r_[s, ~s])[0])
    600
    """
    every, patterns = np.arange(len(s)), row_patterns(X)
    if patterns.max() + 1 < FEW_PATTERNS or _agreement(s, patterns) < SAME_LABEL:
        return every, every, weights
    _, first, copy_of = np.unique(2 * patterns + s, return_index=True, return_inverse=True)
    places = np.argsort(np.argsort(first))[copy_of]
    summed = None if weights is None else np.bincount(places, weights).astype(float)
    return np.sort(first), places, summed


def share_labels(s: Mask, patterns: np.ndarray) -> bool:
    """Whether the rows equal to a labelled one are nearly all labelled too, beyond chance."""
    return bool(_agreement(s, patterns) - s.mean() >= SAME_LABEL * (1 - s.mean()))


def _agreement(s: Mask, patterns: np.ndarray) -> float:
    """The labelled share of the rows that equal a labelled one, or 0 if there are none."""
    sizes, labelled = np.bincount(patterns), np.bincount(patterns, s)
    twins = labelled @ (sizes - 1)
    return float(labelled @ (labelled - 1) / twins) if twins else 0.0


def row_patterns(X: RawFeatures, in_any_order: bool = False) -> np.ndarray:
    """A number for each row, counted from 0, which equal rows share.

    In a DataFrame, `in_any_order` also joins rows that have the same values in other columns,
    signs aside.
    """
    if hasattr(X, "columns"):
        return _frame_patterns(X, in_any_order)
    if is_sparse(X):
        X = X.tocsr() @ np.random.default_rng(0).random(X.shape[1])
    # An array is hashed by row, which on images is several times as quick as by column.
    rows, numbers = np.asarray(X).reshape(len(X), -1), dict[int, int]()
    keys = (repr(row.tolist()) if rows.dtype == object else row.tobytes() for row in rows)
    return np.array([numbers.setdefault(hash(key), len(numbers)) for key in keys])


def _frame_patterns(table: Any, in_any_order: bool) -> np.ndarray:
    import pandas as pd

    keys = np.zeros(len(table), np.uint64)
    for _, column in table.items():
        cells = column.abs() if in_any_order and column.dtype == float else column
        if cells.dtype == object:  # such as lists, which have no hash
            cells = cells.astype(str)
        hashes = pd.util.hash_pandas_object(cells, index=False).to_numpy()
        keys = keys * np.uint64(1 if in_any_order else 1_000_003) + hashes
    return np.asarray(pd.factorize(keys)[0])
