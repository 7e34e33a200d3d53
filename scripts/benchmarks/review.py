"""How often what `fit` says is true, with no answers and in the review loop.

python -m scripts.benchmarks.review [real|random] [seeds]

real: the tables whose marks are real, with the default comparison of methods. All but `diabetes` are
read from the folder that PU_BENCH_TEST_DATA names.
random: the twelve tables with half of their positives marked at random, and `boosting`.
"""

import os
import sys
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import pu_bench
from pu_bench.data.datasets import BUNDLE

FIRST_SEED = 1000  # constants were chosen on lower ones, on diabetes, defects and six of the twelve
REAL = ("diabetes", "defects", "kidney", "kepler", "spam_rules")
ROUNDS, BATCH = 4, 50
LATER_BATCH = 0.04  # of the rows, in each round from then until the stop


def read(name: str, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """A table with the column `marked`, and its true classes."""
    file = BUNDLE / ("marks" if name in REAL else "") / f"{name}.csv.gz"
    file = file if file.exists() else Path(os.environ["PU_BENCH_TEST_DATA"], "marks", file.name)
    frame = pd.read_csv(file, low_memory=False)
    y = frame.pop("truth" if name in REAL else "target").to_numpy() == 1
    if name not in REAL:
        frame["marked"] = y & (np.random.default_rng(seed).random(len(y)) < 0.5)
    return frame, y


def measure(name: str, seed: int) -> dict[str, Any]:
    warnings.simplefilter("ignore")
    frame, y = read(name, seed)
    s, method = frame["marked"].to_numpy() == 1, None if name in REAL else "boosting"
    hidden = int((y & ~s).sum())
    fit = partial(
        pu_bench.fit_table, frame, "marked", method=method, seed=seed, log=False, progress=False
    )

    def next_round(found: Any, size: int) -> Any:
        sheet = found.to_check
        return fit(checked=sheet.assign(pu_is_positive=y[sheet["pu_row"] - 1]), check=size)

    started = time.process_time()
    found = fit(check=BATCH)
    listed, bound = y[found.candidates.index], found.summary["hidden_positives_at_most"]
    first_time = time.process_time() - started
    row = {"table": name, "warned": bool(found.cautions)}
    if bound is not None:
        row |= {"bound holds": bound >= hidden, "bound/true": bound / hidden}
    for _ in range(ROUNDS):
        started = time.process_time()
        found = next_round(found, BATCH)
        candidates = found.candidates
    row["time/first"] = (time.process_time() - started) / first_time
    row |= _claims(found, y, s)
    top = candidates[candidates["pu_answer"] == ""][:100]
    row["error in chance"] = abs(top["pu_hidden_positive"].mean() - y[top.index].mean())
    row["found/random"] = found.summary["found"] / (100 * y[~s].mean())

    ever_false = False
    while not found.summary["can_stop"]:
        found = next_round(found, round(LATER_BATCH * len(y)))
        ever_false |= found.summary["found_share_interval"][0] > found.summary["found"] / hidden
    recall = found.summary["found"] / hidden
    return row | {
        "bound ever false": ever_false,
        "stop false": recall < 0.9,
        "recall at stop": recall,
        "answers to stop": found.summary["checked"],
        "list to that recall": np.searchsorted(listed.cumsum(), found.summary["found"]) + 1,
        "list to 90%": np.searchsorted(listed.cumsum(), 0.9 * hidden) + 1,
    }


def _claims(found: Any, y: np.ndarray, s: np.ndarray) -> dict[str, float]:
    """Whether each interval in the summary holds the truth."""
    summary, sheet = found.summary, found.to_check
    batch, listed = sheet.index[sheet["pu_is_positive"] == ""], y[found.candidates.index]
    truths = {
        "hidden_positives": (y & ~s).sum(),
        "wrong_marks": (s & ~y).sum(),
        "prior": y.mean(),
        "found_share": summary["found"] / (y & ~s).sum(),
        "next_batch_positives": (y & ~s)[batch].sum(),
    }

    def holds(ends: list[float], truth: float) -> bool:
        return ends[0] <= truth <= ends[1]

    tops = summary["positives_in_top"]
    held = {f"{key} held": holds(summary[f"{key}_interval"], n) for key, n in truths.items()}
    in_tops = [holds(top["interval"], listed[: int(size)].sum()) for size, top in tops.items()]
    low, high = summary["hidden_positives_interval"]
    width = (high - low) / truths["hidden_positives"]
    return {**held, "tops held": float(np.mean(in_tops)), "width/true": width}


def main(part: str = "real", seeds: str = "10") -> None:
    shipped = sorted(path.name.removesuffix(".csv.gz") for path in BUNDLE.glob("*.csv.gz"))
    names = shipped if part == "random" else list(REAL)
    if part == "real" and "PU_BENCH_TEST_DATA" not in os.environ:
        names = names[:1]
    jobs = (
        delayed(measure)(name, FIRST_SEED + seed) for name in names for seed in range(int(seeds))
    )
    rows = pd.DataFrame(Parallel(-1)(jobs)).set_index("table").astype(float)
    means = rows.groupby("table", sort=False).mean().T.assign(all=rows.mean())
    print(means.round(2).to_string())
    print(f"median bound/true: {rows['bound/true'].median():.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
