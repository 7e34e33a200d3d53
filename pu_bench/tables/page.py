"""`report.html`: the answer, the lists and the evidence, for a reader who knows no PU learning."""

import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pu_bench.columns.cells import as_text
from pu_bench.columns.messages import setting
from pu_bench.report import figures
from pu_bench.report.page import render
from pu_bench.report.tables import Table
from pu_bench.tables import to_check
from pu_bench.tables.answer import Answer, percent, rounded
from pu_bench.tables.validation import Trial

THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.1)
SHOWN_ROWS, SHOWN_COLUMNS = 10, 4
BLUE = "#0072B2"
FLAG = re.compile(r"(?<!\S)(--[a-z][a-z-]*(?: -\d[\d.e+-]{0,15})?)")  # with its value, if negative


def write_page(answer: Answer, lists: dict[str, pd.Series], path: Path) -> None:
    """`lists` has the ranked candidates and doubtful marks: probabilities, by row number."""
    table, analysis = answer.table, answer.analysis
    kinds = table.schema.kinds
    context: dict[str, Any] = {
        "name": PurePath(table.name).name,
        "setting": setting,
        "percent": percent,
        "split_at_flags": FLAG.split,
        "answer": answer,
        "table": table,
        "analysis": analysis,
        "to_check": to_check,
        "methods": _trials("Best first.", "Method", analysis.comparison.trials),
        "columns": _table(
            "How each column was read.", {"Column": kinds, "Read as": kinds.values()}
        ),
        "tops": None,
    }
    with tempfile.TemporaryDirectory() as scratch:
        if analysis.model.has_signal:
            context |= _lists(answer, lists) | _columns(answer)
        if answer.in_top() and not answer.is_open_ended:
            figures.save(_figure(answer), Path(scratch), "yield")
            context |= {"tops": _tops(answer), "thresholds": _thresholds(answer)}
        path.write_text(render("fit.html", Path(scratch), **context), encoding="utf-8")


def _table(caption: str, columns: dict[str, Iterable[str]]) -> Table:
    shown = pd.DataFrame({name: [cell[:60] for cell in cells] for name, cells in columns.items()})
    return Table(caption, pd.DataFrame(), shown)


def _chance(value: float) -> str:
    """Only a checked row is certain."""
    return "over 99%" if 0.995 <= value < 1 else f"{value:.0%}"


def _trials(caption: str, heading: str, trials: list[Trial]) -> Table:
    columns: dict[str, Iterable[str]] = {
        heading: [trial.name for trial in trials],
        "Ranking score": [f"{trial.auc:.3f}" for trial in trials],
        "Marks in the top tenth of rows": [f"{trial.found[-1]:.0%}" for trial in trials],
    }
    if any(trial.one_class for trial in trials):
        columns["Note"] = ["calls every row the same" if t.one_class else "" for t in trials]
    return _table(caption, columns)


def _tops(answer: Answer) -> Table:
    tops = answer.in_top()
    return _table(
        "If you look at the candidates in order.",
        {
            "The first": [f"{size:,}" for size in tops],
            "Real positives": [f"about {rounded(count.value)}" for count in tops.values()],
            "Likely range": [f"{rounded(c.low)} to {rounded(c.high)}" for c in tops.values()],
        },
    )


def _thresholds(answer: Answer) -> Table:
    """Its sums are over all rows, as `scores.csv` and `predict` treat them."""
    scores, positive = answer.analysis.probabilities, answer.analysis.estimates.positive
    taken = {threshold: scores > threshold for threshold in THRESHOLDS if scores.max() > threshold}
    return _table(
        "Estimates for all rows, marked or not.",
        {
            "Score above": map(str, taken),
            "Rows taken": [f"{rows.sum():,}" for rows in taken.values()],
            "Share of them that are positive": [
                f"{positive[r].mean():.0%}" for r in taken.values()
            ],
            "Share of all positives taken": [
                f"{positive[rows].sum() / positive.sum():.0%}" for rows in taken.values()
            ],
        },
    )


def _lists(answer: Answer, lists: dict[str, pd.Series]) -> dict[str, Table]:
    table = answer.table
    names = [name for name, kind in table.schema.kinds.items() if kind in ("identifier", "ignored")]
    shown = [*names[:1], *answer.analysis.comparison.importances.index][:SHOWN_COLUMNS]

    def rows(caption: str, heading: str, ranked: pd.Series) -> Table:
        top = ranked[:SHOWN_ROWS]
        ours: dict[str, Iterable[str]] = {"Row": [str(row + 1) for row in top.index]}
        if answer.analysis.estimates.counts:  # the chances add up to the counts, and fall with them
            ours[heading] = map(_chance, top)
        # The space keeps a user's column apart from one of ours with the same name.
        theirs = {f"{name} ": as_text(table.frame[name][top.index]).to_pylist() for name in shown}
        return _table(caption, ours | theirs)

    counted = "Rows are counted from the first one under the header."
    return {
        "candidates": rows(counted, "Chance it is positive", lists["candidates"]),
        "doubtful": rows(counted, "Chance it is wrong", lists["doubtful_marks"]),
    }


def _columns(answer: Answer) -> dict[str, Any]:
    comparison = answer.analysis.comparison
    strong, without = comparison.importances[:10], comparison.without_strongest
    falls = {"Column": strong.index, "Fall": map("{:.3f}".format, strong.clip(0))}
    pair = without and [
        replace(comparison.trials[0], name="all"),
        replace(without, name="all but that"),
    ]
    return {
        "importances": _table("How far the ranking score falls when a column is shuffled.", falls),
        "strongest": strong.index[0],
        "without": _trials("With and without it.", "Columns", pair) if pair else None,
    }


def _figure(answer: Answer) -> Figure:
    """Narrow, so that a phone shows it whole."""
    counts = answer.analysis.estimates.counts
    assert counts
    longest = int(np.clip(3 * counts.hidden.high, 50, None))
    tops = answer.in_top(tuple(np.linspace(1, longest, 60, dtype=int).tolist()))
    sizes, (value, low, high) = np.array(list(tops)), np.transpose(list(tops.values()))
    figure = Figure((3.8, 3.2), layout="constrained")
    ax = figure.subplots()
    ax.fill_between(sizes, low, high, color=BLUE, alpha=0.18, linewidth=0)
    ax.plot(sizes, value, color=BLUE, label="in the list's order")
    ax.plot(
        sizes, sizes * counts.hidden.value / answer.unknown, "--", color="0.4", label="at random"
    )
    ax.set(xlabel="Candidates looked at", ylabel="Real positives found", xlim=0, ylim=0)
    ax.locator_params(nbins=4, integer=True)
    ax.spines[["top", "right"]].set_visible(False)
    return figure
