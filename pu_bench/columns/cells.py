"""Numbers, dates, empty cells and category levels, as people write them.

Text goes straight through Arrow, since pandas' cost for each call adds up over thousands of columns.
"""

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pu_bench.arrays import Mask
from pu_bench.columns.options import DateOrder, Decimal

# Among numbers, dates, labels and IDs, these mean an empty cell. Failed formulas are among them.
EMPTY = (
    *("", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "?", "-", "–", "—", "."),
    *("#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"),
)
UNSPACED = "[\u3040-\u9fff]"  # Chinese and Japanese, in which a character is about a word
SYNONYMS = {"true": "yes", "false": "no", "1": "yes", "0": "no"}

GROUPED = r"[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}}"  # or as in India
NUMBER = rf"[+-]?((\d+|{GROUPED})({{point}}\d*)?|{{point}}\d+)([eE][+-]?\d+)?"
NUMBERS = {".": NUMBER.format(point=r"\.", group=","), ",": NUMBER.format(point=",", group=r"\.")}
NARROW = dict(zip("０１２３４５６７８９．－＋＜＞−–", "0123456789.-+<>--", strict=True))
CURRENCY = r"EUR|USD|GBP|CHF|[A-Z]{0,2}\p{Sc}"
CLOCK = (
    r"(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"  # a time of day, or a duration
)
BELOW, ABOVE = "(?:<=?|≤)", "(?:>=?|≥)"
PAST_LIMIT = 0.01  # of a limit's size: <200 is read as 198, and >200 as 202
NOT_DETECTED = (
    r"(?i:n\.?d\.?|b\.?d\.?l?\.?|bl[oq]?[dq]|bql|(not|non|un)[ -]?detect(ed|able)?"
    r"|(<|below)? ?(l?lo[dq]|m?dl|m?rl|detection( limit)?))"
)

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY_AND_MONTH = r"(\d\d?)[-/.](\d\d?)[-/.](?:\d\d|\d{4})"
DATE = (
    rf"(?i)(\d{{4}}[-/.]\d\d?[-/.]\d\d?|{DAY_AND_MONTH}"
    rf"|\d\d?[- ]{MONTH}[- ,]+\d{{2,4}}|{MONTH} \d\d?,? \d{{4}})([ t]+\d\d?:\d\d.*)?"
)
# A year of two digits that is past 35 is of the last century. pandas' rule moves with today's date.
SHORT_PAST_YEAR = r"^(\d\d?[-/ ](?:\d\d?|[A-Za-z]+)[-/ ])(3[6-9]|[4-9]\d)\b"
COMPACT_DATE = r"(19|20)\d\d[01]\d[0-3]\d"
EXCEL_DAYS = r"[1-7]\d{4}([.,]\d+)?"  # from 1927 to 2119. With fewer digits it could be a year
EXCEL_DAYS_TO_1970 = 25_569
MILLISECONDS = r"\d{12,13}"  # since 1970, as JSON files have them


def as_text(column: pd.Series) -> pa.Array:
    """A column's cells as a file would hold them, with "" for an empty one."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype.kind == "f":  # Arrow would write an ID with a gap in its column as 1.2e+10
        numbers = column.to_numpy(float, na_value=np.nan)
        is_long = (
            (np.abs(numbers) >= 1e9) & (np.abs(numbers) < 2**63) & (numbers == numbers.round())
        )
        text = pa.array(column, from_pandas=True).cast(pa.large_string())
        if is_long.any():
            digits = pa.array(np.where(is_long, numbers, 0).astype(int)).cast(pa.large_string())
            text = pc.if_else(is_long, digits, text)
    elif column.dtype.kind in "iu" or column.dtype == "str" or _is_arrow_date(column):
        text = pa.array(column, from_pandas=True).cast(pa.large_string())
    elif pd.api.types.infer_dtype(column) == "bytes":
        text = pa.array(column.str.decode("utf-8", "backslashreplace"), pa.large_string())
    else:
        text = pa.array(column.astype(str), pa.large_string())
    text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    return text.fill_null("") if text.null_count else text


def _is_arrow_date(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind == "M"


def stripped(column: pd.Series) -> pa.Array:
    return pc.utf8_trim_whitespace(as_text(column))


def plain(text: object) -> str:
    """A name or a value as it is compared: without regard to case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()


def level_of(cell: object) -> str:
    """One spelling for all cells that mean the same, such as "Yes" and "TRUE", or 2 and 2.0."""
    text = re.sub(r"^(-?\d+)[.,](00?|0{4,})$", r"\1", plain(cell))  # 000 may be thousands
    return SYNONYMS.get(text, text)


def matches(text: pa.Array, pattern: str) -> Mask:
    """Where the whole of a cell fits the pattern."""
    return _mask(pc.match_substring_regex(text, f"(?s)^(?:{pattern})$"))


def contains(text: pa.Array, part: str) -> Mask:
    return _mask(pc.match_substring(text, part))


def is_among(text: pa.Array, words: Collection[str]) -> Mask:
    """Where a cell is one of these lower-case words."""
    return _mask(pc.is_in(pc.utf8_lower(text), pa.array(words, text.type)))


def holds_code(text: pa.Array, codes: Collection[str], decimal: Decimal | None) -> Mask:
    """Where a cell is one of the codes for a missing value. -9999 is also -9999.0."""
    if not codes:
        return np.zeros(len(text), bool)
    distinct = text.dictionary_encode()
    found = is_among(distinct.dictionary, [plain(code) for code in codes])
    found |= np.isin(read_numbers(distinct.dictionary, decimal or ".")[0], numbers_among(codes))
    return found[np.asarray(distinct.indices)]


def numbers_among(codes: Collection[str]) -> np.ndarray:
    text = pa.array(codes, pa.large_string())
    return _floats(text.filter(matches(text, r"-?\d+\.?\d*([eE][+-]?\d+)?")), ".")


def _mask(flags: pa.Array) -> Mask:
    return np.array(flags.to_numpy(zero_copy_only=False), bool)


def read_numbers(text: pa.Array, decimal: Decimal) -> tuple[np.ndarray, Mask]:
    """The numbers in stripped text, with NaN elsewhere; and where a filled cell is no number."""
    numbers = np.full(len(text), np.nan)
    is_plain = matches(text, rf"-?\d+([{decimal}]\d+)?([eE][+-]?\d+)?")
    numbers[is_plain] = _floats(text.filter(is_plain), decimal)
    if is_plain.all():
        return numbers, ~is_plain
    rest = ~is_plain & ~is_among(text, EMPTY)
    if rest.any():
        numbers[rest] = _formatted_numbers(text.filter(rest), decimal)
        undetected = np.flatnonzero(rest)[matches(text.filter(rest), NOT_DETECTED)]
        numbers[undetected] = np.fmin.reduce(numbers, initial=0)
    return numbers, rest & np.isnan(numbers)


def are_words(text: pa.Array) -> Mask:
    """Where a filled cell is no number under either decimal mark."""
    return read_numbers(text, ".")[1] & read_numbers(text, ",")[1]


def _floats(text: pa.Array, decimal: Decimal) -> np.ndarray:
    text = pc.replace_substring(text, ",", ".") if decimal == "," else text
    return np.asarray(text.cast(pa.float64()))


def _formatted_numbers(cells: pa.Array, decimal: Decimal) -> np.ndarray:
    """Read amounts, percentages, limits and times on a clock, or give NaN."""
    signed = pc.replace_substring_regex(cells, rf"{CURRENCY}|[%\p{{Zs}}'’]", "")
    if not pc.all(pc.string_is_ascii(signed)).as_py():
        for wide, narrow in NARROW.items():
            signed = pc.replace_substring(signed, wide, narrow)
    for accountants, usual in ((r"^\((.*)\)$", r"-\1"), (r"^(.+)-$", r"-\1"), ("^-$", "0")):
        signed = pc.replace_substring_regex(signed, accountants, usual)
    text = pc.replace_substring_regex(signed, f"^(?:{BELOW}|{ABOVE})", "")
    valid, numbers = matches(text, NUMBERS[decimal]), np.full(len(text), np.nan)
    ungrouped = pc.replace_substring(text.filter(valid), "," if decimal == "." else ".", "")
    numbers[valid] = _floats(ungrouped, decimal)
    numbers[matches(cells, ".*%")] /= 100  # as a spreadsheet holds it
    if (is_time := matches(cells, CLOCK)).any():
        parts = pd.Series(cells.filter(is_time), dtype=str).str.extract(CLOCK)
        numbers[is_time] = parts.replace("", "0").astype(float).fillna(0) @ [86_400, 3600, 60, 1]
    side = matches(signed, f"{ABOVE}.*").astype(int) - matches(signed, f"{BELOW}.*")
    return numbers * (1 + side * np.sign(numbers) * PAST_LIMIT)


def read_dates(text: pa.Array, order: DateOrder) -> tuple[pd.Series, Mask]:
    """The dates in stripped text, with NaT elsewhere; and where a filled cell is no date."""
    cells = pd.Series(text, dtype=str)
    # pandas would also read 2024-01-02 day first, and would swap a month of 13 for a day.
    month_first = r"\2/\1/" if order == "dmy" else r"\1/\2/"
    written = cells[matches(text, f"{DATE}|{COMPACT_DATE}")]
    written = written.str.replace(r"^(\d\d?)[-/.](\d\d?)[-/.]", month_first, regex=True)
    written = written[~written.str.match(r"(1[3-9]|[2-9]\d)/")]
    written = written.str.replace(SHORT_PAST_YEAR, r"\g<1>19\2", regex=True)
    days = cells[matches(text, EXCEL_DAYS)].str.replace(",", ".").astype(float)
    seconds = ((days - EXCEL_DAYS_TO_1970) * 86_400).round().astype(int)
    parts = (
        pd.to_datetime(written, format="mixed", errors="coerce", utc=True),
        pd.to_datetime(seconds, unit="s", utc=True),
        pd.to_datetime(cells[matches(text, MILLISECONDS)].astype(int), unit="ms", utc=True),
    )
    dates = pd.concat([part.dt.as_unit("us") for part in parts]).reindex(cells.index)
    return dates, dates.isna().to_numpy() & ~is_among(text, EMPTY)
