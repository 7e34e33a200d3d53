"""Figures 2 to 6, with a panel for each data set."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.figures import BANDS
from pu_bench.report.paper.readings import ABLATION, METHODS, Reading, published, title
from pu_bench.report.runs import column, percent, where
from pu_bench.report.statistics import METRICS
from pu_bench.report.study import FigureFile

DASHES = "Dashed lines are the paper's printed figures."


def curve_runs(reading: Reading) -> pd.DataFrame:
    """The runs of Figure 4. The paper names no noise rate, so it is Table 5's, or the nearest."""
    rate = min(reading.grid["noise.rate"], key=lambda rate: abs(rate - 0.2))
    return where(reading.paper_runs, {"noise.rate": rate, "status": "finished"})


def write_figures(reading: Reading, folder: Path) -> list[FigureFile]:
    """Save the figures, and return them with their captions."""
    for name, metric in (("figure2", "accuracy"), ("figure3", "roc_auc"), ("figure5", "pr_auc")):
        _against_noise(reading, METHODS, metric, figures.draw_lines, folder, name)
    _against_noise(reading, ABLATION, "accuracy", figures.draw_bars, folder, "figure6")
    runs = curve_runs(reading)
    _risk_curves(reading, runs, folder)
    at = f" at η = {runs['noise.rate'].iloc[0]}" if len(runs) else ""
    captions = {
        "figure2": f"Figure 2. Accuracy against noise. {BANDS} {DASHES}",
        "figure3": f"Figure 3. ROC-AUC against noise. {BANDS} {DASHES}",
        "figure4": f"Figure 4. Training risk by epoch{at}. {BANDS} The losses have different "
        "scales, so compare the curves' shapes and not their heights.",
        "figure5": f"Figure 5. PR-AUC against noise. {BANDS} The paper prints no values for it.",
        "figure6": "Figure 6. The ablation: nnpu_rectified differs from the bounded methods by its "
        "loss alone. Bars are means over seeds, with one standard deviation.",
    }
    return [FigureFile(name, caption) for name, caption in captions.items()]


def _against_noise(
    reading: Reading,
    methods: list[str],
    metric: str,
    draw: Callable[..., None],
    folder: Path,
    name: str,
) -> None:
    runs = where(reading.grid, {"method": methods})
    points = runs.assign(x=runs["noise.rate"], y=percent(runs, metric), series=runs["method"])
    titles = [title(dataset) for dataset in reading.datasets]
    figure, axes = figures.panels(titles, figures.NOISE, f"{METRICS[metric]} (%)")
    looks = figures.styles(methods)
    for ax, dataset in zip(axes, reading.datasets, strict=True):
        draw(ax, where(points, {"dataset": dataset}), looks)
        printed = where(published("tables_2_4"), {"dataset": dataset})
        if draw is figures.draw_lines and metric in printed and len(printed):
            for method, rows in printed.groupby("method"):
                ax.plot(
                    rows["noise.rate"], rows[metric], "--", color=looks[method][0], linewidth=0.9
                )
            ax.plot([], [], "--", color="0.3", linewidth=0.9, label="as published")
        figures.keep_to_percent(ax)
    figure.suptitle(reading.name, fontsize=9, color="0.35", parse_math=False)
    figures.save(figure, folder, name, points)


def _risk_curves(reading: Reading, runs: pd.DataFrame, folder: Path) -> None:
    epochs = runs.assign(series=runs["method"], y=column(runs, "risk_by_epoch")).explode("y")
    points = epochs.assign(x=epochs.groupby(level=0).cumcount() + 1, y=epochs["y"].astype(float))
    figure, axes = figures.panels(list(map(title, reading.datasets)), "Epoch", "Training risk")
    for ax, dataset in zip(axes, reading.datasets, strict=True):
        figures.draw_lines(ax, where(points, {"dataset": dataset}), figures.styles(METHODS))
    figure.suptitle(reading.name, fontsize=9, color="0.35", parse_math=False)
    figures.save(figure, folder, "figure4", points)
