"""`to_check.csv`: a random sample of rows for a person to verify, and the answers read back.

A spreadsheet may reorder the rows, and rewrite the user's numbers and dates. So only our own three
columns are read, and they hold nothing that it would change.
"""

import hashlib
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask, Rows
from pu_bench.columns.cells import EMPTY, as_text, level_of, plain, read_numbers, stripped
from pu_bench.columns.frames import find_column, match_columns, origin
from pu_bench.columns.labels import ASSENTS, DENIALS
from pu_bench.columns.messages import Caution, listed
from pu_bench.data.checked import rows_to_check
from pu_bench.errors import InputError
from pu_bench.tables.marking import MarkedTable

FILE, SIZE = "to_check.csv", 200
FEWEST = 15  # answers for the marked rows, and for the unknown ones
ANSWER, ROW, KEY = "pu_is_positive", "pu_row", "pu_key"
WORDS = dict.fromkeys(ASSENTS, 1.0) | dict.fromkeys(DENIALS, 0.0) | dict.fromkeys(EMPTY, np.nan)


def draw(table: MarkedTable, seed: int) -> Rows:
    """Half marked and half unknown, in a random order."""
    rows = np.flatnonzero(~table.negative)
    return rows[rows_to_check(table.labelled[rows], SIZE, seed)]


def shown_columns(table: MarkedTable) -> Mask:
    """Which of the user's columns the sheet has: all but the label, which could sway an answer."""
    return np.asarray(table.frame.columns != table.label)


def own_columns(
    table: MarkedTable, rows: Rows, checked: np.ndarray | None
) -> dict[str, np.ndarray]:
    """What stands before the user's columns, with the answers that there are already."""
    truths = np.full(len(rows), np.nan) if checked is None else checked[rows]
    answers = np.select([truths == 1, truths == 0], ["yes", "no"], "")
    return {ANSWER: answers, ROW: rows + 1, KEY: np.array(_keys(table, rows))}


def _keys(table: MarkedTable, rows: Rows) -> list[str]:
    """For each row, letters that stand for its cells and its mark."""
    cells = np.array([as_text(c).to_pylist() for _, c in table.frame.iloc[rows].items()], object).T
    numbers = pd.to_numeric(cells.ravel(), errors="coerce").astype(float).reshape(cells.shape)
    texts = np.where(np.isnan(numbers), cells, np.char.mod("%.6g", numbers))  # 1.50 is 1.5
    lines = (
        repr([*map(_essence, row), bool(s)])
        for row, s in zip(texts, table.labelled[rows], strict=True)
    )
    digests = (hashlib.sha256(line.encode()).digest()[:7] for line in lines)
    return ["k" + "".join(ascii_lowercase[byte % 26] for byte in digest) for digest in digests]


def _essence(cell: str) -> str:
    return "" if plain(cell) in EMPTY else plain(cell)


def was_edited(file: Path, table: MarkedTable) -> bool:
    """Whether a sheet has answers or new columns, or was saved by something other than a fit."""
    if not file.is_file():
        return False
    if not file.read_bytes().startswith(f'"{ANSWER}","{ROW}","{KEY}"'.encode()):
        return True
    try:
        sheet = pd.read_csv(file, dtype=str)
    except ValueError:
        return True
    return bool(sheet[ANSWER].notna().any() or sheet.shape[1] > 3 + shown_columns(table).sum())


def read_answers(
    sheet: pd.DataFrame, table: MarkedTable, seed: int
) -> tuple[np.ndarray, list[Caution]]:
    """The true class of each of the table's rows: 1, 0 or NaN."""
    answers, drawn = _answers(sheet), draw(table, seed)
    given = answers.dropna()
    rows = _rows_of(sheet, given.index, table)
    if not (match_columns(sheet, [KEY]) or np.isin(rows, drawn).all()):
        raise InputError(
            f"{origin(sheet).name} is not the random sample in {FILE}. Rows that were picked in any other "
            "way, such as the top candidates, would bias the counts; add what you learnt of those "
            "to the label"
        )
    if (clashes := given.groupby(rows).nunique().loc[lambda kinds: kinds > 1]).size:
        raise InputError(
            f"{origin(sheet).name} has both yes and no for {ROW} {clashes.index[0] + 1}"
        )
    checked = np.full(len(table.labelled), np.nan)
    checked[rows] = given
    checked[table.negative] = np.nan  # declared since the draw; the other rows are still random
    _require_enough(checked, table, sheet)
    # The sheet may have been sorted, so the draw's own order counts where it is known.
    in_order = pd.Series(checked[drawn]) if np.isin(rows, drawn).all() else answers
    return checked, _skipped(in_order)


def _answers(sheet: pd.DataFrame) -> pd.Series:
    words = pd.Series(as_text(sheet[find_column(sheet, ANSWER, "the answers")])).map(level_of)
    if strange := [word for word in words.unique() if word not in WORDS]:
        raise InputError(
            f"{origin(sheet).name}: {ANSWER} has {listed(strange)}; write yes or no, or leave the cell empty"
        )
    answers = words.map(WORDS).astype(float)
    given = answers.dropna()
    if given.empty:
        raise InputError(f"{origin(sheet).name} has no answers; fill in {ANSWER} with yes or no")
    if given.nunique() == 1 and 10 <= len(given) < len(answers):
        word, other = ("yes", "no") if given.iloc[0] else ("no", "yes")
        raise InputError(
            f"{origin(sheet).name}: every answer is {word}, and {len(answers) - len(given)} rows have none. "
            f"If those mean {other}, write that; if they were not checked, delete them"
        )
    return answers


def _require_enough(checked: np.ndarray, table: MarkedTable, sheet: pd.DataFrame) -> None:
    """The answers replace the model's own counts, which a handful cannot better."""
    unknown = ~table.labelled & ~table.negative
    for name, kind in (("marked", table.labelled), ("unknown", unknown)):
        count, needed = np.isfinite(checked[kind]).sum(), min(FEWEST, (kind.sum() + 1) // 2)
        if count < needed:
            raise InputError(
                f"{origin(sheet).name} answers for {count} {name} rows, and the counts need {needed}; "
                "check more of its rows, from the top"
            )


def _rows_of(sheet: pd.DataFrame, lines: pd.Index, table: MarkedTable) -> Rows:
    """The rows that these lines of the sheet are about, once they are known to be unchanged."""
    typed = stripped(sheet[find_column(sheet, ROW, "the rows' numbers")][lines])
    rows = np.fmax(read_numbers(typed, ".")[0], read_numbers(typed, ",")[0]) - 1  # 1.200 is 1200
    if not (is_row := np.isin(rows, np.arange(len(table.labelled)))).all():
        raise InputError(
            f"{origin(sheet).name}: {ROW} has {listed(typed.filter(~is_row).to_pylist(), 3)}, which is no "
            f"row of {table.name}; give the {FILE} that was drawn from this table"
        )
    rows = rows.astype(int)
    if key := match_columns(sheet, [KEY]).get(KEY):
        differs = sheet[key][lines].map(plain).to_numpy() != _keys(table, rows)
        if differs.any():
            raise InputError(
                f"{origin(sheet).name} does not match {table.name}: {differs.sum()} checked rows, such "
                f"as data row {rows[differs][0] + 1}, have other cells or marks than when they were "
                f"drawn. Give the table as it was, or, if only its columns have changed, delete {KEY}"
            )
    return rows


def _skipped(answers: pd.Series) -> list[Caution]:
    """To stop early does no harm, since the order is random. To skip the hard rows does."""
    begun = answers.loc[answers.first_valid_index() : answers.last_valid_index()]
    if begun.isna().mean() <= 0.1:
        return []
    text = (
        f"{begun.isna().sum()} rows were left empty among the {begun.count()} that were checked. If "
        "they were the hard ones, the counts are biased. Answer those too, and fit again."
    )
    return [Caution("skipped_checks", text)]
