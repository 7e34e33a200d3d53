"""The page's opening, for a reader who is new to PU learning. Every answer comes from the runs."""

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
        f"Of the {printed} accuracies that it prints, {'' if whole else f'we checked {len(gaps)}; '}"
        f"ours are within {CLOSE} percentage points of {(gaps <= CLOSE).sum()}. "
        f"The average gap is {gaps.mean():.1f} points.",
    )


def _winner(reading: Reading) -> Answer:
    lead, printed = lead_under_noise(reading)
    if not lead.n:
        return None
    if lead.n == 1:
        heading = "One seed cannot say which methods do better"
    elif lead.low > 0 or lead.high < 0:
        heading = f"With noisy marks, its methods do {'better' if lead.low > 0 else 'worse'}"
        heading += " than the standard ones"
    else:
        heading = "With noisy marks, its methods do no better or worse than chance can explain"
    theirs = f" In the paper it is {_points(printed)}." if pd.notna(printed) else ""
    return heading, f"On average their accuracy is {_points(lead.mean)}.{theirs}"


def _points(gap: float) -> str:
    return f"{abs(gap):.1f} points {'lower' if gap < 0 else 'higher'}"


def _other_readings(readings: Sequence[Reading]) -> Answer:
    leads = [lead for lead, _ in map(lead_under_noise, readings) if lead.n > 1]
    if len(leads) < 2:
        return None
    ahead, behind = sum(lead.low > 0 for lead in leads), sum(lead.high < 0 for lead in leads)
    alike = len(leads) in (ahead, behind) or not (ahead or behind)
    return (
        f"Which methods win {'does not depend' if alike else 'depends'} on how the paper is read",
        "It leaves open what the noise is, and how the share of positives is found. Of the "
        f"{len(leads)} readings that we tried, its methods are clearly ahead in {ahead or 'none'} "
        f"and clearly behind in {behind or 'none'}. The answers above are for the first.",
    )


def _claims(verdicts: pd.DataFrame) -> Answer:
    tested = verdicts[verdicts["seeds"] > 1]
    if tested.empty:
        return None
    held, failed = ((tested["verdict"] == kind).sum() for kind in ("supported", "contradicted"))
    return (
        f"Its claims hold in {held} of {len(tested)} tests",
        f"They fail in {failed}, and {len(tested) - held - failed} are too close to call. A test "
        "is one claim, on one data set, under one reading of the paper.",
    )
