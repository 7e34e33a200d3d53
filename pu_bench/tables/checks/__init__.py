"""Checks for the faults of a table that make its ranking look better than it is."""

from pu_bench.columns.messages import Caution
from pu_bench.tables.checks.clusters import clustered_marks
from pu_bench.tables.checks.copies import repeated_marks
from pu_bench.tables.checks.evidence import Evidence
from pu_bench.tables.checks.leaks import leaks

__all__ = ["Evidence", "find_faults"]


def find_faults(evidence: Evidence) -> list[Caution]:
    """Most serious first."""
    return [*leaks(evidence), *repeated_marks(evidence), *clustered_marks(evidence)]
