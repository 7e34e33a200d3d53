"""Write the report's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from pu_bench.report.page import publish, render
from pu_bench.report.paper import audit
from pu_bench.report.paper.causes import causes
from pu_bench.report.paper.correction import correction
from pu_bench.report.paper.figures import curve_runs, write_figures
from pu_bench.report.paper.findings import findings
from pu_bench.report.paper.study import readings
from pu_bench.report.paper.tables import accuracy_table, numbered_tables, with_published
from pu_bench.report.provenance import describe_runs, write_runs
from pu_bench.report.spreadsheets import write_csv


def runs_with_curves(runs: pd.DataFrame) -> list[str]:
    """The runs whose risk by epoch the report draws. Each history is slow to read."""
    return list(curve_runs(readings(runs)[0])["run_id"])


def write_report(
    runs: pd.DataFrame, curves: Mapping[str, Sequence[float]], overrides: list[str], folder: Path
) -> list[str]:
    """Write the tables, figures and page, and return the page's opening sentences."""
    folder.mkdir(parents=True, exist_ok=True)
    main, *others = every = readings(runs)
    tables = numbered_tables(main)
    for name, table in tables.items():
        table.noting(overrides).write(folder, name)
    cells = runs.drop_duplicates("cell")
    write_runs(cells, folder / "runs.csv")
    verdicts = audit.audit(every)
    write_csv(verdicts[audit.COLUMNS].round(6), folder / "claims.csv")
    ours = correction(runs, main, folder)
    for name, table in (ours.tables if ours else {}).items():
        table.noting(overrides).write(folder, name)
    sentences = [*findings(every), audit.finding(verdicts), *(ours.findings[:1] if ours else ())]
    html = render(
        "paper.html",
        folder,
        findings=sentences,
        overrides=overrides,
        ours=ours,
        tally=audit.tally(verdicts),
        verdicts={reading.name: audit.details(verdicts, reading) for reading in every},
        tables=[with_published(table) for table in tables.values()],
        figures=write_figures(main, curves, folder),
        causes=causes(every),
        accuracies={reading.name: accuracy_table(reading) for reading in every},
        others={
            reading.name: [with_published(t) for t in list(numbered_tables(reading).values())[1:]]
            for reading in others
        },
        record=describe_runs(cells),
    )
    publish("paper", html, folder)
    return sentences
