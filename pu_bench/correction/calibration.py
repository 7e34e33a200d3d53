"""From a classifier's scores to probabilities of the true class, by a sigmoid.

`link` fits the sigmoid together with the prior π. Here it is fitted for a π that is given.

The probability is f = σ(slope·score + intercept). For any slope, the intercept follows from f having
the mean π in the population. The labels then say which slope is right: a labelled row is
(1 − η)·f/π + η·(1 − f)/(1 − π) times as likely to have its score as a row of the population is.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax

from pu_bench.arrays import Mask, RowWeights, Scores
from pu_bench.data.weights import effective_rows, or_ones

SURE = 5.0  # the logit past which probabilities approach 0 and 1 more slowly
SLOPES = np.geomspace(0.5, 64, 15)  # per standard deviation of the scores
NOISE_SHARES = np.linspace(0, 0.8, 9)  # η over its limit 1 − π
# Where the classes overlap so far that no row is likelier positive than not, the best guess is one
# class. The slope is kept steep enough to predict each class this often, relative to its size.
LEAST_CALLED = 0.5
# Scores are summed up by groups of rows, which are smallest at the two ends.
EDGES = np.r_[0, expit(np.linspace(-8, 8, 79)), 1]
GROUP_SHARES = np.diff(EDGES)
CERTAIN, BISECTIONS = 15.0, 11  # log-odds at which f is as good as 1, and steps of the search


@dataclass(frozen=True)
class Calibration:
    """The log-odds of the true class as a straight line in the score."""

    slope: float
    intercept: float

    @classmethod
    def uninformed(cls, scores: Scores, s: Mask) -> "Calibration":
        """For scores with no signal: every row gets about the labelled share."""
        slope = 0.01 / max(float(scores.std()), 1e-12)
        return cls(slope, float(logit(s.mean()) - slope * scores.mean()))

    def logits(self, scores: Scores) -> Scores:
        return self.slope * scores + self.intercept

    def probabilities(self, scores: Scores) -> Scores:
        """The probabilities, with the tails drawn in so that none rounds to 1 and all still rank."""
        z = self.logits(scores)
        excess = np.maximum(np.abs(z) - SURE, 0)
        return expit(np.sign(z) * (np.minimum(np.abs(z), SURE) + np.log1p(excess)))

    def with_mean(self, prior: float, scores: Scores) -> "Calibration":
        """Shifted until the mean probability of these scores is `prior`."""

        def excess(intercept: float) -> float:
            return float(replace(self, intercept=intercept).probabilities(scores).mean() - prior)

        reach = np.abs(self.slope * scores).max() + 1e6
        return replace(self, intercept=brentq(excess, -reach, reach))


def calibrate_to_prior(
    scores: Scores, labelled: Mask, population: Mask, prior: float, weights: RowWeights | None
) -> Calibration:
    """The rising line from scores to log-odds. `labelled` and `population` are P and U.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = rng.random(20_000) < 0.1
    >>> scores = rng.normal(size=20_000) + 3 * y  # the true log-odds are 3·score − 6.7
    >>> line = calibrate_to_prior(scores, y & (rng.random(20_000) < 0.5), y | ~y, 0.1, None)
    >>> round(line.slope), round(line.intercept)
    (3, -7)
    """
    scores, w = np.asarray(scores, float), or_ones(weights, len(scores))
    centre, spread = scores.mean(), scores.std() or 1.0
    standardised = (scores - centre) / spread
    on_p, on_u = (_groups(standardised[rows], w[rows]) for rows in (labelled, population))
    thresholds = _thresholds(SLOPES, on_u, prior)
    slope = max(
        _likeliest_slope(thresholds, on_p, prior, effective_rows(w[labelled])),
        _least_slope(thresholds, on_u, prior),
    )
    (threshold,) = _thresholds(np.array([slope]), on_u, prior)
    return Calibration(float(slope / spread), float(-slope * (threshold + centre / spread)))


def _likeliest_slope(
    thresholds: np.ndarray, on_p: np.ndarray, prior: float, labels: float
) -> float:
    """The geometric mean of `SLOPES`, weighted by how likely each makes the labelled rows' scores."""
    f = expit(SLOPES[:, None] * (on_p - thresholds[:, None]))
    noise_rates = (1 - prior) * NOISE_SHARES[:, None, None]
    ratios = (1 - noise_rates) * f / prior + noise_rates * (1 - f) / (1 - prior)
    log_likelihoods = labels * np.log(ratios + 1e-12) @ GROUP_SHARES  # by noise rate and slope
    return float(np.exp(softmax(log_likelihoods).sum(axis=0) @ np.log(SLOPES)))


def _least_slope(thresholds: np.ndarray, on_u: np.ndarray, prior: float) -> float:
    """The gentlest slope under which each class is predicted `LEAST_CALLED` times as often as it occurs."""
    called = 1 - np.interp(thresholds, on_u, (EDGES[:-1] + EDGES[1:]) / 2)
    ratios = np.maximum.accumulate(np.minimum(called / prior, (1 - called) / (1 - prior)))
    return float(np.exp(np.interp(LEAST_CALLED, ratios, np.log(SLOPES))))


def _groups(scores: Scores, w: RowWeights) -> np.ndarray:
    """The mean score of each group of rows, from the lowest group to the highest."""
    order = np.argsort(scores)
    ranks, sums = (np.r_[0, np.cumsum(part[order]) / w.sum()] for part in (w, w * scores))
    return np.diff(np.interp(EDGES, ranks, sums)) / GROUP_SHARES


def _thresholds(slopes: np.ndarray, on_u: np.ndarray, prior: float) -> np.ndarray:
    """For each slope, the score with f = ½ under which f has the mean π."""

    def excess(thresholds: np.ndarray) -> np.ndarray:
        return expit(slopes[:, None] * (on_u - thresholds[:, None])) @ GROUP_SHARES - prior

    low, width = on_u[0] - CERTAIN / slopes, on_u[-1] - on_u[0] + 2 * CERTAIN / slopes
    for _ in range(BISECTIONS):  # and then a straight line between the two ends
        width = width / 2
        low = low + width * (excess(low + width) > 0)
    above, below = excess(low), excess(low + width)
    return low + width * (above / (above - below + 1e-300)).clip(0, 1)
