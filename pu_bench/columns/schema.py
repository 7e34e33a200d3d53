"""A table's schema: the kind of each column, and how its values are written. It is the only parser."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pu_bench.arrays import Mask
from pu_bench.columns import cells
from pu_bench.columns.clues import DateClues, DecimalClues
from pu_bench.columns.frames import match_columns, origin
from pu_bench.columns.kinds import declared_kind, kind_of
from pu_bench.columns.messages import Caution, joined, listed, setting
from pu_bench.columns.options import USED, Notation
from pu_bench.columns.tally import Strays, Tally
from pu_bench.errors import InputError

TYPED = "pu_bench.typed"  # the key of a typed DataFrame's `attrs` that holds its `Notation`


@dataclass(frozen=True)
class Schema:
    """How to parse a table. Columns of a kind that is not in `USED` are left out."""

    kinds: dict[str, str]
    notation: Notation

    @classmethod
    def infer(cls, frame: pd.DataFrame, notation: Notation, given: Mapping[str, str]) -> "Schema":
        """Decide the kinds that are not `given`, and what `notation` leaves open."""
        given = dict.fromkeys(origin(frame).row_names, "identifier") | dict(given)
        kinds = {name: given.get(name) or kind_of(frame[name], notation) for name in frame}
        if set(kinds.values()).isdisjoint(USED):
            others = joined((f"{name!r} is {kind}" for name, kind in kinds.items()), 10)
            raise InputError(f"{origin(frame).name} has no column to learn from: {others}")
        return cls(kinds, Notation()).for_table(frame, notation)

    @property
    def used(self) -> dict[str, str]:
        return {name: kind for name, kind in self.kinds.items() if kind in USED}

    def for_table(self, frame: pd.DataFrame, notation: Notation) -> "Schema":
        """The same kinds for another table. What neither it nor `notation` settles stays as here."""
        return self.for_pieces([frame], notation)

    def for_pieces(self, pieces: Iterable[pd.DataFrame], notation: Notation) -> "Schema":
        """The same for a table that comes in pieces."""
        usual, numbers, dates = self.notation, DecimalClues(), DateClues()
        for frame in pieces:
            written = {
                n: c for n, c in self._columns(frame).items() if self.kinds[n] != declared_kind(c)
            }
            if not notation.decimal:
                numbers.add({n: c for n, c in written.items() if self.kinds[n] == "number"})
            if not notation.date_order:
                dates.add({n: c for n, c in written.items() if self.kinds[n] == "date"})
        settled = Notation(
            notation.decimal or numbers.shown(usual.decimal),
            notation.date_order or dates.shown(usual.date_order),
            tuple(dict.fromkeys([*usual.missing, *notation.missing])),
        )
        return replace(self, notation=settled)

    def parse(
        self, frame: pd.DataFrame, tally: Tally | None = None
    ) -> tuple[pd.DataFrame, list[Caution]]:
        """The typed columns, and any warning of strays. The pieces of one file share a `tally`."""
        typed, tally, source = {}, tally or Tally(), origin(frame)
        for name, column in self._columns(frame).items():
            typed[name], is_stray = self.parse_column(column, self.kinds[name])
            if is_stray.any():
                row = source.rows_before + int(is_stray.argmax()) + 1
                first = Strays(str(column.name), self._wanted(self.kinds[name]), row)
                tally.strays.setdefault(name, first).add(column, is_stray)
        values = pd.DataFrame(typed)
        values.attrs[TYPED] = self.notation
        return values, tally.check(values, source)

    def parse_and_warn(self, frame: pd.DataFrame) -> pd.DataFrame:
        values, cautions = self.parse(frame)
        for caution in cautions:
            warnings.warn(caution.text, stacklevel=2)
        return values

    def parse_column(self, column: pd.Series, kind: str) -> tuple[np.ndarray | pd.Series, Mask]:
        """One column's typed values, and where its strays are."""
        decimal, codes = self.notation.decimal or ".", self.notation.missing
        no_strays = np.zeros(len(column), bool)
        if kind == "date" == declared_kind(column):
            return pd.Series(pd.to_datetime(column.to_numpy(), utc=True)), no_strays
        if kind == "number" == declared_kind(column):
            amounts = column.dt.total_seconds() if column.dtype.kind == "m" else column
            return _finite(amounts.to_numpy(float, na_value=np.nan), no_strays, codes)
        text = cells.stripped(column)
        if kind == "number":
            numbers, is_stray = cells.read_numbers(text, decimal)
            is_code = cells.is_among(text, list(map(cells.plain, codes))) if codes else no_strays
            return _finite(np.where(is_code, np.nan, numbers), is_stray & ~is_code, codes)
        text = pc.if_else(cells.holds_code(text, codes, decimal), "", text)
        if kind == "date":
            return cells.read_dates(text, self.notation.date_order or "mdy")
        return _as_category(text) if kind == "category" else pd.Series(text, dtype=str), no_strays

    def identities(self, column: pd.Series) -> pd.Series:
        """A column of IDs or group names as text, with NaN where a row has none."""
        text = pc.replace_substring_regex(cells.stripped(column), r"^(-?\d+)\.00?$", r"\1")
        is_code = cells.holds_code(text, self.notation.missing, self.notation.decimal)
        return pd.Series(text, dtype=str).mask(cells.is_among(text, cells.EMPTY) | is_code)

    def _columns(self, frame: pd.DataFrame) -> dict[str, pd.Series]:
        found = match_columns(frame, self.used)
        if absent := [name for name in self.used if name not in found]:
            raise InputError(f"{origin(frame).name} lacks the model's columns {listed(absent)}")
        return {name: frame[source] for name, source in found.items()}

    def _wanted(self, kind: str) -> str:
        key = "decimal" if kind == "number" else "date_order"
        reading = getattr(self.notation, key)
        return f"a {kind} with {setting(key, reading)}" if reading else f"a {kind}"


def typed_kinds(values: pd.DataFrame) -> dict[str, str]:
    """The kind of each column of a typed DataFrame."""
    return {name: declared_kind(column) or "text" for name, column in values.items()}


def stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The rows of two typed DataFrames. pandas alone drops a dtype whose categories differ."""
    categories = dict.fromkeys(first.select_dtypes("category"), "category")
    both = pd.concat([first, second], ignore_index=True).astype(categories)
    both.attrs = first.attrs
    return both


def _finite(numbers: np.ndarray, is_stray: Mask, codes: tuple[str, ...]) -> tuple[np.ndarray, Mask]:
    """Empty the numbers that are codes, and make strays of the infinite ones."""
    is_infinite = np.isinf(numbers)
    is_code = np.isin(numbers, cells.numbers_among(codes))
    return np.where(is_infinite | is_code, np.nan, numbers), is_stray | is_infinite


def _as_category(text: pa.Array) -> pd.Series:
    distinct = text.dictionary_encode()
    levels = [cells.level_of(cell) for cell in distinct.dictionary.to_pylist()]
    return pd.Series(pd.Categorical(np.array(levels, object))[np.asarray(distinct.indices)])
