"""The count of rows embedded so far."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LINES = 20


@contextmanager
def counting(what: str, total: int, unit: str, shown: bool) -> Iterator[Callable[[int], None]]:
    """A function to call after each batch. A terminal gets a bar; a notebook or a log, lines."""
    if not shown:
        yield lambda count: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True, force_jupyter=False, highlight=False, soft_wrap=True)
    has_bar, done, said = console.is_terminal, 0, None
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not has_bar) as progress:
        bar = progress.add_task(escape(what), total=total)

        def advance(count: int) -> None:
            nonlocal done, said
            done += count
            progress.advance(bar, count)
            is_due = said is None or time.monotonic() - said > SECONDS_BETWEEN_LINES
            if not has_bar and (is_due or done == total):
                console.out(f"{what}: {done:,} of {total:,} {unit}")
                said = time.monotonic()

        yield advance
