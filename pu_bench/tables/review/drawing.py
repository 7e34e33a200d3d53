"""Draw the next rows to answer: mostly likely positives, but any row has a known chance."""

import zlib
from dataclasses import replace

import numpy as np

from pu_bench.arrays import Rows
from pu_bench.seeds import stream
from pu_bench.tables.review.lines import Draw, Line, tally
from pu_bench.tables.review.rounds import Rounds

EVEN = (
    0.3  # the share of the unknown rows' draws that is spread evenly, to see what the model misses
)
POWER = 2.0  # the rest go by this power of a row's chance of being positive
MARKS = 0.2  # the most of a batch that is marked rows
VAGUE = 0.3  # marks get less of it once the interval for the wrong share is narrower than this


def draw_batch(
    rounds: Rounds, positive: np.ndarray, size: int, wrong_share_width: float, seed: int
) -> list[Line]:
    """The next round's lines, in a random order. `positive` is each row's chance of being so."""
    number, finder = rounds.next_round, rounds.finder
    rng = stream(seed, f"round {number}")
    marks, unknown = (np.flatnonzero(rounds.pool(marked)) for marked in (True, False))
    size = min(size, len(marks) + len(unknown))
    wanted = int(size * MARKS * min(1, wrong_share_width / VAGUE) + rng.random())
    of_marks = int(np.clip(wanted, size - len(unknown), len(marks)))
    drawn = []
    for marked, pool, count in ((True, marks, of_marks), (False, unknown, size - of_marks)):
        if count:
            pool = pool[np.argsort(positive[pool], kind="stable")]
            chances = inclusion_chances(np.ones(len(pool)) if marked else positive[pool], count)
            tallied = tally(finder.identities[pool])
            usual = Draw(number, marked, 0, size, 1, count, float(chances.min()), tallied)
            drawn += [
                (pool[at], replace(usual, chance=chances[at])) for at in pivotal(chances, rng)
            ]
    lines, series = [], zlib.crc32(finder.identities[[row for row, _ in drawn]].tobytes()) % 2**16
    for place, at in enumerate(rng.permutation(size), 1):
        row, draw = drawn[at]
        draw = replace(draw, place=place, bucket=finder.bucket(row), series=series)
        lines.append(Line(int(row), finder.key(row), draw=draw))
    return lines


def inclusion_chances(positive: np.ndarray, count: int) -> np.ndarray:
    """Each row's chance of being among `count` that are drawn.

    Examples
    --------
    >>> inclusion_chances(np.array([0.9, 0.1, 0.1, 0.1]), 2).round(2).tolist()
    [1.0, 0.33, 0.33, 0.33]
    """
    pull = positive.clip(1e-9) ** POWER
    weights = EVEN / len(pull) + (1 - EVEN) * pull / pull.sum()
    # Rows whose chance would pass 1 are certain, and the others share the remaining draws.
    falling = np.sort(weights)[::-1]
    scales = (count - np.arange(count)) / falling[::-1].cumsum()[::-1][:count]
    return np.minimum(1, weights * scales[np.argmax(scales * falling[:count] <= 1 + 1e-9)])


def pivotal(chances: np.ndarray, rng: np.random.Generator) -> Rows:
    """Draw each position with its chance, and exactly as many as the chances add up to.

    In the pivotal method (Deville and Tillé 1998) neighbours compete for their chances, so the
    sample is spread along the list. No two draws make each other likelier, as the stop's bet needs.
    """
    drawn, holder, held = [], 0, 0.0
    for at, (chance, luck) in enumerate(
        zip(chances.tolist(), rng.random(len(chances)).tolist(), strict=True)
    ):
        total = held + chance
        if total < 1:
            holder, held = (holder if luck * total < held else at), total
        else:
            winner, holder = (holder, at) if luck * (2 - total) < 1 - chance else (at, holder)
            drawn.append(winner)
            held = total - 1
    return np.array(drawn + ([holder] if held > 0.5 else []), int)
