"""`pu-bench fit` and `predict`: a file in, files and a printed account out."""

import sys
from pathlib import Path

from pu_bench.api.tables import (
    checked_candidates,
    checked_encoder,
    fit_labelled,
    log_fit,
    open_store,
)
from pu_bench.data.tables.labelled import with_labels
from pu_bench.data.tables.options import ReadOptions
from pu_bench.data.tables.reading import read_table
from pu_bench.errors import StoreError
from pu_bench.experiments.console import say
from pu_bench.experiments.store.runs import now
from pu_bench.tabular import writing
from pu_bench.tabular.model import load_model


def fit_file(
    file: Path,
    options: ReadOptions,
    *,
    label: str,
    out: Path,
    positive: str | None,
    ignore: list[str],
    kind: list[tuple[str, str]],
    group: str | None,
    method: str | None,
    prior: float | None,
    seed: int,
    overwrite: bool,
    tracking_uri: str | None,
    command: str,
    encoder: str | None = None,
) -> None:
    """`fit_table` on a file, saved in `out`. It is logged only once it is saved."""
    started, store = now(), open_store(tracking_uri)
    estimators = checked_candidates(method, prior, seed)
    writing.check_folder(out, overwrite)
    pretrained = checked_encoder(encoder)
    say(f"Reading {file}")
    table = read_table(file, options, [label])
    read = with_labels(table, label, positive, [*ignore, *filter(None, [group])], options, kind)
    found, settings = fit_labelled(
        table.cells, read, estimators, group or None, prior, seed, pretrained=pretrained
    )
    found.save(out, overwrite=overwrite)
    _warn(*found.cautions)
    say(f"{found}\nReport: {out / 'report.html'}")
    try:
        log_fit(store, found, read, settings, command, started)
        say(f"MLflow store: {store}")
    except (StoreError, OSError) as error:
        _warn(f"the model is saved, but the fit is not logged: {error}")


def predict_file(
    model: Path, file: Path, options: ReadOptions, *, out: Path, overwrite: bool
) -> None:
    """Score a file with the model saved in the folder `model`."""
    writing.check_file(out, overwrite)
    fitted = load_model(model)
    table = read_table(file, options, fitted.kinds)
    values = fitted.read(table, options)
    scored, target = fitted.columns_for(fitted.probabilities(values)), out.resolve()
    with writing.drafting(target.parent) as draft:
        writing.write_rows(table.cells, scored, draft / target.name)
    _warn(*fitted.doubts(values))
    say("\n".join([*table.notes, f"Scored {len(values):,} rows: {out}"]))


def _warn(*texts: str) -> None:
    for text in texts:
        print(f"warning: {text}", file=sys.stderr)
