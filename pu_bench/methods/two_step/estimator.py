"""Any first step with any second."""

import warnings
from itertools import islice
from typing import Literal

import numpy as np
from sklearn.base import BaseEstimator

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import Count, Positive, Rate, Share
from pu_bench.errors import FallbackWarning
from pu_bench.methods.base import with_parameters
from pu_bench.methods.learners import WrapsLearner, make_learner
from pu_bench.methods.two_step import negatives
from pu_bench.methods.two_step.classifiers import best_round, successive_models
from pu_bench.methods.two_step.naive_bayes import expectation_maximization
from pu_bench.seeds import stream


@with_parameters
class TwoStep(WrapsLearner):
    """Finds reliable negatives among the unlabelled rows, then learns the labelled rows against them.

    Parameters
    ----------
    step1 : {"rocchio", "naive_bayes", "spy", "one_dnf"}
        How reliable negatives are found. `two_step.negatives` has a function for each.
    step2 : {"svm", "em", "svm_iterative", "svm_select"}
        How the classifier is learnt: `estimator` once; naive Bayes by expectation–maximisation
        (EM); `estimator` again and again, adding the rows that it calls negative; or the best
        of those rounds.
    smoothing : float
        What multinomial naive Bayes adds to each count.
    spy_share : float
        The share of labelled rows that "spy" hides among the unlabelled ones.
    spy_noise : float
        The share of those spies that may score below the threshold.
    em_rounds : int
        The most rounds of EM.
    svm_rounds : int
        The most rounds of the iterated `estimator`.

    Attributes
    ----------
    reliable_negatives_ : ndarray of int
        The row numbers that step 1 chose.
    used_fallback_ : bool
        Whether step 1 found none. It then warns, and takes the rows that it scores lowest: as
        many as are labelled, up to half of the unlabelled ones.
    model_ : classifier
        Step 2's result.

    References
    ----------
    Liu, Dai, Li, Lee and Yu (2003), Building text classifiers using positive and unlabeled
    examples. Li, A survey on positive and unlabelled learning, §2.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = TwoStep(step1="rocchio", step2="em", random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    step1: Literal["rocchio", "naive_bayes", "spy", "one_dnf"] = "rocchio"
    step2: Literal["svm", "em", "svm_iterative", "svm_select"] = "svm"
    smoothing: Positive = 0.1
    spy_share: Share = 0.15
    spy_noise: Rate = 0.15
    em_rounds: Count = 10
    svm_rounds: Count = 20

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        scores = self._step1_scores(X, s, seed)
        reliable = ~s & (scores < 0)
        self.used_fallback_ = not reliable.any()
        if self.used_fallback_:
            count = max(1, min(s.sum(), (~s).sum() // 2))
            reliable[np.argsort(np.where(s, np.inf, scores), kind="stable")[:count]] = True
            warnings.warn(
                f"{self.step1} found no reliable negative, so its lowest-scoring rows are used",
                FallbackWarning,
                stacklevel=3,
            )
        self.reliable_negatives_ = self._row_numbers(reliable)
        self.model_ = self._step2_model(X, s, reliable, seed)

    def _step1_scores(self, X: Matrix, s: Mask, seed: int) -> Scores:
        """Each row's score, which is below 0 if it is reliably negative."""
        weights, smoothing = self.training_weights, self.smoothing
        if self.step1 == "rocchio":
            return negatives.rocchio(X, s, weights)
        if self.step1 == "naive_bayes":
            return negatives.naive_bayes(X, s, smoothing, weights)
        if self.step1 == "one_dnf":
            return negatives.one_dnf(X, s, weights)
        spies = negatives.choose_spies(s, self.spy_share, stream(seed, "spies"))
        return negatives.spy(X, s, spies, self.spy_noise, smoothing, self.em_rounds, weights)

    def _step2_model(self, X: Matrix, s: Mask, reliable: Mask, seed: int) -> BaseEstimator:
        weights = self.training_weights
        if self.step2 == "em":
            return expectation_maximization(X, s, reliable, self.smoothing, self.em_rounds, weights)
        learner = make_learner(self.estimator, X, seed)
        rounds = 1 if self.step2 == "svm" else self.svm_rounds
        if self.step2 == "svm_select":
            rounds = best_round(learner, X, s, reliable, rounds, self.scenario, seed, weights)
        *_, last = islice(successive_models(learner, X, s, reliable, weights), rounds)
        return last

    def fit_summary(self) -> dict[str, float | str]:
        return {
            "two_step/reliable_negatives": len(self.reliable_negatives_),
            "two_step/used_fallback": int(self.used_fallback_),
        }
