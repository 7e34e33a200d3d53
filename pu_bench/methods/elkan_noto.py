"""Elkan and Noto (2008). If positives are labelled at random, P(s = 1 | x) = c·P(y = 1 | x)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator

from pu_bench.arrays import Mask, Matrix, Rows, Scores
from pu_bench.checks import Positive
from pu_bench.correction.folds import cross_fit, fit_copy
from pu_bench.data.weights import or_ones
from pu_bench.methods.base import with_parameters
from pu_bench.methods.learners import Learner, WrapsLearner, make_learner
from pu_bench.priors.scores import folds, platt
from pu_bench.scoring import ranking_scores


def unlabelled_posterior(logits: np.ndarray, c: float) -> np.ndarray:
    """w(x) = P(y = 1 | x, s = 0) = (1 − c)/c · g/(1 − g), at most 1, where g = P(s = 1 | x)."""
    return np.exp(np.minimum(logits - logit(c), 0))


def fit_soft(learner: BaseEstimator, X: Matrix, weights: np.ndarray, rows: Rows) -> BaseEstimator:
    """Fit with each of `rows` counted twice: as a positive and as a negative.

    `weights` has the shape (2, n), for those two classes.
    """
    is_negative, places = np.nonzero(weights[:, rows])
    twice = rows[places]
    return fit_copy(learner, X[twice], is_negative == 0, weights[is_negative, twice])


@dataclass(frozen=True)
class Calibrated:
    """A fitted learner whose scores Platt scaling turns into logits."""

    model: BaseEstimator
    slope: float
    intercept: float

    def decision_function(self, X: Matrix) -> Scores:
        return self.slope * ranking_scores(self.model, X) + self.intercept


@with_parameters
class _LabelModel(WrapsLearner):
    """Starts from g, a Platt-scaled `estimator` of labelled against unlabelled rows.

    Parameters
    ----------
    C : float or None
        The inverse penalty of `estimator`. None is 0.1 for "linear_svm", and leaves any other's.

    Attributes
    ----------
    label_frequency_ : float
        c, the share of positives that are labelled: the mean of g over held-out labelled rows.
    model_ : Calibrated
        The fitted `estimator`, with its scaling.
    """

    C: Positive | None = None

    def _learner(self, X: Matrix, seed: int) -> BaseEstimator:
        # The labels are noisy by design. At C = 1 the SVM fits that noise, and c comes out low.
        default = 0.1 if self.estimator == "linear_svm" else None
        return make_learner(self.estimator, X, seed, self.C or default)

    def _fit_labels(self, X: Matrix, s: Mask, learner: BaseEstimator, seed: int) -> np.ndarray:
        """Fit g and c, and return each row's held-out logit of g."""
        weights, w = self.training_weights, or_ones(self.training_weights, len(s))
        fit = partial(fit_copy, learner, X, s, weights)
        logits = self._fit_calibrated(fit, X, s, w * [s, ~s], seed)
        self.label_frequency_ = float(np.average(expit(logits[s]), weights=w[s]))
        return logits

    def _fit_calibrated(
        self,
        fit: Callable[[Rows], BaseEstimator],
        X: Matrix,
        s: Mask,
        weights: np.ndarray,
        seed: int,
    ) -> Scores:
        """Make `model_` by `fit`, with Platt's scaling, and return each row's held-out logit.

        `weights` are as in `fit_soft`. Folds are cut by row, so a row that counts twice is never
        on both sides of one.
        """
        held_out, _ = cross_fit(fit, ranking_scores, X, folds(s, seed))
        slope, intercept = platt(held_out, *weights)
        self.model_ = Calibrated(fit(np.arange(len(s))), slope, intercept)
        return slope * held_out + intercept


@with_parameters
class ElkanNoto(_LabelModel):
    """Learns g(x), the chance of a label, and rescales it: P(y = 1 | x) = min(1, g/c).

    c is the share of positives that are labelled, which it estimates. As published it needs no prior.

    References
    ----------
    Elkan and Noto (2008), Learning classifiers from only positive and unlabeled data.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = ElkanNoto(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    estimator: Learner = "logistic"

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        self._fit_labels(X, s, self._learner(X, seed), seed)

    def _scores(self, X: Matrix) -> Scores:
        # Logits of g, shifted to be 0 where the probability is one half. They never saturate.
        return self.model_.decision_function(X) - self._boundary()

    def _boundary(self) -> float:
        c = self.label_frequency_
        return float(logit(c / 2) if self.scenario == "single_set" else logit(c) - np.log(2))

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        logits, c = scores + self._boundary(), self.label_frequency_
        if self.scenario == "single_set":
            return np.minimum(expit(logits) / c, 1)
        return unlabelled_posterior(logits, c)  # the unlabelled rows are the population


@with_parameters
class WeightedElkanNoto(_LabelModel):
    """Learns g(x), the chance of a label, then refits with each unlabelled row counted twice.

    Such a row is a positive of weight w(x) = (1 − c)/c · g/(1 − g), and a negative of weight
    1 − w(x), where c is the share of positives that are labelled.

    References
    ----------
    Elkan and Noto (2008), Learning classifiers from only positive and unlabeled data.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = WeightedElkanNoto(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        learner = self._learner(X, seed)
        logits = self._fit_labels(X, s, learner, seed)
        # Kept below 1, so that the second fit has negatives even where g has learnt nothing.
        w = np.minimum(unlabelled_posterior(logits, self.label_frequency_), 0.999)
        weights = np.where(s, [[1], [0]], [w, 1 - w]) * or_ones(self.training_weights, len(s))
        if self.scenario == "case_control":  # the labelled rows must not add to the prior
            weights[0] *= weights[0, ~s].sum() / weights[0].sum()
        self._fit_calibrated(partial(fit_soft, learner, X, weights), X, s, weights, seed)
