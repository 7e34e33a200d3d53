"""One strict library call for each format, and the limits on a file's size.

A format that names its columns gives a DataFrame with those names. The others give numbered columns
of text from the header on, whose index counts the file's rows from 0.
"""

import codecs
import gzip
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from pu_bench.columns import headers
from pu_bench.columns.cells import contains, plain
from pu_bench.columns.messages import listed, setting
from pu_bench.columns.options import ReadOptions
from pu_bench.errors import InputError

MOST_BYTES, MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 2 * 10**9, 5_000_000, 5000, 150_000_000
LONGEST_CELL, LONGEST_ROW = 2_000_000, 2**24  # characters, and bytes
PARQUET, EXCEL, JSON = (".parquet", ".pq"), (".xlsx", ".xlsm"), (".json", ".jsonl", ".ndjson")
UNREAD = (".xls", ".ods", ".xlsb", ".zip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz")
# A whole cell of a TSV file, with any quotes in it doubled, or escaped as R does.
QUOTED = re.compile(r'(?<![^\t\n])"(?:(?:[^"\t]|"")*+|(?:\\"|[^"\t])*+)"(?![^\t\n])')


def read_format(
    path: Path, options: ReadOptions, names: Collection[str], size: int = MOST_BYTES
) -> Iterator[pd.DataFrame]:
    """The table in pieces of about `size` bytes, each as if it were a file. JSON and Excel give one."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    _require_small(path, size=path.stat().st_size)
    suffix = _suffix(path)
    if suffix in UNREAD or (_is_gzip(path) and suffix in PARQUET + EXCEL):
        raise InputError(
            f"{path}: {''.join(path.suffixes[-1 - _is_gzip(path) :])} is not read; "
            "use CSV or JSON, plain or as .gz, or .xlsx or Parquet"
        )
    if suffix in PARQUET:
        yield from _parquet(path, size)
    elif suffix in EXCEL:
        yield _excel(path, options, names)
    elif suffix in JSON:
        yield _json(path, options)
    else:
        yield from _delimited(path, options, names, size)


def top_lines(path: Path, options: ReadOptions) -> list[str]:
    """The first lines of a delimited file, and none of any other."""
    if _suffix(path) in PARQUET + EXCEL + JSON + UNREAD or not path.is_file():
        return []
    with _opened(path, options) as file:
        count = headers.TOP_ROWS + (options.header_row or 0)
        return file.read(LONGEST_ROW).split("\n", count)[:count]


def sheet_count(path: Path) -> int:
    if _suffix(path) not in EXCEL or not zipfile.is_zipfile(path):
        return 0
    return sum(part.suffix == ".xml" for part in zipfile.Path(path, "xl/worksheets/").iterdir())


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _require_small(source: Path | str, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{source} holds over the limit of {MOST_BYTES / 1e9:g} GB, once unpacked")
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{source} has at least {rows:,} rows and {columns:,} columns; the limits are "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells"
        )


@contextmanager
def _opened(path: Path, options: ReadOptions) -> Iterator[TextIO]:
    opener: Any = gzip.open if _is_gzip(path) else open
    try:
        is_utf8 = codecs.lookup(options.encoding).name == "utf-8"
        encoding = "utf-8-sig" if is_utf8 else options.encoding
        with opener(path, "rt", encoding=encoding, errors=options.encoding_errors) as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be unpacked as gzip: {error}") from error
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path} cannot be read as {options.encoding} ({error}); name its encoding, as in "
            f"{setting('encoding', 'cp1252')} or {setting('encoding', 'utf-16')}"
        ) from error


def _measure(path: Path, options: ReadOptions, columns: int) -> int:
    """A text file's length. It is read a piece at a time, so a vast one is refused in no memory."""
    lines = size = 0
    with _opened(path, options) as file:
        while piece := file.read(2**20):
            lines, size = lines + piece.count("\n"), size + len(piece)
            _require_small(path, lines - 1, columns, size)
    return size


def _whole_rows(
    path: Path, options: ReadOptions, above: int, cell: str, size: int
) -> Iterator[str]:
    """The text below `above` lines, in pieces that end with a row. `cell` matches a quoted one."""
    with _opened(path, options) as file:
        for _ in range(above):
            file.readline()
        while piece := file.read(size) + file.readline():
            while _is_open(piece, cell) and (more := file.read(len(piece)) + file.readline()):
                piece += more
            yield re.sub(r"(?m)^ +$", "", piece)


def _is_open(text: str, cell: str) -> bool:
    """Whether the text ends inside a quoted cell."""
    return "" in re.findall(cell, text)[-1:] if '"' in text else False


def _quoted_cell(separator: str, is_escaped: bool) -> str:
    """The pattern of a cell that starts with a quote. Its group is the closing one, if it has any."""
    inside = r'[^"\\]++|\\.|""' if is_escaped else '[^"]++|""'
    return rf'(?s)(?<![^{re.escape(separator)}\n])"(?:{inside})*+("?)'


def _delimited(
    path: Path, options: ReadOptions, names: Collection[str], size: int
) -> Iterator[pd.DataFrame]:
    lines = top_lines(path, options)
    below = lines[(options.header_row or 1) - 1 :]
    if not any(map(str.strip, below)):
        where = f" from {setting('header_row')} on" if options.header_row else ""
        raise InputError(f"{path} is empty{where}")
    separator = options.separator or headers.find_separator(below, names)
    if len(separator.encode()) != 1:
        raise InputError(f"{setting('separator', separator)} should be one ASCII character")
    above = headers.find_header(headers.split_lines(lines, separator), names, options)
    lines = [line for line in lines[above:] if line.strip()]
    width = re.sub('"[^"]*"', "", lines[0]).count(separator) + 1
    size = min(size, _measure(path, options, width))

    def pieces(is_escaped: bool) -> Iterator[str]:
        return _whole_rows(path, options, above, _quoted_cell(separator, is_escaped), size)

    # Most TSV files quote nothing, and may hold stray quotes. R puts a backslash before a quote.
    escape = rf'\\"[^"\n{re.escape(separator)}]'
    is_escaped = '"' in lines[0][:2] and any(re.search(escape, text) for text in pieces(True))
    strays = (re.search('(?m)(^|\t)"', QUOTED.sub("", text)) for text in pieces(is_escaped))
    quoting = {
        "quote_char": False if separator == "\t" and any(strays) else '"',
        "escape_char": "\\" if is_escaped else False,
    }
    rows, done = headers.split_lines(lines, separator), above
    first_row: list[str] = []
    for text in pieces(is_escaped):
        if first_row:  # a line of as many cells stands in for it, so that a row of more is refused
            text = f"{separator.join('x' * len(first_row))}\n{text}"
        else:
            text = text.lstrip("\n")
            if not options.no_header and len(rows) > 1:
                if headers.skips_row_names(rows, lines[1].startswith('"'), separator):
                    text = separator + text
                elif all(len(row) == width + 1 and not row[-1] for row in rows[1:]):
                    text = text.replace("\n", f"{separator}\n", 1)  # each row ends in a separator
        table = _split_cells(path, text, separator, quoting, width, done)
        for column in table.columns:
            _require_whole_cells(
                path, column.combine_chunks(), separator, table.num_columns, done - above
            )
        grid = table.to_pandas().set_axis(range(table.num_columns), axis=1)
        grid.index += above
        if first_row:
            grid.iloc[0] = first_row
        yield grid.iloc[1:] if options.no_header and first_row else grid
        first_row, done = grid.iloc[0].tolist(), done + len(grid) - 1


def _split_cells(
    path: Path, text: str, separator: str, quoting: dict[str, Any], width: int, above: int
) -> pa.Table:
    uneven: list[pyarrow.csv.InvalidRow] = []

    def refuse(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "error"

    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(f"{text}\n".encode()),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=LONGEST_ROW, autogenerate_column_names=True
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                invalid_row_handler=refuse,
                **quoting,
            ),
            pyarrow.csv.ConvertOptions(
                column_types={f"f{n}": pa.string() for n in range(width + 1)}
            ),
        )
    except pa.ArrowInvalid as error:
        problem = f"a row is over {LONGEST_ROW:,} bytes long, or a quote is never closed"
        for row in uneven:
            problem = (
                f"row {row.number + above} ({row.text[:40]!r}) has {row.actual_columns} cells, "
                f"where the first has {row.expected_columns}"
            )
        raise InputError(
            f"{path}: {problem}; mend it, or give {setting('separator')}, {setting('header_row')} or "
            + setting("encoding")
        ) from error


def _require_whole_cells(
    path: Path, column: pa.Array, separator: str, width: int, before: int
) -> None:
    """Refuse a cell that is vast, or that holds whole rows. So many rows come `before` these."""
    for row in np.flatnonzero(contains(column, "\n")):
        cell = column[row].as_py().rstrip("\n")
        is_even = cell.count(separator) == (width - 1) * cell.count("\n") > 0
        # With three columns or fewer, prose could pass for rows, unless it ends as the file does.
        is_unclosed = row == len(column) - 1 and column[row].as_py().endswith("\n\n")
        if is_even and (width > 3 or separator == "\t" or is_unclosed):
            raise InputError(
                f"{path}: a stray quote in data row {before + row} swallows the rows after it"
            )
    lengths = np.asarray(pc.utf8_length(column))
    if lengths.max() > LONGEST_CELL:
        raise InputError(
            f"{path}: a cell in data row {before + lengths.argmax()} is {lengths.max():,} characters long, "
            f"and the limit on its length is {LONGEST_CELL:,}"
        )


def _json(path: Path, options: ReadOptions) -> pd.DataFrame:
    """Numbers stay as they were typed, so that a long ID keeps its digits."""
    _measure(path, options, 1)
    with _opened(path, options) as file:
        text, decode = file.read(), json.JSONDecoder(parse_int=str, parse_float=str).decode
    try:
        if _suffix(path) == ".json":
            rows = decode(text)
        else:
            rows = [decode(line) for line in text.split("\n") if line.strip()]
        # A list has an entry for each row. An object has one for each column, as pandas writes it.
        entries = list(rows.values()) if isinstance(rows, dict) else rows
        if not all(isinstance(entry, dict | list) for entry in entries) and entries is not rows:
            raise ValueError("its values are not columns")
        keys = {key for entry in entries if isinstance(entry, dict) for key in entry}
        sizes = len(entries), len(keys)
        _require_small(path, *(sizes if entries is rows else sizes[::-1]))
        return pd.DataFrame(rows, dtype=object).astype(str).fillna("")
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read as a table in JSON ({error}). A .json file should hold a list "
            "of objects, one for each row, and a .jsonl file one object on each line"
        ) from error


def _parquet(path: Path, piece_size: int) -> Iterator[pd.DataFrame]:
    try:
        with path.open("rb") as file:
            source, size = pyarrow.parquet.ParquetFile(file), 0
            _require_small(path, source.metadata.num_rows, source.metadata.num_columns)
            # The file does not say what its dictionaries unpack to, so that is measured in pieces.
            unsized = [f.name for f in source.schema_arrow if not pa.types.is_primitive(f.type)]
            rows = 1 + source.metadata.num_rows // 400
            for batch in source.iter_batches(rows, columns=unsized, use_threads=False):
                for part in batch.columns:
                    is_packed = pa.types.is_dictionary(part.type)
                    size += (part.dictionary_decode() if is_packed else part).nbytes
                _require_small(path, size=size)
            size += 8 * source.metadata.num_rows * source.metadata.num_columns
            rows = 1 + source.metadata.num_rows * piece_size // (size + 1)
            pieces = source.iter_batches(rows) if size > 2 * piece_size else [source.read()]
            for piece in pieces:
                columns = [_from_arrow(column) for column in pa.table(piece).columns]
                yield pd.concat(columns, axis=1).set_axis(piece.column_names, axis=1)
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error


def _from_arrow(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_integer(column.type) or pa.types.is_timestamp(column.type):
        return pd.Series(pd.arrays.ArrowExtensionArray(column))  # NumPy's would lose digits
    if pa.types.is_primitive(column.type) or "string" in str(column.type).partition("<")[0]:
        return column.to_pandas()
    return pd.Series(
        [None if cell is None else str(cell) for cell in column.to_pylist()], dtype=str
    )


def _excel(path: Path, options: ReadOptions, names: Collection[str]) -> pd.DataFrame:
    import openpyxl  # slow to load, and no other format needs it

    try:
        with zipfile.ZipFile(path) as archive:
            _require_small(path, size=sum(member.file_size for member in archive.infolist()))
        # Formulas are read first, and their values only if there are any.
        with closing(openpyxl.load_workbook(path, read_only=True)) as book:
            title = _choose_sheet(path, book, options.sheet, names)
            rows, formulas = _sheet_rows(path, book[title])
        if formulas:
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                rows, _ = _sheet_rows(path, book[title], formulas)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class of its own
        reason = str(error) or type(error).__name__
        raise InputError(f"{path} cannot be read as an Excel workbook: {reason}") from error
    top = [rows.get(place, []) for place in range(headers.TOP_ROWS)]
    above, width = headers.find_header(top, names, options), max(map(len, rows.values()), default=0)
    padded = {
        place: row + [""] * (width - len(row)) for place, row in rows.items() if place >= above
    }
    return pd.DataFrame(list(padded.values()), list(padded), dtype=str)


def _choose_sheet(path: Path, book: Any, asked: str | None, names: Collection[str]) -> str:
    """The sheet that was asked for, or else the only one that has any of `names` near its top."""

    def could_be(sheet: Any) -> bool:
        if asked:
            return plain(sheet.title) == plain(asked)
        sheet.reset_dimensions()
        top = (list(filter(None, row)) for row in islice(sheet.values, headers.TOP_ROWS))
        is_only = len(book.worksheets) == 1
        return is_only or any(headers.count_names(row, names) if names else row for row in top)

    if len(chosen := list(filter(could_be, book.worksheets))) != 1:
        titles = listed(sheet.title for sheet in book.worksheets)
        raise InputError(f"{path} has the sheets {titles}; pick one with {setting('sheet')}")
    return str(chosen[0].title)


def _sheet_rows(
    path: Path, sheet: Any, formulas: Collection[str] = ()
) -> tuple[dict[int, list[str]], set[str]]:
    """The filled rows by their place, and the addresses of the cells that hold a formula.

    One stray cell can make a small file span billions of empty ones, so no row is padded here.
    """
    sheet.reset_dimensions()  # the extent that a file declares is often wrong
    rows, found, width = {}, set(), 0
    for place, row in enumerate(sheet.iter_rows()):
        _require_small(path, place)
        written = [cell for cell in row if hasattr(cell, "coordinate")]
        found |= {cell.coordinate for cell in written if cell.data_type == "f"}
        for cell in written if formulas else ():
            if cell.value is None and cell.data_type == "n" and cell.coordinate in formulas:
                raise InputError(
                    f"{path}: the formula in {cell.coordinate} has no stored value; open the "
                    "workbook in a spreadsheet, and save it"
                )
        if filled := [cell for cell in written if cell.value not in (None, "")]:
            last, width = filled[-1], max(width, filled[-1].column)
            _require_small(
                f"{path}: up to {last.coordinate}, the sheet {sheet.title!r}", place, width
            )
            rows[place] = [_cell_text(cell) for cell in row[: last.column]]
    return rows, found


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # an error, such as #DIV/0!
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
