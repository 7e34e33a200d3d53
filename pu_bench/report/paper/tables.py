"""Tables 1 to 5."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from pu_bench.report.paper.readings import METHODS, TABLE_NUMBERS, Reading, published, title
from pu_bench.report.runs import Counts, column, percent, where
from pu_bench.report.statistics import METRICS, by_seed, describe, summarise
from pu_bench.report.tables import BLANK, PUBLISHED, Table, summary_table

RESULT_METRICS = ("accuracy", "precision", "recall", "roc_auc")
TAU_METRICS = ("accuracy", "roc_auc", "pr_auc")
HEADINGS = {"noise.rate": "Noise rate η", "method": "Method"}
SPREAD = "In percent: mean ± standard deviation over n seeds."


def numbered_tables(reading: Reading) -> dict[str, Table]:
    """By file name. A data set that the paper lacks gets a table named after it."""
    tables = {"table1": dataset_table(reading)}
    for dataset in dict.fromkeys([*TABLE_NUMBERS, *reading.datasets]):
        tables[f"table{TABLE_NUMBERS.get(dataset, '_' + dataset)}"] = result_table(reading, dataset)
    tables["table5"] = tau_table(reading)
    return {name: _with_published(table) for name, table in tables.items()}


def dataset_table(reading: Reading) -> Table:
    """Table 1: the size and the share of positives of each data set."""
    grid = reading.grid
    sizes = {name: column(grid, f"data/{name}") for name in ("rows", "features")}
    sizes["positive_share"] = percent(grid, "data/positive_share")
    measured = pd.DataFrame(sizes).groupby(grid["dataset"], sort=False).mean().reset_index()
    numbers = _beside(measured, published("table_1"), ["dataset"], list(sizes))
    kinds = published("table_1").set_index("dataset")["type"]
    numbers.insert(1, "type", numbers["dataset"].map(kinds).fillna(""))
    shown = {
        "Dataset": numbers["dataset"].map(title),
        "Type": numbers["type"],
        "Samples (n)": numbers["rows"].map("{:.0f}".format),
        "Features (d)": numbers["features"].map("{:.0f}".format),
        "Positive class (%)": numbers["positive_share"].map("{:.1f}".format),
    }
    return Table("The data sets.", numbers, pd.DataFrame(shown).replace("nan", BLANK), number=1)


def result_table(reading: Reading, dataset: str) -> Table:
    """Table 2, 3 or 4: the paper's four methods at each noise rate."""
    runs = where(reading.paper_runs, {"dataset": dataset})
    printed = where(published("tables_2_4"), {"dataset": dataset})
    summary = summarise(runs, list(HEADINGS), RESULT_METRICS)
    if summary.empty:
        summary = (
            printed[list(HEADINGS)].reindex(columns=summary.columns).assign(n=0, note="not run")
        )
    summary["place"] = summary["method"].map(METHODS.index)
    summary = summary.sort_values(["noise.rate", "place"]).drop(columns="place")
    table = summary_table(
        f"{title(dataset)}, with {reading.name}. {SPREAD}",
        _beside(summary, printed, list(HEADINGS), RESULT_METRICS),
        HEADINGS,
        RESULT_METRICS,
    )
    number = TABLE_NUMBERS.get(dataset)
    not_run = f"{f'Table {number}. ' if number else ''}{title(dataset)}: not run."
    return replace(table, number=number, instead="" if len(runs) else not_run)


def tau_table(reading: Reading) -> Table:
    """Table 5: the truncated logistic loss at each cap τ."""
    printed = published("table_5")
    rows = []
    for tau in printed["method.tau"]:
        runs = where(reading.tau, {"method.tau": tau}) if len(reading.tau) else reading.tau
        row = {"method.tau": tau}
        for metric in TAU_METRICS:
            # A seed that lacks a data set would be a mean over other data, so it is left out.
            means = by_seed(runs, metric)
            row |= describe(means, metric)
        note = Counts.of(runs).note if len(runs) else "not run"
        rows.append(row | {"n": means.count(), "note": note})
    datasets = ", ".join(map(title, reading.datasets))
    table = summary_table(
        f"trunc_logistic by τ at η = 0.2, averaged over {datasets}, with {reading.name}. {SPREAD}",
        _beside(pd.DataFrame(rows), printed, ["method.tau"], TAU_METRICS),
        {"method.tau": "τ"},
        TAU_METRICS,
    )
    not_run = "Table 5. trunc_logistic by τ: not run."
    return replace(table, number=5, instead="" if len(reading.tau) else not_run)


def _with_published(table: Table) -> Table:
    """The same table with the paper's figure in a column after each of ours."""
    headings = METRICS | {
        "rows": "Samples (n)",
        "features": "Features (d)",
        "positive_share": "Positive class (%)",
    }
    shown = table.shown.copy()
    for name, heading in headings.items():
        if f"{name}_published" in table.numbers:
            figures = table.numbers[f"{name}_published"].map("{:g}".format).replace("nan", BLANK)
            shown.insert(list(shown).index(heading) + 1, PUBLISHED, figures, allow_duplicates=True)
    return replace(table, shown=shown)


def _beside(
    measured: pd.DataFrame, printed: pd.DataFrame, keys: list[str], names: Sequence[str]
) -> pd.DataFrame:
    renamed = printed[[*keys, *names]].rename(columns={name: f"{name}_published" for name in names})
    return measured.merge(renamed, on=keys, how="left")
