"""Checks before conclusions: the faults of a table that would make its estimates mislead."""

from pu_bench.tables.checks.evidence import Evidence
from pu_bench.tables.checks.faults import WITHHOLDING, find_faults, guarded

__all__ = ["WITHHOLDING", "Evidence", "find_faults", "guarded"]
