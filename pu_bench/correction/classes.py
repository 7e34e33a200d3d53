"""P(y | x, s), learnt from the checked rows as a departure from what the labels alone suggest.

The rows were drawn by x and s alone, so a model that is given both needs no sampling weights.

1. A Gaussian-process classifier, written as a logistic regression on a kernel's features, corrects
   the labels' log-odds smoothly. It sets them aside if the checked rows are likelier without them.
2. A forest learns from the checked rows alone, and so owes nothing to the labels.
3. Their log-odds are averaged, and the average is calibrated for each kind of row.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from pu_bench.arrays import Mask, Matrix, Rows, Scores
from pu_bench.correction.blend import FittedLearner
from pu_bench.correction.forest import fit_forest_to_classes
from pu_bench.correction.logistic import Logistic, fit_logistic
from pu_bench.correction.projection import Projected, Projection
from pu_bench.correction.rates import label_evidence
from pu_bench.correction.shares import IntervalEstimate
from pu_bench.correction.smoothers import Identity, Kernel, Smoother
from pu_bench.seeds import child_seed, stream

FOLDS, LANDMARKS = 5, 100
# How far, in log-odds, the truth may be expected to depart from the unchecked model.
LEVEL, SLOPE, SLOPE_BY_KIND = 2.0, 1.0, 0.5
CHOSEN_LEVEL = 5.0  # the same for rows that were not drawn, which may all be of one class
KERNEL_SPREADS = (0.0, 1.0, 2.0, 4.0, 8.0)  # the checked rows choose among these
TRUST = 3.0  # the log-odds that the labels are worth following, before any row is checked
FOREST_SHARE, HALF_SHARE_ROWS = 0.65, 30  # of the average. With that many rows it has half as much
MISFIT = 0.6  # in log-odds: how far the model's form may be off in any one part of a list

# Each term is a weight and a model of the features. Their weighted scores add up to log-odds.
Terms = list[tuple[float, FittedLearner]]


@dataclass(frozen=True)
class ClassModel:
    """P(y | x, s) for the training rows, which is σ(offset + inputs · weights)."""

    offset: Scores
    inputs: np.ndarray
    fitted: Logistic
    held_out: Scores  # the same, with each checked row's truth held out
    terms: Terms  # the part of its log-odds that the features give
    departure: Scores  # that part, for each training row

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


class _Guess(NamedTuple):
    """Log-odds for every training row, none of which has seen the row's own truth."""

    logits: Scores
    terms: Terms
    departure: Scores


def fit_classes(
    z: Scores, X: Matrix | None, s: Mask, checked: np.ndarray, chosen: Mask, seed: int
) -> ClassModel:
    """Regress the checked rows' classes on the labels' log-odds z, the label and any features X.

    To pick rows by their class shifts only the intercept of a logistic regression. So the `chosen`
    rows have intercepts of their own, which no other row's chance uses.
    """
    f = expit(z)
    e0, e1 = ((w @ s + s.mean()) / (w.sum() + 1) for w in (1 - f, f))
    score = (z - z.mean()) / max(z.std(), 1e-12)
    seen = stream(seed, "checked folds").permutation(np.flatnonzero(~np.isnan(checked)))
    regression = _Regression(
        np.column_stack([s, ~s, chosen & s, chosen & ~s, score, score * s, score * ~s]),
        np.array([LEVEL, LEVEL, CHOSEN_LEVEL, CHOSEN_LEVEL, SLOPE, SLOPE_BY_KIND, SLOPE_BY_KIND]),
        z + label_evidence(s, e0, e1),
        checked,
        seen,
    )
    guess = _Guess(regression.offset, [], np.zeros(len(s)))
    if X is not None:
        share = FOREST_SHARE * len(seen) / (len(seen) + HALF_SHARE_ROWS)
        guess = _average(_by_kernel(regression, X, seed), _by_forest(regression, X, seed), share)
    last = replace(regression, offset=guess.logits)
    fitted = last.fit(seen)
    held_out = expit(last.offset + last.held_out_sums(fitted))
    return ClassModel(last.offset, last.inputs, fitted, held_out, guess.terms, guess.departure)


@dataclass(frozen=True)
class _Regression:
    """y ~ σ(offset + inputs · w), where y is known on the `seen` rows, which are shuffled."""

    inputs: np.ndarray
    spreads: np.ndarray
    offset: Scores
    y: np.ndarray
    seen: Rows

    def fit(self, rows: Rows) -> Logistic:
        return fit_logistic(self.inputs[rows], self.y[rows], self.offset[rows], self.spreads)

    def held_out_sums(self, fitted: Logistic) -> Scores:
        """inputs · w, where a seen row's w is fitted to the other folds."""
        sums = self.inputs @ fitted.weights
        for fold in np.array_split(self.seen, min(FOLDS, len(self.seen))):
            sums[fold] = self.inputs[fold] @ self.fit(np.setdiff1d(self.seen, fold)).weights
        return sums


def _by_kernel(start: _Regression, X: Matrix, seed: int) -> _Guess:
    """The Gaussian process, whose kernel is a linear one plus an RBF.

    Its marginal likelihood chooses the spread, and whether to follow the labels.
    """
    seen, usual = start.seen, len(start.spreads)
    projection = Projection.of(X, child_seed(seed, "projection"))
    Z = projection.transform(X)
    kernel = Kernel.of(Z[seen], LANDMARKS, stream(seed, "checked landmarks"))
    size = float(np.sqrt(Z.var(axis=0).sum())) or 1.0  # so that a spread means the same on any data
    inputs = np.c_[start.inputs[seen], Z[seen] / size, kernel.transform(Z[seen])]
    rows, choices = np.arange(len(seen)), []
    for spread, follows in product(KERNEL_SPREADS, (1, 0)):
        spreads = np.r_[start.spreads, np.full(inputs.shape[1] - usual, spread)]
        choice = _Regression(inputs, spreads, follows * start.offset[seen], start.y[seen], rows)
        choices.append((choice.fit(rows), choice, follows))
    fitted, choice, follows = max(choices, key=lambda each: each[0].evidence + TRUST * each[2])

    of_start, of_line, of_kernel = np.split(fitted.weights, [usual, usual + Z.shape[1]])
    line, curve = Smoother(Identity(), of_line / size, 0.0), Smoother(kernel, of_kernel, 0.0)
    departure = line.scores(Z) + curve.scores(Z)
    logits = follows * start.offset + start.inputs @ of_start + departure
    logits[seen] = choice.offset + choice.held_out_sums(fitted)
    return _Guess(logits, [(1.0, Projected(projection, part)) for part in (line, curve)], departure)


def _by_forest(start: _Regression, X: Matrix, seed: int) -> _Guess:
    """The forest's log-odds, about their mean: it does not know how the rows were drawn."""
    y = start.y[start.seen] == 1
    if y.all() or not y.any():
        return _Guess(np.zeros(X.shape[0]), [], np.zeros(X.shape[0]))
    forest, out_of_bag = fit_forest_to_classes(X[start.seen], y, child_seed(seed, "checked forest"))
    scores = forest.scores(X)
    scores[start.seen] = out_of_bag
    return _Guess(scores - out_of_bag.mean(), [(1.0, forest)], scores)


def _average(first: _Guess, second: _Guess, share_of_second: float) -> _Guess:
    parts = (1 - share_of_second, first), (share_of_second, second)
    return _Guess(
        np.sum([share * guess.logits for share, guess in parts], axis=0),
        [(share * weight, term) for share, guess in parts for weight, term in guess.terms],
        np.sum([share * guess.departure for share, guess in parts], axis=0),
    )
