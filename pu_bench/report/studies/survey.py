"""`experiment=survey`: every method, across data sets and noise rates."""

import pandas as pd

from pu_bench.report.figures import BARS, Chart, dot_panels
from pu_bench.report.runs import where
from pu_bench.report.statistics import complete_means
from pu_bench.report.study import Page, Study
from pu_bench.report.tables import wide_table
from pu_bench.report.wording import without_a_mean

STEPS = {"dataset": "Dataset", "method.step1": "Step 1", "method.step2": "Step 2"}


def present(runs: pd.DataFrame) -> Page:
    methods, pairs = where(runs, {"part": "grid"}), where(runs, {"part": "pairs"})
    return Page(
        "Every method, across data sets and noise",
        [_leaders(rate, group) for rate, group in methods.groupby("noise.rate")],
        [
            "Each method runs with its defaults, on the same splits and labels as the others. "
            "two_step's default is Rocchio, then one SVM.",
            Chart("survey", dot_panels(methods, "method", "accuracy"), f"Test accuracy: {BARS}"),
            wide_table("survey", "Test accuracy.", methods),
            ""
            if pairs.empty
            else wide_table("survey_pairs", "two_step's test accuracy.", pairs, STEPS),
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


STUDY = Study(present, ("method",))
