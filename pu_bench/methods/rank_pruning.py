"""Rank Pruning (Northcutt et al. 2017), which reads s as the true class with some labels flipped.

g is the held-out probability of a label. The *flip rates* are ρ₁ = P(s = 0 | y = 1) and
ρ₀ = P(s = 1 | y = 0).
"""

import numpy as np
from sklearn.base import BaseEstimator

from pu_bench.arrays import Mask, Matrix, RowWeights
from pu_bench.checks import Positive
from pu_bench.correction.folds import fit_copy, out_of_fold
from pu_bench.data.weights import or_ones, weights_of
from pu_bench.methods.base import with_parameters
from pu_bench.methods.learners import (
    Learner,
    WrapsLearner,
    learner_probability,
    make_learner,
)
from pu_bench.priors.scores import folds
from pu_bench.priors.shares import clipped
from pu_bench.scoring import ranking_scores

FEWEST_KEPT = 10  # of the labelled rows, and of the unlabelled ones


def flip_rates(g: np.ndarray, s: Mask, weights: RowWeights | None = None) -> tuple[float, float]:
    """ρ₁ and ρ₀, counted among the confident rows.

    A row is confidently positive if its g is at least the labelled rows' mean, and confidently
    negative if it is at most the unlabelled rows' mean.
    """

    def mean(values: np.ndarray, rows: Mask) -> float:
        return float(np.average(values[rows], weights=weights_of(weights, rows)))

    # The mean of equal numbers can round to beyond them all, which would leave no confident row.
    positive = g >= min(mean(g, s), g[s].max())
    negative = g <= max(mean(g, ~s), g[~s].min())
    return mean(~s, positive), mean(s, negative)


def wrong_shares(rho1: float, rho0: float, m: float) -> tuple[float, float]:
    """π₁ = P(y = 0 | s = 1) and π₀ = P(y = 1 | s = 0), where m is the labelled share of the rows."""
    positives = float(np.clip((m - rho0) / (1 - rho1 - rho0), 0, 1))
    return min(rho0 * (1 - positives) / m, 1), min(rho1 * positives / (1 - m), 1)


def lowest(scores: np.ndarray, share: float, weights: RowWeights | None = None) -> Mask:
    """The lowest `share` of the scores. Those that tie at the cut are left out."""
    order = np.argsort(scores)
    so_far = or_ones(weights, len(scores))[order].cumsum()
    count = max(min(np.sum(so_far <= share * so_far[-1]), len(scores) - FEWEST_KEPT), 0)
    return scores < scores[order[count]]


def odds(share: float) -> float:
    """p/(1 − p), with p kept away from 0 and 1."""
    return clipped(share) / (1 - clipped(share))


@with_parameters
class RankPruning(WrapsLearner):
    """Estimates how many labels are wrong each way, drops that many rows by rank, and refits.

    It drops the labelled rows with the lowest held-out scores, and the unlabelled rows with the
    highest. The rest weigh 1/(1 − ρ₁) and 1/(1 − ρ₀), which restores each class's size.

    Parameters
    ----------
    C : float or None
        The inverse penalty of `estimator`. None leaves its own, which is 1 for a named one.

    Attributes
    ----------
    flip_rates_ : tuple of two floats
        ρ₁, the share of positives without a label, and ρ₀, that of negatives with one. Both are 0
        if the held-out scores say nothing of the labels, and then no row is dropped.
    pruned_ : ndarray of int
        The numbers of the rows that were dropped.
    model_ : classifier
        `estimator`, fitted to the other rows.

    References
    ----------
    Northcutt, Wu and Chuang (2017), Learning with confident examples: rank pruning for robust
    classification with noisy labels.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = RankPruning(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    estimator: Learner = "logistic"
    C: Positive | None = None

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        learner = make_learner(self.estimator, X, seed, self.C)
        g, (rho1, rho0) = _held_out(learner, X, s, seed, self.training_weights)
        w = or_ones(self.training_weights, len(s))
        pi1, pi0 = wrong_shares(rho1, rho0, float(np.average(s, weights=w)))
        pruned = np.zeros_like(s)
        pruned[s], pruned[~s] = lowest(g[s], pi1, w[s]), lowest(-g[~s], pi0, w[~s])
        weights = w * np.where(s, 1 / (1 - rho1), 1 / (1 - rho0))
        if self.scenario == "case_control" and rho1:  # the labelled rows must not add to the prior
            weights[s] *= odds(pi0) / odds(np.average(np.where(s, 1 - pi1, pi0), weights=w))
        self.flip_rates_, self.pruned_ = (rho1, rho0), self._row_numbers(pruned)
        self.model_ = fit_copy(learner, X, s, weights, ~pruned)

    def fit_summary(self) -> dict[str, float | str]:
        return {"rank_pruning/pruned": len(self.pruned_)}


def _held_out(
    learner: BaseEstimator, X: Matrix, s: Mask, seed: int, weights: RowWeights | None
) -> tuple[np.ndarray, tuple[float, float]]:
    """Each row's g, and the mean of the flip rates over three folds."""
    splits = folds(s, seed, most=3)
    scores, models = out_of_fold(learner, X, s, splits, ranking_scores, weights)
    g = learner_probability(models[0], scores)
    by_fold = [flip_rates(g[test], s[test], weights_of(weights, test)) for _, test in splits]
    rho1, rho0 = np.mean(by_fold, axis=0).tolist()
    is_informative = rho1 + rho0 < 1 and not np.isclose(rho1 + rho0, 1)
    return g, (rho1, rho0) if is_informative else (0.0, 0.0)
