"""The setting `balance` for networks, whose training it changes too.

A risk that weighs rare positives by their share hardly sees them. The first steps push every score
down, the positives' furthest, and under a bounded loss they never come back. Rare negatives fare
the same.
"""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from pu_bench.arrays import Mask, Matrix, RowWeights
from pu_bench.data.splitting import stratified_mask
from pu_bench.data.weights import or_ones
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.seeds import stream
from pu_bench.training.jobs import FINAL_SCORES, Job, Trained

# A batch with no labelled row only pushes scores down, which strands the positives where a bounded
# loss is flat.
LABELLED_A_BATCH = 2.5  # at least, on average
MOST_LABELLED_SHARE = 0.25  # so that a tiny batch keeps its unlabelled rows
FEWEST_BATCHES = 6  # in an epoch that is cut short
HELD_OUT = 0.2


def held_out_rows(s: Mask, seed: int, purpose: str = "stopping") -> Mask:
    """A random fifth of the labelled rows and of the others, by which to follow a training."""
    return stratified_mask(s, HELD_OUT, stream(seed, purpose))


@with_parameters
class BalancedNetwork(NeuralClassifier, Balanced):
    """The base of the networks that have the setting `balance`.

    Under "auto", if labels are so few that many batches would have none, an epoch takes all the
    labelled rows and a fresh sample of the others.
    """

    _trains_with_prior = True
    # Whether `balance=True` changes the risk, which then needs no calibration to answer for one half.
    _has_balanced_risk: ClassVar[bool] = True

    @property
    def _calibrates(self) -> bool:
        return self.balance == "auto" or (bool(self.balance) and not self._has_balanced_risk)

    @property
    def _keeps_scores(self) -> bool:
        """Whether `_calibrate` is to be given the trained network's scores of its rows."""
        return self._calibrates

    @property
    def _is_balanced(self) -> bool:
        """Whether the risk weighs the classes equally.

        The logistic loss never goes flat, and under it a balanced risk for rare negatives is noisy.
        """
        if self.balance == "auto":
            return self.prior_ < 0.5 or self._loss_goes_flat
        return bool(self.balance)

    @property
    def _loss_goes_flat(self) -> bool:
        return getattr(self, "loss", None) != "logistic"

    def _draws(self, s: Mask) -> RowWeights | None:
        """Draw the labelled rows more often, if otherwise many batches would have none."""
        w, size = or_ones(self.training_weights, len(s)), min(self.batch_size, len(s))
        share = min(LABELLED_A_BATCH / size, MOST_LABELLED_SHARE)
        if not self._calibrates or np.average(s, weights=w) >= share:
            return self.training_weights
        rows = min(len(s), max(s.sum() / share, FEWEST_BATCHES * size))
        return rows * w * np.where(s, share / w[s].sum(), (1 - share) / w[~s].sum())

    def _plan(self, X: Matrix, s: Mask, seed: int) -> Job:
        job = super()._plan(X, s, seed)
        if not self._keeps_scores:
            return job
        self._require_prior(X, s, seed)
        return _with_final_scores(job, s)

    def finish(self, trained: Trained) -> None:
        super().finish(trained)
        if FINAL_SCORES in trained.rows:
            self._calibrate(trained.rows[FINAL_SCORES], trained.rows["has_label"] > 0)


def _with_final_scores(job: Job, s: Mask) -> Job:
    """The job, whose last training also gives `finish` the rows' scores and labels."""
    if (then := job.then) is not None:
        return replace(job, then=lambda trained: _with_final_scores(then(trained), s))
    return replace(job, data=job.data | {FINAL_SCORES: np.zeros(len(s)), "has_label": s})
