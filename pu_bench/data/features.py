"""Read the X that a user passes to an estimator, and prepare it as a sweep would.

pandas is imported only for a table, so that estimators on arrays do without it.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeGuard

import numpy as np
from sklearn.utils.validation import check_array, check_consistent_length

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, RawFeatures, is_sparse
from pu_bench.data.conversion import is_missing
from pu_bench.data.marks import read_marks
from pu_bench.data.matrices import is_plain, usable_features
from pu_bench.data.preprocessing import Preprocessor
from pu_bench.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


def read_numbers(X: FeaturesLike) -> Matrix:
    """An array or a CSR matrix of floats, in which NaN is an empty cell."""
    if not (is_plain(X, 2, np.float32) or is_plain(X, 2, np.float64)):
        X = check_array(X, "csr", dtype=[np.float64, np.float32], ensure_all_finite=False)
    rows: Matrix = X
    if infinite := np.isinf(rows.data if is_sparse(rows) else rows).sum():
        raise InputError(f"X contains {infinite} infinite values; make them NaN")
    return rows


def read_features(X: FeaturesLike) -> RawFeatures:
    """A DataFrame if X has categories, dates or text, and otherwise its numbers."""
    if _is_table(X):
        return read_numbers(X) if all(dtype.kind in "biuf" for dtype in X.dtypes) else X
    if is_sparse(X) or (values := np.asarray(X)).ndim != 2 or values.dtype.kind not in "OU":
        return read_numbers(X)
    cells = np.asarray(X, object)  # or NumPy would turn the numbers of a list into text too
    if any(isinstance(cell, str) for cell in cells.flat):
        return _as_table(cells)
    return read_numbers(np.where(np.vectorize(is_missing, [bool])(cells), np.nan, cells))


def _is_table(X: object) -> TypeGuard["pd.DataFrame"]:
    return hasattr(X, "iloc") and hasattr(X, "columns")


def _as_table(X: FeaturesLike) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(np.asarray(X, object))


def read_sample(X: FeaturesLike, labels: LabelsLike, prepare: bool) -> tuple[Matrix, Mask]:
    """Finite features, and the mask of labelled rows."""
    rows = read_features(X) if prepare else read_numbers(X)
    check_consistent_length(rows, labels)
    if prepare:
        rows = Preparation.of(rows).transform(rows)
    return usable_features(rows), read_marks(labels)[0]


@dataclass(frozen=True)
class Preparation:
    """What an estimator learnt of its training rows' columns, to treat later rows in the same way."""

    preprocessor: Preprocessor
    columns: list[Hashable] | None  # of a table with categories, dates or text

    @classmethod
    def of(cls, rows: RawFeatures, image_shape: tuple[int, ...] | None = None) -> "Preparation":
        """Learn it from training rows, as `read_features` gives them."""
        columns = list(rows.columns) if _is_table(rows) else None
        return cls(Preprocessor.of(rows, "auto", image_shape=image_shape), columns)

    def read(self, X: FeaturesLike) -> RawFeatures:
        """New rows, in the form that the training rows had."""
        if self.columns is None:
            return read_numbers(X)
        return X if _is_table(X) else _as_table(X)

    def transform(self, rows: RawFeatures) -> Matrix:
        """The features of rows that have been read. A table's columns count by their position."""
        rows = rows.set_axis(self.columns, axis=1) if _is_table(rows) else rows
        return self.preprocessor.transform(rows)
