"""Join a training file and a test file into one data set."""

from pathlib import Path

import numpy as np

from pu_bench.arrays import RawFeatures
from pu_bench.data.datasets import Dataset
from pu_bench.errors import InputError


def require_apart(train: str, test: str) -> None:
    """Refuse a test file or folder that shares its rows with the training one."""
    first, second = (Path(name).expanduser().resolve() for name in (train, test))
    if first.is_relative_to(second) or second.is_relative_to(first):
        raise InputError(f"dataset.test_file={test} overlaps the training data, {train}")


def with_test_rows(train: Dataset, test: Dataset) -> Dataset:
    """The rows of both, with `test`'s marked. No method sees their labels, so they need no noisy ones."""
    if _describe(test) != _describe(train):
        raise InputError(
            f"dataset.test_file holds {_describe(test)}, but the training file {_describe(train)}"
        )
    y = np.concatenate([train.y, test.y])
    return Dataset(
        _concatenated(train.X, test.X),
        y,
        observed=None if train.observed is None else np.concatenate([train.observed, test.y]),
        test=np.arange(len(y)) >= len(train.y),
        image_shape=train.image_shape,
    )


def _describe(data: Dataset) -> str:
    if data.image_shape:
        return f"images of shape {data.image_shape}"
    return "texts" if data.X.ndim == 1 else f"{data.X.shape[1]} features"


def _concatenated(train: RawFeatures, test: RawFeatures) -> RawFeatures:
    if isinstance(train, np.ndarray):
        return np.concatenate([train, test])
    from pu_bench.columns.schema import stacked  # arrays need no pandas

    return stacked(train, test)
