"""`experiment=priors`: each estimator's error against noise."""

from pathlib import Path

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.conclusions import without_a_mean
from pu_bench.report.runs import column, percent
from pu_bench.report.statistics import complete_means
from pu_bench.report.study import FigureFile, Page, TableFile
from pu_bench.report.tables import wide_table


def present(runs: pd.DataFrame, folder: Path) -> Page:
    """Save the figure, and return the page."""
    error = column(runs, "prior/used") - column(runs, "prior/true")
    runs = runs.assign(**{"prior/bias": error, "prior/error": error.abs()})
    points = runs.assign(x=runs["noise.rate"], y=percent(runs, "prior/bias"), series=runs["prior"])
    figure = figures.line_panels(points, figures.NOISE, "Estimate − true π (points)")
    for ax in figure.axes:
        ax.axhline(0, color="0.3", linewidth=0.8)
    figures.save(figure, folder, "priors", points)
    rows = {"dataset": "Dataset", "prior": "Estimator"}
    return Page(
        "Estimates of the class prior under noise",
        [_ranking(rate, group) for rate, group in runs.groupby("noise.rate")],
        [
            "The true π is the training rows' share of positives. With a share η of negatives among "
            "the labelled rows, an estimator that takes them as clean tends in theory to π/(1 − η).",
            FigureFile("priors", f"The estimate's signed error: {figures.BARS}"),
            TableFile(
                "priors", wide_table("Absolute error of the prior.", runs, rows, "prior/error")
            ),
            TableFile("priors_accuracy", wide_table("Test accuracy with each prior.", runs, rows)),
        ],
    )


def _ranking(rate: float, runs: pd.DataFrame) -> str:
    errors = complete_means(runs, "prior", "prior/error").sort_values()
    listed = ", ".join(f"{name} {error:.1f}" for name, error in errors.items())
    if not listed:
        return f"At η = {rate}, no estimator has finished every run."
    lacking = without_a_mean(runs["prior"], errors)
    return f"At η = {rate}, the mean absolute errors in points are: {listed}.{lacking}"
