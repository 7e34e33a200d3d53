"""Eight trials of a network, trained together, against the longest of them alone. On one core."""

import warnings
from statistics import median
from time import process_time

import numpy as np
import torch

from pu_bench.data.preprocessing import Preprocessor
from pu_bench.data.tables import bundled
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request
from pu_bench.methods.together import fit_all
from pu_bench.methods.tuning import Settings

ROWS, REPEATS = 2000, 3


def seconds(cell: Cell, trials: list[Settings], X: np.ndarray, s: np.ndarray) -> float:
    times = []
    for _ in range(REPEATS):
        start = process_time()
        fit_all(X, [(cell.estimator(trial, prior=0.35), s) for trial in trials])
        times.append(process_time() - start)
    return median(times)


def main() -> None:
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    data, rng = bundled(name="landsat"), np.random.default_rng(0)
    rows = rng.permutation(len(data.y))[:ROWS]
    table = data.X.iloc[rows]  # type: ignore[union-attr]
    X = np.asarray(Preprocessor.of(table, "auto").transform(table))
    s = (data.y[rows] & (rng.random(ROWS) < 0.5)).astype(int)
    for cell in Grid(Request(("method=glob(*)", "tuning=labels"), multirun=True)).cells:
        if cell.condition.method.is_network:
            trials = cell.condition.trials
            longest = max(trials, key=lambda trial: cell.estimator(trial).epochs)
            alone, together = (seconds(cell, some, X, s) for some in ([longest], trials))
            print(
                f"{cell.value('method'):<15} {len(trials)} trials: {together:.2f} s, "
                f"{together / alone:.1f} times the longest"
            )


if __name__ == "__main__":
    main()
