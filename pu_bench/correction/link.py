"""Fit the link, f = σ(slope·(g − threshold)), together with π and η.

As in a generalised linear model, the link is the curve from a score g to a probability f.
The labelled share of the lowest-scoring rows shows e₀, and that of the highest e₁. The three
unknowns are few enough to weigh on a grid, which also gives their intervals.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from pu_bench.arrays import RowWeights
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.rates import (
    Interval,
    NoiseEstimate,
    label_gain,
    label_probability,
    label_rates,
)
from pu_bench.data.weights import or_ones

BINS = 80
# The threshold's rank as a logit, and η over its limit 1 − π.
WHOLE_GRID = np.array([[-5.0, 6.0], [0.0, 1.0]])
STEPS = 21
PLAUSIBLE = 1.92  # the drop in log-likelihood at the ends of a 95% interval
# A model is wrong too, and most where it is unsure. These widen the intervals for π and η by a share
# of its own expected errors, among all rows and among the positives.
PRIOR_DOUBT, NOISE_DOUBT = 0.4, 0.15


@dataclass(frozen=True)
class Curves:
    """Which links are believed in before any label is seen."""

    slopes: np.ndarray  # per standard deviation of g
    pure: float  # the least logit of the tenth of each class that lies furthest from the other
    past_half: float = np.inf  # how far past one half π and η are each expected to reach
    favours_rare: bool = False  # whether a π of 1 to 2% is as likely as one of 10 to 20%


# A smoother's scores level off, so a gentle slope would leave no region where a class is pure.
STEEP = Curves(np.geomspace(2.5, 40, 7), pure=2.5)
# Scores that are logits already say how far the classes overlap. Where they say little, it is
# likelier that positives are the minority, and that most labels are right.
GENTLE = Curves(np.geomspace(1.5, 40, 8), pure=1.0, past_half=0.05)
# For π alone. A steep link takes the negatives that lie nearest to rare positives for positives too.
FOR_PRIOR = Curves(GENTLE.slopes, GENTLE.pure, favours_rare=True)


@dataclass(frozen=True)
class Link:
    """The curve's two numbers, and the rates under which it explains the labels."""

    slope: float
    threshold: float
    prior: float
    noise_rate: float
    gain: float  # the labels' log marginal likelihood, over a constant's
    prior_interval: Interval
    noise_interval: Interval
    thresholds: tuple[float, ...] = ()  # nine that are equally plausible, for `averaged_logits`

    @property
    def calibration(self) -> Calibration:
        return Calibration(self.slope, -self.slope * self.threshold)

    def averaged_logits(self, scores: np.ndarray) -> np.ndarray:
        """The log-odds of the mean probability over all the plausible thresholds, and so rates."""
        z = self.slope * (scores[:, None] - np.array(self.thresholds))
        return np.asarray(logsumexp(log_expit(z), axis=1) - logsumexp(log_expit(-z), axis=1))

    def intervals_around(self, prior: float, noise_rate: float) -> tuple[Interval, Interval]:
        """The intervals for π and η, stretched to hold these estimates."""
        (a, b), (c, d) = self.prior_interval, self.noise_interval
        return (min(a, prior), max(b, prior)), (min(c, noise_rate), max(d, noise_rate))

    @property
    def estimate(self) -> NoiseEstimate:
        priors, rates = self.intervals_around(self.prior, self.noise_rate)
        return NoiseEstimate(self.prior, priors, self.noise_rate, rates, estimable=True)


def fit_link(
    scores: np.ndarray,
    s: np.ndarray,
    known: tuple[float, float] | None,
    curves: Curves = STEEP,
    weights: RowWeights | None = None,
) -> Link:
    """Higher scores mean more positive. `known` is (π, η), if they are given."""
    w = or_ones(weights, len(s))
    rows, m = w.sum(), float(np.average(s, weights=w))
    slopes = curves.slopes / max(scores.std(), 1e-12)
    centres, labelled, unlabelled = _binned(scores, s, w)
    # Between the bins' middle ranks, so that a threshold can fall in the gap between tied scores.
    middles = (np.cumsum(labelled + unlabelled) - (labelled + unlabelled) / 2) / rows
    window = WHOLE_GRID
    for _ in range(3):  # each pass zooms in on what the last one left plausible
        ranks, shares = np.linspace(window[:, 0], window[:, 1], STEPS).T
        thresholds = np.interp(expit(ranks), middles, centres)
        f = expit(slopes[:, None] * (centres - thresholds[:, None, None]))
        prior = (f @ (labelled + unlabelled) / rows).clip(1e-6, 1 - 1e-6)[..., None]
        noise_rate = shares * (1 - prior)
        e0, e1 = label_rates(*known, m) if known else label_rates(prior, noise_rate, m)
        p = label_probability(f[:, :, None], e0[..., None], e1[..., None])
        gains = label_gain(p, labelled, unlabelled, m) + 0 * noise_rate  # threshold, slope, share
        if known:  # the rows are a sample, so f's mean need match π only within its standard error
            gains -= rows * (prior - known[0]) ** 2 / (2 * known[0] * (1 - known[0]))
        # Each class is pure somewhere. Otherwise a plateau could pass for a mix, and π come out low.
        ends = (np.interp(r, middles, centres) for r in (expit(ranks) / 10, 1 - expit(-ranks) / 10))
        room = np.min([np.abs(end - thresholds) for end in ends], axis=0)
        gains -= rows * (curves.pure - np.outer(room, slopes)).clip(0)[..., None]
        volume = np.prod(np.ptp(window, axis=1) / np.ptp(WHOLE_GRID, axis=1))
        near = np.nonzero(gains > gains.max() - 8)
        window = np.array([_around(ranks, near[0]), _around(shares, near[2])])

    plausible = gains > gains.max() - PLAUSIBLE
    # Beforehand every rank is equally likely, though the grid is even in their logits.
    gains += np.log(expit(ranks) * expit(-ranks) * np.ptp(WHOLE_GRID[0]))[:, None, None]
    if curves.favours_rare:
        gains -= np.log(5 * prior)  # the density of a π whose log is uniform from −5 to 0
    for share in (prior, noise_rate):
        gains -= ((share - 0.5).clip(0) / curves.past_half) ** 2 / 2
    posterior = np.exp(gains - logsumexp(gains))
    prior, by_threshold = np.broadcast_to(prior, gains.shape), posterior.sum((1, 2))
    unsure = np.sum(posterior.sum(2) * (np.minimum(f, 1 - f) @ (labelled + unlabelled))) / rows
    mean_prior, middle_ranks = float(np.sum(posterior * prior)), (np.arange(9) + 0.5) / 9
    return Link(
        slope=float(np.exp(posterior.sum((0, 2)) @ np.log(slopes))),
        threshold=float(by_threshold @ thresholds),
        prior=mean_prior,
        noise_rate=float(np.sum(posterior * noise_rate)),
        gain=float(logsumexp(gains) + np.log(volume / gains.size)),
        prior_interval=_span(prior, plausible, 0, PRIOR_DOUBT * unsure),
        noise_interval=_span(noise_rate, plausible, 2, NOISE_DOUBT * unsure / mean_prior),
        thresholds=tuple(
            np.interp(middle_ranks, by_threshold.cumsum() - by_threshold / 2, thresholds).tolist()
        ),
    )


def _binned(scores: np.ndarray, s: np.ndarray, w: RowWeights) -> list[np.ndarray]:
    """Each bin's mean score and its counts. Bins are narrow both in rank and in score."""
    by_rank = np.quantile(scores, np.linspace(0.001, 0.999, BINS // 2))
    by_score = np.linspace(by_rank[0], by_rank[-1], BINS // 2)
    bins = np.searchsorted(np.sort([*by_rank, *by_score]), scores)
    sums = np.array([np.bincount(bins, w * values) for values in (scores, s, ~s)])
    total, labelled, unlabelled = sums[:, np.bincount(bins) > 0]
    return [total / (labelled + unlabelled), labelled, unlabelled]


def _around(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    return values[np.clip([indices.min() - 1, indices.max() + 1], 0, len(values) - 1)]


def _span(values: np.ndarray, chosen: np.ndarray, axis: int, doubt: float) -> Interval:
    """The range of the chosen values, widened by half a step of the grid and by `doubt`."""
    pad = np.abs(np.gradient(values, axis=axis)) / 2 + doubt
    low, high = (values - pad)[chosen].min(), (values + pad)[chosen].max()
    return max(float(low), 0.0), min(float(high), 1.0)
