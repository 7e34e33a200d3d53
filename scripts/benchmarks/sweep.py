"""The paper's 240 cells, from a cold start to runs in MLflow, against `usual_sweep.py`."""

import json
import tempfile
from pathlib import Path

import pandas as pd

from scripts.benchmarks.commands import timed
from scripts.benchmarks.usual import report

GRID = "dataset=synthetic,heart,mnist method=upu,nnpu,ramp,trunc_logistic seed=0,1,2,3,4"
AS_IN_THE_PAPER = "prior=bbe trainer.balance=false"
RATES = "0,0.2,0.4,0.6"


def warm_up() -> None:
    """One untimed cell a side, so that neither pays for compiling the libraries' bytecode."""
    cell = "dataset=heart method=nnpu seed=0"
    with tempfile.TemporaryDirectory() as name:
        timed(Path(name), "pu_bench", f"run -m {cell} noise.rate=0,0.2 device=cpu")
        timed(Path(name), "scripts.benchmarks.usual_sweep", f"-m {cell} rate=0")


def main() -> None:
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = timed(
            folder, "pu_bench", f"run -m {GRID} noise.rate={RATES} {AS_IN_THE_PAPER} device=cpu"
        )
        theirs = timed(folder, "scripts.benchmarks.usual_sweep", f"-m {GRID} rate={RATES}")["ended"]
        runs = pd.read_csv(next(folder.glob("outputs/sweeps/*/runs.csv")))
        usual = json.loads((folder / "usual.json").read_text())
    report("240 cells", ours["ended"], theirs, (runs["test/accuracy"].mean(), usual["accuracy"]))
    stages = {
        "imports and planning": ours["Cells:"],
        "priors, training and logging": ours["Training"] - ours["Cells:"],
        "tables and plot": ours["ended"] - ours["Training"],
    }
    fitting = runs.groupby("dataset")["train/seconds"].sum().to_dict()
    usual["seconds"]["Hydra, MLflow and scoring"] = theirs - sum(usual["seconds"].values())
    for side, parts in (("ours", stages), ("ours, fitting", fitting), ("theirs", usual["seconds"])):
        print(f"  {side}: " + ", ".join(f"{part} {value:.1f} s" for part, value in parts.items()))


if __name__ == "__main__":
    main()
