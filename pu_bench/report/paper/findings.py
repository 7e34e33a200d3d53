"""The findings on the paper, in full. Their figures and their verdicts come from the runs."""

from collections.abc import Sequence

import pandas as pd

from pu_bench.report.paper.readings import BASELINES, BOUNDED, Reading, published, title
from pu_bench.report.runs import WARNINGS, Counts, percent, where
from pu_bench.report.statistics import Estimate, paired_difference
from pu_bench.report.tables import signed

CLOSE = 2  # points within which a measured accuracy counts as matching the printed one
SETTING = ["dataset", "noise.rate"]
PRINTED_ROW = [*SETTING, "method"]


def findings(readings: Sequence[Reading]) -> list[str]:
    """Whether the paper reproduces, whether its methods lead, and what to distrust."""
    sentences = (_agreement(readings), _lead(readings[0]), _stakes(readings), _flags(readings[0]))
    return [sentence for sentence in sentences if sentence]


def figures_differ(reading: Reading) -> bool:
    """Whether any measured accuracy is far from the printed one."""
    return bool((accuracy_gaps(reading) > CLOSE).any())


def _accuracy(reading: Reading, by: list[str], skipna: bool = True) -> pd.Series:
    runs = reading.paper_runs
    return percent(runs, "accuracy").groupby([runs[key] for key in by]).mean(skipna=skipna).dropna()


def accuracy_gaps(reading: Reading) -> pd.Series:
    """How far each printed accuracy is from ours, where we have one."""
    printed = published("tables_2_4").set_index(PRINTED_ROW)["accuracy"]
    measured = _accuracy(reading, PRINTED_ROW)
    return (measured - printed.reindex(measured.index)).dropna().abs()


def _agreement(readings: Sequence[Reading]) -> str:
    gaps = accuracy_gaps(readings[0])
    if gaps.empty:
        return "No finished run has a published figure to be compared with."
    close = int((gaps <= CLOSE).sum())
    verdict = "do not reproduce" if figures_differ(readings[0]) else "reproduce"
    unmeasured = len(published("tables_2_4")) - len(gaps)
    subject = (
        "Those of the paper's accuracies that we measured"
        if unmeasured
        else "The paper's accuracies"
    )
    sentence = (
        f"{subject} {verdict} with {readings[0].name}: {close} of {len(gaps)} lie "
        f"within {CLOSE} points of ours, and the average gap is {gaps.mean():.1f} points."
    )
    others = [
        gap.mean() for gap in map(accuracy_gaps, readings[1:]) if gap.index.equals(gaps.index)
    ]
    if others:
        sentence += f" Under the closest other choice of noise and prior it is {min(others):.1f}."
    if unmeasured:
        sentence += f" No finished run bears on the other {unmeasured}."
    return sentence


def lead_under_noise(reading: Reading) -> tuple[Estimate, float]:
    """The bounded losses' accuracy less the baselines': ours, and the paper's or NaN."""
    noisy = reading.paper_runs[reading.paper_runs["noise.rate"] > 0]
    # Only the data sets and rates at which all four methods ran can be compared.
    finished = where(noisy, {"status": "finished"})
    counts = finished.groupby(SETTING)["method"].nunique()
    settings = counts[counts == len(BASELINES + BOUNDED)].reset_index()[SETTING]
    noisy, printed = noisy.merge(settings), published("tables_2_4").merge(settings)
    bounded, baselines = (where(noisy, {"method": names}) for names in (BOUNDED, BASELINES))
    ours, theirs = (where(printed, {"method": m})["accuracy"].mean() for m in (BOUNDED, BASELINES))
    return paired_difference(bounded, baselines, "accuracy", SETTING), ours - theirs


def _lead(reading: Reading) -> str:
    lead, printed = lead_under_noise(reading)
    if not lead.n:
        return ""
    if lead.n == 1:
        verdict, interval = "cannot be ranked against uPU and nnPU on one seed", ""
    else:
        side = "ahead of" if lead.low > 0 else "behind" if lead.high < 0 else "not distinct from"
        verdict = f"are {side} uPU and nnPU"
        interval = f" (95% interval {signed(lead.low)} to {signed(lead.high)}, {lead.n} seeds)"
    sentence = (
        f"With noisy labels the bounded losses {verdict}: the mean difference in accuracy is "
        f"{signed(lead.mean)} points{interval}."
    )
    return sentence + (f" In the paper it is {signed(printed)}." if pd.notna(printed) else "")


def _stakes(readings: Sequence[Reading]) -> str:
    """Where the choice of reading matters most, of the settings whose runs all finished."""
    means = pd.DataFrame({r.name: _accuracy(r, SETTING, skipna=False) for r in readings})
    means = means.dropna(thresh=2)
    if means.empty:
        return ""
    dataset, rate = widest = (means.max(axis=1) - means.min(axis=1)).idxmax()
    row = means.loc[widest]
    return (
        f"The paper leaves its noise and its prior open, and each choice of them is a reading. "
        f"On {title(dataset)} at "
        f"η = {rate}, its methods average {row.min():.1f}% with {row.idxmin()}, "
        f"and {row.max():.1f}% with {row.idxmax()}."
    )


def _flags(reading: Reading) -> str:
    counts = Counts.of(reading.paper_runs)
    if not counts.finished:
        return ""
    sentence = (
        f"Of the {counts.finished} finished runs in the main tables, {counts.one_class} predict "
        "one class for every test row."
    )
    warned = [f"{count} {WARNINGS[kind]}" for kind, count in counts.warnings.items()]
    return sentence + (f" Their warnings count {' and '.join(warned)}." if warned else "")
