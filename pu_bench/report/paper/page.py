"""The paper's study: what its page shows, in order."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from pu_bench.report.paper import audit, correction
from pu_bench.report.paper.causes import causes
from pu_bench.report.paper.figures import curve_runs, numbered_figures
from pu_bench.report.paper.findings import figures_differ, findings, verdict
from pu_bench.report.paper.readings import Reading, readings, title
from pu_bench.report.paper.tables import dataset_table, numbered_tables, views
from pu_bench.report.study import Block, Chapter, DataFile, Folded, Html, Page, Points, Study
from pu_bench.report.tables import wide_table

INTRODUCTION = Html(
    """The paper is Awasthi and Danso (2025), <i>Robust Positive-Unlabeled Learning via Bounded Loss
Functions under Label Noise</i>. Its bounded losses are <code>ramp</code> and
<code>trunc_logistic</code>, and its baselines <code>upu</code> and <code>nnpu</code>. η is the
noise rate, and π the share of positives in the population. The paper leaves open which noise it
means and where its π comes from. We call each choice of the two a <i>reading</i> of the paper."""
)
ABOUT_TABLES = Html(
    """The columns headed <i>paper</i> hold what it printed. A <span class="flag">one-class</span> run gives
every test row the same prediction, so its accuracy is only that class's share. It counts in the
mean; a failed run never does."""
)
ABOUT_CLAIMS = Html(
    """Each claim is one or more margins, paired by seed, that are positive if it holds. It is
<b>supported</b> if every margin's interval lies above 0, <b>contradicted</b> if one lies below 0,
and otherwise <b>inconclusive</b>. A claim's t intervals hold together at 95%; there is no
correction across claims. "Stable" and "little" mean within one point of accuracy. Claims that name
no noise rate average over all."""
)
ABOUT_READINGS = Html(
    """The paper describes its noise in two ways. Under <code>contaminate</code> (eq. 4) a share η
of the labelled rows are truly negative. Under <code>hide</code> (§5.1) that share of the labelled
positives lose their label. The prior is estimated (<code>bbe</code>) or taken from the true labels
(<code>known</code>). <code>naive</code> takes every unlabelled row as negative, and
<code>supervised</code> is given every true label."""
)


def runs_with_curves(runs: pd.DataFrame) -> list[str]:
    """The runs whose risk by epoch Figure 4 draws."""
    return list(curve_runs(readings(runs)[0])["run_id"].unique())


def present(runs: pd.DataFrame) -> Page:
    found = findings(readings(runs))
    # Only some stored runs were checked for warnings. The findings count them, and the tables
    # leave them out, so that equal results give equal files.
    every = readings(runs.assign(warnings=""))
    main = every[0]
    verdicts = audit.audit(every)
    found += [audit.finding(verdicts), correction.lead(main)]
    why = "Why the figures differ" if figures_differ(main) else "Why the figures may differ"
    claims: list[Block] = [
        ABOUT_CLAIMS,
        audit.counts_table(verdicts),
        DataFile("claims.csv", "has every verdict.", verdicts[audit.COLUMNS].round(6)),
        *(Folded(each.name, [audit.details(verdicts, each)], each is main) for each in every),
    ]
    content = [
        Chapter("Tables 2–5", [INTRODUCTION, ABOUT_TABLES, *numbered_tables(main)], "tables"),
        Chapter("Figures 2–6", numbered_figures(main), "figures"),
        Chapter("The audit of the paper's claims", claims, "claims"),
        Chapter(why, [Points(causes(every))], "causes"),
        Chapter("The findings in full", found, "findings"),
        correction.chapter(main),
        Chapter("The data sets", [dataset_table(main)], "data"),
        _each_reading(every),
    ]
    heading = "Bounded losses under label noise: measured beside published"
    return Page(heading, found, content, verdict(every, verdicts))


def _each_reading(every: Sequence[Reading]) -> Chapter:
    """Every method's accuracy under each reading, and Tables 2 to 5 under the further ones."""
    chapters = []
    for reading in every:
        runs = reading.grid.assign(dataset=reading.grid["dataset"].map(title))
        caption = f"Accuracy with {reading.name}."
        content: list[Block] = [wide_table(reading.file("accuracy"), caption, runs)]
        if reading is not every[0]:
            results = [replace(t, name=reading.file(t.name)) for t in numbered_tables(reading)]
            content.append(Folded(f"Tables 2–5 with {reading.name}", results))
        chapters.append(Chapter(reading.name, content))
    return Chapter("The readings, with the references", [ABOUT_READINGS, *chapters], "readings")


STUDY = Study(present, ("noise", "prior", "method"), runs_with_curves, "runs.csv", views)
