"""The settings for reading a table that could be read in two ways."""

from dataclasses import dataclass
from typing import Literal

from pu_bench.columns.messages import setting
from pu_bench.errors import InputError

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]
USED = ("number", "date", "category", "text")  # the kinds of column that are learnt from
LAST_ROWS = 3  # among which a row of totals may stand, above any footnotes


@dataclass(frozen=True)
class ReadOptions:
    """How a file is laid out. What is left as None is found from the file itself."""

    encoding: str = "utf-8"
    separator: str | None = None
    header_row: int | None = None  # counted from 1
    sheet: str | None = None
    no_header: bool = False  # the columns are then "column 1", "column 2" and so on
    encoding_errors: str = "strict"  # as for `open`


@dataclass(frozen=True)
class Notation:
    """How a table writes its values. What is left as None is found from the values."""

    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    missing: tuple[str, ...] = ()  # codes that mean an empty cell, in any column

    def __post_init__(self) -> None:
        for name, first, second in (("decimal", ".", ","), ("date_order", "dmy", "mdy")):
            if (value := getattr(self, name)) not in (None, first, second):
                raise InputError(f"{setting(name, value)} should be {first!r} or {second!r}")
