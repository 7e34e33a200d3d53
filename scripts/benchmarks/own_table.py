"""`fit` and `predict` on the bank's table against `usual_table.py`, and `predict` on longer files.

bank.csv is in the folder that PU_BENCH_TEST_DATA names. Half of its positives are marked.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from scripts.benchmarks.commands import timed

REPEATS = 3  # of which the least time counts
COMMANDS = {
    "usual": ("scripts.benchmarks.usual_table", ""),
    "fit": ("pu_bench", "fit a.csv --label mark --out model"),
    "predict": ("pu_bench", "predict model a.csv --out scored.csv"),
}


def main() -> None:
    frame = pd.read_csv(Path(os.environ["PU_BENCH_TEST_DATA"], "bank.csv"), sep=";")
    y = (frame.pop("y") == "yes").to_numpy()
    s = y & (np.random.default_rng(0).random(len(y)) < 0.5)
    seconds = dict.fromkeys(COMMANDS, np.inf)
    with tempfile.TemporaryDirectory() as name:
        for repeat in range(REPEATS):
            (folder := Path(name, str(repeat))).mkdir()
            frame.assign(mark=s.astype(int)).to_csv(folder / "a.csv", index=False)
            for work, command in COMMANDS.items():
                seconds[work] = min(seconds[work], timed(folder, *command)["cpu"])
        ours = pd.read_csv(folder / "model/scores.csv")["pu_probability"]
        theirs = pd.read_csv(folder / "usual.csv")["score"]
        memory = []
        for copies in (10, 100):
            for copy in range(copies):
                frame.to_csv(folder / f"{copies}.csv", index=False, mode="a", header=not copy)
            line = f"predict model {copies}.csv --out scored{copies}.csv"
            memory.append(timed(folder, "pu_bench", line)["memory"] / 1e6)
    for work in ("fit", "predict"):
        ratio = seconds[work] / seconds["usual"]
        print(
            f"{work}: {seconds[work]:.1f} CPU s, {ratio:.2f} times the usual {seconds['usual']:.1f}"
        )
    aucs = (roc_auc_score(y[~s], scores[~s]) for scores in (ours, theirs))
    print("AUC of the truth among unmarked rows: {:.3f} against {:.3f}".format(*aucs))
    print(
        f"predict: {memory[0]:.0f} MB for {10 * len(y):,} rows, {memory[1]:.0f} for ten times those"
    )


if __name__ == "__main__":
    main()
