"""Fit the link, f = σ(slope·(g − threshold)), together with π and η.

As in a generalised linear model, the link is the curve from a score g to a probability f.
The labelled share of the lowest-scoring rows shows e₀, and that of the highest e₁. The three
unknowns, which are the threshold, the slope and η, are few enough to weigh on a grid. That also
gives their intervals. docs/noise.md goes through the steps of `fit_link`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logsumexp

from pu_bench.arrays import Mask, RowWeights, Scores
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.rates import (
    Interval,
    label_gain,
    label_probability,
    label_rates,
)
from pu_bench.data.weights import or_ones

BINS = 80
# The threshold's rank as a logit, and η over its limit 1 − π.
WHOLE_GRID = np.array([[-5.0, 6.0], [0.0, 1.0]])
STEPS = 21  # along each of those two
ZOOMS = 2
NEGLIGIBLE = 8.0  # the drop in log-likelihood past which a zoom leaves a link out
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


def fit_link(
    scores: Scores,
    s: Mask,
    known: tuple[float, float] | None,
    curves: Curves = STEEP,
    weights: RowWeights | None = None,
) -> Link:
    """Fit the link to held-out scores, which are higher for positives. `known` is any given (π, η)."""
    bins = _Bins(scores, s, or_ones(weights, len(s)))
    slopes, window = curves.slopes / max(scores.std(), 1e-12), WHOLE_GRID
    for _ in range(1 + ZOOMS):
        grid = _Grid(bins, slopes, window)
        gains = _label_gains(grid, bins, known) - _impurity(grid, bins, curves.pure)
        window = _zoomed(grid, gains)
    return _mean_link(grid, bins, gains, _with_beliefs(gains, grid, curves))


class _Bins:
    """The rows in groups, each with a mean score and two counts. They are narrow in rank and score."""

    def __init__(self, scores: Scores, s: Mask, w: RowWeights) -> None:
        by_rank = np.quantile(scores, np.linspace(0.001, 0.999, BINS // 2))
        by_score = np.linspace(by_rank[0], by_rank[-1], BINS // 2)
        bins = np.searchsorted(np.sort([*by_rank, *by_score]), scores)
        sums = np.array([np.bincount(bins, w * values) for values in (scores, s, ~s)])
        total, self.labelled, self.unlabelled = sums[:, np.bincount(bins) > 0]
        self.sizes, self.rows = self.labelled + self.unlabelled, w.sum()
        self.scores, self.labelled_share = total / self.sizes, float(np.average(s, weights=w))

    def score_at(self, ranks: np.ndarray) -> np.ndarray:
        """The scores at ranks from 0 to 1. They may fall in the gap between two groups of ties."""
        return np.interp(ranks, (self.sizes.cumsum() - self.sizes / 2) / self.rows, self.scores)


class _Grid:
    """The candidate links in a window. Its three axes are the threshold, the slope and η."""

    def __init__(self, bins: _Bins, slopes: np.ndarray, window: np.ndarray) -> None:
        self.slopes, self.window = slopes, window
        self.rank_logits, self.noise_shares = np.linspace(window[:, 0], window[:, 1], STEPS).T
        # The shares of the rows that score below each threshold, and above it.
        self.below, self.above = expit(self.rank_logits), expit(-self.rank_logits)
        self.thresholds = bins.score_at(self.below)
        # Neither f nor its mean π varies with η. The third axis of f runs over the bins.
        self.f = expit(slopes[:, None] * (bins.scores - self.thresholds[:, None, None]))
        self.prior = (self.f @ bins.sizes / bins.rows).clip(1e-6, 1 - 1e-6)[..., None]
        self.noise_rate = self.noise_shares * (1 - self.prior)


def _label_gains(grid: _Grid, bins: _Bins, known: tuple[float, float] | None) -> np.ndarray:
    """How much likelier each link makes the labels than a constant does, as a log."""
    m = bins.labelled_share
    prior, noise_rate = known or (grid.prior, grid.noise_rate)
    e0, e1 = label_rates(prior, noise_rate, m)
    p = label_probability(grid.f[:, :, None], e0[..., None], e1[..., None])
    gains = label_gain(p, bins.labelled, bins.unlabelled, m)
    if known:  # the rows are a sample, so f's mean need match π only within its standard error
        gains -= bins.rows * (grid.prior - prior) ** 2 / (2 * prior * (1 - prior))
    return np.broadcast_to(gains, grid.noise_rate.shape)


def _impurity(grid: _Grid, bins: _Bins, pure: float) -> np.ndarray:
    """The penalty on a link under which the outer tenth of a class has log-odds short of `pure`.

    Without it, scores that level off could pass for a mix of the classes, and π would come out low.
    """
    to_negatives = grid.thresholds - bins.score_at(grid.below / 10)
    to_positives = bins.score_at(1 - grid.above / 10) - grid.thresholds
    log_odds = np.outer(np.abs([to_negatives, to_positives]).min(axis=0), grid.slopes)
    return bins.rows * (pure - log_odds).clip(0)[..., None]


def _zoomed(grid: _Grid, gains: np.ndarray) -> np.ndarray:
    """The window that holds every link which is not negligible, and one step more on each side."""

    def around(values: np.ndarray, places: np.ndarray) -> np.ndarray:
        return values[np.clip([places.min() - 1, places.max() + 1], 0, STEPS - 1)]

    ranks, _, shares = np.nonzero(gains > gains.max() - NEGLIGIBLE)
    return np.array([around(grid.rank_logits, ranks), around(grid.noise_shares, shares)])


def _with_beliefs(gains: np.ndarray, grid: _Grid, curves: Curves) -> np.ndarray:
    """Add the log of each link's density before any label is seen, which gives the log-posterior."""
    # Every rank is equally likely, though the grid is even in their logits.
    total = gains + np.log(grid.below * grid.above * np.ptp(WHOLE_GRID[0]))[:, None, None]
    if curves.favours_rare:
        total -= np.log(5 * grid.prior)  # log π is uniform from −5 to 0
    for rate in (grid.prior, grid.noise_rate):
        total -= ((rate - 0.5).clip(0) / curves.past_half) ** 2 / 2
    return total


def _mean_link(grid: _Grid, bins: _Bins, gains: np.ndarray, log_posterior: np.ndarray) -> Link:
    """Average the links by their posterior, and take the intervals from the likelihood alone."""
    evidence = logsumexp(log_posterior)
    posterior, plausible = np.exp(log_posterior - evidence), gains > gains.max() - PLAUSIBLE
    by_threshold, by_slope = posterior.sum((1, 2)), posterior.sum((0, 2))
    prior = float(np.sum(posterior * grid.prior))
    errors = np.minimum(grid.f, 1 - grid.f) @ bins.sizes  # that each link expects to make
    error_rate = np.sum(posterior.sum(2) * errors) / bins.rows
    window_share = np.prod(np.ptp(grid.window, axis=1) / np.ptp(WHOLE_GRID, axis=1))
    middles = by_threshold.cumsum() - by_threshold / 2
    return Link(
        slope=float(np.exp(by_slope @ np.log(grid.slopes))),
        threshold=float(by_threshold @ grid.thresholds),
        prior=prior,
        noise_rate=float(np.sum(posterior * grid.noise_rate)),
        gain=float(evidence + np.log(window_share / gains.size)),
        prior_interval=_span(grid.prior, plausible, 0, PRIOR_DOUBT * error_rate),
        noise_interval=_span(grid.noise_rate, plausible, 2, NOISE_DOUBT * error_rate / prior),
        thresholds=tuple(np.interp((np.arange(9) + 0.5) / 9, middles, grid.thresholds).tolist()),
    )


def _span(values: np.ndarray, chosen: np.ndarray, axis: int, doubt: float) -> Interval:
    """The range of the chosen values, widened by `doubt` and by half a step along `axis`."""
    values = np.broadcast_to(values, chosen.shape)
    pad = np.abs(np.gradient(values, axis=axis)) / 2 + doubt
    low, high = (values - pad)[chosen].min(), (values + pad)[chosen].max()
    return max(float(low), 0.0), min(float(high), 1.0)
