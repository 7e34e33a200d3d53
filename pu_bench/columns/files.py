"""Read a file into a DataFrame. Cells stay text as they were typed, unless the format has types."""

from collections.abc import Collection
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.columns import cells, formats, headers
from pu_bench.columns.frames import ORIGIN, Origin, tidy
from pu_bench.columns.messages import setting
from pu_bench.columns.options import LAST_ROWS, ReadOptions
from pu_bench.errors import InputError

TOTAL = r"(?i)\s*(grand |sub)?(totals?|sum|summe|gesamt\w*|average|mean)( ?\(.*\))?:?\s*"


def read(path: Path, options: ReadOptions, names: Collection[str] = ()) -> pd.DataFrame:
    """A file's table, without empty rows and columns.

    `names` are some of its columns, by which the header and a workbook's sheet are found.
    """
    header, body, notes = read_rows(path, options, () if options.no_header else names)
    if not options.no_header:
        headers.require_header(str(path), header, names, is_given=bool(options.header_row))
    return as_frame(path, header, body, notes)


def read_rows(
    path: Path, options: ReadOptions, names: Collection[str]
) -> tuple[list[str], pd.DataFrame, list[str]]:
    """A file's header, the rows below it, and notes on what was skipped."""
    rows = formats.read_format(path, options, names)
    if rows.empty:
        raise InputError(f"{path} has no rows")
    if not pd.api.types.is_integer_dtype(rows.columns):  # the format names its columns
        if options.no_header:
            raise InputError(f"{path} names its columns, so leave out {setting('no_header', True)}")
        return list(rows.columns), rows, []
    if options.no_header:
        return [f"column {place + 1}" for place in range(rows.shape[1])], rows, []
    above = 0 if options.header_row else rows.index[0]
    notes = [f"{above:,} rows above the header were skipped"] if above else []
    return rows.iloc[0].tolist(), rows.iloc[1:], notes


def as_frame(path: Path, header: list[str], body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Name the columns, and drop what is blank."""
    header = [" ".join(name.split()) for name in header]
    is_filled, is_kept, broken = np.zeros(len(body), bool), [], 0
    for name, (_, column) in zip(header, body.items(), strict=True):
        filled = column.notna().to_numpy()
        if column.dtype == "str":
            text = cells.stripped(column)
            filled = ~cells.is_among(text, ["", "-"])
            broken += cells.contains(text, "\n").sum()
        is_filled |= filled
        is_kept.append(bool(name) or filled.any())
    if not is_filled.any():
        raise InputError(f"{path} has a header and no rows")
    if skipped := np.sum(~is_filled):
        notes = [*notes, f"{skipped:,} empty rows were skipped"]
    if broken:
        notes = [
            *notes,
            f"{broken:,} cells span several lines; if they should not, mend the quotes",
        ]
    names = np.array([name or f"column {place + 1}" for place, name in enumerate(header)])
    row_names = names[: len(list(takewhile(lambda name: not name, header)))].tolist()
    frame = (body if is_filled.all() else body[is_filled]).set_axis(names, axis=1).loc[:, is_kept]
    frame.attrs[ORIGIN] = Origin(str(path), tuple(notes), tuple(row_names))
    frame = tidy(frame)
    _refuse_totals(path, frame)
    return frame


def _refuse_totals(path: Path, frame: pd.DataFrame) -> None:
    """Refuse a row near the end that is captioned as totals. Sums are found once they are parsed."""
    ends = pd.DataFrame({name: cells.as_text(frame[name].iloc[-LAST_ROWS:]) for name in frame})
    captions = ends[(ends == "").any(axis=1)].stack().astype(str)
    for (_, name), caption in captions[captions.str.fullmatch(TOTAL)].items():
        if (frame[name] == caption).sum() == 1:
            raise InputError(f"{path} ends in a row of totals ({caption!r}); delete that row")
