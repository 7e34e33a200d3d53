"""How many hits are left in a pool of rows, from rounds of random draws with known chances.

Nothing is assumed of the marks or the model. A good model only makes the counts more precise.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import logsumexp

from pu_bench.correction.shares import IntervalEstimate

RISK = 0.05
UNSEEN = 0.75  # of a row: what the interval allows for, beyond the rows that were drawn
STAKES = np.array([0.05, 0.15, 0.35, 0.6, 0.85])  # each as a share of the most that can be staked


@dataclass(frozen=True)
class RoundSample:
    """One round's draws from the pool."""

    hits: np.ndarray  # 1 or 0, or NaN for a row that was skipped
    chances: np.ndarray  # that each of them had of being in the sample
    floor: float  # the least chance that any row had
    pool: int  # the rows that it was drawn from
    found_since: int  # the hits that have left that pool, in this round or later
    added: int = 0  # rows that the table has gained since, of which the sample says nothing
    removed: int = 0

    def left(self, skipped_as: int | None) -> tuple[float, float]:
        """The hits that are left now (Horvitz and Thompson 1952), and that estimate's variance.

        A skipped row counts as `skipped_as`, or with None as not drawn.
        """
        is_skipped = np.isnan(self.hits)
        hits, chances = np.where(is_skipped, skipped_as or 0, self.hits), self.chances
        if skipped_as is None:
            hits, chances = hits[~is_skipped], chances[~is_skipped] * np.mean(~is_skipped)
        stands_for, n, unsure = hits / chances, len(hits), 1 - chances
        mean = np.average(stands_for, weights=unsure) if n > 1 and unsure.any() else 0
        variance = unsure @ (stands_for - mean) ** 2 * n / max(n - 1, 1)
        return float(stands_for.sum() - self.found_since), float(variance)


def hits_left(samples: Sequence[RoundSample], pool: int) -> IntervalEstimate:
    """The hits among the `pool` rows that were never asked about, with a 95% interval.

    Examples
    --------
    >>> sample = RoundSample(np.arange(100) % 5 == 0, np.full(100, 0.1), 0.1, 1000, found_since=20)
    >>> [round(count) for count in hits_left([sample], 900)]
    [180, 111, 266]
    """
    if not pool:
        return IntervalEstimate(0, 0, 0)
    found = [_hits_left(usable, pool) for usable in _all_and_unchanged(samples)]
    return min(found, key=lambda count: count.high - count.low)


def _all_and_unchanged(samples: Sequence[RoundSample]) -> list[Sequence[RoundSample]]:
    """After a large change to the table, the rounds since then say more by themselves."""
    unchanged = [sample for sample in samples if not sample.added + sample.removed]
    return [samples, unchanged] if 0 < len(unchanged) < len(samples) else [samples]


def _hits_left(samples: Sequence[RoundSample], pool: int) -> IntervalEstimate:
    # Each round is unbiased, and so is any mean of them whose weights ignore their answers. As in
    # LURE (Farquhar et al. 2021), a round counts for more as the pool that it covers shrinks.
    weights = np.array([len(sample.hits) / max(sample.pool, 1) for sample in samples])
    weights /= weights.sum()
    added, removed = weights @ [(sample.added, sample.removed) for sample in samples]
    sampled = max(pool - added + removed, 1)
    # A hit at the least chance would stand for this many others. A sample can easily hold none.
    unseen = UNSEEN * max(max(w / s.floor - 1 for w, s in zip(weights, samples, strict=True)), 0.5)

    def pooled(skipped_as: int | None) -> tuple[float, float]:
        counts, variances = np.transpose([sample.left(skipped_as) for sample in samples])
        return float(np.clip(weights @ counts / sampled, 0, 1)), weights**2 @ variances / sampled**2

    low = sampled * _quantile(RISK / 2, *pooled(0), unseen / sampled, 0) - removed
    high = sampled * _quantile(1 - RISK / 2, *pooled(1), unseen / sampled, 1) + added
    value = pool * pooled(None)[0]
    return IntervalEstimate(value, max(min(low, value), 0), min(max(high, value), pool))


def _quantile(level: float, share: float, variance: float, weight: float, outcome: int) -> float:
    """A quantile of the beta distribution of a share, once one more row has this weight and outcome.

    With even chances and a whole row, this gives Clopper and Pearson's interval. The use of the
    greatest weight is Fay and Feuer's (1997).
    """
    mean = (share + weight * outcome) / (1 + weight)
    variance = (variance + (weight * (outcome - mean)) ** 2 / UNSEEN) / (1 + weight) ** 2
    if not 0 < variance < mean * (1 - mean):
        return outcome
    rows = mean * (1 - mean) / variance - 1
    return float(stats.beta.ppf(level, mean * rows, (1 - mean) * rows))


def hits_left_at_most(samples: Sequence[RoundSample], pool: int) -> float:
    """A bound that, with a chance of 95%, holds after every round at once.

    Bet against the claim that R hits are left. With a stake λ below every row's chance π, a round
    multiplies the capital by 1 − λ/π for each hit that it draws, and divides it by 1 − λ for each
    hit that the claim puts in its pool. If the claim is true the bet is at best fair, so the capital
    ever reaches 20 with a chance of 5% at most (Ville's inequality). Such an R is ruled out.
    """
    bets = []
    for usable in _all_and_unchanged(samples):
        slope, intercept = np.zeros((2, len(STAKES)))
        for sample in usable:
            stakes, possible = STAKES * sample.floor, sample.chances[sample.hits != 0]
            gain = -np.log1p(-stakes)
            slope += gain
            intercept += gain * (sample.found_since - sample.added)
            intercept += np.log1p(-stakes / possible[:, None]).sum(axis=0)
        bets.append((slope, intercept))
    slopes, intercepts = np.hstack(bets)

    def excess(left: float) -> float:
        """The log of the mean capital of all the bets, over the capital that rules a claim out."""
        return float(logsumexp(slopes * left + intercepts) + np.log(RISK / len(slopes)))

    return pool if excess(pool) <= 0 else 0 if excess(0) >= 0 else brentq(excess, 0, pool)
