"""The features that the mixture and the smoothers learn from.

They depend on no label, and on wide data they take most of the noise model's time.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from pu_bench.arrays import Matrix, Rows, RowWeights, is_sparse
from pu_bench.correction.projection import Projection
from pu_bench.correction.smoothers import Basis, FeatureMap, Graph, Identity, Kernel
from pu_bench.data.weights import weights_of
from pu_bench.seeds import child_seed, stream


@dataclass(frozen=True)
class Detail:
    """How finely the smoothers can follow the classes' border, which decides their time."""

    landmarks: int
    anchors: int


FINE = Detail(landmarks=400, anchors=300)
COARSE = Detail(landmarks=150, anchors=50)  # gives as good a π, in a third of the time


@dataclass(frozen=True)
class FeatureMaps:
    projection: Projection
    Z: np.ndarray  # every row, projected
    bases: dict[str, Basis]  # each smoother's, on the rows that it learns from

    @classmethod
    def of(
        cls, X: Matrix, rows: Rows, seed: int, detail: Detail, weights: RowWeights | None = None
    ) -> "FeatureMaps":
        projection = Projection.of(X[rows], child_seed(seed, "projection"))
        Z = projection.transform(X)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # repeated rows repeat anchors
            graph = Graph.of(Z[rows], detail.anchors, child_seed(seed, "anchors"))
        kernel = Kernel.of(Z[rows], detail.landmarks, stream(seed, "landmarks"))
        maps: dict[str, FeatureMap] = {"linear": Identity(), "kernel": kernel, "graph": graph}
        bases = {
            name: Basis.of(own, Z[rows], weights_of(weights, rows)) for name, own in maps.items()
        }
        return cls(projection, Z, bases)


# Under `sharing_feature_maps`: the last one that was made in each detail, after its X, rows and seed.
_LAST: ContextVar[dict[Detail, list] | None] = ContextVar("last_feature_maps", default=None)


@contextmanager
def sharing_feature_maps() -> Iterator[None]:
    """Inside it, fits that follow one another on the same rows make their feature maps once.

    A sweep fits many labellings of the same rows. The results are those of separate fits.
    """
    token = _LAST.set({})
    try:
        yield
    finally:
        _LAST.reset(token)


def feature_maps(
    X: Matrix, rows: Rows, seed: int, detail: Detail, weights: RowWeights | None
) -> FeatureMaps:
    """Make the feature maps from `rows`, or take the shared ones if they were made from the same."""
    shared, given = _LAST.get(), (X, rows, seed)
    if shared is None or is_sparse(X) or weights is not None:
        return FeatureMaps.of(*given, detail, weights)
    last = shared.setdefault(detail, [])
    if not (last and X.dtype == last[0].dtype and all(map(np.array_equal, given, last))):
        last[:] = X.copy(), rows, seed, FeatureMaps.of(*given, detail)
    return last[-1]
