"""The leaderboard's tables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pu_bench.report.runs import Tally, column, is_imported
from pu_bench.report.studies.leaderboard import ranks
from pu_bench.report.studies.leaderboard.board import Board, references
from pu_bench.report.studies.leaderboard.findings import p_text
from pu_bench.report.studies.leaderboard.protocol import size
from pu_bench.report.tables import Table, wide_table
from pu_bench.report.wording import BLANK, number

ALL_NEGATIVE = "(every row negative)"
HEADINGS = {"accuracy": "Accuracy", "roc_auc": "ROC-AUC", "pr_auc": "Average precision"}


def main_table(board: Board) -> Table:
    """A row for each entrant, with the unranked ones last. Means are over the ranked problems."""
    standing, compared = board.standings.get("accuracy"), board.compared
    numbers = pd.DataFrame(np.nan, board.order, ["rank", "low", "high"])
    numbers["sees_true_labels"] = numbers.index.isin(references(board.runs))
    measures = {f"η = {rate}": (at, "accuracy") for rate, at in compared.groupby("noise.rate")}
    measures["ROC-AUC"] = (compared, "roc_auc")
    floor = {"Note": ""}
    for name, (at, metric) in measures.items():
        numbers[name] = ranks.by_dataset(ranks.scores(at, metric)).mean(skipna=False)
        floor[name] = number(ranks.by_dataset(ranks.all_negative(at))[metric].mean())
    numbers["seconds"] = column(compared, "train/seconds").groupby(compared["method"]).mean()
    notes = {name: Tally.of(runs).problems for name, runs in board.within.groupby("method")}
    numbers["note"] = [", ".join(notes.get(name, [])) for name in numbers.index]
    numbers["place"] = numbers["p_holm"] = numbers["all_negative"] = np.nan
    if standing:
        numbers.update(standing.ranks)
        numbers["all_negative"] = ranks.by_dataset(ranks.all_negative(compared))["accuracy"].mean()
    if standing and standing.can_test_one:
        numbers["p_holm"] = standing.against(standing.best)["p_holm"]
    shown = {
        "#": [number(place, ".0f") for place in numbers["place"]],
        "Mean rank": _with_intervals(numbers, "rank"),
        "p": [BLANK if pd.isna(p) else p_text(p) for p in numbers["p_holm"]],
        **{name: numbers[name].map(number).tolist() for name in measures},
        "Seconds": [number(time, ".2f") for time in numbers["seconds"]],
        "Note": numbers["note"].tolist(),
    }
    if numbers["p_holm"].isna().all():
        del shown["p"]
    caption = _main_caption(board, "p" in shown)
    table = _by_entrant("leaderboard", board, caption, numbers, shown, floor if standing else None)
    # Short headings keep the table within a portrait page.
    short = {name: name.replace(" ", "").removeprefix("ROC-") for name in measures}
    counts = Tally.of(board.within)
    legend = " ".join(["The notes count runs.", *counts.meanings]) if counts.problems else ""
    return replace(table, shown=table.shown.rename(columns=short), legend=legend)


def _main_caption(board: Board, has_tests: bool) -> str:
    over = f" over {size(board.compared)}" if board.standings else ""
    caption = f"Place (#) and mean rank by accuracy{over}, with its 95% interval; "
    if has_tests:
        caption += "p of Wilcoxon's test against the first, after Holm's correction; "
    caption += "mean accuracy in percent at each noise rate η; mean ROC-AUC; mean training time with tuning."
    if column(board.compared, "is_network").eq(True).any():
        caption += " Networks that train together share their time equally."
    if is_imported(board.compared).any():
        caption += " Imported times are from another machine."
    return caption


def ranks_table(board: Board) -> Table:
    """The mean ranks by each metric, with the tests against its best."""
    numbers, shown = pd.DataFrame(index=board.standings["accuracy"].ranks.index), {}
    for metric, standing in board.standings.items():
        found = standing.ranks.join(standing.against(standing.best)[["p_holm", "better"]])
        found = found.reindex(numbers.index)
        below = found.pop("better") == standing.best
        numbers = numbers.join(found.add_prefix(f"{metric}_"))
        texts = zip(_with_intervals(found, "rank"), below, strict=True)
        shown[HEADINGS[metric]] = [f"{text}†" if marked else text for text, marked in texts]
    caption = (
        "Mean rank by each measure, with its 95% interval. † is significantly worse than the best of "
        "its column, after Holm's correction for that column."
    )
    return _by_entrant("leaderboard_ranks", board, caption, numbers, shown)


def means_table(board: Board) -> Table:
    """The mean of each metric over the ranked problems."""
    numbers, shown, compared = pd.DataFrame(index=board.order), {}, board.compared
    floors, floor = ranks.means_with_intervals(ranks.all_negative(compared)), {}
    for metric in board.standings:
        found = ranks.means_with_intervals(ranks.scores(compared, metric)).reindex(board.order)
        numbers = numbers.join(found.add_prefix(f"{metric}_"))
        numbers[f"{metric}_all_negative"] = floors["mean"][metric]
        shown[HEADINGS[metric]] = _with_intervals(found, "mean")
        (floor[HEADINGS[metric]],) = _with_intervals(floors.loc[[metric]], "mean")
    caption = "Means in percent, with 95% intervals. An entrant that lacks a result has no mean."
    return _by_entrant("leaderboard_means", board, caption, numbers, shown, floor)


def accuracy_tables(board: Board) -> tuple[Table, Table | None]:
    """Accuracy by data set and noise rate: short of η = 1 − π, and past it if any run is.

    The first one's CSV file has every run's share, with the column `past_the_limit`.
    """
    tables = {past: _accuracies(runs, past) for past, runs in board.runs.groupby("past")}
    numbers = pd.concat([t.numbers.assign(past_the_limit=past) for past, t in tables.items()])
    first = replace(next(iter(tables.values())), name="leaderboard_accuracy", numbers=numbers)
    return first, tables.get(True)


def pairs_frame(board: Board) -> pd.DataFrame:
    """The tests of all pairs, for each metric."""
    pairs = {metric: standing.pairs for metric, standing in board.standings.items()}
    frame = pd.concat(pairs, names=["metric"]).reset_index("metric").reset_index(drop=True)
    return frame.drop(columns="ahead").round({"gap": 4})


def _accuracies(runs: pd.DataFrame, past: bool) -> Table:
    """The runs' accuracies, beside that of calling every row negative."""
    if past:
        table = wide_table("leaderboard_past", "Test accuracy at or past η = 1 − π.", runs)
    else:
        table = wide_table("leaderboard_accuracy", "Test accuracy.", runs)
    floor = ranks.all_negative(runs)["accuracy"].groupby("dataset").mean()
    table.numbers["all_negative"] = table.numbers["dataset"].map(floor)
    table.shown["All negative"] = table.shown["Dataset"].map(floor).map(number)
    about = "The last column is the accuracy of calling every row negative."
    return replace(table, caption=f"{table.caption} {about}")


def _by_entrant(
    file: str,
    board: Board,
    caption: str,
    numbers: pd.DataFrame,
    columns: dict[str, list[str]],
    floor: dict[str, str] | None = None,
) -> Table:
    """Add the names that index `numbers`, set off the newcomers, and end with the `floor`'s row."""
    labels, newcomers = board.labels, board.newcomers
    shown = pd.DataFrame({"Method": [labels[name] for name in numbers.index], **columns})
    if floor:
        shown.loc[len(shown)] = [ALL_NEGATIVE, *(floor.get(heading, BLANK) for heading in columns)]
    if references(board.runs) & set(numbers.index):
        caption += " * sees true labels."
    set_off = [row for row, name in enumerate(numbers.index) if name in newcomers]
    if set_off:
        caption += " Bold entrants were trained here; the others have imported runs."
    numbers = numbers.rename_axis("method").reset_index()
    return Table(caption, numbers, shown, file, set_off=set_off, label=f"tab:{file}")


def _with_intervals(found: pd.DataFrame, centre: str) -> list[str]:
    return [
        number(value) + ("" if pd.isna(low) else f" ({low:.1f}, {high:.1f})")
        for value, low, high in zip(found[centre], found["low"], found["high"], strict=True)
    ]
