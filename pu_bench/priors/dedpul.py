"""DEDPUL (Ivanov 2020): the prior from the density ratio of a classifier's scores."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.optimize import isotonic_regression

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Positive, Scenario
from pu_bench.priors.scores import out_of_fold_scores
from pu_bench.priors.shares import from_unlabelled_share

BINS = 512


def density_ratio(labelled: np.ndarray, unlabelled: np.ndarray) -> np.ndarray:
    """P's density over U's at U's sorted scores: smoothed, made to rise, and of mean 1."""
    edges = np.histogram_bin_edges(np.concatenate([labelled, unlabelled]), BINS)
    # One kernel for both, or the ratio would show the kernels' difference. Binned, so it is O(n).
    width = max(0.5 * labelled.std() * len(labelled) ** -0.2 / (edges[1] - edges[0]), 1)
    on_p, on_u = (
        gaussian_filter1d(np.histogram(scores, edges)[0] / len(scores), width)
        for scores in (labelled, unlabelled)
    )
    bins = np.digitize(np.sort(unlabelled), edges[1:-1])
    ratio = median_filter(on_p[bins] / on_u[bins], 2 * (len(bins) // 20) + 1, mode="reflect")
    ratio = isotonic_regression(ratio).x + 1e-12
    return ratio / ratio.mean()


def fixed_point(ratio: np.ndarray) -> float:
    """Iterate α ← mean of min(1, α·r) over U, down from 1."""
    share = 1.0
    for _ in range(1000):
        before, share = share, float(np.minimum(share * ratio, 1).mean())
        if before - share < 1e-3 * share:
            break
    return share


def dedpul(
    *, X: Matrix, s: Mask, scenario: Scenario, seed: int, C: Positive | None = None
) -> float:
    """The prior, from the ratio of the labelled and the unlabelled rows' densities of scores.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, d)
        Finite features.
    s : ndarray of shape (n,)
        True for the labelled rows.
    scenario : {"single_set", "case_control"}
        Whether all rows are a sample of the population, or the unlabelled ones alone.
    seed : int
        Fixes every use of chance.
    C : float or None, default=None
        The inverse penalty of the logistic regression that scores the rows. None chooses it.

    Returns
    -------
    float
        The prior, clipped to [0.01, 0.95].

    References
    ----------
    Ivanov (2020), DEDPUL: difference-of-estimated-densities-based positive-unlabeled learning.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> 0.4 < dedpul(X=X, s=s, scenario="single_set", seed=0) < 0.7
    True
    """
    scores = out_of_fold_scores(X, s, C, seed)
    return from_unlabelled_share(fixed_point(density_ratio(scores[s], scores[~s])), s, scenario)
