"""Write a study's files, and its part of the page."""

from pathlib import Path

import pandas as pd

from pu_bench.report.page import publish, render
from pu_bench.report.paper import page as paper
from pu_bench.report.provenance import describe_runs, write_runs
from pu_bench.report.studies.kiryo2017 import kiryo2017
from pu_bench.report.studies.leaderboard import leaderboard
from pu_bench.report.studies.priors import priors
from pu_bench.report.studies.robustness import robustness
from pu_bench.report.studies.survey import survey
from pu_bench.report.study import Study

STUDIES = {
    "paper": Study(None, ("noise", "prior", "method"), paper.runs_with_curves),
    "kiryo2017": Study(kiryo2017),
    "leaderboard": Study(leaderboard),
    "priors": Study(priors, ("prior",)),
    "robustness": Study(robustness, ("noise", "method")),
    "survey": Study(survey),
}


def write_study(name: str, runs: pd.DataFrame, overrides: list[str], folder: Path) -> list[str]:
    """Returns the study's findings."""
    folder.mkdir(parents=True, exist_ok=True)
    present = STUDIES[name].present
    if present is None:
        curves = {r: c for r, c in zip(runs["run_id"], runs["risk_by_epoch"], strict=True) if c}
        return paper.write_report(runs, curves, overrides, folder)
    section = present(runs, folder)
    for file, table in section.tables.items():
        table.noting(overrides).write(folder, file)
    cells, runs_file = runs.drop_duplicates("cell"), f"{name}_runs.csv"
    write_runs(cells, folder / runs_file)
    context = {"overrides": overrides, "record": describe_runs(cells), "runs_file": runs_file}
    publish(name, render("study.html", folder, section=section, **context), folder)
    return section.findings
