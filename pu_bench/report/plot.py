"""The numbers behind a sweep's plot. `templates/plot.js` only places them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pu_bench.metrics import ALWAYS, Metric
from pu_bench.report.colours import SPARE, colours_of
from pu_bench.report.runs import Tally
from pu_bench.report.study import Plot
from pu_bench.report.wording import heading_of


def plot_of(runs: pd.DataFrame, keys: Sequence[str], first: Sequence[Metric] = ()) -> Plot:
    """A point for each row of the sweep's summary, with every metric's mean over the seeds.

    Parameters
    ----------
    runs : DataFrame
        The sweep's cells, with the values of `keys` as text.
    keys : sequence of str
        The swept keys, bar the seed.
    first : sequence of Metric
        The metrics to list first. The plot opens on the first of them.

    Returns
    -------
    Plot

    Examples
    --------
    >>> runs = pd.DataFrame({"method": "nnpu", "test/accuracy": [0.7, 0.8, 0.9], "part": "grid"})
    >>> runs = runs.assign(status="finished", sees_true_labels=False)
    >>> plot_of(runs, ["method"]).data["metrics"]
    [{'name': 'test/accuracy', 'label': 'Accuracy (%)', 'mean': [80.0], 'std': [10.0], 'n': [3]}]
    """
    groups = runs.groupby(list(keys), sort=False)
    points = []
    for values, counts in Tally.of_groups(runs, keys).items():
        points.append(
            {
                "values": dict(zip(keys, values, strict=True)),
                "problems": ", ".join(counts.problems),
                "seesTrueLabels": counts.sees_true_labels,
            }
        )
    known = {f"test/{metric.name}": metric for metric in (*first, *ALWAYS.values())}
    usual = {k: f"{heading_of(m)} (%)" if m.is_share else heading_of(m) for k, m in known.items()}
    others = sorted(name for name in runs if "/" in name and name not in [*usual, *keys])
    names = [name for name in [*usual, *others] if name in runs and runs[name].notna().any()]
    metrics = []
    for name in names:
        by_point = (
            runs[name].astype(float) * (100 if name in known and known[name].is_share else 1)
        ).groupby(groups.ngroup())
        spread = {"mean": _listed(by_point.mean()), "std": _listed(by_point.std())}
        metrics.append(
            {"name": name, "label": usual.get(name, name), **spread, "n": by_point.count().tolist()}
        )
    named = colours_of(runs["method"].map(str))
    if len(named) == 1:  # a lone line has no name
        named[""] = next(iter(named.values()))
    colours = {"named": named, "spare": SPARE}
    described = [describe_key(runs, key) for key in keys]
    return Plot({"keys": described, "points": points, "metrics": metrics, "colours": colours})


def _listed(values: pd.Series) -> list[float | None]:
    return [float(f"{value:.8g}") if np.isfinite(value) else None for value in values]


def describe_key(runs: pd.DataFrame, key: str) -> dict[str, Any]:
    """A key's values in the order of its axis, and the scales that suit them, best first."""
    texts = pd.Series(runs[key].unique())
    numbers = pd.to_numeric(texts, errors="coerce").sort_values(kind="stable")
    is_numeric = bool(np.isfinite(numbers).all() and numbers.is_unique)
    in_grid = runs.loc[runs["part"] == "grid", key].unique()
    return {
        "name": key,
        "values": texts[numbers.index].tolist(),
        "scales": scales(numbers.to_numpy(float)) if is_numeric else [],
        # A key that only an experiment's further grids vary starts at the main grid's value.
        "only": in_grid[0] if len(in_grid) == 1 < len(texts) else None,
    }


def scales(numbers: np.ndarray) -> list[str]:
    """The scales that can show some rising numbers, with the one that spaces them best first.

    >>> scales(np.array([0.001, 0.01, 0.1])), scales(np.array([0, 0.2, 0.4]))
    (['log', 'linear', 'even steps'], ['linear', 'even steps'])
    """
    possible = ["linear", "log", "even steps"] if numbers[0] > 0 else ["linear", "even steps"]
    positive = numbers[numbers > 0]
    if len(positive) < 2 or positive[-1] < 10 * positive[0] or numbers[0] < 0:
        return possible
    widest_step = [np.diff(x).max() / np.ptp(x) for x in (np.log(positive), positive)]
    # Zero has no place on a log axis, so weight_decay=0,1e-4,1e-2 gets even steps.
    best = possible[1] if widest_step[0] <= widest_step[1] else "linear"
    return sorted(possible, key=lambda scale: scale != best)
