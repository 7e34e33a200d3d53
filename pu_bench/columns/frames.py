"""A DataFrame's name in messages, and its columns by the names that users give them."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from pu_bench.columns.cells import plain
from pu_bench.columns.messages import listed
from pu_bench.errors import InputError

ORIGIN = "pu_bench.origin"  # a key of a DataFrame's `attrs`


@dataclass(frozen=True)
class Origin:
    """Where a DataFrame came from."""

    name: str  # what messages call it
    notes: tuple[str, ...] = ()  # what the user should know of how it was read
    row_names: tuple[str, ...] = ()  # the first columns, if the file's header left them blank
    # A long file is read in pieces.
    rows_before: int = 0
    is_last: bool = True


def origin(frame: pd.DataFrame) -> Origin:
    return frame.attrs.get(ORIGIN) or Origin("the table")


def tidy(frame: pd.DataFrame, name: str = "the table") -> pd.DataFrame:
    """A view of a user's DataFrame with text for column names, and rows numbered from 0."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} should be a pandas DataFrame, not {type(frame).__name__}")
    frame = frame.rename(columns=str).reset_index(drop=True).infer_objects()
    name = frame.attrs.setdefault(ORIGIN, Origin(name)).name
    if frame.empty:
        raise InputError(f"{name} is empty")
    if repeated := [column for column, count in Counter(frame.columns).items() if count > 1]:
        raise InputError(f"{name} repeats the column names {listed(repeated)}; rename them")
    return frame


def match_columns(frame: pd.DataFrame, names: Iterable[Hashable]) -> dict[str, str]:
    """The frame's column for each of `names` that it has, without regard to case or spacing.

    An exact match wins, and 5 also means "column 5".
    """
    wanted, spellings = [str(name) for name in names], dict[str, list[str]]()
    for column in frame.columns.difference(wanted):
        spellings.setdefault(plain(column), []).append(column)
    found = {}
    for name in wanted:
        alike = spellings.get(plain(name)) or spellings.get(f"column {name}", [])
        if name in frame:
            found[name] = name
        elif len(alike) == 1:
            found[name] = alike[0]
        elif alike:
            raise InputError(
                f"{origin(frame).name} has the columns {listed(alike)}, and {name!r} could be any "
                "of them; spell the name exactly"
            )
    return found


def find_column(frame: pd.DataFrame, name: Hashable, role: str) -> str:
    """The column that a user means by `name`. An error says what it was wanted for."""
    if found := match_columns(frame, [name]):
        return found[str(name)]
    near = get_close_matches(str(name), list(frame), 1)
    hint = f"did you mean {near[0]!r}?" if near else f"it has {listed(frame)}"
    raise InputError(f"{origin(frame).name} has no column {name!r} ({role}); {hint}")
