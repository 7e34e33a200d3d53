"""A verdict on each claim, under each reading and on each data set."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from pu_bench.report.paper.claims import CLAIMS, Margins
from pu_bench.report.paper.readings import Reading, title
from pu_bench.report.runs import where
from pu_bench.report.statistics import Estimate
from pu_bench.report.tables import Table, with_interval

COLUMNS = ["claim", "reading", "dataset", "effect", "low", "high", "verdict"]
VERDICTS = ["supported", "contradicted", "inconclusive"]
ROUNDING = 1e-9  # equal accuracies, summed in another order, differ by this little


def judge(margins: Margins) -> tuple[str, str, Estimate]:
    """The verdict, and the name and estimate of the margin that decides it.

    The intervals hold together with 95% confidence, by Bonferroni's rule.
    """
    gaps = {name: Estimate.of(values, 0.05 / len(margins)) for name, values in margins.items()}
    against = [name for name, gap in gaps.items() if gap.high < -ROUNDING]
    if against:
        name = min(against, key=lambda name: gaps[name].high)
        return "contradicted", name, gaps[name]
    name = min(gaps, key=lambda name: np.nan_to_num(gaps[name].low, nan=-np.inf))
    return "supported" if gaps[name].low > ROUNDING else "inconclusive", name, gaps[name]


def audit(readings: Sequence[Reading]) -> pd.DataFrame:
    """A row for each claim, reading and data set. `COLUMNS` are those that `claims.csv` keeps."""
    rows = []
    for claim, reading in product(CLAIMS, readings):
        for dataset in reading.datasets:
            verdict, margin, gap = judge(claim.margins(reading.on(dataset)))
            tested = (f"{claim.number}. {claim.statement}", reading.name, dataset)
            outcome = (gap.mean, gap.low, gap.high, verdict)
            rows.append((*tested, *outcome, claim.number, margin, gap.n))
    return pd.DataFrame(rows, columns=[*COLUMNS, "number", "margin", "seeds"])


def tally(verdicts: pd.DataFrame) -> Table:
    counts = pd.crosstab(verdicts["claim"], verdicts["verdict"]).reindex(columns=VERDICTS)
    counts = counts.fillna(0).astype(int).reset_index()
    caption = "How many of the readings and data sets give each verdict."
    return Table(caption, counts, counts.map(str).rename(columns=str.capitalize))


def details(verdicts: pd.DataFrame, reading: Reading) -> Table:
    """One reading's verdicts, by claim and data set, each over the name of its deciding margin."""
    rows = where(verdicts, {"reading": reading.name})
    gaps = map(Estimate, rows["effect"], rows["low"], rows["high"], rows["seeds"])
    rows = rows.assign(
        text=[
            f"{verdict} {with_interval(gap, 2) if gap.n else 'not run'}"
            for verdict, gap in zip(rows["verdict"], gaps, strict=True)
        ],
        margin=rows["margin"].where(rows["seeds"] > 0, ""),
    )
    shown, margins = (
        rows.pivot_table(values, "number", "dataset", "first", sort=False).rename(columns=title)
        for values in ("text", "margin")
    )
    shown.insert(0, "Claim", shown.index.map(str))
    caption = f"Verdicts with {reading.name}, and the deciding margin in points, with its interval."
    return Table(caption, rows, shown, remarks=[["", *row] for row in margins.to_numpy()])


def finding(verdicts: pd.DataFrame) -> str:
    """The count of each verdict, and how many are inconclusive only because runs are lacking."""
    counts = verdicts["verdict"].value_counts()
    listed = ", ".join(f"{counts.get(verdict, 0)} {verdict}" for verdict in VERDICTS)
    sentence = (
        f"Across readings and data sets, the {len(verdicts)} tests of its claims come out {listed}."
    )
    if untested := (verdicts["seeds"] < 2).sum():
        sentence += f" Of the inconclusive ones, {untested} lack the two seeds that a test needs."
    return sentence
