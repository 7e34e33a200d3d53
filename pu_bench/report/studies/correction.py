"""`experiment=correction`: how close noise correction comes to supervised learning, on real tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.report import figures
from pu_bench.report.conclusions import counted
from pu_bench.report.runs import column, percent, where
from pu_bench.report.study import Block, FigureFile, Page, TableFile
from pu_bench.report.tables import BLANK, Table, wide_table

REFERENCE = "reference/boosting"
# The tables on which noise_stack's constants were chosen.
DEVELOPMENT = ["chess", "grid_stability", "letter", "splice", "thyroid", "wine_quality"]
MEASURES = {
    "behind": ("Points behind", "{:.1f}"),
    "below_negative": ("Tables below all-negative", "{:.0f}"),
    "prior_error": ("Error in π", "{:.3f}"),
    "noise_error": ("Error in η", "{:.3f}"),
    "prior_covered": ("π covered (%)", "{:.0f}"),
    "noise_covered": ("η covered (%)", "{:.0f}"),
}
CAPTION = (
    "Means over tables and seeds. Points behind is in test accuracy, against boosted trees on the true "
    "labels. A table is below all-negative if calling every row negative is over a point better. "
    "Covered is the share of 95% intervals that hold the truth. A method that lacks a run has no mean."
)


def present(runs: pd.DataFrame, folder: Path) -> Page:
    """Save the figure, and return the page."""
    points = runs.assign(x=runs["noise.rate"], y=percent(runs, "accuracy"), series=runs["method"])
    figures.save(
        figures.line_panels(points, figures.NOISE, "Accuracy (%)"), folder, "correction", points
    )
    summary = _summary(_measures(runs))
    content: list[Block] = [TableFile("correction", _table(summary))] if len(summary) else []
    content += [
        FigureFile("correction", figures.BANDS),
        TableFile("correction_accuracy", wide_table("Test accuracy.", runs)),
    ]
    return Page("Noise correction against supervised learning", _findings(summary), content)


def _measures(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each run but the reference's."""
    keys = ["dataset", "noise.rate", "seed"]
    runs = runs.assign(accuracy=percent(runs, "accuracy"))
    best = where(runs, {"method": REFERENCE})[[*keys, "accuracy"]]
    runs = runs[runs["method"] != REFERENCE].merge(best, "left", keys, suffixes=("", "_best"))
    measures = runs[["method", *keys]].assign(
        behind=runs["accuracy_best"] - runs["accuracy"],
        over_negative=runs["accuracy"] - (100 - percent(runs, "data/positive_share")),
    )
    for name, estimate, true in (("prior", "used", "true"), ("noise", "estimated", "wrong")):
        guess, truth, low, high = (
            column(runs, f"{name}/{k}") for k in (estimate, true, "low", "high")
        )
        measures[f"{name}_error"] = (guess - truth).abs()
        measures[f"{name}_covered"] = 100 * truth.between(low, high).astype(float).where(
            low.notna()
        )
    return measures


def _summary(measures: pd.DataFrame) -> pd.DataFrame:
    is_seen = measures["dataset"].isin(DEVELOPMENT)
    parts = {"all": measures, "developed on": measures[is_seen], "held out": measures[~is_seen]}
    rows = []
    for part, own in parts.items():
        for (method, rate), group in own.groupby(["method", "noise.rate"], sort=False):
            tables = group.drop(columns="method").groupby("dataset").mean(skipna=False)
            means, margins = tables.mean(skipna=False), tables["over_negative"]
            means["below_negative"] = np.nan if margins.isna().any() else (margins < -1).sum()
            row = {"tables": part, "count": len(tables), "method": method, "noise.rate": rate}
            rows.append(row | {name: means[name] for name in MEASURES})
    return pd.DataFrame(rows, columns=["tables", "count", "method", "noise.rate", *MEASURES])


def _table(summary: pd.DataFrame) -> Table:
    """Each cell lists the noise rates, lowest first."""
    groups = summary.sort_values("noise.rate", kind="stable").groupby(
        ["tables", "method"], sort=False
    )
    shown = pd.DataFrame(
        {
            heading: groups[name].agg(lambda values, style=style: _listed(values, style))
            for name, (heading, style) in MEASURES.items()
        }
    )
    rates = _listed(summary["noise.rate"].drop_duplicates().sort_values(), "{:g}")
    shown = shown.rename_axis(["Tables", "Method"]).reset_index()
    return Table(f"Each entry is for η = {rates}. {CAPTION}", summary, shown)


def _listed(values: pd.Series, style: str) -> str:
    if values.isna().all():
        return BLANK
    return ", ".join(BLANK if pd.isna(v) else style.format(v).replace("-", "−") for v in values)


def _findings(summary: pd.DataFrame) -> list[str]:
    complete = where(summary, {"tables": "all"}).dropna(subset="behind").sort_values("noise.rate")
    return [
        f"On {counted(int(own['count'].iloc[0]), 'table')}, {method} is "
        f"{_listed(own['behind'], '{:.1f}')} points behind supervised boosting at "
        f"η = {_listed(own['noise.rate'], '{:g}')}."
        for method, own in complete.groupby("method", sort=False)
    ] or ["No method has finished every run beside supervised boosting."]
