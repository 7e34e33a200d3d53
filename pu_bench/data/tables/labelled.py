"""A typed DataFrame with its labels: where reading ends, and learning starts."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask
from pu_bench.data.tables.columns import USED, kind_of, typed
from pu_bench.data.tables.frames import RawTable, listed, plain
from pu_bench.data.tables.options import ReadOptions, setting
from pu_bench.errors import InputError

POSITIVE = {"1", "1.0", "1,0", "+1", "true", "yes"}
UNKNOWN = {"", "0", "0.0", "0,0", "-1", "-1.0", "-1,0", "−1", "false", "no"}


@dataclass(frozen=True)
class LabelledTable:
    """What a fit learns from, beside the cells as the user wrote them."""

    table: RawTable
    label: str  # the column
    labelled: Mask  # True where it says that the row is positive
    kinds: dict[str, str]  # of every column, with "label" and "ignored" among them
    values: pd.DataFrame  # the columns that are learnt from, typed
    options: ReadOptions  # how its numbers and dates were written

    def repeating_identifier(self) -> str | None:
        """An identifier that several rows share, such as a customer's number."""
        for name, kind in self.kinds.items():
            cells = self.table.cells[name]
            if kind == "identifier" and cells[cells != ""].duplicated().mean() > 0.05:
                return name
        return None


def with_labels(
    table: RawTable,
    label: Hashable,
    positive: str | None,
    ignore: Sequence[Hashable],
    options: ReadOptions,
    forced: Sequence[tuple[Hashable, str]] = (),
) -> LabelledTable:
    """Read the labels and type the other columns. `forced` pairs a column with the kind to read it as."""
    if unknown := [str(kind) for _, kind in forced if kind not in USED]:
        raise InputError(f"{setting('kind')} has {listed(unknown)}; choose from {listed(USED)}")
    label = table.find(label, "the label")
    labelled = read_labels(table.cells[label], positive)
    roles = {table.find(name, setting("kind")): kind for name, kind in forced}
    roles |= {table.find(name, "to be left out"): "ignored" for name in ignore} | {label: "label"}
    kinds = {name: roles.get(name) or kind_of(table, name) for name in table.cells}
    used = {name: kind for name, kind in kinds.items() if kind in USED}
    if not used:
        others = ", ".join(f"{name!r} is {kind}" for name, kind in list(kinds.items())[:10])
        raise InputError(f"{table.name} has no column to learn from: {others}")
    values, options = typed(table, used, options, ReadOptions())
    return LabelledTable(table, label, labelled, kinds, values, options)


def read_labels(cells: pd.Series, positive: str | None) -> Mask:
    """The mask of the labelled rows. Which value means positive is never guessed."""
    codes, found = pd.factorize(cells)
    values = [plain(value) for value in found]
    seen = listed(list(dict.fromkeys(value.strip() for value in found)))
    if positive is None and not set(values) <= POSITIVE | UNKNOWN:
        raise InputError(
            f"the label {cells.name!r} has the values {seen}; say which is the mark with "
            + setting("positive")
        )
    wanted = POSITIVE if positive is None or plain(positive) in POSITIVE else {plain(positive)}
    s = np.array([value in wanted for value in values])[codes]
    if s.all() or not s.any():
        raise InputError(
            f"{'all' if s.any() else 'none'} of the {len(s):,} rows are marked: "
            f"the label {cells.name!r} has the values {seen}"
            + f", and {setting('positive')} is {positive!r}"
            * (positive is not None)
        )
    return np.asarray(s)
