"""Paired tests whose unit is the data set (Demšar 2006; Benavoli, Corani and Mangili 2016).

`scores` has a row for each data set and a column for each entrant.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05

Values = TypeVar("Values", np.ndarray, pd.Series, pd.DataFrame)


def friedman(scores: pd.DataFrame) -> float:
    """The p-value of all entrants being alike. It needs three of them and two data sets, or is NaN."""
    if scores.shape[1] < 3 or len(scores) < 2:
        return math.nan
    if (scores.nunique(axis=1) == 1).all():  # the statistic would be 0/0
        return 1.0
    return float(stats.friedmanchisquare(*scores.to_numpy().T).pvalue)


def wilcoxon(gaps: np.ndarray) -> float:
    """The two-sided p-value of the signed-rank test. Data sets with a gap of 0 are left out."""
    # On 17 data sets the normal approximation stays above 0.0002, too high for hundreds of pairs.
    # SciPy's exact test gives the same as this, but takes seconds for the pairs of a board.
    at_most = _rank_sums(np.count_nonzero(gaps))
    lesser = (len(at_most) - 1 - abs(signed_rank_sum(gaps))) / 2
    return min(1.0, 2 * float(at_most[math.ceil(lesser)]))


@cache
def _rank_sums(n: int) -> np.ndarray:
    """The chance that the ranks 1 to n, each kept by a coin's toss, sum to at most 0, 1, 2..."""
    chances = np.ones(1)
    for rank in range(1, n + 1):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return chances.cumsum()


def signed_rank_sum(gaps: np.ndarray) -> float:
    """The side to which `wilcoxon` leans: positive if that of the positive gaps."""
    gaps = gaps[gaps != 0]
    sizes = np.sort(np.abs(gaps))
    below, up_to = (sizes.searchsorted(np.abs(gaps), side) for side in ("left", "right"))
    return float(np.sign(gaps) @ (below + 1 + up_to)) / 2  # ties share their ranks


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjusted p-values: the smallest of m times m, the next times m − 1, never falling.

    >>> holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def datasets_needed(tests: int) -> int:
    """The fewest data sets on which any of a family of tests can reject.

    Winning on all of n gives p = 2 / 2ⁿ, and Holm's first threshold is ALPHA / tests.
    """
    return math.ceil(math.log2(2 * tests / ALPHA))


def rounded(values: Values, like: np.ndarray | pd.DataFrame | None = None) -> Values:
    """Without the last digits, which would break ties. A metric on a tiny scale keeps more decimals.

    Gaps are rounded `like` the scores that they lie between.
    """
    sizes = np.abs(np.asarray(values if like is None else like, float))
    largest = sizes[np.isfinite(sizes)].max(initial=0) or 1
    return values.round(8 + max(0, -int(np.log10(largest))))


def all_pairs(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each pair, in the order of the columns, corrected as one family.

    `gap` is the mean lead of `first` over `second`, and `wins` and `losses` count data sets.
    `better` names the winner of a significant difference, and is otherwise empty.
    """
    columns = {name: values.to_numpy() for name, values in scores.items()}
    rows, numbers = [], scores.to_numpy(float)
    for first, second in combinations(columns, 2):
        gaps = rounded(columns[first] - columns[second], like=numbers)
        ahead = first if signed_rank_sum(gaps) > 0 else second
        counts = (gaps > 0).sum(), (gaps < 0).sum()
        rows.append((first, second, gaps.mean(), *counts, wilcoxon(gaps), ahead))
    pairs = pd.DataFrame(rows, columns=["first", "second", "gap", "wins", "losses", "p", "ahead"])
    return corrected(pairs, friedman(scores))


def corrected(pairs: pd.DataFrame, overall: float) -> pd.DataFrame:
    """Treat `pairs` as one family. No pair differs if Friedman's p-value, `overall`, is too high."""
    adjusted = holm(pairs["p"].to_numpy(float))
    differs = (adjusted <= ALPHA) & (not overall > ALPHA)
    return pairs.assign(p_holm=adjusted, better=pairs["ahead"].where(differs, ""))


def against(name: str, pairs: pd.DataFrame, overall: float) -> pd.DataFrame:
    """The smaller family of one entrant against each other, by the name of the other."""
    own = pairs[(pairs["first"] == name) | (pairs["second"] == name)]
    others = own["second"].where(own["first"] == name, own["first"])
    return corrected(own, overall).set_axis(others.tolist())


def bars(order: Sequence[str], pairs: pd.DataFrame) -> list[tuple[int, int]]:
    """The first and last position of each longest stretch of `order` in which no pair differs."""
    differing = pairs[pairs["better"] != ""]
    apart = set(map(frozenset, zip(differing["first"], differing["second"], strict=True)))
    found, end = [], 0
    for start in range(len(order)):
        end = reached = max(end, start)
        while end + 1 < len(order) and not any(
            frozenset((name, order[end + 1])) in apart for name in order[start : end + 1]
        ):
            end += 1
        if end > reached:
            found.append((start, end))
    return found
