"""Which answers are a random sample, and of which rows.

A round's lines are in a random order, so its first lines are a random sample too, and one may stop
at any of them. Any other answer is the user's own choice. It is counted, and it trains the model,
but it says nothing of the rows that have no answer.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pu_bench.arrays import Mask
from pu_bench.columns.messages import Caution
from pu_bench.tables.review.counting import RoundSample
from pu_bench.tables.review.identity import RowFinder
from pu_bench.tables.review.lines import FILE, NO_ROW, Draw, Line, added_and_removed, tally

MOST_SKIPPED = 0.1  # of the lines down to the last one that counts
FEWEST_LINES = 10  # of a round that was left unfinished


@dataclass(frozen=True)
class Rounds:
    """The lines so far, in the order in which their rows left the pool."""

    finder: RowFinder
    lines: list[Line]
    cautions: list[Caution]

    @cached_property
    def asked(self) -> list[tuple[Line, Draw]]:
        """The lines that were answered or skipped. The others only hold a note."""
        return [(line, line.draw) for line in self.lines if line.draw]

    @property
    def next_round(self) -> int:
        return _next_round([draw for _, draw in self.asked])

    @cached_property
    def truths(self) -> np.ndarray:
        """Each row's answer as 1 or 0, or NaN."""
        truths = np.full(len(self.finder.table.frame), np.nan)
        for line in self.lines:
            if line.row != NO_ROW and line.answer is not None:
                truths[line.row] = line.answer
        return truths

    @cached_property
    def marks_then(self) -> Mask:
        """The marks, but for each answered row as it was. Users go on to mark the rows that they find."""
        marks = self.finder.table.labelled.copy()
        for line, draw in self.asked:
            if line.row != NO_ROW:
                marks[line.row] = draw.marked
        return marks

    @cached_property
    def drawn(self) -> Mask:
        """The rows of the random samples, bar any sample whose yeses or noes have left the table."""
        gone = defaultdict(list)
        for line, draw in self.asked:
            gone[draw.round, draw.marked, line.answer].append(line.row == NO_ROW)
        spoilt = {key[:2] for key, flags in gone.items() if np.mean(flags) > MOST_SKIPPED}
        return self._among(
            [ln for ln, d in self.asked if d.place and (d.round, d.marked) not in spoilt]
        )

    def pool(self, marked: bool) -> Mask:
        """The marked or the unknown rows that have not been asked about."""
        table = self.finder.table
        kind = table.labelled if marked else table.unknown
        return kind & ~self._among([line for line, _ in self.asked])

    def samples(self, marked: bool) -> list[RoundSample]:
        """Each round's sample of one kind of row. A *hit* is a wrong mark, or a hidden positive."""
        own = [(line, draw) for line, draw in self.asked if draw.marked == marked]
        hits = np.array([np.nan if ln.answer is None else ln.answer != marked for ln, _ in own])
        turns = np.array([2 * draw.round - (not draw.place) for _, draw in own])
        buckets = np.array([draw.bucket for _, draw in own], np.uint64)
        unasked, batches = self.finder.identities[self.pool(marked)], defaultdict(list)
        for at, (_, draw) in enumerate(own):
            if draw.place:
                batches[draw.round, draw.series].append(at)
        samples = []
        for members in batches.values():
            draw, later = own[members[0]][1], turns >= turns[members[0]]
            unseen = min(self._lines_unseen(draw), draw.peers - len(members))  # of either kind
            reached = (len(members) + unseen) / draw.peers
            chances = np.r_[[own[at][1].chance for at in members], [draw.floor] * unseen]
            samples.append(
                RoundSample(
                    np.r_[hits[members], [np.nan] * unseen],
                    reached * chances,
                    reached * draw.floor,
                    len(unasked) + int(later.sum()),
                    int(np.nansum(hits[later])),
                    *added_and_removed(draw.pool, tally(np.r_[unasked, buckets[later]])),
                )
            )
        return samples

    def _lines_unseen(self, draw: Draw) -> int:
        """The lines of its batch that were deleted, and the one at which the user stopped.

        They count as skipped, since the user may have balked at them.
        """
        places = [d.place for _, d in self.asked if d.place and _batch_of(d) == _batch_of(draw)]
        return max(places) - len(places) + (max(places) < draw.batch)

    def _among(self, lines: list[Line]) -> Mask:
        mask = np.zeros(len(self.finder.table.frame), bool)
        mask[[line.row for line in lines if line.row != NO_ROW]] = True
        return mask


def close_rounds(lines: list[Line], finder: RowFinder) -> Rounds:
    """Keep each round's random sample, and make its other answers the user's own choice."""
    batches, closed, spoilt = defaultdict(list), [], []
    for line in lines:
        if line.draw and line.draw.place:
            batches[_batch_of(line.draw)].append((line, line.draw))
        else:
            closed.append(line if line.answer is not None else replace(line, draw=None))
    for (number, _), batch in batches.items():
        last = _last_of_sample(batch)
        for line, draw in batch:
            chosen = (
                None if line.answer is None else Draw(number + 1, draw.marked, bucket=draw.bucket)
            )
            closed.append(line if draw.place <= last else replace(line, draw=chosen))
        if not last and _answered_in_place(batch):
            spoilt.append(number)

    following = _next_round([line.draw for line in closed if line.draw])
    for at, line in enumerate(closed):
        if line.answer is not None and not line.draw:
            is_marked = line.row != NO_ROW and bool(finder.table.labelled[line.row])
            draw = Draw(following, is_marked, bucket=finder.bucket(line.row))
            closed[at] = replace(line, draw=draw)
    kept = [line for line in closed if line.draw or (line.cells and line.row != NO_ROW)]
    kept.sort(key=lambda line: (line.draw.round, line.draw.place) if line.draw else (0, 0))
    return Rounds(finder, kept, _cautions(kept, spoilt))


def _batch_of(draw: Draw) -> tuple[int, int]:
    return draw.round, draw.series


def _answered_in_place(batch: list[tuple[Line, Draw]]) -> list[int]:
    return [d.place for line, d in batch if line.answer is not None and not line.answered_elsewhere]


def _next_round(draws: list[Draw]) -> int:
    return max((draw.round + bool(draw.place) for draw in draws), default=1)


def _last_of_sample(batch: list[tuple[Line, Draw]]) -> int:
    """The place down to which a round was answered with few gaps, or 0 if it was picked from."""
    places = np.sort([draw.place for line, draw in batch if line.answer is not None])
    skipped = places - np.arange(1, len(places) + 1)
    ends = np.flatnonzero(skipped <= MOST_SKIPPED * places)
    last = int(places[ends[-1]]) if len(ends) else 0
    if np.mean([place <= last for place in _answered_in_place(batch)] or [True]) < 0.5:
        return 0
    return last if last >= min(FEWEST_LINES, batch[0][1].batch) else 0


def _cautions(lines: list[Line], spoilt: list[int]) -> list[Caution]:
    texts = []
    if spoilt:
        texts.append(
            f"Round {', '.join(map(str, spoilt))} has too many rows left empty to be a random "
            "sample, so its answers count as your own choice, and say nothing of the other rows. "
            f"Answer the new rows of {FILE} from the top, unsorted, and at least {FEWEST_LINES}."
        )
    if skipped := sum(line.answer is None for line in lines if line.draw):
        texts.append(
            f"Of the rows above your last answer, {skipped:,} were left empty. The ranges allow for "
            f"either answer there, which widens them. They stay in {FILE}: answer them if you can."
        )
    places = defaultdict(list)
    for draw in (line.draw for line in lines if line.draw and line.draw.place):
        places[_batch_of(draw)].append(draw.place)
    if deleted := sum(max(batch) - len(batch) for batch in places.values()):
        texts.append(
            f"Of the rows that were drawn, {deleted:,} were deleted from {FILE}. The ranges allow for "
            "either answer there, which widens them. Put them back if you can."
        )
    return [Caution("skipped_checks", text) for text in texts]
