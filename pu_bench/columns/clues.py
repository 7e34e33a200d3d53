"""What a table's cells show of their decimal mark, and of the order of day and month."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pu_bench.columns import cells
from pu_bench.columns.kinds import SAMPLE
from pu_bench.columns.messages import setting
from pu_bench.columns.options import DateOrder, Decimal
from pu_bench.errors import InputError

ENOUGH_VOTES = 25  # columns that show their decimal mark


@dataclass
class DecimalClues:
    """They add up over the pieces of a file, so no one piece decides."""

    # For each column: the cells that only a point reads, less those that only a comma does.
    leads: Counter[str] = field(default_factory=Counter)
    doubt: str | None = None

    def add(self, columns: dict[str, pd.Series]) -> None:
        votes = 0
        for name, column in columns.items():
            sample = cells.stripped(column.iloc[:: 1 + len(column) // SAMPLE])
            marked = sample.filter(cells.matches(sample, r".*[.,].*"))
            point, comma = cells.read_numbers(marked, ".")[0], cells.read_numbers(marked, ",")[0]
            either = marked.filter(np.abs(point - comma) > 0).to_pylist()
            if lead := np.isnan(comma).sum() - np.isnan(point).sum():
                self.leads[name] += lead
                votes += 1
            # 1.802 is a plain number, unless it stands among whole ones.
            elif either and (
                "," in either[0] or len(either) < cells.matches(sample, r".*\d.*").sum()
            ):
                self.doubt = self.doubt or f"column {column.name!r}: {either[0]!r}"
            if votes == ENOUGH_VOTES:
                break

    def shown(self, usual: Decimal | None) -> Decimal | None:
        """The mark that most columns show, or else `usual`. It is never guessed."""
        votes = Counter[Decimal]("." if lead > 0 else "," for lead in self.leads.values() if lead)
        if self.doubt and not votes and not usual:
            raise InputError(
                f"{self.doubt} may have decimals or thousands; "
                f"give {setting('decimal', ',')} or {setting('decimal', '.')}"
            )
        return votes.most_common(1)[0][0] if votes else usual


@dataclass
class DateClues:
    """The same for dates."""

    # For each column: how many of its dates have a number over 12 first, one second, or dots.
    counts: dict[str, np.ndarray] = field(default_factory=dict)
    doubt: str | None = None

    def add(self, columns: dict[str, pd.Series]) -> None:
        for name, column in columns.items():
            dates = pd.Series(cells.stripped(column).unique(), dtype=str)
            dates = dates[dates.str.match(cells.DAY_AND_MONTH)]
            first, second = dates.str.extract(cells.DAY_AND_MONTH).astype(int).to_numpy().T
            counts = np.sum([first > 12, second > 12, dates.str.match(r"\d\d?\.")], axis=1)
            self.counts[name] = counts + self.counts.get(name, 0)
            if (first != second).any():
                self.doubt = (
                    self.doubt or f"column {column.name!r}: dates such as {dates.iloc[0]!r}"
                )

    def shown(self, usual: DateOrder | None) -> DateOrder | None:
        """The order in the first column that shows one, or else `usual`."""
        for day_first, day_second, dotted in self.counts.values():
            if day_first > day_second or dotted:
                return "dmy"
            if day_second:
                return "mdy"
        if self.doubt and not usual:
            raise InputError(
                f"{self.doubt} may have the day or the month first; "
                f"give {setting('date_order', 'dmy')} or {setting('date_order', 'mdy')}"
            )
        return usual
