"""A line of the sheet: one row, a person's answer, and how the row came to be asked about.

A spreadsheet may reorder the lines, and rewrite numbers and dates. So the record is one cell of text,
`pu_key`, which it leaves alone.
"""

import re
import struct
from dataclasses import dataclass, field
from typing import Self

import numpy as np

FILE = "to_check.csv"
# A list has this column for the answers so far, as in "answered yes". Users write in it too.
LISTED_ANSWER, ANSWERED = "pu_answer", "answered "
ANSWER, ROW, KEY = "pu_is_positive", "pu_row", "pu_key"
NO_ROW = -1
BUCKETS = 16
PACKED = struct.Struct(f"<?BHIf{BUCKETS}H")
RECORD = re.compile(
    r"(?:before round (?P<before>\d+)|round (?P<round>\d+), draw (?P<place>\d+) of (?P<batch>\d+), "
    r"chance (?P<chance>[\d.]+(?:e-\d+)?)), (?P<packed>[0-9a-f]+)"
)

Tally = tuple[int, ...]


def tally(identities: np.ndarray) -> Tally:
    """Describe a set of rows in a few numbers: how many of their hashes fall in each bucket."""
    counts = np.bincount((identities % BUCKETS).astype(int), minlength=BUCKETS)
    return tuple(counts.astype(np.uint16).tolist())


def added_and_removed(then: Tally, now: Tally) -> tuple[int, int]:
    """At most about how many rows a set has gained and lost. Their difference is exact.

    Each change moves one bucket by one, so the buckets' squared moves count the changes. That count
    errs by a third, so those that cancel out are doubled.
    """
    moves = (np.array(now) - then).astype(np.int16).astype(float)
    net = moves.sum()
    counted = np.sum((moves - moves.mean()) ** 2) * BUCKETS / (BUCKETS - 1)
    changes = abs(net) + 2 * max(counted - abs(net), 0)
    return round((changes + net) / 2), round((changes - net) / 2)


@dataclass(frozen=True)
class Draw:
    """When and how a row left the *pool*: the rows of its kind that had not yet been asked about."""

    round: int  # from 1. A row of the user's own choice counts as answered just before this round
    marked: bool  # at that time
    place: int = 0  # in the round's random order, from 1. It is 0 for the user's own choice
    batch: int = 0  # rows drawn in the round
    chance: float = 1.0  # of being among them
    peers: int = 0  # rows of its kind among them
    floor: float = 1.0  # the least chance in the pool
    pool: Tally = (0,) * BUCKETS
    bucket: int = 0  # the row's own in that tally, for when the row is gone
    series: int = 0  # tells two draws of one round apart, as two folders make

    def __str__(self) -> str:
        packed = PACKED.pack(
            self.marked, self.bucket, self.series, self.peers, self.floor, *self.pool
        ).hex()
        if not self.place:
            return f"before round {self.round}, {packed[:4]}"
        return (
            f"round {self.round}, draw {self.place} of {self.batch}, chance {self.chance:.7g}, "
            f"{packed}"
        )

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """The inverse of `str`. None if the text is no whole record."""
        parts = RECORD.fullmatch(text)
        if parts and parts["before"]:
            packed = int(parts["packed"][:4], 16)
            return cls(int(parts["before"]), bool(packed >> 8), bucket=packed % BUCKETS)
        if not parts or len(parts["packed"]) != 2 * PACKED.size:
            return None
        marked, bucket, series, peers, floor, *pool = PACKED.unpack(bytes.fromhex(parts["packed"]))
        number, place, batch = map(int, parts.group("round", "place", "batch"))
        chance = float(parts["chance"])
        return cls(number, marked, place, batch, chance, peers, floor, tuple(pool), bucket, series)


@dataclass(frozen=True)
class Line:
    row: int  # its position in today's table, or NO_ROW
    key: str  # stands for the row's cells
    answer: bool | None = None
    draw: Draw | None = None
    # What the table cannot give again: the user's notes, or all the cells of a row that is gone.
    cells: dict[str, str] = field(default_factory=dict)
    answered_elsewhere: bool = False  # it was drawn, but the answer came from another list

    @property
    def record(self) -> str:
        """The cell under `pu_key`."""
        return f"{self.key} {self.draw}".strip() if self.draw else self.key
