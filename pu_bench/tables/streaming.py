"""Score a file a piece at a time, so that its length does not decide the memory that it takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.columns.frames import origin
from pu_bench.columns.messages import Caution
from pu_bench.columns.options import Notation
from pu_bench.columns.tally import Tally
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
    """Write the scored rows to `out`.

    They are those of the file read whole. Only the warnings of odd values and of drift see each
    piece apart.
    """
    whole = [first] if origin(first := next(read())).is_last else None
    schema = model.featurizer.schema.for_pieces(whole or read(), notation)
    done, tally = Progress(), Tally()
    best: tuple[pd.DataFrame, pd.DataFrame] | None = None  # of the rows so far, under `top`
    for frame in whole or read():
        rows, added, cautions = model.score(frame, schema, wanted, tally)
        done.notes = origin(frame).notes
        where = f"In data rows {done.rows + 1:,} to {done.rows + len(frame):,}: "
        for caution in cautions:
            about = (caution.kind, *(name for name in schema.used if repr(name) in caution.text))
            is_of_all = whole or caution.kind in ("stray_cells", "no_signal")
            said = caution if is_of_all else replace(caution, text=where + caution.text)
            done.cautions.setdefault(about, said)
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
