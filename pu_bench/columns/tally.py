"""The checks of parsed values that need the whole table, which may come in pieces.

A *stray* is a cell of another kind than its column's. It counts as empty.
"""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask
from pu_bench.columns import cells
from pu_bench.columns.frames import Origin
from pu_bench.columns.kinds import MOSTLY
from pu_bench.columns.messages import LIST_ITEM, Caution, joined, listed, setting
from pu_bench.columns.options import LAST_ROWS
from pu_bench.errors import InputError

FEWEST_SUMMED = 20  # different numbers, whose sum is then no coincidence
MOST_EXAMPLES = 1000  # of a column's different strays


@dataclass
class Strays:
    """Those of one column."""

    heading: str
    wanted: str  # what its cells should be, in words
    first_row: int
    count: int = 0
    examples: Counter[str] = field(default_factory=Counter)

    def add(self, column: pd.Series, is_stray: Mask) -> None:
        self.count += int(is_stray.sum())
        self.examples.update(cells.stripped(column[is_stray]).to_pylist())
        self.examples = Counter(dict(self.examples.most_common(MOST_EXAMPLES)))

    def __str__(self) -> str:
        return (
            f"column {self.heading!r} is not {self.wanted} in {self.count:,} of its rows, from "
            f"data row {self.first_row} on ({listed(self.examples, 3)})"
        )


@dataclass
class Tally:
    """What the pieces so far held, by column."""

    strays: dict[str, Strays] = field(default_factory=dict)
    readable: Counter[str] = field(default_factory=Counter)
    sums: "pd.Series | float" = 0.0

    def check(self, values: pd.DataFrame, source: Origin) -> list[Caution]:
        """Count a piece's values. After the last, refuse the table, or warn of its strays."""
        self.readable.update(values.count().to_dict())
        numbers = values.select_dtypes(float)
        if not source.is_last:
            self.sums += numbers.sum()
            return []
        cautions = self._judge_strays(source)
        self._refuse_sums(numbers, source)
        return cautions

    def _judge_strays(self, source: Origin) -> list[Caution]:
        """Over a tenth of a column's filled cells is an error."""
        few, many = list[str](), list[str]()
        for name, strays in self.strays.items():
            allowed = math.ceil((1 - MOSTLY) * (strays.count + self.readable[name]))
            (few if self.readable[name] and strays.count <= allowed else many).append(str(strays))
        if many:
            raise InputError(
                f"{source.name} has cells that cannot be read; mend or empty them, name a "
                f"word that means an empty cell with {setting('missing')}, or fit with "
                f"{setting('ignore')} on the column:{LIST_ITEM}{joined(many, 30, LIST_ITEM)}"
            )
        text = (
            f"Some cells were read as empty: {joined(few, 8, '; ')}. Mend them, or name a "
            f"word that means an empty cell with {setting('missing')}."
        )
        return [Caution("stray_cells", text)] if few else []

    def _refuse_sums(self, numbers: pd.DataFrame, source: Origin) -> None:
        """Refuse a row near the end in which half of the numbers are the sums of those above."""
        for row in range(max(len(numbers) - LAST_ROWS, FEWEST_SUMMED), len(numbers)):
            own, above = numbers.iloc[row].dropna(), numbers.iloc[:row]
            is_sum = np.isclose(own, (self.sums + above.sum())[own.index], rtol=1e-4, atol=0)
            names = own.index[is_sum]
            names = names[above[names].nunique() >= FEWEST_SUMMED]
            if len(names) >= max(len(own) / 2, 1):
                raise InputError(
                    f"{source.name} ends in a row of totals: data row "
                    f"{source.rows_before + row + 1} has the sums of {listed(names, 3)}; delete that row"
                )
