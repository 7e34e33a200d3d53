"""What follows from the share of positives that the user assumes, with `--prior`."""

from dataclasses import dataclass

import numpy as np

from pu_bench.arrays import Scores
from pu_bench.correction.shares import IntervalEstimate, wilson
from pu_bench.tables.marking import MarkedTable

WORTH = (
    0.7  # of a mark as evidence. The scores were learnt from other marks, which adds to the doubt
)
BOTTOM = 0.3  # the share of the rows, lowest first, whose marks limit how many can be wrong


@dataclass(frozen=True)
class Assumed:
    """Nothing here takes the top rows to be all positive."""

    prior: float
    table: MarkedTable
    scores: Scores  # held out

    @property
    def positives(self) -> float:
        return self.prior * int(self.table.population.sum())

    @property
    def hidden(self) -> IntervalEstimate:
        """The count if every mark is right, and its range however many are wrong."""
        fewest, most = self._hidden(0), self._hidden(int(self.table.labelled.sum()))
        return IntervalEstimate(fewest, fewest, most)

    def _hidden(self, wrong_marks: float) -> float:
        counted = (
            self.table.labelled.sum() - wrong_marks if self.table.scenario == "single_set" else 0
        )
        return float(np.clip(self.positives - counted, 0, self.table.unknown.sum()))

    @property
    def most_wrong(self) -> float:
        """If marks fall at random within each class, no negative is marked more than the lowest rows."""
        s, scores = (part[~self.table.negative] for part in (self.table.labelled, self.scores))
        lowest = s[scores <= np.quantile(scores, BOTTOM)]
        rate = wilson(float(lowest.mean()), len(lowest)).high
        return float(min(rate * len(s) * (1 - self.prior), s.sum() - 1))

    @property
    def is_too_low(self) -> bool:
        """Whether it leaves too few positives for the marks themselves."""
        right = self.table.labelled.sum() - self.most_wrong
        return bool(self.table.scenario == "single_set" and self.positives < right)

    def in_top(self, size: int) -> IntervalEstimate:
        """The positives among so many candidates, if the marks are a random sample of the positives.

        The hidden ones then lie along the ranking as the marks do.
        """
        marks, lowest = self.table.labelled.sum(), np.sort(self.scores[self.table.unknown])[-size]
        tied = self.scores == lowest  # of which the first `size` candidates take only a part
        part = (size - np.sum(self.scores[self.table.unknown] > lowest)) / tied[
            self.table.unknown
        ].sum()
        passed = np.sum(((self.scores > lowest) + part * tied)[self.table.labelled])

        def among(wrong_marks: float) -> np.ndarray:
            right, hidden = marks - wrong_marks, max(self._hidden(wrong_marks), 1)
            share = wilson(min(passed / right, 1), WORTH / (1 / right + 1 / hidden))
            return np.minimum(hidden * np.array(share), size)

        (value, low, _), (*_, high) = among(0), among(self.most_wrong)
        return IntervalEstimate(float(value), float(low), float(high))
