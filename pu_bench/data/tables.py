"""Fully labelled tables in the benchmark: a user's file, and those that ship with the package."""

from pathlib import Path
from typing import Literal

import pandas as pd

from pu_bench.arrays import Mask
from pu_bench.checks import Count
from pu_bench.columns.files import read
from pu_bench.columns.frames import find_column, origin
from pu_bench.columns.labels import Label, read_label
from pu_bench.columns.messages import spelled
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.columns.schema import TYPED, Schema
from pu_bench.data.datasets import BUNDLE, Dataset
from pu_bench.data.fixed_split import require_apart, with_test_rows
from pu_bench.errors import InputError


def table(
    *,
    file: str,
    label: str | int,
    positive: str | int | bool | None = None,
    ignore: list[str] | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    header_row: Count | None = None,
    sheet: str | None = None,
    observed: str | None = None,
    test_file: str | None = None,
    missing: list[str | int | float] | None = None,
    no_header: bool = False,
) -> Dataset:
    """Load a file in which every row's true class is known.

    Parameters
    ----------
    file : str
        A CSV, TSV, JSON, .xlsx or Parquet file. One of text may be packed as .gz.
    label : str or int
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
    observed : str or None, default=None
        A column of noisy labels, coded as `label` is. It is never a feature.
    test_file : str or None, default=None
        A second file, whose rows are the test set. Its columns are found by name and read as the
        first file's are. It needs neither the ignored columns nor the observed one.
    missing : list of str or numbers, or None, default=None
        Codes that mean an empty cell in any column, such as -9999.
    no_header : bool, default=False
        Whether the first row is data. The columns are then "column 1" and so on, or just 1.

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
    options = ReadOptions(encoding, separator, header_row, sheet, no_header)
    notation = Notation(decimal, date_order, tuple(map(str, missing or ())))
    values = [] if positive is None else [str(positive)]
    with spelled(lambda key, example: f"dataset.{key}={'' if example is None else example}"):
        frame = read(Path(file).expanduser(), options, [str(label)])
        noisy = None if observed is None else find_column(frame, observed, "dataset.observed")
        left_out = [find_column(frame, name, "to be left out") for name in [label, *(ignore or ())]]
        schema = Schema.infer(frame, notation, dict.fromkeys([*left_out, noisy or ""], "ignored"))
        X, y = schema.parse_and_warn(frame), _classes(frame, label, values, schema.notation)
        marks = read_label(frame[noisy], values, [], schema.notation).labelled if noisy else None
        train = Dataset(X, y, observed=marks)
        if test_file is None:
            return train
        require_apart(file, test_file)
        frame = read(Path(test_file).expanduser(), options, [left_out[0], *X])
        X = schema.for_table(frame, notation).parse_and_warn(frame)
        return with_test_rows(train, Dataset(X, _classes(frame, label, values, schema.notation)))


def _classes(
    frame: pd.DataFrame, label: str | int, positive: list[str], notation: Notation
) -> Mask:
    """Each row's true class, which it must have."""
    column, file = frame[find_column(frame, label, "the label")], origin(frame).name
    found = Label(column, notation)
    # Among classes that the user has named, "none" may well be one.
    if empty := found.rows(found.is_code | (found.typed == "") if positive else found.blank):
        raise InputError(
            f"{file}: {empty} rows have no label, and the benchmark needs every row's true class; "
            "pu-bench fit takes a file with unknown rows"
        )
    try:
        return read_label(column, positive, [], notation).labelled
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def bundled(*, name: str) -> Dataset:
    """One of the tables from the UCI repository that ship with the package.

    Parameters
    ----------
    name : str
        Such as "letter" or "thyroid".

    Returns
    -------
    Dataset
        Its X is a DataFrame of numbers and categories, which needs `preprocess=columns`.

    Examples
    --------
    >>> bundled(name="nursery").X.shape
    (12960, 8)
    """
    files = {path.name.removesuffix(".csv.gz"): path for path in sorted(BUNDLE.glob("*.csv.gz"))}
    if name not in files:
        raise InputError(f"dataset.name={name}: choose from {', '.join(files)}")
    X = pd.read_csv(files[name], low_memory=False)
    y = X.pop("target")
    return Dataset(typed(X), y)


def typed(X: pd.DataFrame) -> pd.DataFrame:
    """A tidy table as numbers and categories. It needs none of the guesses that a user's file does."""
    kinds = {column: "category" if X[column].dtype == "str" else "float" for column in X}
    X = X.fillna({column: "" for column in X if kinds[column] == "category"}).astype(kinds)
    X.attrs[TYPED] = Notation()
    return X
