"""What commands print."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

# Users' names and paths stay text, and are never broken across lines. A notebook gets plain lines.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, force_jupyter=False)

SECONDS_BETWEEN_LINES = 5


def say(text: str) -> None:
    console.print(text)


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


@contextmanager
def quietly(quiet: bool) -> Iterator[None]:
    """Warnings are printed all the same."""
    before, console.quiet = console.quiet, quiet
    try:
        yield
    finally:
        console.quiet = before


@contextmanager
def counting(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to tell how many are done: for a bar, or in a notebook or a log, lines."""
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    # Refreshed by hand, since a fork must not meet another thread's lock.
    bar = Progress(*columns, console=console, auto_refresh=False, disable=not console.is_terminal)
    task, start = bar.add_task(what, total=total), time.monotonic()
    said, said_at = 0, start

    def show(done: int) -> None:
        nonlocal said, said_at
        bar.update(task, completed=done, refresh=True)
        is_due = done == total or time.monotonic() - said_at > SECONDS_BETWEEN_LINES
        if not console.is_terminal and is_due and done > said and total > 1:
            said, said_at = done, time.monotonic()
            say(f"{what} {done}/{total} after {timedelta(seconds=round(said_at - start))}")

    if console.is_terminal and total > 1:
        bar.start()
    try:
        yield show
    finally:
        bar.live.stop()
