"""Turn rows into features, with statistics of the training rows alone.

This is the one preparation step. An estimator runs it inside `fit`. A sweep and the command `fit`
run it once for all their methods, and turn the estimators' own off.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pu_bench.arrays import Matrix, RawFeatures
from pu_bench.columns.scaling import fit_scaling
from pu_bench.data.pretrained import Pretrained
from pu_bench.data.pretrained.inputs import white_of
from pu_bench.errors import InputError

# "auto" suits any rows. "standardize" and "center_pixels" are the paper's, and suit tidy ones.
Preprocess = Literal["auto", "standardize", "center_pixels", "tfidf", "columns", "none"]


def _resolved(X: RawFeatures, kind: Preprocess) -> Preprocess:
    """The kind that "auto" means for a table or for texts. Any other stays as it is."""
    if kind == "auto" and hasattr(X, "iloc"):
        return "columns"
    return "tfidf" if kind == "auto" and X.ndim == 1 else kind


def check_preprocess(X: RawFeatures, kind: Preprocess) -> None:
    kind = _resolved(X, kind)
    if hasattr(X, "iloc") != (kind == "columns"):
        raise InputError(f"dataset.preprocess={kind}: columns is for a DataFrame, which needs it")
    if X.ndim == 1 and kind != "tfidf":
        raise InputError(f"dataset.preprocess={kind}: text needs tfidf")
    if sparse.issparse(X) and kind == "center_pixels":
        raise InputError("dataset.preprocess=center_pixels would make sparse features dense")
    if X.ndim == 2 and kind == "tfidf" and not X.min() >= 0:
        raise InputError("dataset.preprocess=tfidf needs counts; use standardize or none")


@dataclass(frozen=True)
class Preprocessor:
    """One kind of preprocessing, fitted. A run's saved model holds it."""

    kind: Preprocess
    fitted: Any  # a transformer, the mean of the pixels, or None
    # Texts and images go through this first. Its embeddings are standardised, whatever `kind` is.
    pretrained: Pretrained | None = None
    image_shape: tuple[int, ...] | None = None
    white: int | None = None  # of the training images, so that a dark one later is not brightened

    @classmethod
    def of(
        cls,
        train: RawFeatures,
        kind: Preprocess,
        pretrained: Pretrained | None = None,
        image_shape: tuple[int, ...] | None = None,
    ) -> "Preprocessor":
        train, kind, fitted = _as_numbers(train), _resolved(train, kind), None
        if kind == "columns":
            from pu_bench.columns.features import Featurizer  # nothing else here needs pandas

            return cls(kind, Featurizer.of(train, pretrained and pretrained.pinned()))
        if pretrained:
            white = white_of(train) if image_shape else None
            fitted = StandardScaler().fit(pretrained.embed(train, image_shape, white=white))
            return cls("standardize", fitted, pretrained.pinned(), image_shape, white)
        if kind == "auto":
            return cls(kind, fit_scaling(train, is_images=image_shape is not None))
        if kind == "center_pixels":
            return cls(kind, train.mean(axis=0).astype(np.float32))
        if kind == "tfidf":
            fitted = (TfidfVectorizer() if train.ndim == 1 else TfidfTransformer()).fit(train)
        if kind == "standardize":
            scaler = StandardScaler(with_mean=not sparse.issparse(train))  # sparse stays sparse
            fitted = make_pipeline(SimpleImputer(strategy="median"), scaler).fit(train)
        return cls(kind, fitted)

    @property
    def takes_text(self) -> bool:
        return isinstance(self.fitted, TfidfVectorizer) or bool(
            self.pretrained and not self.image_shape
        )

    def transform(self, X: RawFeatures) -> Matrix:
        """The features, as float32."""
        X = _as_numbers(X)
        if self.pretrained:
            X = self.pretrained.embed(X, self.image_shape, white=self.white)
        if self.kind == "center_pixels":
            X = (X - self.fitted) / 255
        elif self.fitted is not None:
            X = self.fitted.transform(X)
        return X.astype(np.float32, copy=False)


def _as_numbers(X: RawFeatures) -> RawFeatures:
    """The rows with booleans as floats, since scikit-learn's imputer refuses them."""
    return X.astype(np.float32) if not hasattr(X, "iloc") and X.dtype == bool else X
