"""Mean ranks and mean scores, with intervals that resample data sets and seeds."""

import numpy as np
import pandas as pd

from pu_bench.metrics import Metric
from pu_bench.report.runs import column, problem_keys
from pu_bench.report.significance import rounded
from pu_bench.report.statistics import as_metric, measured
from pu_bench.seeds import stream

RESAMPLES = 2000


def scores(runs: pd.DataFrame, metric: Metric | str) -> pd.DataFrame:
    """A row for each problem, and a column for each method, with NaN where no run finished."""
    scored = runs.assign(score=rounded(measured(runs, metric).astype(float)))
    return scored.groupby([*problem_keys(runs), "method"])["score"].mean().unstack()


def contested_scores(runs: pd.DataFrame, metric: Metric | str) -> pd.DataFrame:
    """The `scores` of `comparable` runs, signed so that higher is better, with failures last.

    It keeps the problems that have the metric. Where positives are rare, to call none is accurate.
    So such a run's accuracy counts as 0.
    """
    metric = as_metric(metric)
    found = metric.sign * scores(runs, metric)
    if metric.name == "accuracy":
        found = found.mask(_any(runs, column(runs, "test/predicted_positive").isin([0, 1])), 0)
    return found.mask(_any(runs, runs["status"] == "failed"), -np.inf).dropna()


def tested_scores(runs: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """The same to average: a failure has a share of 0, or else the worst value that any run has."""
    found = contested_scores(runs, metric)
    return found.clip(lower=0 if metric.is_share else found[found > -np.inf].min(axis=None))


def _any(runs: pd.DataFrame, chosen: pd.Series) -> pd.DataFrame:
    """Laid out as `scores` are: whether any of the runs is chosen."""
    keys = [runs[key] for key in (*problem_keys(runs), "method")]
    return chosen.groupby(keys).any().unstack(fill_value=False)


def all_negative(runs: pd.DataFrame, metric: Metric | str) -> pd.Series:
    """For each problem, the score of calling every row negative. It is NaN for a user's metric."""
    share = column(runs, "test/positive_share").fillna(column(runs, "data/positive_share"))
    share = share.astype(float).groupby([runs[key] for key in problem_keys(runs)]).mean()
    metric = as_metric(metric)
    fixed = {
        "accuracy": 1 - share,
        "balanced_accuracy": 0.5,
        "roc_auc": 0.5,
        "brier": share,
        "ece": share,
    }
    fixed |= dict.fromkeys(("precision", "recall", "f1"), 0.0)
    value = fixed.get(metric.name, share if metric.is_share else np.nan)
    return pd.Series(value, share.index) * (100 if metric.is_share else 1)


def by_seed(values: pd.DataFrame) -> pd.DataFrame:
    """From a row for each problem to one for each data set and seed, whose runs share a split."""
    return values.groupby(["dataset", "seed"]).mean(skipna=False)


def by_dataset(values: pd.DataFrame) -> pd.DataFrame:
    """From a row for each problem to one for each data set. A gap leaves no mean."""
    return by_seed(values).groupby("dataset").mean(skipna=False)


def resampled_weights(seeds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bootstrap weights: data sets are drawn with replacement, then seeds within each draw.

    `seeds` counts each data set's seeds. The result has the shape (RESAMPLES, seeds.sum()), and each
    row sums to 1.
    """
    drawn = rng.multinomial(len(seeds), np.full(len(seeds), 1 / len(seeds)), RESAMPLES)
    weights = [
        rng.multinomial(times * count, np.full(count, 1 / count)) / count
        for times, count in zip(drawn.T, seeds, strict=True)
    ]
    return np.hstack(weights) / len(seeds)


def means_with_intervals(values: pd.DataFrame) -> pd.DataFrame:
    """For each column of a table by problem, its `mean` and the `low` and `high` of a 95% interval.

    Data sets weigh the same. One seed of one data set gives no interval.
    """
    units = by_seed(values)
    low = high = np.nan
    if len(units) > 1:
        seeds = units.groupby("dataset").size().to_numpy()
        draws = resampled_weights(seeds, stream(0, "bootstrap")) @ units.to_numpy(float)
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return pd.DataFrame({"mean": by_dataset(values).mean(skipna=False), "low": low, "high": high})


def mean_ranks(runs: pd.DataFrame, metric: Metric | str = "accuracy") -> pd.DataFrame:
    """The mean `rank` of `comparable` runs by method, best first, with its interval and `place`."""
    ranks = contested_scores(runs, metric).rank(axis=1, ascending=False)
    board = means_with_intervals(ranks).rename(columns={"mean": "rank"}).dropna(subset="rank")
    board["place"] = board["rank"].round(8).rank(method="min")
    return board.sort_values("place", kind="stable")
