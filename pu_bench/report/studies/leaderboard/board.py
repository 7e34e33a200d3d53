"""Which runs the leaderboard ranks, under which names, and with what result."""

from dataclasses import dataclass

import pandas as pd

from pu_bench.report.runs import attempted, column, is_imported, where
from pu_bench.report.statistics import PROBLEM
from pu_bench.report.studies.leaderboard import ranks, significance
from pu_bench.report.wording import starred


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


@dataclass(frozen=True)
class Standing:
    """The ranks and tests by one metric."""

    ranks: pd.DataFrame  # as from `ranks.mean_ranks`
    datasets: int
    friedman: float
    pairs: pd.DataFrame  # as from `significance.all_pairs`

    @classmethod
    def of(cls, ranked: pd.DataFrame, metric: str) -> "Standing":
        order = ranks.mean_ranks(ranked, metric)
        # A failed run scores 0 here.
        scores = ranks.by_dataset(ranks.contested_scores(ranked, metric).clip(lower=0))
        scores = scores[order.index].round(8)
        return cls(
            order, len(scores), significance.friedman(scores), significance.all_pairs(scores)
        )

    @property
    def best(self) -> str:
        return str(self.ranks.index[0])

    def against(self, name: str) -> pd.DataFrame:
        return significance.against(name, self.pairs, self.friedman)

    @property
    def can_test_one(self) -> bool:
        """Whether there are enough data sets to test one entrant against each other."""
        return self._can_reject(len(self.ranks) - 1)

    @property
    def can_test_all(self) -> bool:
        """The same for all pairs."""
        return self._can_reject(len(self.pairs))

    def _can_reject(self, tests: int) -> bool:
        return tests > 0 and self.datasets >= significance.datasets_needed(tests)


@dataclass(frozen=True)
class Board:
    """The entrants' runs, sorted by what they count for."""

    runs: pd.DataFrame  # all, with the column `past`
    ranked: pd.DataFrame  # those that compete
    standings: dict[str, Standing]  # by metric, for those that rank anyone

    @classmethod
    def of(cls, runs: pd.DataFrame) -> "Board":
        """`runs` is the table of runs, with `is_past_the_limit` as its column `past`."""
        runs = entered(runs)
        within = runs[~runs["past"]]
        ranked = comparable(within[~within["method"].isin(references(within))])
        if ranked.empty:  # references compete only if nothing else can be ranked
            ranked = comparable(within)
        found = {metric: Standing.of(ranked, metric) for metric in ranks.MEASURES if len(ranked)}
        return cls(runs, ranked, {metric: s for metric, s in found.items() if len(s.ranks)})

    @property
    def within(self) -> pd.DataFrame:
        """The runs short of η = 1 − π."""
        return self.runs[~self.runs["past"]]

    @property
    def past(self) -> pd.DataFrame:
        return self.runs[self.runs["past"]]

    @property
    def compared(self) -> pd.DataFrame:
        """Every entrant's runs on the ranked problems, over which means are taken."""
        every, ranked = (pd.MultiIndex.from_frame(t[PROBLEM]) for t in (self.runs, self.ranked))
        return self.runs[every.isin(ranked)]

    @property
    def order(self) -> list[str]:
        """Every entrant: by rank, then the references, then those without a rank."""
        placed = self.standings["accuracy"].ranks.index if self.standings else []
        others = [*sorted(references(self.runs)), *sorted(self.runs["method"].unique())]
        return list(dict.fromkeys([*placed, *others]))

    @property
    def labels(self) -> dict[str, str]:
        """Each entrant's name in `order`, with a star if it sees true labels."""
        seeing = references(self.runs)
        return {name: starred(name, name in seeing) for name in self.order}

    @property
    def newcomers(self) -> list[str]:
        """The entrants that were trained here alone, on a board that has imported runs."""
        tried = self.runs[attempted(self.runs)]
        imported = set(tried["method"][is_imported(tried)])
        local = set(tried["method"]) - imported
        return [name for name in self.order if name in local] if imported else []
