"""Results wait on disk until MLflow has them, so a kill or a lost server costs no training."""

import signal
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from pu_bench.console import warn
from pu_bench.drafts import drafting
from pu_bench.experiments.store.runs import CELL_TAGS, Run
from pu_bench.experiments.store.tracking import RefusedError, Store

SET_ASIDE = "set-aside"
MOST_BYTES_A_BATCH = 2**28


def prepare(folder: Path) -> None:
    """Fail now, and not after training, if results cannot be saved."""
    probe = folder / f"{uuid.uuid4().hex}.probe"
    _write(probe, "probe")
    probe.unlink()


def save(run: Run, folder: Path) -> None:
    _write(folder / f"{uuid.uuid4().hex}.json", run.to_json())


def _write(file: Path, text: str) -> None:
    try:
        with drafting(file.parent) as draft:
            (draft / file.name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise OSError(f"cannot save results in {file.parent}: {error.strerror}") from error


def waiting(folder: Path) -> list[Path]:
    return [*folder.glob("*.sending"), *folder.glob("*.json")]


def read(path: Path) -> Run | None:
    """A file's run. None if it holds no result, or if another sweep has just delivered it."""
    try:
        run = Run.from_json(path.read_bytes())
    except (ValueError, FileNotFoundError, IsADirectoryError):
        return None
    return run if all(tag in run.tags for tag in CELL_TAGS) else None


def deliver(store: Store) -> set[str]:
    """Log each waiting result once, then delete it. Returns their receipts."""
    if not waiting(store.pending):
        return set()
    store.experiment_id  # noqa: B018 (connecting is slow, so Ctrl-C must be able to stop it)
    with FileLock(store.pending / ".lock"):
        paths = waiting(store.pending)
        largest = max((path.stat().st_size for path in paths), default=0)  # with a saved model
        size = max(1, min(store.backend.batch_size, MOST_BYTES_A_BATCH // (largest + 1)))
        for first in range(0, len(paths), size):
            with _uninterrupted():
                _deliver_batch(paths[first : first + size], store)
    return {path.stem for path in paths}


def _deliver_batch(paths: list[Path], store: Store) -> None:
    # The suffix marks a result that a killed process may have logged, whole or in part.
    resume = any(path.suffix == ".sending" for path in paths)
    runs = {}
    for path in paths:
        if run := read(path):
            runs[path.rename(path.with_suffix(".sending"))] = run
        else:
            _set_aside(path, "it is cut short, or is not a result of pu-bench's")
    try:
        store.log({path.stem: run for path, run in runs.items()}, resume)
    except RefusedError as error:
        for path, run in runs.items():
            if len(runs) > 1:  # one at a time, so that the one at fault holds up no other
                _deliver_batch([path], store)
            else:
                _record_refusal(path, run, error, store)
        return
    for path in runs:
        path.unlink()


def _record_refusal(path: Path, run: Run, error: RefusedError, store: Store) -> None:
    tags = {tag: run.tags[tag] for tag in CELL_TAGS} | {"error": str(error)}
    failure = replace(run, status="FAILED", metrics={}, curves={}, files={}, tags=tags)
    for attempt in (failure, replace(failure, params={})):
        with suppress(RefusedError):
            store.log({uuid.uuid4().hex: attempt}, resume=False)
            break
    _set_aside(path, str(error))


def _set_aside(path: Path, reason: str) -> None:
    folder = path.parent / SET_ASIDE
    folder.mkdir(exist_ok=True)
    name = f"{path.stem}.json"
    path.rename(folder / (f"{uuid.uuid4().hex}-{name}" if (folder / name).exists() else name))
    warn(f"{path.with_name(name)} is moved to {folder}: {reason}")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back a first Ctrl-C or SIGTERM until the block ends. A second takes effect at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []

    def hold(number: int, _: object) -> None:
        if received:
            raise KeyboardInterrupt
        received.append(number)

    handlers = {number: signal.signal(number, hold) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
