"""The report's part for each experiment other than the paper's."""

from pu_bench.report.studies.registry import STUDIES, write_study

__all__ = ["STUDIES", "write_study"]
