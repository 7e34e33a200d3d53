"""Sample weights: read a user's, and take the statistics that NumPy does not weigh."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from pu_bench.arrays import Mask, RowWeights
from pu_bench.errors import InputError


def read_weights(sample_weight: ArrayLike | None, rows: int) -> np.ndarray | None:
    """The weights, scaled so that those above 0 have a mean of 1. None if they are all equal."""
    if sample_weight is None:
        return None
    try:
        weights = np.asarray(sample_weight, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight should hold numbers: {error}") from error
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {rows} rows")
    if unusable := np.sum(~(np.isfinite(weights) & (weights >= 0))):
        raise InputError(f"sample_weight is negative, NaN or infinite in {unusable} of {rows} rows")
    if not weights.any():
        raise InputError("sample_weight is zero in every row")
    if (weights == weights[0]).all():
        return None
    weights = weights / weights.max()
    return weights / weights[weights > 0].mean()


def or_ones(weights: RowWeights | None, rows: int) -> RowWeights:
    return np.ones(rows) if weights is None else weights


def weights_of(weights: RowWeights | None, rows: np.ndarray | slice) -> RowWeights | None:
    """The weights of these rows, if there are any."""
    return None if weights is None else weights[rows]


def effective_rows(weights: RowWeights) -> float:
    """How many rows of equal weight would give as precise a mean (Kish 1965).

    Examples
    --------
    >>> effective_rows(np.array([2.0, 2, 2])), effective_rows(np.array([3.0, 1]))
    (3.0, 1.6)
    """
    return float(weights.sum() ** 2 / (weights @ weights))


def as_evidence(weights: RowWeights | None, s: Mask) -> RowWeights | None:
    """Scaled so that the labelled rows' weights sum to their `effective_rows`, as do the others'.

    A likelihood with these weights claims no more evidence than the rows hold.
    """
    if weights is None:
        return None
    scaled = weights.copy()
    for kind in (s, ~s):
        scaled[kind] *= effective_rows(weights[kind]) / weights[kind].sum()
    return scaled


def quantile(values: np.ndarray, share: float, weights: RowWeights | None, method: str) -> float:
    """NumPy's quantile. With weights it has one method only, which then replaces `method`."""
    options: dict = {"method": method if weights is None else "inverted_cdf", "weights": weights}
    return float(np.quantile(values, share, **options))


def weight_arguments(learner: BaseEstimator, weights: np.ndarray | None) -> dict[str, np.ndarray]:
    """The arguments by which the `fit` of a classifier or pipeline takes these weights."""
    if weights is None:
        return {}
    if isinstance(learner, Pipeline):
        step, last = learner.steps[-1]
        return {f"{step}__{name}": w for name, w in weight_arguments(last, weights).items()}
    if not has_fit_parameter(learner, "sample_weight"):
        raise InputError(
            f"this method weights rows, but {type(learner).__name__} takes no sample_weight"
        )
    return {"sample_weight": weights}
