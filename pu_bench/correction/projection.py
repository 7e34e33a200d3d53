"""Dense, centred features of a modest width, for the mixture and the smoothers."""

from dataclasses import dataclass
from statistics import median_low

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from pu_bench.arrays import Matrix, Scores
from pu_bench.correction.blend import FittedLearner

MOST_DIMENSIONS = 100
# Columns are standardised if one varies this many times more than the median one. Pixels are not.
UNEVEN = 20


@dataclass(frozen=True)
class Projection:
    """Wide features are reduced to their principal components."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, X: Matrix, seed: int) -> "Projection":
        scale = np.ones(X.shape[1]) if sparse.issparse(X) else _scale(X)
        if X.shape[1] <= MOST_DIMENSIONS:
            axes = np.diag(1 / scale)
        else:
            solver = "arpack" if sparse.issparse(X) else "randomized"
            count = min(MOST_DIMENSIONS, X.shape[0] - 1)
            pca = PCA(count, svd_solver=solver, iterated_power=2, random_state=seed)
            axes = pca.fit(X if sparse.issparse(X) else X / scale).components_.T / scale[:, None]
        return cls(np.asarray(X.mean(axis=0), float).ravel() @ axes, axes)

    def transform(self, X: Matrix) -> np.ndarray:
        return np.asarray(X @ self.axes - self.centre)


@dataclass(frozen=True)
class Projected:
    """A learner that was trained on projected rows."""

    projection: Projection
    learner: FittedLearner

    def scores(self, X: Matrix) -> Scores:
        return self.learner.scores(self.projection.transform(X))


def _scale(X: np.ndarray) -> np.ndarray:
    """What each column is divided by: its spread if the spreads are very uneven, and otherwise 1."""
    varies, spreads = np.ptp(X, axis=0) > 0, X.std(axis=0)
    if varies.any() and spreads[varies].max() >= UNEVEN * median_low(spreads[varies]):
        return np.where(varies, spreads, 1)
    return np.ones(X.shape[1])
