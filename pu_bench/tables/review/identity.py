"""Know a row again, after the table has grown, been sorted, or been saved by a spreadsheet."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.util import hash_array

from pu_bench.arrays import Mask, Rows
from pu_bench.columns import cells
from pu_bench.columns.frames import match_columns, origin
from pu_bench.columns.kinds import is_named_as_row_number, kind_of
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import Schema
from pu_bench.tables.marking import OUR_COLUMNS, MarkedTable
from pu_bench.tables.review.lines import BUCKETS, NO_ROW

# The bits of a fraction that count. A spreadsheet keeps fewer digits than Python does, so five digits
# serve, unless it takes twelve to tell two rows apart.
ROUGH, FINE = 18, 40


@dataclass(frozen=True)
class RowFinder:
    """A table's rows by their hashes. The label is no part of them, so marks may change."""

    table: MarkedTable

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The columns that describe a row, whether or not they are learnt from."""
        frame, schema = self.table.frame, self.table.schema
        return {
            name: kind_of(frame[name], schema.notation) if kind == "ignored" else kind
            for name, kind in schema.kinds.items()
            if name not in (self.table.label, *OUR_COLUMNS, *self._row_numbers)
        }

    @cached_property
    def _row_numbers(self) -> list[str]:
        """Columns such as a saved index, which may be numbered anew when the table is sorted."""
        frame, kinds = self.table.frame, self.table.schema.kinds
        named = (n for n in frame if n in origin(frame).row_names or is_named_as_row_number(n))
        return [name for name in named if kinds[name] in ("identifier", "ignored")]

    @cached_property
    def id_column(self) -> str | None:
        """An identifier that no two rows share."""
        names = (name for name, kind in self.kinds.items() if kind == "identifier")
        return next((name for name in names if pd.Index(self._hashes(name)).is_unique), None)

    @cached_property
    def _rough(self) -> np.ndarray:
        return np.asarray(sum(self._hashes(name) for name in self.kinds))  # in any order of columns

    @cached_property
    def _fine(self) -> np.ndarray:
        return np.asarray(sum(self._hashes(n, FINE) for n in (*self.kinds, *self._row_numbers)))

    @cached_property
    def _needs_fine(self) -> Mask:
        """The rows that only further digits, or their numbers, tell from another."""
        if pd.Index(self._rough).is_unique:
            return np.zeros(len(self._rough), bool)
        return np.asarray(pd.Series(self._fine).groupby(self._rough).transform("nunique") > 1)

    @cached_property
    def has_copy(self) -> Mask:
        """The rows that only their order tells from another."""
        hashes = self._fine if self._needs_fine.any() else self._rough
        return np.asarray(pd.Index(hashes).duplicated(keep=False))

    @cached_property
    def contents(self) -> np.ndarray:
        """A hash of each row's cells, which no other row has."""
        if not self._needs_fine.any():
            return _numbered(self._rough)
        return _numbered(np.where(self._needs_fine, self._fine, self._rough))

    @cached_property
    def identities(self) -> np.ndarray:
        """A hash of each row's ID, which outlasts edits to its cells, or else of its contents."""
        return self._hashes(self.id_column) if self.id_column else self.contents

    def key(self, row: int) -> str:
        return f"k{self.contents[row]:016x}"

    def bucket(self, row: int) -> int:
        return int(self.identities[row]) % BUCKETS

    def by_key(self, keys: pd.Series) -> Rows:
        is_key = keys.str.fullmatch("k[0-9a-f]{16}")
        sought = np.array([int(key[1:], 16) for key in keys.where(is_key, "k0")], np.uint64)
        rows = _positions(self.contents, sought)
        if (is_key & (rows == NO_ROW)).any():  # its look-alike may have gone
            rows = np.where(rows == NO_ROW, _positions(_numbered(self._fine), sought), rows)
        return rows

    def by_cells(self, sheet: pd.DataFrame, numbered: Rows) -> Rows:
        """The rows that these lines describe, or NO_ROW. `numbered` are the rows that they name.

        A line's ID or number is believed if most of what its other cells say agrees. A row that alone
        has all the line's cells comes first, since a file's IDs may be just its row numbers.
        """
        shared = match_columns(sheet, self.kinds)
        sheet = sheet[list(shared.values())].set_axis(list(shared), axis=1)
        kinds = {name: self.kinds[name] for name in shared}
        schema = replace(self.table.schema, kinds=kinds).for_table(sheet, Notation())
        filled = {name: ~cells.is_among(cells.stripped(sheet[name]), [""]) for name in shared}
        named = numbered
        if self.id_column in shared:
            with_id = _positions(self.identities, _hashed(sheet[self.id_column], schema))
            named = np.where(filled[self.id_column], with_id, numbered)

        described = [name for name in shared if name != self.id_column]
        said, agreeing, count = np.zeros((3, len(sheet)))
        for name in described:
            ours, theirs = self._hashes(name), _hashed(sheet[name], schema)
            rows_with_it = pd.Series(ours).value_counts().reindex(theirs, fill_value=1).to_numpy()
            rarity = filled[name] * np.log(len(ours) / rows_with_it)  # to share a 0 says little
            said, agreeing = said + rarity, agreeing + rarity * (ours[named] == theirs)
            count += filled[name]
        rows = np.where(agreeing >= said / 2, named, NO_ROW)
        if not described:
            return rows
        bits = FINE if self._needs_fine.any() else ROUGH
        ours = np.sum([self._hashes(name, bits) for name in described], axis=0)
        theirs = np.sum([_hashed(sheet[name], schema, bits) for name in described], axis=0)
        alike = np.where(count > len(self.kinds) / 2, _positions(ours, theirs), NO_ROW)
        return np.where(alike == NO_ROW, rows, alike)

    def _hashes(self, name: str, bits: int = ROUGH) -> np.ndarray:
        schema = replace(self.table.schema, kinds=self.kinds)
        return _hashed(self.table.frame[name], schema, bits, self.table.values.get(name))


def _hashed(
    column: pd.Series, schema: Schema, bits: int = ROUGH, typed: pd.Series | None = None
) -> np.ndarray:
    """Hash each cell with its column's name, in a form that a spreadsheet does not change."""
    kind = schema.kinds.get(str(column.name))
    if kind in ("number", "date"):
        typed = pd.Series(schema.parse_column(column, kind)[0] if typed is None else typed)
        if kind == "date":
            seconds = (typed - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
            typed = seconds // 60 if bits == ROUGH else seconds
        hashes = _hashed_numbers(typed.to_numpy(float), bits)
    else:
        codes, distinct = pd.factorize(schema.identities(column).fillna(""))
        levels = pd.Series([cells.level_of(cell.removeprefix("'")) for cell in distinct], dtype=str)
        # A code such as 007 may come back as 7, and its column as one of numbers.
        levels = levels.replace({"yes": "1", "no": "0"})
        is_number = levels.str.fullmatch(r"\d{0,15}")
        numbers = pd.to_numeric(levels.where(is_number), errors="coerce").to_numpy(float)
        hashes = np.where(
            is_number, _hashed_numbers(numbers, bits), hash_array(levels.to_numpy(object))
        )[codes]
    return np.asarray(hash_array(hashes ^ hash_array(np.array([cells.plain(column.name)], object))))


def _hashed_numbers(numbers: np.ndarray, bits: int) -> np.ndarray:
    numbers = np.where(np.isnan(numbers), np.inf, numbers)
    fraction, power = np.frexp(numbers)
    rounded = np.ldexp(np.round(fraction * 2**bits), power - bits)
    return np.asarray(hash_array(np.where(numbers == np.floor(numbers), numbers, rounded) + 0.0))


def _numbered(hashes: np.ndarray) -> np.ndarray:
    """Make equal hashes differ, by their order."""
    copy = pd.Series(hashes).groupby(hashes).cumcount().to_numpy(np.uint64)
    return np.asarray(hash_array(hashes + copy))


def _positions(hashes: np.ndarray, sought: np.ndarray) -> Rows:
    """Where each sought hash occurs, if it does so just once, and otherwise NO_ROW."""
    unique = pd.Series(hashes).drop_duplicates(keep=False)
    return np.append(unique.index, NO_ROW)[pd.Index(unique).get_indexer(sought)]
