"""Two Gaussians with the label as one more, Bernoulli, feature.

It needs very few labels, since they only say which cluster is which. It is right only where the
data's two main clusters are the classes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from pu_bench.arrays import RowWeights
from pu_bench.correction.rates import (
    TINY,
    label_evidence,
    label_gain,
    label_probability,
    label_rates,
)

SHRINKAGE = 0.5  # of the shared covariance, towards a sphere
MOST_ROUNDS = 100


@dataclass(frozen=True)
class Mixture:
    weights: np.ndarray
    bias: float
    prior: float
    noise_rate: float
    gain: float  # of the labels' log-likelihood, over a constant

    def logits(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights + self.bias


def fit_mixture(
    X: np.ndarray, s: np.ndarray, w: RowWeights, known: tuple[float, float] | None
) -> Mixture:
    """Fit the mixture to centred X, starting from its main axis. `known` is (π, η), if they are given."""
    variances, axes = np.linalg.eigh(_scatter(X, w))
    start = 2 * X @ axes[:, -1] / np.sqrt(variances[-1] + 1e-12)
    free = mixture_from(expit(start), X, s, w, None)
    if not known:
        return free
    (prior, _), m = known, float(np.average(s, weights=w))
    e0, e1 = label_rates(*known, m)

    def agreement(f: np.ndarray) -> float:
        """How well a cluster's labels and its size fit the positive class."""
        by_size = w.sum() * (np.average(f, weights=w) - prior) ** 2 / (2 * prior * (1 - prior))
        return float(label_gain(label_probability(f, e0, e1), w * s, w * ~s, m) - by_size)

    positive = max((expit(sign * free.logits(X)) for sign in (1, -1)), key=agreement)
    return mixture_from(positive, X, s, w, known)


def _scatter(X: np.ndarray, w: RowWeights) -> np.ndarray:
    """The mean of x·xᵀ."""
    return (X.T * w) @ X / w.sum()


def mixture_from(
    positive: np.ndarray,
    X: np.ndarray,
    s: np.ndarray,
    w: RowWeights,
    known: tuple[float, float] | None,
) -> Mixture:
    """Expectation–maximisation, from a first guess at each row's chance of being `positive`."""
    rows, d, m = w.sum(), X.shape[1], float(np.average(s, weights=w))
    scatter = _scatter(X, w)
    for _ in range(MOST_ROUNDS):
        members = np.stack([1 - positive, positive]) * w + 1e-9
        sizes = members.sum(axis=1)
        means = members @ X / sizes[:, None]
        within = scatter - (means.T * sizes / rows) @ means
        sphere = (np.trace(within) + 1e-6 * np.trace(scatter) + 1e-12) / d * np.eye(d)
        covariance = (1 - SHRINKAGE) * within + SHRINKAGE * sphere
        prior = known[0] if known else np.clip(sizes[1] / rows, TINY, 1 - TINY)
        # One pseudo-row keeps each rate inside (0, 1).
        e0, e1 = label_rates(*known, m) if known else (members @ s + m) / (sizes + 1)
        scaled = np.linalg.solve(covariance, means.T).T
        weights = scaled[1] - scaled[0]
        bias = np.log(prior / (1 - prior)) - weights @ means.sum(axis=0) / 2
        logits = X @ weights + bias
        before, positive = positive, expit(logits + label_evidence(s, e0, e1))
        if np.abs(positive - before).max() < 1e-3:
            break

    gain = label_gain(label_probability(expit(logits), e0, e1), w * s, w * ~s, m)
    if not known and e1 < e0:  # the cluster that is labelled more often is the positive one
        weights, bias, prior, e0 = -weights, -bias, 1 - prior, e1
    noise_rate = known[1] if known else e0 * (1 - prior) / m
    return Mixture(weights, *map(float, (bias, prior, noise_rate, gain)))
