"""Naive Bayes on soft labels, and EM over it (survey §2.1.2 and §2.1.3).

scikit-learn's would need each row twice for soft labels, and its Gaussian refuses sparse rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.data.matrices import column_means, is_counts, squared
from pu_bench.data.weights import or_ones

VARIANCE_FLOOR = 0.01  # as a share of the feature's variance over both classes


@dataclass(frozen=True)
class NaiveBayes:
    """The log-odds of either model have the form x²·quadratic + x·linear + constant."""

    quadratic: np.ndarray | None
    linear: np.ndarray
    constant: float

    def decision_function(self, X: Matrix) -> Scores:
        odds = X @ self.linear + self.constant
        return np.asarray(odds if self.quadratic is None else odds + squared(X) @ self.quadratic)


def fit_naive_bayes(
    X: Matrix, positive: np.ndarray, negative: np.ndarray, smoothing: float
) -> NaiveBayes:
    """Multinomial on counts, and otherwise Gaussian. Each row has a weight in each class."""
    weights = np.stack([positive, negative]) + 1e-12  # EM may empty a class
    log_prior = np.log(weights[0].sum() / weights[1].sum())
    if is_counts(X):
        counts = weights @ X + smoothing
        log_p = np.log(counts / counts.sum(axis=1, keepdims=True))
        return NaiveBayes(None, log_p[0] - log_p[1], log_prior)

    squares = squared(X)
    mean = np.stack([column_means(X, w) for w in weights])
    variance = np.stack([column_means(squares, w) for w in weights]) - mean**2
    overall = column_means(squares) - column_means(X) ** 2
    varies = overall > 1e-12 * column_means(squares)
    variance = np.where(varies, variance.clip(0) + VARIANCE_FLOOR * overall, 1)
    mean = np.where(varies, mean, 0)
    terms = (-0.5 / variance, mean / variance, -0.5 * (mean**2 / variance + np.log(variance)))
    quadratic, linear, constant = (term[0] - term[1] for term in terms)
    return NaiveBayes(quadratic, linear, log_prior + constant.sum())


def expectation_maximization(
    X: Matrix,
    s: Mask,
    negatives: np.ndarray,
    smoothing: float,
    rounds: int,
    weights: RowWeights | None = None,
) -> NaiveBayes:
    """Start from `s` against `negatives`. Then relabel all but `s` and refit, until stable."""
    w = or_ones(weights, len(s))
    model, positive = fit_naive_bayes(X, w * s, w * negatives, smoothing), s.astype(float)
    for _ in range(rounds):
        before, positive = positive, np.where(s, 1, expit(model.decision_function(X)))
        if np.abs(positive - before).max() < 1e-3:
            break
        model = fit_naive_bayes(X, w * positive, w * (1 - positive), smoothing)
    return model
