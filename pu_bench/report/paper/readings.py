"""The runs of the paper's experiment, and the figures that the paper printed."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from pu_bench.report.runs import where

BASELINES = ["upu", "nnpu"]
BOUNDED = ["ramp", "trunc_logistic"]
METHODS = BASELINES + BOUNDED
ABLATION = ["nnpu", "nnpu_rectified", "trunc_logistic", "ramp"]
PARTS = ("grid", "tau", "offset", "ours")
TITLES = {"synthetic": "Synthetic", "heart": "Heart", "mnist": "MNIST"}


@cache
def published(name: str) -> pd.DataFrame:
    """`table_1`, `tables_2_4` or `table_5`, in percent."""
    table = pd.read_csv(Path(__file__).parent / "published" / f"{name}.csv")
    return table.rename(columns={"noise_rate": "noise.rate", "tau": "method.tau"})


def title(dataset: str) -> str:
    return TITLES.get(dataset, dataset)


@dataclass(frozen=True)
class Reading:
    """The runs under one *reading* of the paper: one choice of the noise and of the prior.

    The paper describes its noise in two ways, and does not say how its prior is estimated.
    """

    noise: str
    prior: str
    grid: pd.DataFrame  # every data set, noise rate, method and seed
    tau: pd.DataFrame  # Table 5's sweep of τ
    offset: pd.DataFrame  # the bounded losses with the prior moved
    ours: pd.DataFrame  # the methods that correct for the noise

    @property
    def name(self) -> str:
        return f"noise={self.noise}, prior={self.prior}"

    @property
    def datasets(self) -> list[str]:
        return list(self.grid["dataset"].unique())

    def file(self, name: str) -> str:
        """The name of one of its own files, as in `readings/hide_known_table2`."""
        return "readings/" + re.sub(r"[^\w-]", "_", f"{self.noise}_{self.prior}_{name}")

    def on(self, dataset: str) -> "Reading":
        """The same reading, on one data set."""
        parts = (where(getattr(self, part), {"dataset": dataset}) for part in PARTS)
        return Reading(self.noise, self.prior, *parts)

    @property
    def paper_runs(self) -> pd.DataFrame:
        """The runs of the paper's four methods."""
        return where(self.grid, {"method": METHODS})


def readings(runs: pd.DataFrame) -> list[Reading]:
    """In the order of the sweep. The first is the one that the numbered tables show."""
    return [
        Reading(noise, prior, *(where(group, {"part": p}) for p in PARTS))
        for (noise, prior), group in runs.groupby(["noise", "prior"], sort=False)
    ]
