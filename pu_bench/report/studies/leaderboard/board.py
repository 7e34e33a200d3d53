"""Which runs the leaderboard ranks, under which names, and with what result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from pu_bench.metrics import Metric
from pu_bench.report import ranks, significance
from pu_bench.report.entrants import as_entrants, contestants, references
from pu_bench.report.runs import attempted, column, is_imported, problem_keys, where
from pu_bench.report.study import Asked
from pu_bench.report.wording import starred

USUAL = ("accuracy", "roc_auc", "pr_auc")
# The further parts whose runs are entrants too, and the key that sets each apart from the main grid.
FURTHER_ENTRANTS = {
    "other_prior": "prior",
    "checked": "labeling.checked",
    "floor_and_ceiling": None,
}


def entered(runs: pd.DataFrame, axes: Sequence[str] = ()) -> pd.DataFrame:
    """The runs of the entrants, with each one's name in the column `method`."""
    grid = where(runs, {"part": "grid"})
    # Rivals keep their own settings, so only a key that one method's cells differ in is an axis.
    axes = [key for key in axes if grid.groupby("method")[key].nunique().max() > 1]
    entrants = [as_entrants(grid, axes)]
    for part, key in FURTHER_ENTRANTS.items():
        # An override can make these the main grid's own runs.
        further = where(runs[~runs["cell"].isin(grid["cell"])], {"part": part})
        if key and len(further):
            setting = f", {key.split('.')[-1]}=" + further[key].map(str)
            further = further.assign(method=further["method"] + setting)
        if len(further):
            entrants.append(as_entrants(further, [other for other in axes if other != key]))
    return pd.concat(entrants)


def tunings(runs: pd.DataFrame) -> pd.Series:
    """How each run was tuned. Without the column, none was."""
    return column(runs, "tuning").astype(object).fillna("none")


@dataclass(frozen=True)
class Standing:
    """The ranks and tests by one metric."""

    metric: Metric
    ranks: pd.DataFrame  # as from `ranks.mean_ranks`
    datasets: int
    friedman: float
    pairs: pd.DataFrame  # as from `significance.all_pairs`

    @classmethod
    def of(cls, ranked: pd.DataFrame, metric: Metric) -> "Standing":
        order = ranks.mean_ranks(ranked, metric)
        scores = ranks.by_dataset(ranks.tested_scores(ranked, metric))
        scores = significance.rounded(scores[order.index])
        return cls(
            metric,
            order,
            len(scores),
            significance.friedman(scores),
            significance.all_pairs(scores),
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
    standings: dict[str, Standing]  # by metric, for those that rank anyone; `rank_by` first
    asked: Asked

    @classmethod
    def of(cls, runs: pd.DataFrame, asked: Asked) -> "Board":
        """`runs` is the table of runs, with `is_past_the_limit` as its column `past`."""
        runs = entered(runs, asked.axes)
        ranked = contestants(runs[~runs["past"]], asked.rank_by)
        metrics = dict.fromkeys([asked.rank_by, *asked.shown(USUAL)] if len(ranked) else [])
        found = (Standing.of(ranked, m) for m in metrics if len(ranks.contested_scores(ranked, m)))
        return cls(runs, ranked, {standing.metric.name: standing for standing in found}, asked)

    @property
    def main(self) -> Standing:
        """The standing that gives the places."""
        return self.standings[self.asked.rank_by.name]

    @property
    def others(self) -> list[Standing]:
        return list(self.standings.values())[1:]

    @cached_property
    def further_axes(self) -> list[str]:
        """What sets the problems apart, besides the data set, the seed and the noise rate."""
        return problem_keys(self.runs)[3:]

    @property
    def within(self) -> pd.DataFrame:
        """The runs short of η = 1 − π."""
        return self.runs[~self.runs["past"]]

    @property
    def past(self) -> pd.DataFrame:
        return self.runs[self.runs["past"]]

    @cached_property
    def compared(self) -> pd.DataFrame:
        """Every entrant's runs on the ranked problems, over which means are taken."""
        every, ranked = (
            pd.MultiIndex.from_frame(t[problem_keys(self.runs)]) for t in (self.runs, self.ranked)
        )
        return self.runs[every.isin(ranked)]

    @cached_property
    def order(self) -> list[str]:
        """Every entrant: by rank, then the references, then those without a rank."""
        placed = self.main.ranks.index if self.standings else []
        others = [*sorted(references(self.runs)), *sorted(self.runs["method"].unique())]
        return list(dict.fromkeys([*placed, *others]))

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each entrant's name in `order`, with a star if it sees true labels."""
        seeing = references(self.runs)
        return {name: starred(name, name in seeing) for name in self.order}

    @cached_property
    def newcomers(self) -> list[str]:
        """The entrants that were trained here alone, on a board that has imported runs."""
        tried = self.runs[attempted(self.runs)]
        imported = set(tried["method"][is_imported(tried)])
        local = set(tried["method"]) - imported
        return [name for name in self.order if name in local] if imported else []
