"""`experiment=leaderboard`: every method's mean rank.

A *problem* is one data set, seed and noise rate, on which all methods get the same rows and labels.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pu_bench.report import figures
from pu_bench.report.conclusions import counted, learnt_backwards
from pu_bench.report.runs import Counts, attempted, column, percent, where
from pu_bench.report.statistics import PROBLEM, complete_means
from pu_bench.report.study import FigureFile, Page, TableFile
from pu_bench.report.tables import BLANK, Table, spread, wide_table
from pu_bench.seeds import stream

RESAMPLES = 2000
NO_RESULT = -1  # below every accuracy
TITLE = "The leaderboard"
ABOUT = (
    "Methods are ranked by test accuracy on each problem, which is one data set, noise rate and seed. "
    "A failed run ranks last. A run that is missing or outdated has no rank, so methods are ranked "
    "only on problems that they all ran. The intervals resample the seeds, so they speak of these "
    "data sets alone. Past η = 1 − π the labels point the wrong way, and a method that learns nothing "
    "can outrank one that follows them. Runs that train together share their time, and estimating "
    "the prior is not counted."
)


def comparable(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs to rank: some methods, on problems that every one of them ran.

    Where runs are missing, either problems or methods must go. The choice is between the problems
    that all methods ran and those that any one method ran; it keeps the most runs, and more than
    one method if it can. A problem on which every method failed ranks nobody.
    """
    runs = runs[attempted(runs)]
    problem = runs.groupby(PROBLEM).ngroup()
    solved = problem.isin(problem[runs["status"] == "finished"])
    runs, problem = runs[solved], problem[solved]
    ran = {method: set(problems) for method, problems in problem.groupby(runs["method"])}
    choices = [
        runs[problem.isin(problems) & runs["method"].isin([m for m in ran if problems <= ran[m]])]
        for problems in (set(problem).intersection(*ran.values()), *ran.values())
    ]
    return max(choices, key=lambda kept: (kept["method"].nunique() > 1, len(kept)))


def mean_ranks(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean rank of `comparable` runs by method, best first. Data sets weigh the same.

    `low` and `high` bound a 95% interval from resampling each data set's seeds. One seed gives none.
    """
    scored = runs.assign(accuracy=percent(runs, "accuracy").fillna(NO_RESULT).round(8))
    wide = scored.pivot_table("accuracy", PROBLEM, "method")
    ranks = wide.rank(axis=1, ascending=False).groupby(["dataset", "seed"]).mean()
    by_dataset = [group.to_numpy() for _, group in ranks.groupby("dataset")]
    rng = stream(0, "bootstrap")
    draws = [r[rng.integers(len(r), size=(RESAMPLES, len(r)))].mean(axis=1) for r in by_dataset]
    low, high = np.quantile(np.mean(draws, axis=0), [0.025, 0.975], axis=0)
    if len(ranks) == len(by_dataset):
        low = high = np.nan
    mean = np.mean([r.mean(axis=0) for r in by_dataset], axis=0)
    return pd.DataFrame({"rank": mean, "low": low, "high": high}, wide.columns).sort_values("rank")


def present(runs: pd.DataFrame, folder: Path) -> Page:
    """Save the figures, and return the page."""
    ranked = comparable(runs)
    accuracies = TableFile("leaderboard_accuracy", wide_table("Test accuracy.", runs))
    if ranked.empty:
        return Page(TITLE, ["No run has finished, so no method has a rank."], [accuracies])
    board = mean_ranks(ranked)
    board["sees_true_labels"] = ranked.groupby("method")["sees_true_labels"].any()
    _draw_ranks(board, folder)
    tried = where(runs, {"method": list(runs["method"][attempted(runs)])})
    figures.dot_panels(tried, "method", "accuracy", folder, "leaderboard_accuracy")
    figures.dot_panels(tried, "method", "roc_auc", folder, "leaderboard_auc")
    findings = [
        _leaders(board, ranked),
        *_unranked(runs, ranked),
        learnt_backwards(ranked[~ranked["sees_true_labels"]], "the methods that see no true label"),
    ]
    return Page(
        TITLE,
        list(filter(None, findings)),
        [
            ABOUT,
            FigureFile("leaderboard", "Mean rank, with its 95% bootstrap interval."),
            FigureFile("leaderboard_accuracy", f"Accuracy: {figures.BARS}"),
            FigureFile("leaderboard_auc", "The same for ROC-AUC."),
            TableFile("leaderboard", _table(board, runs, ranked)),
            accuracies,
        ],
    )


def _leaders(board: pd.DataFrame, ranked: pd.DataFrame) -> str:
    if len(board) == 1:
        return f"{board.index[0]} shares no problem with another method, so its rank says nothing."
    eligible = where(ranked, {"status": "finished", "sees_true_labels": False})["method"]
    best = board["rank"][board.index.isin(eligible)].nsmallest(3, keep="all")
    if best.empty:
        return f"Of {len(board)} ranked methods, none has finished a run without true labels."
    leaders = ", ".join(f"{name} ({rank:.1f})" for name, rank in best.items())
    return (
        f"Of {len(board)} ranked methods, the best mean ranks without true labels are those of "
        f"{leaders}."
    )


def _unranked(runs: pd.DataFrame, ranked: pd.DataFrame) -> list[str]:
    """What the ranks leave out: problems, methods that lack some runs, and those that lack all."""
    sentences = []
    used, asked = (len(table.drop_duplicates(PROBLEM)) for table in (ranked, runs))
    if used < asked:
        sentences.append(
            f"The ranks rest on {used} of the {asked} problems (data set, noise rate and seed), "
            "since the others lack runs."
        )
    tried = set(runs["method"][attempted(runs)])
    if partial := sorted(tried - set(ranked["method"])):
        sentences.append(f"No rank, for want of runs on those problems: {', '.join(partial)}.")
    if never := set(runs["method"]) - tried:
        sentences.append(f"No rank, and no run to report: {counted(len(never), 'method')}.")
    return sentences


def _table(board: pd.DataFrame, runs: pd.DataFrame, ranked: pd.DataFrame) -> Table:
    """A row for each method, with the unranked ones last. Means are over the ranked runs."""
    counts = {method: Counts.of(group) for method, group in runs.groupby("method")}
    board = board.reindex(list(dict.fromkeys([*board.index, *counts])))
    board["sees_true_labels"] = [counts[method].sees_true_labels for method in board.index]
    shown = {
        "Method": _labels(board),
        "Mean rank": list(map(_rank_text, board["rank"], board["low"], board["high"])),
    }
    measures = {f"η = {rate}": (at, "accuracy") for rate, at in ranked.groupby("noise.rate")}
    for name, (at, metric) in (measures | {"ROC-AUC": (ranked, "roc_auc")}).items():
        board[name] = complete_means(at, "method", metric)
        shown[name] = [spread(mean, np.nan) for mean in board[name]]
    board["seconds"] = column(ranked, "train/seconds").groupby(ranked["method"]).mean()
    shown["Seconds"] = [BLANK if pd.isna(time) else f"{time:.2f}" for time in board["seconds"]]
    board["note"] = shown["Note"] = [", ".join(counts[method].problems) for method in board.index]
    caption = (
        "Mean rank with its 95% interval; mean accuracy in percent at each noise rate; mean ROC-AUC; "
        "mean training time. * sees true labels."
    )
    return Table(caption, board.reset_index(), pd.DataFrame(shown))


def _rank_text(rank: float, low: float, high: float) -> str:
    return spread(rank, np.nan) + ("" if pd.isna(low) else f" ({low:.1f}, {high:.1f})")


def _labels(board: pd.DataFrame) -> list[str]:
    return [method + "*" * starred for method, starred in board["sees_true_labels"].items()]


def _draw_ranks(board: pd.DataFrame, folder: Path) -> None:
    figure = Figure((6, 1.4 + 0.22 * len(board)), layout="constrained")
    ax, heights = figure.subplots(), -np.arange(len(board))
    ax.hlines(heights, board["low"], board["high"], color="#0072B2", label="95% interval")
    ax.plot(board["rank"], heights, "o", color="#0072B2", markersize=4)
    ax.set_yticks(heights, _labels(board), fontsize=9, parse_math=False)
    ax.set(xlabel="Mean rank (1 is best)", axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="0.92")
    figures.save(figure, folder, "leaderboard", board)
