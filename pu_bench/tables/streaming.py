"""Score a file a piece at a time, so that its length does not decide the memory that it takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.columns.frames import origin
from pu_bench.columns.messages import Caution
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import refuse_sums
from pu_bench.tables.model import TableModel, Wanted
from pu_bench.tables.writing import write_rows

PIECE_SIZE = 2**20  # bytes of the file


@dataclass
class Progress:
    rows: int = 0
    written: int = 0
    notes: tuple[str, ...] = ()
    # The first of each kind about each set of columns.
    cautions: dict[tuple[str, ...], Caution] = field(default_factory=dict)


def score_pieces(
    model: TableModel,
    read: Callable[[], Iterator[pd.DataFrame]],
    notation: Notation,
    wanted: Wanted,
    out: Path,
) -> Progress:
    """Write the scored rows to `out`. The checks for odd values and for drift see each piece apart."""
    schema, done, sums = model.featurizer.schema, Progress(), 0.0
    best: tuple[pd.DataFrame, pd.DataFrame] | None = None  # of the rows so far, under `top`
    for frame in read():
        source, usual = origin(frame), schema.notation
        if len(frame):
            schema = schema.for_table(frame, notation)
        settled = replace(schema.notation, missing=notation.missing)
        if (
            done.rows and schema.notation != usual
        ):  # as when a 13th of a month first shows the order
            return score_pieces(model, read, settled, wanted, out)
        done.notes = source.notes
        if frame.empty:
            continue
        rows, added, cautions, values = model.score(frame, settled, wanted)
        if source.is_last and source.rows_before:
            refuse_sums(values, source, sums)
        sums += values.select_dtypes(float).sum()
        is_part = source.rows_before or not source.is_last
        where = f"In data rows {done.rows + 1:,} to {done.rows + len(frame):,}: " if is_part else ""
        for caution in cautions:
            about = (caution.kind, *(name for name in values if repr(name) in caution.text))
            done.cautions.setdefault(about, replace(caution, text=where + caution.text))
        if wanted.top is None:
            write_rows(frame, added, out, appends=bool(done.rows))
        else:
            best = _top(best, (frame.iloc[rows], pd.DataFrame(added)), wanted.top)
        done.rows += len(frame)
    if best:
        write_rows(best[0], {name: column.to_numpy() for name, column in best[1].items()}, out)
    done.written = len(best[0]) if best else done.rows
    return done


def _top(
    held: tuple[pd.DataFrame, pd.DataFrame] | None,
    new: tuple[pd.DataFrame, pd.DataFrame],
    most: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The highest of both. Each is some of the user's rows, and our columns for them."""
    if held is None:
        return new
    cells, added = (pd.concat(pair, ignore_index=True) for pair in zip(held, new, strict=True))
    order = np.argsort(-added["pu_probability"].to_numpy(), kind="stable")[:most]
    return cells.iloc[order], added.iloc[order]
