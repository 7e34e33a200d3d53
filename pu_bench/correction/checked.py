"""Correct any model's log-odds, π and η with the true classes of a few rows.

1. The checked rows teach P(y | x, s): see `classes`.
2. That fills in a soft class for every training row, and P(y | x) is fitted to those.
3. If the rows were drawn evenly, its cross-fitted guesses also sharpen the share of positives among
   each kind of row: see `shares`.
"""

from dataclasses import dataclass

import numpy as np

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import Scenario
from pu_bench.correction.classes import ClassModel, Terms, fit_classes
from pu_bench.correction.logistic import fit_logistic
from pu_bench.correction.rates import TINY, NoiseEstimate
from pu_bench.correction.shares import IntervalEstimate, share_of_positives, weighted_sum, wilson
from pu_bench.data.marks import population
from pu_bench.errors import InputError

SURE = 3.0  # log-odds past this are drawn in: a model that is sure can still be wrong
# How far the last step may move the slope, the intercept and the weight of the features' terms.
FINAL_SPREADS = np.array([10.0, 10.0, 1.0])


@dataclass(frozen=True)
class Adjustment:
    """What the checked rows change in a model's log-odds."""

    slope: float
    intercept: float
    terms: Terms

    def logits(self, logits: Scores, X: Matrix | None) -> Scores:
        """The corrected log-odds of new rows, from the model that gave the held-out ones."""
        corrected = self.slope * _drawn_in(logits) + self.intercept
        for weight, term in self.terms:
            if X is None:
                raise InputError("the correction was fitted with numeric features, and needs them")
            corrected = corrected + weight * term.scores(X)
        return corrected


@dataclass(frozen=True)
class Correction:
    """All that is learnt from the checked rows."""

    adjustment: Adjustment
    classes: ClassModel
    positive: Scores  # each training row's chance given its label, or its truth if it was checked


def fit_correction(
    logits: Scores,
    X: Matrix | None,
    s: Mask,
    checked: np.ndarray,
    scenario: Scenario,
    seed: int,
    chosen: Mask | None = None,
) -> Correction:
    """Fit the correction to held-out log-odds of the true class. `checked` has 1, 0 or NaN.

    `chosen` marks the checked rows that a person picked, perhaps knowing their class.
    """
    z = _drawn_in(logits)
    classes = fit_classes(z, X, s, checked, np.zeros_like(s) if chosen is None else chosen, seed)
    positive = np.where(np.isnan(checked), classes.chances, checked)

    rows = population(s, scenario)
    inputs = np.c_[z, np.ones(len(z)), classes.departure][rows]
    fitted = fit_logistic(inputs, positive[rows], classes.departure[rows], FINAL_SPREADS)
    slope, intercept, stretch = fitted.weights.tolist()
    terms = [((1 + stretch) * weight, term) for weight, term in classes.terms]
    return Correction(Adjustment(slope, intercept, terms), classes, positive)


def _drawn_in(logits: Scores) -> Scores:
    """Shrink log-odds past `SURE`, so that they grow only as a logarithm."""
    return SURE * np.arcsinh(np.clip(np.asarray(logits, float), -1e3, 1e3) / SURE)


def estimate_from_checked(
    correction: Correction, s: Mask, checked: np.ndarray, scenario: Scenario
) -> NoiseEstimate:
    """Estimate π and η, if the checked rows are an even sample of the labelled rows and of the rest.

    η is that of these very labels. π is the population's, of which the rows are a sample.
    """
    guesses = correction.classes.held_out
    right, hidden = (share_of_positives(checked[kind], guesses[kind]) for kind in (s, ~s))
    rows = population(s, scenario)
    m = float(s[rows].mean())
    among_rows = weighted_sum([right, hidden], [m, 1 - m])
    sampled = wilson(among_rows.value, int(rows.sum()))
    by_chance = IntervalEstimate(*np.subtract(sampled, among_rows.value))
    prior = weighted_sum([among_rows, by_chance], [1, 1])
    value = float(np.clip(prior.value, TINY, 1 - TINY))  # so that it has log-odds
    around = min(prior.low, value), max(prior.high, value)
    rates = 1 - right.high, 1 - right.low
    return NoiseEstimate(value, around, 1 - right.value, rates, True, around[1], around, rates)
