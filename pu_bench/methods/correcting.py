"""What the methods that estimate the noise and correct for it share. `correction/` has the model."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, Rows, RowWeights, Scores
from pu_bench.checks import Scenario
from pu_bench.correction.checked import Adjustment, estimate_from_checked, fit_correction
from pu_bench.correction.estimate import NO_SIGNAL, Fitted, population_prior, summarise
from pu_bench.correction.folds import without_copies
from pu_bench.correction.rates import TINY, Interval, chance_label_is_wrong
from pu_bench.data.checked import read_checked
from pu_bench.data.weights import as_evidence
from pu_bench.errors import InputError, NoSignalWarning
from pu_bench.methods.base import PUClassifier, with_parameters
from pu_bench.seeds import as_seed


@with_parameters
class Correcting(PUClassifier):
    """The base of the methods that correct for wrong labels. A subclass writes `_fit_model`.

    From X and s alone, an error that looks like a positive is not counted. Only checked rows can
    show those.

    Parameters
    ----------
    scenario : {"single_set", "case_control"}
        Whether all rows are a sample of the population, or only the unlabelled ones.

    Attributes
    ----------
    prior_, noise_rate_ : float
        The best guesses of π, the share of positives in the population, and of η, the share of
        labelled rows that are negative. They are numbers even where the labels show no signal.
    prior_interval_, noise_rate_interval_ : (float, float)
        The 95% intervals of π and η, from checked rows. With none they are (0, 1).
    estimate_ : NoiseEstimate
        The same, with what the labels alone allow: an upper bound on π, and ranges under stronger
        assumptions. Its guesses are NaN if the labels show no signal.
    chosen_ : str
        The learner with the most weight.
    held_out_logits_ : ndarray of shape (n,)
        Each training row's log-odds of being positive, from a fit that did not see its label, and
        before any correction by checked rows.
    wrong_label_probability_ : ndarray of shape (n,)
        The chance that each labelled training row is negative. It is NaN for an unlabelled one.
    """

    scenario: Scenario = "single_set"

    def _fit_model(
        self, X: Matrix, s: Mask, seed: int, weights: RowWeights | None
    ) -> tuple[Fitted, Scores]:
        """The model of the true class, and each row's held-out logit."""
        raise NotImplementedError

    def fit(  # type: ignore[override]
        self,
        X: FeaturesLike,
        y: LabelsLike,
        checked: LabelsLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from labelled and unlabelled rows, of which some labels may be wrong.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n, d)
            The features, in any units. They may hold categories, and NaN for an empty cell.
        y : array of shape (n,)
            1 or True where a row is labelled, and 0, -1 or False elsewhere.
        checked : array of shape (n,) or None, default=None
            The true class, 1 or 0, of rows drawn by `pu_bench.rows_to_check`, and NaN elsewhere.
        sample_weight : array of shape (n,) or None, default=None
            How much of the population each row stands for. It cannot be given with `checked`.

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._fit_and_correct(X, y, checked, sample_weight)

    def _fit_and_correct(
        self, X: FeaturesLike, y: LabelsLike, checked: Any, sample_weight: Any, **further: Any
    ) -> Self:
        """Call `_fit` with any `further` arguments, and correct its result by any checked rows."""
        rows, s = self._start_fit(X, y, sample_weight)
        truth, seed = read_checked(checked, len(self._for_every_row(s))), as_seed(self.random_state)
        if truth is not None and self.sample_weight_ is not None:
            raise InputError(
                "give sample_weight or checked, not both: the intervals from checked rows hold for "
                "rows of equal weight"
            )
        self._fit(rows, s, seed, **further)
        if truth is not None:
            logits, numbers = self.held_out_logits_, self._numbers(rows)
            found = fit_correction(logits, numbers, s, truth, self.scenario, seed)
            self.adjustment_: Adjustment | None = found.adjustment
            self.estimate_ = estimate_from_checked(found, s, truth, self.scenario)
            self.prior_, self.noise_rate_ = self.estimate_.prior, self.estimate_.noise_rate
            self.wrong_label_probability_ = np.where(s, 1 - found.positive, np.nan)
        self._warn_of_faults(rows, s)
        return self

    def _fit(self, X: Matrix, s: Mask, seed: int) -> None:
        kept, places, weights = without_copies(X, s, self.training_weights)
        model, held_out = self._fit_model(X[kept], s[kept], seed, weights)
        self._keep(model, held_out[places], s, kept, weights)

    def _keep(
        self, model: Fitted, held_out: Scores, s: Mask, kept: Rows, weights: RowWeights | None
    ) -> None:
        """Set the fitted attributes. The model learnt from the `kept` rows, which have `weights`."""
        self.model_, self.adjustment_ = model, None
        self.held_out_logits_ = self._for_every_row(held_out)
        self.estimate_ = summarise(model, held_out[kept], s[kept], self.scenario, weights)
        rates = model.prior, model.noise_rate
        self.prior_ = population_prior(*rates, s[kept], self.scenario, weights)
        self.noise_rate_ = model.noise_rate
        self.chosen_ = max(model.shares, key=model.shares.__getitem__)
        wrong = chance_label_is_wrong(held_out, s, *rates, as_evidence(self.training_weights, s))
        self.wrong_label_probability_ = self._for_every_row(np.where(s, wrong, np.nan))

    def _warn_of_faults(self, X: Matrix, s: Mask) -> None:
        if not self.estimate_.estimable:
            warnings.warn(NO_SIGNAL, NoSignalWarning, stacklevel=4)
        super()._warn_of_faults(X, s)

    def _numbers(self, X: Matrix) -> Matrix | None:
        """The features that checked rows may be regressed on."""
        return X

    @property
    def prior_interval_(self) -> Interval:
        return self.estimate_.prior_interval

    @property
    def noise_rate_interval_(self) -> Interval:
        return self.estimate_.noise_rate_interval

    def _scores(self, X: Matrix) -> Scores:
        logits = self.model_.logits(X)
        if adjustment := self.adjustment_:
            return adjustment.logits(logits, self._numbers(X))
        # Under case_control the training rows hold more positives than the population does.
        return logits + logit(self.prior_) - logit(np.clip(self.model_.prior, TINY, 1 - TINY))

    def fit_summary(self) -> dict[str, float | str]:
        return {
            "chosen_model": self.chosen_,
            "prior/used": self.prior_,
            "prior/low": self.estimate_.prior_range_if_pure[0],
            "prior/high": self.estimate_.prior_range_if_pure[1],
            "prior/at_most": self.estimate_.prior_at_most,
            "noise/estimated": self.noise_rate_,
            "noise/low": self.estimate_.noise_rate_range_if_pure[0],
            "noise/high": self.estimate_.noise_rate_range_if_pure[1],
            "noise/evidence": self.model_.gain,
        }
