"""From held-out scores to each row's probability, and to counts with their ranges.

Known negatives are set aside, and the model of wrong labels is fitted to the marked and the unknown
rows. Its probabilities are then shifted to the *population*: every row, or under case-control the
unmarked rows alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.columns.messages import setting
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.checked import Adjustment, fit_adjustment
from pu_bench.correction.link import fit_link
from pu_bench.correction.rates import TINY, NoiseEstimate, chance_label_is_wrong
from pu_bench.correction.shares import IntervalEstimate, Z, wilson
from pu_bench.data.marks import population
from pu_bench.errors import InputError
from pu_bench.tables.marking import MarkedTable

# The classes overlap if the best guess would misjudge this many rows for each positive one.
OVERLAP = 0.25
FEWEST_PURE = 30  # of the top rows, which are taken to be positive even then


@dataclass(frozen=True)
class Counts:
    """What is reported of the whole table. Each has its 95% interval."""

    rates: NoiseEstimate  # the population's share of positives, and the share of wrong marks
    hidden: IntervalEstimate  # the number of positives among the unknown rows


@dataclass(frozen=True)
class Estimates:
    """What the scores say of the true classes."""

    calibration: Calibration
    adjustment: Adjustment | None  # what checked rows change
    # For each row, the chance that it is positive, given its mark or its lack of one too.
    positive: np.ndarray
    counts: Counts | None  # None where they cannot be estimated, or are withheld
    overlaps: bool = False


def uninformed(scores: Scores, table: MarkedTable) -> Estimates:
    """For scores with no signal."""
    return Estimates(
        Calibration.uninformed(scores, table.labelled), None, table.labelled * 1.0, None
    )


def from_marks(
    scores: Scores, table: MarkedTable, prior: float | None
) -> tuple[Estimates, NoiseEstimate]:
    """The estimates, and the rates among the marked and unknown rows. A given `prior` is kept."""
    rows = ~table.negative
    own, s = scores[rows], table.labelled[rows]
    link = fit_link(own, s, None)
    calibration, pooled = link.calibration, link.estimate
    chances = calibration.probabilities(own)
    overlaps = prior is None and bool(
        np.minimum(chances, 1 - chances).mean() > OVERLAP * pooled.prior
    )
    if overlaps:
        pooled = _pure_only_at_the_top(pooled, own, s)
    if prior is not None:
        pooled = _given(prior, pooled, table)
        calibration = calibration.with_mean(pooled.prior, own)
    logits = logit(calibration.probabilities(own))
    wrong = chance_label_is_wrong(logits, s, pooled.prior, pooled.noise_rate)
    counts = counts_of(pooled, table)
    if prior is not None:
        counts = replace(counts, rates=replace(counts.rates, prior=prior))
    shift = _shift(pooled.prior, counts.rates.prior)
    calibration = replace(calibration, intercept=calibration.intercept + shift)
    positive = _spread(np.where(s, 1 - wrong, wrong), rows)
    return Estimates(calibration, None, positive, counts, overlaps), pooled


def _pure_only_at_the_top(pooled: NoiseEstimate, scores: Scores, s: Mask) -> NoiseEstimate:
    """Lower the interval, since the rows that look positive may hold negatives too.

    The chance that a positive is marked may then be as high as the very top rows allow.
    """
    assert pooled.prior_interval
    top = np.argsort(-scores)[: max(FEWEST_PURE, s.sum() // 10)]
    frequency = wilson(float(s[top].mean()), len(top)).high
    low = float(s.mean() * (1 - pooled.noise_rate_interval[0]) / frequency)
    return replace(
        pooled, prior_interval=(min(low, pooled.prior_interval[0]), pooled.prior_interval[1])
    )


def with_checked(
    found: Estimates, scores: Scores, X: Matrix, table: MarkedTable, checked: np.ndarray, seed: int
) -> Estimates:
    """Corrected by the true classes of some random rows. `checked` is NaN for the others."""
    rows = np.flatnonzero(~table.negative)
    s, logits = table.labelled[rows], found.calibration.logits(scores[rows])
    fitted = fit_adjustment(logits, X[rows], s, checked[rows], "single_set", seed)
    assert fitted.positive is not None
    hidden = IntervalEstimate(*(share * int((~s).sum()) for share in fitted.unlabelled_share))
    counts = counts_of(fitted.estimate, table, hidden)
    shift = _shift(fitted.estimate.prior, counts.rates.prior)
    # The saved model gets nothing that is about single rows.
    kept = replace(fitted, wrong_label_probability=np.zeros(0), positive=None)
    kept = replace(kept, intercept=kept.intercept + shift)
    return Estimates(found.calibration, kept, _spread(fitted.positive, ~table.negative), counts)


def counts_of(
    pooled: NoiseEstimate, table: MarkedTable, hidden: IntervalEstimate | None = None
) -> Counts:
    """From the rates among the marked and the unknown rows."""
    rows, marks = int((~table.negative).sum()), int(table.labelled.sum())
    shares = np.array([pooled.prior, *(pooled.prior_interval or [pooled.prior] * 2)])
    right_marks = marks * (1 - np.array([pooled.noise_rate, *pooled.noise_rate_interval]))
    hidden = hidden or IntervalEstimate(
        *np.clip(shares * rows - right_marks, 0, rows - marks).tolist()
    )
    positives = shares * rows if table.scenario == "single_set" else np.array(hidden)
    size = population(table.labelled, table.scenario).sum()
    prior, low, high = (positives / size).tolist()
    interval = (low, high) if pooled.prior_interval else None
    return Counts(replace(pooled, prior=prior, prior_interval=interval), hidden)


def _given(prior: float, pooled: NoiseEstimate, table: MarkedTable) -> NoiseEstimate:
    """The rates with the user's share of positives, which is that of the population."""
    rows, marks = (~table.negative).sum(), table.labelled.sum()
    positives = prior * population(table.labelled, table.scenario).sum()
    if table.scenario == "case_control":
        positives += (1 - pooled.noise_rate) * marks
    fewest, most = marks * (1 - pooled.noise_rate_interval[1]), rows * (1 - pooled.noise_rate)
    if not fewest <= positives < most:
        among = "all rows" if table.scenario == "single_set" else "the unmarked rows"
        raise InputError(
            f"{setting('prior', prior)} cannot hold with {table.labelled.mean():.1%} of rows marked "
            f"and about {pooled.noise_rate:.0%} of the marks wrong; it is the share of positives "
            f"among {among}"
        )
    return replace(pooled, prior=float(positives / rows), prior_interval=None)


def _shift(share: float, prior: float) -> float:
    """What is added to each row's log-odds where the positives are `prior`, and not `share`."""
    return float(np.diff(logit(np.clip([share, prior], TINY, 1 - TINY)))[0])


def _spread(values: np.ndarray, rows: Mask) -> np.ndarray:
    """With 0 for the known negatives."""
    every = np.zeros(len(rows))
    every[rows] = values
    return every


def positives_in_top(
    chances: np.ndarray, hidden: IntervalEstimate, sizes: Sequence[int]
) -> list[IntervalEstimate]:
    """How many positives to expect among the first rows of a list that is sorted by `chances`.

    For each end of `hidden`, all the odds are scaled until the chances add up to it. Which rows are
    then positive is a matter of chance too, and that widens the range, the less as the rows
    near the whole list.

    Examples
    --------
    >>> sure = np.r_[np.ones(10), np.zeros(90)]
    >>> [round(count) for count in positives_in_top(sure, IntervalEstimate(10, 10, 10), [20])[0]]
    [10, 10, 10]
    """
    z, last = logit(chances), np.array(sizes) - 1
    ends = []
    for total, side in zip(hidden, (0, -1, 1), strict=True):
        scaled = expit(z + _shift_to(z, total))
        variance = np.cumsum(scaled * (1 - scaled))
        spread = np.sqrt(variance[last] * (1 - variance[last] / max(variance[-1], TINY)))
        ends.append(np.clip(np.cumsum(scaled)[last] + side * Z * spread, 0, last + 1))
    return [
        IntervalEstimate(value, min(low, value), max(high, value))
        for value, low, high in zip(*ends, strict=True)
    ]


def _shift_to(z: np.ndarray, total: float) -> float:
    """Find the shift of the log-odds `z` under which the probabilities sum to `total`.

    A checked row's log-odds are infinite, and so it stays as it is.
    """
    sample = z[:: 1 + len(z) // 50_000]

    def excess(shift: float) -> float:
        return float(expit(sample + shift).mean() * len(z) - total)

    far = 40.0
    return -far if excess(-far) >= 0 else far if excess(far) <= 0 else brentq(excess, -far, far)
