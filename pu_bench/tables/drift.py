"""Whether new rows are still like those that a model was fitted on.

A file may rightly hold only a part of the population, such as its likely positives. So a move
within the fitted values is no fault. The rule is that values of a sort that was *rare* in the fit
must not be common now. Two mistakes that break no such rule are sought by name: another unit, and
two columns that have changed places.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from pu_bench.columns.messages import Caution, joined
from pu_bench.columns.schema import typed_kinds

CHANCE = 0.001  # of a false alarm from each test, over all columns
LEVELS = [0.1, 0.3, 0.5, 0.7, 0.9]
UNITS = np.array([*10.0 ** np.arange(1, 10), 60, 3600])
YEAR = 366 * 86_400
FEWEST_ROWS = 50  # whose quantiles say something of a column
# A file may rightly be chosen by one of a few values, such as a month, or by a common one.
FEW_VALUES, COMMON = 60, 0.1
# Mean gaps between two columns' quantiles, in lengths from the lowest tenth to the highest.
ALIKE, MOVED = 0.1, 0.3
MOST_MOVED = 8  # among more columns than this, two may trade places by chance
WORDING = {
    "shifted": "Some values are unlike those fitted: {}. The scores of such rows are guesses: check "
    "those columns' headings, units and values, or fit again on rows like these.",
    "emptied": "Far more cells are empty than when the model was fitted: {}. Those rows are scored "
    "without them: fill them in, or fit again without such columns.",
}


@dataclass(frozen=True)
class Profile:
    """A summary of one fitted column, saved with the model. It holds no row and no text."""

    rows: int
    empty: int
    ends: np.ndarray  # the least and greatest number or date, or a short and a long text's length
    sizes: np.ndarray  # a number's quantiles at `LEVELS`, without signs or zeros
    usual: np.ndarray  # a number's common values, or a checksum of each of a category's levels
    singles: (
        int  # the levels that occur once, which tell how often a new one will (Good and Turing)
    )

    @classmethod
    def of(cls, column: pd.Series, kind: str) -> "Profile":
        filled = _measures(column, kind)
        distinct, counts = np.unique(filled, return_counts=True)
        has_few = kind == "category" or len(distinct) < min(FEW_VALUES, len(filled) / 2)
        ends = [0.05, 0.99] if kind == "text" else [0, 1]
        return cls(
            len(column),
            len(column) - len(filled),
            np.quantile(filled, ends, method="lower") if len(filled) else np.full(2, np.nan),
            _sizes(filled, kind),
            distinct if has_few else distinct[counts >= COMMON * len(filled)],
            int(np.sum(counts == 1)),
        )

    def rare_sorts(self, filled: np.ndarray, kind: str) -> Iterator[tuple[str, Any, int, float]]:
        """For each sort of value: its words, its new and fitted counts, and a share that is fair."""
        low, high = self.ends
        if kind == "category":
            yield (
                "has a new value",
                np.isin(filled, self.usual, invert=True).sum(),
                self.singles,
                0.4,
            )
        elif kind == "text":
            yield "has far shorter texts", np.sum(filled < low / 1.5), 0, 0.4
            yield "has far longer texts", np.sum(filled > high * 1.5), 0, 0.4
        elif np.isfinite(low):
            ends = [
                str(np.datetime64(int(e), "s"))[:10] if kind == "date" else f"{e:.4g}"
                for e in self.ends
            ]
            words = f"outside the fitted range ({ends[0]} to {ends[1]})"
            beyond = np.maximum(low - filled, filled - high)
            # Time runs on, so a date is far only after as long again as was fitted, and a year.
            far = max(high - low, YEAR) if kind == "date" else high - low
            if kind == "number":
                yield f"is {words}", np.sum(beyond > 0), 0, 0.1
            yield f"is far {words}", np.sum(beyond > far), 0, 0.001
        if kind == "number" and min(len(filled), self.rows - self.empty) >= FEWEST_ROWS:
            distinct, counts = np.unique(filled, return_counts=True)
            if (value := distinct[counts.argmax()]) not in self.usual:
                yield f"is stuck at {value:g}", counts.max(), 0, 0.4


def profiles_of(values: pd.DataFrame) -> dict[str, Profile]:
    return {name: Profile.of(values[name], kind) for name, kind in typed_kinds(values).items()}


def drift(profiles: dict[str, Profile], values: pd.DataFrame) -> list[Caution]:
    """Warnings of what has changed in new rows, which have the fitted columns and kinds."""
    kinds, chance = typed_kinds(values), CHANCE / max(len(profiles), 1)
    shifted, emptied, sizes = [], [], {}
    for name, fitted in profiles.items():
        filled = _measures(values[name], kinds[name])
        sizes[name], empty = _sizes(filled, kinds[name]), len(values) - len(filled)
        if _too_many(empty, len(values), fitted.empty, fitted.rows, 0.1, chance):
            share = f"{fitted.empty / fitted.rows:.0%}"
            emptied.append(
                f"{name!r} is empty in {empty:,} of {len(values):,} rows, up from {share}"
            )
        said = list(_another_unit(sizes[name], fitted.sizes))
        said += [
            f"{words} in {count:,} of {len(values):,} rows"
            for words, count, before, fair in fitted.rare_sorts(filled, kinds[name])
            if _too_many(count, len(filled), before, fitted.rows - fitted.empty, fair, chance)
        ][:1]
        if said:
            shifted.append(f"{name!r} {', and '.join(said)}")
    shifted = [*_swapped(sizes, profiles), *shifted]
    return [
        Caution(kind, WORDING[kind].format(joined(findings, 8, "; ")))
        for kind, findings in (("shifted", shifted), ("emptied", emptied))
        if findings
    ]


def _too_many(count: int, rows: int, before: int, fitted: int, fair: float, chance: float) -> bool:
    """Whether `count` of `rows` is surely over three times the fitted share plus a `fair` one."""
    usual = (before + 3) / (fitted + 3)  # a sort that was never seen may still occur
    allowed = min(3 * usual + fair, (9 + usual) / 10)
    return bool(count > allowed * rows and binom.sf(count - 1, rows, allowed) < chance)


def _another_unit(new: np.ndarray, fitted: np.ndarray) -> Iterator[str]:
    """Words for the factor between common units by which all the quantiles have changed, if any."""
    change = np.log(new / fitted)
    misses = np.abs(np.abs(change) - np.log(UNITS)[:, None])
    for unit in UNITS[(misses.max(axis=1) < 0.4) & (misses.mean(axis=1) < 0.2)][:1]:
        direction = "larger" if change.mean() > 0 else "smaller"
        yield f"is about {unit:,.0f} times {direction}, as if in another unit"


def _swapped(sizes: dict[str, np.ndarray], profiles: dict[str, Profile]) -> list[str]:
    """Words for each pair of numbers that have left their own quantiles, and taken each other's."""

    def gap(new: str, fitted: str) -> float:
        quantiles = profiles[fitted].sizes
        return float(np.abs(sizes[new] - quantiles).mean() / (np.ptp(quantiles) or np.nan))

    moved = [name for name in sizes if gap(name, name) > MOVED]
    return [
        f"{one!r} seems to be swapped with {other!r}"
        for one in (moved if len(moved) <= MOST_MOVED else ())
        for other in moved
        if gap(one, other) <= ALIKE and gap(other, one) <= ALIKE
    ]


def _measures(column: pd.Series, kind: str) -> np.ndarray:
    """A number for each filled cell: itself, a date's seconds, a text's length or a checksum."""
    if kind == "category":
        checksums = [
            zlib.crc32(ascii(n).encode()) if n else np.nan for n in column.array.categories
        ]
        measures = np.array(checksums, float)[column.array.codes]
    elif kind == "date":
        measures = (column.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(
            1, "s"
        )
    else:
        measures = (column.str.len().replace(0, np.nan) if kind == "text" else column).to_numpy(
            float
        )
    return measures[~np.isnan(measures)]


def _sizes(filled: np.ndarray, kind: str) -> np.ndarray:
    """The quantiles of what a unit scales, or NaN if there are too few numbers to tell."""
    sizes = np.abs(filled[filled != 0])
    is_enough = kind == "number" and len(sizes) >= FEWEST_ROWS
    return np.quantile(sizes, LEVELS, method="lower") if is_enough else np.full(len(LEVELS), np.nan)
