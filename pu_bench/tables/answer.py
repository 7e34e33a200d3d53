"""What a fit found, in plain sentences: the answer, and a verdict on how far to trust it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pu_bench.columns.messages import Caution
from pu_bench.correction.shares import IntervalEstimate
from pu_bench.tables.analysis import Analysis
from pu_bench.tables.checks import WITHHOLDING
from pu_bench.tables.estimates import positives_in_top
from pu_bench.tables.marking import MarkedTable

TOP_SIZES = (50, 200, 1000)
# The chance that a positive row outscores a negative one, for a strong and for a fair ranking.
STRONG, FAIR = 0.9, 0.75
FIRM = 2.0  # a count is firm if the ends of its range lie within this factor of each other

Level = Literal["good", "limited", "poor"]
HEADINGS: dict[Level, str] = {
    "good": "This result looks reliable.",
    "limited": "Use this result with care.",
    "poor": "Do not rely on this result yet.",
}


@dataclass(frozen=True)
class Verdict:
    level: Level
    reasons: list[str]

    @property
    def heading(self) -> str:
        return HEADINGS[self.level]


@dataclass(frozen=True)
class Answer:
    """A fit as its reader gets it."""

    table: MarkedTable
    analysis: Analysis
    cautions: list[Caution]
    candidates: np.ndarray  # the unknown rows' chances of being positive, likeliest first

    def in_top(self, sizes: tuple[int, ...] = TOP_SIZES) -> dict[int, IntervalEstimate]:
        """The positives to expect among so many candidates, or among all where there are fewer."""
        counts = self.analysis.estimates.counts
        if not (counts and len(self.candidates)):
            return {}
        within = sorted({min(size, len(self.candidates)) for size in sizes})
        return dict(
            zip(within, positives_in_top(self.candidates, counts.hidden, within), strict=True)
        )

    @property
    def is_open_ended(self) -> bool:
        """Whether the count's range reaches so high that it sets no limit."""
        counts = self.analysis.estimates.counts
        return bool(counts and counts.hidden.high >= 0.9 * self.unknown > counts.hidden.value)

    @property
    def unknown(self) -> int:
        return int((~self.table.labelled & ~self.table.negative).sum())

    @property
    def proviso(self) -> str:
        """What the ranges leave out. The checks of the marks widen them; those of reading cannot."""
        of_reading = any(caution not in self.analysis.cautions for caution in self.cautions)
        if not (of_reading and self.analysis.estimates.counts):
            return ""
        return (
            "The ranges do not allow for the warnings about how the table was read, so the truth "
            "may lie far outside them."
        )

    @property
    def sentences(self) -> list[str]:
        """How many positives are hidden, how well the list finds them, and how many marks are wrong."""
        if not self.analysis.model.has_signal:
            no_signal = (
                "No signal was found: these columns do not tell marked rows from the rest better "
                "than chance, so the scores mean nothing."
            )
            return [no_signal, self._hidden(), self._wrong()]
        return [self._hidden(), self._top(), self._wrong()]

    def _hidden(self) -> str:
        counts, rows = self.analysis.estimates.counts, f"the {self.unknown:,} unknown rows"
        if not counts:
            why = ", for the reason in the warnings" if self.analysis.model.has_signal else ""
            return f"The number of positives among {rows} cannot be estimated{why}."
        if self.is_open_ended:
            return (
                f"About {rounded(counts.hidden.value)} of {rows} are positives like the marked "
                "ones, but there may be any number of positives of other kinds."
            )
        given = ", going by the share that you gave" if counts.rates.prior_interval is None else ""
        return f"About {rounded(counts.hidden.value)} of {rows} are positive {span(counts.hidden)}{given}."

    def _top(self) -> str:
        counts, tops = self.analysis.estimates.counts, self.in_top()
        if not counts or self.is_open_ended:
            return (
                f"The tenth of the rows that score highest hold {self.analysis.best.found[-1]:.0%} "
                "of the marks, where a random tenth would hold 10%."
            )
        size = min(tops, key=lambda size: abs(np.log(size / max(counts.hidden.value, 1))))
        by_chance = counts.hidden.value * size / self.unknown
        return (
            f"Among the top {size:,} candidates, expect about {rounded(tops[size].value)} real "
            f"positives {span(tops[size])}, against {rounded(by_chance)} among as many random rows."
        )

    def _wrong(self) -> str:
        counts, marks = self.analysis.estimates.counts, f"the {self.table.labelled.sum():,} marks"
        if not counts:
            return f"How many of {marks} are wrong cannot be estimated."
        low, high = map(percent, counts.rates.noise_rate_interval)
        unseen = "" if self.checked else ", not counting wrong ones that look positive"
        return (
            f"About {percent(counts.rates.noise_rate)} of {marks} are wrong "
            f"(likely {low} to {high}){unseen}."
        )

    @property
    def checked(self) -> int:
        """How many rows a person has verified."""
        truths = self.analysis.choices.checked
        return 0 if truths is None else int(np.isfinite(truths).sum())

    @property
    def ranking_quality(self) -> float:
        """A cautious estimate of the chance that a positive row outscores a negative one.

        Hidden positives and wrong marks hold the marks' own figure down. It is corrected for as
        few of each as their ranges allow.
        """
        auc, counts = self.analysis.best.auc, self.analysis.estimates.counts
        mixed = (
            counts.hidden.low / self.unknown + counts.rates.noise_rate_interval[0] if counts else 0
        )
        return min(1.0, 0.5 + (auc - 0.5) / max(1 - mixed, 0.1))

    @property
    def verdict(self) -> Verdict:
        """The lowest of the levels of the ranking, the count and the checks."""
        if not self.analysis.model.has_signal:
            return Verdict("poor", ["No model ranked the marked rows above the rest."])
        parts = [self._of_ranking(), self._of_count(), self._of_checks()]
        level = max((level for level, _ in parts), key=list(HEADINGS).index)
        return Verdict(level, [reason for _, reason in parts])

    def _of_ranking(self) -> tuple[Level, str]:
        if any(caution.kind in WITHHOLDING for caution in self.cautions):
            return "poor", "The ranking may look better than it is, since a check failed."
        quality = self.ranking_quality
        grade = sum(quality < bar for bar in (STRONG, FAIR))
        word, level = ("strong", "fair", "weak")[grade], list(HEADINGS)[grade]
        return level, (
            f"The ranking is {word}: it puts a positive row above a negative one about "
            f"{min(quality, 0.99):.0%} of the time, where guessing does so 50% of the time."
        )

    def _of_count(self) -> tuple[Level, str]:
        counts = self.analysis.estimates.counts
        if not counts:
            return "poor", "The count of hidden positives is withheld."
        if self.is_open_ended:
            return (
                "limited",
                "The count of hidden positives has no upper limit that can be trusted.",
            )
        hidden, source = counts.hidden, f"It rests on {self.checked} rows that you checked."
        if counts.rates.prior_interval is None:
            source = "It rests on the share of positives that you gave."
        elif not self.checked:
            source = "It rests on the marks being a random sample of the positives."
            if self.analysis.estimates.overlaps:
                source = (
                    "Where the two kinds of row overlap this much, it can be far off, either way."
                )
        ends = f"{rounded(hidden.low)} to {rounded(hidden.high)}"
        if hidden.high > FIRM * hidden.low or self.analysis.estimates.overlaps:
            return "limited", f"The count of hidden positives is rough: {ends}. {source}"
        if self.cautions:
            return "limited", f"The count of hidden positives, {ends}, is in doubt. {source}"
        return "good", f"The count of hidden positives has a narrow range, {ends}. {source}"

    def _of_checks(self) -> tuple[Level, str]:
        if not self.cautions:
            return (
                "good",
                "The checks for leaks, copies, clustered marks and odd values found nothing.",
            )
        count = "One check" if len(self.cautions) == 1 else f"{len(self.cautions)} checks"
        return "limited", f"{count} raised a warning. {self.proviso}".strip()


def rounded(count: float) -> str:
    """To two digits, since no estimate here is good to more."""
    return f"{float(f'{count:.2g}'):,.0f}"


def percent(share: float) -> str:
    return f"{float(f'{round(100 * share, 1):.2g}'):g}%"


def span(count: IntervalEstimate) -> str:
    return f"(likely {rounded(count.low)} to {rounded(count.high)})"
