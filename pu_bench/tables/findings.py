"""What a fit found, as figures and as plain sentences. It says only what the evidence supports."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor
from typing import Any, Literal

import numpy as np

from pu_bench.arrays import Rows
from pu_bench.columns.messages import Caution, setting
from pu_bench.correction.shares import IntervalEstimate
from pu_bench.report.wording import counted as plural
from pu_bench.tables.analysis import Analysis
from pu_bench.tables.assumed import Assumed
from pu_bench.tables.marking import MarkedTable
from pu_bench.tables.review.lines import ANSWER, FILE
from pu_bench.tables.review.progress import STOP, Review
from pu_bench.tables.validation import TOP_SHARES

TOP_SIZES = (50, 200, 1000)
FIRM = 2.0  # a count is firm if the ends of its range lie within this factor of each other
MISLEADING = {"leak", "repeated_marks", "clustered_marks"}  # the ranking looks better than it is
IF_RANDOM = "the marks are a random sample of the positives"

Level = Literal["good", "limited", "poor"]
HEADINGS: dict[Level, str] = {
    "good": "Your answers support this result.",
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
class Findings:
    """A fit as its reader gets it. Counts rest on answers, or else on an assumed prior."""

    table: MarkedTable
    analysis: Analysis
    review: Review
    prior: float | None  # as the user assumes it
    probabilities: np.ndarray  # from each row's columns alone
    reading_cautions: list[Caution]

    @property
    def is_command(self) -> bool:
        return setting("check").startswith("--")

    @property
    def has_signal(self) -> bool:
        return self.analysis.has_signal or self.review.has_signal

    @cached_property
    def ranking(self) -> Rows:
        """Every row, likeliest first. With no signal there is no such order, and so no row."""
        order = np.lexsort((-self.probabilities, -self.review.positive))
        return order if self.has_signal else order[:0]

    @property
    def candidates(self) -> Rows:
        return self.ranking[self.table.unknown[self.ranking]]

    @property
    def doubtful_marks(self) -> Rows:
        return self.ranking[self.table.labelled[self.ranking]][::-1]

    @cached_property
    def assumed(self) -> Assumed | None:
        """What the user's prior implies, until answers replace it."""
        if self.prior is None or self.review.hidden:
            return None
        return Assumed(self.prior, self.table, self.analysis.best.scores)

    @property
    def known(self) -> int:
        """The unmarked rows that an answer calls positive."""
        return int(np.sum(self.review.rounds.truths[~self.table.labelled] == 1))

    @property
    def hidden(self) -> IntervalEstimate | None:
        if self.assumed and not self._contradiction:
            return IntervalEstimate(*(max(count, self.known) for count in self.assumed.hidden))
        return self.review.hidden

    @property
    def hidden_at_most(self) -> int | None:
        """From drawn answers. Without them it holds if the marks are a random sample."""
        if left := self.review.left:
            return self.known + floor(left.high)
        # Marks that the user has confirmed may be finds from the top of the list, which are not random.
        has_marked_finds = (self.review.rounds.truths[self.table.labelled] == 1).any()
        bound = self.analysis.hidden_at_most
        return None if bound is None or bound < self.known or has_marked_finds else bound

    @property
    def prior_at_most(self) -> float | None:
        if self.hidden_at_most is None:
            return None
        marks = (self.table.labelled & self.table.population).sum()
        return float((self.hidden_at_most + marks) / self.table.population.sum())

    def in_top(self, rows: Rows) -> dict[int, IntervalEstimate]:
        """The positives to expect among the first of these candidates, where that is known."""
        sizes = sorted({min(size, len(rows)) for size in TOP_SIZES} - {0})
        if self.review.knows_chances:
            return {size: self.review.positives_among(rows[:size]) for size in sizes}
        is_usable = self.analysis.hidden_at_most is not None and not self.review.answered.any()
        if self.assumed and is_usable and not self._contradiction:
            return {size: self.assumed.in_top(size) for size in sizes}
        return {}

    @cached_property
    def cautions(self) -> list[Caution]:
        faults = self.analysis.faults
        if self.review.hidden:  # the answers that this one asks for have come
            faults = [fault for fault in faults if fault.kind != "marked_by_rule"]
        contradicted = [Caution("prior_contradicted", why) for why in [self._contradiction] if why]
        return [*faults, *contradicted, *self.review.cautions, *self.reading_cautions]

    @cached_property
    def _contradiction(self) -> str | None:
        if self.prior is None:
            return None
        given, measured, most = setting("prior", self.prior), self.review.prior, self.prior_at_most
        if measured and not measured.low <= self.prior <= measured.high:
            return f"Your answers contradict {given}: they put it at {_shares(measured)}. Leave it out."
        if self.assumed and most is not None and self.prior > most:
            return (
                f"The data contradicts {given}: if {IF_RANDOM}, it is at most {percent(most, ceil)}. "
                "So either it is too high, or many positives are unlike the marked ones."
            )
        if self.assumed and self.assumed.hidden.high < self.known:
            return f"Your answers contradict {given}: you have found more positives than it allows."
        if self.assumed and self.assumed.is_too_low:
            return (
                f"The data contradicts {given}: {self.table.labelled.mean():.1%} of the rows are "
                "marked, so many marks would be wrong. It is the share of positives among all rows."
            )
        return None

    @cached_property
    def sentences(self) -> list[str]:
        """The evidence of a signal, what is known of the counts, and what to do next."""
        counts = self._counted() if self.review.hidden else self._uncounted()
        return [self._signal(), *counts, self._next()]

    def _signal(self) -> str:
        if self.analysis.has_signal:
            return (
                "There is a signal: the tenth of the rows that score highest hold "
                f"{self.analysis.best.found[-1]:.0%} of the marks, where a random tenth would hold 10%."
            )
        if self.has_signal:
            return "The marks show no signal, but your answers do, so the ranking rests on those."
        return (
            "No signal was found: these columns do not tell marked rows from the rest better than "
            "chance, so the scores mean nothing."
        )

    def _uncounted(self) -> list[str]:
        rows, sentences = f"the {self.table.unknown.sum():,} unknown rows", []
        if answers := int(self.review.answered.sum()):
            sentences.append(
                f"Of your {plural(answers, 'answer')}, {np.nansum(self.review.rounds.truths):,.0f} "
                "said yes. They are not known to be a random sample of the unknown rows, so they "
                "count for their own rows alone."
            )
        if self.hidden:
            low, high = whole(self.hidden)
            fewest = f"{low:,} of {rows} are positive"
            count = f"{fewest}, or up to {high:,} if marks are wrong" if high > low + 1 else fewest
            sentences.append(f"Assuming your {setting('prior', self.prior)}, {count}.")
        if self.hidden_at_most is None or self.hidden_at_most >= self.table.unknown.sum():
            return [*sentences, f"The marks cannot tell how many of {rows} are positive."]
        fewest = "no more than you have found" if self.known else "none"
        return [
            *sentences,
            f"If {IF_RANDOM}, at most {self.hidden_at_most:,} of {rows} are positive. There may be "
            f"{fewest}. If the marks favour some kinds of positive, there may be far more.",
        ]

    def _counted(self) -> list[str]:
        review, hidden, share = self.review, self.review.hidden, self.review.found_share
        assert hidden
        assert share
        marks, answers = f"the {self.table.labelled.sum():,} marks", int(review.answered.sum())
        progress = f"With {plural(answers, 'answer')} you have found "
        progress += plural(review.found, "hidden positive")
        if review.found and share.low < 1:
            progress += f", which is about {percent(share.value)} of all that were hidden"
            progress += f" ({_shares(share)})"
        return [
            f"Of the {self.table.unknown.sum():,} unknown rows, {counted(hidden)} are positive.",
            f"Of {marks}, {counted(review.wrong)} are wrong."
            if review.wrong
            else f"None of {marks} has been drawn yet, so how many are wrong is unknown.",
            f"{progress}.",
        ]

    def _next(self) -> str:
        review, left = self.review, self.review.left
        if left and review.can_stop:
            rest = f"At most {floor(left.high):,} may be left" if left.high else "None is left"
            return (
                f"You can stop: you have found at least {STOP:.0%} of the hidden positives. {rest}."
            )
        if not review.batch:
            return f"Next: draw rows to answer, with {setting('check', 50)}."
        finds = review.next_finds
        expected = f" They should hold {counted(finds)} hidden positives." if finds else ""
        again = (
            "run the same command again" if self.is_command else "give it to fit_table as checked"
        )
        return (
            f"Next: write yes or no under {ANSWER} for the {plural(len(review.batch), 'new row')} of "
            f"{FILE if self.is_command else 'to_check'}, from the top, and {again}.{expected}"
        )

    @property
    def verdict(self) -> Verdict:
        """The lowest of the levels of the ranking, the count and the checks. A prior is no evidence."""
        parts = [self._of_ranking(), self._of_count(), self._of_checks()]
        level = max((level for level, _ in parts), key=list(HEADINGS).index)
        return Verdict(level, [reason for _, reason in parts])

    def _of_ranking(self) -> tuple[Level, str]:
        if self.review.has_signal:
            return (
                "good",
                "Among the unknown rows that you answered, the yeses rank above the noes.",
            )
        if not self.has_signal:
            return "poor", "No model ranked the marked rows above the rest."
        if any(caution.kind in MISLEADING for caution in self.cautions):
            return "poor", "The ranking may look better than it is, since a check failed."
        if self.review.hidden:
            return "limited", "The ranking finds marks, but the answers have not yet confirmed it."
        return "limited", "The ranking finds marks. Only answers can show that it finds others too."

    def _of_count(self) -> tuple[Level, str]:
        if not (hidden := self.review.hidden):
            return "limited", "No count has been measured, since marks alone cannot fix one."
        if hidden.high > FIRM * hidden.low and not self.review.can_stop:
            return "limited", "The count is still rough. More answers will narrow its range."
        return "good", "The count rests on rows drawn at random, and assumes nothing of the marks."

    def _of_checks(self) -> tuple[Level, str]:
        if not self.cautions:
            return (
                "good",
                "The checks for leaks, copies, clustered marks and odd values found nothing.",
            )
        count = "One check" if len(self.cautions) == 1 else f"{len(self.cautions)} checks"
        return "limited", f"{count} raised a warning."

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of summary.json. A figure that the evidence does not fix is None."""
        review, best, marks = self.review, self.analysis.best, int(self.table.labelled.sum())
        noise_rate = review.wrong and IntervalEstimate(*(n / marks for n in review.wrong))
        tops = {
            str(size): {"expected": round(count.value), "interval": whole(count)}
            for size, count in self.in_top(self.candidates).items()
        }
        return {
            "rows": len(self.table.labelled),
            "labelled": marks,
            "known_negatives": int(self.table.negative.sum()),
            "checked": int(review.answered.sum()),
            "method": best.name,
            "signal": self.has_signal,
            "basis": "answers" if review.hidden else "assumed prior" if self.assumed else "marks",
            "hidden_positives_at_most": self.hidden_at_most,
            "prior_at_most": self.prior_at_most,
            **_count_fields("hidden_positives", self.hidden),
            **_count_fields("wrong_marks", review.wrong),
            **_share_fields("prior", review.prior),
            **({"prior": self.prior} if self.assumed else {}),
            **_share_fields("noise_rate", noise_rate),
            "found": review.found,
            **_share_fields("found_share", review.found_share),
            "can_stop": review.can_stop,
            **_count_fields("next_batch_positives", review.next_finds),
            "positives_in_top": tops or None,
            "pu_auc": best.auc,
            "marks_in_top": {f"{s:.0%}": n for s, n in zip(TOP_SHARES, best.found, strict=True)},
            "trust": self.verdict.level,
            "warnings": [{"kind": c.kind, "text": c.text} for c in self.cautions],
        }


def _count_fields(name: str, count: IntervalEstimate | None) -> dict[str, Any]:
    return {name: count and round(count.value), f"{name}_interval": count and whole(count)}


def _share_fields(name: str, share: IntervalEstimate | None) -> dict[str, Any]:
    ends = share and [float(share.low), float(share.high)]
    return {name: share and float(share.value), f"{name}_interval": ends}


def whole(count: IntervalEstimate) -> list[int]:
    """The ends of a range, as the page and summary.json both give them."""
    return [round(count.low), round(count.high)]


def counted(count: IntervalEstimate) -> str:
    low, high = whole(count)
    if high and not round(count.value):
        return f"from 0 to {high:,}"
    return (
        f"{low:,}" if low == high else f"about {round(count.value):,} (likely {low:,} to {high:,})"
    )


def percent(share: float, rounding: Any = round) -> str:
    digits = 1 if share < 0.095 else 0
    return f"{rounding(round(share * 10 ** (2 + digits), 6)) / 10**digits:g}%"


def _shares(share: IntervalEstimate) -> str:
    return f"{percent(share.low, floor)} to {percent(share.high, ceil)}"
