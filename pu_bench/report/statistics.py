"""Means over seeds, and differences paired by seed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from pu_bench.metrics import ALWAYS, BUILT_IN, Metric
from pu_bench.report.runs import Tally, attempted, column, percent, problem_keys

USUAL_METRICS = ("accuracy", "f1", "roc_auc", "pr_auc")
METRICS = {name: metric.heading for name, metric in ALWAYS.items()}
# The metrics that hold a run's estimate of π or η, and the truth.
ESTIMATED = {"prior": ("prior/used", "prior/true"), "noise": ("noise/estimated", "noise/wrong")}


@dataclass(frozen=True)
class Estimate:
    """A mean over n seeds with its 95% t interval. One seed gives no interval."""

    mean: float
    low: float
    high: float
    n: int

    @classmethod
    def of(cls, values: pd.Series, alpha: float = 0.05) -> "Estimate":
        n, mean = int(values.count()), float(values.mean())
        half = stats.t.ppf(1 - alpha / 2, n - 1) * values.sem() if n > 1 else np.nan
        return cls(mean, mean - half, mean + half, n)

    def choose(self, above: str, below: str, unclear: str) -> str:
        """The words that suit the interval: wholly above zero, wholly below it, or neither."""
        return above if self.low > 0 else below if self.high < 0 else unclear

    def columns(self, prefix: str) -> dict[str, float]:
        """Its fields under the names that a CSV file gives them, as in `gap_low`."""
        return {f"{prefix}_{field}": value for field, value in vars(self).items()}


def as_metric(metric: Metric | str) -> Metric:
    """A name stands for a built-in metric, or for any share by its MLflow name."""
    if isinstance(metric, Metric):
        return metric
    return BUILT_IN.get(metric) or Metric(metric, metric, is_share="/" in metric)


def measured(runs: pd.DataFrame, metric: Metric | str) -> pd.Series:
    """Each run's value of a metric as tables show it, which for a share is in percent.

    Examples
    --------
    >>> runs = pd.DataFrame({"test/accuracy": [0.5], "test/brier": [0.25]})
    >>> measured(runs, "accuracy").tolist(), measured(runs, "brier").tolist()
    ([50.0], [0.25])
    """
    metric = as_metric(metric)
    return percent(runs, metric.name) if metric.is_share else column(runs, f"test/{metric.name}")


def error_in(runs: pd.DataFrame, name: str) -> pd.Series:
    """Each run's estimate of the "prior" or the "noise", less the truth."""
    estimate, truth = ESTIMATED[name]
    return column(runs, estimate) - column(runs, truth)


def is_covered(runs: pd.DataFrame, name: str) -> pd.Series:
    """1 where a run's interval for it holds the truth, 0 where it does not, and NaN without either."""
    low, high = column(runs, f"{name}/low"), column(runs, f"{name}/high")
    truth = column(runs, ESTIMATED[name][1])
    return truth.between(low, high).astype(float).where(low.notna() & truth.notna())


def mean_and_std(values: pd.Series, metric: str) -> dict[str, float]:
    """The two columns that a summary has for a metric."""
    return {f"{metric}_mean": values.mean(), f"{metric}_std": values.std()}


def summarise(
    runs: pd.DataFrame, by: Sequence[str], metrics: Sequence[Metric | str]
) -> pd.DataFrame:
    """For each group, the mean and sample standard deviation of its finished runs, n and a note."""
    tallies = Tally.of_groups(runs, by)
    summary = pd.DataFrame(list(tallies), columns=list(by))
    for metric in metrics:
        groups = measured(runs, metric).astype(float).groupby([runs[key] for key in by], sort=False)
        summary[f"{as_metric(metric).name}_mean"] = groups.mean().to_numpy()
        summary[f"{as_metric(metric).name}_std"] = groups.std().to_numpy()
    counts = tallies.values()
    return summary.assign(n=[each.finished for each in counts], note=[each.note for each in counts])


def by_seed(runs: pd.DataFrame, metric: str = "accuracy") -> pd.Series:
    """Each seed's mean in percent, which is NaN unless all its runs finished."""
    return percent(runs, metric).groupby(runs["seed"]).mean(skipna=False)


def complete_means(runs: pd.DataFrame, by: str, metric: str) -> pd.Series:
    """The mean of each group that finished all problems that any group attempted.

    Any other group's mean would be over other data.
    """
    runs = runs[attempted(runs).groupby([runs[key] for key in problem_keys(runs)]).transform("any")]
    return percent(runs, metric).groupby(runs[by], sort=False).mean(skipna=False).dropna()


def paired_difference(
    first: pd.DataFrame,
    second: pd.DataFrame,
    match: Sequence[str] = (),
    metric: Metric | str = "accuracy",
) -> Estimate:
    """`first` minus `second`, as `measured`, over the seeds.

    Runs pair up by seed and the `match` columns. A seed's differences are averaged first, since
    its runs share a split and are not independent. A seed counts only if all its runs finished.
    """
    left, right = (_means(runs, metric, ["seed", *match]) for runs in (first, second))
    by_seed = defaultdict(list)
    for key in sorted(left.keys() | right.keys()):
        by_seed[key[0]].append(left.get(key, np.nan) - right.get(key, np.nan))
    return Estimate.of(pd.Series([np.mean(gaps) for gaps in by_seed.values()], dtype=float))


def _means(
    runs: pd.DataFrame, metric: Metric | str, keys: list[str]
) -> dict[tuple[Any, ...], float]:
    """Each group's mean. A sweep asks for thousands, on which groupby would take seconds."""
    values = defaultdict(list)
    for value, *key in zip(measured(runs, metric), *(runs[key] for key in keys), strict=True):
        values[tuple(key)].append(value)
    return {key: sum(group) / len(group) for key, group in values.items()}
