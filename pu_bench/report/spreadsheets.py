"""CSV files in which a spreadsheet finds no formula to run."""

from pathlib import Path

import pandas as pd

# A spreadsheet may trim the spaces first, and East Asian ones accept the full-width signs.
FORMULA = r"\s*[=+@＝＋－＠-]|[\t\r]"
SIGNED_NUMBER = r"\s*[+-][\d.,]*([eE][+-]?\d+)?%?\s*"


def without_formulas(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before each text that a spreadsheet would run as a formula.

    A number with a sign is no formula, and stays a number.

    >>> without_formulas(pd.Series(["=1+1", " @SUM(A1)", "-0.05", "a=b"])).tolist()
    ["'=1+1", "' @SUM(A1)", '-0.05', 'a=b']
    """
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    text = cells.astype(str)
    risky = text.str.match(FORMULA, na=False) & ~text.str.fullmatch(SIGNED_NUMBER, na=False)
    return cells.mask(risky, "'" + text) if risky.any() else cells


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` without its index, with `without_formulas` applied to its header and its cells."""
    header = without_formulas(frame.columns.to_series()).tolist()
    frame.apply(without_formulas).to_csv(path, index=False, header=header, lineterminator="\n")
