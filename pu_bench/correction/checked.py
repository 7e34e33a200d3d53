"""Correct any model's log-odds, π and η with the true classes of a few random rows.

1. The checked rows teach P(y | x, s), as a departure from what the unchecked model believes. They
   were drawn at random given s, so a model that is given s needs no sampling weights.
2. Its cross-fitted guesses sharpen the share of positives among each kind of row: see `shares`.
3. It fills in a soft class for every training row, and P(y | x) is fitted to those.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pu_bench.arrays import Mask, Matrix, Scores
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
FEATURE_SPREADS = (0.0, 1.0, 2.0, 4.0, 8.0)  # the checked rows choose among these
# The last step has every row to learn from, and so needs less restraint.
FREE, LEAST_FINAL_SPREAD = 10.0, 2.0


@dataclass(frozen=True)
class Adjustment:
    """What the checked rows change."""

    estimate: NoiseEstimate
    wrong_label_probability: np.ndarray  # NaN for an unlabelled row
    slope: float
    intercept: float
    weights: np.ndarray | None  # of the features
    positive: np.ndarray | None = None  # each training row's chance, given its label too
    unlabelled_share: tuple[float, ...] = ()  # of positives, then the ends of its interval

    def logits(self, logits: Scores, X: Matrix | None) -> Scores:
        """The corrected log-odds of new rows, from the model that gave the held-out ones."""
        corrected = self.slope * _drawn_in(logits) + self.intercept
        if self.weights is None:
            return corrected
        if X is None:
            raise InputError("the correction was fitted with numeric features, and needs them")
        return np.asarray(corrected + X @ self.weights)


def fit_adjustment(
    logits: Scores, X: Matrix | None, s: Mask, checked: np.ndarray, scenario: Scenario, seed: int
) -> Adjustment:
    """Fit the correction to held-out log-odds of the true class. `checked` has 1, 0 or NaN."""
    z = _drawn_in(logits)
    projection = None if X is None else _projection(X, seed)
    Z = np.zeros((len(s), 0)) if projection is None or X is None else projection.transform(X)
    guesses, held_out, spread = _guess_classes(z, Z, s, checked, seed)
    classes = np.where(np.isnan(checked), guesses, checked)

    # The score is fitted before the features. Together they could undo its being held out.
    rows = population(s, scenario)
    z, Z, y = z[rows], Z[rows], classes[rows]
    ones, weights = np.ones(len(y)), None
    (slope, intercept), _ = fit_logistic(np.c_[z, ones], y, np.zeros(len(y)), np.full(2, FREE))
    if projection is not None:
        spreads = np.r_[FREE, [max(spread, LEAST_FINAL_SPREAD)] * Z.shape[1]]
        w, _ = fit_logistic(np.c_[ones, Z], y, slope * z + intercept, spreads)
        weights, intercept = projection.axes @ w[1:], intercept + w[0] - projection.centre @ w[1:]
    right, hidden = (share_of_positives(checked[kind], held_out[kind]) for kind in (s, ~s))
    estimate, wrong = _estimate(right, hidden, s, scenario), np.where(s, 1 - classes, np.nan)
    line = float(slope), float(intercept)
    return Adjustment(estimate, wrong, *line, weights, classes, tuple(hidden))


def _drawn_in(logits: Scores) -> Scores:
    """Shrink log-odds past `SURE`, so that they grow only as a logarithm."""
    return SURE * np.arcsinh(np.clip(np.asarray(logits, float), -1e3, 1e3) / SURE)


def _projection(X: Matrix, seed: int) -> Projection:
    """A projection whose variances sum to 1, so that the spreads mean the same on any data."""
    found = Projection.of(X, child_seed(seed, "projection"))
    size = float(np.sqrt(found.transform(X).var(axis=0).sum()))
    size = size if size > 1e-12 else np.inf
    return Projection(found.centre / size, found.axes / size)


def _guess_classes(
    z: Scores, Z: np.ndarray, s: Mask, checked: np.ndarray, seed: int
) -> tuple[Scores, Scores, float]:
    """P(y | x, s); the same with each checked row's truth held out; and the features' spread."""
    f = expit(z)
    e0, e1 = ((w @ s + s.mean()) / (w.sum() + 1) for w in (1 - f, f))
    offset = z + label_evidence(s, e0, e1)
    score = (z - z.mean()) / max(z.std(), 1e-12)
    A = np.column_stack([s, ~s, score, score * s, score * ~s, Z])

    def fit(rows: np.ndarray, spread: float) -> tuple[np.ndarray, float]:
        spreads = np.r_[LEVEL, LEVEL, SLOPE, SLOPE_BY_KIND, SLOPE_BY_KIND, [spread] * Z.shape[1]]
        return fit_logistic(A[rows], checked[rows], offset[rows], spreads)

    seen = stream(seed, "checked folds").permutation(np.flatnonzero(~np.isnan(checked)))
    fits = {spread: fit(seen, spread) for spread in FEATURE_SPREADS}
    spread = max(fits, key=lambda spread: fits[spread][1])
    folds = np.array_split(seen, min(FOLDS, len(seen)))
    by_fold = [expit(offset + A @ fit(np.setdiff1d(seen, fold), spread)[0]) for fold in folds]
    held_out = np.mean(by_fold, axis=0)
    for fold, guesses in zip(folds, by_fold, strict=True):
        held_out[fold] = guesses[fold]
    return expit(offset + A @ fits[spread][0]), held_out, spread


def _estimate(
    right: IntervalEstimate, hidden: IntervalEstimate, s: Mask, scenario: Scenario
) -> NoiseEstimate:
    """Estimate π and η from the shares of positives among the labelled rows and the others.

    η is that of these very labels. π is the population's, of which the rows are a sample.
    """
    rows = population(s, scenario)
    m = float(s[rows].mean())
    among_rows = weighted_sum([right, hidden], [m, 1 - m])
    sampled = wilson(among_rows.value, int(rows.sum()))
    by_chance = IntervalEstimate(*np.subtract(sampled, among_rows.value))
    prior = weighted_sum([among_rows, by_chance], [1, 1])
    value = float(np.clip(prior.value, TINY, 1 - TINY))  # so that it has log-odds
    around = min(prior.low, value), max(prior.high, value)
    return NoiseEstimate(value, around, 1 - right.value, (1 - right.high, 1 - right.low), True)


def fit_logistic(
    A: np.ndarray, y: np.ndarray, offset: np.ndarray, spreads: np.ndarray
) -> tuple[np.ndarray, float]:
    """The likeliest w in y ~ sigmoid(offset + Aw), where each w is normal with its own spread.

    Also the log of the evidence for those spreads, by Laplace's approximation. scikit-learn's
    logistic regression takes neither an offset nor soft targets.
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
    return w * spreads, -loss(w) - float(np.linalg.slogdet(curvature)[1]) / 2
