"""Two methods for labels that favour the positives which look most positive.

There g(x) = P(s = 1 | x) ranks the rows as their class does. So both fit g, and they differ only in
how they turn it into a class. Under `balance="auto"` the prior does that, and the two agree.
"""

import numpy as np
from scipy.special import digamma, expit, log_expit, logit

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import Positive
from pu_bench.correction.folds import fit_copy
from pu_bench.methods.base import with_parameters
from pu_bench.methods.learners import Learner, WrapsLearner, learner_probability, make_learner
from pu_bench.scoring import ranking_scores

NEIGHBOURS, CANDIDATES = 3, 100


@with_parameters
class _FitsLabels(WrapsLearner):
    """Fits g, and scores a row by g's logit less a threshold.

    Parameters
    ----------
    C : float or None
        The inverse penalty of `estimator`. None leaves its own.

    Attributes
    ----------
    threshold_ : float
        The logit of g above which the published method calls a row positive.
    """

    estimator: Learner = "logistic"
    C: Positive | None = None

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        learner = make_learner(self.estimator, X, seed, self.C)
        self.model_ = fit_copy(learner, X, s, self.training_weights)
        self.threshold_ = self._threshold(self._logits(X), s)

    def _threshold(self, logits: Scores, s: Mask) -> float:
        raise NotImplementedError

    def _logits(self, X: Matrix) -> Scores:
        scores = ranking_scores(self.model_, X)
        if hasattr(self.model_, "decision_function"):
            return scores
        return np.asarray(logit(learner_probability(self.model_, scores).clip(1e-3, 1 - 1e-3)))

    def _scores(self, X: Matrix) -> Scores:
        return self._logits(X) - self.threshold_

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return np.asarray(expit(scores))


@with_parameters
class PGlin(_FitsLabels):
    """Takes the chance of a label to be proportional to that of the class, f.

    Then f = √(g / max g), where g is the chance that a row is labelled.

    References
    ----------
    Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022), Recovering the propensity score from
    biased positive unlabeled data.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = PGlin(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    def _threshold(self, logits: Scores, s: Mask) -> float:
        return float(logit(expit(logits.max()) / 4))  # where f is one half

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        log_ratio = log_expit(scores + self.threshold_) - log_expit(self.threshold_)
        return np.minimum(np.exp(log_ratio / 2) / 2, 1)


@with_parameters
class NTC(_FitsLabels):
    """Cuts the unlabelled rows' scores where the two sides tell most about the scores.

    As published, the cut lies near their median, so it suits classes of like size.

    References
    ----------
    Teisseyre, Martens, Bekker and Davis (2025), Learning from biased positive-unlabeled data via
    threshold calibration.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = NTC(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    def _threshold(self, logits: Scores, s: Mask) -> float:
        return most_informative_cut(np.sort(logits[~s]))


def most_informative_cut(z: Scores) -> float:
    """The threshold on sorted scores that has the greatest `information`.

    Examples
    --------
    >>> 49 < most_informative_cut(np.r_[0:50, 1000:1050].astype(float)) < 1000
    True
    """
    n, k = len(z), NEIGHBOURS
    if n < 4 * k:
        return float(np.median(z))
    # Only the 2k rows beside a cut can lower the information, so a very uneven cut cannot win.
    least = -digamma(n / 2) + 2 * k / n * (digamma(k) - digamma(n / 2 + k))
    sizes = np.arange(1, n // 2 + 1)
    fewest = max(int(sizes[np.argmax(_of_sizes(sizes, n) >= least)]) - 1, 1)
    cuts = np.linspace(z[fewest], z[n - fewest], CANDIDATES)
    values = [information(z, int(below)) for below in np.searchsorted(z, cuts, "right")]
    return float(cuts[np.argmax(values)])


def information(z: Scores, below: int) -> float:
    """The mutual information of sorted scores and their side of a cut, up to a constant (Ross 2014)."""
    n, k = len(z), NEIGHBOURS
    if min(below, n - below) <= k:
        return -np.inf
    crowding = 0.0
    for row in range(below - k, below + k):
        own = z[:below][-2 * k :] if row < below else z[below:][: 2 * k]
        reach = np.sort(np.abs(own - z[row]))[k]  # to its kth neighbour on its own side
        crowding += digamma(np.sum(np.abs(z - z[row]) <= reach) - 1) - digamma(k)
    return float(_of_sizes(below, n) - crowding / n)


def _of_sizes(below: int | np.ndarray, n: int) -> np.ndarray:
    """The part of the information that the sizes of the two sides fix."""
    return np.asarray(-(below * digamma(below) + (n - below) * digamma(n - below)) / n)
