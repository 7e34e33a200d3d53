"""What commands print."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from functools import partial

from rich.console import Console
from rich.markup import escape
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
    before, console.quiet = console.quiet, quiet or console.quiet
    try:
        yield
    finally:
        console.quiet = before


@contextmanager
def _bar(what: str, total: int) -> Iterator[Callable[..., None]]:
    """Yield a function that updates a progress bar, which only a terminal shows."""
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    is_shown = console.is_terminal and total > 1
    # Refreshed by hand, since a fork must not meet another thread's lock.
    bar = Progress(
        *columns, console=console, auto_refresh=False, transient=True, disable=not is_shown
    )
    task = bar.add_task(escape(what), total=total)
    with bar.live if is_shown else nullcontext():
        yield partial(bar.update, task, refresh=True)


@contextmanager
def counting(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to tell how many are done. A notebook or a log gets lines for a bar."""
    said, start = 0, time.monotonic()
    said_at = start

    def show(done: int) -> None:
        nonlocal said, said_at
        update(completed=done)
        is_due = done == total or time.monotonic() - said_at > SECONDS_BETWEEN_LINES
        if not console.is_terminal and is_due and done > said and total > 1:
            said, said_at = done, time.monotonic()
            say(f"{what} {done}/{total} after {timedelta(seconds=round(said_at - start))}")

    with _bar(what, total) as update:
        yield show


@contextmanager
def stages(steps: int) -> Iterator[Callable[[str], None]]:
    """Yield a function to call at each step. A notebook or a log gets a line for each new stage."""
    said: set[str] = set()

    def stage(what: str) -> None:
        update(advance=1, description=what)
        if not console.is_terminal and what not in said:
            say(what)
        said.add(what)

    with _bar("Preparing the columns", steps) as update:
        yield stage
