"""The rules by which a column's values decide its kind.

Some whole numbers fit two kinds: 40213 may be an amount, a customer's number, or a date as Excel
counts them. Only such a tie is settled by the column's name.
"""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pu_bench.columns import cells
from pu_bench.columns.options import Notation

SAMPLE = 20_000  # cells of a column
MOSTLY = 0.9  # a column this full of numbers or dates is one, and its other cells are strays
RECENT = pd.Timestamp("1990", tz="UTC"), pd.Timestamp("2035", tz="UTC")
GAP = rf"[\s|;,]+|{cells.UNSPACED}"  # between words, or between the items of a list
CONTACT = r"\+\d[\d ()-]{8,}|[^@\s]+@[\w.-]+\.\w+"  # a phone number or an email address
SHORTEST_SEQUENCE = 12  # characters, on average
# These are matched against a name's words, in lower case.
ID_NAME = re.compile(r"(.* )?(id|uuid|guid|phone)|id .*|.* no")
ROW_NUMBER_NAME = re.compile(
    r"(index|idx|(index )?level \d|unnamed \d+)( \w)?|row( ?(num|name)\w*)?"
)
DATE_NAME = re.compile(
    r"(.* )?(date|datum|fecha|timestamp|seen|since|until|created|updated|joined|opened|closed)"
    r"( .*)?|.* (at|on)"
)


def declared_kind(column: pd.Series) -> str | None:
    """The kind that a column's dtype gives it. Text and objects declare none."""
    if column.dtype == "category" or column.dtype.kind == "b":
        return "category"
    return "date" if column.dtype.kind == "M" else "number" if column.dtype.kind in "iufm" else None


def is_named_as_id(name: str) -> bool:
    return bool(ID_NAME.fullmatch(_words(name))) or is_named_as_row_number(name)


def is_named_as_row_number(name: str) -> bool:
    """Whether it is a name that pandas or R gives a saved index."""
    return bool(ROW_NUMBER_NAME.fullmatch(_words(name)))


def _words(name: str) -> str:
    """A name's words: "customer id" for `customerID` and for `CUSTOMER_ID`."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()


def kind_of(column: pd.Series, notation: Notation) -> str:
    """One of the kinds that are learnt from, or else "identifier" or "constant"."""
    name, declared, codes = str(column.name), declared_kind(column), notation.missing
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        filled = numbers[~np.isnan(numbers) & ~np.isin(numbers, cells.numbers_among(codes))]
        if len(filled) in (0, len(column)) and (filled == filled[:1]).all():
            return "constant"
        return "identifier" if _numbers_identify(filled, name, len(column)) else "number"
    text = cells.stripped(column)
    text = pc.if_else(cells.holds_code(text, codes, notation.decimal), "", text)
    if pc.all(pc.equal(text, text[0])).as_py():
        return "constant"
    if column.dtype.kind in "Mm":
        return str(declared)
    shown = _kind_of_text(text.filter(~cells.is_among(text, cells.EMPTY)), name, len(column))
    return shown if shown == "identifier" else declared or shown


def _kind_of_text(filled: pa.Array, name: str, rows: int) -> str:
    sample = filled[:: 1 + len(filled) // SAMPLE]
    if not len(sample):
        return "category"
    numbers, is_word = cells.read_numbers(sample, ".")
    if is_word.any():
        is_word = cells.are_words(sample)
    if _are_dates(sample, name, is_word):
        return "date"
    if not _are_amounts(sample, is_word):
        return _kind_of_words(sample, name)
    if len(sample) < len(filled) and (numbers % 1 == 0).all():  # the order of all the rows tells
        numbers = cells.read_numbers(filled, ".")[0]
    return "identifier" if _numbers_identify(numbers, name, rows) else "number"


def _are_dates(sample: pa.Array, name: str, is_word: np.ndarray) -> bool:
    """Whether most cells are dates. Excel shows one that has lost its format as a count of days."""
    if not is_word.any():
        is_named = DATE_NAME.fullmatch(_words(name))
        return bool(is_named and cells.read_dates(sample, "mdy")[0].between(*RECENT).all())
    written = cells.matches(sample, cells.DATE).mean()
    counted = cells.matches(sample, cells.EXCEL_DAYS).mean()
    return bool(written > 1 - MOSTLY and written + counted >= MOSTLY)


def _are_amounts(sample: pa.Array, is_word: np.ndarray) -> bool:
    """Whether most cells are numbers, and not codes such as 007, lists of codes, or bands such as <50."""
    distinct = len(sample.unique())
    if is_word.mean() > 1 - MOSTLY or len(sample.filter(is_word).unique()) > distinct / 2:
        return False
    are_bands = distinct < 10 and cells.matches(sample, r"[<>≤≥].*|\D+").all()
    # Among so many groups of thousands, some would start with a 0.
    are_lists = cells.matches(sample, r"[1-9]\d\d([, ]+[1-9]\d\d)*").all() and (
        pc.sum(pc.count_substring_regex(sample.unique(), GAP)).as_py() >= 100
    )
    codes = r"0\d+" if cells.matches(sample, r"-\d+").any() else r"0\d+|\+[\d ]{9,}"
    return not (are_bands or are_lists) and cells.matches(sample, codes).mean() <= 0.02


def _numbers_identify(numbers: np.ndarray, name: str, rows: int) -> bool:
    """Whether numbers only tell rows or customers apart, and measure nothing."""
    if len(numbers) < 3 or not ((numbers >= 0) & (numbers.round() == numbers)).all():
        return False
    distinct, steps = np.unique(numbers), np.diff(numbers)
    is_serial = len(distinct) == len(numbers) > 10 and np.ptp(distinct) < 2 * rows
    # Two tables that were joined count their rows anew. The days of many sites start again more often.
    restarts = numbers[1:][steps != 1]
    counts_rows = len(restarts) < 10 and numbers[0] <= 1 and (restarts == numbers[0]).all()
    if is_serial or (counts_rows and len(distinct) >= max(20, len(numbers) / 2)):
        return True
    if re.fullmatch(r"X(\.\d+)?", name):  # a coordinate, or what R calls the names of the rows
        return bool(np.mean(steps > 0) >= MOSTLY)
    # Measurements bunch in the middle of their range, and IDs do not.
    low, high = np.quantile(numbers, [0.25, 0.75])
    is_flat = np.mean((low <= distinct) & (distinct <= high)) > 0.4
    return bool(is_named_as_id(name) and is_flat and len(distinct) > min(100, len(numbers) / 2))


def _kind_of_words(sample: pa.Array, name: str) -> str:
    distinct, counts = pc.value_counts(sample).flatten()
    varies = len(distinct) > min(50, (len(sample) - pc.max(counts).as_py()) / 2)
    is_unique = len(distinct) >= 0.95 * len(sample) > 10
    if is_unique and cells.matches(distinct, CONTACT).mean() >= MOSTLY:
        return "identifier"
    if varies and has_words(distinct):
        return "text"
    if is_named_as_id(name) and len(distinct) > min(100, len(sample) / 2):
        return "identifier"
    if len(distinct) > max(10, len(sample) / 2) and _are_sequences(distinct):
        return "text"
    return "identifier" if is_unique else "category"


def has_words(text: pa.Array) -> bool:
    """Whether cells average three words, or are often lists such as E10|I25."""
    gaps = np.mean(np.asarray(pc.count_substring_regex(text, GAP)))
    return bool(gaps >= 2 or cells.matches(text, r".*\w( ?[|;] ?\w|,\pL).*").mean() > 1 / 3)


def _are_sequences(distinct: pa.Array) -> bool:
    """Whether long strings have parts to learn from, as molecules and genes do.

    An identifier has digits, and one length or one pattern.
    """
    lengths = np.asarray(pc.utf8_length(distinct))
    if lengths.mean() < SHORTEST_SEQUENCE or cells.matches(distinct, r".*\s.*").mean() > 1 - MOSTLY:
        return False
    patterns = pc.replace_substring_regex(distinct, r"\d+", "0").unique()
    has_one_form = lengths.std() < 0.1 * lengths.mean() or len(patterns) < len(distinct) / 10
    return not (has_one_form and cells.matches(distinct, r".*\d.*").mean() > 0.5)
