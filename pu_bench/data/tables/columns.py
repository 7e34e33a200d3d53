"""Decide what each column is, and read it as that."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from pu_bench.data.tables import values
from pu_bench.data.tables.frames import RawTable, listed, plain
from pu_bench.data.tables.options import ReadOptions, setting
from pu_bench.errors import InputError

Kind = Literal["number", "date", "category", "text", "identifier", "constant"]
USED = ("number", "date", "category", "text")
# Set in the `attrs` of a typed DataFrame, so that its kinds are not judged a second time.
TYPED = "pu_bench.typed"

SAMPLE = 20_000  # rows that a column's kind is judged on
MOSTLY = 0.9  # a column this full of numbers or dates is one, and its other cells are errors
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|no|phone)$|^id_|^__index_level)|[a-z]Id$|(?<!PA)(?<!VAL)ID$"
)
PHONE = r"\+\d[\d ()-]{8,}"
ANY_NUMBER = "|".join(values.NUMBERS.values())
SYNONYMS = {"true": "yes", "false": "no", "1": "yes", "0": "no"}


def kind_of(table: RawTable, name: str) -> str:
    """What a column's dtype declares, unless its cells show it to be of no use."""
    shown = _kind_shown(table.cells[name])
    declared = table.declared.get(name)
    if declared == "date" and shown != "constant":  # dates that never repeat identify nothing
        return declared
    return declared if declared and shown in USED else shown


def _kind_shown(cells: pd.Series) -> Kind:
    if cells.nunique() == 1:
        return "constant"
    cells = cells.str.strip()
    sample = values.filled(cells)
    sample = sample[:: 1 + len(sample) // SAMPLE]
    if sample.empty:
        return "category"
    distinct = sample.nunique()
    unique = distinct >= 0.95 * len(sample) > 10
    if ID_NAME.search(str(cells.name)) and distinct > min(100, len(sample) / 2):
        return "identifier"
    if unique and sample.str.fullmatch(PHONE).mean() >= MOSTLY:
        return "identifier"
    if sample.str.fullmatch(values.DATE).mean() >= MOSTLY:
        return "date"
    is_code = sample.str.fullmatch(r"0\d+").mean() > 0.02  # leading zeros
    if not is_code and values.bare(sample).str.fullmatch(ANY_NUMBER).mean() >= MOSTLY:
        return "identifier" if unique and _is_serial(sample, len(cells)) else "number"
    if sample.str.count(rf"\s+|{values.UNSPACED}").mean() >= 2 and distinct > min(
        50, len(sample) / 2
    ):
        return "text"
    return "identifier" if unique else "category"


def _is_serial(sample: pd.Series, rows: int) -> bool:
    """Whole numbers that never repeat, and lie about as close as if they counted the rows."""
    is_whole = sample.is_unique and sample.str.fullmatch(r"\d+").all()
    return bool(is_whole and np.ptp(sample.astype(float)) < 2 * rows)


def _conventions(
    cells: pd.DataFrame,
    kinds: Mapping[str, str],
    options: ReadOptions,
    usual: ReadOptions,
) -> ReadOptions:
    """`options` with the decimal mark and the date order that the file shows.

    Where it could be either, they are those of `usual`, the file that a model was fitted on.
    """
    decimal, order = options.decimal, options.date_order
    stripped = {name: cells[name].str.strip() for name in kinds}
    if not decimal:
        numbers = (values.filled(stripped[name]) for name in kinds if kinds[name] == "number")
        bare = [values.bare(column[:: 1 + len(column) // SAMPLE]) for column in numbers]
        fits = [values.decimal_marks(sample[sample.str.contains("[.,]")]) for sample in bare]
        shown = Counter(marks[0] for marks in fits if len(marks) == 1).most_common(1)
        decimal = shown[0][0] if shown else usual.decimal
        for sample in bare if not decimal else ():
            doubtful = sample[sample.str.contains("[.,]")]
            # 1.802 is a plain number, unless it stands among whole ones.
            among_whole = 0 < len(doubtful) < len(sample) and "," in values.decimal_marks(doubtful)
            if doubtful.str.contains(",").any() or among_whole:
                raise InputError(
                    f"column {sample.name!r}: {doubtful.iloc[0]!r} may have decimals or thousands; "
                    f"give {setting('decimal', ',')} or {setting('decimal', '.')}"
                )
    if not order:
        dates = [stripped[name] for name in kinds if kinds[name] == "date"]
        short = [c for c in dates if c.str.match(values.DAY_AND_MONTH).any()]
        order = next(filter(None, map(values.date_order, short)), usual.date_order)
        if short and not order:
            raise InputError(
                f"column {short[0].name!r}: dates such as {values.filled(short[0]).iloc[0]!r} may "
                f"have the day or the month first; give {setting('date_order', 'dmy')} or "
                f"{setting('date_order', 'mdy')}"
            )
    return replace(options, decimal=decimal, date_order=order)


def typed(
    table: RawTable, kinds: Mapping[str, str], options: ReadOptions, usual: ReadOptions
) -> tuple[pd.DataFrame, ReadOptions]:
    """The columns in `kinds` as float, UTC datetime, category or str; and how they were written.

    `usual` is how the table that a model was fitted on wrote its numbers and dates.
    """
    matches = {name: table.match(name) for name in kinds}
    sources = {name: source for name, source in matches.items() if source is not None}
    if missing := [name for name in kinds if name not in sources]:
        raise InputError(f"{table.name} lacks the model's columns {listed(missing)}")
    cells = table.cells[list(sources.values())].set_axis(list(kinds), axis=1)
    parsed = {
        name: table.parsed[source]
        for name, source in sources.items()
        if source in table.parsed and table.declared[source] == kinds[name]
    }
    written = {name: kind for name, kind in kinds.items() if name not in parsed}
    options, columns = _conventions(cells, written, options, usual), {}
    for name, kind in kinds.items():
        column = cells[name].str.strip()
        if name in parsed:
            if kind == "number":
                values.require_finite(column, parsed[name].dropna())
            column = parsed[name]
        elif kind == "number":
            column = values.parse_numbers(column, options.decimal or ".")
        elif kind == "date":
            column = values.parse_dates(column, options.date_order or "mdy")
        elif kind == "category":
            codes, levels = pd.factorize(column)
            levels = np.array(
                [SYNONYMS.get(plain(level), plain(level)) for level in levels], object
            )
            column = pd.Series(levels[codes], dtype="category")
        columns[name] = column
    frame = pd.DataFrame(columns)
    frame.attrs[TYPED] = True
    return frame, options
