"""One round of the review: learn from the answers, count, and draw the next rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from pu_bench.arrays import Mask, Matrix, Rows, Scores
from pu_bench.columns.messages import Caution
from pu_bench.correction.checked import Adjustment, Correction, fit_correction
from pu_bench.correction.shares import IntervalEstimate, weighted_sum
from pu_bench.seeds import stream
from pu_bench.tables.marking import MarkedTable
from pu_bench.tables.review import counting
from pu_bench.tables.review.drawing import draw_batch
from pu_bench.tables.review.lines import NO_ROW, Line
from pu_bench.tables.review.rounds import Rounds
from pu_bench.tables.validation import beats_chance

STOP = 0.9  # the share of the hidden positives at which the review may end
FEWEST_FOR_CHANCES = 20  # drawn answers about unknown rows


@dataclass(frozen=True)
class Review:
    """What the answers show. A figure is None until they fix it."""

    rounds: Rounds
    logits: Scores  # each row's held-out log-odds of being positive, as the marks alone suggest
    correction: Correction | None  # of the rows that are not known negatives
    batch_size: int
    seed: int

    @classmethod
    def of(cls, rounds: Rounds, logits: Scores, X: Matrix, batch_size: int, seed: int) -> "Review":
        table, correction = rounds.finder.table, None
        rows = np.flatnonzero(~table.negative)
        s, truths = rounds.marks_then[rows], rounds.truths[rows]
        if not np.isnan(truths).all():
            chosen = ~np.isnan(truths) & ~rounds.drawn[rows]
            correction = fit_correction(
                logits[rows], X[rows], s, truths, "single_set", seed, chosen
            )
        return cls(rounds, logits, correction, batch_size, seed)

    @property
    def table(self) -> MarkedTable:
        return self.rounds.finder.table

    @cached_property
    def answered(self) -> Mask:
        return ~np.isnan(self.rounds.truths)

    @cached_property
    def positive(self) -> np.ndarray:
        """Each row's chance of being positive. It only ranks them, unless `knows_chances`."""
        if self.correction is None:
            return np.asarray(expit(self.logits))
        positive = np.nan_to_num(self.rounds.truths)
        positive[~self.table.negative] = self.correction.positive
        return positive

    @property
    def adjustment(self) -> Adjustment | None:
        """What the answers change in the saved model's log-odds."""
        if self.correction is None:
            return None
        sums = (self.positive[kind].sum() for kind in (self.table.unknown, self.table.labelled))
        fitted = self.correction.adjustment
        return replace(fitted, intercept=fitted.intercept + self.table.shift_to_population(*sums))

    @cached_property
    def _drawn_answers(self) -> Mask:
        """The rows that were drawn as unknown ones, and answered."""
        return self.rounds.drawn & self.answered & ~self.rounds.marks_then

    @property
    def knows_chances(self) -> bool:
        enough = min(FEWEST_FOR_CHANCES, self.table.unknown.sum())
        return self.correction is not None and bool(self._drawn_answers.sum() >= enough)

    @cached_property
    def has_signal(self) -> bool:
        """Whether the answers' own model tells their yeses from their noes."""
        rows = self._drawn_answers[~self.table.negative]
        if self.correction is None or len(set(y := self.correction.positive[rows] == 1)) < 2:
            return False
        return beats_chance(self.correction.classes.held_out[rows], y, np.arange(len(y)))

    @cached_property
    def hidden(self) -> IntervalEstimate | None:
        """The unmarked rows that are positive, found or not."""
        return self._count(False, int(np.sum(self.rounds.truths[~self.table.labelled] == 1)))

    @cached_property
    def wrong(self) -> IntervalEstimate | None:
        """The marks that are wrong, found or not."""
        return self._count(True, int(np.sum(self.rounds.truths[self.table.labelled] == 0)))

    def _count(self, marked: bool, known: int) -> IntervalEstimate | None:
        samples, pool = self.rounds.samples(marked), int(self.rounds.pool(marked).sum())
        if not self.answered.any() or (pool and not samples):
            return None
        value, low, high = counting.hits_left(samples, pool)
        return IntervalEstimate(known + value, known + low, known + high + self._skipped(marked))

    def _skipped(self, marked: bool) -> int:
        kind = self.table.labelled if marked else self.table.unknown
        return int((kind & ~self.answered & ~self.rounds.pool(marked)).sum())

    @cached_property
    def prior(self) -> IntervalEstimate | None:
        """The share of positives among all rows, or under case-control among the unmarked ones."""
        if self.hidden is None:
            return None
        marks, size = self.table.labelled.sum(), self.table.population.sum()
        hidden = IntervalEstimate(*np.divide(self.hidden, size).tolist())
        if self.table.scenario == "case_control":
            return hidden
        if self.wrong is None:
            return None
        value, high, low = (marks - np.array(self.wrong)) / size
        return weighted_sum([hidden, IntervalEstimate(value, low, high)], [1, 1])

    @cached_property
    def found(self) -> int:
        """The yeses about rows that were unmarked when they were answered."""
        asked = self.rounds.asked
        return sum(bool(ln.answer) and not draw.marked for ln, draw in asked)

    @cached_property
    def left(self) -> IntervalEstimate | None:
        """The hidden positives not yet found. The upper end holds however often one looks."""
        if self.hidden is None:
            return None
        samples, pool = self.rounds.samples(False), int(self.rounds.pool(False).sum())
        value, low, high = counting.hits_left(samples, pool)
        high = max(high, counting.hits_left_at_most(samples, pool)) if pool else 0
        return IntervalEstimate(value, low, max(value, int(high) + self._skipped(False)))

    @property
    def found_share(self) -> IntervalEstimate | None:
        if self.left is None:
            return None
        value, high, low = (self.found / (self.found + n) if n else 1.0 for n in self.left)
        return IntervalEstimate(value if self.found else low, low, high)

    @property
    def cautions(self) -> list[Caution]:
        latest = [sample for marked in (False, True) for sample in self.rounds.samples(marked)[-1:]]
        text = (
            "The table's rows or marks have changed since the last round was drawn. Its answers say "
            "nothing of the changed rows, so the ranges are wider until new rounds cover those."
        )
        has_changed = any(sample.added + sample.removed for sample in latest)
        return [*self.rounds.cautions, *([Caution("table_changed", text)] if has_changed else [])]

    @property
    def can_stop(self) -> bool:
        return self.found_share is not None and self.found_share.low >= STOP

    def positives_among(self, rows: Rows) -> IntervalEstimate:
        """How many of these unknown rows are positive, by their answers and the model's chances."""
        assert self.correction
        known, rest = np.nansum(self.rounds.truths[rows]), rows[~self.answered[rows]]
        places = np.cumsum(~self.table.negative)[rest] - 1
        count = self.correction.classes.positives_among(places, stream(self.seed, "counts"))
        return IntervalEstimate(*np.add(count, known).tolist())

    @cached_property
    def batch(self) -> list[Line]:
        """The next rows to answer."""
        marks = self.table.labelled.sum()
        width = 1 if self.wrong is None else (self.wrong.high - self.wrong.low) / marks
        return draw_batch(self.rounds, self.positive, self.batch_size, width, self.seed)

    @cached_property
    def next_finds(self) -> IntervalEstimate | None:
        """The hidden positives that the next batch should hold."""
        rows = np.array([line.row for line in self.batch], int)
        is_known = len(rows) and self.knows_chances
        return self.positives_among(rows[self.table.unknown[rows]]) if is_known else None

    @property
    def lines(self) -> list[Line]:
        """The next sheet: answers whose rows are gone, the other earlier lines, and then the batch."""
        batch = {line.row: line for line in self.batch}
        earlier = []
        for line in self.rounds.lines:
            if line.row in batch:  # it had only a note
                batch[line.row] = replace(batch[line.row], cells=line.cells)
            else:
                earlier.append(line)
        return [*sorted(earlier, key=lambda line: line.row != NO_ROW), *batch.values()]
