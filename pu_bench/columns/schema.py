"""A table's schema: the kind of each column, and how its values are written. It is the only parser."""

import math
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pu_bench.arrays import Mask
from pu_bench.columns import cells
from pu_bench.columns.frames import Origin, match_columns, origin
from pu_bench.columns.kinds import MOSTLY, SAMPLE, declared_kind, kind_of
from pu_bench.columns.messages import LIST_ITEM, Caution, joined, listed, setting
from pu_bench.columns.options import LAST_ROWS, USED, DateOrder, Decimal, Notation
from pu_bench.errors import InputError

TYPED = "pu_bench.typed"  # the key of a typed DataFrame's `attrs` that holds its `Notation`
FEWEST_SUMMED = 20  # different numbers, whose sum is then no coincidence
ENOUGH_VOTES = 25  # columns that show their decimal mark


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
        usual, columns = self.notation, self._columns(frame)

        def written(kind: str) -> Iterator[pd.Series]:
            return (c for n, c in columns.items() if self.kinds[n] == kind != declared_kind(c))

        settled = Notation(
            notation.decimal or _decimal_shown(written("number"), usual.decimal),
            notation.date_order or _date_order_shown(written("date"), usual.date_order),
            tuple(dict.fromkeys([*usual.missing, *notation.missing])),
        )
        return replace(self, notation=settled)

    def parse(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Caution]]:
        """The typed columns, and a warning that names any *strays*: cells of another kind.

        A stray counts as empty. If a column has over a tenth of them, that is an error.
        """
        typed, with_strays, unreadable = {}, list[str](), list[str]()
        for name, column in self._columns(frame).items():
            typed[name], is_stray = self.parse_column(column, self.kinds[name])
            if strays := is_stray.sum():
                filled = strays + pd.notna(typed[name]).sum()
                is_few = strays <= math.ceil((1 - MOSTLY) * filled) and strays < filled
                said = self._describe_strays(column, is_stray, self.kinds[name], origin(frame))
                (with_strays if is_few else unreadable).append(said)
        if unreadable:
            raise InputError(
                f"{origin(frame).name} has cells that cannot be read; mend or empty them, name a "
                f"word that means an empty cell with {setting('missing')}, or fit with "
                f"{setting('ignore')} on the column:{LIST_ITEM}{joined(unreadable, 30, LIST_ITEM)}"
            )
        values = pd.DataFrame(typed)
        values.attrs[TYPED] = self.notation
        if origin(frame).is_last and not origin(frame).rows_before:
            refuse_sums(values, origin(frame))
        text = (
            f"Some cells were read as empty: {joined(with_strays, 8, '; ')}. Mend them, or name a "
            f"word that means an empty cell with {setting('missing')}."
        )
        return values, [Caution("stray_cells", text)] if with_strays else []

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

    def _describe_strays(self, column: pd.Series, is_stray: Mask, kind: str, source: Origin) -> str:
        commonest = Counter(cells.stripped(column[is_stray]).to_pylist()).most_common()
        key = "decimal" if kind == "number" else "date_order"
        reading = getattr(self.notation, key)
        first = source.rows_before + is_stray.argmax() + 1
        wanted = f"a {kind} with {setting(key, reading)}" if reading else f"a {kind}"
        return (
            f"column {column.name!r} is not {wanted} in {is_stray.sum():,} of its rows, from data "
            f"row {first} on ({listed((cell for cell, _ in commonest), 3)})"
        )


def typed_kinds(values: pd.DataFrame) -> dict[str, str]:
    """The kind of each column of a typed DataFrame."""
    return {name: declared_kind(column) or "text" for name, column in values.items()}


def stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The rows of two typed DataFrames. pandas alone drops a dtype whose categories differ."""
    categories = dict.fromkeys(first.select_dtypes("category"), "category")
    both = pd.concat([first, second], ignore_index=True).astype(categories)
    both.attrs = first.attrs
    return both


def refuse_sums(values: pd.DataFrame, source: Origin, earlier: "pd.Series | float" = 0.0) -> None:
    """Refuse a row near the end in which half of the numbers are the sums of those above.

    `earlier` has the sums of any rows before these.
    """
    numbers = values.select_dtypes(float)
    for row in range(max(len(numbers) - LAST_ROWS, FEWEST_SUMMED), len(numbers)):
        own, above = numbers.iloc[row].dropna(), numbers.iloc[:row]
        names = own.index[np.isclose(own, (earlier + above.sum())[own.index], rtol=1e-4, atol=0)]
        names = names[above[names].nunique() >= FEWEST_SUMMED]
        if len(names) >= max(len(own) / 2, 1):
            raise InputError(
                f"{source.name} ends in a row of totals: data row {source.rows_before + row + 1} has "
                f"the sums of {listed(names, 3)}; delete that row"
            )


def _finite(numbers: np.ndarray, is_stray: Mask, codes: tuple[str, ...]) -> tuple[np.ndarray, Mask]:
    """Empty the numbers that are codes, and make strays of the infinite ones."""
    is_infinite = np.isinf(numbers)
    is_code = np.isin(numbers, cells.numbers_among(codes))
    return np.where(is_infinite | is_code, np.nan, numbers), is_stray | is_infinite


def _as_category(text: pa.Array) -> pd.Series:
    distinct = text.dictionary_encode()
    levels = [cells.level_of(cell) for cell in distinct.dictionary.to_pylist()]
    return pd.Series(pd.Categorical(np.array(levels, object))[np.asarray(distinct.indices)])


def _decimal_shown(columns: Iterator[pd.Series], usual: Decimal | None) -> Decimal | None:
    """The decimal mark that most columns show, or else `usual`. It is never guessed."""
    votes, doubt = Counter[Decimal](), None
    for column in columns:
        sample = cells.stripped(column.iloc[:: 1 + len(column) // SAMPLE])
        marked = sample.filter(cells.matches(sample, r".*[.,].*"))
        point, comma = cells.read_numbers(marked, ".")[0], cells.read_numbers(marked, ",")[0]
        lead = np.isnan(comma).sum() - np.isnan(point).sum()
        either = marked.filter(np.abs(point - comma) > 0).to_pylist()
        if lead:
            votes["." if lead > 0 else ","] += 1
        # 1.802 is a plain number, unless it stands among whole ones.
        elif either and ("," in either[0] or len(either) < cells.matches(sample, r".*\d.*").sum()):
            doubt = doubt or f"column {column.name!r}: {either[0]!r}"
        if votes.total() == ENOUGH_VOTES:
            break
    if doubt and not votes and not usual:
        raise InputError(
            f"{doubt} may have decimals or thousands; "
            f"give {setting('decimal', ',')} or {setting('decimal', '.')}"
        )
    return votes.most_common(1)[0][0] if votes else usual


def _date_order_shown(columns: Iterator[pd.Series], usual: DateOrder | None) -> DateOrder | None:
    """The order of day and month in the first column that shows one, or else `usual`."""
    doubt = None
    for column in columns:
        dates = pd.Series(cells.stripped(column).unique(), dtype=str)
        dates = dates[dates.str.match(cells.DAY_AND_MONTH)]
        first, second = dates.str.extract(cells.DAY_AND_MONTH).astype(int).to_numpy().T
        if (first > 12).sum() > (second > 12).sum() or dates.str.match(r"\d\d?\.").any():
            return "dmy"
        if (second > 12).any():
            return "mdy"
        if (first != second).any():
            doubt = doubt or f"column {column.name!r}: dates such as {dates.iloc[0]!r}"
    if doubt and not usual:
        raise InputError(
            f"{doubt} may have the day or the month first; "
            f"give {setting('date_order', 'dmy')} or {setting('date_order', 'mdy')}"
        )
    return usual
