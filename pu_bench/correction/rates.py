"""The prior π and the noise rate η, and what they say of the labels. Rates may be arrays.

m is the labelled share of the rows. e₀ and e₁ are the chances that a negative and a positive get a
label, and f is the probability that a row is positive. w holds the rows' weights, which are 1 unless
the user gave others.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from pu_bench.arrays import Mask, RowWeights, Scores

TINY = 1e-4

Interval = tuple[float, float]
ANY_SHARE = (0.0, 1.0)
Numbers: TypeAlias = float | np.ndarray


@dataclass(frozen=True)
class NoiseEstimate:
    """How many rows are positive and how many labels are wrong, as far as the data can tell.

    Labels alone fix neither. A top that is a quarter labelled may be all positive, or a quarter
    positive with every positive labelled. So only checked rows give intervals.

    Attributes
    ----------
    prior : float
        The best guess of π, the share of positives in the population.
    prior_interval : (float, float)
        Its 95% interval, from checked rows. With none it is (0, 1).
    noise_rate : float
        The best guess of η, the share of labelled rows that are negative.
    noise_rate_interval : (float, float)
        Its 95% interval, from checked rows. With none it is (0, 1).
    estimable : bool
        False if the labels could be random, and no row is checked. The guesses are then NaN.
    prior_at_most : float
        A 95% upper bound on π, if every positive was equally likely to be labelled.
    prior_range_if_pure, noise_rate_range_if_pure : (float, float)
        Where π and η lie if, besides that, the rows that look most positive are all positive, and
        wrong labels fall on negatives at random. Real labels often break this. With checked rows,
        these and the bound are the intervals' ends.

    Examples
    --------
    >>> found = NoiseEstimate(0.4, (0.35, 0.45), 0.1, (0.0, 0.2), estimable=True)
    >>> found.noise_rate_interval[0] > 0  # are some labels surely wrong?
    False
    """

    prior: float
    prior_interval: Interval
    noise_rate: float
    noise_rate_interval: Interval
    estimable: bool
    prior_at_most: float = 1.0
    prior_range_if_pure: Interval = ANY_SHARE
    noise_rate_range_if_pure: Interval = ANY_SHARE


def label_rates(prior: Numbers, noise_rate: Numbers, m: float) -> tuple[np.ndarray, np.ndarray]:
    """e₀ = mη/(1 − π) and e₁ = m(1 − η)/π, kept inside (0, 1)."""
    rates = m * noise_rate / (1 - prior), m * (1 - noise_rate) / prior
    e0, e1 = (np.clip(rate, TINY * m, 1 - TINY) for rate in rates)
    return e0, e1


def label_probability(f: np.ndarray, e0: Numbers, e1: Numbers) -> np.ndarray:
    """P(s = 1 | x) = e₀ + (e₁ − e₀)·f(x)."""
    return e0 + (e1 - e0) * f


def log_likelihood(p: np.ndarray, s: Mask, w: RowWeights) -> float:
    """The log-likelihood of the labels, if P(s = 1 | x) = p."""
    return float(w @ np.log(np.where(s, p, 1 - p)))


def label_gain(p: np.ndarray, labelled: np.ndarray, unlabelled: np.ndarray, m: float) -> np.ndarray:
    """How much likelier the labels are under P(s = 1 | x) = p than under p = m, as a log.

    The last axis runs over rows, or over bins that hold these counts of each kind.
    """
    return np.log(p / m) @ labelled + np.log((1 - p) / (1 - m)) @ unlabelled


def label_evidence(s: Mask, e0: Numbers, e1: Numbers) -> np.ndarray:
    """What a row's own label, or its lack of one, adds to its log-odds of being positive."""
    return np.log(np.where(s, e1 / e0, (1 - e1) / (1 - e0)))


def chance_label_is_wrong(
    logits: Scores, s: Mask, prior: float, noise_rate: float, weights: RowWeights | None = None
) -> Scores:
    """The posterior that a labelled row is negative, or that an unlabelled one is positive.

    `logits` are the log-odds of the true class from the features alone.
    """
    m = float(np.average(s, weights=weights))
    posterior = logits + label_evidence(s, *label_rates(prior, noise_rate, m))
    return expit(np.where(s, -posterior, posterior))
