"""Fully labelled data sets. A loader's keyword arguments are its config keys."""

import gzip
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits

from pu_bench.arrays import Mask, RawFeatures
from pu_bench.checks import Bounds, Count, NonNegative, Share
from pu_bench.data.conversion import as_mask, as_raw_features
from pu_bench.seeds import stream

BUNDLE = Path(__file__).parent / "bundle"

Digits = Annotated[list[Annotated[int, Bounds(ge=0, le=9)]], Bounds(ge=1)]


@dataclass(frozen=True)
class Dataset:
    """Features `X` of shape (n, d), and `y` of shape (n,), True for the positive class.

    X may be sparse, n texts or a DataFrame. `s` marks the labelled rows of data that comes with its own.
    """

    X: RawFeatures
    y: Mask
    s: Mask | None = None

    def __post_init__(self) -> None:
        X = as_raw_features(self.X)
        object.__setattr__(self, "X", X)  # the class is frozen
        object.__setattr__(self, "y", as_mask(self.y, "y", X.shape[0]))
        if self.s is not None:
            object.__setattr__(self, "s", as_mask(self.s, "s", X.shape[0]))


def synthetic(
    *,
    seed: int,
    separation: NonNegative = 2 * 2**0.5,
    rows: Count = 2000,
    features: Count = 2,
    positive_share: Share = 0.5,
) -> Dataset:
    """Two unit Gaussians whose means lie `separation` apart along the diagonal."""
    y = np.arange(rows) < round(positive_share * rows)
    means = np.where(y, 1, -1) * separation / (2 * np.sqrt(features))
    return Dataset(means[:, None] + stream(seed, "synthetic").normal(size=(rows, features)), y)


def heart() -> Dataset:
    """Cleveland's patients, positive with heart disease. Empty cells are NaN."""
    table = np.genfromtxt(BUNDLE / "heart_cleveland.csv", delimiter=",", skip_header=1)
    return Dataset(table[:, :-1], table[:, -1] == 1)


def breast_cancer() -> Dataset:
    """scikit-learn's copy of the Wisconsin tumours, positive if malignant."""
    X, benign = load_breast_cancer(return_X_y=True)
    return Dataset(X, benign == 0)


def digits(*, positive: Digits) -> Dataset:
    """scikit-learn's 1,797 images of 8 × 8 pixels."""
    X, shown = load_digits(return_X_y=True)
    return Dataset(X, np.isin(shown, positive))


def mnist(*, positive: Digits) -> Dataset:
    """The bundled 10,000 images, as rows of 784 pixels from 0 to 255."""
    images = _read_idx("t10k-images-idx3-ubyte.gz", header_bytes=16)
    digits = _read_idx("t10k-labels-idx1-ubyte.gz", header_bytes=8)
    return Dataset(images.reshape(len(digits), -1), np.isin(digits, positive))


@cache
def _read_idx(name: str, header_bytes: int) -> np.ndarray:
    content = gzip.decompress((BUNDLE / name).read_bytes())
    return np.frombuffer(content, np.uint8, offset=header_bytes)
