"""Held-out scores of a labelled-against-unlabelled classifier, which the estimates start from."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import gen_batches

from pu_bench.arrays import Mask, Matrix, Rows, RowWeights, is_sparse
from pu_bench.data.marks import require_rows
from pu_bench.data.matrices import column_means, total_variance
from pu_bench.data.weights import or_ones
from pu_bench.seeds import child_seed

# Candidates for C, before division by the features' total variance.
STRENGTHS = (0.03, 0.1, 0.3, 1.0, 3.0)
BLOCK_VALUES = 100_000

Folds = Sequence[tuple[Rows, Rows]]  # the training rows and the held-out ones


def stratified_folds(s: Mask, random_state: int, most: int = 5) -> Folds:
    """`most` stratified folds, or as many as the rarer kind of row allows."""
    require_rows(s, 2, "cross-validation")
    count = min(most, int(s.sum()), int((~s).sum()))
    return list(StratifiedKFold(count, shuffle=True, random_state=random_state).split(s, s))


def folds(s: Mask, seed: int, most: int = 5) -> Folds:
    """The same, from a run's own stream for folds."""
    return stratified_folds(s, child_seed(seed, "folds"), most)


def label_classifier(C: float) -> LogisticRegression:
    return LogisticRegression(C=C, class_weight="balanced", max_iter=1000)


def out_of_fold_scores(
    X: Matrix, s: Mask, C: float | None, seed: int, weights: RowWeights | None = None
) -> np.ndarray:
    """Logits of a class-balanced logistic regression. C=None chooses C by held-out likelihood."""
    if C is None:
        return best_strength(X, s, seed, weights)[1]
    is_held_out = np.column_stack([np.isin(np.arange(len(s)), test) for _, test in folds(s, seed)])
    trains_on = ~is_held_out * or_ones(weights, len(s))[:, None]
    return _logistic_regressions(X, s, trains_on, C)[is_held_out]


def _logistic_regressions(X: Matrix, s: Mask, trains_on: np.ndarray, C: float) -> np.ndarray:
    """Every row's logit under `label_classifier(C)`, fitted once for each column of `trains_on`.

    A column has each row's weight in that fit, which is 0 if it is held out.
    Reading X is what takes the time, so all the fits share each pass over it.
    """
    rows, fits, centre = trains_on.sum(axis=0), trains_on.shape[1], column_means(X)
    kinds = [trains_on * kind[:, None] for kind in (s, ~s)]
    weights = sum(kind / (2 * kind.sum(axis=0)) for kind in kinds)
    sign = np.where(s, 1, -1)[:, None]
    scale = 3 / np.sqrt(total_variance(X))  # so that the slopes are about as steep as the intercept
    blocks = _row_blocks(X)

    def logits(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = scale * flat[fits:].reshape(-1, fits)
        by_column = slopes.astype(X.dtype, order="F")  # the quicker layout for so few columns
        products = np.concatenate([block @ by_column for _, block in blocks])
        return products - centre @ slopes + flat[:fits], slopes

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        z, slopes = logits(flat)
        errors = -sign * weights * expit(-sign * z)
        total, by_row = errors.sum(axis=0), errors.astype(X.dtype)
        products = sum(block.T @ by_row[where] for where, block in blocks)
        gradient = products - np.outer(centre, total) + slopes / (C * rows)
        value = np.sum(weights * np.logaddexp(0, -sign * z)) + np.sum(slopes**2 / (2 * C * rows))
        return value, np.concatenate([total, scale * gradient.ravel()])

    start = np.zeros((X.shape[1] + 1) * fits)
    options = {"gtol": 1e-4, "ftol": 1e-6, "maxiter": 1000}
    return logits(minimize(loss, start, method="L-BFGS-B", jac=True, options=options).x)[0]


def _row_blocks(X: Matrix) -> list[tuple[slice, Matrix]]:
    """Cut X into views that fit the processor's cache, where BLAS multiplies them faster."""
    if is_sparse(X):
        return [(slice(None), X)]
    size = max(64, BLOCK_VALUES // X.shape[1])
    return [(where, X[where]) for where in gen_batches(len(X), size)]


def best_strength(
    X: Matrix, s: Mask, seed: int, weights: RowWeights | None = None
) -> tuple[float, np.ndarray]:
    """The C under which the held-out labels are likeliest, and its held-out logits."""
    strengths = np.array(STRENGTHS) / total_variance(X)
    candidates = [(C, out_of_fold_scores(X, s, C, seed, weights)) for C in strengths.tolist()]
    w, sign = or_ones(weights, len(s)), np.where(s, 1, -1)
    weight = w / np.where(s, w[s].sum(), w[~s].sum())
    return min(candidates, key=lambda pair: weight @ np.logaddexp(0, -sign * pair[1]))


def platt(scores: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> tuple[float, float]:
    """The slope and intercept that turn scores into logits, given each row's weight in each class.

    Platt's softened targets keep the slope finite when the classes are separable.
    """
    high, low = (positive.sum() + 1) / (positive.sum() + 2), 1 / (negative.sum() + 2)
    as_positive = high * positive + low * negative
    weights = np.concatenate([as_positive, (1 - high) * positive + (1 - low) * negative])
    scale = scores.std() or 1.0
    twice, labels = np.tile(scores / scale, 2)[:, None], np.repeat([1, 0], len(scores))
    model = LogisticRegression(C=1e6).fit(twice, labels, sample_weight=weights)
    if model.coef_[0, 0] <= 0:  # by chance, with few labels; it would turn the ranking round
        return 1e-3 / scale, float(np.log(as_positive.sum() / weights[len(scores) :].sum()))
    return float(model.coef_[0, 0] / scale), float(model.intercept_[0])
