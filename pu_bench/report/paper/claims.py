"""The paper's claims. Each is one or more margins by seed, which are positive if it holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd

from pu_bench.report.paper.readings import BASELINES, BOUNDED, Reading
from pu_bench.report.runs import where
from pu_bench.report.statistics import by_seed

LITTLE = 1.0  # points of accuracy within which a result counts as unchanged

Margins = dict[str, pd.Series]  # by what each compares


@dataclass(frozen=True)
class Claim:
    number: int
    statement: str
    margins: Callable[[Reading], Margins]


def _lead(
    runs: pd.DataFrame, first: Sequence[str], second: Sequence[str], metric: str = "accuracy"
) -> pd.Series:
    """The mean of the `first` methods less that of the `second`, by seed."""

    def mean(methods: Sequence[str]) -> pd.Series:
        # Method by method, so that one that was not run leaves a gap and not another mean.
        return sum(by_seed(where(runs, {"method": name}), metric) for name in methods) / len(
            methods
        )

    return mean(first) - mean(second)


def _each_pair(runs: pd.DataFrame, metric: str, remark: str) -> Margins:
    """Pair by pair, since a mean of the baselines could hide one that wins."""
    return {
        f"{bounded} − {baseline} {remark}": _lead(runs, [bounded], [baseline], metric)
        for bounded, baseline in product(BOUNDED, BASELINES)
    }


def _leads_by_rate(runs: pd.DataFrame) -> dict[float, pd.Series]:
    return {rate: _lead(group, BOUNDED, BASELINES) for rate, group in runs.groupby("noise.rate")}


def _at(runs: pd.DataFrame, key: str, value: float) -> pd.Series:
    return by_seed(where(runs, {key: value}) if key in runs else runs[:0])


def _within(name: str, change: pd.Series) -> Margins:
    """Two margins that are both positive if the change is within `LITTLE`."""
    return {
        f"{LITTLE:g} point less the gain at {name}": LITTLE - change,
        f"{LITTLE:g} point less the loss at {name}": LITTLE + change,
    }


def bounded_beat_baselines(reading: Reading) -> Margins:
    margins: Margins = {}
    for rate, runs in reading.grid.groupby("noise.rate"):
        margins |= _each_pair(runs, "accuracy", f"at η = {rate}")
    return margins


def lead_widens(reading: Reading) -> Margins:
    leads = pd.DataFrame(_leads_by_rate(reading.grid))
    rates = leads.columns.to_series() - leads.columns.to_series().mean()
    slope = (leads * rates).sum(axis=1, skipna=False) / ((rates**2).sum() or float("nan"))
    return {"the lead's growth for each 0.2 of η": 0.2 * slope}


def ramp_beats_truncated(reading: Reading) -> Margins:
    return {"ramp − trunc_logistic": _lead(reading.grid, ["ramp"], ["trunc_logistic"])}


def nnpu_beats_upu(reading: Reading) -> Margins:
    return {"nnpu − upu": _lead(reading.grid, ["nnpu"], ["upu"])}


def bounded_rank_better(reading: Reading) -> Margins:
    runs = reading.grid
    return _each_pair(runs, "roc_auc", "in ROC-AUC") | _each_pair(runs, "pr_auc", "in PR-AUC")


def bounded_train_smoothly(reading: Reading) -> Margins:
    rises = _each_pair(reading.grid, "train/risk_rises", "in rises, negated")
    return {name: -gap for name, gap in rises.items()}


def stable_in_tau(reading: Reading) -> Margins:
    at = {tau: _at(reading.tau, "method.tau", tau) for tau in (1, 1.5, 2, 2.5, 3)}
    middle = (at[1.5] + at[2] + at[2.5]) / 3
    worse = {f"loss at τ = {tau}": middle - at[tau] for tau in (1, 3)}
    return worse | _within("τ = 1.5", at[1.5] - at[2]) | _within("τ = 2.5", at[2.5] - at[2])


def insensitive_to_prior(reading: Reading) -> Margins:
    unmoved = by_seed(where(reading.grid, {"method": BOUNDED, "noise.rate": 0.2}))
    down, up = (_at(reading.offset, "prior.offset", offset) - unmoved for offset in (-0.05, 0.05))
    return _within("−0.05", down) | _within("+0.05", up)


def gain_is_from_the_bound(reading: Reading) -> Margins:
    bound = _lead(reading.grid, BOUNDED, ["nnpu_rectified"])
    rectification = _lead(reading.grid, ["nnpu_rectified"], ["nnpu"])
    return {
        "the gain over nnpu": bound + rectification,
        "the bound's gain": bound,
        "the bound's gain less the rectification's": bound - rectification,
    }


CLAIMS = [
    Claim(1, "Bounded losses beat uPU and nnPU at every noise rate", bounded_beat_baselines),
    Claim(2, "Their lead widens as noise grows", lead_widens),
    Claim(3, "Ramp beats the truncated logistic loss", ramp_beats_truncated),
    Claim(4, "nnPU beats uPU", nnpu_beats_upu),
    Claim(5, "Bounded losses rank better", bounded_rank_better),
    Claim(6, "They train more smoothly", bounded_train_smoothly),
    Claim(7, "Results are stable for τ from 1.5 to 2.5, and worse at 1 and 3", stable_in_tau),
    Claim(8, "Moving the prior by ±0.05 changes little", insensitive_to_prior),
    Claim(9, "The gain comes from the bound, not from the rectification", gain_is_from_the_bound),
]
