"""Step 1 (survey §2.1). Each method scores every row, below 0 where it is reliably negative."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from pu_bench.arrays import Mask, Matrix, Rows, RowWeights
from pu_bench.data.marks import require_rows
from pu_bench.data.matrices import column_means, is_counts
from pu_bench.data.weights import or_ones, quantile, weights_of
from pu_bench.methods.two_step.naive_bayes import expectation_maximization, fit_naive_bayes


def rocchio(
    X: Matrix, s: Mask, weights: RowWeights | None = None, alpha: float = 16, beta: float = 4
) -> np.ndarray:
    """Cosine similarity to P's prototype, less that to U's."""
    unit, w = normalize(X), or_ones(weights, len(s))
    p, u = column_means(unit, w * s), column_means(unit, w * ~s)
    positive, negative = normalize(np.stack([alpha * p - beta * u, alpha * u - beta * p]))
    return np.asarray(unit @ (positive - negative))


def naive_bayes(
    X: Matrix, s: Mask, smoothing: float, weights: RowWeights | None = None
) -> np.ndarray:
    """The log-odds of P against U, with U weighted down to the size of P.

    At their own sizes, few labels would make nearly every hidden positive a reliable negative.
    """
    p, u = or_ones(weights, len(s)) * [s, ~s]
    return fit_naive_bayes(X, p, u * p.sum() / u.sum(), smoothing).decision_function(X)


def choose_spies(s: Mask, share: float, rng: np.random.Generator) -> Rows:
    """A random `share` of the labelled rows: at least one, and never all."""
    require_rows(s, 2, "the spy technique")
    return rng.permutation(np.flatnonzero(s))[: np.clip(round(share * s.sum()), 1, s.sum() - 1)]


def spy(
    X: Matrix,
    s: Mask,
    spies: Rows,
    noise: float,
    smoothing: float,
    rounds: int,
    weights: RowWeights | None = None,
) -> np.ndarray:
    """Hide the `spies` in U, run EM, and measure rows against the spies' scores."""
    known = s.copy()
    known[spies] = False
    model = expectation_maximization(X, known, ~known, smoothing, rounds, weights)
    scores = model.decision_function(X)
    return scores - spy_threshold(scores[spies], noise, weights_of(weights, spies))


def spy_threshold(spy_scores: np.ndarray, noise: float, weights: RowWeights | None = None) -> float:
    """The score below which a share `noise` of the spies lie. At 0 it is the lowest spy's."""
    return quantile(spy_scores, noise, weights, "lower")


def one_dnf(X: Matrix, s: Mask, weights: RowWeights | None = None) -> np.ndarray:
    """−1 for a row with no positive feature: one that a greater share of P has than of U.

    Other rows score the share of their features that are positive.
    """
    has, w = _binary_features(X).astype(float), or_ones(weights, len(s))
    is_positive = column_means(has, w * s) > column_means(has, w * ~s)
    hits, present = has @ is_positive, has @ np.ones(has.shape[1])
    return np.where(hits > 0, hits / np.maximum(present, 1), -1)


def _binary_features(X: Matrix) -> Matrix:
    """A count is present above 0. A real feature makes two: in its top and its bottom quarter.

    For sparse real features, the two are above and below 0.
    """
    if is_counts(X):
        return X > 0
    if sparse.issparse(X):
        return sparse.hstack([X > 0, X < 0], "csr")
    low, high = np.quantile(X, [0.25, 0.75], axis=0)
    varies = low < high  # so a two-valued feature is told apart even when a quartile sits on it
    return np.hstack([(high < X) | ((high == X) & varies), (low > X) | ((low == X) & varies)])
