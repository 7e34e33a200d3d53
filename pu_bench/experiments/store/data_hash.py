"""The hash of a data set's content, which is a run's tag `data`."""

import hashlib

import numpy as np
import pandas as pd
from scipy import sparse

from pu_bench.arrays import RawFeatures
from pu_bench.columns.schema import TYPED
from pu_bench.data.datasets import Dataset
from pu_bench.experiments.config.hashing import digest


def data_hash(dataset: Dataset) -> str:
    X: RawFeatures = dataset.X
    kinds = ""
    if isinstance(X, pd.DataFrame):
        # pandas hashes the category 1 as it does the number 1. A file's kinds follow from its text.
        if TYPED not in X.attrs:
            kinds = "".join(f"{n}{t.name}" for n, t in enumerate(X.dtypes) if _is_coded(t))
        X = pd.util.hash_pandas_object(X, index=False).to_numpy()
    hasher = hashlib.sha256(f"{(X.shape, X.dtype)}{kinds}".encode())
    if sparse.issparse(X):
        rows = sparse.csr_array(X)
        arrays = [rows.data, rows.indices, rows.indptr]
    else:
        arrays = [np.array(digest(X.tolist()).encode()) if X.dtype == object else X]
    for array in (*arrays, dataset.y, *([] if dataset.s is None else [dataset.s])):
        hasher.update(np.ascontiguousarray(array).data)
    for name in ("observed", "test"):
        if (marks := getattr(dataset, name)) is not None:
            hasher.update(name.encode() + marks.tobytes())
    if not dataset.knows_training_classes:
        hasher.update(b"unknown")
    if (shape := dataset.image_shape) and not (shape[0] in (1, 3) and shape[1] == shape[2]):
        hasher.update(str(shape).encode())  # a square one follows from the rows' length
    return hasher.hexdigest()[:16]


def _is_coded(dtype: np.dtype) -> bool:
    """Whether the column holds numbers that stand for something else."""
    return dtype.name == "category" or dtype.kind in "bMm"
