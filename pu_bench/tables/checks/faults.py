"""Run every check, and let the estimate claim no more than they allow."""

from collections.abc import Sequence
from dataclasses import replace

from pu_bench.arrays import Mask
from pu_bench.columns.messages import Caution
from pu_bench.correction.rates import NoiseEstimate
from pu_bench.tables.checks.clusters import clustered_marks
from pu_bench.tables.checks.copies import repeated_marks
from pu_bench.tables.checks.edges import at_the_edge
from pu_bench.tables.checks.evidence import Evidence
from pu_bench.tables.checks.few_marks import few_marks
from pu_bench.tables.checks.leaks import leaks
from pu_bench.tables.checks.uneven import uneven_marks

# Kinds of warning under which no count is given, since the scores themselves mislead.
WITHHOLDING = {"leak", "repeated_marks", "clustered_marks"}
# Nothing is known of the positives that were not counted.
NO_UPPER_END = {"all_marked", "uneven_marks", "mostly_wrong", "mostly_positive"}
# The rows that look positive may be far more than those that are.
NO_LOWER_END = {"few_marks", "mostly_wrong", "mostly_positive"}


def find_faults(evidence: Evidence) -> list[Caution]:
    """Most serious first."""
    grave = [*leaks(evidence), *repeated_marks(evidence), *clustered_marks(evidence)]
    # A grave fault pushes the estimate to an edge, and a second warning would blame the wrong cause.
    doubts = [] if grave else at_the_edge(evidence) or uneven_marks(evidence)
    return [*grave, *few_marks(evidence), *doubts]


def guarded(estimate: NoiseEstimate, cautions: Sequence[Caution], s: Mask) -> NoiseEstimate | None:
    """The estimate, with wider intervals if it is doubtful, or None if it means nothing.

    It is pooled over all rows, as `Evidence.estimate` is. A prior that the user gave keeps no interval.
    """
    kinds = {caution.kind for caution in cautions}
    if kinds & WITHHOLDING:
        return None
    if not kinds & (NO_UPPER_END | NO_LOWER_END):
        return estimate
    priors, rates = estimate.prior_interval, estimate.noise_rate_interval
    if kinds & NO_LOWER_END:
        rates = 0.0, max(rates[1], 0.5)
    if priors:
        low, high = priors
        if kinds & NO_LOWER_END:  # down to the right marks alone
            low = min(low, float(s.mean()) * (1 - rates[1]))
            high = max(high, min(2 * estimate.prior, 1.0))
        priors = low, 1.0 if kinds & NO_UPPER_END else high
    return replace(estimate, prior_interval=priors, noise_rate_interval=rates)
