"""`dataset=table`: a user's fully labelled file in the benchmark."""

from pathlib import Path
from typing import Literal

from pu_bench.checks import Count
from pu_bench.data.datasets import Dataset
from pu_bench.data.tables.labelled import with_labels
from pu_bench.data.tables.options import ReadOptions, spelled
from pu_bench.data.tables.reading import read_table
from pu_bench.errors import InputError


def table(
    *,
    file: str,
    label: str,
    positive: str | int | bool | None = None,
    ignore: list[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    header_row: Count | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Load a file in which every row's true class is known.

    Parameters
    ----------
    file : str
        A CSV, TSV, .xlsx or Parquet file.
    label : str
        The column of classes. Every row that is not positive is taken as negative.
    positive : str, int, bool or None, default=None
        The positive class, unless it is 1, true or yes.
    ignore : list of str or None, default=None
        Columns to leave out.
    encoding : str, default="utf-8"
        Of a text file.
    separator : str or None, default=None
        Of a text file. None takes the commonest of comma, semicolon, tab and bar in the header.
    decimal : {".", ","} or None, default=None
        The decimal mark, needed only where the numbers do not show it.
    date_order : {"dmy", "mdy"} or None, default=None
        Whether days come first, needed only where the dates do not show it.
    header_row : int or None, default=None
        Counted from 1. None takes the first row with the label's name.
    sheet : str or None, default=None
        Of a workbook. None takes the only one with the label's name.

    Returns
    -------
    Dataset
        Its X is a typed DataFrame, which needs `preprocess=columns`.

    Examples
    --------
    >>> from pu_bench.data.datasets import BUNDLE
    >>> heart = table(file=str(BUNDLE / "heart_cleveland.csv"), label="disease")
    >>> heart.X.shape, int(heart.y.sum())
    ((303, 13), 139)
    """
    options = ReadOptions(encoding, separator, decimal, date_order, header_row, sheet)
    value = None if positive is None else str(positive)
    with spelled(lambda key, example: f"dataset.{key}={'' if example is None else example}"):
        raw = read_table(Path(file).expanduser(), options, [label])
        read = with_labels(raw, label, value, ignore or (), options)
    if empty := (read.table.cells[read.label].str.strip() == "").sum():
        raise InputError(
            f"{file}: {empty} rows have no label, and the benchmark needs every row's true class; "
            "pu-bench fit takes a file with unknown rows"
        )
    return Dataset(read.values, read.labelled)
