"""Lay the lines out as `to_check.csv`, and see that no file is replaced while it holds work."""

import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.errors import InputError
from pu_bench.tables.marking import OUR_COLUMNS
from pu_bench.tables.review.identity import RowFinder
from pu_bench.tables.review.lines import ANSWER, KEY, NO_ROW, ROW, Line
from pu_bench.tables.review.progress import Review
from pu_bench.tables.review.reading import lines_of, read_sheet, sheet_files

UNREADABLE = "\N{REPLACEMENT CHARACTER}"


def lay_out(
    lines: Sequence[Line], frame: pd.DataFrame, finder: RowFinder
) -> tuple[dict[str, np.ndarray], pd.DataFrame]:
    """Our columns, and the user's from `frame`. Lines whose rows are gone must come first.

    The label is left out, since it could sway an answer.
    """
    names = finder.table.frame.columns
    is_shown = ~names.isin([finder.table.label, *OUR_COLUMNS])
    gone = [line for line in lines if line.row == NO_ROW]
    theirs = frame.iloc[[line.row for line in lines[len(gone) :]], is_shown]
    cells = pd.DataFrame([line.cells for line in lines]).drop(columns=ROW, errors="ignore")
    if gone:
        own = cells[: len(gone)].reindex(columns=names[is_shown]).set_axis(theirs.columns, axis=1)
        theirs = pd.concat([own.set_axis([None] * len(gone)), theirs.astype(object)])
    notes = cells.drop(columns=names, errors="ignore")
    numbers = [line.cells.get(ROW) if line.row == NO_ROW else line.row + 1 for line in lines]
    ours = {
        ANSWER: np.array([{True: "yes", False: "no", None: ""}[ln.answer] for ln in lines], object),
        ROW: np.array(numbers, object if gone else int),
        KEY: np.array([line.record for line in lines], object),
    }
    return ours, theirs.assign(**{name: note.to_numpy() for name, note in notes.items()})


def files_with_other_work(folder: Path, review: Review) -> list[str]:
    """The folder's files that hold an answer or a note which the next sheet lacks."""

    def work(some: Sequence[Line]) -> set[tuple[object, ...]]:
        written = ((line, {ANSWER: line.answer} | line.cells) for line in some)
        return {
            (line.row, line.key, name, part)
            for line, cells in written
            if line.row != NO_ROW or line.answer is not None
            for name, cell in cells.items()
            for part in str(cell).split("; ")
            if cell is not None
        }

    def has_other_work(file: Path) -> bool:
        try:
            theirs = lines_of(read_sheet(file), review.rounds.finder, review.seed)
        except InputError:
            return True
        return not work(theirs) <= work(review.lines)

    return [
        file.name for file in sheet_files(folder) if file.suffix == ".csv" and has_other_work(file)
    ]


def keep_if_misread(file: Path, lines: Sequence[Line]) -> None:
    """Copy a sheet whose notes were not in UTF-8, since the new one has lost some of their letters."""
    has_gaps = any(UNREADABLE in cell for line in lines for cell in line.cells.values())
    if has_gaps and file.is_file() and UNREADABLE.encode() not in file.read_bytes():
        copies = (file.with_name(f"{file.stem} (as saved, {n}).csv") for n in count(1))
        shutil.copy2(file, next(copy for copy in copies if not copy.exists()))
