"""Load a sweep's data, and keep to one content of it."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pu_bench.arrays import RawFeatures
from pu_bench.columns.schema import TYPED
from pu_bench.components import Node, build, locate, parameters
from pu_bench.data.datasets import Dataset
from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.hashing import digest
from pu_bench.seeds import seeded_globals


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


@dataclass(frozen=True)
class Source:
    """A data set as it was when the sweep began.

    It is read once and held. Data that a loader generates from the seed is made again for each
    task, as there may be many seeds, and `hash` is that of seed 0.
    """

    name: str
    node: Node
    hash: str
    held: Dataset | None

    @classmethod
    def of(cls, cell: Cell) -> "Source":
        node = cell.config.node("dataset")
        dataset = _load(node, seed=0)
        held = None if "seed" in parameters(locate(node["_target_"])) else dataset
        return cls(cell.condition.names["dataset"], node, data_hash(dataset), held)

    def load(self, seed: int, expected: str | None = None) -> tuple[Dataset, str]:
        """The data for one seed and its hash, which must be the `expected` one if that is given."""
        if self.held is not None:
            return self.held, self.hash
        dataset = _load(self.node, seed)
        content = data_hash(dataset)
        if expected not in (None, content):
            raise InputError(
                f"dataset={self.name} changed during the sweep: its file was edited, or its loader "
                "does not give the same rows for the same seed"
            )
        return dataset, content


def _load(node: Node, seed: int) -> Dataset:
    with seeded_globals(seed):
        dataset = build(node, seed=seed)()
    if not isinstance(dataset, Dataset):
        raise InputError(f"{node['_target_']} should return a pu_bench.Dataset(X, y)")
    return dataset
