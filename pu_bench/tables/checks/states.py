"""What nearly all rows of one kind have in common in a column, such as a value, or being filled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask

NEARLY_ALL = 0.98
LEAST_CONTRAST = 0.1  # the share of the other rows that must differ


@dataclass(frozen=True)
class State:
    column: int  # by position
    words: str  # what the column is, such as "empty" or "'yes'"
    holds: Mask


def shared_states(values: pd.DataFrame, among: Mask) -> list[State]:
    """For each column that has one, the state of the rows `among` that the fewest others share."""
    found: dict[int, State] = {}
    fewest = np.full(values.shape[1], 1 - LEAST_CONTRAST)
    for words, holds in _states(values, among):
        inside, outside = holds[among].mean(axis=0), holds[~among].mean(axis=0)
        for n in np.flatnonzero((inside >= NEARLY_ALL) & (outside < fewest)).tolist():
            found[n], fewest[n] = State(n, words(n), holds[:, n]), outside[n]
    return [found[column] for column in sorted(found)]


def _states(values: pd.DataFrame, among: Mask) -> Iterator[tuple[Callable[[int], str], np.ndarray]]:
    """Kinds of state: the words for one in a column, and the cells that are in it."""
    is_number = np.array([dtype.kind == "f" for dtype in values.dtypes])
    cells = np.empty(values.shape)
    cells[:, is_number] = values.iloc[:, is_number].to_numpy(float)
    for n, (_, column) in zip(
        np.flatnonzero(~is_number), values.iloc[:, ~is_number].items(), strict=True
    ):
        cells[:, n] = _codes(column)
    # The middle row has any value that most of them have.
    usual = np.flatnonzero(among)[np.argsort(cells[among], axis=0)[among.sum() // 2]]

    def value(n: int) -> str:
        cell = values.iloc[usual[n], n]
        return f"{cell:g}" if is_number[n] else repr(str(cell)[:40])

    yield lambda _: "empty", np.isnan(cells)
    yield lambda _: "filled", ~np.isnan(cells)
    yield value, cells == cells[usual, np.arange(len(usual))]
    yield lambda _: "above 0", (cells > 0) & (is_number & ~(cells < 0).any(axis=0))  # of a count


def _codes(column: pd.Series) -> np.ndarray:
    """A number for each distinct value, and NaN where there is none."""
    cells = column.array
    if isinstance(cells, pd.Categorical):
        codes, levels = cells.codes, cells.categories
    else:
        codes, levels = pd.factorize(cells)
    numbers = [np.nan if level == "" else n for n, level in enumerate(levels.tolist())]
    return np.asarray(np.array([*numbers, np.nan])[codes])
