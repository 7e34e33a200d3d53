"""Marks that were stacked on a table that already held them, and so count twice."""

import numpy as np

from pu_bench.columns.messages import Caution, setting
from pu_bench.tables.checks.evidence import Evidence

LEAST_SHARE = 0.25  # of the marks
FEWEST = 8  # repeats beyond those that chance gives
TIMES_CHANCE = 10


def repeated_marks(evidence: Evidence) -> list[Caution]:
    if evidence.scenario == "case_control":  # a background may rightly hold the marked cases
        return []
    s, patterns = evidence.s, evidence.patterns
    others = np.bincount(patterns, ~s)[patterns] - ~s  # unmarked rows equal to this one
    marks, repeated = int(s.sum()), int(np.count_nonzero(others[s]))
    if repeated < LEAST_SHARE * marks:
        return []
    # Where equal rows are just common, unmarked rows that look like the marks have them as often,
    # and the marks have more of them than one unmarked repeat.
    alike = ~s & (evidence.scores >= np.quantile(evidence.scores[s], 0.25))
    further = np.bincount(patterns)[patterns[s]] - np.minimum(others[s], 1) > 1
    by_chance = marks * max(np.mean(others[alike if alike.any() else ~s] > 0), further.mean())
    nearly_all = TIMES_CHANCE * (marks - repeated) <= marks - by_chance
    if repeated - by_chance < FEWEST or not (nearly_all or repeated >= TIMES_CHANCE * by_chance):
        return []
    text = (
        f"{repeated:,} of the {marks:,} marks are also in the table as an unmarked row, a copy in "
        "every column that is learnt from, so they count twice and come back as candidates. Drop "
        "the unmarked repeats, or fit the table without the added rows and give those with "
        f"{setting('positives')}."
    )
    return [Caution("repeated_marks", text)]
