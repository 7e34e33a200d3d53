"""What a study is: a function from an experiment's runs to the content of a page.

A study only says what to show. `page` saves its files, and `templates/study.html` says how it looks.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pu_bench.report.figures import Chart
from pu_bench.report.tables import Table
from pu_bench.report.views import View


class Html(str):
    """Fixed prose with markup. It is not escaped, so nothing from the runs may go into it."""


@dataclass(frozen=True)
class DataFile:
    """Rows that are saved as the CSV file `name`, and the rest of a sentence that links to it."""

    name: str
    text: str
    rows: pd.DataFrame


@dataclass(frozen=True)
class Plot:
    """A plot whose axes the reader chooses. `plot.plot_of` makes one."""

    data: dict[str, Any]


@dataclass(frozen=True)
class Points:
    """A numbered list. Each point is a heading and a text."""

    points: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Chapter:
    """Content under a heading. One with an `anchor` is in the table of contents."""

    heading: str
    content: Sequence["Block"]
    anchor: str = ""


@dataclass(frozen=True)
class Folded:
    """Content that a reader opens by its heading."""

    heading: str
    content: Sequence["Block"]
    starts_open: bool = False


# A str is a paragraph. An empty paragraph or table is neither shown nor saved.
Block = str | Chart | Table | DataFile | Plot | Points | Chapter | Folded


@dataclass(frozen=True)
class Page:
    """A study's part of the report. Its findings are computed from the runs, and come first.

    A `verdict` in plainer words takes their place on the page, but not in the terminal.
    """

    title: str
    findings: Sequence[str]
    content: Sequence[Block]
    verdict: Sequence[Block] = ()


@dataclass(frozen=True)
class Study:
    """The report of one experiment.

    Attributes
    ----------
    present : callable
        Takes the table of runs, and returns a `Page`.
    axes : tuple of str, default=("method",)
        The swept keys that it can show, besides `dataset` and `noise.rate`. It would average over
        any other, so the caller must refuse a sweep of those.
    runs_with_curves : callable, default=no runs
        Takes the table of runs, and returns the `run_id` of those whose `risk_by_epoch` it draws.
        A history is slow to read, so the caller fills in only these.
    runs_file : str, default="{name}_runs.csv"
        The file that lists its runs.
    views : callable, default=none
        Takes the table of runs, and returns the views that show its tables in MLflow's UI.
    part_axes : tuple of str, default=()
        The keys that only its further parts sweep. A cell keeps a row for each of their values.

    Examples
    --------
    >>> study = Study(lambda runs: Page("Size", [f"There are {len(runs)} runs."], []))
    >>> study.present(pd.DataFrame({"seed": [0, 1]})).findings
    ['There are 2 runs.']
    """

    present: Callable[[pd.DataFrame], Page]
    axes: tuple[str, ...] = ("method",)
    runs_with_curves: Callable[[pd.DataFrame], list[str]] = lambda runs: []
    runs_file: str = "{name}_runs.csv"
    views: Callable[[pd.DataFrame], list[View]] = lambda runs: []
    part_axes: tuple[str, ...] = ()
