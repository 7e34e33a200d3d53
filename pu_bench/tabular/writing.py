"""Write rows and folders so that nothing is lost, and nothing is left half written."""

import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pu_bench.errors import InputError
from pu_bench.experiments.store.interrupts import uninterrupted
from pu_bench.report.spreadsheets import as_text
from pu_bench.tabular.model import MANIFEST


def write_rows(cells: pd.DataFrame, added: Mapping[str, np.ndarray], path: Path) -> None:
    """The user's cells as typed, then ours. A column of theirs with one of our names is renamed."""
    names = list(cells)
    for index in range(len(names)):
        while names[index] in added or names.count(names[index]) > 1:
            names[index] += " (input)"
    columns = [*(pa.array(as_text(cells[name])) for name in cells), *map(pa.array, added.values())]
    header = [*as_text(pd.Series(names, dtype=str)), *added]
    with path.open("wb") as file:
        pyarrow.csv.write_csv(pa.table(columns, header), file)


def check_file(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"--out {path} is a folder; name a file")
    if path.exists() and not overwrite:
        raise InputError(f"--out {path} exists; add --overwrite to replace it")


def check_folder(path: Path, overwrite: bool) -> None:
    if path.is_file():
        raise InputError(f"--out {path} is a file; name a folder")
    if path.is_dir() and any(path.iterdir()):
        if not (path / MANIFEST).exists():
            raise InputError(f"--out {path} holds other files; name a new folder")
        if not overwrite:
            raise InputError(f"--out {path} holds a model; add --overwrite to replace it")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft's path, which becomes `path` if all goes well. A folder keeps the user's own files."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, old = (path.with_name(f".pu-bench-{uuid.uuid4().hex}") for _ in range(2))
    try:
        yield draft
        with uninterrupted():
            if path.is_dir():
                path.rename(old)
            draft.replace(path)
            if old.exists():
                for extra in list(old.iterdir()):
                    if not (path / extra.name).exists():
                        extra.rename(path / extra.name)
                shutil.rmtree(old)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)
