"""From a classifier's scores to probabilities of the true class. `link` fits it to labels."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from pu_bench.arrays import Mask, Scores

SURE = 5.0  # the logit past which probabilities approach 0 and 1 more slowly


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
