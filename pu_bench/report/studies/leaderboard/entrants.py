"""Which runs the leaderboard ranks, and under which names."""

import pandas as pd

from pu_bench.report.runs import attempted, column, is_imported, where
from pu_bench.report.statistics import PROBLEM


def entered(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of the entrants, with each one's name in the column `method`."""
    grid, further = where(runs, {"part": "grid"}), where(runs, {"part": "other_prior"})
    # An override of the prior or the method can make these the main grid's own runs.
    further = further[~further["cell"].isin(grid["cell"])]
    if further.empty:
        return grid
    return pd.concat(
        [grid, further.assign(method=further["method"] + ", prior=" + further["prior"])]
    )


def is_past_the_limit(runs: pd.DataFrame) -> pd.Series:
    """Which rows have η ≥ 1 − π, so that their labelled set is no richer in positives than the rest.

    η is the true share of wrong labels, which hiding labels leaves at 0. The answer is one for a
    data set and noise rate, since a failed run has no numbers and seeds differ by rounding.
    """
    asked = runs["noise.rate"].where(runs["noise"] != "hide", 0)
    wrong = column(runs, "noise/wrong").fillna(asked)
    prior = column(runs, "prior/true").fillna(column(runs, "data/positive_share"))
    past = (wrong + prior).astype(float).round(8) >= 1
    return past.groupby([runs["dataset"], runs["noise.rate"]]).transform("any")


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


def tunings(runs: pd.DataFrame) -> pd.Series:
    """How each run was tuned. Without the column, none was."""
    return column(runs, "tuning").astype(object).fillna("none")


def references(runs: pd.DataFrame) -> set[str]:
    """The entrants that see true labels."""
    return set(runs["method"][runs["sees_true_labels"]])


def contest(runs: pd.DataFrame) -> pd.DataFrame:
    """The `comparable` runs that compete. References do so only if nothing else can be ranked."""
    honest = comparable(runs[~runs["method"].isin(references(runs))])
    return honest if len(honest) else comparable(runs)


def on_problems_of(runs: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """The runs on a problem that `others` have too."""
    mine, theirs = (pd.MultiIndex.from_frame(table[PROBLEM]) for table in (runs, others))
    return runs[mine.isin(theirs)]


def newcomers(runs: pd.DataFrame) -> list[str]:
    """The entrants that were trained here alone, on a board that has imported runs."""
    tried = runs[attempted(runs)]
    imported = is_imported(tried).groupby(tried["method"]).any()
    return list(imported.index[~imported]) if imported.any() else []
