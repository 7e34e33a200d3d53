"""`experiment=priors`: each estimator's error against noise."""

import pandas as pd

from pu_bench.report.figures import BARS, Chart, panels
from pu_bench.report.statistics import complete_means, error_in
from pu_bench.report.study import Page, Study
from pu_bench.report.tables import wide_table
from pu_bench.report.wording import without_a_mean


def present(runs: pd.DataFrame) -> Page:
    error = error_in(runs, "prior")
    runs = runs.assign(**{"prior/error": error.abs()})
    figure = panels(runs, 100 * error, "Estimate − true π (points)", series="prior")
    for ax in figure.axes:
        ax.axhline(0, color="0.3", linewidth=0.8)
    rows = {"dataset": "Dataset", "prior": "Estimator"}
    return Page(
        "Estimates of the class prior under noise",
        [_ranking(rate, group) for rate, group in runs.groupby("noise.rate")],
        [
            "The true π is the training rows' share of positives. With a share η of negatives among "
            "the labelled rows, an estimator that takes them as clean tends in theory to π/(1 − η).",
            Chart("priors", figure, f"The estimate's signed error: {BARS}"),
            wide_table("priors", "Absolute error of the prior.", runs, rows, "prior/error"),
            wide_table("priors_accuracy", "Test accuracy with each prior.", runs, rows),
        ],
    )


def _ranking(rate: float, runs: pd.DataFrame) -> str:
    errors = complete_means(runs, "prior", "prior/error").sort_values()
    listed = ", ".join(f"{name} {error:.1f}" for name, error in errors.items())
    if not listed:
        return f"At η = {rate}, no estimator has finished every run."
    lacking = without_a_mean(runs["prior"], errors)
    return f"At η = {rate}, the mean absolute errors in points are: {listed}.{lacking}"


STUDY = Study(present, ("prior",))
