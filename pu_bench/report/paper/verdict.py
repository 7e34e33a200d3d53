"""The page's opening, for a reader who is new to PU learning. Every answer comes from the runs."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from pu_bench.report.paper.findings import CLOSE, accuracy_gaps, figures_differ, lead_under_noise
from pu_bench.report.paper.readings import Reading, published
from pu_bench.report.study import Block, Points

QUESTION = (
    "The paper trains classifiers on a few examples marked positive and many unmarked ones. It says "
    "that when the marks are noisy, its two “bounded” methods beat two standard ones. We ran its "
    "experiment again."
)

Answer = tuple[str, str] | None  # a heading and its evidence, if the runs have any


def verdict(readings: Sequence[Reading], verdicts: pd.DataFrame) -> list[Block]:
    """The question, then a few answers. `verdicts` is the audit's table."""
    main = readings[0]
    answers = [_numbers(main), _winner(main), _other_readings(readings), _claims(verdicts)]
    return [QUESTION, Points(list(filter(None, answers)))]


def _numbers(reading: Reading) -> Answer:
    gaps, printed = accuracy_gaps(reading), len(published("tables_2_4"))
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
    lead, printed = lead_under_noise(reading)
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
    every = [lead for lead, _ in map(lead_under_noise, readings)]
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
