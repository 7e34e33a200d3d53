"""Results wait on disk until MLflow has them, so a kill or a lost server costs no training."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock

from pu_bench.experiments.store.interrupts import uninterrupted
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store


def prepare(folder: Path) -> None:
    """Fail now, and not after training, if results cannot be saved."""
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder, "probe").unlink()


def save(run: Run, folder: Path) -> None:
    draft = _write(folder, json.dumps(asdict(run)))
    draft.rename(draft.with_suffix(".json"))


def _write(folder: Path, text: str) -> Path:
    draft = folder / f"{uuid.uuid4().hex}.draft"
    try:
        draft.write_text(text, encoding="utf-8")
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise OSError(f"cannot save results in {folder}: {error.strerror}") from error
    return draft


def waiting(folder: Path) -> list[Path]:
    return [*folder.glob("*.sending"), *folder.glob("*.json")]


def read(path: Path) -> Run | None:
    """None for a file that a power cut has emptied, or that another sweep has just delivered."""
    try:
        return Run(**json.loads(path.read_bytes()))
    except (ValueError, FileNotFoundError):
        return None


def deliver(folder: Path, store: Store) -> set[str]:
    """Log each waiting result once, then delete it. Returns their receipts."""
    if not waiting(folder):
        return set()
    store.experiment_id  # noqa: B018 (connecting is slow, so Ctrl-C must be able to stop it)
    with FileLock(folder / ".lock"):
        paths, size = waiting(folder), 200 if store.file else 1
        for batch in (paths[first : first + size] for first in range(0, len(paths), size)):
            with uninterrupted():
                # The suffix marks a result that a killed process may have logged, whole or in part.
                resume = any(path.suffix == ".sending" for path in batch)
                marked = [path.rename(path.with_suffix(".sending")) for path in batch]
                store.log({path.stem: run for path in marked if (run := read(path))}, resume)
                for path in marked:
                    path.unlink()
    return {path.stem for path in paths}
