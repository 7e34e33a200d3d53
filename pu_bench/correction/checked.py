"""Correct any model's log-odds, π and η with the true classes of a few rows.

1. The checked rows teach P(y | x, s), as a departure from what the unchecked model believes. They
   were drawn by x and s alone, so a model that is given both needs no sampling weights.
2. It fills in a soft class for every training row, and P(y | x) is fitted to those.
3. If the rows were drawn evenly, its cross-fitted guesses also sharpen the share of positives among
   each kind of row: see `shares`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pu_bench.arrays import Mask, Matrix, Rows, Scores
from pu_bench.checks import Scenario
from pu_bench.correction.projection import Projection
from pu_bench.correction.rates import TINY, NoiseEstimate, label_evidence
from pu_bench.correction.shares import IntervalEstimate, share_of_positives, weighted_sum, wilson
from pu_bench.data.marks import population
from pu_bench.errors import InputError
from pu_bench.seeds import child_seed, stream

FOLDS = 5
SURE = 3.0  # log-odds past this are drawn in: a model that is sure can still be wrong
# How far, in log-odds, the truth may be expected to depart from the unchecked model.
LEVEL, SLOPE, SLOPE_BY_KIND = 2.0, 1.0, 0.5
CHOSEN_LEVEL = 5.0  # the same for rows that were not drawn, which may all be of one class
FEATURE_SPREADS = (0.0, 1.0, 2.0, 4.0, 8.0)  # the checked rows choose among these
MISFIT = 0.6  # in log-odds: how far the model's form may be off in any one part of a list
# The last step has every row to learn from, and so needs less restraint.
FREE, LEAST_FINAL_SPREAD = 10.0, 2.0


@dataclass(frozen=True)
class Adjustment:
    """What the checked rows change in a model's log-odds."""

    slope: float
    intercept: float
    weights: np.ndarray | None  # of the features

    def logits(self, logits: Scores, X: Matrix | None) -> Scores:
        """The corrected log-odds of new rows, from the model that gave the held-out ones."""
        corrected = self.slope * _drawn_in(logits) + self.intercept
        if self.weights is None:
            return corrected
        if X is None:
            raise InputError("the correction was fitted with numeric features, and needs them")
        return np.asarray(corrected + X @ self.weights)


class Logistic(NamedTuple):
    """A fitted logistic regression, by Laplace's approximation."""

    weights: np.ndarray
    covariance: np.ndarray  # of the weights
    evidence: float  # the log of the marginal likelihood


@dataclass(frozen=True)
class ClassModel:
    """P(y | x, s) for the training rows, which is σ(offset + inputs · weights)."""

    offset: Scores
    inputs: np.ndarray
    fitted: Logistic
    held_out: Scores  # the same, with each checked row's truth held out
    feature_spread: float

    @property
    def chances(self) -> Scores:
        return np.asarray(expit(self.offset + self.inputs @ self.fitted.weights))

    def positives_among(self, rows: Rows, rng: np.random.Generator) -> IntervalEstimate:
        """How many of these unchecked rows are positive, with the doubt about the model."""
        offset, inputs, (mean, covariance, _) = self.offset[rows], self.inputs[rows], self.fitted
        plausible = rng.multivariate_normal(mean, covariance, 1000, check_valid="ignore")
        misfit = rng.normal(0, MISFIT, (len(plausible), 1))
        counts = rng.binomial(1, expit(offset + plausible @ inputs.T + misfit)).sum(axis=1)
        value, (low, high) = (
            expit(offset + inputs @ mean).sum(),
            np.quantile(counts, [0.025, 0.975]),
        )
        return IntervalEstimate(float(value), float(min(low, value)), float(max(high, value)))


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
    projection = None if X is None else _projection(X, seed)
    Z = np.zeros((len(s), 0)) if projection is None or X is None else projection.transform(X)
    classes = _fit_classes(z, Z, s, checked, np.zeros_like(s) if chosen is None else chosen, seed)
    positive = np.where(np.isnan(checked), classes.chances, checked)

    # The score is fitted before the features. Together they could undo its being held out.
    rows = population(s, scenario)
    z, Z, y = z[rows], Z[rows], positive[rows]
    ones, weights = np.ones(len(y)), None
    slope, intercept = fit_logistic(np.c_[z, ones], y, np.zeros(len(y)), np.full(2, FREE)).weights
    if projection is not None:
        spreads = np.r_[FREE, [max(classes.feature_spread, LEAST_FINAL_SPREAD)] * Z.shape[1]]
        w = fit_logistic(np.c_[ones, Z], y, slope * z + intercept, spreads).weights
        weights, intercept = projection.axes @ w[1:], intercept + w[0] - projection.centre @ w[1:]
    return Correction(Adjustment(float(slope), float(intercept), weights), classes, positive)


def _drawn_in(logits: Scores) -> Scores:
    """Shrink log-odds past `SURE`, so that they grow only as a logarithm."""
    return SURE * np.arcsinh(np.clip(np.asarray(logits, float), -1e3, 1e3) / SURE)


def _projection(X: Matrix, seed: int) -> Projection:
    """A projection whose variances sum to 1, so that the spreads mean the same on any data."""
    found = Projection.of(X, child_seed(seed, "projection"))
    size = float(np.sqrt(found.transform(X).var(axis=0).sum()))
    size = size if size > 1e-12 else np.inf
    return Projection(found.centre / size, found.axes / size)


def _fit_classes(
    z: Scores, Z: np.ndarray, s: Mask, checked: np.ndarray, chosen: Mask, seed: int
) -> ClassModel:
    """Regress the checked rows' classes on the score, the label and the features.

    To pick rows by their class shifts only the intercept of a logistic regression. So the `chosen`
    rows have intercepts of their own, which no other row's chance uses.
    """
    f = expit(z)
    e0, e1 = ((w @ s + s.mean()) / (w.sum() + 1) for w in (1 - f, f))
    offset = z + label_evidence(s, e0, e1)
    score = (z - z.mean()) / max(z.std(), 1e-12)
    A = np.column_stack([s, ~s, chosen & s, chosen & ~s, score, score * s, score * ~s, Z])
    usual = [LEVEL, LEVEL, CHOSEN_LEVEL, CHOSEN_LEVEL, SLOPE, SLOPE_BY_KIND, SLOPE_BY_KIND]

    def fit(rows: Rows, spread: float) -> Logistic:
        spreads = np.r_[usual, [spread] * Z.shape[1]]
        return fit_logistic(A[rows], checked[rows], offset[rows], spreads)

    seen = stream(seed, "checked folds").permutation(np.flatnonzero(~np.isnan(checked)))
    fits = {spread: fit(seen, spread) for spread in FEATURE_SPREADS}
    spread = max(fits, key=lambda spread: fits[spread].evidence)
    folds = np.array_split(seen, min(FOLDS, len(seen)))
    by_fold = [expit(offset + A @ fit(np.setdiff1d(seen, fold), spread).weights) for fold in folds]
    held_out = np.mean(by_fold, axis=0)
    for fold, guesses in zip(folds, by_fold, strict=True):
        held_out[fold] = guesses[fold]
    return ClassModel(offset, A, fits[spread], held_out, spread)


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


def fit_logistic(A: np.ndarray, y: np.ndarray, offset: np.ndarray, spreads: np.ndarray) -> Logistic:
    """The likeliest w in y ~ sigmoid(offset + Aw), where each w is normal with its own spread.

    scikit-learn's logistic regression takes neither an offset nor soft targets.
    """
    A, w = A * spreads, np.zeros(A.shape[1])

    def loss(w: np.ndarray) -> float:
        z = offset + A @ w
        return float(np.logaddexp(0, z).sum() - y @ z + w @ w / 2)

    for _ in range(50):  # Newton's method
        p = expit(offset + A @ w)
        slope = A.T @ (p - y) + w
        curvature = (A.T * (p * (1 - p))) @ A + np.eye(len(w))
        step, before = np.linalg.solve(curvature, slope), loss(w)
        if step @ slope < 1e-6:
            break
        while loss(w - step) > before:
            step /= 2
        w = w - step
    evidence = -loss(w) - float(np.linalg.slogdet(curvature)[1]) / 2
    return Logistic(w * spreads, np.linalg.inv(curvature) * np.outer(spreads, spreads), evidence)
