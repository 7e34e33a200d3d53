"""`experiment=correction`: how close noise correction comes to supervised learning, on real tables."""

import numpy as np
import pandas as pd

from pu_bench.report.figures import BANDS, Chart, panels
from pu_bench.report.runs import percent, where
from pu_bench.report.statistics import error_in, is_covered
from pu_bench.report.study import Page, Study
from pu_bench.report.tables import Table, wide_table
from pu_bench.report.wording import BLANK, counted, number

REFERENCE = "reference/boosting"
# The tables on which noise_stack's constants were chosen.
DEVELOPMENT = ["chess", "grid_stability", "letter", "splice", "thyroid", "wine_quality"]
MEASURES = {
    "behind": ("Points behind", ".1f"),
    "below_negative": ("Tables below all-negative", ".0f"),
    "prior_error": ("Error in π", ".3f"),
    "noise_error": ("Error in η", ".3f"),
    "prior_covered": ("π covered (%)", ".0f"),
    "noise_covered": ("η covered (%)", ".0f"),
}
CAPTION = (
    "Means over tables and seeds. Points behind is in test accuracy, against boosted trees on the true "
    "labels. A table is below all-negative if calling every row negative is over a point better. "
    "Covered is the share of runs whose range, which assumes a pure top, holds the truth. "
    " A method that lacks a run has no mean."
)


def present(runs: pd.DataFrame) -> Page:
    summary = _summary(_measures(runs))
    return Page(
        "Noise correction against supervised learning",
        _findings(summary),
        [
            _table(summary),
            Chart("correction", panels(runs, percent(runs, "accuracy"), "Accuracy (%)"), BANDS),
            wide_table("correction_accuracy", "Test accuracy.", runs),
        ],
    )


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
    for name in ("prior", "noise"):
        measures[f"{name}_error"] = error_in(runs, name).abs()
        measures[f"{name}_covered"] = 100 * is_covered(runs, name)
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
    """The summary with a row for each method, in which an entry lists the noise rates."""
    by_rate = summary.sort_values("noise.rate", kind="stable")
    groups = by_rate.groupby(["tables", "method"], sort=False)
    texts = {
        heading: groups[name].agg(_listed, style) for name, (heading, style) in MEASURES.items()
    }
    shown = pd.DataFrame(texts).rename_axis(["Tables", "Method"]).reset_index()
    rates = _listed(by_rate["noise.rate"].drop_duplicates(), "g")
    return Table(f"Each entry is for η = {rates}. {CAPTION}", summary, shown, "correction")


def _listed(values: pd.Series, style: str) -> str:
    if values.isna().all():
        return BLANK
    return ", ".join(number(value, style).replace("-", "−") for value in values)


def _findings(summary: pd.DataFrame) -> list[str]:
    complete = where(summary, {"tables": "all"}).dropna(subset="behind").sort_values("noise.rate")
    return [
        f"On {counted(int(own['count'].iloc[0]), 'table')}, {method} is "
        f"{_listed(own['behind'], '.1f')} points behind supervised boosting at "
        f"η = {_listed(own['noise.rate'], 'g')}."
        for method, own in complete.groupby("method", sort=False)
    ] or ["No method has finished every run beside supervised boosting."]


STUDY = Study(present, ("method",))
