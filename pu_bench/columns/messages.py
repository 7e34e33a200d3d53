"""The parts of errors and warnings about a table."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice

LIST_ITEM = "\n  * "  # starts each line of a list, in an error that is otherwise one line

Spelling = Callable[[str, object], str]  # of a setting's name, and its value or None


@dataclass(frozen=True)
class Caution:
    """Something that may be wrong with a table, or with what was learnt from it."""

    kind: str  # a fixed name that programs can test, such as "missing_code"
    text: str  # whole sentences that name the cause, and then what to do next


def listed(values: Iterable[str], most: int = 12) -> str:
    """The first few values, quoted."""
    return joined((repr(value[:40]) for value in values), most)


def joined(parts: Iterable[str], most: int, separator: str = ", ") -> str:
    """The first few parts, and how many more there are."""
    rest = iter(parts)
    shown = separator.join(islice(rest, most))
    more = sum(1 for _ in rest)
    return f"{shown}{separator}and {more:,} more" if more else shown


def _as_argument(name: str, value: object) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


_spelling: ContextVar[Spelling] = ContextVar("spelling", default=_as_argument)


def setting(name: str, value: object = None) -> str:
    """A setting as the user would type it: a Python argument, unless `spelled` says otherwise."""
    return _spelling.get()(name, value)


@contextmanager
def spelled(spelling: Spelling) -> Iterator[None]:
    """Make the messages inside name settings in this way, as flags or as config keys."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)
