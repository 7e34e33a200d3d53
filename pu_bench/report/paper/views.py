"""The paper's tables and Figure 2, as views for MLflow's UI."""

import pandas as pd

from pu_bench.report.paper.readings import TABLE_NUMBERS, readings, title
from pu_bench.report.paper.tables import RESULT_METRICS, TAU_METRICS
from pu_bench.report.runs import where
from pu_bench.report.statistics import by_seed
from pu_bench.report.views import View, groups

SIZES = ("data/rows", "data/features", "data/positive_share")


def views(runs: pd.DataFrame) -> list[View]:
    """Those of the first reading, which the numbered tables show."""
    reading, tables, curves = readings(runs)[0], [], []
    for dataset in dict.fromkeys([*TABLE_NUMBERS, *reading.datasets]):
        own, name = where(reading.paper_runs, {"dataset": dataset}), title(dataset)
        number = TABLE_NUMBERS.get(dataset)
        key, heading = (f"table{number}", f"Table {number}") if number else (dataset, "Table")
        rows = groups(own, ["noise.rate", "method"])
        tables.append(View(key, f"{heading}: {name}", rows, RESULT_METRICS))
        lines = groups(own, ["method"])
        curves.append(
            View(f"noise-{dataset}", f"Accuracy against noise: {name}", lines, against_noise=True)
        )
    # Every run of a data set and seed has the same sizes, so one of each gives Table 1.
    sizes = where(reading.grid, {"status": "finished"}).drop_duplicates(["dataset", "seed"])
    return [
        View("table1", "Table 1: the data sets", groups(sizes, ["dataset"]), SIZES),
        *tables,
        View("table5", "Table 5: τ", _tau_rows(reading.tau), TAU_METRICS),
        *curves,
    ]


def _tau_rows(runs: pd.DataFrame) -> dict[str, str]:
    """As in Table 5, a seed counts only if it has every data set."""
    rows: dict[str, str] = {}
    for _, own in runs.groupby("method.tau") if len(runs) else ():
        complete = list(by_seed(own).dropna().index)
        rows |= groups(where(own, {"seed": complete}), ["method.tau"])
    return rows
