"""Find a second table's positives among the main table's rows, by a key or by whole rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask
from pu_bench.columns.frames import origin
from pu_bench.columns.kinds import MOSTLY, kind_of
from pu_bench.columns.messages import listed, setting
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import Schema, stacked
from pu_bench.errors import InputError

MOST_ROWS_EACH = 1.2  # on average. Beyond it, equal rows are different cases that look alike


class Parsed(NamedTuple):
    """A table as the user gave it, its schema, and its typed columns."""

    frame: pd.DataFrame
    schema: Schema
    values: pd.DataFrame


@dataclass(frozen=True)
class Match:
    """A number for each row of the two tables, which is equal where the rows match."""

    key: str | None  # the main table's column, or None for whole rows
    ours: np.ndarray
    theirs: np.ndarray
    ids: pd.Series  # of the second table's rows, as a message shows them

    @property
    def rows(self) -> Mask:
        """The main table's rows that are listed."""
        return np.isin(self.ours, self.theirs)

    @property
    def names(self) -> pd.Series:
        return self.ids.dropna().drop_duplicates()

    @property
    def found(self) -> Mask:
        """For each of `names`, whether it matches a row."""
        return np.isin(self.theirs[self.names.index], self.ours)

    def narrowed(self, columns: Iterable[pd.Series]) -> "Match":
        """The match of rows that also agree in these typed columns, which hold both tables' rows."""
        both = np.r_[self.ours, self.theirs]
        for column in columns:
            if column.dtype == float:  # a spreadsheet keeps fewer digits of a fraction than Python
                column = column.where(column % 1 == 0, column.clip(-1e9, 1e9).astype(np.float32))
            codes, distinct = pd.factorize(column, use_na_sentinel=False)
            both = pd.factorize(both * len(distinct) + codes)[0]
        rows = pd.Series([f"data row {row + 1}" for row in range(len(self.theirs))])
        return Match(None, both[: len(self.ours)], both[len(self.ours) :], rows)


def find_rows(
    main: Parsed, positives: pd.DataFrame, shared: dict[str, str], key: str | None
) -> Match:
    """Match by `key`, or else by the one column that plainly serves, or else by whole rows.

    `shared` has the second table's name for each column that both have.
    """
    if key is not None:
        sources = [shared[key]] if key in shared else _data_columns(positives)
        return _clear_best([_by_ids(main, key, positives[name]) for name in sources], positives)
    everything = Match(
        None, np.zeros(len(main.frame), int), np.zeros(len(positives), int), pd.Series()
    )
    if len(shared) < 2:
        matches = _by_contents(main, positives, shared)
        nothing = replace(
            everything, theirs=everything.theirs - 1, ids=positives.iloc[:, 0].astype(str)
        )
        return _clear_best(matches, positives) if matches else nothing

    features = replace(main.schema, kinds={name: main.schema.kinds[name] for name in shared})
    theirs, _ = features.for_table(positives, Notation()).parse(positives)
    columns = [column for _, column in stacked(main.values[list(theirs)], theirs).items()]
    keys = [_by_ids(main, n, positives[shared[n]]) for n in shared if _is_identifier(main, n)]
    if not (keys := [match for match in keys if _is_borne_out(match, columns)]):
        return _require_particular(everything.narrowed(columns), positives)
    by_key = _clear_best(keys, positives)
    # The second table may list some of a customer's orders, and not the customer.
    by_rows = by_key.narrowed(columns)
    others = np.isin(by_key.ours, by_key.ours[by_rows.rows]) & ~by_rows.rows
    lists_rows = others.any() and by_rows.found.sum() >= by_key.found.sum() / 2
    return _require_particular(by_rows, positives) if lists_rows else by_key


def _data_columns(frame: pd.DataFrame) -> list[str]:
    """All but the row numbers that R or pandas saved, unless there is nothing else."""
    return [name for name in frame if name not in origin(frame).row_names] or list(frame)


def _is_identifier(main: Parsed, name: str) -> bool:
    kind = main.schema.kinds[name]
    return (
        kind_of(main.frame[name], main.schema.notation) if kind == "ignored" else kind
    ) == "identifier"


def _by_contents(main: Parsed, positives: pd.DataFrame, shared: dict[str, str]) -> list[Match]:
    """The matches of a list whose heading, if it has one, may not say where its IDs are from."""
    identifiers = [name for name in main.frame if _is_identifier(main, name)]
    # Two files share a name such as "column 1" by chance.
    named = [name for name in shared if not name.removeprefix("column ").isdigit()]
    matches: dict[tuple[str, str], Match] = {}
    for names in (named, identifiers, main.frame):
        for name in (n for n in names if n in identifiers or _could_identify(main, n)):
            for source in [shared[name]] if names is named else _data_columns(positives):
                match = _by_ids(main, name, positives[source])
                if match.found.any() and (name in identifiers or match.found.mean() >= 0.5):
                    matches[name, source] = match
        if any(match.found.mean() >= MOSTLY for match in matches.values()):
            break
    return list(matches.values())


def _could_identify(main: Parsed, name: str) -> bool:
    """Whether a column could name rows. Numbers must be whole, and seldom repeat."""
    if main.schema.kinds[name] != "number":
        return main.schema.kinds[name] != "constant"
    top = main.values[name][:1000]
    return top.nunique() >= MOSTLY * len(top) and not (top % 1).any()


def _is_borne_out(match: Match, columns: list[pd.Series]) -> bool:
    """Whether rows with one ID agree elsewhere. Two files that each number their rows do not."""
    listed_rows = np.isin(match.theirs, match.ours).sum()
    agree = [
        match.narrowed([column]).found.sum() >= MOSTLY * listed_rows for column in columns[:20]
    ]
    return bool(listed_rows and (not agree or np.mean(agree) > 0.5))


def _clear_best(matches: list[Match], positives: pd.DataFrame) -> Match:
    """The match that finds most, unless another finds nearly as many and in other rows."""
    best = max(matches, key=lambda match: match.found.sum())
    rivals = [match for match in matches if match.found.sum() > best.found.sum() / 2]
    if any((match.rows > best.rows).any() for match in rivals):
        raise InputError(
            f"the positives in {origin(positives).name} match different rows by the columns "
            f"{listed(dict.fromkeys(str(match.key) for match in rivals))}; say which identifies a "
            f"row with {setting('key')}, and give it that name in both tables"
        )
    return best


def _require_particular(match: Match, positives: pd.DataFrame) -> Match:
    if match.rows.sum() > MOST_ROWS_EACH * match.found.sum():
        raise InputError(
            f"{match.found.sum():,} rows of {origin(positives).name} equal {match.rows.sum():,} "
            "rows of the main table, so it is not clear which to mark; name a column that "
            f"identifies a row with {setting('key')}, or for a separate sample give "
            f"{setting('scenario', 'case_control')}"
        )
    return match


def _by_ids(main: Parsed, key: str, listed_ids: pd.Series) -> Match:
    """Match IDs as typed, and then more loosely, where only one ID then fits."""
    ours, distinct = pd.factorize(main.schema.identities(main.frame[key]))
    ids = main.schema.identities(listed_ids)
    theirs, known, sought = distinct.get_indexer(ids), pd.Series(distinct), ids
    for pattern in (r"\s+", r"^0+\B"):  # without spaces, and then without leading zeros
        if (theirs < 0).any():
            known, sought = (
                text.str.normalize("NFKC").str.lower().str.replace(pattern, "", regex=True)
                for text in (known, sought)
            )
            unique = known.drop_duplicates(keep=False)
            loose = np.append(unique.index, -1)[pd.Index(unique).get_indexer(sought)]
            theirs = np.where(theirs < 0, loose, theirs)
    return Match(key, np.where(ours < 0, -2, ours), theirs, ids)  # rows with no ID are not one row
