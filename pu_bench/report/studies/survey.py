"""`experiment=survey`: every method, across data sets and noise rates."""

from pathlib import Path

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.statistics import complete_means, where
from pu_bench.report.study import Section
from pu_bench.report.tables import wide_table


def survey(runs: pd.DataFrame, folder: Path) -> Section:
    methods, pairs = where(runs, {"part": "grid"}), where(runs, {"part": "pairs"})
    figures.dot_panels(methods, "method", "accuracy", folder, "survey")
    rows = {"dataset": "Dataset", "method": "Method"}
    tables = {"survey": wide_table("Test accuracy.", methods, rows, "accuracy")}
    if len(pairs):
        steps = {"dataset": "Dataset", "method.step1": "Step 1", "method.step2": "Step 2"}
        tables["survey_pairs"] = wide_table("two_step's test accuracy.", pairs, steps, "accuracy")
    return Section(
        "Every method, across data sets and noise",
        [_leaders(rate, group) for rate, group in methods.groupby("noise.rate")],
        "Each method runs with its defaults, on the same splits and labels as the others. "
        "two_step's default is Rocchio, then one SVM.",
        {"survey": "Test accuracy: means over seeds, with one standard deviation."},
        tables,
    )


def _leaders(rate: float, runs: pd.DataFrame) -> str:
    means = complete_means(runs[~runs["sees_true_labels"]], "method", "accuracy")
    if means.empty:
        return f"At η = {rate}, no method that learns from PU data alone has finished every run."
    best = ", ".join(f"{name} ({mean:.1f})" for name, mean in means.nlargest(3).items())
    return (
        f"At η = {rate}, the highest mean accuracies without true labels are those of {best}; "
        f"the lowest is {means.min():.1f}."
    )
