"""The leaderboard's tables."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pu_bench.metrics import ALWAYS, Metric
from pu_bench.report import ranks
from pu_bench.report.entrants import references
from pu_bench.report.runs import Tally, has_own_labels
from pu_bench.report.statistics import measured
from pu_bench.report.studies.leaderboard.board import Board
from pu_bench.report.studies.leaderboard.protocol import size
from pu_bench.report.tables import Table, wide_table
from pu_bench.report.wording import (
    BLANK,
    decimals,
    heading_of,
    in_words,
    number,
    p_text,
)

ALL_NEGATIVE = "(every row negative)"


def heading(metric: Metric) -> str:
    return "Average precision" if metric.name == "pr_auc" else heading_of(metric)


def second_metric(board: Board) -> Metric:
    """What is shown beside the metric that gives the places."""
    return ALWAYS["accuracy" if board.asked.rank_by.name == "roc_auc" else "roc_auc"]


def main_table(board: Board) -> Table:
    """A row for each entrant, with the unranked ones last. Means are over the ranked problems."""
    standing, compared = board.main if board.standings else None, board.compared
    chief, second = board.asked.rank_by, second_metric(board)
    numbers = pd.DataFrame(np.nan, board.order, ["rank", "low", "high"])
    numbers["sees_true_labels"] = numbers.index.isin(references(board.runs))
    measures = {f"η = {rate}": (at, chief) for rate, at in compared.groupby("noise.rate")}
    if has_own_labels(compared):
        measures = {chief.heading: (compared, chief)}
    for key in board.further_axes:
        for value, at in compared.groupby(key, sort=False):
            measures[f"{key}={value}" if "." in key else str(value)] = at, chief
    measures[second.heading] = (compared, second)
    floor, means = {"Note": ""}, {}
    for name, (at, metric) in measures.items():
        style = f".{decimals(measured(compared, metric), metric)}f"
        numbers[name] = ranks.by_dataset(ranks.scores(at, metric)).mean(skipna=False)
        means[name] = [number(mean, style) for mean in numbers[name]]
        floor[name] = number(ranks.by_dataset(ranks.all_negative(at, metric)).mean(), style)
    notes = {name: Tally.of(runs).problems for name, runs in board.within.groupby("method")}
    numbers["note"] = [", ".join(notes.get(name, [])) for name in numbers.index]
    numbers["place"] = numbers["p_holm"] = numbers["all_negative"] = np.nan
    if standing:
        numbers.update(standing.ranks)
        numbers["all_negative"] = ranks.by_dataset(ranks.all_negative(compared, chief)).mean()
    if standing and standing.can_test_one:
        numbers["p_holm"] = standing.against(standing.best)["p_holm"]
    shown = {
        "#": [number(place, ".0f") for place in numbers["place"]],
        "Mean rank": _with_intervals(numbers, "rank"),
        "p": [BLANK if pd.isna(p) else p_text(p) for p in numbers["p_holm"]],
        **means,
        "Note": numbers["note"].tolist(),
    }
    if numbers["p_holm"].isna().all():
        del shown["p"]
    caption = _main_caption(board, "p" in shown)
    table = _by_entrant(
        board.asked.name, board, caption, numbers, shown, floor if standing else None
    )
    # Short headings keep the table within a portrait page.
    short = {
        name: name.replace(" = ", "=").removeprefix("ROC-").removeprefix("split.")
        for name in measures
    }
    counts = Tally.of(board.within)
    legend = " ".join(["The notes count runs.", *counts.meanings]) if counts.problems else ""
    return replace(table, shown=table.shown.rename(columns=short), legend=legend)


def _main_caption(board: Board, has_tests: bool) -> str:
    metric, over = board.asked.rank_by, f" over {size(board.compared)}" if board.standings else ""
    caption = f"Place (#) and mean rank by {in_words(metric)}{over}, with its 95% interval; "
    if has_tests:
        caption += "p of Wilcoxon's test against the first, after Holm's correction; "
    unit = (
        " in percent"
        if metric.is_share
        else ""
        if metric.higher_is_better
        else ", where lower is better,"
    )
    further = "".join(f" and under each {key}" for key in board.further_axes)
    rates = "" if has_own_labels(board.runs) else " at each noise rate η"
    return f"{caption}its mean{unit}{rates}{further}; mean {in_words(second_metric(board))}."


def ranks_table(board: Board) -> Table:
    """The mean ranks by each metric, with the tests against its best."""
    numbers, shown = pd.DataFrame(index=board.main.ranks.index), {}
    for metric, standing in board.standings.items():
        found = standing.ranks.join(standing.against(standing.best)[["p_holm", "better"]])
        found = found.reindex(numbers.index)
        below = found.pop("better") == standing.best
        numbers = numbers.join(found.add_prefix(f"{metric}_"))
        texts = zip(_with_intervals(found, "rank"), below, strict=True)
        shown[heading(standing.metric)] = [f"{text}†" if marked else text for text, marked in texts]
    caption = (
        "Mean rank by each measure, with its 95% interval. † is significantly worse than the best of "
        "its column, after Holm's correction for that column."
    )
    return _by_entrant(board.asked.file("ranks"), board, caption, numbers, shown)


def means_table(board: Board) -> Table:
    """The mean of each metric over the ranked problems."""
    numbers, shown, compared = pd.DataFrame(index=board.order), {}, board.compared
    floor = {}
    for name, standing in board.standings.items():
        metric = standing.metric
        found = ranks.means_with_intervals(ranks.scores(compared, metric)).reindex(board.order)
        of_floor = ranks.means_with_intervals(ranks.all_negative(compared, metric).to_frame())
        numbers, digits = numbers.join(found.add_prefix(f"{name}_")), decimals(found, metric)
        numbers[f"{name}_all_negative"] = of_floor["mean"].iloc[0]
        shown[heading(metric)] = _with_intervals(found, "mean", digits)
        (floor[heading(metric)],) = _with_intervals(of_floor, "mean", digits)
    caption = "Means with 95% intervals, and shares in percent. An entrant that lacks a result has no mean."
    return _by_entrant(board.asked.file("means"), board, caption, numbers, shown, floor)


def tables_by_rate(board: Board) -> tuple[Table, Table | None]:
    """The chief metric by data set and noise rate: short of η = 1 − π, and past it if any run is.

    The first one's CSV file has every run's share, with the column `past_the_limit`.
    """
    tables = {past: _by_rate(board, runs, past) for past, runs in board.runs.groupby("past")}
    numbers = pd.concat([t.numbers.assign(past_the_limit=past) for past, t in tables.items()])
    name = board.asked.file(board.asked.rank_by.name)
    return replace(next(iter(tables.values())), name=name, numbers=numbers), tables.get(True)


def pairs_frame(board: Board) -> pd.DataFrame:
    """The tests of all pairs, for each metric."""
    pairs = {metric: standing.pairs for metric, standing in board.standings.items()}
    frame = pd.concat(pairs, names=["metric"]).reset_index("metric").reset_index(drop=True)
    return frame.drop(columns="ahead").round({"gap": 4})


def _by_rate(board: Board, runs: pd.DataFrame, past: bool) -> Table:
    """The runs' means, beside that of calling every row negative."""
    metric, rows = board.asked.rank_by, {key: key for key in board.further_axes}
    name = board.asked.file("past" if past else metric.name)
    caption = (
        f"Test {in_words(metric).removeprefix('the ')}{' at or past η = 1 − π' if past else ''}."
    )
    table = wide_table(
        name, caption, runs, {"dataset": "Dataset", **rows, "method": "Method"}, metric
    )
    floor = ranks.all_negative(runs, metric).groupby("dataset").mean()
    if floor.isna().all():
        return table
    style = f".{decimals(floor, metric)}f"
    table.numbers["all_negative"] = table.numbers["dataset"].map(floor)
    table.shown["All negative"] = [number(n, style) for n in table.shown["Dataset"].map(floor)]
    return replace(
        table, caption=f"{table.caption} The last column is for calling every row negative."
    )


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


def _with_intervals(found: pd.DataFrame, centre: str, digits: int = 1) -> list[str]:
    return [
        number(value, f".{digits}f")
        + ("" if pd.isna(low) else f" ({low:.{digits}f}, {high:.{digits}f})")
        for value, low, high in zip(found[centre], found["low"], found["high"], strict=True)
    ]
