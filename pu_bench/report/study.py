"""What a study is: a function from an experiment's runs to the content of a page.

A study only says what to show. `page` saves its files, and `templates/study.html` says how it looks.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pu_bench.metrics import ALWAYS, Metric
from pu_bench.report.figures import Chart
from pu_bench.report.runs import count_once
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
class Asked:
    """What the experiment and the command ask a report to show.

    Attributes
    ----------
    name : str
        The experiment's name, or "" for a plain sweep.
    axes : tuple of str
        The swept keys, bar the seed. Each is a column of the runs.
    metrics : tuple of Metric
        Those that `metrics=` lists.
    rank_by : Metric
        The one that `rank_by=` names, or accuracy.
    baseline : str, number or None
        The swept value that `baseline=` names.
    overrides : tuple of str
        How the runs depart from the experiment's file.

    Examples
    --------
    >>> Asked("mine").file("versus"), Asked("mine").rank_by.higher_is_better
    ('mine_versus', True)
    """

    name: str = ""
    axes: tuple[str, ...] = ()
    metrics: tuple[Metric, ...] = ()
    rank_by: Metric = ALWAYS["accuracy"]
    baseline: str | float | None = None
    overrides: tuple[str, ...] = ()

    def file(self, name: str) -> str:
        """A name for a table or a figure, which no other experiment's has."""
        return f"{self.name}_{name}" if self.name else name

    def shown(self, usual: Sequence[str]) -> list[Metric]:
        """The `usual` metrics, and then the others that were asked for."""
        return list(dict.fromkeys([*(ALWAYS[name] for name in usual), *self.metrics, self.rank_by]))


@dataclass(frozen=True)
class Study:
    """The report of one experiment.

    Attributes
    ----------
    present : callable
        Takes the table `runs`, and if it likes `asked`, by name. It returns a `Page`.
    axes : tuple of str or None, default=None
        The swept keys that it can show, besides `dataset` and `noise.rate`; None is any. A sweep of
        another is refused, but for `labeling`, each of whose values then gets a page of its own.
    runs_with_curves : callable, default=no runs
        Takes the table of runs, and returns the `run_id` of those whose `risk_by_epoch` it draws.
        A history is slow to read, so the caller fills in only these.
    runs_file : str, default="{name}_runs.csv"
        The file that lists its runs.
    views : callable, default=none
        Takes the table of runs, and returns the views that show its tables in MLflow's UI.
    part_axes : tuple of str, default=()
        The keys that only its further parts sweep. A cell keeps a row for each of their values.
    takes_rivals : bool, default=False
        Whether methods that the command names are set among the imported runs of all the others.
    overview : callable or None, default=None
        Takes the report's folder, once the study's files are in it, and returns the `Page` that is
        written as `tracks.html`. It can compare several experiments that have this study.

    Examples
    --------
    >>> study = Study(lambda runs: Page("Size", [f"There are {len(runs)} runs."], []))
    >>> study.present(pd.DataFrame({"seed": [0, 1]})).findings
    ['There are 2 runs.']
    """

    present: Callable[..., Page]
    axes: tuple[str, ...] | None = None
    runs_with_curves: Callable[[pd.DataFrame], list[str]] = lambda runs: []
    runs_file: str = "{name}_runs.csv"
    views: Callable[[pd.DataFrame], list[View]] = lambda runs: []
    part_axes: tuple[str, ...] = ()
    takes_rivals: bool = False
    overview: Callable[[Path], Page] | None = None

    def rows(self, runs: pd.DataFrame, asked: Asked) -> pd.DataFrame:
        """The runs, with each cell once for each place that it has on the page."""
        keys = [*(asked.axes if self.axes is None else self.axes), *self.part_axes]
        return count_once(runs, ["part", *(key for key in keys if key in runs)])
