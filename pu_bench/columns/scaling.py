"""Bring columns of numbers to one scale, whatever their units, empty cells and wild values."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from pu_bench.arrays import Matrix, is_sparse
from pu_bench.seeds import stream

# A column's *reach* is the distance from its median within which this share of its values lie.
# Values at the median are left out, so a column that is mostly 0 has the reach of its other values.
WITHIN_REACH = 0.8
WILD = 4.0  # reaches from the median, which is five standard deviations of a normal distribution
RARE_VALUE = 2.0  # the most that the usual value of a column that is mostly 0 becomes
FEWEST_CODES, CODE_GAP = 4, 4.0  # cells that hold a code, and its distance in ranges of the others
LARGE_COUNT, WILD_COUNT = 10.0, 50.0  # of a word in a text
FEWEST_AMOUNTS = 10  # large values that show a column to be no word's
FEWEST_PIXELS = 64
# Of more cells than this, a sample of the rows is looked at, and a block is transformed at a time.
MOST_CELLS, FEWEST_ROWS = 100_000, 300


@dataclass(frozen=True)
class Scaling:
    """Fills empty cells with the median and flags them, draws wild values in, and standardises."""

    # For each column:
    moments: np.ndarray  # the median, mean and scale, and its flag's mean and scale or NaN
    reaches: np.ndarray
    codes: np.ndarray  # a value that stands for an empty cell, or NaN

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Scaling":
        """Fit to an array of shape (rows, columns), in which NaN is an empty cell."""
        some = _sample(numbers)
        found = cls._of_every_row(some)
        if len(some) < len(numbers):  # a sample may miss the rare values of a column, or its gaps
            is_blank = np.mean(some == found.moments[:, 0], axis=0) > 0.5
            again = np.flatnonzero(is_blank | np.isnan(numbers.min(axis=0)))
            whole = cls._of_every_row(numbers[:, again])
            for name, values in vars(whole).items():
                getattr(found, name)[again] = values
        return found

    @classmethod
    def _of_every_row(cls, numbers: np.ndarray) -> "Scaling":
        columns = np.array(numbers.T, float, order="C")
        codes = _codes(columns)
        is_empty = np.isnan(columns) | (columns == codes[:, None])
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
        return cls(
            np.column_stack([median, median + unit * mean, unit * scale, *flags]), unit, codes
        )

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
        return cls(np.column_stack([mean, mean, scale, no_flag, no_flag]), scale, no_flag)

    @property
    def width(self) -> int:
        return len(self.moments) + int(np.isfinite(self.moments[:, -1]).sum())

    def transform(self, numbers: Matrix) -> np.ndarray:
        """From (rows, columns) to the columns and then their flags, as float32."""
        numbers = numbers.toarray() if is_sparse(numbers) else numbers
        median, mean, scale, flag_mean, flag_scale = np.ascontiguousarray(self.moments.T)
        per_reach, stretch, shift = 1 / self.reaches, self.reaches / scale, (mean - median) / scale
        if np.isfinite(self.codes).any():
            numbers = np.where(numbers == self.codes, np.nan, numbers)
        features = np.empty((len(numbers), self.width), np.float32)
        size = max(1, MOST_CELLS // len(median))
        for rows in (slice(first, first + size) for first in range(0, len(numbers), size)):
            offsets = numbers[rows] - median
            offsets *= per_reach
            if not -WILD <= offsets.min() <= offsets.max() <= WILD:
                offsets[np.isnan(offsets)] = 0
                offsets = drawn_in(offsets)
            offsets *= stretch
            np.subtract(offsets, shift, out=features[rows, : len(median)])
        flagged = ~np.isnan(flag_mean)
        is_empty = np.isnan(numbers[:, flagged])
        features[:, len(median) :] = (is_empty - flag_mean[flagged]) / flag_scale[flagged]
        return features


@dataclass(frozen=True)
class WordScaling:
    """Word counts and tf-idf pass unchanged, but an empty cell becomes 0 and a wild one is capped."""

    def transform(self, X: Matrix) -> Matrix:
        if not is_sparse(X):
            return np.nan_to_num(X).clip(-WILD_COUNT, WILD_COUNT)
        rows = X.tocsr().astype(float)  # a copy
        rows.data = np.nan_to_num(rows.data).clip(-WILD_COUNT, WILD_COUNT)
        return rows


@dataclass(frozen=True)
class SparseScaling:
    """Keeps sparse rows sparse. A column that is mostly 0 is divided by its reach, and not centred.

    The other columns are scaled as dense ones are, and come last.
    """

    reaches: np.ndarray
    is_filled: np.ndarray
    of_filled: Scaling | None

    @classmethod
    def of(cls, X: sparse.csr_array) -> "SparseScaling":
        sizes = abs(sparse.csc_array(X, dtype=float))
        sizes.data = np.nan_to_num(sizes.data)
        sizes.eliminate_zeros()
        counts = np.diff(sizes.indptr)
        ordered = sizes.data[np.lexsort([sizes.data, np.arange(len(counts)).repeat(counts)])]
        places = sizes.indptr[:-1] + (WITHIN_REACH * (counts - 1).clip(0)).astype(int)
        reaches = np.where(counts > 0, np.append(ordered, 0)[places], np.inf)
        is_filled = counts > X.shape[0] / 2
        of_filled = Scaling.of(X.tocsr()[:, is_filled].toarray()) if is_filled.any() else None
        return cls(reaches[~is_filled], is_filled, of_filled)

    def transform(self, X: Matrix) -> Matrix:
        every = sparse.csr_array(X, dtype=float)
        rows = every[:, ~self.is_filled]
        rows.data = drawn_in(np.nan_to_num(rows.data) / self.reaches[rows.indices])
        if self.of_filled is None:
            return rows
        filled = sparse.csr_array(self.of_filled.transform(every[:, self.is_filled]))
        return sparse.hstack([rows, filled], "csr")


def fit_scaling(X: Matrix, is_images: bool) -> Scaling | WordScaling | SparseScaling:
    """The scaling that suits X. Words and pixels have one unit, which a scale for each would lose."""
    if is_sparse(X):
        return WordScaling() if _looks_like_words(X) else SparseScaling.of(X)
    if is_images:
        return Scaling.of_pixels(X)
    some = _sample(X)
    if not np.isnan(some).any() and _looks_like_words(some):
        return WordScaling()
    return Scaling.of_pixels(X) if _looks_like_pixels(some) else Scaling.of(X)


def _sample(X: np.ndarray) -> np.ndarray:
    rows = max(FEWEST_ROWS, MOST_CELLS // X.shape[1])
    return X if len(X) <= rows else X[stream(0, "scaling").choice(len(X), rows, replace=False)]


def _looks_like_words(X: Matrix) -> bool:
    """Whether no value is negative, and the rows are of unit length or are small counts."""
    values = X.data if is_sparse(X) else X.ravel()
    if (values < 0).any() or np.nansum(values) > X.shape[0] * X.shape[1]:
        return False
    lengths = row_norms(X.astype(float, copy=False))
    if np.sum(np.abs(lengths - 1) < 1e-3) >= 0.99 * np.count_nonzero(lengths):
        return True
    large, filled = ((least < X).sum(axis=0) for least in (LARGE_COUNT, 0))
    has_amounts = np.any((large > filled / 2) & (large > FEWEST_AMOUNTS))
    is_small = large.sum() <= 0.01 * filled.sum() and not has_amounts
    return bool(is_small and not (values % 1 > 0).any())


def _looks_like_pixels(X: np.ndarray) -> bool:
    """Whether most of many columns have one range and shades within it, and the rest are blank."""
    if X.shape[1] < FEWEST_PIXELS:
        return False
    least, most = X.min(axis=0).astype(float), X.max(axis=0)
    ranges = most - least
    if not (np.median(ranges) > 0.9 * ranges.max() and np.mean((least < X) & (most > X)) > 0.1):
        return False
    narrow = ranges < ranges.max() / 2
    return bool((np.mean(X[:, narrow] == least[narrow], axis=0) > 0.9).all())


def _codes(columns: np.ndarray) -> np.ndarray:
    """For each column, a value such as -9999 that stands for an empty cell, or else NaN.

    A code repeats, and lies far beyond all the other values. Its cells are flagged as empty ones are,
    so nothing is lost if it was a real value. A column is a row here.
    """
    codes = np.full(len(columns), np.nan)
    for extreme in (np.fmax, np.fmin):
        ends = extreme.reduce(columns, axis=1)
        repeats = np.flatnonzero(np.sum(columns == ends[:, None], axis=1) >= FEWEST_CODES)
        others = np.where(columns[repeats] == ends[repeats, None], np.nan, columns[repeats])
        spread = np.fmax.reduce(others, axis=1) - np.fmin.reduce(others, axis=1)
        gap = np.abs(ends[repeats] - extreme.reduce(others, axis=1))
        found = repeats[(spread > 0) & (gap > CODE_GAP * spread)]
        codes[found] = ends[found]
    return codes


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

    The scale is the standard deviation, unless that would make a rare flag's 1 exceed `RARE_VALUE`.
    That of a constant column is infinite, so that the column stays 0 whatever later rows hold.
    """
    mean, squares = offsets.mean(axis=1), np.einsum("ij,ij->i", offsets, offsets)
    variance = squares / offsets.shape[1] - mean**2
    least_variance = squares / varying.clip(1) / RARE_VALUE**2
    return mean, np.where(varying > 0, np.sqrt(np.maximum(variance, least_variance)), np.inf)
