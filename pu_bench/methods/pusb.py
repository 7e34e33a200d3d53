"""PUSB (Kato et al. 2019): keep nnPU's order, and call the top share π of the rows positive."""

from dataclasses import replace

import numpy as np

from pu_bench.arrays import Mask, Scores
from pu_bench.correction.calibration import Calibration
from pu_bench.data.marks import population
from pu_bench.data.weights import or_ones
from pu_bench.methods.base import with_parameters
from pu_bench.methods.risk import RiskMinimizer


@with_parameters
class PUSB(RiskMinimizer):
    """An nnPU network whose threshold is a quantile of its scores, and so survives biased labels.

    If labels favour the positives that look most positive, nnPU's probabilities are wrong, but its
    order is right. The cut needs the true prior, which biased labels do not reveal.

    References
    ----------
    Kato, Teshima and Honda (2019), Learning from positive and unlabeled data with a selection bias.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = PUSB(prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    @property
    def _keeps_scores(self) -> bool:
        return True

    def _calibrate(self, scores: Scores, s: Mask) -> None:
        if self.balance is True:  # the balanced risk answers for one half by itself
            return
        if self.balance:
            super()._calibrate(scores, s)
        rows, w = population(s, self.scenario), or_ones(self.training_weights, len(s))
        cut = np.quantile(scores[rows], 1 - self.prior_, weights=w[rows], method="inverted_cdf")
        line = self.calibration_ or Calibration(1.0, 0.0)
        self.calibration_ = replace(line, intercept=-line.slope * float(cut))
