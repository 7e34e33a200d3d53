"""Mean ranks and mean scores, with intervals that resample data sets and seeds."""

import numpy as np
import pandas as pd

from pu_bench.report.runs import column, percent
from pu_bench.report.statistics import PROBLEM
from pu_bench.seeds import stream

MEASURES = {"accuracy": "accuracy", "roc_auc": "ROC-AUC", "pr_auc": "average precision"}
RESAMPLES = 2000
NO_RESULT = -1  # below every score


def scores(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """In percent: a row for each problem, a column for each method, NaN where no run finished."""
    scored = runs.assign(score=percent(runs, metric).astype(float).round(8))
    return scored.groupby([*PROBLEM, "method"])["score"].mean().unstack()


def contested_scores(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The `scores` of `comparable` runs, with failures last, on the problems that have the metric.

    Where positives are rare, to call none is accurate. So such a run's accuracy counts as 0.
    """
    found = scores(runs, metric)
    if metric == "accuracy":
        found = found.mask(_any(runs, column(runs, "test/predicted_positive").isin([0, 1])), 0)
    return found.mask(_any(runs, runs["status"] == "failed"), NO_RESULT).dropna()


def _any(runs: pd.DataFrame, chosen: pd.Series) -> pd.DataFrame:
    """Laid out as `scores` are: whether any of the runs is chosen."""
    return (
        chosen.groupby([runs[key] for key in (*PROBLEM, "method")]).any().unstack(fill_value=False)
    )


def all_negative(runs: pd.DataFrame) -> pd.DataFrame:
    """For each problem, the scores in percent of calling every row negative."""
    share = column(runs, "test/positive_share").fillna(column(runs, "data/positive_share"))
    share = 100 * share.astype(float).groupby([runs[key] for key in PROBLEM]).mean()
    return pd.DataFrame({"accuracy": 100 - share, "roc_auc": 50.0, "pr_auc": share})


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


def mean_ranks(runs: pd.DataFrame, metric: str = "accuracy") -> pd.DataFrame:
    """The mean `rank` of `comparable` runs by method, best first, with its interval and `place`."""
    ranks = contested_scores(runs, metric).rank(axis=1, ascending=False)
    board = means_with_intervals(ranks).rename(columns={"mean": "rank"}).dropna(subset="rank")
    board["place"] = board["rank"].round(8).rank(method="min")
    return board.sort_values("place", kind="stable")
