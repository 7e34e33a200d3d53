"""The table of runs that every report reads, and what can be counted in it.

It has a row for each *cell*: one combination of data set, labelling, noise, method, prior and seed that an
experiment asks for. A *run* is the recorded result of training a cell. The columns are:

- a config key: its value in this cell, as in `dataset`, `noise.rate` or `method.tau`
- `cell`: the hash of the settings that affect the result
- `part`: "grid", or the name of one of the experiment's further grids
- `status`: "finished"; "failed"; "missing", which is never run; or "outdated", which
  is run on an older content of its data file, or measured by another version of a metric
- `sees_true_labels`: whether true labels reached the method, or a prior or noise rate from them
- `warnings`: a comma-joined subset of the keys of `WARNINGS`; empty or absent if none
- `imported`: the name of the export that the run came from; empty or absent if trained here
- `edited_metric`: the metric that makes it outdated; may be absent
- `lacks`: the metrics that were asked for, and of which a finished run has no value; may be absent
- `is_own`: whether the method or its loss is the user's; may be absent
- `criterion`: the metric by which it is tuned, if not the usual criterion; may be absent
- `is_network`: whether the method is a neural network; may be absent
- `risk_by_epoch`: the training risk's history, for the runs whose curves a study draws
- a metric: under its MLflow name, as in `test/accuracy`; only a finished run has any
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

# The words for each, after a count.
UNFINISHED = {"failed": "failed", "missing": "not run", "outdated": "outdated"}
WARNINGS = {
    "ranks_backwards": "ranking backwards",
    "too_few_positives": "calling too few rows positive",
}
FAULTS = {
    "one_class": "A one-class run gives every test row the same prediction.",
    "ranks_backwards": "A run that ranks backwards scores its labelled rows below the rest.",
    "too_few_positives": "A run calls too few rows positive if their share is far below the prior.",
}


def is_of_the_problem(key: str) -> bool:
    """Whether a config key decides the rows and their labels, and not how they are learnt from."""
    group = key.partition(".")[0]
    is_of_rows = group in ("dataset", "labeling", "noise", "seed", "split")
    return is_of_rows and key not in ("dataset.preprocess", "labeling.checked")


def problem_keys(runs: pd.DataFrame) -> list[str]:
    """The columns in which runs must agree to have the same rows and labels, and so be compared."""
    usual = ["dataset", "seed", "noise.rate"]
    others = (key for key in runs if key not in usual and is_of_the_problem(key))
    return [*usual, *(key for key in others if runs[key].nunique() > 1)]


def count_once(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Drop the repeats of a cell, as `seed=0,0,1` makes, which would pass for further evidence.

    A cell keeps one row for each value of `keys`, since a method that ignores the prior has a
    place under every prior.
    """
    return runs.drop_duplicates(["cell", *keys], ignore_index=True)


def where(runs: pd.DataFrame, conditions: Mapping[str, Any]) -> pd.DataFrame:
    """The rows whose columns have the given value, or one of the values in a list."""
    chosen = np.ones(len(runs), bool)
    for name, value in conditions.items():
        chosen &= column(runs, name).isin(value if isinstance(value, list) else [value]).to_numpy()
    return runs[chosen]


def column(runs: pd.DataFrame, name: str) -> pd.Series:
    """A metric's or a key's column, which is absent from the table when no run has it."""
    return runs[name] if name in runs else pd.Series(np.nan, runs.index)


def percent(runs: pd.DataFrame, metric: str) -> pd.Series:
    """A test metric by its short name, or any metric by its MLflow name, in percent."""
    return 100 * column(runs, metric if "/" in metric else f"test/{metric}")


def attempted(runs: pd.DataFrame) -> pd.Series:
    """Which rows say something of their method. A failure does; a missing or outdated run does not."""
    return runs["status"].isin(["finished", "failed"])


def is_imported(runs: pd.DataFrame) -> pd.Series:
    """Which rows came from an export, and were not trained here."""
    files = column(runs, "imported")
    return files.notna() & files.ne("")


def has_own_labels(runs: pd.DataFrame) -> bool:
    """Whether all runs train on their data's own labels, under which `noise.rate` is 0 but η is not."""
    return set(column(runs, "noise")) == {"observed"}


def is_past_the_limit(runs: pd.DataFrame) -> pd.Series:
    """Which rows have η ≥ 1 − π, so that their labelled set is no richer in positives than the rest.

    η is the true share of wrong labels, which hiding labels leaves at 0. The answer is one for a
    data set, noise and rate, since a failed run has no numbers and seeds differ by rounding.
    """
    asked = runs["noise.rate"].where(runs["noise"] != "hide", 0)
    wrong = column(runs, "noise/wrong").fillna(asked)
    prior = column(runs, "prior/true").fillna(column(runs, "data/positive_share"))
    past = (wrong + prior).astype(float).round(8) >= 1
    return past.groupby([runs["dataset"], runs["noise"], runs["noise.rate"]]).transform("any")


@dataclass(frozen=True)
class Tally:
    """What a reader must know before trusting the mean of some runs."""

    finished: int
    unfinished: dict[str, int]  # by status, for those that occur
    one_class: int  # runs that give every test row the same class
    warnings: dict[str, int]  # by kind, for those that occur
    sees_true_labels: bool

    @classmethod
    def of(cls, runs: pd.DataFrame) -> "Tally":
        return cls._of_rows(_tallied(runs))

    @classmethod
    def of_groups(cls, runs: pd.DataFrame, by: Sequence[str]) -> dict[tuple[Any, ...], "Tally"]:
        """By the values of `by`, in the order of `groupby(sort=False)`, which is slow for thousands."""
        runs, groups = runs.dropna(subset=list(by)), defaultdict(list)
        for row, *key in zip(_tallied(runs), *(runs[name] for name in by), strict=True):
            groups[tuple(key)].append(row)
        return {key: cls._of_rows(rows) for key, rows in groups.items()}

    @classmethod
    def _of_rows(cls, rows: Sequence[tuple[Any, ...]]) -> "Tally":
        statuses = [status for status, *_ in rows]
        warned = [
            kind
            for status, kinds, *_ in rows
            if status == "finished" and isinstance(kinds, str)
            for kind in kinds.split(",")
        ]
        return cls(
            statuses.count("finished"),
            {status: statuses.count(status) for status in UNFINISHED if status in statuses},
            sum(share in (0, 1) for _, _, share, _ in rows),
            {kind: warned.count(kind) for kind in WARNINGS if kind in warned},
            any(sees is True for *_, sees in rows),
        )

    @property
    def problems(self) -> list[str]:
        """As in "2 one-class" and "1 failed"."""
        counts = {"one-class": self.one_class}
        counts |= {WARNINGS[kind]: count for kind, count in self.warnings.items()}
        counts |= {UNFINISHED[status]: count for status, count in self.unfinished.items()}
        return [f"{count} {words}" for words, count in counts.items() if count]

    @property
    def meanings(self) -> list[str]:
        """A sentence on each kind of fault that occurs."""
        counts = {"one_class": self.one_class, **self.warnings}
        return [FAULTS[kind] for kind, count in counts.items() if count]

    @property
    def note(self) -> str:
        """The text of a table's Note column."""
        sees = ["sees true labels"] if self.sees_true_labels else []
        return ", ".join(self.problems + sees)


def _tallied(runs: pd.DataFrame) -> list[tuple[Any, ...]]:
    names = ("status", "warnings", "test/predicted_positive", "sees_true_labels")
    return list(zip(*(column(runs, name).tolist() for name in names), strict=True))
