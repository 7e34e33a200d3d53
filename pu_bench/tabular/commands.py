"""What `fit` and `predict` do."""

import json
import os
import sys
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.progress import Progress, TimeElapsedColumn

from pu_bench.data.tables.labelled import LabelledTable, read_labelled
from pu_bench.data.tables.options import ReadOptions
from pu_bench.data.tables.reading import listed, read_table
from pu_bench.errors import InputError, StoreError
from pu_bench.experiments.console import console, say
from pu_bench.experiments.store.runs import now
from pu_bench.experiments.store.tracking import Store
from pu_bench.tabular import writing
from pu_bench.tabular.analysis import Analysis, analyse
from pu_bench.tabular.candidates import SHORT_LIST, make_candidate
from pu_bench.tabular.model import load_model
from pu_bench.tabular.page import findings, write_page
from pu_bench.tabular.record import log_fit, summary
from pu_bench.tabular.validation import FOLDS


def fit(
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
) -> None:
    started = now()
    if prior is not None and not 0 < prior < 1:
        raise InputError(f"--prior {prior} should lie between 0 and 1, as in 0.15")
    writing.check_folder(out, overwrite)
    store = Store(tracking_uri or os.environ.get("MLFLOW_TRACKING_URI"), Path("outputs").absolute())
    estimators = {
        name: make_candidate(name, prior, seed) for name in ([method] if method else SHORT_LIST)
    }
    say(f"Reading {file}")
    read = read_labelled(file, label, positive, [*ignore, *filter(None, [group])], options, kind)
    _describe(read)
    if not group and (group := read.repeating_identifier()):
        say(f"Rows with one {group!r} stay in one fold; --group names another column")
    groups = read.table.cells[read.table.find(group, "--group")] if group else None
    with writing.replacing(out) as draft:
        draft.mkdir()
        analysis = _analyse_with_progress(read, estimators, groups, prior, seed)
        cautions = [
            f"The column {name!r} alone gives the label away. If it was filled in because of the "
            "mark, fit again with --ignore on it."
            for name in analysis.giveaways
        ]
        _write_folder(read, analysis, cautions, draft)
    for caution in cautions:
        print(f"warning: {caution}", file=sys.stderr)
    say(f"Method: {analysis.best.name}")
    for sentence in findings(read, analysis):
        say(sentence)
    say(f"Report: {out / 'report.html'}")
    try:
        log_fit(store, read, analysis, {"prior": prior, "group": group, "seed": seed}, started)
        say(f"MLflow store: {store}")
    except (StoreError, OSError) as error:
        print(f"warning: the model is saved, but the fit is not logged: {error}", file=sys.stderr)


def predict(model: Path, file: Path, options: ReadOptions, *, out: Path, overwrite: bool) -> None:
    writing.check_file(out, overwrite)
    fitted = load_model(model)
    table = read_table(file, options, fitted.kinds)
    values = fitted.read(table, options)
    probabilities = fitted.probabilities(values)
    if len(values) >= 10 and (strange := fitted.encoder.unfamiliar(values)):
        print(f"warning: most values of {listed(strange)} are unlike those fitted", file=sys.stderr)
    with writing.replacing(out) as draft:
        writing.write_rows(table.cells, _scored(probabilities, fitted.has_signal), draft)
    if not fitted.has_signal:
        print("warning: this model found no signal, so its scores mean nothing", file=sys.stderr)
    for line in (*table.notes, f"Scored {len(probabilities):,} rows: {out}"):
        say(line)


def _scored(probabilities: np.ndarray, has_signal: bool) -> dict[str, np.ndarray]:
    called = (probabilities > 0.5) & has_signal
    return {"pu_probability": probabilities, "pu_prediction": called.astype(int)}


def _describe(read: LabelledTable) -> None:
    s, by_kind = read.marks, defaultdict(list)
    for line in (
        *read.table.notes,
        f"{len(s):,} rows: {s.sum():,} marked and {(~s).sum():,} unknown",
    ):
        say(line)
    for name, kind in read.kinds.items():
        by_kind[kind if name in read.values or kind == "label" else f"left out, {kind}"].append(
            name
        )
    for kind, names in by_kind.items():
        say(f"  {kind}: {', '.join(names)}")


def _analyse_with_progress(
    read: LabelledTable,
    estimators: dict[str, Any],
    group: pd.Series | None,
    prior: float | None,
    seed: int,
) -> Analysis:
    columns = (*Progress.get_default_columns()[:2], TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as progress:
        bar, said = progress.add_task("Encoding", total=FOLDS * (len(estimators) + 2) + 3), set()

        def stage(what: str) -> None:
            progress.update(bar, advance=1, description=what)
            if not console.is_terminal and what not in said:
                say(what)
            said.add(what)

        with warnings.catch_warnings():
            warnings.simplefilter(
                "ignore", UserWarning
            )  # of single folds; the page judges the whole
            return analyse(read, estimators, group, prior, seed, stage)


def _write_folder(
    read: LabelledTable, analysis: Analysis, cautions: list[str], folder: Path
) -> None:
    s, cells, model = read.marks, read.table.cells, analysis.model
    probabilities = model.calibration.probabilities(analysis.best.scores)
    writing.write_rows(cells, _scored(probabilities, model.has_signal), folder / "scores.csv")
    order = np.argsort(-probabilities, kind="stable")[: None if analysis.estimates else 0]
    candidates, marks = order[~s[order]], order[s[order]][::-1]
    positive, found = probabilities, analysis.estimates
    if found:
        positive = found.given_marks(model.calibration.logits(analysis.best.scores), s)
    lists = {
        "candidates": pd.Series(positive[candidates], candidates, name="pu_hidden_positive"),
        "doubtful_marks": pd.Series(1 - positive[marks], marks, name="pu_wrong_mark"),
    }
    for name, ranked in lists.items():
        rows = ranked.index.to_numpy()
        added = {
            "pu_row": rows + 1,
            "pu_probability": probabilities[rows],
            ranked.name: ranked.to_numpy(),
        }
        writing.write_rows(cells.iloc[rows], added, folder / f"{name}.csv")
    write_page(read, analysis, lists, cautions, folder / "report.html")
    (folder / "summary.json").write_text(json.dumps(summary(read, analysis), indent=2) + "\n")
    model.save(folder)
