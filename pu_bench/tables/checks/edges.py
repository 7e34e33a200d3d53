"""Estimates at the edge of their range, where the data has stopped informing them."""

import numpy as np

from pu_bench.columns.messages import Caution, setting
from pu_bench.correction.rates import NoiseEstimate
from pu_bench.tables.checks.evidence import Evidence

NEARLY_ALL = 0.85
FEWEST_TOP = 30  # rows, for their marked share to mean something
MOST_WRONG = 0.8  # of its limit, at which negatives are marked as often as positives
MOST_POSITIVE = 0.9


def at_the_edge(evidence: Evidence) -> list[Caution]:
    estimate = evidence.estimate
    if estimate is None:
        return []
    if estimate.prior >= MOST_POSITIVE:
        text = (
            f"About {estimate.prior:.0%} of the rows look like the marks, so there are too few "
            "plain negatives to compare them with, and the estimates may be far off. Add rows that "
            f"are unlike the marks, or give the share of positives with {setting('prior')}."
        )
        return [Caution("mostly_positive", text)]
    if estimate.noise_rate >= MOST_WRONG * (1 - estimate.prior):
        text = (
            "Rows that look negative are marked nearly as often as rows that look positive, which "
            f"would make {estimate.noise_rate:.0%} of the marks wrong. More likely the columns miss "
            "what sets most positives apart: add columns that do, and check some marks by hand."
        )
        return [Caution("mostly_wrong", text)]
    if evidence.scenario == "case_control":
        return _unlike_the_background(evidence)
    return _all_marked(evidence, estimate)


def _all_marked(evidence: Evidence, estimate: NoiseEstimate) -> list[Caution]:
    rows, marked = evidence.top
    estimated = evidence.s.mean() * (1 - estimate.noise_rate) / estimate.prior
    # The estimate takes one chance of a mark for all positives. The top rows show if some have more.
    is_full = rows >= FEWEST_TOP and marked >= NEARLY_ALL * rows + np.sqrt(rows) / 3
    if estimated < NEARLY_ALL and not is_full:
        return []
    text = (
        f"Nearly every row like the marks is already marked ({marked:,} of the {rows:,} that score "
        "highest). Either few positives are left to find, or the marks are not a random sample of "
        "the positives, and those unlike them are neither counted nor ranked high. To tell which, "
        "check some unmarked rows picked at random, low scores included."
    )
    return [Caution("all_marked", text)]


def _unlike_the_background(evidence: Evidence) -> list[Caution]:
    """Marks may outnumber the background's positives by any factor, so long as it has some."""
    rows, marked = evidence.top
    if rows - marked > max(2, rows / 100) or marked < NEARLY_ALL * rows:
        return []
    text = (
        f"Almost no background row is like the marks ({rows - marked:,} of the {rows:,} rows that "
        "score highest), so the two may have been collected differently, and positives unlike the "
        "marks are not counted. Draw a larger background, from the same places and times as the marks."
    )
    return [Caution("all_marked", text)]
