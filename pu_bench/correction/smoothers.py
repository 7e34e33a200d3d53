"""Regressions of the label on the features.

Under uniform noise P(s = 1 | x) is linear in P(y = 1 | x), so it ranks the rows as the truth does.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from pu_bench.arrays import Matrix, RowWeights
from pu_bench.data.weights import or_ones

NEIGHBOURS = 5
SIGNALS = np.geomspace(0.002, 2, 10)  # candidates for the labels' signal over their noise


@dataclass(frozen=True)
class Identity:
    def transform(self, X: np.ndarray) -> np.ndarray:
        return X


@dataclass(frozen=True)
class Kernel:
    """Nyström's features for an RBF kernel."""

    landmarks: np.ndarray
    gamma: float
    whitening: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, most_landmarks: int, rng: np.random.Generator) -> "Kernel":
        landmarks = X[rng.permutation(len(X))[:most_landmarks]]
        gamma = 1 / (2 * X.var(axis=0).sum() or 1.0)
        values, vectors = _leading(rbf_kernel(landmarks, gamma=gamma))
        return cls(landmarks, gamma, vectors / np.sqrt(values))

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.similarities(X) @ self.whitening

    def similarities(self, X: np.ndarray) -> np.ndarray:
        return rbf_kernel(X, self.landmarks, self.gamma)


@dataclass(frozen=True)
class Graph:
    """Each row's ties to its nearest k-means centres. Rows that share centres are neighbours."""

    anchors: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, most_anchors: int, seed: int) -> "Graph":
        count = int(np.clip(len(X) // 6, 2, most_anchors))
        means = KMeans(count, init="random", n_init=1, max_iter=10, random_state=seed).fit(X)
        ties = cls(means.cluster_centers_, np.ones(count)).transform(X)
        return cls(means.cluster_centers_, 1 / np.sqrt(ties.sum(axis=0) + 1e-6))

    def transform(self, X: np.ndarray) -> np.ndarray:
        distances = euclidean_distances(X, self.anchors, squared=True)
        beyond = min(NEIGHBOURS, len(self.anchors) - 1)
        reach = np.partition(distances, beyond, axis=1)[:, [beyond]] * (1 + 1e-6) + 1e-12
        ties = np.maximum(reach - distances, 0)
        return ties / ties.sum(axis=1, keepdims=True) * self.scale


FeatureMap = Identity | Kernel | Graph


@dataclass(frozen=True)
class Smoother:
    """A linear model of the label, on one kind of features."""

    features: FeatureMap
    weights: np.ndarray
    bias: float

    def scores(self, X: Matrix) -> np.ndarray:
        size = X.shape[0] if sparse.issparse(X) else 10_000  # bounds the features' memory
        chunks = (X[first : first + size] for first in range(0, X.shape[0], size))
        return np.concatenate([self._times_weights(x) for x in chunks]) + self.bias

    def _times_weights(self, X: Matrix) -> np.ndarray:
        if isinstance(kernel := self.features, Kernel):  # whitening the weights is far cheaper
            return kernel.similarities(X) @ (kernel.whitening @ self.weights)
        return self.features.transform(X) @ self.weights


@dataclass(frozen=True)
class Basis:
    """Some rows' features along their principal axes, on which a ridge regression is cheap."""

    features: FeatureMap
    centre: np.ndarray
    axes: np.ndarray
    variances: np.ndarray  # how much of the signal each axis is expected to hold
    columns: np.ndarray  # orthonormal, of shape (rows, axes). Each row is multiplied by √w
    w: RowWeights

    @classmethod
    def of(cls, features: FeatureMap, X: np.ndarray, weights: RowWeights | None = None) -> "Basis":
        columns, w = features.transform(X), or_ones(weights, len(X))
        centre = w @ columns / w.sum()
        columns = columns - centre
        if weights is not None:
            columns *= np.sqrt(w)[:, None]
        variances, axes = _leading(columns.T @ columns)
        axes = axes / np.sqrt(variances)
        if isinstance(features, Graph):
            # These are a random walk's eigenvalues. This favours what varies slowly along the graph.
            variances = variances / (1.01 * variances.max(initial=0) - variances)
        return cls(features, centre, axes, variances, columns @ axes, w)


def fit_smoother(basis: Basis, s: np.ndarray) -> tuple[Smoother, np.ndarray]:
    """A ridge regression at the strength of greatest evidence, and its leave-one-out scores."""
    columns, variances, rows, root = basis.columns, basis.variances, basis.w.sum(), np.sqrt(basis.w)
    target = root * (s - np.average(s, weights=basis.w))
    along = columns.T @ target
    ratios = np.outer(SIGNALS * rows, variances / variances.sum())
    kept = ratios / (1 + ratios)
    misfit = np.log(target @ target - kept @ along**2)
    best = kept[np.argmin(np.log1p(ratios).sum(axis=1) + rows * misfit)]

    leverage, weights = columns**2 @ best, basis.axes @ (best * along)
    held_out = (columns @ (best * along) - leverage * target) / (1 - leverage) / root
    return Smoother(basis.features, weights, -float(basis.centre @ weights)), held_out


def _leading(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that are more than rounding, and their vectors."""
    values, vectors = np.linalg.eigh(matrix)
    real = values > max(1e-6 * values[-1], 1e-20)
    return values[real], vectors[:, real]
