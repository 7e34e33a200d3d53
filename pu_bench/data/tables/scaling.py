"""Bring columns of numbers to one scale, whatever their units, empty cells and wild values."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from pu_bench.arrays import Matrix
from pu_bench.data.matrices import is_counts, is_sparse
from pu_bench.seeds import stream

# A column's *reach* is the distance from its median within which this share of its values lie.
# Values at the median are left out, so a column that is mostly 0 has the reach of its other values.
WITHIN_REACH = 0.8
WILD = 4.0  # reaches from the median, which is five standard deviations of a normal distribution
LARGE_COUNT, WILD_COUNT = 10.0, 50.0  # for `ScalingFromZero`
FEWEST_PIXELS = 64
# Of more cells than this, a sample of the rows is looked at, and a block is transformed at a time.
MOST_CELLS, FEWEST_ROWS = 100_000, 300


@dataclass(frozen=True)
class Scaling:
    """Fills empty cells with the median and flags them, draws wild values in, and standardises."""

    moments: (
        np.ndarray
    )  # for each column: median, mean, scale, and its flag's mean and scale or NaN
    reaches: np.ndarray | None = None  # None leaves wild values as they are

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Scaling":
        """Fit to an array of shape (rows, columns), in which NaN is an empty cell."""
        some = _sample(numbers)
        found = cls._of_every_row(some)
        if len(some) < len(numbers):  # a sample may miss the rare values of a column, or its gaps
            is_blank = np.mean(some == found.moments[:, 0], axis=0) > 0.5
            again = np.flatnonzero(is_blank | np.isnan(numbers.min(axis=0)))
            whole = cls._of_every_row(numbers[:, again])
            assert found.reaches is not None
            found.moments[again], found.reaches[again] = whole.moments, whole.reaches
        return found

    @classmethod
    def _of_every_row(cls, numbers: np.ndarray) -> "Scaling":
        columns = np.array(numbers.T, float, order="C")
        is_empty = np.isnan(columns)
        median = _quantiles(columns, ~is_empty, 0.5)
        offsets = np.where(is_empty, 0, columns - median[:, None])
        distances = np.abs(offsets)
        varies = distances > 1e-12 * np.abs(median[:, None])  # by more than rounding
        reaches = _quantiles(distances, varies, WITHIN_REACH)
        unit = np.where(reaches > 0, reaches, 1)
        mean, scale = _mean_and_scale(drawn_in(offsets / unit[:, None]), varies.sum(axis=1))
        flags = np.full((2, len(columns)), np.nan)
        if (gaps := is_empty.any(axis=1) & ~is_empty.all(axis=1)).any():
            flags[:, gaps] = _mean_and_scale(is_empty[gaps] * 1.0, is_empty[gaps].sum(axis=1))
        return cls(np.column_stack([median, median + unit * mean, unit * scale, *flags]), unit)

    @classmethod
    def of_pixels(cls, pixels: np.ndarray) -> "Scaling":
        """Each pixel is centred, and all share one scale, so that the picture stays the same."""
        some = _sample(pixels).astype(float)
        values = np.sort(some[~np.isnan(some)])  # which is quicker than `np.quantile`
        darkest, brightest = (
            values[[len(values) // 1000, -1 - len(values) // 1000]] if len(values) else (0, 0)
        )
        mean = np.nan_to_num(some.clip(darkest, brightest), nan=darkest).mean(axis=0)
        scale, no_flag = (
            np.full(len(mean), (brightest - darkest) / 2 or 1),
            np.full(len(mean), np.nan),
        )
        return cls(np.column_stack([mean, mean, scale, no_flag, no_flag]), scale)

    @classmethod
    def joined(cls, parts: list["Scaling"]) -> "Scaling":
        """The scaling of all the parts' columns, side by side."""
        reaches = [part.reaches for part in parts if part.reaches is not None]
        return cls(np.vstack([part.moments for part in parts]), np.concatenate(reaches))

    def part(self, columns: slice) -> "Scaling":
        """The scaling of these columns alone."""
        return Scaling(
            self.moments[columns], None if self.reaches is None else self.reaches[columns]
        )

    @property
    def width(self) -> int:
        return len(self.moments) + int(np.isfinite(self.moments[:, -1]).sum())

    def transform(self, numbers: Matrix) -> np.ndarray:
        """From (rows, columns) to the columns and then their flags, as float32."""
        numbers = numbers.toarray() if is_sparse(numbers) else numbers
        median, mean, scale, flag_mean, flag_scale = np.ascontiguousarray(self.moments.T)
        reaches = np.ones(len(median)) if self.reaches is None else self.reaches
        per_reach, stretch, shift = 1 / reaches, reaches / scale, (mean - median) / scale
        features = np.empty((len(numbers), self.width), np.float32)
        size = max(1, MOST_CELLS // len(median))
        for rows in (slice(first, first + size) for first in range(0, len(numbers), size)):
            offsets = numbers[rows] - median
            offsets *= per_reach
            if not -WILD <= offsets.min() <= offsets.max() <= WILD:
                offsets[np.isnan(offsets)] = 0
                offsets = offsets if self.reaches is None else drawn_in(offsets)
            offsets *= stretch
            np.subtract(offsets, shift, out=features[rows, : len(median)])
        flagged = ~np.isnan(flag_mean)
        is_empty = np.isnan(numbers[:, flagged])
        features[:, len(median) :] = (is_empty - flag_mean[flagged]) / flag_scale[flagged]
        return features


@dataclass(frozen=True)
class ScalingFromZero:
    """For sparse rows and counts, in which 0 must stay 0.

    Word counts and tf-idf pass unchanged. A column of large values, such as an income beside them,
    is divided by its reach. An empty cell becomes 0, and a wild value is capped.
    """

    scales: np.ndarray

    @classmethod
    def of(cls, X: Matrix) -> "ScalingFromZero":
        sizes = abs(sparse.csc_array(X, dtype=float))
        sizes.data = np.nan_to_num(sizes.data)
        sizes.eliminate_zeros()
        scales = np.ones(X.shape[1])
        for column in np.flatnonzero(sizes.max(axis=0).toarray() > LARGE_COUNT):
            own = sizes.data[sizes.indptr[column] : sizes.indptr[column + 1]]
            if (reach := np.quantile(own, WITHIN_REACH, method="lower")) > LARGE_COUNT:
                scales[column] = reach
        return cls(scales)

    def transform(self, X: Matrix) -> Matrix:
        if not is_sparse(X):
            return np.nan_to_num(X / self.scales).clip(-WILD_COUNT, WILD_COUNT)
        rows = X.tocsr().astype(float)  # a copy
        rows.data = np.nan_to_num(rows.data / self.scales[rows.indices])
        rows.data = rows.data.clip(-WILD_COUNT, WILD_COUNT)
        return rows


def fit_scaling(X: Matrix, is_images: bool) -> Scaling | ScalingFromZero:
    """The scaling that suits X. Words and pixels have one unit, which a scale for each would lose."""
    if is_sparse(X):
        return ScalingFromZero.of(X)
    if is_images:
        return Scaling.of_pixels(X)
    some = _sample(X)
    if _looks_like_words(some):
        return ScalingFromZero.of(X)
    return Scaling.of_pixels(X) if _looks_like_pixels(some) else Scaling.of(X)


def _sample(X: np.ndarray) -> np.ndarray:
    rows = max(FEWEST_ROWS, MOST_CELLS // X.shape[1])
    return X if len(X) <= rows else X[stream(0, "scaling").choice(len(X), rows, replace=False)]


def _looks_like_words(X: np.ndarray) -> bool:
    """Whether every column starts at 0, and the rows are small counts or of unit length."""
    if not (X.min(axis=0) == 0).all() or X.mean() > 1:
        return False
    lengths = row_norms(X.astype(float, copy=False))
    if np.allclose(lengths[lengths > 0], 1, atol=1e-3):
        return True
    return is_counts(X) and bool(np.count_nonzero(X > LARGE_COUNT) <= 0.01 * np.count_nonzero(X))


def _looks_like_pixels(X: np.ndarray) -> bool:
    """Whether most of many columns have one range, and the far narrower ones are mostly blank."""
    if X.shape[1] < FEWEST_PIXELS:
        return False
    least = X.min(axis=0).astype(float)
    ranges = X.max(axis=0) - least
    if not np.median(ranges) > 0.9 * ranges.max():
        return False
    narrow = ranges < ranges.max() / 2
    return bool((np.mean(X[:, narrow] == least[narrow], axis=0) > 0.5).all())


def drawn_in(offsets: np.ndarray) -> np.ndarray:
    """Shrink, in place, the offsets that are over `WILD` reaches. Their order is kept.

    Examples
    --------
    >>> drawn_in(np.array([-3.0, 10, 4e9, 1e160])).round(1).tolist()
    [-3.0, 5.1, 7.1, 9.9]
    """
    is_wild = np.abs(offsets) > WILD
    wild = offsets[is_wild]
    excess = np.minimum(np.abs(wild), np.finfo(float).max) - WILD
    offsets[is_wild] = np.sign(wild) * (WILD + np.log1p(np.log1p(excess)))
    return offsets


def _quantiles(columns: np.ndarray, counted: np.ndarray, share: float) -> np.ndarray:
    """A quantile of each column's `counted` values, or 0 if it has none. A column is a row here.

    One sort serves all the columns, where `np.nanquantile` would loop over them.
    """
    counts = counted.sum(axis=1)
    ordered = np.sort(np.where(counted, columns, np.inf))
    places = (share * (counts - 1).clip(0)).astype(int)
    return np.where(counts > 0, ordered[np.arange(len(columns)), places], 0)


def _mean_and_scale(offsets: np.ndarray, varying: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From each column's offsets from its median, of which `varying` are not 0.

    The scale is the root mean square of those. It is near the standard deviation of a measurement,
    but is 1 for a flag, whose rare 1s the standard deviation would turn into huge values. That of a
    constant column is infinite, so that the column stays 0 whatever later rows hold.
    """
    mean_square = np.einsum("ij,ij->i", offsets, offsets) / varying.clip(1)
    return offsets.mean(axis=1), np.where(varying > 0, np.sqrt(mean_square), np.inf)
