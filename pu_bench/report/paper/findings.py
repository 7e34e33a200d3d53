"""What the runs say of the paper: `findings` in full, and a `verdict` for a reader new to PU learning."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from pu_bench.report.paper.readings import BASELINES, BOUNDED, Reading, published, title
from pu_bench.report.runs import WARNINGS, Tally, percent, where
from pu_bench.report.statistics import Estimate, paired_difference
from pu_bench.report.study import Block, Points
from pu_bench.report.wording import signed

CLOSE = 2  # points within which a measured accuracy counts as matching the printed one
SETTING = ["dataset", "noise.rate"]
PRINTED_ROW = [*SETTING, "method"]
QUESTION = (
    "The paper trains classifiers on a few examples marked positive and many unmarked ones. It says "
    "that when the marks are noisy, its two “bounded” methods beat two standard ones. We ran its "
    "experiment again."
)

Answer = tuple[str, str] | None  # a heading and its evidence, if the runs have any


def findings(readings: Sequence[Reading]) -> list[str]:
    """Whether the paper reproduces, whether its methods lead, and what to distrust."""
    return [_agreement(readings), _lead(readings[0]), _stakes(readings), _flags(readings[0])]


def figures_differ(reading: Reading) -> bool:
    """Whether any measured accuracy is far from the printed one."""
    return bool((_accuracy_gaps(reading) > CLOSE).any())


def _accuracy(reading: Reading, by: list[str], skipna: bool = True) -> pd.Series:
    runs = reading.paper_runs
    return percent(runs, "accuracy").groupby([runs[key] for key in by]).mean(skipna=skipna).dropna()


def _accuracy_gaps(reading: Reading) -> pd.Series:
    """How far each printed accuracy is from ours, where we have one."""
    printed = published("tables_2_4").set_index(PRINTED_ROW)["accuracy"]
    measured = _accuracy(reading, PRINTED_ROW)
    return (measured - printed.reindex(measured.index)).dropna().abs()


def _agreement(readings: Sequence[Reading]) -> str:
    gaps = _accuracy_gaps(readings[0])
    if gaps.empty:
        return "No finished run has a published figure to be compared with."
    close = int((gaps <= CLOSE).sum())
    verdict = "do not reproduce" if figures_differ(readings[0]) else "reproduce"
    unmeasured = len(published("tables_2_4")) - len(gaps)
    subject = "The paper's accuracies"
    if unmeasured:
        subject = "Those of the paper's accuracies that we measured"
    sentence = (
        f"{subject} {verdict} with {readings[0].name}: {close} of {len(gaps)} lie "
        f"within {CLOSE} points of ours, and the average gap is {gaps.mean():.1f} points."
    )
    others = [
        gap.mean() for gap in map(_accuracy_gaps, readings[1:]) if gap.index.equals(gaps.index)
    ]
    if others:
        sentence += f" Under the closest other choice of noise and prior it is {min(others):.1f}."
    if unmeasured:
        sentence += f" No finished run bears on the other {unmeasured}."
    return sentence


def _lead_under_noise(reading: Reading) -> tuple[Estimate, float]:
    """The bounded losses' accuracy less the baselines': ours, and the paper's or NaN."""
    noisy = reading.paper_runs[reading.paper_runs["noise.rate"] > 0]
    # Only the data sets and rates at which all four methods ran can be compared.
    finished = where(noisy, {"status": "finished"})
    counts = finished.groupby(SETTING)["method"].nunique()
    settings = counts[counts == len(BASELINES + BOUNDED)].reset_index()[SETTING]
    noisy, printed = noisy.merge(settings), published("tables_2_4").merge(settings)
    bounded, baselines = (where(noisy, {"method": names}) for names in (BOUNDED, BASELINES))
    ours, theirs = (where(printed, {"method": m})["accuracy"].mean() for m in (BOUNDED, BASELINES))
    return paired_difference(bounded, baselines, SETTING), ours - theirs


def _lead(reading: Reading) -> str:
    lead, printed = _lead_under_noise(reading)
    if not lead.n:
        return ""
    if lead.n == 1:
        verdict, interval = "cannot be ranked against uPU and nnPU on one seed", ""
    else:
        side = lead.choose("ahead of", "behind", "not distinct from")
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
        "The paper leaves its noise and its prior open, and each choice of them is a reading. "
        f"On {title(dataset)} at η = {rate}, its methods average {row.min():.1f}% with "
        f"{row.idxmin()}, and {row.max():.1f}% with {row.idxmax()}."
    )


def _flags(reading: Reading) -> str:
    counts = Tally.of(reading.paper_runs)
    if not counts.finished:
        return ""
    sentence = (
        f"Of the {counts.finished} finished runs in the main tables, {counts.one_class} predict "
        "one class for every test row."
    )
    warned = [f"{count} {WARNINGS[kind]}" for kind, count in counts.warnings.items()]
    return sentence + (f" Their warnings count {' and '.join(warned)}." if warned else "")


def verdict(readings: Sequence[Reading], verdicts: pd.DataFrame) -> list[Block]:
    """The question, then a few answers. `verdicts` is the audit's table."""
    main = readings[0]
    answers = [_numbers(main), _winner(main), _other_readings(readings), _claims(verdicts)]
    return [QUESTION, Points(list(filter(None, answers)))]


def _numbers(reading: Reading) -> Answer:
    gaps, printed = _accuracy_gaps(reading), len(published("tables_2_4"))
    if gaps.empty:
        return "These runs cannot check its numbers", "None has a printed accuracy to match."
    whole = len(gaps) == printed
    subject = "Its numbers" if whole else "The numbers that we checked"
    return (
        f"{subject} {'do not reproduce' if figures_differ(reading) else 'reproduce'}",
        f"It prints {printed} accuracies{'' if whole else f', and we checked {len(gaps)}'}. "
        f"Ours are {gaps.mean():.1f} percentage points away on average, and within {CLOSE} points "
        f"for {(gaps <= CLOSE).sum() or 'none'} of them.",
    )


def _winner(reading: Reading) -> Answer:
    lead, printed = _lead_under_noise(reading)
    if not lead.n:
        return None
    if lead.n == 1:
        heading = "One seed cannot say which methods do better"
    elif lead.low > 0 or lead.high < 0:
        heading = f"With noisy marks, its methods do {'better' if lead.low > 0 else 'worse'}"
        smaller = lead.low > 0 and lead.high < printed
        heading += ", but by less than it reports" if smaller else " than the standard ones"
    else:
        heading = "With noisy marks, we cannot tell its methods from the standard ones"
    theirs = f" In the paper it is {_points(printed)}." if pd.notna(printed) else ""
    return heading, f"On average their accuracy is {_points(lead.mean)}.{theirs}"


def _points(gap: float) -> str:
    return f"{abs(gap):.1f} points {'lower' if gap < 0 else 'higher'}"


def _other_readings(readings: Sequence[Reading]) -> Answer:
    every = [lead for lead, _ in map(_lead_under_noise, readings)]
    leads = [lead for lead in every if lead.n > 1]
    if every[0].n < 2 or len(leads) < 2:
        return None
    ahead, behind = sum(lead.low > 0 for lead in leads), sum(lead.high < 0 for lead in leads)
    alike = len(leads) in (ahead, behind) or not (ahead or behind)
    return (
        f"That {'holds however' if alike else 'depends on how'} we read the paper",
        "It leaves open what the noise is, and how the share of positives is found. Of the "
        f"{len(leads)} readings that we tried, its methods are clearly ahead in {ahead or 'none'} "
        f"and clearly behind in {behind or 'none'}. The answers above are for the first.",
    )


def _claims(verdicts: pd.DataFrame) -> Answer:
    tested = verdicts[verdicts["seeds"] > 1]
    if tested.empty:
        return None
    counts = Counter(tested["verdict"])
    commonest, count = counts.most_common(1)[0]
    outcome = {"supported": "hold", "contradicted": "fail", "inconclusive": "are too close to call"}
    return (
        f"In most tests, its claims {outcome[commonest]}"
        if count > len(tested) / 2
        else "Tests of its claims give mixed results",
        f"We tested each claim on each data set, under each reading of the paper. Of {len(tested)} "
        f"tests, {counts['supported']} support the claim, {counts['contradicted']} contradict it "
        f"and {counts['inconclusive']} do neither.",
    )
