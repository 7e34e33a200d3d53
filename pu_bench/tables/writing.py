"""Write rows and folders so that nothing is lost, and nothing is left half written."""

import tempfile
from collections.abc import Collection, Hashable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pu_bench.columns.cells import as_text
from pu_bench.columns.messages import setting
from pu_bench.drafts import DRAFT
from pu_bench.errors import InputError
from pu_bench.report.spreadsheets import without_formulas
from pu_bench.tables.folder import finish
from pu_bench.tables.review.lines import ANSWER, FILE, LISTED_ANSWER

MANIFEST = "model.json"  # the file by which a folder is known to hold a model
# What a system, or a save that was killed, leaves in a folder that is otherwise empty.
LITTER = (DRAFT, "lost+found", ".DS_Store")


def apart_from(theirs: Iterable[Hashable], ours: Collection[str]) -> list[Hashable]:
    """The user's column names, with any that is one of ours renamed."""
    names = list(theirs)
    for index in range(len(names)):
        while names[index] in ours or names.count(names[index]) > 1:
            names[index] = f"{names[index]} (input)"
    return names


def beside(frame: pd.DataFrame, added: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A copy of the user's columns, then ours."""
    return frame.set_axis(apart_from(frame.columns, added), axis=1).assign(**added)


def write_rows(
    cells: pd.DataFrame,
    added: Mapping[str, np.ndarray],
    path: Path,
    *,
    ours_first: bool = False,
    appends: bool = False,
) -> None:
    """The user's cells as typed, and ours."""
    names = apart_from(
        cells, [*added, ANSWER, LISTED_ANSWER]
    )  # a later fit would take those columns for answers
    ours = (pd.Series(values) for values in added.values())
    columns = [_as_cells(column) for _, column in cells.items()]
    columns += [
        _as_cells(c) if c.dtype.kind == "O" else pa.array(c, from_pandas=True) for c in ours
    ]
    header = [*without_formulas(pd.Series(names, dtype=str)), *added]
    order = np.roll(np.arange(len(header)), len(added) * ours_first).tolist()
    with path.open("ab" if appends else "wb") as file:
        options = pyarrow.csv.WriteOptions(include_header=not appends)
        pyarrow.csv.write_csv(pa.table(columns, header).select(order), file, options)


def _as_cells(column: pd.Series) -> pa.Array:
    return pa.array(without_formulas(pd.Series(as_text(column), dtype=str)))


def check_file(path: Path, overwrite: bool) -> None:
    """Refuse, before any work is done, a file that may not or cannot be written."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a device or a pipe; name a file")
    if path.name == FILE and (path.parent / MANIFEST).exists():
        raise InputError(f"{path} is where that model's answers are kept; name another file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; add {setting('overwrite', True)} to replace it")
    _check_writable(path.resolve().parent)


def check_folder(path: Path, overwrite: bool) -> None:
    """The same for a model's folder."""
    _check_writable(path)
    finish(path)
    if path.is_dir() and any(not entry.name.startswith(LITTER) for entry in path.iterdir()):
        if not (path / MANIFEST).exists():
            raise InputError(f"{path} holds other files; name a new folder")
        if not overwrite:
            raise InputError(
                f"{path} holds a model; add {setting('overwrite', True)} to replace it"
            )


def _check_writable(folder: Path) -> None:
    """By trying, since permissions do not show a read-only disk or a name that is too long."""
    try:
        if folder.is_file():
            raise InputError(f"{folder} is a file; name a folder")
        folder = folder.resolve()
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        with tempfile.TemporaryDirectory(prefix=DRAFT, dir=nearest) as trial:
            Path(trial, folder.relative_to(nearest)).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error
