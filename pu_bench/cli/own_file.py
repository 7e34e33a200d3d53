"""`fit` and `predict`. They take ordinary flags, so that no name passes through Hydra's grammar."""

import argparse
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pu_bench.columns.messages import spelled
from pu_bench.columns.options import USED, Notation, ReadOptions
from pu_bench.secrets import without_passwords

KINDS_HELP = f"read a column as one of {', '.join(USED)}"


def fit(arguments: list[str]) -> None:
    """rank the unmarked rows of your own table, and save a model"""
    parser = argparse.ArgumentParser("pu-bench fit", description=fit.__doc__)
    add = parser.add_argument
    add("file", type=Path, help="CSV, TSV, JSON, .xlsx or Parquet; a text file may be gzipped")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write")
    marks = parser.add_argument_group("which rows are marked")
    source = marks.add_mutually_exclusive_group(required=True).add_argument
    source("--label", metavar="COLUMN", help="1, true or yes where a row is marked")
    source("--positives", type=Path, metavar="FILE", help="the marked rows, or a list of their IDs")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    mark = marks.add_argument
    mark("--key", metavar="COLUMN", help="what --positives is matched by; default: find it")
    mark(
        "--positive",
        **repeated,
        metavar="VALUE",
        help="the mark, if the label is coded another way, or '>0' for counts; may be repeated",
    )
    mark("--negative", **repeated, metavar="VALUE", help="a known negative; may be repeated")
    mark(
        "--scenario",
        choices=["single_set", "case_control"],
        default="single_set",
        help="case_control: the marks are a sample of their own, and the rest a background",
    )
    review = parser.add_argument_group(
        "the review: answer DIR/to_check.csv, and run the command again"
    )
    review.add_argument(
        "--check",
        type=_at_least(0),
        default=200,
        metavar="N",
        help="new rows to answer; default: 200",
    )
    review.add_argument(
        "--checked", type=Path, metavar="FILE", help="answers that are kept elsewhere"
    )
    add("--ignore", **repeated, metavar="COLUMN", help="leave out; may be repeated")
    add("--kind", action="append", default=[], type=_kind, metavar="COLUMN=KIND", help=KINDS_HELP)
    add("--group", metavar="COLUMN", help="keep rows with one value here in one fold")
    add("--block", **repeated, metavar="COLUMN", help="cut folds by place or time; may be repeated")
    add("--weight", metavar="COLUMN", help="how much each row counts in training")
    add("--method", metavar="NAME", help="one in pu-bench list; default: compare several")
    add(
        "--encoder",
        metavar="NAME",
        help="embed text with minilm, a Hugging Face model or a folder; default: tf-idf",
    )
    add("--prior", type=float, metavar="P", help="the share of positives that you assume")
    add("--seed", type=_at_least(0), default=0, help="fixes the folds and the models; default: 0")
    add("--tracking-uri", metavar="URI", help="default: MLFLOW_TRACKING_URI, or outputs/mlflow.db")
    add("--no-log", action="store_true", help="do not record the fit in MLflow")
    values = _parse(parser, arguments)
    values |= {"kind": dict(values["kind"]), "group": values["group"] or None}

    from pu_bench.api.table_files import fit_file

    with spelled(_as_flag):
        words = map(without_passwords, arguments)
        fit_file(**values, command=shlex.join(["pu-bench", "fit", *words]))


def predict(arguments: list[str]) -> None:
    """score a table with a model that fit saved"""
    parser = argparse.ArgumentParser("pu-bench predict", description=predict.__doc__)
    parser.add_argument("model", type=Path, help="the folder that fit wrote")
    parser.add_argument("file", type=Path, help="it needs the model's columns, and no label")
    parser.add_argument("--out", required=True, type=Path, metavar="CSV", help="the file to write")
    add = parser.add_argument
    add("--reasons", action="store_true", help="add what raised each row's score")
    add("--top", type=_at_least(1), metavar="N", help="keep the N highest rows, in order")
    add("--miss-cost", type=float, metavar="COST", help="of leaving a positive; sets pu_prediction")
    add("--false-alarm-cost", type=float, metavar="COST", help="of taking a negative")
    values = _parse(parser, arguments)

    from pu_bench.api.table_files import predict_file

    with spelled(_as_flag):
        predict_file(**values)


def _as_flag(name: str, value: object) -> str:
    flag = f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return flag
    return f"{flag} {value!r}" if value in (".", ",") else f"{flag} {shlex.quote(str(value))}"


def _parse(parser: argparse.ArgumentParser, arguments: list[str]) -> dict[str, Any]:
    parser.add_argument("--overwrite", action="store_true", help="replace what --out names")
    add = parser.add_argument_group("for a file that is ambiguous").add_argument
    add("--encoding", default="utf-8", help="such as cp1252 or utf-16; default: utf-8")
    add("--separator", type=lambda text: "\t" if text in ("tab", r"\t") else text, help="or tab")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    add("--date-order", choices=["dmy", "mdy"], help="whether the day or the month comes first")
    add("--header-row", type=_at_least(1), metavar="N", help="counted from 1")
    add("--no-header", action="store_true", help="the columns are then 'column 1' and so on")
    add("--sheet", metavar="NAME", help="of a workbook")
    add(
        "--missing",
        action="append",
        default=[],
        metavar="VALUE",
        help="a code, such as -9999, that means an empty cell; may be repeated",
    )
    words: list[str] = []
    for word in arguments:  # argparse would take a value such as -1e30 for a flag
        is_value = words and words[-1] in ("--missing", "--positive", "--negative")
        words.append(f"{words.pop()}={word}" if is_value and not word.startswith("--") else word)
    values = vars(parser.parse_args(words))
    layout = ("encoding", "separator", "header_row", "sheet", "no_header")
    options = ReadOptions(**{name: values.pop(name) for name in layout})
    notation = Notation(
        values.pop("decimal"), values.pop("date_order"), tuple(values.pop("missing"))
    )
    return values | {"options": options, "notation": notation}


def _kind(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if kind not in USED:
        raise argparse.ArgumentTypeError(f"COLUMN=KIND should {KINDS_HELP}")
    return name, kind


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"should be at least {least}")
        return int(text)

    return whole_number
