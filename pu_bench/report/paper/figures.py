"""Figures 2 to 6, with a panel for each data set."""

from typing import TYPE_CHECKING

import pandas as pd

from pu_bench.report.colours import colour_of
from pu_bench.report.figures import BANDS, BARS, Chart, draw_bars, keep_to_percent, panels
from pu_bench.report.paper.readings import ABLATION, METHODS, Reading, published, title
from pu_bench.report.runs import column, percent, where
from pu_bench.report.statistics import METRICS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DASHES = "Dashed lines are the paper's printed figures."
SCALES = "The losses have different scales, so compare the curves' shapes and not their heights."
UNPRINTED = "The paper prints no values for it."
ABOUT_ABLATION = "The ablation: nnpu_rectified differs from the bounded methods by its loss alone."


def curve_runs(reading: Reading) -> pd.DataFrame:
    """The runs of Figure 4. The paper names no noise rate, so it is Table 5's, or the nearest."""
    rate = min(reading.grid["noise.rate"], key=lambda rate: abs(rate - 0.2))
    return where(reading.paper_runs, {"noise.rate": rate, "status": "finished"})


def numbered_figures(reading: Reading) -> list[Chart]:
    grid = reading.grid.assign(panel=reading.grid["dataset"].map(title))
    curves = curve_runs(reading)
    at = f" at η = {curves['noise.rate'].iloc[0]}" if len(curves) else ""
    accuracy = percent(grid, "accuracy")
    ablation = panels(grid, accuracy, "Accuracy (%)", panel="panel", draw=draw_bars, only=ABLATION)
    keep_to_percent(ablation)
    drawn = {
        f"Accuracy against noise. {BANDS} {DASHES}": _against_noise(grid, "accuracy"),
        f"ROC-AUC against noise. {BANDS} {DASHES}": _against_noise(grid, "roc_auc"),
        f"Training risk by epoch{at}. {BANDS} {SCALES}": _risk_curves(grid, curves),
        f"PR-AUC against noise. {BANDS} {UNPRINTED}": _against_noise(grid, "pr_auc"),
        f"{ABOUT_ABLATION} Bars are {BARS}": ablation,
    }
    charts = []
    for number, (caption, figure) in enumerate(drawn.items(), start=2):
        figure.suptitle(reading.name, fontsize=9, color="0.35", parse_math=False)
        charts.append(Chart(f"figure{number}", figure, f"Figure {number}. {caption}"))
    return charts


def _against_noise(grid: pd.DataFrame, metric: str) -> "Figure":
    """The paper's methods by one metric, with dashes for any figures that it printed."""
    label = f"{METRICS[metric]} (%)"
    figure = panels(grid, percent(grid, metric), label, panel="panel", only=METHODS)
    for ax, dataset in zip(figure.axes, grid["dataset"].unique(), strict=True):
        printed = where(published("tables_2_4"), {"dataset": dataset})
        if metric in printed and len(printed):
            for method, rows in printed.groupby("method"):
                ax.plot(rows["noise.rate"], rows[metric], "--", color=colour_of(method), lw=0.9)
            ax.plot([], [], "--", color="0.3", lw=0.9, label="as published")
    keep_to_percent(figure)
    return figure


def _risk_curves(grid: pd.DataFrame, curves: pd.DataFrame) -> "Figure":
    """The risk by epoch of the runs in `curves`, with a panel for each data set of the grid."""
    epochs = grid.assign(risk=column(curves, "risk_by_epoch")).explode("risk")
    epochs["epoch"] = epochs.groupby(level=0).cumcount() + 1
    risk = epochs["risk"].astype(float)
    return panels(epochs, risk, "Training risk", "epoch", "Epoch", panel="panel", only=METHODS)
