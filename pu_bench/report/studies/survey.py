"""`experiment=survey`: every method, across data sets and noise rates."""

from pathlib import Path

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.conclusions import without_a_mean
from pu_bench.report.runs import where
from pu_bench.report.statistics import complete_means
from pu_bench.report.study import FigureFile, Page, TableFile
from pu_bench.report.tables import wide_table


def present(runs: pd.DataFrame, folder: Path) -> Page:
    """Save the figure, and return the page."""
    methods, pairs = where(runs, {"part": "grid"}), where(runs, {"part": "pairs"})
    figures.dot_panels(methods, "method", "accuracy", folder, "survey")
    tables = [TableFile("survey", wide_table("Test accuracy.", methods))]
    if len(pairs):
        steps = {"dataset": "Dataset", "method.step1": "Step 1", "method.step2": "Step 2"}
        tables.append(
            TableFile("survey_pairs", wide_table("two_step's test accuracy.", pairs, steps))
        )
    return Page(
        "Every method, across data sets and noise",
        [_leaders(rate, group) for rate, group in methods.groupby("noise.rate")],
        [
            "Each method runs with its defaults, on the same splits and labels as the others. "
            "two_step's default is Rocchio, then one SVM.",
            FigureFile("survey", f"Test accuracy: {figures.BARS}"),
            *tables,
        ],
    )


def _leaders(rate: float, runs: pd.DataFrame) -> str:
    runs = runs[~runs["sees_true_labels"]]
    means = complete_means(runs, "method", "accuracy")
    if means.empty:
        return f"At η = {rate}, no method that learns from PU data alone has finished every run."
    best = ", ".join(f"{name} ({mean:.1f})" for name, mean in means.nlargest(3).items())
    return (
        f"At η = {rate}, the highest mean accuracies without true labels are those of {best}; "
        f"the lowest is {means.min():.1f}.{without_a_mean(runs['method'], means)}"
    )
