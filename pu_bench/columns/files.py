"""Read a file into a DataFrame. Cells stay text as they were typed, unless the format has types."""

from collections import Counter
from collections.abc import Collection, Iterator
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
    (frame,) = read_in_pieces(path, options, names, formats.MOST_BYTES)
    return frame


def read_in_pieces(
    path: Path, options: ReadOptions, names: Collection[str], size: int
) -> Iterator[pd.DataFrame]:
    """The same, in pieces of about `size` bytes. The last is no shorter, and has the file's notes."""
    pieces = formats.read_format(path, options, () if options.no_header else names, size)
    header, body, notes = _header_and_body(path, options, next(pieces))
    if not options.no_header:
        headers.require_header(str(path), header, names, is_given=bool(options.header_row))
    held, before, odd_rows = [body], 0, Counter[str]()
    for piece in pieces:
        held.append(_header_and_body(path, options, piece)[1])
        if len(held) == 3:
            frame = _filled(header, held.pop(0), odd_rows, is_whole=False)
            if len(frame):
                yield _named(frame, Origin(str(path), (), _row_names(header), before, False))
            before += len(frame)
    yield as_frame(path, header, pd.concat(held, ignore_index=True), notes, before, odd_rows)


def read_rows(
    path: Path, options: ReadOptions, names: Collection[str]
) -> tuple[list[str], pd.DataFrame, list[str]]:
    """A file's header, the rows below it, and notes on what was skipped."""
    (rows,) = formats.read_format(path, options, names)
    return _header_and_body(path, options, rows)


def _header_and_body(
    path: Path, options: ReadOptions, rows: pd.DataFrame
) -> tuple[list[str], pd.DataFrame, list[str]]:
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


def as_frame(
    path: Path,
    header: list[str],
    body: pd.DataFrame,
    notes: list[str],
    before: int = 0,
    odd_rows: Counter[str] | None = None,
) -> pd.DataFrame:
    """The table of a file's last rows, which are all unless some came `before`."""
    odd_rows = odd_rows or Counter()
    frame = _filled(header, body, odd_rows, is_whole=not before)
    if not (before or len(frame)):
        raise InputError(f"{path} has a header and no rows")
    notes = [*notes, *(f"{count:,} {words}" for words, count in odd_rows.items() if count)]
    frame = _named(frame, Origin(str(path), tuple(notes), _row_names(header), before))
    _refuse_totals(path, frame)
    return frame


def _filled(
    header: list[str], body: pd.DataFrame, odd_rows: Counter[str], is_whole: bool
) -> pd.DataFrame:
    """Name the columns, drop what is blank, and count in `odd_rows` what the user should know of."""
    header = [" ".join(name.split()) for name in header]
    is_filled, is_kept, broken = np.zeros(len(body), bool), [], 0
    for name, (_, column) in zip(header, body.items(), strict=True):
        filled = column.notna().to_numpy()
        if column.dtype == "str":
            text = cells.stripped(column)
            filled = ~cells.is_among(text, ["", "-"])
            broken += cells.contains(text, "\n").sum()
        is_filled |= filled
        is_kept.append(bool(name) or filled.any() or not is_whole)  # another piece may fill it
    odd_rows["empty rows were skipped"] += int(np.sum(~is_filled))
    odd_rows["cells span several lines; if they should not, mend the quotes"] += broken
    names = [name or f"column {place + 1}" for place, name in enumerate(header)]
    return (body if is_filled.all() else body[is_filled]).set_axis(names, axis=1).loc[:, is_kept]


def _row_names(header: list[str]) -> tuple[str, ...]:
    blank = takewhile(lambda name: not name.strip(), header)
    return tuple(f"column {place + 1}" for place, _ in enumerate(blank))


def _named(frame: pd.DataFrame, origin: Origin) -> pd.DataFrame:
    frame.attrs[ORIGIN] = origin
    return tidy(frame) if len(frame) else frame


def _refuse_totals(path: Path, frame: pd.DataFrame) -> None:
    """Refuse a row near the end that is captioned as totals. Sums are found once they are parsed."""
    ends = pd.DataFrame({name: cells.as_text(frame[name].iloc[-LAST_ROWS:]) for name in frame})
    captions = ends[(ends == "").any(axis=1)].stack().astype(str)
    for (_, name), caption in captions[captions.str.fullmatch(TOTAL)].items():
        if (frame[name] == caption).sum() == 1:
            raise InputError(f"{path} ends in a row of totals ({caption!r}); delete that row")
