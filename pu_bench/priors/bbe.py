"""Best-bin estimation (Garg et al. 2021, Algorithm 1)."""

import numpy as np

from pu_bench.arrays import Mask, Matrix, RowWeights
from pu_bench.checks import Positive, Scenario
from pu_bench.data.marks import population
from pu_bench.data.weights import effective_rows, or_ones
from pu_bench.priors.scores import out_of_fold_scores
from pu_bench.priors.shares import clipped


def deviation_bound(n: float, delta: float = 0.1) -> float:
    """√(ln(4/δ)/2n): how far a tail share of n scores may lie from its expectation."""
    return float(np.sqrt(np.log(4 / delta) / (2 * n)))


def _share_from(thresholds: np.ndarray, scores: np.ndarray, weights: RowWeights) -> np.ndarray:
    """The share of the scores that reach each threshold."""
    order = np.argsort(scores)
    below = np.r_[0, weights[order].cumsum()]
    return 1 - below[np.searchsorted(scores[order], thresholds)] / below[-1]


def best_bin(
    component: np.ndarray,
    mixture: np.ndarray,
    component_weights: RowWeights | None = None,
    mixture_weights: RowWeights | None = None,
) -> float:
    """The largest share of `component` that fits inside `mixture`, from held-out scores of both."""
    thresholds = np.unique(component)
    weights = or_ones(component_weights, len(component)), or_ones(mixture_weights, len(mixture))
    q_component = _share_from(thresholds, component, weights[0]).clip(1e-12)
    q_mixture = _share_from(thresholds, mixture, weights[1])
    slack = 1.01 * sum(deviation_bound(effective_rows(w)) for w in weights)
    best = np.argmin((q_mixture + slack) / q_component)
    return float(q_mixture[best] / q_component[best])


def bbe(*, X: Matrix, s: Mask, scenario: Scenario, seed: int, C: Positive | None = None) -> float:
    """The prior, from the top bin of held-out scores, in which nearly all rows are positive.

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
    Garg, Wu, Smola, Balakrishnan and Lipton (2021), Mixture proportion estimation and PU
    learning: a modern approach.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> 0.4 < bbe(X=X, s=s, scenario="single_set", seed=0) < 0.7
    True
    """
    scores = out_of_fold_scores(X, s, C, seed)
    return clipped(best_bin(scores[s], scores[population(s, scenario)]))
