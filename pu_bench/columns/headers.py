"""Find a table's separator, and its header below any titles, from a file's top lines."""

import csv
import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from pu_bench.columns.cells import plain, read_numbers
from pu_bench.columns.kinds import is_named_as_id
from pu_bench.columns.messages import listed, setting
from pu_bench.columns.options import ReadOptions
from pu_bench.errors import InputError

TOP_ROWS = 50  # among which a header is sought
SEPARATORS = "\t;|,"  # of two that fit equally, the first is the less likely to be part of a value
SPACED_NAMES = re.compile(r'"[^"]*"( "[^"]*")+')  # as R's write.table gives by default

Rows = Sequence[Sequence[str]]


def split_lines(lines: Sequence[str], separator: str) -> Rows:
    """The cells of each line by itself. Only their starts matter, so long lines are cut."""
    cut = (line[:100_000].replace('\\"', "").replace("\0", " ") for line in lines)
    return [next(csv.reader([line], delimiter=separator), []) for line in cut]


def find_separator(lines: Sequence[str], names: Collection[str]) -> str:
    """The separator that shows the most of `names`, or else splits the most lines alike."""

    def fitness(separator: str) -> tuple[int, int]:
        rows = split_lines(lines, separator)
        widths = np.bincount([len(row) for row in rows], minlength=3)
        return max(count_names(row, names) for row in rows), widths[2:].max()

    if SPACED_NAMES.fullmatch(lines[0]):
        return " "
    best = max(SEPARATORS, key=fitness)
    return best if fitness(best)[1] else ","


def count_names(row: Sequence[str], names: Collection[str]) -> int:
    return len(set(map(plain, names)).intersection(map(plain, row))) if names else 0


def find_header(rows: Rows, names: Collection[str], options: ReadOptions) -> int:
    """The place of the first row with the most of `names`, unless `options` gives it.

    A title may hold a name too, so a row that is more than half as full as the fullest comes first.
    """
    if options.header_row or options.no_header or not rows:
        return (options.header_row or 1) - 1
    # The empty cell that heads a saved index counts as filled.
    sizes = np.array([sum(bool(cell.strip()) for cell in row[1:]) + any(row) for row in rows])
    counts = np.array([count_names(row, names) for row in rows])
    return int(np.argmax(2 * counts + (sizes > sizes.max() / 2)))


def skips_row_names(rows: Rows, is_quoted: bool, separator: str) -> bool:
    """Whether each row starts with a name that the header, `rows[0]`, lacks, as R writes it."""
    names = [row[0] for row in rows[1:] if len(row) == len(rows[0]) + 1]
    if len(set(names)) <= (len(rows) - 1) / 2 or not any(row[-1].strip() for row in rows[1:]):
        return False
    # Otherwise the header may have lost its last name, so unquoted names must count or be in a TSV.
    counts = all(map(str.isdigit, names)) and int(names[0]) <= 1
    are_words = separator == "\t" and not any(re.fullmatch(r"-?\d*[.,]\d+|", n) for n in names)
    return is_quoted or ((counts or are_words) and not is_named_as_id(rows[0][0]))


def require_header(source: str, header: list[str], names: Collection[str], is_given: bool) -> None:
    """Refuse a first row that has none of `names`, or that seems to be data."""
    advice = (
        f"The first row read is {listed(header)}; if that is not the header, give "
        f"{setting('header_row')}, {setting('separator')} or {setting('encoding')}, or "
        f"{setting('no_header', True)} if the file has none"
    )
    if names and not count_names(header, names):
        near = get_close_matches(next(iter(names)), header, 1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise InputError(f"{source} has no column {listed(names, 3)}.{hint} {advice}")
    numbers = np.fmax(*(read_numbers(pa.array(header), mark)[0] for mark in (".", ",")))
    numbers = numbers[~np.isnan(numbers)]
    if is_given or len(numbers) <= max(1, len(header) / 2) or not all(map(str.isdigit, names)):
        return
    # Names that are numbers rise, as years and wavelengths do, or count from 0, as pandas' do.
    rises = len(numbers) > 4 and (np.diff(numbers) > 0).all()
    if not (rises or (numbers == np.arange(len(numbers))).all()):
        raise InputError(
            f"{source} seems to have no header. {advice}. "
            f"If it is the header, give {setting('header_row', 1)}"
        )
