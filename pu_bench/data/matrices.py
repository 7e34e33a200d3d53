"""Arithmetic that dense and sparse features must both support."""

from typing import TypeGuard

import numpy as np
from sklearn.utils.extmath import row_norms

from pu_bench.arrays import Matrix, is_sparse
from pu_bench.errors import InputError


def squared(X: Matrix) -> Matrix:
    return X.multiply(X) if is_sparse(X) else X**2


def are_equal(one: Matrix, other: Matrix) -> bool:
    if one is other or one.shape != other.shape or is_sparse(one) != is_sparse(other):
        return one is other
    differs = one != other
    return not (differs.nnz if is_sparse(differs) else differs.any())


def column_means(X: Matrix, weights: np.ndarray | None = None) -> np.ndarray:
    if weights is None:
        return np.asarray(X.mean(axis=0, dtype=float)).ravel()
    return np.asarray(X.T @ weights.astype(float) / weights.sum())


def total_variance(X: Matrix) -> float:
    """The sum of the features' variances, or 1 if every row is the same."""
    if is_sparse(X):
        variance = row_norms(X, squared=True).mean() - np.sum(column_means(X) ** 2)
    else:
        variance = X.var(axis=0).sum()
    return float(variance) if variance > 0 else 1.0


def is_counts(X: Matrix) -> bool:
    """Whether features say how much of each word a row has: whole numbers, or sparse, and ≥ 0."""
    return bool(X.min() >= 0 and (is_sparse(X) or (np.round(X) == X).all()))


def is_plain(values: object, dimensions: int, dtype: type) -> TypeGuard[np.ndarray]:
    """Whether scikit-learn's conversions, which outlast a stacked run's training, can be skipped."""
    if type(values) is not np.ndarray:
        return False
    return values.size > 0 and values.ndim == dimensions and values.dtype == dtype


def usable_features(X: Matrix) -> Matrix:
    """An array or CSR matrix that every learner accepts, or an error that counts what is wrong."""
    values = X.data if is_sparse(X) else X
    if not np.isfinite(values).all():
        raise InputError(
            f"X contains {np.isnan(values).sum()} NaN and {np.isinf(values).sum()} infinite values "
            f"in its {X.shape[0]} rows, and is not prepared; fill them, or set prepare=True"
        )
    # liblinear and the trees refuse 64-bit indices, which svmlight files load with.
    if is_sparse(X) and X.indices.dtype != np.int32 and max(X.nnz, *X.shape) < 2**31:
        return type(X)((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)
    return X
