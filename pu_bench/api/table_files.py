"""`pu-bench fit` and `predict`: a file in, files and a printed account out."""

import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from pu_bench.columns.files import read
from pu_bench.columns.messages import setting
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.console import say, warn
from pu_bench.drafts import drafting
from pu_bench.errors import InputError, NoSignalWarning, StoreError, TableWarning
from pu_bench.tables import writing


def fit_file(
    file: Path,
    options: ReadOptions,
    notation: Notation,
    *,
    out: Path,
    overwrite: bool,
    positives: Path | None,
    checked: Path | None,
    tracking_uri: str | None,
    command: str,
    **settings: Any,
) -> None:
    """Read a file, call `fit_table` with `settings`, and save in `out`. Then log the fit."""
    writing.check_folder(out, overwrite)
    say(f"Reading {file}")
    frame = read(file, options, [name for name in [settings["label"] or settings["key"]] if name])
    # These load torch and MLflow's store, which a file that is refused should not wait for.
    from pu_bench.api.table_runs import log_fit, open_store
    from pu_bench.api.tables import fit_table
    from pu_bench.experiments.store.runs import now
    from pu_bench.tables import to_check
    from pu_bench.tables.positives import read_positives

    started, store = now(), open_store(tracking_uri)
    settings["positives"] = positives and read_positives(positives, frame, options)
    settings["checked"] = checked and _read_answers(checked, [to_check.ANSWER, to_check.ROW])
    with warnings.catch_warnings():
        for category in (TableWarning, NoSignalWarning):  # they are printed with the result
            warnings.simplefilter("ignore", category)
        found = fit_table(frame, **settings, **asdict(notation), log=False)
    found.save(out, overwrite=overwrite)
    for text in found.cautions:
        warn(text)
    if not checked and to_check.was_edited(earlier := out / to_check.FILE, found.table):
        warn(
            f"{earlier} was worked on, so it is kept; to use it, give {setting('checked', earlier)}"
        )
    say(f"{found}\nReport: {out / 'report.html'}")
    try:
        log_fit(store, found, command, started)
        say(f"MLflow store: {store}")
    except (StoreError, OSError) as error:
        warn(f"the model is saved, but the fit is not logged: {error}")


def _read_answers(file: Path, names: list[str]) -> pd.DataFrame:
    try:  # only our own columns are used, and those are the same in any encoding
        return read(file, ReadOptions(encoding_errors="replace"), names)
    except InputError as error:  # whose advice is about the flags of the main file
        cause = str(error).partition(";")[0]
        raise InputError(
            f"{cause}; {setting('checked')} takes to_check.csv, saved as CSV or .xlsx"
        ) from error


def predict_file(
    model: Path, file: Path, options: ReadOptions, notation: Notation, *, out: Path, overwrite: bool
) -> None:
    """Score a file with the model saved in the folder `model`."""
    from pu_bench.columns.frames import origin
    from pu_bench.tables.model import load_model

    writing.check_file(out, overwrite)
    fitted = load_model(model)
    frame = read(file, options, fitted.featurizer.schema.kinds)
    (added, cautions), target = fitted.score(frame, notation), out.resolve()
    with drafting(target.parent) as draft:
        writing.write_rows(frame, added, draft / target.name)
    for caution in cautions:
        warn(caution.text)
    rows = "1 row" if len(frame) == 1 else f"{len(frame):,} rows"
    say("\n".join([*origin(frame).notes, f"Scored {rows}: {out}"]))
