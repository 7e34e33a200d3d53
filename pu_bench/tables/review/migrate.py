"""Upgrade a sheet of format 1 as it is read. No other code knows that it existed.

It held one even sample of 100 marked and 100 unknown rows. Its keys stood for a row's cells and its
mark, and recorded no chance. So the draw is made again, and is believed only if it gives those rows.
"""

import hashlib
import re
from dataclasses import replace
from string import ascii_lowercase

import numpy as np
import pandas as pd

from pu_bench.arrays import Rows
from pu_bench.columns.cells import EMPTY, as_text, plain
from pu_bench.data.checked import rows_to_check
from pu_bench.tables.marking import MarkedTable
from pu_bench.tables.review.identity import RowFinder
from pu_bench.tables.review.lines import ROW, Draw, Line, tally

SIZE = 200
FEWEST_WITHOUT_KEYS = 30  # lines, so that they do not lie within the draw by chance


def lines(found: list[Line], numbers: Rows, finder: RowFinder, seed: int) -> list[Line]:
    """A sheet's lines in today's form. `numbers` are the positions that they give."""
    table, found = finder.table, list(found)
    old = [at for at, line in enumerate(found) if re.fullmatch("k[a-z]{7}", line.key)]
    for at, key in zip(old, _keys(table, numbers[old]), strict=True):
        if found[at].key == key:
            cells = {n: c for n, c in found[at].cells.items() if n not in (ROW, *table.frame)}
            found[at] = replace(found[at], row=int(numbers[at]), cells=cells)
    if len(found) >= FEWEST_WITHOUT_KEYS and not any(line.key for line in found):
        old = list(range(len(found)))  # the user could delete the keys
    if not old:
        return found
    # Negatives may have been declared since.
    for pool in (np.flatnonzero(~table.negative), np.arange(len(table.labelled))):
        drawn = pool[rows_to_check(table.labelled[pool], SIZE, seed)]
        if all(found[at].row in drawn for at in old):
            draws = _draws(drawn, pool, finder)
            return [replace(line, draw=line.draw or draws.get(line.row)) for line in found]
    return found


def _draws(drawn: Rows, pool: Rows, finder: RowFinder) -> dict[int, Draw]:
    draws, marks = dict[int, Draw](), finder.table.labelled
    for kind in (True, False):
        places, others = np.flatnonzero(marks[drawn] == kind), pool[marks[pool] == kind]
        chance, tallied = len(places) / len(others), tally(finder.identities[others])
        usual = Draw(1, kind, 0, len(drawn), chance, len(places), chance, tallied)
        for at, row in zip(places.tolist(), drawn[places].tolist(), strict=True):
            draws[row] = replace(usual, place=at + 1, bucket=finder.bucket(row))
    return draws


def _keys(table: MarkedTable, rows: Rows) -> list[str]:
    if not len(rows):
        return []
    cells = np.array([as_text(c).to_pylist() for _, c in table.frame.iloc[rows].items()], object).T
    numbers = pd.to_numeric(cells.ravel(), errors="coerce").astype(float).reshape(cells.shape)
    texts = np.where(np.isnan(numbers), cells, np.char.mod("%.6g", numbers))
    described = (
        repr([*("" if plain(cell) in EMPTY else plain(cell) for cell in row), bool(is_marked)])
        for row, is_marked in zip(texts, table.labelled[rows], strict=True)
    )
    digests = (hashlib.sha256(text.encode()).digest()[:7] for text in described)
    return ["k" + "".join(ascii_lowercase[byte % 26] for byte in digest) for digest in digests]
