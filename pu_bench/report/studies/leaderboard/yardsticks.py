"""The entrants beside the floor and the ceiling, and their estimates of π and η beside the truth."""

import pandas as pd

from pu_bench.report import ranks
from pu_bench.report.entrants import references
from pu_bench.report.runs import column, problem_keys
from pu_bench.report.statistics import error_in, is_covered
from pu_bench.report.studies.leaderboard.board import Board
from pu_bench.report.tables import Table
from pu_bench.report.wording import counted, decimals, in_words, listed, number, starred

FLOOR, CEILING = "reference/plain_boosting", "reference/boosting"
ESTIMATES = {
    "prior_error": "Error in π",
    "prior_covered": "π in range",
    "bound_holds": "Bound holds",
    "noise_error": "Error in η",
    "noise_covered": "η in range",
}
CAPTION = (
    "The mean absolute error of each estimate in points, and the percentage of runs in which a range "
    "or a bound holds the truth. Without checked rows, a "
    "range assumes random labels and a pure top. The upper bound on π assumes only the first, and "
    "is found apart from the range, which may pass it. With checked rows, a range is a 95% interval, "
    "and the bound is its upper end. * sees true labels."
)


def means(board: Board) -> pd.DataFrame:
    """The chief metric, with a row for each data set and a column for each entrant."""
    return ranks.by_dataset(ranks.scores(board.compared, board.asked.rank_by))


def between_floor_and_ceiling(board: Board) -> str:
    """Where the best entrant lies between plain and supervised boosting, if both have run."""
    metric, by_dataset = board.asked.rank_by, means(board).dropna(axis=1)
    rivals = [name for name in board.main.ranks.index if name in by_dataset and name != FLOOR]
    if not (rivals and {FLOOR, CEILING} <= set(by_dataset)):
        return ""
    gaps = metric.sign * by_dataset[rivals].sub(by_dataset[FLOOR], axis=0)
    best, shown = rivals[0], by_dataset.mean().map(f"{{:.{decimals(by_dataset, metric)}f}}".format)
    lost = gaps.index[gaps[best] < 0]
    return (
        f"The mean {in_words(metric).removeprefix('the ')} is {shown[FLOOR]} for plain boosting on the "
        f"labels, which is the floor, and {shown[CEILING]} for boosting on the true classes, the "
        f"ceiling. {best} has {shown[best]}, and is below the floor on "
        f"{listed(lost) or 'no data set'}. The floor's mean is better than that of "
        f"{(gaps.mean() < 0).sum()} of the {counted(len(rivals), 'other entrant')}."
    )


def estimates(board: Board) -> pd.DataFrame:
    """A row for each entrant that has a π. Its columns are `ESTIMATES`, as means over data sets."""
    runs = board.compared[column(board.compared, "prior/used").notna()]
    slack = column(runs, "prior/at_most") - column(runs, "prior/true")
    measures = {"bound_holds": (slack >= 0).astype(float).where(slack.notna())}
    for name in ("prior", "noise"):
        measures |= {f"{name}_error": error_in(runs, name).abs()}
        measures |= {f"{name}_covered": is_covered(runs, name)}
    by_dataset = 100 * pd.DataFrame(measures).groupby([runs["method"], runs["dataset"]]).mean()
    # An entrant that lacks some problems would have a mean over other data.
    problems = len(board.compared.drop_duplicates(problem_keys(board.runs)))
    whole = [name for name in board.order if (runs["method"] == name).sum() == problems]
    return by_dataset.groupby("method").mean().reindex(whole)[list(ESTIMATES)].dropna(how="all")


def estimates_table(board: Board) -> Table:
    numbers, seeing = estimates(board), references(board.runs)
    alike = numbers.round(6).groupby(list(ESTIMATES), dropna=False, sort=False)
    rows = [
        [
            listed((starred(name, name in seeing) for name in group.index), most=2),
            *(number(value) for value in group.iloc[0]),
        ]
        for _, group in alike
    ]
    shown = pd.DataFrame(rows, columns=["Method", *ESTIMATES.values()])
    name = board.asked.file("estimates")
    caption = f"{CAPTION} Methods with the same estimates share a row."
    return Table(caption, numbers.rename_axis("method").reset_index(), shown, name)
