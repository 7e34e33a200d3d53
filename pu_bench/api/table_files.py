"""`pu-bench fit` and `predict`: a file in, files and a printed account out."""

import warnings
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from pu_bench.columns.files import read, read_in_pieces
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.console import say, warn
from pu_bench.drafts import drafting
from pu_bench.errors import NoSignalWarning, StoreError, TableWarning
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
    no_log: bool,
    command: str,
    **settings: Any,
) -> None:
    """Read a file, call `fit_table` with `settings`, and save in `out`. Then log the fit.

    Answers in `out` are those of a review under way, so they are used, and its model is replaced.
    """
    writing.check_folder(out, overwrite=True)
    say(f"Reading {file}")
    frame = read(file, options, [name for name in [settings["label"] or settings["key"]] if name])
    # These load torch and MLflow's store, which a file that is refused should not wait for.
    from pu_bench.api.table_runs import log_fit, open_store
    from pu_bench.api.tables import fit_table
    from pu_bench.experiments.store.runs import now
    from pu_bench.tables import reuse
    from pu_bench.tables.positives import read_positives
    from pu_bench.tables.review.reading import answers_in, read_sheet, sheet_files

    sheets = [read_sheet(sheet) for sheet in sheet_files(out)]
    is_under_way = any(answers_in(sheet).notna().any() for sheet in sheets)
    writing.check_folder(out, overwrite or is_under_way)
    if checked or is_under_way:
        settings["checked"] = sheets + ([read_sheet(checked)] if checked else [])
        reuse.remember_folder(out if is_under_way or not checked else checked.parent)
    started, store = now(), None if no_log else open_store(tracking_uri)
    settings["positives"] = positives and read_positives(positives, frame, options)
    with warnings.catch_warnings():
        for category in (TableWarning, NoSignalWarning):  # they are printed with the result
            warnings.simplefilter("ignore", category)
        found = fit_table(frame, **settings, **asdict(notation), log=False)
    with warnings.catch_warnings(record=True) as of_saving:
        found.save(out, overwrite=overwrite or is_under_way)
    for text in (*found.cautions, *(str(warning.message) for warning in of_saving)):
        warn(text)
    say(f"{found}\nReport: {out / 'report.html'}")
    try:
        if store:
            log_fit(store, found, command, started)
            say(f"MLflow store: {store}")
    except (StoreError, OSError) as error:
        warn(f"the model is saved, but the fit is not logged: {error}")


def predict_file(
    model: Path,
    file: Path,
    options: ReadOptions,
    notation: Notation,
    *,
    out: Path,
    overwrite: bool,
    **wanted: Any,
) -> None:
    """Score a file with the model saved in the folder `model`."""
    from pu_bench.tables import streaming
    from pu_bench.tables.model import Wanted, load

    writing.check_file(out, overwrite)
    fitted, target = load(model), out.resolve()
    names = fitted.featurizer.schema.kinds
    pieces = partial(read_in_pieces, file, options, names, streaming.PIECE_SIZE)
    with drafting(target.parent) as draft:
        done = streaming.score_pieces(
            fitted, pieces, notation, Wanted(**wanted), draft / target.name
        )
    for caution in done.cautions.values():
        warn(caution.text)
    rows = "1 row" if done.rows == 1 else f"{done.rows:,} rows"
    top = f", and kept the top {done.written:,}" if done.written < done.rows else ""
    say("\n".join([*done.notes, f"Scored {rows}{top}: {out}"]))
