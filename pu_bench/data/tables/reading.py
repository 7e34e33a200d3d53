"""From a file's grid to its named columns, without empty rows and columns."""

from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from pu_bench.data.tables.files import read_grid
from pu_bench.data.tables.frames import RawTable, listed, plain
from pu_bench.data.tables.options import ReadOptions, setting
from pu_bench.errors import InputError

TOTAL = r"(?i)\s*(grand |sub)?(totals?|sum|summe|gesamt|average|mean):?\s*"


def read_table(path: Path, options: ReadOptions, names: Collection[str]) -> RawTable:
    """The header is the first row with the most of `names`, unless `options` says which."""
    grid = read_grid(path, options, names)
    if grid.empty:
        raise InputError(f"{path} is empty")
    header, body = [" ".join(name.split()) for name in grid.iloc[0]], grid.iloc[1:]
    if set(map(plain, names)).isdisjoint(map(plain, header)):
        near = get_close_matches(next(iter(names)), header, 1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise InputError(
            f"{path} has no column {listed(names, 3)}.{hint} "
            f"The first row read is {listed(header)}; "
            f"if that is not the header, give {setting('header_row')} or {setting('separator')}"
        )
    filled = body.apply(lambda column: ~column.str.strip().isin(["", "-"])).astype(bool)
    rows, used = filled.any(axis=1), filled.any() | np.array([bool(name) for name in header])
    header = [name or f"column {index + 1}" for index, name in enumerate(header) if used[index]]
    if repeated := [name for name, count in Counter(map(plain, header)).items() if count > 1]:
        raise InputError(f"{path} repeats the column names {listed(repeated)}; rename them")
    if not rows.any():
        raise InputError(f"{path} has a header and no rows")
    cells = body.loc[rows, used].set_axis(header, axis=1).reset_index(drop=True)
    last = cells.iloc[-1]
    for name in last.index[last.str.fullmatch(TOTAL)]:
        if (cells[name] == last[name]).sum() == 1 and (last == "").any():
            raise InputError(f"{path} ends in a row of totals ({last[name]!r}); delete that row")
    counts = {
        "rows above the header were skipped": 0 if options.header_row else grid.index[0],
        "empty rows were skipped": grid.index[-1] - grid.index[0] - len(cells),
        "cells span several lines; if they should not, look for stray quotes": sum(
            cells[name].str.contains("\n", regex=False).sum() for name in cells
        ),
    }
    return RawTable(
        str(path), cells, [f"{count:,} {what}" for what, count in counts.items() if count]
    )
