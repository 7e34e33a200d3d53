"""Held-out scores are honest only if no model has seen the row's label, or a copy of it."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.base import BaseEstimator, clone

from pu_bench.arrays import Mask, RawFeatures, Rows, RowWeights, Scores
from pu_bench.data.matrices import is_sparse
from pu_bench.data.weights import weight_arguments, weights_of
from pu_bench.priors.scores import stratified_splitter

FOLDS = 5
FEW_PATTERNS = 200  # with fewer distinct rows, equal ones are different cases that look alike
SAME_LABEL = 0.9  # how often equal rows must share their label, to be taken as copies

Folds = Sequence[tuple[Rows, Rows]]  # the training rows and the held-out ones


def stratified_folds(s: Mask, seed: int, count: int = FOLDS) -> Folds:
    return list(stratified_splitter(s, seed, count).split(s, s))


def out_of_fold(
    estimator: BaseEstimator,
    X: RawFeatures,
    s: Mask,
    folds: Folds,
    score: Callable[[BaseEstimator, RawFeatures], Scores],
    weights: RowWeights | None = None,
) -> tuple[Scores, list[BaseEstimator]]:
    """Each row's `score` by a copy of the estimator that has not seen it; and those copies."""
    rows, scores, models = getattr(X, "iloc", X), np.zeros(len(s)), []
    for train, test in folds:
        weighted = weight_arguments(estimator, weights_of(weights, train))
        models.append(clone(estimator).fit(rows[train], s[train].astype(int), **weighted))
        scores[test] = score(models[-1], rows[test])
    return scores, models


def without_copies(X: RawFeatures, s: Mask) -> tuple[Rows, Rows]:
    """The rows to learn from, and for every row the position among those that stands for it.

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
    every, patterns = np.arange(len(s)), _patterns(X)
    sizes, labelled = np.bincount(patterns), np.bincount(patterns, s)
    twins_of_labelled = labelled @ (sizes - 1)
    agree = twins_of_labelled and labelled @ (labelled - 1) >= SAME_LABEL * twins_of_labelled
    if len(sizes) < FEW_PATTERNS or not agree:
        return every, every
    _, first, copy_of = np.unique(2 * patterns + s, return_index=True, return_inverse=True)
    return np.sort(first), np.argsort(np.argsort(first))[copy_of]


def merged_weights(weights: RowWeights | None, places: Rows) -> RowWeights | None:
    """For each row that `without_copies` keeps, the weight of all those that it stands for."""
    return None if weights is None else np.bincount(places, weights).astype(float)


def _patterns(X: RawFeatures) -> np.ndarray:
    """A number for each row, which equal rows share."""
    if is_sparse(X):
        X = X.tocsr() @ np.random.default_rng(0).random(X.shape[1])
    if hasattr(X, "iloc"):
        X = np.asarray(X.astype(str), object)
    numbers: dict[object, int] = {}
    keys = (
        repr(row.tolist()) if X.dtype == object else row.tobytes() for row in X.reshape(len(X), -1)
    )
    return np.array([numbers.setdefault(hash(key), len(numbers)) for key in keys])
