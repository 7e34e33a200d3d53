"""Rank last the rows that lie where no label falls.

Real labels favour some kinds of positive, so a kind with few labels may still be positive. A kind
with none is the likelier to be negative. With few labels, their likelihood hardly tells a chance of
0.3% from one of 0.003%, so learners that stop by it leave the two mixed. Boosting with no penalty
parts them: each round lowers a leaf without labels by a full step, however low it is.
"""

from dataclasses import dataclass

import numpy as np

from pu_bench.arrays import Mask, Matrix, Rows, RowWeights, Scores, dense
from pu_bench.correction.boosting import ALWAYS, Boosted
from pu_bench.correction.folds import cross_fit
from pu_bench.priors.scores import folds

# With fewer labels, chance alone leaves many positives far from any. With more, the likelihood tells
# the two kinds apart. Between the first two numbers the veto grows to its full strength.
FEWEST_LABELS, ENOUGH_LABELS, MOST_LABELS = 40, 100, 400
ROUNDS = 100
SETTINGS = {
    "objective": "binary",
    "max_depth": 4,
    "learning_rate": 0.1,
    "min_sum_hessian_in_leaf": 1e-6,
    "boost_from_average": False,
}
RARER = 8  # a row is vetoed where a label is this many times rarer than on average
# The log-odds that it loses grow as the log of how far it falls short of that. The shortfall counts
# for more if the row also lies outside the range of the labelled rows' values.
STRENGTH, OUTSIDE = 8.0, 10.0


@dataclass(frozen=True)
class Veto:
    """What is added to a row's log-odds. It is 0 for most rows, and never above."""

    trees: Boosted
    floor: float
    strength: float
    # Of each feature, among the labelled rows.
    lowest: np.ndarray
    highest: np.ndarray
    spread: np.ndarray

    def scores(self, X: Matrix) -> Scores:
        shortfall = np.maximum(self.floor - self.trees.scores(X), 0)
        vetoed = np.flatnonzero(shortfall)
        rows = dense(X[vetoed])
        beyond = np.abs(rows - rows.clip(self.lowest, self.highest)) / self.spread
        shortfall[vetoed] *= 1 + OUTSIDE * np.log1p(beyond).sum(axis=1)
        return -self.strength * np.log1p(shortfall)


def fit_veto(X: Matrix, s: Mask, w: RowWeights, seed: int) -> tuple[Veto, Scores]:
    """The veto, and its held-out value for each row."""
    import lightgbm

    settings, floor = ALWAYS | SETTINGS, float(np.log(np.average(s, weights=w) / RARER))
    binned = lightgbm.Dataset(X, s.astype(float), weight=w, params=settings, free_raw_data=False)
    strength = float(np.interp(s.sum(), [FEWEST_LABELS, ENOUGH_LABELS], [0, STRENGTH]))
    least_spread = 0.1 * dense(X).std(axis=0) + 1e-12

    def fit(rows: Rows) -> Veto:
        booster = lightgbm.train(settings, binned.construct().subset(rows.tolist()), ROUNDS)
        labelled = dense(X[rows[s[rows]]])
        ends, spread = (labelled.min(axis=0), labelled.max(axis=0)), labelled.std(axis=0)
        trees = Boosted([booster.model_to_string()])
        return Veto(trees, floor, strength, *ends, spread.clip(least_spread))

    return fit(np.arange(len(s))), cross_fit(fit, Veto.scores, X, folds(s, seed, most=3))[0]
