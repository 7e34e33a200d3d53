"""Choose rows at random, class by class: for training and testing, or to have fewer of them."""

import numpy as np

from pu_bench.arrays import Mask, Matrix, RawFeatures
from pu_bench.data.preprocessing import Preprocess, Preprocessor
from pu_bench.errors import InputError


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


def fixed_rows(y: Mask, in_test: Mask, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """As `split_rows`, for a data set that comes with its own test rows."""
    if a_part_lacks_a_class(y, in_test):
        raise InputError("the data set's training rows and its test rows each need both classes")
    return rng.permutation(np.flatnonzero(~in_test)), np.flatnonzero(in_test)


def at_most(rows: np.ndarray, y: Mask, most: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `most` of `rows`, with the two classes in their own proportions."""
    kept = rows[stratified_mask(y[rows], min(1, most / len(rows)), rng)][:most]
    if y[kept].all() or not y[kept].any():
        raise InputError(f"split.train_rows={most} leaves rows of one class only")
    return kept


def with_prior(rows: np.ndarray, y: Mask, prior: float, rng: np.random.Generator) -> np.ndarray:
    """The most of `rows` of which a share `prior` is positive. No row is repeated.

    Examples
    --------
    >>> y = np.arange(100) < 50
    >>> kept = with_prior(np.arange(100), y, 0.2, np.random.default_rng(0))
    >>> int(y[kept].sum()), len(kept)
    (12, 62)
    """
    positives, negatives = (rng.permutation(rows[y[rows] == kind]) for kind in (True, False))
    size = min(len(positives) / prior, len(negatives) / (1 - prior))
    counts = round(size * prior), round(size * (1 - prior))
    if not all(counts):
        raise InputError(
            f"split.prior={prior} leaves one class of {len(positives)} positives and "
            f"{len(negatives)} negatives"
        )
    return rows[np.isin(rows, [*positives[: counts[0]], *negatives[: counts[1]]])]


def preprocess(train: RawFeatures, test: RawFeatures, kind: Preprocess) -> tuple[Matrix, Matrix]:
    """Both parts as float32, transformed with statistics of `train`."""
    fitted = Preprocessor.of(train, kind)
    return fitted.transform(train), fitted.transform(test)
