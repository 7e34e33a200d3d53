"""`report.html`: what the fit found, in plain words."""

import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import logit

from pu_bench.correction.rates import NoiseEstimate, chance_label_is_wrong
from pu_bench.data.tables.labelled import LabelledTable
from pu_bench.data.tables.options import setting
from pu_bench.report import figures
from pu_bench.report.page import render
from pu_bench.report.tables import Table
from pu_bench.scoring import corrected_metrics
from pu_bench.tabular.analysis import Analysis
from pu_bench.tabular.validation import TOP_SHARES, Trial

THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.1)
SHOWN_ROWS, SHOWN_COLUMNS = 15, 6
BLUE, ORANGE = "#0072B2", "#D55E00"


def findings(read: LabelledTable, analysis: Analysis) -> list[str]:
    """The result in a few sentences."""
    found = analysis.estimates
    if found is None:
        return [
            "No signal was found: these columns do not tell marked rows from the rest better than "
            "chance. The scores mean nothing, and the number of positives cannot be estimated."
        ]
    one, five, ten = analysis.best.found
    s = read.labelled
    hidden = max(found.prior * len(s) - (1 - found.noise_rate) * s.sum(), 0)
    if found.prior_interval:
        interval = _range(found.prior_interval)
        share = f"About {percent(found.prior)} of all rows are positive {interval}"
    else:
        share = f"You gave the share of positives as {percent(found.prior)}"
    return [
        f"The top 1% of rows by score hold {one:.0%} of the held-out marks, the top 5% hold "
        f"{five:.0%}, and the top 10% hold {ten:.0%}. A random order would give 1, 5 and 10%.",
        f"{share}. That leaves about "
        f"{float(f'{hidden:.2g}'):,.0f} positives among the {(~s).sum():,} unmarked rows.",
        f"About {percent(found.noise_rate)} of the {s.sum():,} marks are wrong "
        f"{_range(found.noise_rate_interval)}, not counting those on rows that look positive.",
    ]


def percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):g}%"


def _range(interval: tuple[float, float]) -> str:
    return f"(95% interval {percent(interval[0])} to {percent(interval[1])})"


def write_page(
    read: LabelledTable,
    analysis: Analysis,
    lists: dict[str, pd.Series],
    warnings: list[str],
    path: Path,
) -> None:
    """`lists` has the ranked candidates and doubtful marks: probabilities, by row number."""
    context = {
        "name": PurePath(read.table.name).name,
        "setting": setting,
        "read": read,
        "analysis": analysis,
        "findings": findings(read, analysis),
        "warnings": warnings,
        "methods": _trials("The methods compared, best first.", "Method", analysis.trials),
        "columns": _table(
            "How each column was read.", {"Column": read.kinds, "Read as": read.kinds.values()}
        ),
    }
    with tempfile.TemporaryDirectory() as scratch:
        if analysis.estimates:
            probabilities = analysis.model.calibration.probabilities(analysis.best.scores)
            figures.save(
                _figure(read.labelled, probabilities, analysis.estimates), Path(scratch), "scores"
            )
            context |= _details(read, analysis, lists)
            context["thresholds"] = _thresholds(read.labelled, probabilities, analysis.estimates)
        path.write_text(render("fit.html", Path(scratch), **context), encoding="utf-8")


def _table(caption: str, columns: dict[str, Iterable[str]]) -> Table:
    shown = pd.DataFrame({name: [cell[:60] for cell in cells] for name, cells in columns.items()})
    return Table(caption, pd.DataFrame(), shown)


def _trials(caption: str, heading: str, trials: list[Trial]) -> Table:
    columns: dict[str, Iterable[str]] = {heading: [trial.name for trial in trials]}
    for index, share in enumerate(TOP_SHARES):
        columns[f"Marks in top {share:.0%}"] = [f"{trial.found[index]:.0%}" for trial in trials]
    columns["AUC"] = [f"{trial.auc:.3f}" for trial in trials]
    columns["Note"] = ["calls every row the same" * trial.one_class for trial in trials]
    return _table(caption, columns)


def _details(
    read: LabelledTable, analysis: Analysis, lists: dict[str, pd.Series]
) -> dict[str, Any]:
    strong = analysis.importances[:10]
    identifiers = [name for name, kind in read.kinds.items() if kind in ("identifier", "ignored")]
    shown = [*identifiers[:2], *strong.index][:SHOWN_COLUMNS]

    def rows(caption: str, heading: str, ranked: pd.Series) -> Table:
        top = ranked[:SHOWN_ROWS]
        ours = {"Data row": [str(row + 1) for row in top.index], heading: map("{:.2f}".format, top)}
        # The space keeps a user's column apart from one of ours with the same name.
        return _table(
            caption, ours | {f"{name} ": read.table.cells[name][top.index] for name in shown}
        )

    without = analysis.without_strongest
    pair = (
        [replace(analysis.trials[0], name="all"), replace(without, name="all but that")]
        if without
        else []
    )
    return {
        "candidates": rows(
            "candidates.csv has every unmarked row.", "Chance it is positive", lists["candidates"]
        ),
        "doubtful": rows(
            "doubtful_marks.csv has every mark.", "Chance it is wrong", lists["doubtful_marks"]
        ),
        "importances": _table(
            "How far the AUC falls when a column is shuffled between rows.",
            {"Column": strong.index, "Fall": map("{:.3f}".format, strong.clip(0))},
        ),
        "strongest": strong.index[0],
        "without": _trials("With and without it.", "Columns", pair) if pair else None,
    }


def _at(
    s: np.ndarray, probabilities: np.ndarray, found: NoiseEstimate, threshold: float
) -> dict[str, float]:
    return corrected_metrics(s, probabilities > threshold, found.prior, found.noise_rate)


def _thresholds(s: np.ndarray, probabilities: np.ndarray, found: NoiseEstimate) -> Table:
    hidden = chance_label_is_wrong(logit(probabilities), s, found.prior, found.noise_rate)[~s]
    used = [t for t in THRESHOLDS if (probabilities > t).any()]
    metrics = [_at(s, probabilities, found, threshold) for threshold in used]
    return _table(
        "Precision is the share of all rows taken, marked or not, that are positive.",
        {
            "Probability above": map(str, used),
            "Rows taken": [f"{np.sum(probabilities > t):,}" for t in used],
            "Of which unmarked": [f"{np.sum(probabilities[~s] > t):,}" for t in used],
            "Positives among those, about": [
                f"{hidden[probabilities[~s] > t].sum():,.0f}" for t in used
            ],
            "Precision, about": [f"{m['precision']:.0%}" for m in metrics],
            "Recall, about": [f"{m['recall']:.0%}" for m in metrics],
        },
    )


def _figure(s: np.ndarray, probabilities: np.ndarray, found: NoiseEstimate) -> Figure:
    titles = ["Scores", "Estimates by threshold"]
    figure, (left, right) = figures.panels(titles, "Probability of being positive", "Share (%)")
    for name, rows, colour in (("marked", s, ORANGE), ("unmarked", ~s, BLUE)):
        counts, edges = np.histogram(probabilities[rows], 20, (0, 1))
        left.stairs(
            100 * counts / rows.sum(), edges, fill=True, alpha=0.5, color=colour, label=name
        )
    thresholds = np.linspace(0.02, min(0.98, np.quantile(probabilities, 0.995)), 40)
    curves = pd.DataFrame([_at(s, probabilities, found, t) for t in thresholds], thresholds)
    right.plot(100 * curves["precision"], color="#009E73", label="precision")
    right.plot(100 * curves["recall"], "--", color="black", label="recall")
    right.set(xlabel="Threshold", ylim=(0, 102))
    return figure
