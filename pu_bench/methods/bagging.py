"""Bagging (Mordelet and Vert 2014)."""

import numpy as np

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import Count, Positive
from pu_bench.correction.folds import fit_copy
from pu_bench.data.matrices import total_variance
from pu_bench.data.weights import weights_of
from pu_bench.methods.base import with_parameters
from pu_bench.methods.learners import (
    WrapsLearner,
    learner_probability,
    make_learner,
)
from pu_bench.scoring import ranking_scores
from pu_bench.seeds import stream


@with_parameters
class Bagging(WrapsLearner):
    """The mean score of classifiers that each learn the labelled rows against as many random others.

    Parameters
    ----------
    n_estimators : int
        The number of classifiers.
    C : float or None
        The inverse penalty of `estimator`. None is 1 over the features' total variance for
        "linear_svm" and "logistic", and leaves any other's.

    Attributes
    ----------
    models_ : list of classifiers
        The fitted copies of `estimator`.

    References
    ----------
    Mordelet and Vert (2014), A bagging SVM to learn from positive and unlabeled examples.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = Bagging(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    n_estimators: Count = 15
    C: Positive | None = None

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        rng, self.models_ = stream(seed, "bagging"), []
        C = self.C or (1 / total_variance(X) if self._is_linear else None)
        # The unlabelled rows are drawn by their weights, and the labelled ones carry theirs.
        of_p, of_u = weights_of(self.training_weights, s), weights_of(self.training_weights, ~s)
        chances = None if of_u is None else of_u / of_u.sum()
        weights = None if of_p is None else np.r_[of_p / of_p.mean(), np.ones(s.sum())]
        for _ in range(self.n_estimators):
            learner = make_learner(self.estimator, X, int(rng.integers(2**31)), C)
            rows = np.r_[np.flatnonzero(s), rng.choice(np.flatnonzero(~s), s.sum(), p=chances)]
            self.models_.append(fit_copy(learner, X[rows], s[rows], weights))

    def _scores(self, X: Matrix) -> Scores:
        return np.mean([ranking_scores(model, X) for model in self.models_], axis=0)

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return learner_probability(self.models_[0], scores)
