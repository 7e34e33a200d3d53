"""Fully labelled data sets. A loader's keyword arguments are its config keys."""

import gzip
import math
from dataclasses import KW_ONLY, dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits

from pu_bench.arrays import Mask, RawFeatures
from pu_bench.checks import Bounds, Count, NonNegative, Share
from pu_bench.data.conversion import as_mask, as_pixel_rows, as_raw_features
from pu_bench.errors import InputError
from pu_bench.seeds import stream

BUNDLE = Path(__file__).parent / "bundle"

Digits = Annotated[list[Annotated[int, Bounds(ge=0, le=9)]], Bounds(min_length=1)]
Classes = Annotated[list[int | str], Bounds(min_length=1)] | int | str


@dataclass(frozen=True)
class Dataset:
    """A fully labelled data set, from which a sweep draws its splits, labels and noise.

    Rows are matched by position, not by a pandas index. Input that cannot be used raises
    `InputError`.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n, d), n texts, or n images
        The features. NaN is a missing value. Lists become arrays. Images have the shape (n, height,
        width), with an axis of colours first or last, and are kept as rows with the colours first.
    y : array of shape (n,)
        The true class: 1 or True for a positive, and 0, -1 or False for a negative. It is kept
        as booleans.
    s : array of shape (n,) or None, default=None
        Which rows are labelled, coded as y is, for data that comes with its own labels. None
        leaves the sweep to label positives at random.
    observed : array of shape (n,) or None, default=None
        The class that the data's own, fallible labels give each row. `noise=observed` needs it.
    test : array of shape (n,) or None, default=None
        Which rows are a fixed test set. None leaves each seed to draw one.
    image_shape : tuple of int or None, default=None
        The colours, height and width, if X is rows of pixels. It is set for you if X is images.
    knows_training_classes : bool, default=True
        False if only the `test` rows' classes are known. The labels `s` are then taken as they
        are, y is not read outside those rows, and only ranking is scored.

    Examples
    --------
    >>> data = Dataset([[0.5, 1], [2, 3], [4, 1]], [1, -1, 1])
    >>> data.X.shape, data.y.tolist()
    ((3, 2), [True, False, True])
    """

    X: RawFeatures
    y: Mask
    s: Mask | None = None
    _: KW_ONLY
    observed: Mask | None = None
    test: Mask | None = None
    image_shape: tuple[int, ...] | None = None
    knows_training_classes: bool = True

    def __post_init__(self) -> None:
        X = as_raw_features(self.X)
        if X.ndim > 2:
            X, shape = as_pixel_rows(X)
            object.__setattr__(self, "image_shape", shape)
        elif (given := self.image_shape) and (len(given) != 3 or math.prod(given) != X.shape[-1]):
            raise InputError(f"Dataset: image_shape={given} does not fit X's {X.shape}")
        object.__setattr__(self, "X", X)  # the class is frozen
        object.__setattr__(self, "y", as_mask(self.y, "y", X.shape[0]))
        for name in ("s", "observed", "test"):
            if (marks := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_mask(marks, name, X.shape[0]))
        if not self.knows_training_classes:
            if self.s is None or self.test is None:
                raise InputError("Dataset: knows_training_classes=False needs both s and test")
            object.__setattr__(self, "y", np.where(self.test, self.y, self.s))


def class_names(classes: Classes) -> list[str]:
    """Classes as text, since a command line cannot tell the name "1" from 1, 1.0 or true."""
    items = classes if isinstance(classes, list) else [classes]
    # Adding 0 turns True into 1.
    return [item if isinstance(item, str) else str(item + 0).removesuffix(".0") for item in items]


def synthetic(
    *,
    seed: int,
    separation: NonNegative = 2 * 2**0.5,
    rows: Count = 2000,
    features: Count = 2,
    positive_share: Share = 0.5,
) -> Dataset:
    """Two Gaussians of unit variance, one for each class.

    Parameters
    ----------
    seed : int
        Fixes the draw.
    separation : float, default=2√2
        The distance between the means, which lie on the diagonal.
    rows : int, default=2000
        The number of rows.
    features : int, default=2
        The number of features.
    positive_share : float, default=0.5
        The share of rows that are positive.

    Examples
    --------
    >>> int(synthetic(seed=0, rows=100, positive_share=0.1).y.sum())
    10
    """
    y = np.arange(rows) < round(positive_share * rows)
    means = np.where(y, 1, -1) * separation / (2 * np.sqrt(features))
    return Dataset(means[:, None] + stream(seed, "synthetic").normal(size=(rows, features)), y)


def toy_problem() -> tuple[np.ndarray, Mask, Mask]:
    """X, s and y for the examples: 400 rows of two distant classes, with half the positives labelled."""
    data = synthetic(seed=0, rows=400, separation=5.0)
    return data.X, data.y & (np.arange(400) % 2 == 0), data.y


def heart() -> Dataset:
    """The Cleveland patients of UCI's Heart Disease data, positive if ill. Missing values are NaN.

    Examples
    --------
    >>> heart().X.shape
    (303, 13)
    """
    table = np.genfromtxt(BUNDLE / "heart_cleveland.csv", delimiter=",", skip_header=1)
    return Dataset(table[:, :-1], table[:, -1] == 1)


def breast_cancer() -> Dataset:
    """scikit-learn's copy of the Wisconsin tumours, positive if malignant.

    Examples
    --------
    >>> breast_cancer().X.shape
    (569, 30)
    """
    X, benign = load_breast_cancer(return_X_y=True)
    return Dataset(X, benign == 0)


def digits(*, positive: Digits) -> Dataset:
    """scikit-learn's handwritten digits, of 8 × 8 pixels.

    Parameters
    ----------
    positive : list of int
        The classes, from 0 to 9, that count as positive.

    Examples
    --------
    >>> digits(positive=[0, 1]).X.shape
    (1797, 64)
    """
    X, shown = load_digits(return_X_y=True)
    return Dataset(X, np.isin(shown, positive), image_shape=(1, 8, 8))


def mnist(*, positive: Digits) -> Dataset:
    """MNIST's test images, which are bundled, as rows of pixels from 0 to 255.

    Parameters
    ----------
    positive : list of int
        The classes, from 0 to 9, that count as positive.

    Examples
    --------
    >>> mnist(positive=[3]).X.shape
    (10000, 784)
    """
    images = _read_idx("t10k-images-idx3-ubyte.gz", header_bytes=16)
    digits = _read_idx("t10k-labels-idx1-ubyte.gz", header_bytes=8)
    return Dataset(images.reshape(-1, 28, 28), np.isin(digits, positive))


@cache
def _read_idx(name: str, header_bytes: int) -> np.ndarray:
    content = gzip.decompress((BUNDLE / name).read_bytes())
    return np.frombuffer(content, np.uint8, offset=header_bytes)
