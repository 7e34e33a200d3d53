"""Marks that come in clumps which the folds split, so that a model scores by remembering them.

A real signal fades slowly with distance. A clump shows as a mark's nearest rows in other folds
being marked far more often than those a little further off.
"""

import re

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask, Rows
from pu_bench.columns.messages import Caution, listed, setting
from pu_bench.correction.folds import FEW_PATTERNS, FOLDS
from pu_bench.seeds import stream
from pu_bench.tables.checks.evidence import Evidence
from pu_bench.tables.checks.neighbours import nearest

FEWEST_MARKS = 30
MOST_ASKED, FEWEST_ASKED, MOST_PAIRS = 300, 60, 40_000_000
MOST_NEIGHBOURS, FEW_ROWS_AWAY = 150, 40
GAP = 2  # the jump in distance that parts a row's near copies from other rows
LEAST_DROP, LEAST_RATIO, ERRORS = 0.25, 1.4, 5
OFTEN_SPLIT = 0.3
MOSTLY_MARKED, WHOLLY_MARKED = 0.6, 0.8

EAST = re.compile(r"(?i)(^|[\W_]|decimal)(lon|lng|long|longitude|easting)$|^(x|x_?coord|coord_?x)$")
NORTH = re.compile(r"(?i)(^|[\W_]|decimal)(lat|latitude|northing)$|^(y|y_?coord|coord_?y)$")


def clustered_marks(evidence: Evidence) -> list[Caution]:
    if not evidence.has_signal or evidence.s.sum() < FEWEST_MARKS:
        return []
    rng = stream(evidence.seed, "clusters")
    count = np.clip(MOST_PAIRS // len(evidence.s), FEWEST_ASKED, MOST_ASKED)
    asked = rng.permutation(np.flatnonzero(evidence.s))[:count]
    cause = _near_copies(evidence, asked) or _in_place(evidence, asked) or _in_runs(evidence, rng)
    if not cause:
        return []
    text = (
        f"{cause} The model can then score a row by remembering its neighbours, and looks better "
        f"than it is. Keep such rows together: give {setting('group')} the column that names their "
        f"site, person or batch, or {setting('block')} the columns of their place or time."
    )
    return [Caution("clustered_marks", text)]


def _near_copies(evidence: Evidence, asked: Rows) -> str | None:
    if evidence.patterns.max() < FEW_PATTERNS:  # equal rows are then just cases that look alike
        return None
    s = evidence.s
    numbers = np.array([dtype.kind in "fM" for dtype in evidence.values.dtypes])
    spaces = [np.ones_like(numbers)] + [numbers] * bool(1 < numbers.sum() < len(numbers))
    for columns in spaces:
        distances, marked = _around(evidence, asked, columns, s.sum() // 4)
        near, far = _across_the_gap(distances, marked)
        is_clumped = len(near) >= len(asked) / 4 and _drops(near, far)
        if not is_clumped and numbers[columns].all():
            # Looser copies leave no gap, but nothing is left of their signal a few rows away.
            close = marked[:, :FEW_ROWS_AWAY]
            near, far = close[:, 0], close[:, close.shape[1] // 2 :].mean(axis=1)
            is_local = far.mean() - s.mean() <= (near.mean() - s.mean()) / 6
            is_clumped = is_local and near.mean() >= MOSTLY_MARKED and _drops(near, far)
        if is_clumped and _are_split(evidence, asked, columns):
            return f"The marks come in sets of near copies: {_contrast(near.mean(), far.mean())}."
    return None


def _in_place(evidence: Evidence, asked: Rows) -> str | None:
    values = evidence.values
    numbers = [name for name, dtype in values.dtypes.items() if dtype.kind == "f"]
    names = [next(filter(axis.search, numbers), "") for axis in (EAST, NORTH)]
    if not all(names):
        return None
    columns = values.columns.isin(names)
    _, marked = _around(evidence, asked, columns, evidence.s.sum() // 2)
    near, far = marked[:, 0], marked[:, marked.shape[1] // 2 :].mean(axis=1)
    if not (_drops(near, far) and _are_split(evidence, asked, columns)):
        return None
    return f"The marks cluster in place, by {listed(names)}: {_contrast(near.mean(), far.mean())}."


def _in_runs(evidence: Evidence, rng: np.random.Generator) -> str | None:
    """Sorted by one column, such as a date or a site's height, the marks lie in many short runs."""
    rows = rng.permutation(len(evidence.sampled))  # so that ties fall in no order
    s, folds = evidence.s[evidence.sample][rows], evidence.folds[evidence.sample][rows]
    values = evidence.sampled.iloc[rows, [dtype.kind in "fM" for dtype in evidence.values.dtypes]]
    numbers = values.select_dtypes(float)
    dates = values.select_dtypes(["datetime", "datetimetz"])
    keys = np.column_stack([numbers.to_numpy(float), *(dates[name].rank() for name in dates)])
    order = np.argsort(keys, axis=0, kind="stable")
    marked, fold = s[order], folds[order]
    split = marked[1:] & marked[:-1] & (fold[1:] != fold[:-1])
    near = np.minimum(split.sum(axis=0) / s.sum() / (1 - 1 / FOLDS), 1)
    step = max(1, int(s.sum()) // 4)
    far = (marked[step:] & marked[:-step]).sum(axis=0) / marked[step:].sum(axis=0).clip(1)
    is_date = np.arange(len(near)) >= numbers.shape[1]
    far[is_date] = np.maximum(far[is_date], [_by_weekday(dates[name], s) for name in dates])
    # Any other column may be a code that truly decides the class, unless its runs are all marked.
    found = _is_steep(near, far, s.sum()) & (is_date | (near >= WHOLLY_MARKED) & (near >= 2 * far))
    if not found.any():
        return None
    n = np.argmax(np.where(found, near - far, 0))
    name = [*numbers, *dates][n]
    how = "cluster in time, by" if is_date[n] else "come in runs of nearly the same"
    return f"The marks {how} {name!r}: {_contrast(near[n], far[n])}."


def _by_weekday(dates: pd.Series, s: Mask) -> float:
    """How often a row that shares a mark's weekday is marked. That much is a real signal."""
    days = dates.dt.day_of_week.fillna(7).to_numpy(int)
    return float(np.mean((np.bincount(days, s) / np.bincount(days).clip(1))[days[s]]))


def _around(
    evidence: Evidence, asked: Rows, columns: Mask, reach: int
) -> tuple[np.ndarray, np.ndarray]:
    """The distances to each asked mark's neighbours, and which are marked.

    `reach` is well under the number of marks, or the positives as a whole would pass for a clump.
    """
    folds = evidence.folds
    count = max(2, min(reach, MOST_NEIGHBOURS, len(folds) - np.bincount(folds).max()))
    distances, rows = nearest(evidence.X, columns[evidence.sources], folds, asked, count)
    return distances, evidence.s[rows]


def _are_split(evidence: Evidence, asked: Rows, columns: Mask) -> bool:
    """Whether a mark's closest row is often in another fold. Blocks part such pairs only at edges."""
    alone = np.arange(len(evidence.s))
    _, closest = nearest(evidence.X, columns[evidence.sources], alone, asked, 1)
    return bool(np.mean(evidence.folds[closest[:, 0]] != evidence.folds[asked]) > OFTEN_SPLIT)


def _across_the_gap(distances: np.ndarray, marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each mark that has near copies, the marked share of those, and of the next rows out."""
    is_gap = distances[:, 1:] >= GAP * distances[:, :-1]
    has_gap = is_gap.any(axis=1)
    copies = (is_gap.shape[1] - is_gap[has_gap, ::-1].argmax(axis=1))[:, None]  # by the last gap
    ranks, marked = np.arange(marked.shape[1]), marked[has_gap]
    inside, outside = ranks < copies, (ranks >= copies) & (ranks < 2 * copies)
    return marked.mean(axis=1, where=inside), marked.mean(axis=1, where=outside)


def _drops(near: np.ndarray, far: np.ndarray) -> bool:
    return bool(_is_steep(near.mean(), far.mean(), len(near)))


def _is_steep(near: np.ndarray, far: np.ndarray, marks: int) -> Mask:
    error = np.sqrt((near * (1 - near) + far * (1 - far)) / marks)
    return np.asarray(
        (near - far >= np.maximum(LEAST_DROP, ERRORS * error)) & (near >= LEAST_RATIO * far)
    )


def _contrast(near: float, far: float) -> str:
    return f"{near:.0%} of the rows closest to a mark are marked too, against {far:.0%} further off"
