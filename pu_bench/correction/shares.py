"""The share of positives among some rows, from a model's guesses and a random sample of truths.

This is prediction-powered inference (Angelopoulos et al. 2023): the guesses' mean, plus their mean
error on the sample. The sample alone makes it right, and good guesses only make it more precise.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Z = 1.959964  # the normal quantile of a 95% interval


class IntervalEstimate(NamedTuple):
    """An estimated share, with its 95% interval."""

    value: float
    low: float
    high: float


def wilson(value: float, n: float) -> IntervalEstimate:
    """Wilson's interval for a share that was seen in n independent rows."""
    k = Z**2 / n
    centre, half = value + k / 2, float(np.sqrt(k * value * (1 - value) + k**2 / 4))
    low, high = (centre - half) / (1 + k), (centre + half) / (1 + k)
    return IntervalEstimate(value, min(max(low, 0.0), value), max(min(high, 1.0), value))


def share_of_positives(truths: np.ndarray, guesses: np.ndarray) -> IntervalEstimate:
    """Estimate the share. `truths` is NaN where unchecked, and no guess was fitted to its own truth."""
    seen = ~np.isnan(truths)
    y, n, total = truths[seen], int(seen.sum()), len(truths)
    if n == 0:
        return IntervalEstimate(float(guesses.mean()), 0.0, 1.0)
    least, most = float(y.sum() / total), float((y.sum() + total - n) / total)
    if n == total:
        return IntervalEstimate(least, least, least)
    trust = _trust(y, guesses[seen])
    errors = y - trust * guesses[seen]
    value = float(np.clip(trust * guesses.mean() + errors.mean(), least, most))
    worth = n * (total - 1) / (total - n)  # rows drawn without replacement count for more
    # The errors may be rare and large, and then a sample shows too little of their variance. So
    # both sides get the longer arm of Wilson's interval for a coin that varies as much as they do.
    coin = wilson(0.5 - float(np.sqrt(max(0.25 - errors.var(), 0))), worth)
    arm, unaided = coin.high - coin.value, wilson(value, worth)
    low, high = max(value - arm, unaided.low, least), min(value + arm, unaided.high, most)
    return IntervalEstimate(value, low, high)


def _trust(y: np.ndarray, guesses: np.ndarray) -> float:
    """The weight of the guesses that leaves the least variance. It is 0 for useless ones."""
    centred = guesses - guesses.mean()
    return float(np.clip(centred @ y / max(centred @ centred, 1e-12), 0, 1))


def weighted_sum(shares: Sequence[IntervalEstimate], weights: Sequence[float]) -> IntervalEstimate:
    """Add up independent estimates. Each side's distances add in squares, so skew is kept."""
    values, lows, highs = np.transpose(shares) * weights
    value = float(values.sum())
    below, above = (float(np.linalg.norm(ends - values)) for ends in (lows, highs))
    return IntervalEstimate(value, max(value - below, 0.0), min(value + above, 1.0))
