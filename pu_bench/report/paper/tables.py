"""Tables 1 to 5, and the views that show them and Figure 2 in MLflow's UI."""

from dataclasses import replace

import pandas as pd

from pu_bench.report.paper.readings import METHODS, Reading, published, readings, title
from pu_bench.report.runs import Tally, column, percent, where
from pu_bench.report.statistics import METRICS, by_seed, mean_and_std, summarise
from pu_bench.report.tables import Table, summary_table
from pu_bench.report.views import View, groups
from pu_bench.report.wording import PUBLISHED, number

TABLE_NUMBERS = {"synthetic": 2, "heart": 3, "mnist": 4}
RESULT_METRICS = ("accuracy", "precision", "recall", "roc_auc")
TAU_METRICS = ("accuracy", "roc_auc", "pr_auc")
HEADINGS = {"noise.rate": "Noise rate η", "method": "Method"}
SIZES = {"rows": "Samples (n)", "features": "Features (d)", "positive_share": "Positive class (%)"}
SPREAD = "In percent: mean ± standard deviation over n seeds."


def numbered_tables(reading: Reading) -> list[Table]:
    """Tables 2 to 5. A data set that the paper lacks gets a table named after it."""
    datasets = dict.fromkeys([*TABLE_NUMBERS, *reading.datasets])
    return [*(result_table(reading, dataset) for dataset in datasets), tau_table(reading)]


def dataset_table(reading: Reading) -> Table:
    """Table 1: the size and the share of positives of each data set."""
    grid = reading.grid
    sizes = {name: column(grid, f"data/{name}") for name in ("rows", "features")}
    sizes["positive_share"] = percent(grid, "data/positive_share")
    numbers = pd.DataFrame(sizes).groupby(grid["dataset"], sort=False).mean().reset_index()
    kinds = published("table_1").set_index("dataset")["type"]
    numbers.insert(1, "type", numbers["dataset"].map(kinds).fillna(""))
    shown = pd.DataFrame({"Dataset": numbers["dataset"].map(title), "Type": numbers["type"]})
    for name, heading in SIZES.items():
        style = ".1f" if name == "positive_share" else ".0f"
        shown[heading] = [number(size, style) for size in numbers[name]]
    table = Table("The data sets.", numbers, shown, "table1", number=1)
    return _beside(table, published("table_1"), ["dataset"])


def result_table(reading: Reading, dataset: str) -> Table:
    """Table 2, 3 or 4: the paper's four methods at each noise rate."""
    runs = where(reading.paper_runs, {"dataset": dataset})
    printed = where(published("tables_2_4"), {"dataset": dataset})
    summary = summarise(runs, list(HEADINGS), RESULT_METRICS)
    if summary.empty:
        not_run = printed[list(HEADINGS)].assign(n=0, note="not run")
        summary = not_run.reindex(columns=summary.columns)
    summary["place"] = summary["method"].map(METHODS.index)
    summary = summary.sort_values(["noise.rate", "place"], ignore_index=True).drop(columns="place")
    caption = f"{title(dataset)}, with {reading.name}. {SPREAD}"
    table = summary_table(caption, summary, HEADINGS, RESULT_METRICS)
    table = _beside(table, printed, list(HEADINGS))
    place = TABLE_NUMBERS.get(dataset)
    instead = "" if len(runs) else f"{title(dataset)}: not run."
    return replace(table, name=f"table{place or '_' + dataset}", number=place, instead=instead)


def tau_table(reading: Reading) -> Table:
    """Table 5: the truncated logistic loss at each cap τ."""
    printed = published("table_5")
    rows = []
    for tau in printed["method.tau"]:
        runs = where(reading.tau, {"method.tau": tau})
        row = {"method.tau": tau}
        for metric in TAU_METRICS:
            # A seed that lacks a data set would be a mean over other data, so it is left out.
            means = by_seed(runs, metric)
            row |= mean_and_std(means, metric)
        note = Tally.of(runs).note if len(runs) else "not run"
        rows.append(row | {"n": means.count(), "note": note})
    over = ", ".join(map(title, reading.datasets))
    caption = f"trunc_logistic by τ at η = 0.2, averaged over {over}, with {reading.name}. {SPREAD}"
    table = summary_table(caption, pd.DataFrame(rows), {"method.tau": "τ"}, TAU_METRICS)
    table = _beside(table, printed, ["method.tau"])
    not_run = "" if len(reading.tau) else "trunc_logistic by τ: not run."
    return replace(table, name="table5", number=5, instead=not_run)


def _beside(table: Table, printed: pd.DataFrame, keys: list[str]) -> Table:
    """The table with the paper's figure in a column after each of ours. `keys` match the rows."""
    theirs = table.numbers[keys].merge(printed, how="left")
    numbers, shown, headings = table.numbers.copy(), table.shown.copy(), METRICS | SIZES
    for name in printed.columns.intersection(list(headings)):
        numbers[f"{name}_published"] = theirs[name]
        place = list(shown).index(headings[name]) + 1
        shown.insert(
            place, PUBLISHED, [number(x, "g") for x in theirs[name]], allow_duplicates=True
        )
    return replace(table, numbers=numbers, shown=shown)


def views(runs: pd.DataFrame) -> list[View]:
    """The views of the first reading, which the numbered tables show."""
    reading, tables, curves = readings(runs)[0], [], []
    for dataset in dict.fromkeys([*TABLE_NUMBERS, *reading.datasets]):
        own, name = where(reading.paper_runs, {"dataset": dataset}), title(dataset)
        place = TABLE_NUMBERS.get(dataset)
        key, heading = (f"table{place}", f"Table {place}") if place else (dataset, "Table")
        rows = groups(own, ["noise.rate", "method"])
        tables.append(View(key, f"{heading}: {name}", rows, RESULT_METRICS))
        lines, heading = groups(own, ["method"]), f"Accuracy against noise: {name}"
        curves.append(View(f"noise-{dataset}", heading, lines, against_noise=True))
    # Every run of a data set and seed has the same sizes, so one of each gives Table 1.
    firsts = where(reading.grid, {"status": "finished"}).drop_duplicates(["dataset", "seed"])
    sizes = tuple(f"data/{name}" for name in SIZES)
    return [
        View("table1", "Table 1: the data sets", groups(firsts, ["dataset"]), sizes),
        *tables,
        View("table5", "Table 5: τ", _tau_rows(reading.tau), TAU_METRICS),
        *curves,
    ]


def _tau_rows(runs: pd.DataFrame) -> dict[str, str]:
    """The runs grouped by τ. As in Table 5, a seed counts only if it has every data set."""
    rows: dict[str, str] = {}
    for _, own in runs.groupby("method.tau") if len(runs) else ():
        complete = list(by_seed(own).dropna().index)
        rows |= groups(where(own, {"seed": complete}), ["method.tau"])
    return rows
