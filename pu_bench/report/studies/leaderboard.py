"""`experiment=leaderboard`: every method's mean rank."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pu_bench.report import figures
from pu_bench.report.statistics import column, complete_means, note, percent
from pu_bench.report.study import Section
from pu_bench.report.tables import Table, spread, wide_table
from pu_bench.seeds import stream

RESAMPLES = 2000


def mean_ranks(runs: pd.DataFrame) -> pd.DataFrame:
    """By method, best first, with a 95% interval from resampling each data set's seeds.

    Methods are ranked by accuracy on each split and noise rate. A run with no result ranks last.
    """
    accuracy = runs.assign(accuracy=percent(runs, "accuracy").fillna(-1).round(8))
    wide = accuracy.pivot_table("accuracy", ["dataset", "seed", "noise.rate"], "method")
    wide = wide[(wide >= 0).any(axis=1)].fillna(-1)
    ranks = wide.rank(axis=1, ascending=False).groupby(["dataset", "seed"]).mean()
    rng, by_dataset = (
        stream(0, "bootstrap"),
        [group.to_numpy() for _, group in ranks.groupby("dataset")],
    )
    draws = [r[rng.integers(len(r), size=(RESAMPLES, len(r)))].mean(axis=1) for r in by_dataset]
    low, high = np.quantile(np.mean(draws, axis=0), [0.025, 0.975], axis=0)
    mean = np.mean([r.mean(axis=0) for r in by_dataset], axis=0)
    return pd.DataFrame({"rank": mean, "low": low, "high": high}, wide.columns).sort_values("rank")


def leaderboard(runs: pd.DataFrame, folder: Path) -> Section:
    if not (runs["status"] == "finished").any():
        return Section("The leaderboard", ["No run has finished."], "", {}, {})
    by_method, board = runs.groupby("method"), mean_ranks(runs)
    board["sees_true_labels"] = by_method["sees_true_labels"].any()
    labels = board.index + np.where(board["sees_true_labels"], "*", "")
    shown = {
        "Method": labels,
        "Mean rank": [f"{r.rank:.1f} ({r.low:.1f}, {r.high:.1f})" for r in board.itertuples()],
    }
    measures = {f"η = {rate}": (at, "accuracy") for rate, at in runs.groupby("noise.rate")}
    for name, (at, metric) in (measures | {"ROC-AUC": (runs, "roc_auc")}).items():
        board[name] = complete_means(at, "method", metric)
        shown[name] = [spread(mean, np.nan) for mean in board[name]]
    board["seconds"] = column(runs, "train/seconds").groupby(runs["method"]).mean()
    shown["Seconds"] = board["seconds"].map("{:.2f}".format).tolist()
    shown["Note"] = [
        note(by_method.get_group(m).assign(sees_true_labels=False)) for m in board.index
    ]
    _draw_ranks(board, labels, folder)
    figures.dot_panels(runs, "method", "accuracy", folder, "leaderboard_accuracy")
    figures.dot_panels(runs, "method", "roc_auc", folder, "leaderboard_auc")
    caption = (
        "Mean rank with its 95% interval; mean accuracy in percent at each noise rate; mean ROC-AUC; "
        "mean training time. * is told the truth."
    )
    best = board["rank"][~board["sees_true_labels"]][:3]
    leaders = ", ".join(f"{name} ({rank:.1f})" for name, rank in best.items())
    rows = {"dataset": "Dataset", "method": "Method"}
    return Section(
        "The leaderboard",
        [f"Of {len(board)} methods, the best mean ranks without the truth are those of {leaders}."],
        "Methods are ranked by test accuracy on each data set, noise rate and seed, and a run with no "
        "result ranks last. The intervals resample the seeds, so they speak of these data sets alone. Past "
        "η = 1 − π a method that is not told η learns backwards, and one that learns nothing ranks "
        "higher. Runs in a stack share its time, and estimating the prior is not counted.",
        {
            "leaderboard": "Mean rank, with its 95% bootstrap interval.",
            "leaderboard_accuracy": "Accuracy: means over seeds, with one standard deviation.",
            "leaderboard_auc": "The same for ROC-AUC.",
        },
        {
            "leaderboard": Table(caption, board.reset_index(), pd.DataFrame(shown)),
            "leaderboard_accuracy": wide_table("Test accuracy.", runs, rows, "accuracy"),
        },
    )


def _draw_ranks(board: pd.DataFrame, labels: pd.Index, folder: Path) -> None:
    figure = Figure((6, 1.4 + 0.22 * len(board)), layout="constrained")
    ax, heights = figure.subplots(), -np.arange(len(board))
    ax.hlines(heights, board["low"], board["high"], color="#0072B2", label="95% interval")
    ax.plot(board["rank"], heights, "o", color="#0072B2", markersize=4)
    ax.set_yticks(heights, labels, fontsize=9, parse_math=False)
    ax.set(xlabel="Mean rank (1 is best)", axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.92")
    figures.save(figure, folder, "leaderboard")
