"""Too few marks to estimate from."""

import numpy as np

from pu_bench.columns.messages import Caution
from pu_bench.tables.checks.evidence import Evidence

FEWEST = 30
ENOUGH, WIDEST = 60, 2.5  # under ENOUGH marks, the prior's interval may span this ratio at most
ROWS_PER_CASE = 10


def few_marks(evidence: Evidence) -> list[Caution]:
    s, estimate = evidence.s, evidence.estimate
    marks, unmarked = np.bincount(evidence.groups, s), np.bincount(evidence.groups, ~s)
    # A group counts once, unless it is large and mixed, as a block of the map is.
    cases = np.minimum(marks, 1 + unmarked // ROWS_PER_CASE).sum()
    interval = estimate and estimate.prior_interval
    is_vague = bool(interval and interval[1] > WIDEST * interval[0])
    if cases >= (ENOUGH if is_vague else FEWEST):
        return []
    groups = np.count_nonzero(marks)
    counted = (
        f"There are only {groups} marks"
        if groups == s.sum()
        else f"The {s.sum():,} marks come from only {groups} groups of related rows"
    )
    text = (
        f"{counted}, which is too few to count the positives by: the estimates may be off several "
        "times over, and the ranking is rough. Check more rows, mark those that are positive, and "
        "fit again; aim for 100 separate cases."
    )
    return [Caution("few_marks", text)]
