"""Read a file into a DataFrame. Cells stay text as they were typed, unless the format has types."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.columns import cells, formats, headers
from pu_bench.columns.frames import ORIGIN, Origin, tidy
from pu_bench.columns.messages import setting
from pu_bench.columns.options import LAST_ROWS, ReadOptions
from pu_bench.errors import InputError

SHORTEST_END = 100  # rows of the last piece, among which a row of totals is sought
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
    """The same, in pieces of about `size` bytes. The last has the file's notes."""
    sought = () if options.no_header else names
    pieces = formats.read_format(path, options, sought, size)
    header, body, notes = _header_and_body(path, options, next(pieces))
    if not options.no_header:
        headers.require_header(str(path), header, names, is_given=bool(options.header_row))
    rest: Iterator[pd.DataFrame] = (_header_and_body(path, options, rows)[1] for rows in pieces)
    blank = _blank_columns(header, [body])
    if blank and (second := next(rest, None)) is not None:  # a later piece may fill them
        rest, again = chain([second], rest), formats.read_format(path, options, sought, size)
        blank = _blank_columns(header, (_header_and_body(path, options, r)[1] for r in again))
    yield from _frames(path, header, chain([body], rest), notes, blank)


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


def as_frame(path: Path, header: list[str], body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The table of what `read_rows` gave."""
    (frame,) = _frames(path, header, [body], notes, _blank_columns(header, [body]))
    return frame


def _frames(
    path: Path, header: list[str], bodies: Iterable[pd.DataFrame], notes: list[str], blank: set[int]
) -> Iterator[pd.DataFrame]:
    """Name the columns, and drop the empty rows and the `blank` columns."""
    names = [" ".join(name.split()) or f"column {place + 1}" for place, name in enumerate(header)]
    is_kept = [place not in blank for place in range(len(header))]
    source, held, odd_rows = Origin(str(path), (), _row_names(header)), [], Counter[str]()
    for body in bodies:
        if len(rows := _filled_rows(body, odd_rows)):
            held.append(rows.set_axis(names, axis=1).loc[:, is_kept])
        while sum(map(len, held[1:])) >= SHORTEST_END:
            yield (frame := _named(held.pop(0), replace(source, is_last=False)))
            source = replace(source, rows_before=source.rows_before + len(frame))
    if not held:
        raise InputError(f"{path} has a header and no rows")
    notes = [*notes, *(f"{count:,} {words}" for words, count in odd_rows.items() if count)]
    frame = _named(pd.concat(held, ignore_index=True), replace(source, notes=tuple(notes)))
    _refuse_totals(path, frame)
    yield frame


def _blank_columns(header: list[str], bodies: Iterable[pd.DataFrame]) -> set[int]:
    """The places of those with neither a name nor a value."""
    blank = {place for place, name in enumerate(header) if not name.strip()}
    for body in bodies:
        blank = {place for place in blank if _filled_rows(body.iloc[:, [place]], Counter()).empty}
        if not blank:
            break
    return blank


def _filled_rows(body: pd.DataFrame, odd_rows: Counter[str]) -> pd.DataFrame:
    """Drop the empty rows, and count in `odd_rows` what the user should know of."""
    is_filled, broken = np.zeros(len(body), bool), 0
    for _, column in body.items():
        if column.dtype == "str":
            text = cells.stripped(column)
            is_filled |= ~cells.is_among(text, ["", "-"])
            broken += cells.contains(text, "\n").sum()
        else:
            is_filled |= column.notna().to_numpy()
    odd_rows["empty rows were skipped"] += int(np.sum(~is_filled))
    odd_rows["cells span several lines; if they should not, mend the quotes"] += broken
    return body if is_filled.all() else body[is_filled]


def _row_names(header: list[str]) -> tuple[str, ...]:
    blank = takewhile(lambda name: not name.strip(), header)
    return tuple(f"column {place + 1}" for place, _ in enumerate(blank))


def _named(frame: pd.DataFrame, origin: Origin) -> pd.DataFrame:
    frame.attrs[ORIGIN] = origin
    return tidy(frame)


def _refuse_totals(path: Path, frame: pd.DataFrame) -> None:
    """Refuse a row near the end that is captioned as totals. Sums are found once they are parsed."""
    ends = pd.DataFrame({name: cells.as_text(frame[name].iloc[-LAST_ROWS:]) for name in frame})
    captions = ends[(ends == "").any(axis=1)].stack().astype(str)
    for (_, name), caption in captions[captions.str.fullmatch(TOTAL)].items():
        if (frame[name] == caption).sum() == 1:
            raise InputError(f"{path} ends in a row of totals ({caption!r}); delete that row")
