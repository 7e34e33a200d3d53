"""What every sweep leaves in its folder: a summary, paired differences, a figure and a page."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pu_bench.errors import InputError
from pu_bench.metrics import Metric
from pu_bench.report.against import against
from pu_bench.report.page import write_index, write_part
from pu_bench.report.plot import plot_of
from pu_bench.report.provenance import left_out
from pu_bench.report.runs import Tally, count_once
from pu_bench.report.statistics import (
    METRICS,
    USUAL_METRICS,
    measured,
    paired_difference,
    summarise,
)
from pu_bench.report.study import Asked, Block, Chapter, Folded, Page
from pu_bench.report.tables import Table, summary_table
from pu_bench.report.versus import conclusion, versus
from pu_bench.report.wording import counted, decimals, heading_of, listed, with_interval

LONG = 100  # rows past which a table starts folded

Baseline = tuple[str, Any]  # a swept key, and one of its values


def choose_baseline(runs: pd.DataFrame, axes: Sequence[str], asked: Any) -> Baseline | None:
    """The swept value that the others are compared with.

    Parameters
    ----------
    runs : DataFrame
        The sweep's cells, which need not have run yet.
    axes : sequence of str
        The swept keys.
    asked : str, number or None
        The value that the user named. None means the first one swept, of the method if it varies.

    Returns
    -------
    (key, value), or None if nothing is swept

    Examples
    --------
    >>> runs = pd.DataFrame({"method.max_features": ["1", "1.0"]})
    >>> choose_baseline(runs, ["method.max_features"], 1.0)
    ('method.max_features', '1.0')
    """
    ordered = sorted(axes, key=lambda axis: (axis != "method", not axis.startswith("method")))
    candidates = [(axis, value) for axis in ordered for value in runs[axis].unique()]
    if asked is None:
        return candidates[0] if candidates else None
    # 1 and 1.0 can be two settings, so the same spelling wins over an equal number.
    spelt = [(axis, value) for axis, value in candidates if str(value) == str(asked)]
    equal = [(axis, value) for axis, value in candidates if value == asked]
    if spelt or equal:
        return (spelt or equal)[0]
    swept = ", ".join(str(value) for _, value in candidates) or "it has none"
    raise InputError(f"baseline={asked} should be one of the sweep's values: {swept}")


def write_sweep(runs: pd.DataFrame, asked: Asked, folder: Path) -> list[str]:
    """Write a sweep's tables, figure and `index.html`. Returns its summary and its conclusion."""
    runs = count_once(runs, asked.axes)
    page = present(runs, asked)
    part = write_part("sweep", page, runs, "runs.csv", list(asked.overrides), folder)
    write_index(page.title, {"sweep": part}, folder)
    return [_summary(runs, asked).text(), page.findings[0]]


def present(runs: pd.DataFrame, asked: Asked) -> Page:
    """The page of any sweep. It is also the report of an experiment that names no other."""
    axes, by, runs = asked.axes, list(asked.axes) or ["method"], count_once(runs, asked.axes)
    labelled, cells, summary = _as_text(runs, by), count_once(runs, []), _summary(runs, asked)
    plot: list[Block] = [plot_of(labelled, by, [asked.rank_by, *asked.metrics])]
    if charts := [chart for key in axes if (chart := against(key, runs, asked))]:
        plot.append(Folded(f"{asked.rank_by.heading} against each key, as PNG and PDF", charts))
    chapters = [Chapter("Plot", plot, asked.file("plot"))]
    chapters.append(_chapter("Summary", asked.file("summary"), summary))
    if baseline := choose_baseline(runs, axes, asked.baseline if axes else None):
        gaps = _differences(labelled, asked, baseline)
        chapters.append(_chapter("Paired differences", asked.file("differences"), gaps))
    if rivals := versus(runs, asked):
        chapters.append(_chapter("Against each rival", rivals.name, rivals))
    warnings = _warnings(summary, by, Tally.of(cells))
    chapters.append(Chapter("Warnings", warnings, asked.file("warnings")))
    findings = [conclusion(runs, asked), *_findings(labelled, by, cells)]
    return Page(asked.name or f"Sweep of {', '.join(axes) or 'seeds'}", findings, chapters)


def _as_text(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Settings go into the tables as text, or rounding would write both 1e-05 and 2e-05 as 0.0."""
    return runs.assign(**{key: runs[key].map(str) for key in keys})


def _summary(runs: pd.DataFrame, asked: Asked) -> Table:
    by, shown = list(asked.axes) or ["method"], asked.shown(USUAL_METRICS)
    caption = f"Test metrics in percent{_but(shown)}: mean ± standard deviation over n seeds."
    return summary_table(
        " ".join([caption, *left_out(count_once(runs, []))]),
        summarise(_as_text(runs, by), by, asked.shown(list(METRICS))),
        {axis: axis for axis in by},
        shown,
    )


def _but(metrics: Sequence[Metric]) -> str:
    """The words that except the metrics which are no shares."""
    others = listed(metric.heading for metric in metrics if not metric.is_share)
    arrow = "" if all(metric.higher_is_better for metric in metrics) else " (↓: lower is better)"
    return others and f", but for {others}{arrow}"


def _chapter(heading: str, name: str, table: Table) -> Chapter:
    """A chapter of one table, which is saved as `name` and folded if it is long."""
    table = replace(table, name=name)
    block = Folded(f"{len(table)} rows", [table]) if len(table) > LONG else table
    return Chapter(heading, [block], name)


def _findings(runs: pd.DataFrame, by: Sequence[str], cells: pd.DataFrame) -> list[str]:
    """What was swept, what was not, and how many runs a reader should distrust."""
    counts = Tally.of(cells)
    sentences = [
        f"{counted(counts.finished, 'finished run')}, of "
        f"{counted(len(runs.drop_duplicates(list(by))), 'setting')} and "
        f"{counted(runs['seed'].nunique(), 'seed')}."
    ]
    fixed = [
        key
        for key in ("dataset", "method", "labeling", "noise", "noise.rate", "prior")
        if key in runs and key not in by
    ]
    if shared := [f"{key}={runs[key].iloc[0]}" for key in fixed if runs[key].nunique() == 1]:
        sentences[0] += f" All have {', '.join(shared)}."
    if faults := replace(counts, unfinished={}).problems:
        sentences.append(f"Warnings: {', '.join(faults)}. Those runs count in the means.")
    return sentences


def _warnings(summary: Table, by: Sequence[str], counts: Tally) -> list[Block]:
    """What each kind of warning means, and the settings that have any."""
    if not counts.problems:
        return ["Every run finished, and none has a warning."]
    flagged = summary.shown[summary.shown["Note"].str.contains(r"\d")]  # a problem has a count
    table = Table("The settings with such runs.", pd.DataFrame(), flagged[[*by, "n", "Note"]])
    return [
        " ".join([f"The runs count {', '.join(counts.problems)}.", *counts.meanings]),
        Folded(counted(len(flagged), "setting"), [table], len(flagged) <= LONG),
    ]


def _differences(runs: pd.DataFrame, asked: Asked, baseline: Baseline) -> Table:
    """Each setting minus the one that differs from it only in having the baseline's value."""
    axis, value = baseline[0], str(baseline[1])
    axes, metrics, numbers, shown = asked.axes, asked.shown(USUAL_METRICS), [], []
    digits = {metric: decimals(measured(runs, metric), metric) for metric in metrics}
    groups = dict(list(runs.groupby(list(axes), sort=False)))
    for key, group in groups.items():
        setting = dict(zip(axes, key, strict=True))
        if setting[axis] == value:
            continue
        reference = groups.get(tuple((setting | {axis: value}).values()), runs[:0])
        row, texts = setting | {"baseline": value}, dict(setting)
        for metric in metrics:
            gap = paired_difference(group, reference, metric=metric)
            row |= {f"{metric.name}_{part}": getattr(gap, part) for part in ("mean", "low", "high")}
            texts[heading_of(metric)] = with_interval(gap, digits[metric])
        theirs = Tally.of(reference).note if len(reference) else "not in the sweep"
        remark = "; ".join(filter(None, [Tally.of(group).note, theirs and f"baseline: {theirs}"]))
        numbers.append(row | {"n": gap.n, "note": remark})
        shown.append(texts | {"n": str(gap.n), "Note": remark})
    caption = f"Points above {axis}={value}, paired by seed: mean and 95% t interval over n seeds."
    if others := listed(metric.heading for metric in metrics if not metric.is_share):
        caption += f" For {others}, the plain difference."
    return Table(caption, pd.DataFrame(numbers), pd.DataFrame(shown))
