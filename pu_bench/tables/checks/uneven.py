"""Marks that favour some positives, such as the large ones.

No table can prove it: the same marks would arise if size made rows positive. So this looks only for
the pattern that a real cause seldom leaves. The other columns set a group of rows sharply apart,
the column says nothing of who is in that group, and inside it the marks grow steadily with it.
"""

import numpy as np

from pu_bench.arrays import Mask, Scores
from pu_bench.columns.messages import Caution, setting
from pu_bench.tables.checks.evidence import Evidence
from pu_bench.tables.checks.other_columns import OtherColumns, finds

FEWEST_MARKS = 100
MOST_TRIED = 2
LEVEL, SHARP, STEADY = 0.8, 0.1, 1.25  # ratios between marked shares


def uneven_marks(evidence: Evidence) -> list[Caution]:
    s = evidence.s[evidence.sample]
    if evidence.estimate is None or s.sum() < FEWEST_MARKS:
        return []
    for column, sizes, side in _suspects(evidence):
        scores = OtherColumns.without(evidence, [column]).scores(s)
        group = scores >= np.quantile(scores[s], 0.1)
        is_unrelated = not (finds(group, sizes) or finds(group, -sizes))
        if is_unrelated and _is_apart(group, scores, s) and _grows(sizes[group], s[group]):
            name, favoured = evidence.values.columns[column], sizes > np.median(sizes[group])
            text = (
                f"The marks do not look like a random sample of the positives: among rows that look "
                f"positive by the other columns, {s[group & favoured].mean():.0%} are marked where "
                f"{name!r} is {side}, and {s[group & ~favoured].mean():.0%} elsewhere. If {name!r} "
                f"only decides which positives get noticed, too few are counted: fit again with "
                f"{setting('ignore')} on it."
            )
            return [Caution("uneven_marks", text)]
    return []


def _suspects(evidence: Evidence) -> list[tuple[int, Scores, str]]:
    """Numbers that go with the marks, but not with the other numbers that do; turned to rise."""
    values, s = evidence.sampled, evidence.s[evidence.sample]
    positions = np.flatnonzero([dtype.kind == "f" for dtype in values.dtypes])
    ranks = values.iloc[:, positions].rank(pct=True).to_numpy(float)
    ranks = np.nan_to_num(ranks - 0.5)
    ranks /= ranks.std(axis=0).clip(1e-9)
    pull = (s - s.mean()) @ ranks / s.std() / np.sqrt(len(s))  # in standard errors
    pull *= np.abs(pull) > 5
    telling = np.flatnonzero(pull)
    rest = (ranks @ pull)[:, None] - ranks[:, telling] * pull[telling]
    ties = np.abs(np.mean(ranks[:, telling] * rest, axis=0)) / rest.std(axis=0).clip(1e-6)
    chosen = [telling[n] for n in np.argsort(ties)[:MOST_TRIED] if ties[n] < 0.1]
    return [
        (int(positions[n]), np.sign(pull[n]) * ranks[:, n], "high" if pull[n] > 0 else "low")
        for n in chosen
    ]


def _is_apart(group: Mask, scores: Scores, s: Mask) -> bool:
    """Whether marks are about as common throughout the group, and rare outside it."""
    upper = scores > np.median(scores[group])
    if group.all() or not upper.any():
        return False
    is_level = s[group & ~upper].mean() >= LEVEL * s[upper].mean()
    return bool(is_level and s[~group].mean() <= SHARP * s[group].mean())


def _grows(sizes: Scores, s: Mask) -> bool:
    """Whether marks grow commoner even past the first of them, as they would not past a cut-off."""
    first, middle = np.quantile(sizes[s], [0.1, 0.5])
    lower, upper = s[(first < sizes) & (sizes <= middle)], s[sizes > middle]
    if not (len(lower) and len(upper)):
        return False
    error = np.sqrt(lower.var() / len(lower) + upper.var() / len(upper))
    return bool(upper.mean() > max(STEADY * lower.mean(), lower.mean() + 3 * error))
