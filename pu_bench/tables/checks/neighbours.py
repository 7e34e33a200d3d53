"""The rows nearest to some marks, among those that the marks' own model was trained on."""

import numpy as np
from scipy import sparse

from pu_bench.arrays import Mask, Matrix, Rows, is_sparse

BATCH_CELLS = 4_000_000


def nearest(
    X: Matrix, features: Mask, folds: np.ndarray, rows: Rows, count: int
) -> tuple[np.ndarray, Rows]:
    """Distances and positions, each (rows, count), nearest first, by these features alone."""
    weights = features.astype(X.dtype)  # so that a large X is never copied
    norms = X.power(2) @ weights if is_sparse(X) else np.einsum("ij,ij,j->i", X, X, weights)
    size, distances, positions = max(8, BATCH_CELLS // max(X.shape)), [], []
    for start in range(0, len(rows), size):
        batch = rows[start : start + size]
        asked = sparse.csr_array(X[batch]).toarray() * weights
        for row, products in zip(batch, asked @ X.T, strict=True):
            squares = norms - 2 * products + norms[row]
            squares[folds == folds[row]] = np.inf
            near = np.flatnonzero(squares <= np.partition(squares, count - 1)[count - 1])
            # Ties go by a scrambled position, since the file may be sorted by its label.
            near = near[np.lexsort(((near + row) * 0.6180339887 % 1, squares[near]))[:count]]
            # Below this, single precision cannot tell distances apart.
            distances.append(np.sqrt(squares[near].clip(1e-5 * (1 + norms[row]))))
            positions.append(near)
    return np.array(distances), np.array(positions)
