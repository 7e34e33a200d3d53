"""Split rows into training and test parts, and scale both by the training part alone."""

from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pu_bench.arrays import Mask, Matrix, RawFeatures
from pu_bench.errors import InputError

Preprocess = Literal["standardize", "center_pixels", "tfidf", "columns", "none"]


def stratified_mask(y: Mask, share: float, rng: np.random.Generator) -> np.ndarray:
    """A random `share` of each class of boolean `y`."""
    chosen = np.zeros(len(y), bool)
    for members in (np.flatnonzero(y), np.flatnonzero(~y)):
        chosen[rng.permutation(members)[: round(share * len(members))]] = True
    return chosen


def at_most_of_each(y: Mask, most: int, rng: np.random.Generator) -> np.ndarray:
    """The numbers of up to `most` random rows of each class of boolean `y`."""
    return np.concatenate([rng.permutation(np.flatnonzero(kind))[:most] for kind in (y, ~y)])


def a_part_lacks_a_class(y: Mask, chosen: np.ndarray) -> bool:
    return any(part.all() or not part.any() for part in (y[chosen], y[~chosen]))


def split_rows(
    y: Mask, test_size: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers for training and for testing, shuffled so that their order tells nothing."""
    in_test = stratified_mask(y, test_size, rng)
    if a_part_lacks_a_class(y, in_test):
        raise InputError(
            f"split.test_size={test_size} cannot give both parts both classes: "
            f"the dataset has {y.sum()} positives and {(~y).sum()} negatives"
        )
    return rng.permutation(np.flatnonzero(~in_test)), np.flatnonzero(in_test)


def check_preprocess(X: RawFeatures, kind: Preprocess) -> None:
    if hasattr(X, "iloc") != (kind == "columns"):
        raise InputError(f"dataset.preprocess={kind}: columns is for a DataFrame, which needs it")
    if X.ndim == 1 and kind != "tfidf":
        raise InputError(f"dataset.preprocess={kind}: text needs tfidf")
    if sparse.issparse(X) and kind == "center_pixels":
        raise InputError("dataset.preprocess=center_pixels would make sparse features dense")
    if X.ndim == 2 and kind == "tfidf" and not X.min() >= 0:
        raise InputError("dataset.preprocess=tfidf needs counts; use standardize or none")


def preprocess(train: RawFeatures, test: RawFeatures, kind: Preprocess) -> tuple[Matrix, Matrix]:
    """Both parts as float32, transformed with statistics of `train`."""
    if kind != "columns" and train.dtype == bool:  # scikit-learn's imputer refuses these
        train, test = train.astype(np.float32), test.astype(np.float32)
    if kind == "columns":
        from pu_bench.data.tables.encoding import Encoder  # nothing else here needs pandas

        encoder = Encoder.of(train)
        train, test = encoder.transform(train), encoder.transform(test)
    elif kind == "tfidf":
        tfidf = TfidfVectorizer() if train.ndim == 1 else TfidfTransformer()
        train, test = tfidf.fit_transform(train), tfidf.transform(test)
    elif kind == "standardize":
        centre = not sparse.issparse(train)  # centring would make the matrix dense
        scaler = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(with_mean=centre))
        scaler.fit(train)
        train, test = scaler.transform(train), scaler.transform(test)
    elif kind == "center_pixels":
        mean = train.mean(axis=0).astype(np.float32)
        train, test = (train - mean) / 255, (test - mean) / 255
    return train.astype(np.float32, copy=False), test.astype(np.float32, copy=False)
