"""Turn what a user hands to `Dataset` into arrays, or say why that cannot be done.

Whatever is usable as it stands is left untouched, since stored runs carry a hash of its bytes.
"""

from numbers import Real

import numpy as np
from scipy import sparse

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, RawFeatures
from pu_bench.columns.messages import joined
from pu_bench.errors import InputError

FEATURES = "give numbers of shape (rows, features), a DataFrame, or one text or image for each row"
CODINGS = "1 and 0, 1 and -1, or True and False"


def as_raw_features(X: FeaturesLike) -> RawFeatures:
    """A DataFrame, a compressed sparse matrix, an array of numbers or a vector of texts."""
    found: RawFeatures = X
    if not (sparse.issparse(X) or (hasattr(X, "iloc") and np.ndim(X) == 2)):
        found = _as_array(X, "X")
    if found.ndim not in (1, 2, 3, 4) or 0 in found.shape:
        raise InputError(f"Dataset: X has shape {found.shape}; {FEATURES}")
    if found.ndim == 1:
        return _texts(found)
    if isinstance(found, np.ndarray):
        return _numbers(found)
    return found.tocsr() if sparse.issparse(found) and found.format not in ("csr", "csc") else found


def as_pixel_rows(images: np.ndarray) -> tuple[np.ndarray, tuple[int, ...]]:
    """A row for each image, with the colours first; and the colours, height and width."""
    if images.ndim == 3:
        images = images[:, None]
    elif images.shape[1] not in (1, 3) and images.shape[3] in (1, 3):
        images = np.moveaxis(images, 3, 1)
    elif images.shape[1] > min(images.shape[2:]) and images.shape[1] not in (1, 3):
        raise InputError(
            f"Dataset: X has shape {images.shape}. Images that are neither grey nor RGB need their "
            "colours first, as in (rows, colours, height, width)"
        )
    return images.reshape(len(images), -1), images.shape[1:]


def as_mask(labels: LabelsLike, name: str, rows: int) -> Mask:
    """True where `labels`, which has a value for each of `rows` rows, is 1 or True."""
    values = _as_array(labels, name)
    if values.shape not in ((rows,), (rows, 1)):
        raise InputError(f"Dataset: X has {rows} rows, but {name} has shape {values.shape}")
    values = values if values.ndim == 1 else values[:, 0]
    if values.dtype == bool:
        return values
    items = values.tolist()
    missing = sum(map(is_missing, items))
    if missing:
        raise InputError(
            f"Dataset: {name} is missing in {missing} of {rows} rows; fill or drop them"
        )
    are_numbers = all(isinstance(item, Real | np.bool_) for item in items)
    if not (are_numbers and (set(items) <= {0, 1} or set(items) <= {-1, 1})):
        found = sorted(set(map(repr, items)))
        raise InputError(
            f"Dataset: {name} holds {joined(found, 10)}, but should hold {CODINGS}; "
            f"compare it with the positive value, as in {name} == {found[-1]}"
        )
    return np.asarray(values == 1, bool)


def _as_array(values: FeaturesLike, name: str) -> np.ndarray:
    # NumPy would pad every text to the longest, and turn a NaN among them into the text "nan".
    has_text = isinstance(values, list | tuple) and any(isinstance(item, str) for item in values)
    try:
        return np.asarray(values, object if has_text else None)
    except ValueError as error:
        raise InputError(f"Dataset: the rows of {name} differ in length") from error


def _texts(X: RawFeatures) -> np.ndarray:
    """A vector, checked to hold a text in each row."""
    texts = sum(isinstance(item, str | bytes) for item in X) if isinstance(X, np.ndarray) else 0
    if not texts:
        raise InputError(
            f"Dataset: X has shape {X.shape}; {FEATURES}. For one feature, reshape it to (-1, 1)"
        )
    if texts < len(X):
        raise InputError(
            f"Dataset: {len(X) - texts} of X's {len(X)} rows are missing or not text; fill or drop them"
        )
    return X


def _numbers(X: np.ndarray) -> np.ndarray:
    if X.dtype.kind not in "biuf":
        if X.dtype != object or not all(
            x is None or isinstance(x, Real | np.bool_) for x in X.flat
        ):
            raise InputError(f"Dataset: X holds values that are not real numbers; {FEATURES}")
        X = X.astype(float)
    if X.dtype.kind == "f" and np.isinf(X).any():
        raise InputError(f"Dataset: X holds {np.isinf(X).sum()} infinite values; make them NaN")
    return X


def is_missing(value: object) -> bool:
    """None, NaN or pandas' NA, which is known by its name so that pandas need not be imported."""
    return (
        value is None
        or type(value).__name__ == "NAType"
        or (isinstance(value, Real) and value != value)
    )
