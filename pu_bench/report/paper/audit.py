"""The paper's claims, and a verdict on each under each reading and on each data set.

A claim is one or more *margins* by seed, which are positive if it holds.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from pu_bench.report.paper.readings import BASELINES, BOUNDED, Reading, title
from pu_bench.report.runs import where
from pu_bench.report.statistics import Estimate, by_seed
from pu_bench.report.tables import Table
from pu_bench.report.wording import with_interval

COLUMNS = ["claim", "reading", "dataset", "effect", "low", "high", "verdict"]
VERDICTS = ["supported", "contradicted", "inconclusive"]
ROUNDING = 1e-9  # equal accuracies, summed in another order, differ by this little
LITTLE = 1.0  # points of accuracy within which a result counts as unchanged

Margins = dict[str, pd.Series]  # by what each compares


def _lead(
    runs: pd.DataFrame, first: Sequence[str], second: Sequence[str], metric: str = "accuracy"
) -> pd.Series:
    """The mean of the `first` methods less that of the `second`, by seed."""

    def mean(methods: Sequence[str]) -> pd.Series:
        # Method by method, so that one that was not run leaves a gap and not another mean.
        total = sum(by_seed(where(runs, {"method": name}), metric) for name in methods)
        return total / len(methods)

    return mean(first) - mean(second)


def _each_pair(runs: pd.DataFrame, metric: str, remark: str) -> Margins:
    """Each bounded loss's lead on each baseline, whose mean could hide one that wins."""
    return {
        f"{bounded} − {baseline} {remark}": _lead(runs, [bounded], [baseline], metric)
        for bounded, baseline in product(BOUNDED, BASELINES)
    }


def _within(name: str, change: pd.Series) -> Margins:
    """Two margins that are both positive if the change is within `LITTLE`."""
    return {
        f"{LITTLE:g} point less the gain at {name}": LITTLE - change,
        f"{LITTLE:g} point less the loss at {name}": LITTLE + change,
    }


def bounded_beat_baselines(reading: Reading) -> Margins:
    margins: Margins = {}
    for rate, runs in reading.grid.groupby("noise.rate"):
        margins |= _each_pair(runs, "accuracy", f"at η = {rate}")
    return margins


def lead_widens(reading: Reading) -> Margins:
    by_rate = reading.grid.groupby("noise.rate")
    leads = pd.DataFrame({rate: _lead(runs, BOUNDED, BASELINES) for rate, runs in by_rate})
    rates = leads.columns.to_series() - leads.columns.to_series().mean()
    slope = (leads * rates).sum(axis=1, skipna=False) / ((rates**2).sum() or float("nan"))
    return {"the lead's growth for each 0.2 of η": 0.2 * slope}


def ramp_beats_truncated(reading: Reading) -> Margins:
    return {"ramp − trunc_logistic": _lead(reading.grid, ["ramp"], ["trunc_logistic"])}


def nnpu_beats_upu(reading: Reading) -> Margins:
    return {"nnpu − upu": _lead(reading.grid, ["nnpu"], ["upu"])}


def bounded_rank_better(reading: Reading) -> Margins:
    runs = reading.grid
    return _each_pair(runs, "roc_auc", "in ROC-AUC") | _each_pair(runs, "pr_auc", "in PR-AUC")


def bounded_train_smoothly(reading: Reading) -> Margins:
    rises = _each_pair(reading.grid, "train/risk_rises", "in rises, negated")
    return {name: -gap for name, gap in rises.items()}


def stable_in_tau(reading: Reading) -> Margins:
    at = {tau: by_seed(where(reading.tau, {"method.tau": tau})) for tau in (1, 1.5, 2, 2.5, 3)}
    middle = (at[1.5] + at[2] + at[2.5]) / 3
    worse = {f"loss at τ = {tau}": middle - at[tau] for tau in (1, 3)}
    return worse | _within("τ = 1.5", at[1.5] - at[2]) | _within("τ = 2.5", at[2.5] - at[2])


def insensitive_to_prior(reading: Reading) -> Margins:
    unmoved = by_seed(where(reading.grid, {"method": BOUNDED, "noise.rate": 0.2}))
    down, up = (by_seed(where(reading.offset, {"prior.offset": step})) for step in (-0.05, 0.05))
    return _within("−0.05", down - unmoved) | _within("+0.05", up - unmoved)


def gain_is_from_the_bound(reading: Reading) -> Margins:
    bound = _lead(reading.grid, BOUNDED, ["nnpu_rectified"])
    rectification = _lead(reading.grid, ["nnpu_rectified"], ["nnpu"])
    return {
        "the gain over nnpu": bound + rectification,
        "the bound's gain": bound,
        "the bound's gain less the rectification's": bound - rectification,
    }


CLAIMS = {
    "Bounded losses beat uPU and nnPU at every noise rate": bounded_beat_baselines,
    "Their lead widens as noise grows": lead_widens,
    "Ramp beats the truncated logistic loss": ramp_beats_truncated,
    "nnPU beats uPU": nnpu_beats_upu,
    "Bounded losses rank better": bounded_rank_better,
    "They train more smoothly": bounded_train_smoothly,
    "Results are stable for τ from 1.5 to 2.5, and worse at 1 and 3": stable_in_tau,
    "Moving the prior by ±0.05 changes little": insensitive_to_prior,
    "The gain comes from the bound, not from the rectification": gain_is_from_the_bound,
}


def decide(margins: Margins) -> tuple[str, str, Estimate]:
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
    for (number, claim), reading in product(enumerate(CLAIMS, 1), readings):
        for dataset in reading.datasets:
            verdict, margin, gap = decide(CLAIMS[claim](reading.on(dataset)))
            tested = (f"{number}. {claim}", reading.name, dataset)
            outcome = (gap.mean, gap.low, gap.high, verdict)
            rows.append((*tested, *outcome, number, margin, gap.n))
    return pd.DataFrame(rows, columns=[*COLUMNS, "number", "margin", "seeds"])


def counts_table(verdicts: pd.DataFrame) -> Table:
    counts = pd.crosstab(verdicts["claim"], verdicts["verdict"]).reindex(columns=VERDICTS)
    counts = counts.fillna(0).astype(int).reset_index()
    caption = "How many of the readings and data sets give each verdict."
    return Table(caption, counts, counts.map(str).rename(columns=str.capitalize), "claims_tally")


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
    remarks = [["", *row] for row in margins.to_numpy()]
    return Table(caption, rows, shown, reading.file("claims"), remarks=remarks)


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
