"""The setting `balance`: keep a method's ranking, and answer for the real prior.

Where positives are rare or labels few, a method's own threshold is often far off. One that weighs
the two classes equally calls far too many rows positive, and one that does not may call none.
"""

import copy
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, Rows, Scores
from pu_bench.checks import Switch
from pu_bench.correction.calibration import Calibration, calibrate_to_prior
from pu_bench.correction.folds import cross_fit
from pu_bench.data.marks import population, require_rows
from pu_bench.data.weights import weights_of
from pu_bench.diagnostics import diagnosed_by_the_caller
from pu_bench.methods.base import UsesPrior, with_parameters
from pu_bench.priors.scores import folds

FEWEST_TO_HOLD_OUT = 6  # labelled rows, and unlabelled ones


@with_parameters
class Balanced(UsesPrior):
    """The base of the published methods. A subclass writes `_learn` in place of `_fit`.

    Parameters
    ----------
    balance : "auto" or bool
        What is done about rare positives and few labels. "auto" learns the ranking in a way that
        suits them, and then sets the threshold and the probabilities for the prior. True answers
        for a population that is half positive. False is the method as it was published.

    Attributes
    ----------
    calibration_ : Calibration or None
        The line that turns the method's own scores into log-odds. None if they are left as they are.
    """

    _trains_with_prior: ClassVar[bool] = False  # as published

    balance: Switch = "auto"

    @property
    def _calibrates(self) -> bool:
        return bool(self.balance)

    def unused_settings(self) -> set[str]:
        needs_prior = self._trains_with_prior or self._calibrates
        return super().unused_settings() | (set() if needs_prior else {"prior"})

    def _start_fit(
        self, X: FeaturesLike, y: LabelsLike, sample_weight: ArrayLike | None = None
    ) -> tuple[Matrix, Mask]:
        self.__dict__.pop("prior_", None)  # of an earlier fit
        self.calibration_: Calibration | None = None
        return super()._start_fit(X, y, sample_weight)

    def _require_prior(self, X: Matrix, s: Mask, seed: int) -> None:
        """Set `prior_`, unless learning has done so."""
        if hasattr(self, "prior_"):
            return
        if not self.prior:
            require_rows(s, 2, "estimating the prior, which prior= or balance=False would spare,")
        self._pu_data(X, s, seed)

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        """Fit the method itself."""
        raise NotImplementedError

    def _fit(self, X: Matrix, s: Mask, seed: int) -> None:
        self._learn(X, s, seed)
        if self._calibrates:
            self._require_prior(X, s, seed)
            self._calibrate(self._scores_like_new_rows(X, s, seed), s)

    @property
    def _is_linear(self) -> bool:
        """Whether any `estimator` that it has is one of our regularised linear models."""
        return getattr(self, "estimator", "logistic") in ("logistic", "linear_svm")

    def _scores_like_new_rows(self, X: Matrix, s: Mask, seed: int) -> Scores:
        """Scores of the training rows, on the scale that new rows will have.

        A regularised linear model's own will do. Any other learner may know its rows by heart.
        """
        return self._scores(X) if self._is_linear else self._held_out_scores(X, s, seed)

    def _held_out_scores(self, X: Matrix, s: Mask, seed: int, **settings: object) -> Scores:
        """Each row's score by a copy of the method, with these settings, that has not seen it."""
        if min(s.sum(), (~s).sum()) < FEWEST_TO_HOLD_OUT:
            return self._scores(X)

        def fit(train: Rows) -> Balanced:
            twin = copy.copy(self).set_params(prior=self.prior_, **settings)
            twin.sample_weight_ = weights_of(self.training_weights, train)
            twin._learn(X[train], s[train], seed)
            return twin

        with diagnosed_by_the_caller():
            return cross_fit(fit, type(self)._scores, X, folds(s, seed, most=3))[0]

    def _calibrate(self, scores: Scores, s: Mask) -> None:
        sample = population(s, self.scenario)
        line = calibrate_to_prior(scores, s, sample, self.prior_, self.training_weights)
        shift = 0 if self.balance == "auto" else float(logit(self.prior_))
        self.calibration_ = replace(line, intercept=line.intercept - shift)

    def _decisions(self, X: Matrix) -> Scores:
        calibration = getattr(self, "calibration_", None)
        return calibration.logits(self._scores(X)) if calibration else self._scores(X)

    def _class_probability(self, decisions: Scores) -> np.ndarray:
        is_calibrated = getattr(self, "calibration_", None)
        return expit(decisions) if is_calibrated else self._probability(decisions)
