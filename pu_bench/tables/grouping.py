"""Which rows must share a fold, so that no model is scored on rows that it has all but seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from pu_bench.arrays import Mask
from pu_bench.columns.frames import origin
from pu_bench.columns.kinds import is_named_as_row_number, kind_of
from pu_bench.columns.messages import setting
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import Schema
from pu_bench.correction.folds import FEW_PATTERNS, FOLDS, row_patterns, share_labels
from pu_bench.errors import InputError
from pu_bench.seeds import child_seed, stream
from pu_bench.tables.marking import MarkedTable

BLOCKS = 25
ROWS_PER_CASE = 10  # unmarked rows in a group, for each further mark of it that counts
MOST_CLUSTERED = 5000  # rows from which the blocks' centres are found
MOST_SPREAD = 0.25  # the share of a block column's variance that may lie within groups


def repeating_identifier(table: MarkedTable) -> str | None:
    """An identifier that several rows share, such as a customer's number."""
    for name, kind in table.schema.kinds.items():
        # A saved index repeats too, where two tables were joined.
        is_index = name in origin(table.frame).row_names or is_named_as_row_number(name)
        if kind == "identifier" and not is_index:
            ids = table.schema.identities(table.frame[name]).dropna()
            if ids.duplicated().mean() > 0.05:
                return name
    return None


def row_groups(
    table: MarkedTable, group: str | None, blocks: Sequence[str], seed: int
) -> np.ndarray:
    """A number from 0 for each row. Rows with the same one must share a fold.

    They are the rows with one value of `group`, and those that lie close in the columns `blocks`.
    With neither, they are copies of one row.
    """
    groups = None if group is None else _named_groups(table, group)
    if blocks:
        return _blocks(table, list(dict.fromkeys(blocks)), groups, seed)
    return _copies(table.values, table.labelled) if groups is None else groups


def assign_folds(s: Mask, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Every fold has both marked and unmarked rows."""
    if shortage := _shortage(s, groups):
        raise InputError(shortage)
    marks, unmarked = np.bincount(groups, s), np.bincount(groups, ~s)
    # Groups are dealt out in turn: those of marks alone, the mixed, and then those with no mark.
    # The groups that hold either kind of row thus come in one run, which reaches every fold.
    order = np.lexsort((rng.random(len(marks)), -marks, unmarked > 0))
    return np.asarray(np.argsort(order)[groups] % FOLDS)


def independent_share(s: Mask, groups: np.ndarray) -> float:
    """How many independent cases the marks are worth, over their number.

    A group's marks count once, unless the group is large and mixed, as a block of a map is.
    """
    marks, unmarked = np.bincount(groups, s), np.bincount(groups, ~s)
    return float(np.minimum(marks, 1 + unmarked // ROWS_PER_CASE).sum() / s.sum())


def _shortage(s: Mask, groups: np.ndarray) -> str | None:
    """Why folds cannot be made, if they cannot."""
    marked, unmarked = (np.count_nonzero(np.bincount(groups, kind)) for kind in (s, ~s))
    if min(marked, unmarked) >= FOLDS:
        return None
    return (
        f"fit needs {FOLDS} marked and {FOLDS} unmarked rows, in as many groups, but there are "
        f"{s.sum()} marked in {marked} groups and {(~s).sum()} unmarked in {unmarked}"
    )


def _copies(values: pd.DataFrame, s: Mask) -> np.ndarray:
    """Number the rows so that copies are equal, as are pairs that are listed both ways round."""
    codes, mirrored = row_patterns(values), row_patterns(values, in_any_order=True)
    first = np.unique(codes, return_index=True)[1]
    if mirrored.max() >= FEW_PATTERNS and share_labels(s[first], mirrored[first]):
        return mirrored
    if codes.max() >= FEW_PATTERNS or (share_labels(s, codes) and not _shortage(s, codes)):
        return codes
    # A few kinds of row, each marked by its own chance, are different cases that look alike.
    return np.arange(len(values))


def _named_groups(table: MarkedTable, column: str) -> np.ndarray:
    s, (codes, found) = table.labelled, pd.factorize(table.schema.identities(table.frame[column]))
    alone = codes < 0
    groups = _or_own(codes, alone, np.arange(len(s)))
    shortage = _shortage(s, groups)
    for kind, what in ((np.ones_like(s), "rows"), (~s, "unmarked rows"), (s, "marks")):
        sizes = np.bincount(codes[kind & ~alone], minlength=1)
        leaves_too_few = len(s) - sizes.max() < len(s) / FOLDS  # for its own fold's model
        if leaves_too_few or (shortage and sizes.max() > max(kind.sum() / 2, FOLDS)):
            value = found[sizes.argmax()]
            raise InputError(
                f"{shortage or 'folds cannot be made'}: {sizes.max():,} of the {kind.sum():,} {what} "
                f"have {value[:40]!r} in {column!r}, and must share a fold; if that means no group, "
                f"give {setting('missing', value)}, or else name a finer {setting('group')}"
            )
    return groups


def _or_own(codes: np.ndarray, alone: Mask, own: np.ndarray) -> np.ndarray:
    """`codes`, except that the rows that are `alone` are grouped by `own`."""
    return np.asarray(pd.factorize(np.where(alone, -1 - own, codes))[0])


def _blocks(
    table: MarkedTable, columns: list[str], groups: np.ndarray | None, seed: int
) -> np.ndarray:
    places = pd.DataFrame({name: _positions(table, name) for name in columns})
    places = (places - places.mean()) / places.std().replace(0, 1)
    if groups is not None:
        places = _group_centres(places, groups)
    known, codes = places.notna().all(axis=1).to_numpy(), np.zeros(len(places), int)
    if known.any():
        codes[known] = _cut(places.to_numpy()[known], seed)
    blocks = _or_own(codes, ~known, np.arange(len(codes)) if groups is None else groups)
    if shortage := _shortage(table.labelled[known], codes[known]):
        raise InputError(
            f"{shortage}, once the rows that have {', '.join(map(repr, columns))} are cut into "
            f"blocks; give {setting('block')} a column over which both are spread, or leave it out"
        )
    return blocks


def _positions(table: MarkedTable, name: str) -> pd.Series:
    """A column of numbers or dates as floats, whether or not it is learnt from."""
    column, kind = table.frame[name], table.schema.kinds[name]
    if name not in table.values:
        kind = kind_of(column, table.schema.notation)
    if kind == "identifier" and column.is_unique and column.astype(str).str.isdigit().all():
        kind = "number"  # a count of days or steps
    if kind not in ("number", "date"):
        raise InputError(
            f"{setting('block')} needs numbers or dates, but {name!r} is read as {kind}; to keep "
            f"rows with one value of it in one fold, give {setting('group', name)}"
        )
    schema = Schema({name: kind}, table.schema.notation).for_table(table.frame, Notation())
    column = table.values[name] if name in table.values else schema.parse(table.frame)[0][name]
    return (column - column.min()).dt.total_seconds() if kind == "date" else column


def _group_centres(places: pd.DataFrame, groups: np.ndarray) -> pd.DataFrame:
    """Each row at its group's mean, so that no block's edge runs through a group."""
    centres = places.groupby(groups).transform("mean")
    spread = ((places - centres) ** 2).mean()
    if spread.max() > MOST_SPREAD:
        raise InputError(
            f"the rows of a group lie far apart in {spread.idxmax()!r}, so folds cannot keep both "
            f"groups and blocks whole; give {setting('block')} or {setting('group')}, not both"
        )
    return centres


def _cut(places: np.ndarray, seed: int) -> np.ndarray:
    """Contiguous blocks: between quantiles on a line, and by k-means in more dimensions."""
    if places.shape[1] == 1:
        line = places[:, 0]
        edges = np.unique(line)
        if len(edges) > BLOCKS:
            edges = np.quantile(line, np.arange(1, BLOCKS) / BLOCKS)
        return np.searchsorted(edges, line)
    size = min(len(places), MOST_CLUSTERED)
    sample = places[stream(seed, "blocks").choice(len(places), size, replace=False)]
    count = min(BLOCKS, len(np.unique(sample, axis=0)))
    clusters = KMeans(count, n_init=1, random_state=child_seed(seed, "centres")).fit(sample)
    return np.asarray(clusters.predict(places))
