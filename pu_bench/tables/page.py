"""`report.html`: the findings, the lists and the evidence, for a reader who knows no PU learning."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pu_bench.arrays import Rows
from pu_bench.columns.cells import as_text
from pu_bench.columns.messages import setting
from pu_bench.report import figures
from pu_bench.report.page import render
from pu_bench.report.tables import Table
from pu_bench.tables.findings import Findings, percent, whole
from pu_bench.tables.review import lines
from pu_bench.tables.validation import Trial

THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.1)
SHOWN_ROWS, SHOWN_COLUMNS, EXCERPT = 10, 3, 160
BLUE = "#0072B2"
FLAG = re.compile(r"(?<!\S)(--[a-z][a-z-]*(?: -\d[\d.e+-]{0,15})?)")  # with its value, if negative


def write_page(findings: Findings, lists: dict[str, pd.DataFrame], path: Path) -> None:
    """`lists` has our columns of the candidates and the doubtful marks, indexed by position."""
    table, analysis, review = findings.table, findings.analysis, findings.review
    kinds = table.schema.kinds
    context: dict[str, Any] = {
        "name": PurePath(table.name).name,
        "setting": setting,
        "percent": percent,
        "split_at_flags": FLAG.split,
        "findings": findings,
        "table": table,
        "analysis": analysis,
        "review": review,
        "sheet": lines,
        "tops": _tops(findings),
        "thresholds": _thresholds(findings) if review.knows_chances else None,
        "methods": _trials("Best first.", "Method", analysis.comparison.trials),
        "columns": _table("How each was read.", {"Column": kinds, "Read as": kinds.values()}),
        **_lists(findings, lists),
        **_columns(findings),
    }
    with tempfile.TemporaryDirectory() as scratch:
        if review.answered.any():
            figures.save(_figure(findings), Path(scratch), "found")
        path.write_text(render("fit.html", Path(scratch), **context), encoding="utf-8")


def _table(caption: str, columns: Mapping[str, Iterable[str]]) -> Table:
    shown = pd.DataFrame({name: [cell[:60] for cell in cells] for name, cells in columns.items()})
    return Table(caption, pd.DataFrame(), shown)


def _trials(caption: str, heading: str, trials: list[Trial]) -> Table:
    columns: dict[str, Iterable[str]] = {
        heading: [trial.name for trial in trials],
        "Ranking score": [f"{trial.auc:.3f}" for trial in trials],
        "Marks in the top tenth of rows": [f"{trial.found[-1]:.0%}" for trial in trials],
    }
    if any(trial.one_class for trial in trials):
        columns["Note"] = ["calls every row the same" if t.one_class else "" for t in trials]
    return _table(caption, columns)


def _tops(findings: Findings) -> Table | None:
    rows = findings.candidates
    if not (tops := findings.in_top(rows[~findings.review.answered[rows]])):
        return None
    caption = "If you look at the candidates that have no answer, in order."
    if findings.assumed:
        caption = (
            f"If you look at the candidates in order. These figures assume your "
            f"{setting('prior', findings.prior)}, and that the marks are a random sample of the positives."
        )
    columns: dict[str, Iterable[str]] = {
        "The first": [f"{size:,}" for size in tops],
        "Positives": [f"about {round(count.value):,}" for count in tops.values()],
        "Likely range": ["{:,} to {:,}".format(*whole(count)) for count in tops.values()],
    }
    return _table(caption, columns)


def _thresholds(findings: Findings) -> Table | None:
    """Sum over all rows, as `scores.csv` and `predict` treat them."""
    scores, positive = findings.probabilities, findings.review.positive
    taken = {threshold: scores > threshold for threshold in THRESHOLDS if scores.max() > threshold}
    columns: dict[str, Iterable[str]] = {
        "pu_probability above": map(str, taken),
        "Rows taken": [f"{rows.sum():,}" for rows in taken.values()],
        "Share of them that are positive": [f"{positive[r].mean():.0%}" for r in taken.values()],
        "Share of all positives taken": [
            f"{positive[rows].sum() / positive.sum():.0%}" for rows in taken.values()
        ],
    }
    caption = "Rough estimates for all rows, marked or not, by the model of your answers."
    return _table(caption, columns) if taken else None


def _lists(findings: Findings, lists: dict[str, pd.DataFrame]) -> dict[str, list[dict[str, Any]]]:
    """The first rows of each list, with and without an answer."""
    truths = findings.review.rounds.truths
    candidates, doubtful = lists["candidates"], lists["doubtful_marks"]
    parts = {
        "candidates": candidates[np.isnan(truths[candidates.index])],
        "found": candidates[truths[candidates.index] == 1],
        "doubtful": doubtful[truths[doubtful.index] != 1],
    }
    return {name: _entries(findings, rows[:SHOWN_ROWS]) for name, rows in parts.items()}


def _entries(findings: Findings, listed: pd.DataFrame) -> list[dict[str, Any]]:
    """What the page says of each row: its ID, its answer or chance, and its reasons or cells."""
    table, rows = findings.table, listed.index.to_numpy()
    kinds, strongest = table.schema.kinds, list(findings.analysis.comparison.importances)
    identifiers = (name for name, kind in kinds.items() if kind == "identifier")
    id_column = findings.review.rounds.finder.id_column or next(identifiers, None)
    text = next((name for name in strongest if kinds[name] == "text"), None)
    shown = [name for name in strongest[:SHOWN_COLUMNS] if name != text]
    cells = {
        name: _cells(table.frame[name], rows) for name in filter(None, [id_column, text, *shown])
    }
    entries = []
    for at, ours in enumerate(listed.to_dict("records")):
        values = "; ".join(f"{name} = {cells[name][at][:40] or 'empty'}" for name in shown)
        why = ours.get("pu_reasons", values)
        entries.append(
            {
                "row": ours["pu_row"],
                "id": f"{id_column} {cells[id_column][at][:60]}" if id_column else "",
                "answer": ours["pu_answer"],
                "chance": _chance(ours.get("pu_hidden_positive", ours.get("pu_wrong_mark"))),
                "why": why,
                "text": _excerpt(cells[text][at], why) if text else "",
            }
        )
    return entries


def _cells(column: pd.Series, rows: Rows) -> list[str]:
    return list(as_text(column.iloc[rows]).to_pylist())


def _chance(value: float) -> str:
    """Only an answered row is certain."""
    if np.isnan(value):
        return ""
    return "over 99%" if value >= 0.995 else "under 1%" if value < 0.005 else f"{value:.0%}"


def _excerpt(text: str, reasons: str) -> str:
    """The part of a long text that holds the first word among the reasons."""
    word = re.search("“(.+?)”", reasons)
    sought = word and re.escape(word[1])
    found = sought and (re.search(rf"(?i)\b{sought}\b", text) or re.search(f"(?i){sought}", text))
    start = int(
        np.clip(found.start() - EXCERPT // 3 if found else 0, 0, max(len(text) - EXCERPT, 0))
    )
    before, after = "…" if start else "", "…" if start + EXCERPT < len(text) else ""
    return f"{before}{text[start : start + EXCERPT]}{after}"


def _columns(findings: Findings) -> dict[str, Any]:
    comparison = findings.analysis.comparison
    strong, without = dict(list(comparison.importances.items())[:10]), comparison.without_strongest
    falls = {"Column": strong, "Fall": [f"{max(fall, 0):.3f}" for fall in strong.values()]}
    score = f"the ranking score of {comparison.with_all.name}"
    pair = without and [
        replace(comparison.with_all, name="all"),
        replace(without, name="all but that"),
    ]
    return {
        "importances": _table(
            f"How far {score} falls when a column is shuffled.",
            falls,
        ),
        "strongest": next(iter(strong)),
        "without": _trials("With and without it.", "Columns", pair) if pair else None,
    }


def _figure(findings: Findings) -> Figure:
    """Positives found against rows checked. It is narrow, so that a phone shows it whole."""
    review = findings.review
    asked = [(ln, d) for ln, d in review.rounds.asked if ln.answer is not None]
    found = np.cumsum([0, *(bool(line.answer) and not draw.marked for line, draw in asked)])
    figure = Figure((3.8, 3.0), layout="constrained")
    ax = figure.subplots()
    ax.plot(found, color=BLUE, label="your review")
    if review.left:
        total = review.found + review.left.value
        rate = total / max(
            sum(not draw.marked for _, draw in asked) + review.rounds.pool(False).sum(), 1
        )
        ends = np.array([0, len(asked)])
        ax.plot(
            ends, np.minimum(rate * ends, total), "--", color="0.4", label="unknown rows at random"
        )
    ax.set(xlabel="Rows checked", ylabel="Hidden positives found", xlim=0)
    ax.set_ylim(0, max(ax.get_ylim()[1], 1))
    ax.locator_params(nbins=4, integer=True)
    ax.spines[["top", "right"]].set_visible(False)
    return figure
