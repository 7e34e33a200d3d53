"""Join any learners' scores into one probability of the true class, with π and η."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from pu_bench.arrays import Mask, RawFeatures, RowWeights, Scores
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.link import GENTLE, Link, fit_link
from pu_bench.correction.rates import TINY, label_probability, label_rates, log_likelihood
from pu_bench.data.weights import or_ones

SHRINKAGE = 6.0  # towards equal weights, in units of log-likelihood
LEAST_WEIGHT = 1e-3  # so that a smooth learner still ranks the rows that trees tie


class FittedLearner(Protocol):
    """A fitted model whose scores are higher for rows that look labelled."""

    def scores(self, X: RawFeatures) -> Scores: ...


# Each learner by name, with the held-out score that it gives each row.
Fits = dict[str, tuple[FittedLearner, Scores]]


@dataclass(frozen=True)
class Blend:
    """Each learner's score becomes a logit by its own link. One more link reads their weighted sum."""

    learners: dict[str, FittedLearner]
    calibrations: list[Calibration]
    weights: np.ndarray
    link: Link

    def logits(self, X: RawFeatures) -> Scores:
        """The log-odds of the true class."""
        return self.of_scores([learner.scores(X) for learner in self.learners.values()])

    def of_scores(self, scores: list[Scores]) -> Scores:
        """The same, from each learner's scores of the rows."""
        return self.link.averaged_logits(self.weights @ _logits(self.calibrations, scores))

    @property
    def prior(self) -> float:
        return self.link.prior

    @property
    def noise_rate(self) -> float:
        return self.link.noise_rate

    @property
    def gain(self) -> float:
        return self.link.gain

    @property
    def shares(self) -> dict[str, float]:
        return dict(zip(self.learners, (self.weights / self.weights.sum()).tolist(), strict=True))


def fit_blend(fits: Fits, s: Mask, row_weights: RowWeights | None) -> Blend:
    """Link each learner's scores, weigh the learners, and link their sum."""
    held_out = [scores for _, scores in fits.values()]
    links = [fit_link(scores, s, None, weights=row_weights) for scores in held_out]
    calibrations = [link.calibration for link in links]
    logits = _logits(calibrations, held_out)
    best = max(links, key=lambda link: link.gain)
    weights = _weights(logits, s, or_ones(row_weights, len(s)), best)
    learners = {name: learner for name, (learner, _) in fits.items()}
    link = fit_link(weights @ logits, s, None, GENTLE, row_weights)
    return Blend(learners, calibrations, weights, link)


def _logits(calibrations: list[Calibration], scores: list[Scores]) -> np.ndarray:
    return np.array([c.logits(own) for c, own in zip(calibrations, scores, strict=True)])


def _weights(logits: np.ndarray, s: Mask, w: RowWeights, start: Link) -> np.ndarray:
    """Non-negative weights under which the labels are likeliest, with a bias, e₀ and e₁ left free."""
    count, m = len(logits), float(np.average(s, weights=w))

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, (bias, e0, e1) = values[:count], values[count:]
        f = expit(weights @ logits + bias)
        p = label_probability(f, e0, e1)
        uneven, excess = weights - weights.mean(), weights.sum() - 1
        loss = -log_likelihood(p, s, w) + SHRINKAGE * uneven @ uneven + excess**2
        by_p = w * np.where(s, -1 / p, 1 / (1 - p))
        by_logit = by_p * (e1 - e0) * f * (1 - f)
        by_weight = logits @ by_logit + 2 * SHRINKAGE * uneven + 2 * excess
        return loss, np.r_[by_weight, by_logit.sum(), by_p @ (1 - f), by_p @ f]

    first = np.r_[np.full(count, 1 / count), 0, label_rates(start.prior, start.noise_rate, m)]
    bounds = [(0, None)] * count + [(None, None), (TINY * m, m), (m, 1 - TINY * (1 - m))]
    found = minimize(loss_and_gradient, first, jac=True, bounds=bounds, method="L-BFGS-B")
    return np.asarray(found.x[:count] + LEAST_WEIGHT)
