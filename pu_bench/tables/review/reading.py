"""Read the lines of one sheet or several, and find the row that each is about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.arrays import Rows
from pu_bench.columns.cells import EMPTY, as_text, level_of, plain, read_numbers, stripped
from pu_bench.columns.files import read
from pu_bench.columns.frames import find_column, match_columns, origin
from pu_bench.columns.labels import ASSENTS, DENIALS
from pu_bench.columns.messages import Caution, listed
from pu_bench.columns.options import ReadOptions
from pu_bench.errors import InputError
from pu_bench.tables.marking import OUR_COLUMNS
from pu_bench.tables.review import migrate
from pu_bench.tables.review.identity import RowFinder
from pu_bench.tables.review.lines import (
    ANSWER,
    ANSWERED,
    FILE,
    KEY,
    LISTED_ANSWER,
    NO_ROW,
    ROW,
    Draw,
    Line,
)

WORDS = dict.fromkeys(ASSENTS, True) | dict.fromkeys(DENIALS, False) | dict.fromkeys(EMPTY)
LISTS = ("candidates.csv", "doubtful_marks.csv")
FEWEST_ALIKE = 5  # answers that are all the same, before the empty cells between them are in doubt


def read_sheet(file: Path) -> pd.DataFrame:
    try:  # our own columns are the same in any encoding
        return read(file, ReadOptions(encoding_errors="replace"), [ANSWER, LISTED_ANSWER, ROW])
    except InputError as error:  # whose advice is about the flags of the main file
        cause = str(error).partition(";")[0]
        raise InputError(
            f"{cause}; answers go in {FILE}, saved as CSV in UTF-8, or as .xlsx"
        ) from error


def sheet_files(folder: Path) -> list[Path]:
    """The files of an earlier fit in which a user may have answered."""
    found = [file for file in [(folder / FILE).with_suffix(".xlsx")] if file.is_file()]
    for file in (
        folder / name for name in (FILE, *LISTS, "scores.csv") if (folder / name).is_file()
    ):
        with file.open(encoding="latin-1") as text:
            header, has_rows = text.readline(), text.read(1000).strip()
        names = re.search(rf"(?i)({ANSWER}|{LISTED_ANSWER})(?! \()", header)
        if has_rows and (file.name == FILE or names):
            found.append(file)
    return found


def answers_in(sheet: pd.DataFrame) -> pd.Series:
    """True, False or None for each line."""
    names = list(match_columns(sheet, [ANSWER, LISTED_ANSWER]).values())
    answers = pd.Series([None] * len(sheet), dtype=object)
    for name in reversed(names or [find_column(sheet, ANSWER, "the answers")]):
        codes, typed = pd.factorize(pd.Series(as_text(sheet[name]), dtype=str))
        words = ["" if cell.startswith(ANSWERED) else level_of(cell) for cell in typed]
        if strange := [word for word in words if word not in WORDS]:
            raise InputError(
                f"{origin(sheet).name}: {name} has {listed(strange)}; write yes or no, or leave the "
                "cell empty"
            )
        given = np.array([WORDS[word] for word in words], object)[codes]
        answers[pd.notna(given)] = given[pd.notna(given)]
    return answers


def read_answers(
    sheets: Sequence[pd.DataFrame], finder: RowFinder, seed: int
) -> tuple[list[Line], list[Caution]]:
    """One line for each row that the sheets speak of."""
    names, table = ", ".join(dict.fromkeys(origin(s).name for s in sheets)), finder.table
    lines = _merged([line for sheet in sheets for line in lines_of(sheet, finder, seed)], names)
    answered = [line for line in lines if line.answer is not None]
    if sheets and not answered:
        raise InputError(f"{names} has no answers; fill in {ANSWER} with yes or no")
    lost = sum(line.row == NO_ROW for line in answered)
    advice = (
        f"If the rows are there with other cells, delete the columns that changed from the sheet, "
        f"or empty a line's {KEY} and give its number under {ROW}."
    )
    if answered and lost == len(answered):
        raise InputError(
            f"no answer in {names} is about a row of {table.name}; for another table, name a new "
            f"folder. {advice}"
        )
    text = (
        f"{lost:,} of the {len(answered):,} answers match no row of {table.name}. They stay at the "
        f"top of {FILE}, and count again if their rows return. {advice}"
    )
    return lines, [*([Caution("unmatched_answers", text)] if lost else []), *_moved(sheets, finder)]


def _moved(sheets: Sequence[pd.DataFrame], finder: RowFinder) -> list[Caution]:
    """Warn of answers about rows that have exact copies, if the table's order has changed."""
    count = 0
    for sheet in (_with_our_names(s, finder) for s in sheets if finder.has_copy.any()):
        rows = finder.by_key(_text(sheet, KEY).str.partition(" ")[0])
        has_moved = (rows != NO_ROW) & (rows != _numbers(sheet, finder)) & (ROW in sheet)
        count += np.sum(has_moved & finder.has_copy[rows] & answers_in(sheet).notna())
    text = (
        f"{count:,} answers are about rows that equal others in every column, and the table's rows "
        "have moved. Each may now stand beside another of those copies. If copies can differ in "
        "class, restore the order, or start again with a column of IDs."
    )
    return [Caution("moved_copies", text)] if count else []


def lines_of(sheet: pd.DataFrame, finder: RowFinder, seed: int) -> list[Line]:
    """The lines that were drawn, or that have an answer or a note."""
    sheet = _with_our_names(sheet, finder)
    answers, records = answers_in(sheet), _text(sheet, KEY).map(plain)
    noted = sheet.columns.difference([*finder.table.frame, *OUR_COLUMNS], sort=False)
    notes = pd.DataFrame({name: _text(sheet, name) for name in noted}, sheet.index)
    is_kept = answers.notna() | (records != "") | ((notes != "").any(axis=1) & (KEY in sheet))
    if not is_kept.any():
        return []
    sheet, answers = sheet[is_kept].reset_index(drop=True), answers[is_kept].to_numpy()
    records = _without_copied_keys(records[is_kept].reset_index(drop=True), sheet, finder)
    keys, _, draws = (part for _, part in records.str.partition(" ").items())
    rows = _rows(sheet, keys, finder)
    texts = pd.DataFrame({name: _text(sheet, name) for name in sheet}).to_dict("records")
    lines = []
    for row, key, answer, draw, cells in zip(rows, keys, answers, draws, texts, strict=True):
        kept = noted if row != NO_ROW else [n for n in cells if n == ROW or n not in OUR_COLUMNS]
        cells = {name: cells[name] for name in kept if cells[name]}
        lines.append(Line(int(row), key, answer, Draw.parse(draw), cells))
    lines = migrate.lines(lines, _numbers(sheet, finder), finder, seed)
    _refuse_implied_answers(lines, origin(sheet).name)
    return [
        line if line.row == NO_ROW else replace(line, key=finder.key(line.row)) for line in lines
    ]


def _without_copied_keys(records: pd.Series, sheet: pd.DataFrame, finder: RowFinder) -> pd.Series:
    """Empty the record of a line that was copied from another, and then made to name a new row."""
    if not records[records != ""].duplicated().any():
        return records
    named, keyed = finder.by_cells(sheet, _numbers(sheet, finder)), finder.by_key(records.str[:17])
    is_renumbered = pd.Series(_numbers(sheet, finder)).groupby(records).transform("nunique") > 1
    is_other = (named != keyed) & (is_renumbered | (named != NO_ROW))
    return records.mask(records.duplicated(keep=False) & is_other, "")


def _with_our_names(sheet: pd.DataFrame, finder: RowFinder) -> pd.DataFrame:
    """Spell the columns as the table does. We put an apostrophe before a name such as =x."""
    names = [*finder.table.frame, *OUR_COLUMNS]
    sheet = sheet.rename(columns={f"'{name}": name for name in names if name not in sheet})
    return sheet.rename(columns={theirs: n for n, theirs in match_columns(sheet, names).items()})


def _text(sheet: pd.DataFrame, name: str) -> pd.Series:
    return pd.Series(stripped(sheet[name]) if name in sheet else "", sheet.index, dtype=str)


def _numbers(sheet: pd.DataFrame, finder: RowFinder) -> Rows:
    """The positions that `pu_row` gives, or NO_ROW."""
    typed = stripped(_text(sheet, ROW))
    rows = np.fmax(read_numbers(typed, ".")[0], read_numbers(typed, ",")[0]) - 1  # 1.200 is 1200
    return np.where(np.isin(rows, np.arange(len(finder.table.frame))), rows, NO_ROW).astype(int)


def _rows(sheet: pd.DataFrame, keys: pd.Series, finder: RowFinder) -> Rows:
    """Find each line's row by its key, or failing that by its cells."""
    if not match_columns(sheet, [KEY, ROW, *finder.kinds]):
        raise InputError(
            f"{origin(sheet).name} does not say which rows it answers for; give it the column "
            f"{ROW}, or a column of IDs from {finder.table.name}"
        )
    rows = finder.by_key(keys)
    if (lost := rows == NO_ROW).any():
        # A key that no row has means that the table has changed, and so its numbers may have too.
        numbered = np.where(keys == "", _numbers(sheet, finder), NO_ROW)
        rows[lost] = finder.by_cells(sheet[lost], numbered[lost])
    return rows


def _refuse_implied_answers(lines: list[Line], name: str) -> None:
    """Someone who writes only the yeses may mean no by the empty cells between them."""
    drawn = sorted((ln for ln in lines if ln.draw and ln.draw.place), key=_order)
    latest = pd.Series([ln.answer for ln in drawn if _order(ln)[0] == _order(drawn[-1])[0]])
    given, gaps = latest.dropna(), latest.loc[: latest.last_valid_index()].isna().sum()
    if given.nunique() == 1 and len(given) >= FEWEST_ALIKE and gaps > len(given) / 4:
        word, other = ("yes", "no") if given.iloc[0] else ("no", "yes")
        raise InputError(
            f"{name}: every new answer is {word}, and {latest.isna().sum()} rows have none. If "
            f"those mean {other}, write that; if they were not checked, delete them"
        )


def _order(line: Line) -> tuple[int, int]:
    return (line.draw.round, line.draw.place) if line.draw else (0, 0)


def _merged(lines: list[Line], names: str) -> list[Line]:
    """Join the lines about one row. Its draw is that of the line in which it was answered."""

    def authority(line: Line) -> tuple[bool, bool]:
        return line.draw is not None and line.answer is not None, _order(line)[1] > 0

    merged: dict[object, Line] = {}
    for line in sorted(lines, key=authority, reverse=True):
        about = line.row if line.row != NO_ROW else line.key or tuple(line.cells.items())
        first = merged.setdefault(about, line)
        if {first.answer, line.answer} >= {True, False}:
            which = f"data row {line.row + 1}" if line.row != NO_ROW else f"{KEY} {line.key}"
            raise InputError(f"{names}: there is both a yes and a no for {which}; make them agree")
        differing = {n: c for n, c in line.cells.items() if c not in first.cells.get(n, c)}
        notes = (
            line.cells | first.cells | {n: f"{first.cells[n]}; {c}" for n, c in differing.items()}
        )
        answer = line.answer if first.answer is None else first.answer
        elsewhere = first.answered_elsewhere or answer is not first.answer
        merged[about] = replace(first, answer=answer, cells=notes, answered_elsewhere=elsewhere)
    return list(merged.values())
