"""Large exports that were imported, and are read where they lie.

To copy a board into MLflow takes half a minute and a hundred times its file's room. Sweeps and
reports need none of that, so it waits until someone opens MLflow's UI.
"""

import hashlib
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from pu_bench.drafts import drafting
from pu_bench.experiments.store.archives import read_archive
from pu_bench.experiments.store.runs import Run

FEWEST_RUNS = 1000


def is_worth_keeping(runs: Sequence[Run]) -> bool:
    """Not if it is small, or has files, which a program would ask MLflow for."""
    return len(runs) >= FEWEST_RUNS and not any({"model", "scores"} & {*r.saved} for r in runs)


def keep(file: Path, folder: Path) -> None:
    """Copy an export under its own name, which its runs' tag `imported` gives."""
    with drafting(folder / hashlib.sha256(file.read_bytes()).hexdigest()[:16]) as draft:
        shutil.copyfile(file, draft / file.name)


def files_in(folder: Path) -> list[Path]:
    """The exports, without what a file manager leaves beside them."""
    return sorted(filter(zipfile.is_zipfile, folder.glob("*/*")))


def runs_in(folder: Path) -> dict[str, Run]:
    """The whole runs, by their receipts."""
    return _read(tuple(files_in(folder)))


@lru_cache(1)  # a file's path has the hash of its content
def _read(files: tuple[Path, ...]) -> dict[str, Run]:
    return {run.run_id: run for file in files for run in read_archive(file, is_checked=True)}


def as_logged(run: Run) -> Run:
    """The run as a store gives it, with the last value of each curve among its metrics."""
    ends = {name: values[-1] for name, values in run.curves.items() if values}
    return replace(run, metrics=run.metrics | ends, curves={}, files={})
