"""What the checks are given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import Scenario
from pu_bench.correction.folds import row_patterns


@dataclass(frozen=True)
class Evidence:
    """A table, and what cross-validation made of it. Every array covers all rows."""

    values: pd.DataFrame  # typed: float, datetime, category or str
    X: Matrix
    sources: np.ndarray  # for each feature, its column's position in `values`
    s: Mask
    scores: Scores  # held out, from the best method
    groups: np.ndarray  # rows that shared a fold
    folds: np.ndarray
    sample: Mask  # few enough rows for slow work, with enough of each kind
    has_signal: bool
    leaking: list[str]  # columns that find the marks alone
    scenario: Scenario
    seed: int

    @cached_property
    def sampled(self) -> pd.DataFrame:
        """The values of the sample's rows."""
        return self.values if self.sample.all() else self.values[self.sample]

    @cached_property
    def top(self) -> tuple[int, int]:
        """How many rows score as high as the best third of the marks, and how many are marked."""
        rows = self.scores >= np.quantile(self.scores[self.s], 2 / 3)
        return int(rows.sum()), int(self.s[rows].sum())

    @cached_property
    def patterns(self) -> np.ndarray:
        """A number for each row, counted from 0, which equal rows share."""
        return row_patterns(self.values)
