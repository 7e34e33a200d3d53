"""What a study hands to the page."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pu_bench.report.tables import Table


@dataclass(frozen=True)
class Section:
    title: str
    findings: list[str]  # computed from the runs
    method: str
    figures: dict[str, str]  # captions, by the name of the file that the study has written
    tables: dict[str, Table]  # by file name


@dataclass(frozen=True)
class Study:
    present: Callable[[pd.DataFrame, Path], Section] | None
    axes: tuple[str, ...] = ("method",)
    runs_with_curves: Callable[[pd.DataFrame], list[str]] = lambda runs: []
